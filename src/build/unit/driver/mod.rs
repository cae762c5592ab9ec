//! Joins a submission to the problem's driver: the teacher's program that calls its functions.
//!
//! No source that lies beside the driver is ever copied with it, since that may be the teacher's
//! own solution, with which every submission would pass.

mod c;
mod java;

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{self, Files};
use super::{BuildPlan, Unit, plan_file_set};
use crate::build::Built;
use crate::model::{Context, FileSet, Languages, Result, Source, Toolchain, Traits, fail};
use crate::syntax::{Syntax, imports, tokens};
use crate::text;

const LAUNCHER: &str = include_str!("launcher.py");
/// What a driver in Python may call the submission, besides the problem's name.
const MODULE_NAMES: [&str; 3] = ["solution", "submission", "main"];

/// What a driver has added to a unit.
#[derive(Clone)]
pub struct Driven {
    pub driver: Driver,
    /// The driver's name among the unit's files.
    pub file: PathBuf,
    /// The script that is started in place of the unit's main file.
    pub launcher: Option<PathBuf>,
    /// The submission's sources, as [`Unit::original_sources`] gives them.
    pub originals: Vec<(String, PathBuf)>,
    /// The teacher's headers that were copied with the driver.
    pub headers: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Driver {
    pub path: PathBuf,
    syntax: Syntax,
    code: Vec<u8>,
    /// The problem's name, by which the driver may refer to the submission.
    problem: String,
}

/// Plans `source` with the driver for its language.
pub fn plan_driven(source: &Source, toolchain: &Toolchain) -> Result<BuildPlan> {
    let languages = &toolchain.languages;
    let drivers = by_language(&toolchain.languages.drivers.files, languages)?;
    let file_set = match source {
        Source::Files(file_set) => (**file_set).clone(),
        Source::File(path) if languages.of(path).is_some() => FileSet {
            path: path.clone(),
            ..FileSet::default()
        },
        Source::File(path) => return Ok(undriven(path, "no known language", &drivers)),
        Source::Cargo(path) => return Ok(undriven(path, "rust", &drivers)),
    };
    let mut unit = match plan_file_set(&file_set, languages)? {
        BuildPlan::Compile(unit) => unit,
        other => return Ok(other),
    };
    let mut candidates = drivers.iter();
    let Some((name, path)) = candidates.find(|(name, _)| *name == unit.language_name) else {
        return Ok(undriven(source.path(), &unit.language_name, &drivers));
    };
    Driver::read(path, name, &toolchain.languages.drivers.problem)?.join(&mut unit)?;
    Ok(BuildPlan::Compile(unit))
}

/// Whether one of the problem's drivers is in the language of `source`.
pub fn has_driver(source: &Source, toolchain: &Toolchain) -> bool {
    !toolchain.languages.drivers.files.is_empty()
        && !matches!(plan_driven(source, toolchain), Ok(BuildPlan::Refused(_)))
}

/// The teacher's headers that are copied with `driver`, whatever the submission is.
pub fn driver_headers(driver: &Path, toolchain: &Toolchain) -> Result<Vec<PathBuf>> {
    if !Traits::of_file(driver).is_some_and(Traits::is_c_family) {
        return Ok(Vec::new());
    }
    // The driver stands in for a submission in its own language.
    let plan = plan_driven(&Source::File(driver.to_owned()), toolchain)?;
    let BuildPlan::Compile(unit) = plan else {
        return Ok(Vec::new());
    };
    Ok(unit.driven.map(|driven| driven.headers).unwrap_or_default())
}

/// Each driver, after the name of its language.
fn by_language<'a>(
    files: &'a [PathBuf],
    languages: &'a Languages,
) -> Result<Vec<(&'a str, &'a Path)>> {
    let mut drivers: Vec<(&str, &Path)> = Vec::new();
    for path in files {
        let shown = text::path(path);
        let name = languages.of(path).map_or("", |(name, _)| name);
        if !path.is_file() {
            fail!("cannot find the driver {shown}; fix `driver` in runner.toml");
        }
        if drivers.iter().any(|(other, _)| *other == name) {
            fail!("{shown} is a second driver in {name}; list one for each language");
        }
        syntax_of(name, path)?;
        drivers.push((name, path));
    }
    Ok(drivers)
}

fn undriven(path: &Path, language: &str, drivers: &[(&str, &Path)]) -> BuildPlan {
    let name = text::name(path.file_name().unwrap_or_default());
    let choices: Vec<&str> = drivers.iter().map(|(name, _)| *name).collect();
    BuildPlan::Refused(Built::Failed(format!(
        "{name} is in {language}, but this problem has a driver only for {}",
        choices.join(" and ")
    )))
}

/// The syntax of a driver in `language`, which decides how it is joined to a submission.
fn syntax_of(language: &str, path: &Path) -> Result<Syntax> {
    match Traits::of(language).and_then(|traits| traits.syntax) {
        Some(syntax @ (Syntax::C | Syntax::Java | Syntax::Python)) => Ok(syntax),
        _ => fail!(
            "the driver {} must be in C, C++, Java or Python",
            text::path(path)
        ),
    }
}

