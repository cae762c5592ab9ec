//! A driver in Python imports the submission, which a launcher has loaded with no input or output.

use std::path::{Path, PathBuf};

use super::{Driven, free_name};
use crate::build::modules::python_imports;
use crate::build::unit::Unit;
use crate::build::unit::tokens::is_word;
use crate::model::{Result, fail};
use crate::text;

const LAUNCHER: &str = include_str!("launcher.py");
/// What a driver may call the submission, besides the problem's name.
const MODULE_NAMES: [&str; 3] = ["solution", "submission", "main"];

pub fn join(unit: &mut Unit, driven: &mut Driven) -> Result<()> {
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
    let problem = problem.replace(|next| !is_word(next), "_");
    let imported = python_imports(&driver.text());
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
