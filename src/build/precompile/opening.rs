//! Finds the opening lines of a source that are worth precompiling.
//!
//! An opening holds only directives and `using namespace` lines, since the source will repeat it
//! after the header. It is written out in one standard form, so that sources which differ in
//! comments or spacing share a header.

use std::fs;
use std::path::Path;

use crate::syntax::lines::{self, Include, Line};
use crate::text;

pub const STANDARD_HEADER: &str = "bits/stdc++.h";
const STANDARD_LINE: &str = "#include <bits/stdc++.h>\n";

/// The first lines of a source, without comments and blank lines.
#[derive(Debug, Default, Hash, PartialEq)]
pub struct Opening {
    pub lines: String,
    /// Whether they only include system headers.
    pub is_system: bool,
    /// The contents of the headers beside the source that those lines name. These tell one
    /// problem's `lib.h` from another's, so that each keeps a precompiled header of its own.
    neighbours: Vec<Vec<u8>>,
}

/// Whether a source would gain from the precompiled standard header.
pub fn wants_header(source: &[u8]) -> bool {
    let opening = Opening::of_system_headers(source);
    opening.is_some_and(|opening| opening.is_standard())
}

impl Opening {
    /// The lines up to the one that brings in the standard header, itself or through a header in
    /// `folder`. What follows is left out, because it changes more often and costs less.
    pub fn up_to_standard_header(source: &[u8], folder: &Path) -> Option<Self> {
        let code = text::read_to_string(source).ok()?;
        let mut opening = Self::default();
        let mut has_standard_header = false;
        let mut open_conditions = 0;
        for line in code_lines(&code) {
            match line.directive() {
                Some(("include", _)) => {
                    let neighbour = read_neighbour(&line, folder).unwrap_or_default();
                    let names_it = |line: &Line<'_>| line.code.contains(STANDARD_HEADER);
                    has_standard_header |= names_it(&line);
                    has_standard_header |= lines::split(&neighbour).any(|it| names_it(&it));
                    opening.neighbours.push(neighbour);
                }
                Some(("if" | "ifdef" | "ifndef", _)) => open_conditions += 1,
                Some(("endif", _)) => open_conditions -= 1,
                Some(("define" | "undef" | "else" | "elif", _)) => {}
                None if is_using_directive(&line.code) => {}
                _ => return None,
            }
            opening.push(&line);
            if has_standard_header && open_conditions == 0 {
                return Some(opening);
            }
        }
        None
    }

    /// The system headers that a source opens with, up to the standard one. Their names cannot
    /// lead out of the include path, so they are safe to compile whoever wrote the source.
    pub fn of_system_headers(source: &[u8]) -> Option<Self> {
        let code = text::read_to_string(source).ok()?;
        let mut opening = Self::default();
        for line in code_lines(&code).take_while(includes_system_header) {
            opening.push(&line);
            if line.code.contains(STANDARD_HEADER) {
                break;
            }
        }
        opening.is_system = true;
        (!opening.lines.is_empty()).then_some(opening)
    }

    pub fn is_standard(&self) -> bool {
        self.lines == STANDARD_LINE
    }

    /// Directives are spaced in one way, so that more sources share a header.
    fn push(&mut self, line: &Line<'_>) {
        match line.directive() {
            Some((name, rest)) => self.lines.push_str(&format!("#{name} {rest}\n")),
            None => self.lines.push_str(&format!("{}\n", line.code)),
        }
    }
}

/// Such a line means nothing more when it is repeated.
pub fn is_using_directive(line: &str) -> bool {
    let name = line.strip_prefix("using namespace ");
    let name = name.and_then(|name| name.strip_suffix(';'));
    name.is_some_and(|name| name.split("::").all(is_word))
}

fn includes_system_header(line: &Line<'_>) -> bool {
    let Some(Include { name, .. }) = line.include() else {
        return false;
    };
    let is_alone = line.directive() == Some(("include", &format!("<{name}>")));
    is_alone && (name == STANDARD_HEADER || is_word(name.trim_end_matches(".h")))
}

fn is_word(text: &str) -> bool {
    lines::split_name(text).1.is_empty()
}

/// The header in `folder` that this line includes, if there is one.
fn read_neighbour(line: &Line<'_>, folder: &Path) -> Option<Vec<u8>> {
    let include = line.include().filter(|include| include.is_quoted)?;
    let path = folder.join(include.name);
    // A device or a pipe could be read for ever.
    path.is_file().then(|| fs::read(path).ok())?
}

fn code_lines(code: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = lines::split(code.as_bytes());
    lines.filter(|line| !line.code.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opening_ends_with_the_standard_header() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.h"), "// Needs no bits/stdc++.h.").unwrap();
        let code = "/* a\n */ #if A // b\r\n#include \"a.h\"\nusing namespace x;\n#endif\n\n#include<bits/stdc++.h>\n#include <y>";
        let lines =
            "#if A\n#include \"a.h\"\nusing namespace x;\n#endif \n#include <bits/stdc++.h>\n";
        let opening = Opening::up_to_standard_header(code.as_bytes(), folder.path());
        assert_eq!(opening.unwrap().lines, lines);
    }

    #[test]
    fn system_headers_end_at_a_name_that_could_lead_elsewhere() {
        for other in [
            "<../a>",
            "</a>",
            "\"a\"",
            "A",
            "<a> <b>",
            "<a>\r#include <b>",
        ] {
            let code = format!("#include <stdio.h>\n#include {other}\n#include <map>");
            let opening = Opening::of_system_headers(code.as_bytes()).unwrap();
            assert_eq!(opening.lines, "#include <stdio.h>\n", "{other}");
        }
    }
}
