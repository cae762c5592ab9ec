//! The user's toolchain, less all that a judge would not have.

use super::c::{self, Flags};
use super::{Draft, Original, Staged};
use crate::model::{Language, Toolchain, Words, words};

pub const MACRO: &str = "ONLINE_JUDGE";

/// The variables through which a program finds the user's own modules when it runs.
const MODULE_VARIABLES: [&str; 4] = ["PYTHONPATH", "NODE_PATH", "CLASSPATH", "RUBYLIB"];

pub fn toolchain(
    base: &Toolchain,
    original: &Original<'_>,
    staged: &Staged,
    draft: &Draft,
) -> Toolchain {
    let mut toolchain = base.clone();
    let mut languages = toolchain.languages.all.iter_mut();
    let Some((name, language)) = languages.find(|(name, _)| name == original.language_name) else {
        return toolchain;
    };
    let variables = language.env.get_or_insert_default();
    variables.retain(|name, _| !MODULE_VARIABLES.contains(&name.as_str()));
    variables.insert(MACRO.to_owned(), "1".to_owned());
    match name.as_str() {
        "c" | "cpp" => {
            hide_headers(language);
            // The flags are part of a precompiled header's key, so they name no folder needlessly.
            if !draft.surroundings.is_empty() {
                let folder = staged.folder.join(c::KEPT_HEADERS);
                add_flags(language, &["-I", &folder.to_string_lossy()]);
                language.sandbox_read.get_or_insert_default().push(folder);
            }
        }
        "rust" => {
            add_flags(language, &["--cfg", MACRO]);
            let variables = language.compile_env.get_or_insert_default();
            variables.insert(MACRO.to_owned(), "1".to_owned());
        }
        "csharp" if matches!(language.tool.as_deref(), Some("csc" | "mcs")) => {
            add_flags(language, &[&format!("-define:{MACRO}")]);
        }
        "java" => add_flags(language, &[&format!("-D{MACRO}=true")]),
        _ => {}
    }
    toolchain
}

fn hide_headers(language: &mut Language) {
    language.flags = Some(Words(Flags::read(words(&language.flags)).others));
    language.compile = Some(Words(Flags::read(words(&language.compile)).others));
    let variables = language.compile_env.get_or_insert_default();
    for name in c::HEADER_VARIABLES {
        variables.insert(name.to_owned(), String::new());
    }
}

fn add_flags(language: &mut Language, flags: &[&str]) {
    let own = &mut language.flags.get_or_insert_default().0;
    own.extend(flags.iter().map(|flag| (*flag).to_owned()));
}
