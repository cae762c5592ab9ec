//! Decides what each target means.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::entry::{Choice, Entry, Place};
use super::own::Own;
use super::{Plan, package_around};
use crate::exec::system::RealPath;
use crate::formats::contest::{self, Task};
use crate::formats::packages;
use crate::formats::{Config, Filters, Repository, Solutions, no_such_problem, unique_start};
use crate::model::{Result, fail};
use crate::text;
use crate::workflows::setup::Setup;

struct Resolver<'a> {
    setup: &'a Setup,
    /// The repository around the current folder. With none, it has only the default settings.
    here: Arc<Repository>,
    plan: Plan,
}

pub fn plan(setup: &Setup, targets: &[String], solutions: Solutions) -> Result<Plan> {
    // A repository that is named alone does not depend on the settings of the one around it.
    let named = match targets {
        [only] if !Path::new(only).starts_with("problems") => Some(absolute(setup, only)),
        _ => None,
    };
    let here = match named.filter(|root| Repository::is_at(root)) {
        Some(root) => Repository::at(&root)?,
        None => Repository::find(&setup.folder)?,
    };
    let mut plan = Plan {
        root: here.root.clone(),
        solutions,
        repositories: Vec::new(),
        entries: Vec::new(),
        folders: Vec::new(),
        marked: Vec::new(),
        skipped: Vec::new(),
    };
    if setup.library_checker.is_some() {
        plan.marked = targets.iter().map(|typed| absolute(setup, typed)).collect();
        return Ok(plan);
    }
    let here = Arc::new(here);
    let mut resolver = Resolver { setup, here, plan };
    if targets.is_empty() {
        resolver.add_default()?;
    }
    for typed in targets {
        resolver.add(typed)?;
    }
    Ok(resolver.plan)
}

/// Links are kept as they were typed, unless `..` makes that ambiguous.
fn absolute(setup: &Setup, typed: &str) -> PathBuf {
    let path = setup.path(Path::new(typed));
    if !path.components().any(|part| part == Component::ParentDir) {
        return path;
    }
    for above in path.ancestors() {
        if let (Ok(real), Ok(rest)) = (above.real_path(), path.strip_prefix(above)) {
            return real.join(rest).components().collect();
        }
    }
    path
}

/// Whether `root` has problems in our layout, and not merely settings or a folder so named.
fn is_repository(root: &Path) -> bool {
    Repository::is_at(root) || (root.join(Config::FILE).is_file() && root.join("problems").is_dir())
}

