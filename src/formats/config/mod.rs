//! Reads `runner.toml`, and gives each problem its settings.
//!
//! A [`Config`] is one file, on top of those in the folders above it: a nearer file overrides a
//! farther one key by key. Which files apply depends on where a problem lies, and never on the
//! current folder. Under them all, in a contest folder, lie the user's own defaults. A problem's
//! settings are layers: the flags, its tables, and then the top level of each file.
//!
//! The key of a table under `[problems]` is either the name of a problem in our own layout
//! ([`ProblemTable`]), or a path from the file's folder, as in `[problems."round/b"]`. Such a table
//! applies to the contestant's task at that path, and to every task below it.
//!
//! A file is checked as it is read ([`check`]), and every error points at its line.

mod check;
mod table;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::layout::{Layout, Layouts};
use super::settings::{self, Layers, Settings};
use super::{Repository, without_parent_steps};
use crate::exec::system;
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{
    Credits, Error, Language, Languages, Problem, Result, Scoring, Toolchain, Words, fail,
};
use crate::text;
pub use check::{check_tables, toml_error};
use table::{ProblemTable, is_case_name};

pub struct Config {
    pub path: PathBuf,
    /// The file as UTF-8; empty if there is none.
    text: String,
    pub languages: Languages,
    pub toolchain: Arc<Toolchain>,
    pub layouts: Layouts,
    top: Settings,
    /// Where each table is in `top.problems`, by its name as that is shown.
    table_indices: HashMap<String, usize>,
    /// The settings that this file changes. Only the built-in ones have none.
    parent: Option<Arc<Config>>,
}

static BUILT_IN: LazyLock<Arc<Config>> = LazyLock::new(|| {
    let languages = Languages::new(Default::default());
    let toolchain = Toolchain {
        languages: languages.clone(),
        ..Toolchain::default()
    };
    Arc::new(Config {
        path: PathBuf::new(),
        text: String::new(),
        languages,
        toolchain: Arc::new(toolchain),
        layouts: Layouts::default(),
        top: Settings::default(),
        table_indices: HashMap::new(),
        parent: None,
    })
});

impl Config {
    pub const FILE: &str = "runner.toml";
    pub const MAX_BYTES: u64 = MIB;