impl Driver {
    fn read(path: &Path, language: &str, problem: &str) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            syntax: syntax_of(language, path)?,
            code: read_code(path)?,
            problem: problem.to_owned(),
        })
    }

    fn join(&self, unit: &mut Unit) -> Result<()> {
        let mut driven = Driven {
            driver: self.clone(),
            file: self.path.file_name().unwrap_or_default().into(),
            launcher: None,
            originals: unit.original_sources(),
            headers: Vec::new(),
        };
        // A student may hand the driver back with the work, perhaps an older one.
        if driven.file != unit.main {
            unit.files.remove(&driven.file);
            unit.sources.retain(|source| *source != driven.file);
        }
        match self.syntax {
            Syntax::C => c::join(unit, &mut driven)?,
            Syntax::Java => java::join(unit, &mut driven)?,
            _ => join_python(unit, &mut driven)?,
        }
        unit.driven = Some(driven);
        Ok(())
    }

    fn lacks_main<T>(&self) -> Result<T> {
        fail!(
            "the driver {} has no `main`; add one that calls the submission",
            text::path(&self.path)
        )
    }
}

impl Driven {
    /// The driver with an empty submission, which shows whether `unit` failed by its fault.
    pub fn alone(&self, unit: &Unit) -> Result<Unit> {
        let extension = self.file.extension().unwrap_or_default();
        let main = Path::new("empty_submission").with_extension(extension);
        let mut files = Files::new();
        files.insert(main.clone(), Vec::new());
        let mut alone = Unit {
            files,
            sources: vec![main.clone()],
            main,
            origin: self.driver.path.clone(),
            driven: None,
            ..unit.clone()
        };
        self.driver.join(&mut alone)?;
        Ok(alone)
    }

    /// Whether what the compiler said of the driver [alone](Self::alone) shows an error that no
    /// submission could fix. `alone` is that unit.
    pub fn is_at_fault(&self, alone: &Unit, message: &str) -> bool {
        match self.driver.syntax {
            Syntax::C => c::is_at_fault(alone, message),
            Syntax::Java => java::is_at_fault(&self.driver, message),
            _ => message.contains("Error: "),
        }
    }
}

/// A file of the teacher's, as its compiler needs it.
fn read_code(path: &Path) -> Result<Vec<u8>> {
    let code = fs::read(path).cannot_at("read", path)?;
    Ok(files::fix_encoding(path, &code).unwrap_or(code))
}

/// `name`, or a name like it that none of the unit's files has in any case of letters.
fn free_name(unit: &Unit, name: &Path) -> PathBuf {
    let mut name = name.to_string_lossy().into_owned();
    let is_taken = |name: &str| {
        let mut files = unit.files.keys();
        files.any(|file| file.as_os_str().eq_ignore_ascii_case(name))
    };
    while is_taken(&name) {
        name.insert_str(0, "driver_");
    }
    name.into()
}

/// A driver in Python imports the submission, which a launcher has loaded with no input or output.
fn join_python(unit: &mut Unit, driven: &mut Driven) -> Result<()> {
    let module = module_name(driven)?;
    let file = PathBuf::from(format!("{module}.py"));
    if !unit.files.contains_key(&file) {
        rename_main(unit, driven, &file);
    }
    driven.file = free_name(unit, &driven.file);
    let code = driven.driver.code.clone();
    unit.files.insert(driven.file.clone(), code);
    unit.sources.push(driven.file.clone());

    // A string as JSON writes it is one in Python too.
    let driver = serde_json::Value::from(driven.file.to_string_lossy());
    let code = format!("{LAUNCHER}\n\nlaunch(\"{module}\", {driver})\n");
    let launcher = free_name(unit, Path::new("__launcher__.py"));
    unit.files.insert(launcher.clone(), code.into_bytes());
    driven.launcher = Some(launcher);
    Ok(())
}

/// The name by which the driver imports the submission.
fn module_name(driven: &Driven) -> Result<String> {
    let driver = &driven.driver;
    let problem = driver.problem.rsplit('/').next().unwrap_or_default();
    let problem = problem.replace(|next| !tokens::is_in_name(next), "_");
    let imported = imports::modules(&driver.code, Syntax::Python);
    // The problem's name comes last, because it may also be that of a standard module.
    let mut names = MODULE_NAMES.into_iter().chain([problem.as_str()]);
    match names.find(|name| imported.iter().any(|module| module == name)) {
        Some(name) => Ok(name.to_owned()),
        None => fail!(
            "the driver {} does not import the submission; add `import solution`",
            text::path(&driver.path)
        ),
    }
}

fn rename_main(unit: &mut Unit, driven: &mut Driven, file: &Path) {
    let old = std::mem::replace(&mut unit.main, file.to_owned());
    let code = unit.files.remove(&old).unwrap_or_default();
    unit.files.insert(file.to_owned(), code);
    unit.sources.retain(|source| *source != old);
    unit.sources.insert(0, file.to_owned());
    let old_name = text::name(old.file_name().unwrap_or_default());
    for (name, _) in &mut driven.originals {
        if *name == old_name {
            *name = text::name(file);
        }
    }
}
