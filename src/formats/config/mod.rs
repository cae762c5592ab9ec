//! Reads `runner.toml`, and gives each problem its settings.
//!
//! A [`Config`] is one file, on top of those in the folders above it ([`nesting`]). A problem's
//! settings are layers: the flags, its tables, and then the top level of each file.

mod check;
mod errors;
mod generated;
mod groups;
mod nesting;
mod paths;
mod tasks;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::settings::{self, Layers, Settings};
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Languages, Problem, Result, Rule, Scoring, Toolchain, fail};
use crate::text::{self, suggestion};

pub struct Config {
    pub path: PathBuf,
    /// The file as UTF-8; empty if there is none.
    pub text: String,
    pub languages: Languages,
    pub toolchain: Arc<Toolchain>,
    top: Settings,
    /// The key of each problem's table, by the problem's name as it is shown.
    table_keys: HashMap<String, String>,
    /// The settings that this file changes. Only the built-in ones have none.
    parent: Option<Arc<Config>>,
}

impl Config {
    pub const FILE: &str = "runner.toml";
    pub const MAX_BYTES: u64 = MIB;

    /// The file in `root`, which need not exist, on top of `parent`.
    pub fn load(root: &Path, parent: Arc<Self>) -> Result<Self> {
        let path = root.join(Self::FILE);
        let mut text = String::new();
        if file::exists(&path) {
            text = file::read_text(&path, Self::MAX_BYTES)?;
        }
        Self::parse_under(parent, path, text)
    }

    /// A file that stands alone, as a repository's does.
    pub fn parse(path: PathBuf, text: String) -> Result<Self> {
        Self::parse_under(Self::built_in(), path, text)
    }

    fn parse_under(parent: Arc<Self>, path: PathBuf, text: String) -> Result<Self> {
        let mut config = Self {
            path,
            text,
            languages: Languages::default(),
            toolchain: Arc::default(),
            top: Settings::default(),
            table_keys: HashMap::new(),
            parent: Some(parent.clone()),
        };
        config.top = toml::from_str(&config.text).map_err(|error| config.syntax_error(&error))?;
        let root = config.root().to_owned();
        paths::anchor(&mut config.top, &root);
        for key in config.top.problems.keys() {
            let key = key.get_ref();
            config.table_keys.insert(text::name(key), key.clone());
        }
        let toolchain = config.change_toolchain(&parent.toolchain);
        config.languages = toolchain.languages.clone();
        config.toolchain = Arc::new(toolchain);
        config.check()?;
        Ok(config)
    }

    pub fn root(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn change_toolchain(&self, base: &Toolchain) -> Toolchain {
        let tables = self.top.languages.tables.iter();
        let changes = tables.map(|(name, language)| (name.get_ref().clone(), language.clone()));
        let languages = base.languages.clone().with_changes(changes.collect());
        let mut toolchain = Toolchain {
            languages: languages.with_root(self.root()),
            compile_time_limit: base.compile_time_limit,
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
        let mut problem = self.layered_problem(name, layers)?;
        if let Some(table) = table {
            problem.subtasks = self.subtasks(table)?;
        }
        if !problem.subtasks.is_empty() {
            problem.scoring = Scoring::of_subtasks(&problem.subtasks);
        }
        Ok(problem)
    }

    /// `layers`, followed by the top level of each file.
    fn with_top_levels<'a>(&'a self, mut layers: Vec<&'a Settings>) -> Vec<&'a Settings> {
        layers.extend(self.files().map(|config| &config.top));
        layers
    }

    fn layered_problem(&self, name: &str, layers: Vec<&Settings>) -> Result<Problem> {
        let mut problem = Layers(&self.with_top_levels(layers)).problem(name);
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
