//! Finds the modules that a Python script can import.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use walkdir::WalkDir;

use super::{Dialect, MAX_FILES, Modules, Script, after_word, has_any_word, is_word};

static STANDARD_MODULES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let names = include_str!("python_modules.txt");
    names.split_ascii_whitespace().collect()
});

/// With these words a script can load code that no `import` line names.
const LOADING_WORDS: [&str; 17] = [
    "__file__",
    "__import__",
    "__loader__",
    "__path__",
    "__spec__",
    "argv[0]",
    "ctypes",
    "exec",
    "imp",
    "importlib",
    "inspect",
    "os.popen",
    "os.system",
    "pkgutil",
    "runpy",
    "subprocess",
    "sys.path",
];
const MODULE_EXTENSIONS: [&str; 4] = ["py", "pyc", "pyd", "so"];

/// What can be imported from one folder.
#[derive(Default)]
struct Listing {
    /// The files and folders of each module, by its name.
    modules: BTreeMap<String, Vec<PathBuf>>,
    /// The names that hide a standard module, which another standard module may import.
    hiding: Vec<String>,
}

/// The folders that have been listed in this run. Hundreds of solutions may share one.
#[derive(Default)]
pub struct Listings(Mutex<BTreeMap<PathBuf, Arc<Listing>>>);

impl Listings {
    fn of(&self, folder: &Path) -> Arc<Listing> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = known.entry(folder.to_owned());
        Arc::clone(listing.or_insert_with(|| Arc::new(list(folder))))
    }
}

fn list(folder: &Path) -> Listing {
    let mut listing = Listing::default();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let file_name = entry.file_name().to_string_lossy().into_owned();
        let name = file_name.split('.').next().unwrap_or_default();
        let is_package = name == file_name && name != "__pycache__" && path.is_dir();
        if !is_package && !is_module_file(&path) {
            continue;
        }
        // A standard module wins over a folder that is no regular package.
        let is_standard = is_standard(name);
        if is_standard && is_package && !path.join("__init__.py").exists() {
            continue;
        }
        if is_standard || name == "sitecustomize" {
            listing.hiding.push(name.to_owned());
        }
        let paths = listing.modules.entry(name.to_owned()).or_default();
        paths.push(path);
        paths.sort();
    }
    listing.hiding.sort();
    listing
}

fn is_module_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    MODULE_EXTENSIONS.iter().any(|known| extension == *known)
}

/// The standard library's own helpers start with an underscore.
fn is_standard(name: &str) -> bool {
    STANDARD_MODULES.contains(name) || name.starts_with('_')
}

pub fn search(script: &Script<'_>, main: &Path, code: String, modules: &mut Modules) {
    let others = script.module_folders.iter().map(PathBuf::as_path);
    let folders = main.parent().into_iter().chain(others);
    let listings: Vec<_> = folders.map(|folder| script.listings.of(folder)).collect();
    let mut wanted: Vec<String> = Vec::new();
    for listing in &listings {
        wanted.extend_from_slice(&listing.hiding);
    }
    read_imports(script, &code, &mut wanted, modules);
    let mut seen = BTreeSet::new();
    while let Some(name) = wanted.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        // Anything else is an installed package, whose files are not followed.
        let mut is_found = is_standard(&name);
        for (index, listing) in listings.iter().enumerate() {
            for path in listing.modules.get(&name).into_iter().flatten() {
                is_found = true;
                modules.digest.add_value(&index);
                for code in read_module(path, modules) {
                    read_imports(script, &code, &mut wanted, modules);
                }
            }
        }
        modules.may_load_more |= !is_found;
    }
}

/// Adds a module's file, or all those of a package. Returns the text of the ones that are new.
fn read_module(path: &Path, modules: &mut Modules) -> Vec<String> {
    let mut texts = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let entries = walk
        .into_iter()
        .filter_entry(|entry| !entry.is_hidden() && entry.file_name() != "__pycache__");
    for (count, entry) in entries.enumerate() {
        let Some(entry) = entry.ok().filter(|_| count < MAX_FILES) else {
            modules.may_load_more = true;
            break;
        };
        if is_module_file(entry.path()) {
            modules.digest.add_path(entry.relative_path());
            texts.extend(modules.read(entry.path()));
            // What a compiled module imports cannot be read.
            modules.may_load_more |= entry.path().extension().is_some_and(|end| end != "py");
        }
    }
    texts
}

fn read_imports(script: &Script<'_>, code: &str, wanted: &mut Vec<String>, modules: &mut Modules) {
    let mut loads_by_path = has_any_word(code, &LOADING_WORDS) || code.contains("addsitedir");
    let code = code.replace("\\\r\n", " ").replace("\\\n", " ");
    for (head, tail) in import_statements(&code) {
        let mut words = tail.split(|next| !is_word(next));
        if let Some(module) = head.strip_prefix("from") {
            let name = first_word(module);
            loads_by_path |= name == "sys" && words.any(|word| word == "path");
            wanted.push(name.to_owned());
            continue;
        }
        for item in tail.split(',') {
            let name = first_word(item);
            // Under another name, `sys.path` cannot be searched for.
            loads_by_path |= name == "sys" && item.contains(" as ") && code.contains(".path");
            wanted.push(name.to_owned());
        }
    }
    // A relative import has no first word, and stays within a package that is read whole.
    wanted.retain(|name| !name.is_empty());
    modules.may_load_more |= loads_by_path && !script.is_copy;
}

/// The top-level names of the modules that `code` imports.
pub fn imports(code: &str) -> Vec<String> {
    let script = Script {
        main: Path::new(""),
        dialect: Dialect::Python,
        module_folders: Vec::new(),
        is_copy: false,
        listings: &Listings::default(),
    };
    let mut wanted = Vec::new();
    read_imports(&script, code, &mut wanted, &mut Modules::default());
    wanted
}

/// What comes before and after the word `import`, in each statement that imports.
fn import_statements(code: &str) -> Vec<(&str, &str)> {
    let mut statements = Vec::new();
    for after in after_word(code, "import") {
        let before = &code[..code.len() - after.len() - "import".len()];
        let start = before.rfind(['\n', '\r', ';', ':', '"', '\'']);
        let head = before[start.map_or(0, |start| start + 1)..].trim();
        if !head.is_empty() && !head.starts_with("from") {
            continue;
        }
        let is_bracketed = after.trim_start().starts_with('(');
        let ends: &[char] = if is_bracketed {
            &[')']
        } else {
            &['\n', '\r', ';', '#']
        };
        statements.push((head, after.split(ends).next().unwrap_or_default()));
    }
    statements
}

fn first_word(text: &str) -> &str {
    let mut words = text.trim_start().split(|next| !is_word(next));
    words.next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn every_form_of_import_is_read() {
        let code = "import a, b.x as y # c\nif 1: from d.e import (f,\n g)\nx = 1;import h, \\\r\n i\n\
            # we import nothing\nfrom . import j\nfrom k import*";
        assert_eq!(imports(code), ["a", "b", "d", "h", "i", "k"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_import_is_found_after_any_line(line in "(import|from|[ é(),.;:#'a]){0,12}") {
            let names = imports(&format!("{line}\nimport wanted\n"));
            prop_assert!(names.contains(&"wanted".to_owned()));
        }
    }
}
