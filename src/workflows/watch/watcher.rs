//! Notices saved files, and works out which problems they bear on.
//!
//! Folders are watched, not files, since many editors save by renaming a new file over the old.
//! Each folder is watched by itself, which keeps `target/` and `.git/` out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{
    ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use walkdir::WalkDir;

use crate::formats::{Config, Repository, Settings, is_litter, layout, solutions_in};
use crate::model::{Context, Languages, Result, fail, is_header};
use crate::text;

/// Outside `problems/` and `cases/` only this many folders are watched, for shared code.
const MAX_OTHER_FOLDERS: usize = 1000;

/// The problems to grade again.
#[derive(Clone, Default)]
pub struct Scope {
    pub everything: bool,
    pub problems: BTreeSet<String>,
}

impl Scope {
    pub fn everything() -> Self {
        Self {
            everything: true,
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.everything && self.problems.is_empty()
    }

    pub fn covers(&self, problem: &str) -> bool {
        self.everything || self.problems.contains(problem)
    }

    pub fn add(&mut self, other: Self) {
        self.everything |= other.everything;
        self.problems.extend(other.problems);
    }
}

pub struct Watcher {
    root: PathBuf,
    backend: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: BTreeSet<PathBuf>,
    /// The symbolic links to each real file.
    links: BTreeMap<PathBuf, Vec<PathBuf>>,
    languages: Languages,
    problems: Vec<String>,
    /// Each checker and interactor, with its problem.
    judges: Vec<(PathBuf, String)>,
    /// Whether folders have come or gone since the last survey.
    pub needs_survey: bool,
}

impl Watcher {
    pub fn new(root: &Path) -> Result<Self> {
        let (sender, events) = mpsc::channel();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Self {
            root: root.to_owned(),
            backend: RecommendedWatcher::new(sender, config).cannot_at("watch", root)?,
            events,
            folders: BTreeSet::new(),
            links: BTreeMap::new(),
            languages: Languages::new(BTreeMap::new()),
            problems: Vec::new(),
            judges: Vec::new(),
            needs_survey: true,
        })
    }

    /// Catches up with new folders and settings. What is read after this cannot change unnoticed.
    pub fn survey(&mut self) -> Result<()> {
        self.needs_survey = false;
        self.links.clear();
        let root = self.root.clone();
        self.watch_tree(&root.join("problems"), usize::MAX)?;
        self.watch_tree(&root.join("cases"), usize::MAX)?;
        self.watch_tree(&root, MAX_OTHER_FOLDERS)?;
        // While the settings are broken, the last good ones serve.
        let Ok(repository) = Repository::at(&root) else {
            return Ok(());
        };
        self.judges.clear();
        let problems = repository.problem_names().unwrap_or_default();
        for name in &problems {
            let check = repository
                .config
                .problem(name, Some(name), &Settings::default())
                .unwrap_or_default()
                .check;
            for source in check.checkers.iter().chain(&check.interactor) {
                let path = source
                    .path()
                    .canonicalize()
                    .unwrap_or_else(|_| source.path().to_owned());
                path.parent()
                    .map(|folder| self.watch_folder(folder))
                    .transpose()?;
                self.judges.push((path, name.clone()));
            }
        }
        (self.problems, self.languages) = (problems, repository.config.languages);
        Ok(())
    }

    fn watch_tree(&mut self, top: &Path, mut room: usize) -> Result<()> {
        let root = self.root.clone();
        let is_walked_apart =
            |path: &Path| path == root.join("problems") || path == root.join("cases");
        let entries = WalkDir::new(top).follow_links(true).into_iter();
        let entries = entries.filter_entry(|entry| {
            entry.depth() == 0
                || !(is_ignored(&root, entry.path()) || is_walked_apart(entry.path()))
        });
        for entry in entries.flatten() {
            if entry.file_type().is_dir() {
                let Some(left) = room.checked_sub(1) else {
                    break;
                };
                room = left;
                self.watch_folder(entry.path())?;
            } else if let Some(real) = entry
                .path_is_symlink()
                .then(|| entry.path().canonicalize().ok())
                .flatten()
            {
                real.parent()
                    .map(|folder| self.watch_folder(folder))
                    .transpose()?;
                self.links.entry(real).or_default().push(entry.into_path());
            }
        }
        Ok(())
    }

