//! Joins a submission to the problem's driver: the teacher's program that calls its functions.
//!
//! No source that lies beside the driver is ever copied with it, since that may be the teacher's
//! own solution, with which every submission would pass.

mod c;
mod java;
mod python;

use std::fs;
use std::path::{Path, PathBuf};

use super::files::Files;
use super::{Plan, Unit, encoding, plan_file_set};
use crate::build::Built;
use crate::model::{Context, FileSet, Languages, Result, Source, Toolchain, fail};
use crate::text;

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
    kind: Kind,
    code: Vec<u8>,
    /// The problem's name, by which the driver may refer to the submission.
    problem: String,
}

#[derive(Clone, Copy)]
enum Kind {
    C,
    Java,
    Python,
}

/// Plans `source` with the driver for its language.
pub fn plan_driven(source: &Source, toolchain: &Toolchain) -> Result<Plan> {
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
        Plan::Compile(unit) => unit,
        other => return Ok(other),
    };
    let mut candidates = drivers.iter();
    let Some((name, path)) = candidates.find(|(name, _)| *name == unit.language_name) else {
        return Ok(undriven(source.path(), &unit.language_name, &drivers));
    };
    Driver::read(path, name, &toolchain.languages.drivers.problem)?.join(&mut unit)?;
    Ok(Plan::Compile(unit))
}

/// Whether one of the problem's drivers is in the language of `source`.
pub fn has_driver(source: &Source, toolchain: &Toolchain) -> bool {
    !toolchain.languages.drivers.files.is_empty()
        && !matches!(plan_driven(source, toolchain), Ok(Plan::Refused(_)))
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
            fail!("cannot find the driver {shown}; mend `driver` in runner.toml");
        }
        if drivers.iter().any(|(other, _)| *other == name) {
            fail!("{shown} is a second driver in {name}; list one for each language");
        }
        Kind::of(name, path)?;
        drivers.push((name, path));
    }
    Ok(drivers)
}

fn undriven(path: &Path, language: &str, drivers: &[(&str, &Path)]) -> Plan {
    let name = text::name(path.file_name().unwrap_or_default());
    let choices: Vec<&str> = drivers.iter().map(|(name, _)| *name).collect();
    Plan::Refused(Built::Failed(format!(
        "{name} is in {language}, but this problem has a driver only for {}",
        choices.join(" and ")
    )))
}

impl Kind {
    fn of(language: &str, path: &Path) -> Result<Self> {
        match language {
            "c" | "cpp" => Ok(Self::C),
            "java" => Ok(Self::Java),
            "python" => Ok(Self::Python),
            _ => fail!(
                "the driver {} must be in C, C++, Java or Python",
                text::path(path)
            ),
        }
    }
}

impl Driver {
    fn read(path: &Path, language: &str, problem: &str) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            kind: Kind::of(language, path)?,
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
        match self.kind {
            Kind::C => c::join(unit, &mut driven)?,
            Kind::Java => java::join(unit, &mut driven)?,
            Kind::Python => python::join(unit, &mut driven)?,
        }
        unit.driven = Some(driven);
        Ok(())
    }

    fn text(&self) -> String {
        text::read_to_string(self.code.as_slice()).unwrap_or_default()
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
        let mut alone = Unit {
            files: Files::from([(main.clone(), Vec::new())]),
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
    /// submission could mend. `alone` is that unit.
    pub fn is_at_fault(&self, alone: &Unit, message: &str) -> bool {
        match self.driver.kind {
            Kind::C => c::is_at_fault(alone, message),
            Kind::Java => java::is_at_fault(&self.driver, message),
            Kind::Python => message.contains("Error: "),
        }
    }
}

/// A file of the teacher's, as its compiler needs it.
fn read_code(path: &Path) -> Result<Vec<u8>> {
    let code = fs::read(path).cannot_at("read", path)?;
    Ok(encoding::mended(path, &code).unwrap_or(code))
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