    /// The file in `root`, which need not exist, on top of `parent`.
    pub(super) fn load(root: &Path, parent: Arc<Self>) -> Result<Self> {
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

    /// Whether `text` could be the file at `path`, under the settings that apply above it.
    pub fn check_text(path: &Path, text: String) -> Result<()> {
        let root = path.parent().unwrap_or(path);
        let parent = if Repository::is_at(root) {
            Self::base_of(root)?
        } else {
            Self::above_contest(root)?
        };
        Self::parse_under(parent, path.to_owned(), text).map(drop)
    }

    fn parse_under(parent: Arc<Self>, path: PathBuf, text: String) -> Result<Self> {
        let mut config = Self {
            path,
            text,
            languages: Languages::default(),
            toolchain: Arc::default(),
            layouts: parent.layouts.clone(),
            top: Settings::default(),
            table_indices: HashMap::new(),
            parent: Some(parent.clone()),
        };
        config.top = toml::from_str(&config.text)
            .map_err(|error| toml_error(&config.path, &config.text, &error))?;
        let root = config.root().to_owned();
        anchor(&mut config.top, &root);
        for (index, (key, _)) in config.top.problems.iter().enumerate() {
            config
                .table_indices
                .insert(text::name(key.get_ref()), index);
        }
        let toolchain = config.change_toolchain(&parent.toolchain);
        config.languages = toolchain.languages.clone();
        config.toolchain = Arc::new(toolchain);
        config.change_layouts()?;
        check::check(&config)?;
        Ok(config)
    }

    fn change_layouts(&mut self) -> Result<()> {
        for (name, row) in self.top.layouts.iter().rev() {
            let layout = Layout::new(name.get_ref(), row);
            let layout = layout.map_err(|cause| self.error(name.span(), &cause))?;
            self.layouts.add(layout);
        }
        if let Some(name) = &self.top.layout {
            self.layouts.chosen = Some(name.get_ref().clone());
        }
        Ok(())
    }

    /// The file of the user's own defaults. It need not exist.
    pub fn user_file() -> Option<PathBuf> {
        Some(system::config_home()?.join("runner").join(Self::FILE))
    }

    /// The user's own defaults, on top of the built-in settings.
    pub fn of_user() -> Result<Arc<Self>> {
        let Some(folder) = Self::user_file().and_then(|file| file.parent().map(Path::to_owned))
        else {
            return Ok(Self::built_in());
        };
        let mut config = Self::load(&folder, Self::built_in())?;
        config.layouts.usual = config.layouts.chosen.take();
        check::check_defaults(&config)?;
        Ok(Arc::new(config))
    }

    /// What lies under the files of a contest folder. In a repository that is not the user's
    /// defaults, so that every clone gives the same verdicts.
    fn base_of(folder: &Path) -> Result<Arc<Self>> {
        if without_parent_steps(folder)
            .ancestors()
            .any(Repository::is_at)
        {
            return Ok(Self::built_in());
        }
        Self::of_user()
    }

    /// The settings that apply to a contestant's solution at or in `path`.
    pub fn of_contest(path: &Path) -> Result<Arc<Self>> {
        Self::base_of(path)?.descend(Path::new(""), &without_parent_steps(path))
    }

    /// The settings that a contest folder has before its own file is read.
    pub fn above_contest(folder: &Path) -> Result<Arc<Self>> {
        let parent = folder.parent().unwrap_or(Path::new(""));
        Self::base_of(folder)?.descend(Path::new(""), parent)
    }

    /// The file as it was read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The language of new solutions, if the settings name one.
    pub fn language(&self) -> Option<&str> {
        let name = self.files().find_map(|file| file.top.language.as_ref())?;
        Some(name.get_ref())
    }

    pub fn submit(&self) -> Option<&Words> {
        self.files().find_map(|file| file.top.submit.as_ref())
    }

    /// The credits of a problem that has no table, such as a package.
    pub fn credits(&self) -> Credits {
        Layers(&self.with_top_levels(Vec::new())).credits()
    }

    /// The settings where there is no file.
    pub fn built_in() -> Arc<Self> {
        BUILT_IN.clone()
    }

    /// The settings that apply in `folder`.
    pub fn around(folder: &Path) -> Result<Arc<Self>> {
        Self::built_in().descend(Path::new(""), &without_parent_steps(folder))
    }

    /// The settings that apply in the folder that holds `path`.
    pub fn above(path: &Path) -> Result<Arc<Self>> {
        path.parent().map_or(Ok(Self::built_in()), Self::around)
    }

    /// Adds the files in `top`, in `folder`, and in each folder between them.
    pub fn descend(mut self: Arc<Self>, top: &Path, folder: &Path) -> Result<Arc<Self>> {
        let folders = folder.ancestors().take_while(|up| up.starts_with(top));
        for folder in Vec::from_iter(folders).into_iter().rev() {
            if file::exists(&folder.join(Self::FILE)) {
                self = Arc::new(Self::load(folder, self)?);
            }
        }
        Ok(self)
    }

    /// This file and those above it, the nearest first.
    pub fn files(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |config| config.parent.as_deref())
    }

    /// The folder of the file, from which its paths are taken.
    pub fn root(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn change_toolchain(&self, base: &Toolchain) -> Toolchain {
        let mut changes = BTreeMap::new();
        for (name, language) in &self.top.languages.tables {
            changes.insert(name.get_ref().clone(), language.clone());
        }
        let languages = base.languages.clone().with_changes(changes);
        let mut toolchain = Toolchain {
            languages: languages.with_root(self.root()),
            compile_time_limit: base.compile_time_limit,
        };
        if let Some(time) = &self.top.compile_time_limit {
            toolchain.compile_time_limit = time.get_ref().0;
        }
        toolchain
    }

    /// The table of one of a repository's problems.
    pub fn table(&self, problem: &str) -> Option<ProblemTable<'_>> {
        let (name, &index) = self.table_indices.get_key_value(problem)?;
        let (_, settings) = &self.top.problems[index];
        Some(ProblemTable::new(self, name, settings))
    }

    /// A problem with no cases or submissions yet. `table` names its table, if it has one.
    pub fn problem(&self, name: &str, table: Option<&str>, flags: &Settings) -> Result<Problem> {
        let table = table.and_then(|name| self.table(name));
        let mut layers = vec![flags];
        layers.extend(table.map(|table| table.settings));
        let mut problem = self.layered_problem(name, layers)?;
        if let Some(table) = table {
            problem.subtasks = table.subtasks()?;
            problem.descriptions = table.descriptions();
        }
        if !problem.subtasks.is_empty() {
            problem.scoring = Scoring::of_subtasks(&problem.subtasks);
        }
        Ok(problem)
    }

