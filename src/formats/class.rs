//! A class's work: `<folder>/<student>/<problem>.<ext>`.
//!
//! The runner itself reads these files, outside the sandbox, so it follows no link out of a
//! student's folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::{file_name, file_stem, list};
use crate::model::units::{MIB, show_size};
use crate::model::{
    Bundle, Expectation, Languages, Notes, Problem, Result, Source, Submission, fail, is_header,
};
use crate::text;

const MAX_FILE: u64 = 4 * MIB;
const MAX_COMPANIONS: usize = 12;

/// Gives each problem one submission for each student, and returns the students' folders.
/// `all_problems` also names those that are not being graded.
pub fn enrol(
    folder: &Path,
    problems: &mut [Problem],
    all_problems: &[String],
    languages: &Languages,
    notes: &mut Notes,
) -> Result<Vec<PathBuf>> {
    let (students, loose): (Vec<PathBuf>, Vec<PathBuf>) =
        list(folder)?.into_iter().partition(|path| path.is_dir());
    if students.is_empty() {
        fail!(
            "there are no students in {}; it should hold <student>/<problem>.<ext>",
            text::path(folder)
        );
    }
    let strays = loose.iter().filter(|path| languages.of(path).is_some());
    notes.warnings.extend(strays.map(|path| {
        format!(
            "{} is in no student's folder, and is not graded",
            text::path(path)
        )
    }));
    for student in &students {
        let files = list(student);
        for problem in &mut *problems {
            let student_folder = files.as_ref().map(|files| StudentFolder {
                folder: student,
                files,
                all_problems,
                languages,
            });
            let source = student_folder
                .map_err(|error| error.to_string())
                .and_then(|student_folder| student_folder.source(&problem.name));
            problem.submissions.push(Submission {
                name: source.as_ref().map_or_else(
                    |_| text::path(&student.join(&problem.name)),
                    |source| text::path(source.path()),
                ),
                source,
                expectation: Expectation::anything(),
                student: Some(file_name(student)),
            });
        }
    }
    Ok(students)
}

/// What one student handed in.
struct StudentFolder<'a> {
    folder: &'a Path,
    files: &'a [PathBuf],
    all_problems: &'a [String],
    languages: &'a Languages,
}

fn answers(file: &Path, problem: &str) -> bool {
    file_stem(file).to_lowercase() == problem.to_lowercase()
}

impl StudentFolder<'_> {
    fn source(&self, problem: &str) -> std::result::Result<Source, String> {
        let candidates: Vec<&PathBuf> = self
            .files
            .iter()
            .filter(|file| answers(file, problem) && self.languages.of(file).is_some())
            .collect();
        let file = match candidates[..] {
            [file] => file,
            [] => return Err(self.absence(problem)),
            [one, other, ..] => {
                return Err(format!(
                    "ambiguous: both {} and {} were handed in; keep one",
                    file_name(one),
                    file_name(other)
                ));
            }
        };
        self.check(file)?;
        let code = String::from_utf8_lossy(
            &fs::read(file).map_err(|cause| format!("cannot read {}: {cause}", file_name(file)))?,
        )
        .into_owned();
        let companions = self.companions(&code);
        // `SUM.C` is a C file with its name in capitals, although `sum.C` is C++.
        let name = file_name(file);
        let language = (name.ends_with(".C")
            && name == name.to_uppercase()
            && !code.contains("std::")
            && !code.contains("namespace"))
        .then(|| "c".to_owned());
        Ok(Source::Bundle(Box::new(Bundle {
            path: file.clone(),
            companions,
            language,
            ..Bundle::default()
        })))
    }

    /// The headers, and the sources that `code` or they mention by name, at any remove.
    fn companions(&self, code: &str) -> Vec<PathBuf> {
        let is_code = |file: &&PathBuf| {
            is_header(file) || (!self.is_answer(file) && self.languages.of(file).is_some())
        };
        let mut others: Vec<&PathBuf> = self
            .files
            .iter()
            .filter(is_code)
            .filter(|file| self.check(file).is_ok())
            .collect();
        let (mut code, mut companions) = (code.to_lowercase(), Vec::new());
        let mentions = |code: &str, stem: String| {
            code.split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| word == stem)
        };
        while companions.len() < MAX_COMPANIONS
            && let Some(index) = others
                .iter()
                .position(|file| is_header(file) || mentions(&code, file_stem(file).to_lowercase()))
        {
            code += &String::from_utf8_lossy(&fs::read(others[index]).unwrap_or_default())
                .to_lowercase();
            companions.push(others.remove(index).clone());
        }
        companions
    }

    fn is_answer(&self, file: &Path) -> bool {
        self.all_problems
            .iter()
            .any(|problem| answers(file, problem))
            && self.languages.of(file).is_some()
    }

    fn check(&self, file: &Path) -> std::result::Result<(), String> {
        let is_inside = file
            .canonicalize()
            .ok()
            .zip(self.folder.canonicalize().ok())
            .is_some_and(|(real, folder)| real.starts_with(folder));
        match fs::metadata(file) {
            _ if !is_inside => Err(format!(
                "{} is a symbolic link out of the student's folder; hand in the file itself",
                file_name(file)
            )),
            Ok(metadata) if metadata.is_file() && metadata.len() <= MAX_FILE => Ok(()),
            _ => Err(format!(
                "{} is not a regular file of at most {}",
                file_name(file),
                show_size(MAX_FILE)
            )),
        }
    }

    fn absence(&self, problem: &str) -> String {
        let others: Vec<String> = self
            .files
            .iter()
            .filter(|file| !self.is_answer(file))
            .map(|file| file_name(file))
            .collect();
        let likely = others
            .iter()
            .find(|name| name.to_lowercase().contains(&problem.to_lowercase()))
            .map(String::as_str);
        let stems = || {
            others
                .iter()
                .map(|name| name.split('.').next().unwrap_or(name))
        };
        let misspelt = text::nearest(problem, stems())
            .and_then(|stem| others.iter().find(|name| name.starts_with(stem)))
            .map(String::as_str);
        match likely.or(misspelt) {
            Some(name) => format!(
                "missing: there is no {problem}.<ext> in a known language; is {name} misnamed?"
            ),
            None if others.is_empty() => format!("missing: there is no {problem}.<ext>"),
            None => format!(
                "missing: there is no {problem}.<ext>; not recognised: {}",
                text::clipped(others.join(", ").as_bytes(), 200)
            ),
        }
    }
}
