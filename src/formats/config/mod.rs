//! Reads `runner.toml`, and gives each problem its settings.

mod check;
mod errors;
mod generated;
mod groups;
mod paths;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::{self, Layers, Settings};
use super::{file, suggestion};
use crate::model::units::MIB;
use crate::model::{Languages, Problem, Result, Rule, Scoring, Toolchain, fail};
use crate::text;

pub struct Config {
    pub path: PathBuf,
    /// The file as UTF-8; empty if there is none.
    pub text: String,
    pub languages: Languages,
    pub toolchain: Arc<Toolchain>,
    top: Settings,
    /// The key of each problem's table, by the problem's name as it is shown.
    table_keys: HashMap<String, String>,
}

impl Config {
    pub const FILE: &str = "runner.toml";
    pub const MAX_BYTES: u64 = MIB;

    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(Self::FILE);
        let mut text = String::new();
        if file::exists(&path) {
            text = file::read_text(&path, Self::MAX_BYTES)?;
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
            table_keys: HashMap::new(),
        };
        config.top = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        let root = config.root().to_owned();
        paths::anchor(&mut config.top, &root);
        for key in config.top.problems.keys() {
            let key = key.get_ref();
            config.table_keys.insert(text::name(key), key.clone());
        }
        let toolchain = config.read_toolchain();
        config.languages = toolchain.languages.clone();
        config.toolchain = Arc::new(toolchain);
        config.check()?;
        Ok(config)
    }

    fn root(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn read_toolchain(&self) -> Toolchain {
        let tables = self.top.languages.tables.iter();
        let changes = tables.map(|(name, language)| (name.get_ref().clone(), language.clone()));
        let mut toolchain = Toolchain {
            languages: Languages::new(changes.collect()).with_root(self.root()),
            ..Toolchain::default()
        };
        if let Some(time) = &self.top.compile_time_limit {
            toolchain.compile_time_limit = time.get_ref().0;
        }
        toolchain
    }

    fn table(&self, problem: &str) -> Option<&Settings> {
        let key = self.table_keys.get(problem)?;
        self.top.problems.get(key.as_str())
    }

    /// A problem with no cases or submissions yet. `table` names its table, if it has one.
    pub fn problem(&self, name: &str, table: Option<&str>, flags: &Settings) -> Result<Problem> {
        let table = table.and_then(|name| self.table(name));
        let mut layers = vec![flags];
        layers.extend(table);
        layers.push(&self.top);
        let mut problem = Layers(&layers).problem(name);
        if let Some(table) = table {
            problem.subtasks = self.subtasks(table)?;
        }
        if !problem.subtasks.is_empty() {
            problem.scoring = Scoring::of_subtasks(&problem.subtasks);
        }
        problem.rules.toolchain = self.toolchain.clone();
        if !problem.drivers.is_empty() {
            let drivers = &mut Arc::make_mut(&mut problem.rules.toolchain)
                .languages
                .drivers;
            drivers.files = problem.drivers.clone();
            drivers.problem = problem.name.clone();
        }
        if let Some(conflict) = settings::conflict(&problem) {
            fail!("{name}: {conflict}");
        }
        Ok(problem)
    }

    pub fn skips(&self, problem: &str) -> bool {
        let own = self.table(problem).and_then(|table| table.skip);
        own.or(self.top.skip).unwrap_or(false)
    }

    /// A table for a problem that does not exist is most likely a misspelling, and has no effect.
    pub fn check_problem_names(&self, known: &[String]) -> Result<()> {
        let names: HashSet<&String> = known.iter().collect();
        for key in self.top.problems.keys() {
            let name = key.get_ref();
            if !names.contains(&text::name(name)) {
                let nearest = suggestion(name, known.iter().map(String::as_str));
                let message =
                    format!("there is no problem `{name}` in problems/ or cases/{nearest}");
                return Err(self.error(key.span(), &message));
            }
        }
        Ok(())
    }

    /// What `[expect]` asks of each of `submissions`, which are paths from `submissions/`.
    pub fn expected(&self, problem: &str, submissions: &[String]) -> Result<Vec<Vec<Rule>>> {
        let mut rules = vec![Vec::new(); submissions.len()];
        let Some(table) = self.table(problem) else {
            return Ok(rules);
        };
        for (key, expected) in &table.expect {
            let pattern = text::name(key.get_ref());
            let mut is_used = false;
            for (path, rules) in submissions.iter().zip(&mut rules) {
                if *path == pattern || text::glob_covers(&pattern, path) {
                    is_used = true;
                    rules.push(Rule {
                        score: Some(expected.score.range()),
                        ..Rule::default()
                    });
                }
            }
            if !is_used {
                let nearest = suggestion(&pattern, submissions.iter().map(String::as_str));
                let message = format!("there is no problems/{problem}/submissions/{pattern}");
                return Err(self.error(key.span(), &(message + &nearest)));
            }
        }
        Ok(rules)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..crate::seeded() })]

        #[test]
        fn any_text_loads_or_names_its_file(text in r#"(time_limit|compare|\[problems.é|.groups.a|.generate|.expect|languages|run|count|points|needs|[\[\]="“ 第\r\n\t\x00]|1e99|-1|a){0,14}"#) {
            if let Err(error) = Config::parse("runner.toml".into(), text) {
                prop_assert!(error.to_string().contains("runner.toml"), "{}", error);
            }
        }
    }
}