    /// `layers`, followed by the top level of each file.
    pub(super) fn with_top_levels<'a>(
        &'a self,
        mut layers: Vec<&'a Settings>,
    ) -> Vec<&'a Settings> {
        layers.extend(self.files().map(|config| &config.top));
        layers
    }

    fn layered_problem(&self, name: &str, layers: Vec<&Settings>) -> Result<Problem> {
        let mut problem = Layers(&self.with_top_levels(layers)).problem(name);
        problem.rules.toolchain = self.toolchain.clone();
        if !problem.drivers.is_empty() {
            let toolchain = Arc::make_mut(&mut problem.rules.toolchain);
            let drivers = &mut toolchain.languages.drivers;
            drivers.files = problem.drivers.clone();
            drivers.problem = problem.name.clone();
        }
        if let Some(conflict) = settings::conflict(&problem) {
            fail!("{name}: {conflict}");
        }
        Ok(problem)
    }

    pub fn skips(&self, problem: &str) -> bool {
        let own = self.table(problem).and_then(|table| table.settings.skip);
        own.or(self.top.skip).unwrap_or(false)
    }

    /// The problems that need no file of their own, since the settings say how all is made.
    pub fn problems_with_references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, table) in &self.top.problems {
            let name = name.get_ref();
            let is_file_name = is_case_name(name) && !name.contains('/');
            if is_file_name && table.reference.is_some() && !table.generate.is_empty() {
                names.push(name.as_str());
            }
        }
        names
    }

    /// Whether the settings name `path` as a program that serves some problem.
    pub fn names_helper(&self, path: &Path) -> bool {
        let tables = self.top.problems.iter().map(|(_, table)| table);
        tables.chain([&self.top]).any(|table| {
            let drivers = table.driver.iter().flat_map(|paths| paths.as_slice());
            let others = [
                &table.checker,
                &table.interactor,
                &table.validator,
                &table.reference,
            ];
            let mut helpers = drivers.chain(others.into_iter().flatten());
            helpers.any(|helper| without_parent_steps(helper) == without_parent_steps(path))
        })
    }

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
        let keys = self.top.problems.iter().map(|(key, _)| key.get_ref());
        let keys = keys.filter(|key| !problems.contains(&text::name(key)));
        keys.map(|key| self.path_of(key)).collect()
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.root().join(key).components().collect()
    }

    /// An error that shows the line of the file at which `span` starts.
    fn error(&self, span: Range<usize>, message: &str) -> Error {
        let path = text::path(&self.path);
        Error::Invalid(text::annotated(&path, &self.text, span, message))
    }
}

/// Makes the paths in the file, which are from `root`, independent of the current folder.
fn anchor(table: &mut Settings, root: &Path) {
    let mut paths: Vec<&mut PathBuf> = Vec::new();
    paths.extend(&mut table.checker);
    paths.extend(&mut table.interactor);
    paths.extend(&mut table.validator);
    paths.extend(&mut table.input_spec);
    paths.extend(&mut table.reference);
    if let Some(drivers) = &mut table.driver {
        paths.extend(drivers.as_mut_slice());
    }
    for path in paths {
        *path = root.join(&path);
    }
    for (_, language) in &mut table.languages.tables {
        anchor_language(language, root);
    }
    for (_, table) in &mut table.problems {
        anchor(table, root);
    }
}

fn anchor_language(language: &mut Language, root: &Path) {
    let mut paths: Vec<&mut PathBuf> = Vec::new();
    paths.extend(&mut language.template);
    paths.extend(language.sandbox_read.iter_mut().flatten());
    for path in paths {
        *path = root.join(path.strip_prefix("{root}").unwrap_or(path));
    }

    let mut programs: Vec<&mut String> = Vec::new();
    programs.extend(&mut language.tool);
    for command in language.compile.iter_mut().chain(&mut language.run) {
        programs.extend(command.0.first_mut());
    }
    for program in programs {
        // A bare name is looked up on `PATH`, and a placeholder is filled in later.
        if program.contains(std::path::is_separator) && !program.starts_with('{') {
            *program = root.join(&program).to_string_lossy().into_owned();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: crate::samples(500), ..crate::seeded() })]

        #[test]
        fn any_text_loads_or_names_its_file(text in r#"(time_limit|compare|\[problems.é|.groups.a|.generate|.expect|languages|run|count|points|needs|[\[\]="“ 第\r\n\t\x00]|1e99|-1|a){0,14}"#) {
            if let Err(error) = Config::parse("runner.toml".into(), text) {
                prop_assert!(error.to_string().contains("runner.toml"), "{}", error);
            }
        }
    }
}
