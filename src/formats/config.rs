//! Reads `runner.toml`, and points at the line of anything wrong in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::settings::{self, Settings};
use super::suggestion;
use crate::model::units::{MIB, show_size};
use crate::model::{
    Case, Context, Error, Languages, Problem, Result, Scoring, Subtask, Toolchain, fail,
};
use crate::text;

const MAX_BYTES: u64 = MIB;

pub struct Config {
    pub path: PathBuf,
    /// The file as UTF-8; empty if there is none.
    pub text: String,
    pub languages: Languages,
    pub toolchain: Arc<Toolchain>,
    top: Settings,
}

impl Config {
    pub const FILE: &str = "runner.toml";

    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(Self::FILE);
        let mut bytes = Vec::new();
        if path.symlink_metadata().is_ok() {
            if !path.is_file() {
                fail!(
                    "{} is not a file; make it one, or remove it",
                    text::path(&path)
                );
            }
            File::open(&path)
                .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
                .cannot_at("read", &path)?;
        }
        if bytes.len() as u64 > MAX_BYTES {
            fail!(
                "{} is over the limit of {}; move shared settings to its top level",
                text::path(&path),
                show_size(MAX_BYTES)
            );
        }
        // Bytes of an older encoding are harmless in a comment, and anywhere else show up as an error.
        let mut text = text::read_to_string(bytes.as_slice()).cannot_at("read", &path)?;
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        Self::parse(path, text)
    }

    pub fn parse(path: PathBuf, text: String) -> Result<Self> {
        let mut config = Self {
            path,
            text,
            languages: Languages::default(),
            toolchain: Arc::default(),
            top: Settings::default(),
        };
        config.top = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        let root = config.path.parent().unwrap_or(Path::new("")).to_owned();
        anchor(&mut config.top, &root);
        config.languages = Languages::new(
            config
                .top
                .languages
                .iter()
                .map(|(name, language)| (name.get_ref().clone(), language.clone()))
                .collect(),
        );
        config.toolchain = Arc::new(Toolchain {
            languages: config.languages.clone(),
            compile_time_limit: config.compile_time_limit(),
        });
        config.check()?;
        Ok(config)
    }

    fn error(&self, span: Range<usize>, message: &str) -> Error {
        let (path, message) = (
            text::path(&self.path),
            text::clipped(message.as_bytes(), 700),
        );
        let on_character = |at: usize| self.text.floor_char_boundary(at);
        let line_end = self.text[on_character(span.start)..]
            .find('\n')
            .map_or(self.text.len(), |length| on_character(span.start) + length);
        let mark = AnnotationKind::Primary
            .span(on_character(span.start)..on_character(span.end).min(line_end));
        let group = Level::ERROR
            .no_name()
            .primary_title(&message)
            .element(Snippet::source(&self.text).path(&path).annotation(mark));
        Error::Invalid(Renderer::plain().render(&[group]))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or(0..0);
        let line_start = self.text[..self.text.floor_char_boundary(span.start)]
            .rfind('\n')
            .map_or(0, |end| end + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        // serde's wording is: unknown field `typed`, expected one of `a`, `b`.
        let quoted: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
        let message = match &quoted[..] {
            [typed, known @ ..] if error.message().starts_with("unknown ") => {
                let what = if error.message().starts_with("unknown field") {
                    "key"
                } else {
                    "value"
                };
                let nearest = suggestion(typed, known.iter().copied());
                let mend = if nearest.is_empty() {
                    format!("; expected one of {}", known.join(", "))
                } else {
                    nearest
                };
                format!("unknown {what} `{typed}`{mend}")
            }
            _ if line.contains(['“', '”', '‘', '’']) => {
                format!("{}; use straight quotes, not curly ones", error.message())
            }
            _ if line
                .chars()
                .any(|c| !c.is_ascii() && text::name(c.to_string()) != c.to_string()) =>
            {
                format!(
                    "{}; the line holds an invisible character: {}",
                    error.message(),
                    text::name(line)
                )
            }
            _ if line.split_once('=').is_some_and(|(_, value)| {
                value.trim().starts_with(char::is_numeric) && !value.contains('"')
            }) =>
            {
                format!(
                    "{}; a value with a unit goes in quotes, as in \"2s\"",
                    error.message()
                )
            }
            _ => error.message().to_owned(),
        };
        self.error(span, &message)
    }

    /// What the types alone do not rule out.
    fn check(&self) -> Result<()> {
        if let Some(name) = self.top.groups.keys().next() {
            return Err(self.error(
                name.span(),
                "groups belong to a problem: write [problems.<problem>.groups.<group>]",
            ));
        }
        for table in self.top.problems.values() {
            let misplaced = table
                .problems
                .keys()
                .chain(table.languages.keys())
                .map(toml::Spanned::span);
            if let Some(span) = misplaced
                .chain(table.compile_time_limit.as_ref().map(toml::Spanned::span))
                .next()
            {
                return Err(self.error(
                    span,
                    "this belongs at the top level, not in a problem's table",
                ));
            }
            self.groups(table)?;
        }
        let mut full_marks = self
            .top
            .problems
            .values()
            .chain([&self.top])
            .filter_map(|table| table.checker_points.as_ref());
        if let Some(points) = full_marks.find(|points| !(1e-9..=1e9).contains(points.get_ref())) {
            return Err(self.error(points.span(), "expected a number above 0"));
        }
        for (name, (_, language)) in self.top.languages.keys().zip(self.languages.iter()) {
            if language.extensions().next().is_none()
                || crate::model::words(&language.run).is_empty()
            {
                let built_in = Languages::new(Default::default());
                let nearest = suggestion(
                    name.get_ref(),
                    built_in
                        .iter()
                        .map(|(name, _)| name)
                        .filter(|known| known != name.get_ref()),
                );
                return Err(self.error(
                    name.span(),
                    &format!("a language needs `extensions` and `run`{nearest}"),
                ));
            }
        }
        Ok(())
    }

    /// The groups of a problem's table, with their needs followed to the end.
    fn groups(&self, table: &Settings) -> Result<Vec<Subtask>> {
        let names = || table.groups.keys().map(|name| name.get_ref().as_str());
        let mut groups = Vec::new();
        for (name, group) in &table.groups {
            if !(0.0..=1e9).contains(group.points.get_ref()) {
                return Err(self.error(
                    group.points.span(),
                    "expected a number of points from 0 to 1e9",
                ));
            }
            if let Some(outer) = names().find(|outer| text::is_under(name.get_ref(), outer)) {
                return Err(self.error(
                    name.span(),
                    &format!("this group lies inside the group `{outer}`; groups cannot overlap"),
                ));
            }
            let (mut needs, mut unvisited): (BTreeSet<&String>, Vec<_>) =
                (BTreeSet::new(), group.needs.iter().collect());
            while let Some(need) = unvisited.pop() {
                let Some(needed) = table.groups.get(need.get_ref().as_str()) else {
                    return Err(self.error(
                        need.span(),
                        &format!(
                            "there is no group `{}`{}",
                            need.get_ref(),
                            suggestion(need.get_ref(), names())
                        ),
                    ));
                };
                if need.get_ref() == name.get_ref() {
                    return Err(self.error(
                        need.span(),
                        &format!("this makes `{}` need itself; remove it", name.get_ref()),
                    ));
                }
                if needs.insert(need.get_ref()) {
                    unvisited.extend(&needed.needs);
                }
            }
            let (name, needs) = (
                text::name(name.get_ref()),
                needs.into_iter().map(text::name).collect(),
            );
            groups.push(Subtask {
                name,
                points: *group.points.get_ref(),
                scoring: group.scoring,
                needs,
            });
        }
        groups.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        Ok(groups)
    }

    fn table(&self, problem: &str) -> Option<&Settings> {
        self.top
            .problems
            .iter()
            .find(|(name, _)| text::name(name.get_ref()) == problem)
            .map(|(_, table)| table)
    }

    /// A problem with no cases or submissions yet. `table` names its table, if it has one.
    pub fn problem(&self, name: &str, table: Option<&str>, flags: &Settings) -> Result<Problem> {
        let table = table.and_then(|name| self.table(name));
        let layers: Vec<&Settings> = [flags]
            .into_iter()
            .chain(table)
            .chain([&self.top])
            .collect();
        let mut problem = settings::problem(name.to_owned(), &layers);
        if let Some(table) = table {
            problem.subtasks = self.groups(table)?;
        }
        problem.scoring = Scoring::of_subtasks(&problem.subtasks);
        problem.rules.toolchain = self.toolchain.clone();
        match settings::conflict(&problem) {
            Some(conflict) => fail!("{name}: {conflict}"),
            None => Ok(problem),
        }
    }

    pub fn skips(&self, problem: &str) -> bool {
        self.table(problem)
            .and_then(|table| table.skip)
            .or(self.top.skip)
            == Some(true)
    }

    fn compile_time_limit(&self) -> Duration {
        self.top
            .compile_time_limit
            .as_ref()
            .map_or(Duration::from_secs(60), |time| time.get_ref().0)
    }

    /// A table for a problem that does not exist is most likely a misspelling, and has no effect.
    pub fn check_problem_names(&self, known: &[String]) -> Result<()> {
        match self
            .top
            .problems
            .keys()
            .find(|name| !known.contains(&text::name(name.get_ref())))
        {
            None => Ok(()),
            Some(name) => {
                let nearest = suggestion(name.get_ref(), known.iter().map(String::as_str));
                Err(self.error(
                    name.span(),
                    &format!(
                        "there is no problem `{}` in problems/ or cases/{nearest}",
                        name.get_ref()
                    ),
                ))
            }
        }
    }

    pub fn check_group_names(&self, problem: &str, cases: &[Case]) -> Result<()> {
        let mut names = self
            .table(problem)
            .into_iter()
            .flat_map(|table| table.groups.keys());
        match names.find(|name| {
            !cases
                .iter()
                .any(|case| text::is_under(&case.name, &text::name(name.get_ref())))
        }) {
            None => Ok(()),
            Some(name) => {
                let folders: BTreeSet<&str> = cases
                    .iter()
                    .filter_map(|case| Some(case.name.rsplit_once('/')?.0))
                    .collect();
                let nearest = suggestion(name.get_ref(), folders);
                Err(self.error(
                    name.span(),
                    &format!(
                        "there are no cases in cases/{problem}/{}/{nearest}",
                        name.get_ref()
                    ),
                ))
            }
        }
    }
}

