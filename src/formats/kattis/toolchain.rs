//! What packages assume of the machine, unless `runner.toml` says otherwise.

use std::time::Duration;

use crate::build::find_on_path;
use crate::model::{Language, Toolchain, Words};

/// The user's toolchain, with PyPy for Python and with Checktestdata.
pub fn adapt(base: &Toolchain, compile_time: Duration) -> Toolchain {
    let mut languages = base.languages.clone();
    if !languages.is_changed("python") && find_on_path("pypy3").is_some() {
        for (name, language) in &mut languages.all {
            if name == "python" {
                language.tool = Some("pypy3".to_owned());
            }
        }
    }
    let checktestdata = ("checktestdata".to_owned(), checktestdata());
    languages.all.push(checktestdata);
    Toolchain {
        languages,
        compile_time_limit: base.compile_time_limit.max(compile_time),
    }
}

fn checktestdata() -> Language {
    let tool = ["checktestdata", "pyctd"]
        .into_iter()
        .find(|tool| find_on_path(tool).is_some())
        .unwrap_or("checktestdata");
    Language {
        extensions: Some(vec!["ctd".to_owned()]),
        tool: Some(tool.to_owned()),
        run: Some(Words(vec!["{tool}".to_owned(), "{source}".to_owned()])),
        install: Some("install it (pip install checktestdata)".to_owned()),
        ..Language::default()
    }
}
