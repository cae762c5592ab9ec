//! Formats that are recognised only so that a message can name them.

use std::path::Path;

use super::{recognises, search};
use crate::model::Result;
use crate::text;

struct UnreadFormat {
    description: &'static str,
    /// The file that describes a problem.
    file: &'static str,
    /// Other tools use the same file names, so one of these must lie beside it.
    neighbours: &'static [&'static str],
}

const UNREAD: [UnreadFormat; 5] = [
    UnreadFormat {
        description: "a CMS task",
        file: "task.yaml",
        neighbours: &["gen", "input", "sol", "statement", "testo"],
    },
    UnreadFormat {
        description: "a TPS task",
        file: "problem.json",
        neighbours: &["subtasks.json", "solutions.json"],
    },
    UnreadFormat {
        description: "a Sinol package",
        file: "config.yml",
        neighbours: &["prog"],
    },
    UnreadFormat {
        description: "a DMOJ problem",
        file: "init.yml",
        neighbours: &[],
    },
    UnreadFormat {
        description: "a UOJ problem",
        file: "problem.conf",
        neighbours: &[],
    },
];

impl UnreadFormat {
    fn recognises(&self, folder: &Path) -> bool {
        let is_there = |name: &&str| folder.join(name).exists();
        folder.join(self.file).is_file()
            && (self.neighbours.is_empty() || self.neighbours.iter().any(is_there))
    }
}

/// A message for each problem at or below `top` whose format is known, but is not read.
pub fn unread(top: &Path) -> Result<Vec<String>> {
    let mut messages = Vec::new();
    search(top, |folder| {
        if recognises(folder) {
            return true;
        }
        let Some(format) = UNREAD.iter().find(|format| format.recognises(folder)) else {
            return false;
        };
        messages.push(format!(
            "{} is {} ({}), which the runner does not read; it reads Kattis, Polygon and Library Checker problems",
            text::path(folder),
            format.description,
            format.file
        ));
        true
    })?;
    Ok(messages)
}
