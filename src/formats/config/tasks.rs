//! The tables for solutions in contestants' folders.
//!
//! The key of such a table is a path from the file's folder, as in `[problems."round/b"]`. It
//! applies to the task at that path, and to every task below it.

use std::path::{Path, PathBuf};

use super::Config;
use crate::formats::settings::Layers;
use crate::formats::{Settings, without_parent_steps};
use crate::model::{Problem, Result};
use crate::text::{self, suggestion};

impl Config {
    pub fn has_tables(&self) -> bool {
        !self.top.problems.is_empty()
    }

    /// The tables that apply to the task at `address`, the most specific first.
    pub fn task_tables(&self, address: &Path) -> Vec<&Settings> {
        let address = without_parent_steps(address);
        let mut tables = Vec::new();
        for config in self.files() {
            for (key, table) in &config.top.problems {
                let path = config.path_of(key.get_ref());
                if address.starts_with(&path) {
                    tables.push((path.components().count(), table));
                }
            }
        }
        tables.sort_by_key(|(depth, _)| std::cmp::Reverse(*depth));
        tables.into_iter().map(|(_, table)| table).collect()
    }

    /// The task at `address` as a problem, with no cases or submissions yet.
    pub fn task_problem(&self, name: &str, address: &Path, flags: &Settings) -> Result<Problem> {
        let mut layers = vec![flags];
        layers.extend(self.task_tables(address));
        self.layered_problem(name, layers)
    }

    pub fn skips_task(&self, address: &Path) -> bool {
        let layers = self.with_top_levels(self.task_tables(address));
        Layers(&layers).get(|layer| &layer.skip) == Some(&true)
    }

    /// The paths of this file's tables that are for none of the repository's `problems`.
    pub fn task_paths(&self, problems: &[String]) -> Vec<PathBuf> {
        let keys = self.top.problems.keys().map(|key| key.get_ref());
        let keys = keys.filter(|key| !problems.contains(&text::name(key)));
        keys.map(|key| self.path_of(key)).collect()
    }

    /// Refuses a table, or a part of one, that would have no effect. It is most likely misspelt.
    pub fn check_tables(
        &self,
        problems: &[String],
        holds_task: impl Fn(&Path) -> Result<bool>,
    ) -> Result<()> {
        for (key, table) in &self.top.problems {
            let name = key.get_ref();
            if problems.contains(&text::name(name)) {
                continue;
            }
            let path = self.path_of(name);
            let leaves_root = !path.starts_with(self.root()) || path.iter().any(|up| up == "..");
            if leaves_root || (path != self.root() && !holds_task(&path)?) {
                let nearest = suggestion(name, problems.iter().map(String::as_str));
                let message = format!(
                    "there is no problem `{name}` in problems/ or cases/, and no solution at that path from this file{nearest}"
                );
                return Err(self.error(key.span(), &message));
            }
            let parts = table.groups.keys().chain(table.generate.keys());
            if let Some(part) = parts.chain(table.expect.keys()).next() {
                let message = "only a problem in problems/ and cases/ can have this; remove it";
                return Err(self.error(part.span(), message));
            }
        }
        Ok(())
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.root().join(key).components().collect()
    }
}
