//! Finds a received problem its name in the repository, and writes its samples, limits and solution.
//!
//! The user may send a problem twice, or send two that have the same title. So a problem's URL is
//! kept in a comment above its table in `runner.toml`, and nothing that is there already is changed.

use std::collections::HashSet;

use toml_edit::{InlineTable, Item, Table, TableLike, Value, value};

use super::Args;
use super::companion::{Sample, Task};
use crate::authoring::case_folder::CaseFolder;
use crate::authoring::document::Document;
use crate::authoring::store::CaseWriter;
use crate::authoring::templates::Template;
use crate::authoring::{Changes, Written, names, solution};
use crate::formats::{Config, Repository};
use crate::model::{Context, Result, fail};
use crate::{judge, text};

/// The longest value that a sent problem may put in `runner.toml`.
const MAX_VALUE_BYTES: usize = 255;

pub struct Saved {
    pub problem: String,
    pub new_samples: usize,
    pub written: Vec<Written>,
    pub warnings: Vec<String>,
}

/// Adds what the repository lacks of `task`, and changes nothing that is there.
pub fn save(task: &Task, repository: &Repository, args: &Args) -> Result<Saved> {
    let mut document = Document::open(&repository.config.path)?;
    let problem = choose_name(task, args, repository, &document);
    let template = match repository.solution(&problem)? {
        Some(_) => None,
        None => Some(Template::blank(repository, args.lang.as_deref())?),
    };

    let (mut changes, new_samples) = plan_samples(task, repository, &problem)?;
    changes.folder(repository.cases_folder(&problem));

    // The first problem turns a contestant's folder into a repository.
    if !Repository::is_at(&repository.root) && !repository.nearby_tasks().is_empty() {
        list_all_tasks(&mut document)?;
    }
    let settings = ProblemSettings::of(task);
    settings.add_to(&mut document, &problem)?;
    // An edit that leaves the settings unreadable must never reach the disk.
    Config::parse(repository.config.path.clone(), document.toml.to_string())?;
    document.plan(&mut changes);
    let mut written = changes.apply()?;

    // The extension does not send twice, so the samples are kept even if Cargo objects.
    if let Some(template) = template {
        match solution::create(repository, &problem, &template) {
            Ok(files) => written.extend(files),
            Err(error) => fail!("its samples and limits are saved, but no solution: {error}"),
        }
    }
    Ok(Saved {
        problem,
        new_samples,
        written,
        warnings: settings.warnings,
    })
}

/// The name that `task` had when it came before, or else one that no other problem has.
fn choose_name(task: &Task, args: &Args, repository: &Repository, document: &Document) -> String {
    let address = task.address();
    let is_available = |name: &str| match address_of(document, name) {
        Some(known) => Some(known) == address.as_deref(),
        None => could_own(task, repository, name),
    };
    let contest = match &args.contest {
        None => None,
        Some(None) => task.contest(),
        Some(Some(typed)) => Some(typed.as_str()),
    };
    let name = match contest {
        Some(contest) => names::in_contest(contest, &task.name),
        None => names::from_title(&task.name),
    };
    names::first_free(&name, is_available)
}

/// Whether the cases of `problem` could be those of `task`: there are none, or one is its sample.
fn could_own(task: &Task, repository: &Repository, problem: &str) -> bool {
    let Ok(case_folder) = CaseFolder::read(repository.cases_folder(problem)) else {
        return true;
    };
    if task.tests.is_empty() || case_folder.inputs().next().is_none() {
        return true;
    }
    let trial = plan_samples(task, repository, problem);
    trial.is_ok_and(|(_, new_samples)| new_samples < task.tests.len())
}

/// Plans a case for each sample that `problem` lacks, and says how many those are.
fn plan_samples(task: &Task, repository: &Repository, problem: &str) -> Result<(Changes, usize)> {
    let samples = missing_samples(task, &CaseFolder::read(repository.cases_folder(problem))?);
    let place = repository.new_cases(problem);
    let mut writer = CaseWriter::open(&place)?;
    for sample in &samples {
        let input = sample.input.clone().into_bytes();
        let answer = sample.output.clone().into_bytes();
        writer.add(Some("sample/"), input, Some(answer))?;
    }
    Ok((writer.into_changes(), samples.len()))
}

fn missing_samples<'a>(task: &'a Task, case_folder: &CaseFolder) -> Vec<&'a Sample> {
    // Full test data may lie beside the samples, and need not be read. The margin allows for a
    // sample that was saved in a wider encoding.
    let longest = task.tests.iter().map(|sample| sample.input.len()).max();
    let max_bytes = 4 * longest.unwrap_or(0) as u64 + 8;
    let mut known = HashSet::new();
    for path in case_folder.inputs() {
        let is_small = path.metadata().is_ok_and(|file| file.len() <= max_bytes);
        if is_small && let Ok(input) = judge::read(path, true) {
            known.insert(input);
        }
    }
    let is_known = |sample: &Sample| known.contains(sample.input.replace("\r\n", "\n").as_bytes());
    task.tests
        .iter()
        .filter(|sample| !is_known(sample))
        .collect()
}

