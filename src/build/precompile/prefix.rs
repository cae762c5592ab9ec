//! Finds the opening lines of a source that can be precompiled.

use std::path::Path;

use crate::build::inputs::{Include, read_code};
use crate::exec::system::RealPath;
use crate::syntax::lines;

pub const STANDARD_HEADER: &str = "bits/stdc++.h";

/// What opens a source, up to the line that brings in the standard header.
#[derive(Debug, PartialEq)]
pub enum Prefix {
    /// No other header comes first, so the standard one is precompiled alone.
    Standard,
    /// Other headers come first. These are the lines, with the user's own headers by full path.
    Lines(String),
}

impl Prefix {
    /// `folder` is where quoted headers are looked for first.
    pub fn of(code: &str, folder: &Path) -> Option<Self> {
        let mut lines = String::new();
        let mut is_first_header = true;
        let mut has_code = false;
        let mut has_standard_header = false;
        let mut open_conditions = 0;
        for mut line in code_lines(code) {
            match line.strip_prefix('#').map(str::trim_start) {
                None if is_using_directive(&line) => has_code = true,
                Some(directive) if directive.starts_with("include") => {
                    let include = Include::on_line(&line)?;
                    if include.name == STANDARD_HEADER && is_first_header && !has_code {
                        return Some(Self::Standard);
                    }
                    is_first_header = false;
                    has_standard_header |= include.name == STANDARD_HEADER;
                    let beside = folder.join(include.name);
                    if include.is_quoted && beside.is_file() {
                        let header = code_lines(&read_code(&beside)?).concat();
                        has_standard_header |= header.contains(STANDARD_HEADER);
                        line = by_full_path(&beside)?;
                    }
                }
                Some(directive) if directive.starts_with("if") => open_conditions += 1,
                Some(directive) if directive.starts_with("endif") => open_conditions -= 1,
                Some(directive) if is_plain_directive(directive) => {}
                // A `#pragma` changes how a header compiles, and GCC would not notice.
                _ => return None,
            }
            lines.push_str(&line);
            lines.push('\n');
            if has_standard_header && open_conditions == 0 {
                return (!depends_on_its_place(&lines)).then_some(Self::Lines(lines));
            }
        }
        None
    }

    /// The system headers that `code` opens with. Their names lead to none of the user's files.
    pub fn of_system_headers(code: &str) -> Option<Self> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let mut lines = String::new();
        for line in code_lines(code) {
            let Some(include) = Include::on_line(&line).filter(|_| line.starts_with("#include"))
            else {
                break;
            };
            if include.is_quoted || !include.name.trim_end_matches(".h").chars().all(is_plain) {
                break;
            }
            lines.push_str(&format!("#include <{}>\n", include.name));
        }
        (!lines.is_empty()).then_some(Self::Lines(lines))
    }
}

pub fn is_using_directive(line: &str) -> bool {
    let name = line.strip_prefix("using namespace ");
    let name = name.and_then(|name| name.trim().strip_suffix(';'));
    name.is_some_and(|name| {
        name.chars()
            .all(|next| next.is_alphanumeric() || "_:".contains(next))
    })
}

fn is_plain_directive(directive: &str) -> bool {
    let names = ["define", "undef", "else", "elif"];
    names.iter().any(|name| directive.starts_with(name))
}

/// Whether the lines would mean something else in another file.
fn depends_on_its_place(lines: &str) -> bool {
    let asks_for_neighbour = |line: &str| line.contains("__has_include") && line.contains('"');
    lines.contains("__INCLUDE_LEVEL__") || lines.lines().any(asks_for_neighbour)
}

/// The file's own name is kept, because a link finds its headers beside itself.
fn by_full_path(header: &Path) -> Option<String> {
    let path = header.parent()?.real_path().ok()?.join(header.file_name()?);
    let path = path.to_str().filter(|path| !path.contains(['"', '\n']))?;
    Some(format!("#include \"{path}\""))
}

/// The lines that hold more than comments, without those, and joined where they are continued.
fn code_lines(source: &str) -> Vec<String> {
    let lines = lines::split(source.as_bytes()).into_iter();
    let code = lines.map(|line| line.code);
    code.filter(|code| !code.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prefix(code: &str) -> Option<Prefix> {
        Prefix::of(code, Path::new("no such folder"))
    }

    #[test]
    fn the_prefix_ends_with_the_standard_header() {
        let code = "/* a\n */ #if A // b\r\n#include <x>\nusing namespace x;\n#endif\n\n#include <bits/stdc++.h>\n#include <y>";
        let lines = "#if A\n#include <x>\nusing namespace x;\n#endif\n#include <bits/stdc++.h>\n";
        assert_eq!(prefix(code), Some(Prefix::Lines(lines.to_owned())));
        let code = "#define A \"//\"\n// #include <x>\n#include <bits/stdc++.h>";
        assert_eq!(prefix(code), Some(Prefix::Standard));
    }

    #[test]
    fn a_comment_in_a_header_does_not_end_the_prefix() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.h"), "// Needs no bits/stdc++.h.").unwrap();
        let code = "#include \"a.h\"\n#include <bits/stdc++.h>\n";
        let Some(Prefix::Lines(lines)) = Prefix::of(code, folder.path()) else {
            panic!("there is no prefix");
        };
        assert!(lines.ends_with("#include <bits/stdc++.h>\n"));
    }

    #[test]
    fn code_or_a_pragma_ahead_of_the_header_leaves_no_prefix() {
        for first in ["int x;", "#pragma GCC target(\"avx2\")"] {
            assert_eq!(prefix(&format!("{first}\n#include <bits/stdc++.h>")), None);
        }
    }
}