    fn watch_folder(&mut self, folder: &Path) -> Result<()> {
        if self.folders.contains(folder) {
            return Ok(());
        }
        match self.backend.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => _ = self.folders.insert(folder.to_owned()),
            Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                fail!(
                    "cannot watch {}: too many folders; raise fs.inotify.max_user_watches",
                    text::path(folder)
                )
            }
            Err(error) if folder == self.root => return Err(error).cannot_at("watch", folder),
            // It is gone again or unreadable, and grading says so if that matters.
            Err(_) => {}
        }
        Ok(())
    }

    /// Waits for one event, and returns what it bears on. None if there was none.
    pub fn next(&mut self, patience: Duration) -> Option<Scope> {
        let event = match self.events.recv_timeout(patience).ok()? {
            Ok(event) if !event.need_rescan() => event,
            // Events were lost.
            _ => return Some(Scope::everything()),
        };
        let mut scope = Scope::default();
        let moves = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        for path in event.paths.iter().filter(|_| !event.kind.is_access()) {
            let is_folder = self.folders.contains(path) || path.is_dir();
            if is_ignored(&self.root, path) || (is_folder && !moves) {
                continue;
            }
            if is_folder {
                self.forget(path);
                // Saves in those folders go unseen until the next survey.
                scope
                    .problems
                    .extend(self.judged_by(|judge| judge.starts_with(path)));
            }
            for path in self.links.get(path).into_iter().flatten().chain([path]) {
                scope.add(self.bearing(path, is_folder));
            }
        }
        Some(scope)
    }

    /// A folder that comes back under an old name needs a new watch.
    fn forget(&mut self, top: &Path) {
        self.needs_survey = true;
        for folder in self
            .folders
            .extract_if(.., |folder| folder.starts_with(top))
        {
            let _ = self.backend.unwatch(&folder);
        }
    }

    fn judged_by(&self, is_meant: impl Fn(&Path) -> bool) -> BTreeSet<String> {
        self.judges
            .iter()
            .filter(|(judge, _)| is_meant(judge))
            .map(|(_, problem)| problem.clone())
            .collect()
    }

    /// Whether a folder under `problems/`, such as `common/`, is no problem, nor a new one.
    fn holds_shared_code(&self, name: &str) -> bool {
        let folder = self.root.join("problems").join(name);
        let is_code =
            |file: PathBuf| is_header(&file) || self.languages.of(&file).is_some() || file.is_dir();
        !self.problems.iter().any(|known| known == name)
            && solutions_in(&folder, &self.languages).is_ok_and(|found| found.is_empty())
            && std::fs::read_dir(&folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .any(is_code)
    }

    fn bearing(&self, path: &Path, is_folder: bool) -> Scope {
        let mut scope = Scope {
            everything: false,
            problems: self.judged_by(|judge| path.starts_with(judge)),
        };
        let relative = path
            .strip_prefix(&self.root)
            .map(text::name)
            .unwrap_or_default();
        let is_source = self.languages.of(path).is_some();
        let is_code = is_source
            || is_header(path)
            || path.ends_with("Cargo.toml")
            || path.extension().is_some_and(|extension| {
                ["inc", "inl", "ipp", "tcc"]
                    .iter()
                    .any(|known| extension == *known)
            });
        match relative.split('/').collect::<Vec<_>>()[..] {
            [Config::FILE | "problems" | "cases"] => scope.everything = true,
            ["cases", problem, ..] if is_folder || layout::plain(&relative).is_some() => {
                scope.problems.insert(problem.to_owned());
            }
            ["cases", ..] | ["problems", _, "submissions", ..] => {}
            ["problems", _] if is_source && !is_folder => {
                scope.problems.extend(path.file_stem().map(text::name))
            }
            ["problems", _] if !is_folder => scope.everything = is_code,
            ["problems", folder, ..] if is_folder || is_code => {
                match self.holds_shared_code(folder) {
                    true => scope.everything = true,
                    false => _ = scope.problems.insert(folder.to_owned()),
                }
            }
            // Any solution may include code that belongs to no problem.
            _ => scope.everything = is_code && scope.problems.is_empty() && !relative.is_empty(),
        }
        scope
    }
}

fn is_ignored(root: &Path, path: &Path) -> bool {
    let name = text::name(path.file_name().unwrap_or_default());
    let is_beside_manifest =
        || path.parent() == Some(root) || path.with_file_name("Cargo.toml").exists();
    // Cargo makes `target` under a longer name, and renames it.
    let is_build_folder = name.starts_with("target") && !name.contains('.') && is_beside_manifest();
    is_litter(&name) || name == "node_modules" || is_build_folder
}
