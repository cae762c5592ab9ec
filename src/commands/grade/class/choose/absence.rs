//! Says why a student has no program to judge.

use super::Exercise;
use crate::commands::grade::class::Absence;
use crate::commands::grade::class::file_names::{self, base, has_words};
use crate::commands::grade::class::hand_in::{CodeFile, Fault, HandIn};
use crate::text;

const LIST_BYTES: usize = 200;

impl Exercise<'_> {
    pub(super) fn refusal(&self, file: &CodeFile) -> Absence {
        Absence::Refused(format!(
            "{} is in {}, but {} must be solved in {}",
            text::name(&file.path),
            file.language.as_deref().unwrap_or_default(),
            self.problem.name,
            text::name(self.problem.languages.join(" or "))
        ))
    }

    /// `spare` is the code that is no part of any problem's program.
    pub(super) fn absence(&self, hand_in: &HandIn, spare: &[&CodeFile]) -> Absence {
        let name = &self.problem.name;
        let is_open = |path: &str| {
            let stem = base(path).split('.').next().unwrap_or_default();
            self.owner(stem).is_none_or(|owner| owner == name)
        };
        if let Some(fault) = hand_in.faults.iter().find(|fault| is_open(&fault.path)) {
            return unreadable(fault);
        }
        let mut paths: Vec<&str> = Vec::new();
        for file in spare
            .iter()
            .filter(|file| file.language.is_some() && !self.is_anothers(file))
        {
            paths.push(&file.path);
        }
        let may_be_program = |path: &String| file_names::may_be_program(base(path));
        let has_code = !paths.is_empty() || hand_in.others.iter().any(may_be_program);
        paths.extend(hand_in.others.iter().map(String::as_str));
        // Cases and hand-outs that a student sends back are named after the problem too.
        let is_likely = |path: &&&str| {
            let is_data = [".in", ".out", ".ans", ".md"]
                .iter()
                .any(|end| path.ends_with(end));
            let is_named = has_words(base(path), name) || self.is_misspelling(base(path));
            !is_data && is_named
        };
        let lack = format!("there is no program called {name}");
        if let Some(path) = paths.iter().find(is_likely) {
            let path = text::name(path);
            return Absence::Unclear(format!("{lack} in a known language; is {path} misnamed?"));
        }
        let may_be_own = |path: &&String| has_words(path, name) || (self.is_alone && is_open(path));
        if let Some(path) = hand_in.set_aside.iter().find(may_be_own) {
            let path = text::clipped(path.as_bytes(), LIST_BYTES);
            return Absence::Unclear(format!(
                "{lack}; {path} is not read, since it is hidden, a backup or in a tool's folder; move it if it is the program"
            ));
        }
        if paths.is_empty() {
            return Absence::Missing(lack);
        }
        let listed = text::clipped(paths.join(", ").as_bytes(), LIST_BYTES);
        let reason = format!("{lack}; not recognised: {listed}");
        if has_code {
            Absence::Unclear(reason)
        } else {
            Absence::Missing(reason)
        }
    }
}

pub fn unreadable(fault: &Fault) -> Absence {
    let path = text::clipped(fault.path.as_bytes(), LIST_BYTES);
    let subject = if path.is_empty() { "the folder" } else { &path };
    Absence::Unclear(format!("{subject} {}", fault.reason))
}

pub fn several(files: &[&CodeFile]) -> Absence {
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let listed = text::clipped(paths.join(" and ").as_bytes(), LIST_BYTES);
    Absence::Unclear(format!("{listed} could each be the program; keep one"))
}