/// What a task says that `runner.toml` can hold.
struct ProblemSettings {
    address: Option<String>,
    values: Vec<(&'static str, Value)>,
    skip: bool,
    /// What is left for the user to do.
    warnings: Vec<String>,
}

impl ProblemSettings {
    fn of(task: &Task) -> Self {
        let mut settings = Self {
            address: task.address(),
            values: Vec::new(),
            skip: task.is_interactive(),
            warnings: Vec::new(),
        };
        settings.set("time_limit", task.time_limit.map(show_time));
        settings.set(
            "memory_limit",
            task.memory_limit.map(|size| format!("{size}MiB")),
        );
        settings.set("input_file", task.input_file());
        settings.set("output_file", task.output_file());
        if task.has_input_pattern() {
            settings
                .warn("its input file has no fixed name, so the solution is given standard input, and writes to standard output");
        }
        if task.is_interactive() {
            settings
                .warn("it is interactive; in runner.toml, put an `interactor` in place of `skip`");
        } else if task.tests.is_empty() {
            settings.warn("it came with no samples; `runner add` adds a case");
        }
        settings
    }

    /// Keeps a value only if `runner.toml` would accept it.
    fn set(&mut self, key: &'static str, sent: Option<String>) {
        let Some(sent) = sent else {
            return;
        };
        let setting = Value::from(&sent);
        let loads = || Config::parse(Config::FILE.into(), format!("{key} = {setting}")).is_ok();
        if sent.len() <= MAX_VALUE_BYTES && loads() {
            self.values.push((key, setting));
        } else {
            let shown = text::clipped(sent.as_bytes(), 60);
            self.warn(&format!(
                "`{shown}` cannot be its `{key}`; set that in runner.toml"
            ));
        }
    }

    fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.to_owned());
    }

    /// A key that is there already may be the user's correction, so it stays.
    fn add_to(&self, document: &mut Document, problem: &str) -> Result<()> {
        let is_new = entry(document, problem).is_none();
        if is_new {
            add_table(document, problem, self.address.as_deref())?;
        }
        let table = table_mut(document, problem)
            .ok_or("the problem's entry is not a table")
            .cannot("edit runner.toml")?;
        for (key, setting) in &self.values {
            table.entry(key).or_insert(value(setting.clone()));
        }
        // If an older table has no `skip`, the user removed it on purpose.
        if self.skip && is_new {
            table.insert("skip", value(true));
        }
        Ok(())
    }
}

/// Gives every task below the root a table, so that `runner` goes on grading them there.
fn list_all_tasks(document: &mut Document) -> Result<()> {
    if entry(document, ".").is_some() {
        return Ok(());
    }
    let comment = "The solutions that have their cases beside them are graded too.";
    add_table(document, ".", Some(comment))
}

fn show_time(millis: f64) -> String {
    if millis % 1000.0 == 0.0 {
        format!("{}s", millis / 1000.0)
    } else {
        format!("{}ms", millis.round())
    }
}

/// The URL in the comment just above a problem's table. It tells apart problems of one title.
fn address_of<'a>(document: &'a Document, problem: &str) -> Option<&'a str> {
    let table = entry(document, problem)?.as_table()?;
    let above = table.decor().prefix()?.as_str()?;
    let comment = above.lines().last()?.strip_prefix("# ")?;
    comment.contains("://").then_some(comment)
}

fn entry<'a>(document: &'a Document, problem: &str) -> Option<&'a Item> {
    document.toml.get("problems")?.get(problem)
}

fn table_mut<'a>(document: &'a mut Document, problem: &str) -> Option<&'a mut dyn TableLike> {
    let problems = document.toml.get_mut("problems")?;
    problems.get_mut(problem)?.as_table_like_mut()
}

fn add_table(document: &mut Document, problem: &str, comment: Option<&str>) -> Result<()> {
    let is_inline = document
        .toml
        .get("problems")
        .is_some_and(Item::is_inline_table);
    let table = if is_inline {
        value(InlineTable::new())
    } else {
        document.new_table(comment)
    };
    // An implicit table gets no `[problems]` line of its own.
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let problems = document.toml.entry("problems").or_insert(implicit.into());
    let problems = problems
        .as_table_like_mut()
        .ok_or("`problems` is not a table")
        .cannot("edit runner.toml")?;
    problems.insert(problem, table);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: crate::samples(100), ..crate::seeded() })]

        #[test]
        fn whatever_is_sent_the_settings_still_load(
            name in any::<String>(),
            words in r#"(://|[\n\r\x00\x7f"'\\/#\[ é]|a){0,8}"#,
            time in prop_oneof![any::<f64>(), 0.0..5000.0],
        ) {
            let json = serde_json::json!({
                "name": name,
                "url": words,
                "timeLimit": time,
                "memoryLimit": time,
                "tests": [],
                "input": {"type": "file", "fileName": words},
            });
            let task = Task::parse(json.to_string().as_bytes()).unwrap();
            let mut document = Document::open("/nonexistent/runner.toml".as_ref()).unwrap();
            let problem = names::from_title(&name);
            ProblemSettings::of(&task).add_to(&mut document, &problem).unwrap();
            let config = Config::parse(Config::FILE.into(), document.toml.to_string());
            prop_assert!(config.is_ok_and(|config| config.task_paths(&[problem]).is_empty()));
        }
    }
}
