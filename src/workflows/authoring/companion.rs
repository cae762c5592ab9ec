//! A problem as the Competitive Companion extension sends it, and its place in the repository.

use std::collections::HashSet;

use serde::Deserialize;
use toml_edit::{InlineTable, Item, Table, Value, value};

use super::case_folder::CaseFolder;
use super::changes::{Changes, Written};
use super::document::Document;
use super::templates::Template;
use super::{names, scaffold};
use crate::formats::{Config, Repository};
use crate::judge;
use crate::model::{Context, Result, fail};
use crate::text;

const MAX_SAMPLES: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub name: String,
    pub url: Option<String>,
    /// In milliseconds.
    time_limit: Option<f64>,
    /// In megabytes.
    memory_limit: Option<f64>,
    tests: Vec<Sample>,
    interactive: Option<bool>,
    input: Option<Stream>,
    output: Option<Stream>,
    pub batch: Option<Batch>,
}

#[derive(Deserialize)]
struct Sample {
    input: String,
    output: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    #[serde(rename = "type")]
    kind: String,
    file_name: Option<String>,
}

/// The problems of one contest share an id.
#[derive(Deserialize)]
pub struct Batch {
    pub id: String,
    pub size: usize,
}

pub struct Saved {
    pub problem: String,
    pub new_samples: usize,
    pub written: Vec<Written>,
    pub warnings: Vec<String>,
}

/// Finds what would stop every problem from being saved, before the first is sent.
pub fn check(repository: &Repository, language: Option<&str>) -> Result<Template> {
    Document::open(&repository.config.path)?;
    Template::blank(repository, language)
}

impl Task {
    pub fn parse(json: &[u8]) -> std::result::Result<Self, String> {
        let task: Self = serde_json::from_slice(json).map_err(|cause| {
            format!(
                "it is not a problem: {}",
                text::clipped(cause.to_string().as_bytes(), 200)
            )
        })?;
        if task.tests.len() > MAX_SAMPLES {
            return Err(format!("it has more than {MAX_SAMPLES} samples"));
        }
        Ok(task)
    }

    /// Adds what the repository lacks of it, and changes nothing that is there.
    pub fn save(&self, repository: &Repository, language: Option<&str>) -> Result<Saved> {
        let mut document = Document::open(&repository.config.path)?;
        let (url, mut warnings) = (self.address(), Vec::new());
        let is_this_one = |name: &str| match address_of(&document, name) {
            Some(known) => Some(known) == url.as_deref(),
            None => self.fits(&repository.cases_folder(name)),
        };
        let problem = names::first_free(&names::from_title(&self.name), is_this_one);
        let template = repository
            .solution(&problem)?
            .is_none()
            .then(|| Template::blank(repository, language));
        let template = template.transpose()?;

        let mut changes = Changes::default();
        changes.folder(repository.cases_folder(&problem));
        let new_samples = self.add_samples(
            &CaseFolder::read(repository.cases_folder(&problem))?,
            &mut changes,
        )?;
        let settings = self.settings(&mut warnings);
        add_settings(&mut document, &problem, url.as_deref(), settings)?;
        Config::parse(repository.config.path.clone(), document.toml.to_string())?;
        document.plan(&mut changes);
        let mut written = changes.apply()?;
        // The extension does not send twice, so the samples are kept even if Cargo objects.
        match template.map(|template| scaffold::new_problem(repository, &problem, &template)) {
            Some(Ok(solution)) => written.extend(solution),
            Some(Err(error)) => fail!("its samples and limits are saved, but no solution: {error}"),
            None => {}
        }
        Ok(Saved {
            problem,
            new_samples,
            written,
            warnings,
        })
    }

    /// Whether the cases in `folder` could be this problem's: there are none, or one is its sample.
    fn fits(&self, folder: &std::path::Path) -> bool {
        let Ok(case_folder) = CaseFolder::read(folder.to_owned()) else {
            return true;
        };
        let has_known_sample = self
            .add_samples(&case_folder, &mut Changes::default())
            .is_ok_and(|new| new < self.tests.len());
        has_known_sample || self.tests.is_empty() || case_folder.inputs().next().is_none()
    }

    /// The URL, as it can stand in a comment.
    fn address(&self) -> Option<String> {
        self.url
            .as_ref()
            .filter(|url| url.contains("://"))
            .map(|url| text::clipped(url.trim().as_bytes(), 500))
    }

    fn add_samples(&self, case_folder: &CaseFolder, changes: &mut Changes) -> Result<usize> {
        let longest = self
            .tests
            .iter()
            .map(|sample| sample.input.len() as u64)
            .max()
            .unwrap_or(0);
        // Full test data may lie beside the samples, and need not be read.
        let small = case_folder.inputs().filter(|path| {
            path.metadata()
                .is_ok_and(|file| file.len() <= 4 * longest + 8)
        });
        let known: HashSet<Vec<u8>> = small
            .filter_map(|path| judge::read(path, true).ok())
            .collect();
        let is_new =
            |sample: &&Sample| !known.contains(sample.input.replace("\r\n", "\n").as_bytes());
        let samples: Vec<&Sample> = self.tests.iter().filter(is_new).collect();
        for (sample, number) in samples.iter().zip(case_folder.next_number("sample/")..) {
            let (input, answer) = (sample.input.clone().into(), sample.output.clone().into());
            case_folder.add(&format!("sample/{number}"), input, Some(answer), changes)?;
        }
        Ok(samples.len())
    }

