//! The contestants' tasks that share a folder with a repository's own problems, or with its
//! `runner.toml`.

use std::collections::BTreeSet;
use std::path::Path;

use super::Repository;
use crate::formats::contest::{self, Task};
use crate::formats::{Config, packages};
use crate::model::Result;
use crate::text;

/// Every run of a whole repository looks for tasks, so it looks no deeper than `judge/round/a`.
const NEARBY_DEPTH: usize = 3;

impl Repository {
    /// Whether `path` is in `cases/`, or in the folder of one of the problems.
    pub fn owns(&self, path: &Path) -> bool {
        let in_problems = path.strip_prefix(self.root.join("problems")).ok();
        let Some(entry) = in_problems.and_then(|rest| rest.iter().next()) else {
            return path.starts_with(self.root.join("cases"));
        };
        let stem = Path::new(entry).file_stem().unwrap_or_default();
        let is_problem = |name: &str| self.index().is_ok_and(|index| index.get(name).is_some());
        is_problem(&text::name(entry)) || is_problem(&text::name(stem))
    }

    /// The tasks with cases that have a table. They are graded with the repository's own problems.
    pub fn listed_tasks(&self) -> Result<Vec<Task>> {
        let mut tasks = Vec::new();
        for path in self.config.task_paths(&self.index()?.names) {
            tasks.extend(self.tasks_at(&path, usize::MAX)?);
        }
        tasks.retain(Task::has_cases);
        Ok(tasks)
    }

    /// The tasks with cases near the root. Their faults are reported when they are graded.
    pub fn nearby_tasks(&self) -> Vec<Task> {
        let mut tasks = self.tasks_at(&self.root, NEARBY_DEPTH).unwrap_or_default();
        tasks.retain(Task::has_cases);
        tasks
    }

    /// Checks that each table of `runner.toml` is for a problem or for some task.
    pub fn check_tables(&self) -> Result<()> {
        let holds_task = |path: &Path| Ok(!self.tasks_at(path, usize::MAX)?.is_empty());
        self.config.check_tables(&self.index()?.names, holds_task)
    }

    /// As [`Self::check_tables`], for each file that went into one of `settings`.
    pub fn check_tables_of<'a>(settings: impl IntoIterator<Item = &'a Config>) -> Result<()> {
        let files = settings.into_iter().flat_map(Config::files);
        let roots = files.filter(|file| file.has_tables()).map(Config::root);
        for root in BTreeSet::from_iter(roots) {
            Self::at(root)?.check_tables()?;
        }
        Ok(())
    }

    /// The task that `path` names, and those up to `depth` folders below it.
    fn tasks_at(&self, path: &Path, depth: usize) -> Result<Vec<Task>> {
        let mut tasks = contest::named(path)?;
        if path.is_dir() {
            tasks.extend(contest::below(path, &mut |folder| {
                let rest = folder.strip_prefix(path).unwrap_or(folder);
                rest.iter().count() > depth
                    || self.owns(folder)
                    || (folder != self.root && Self::is_at(folder))
                    || packages::recognises(folder)
            })?);
        }
        tasks.retain(|task| !self.owns(&task.address));
        Ok(tasks)
    }
}