/// Paths in the file are from the root.
fn anchor(table: &mut Settings, root: &Path) {
    for path in [
        &mut table.checker,
        &mut table.interactor,
        &mut table.validator,
    ]
    .into_iter()
    .flatten()
    {
        *path = root.join(&path);
    }
    for language in table.languages.values_mut() {
        for path in language
            .template
            .iter_mut()
            .chain(language.sandbox_read.iter_mut().flatten())
        {
            *path = root.join(&path);
        }
        let commands = [&mut language.compile, &mut language.run]
            .into_iter()
            .flatten()
            .filter_map(|words| words.0.first_mut());
        for program in commands
            .chain(&mut language.tool)
            .filter(|program| program.contains('/') && !program.starts_with('{'))
        {
            *program = root.join(&program).to_string_lossy().into_owned();
        }
    }
    table
        .problems
        .values_mut()
        .for_each(|table| anchor(table, root));
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..crate::seeded() })]

        #[test]
        fn any_text_loads_or_names_its_file(text in r#"(time_limit|compare|\[problems.é|.groups.a|points|needs|[\[\]="“ 第\r\n\t\x00]|1e99|-1|a){0,14}"#) {
            if let Err(error) = Config::parse("runner.toml".into(), text) {
                prop_assert!(error.to_string().contains("runner.toml"), "{}", error);
            }
        }
    }
}