    /// Those that `runner.toml` would accept.
    fn settings(&self, warnings: &mut Vec<String>) -> Vec<(&'static str, Value)> {
        let time = |millis: f64| {
            if millis % 1000.0 == 0.0 {
                format!("{}s", millis / 1000.0)
            } else {
                format!("{}ms", millis.round())
            }
        };
        let file = |stream: &Option<Stream>| {
            stream
                .as_ref()
                .filter(|stream| stream.kind == "file")?
                .file_name
                .clone()
        };
        let sent = [
            ("time_limit", self.time_limit.map(time)),
            (
                "memory_limit",
                self.memory_limit.map(|size| format!("{size}MiB")),
            ),
            ("input_file", file(&self.input)),
            ("output_file", file(&self.output)),
        ];
        let mut settings = Vec::new();
        for (key, sent) in sent
            .into_iter()
            .filter_map(|(key, sent)| Some((key, sent?)))
        {
            let setting = Value::from(&sent);
            if sent.len() <= 255
                && Config::parse(Config::FILE.into(), format!("{key} = {setting}")).is_ok()
            {
                settings.push((key, setting));
            } else {
                warnings.push(format!(
                    "`{}` cannot be its `{key}`; set that in runner.toml",
                    text::clipped(sent.as_bytes(), 60)
                ));
            }
        }
        if self
            .input
            .as_ref()
            .is_some_and(|input| input.kind == "regex")
        {
            warnings.push(
                "its input file has no fixed name, so the solution is given standard input"
                    .to_owned(),
            );
        }
        if self.interactive == Some(true) {
            settings.push(("skip", true.into()));
            warnings.push(
                "it is interactive; in runner.toml, put an `interactor` in place of `skip`"
                    .to_owned(),
            );
        } else if self.tests.is_empty() {
            warnings.push("it came with no samples; `runner add` adds a case".to_owned());
        }
        settings
    }
}

/// The URL in the comment just above a problem's table. It tells apart problems of one title.
fn address_of<'a>(document: &'a Document, problem: &str) -> Option<&'a str> {
    let above = document
        .toml
        .get("problems")?
        .get(problem)?
        .as_table()?
        .decor()
        .prefix()?
        .as_str()?;
    above
        .lines()
        .last()?
        .strip_prefix("# ")
        .filter(|comment| comment.contains("://"))
}

/// A key that is there already may be the user's correction, and stays.
fn add_settings(
    document: &mut Document,
    problem: &str,
    url: Option<&str>,
    settings: Vec<(&str, Value)>,
) -> Result<()> {
    let is_new = document
        .toml
        .get("problems")
        .and_then(|problems| problems.get(problem))
        .is_none();
    if is_new {
        let table = match document
            .toml
            .get("problems")
            .is_some_and(Item::is_inline_table)
        {
            true => value(InlineTable::new()),
            false => document.new_table(url),
        };
        let mut headless = Table::new();
        headless.set_implicit(true);
        let problems = document
            .toml
            .entry("problems")
            .or_insert(Item::Table(headless))
            .as_table_like_mut();
        problems
            .ok_or("`problems` is not a table")
            .cannot("edit runner.toml")?
            .insert(problem, table);
    }
    let table = document
        .toml
        .get_mut("problems")
        .and_then(|problems| problems.get_mut(problem)?.as_table_like_mut());
    let table = table
        .ok_or("the problem's entry is not a table")
        .cannot("edit runner.toml")?;
    // A `skip` that is gone was removed on purpose.
    for (key, setting) in settings
        .into_iter()
        .filter(|(key, _)| is_new || *key != "skip")
    {
        table.entry(key).or_insert(value(setting));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, ..crate::seeded() })]

        #[test]
        fn whatever_is_sent_the_settings_still_load(
            name in any::<String>(),
            words in r#"(://|[\n\r\x00\x7f"'\\/#\[ é]|a){0,8}"#,
            time in prop_oneof![any::<f64>(), 0.0..5000.0],
        ) {
            let file = serde_json::json!({"type": "file", "fileName": words});
            let json = serde_json::json!({"name": name, "url": words, "timeLimit": time, "memoryLimit": time, "tests": [], "input": file});
            let task = Task::parse(json.to_string().as_bytes()).unwrap();
            let mut document = Document::open("/nonexistent/runner.toml".as_ref()).unwrap();
            let problem = names::from_title(&name);
            add_settings(&mut document, &problem, task.address().as_deref(), task.settings(&mut Vec::new())).unwrap();
            let config = Config::parse(Config::FILE.into(), document.toml.to_string());
            prop_assert!(config.is_ok_and(|config| config.check_problem_names(&[problem]).is_ok()));
        }
    }
}