impl Resolver<'_> {
    fn add_default(&mut self) -> Result<()> {
        let folder = &self.setup.folder;
        if Repository::is_at(&self.here.root) || !self.add_places(folder, None)? {
            // With nothing to be found, the repository says what is missing.
            self.own(&self.here.root.clone())?.is_whole = true;
        }
        Ok(())
    }

    fn add(&mut self, typed: &str) -> Result<()> {
        let path = absolute(self.setup, typed);
        let names = self.here.problem_names()?;
        let is_name = Filters::is_about(typed, &names) && !Repository::is_at(&path);
        // To a problem setter, a package's folder comes before a problem of the same name.
        let is_package = self.plan.solutions == Solutions::All && is_name && path.exists();
        if is_package && self.add_places(&path, None)? {
            return Ok(());
        }
        if !is_name
            && !typed.is_empty()
            && (self.add_path(&path)? || self.add_name(typed, &path)?)
        {
            return Ok(());
        }
        if names.is_empty() && path.exists() {
            fail!(
                "{} is not a package or a solution, and holds none with cases; `runner test SOLUTION CASES` takes them from anywhere",
                text::path(&path)
            );
        }
        if !names.is_empty() {
            Filters::new(&[typed.to_owned()], &names)?;
        }
        self.own(&self.here.root.clone())?
            .filters
            .push(typed.to_owned());
        Ok(())
    }

    fn repository(&self, root: &Path) -> Result<Arc<Repository>> {
        if root == self.here.root {
            return Ok(self.here.clone());
        }
        Ok(Arc::new(Repository::at(root)?))
    }

    fn own(&mut self, root: &Path) -> Result<&mut Own> {
        let mut roots = self
            .plan
            .repositories
            .iter()
            .map(|own| &own.repository.root);
        let known = roots.position(|known| known == root);
        let index = known.unwrap_or(self.plan.repositories.len());
        if known.is_none() {
            let own = Own::new(self.repository(root)?);
            self.plan.repositories.push(own);
        }
        if index == 0 {
            self.plan.root = root.to_owned();
        }
        Ok(&mut self.plan.repositories[index])
    }

    /// Adds what `path` leads to. What follows a file or a problem's folder in it names cases.
    fn add_path(&mut self, path: &Path) -> Result<bool> {
        let existing = path
            .ancestors()
            .find(|above| above.exists())
            .unwrap_or(path);
        let rest = path
            .strip_prefix(existing)
            .map(text::name)
            .unwrap_or_default();
        let cases = Some(rest.as_str()).filter(|rest| !rest.is_empty());
        if cases.is_some() && existing == self.setup.folder {
            return Ok(false);
        }
        let root = Repository::root_around(existing);
        let is_inside = ["problems", "cases"]
            .iter()
            .any(|top| existing.starts_with(root.join(top)));
        if is_repository(root) && (is_inside || existing == root) {
            let may_hold_others =
                !Repository::is_at(root) || (existing != root && self.holds_package(existing)?);
            if may_hold_others && self.add_places(existing, cases)? {
                return Ok(true);
            }
            match cases {
                Some(_) if existing == root => self.own(root)?.filters.push(rest),
                Some(_) if existing.is_dir() => self.own(root)?.add_path(path, None)?,
                _ => self.own(root)?.add_path(existing, cases)?,
            }
            return Ok(true);
        }
        self.add_places(existing, cases)
    }

    fn holds_package(&self, path: &Path) -> Result<bool> {
        let is_inside = package_around(path)?.is_some();
        Ok(is_inside || (path.is_dir() && !packages::find(path)?.is_empty()))
    }

    /// Adds the packages and the tasks that `path` is, lies in or holds.
    fn add_places(&mut self, path: &Path, cases: Option<&str>) -> Result<bool> {
        let settings = self.settings_for(path)?;
        let places = self.places_at(path, &settings)?;
        let is_one = |place: &Place| path.starts_with(place.address()) || place.path() == path;
        let is_zip = packages::is_zip(path);
        if places.is_empty() || (cases.is_some() && !is_zip && !places.iter().all(is_one)) {
            return Ok(false);
        }
        let is_named = places.len() == 1;
        for place in places {
            let is_inside = path.starts_with(place.address()) && path != place.address();
            let choice = Choice {
                path: Some(path.to_owned())
                    .filter(|_| !is_zip && (is_inside || !place.address().starts_with(path))),
                cases: cases.map(str::to_owned),
            };
            self.add_entry(place, &settings, choice, is_named);
        }
        self.add_folder(path);
        Ok(true)
    }

    fn add_folder(&mut self, path: &Path) {
        let folder = path.ancestors().find(|above| above.is_dir());
        self.plan.folders.extend(folder.map(Path::to_owned));
    }

    /// The `runner.toml` above a contestant's folder applies to it, wherever the user stands.
    fn settings_for(&self, path: &Path) -> Result<Arc<Repository>> {
        let root = Repository::root_around(path);
        if root.join(Config::FILE).is_file() {
            return self.repository(root);
        }
        Ok(self.here.clone())
    }

    fn places_at(&mut self, path: &Path, settings: &Repository) -> Result<Vec<Place>> {
        if let Some(package) = package_around(path)? {
            return Ok(vec![Place::Package(package)]);
        }
        let unread = if path.is_dir() {
            packages::unread(path)?
        } else {
            Vec::new()
        };
        let languages = &settings.config.languages;
        let found = packages::find(path)?;
        let mut tasks = Vec::new();
        let mut repositories = Vec::new();
        if path.is_dir() {
            tasks = contest::below(path, languages, &mut |folder| {
                let is_other = Repository::is_at(folder);
                if is_other {
                    repositories.push(text::path(folder));
                }
                is_other || found.iter().any(|package| package.folder == folder)
            })?;
        }
        tasks.retain(|task| {
            found
                .iter()
                .all(|package| Some(&*package.folder) != task.solution_path())
        });
        if !tasks.iter().any(Task::has_cases) {
            // Sources alone do not make a folder a contest's, though one may be about to get cases.
            tasks.retain(|task| found.is_empty() && task.address == path);
            if found.is_empty() {
                let around = contest::around(path, languages);
                if tasks.is_empty() || around.iter().any(Task::has_cases) {
                    tasks = around;
                }
            }
        }
        if let Some(reason) = unread.first()
            && found.is_empty()
            && !tasks.iter().any(Task::has_cases)
        {
            fail!("{reason}");
        }
        if !found.is_empty() || !tasks.is_empty() {
            self.plan.skipped.extend(unread);
            for root in repositories {
                let reason = format!("{root} is a repository of its own; name it to grade it");
                self.plan.skipped.push(reason);
            }
        }
        let packages = found.into_iter().map(Place::Package);
        Ok(packages.chain(tasks.into_iter().map(Place::Task)).collect())
    }

    /// Adds the packages and tasks that `typed` is the name of, a glob for, or the unique start of.
    fn add_name(&mut self, typed: &str, path: &Path) -> Result<bool> {
        let folder = path
            .ancestors()
            .skip(1)
            .find(|above| above.is_dir())
            .unwrap_or(path);
        let is_here = folder == self.setup.folder;
        if path.is_dir() || (is_here && Repository::is_at(&self.here.root)) {
            return Ok(false);
        }
        let settings = self.settings_for(folder)?;
        let skipped = self.plan.skipped.len();
        let places = self.places_at(folder, &settings)?;
        self.plan.skipped.truncate(skipped);
        let names: Vec<String> = places.iter().map(|place| self.typed_name(place)).collect();
        let wanted = text::path(path);
        let selects = |name: &String| {
            *name == wanted || text::is_under(&wanted, name) || text::glob_covers(&wanted, name)
        };
        let mut selected: Vec<&String> = names.iter().filter(|name| selects(name)).collect();
        if selected.is_empty() {
            selected.extend(unique_start(&wanted, &names)?);
        }
        if selected.is_empty() && !names.is_empty() && self.here.problem_names()?.is_empty() {
            return Err(no_such_problem(&text::name(typed), &names));
        }
        for (place, name) in places.into_iter().zip(&names) {
            if selected.contains(&name) {
                let cases = wanted.strip_prefix(&format!("{name}/")).map(str::to_owned);
                let choice = Choice { path: None, cases };
                self.add_folder(place.path());
                self.add_entry(place, &settings, choice, selected.len() == 1);
            }
        }
        Ok(!selected.is_empty())
    }

    /// Its path from the current folder, which itself goes by its own name.
    fn typed_name(&self, place: &Place) -> String {
        let address = place.address();
        if address == self.setup.folder {
            return text::name(address.file_name().unwrap_or_default());
        }
        text::path(address)
    }

    fn add_entry(
        &mut self,
        place: Place,
        settings: &Arc<Repository>,
        choice: Choice,
        is_named: bool,
    ) {
        let entries = &mut self.plan.entries;
        if let Some(known) = entries
            .iter_mut()
            .find(|known| known.path().as_os_str() == place.path().as_os_str())
        {
            known.choices.push(choice);
            known.is_named |= is_named;
            return;
        }
        let settings = match place {
            Place::Package(_) => self.here.clone(),
            Place::Task(_) => settings.clone(),
        };
        self.plan.entries.push(Entry {
            name: self.free_name(&place),
            place,
            settings,
            choices: vec![choice],
            is_named,
        });
    }

    /// The shortest of its usual names that no other problem has.
    fn free_name(&self, place: &Place) -> String {
        let address = place.address();
        let last = text::name(address.file_name().unwrap_or_default());
        let usual = match place {
            Place::Package(_) => last,
            Place::Task(_) if address.starts_with(&self.setup.folder) => self.typed_name(place),
            Place::Task(_) => {
                let above = address
                    .parent()
                    .and_then(Path::file_name)
                    .unwrap_or_default();
                format!("{}/{last}", text::name(above))
            }
        };
        let is_own = |own: &Own| own.names().is_ok_and(|names| names.contains(&usual));
        let is_taken = self.plan.entries.iter().any(|entry| entry.name == usual)
            || self.plan.repositories.iter().any(is_own);
        if is_taken {
            text::path(place.path())
        } else {
            usual
        }
    }
}
