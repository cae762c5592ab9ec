//! How Windows names files and programs.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    Ok(without_verbatim_prefix(path.canonicalize()?.as_os_str()).into())
}

/// Resolving a path gives the form `\\?\C:\…`, which compilers and `cmd` do not understand.
pub(super) fn without_verbatim_prefix(text: &OsStr) -> OsString {
    let mut components = Path::new(text).components();
    let Some(Component::Prefix(prefix)) = components.next() else {
        return text.to_owned();
    };
    let mut plain = OsString::new();
    match prefix.kind() {
        Prefix::VerbatimDisk(letter) => plain.push(format!("{}:", char::from(letter))),
        Prefix::VerbatimUNC(server, share) => {
            for part in [r"\\".as_ref(), server, r"\".as_ref(), share] {
                plain.push(part);
            }
        }
        _ => return text.to_owned(),
    }
    plain.push(components.as_path());
    plain
}

/// A colon would name a drive or a hidden stream, and a final dot or space is silently dropped.
pub fn refuses_name(name: &str) -> bool {
    let is_forbidden = |c: char| c < ' ' || r#"<>:"/\|?*"#.contains(c);
    name.contains(is_forbidden) || name.ends_with(['.', ' ']) || is_device(name)
}

/// A device's name is one with any extension, as in `aux.in`.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end().to_ascii_uppercase();
    if let Some(port) = stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        return port.chars().count() == 1 && "123456789¹²³".contains(port);
    }
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
}

/// Python's installer provides `py` and `python`, but no `python3`. Windows itself provides a
/// `python3` that only advertises the Store, so the Store's aliases come last.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let names = match name {
        "python3" => vec![name, "py", "python"],
        _ => vec![name],
    };
    let searches = names.into_iter().flat_map(which::which_all);
    searches.flatten().min_by_key(|path| is_store_alias(path))
}

pub fn is_launcher(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default();
    name.eq_ignore_ascii_case("py.exe") || is_store_alias(program)
}

fn is_store_alias(program: &Path) -> bool {
    let folder = program.parent();
    folder.is_some_and(|folder| folder.ends_with(r"Microsoft\WindowsApps"))
}
