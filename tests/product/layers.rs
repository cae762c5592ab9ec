//! Holds the imports to the layout in `docs/architecture.md`.

use std::path::Path;

use crate::harness::PROJECT;

/// From the top down. A module imports only from those after it.
const LAYERS: [&str; 18] = [
    "cli::dispatch",
    "commands",
    "cli",
    "session",
    "authoring",
    "report",
    "engine",
    "formats",
    "judge",
    "build",
    "cache",
    "inputs",
    "fs",
    "exec",
    "compare",
    "model",
    "syntax",
    "text",
];

fn layer(path: &[&str]) -> Option<usize> {
    let holds = |layer: &&str| path.starts_with(&Vec::from_iter(layer.split("::")));
    LAYERS.iter().position(holds)
}

/// Whether code in `module` may name `path`, which starts with `crate` or `super`.
fn may_import(module: &[&str], path: &str) -> bool {
    let mut target = module.to_vec();
    for part in path.split("::") {
        match part {
            "crate" => target.clear(),
            "super" => _ = target.pop(),
            _ => target.push(part),
        }
    }
    match (module, &target[..]) {
        (_, ["seeded" | "samples"]) => true,
        (["commands", own, ..], ["commands", other, ..]) => own == other,
        // What is in no layer counts as above them all.
        _ => layer(module).is_some() && layer(module) <= layer(&target),
    }
}

/// The paths that start with `crate` or `super`, outside comments and strings.
fn paths_in(line: &str) -> Vec<String> {
    if let Some(group) = line.strip_prefix("use crate::{") {
        let modules = group.trim_end_matches("};").split(", ");
        return modules.map(|module| format!("crate::{module}")).collect();
    }
    let code = line.split("//").next().unwrap();
    let code = Vec::from_iter(code.split('"').step_by(2)).join(" ");
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let paths = words.filter(|word| word.starts_with("crate::") || word.starts_with("super::"));
    paths.map(str::to_owned).collect()
}

#[test]
fn imports_go_down_and_never_from_one_command_to_another() {
    assert!(!may_import(&["fs", "save"], "crate::formats::cases"));
    assert!(!may_import(&["commands", "run"], "super::test::Args"));

    let sources = Path::new(PROJECT).join("src");
    let mut wrong = Vec::new();
    for entry in walkdir::WalkDir::new(&sources).min_depth(2) {
        let file = entry.unwrap().into_path();
        let name = file.strip_prefix(&sources).unwrap().to_str().unwrap();
        let Some(module) = name.strip_suffix(".rs") else {
            continue;
        };
        let module = Vec::from_iter(module.trim_end_matches("/mod").split('/'));
        let code = std::fs::read_to_string(&file).unwrap();
        // Inside a file's own tests, `super` is that file.
        let product = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for path in product.lines().flat_map(paths_in) {
            if !may_import(&module, &path) {
                wrong.push(format!("{name}: {path}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
