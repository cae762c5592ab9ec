//! Finds the modules that a script for Node.js can load.

use std::path::{Path, PathBuf};

use super::{Modules, Script, after_word, has_any_word};
use crate::exec::system::RealPath;

const BUILT_IN: &str = "assert buffer console crypto events fs os path perf_hooks process \
    readline stream string_decoder timers tty url util v8 zlib";
/// With these words a script can find its own folder, and so read anything there.
const OWN_PLACE: [&str; 5] = [
    "__dirname",
    "__filename",
    "import.meta",
    "argv[1]",
    "filename",
];
/// What Node.js adds to a name, in the order in which it tries them.
const ENDINGS: [&str; 4] = ["", ".js", ".json", ".node"];

pub fn search(script: &Script<'_>, main: PathBuf, code: String, modules: &mut Modules) {
    let mut unread = vec![(main, code)];
    while let Some((file, code)) = unread.pop() {
        modules.may_load_more |= !script.is_copy && has_any_word(&code, &OWN_PLACE);
        add_manifest(&file, modules);
        for name in module_names(&code) {
            if name.is_some_and(is_built_in) {
                continue;
            }
            let Some(path) = name.and_then(|name| resolve(&file, name)) else {
                modules.may_load_more = true;
                continue;
            };
            if let Some(code) = modules.read(&path) {
                unread.push((path.real_path().unwrap_or(path), code));
            }
        }
    }
}

/// The nearest `package.json` says which kind of module a file is.
fn add_manifest(file: &Path, modules: &mut Modules) {
    let mut manifests = file.ancestors().map(|folder| folder.join("package.json"));
    if let Some(manifest) = manifests.find(|manifest| manifest.is_file()) {
        modules.read(&manifest);
    }
}

/// The name of each module that `code` loads, or `None` for one that it works out when it runs.
fn module_names(code: &str) -> Vec<Option<&str>> {
    let mut names = Vec::new();
    for after in after_word(code, "require") {
        if !after.starts_with(".main") {
            names.push(only_argument(after));
        }
    }
    for after in after_word(code, "import") {
        if after.trim_start().starts_with('(') {
            names.push(only_argument(after));
        }
    }
    for keyword in ["import", "from"] {
        let literals = after_word(code, keyword).into_iter().filter_map(literal);
        names.extend(literals.map(|(name, _)| Some(name)));
    }
    names
}

/// The string in a call such as `("fs")`.
fn only_argument(call: &str) -> Option<&str> {
    let (name, rest) = literal(call.trim_start().strip_prefix('(')?)?;
    rest.trim_start().starts_with(')').then_some(name)
}

/// The string that `code` starts with, and what follows it.
fn literal(code: &str) -> Option<(&str, &str)> {
    let code = code.trim_start();
    let quote = code
        .chars()
        .next()
        .filter(|first| "'\"`".contains(*first))?;
    code[1..].split_once(quote)
}

fn is_built_in(name: &str) -> bool {
    let name = name.strip_prefix("node:").unwrap_or(name);
    let name = name.strip_suffix("/promises").unwrap_or(name);
    BUILT_IN.split(' ').any(|known| known == name)
}

/// The file that a relative name leads to. Packages and folders are not followed.
fn resolve(importer: &Path, name: &str) -> Option<PathBuf> {
    if !name.starts_with(['.', '/']) {
        return None;
    }
    let folder = importer.parent()?;
    let mut paths = ENDINGS
        .iter()
        .map(|end| folder.join(format!("{name}{end}")));
    paths.find(|path| path.is_file())
}
