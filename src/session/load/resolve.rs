//! Decides what each target means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{Choice, Entry, Place};
use super::own::Own;
use super::places::{Found, places_at};
use super::{Plan, package_around};
use crate::formats::{
    Config, Filters, Repository, Solutions, no_such_problem, packages, unique_start,
    without_parent_steps,
};
use crate::model::{Result, fail};
use crate::session::setup::Setup;
use crate::text;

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

fn absolute(setup: &Setup, typed: &str) -> PathBuf {
    without_parent_steps(&setup.path(Path::new(typed)))
}

/// Whether `root` has problems in our layout, and not merely settings or a folder so named.
fn is_repository(root: &Path) -> bool {
    Repository::is_at(root) || (root.join(Config::FILE).is_file() && root.join("problems").is_dir())
}

impl Resolver<'_> {
    fn add_default(&mut self) -> Result<()> {
        let folder = &self.setup.folder;
        if self.stands_apart()? && self.add_places(folder, None)? {
            return Ok(());
        }
        // With nothing to be found, the repository says what is missing.
        self.add_whole(&self.here.root.clone())
    }

    /// Whether the current folder is about other problems than a repository's own.
    fn stands_apart(&self) -> Result<bool> {
        let folder = &self.setup.folder;
        let here = &self.here;
        if !Repository::is_at(&here.root) {
            return Ok(true);
        }
        if *folder == here.root || *folder == here.root.join("problems") || here.owns(folder) {
            return Ok(false);
        }
        let has_table = !here.config.task_tables(folder).is_empty();
        Ok(has_table || places_at(folder)?.places.iter().any(Place::has_cases))
    }

    /// Adds a repository's own problems, and the tasks that its `runner.toml` lists. Other tasks
    /// are only named: they may be students' work, which must not be run unasked.
    fn add_whole(&mut self, root: &Path) -> Result<()> {
        let own = self.own(root)?;
        own.is_whole = true;
        let repository = own.repository.clone();
        let mut others = repository.nearby_tasks();
        for task in repository.listed_tasks()? {
            others.retain(|other| other.address != task.address);
            self.add_folder(&task.address);
            self.add_entry(Place::Task(task), Choice::default(), false)?;
        }
        if let Some(first) = others.first() {
            self.plan.skipped.push(format!(
                "{} with cases outside cases/, such as {}; name one to grade it, or add [problems.\".\"] to runner.toml to grade all",
                text::count(others.len(), "solution"),
                text::path(first.solution_path().unwrap_or(&first.address))
            ));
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
            let is_foreign = existing.ancestors().skip(2).any(|above| above == root)
                && !self.repository(root)?.owns(existing);
            let may_hold_others = !Repository::is_at(root)
                || is_foreign
                || (existing != root && self.holds_package(existing)?);
            if may_hold_others && self.add_places(existing, cases)? {
                return Ok(true);
            }
            match cases {
                None if existing == root => self.add_whole(root)?,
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
        let Found { places, skipped } = places_at(path)?;
        let is_one = |place: &Place| path.starts_with(place.address()) || place.path() == path;
        let is_zip = packages::is_zip(path);
        if places.is_empty() || (cases.is_some() && !is_zip && !places.iter().all(is_one)) {
            return Ok(false);
        }
        self.plan.skipped.extend(skipped);
        let is_named = places.len() == 1;
        for place in places {
            let is_inside = path.starts_with(place.address()) && path != place.address();
            let choice = Choice {
                path: Some(path.to_owned())
                    .filter(|_| !is_zip && (is_inside || !place.address().starts_with(path))),
                cases: cases.map(str::to_owned),
            };
            self.add_entry(place, choice, is_named)?;
        }
        self.add_folder(path);
        Ok(true)
    }

    fn add_folder(&mut self, path: &Path) {
        let folder = path.ancestors().find(|above| above.is_dir());
        self.plan.folders.extend(folder.map(Path::to_owned));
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
        let places = places_at(folder)?.places;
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
                self.add_entry(place, choice, selected.len() == 1)?;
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

    fn add_entry(&mut self, place: Place, choice: Choice, is_named: bool) -> Result<()> {
        let entries = &mut self.plan.entries;
        if let Some(known) = entries
            .iter_mut()
            .find(|known| known.path().as_os_str() == place.path().as_os_str())
        {
            known.choices.push(choice);
            known.is_named |= is_named;
            return Ok(());
        }
        self.plan.entries.push(Entry {
            name: self.free_name(&place),
            settings: place.settings()?,
            place,
            choices: vec![choice],
            is_named,
        });
        Ok(())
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
