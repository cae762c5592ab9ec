//! Finds the user's own modules that a script imports by name.
//!
//! An export or an audit copies them along with the script, and a run checks that none is edited
//! while it goes on. Reuse never depends on this list, only on what the script was
//! observed to read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::WalkDir;

use super::toolchain::read_code;
use crate::exec::Stamp;
use crate::exec::system::RealPath;
use crate::syntax::{Syntax, imports};

/// A script that leads to more files than this is importing a whole installation.
const MAX_FILES: usize = 2000;

/// The script and its modules. `python_path` has the other folders in which Python looks.
pub fn of_script(script: &Path, python_path: &[PathBuf]) -> BTreeSet<PathBuf> {
    // Interpreters look for modules beside the file that a link leads to.
    let real = script.real_path().unwrap_or_default();
    let mut folders: Vec<&Path> = real.parent().into_iter().collect();
    folders.extend(python_path.iter().map(PathBuf::as_path));

    let mut files = BTreeSet::from([script.to_owned()]);
    let mut names = BTreeSet::new();
    let mut unread = vec![script.to_owned()];
    while let Some(file) = unread.pop().filter(|_| files.len() < MAX_FILES) {
        let code = || read_code(&file).unwrap_or_default();
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        let mut found = Vec::new();
        match extension.to_str().unwrap_or_default() {
            "py" | "py2" | "py3" => {
                let mut imported = imports::modules(code().as_bytes(), Syntax::Python);
                imported.retain(|name| names.insert(name.clone()));
                found.extend(
                    imported
                        .iter()
                        .flat_map(|name| python_files(name, &folders)),
                );
            }
            "js" | "mjs" | "cjs" => found = javascript_files(&file, &code()),
            _ => {}
        }
        found.retain(|module| *module != real && files.insert(module.clone()));
        unread.extend(found);
    }
    files
}

/// The file of the module `name`, or all those of the package.
fn python_files(name: &str, folders: &[&Path]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in folders {
        let package = WalkDir::new(folder.join(name)).follow_links(true);
        let entries = package.into_iter().take(MAX_FILES).flatten();
        files.extend(entries.map(|entry| entry.into_path()));
        files.push(folder.join(format!("{name}.py")));
    }
    files.retain(|file| file.extension().is_some_and(|end| end == "py") && file.is_file());
    files
}

/// The files that the strings in `code` name by a relative path, as `require` and `import` take
/// one.
fn javascript_files(importer: &Path, code: &str) -> Vec<PathBuf> {
    let importer = importer.real_path().unwrap_or_default();
    let mut files = Vec::new();
    for name in imports::modules(code.as_bytes(), Syntax::JavaScript) {
        let paths = ["", ".js", ".json"].map(|end| importer.with_file_name(format!("{name}{end}")));
        let found = paths.into_iter().find(|path| path.is_file());
        files.extend(found.and_then(|path| path.real_path().ok()));
    }
    // The nearest `package.json` says which kind of module a file is.
    let mut manifests = importer.ancestors().map(|up| up.join("package.json"));
    files.extend(manifests.find(|manifest| manifest.is_file()));
    files
}

/// Whether `__pycache__` holds bytecode that Python would take for `source`, though that may have
/// changed. Python compares only a source's size and its date in whole seconds.
pub fn may_have_stale_bytecode(source: &Path) -> bool {
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let start = format!("{stem}.");
    let entries = fs::read_dir(source.with_file_name("__pycache__"));
    let mut entries = entries.into_iter().flatten().flatten();
    entries.any(|entry| {
        let is_its_own = entry.file_name().to_string_lossy().starts_with(&start);
        is_its_own && is_trusted_wrongly(&entry.path(), source) == Some(true)
    })
}

fn is_trusted_wrongly(bytecode: &Path, source: &Path) -> Option<bool> {
    /// The flags of bytecode that is used whatever the source holds.
    const UNCHECKED: u32 = 1;
    let compiled = bytecode.metadata().ok().filter(fs::Metadata::is_file)?;
    let mut header = [[0; 4]; 4];
    let mut file = File::open(bytecode).ok()?;
    file.read_exact(header.as_flattened_mut()).ok()?;
    let [_version, flags, date, size] = header.map(u32::from_le_bytes);

    let source = Stamp::of(source)?;
    let modified = source.modified.duration_since(UNIX_EPOCH).ok()?;
    let is_match = date == modified.as_secs() as u32 && size == source.length as u32;
    let was_touched = source.changed >= compiled.modified().ok()?;
    Some(was_touched && (is_match || flags == UNCHECKED))
}
