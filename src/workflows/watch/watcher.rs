//! Notices saved files, and reports which problems they make stale.
//!
//! Folders are watched, not files, since many editors save by renaming a new file over the old.
//! Each folder is watched by itself, which keeps `target/` and `.git/` out.

mod dependents;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{
    ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use walkdir::WalkDir;

use crate::formats::{Repository, is_litter};
use crate::model::{Context, Result, fail};
use crate::text;
use dependents::Dependents;
pub use scope::Scope;

/// Every folder under these is watched.
const MAIN_FOLDERS: [&str; 2] = ["problems", "cases"];
/// Outside the main folders only this many are watched, for shared code.
const MAX_OTHER_FOLDERS: usize = 1000;

pub struct Watcher {
    root: PathBuf,
    backend: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: BTreeSet<PathBuf>,
    /// The symbolic links to each real file.
    links: BTreeMap<PathBuf, Vec<PathBuf>>,
    dependents: Dependents,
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
            dependents: Dependents::unknown(root),
            needs_survey: true,
        })
    }

    /// Catches up with new folders and settings. What is read after this cannot change unnoticed.
    pub fn survey(&mut self) -> Result<()> {
        self.needs_survey = false;
        self.links.clear();
        let root = self.root.clone();
        for name in MAIN_FOLDERS {
            self.watch_tree(&root.join(name), usize::MAX)?;
        }
        self.watch_tree(&root, MAX_OTHER_FOLDERS)?;

        // While the settings are broken, the last good ones serve.
        let Ok(repository) = Repository::at(&root) else {
            return Ok(());
        };
        let dependents = Dependents::of(repository);
        for folder in dependents.judge_folders() {
            self.watch_folder(folder)?;
        }
        self.dependents = dependents;
        Ok(())
    }

    /// Watches `top` and the folders under it, apart from the main folders.
    fn watch_tree(&mut self, top: &Path, max_folders: usize) -> Result<()> {
        let root = self.root.clone();
        let is_left_out = |path: &Path| {
            is_ignored(&root, path) || MAIN_FOLDERS.iter().any(|name| path == root.join(name))
        };
        let entries = WalkDir::new(top)
            .follow_links(true)
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry.path()));
        let mut watched = 0;
        for entry in entries.flatten() {
            if entry.file_type().is_dir() {
                if watched == max_folders {
                    break;
                }
                self.watch_folder(entry.path())?;
                watched += 1;
            } else if entry.path_is_symlink() {
                self.watch_link(entry.into_path())?;
            }
        }
        Ok(())
    }

    /// A save through a link shows only in the folder of the real file.
    fn watch_link(&mut self, link: PathBuf) -> Result<()> {
        let Ok(real) = link.canonicalize() else {
            return Ok(());
        };
        if let Some(folder) = real.parent() {
            self.watch_folder(folder)?;
        }
        self.links.entry(real).or_default().push(link);
        Ok(())
    }

    fn watch_folder(&mut self, folder: &Path) -> Result<()> {
        if self.folders.contains(folder) {
            return Ok(());
        }
        match self.backend.watch(folder, RecursiveMode::NonRecursive) {
            Ok(()) => {
                self.folders.insert(folder.to_owned());
            }
            Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => fail!(
                "cannot watch {}: too many folders; raise fs.inotify.max_user_watches",
                text::path(folder)
            ),
            Err(error) if folder == self.root => return Err(error).cannot_at("watch", folder),
            // It is gone again or unreadable, and grading says so if that matters.
            Err(_) => {}
        }
        Ok(())
    }

    /// Waits for one event, and returns what it makes stale. Returns `None` if none came in time.
    pub fn next(&mut self, timeout: Duration) -> Option<Scope> {
        match self.events.recv_timeout(timeout).ok()? {
            Ok(event) if !event.need_rescan() => Some(self.handle(&event)),
            // Events were lost, so anything may have changed.
            _ => Some(Scope::everything()),
        }
    }

    fn handle(&mut self, event: &Event) -> Scope {
        let mut scope = Scope::default();
        if event.kind.is_access() {
            return scope;
        }
        let comes_or_goes = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        for path in &event.paths {
            let is_folder = self.folders.contains(path) || path.is_dir();
            if is_ignored(&self.root, path) || (is_folder && !comes_or_goes) {
                continue;
            }
            if is_folder {
                self.forget(path);
                // A save to a checker in that folder would go unseen until the next survey.
                scope.problems.extend(self.dependents.judged_from(path));
            }
            scope.add(self.dependents.scope(path, is_folder));
            for link in self.links.get(path).into_iter().flatten() {
                scope.add(self.dependents.scope(link, is_folder));
            }
        }
        scope
    }

    /// Stops watching under `top`, since a folder that comes back needs a new watch.
    fn forget(&mut self, top: &Path) {
        self.needs_survey = true;
        let is_under_top = |folder: &PathBuf| folder.starts_with(top);
        for folder in self.folders.extract_if(.., is_under_top) {
            // The watch of a removed folder has ended by itself.
            let _ = self.backend.unwatch(&folder);
        }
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
