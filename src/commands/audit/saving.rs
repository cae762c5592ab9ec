//! Adds the inputs that prove gaps to the problem's cases.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::auditor::Auditor;
use super::progress::Gap;
use crate::authoring::Changes;
use crate::authoring::store::save_case;
use crate::formats::contest::NewCases;
use crate::model::{Case, Context, Notes, Problem, Result, fail, is_sample};
use crate::session::load::place_for_cases;
use crate::session::setup::Setup;
use crate::text;

/// Where the new cases of a problem go.
enum Place {
    /// Where `add` would put them.
    Usual(NewCases),
    /// Beside the cases of a package, which takes every pair of files that it finds.
    AmongCases,
    /// In a folder that the package does not read, since it lists its cases.
    Aside(PathBuf),
}

impl Auditor<'_> {
    /// Returns the file that holds each gap's input, by the index of the mutant.
    pub fn save_gaps(&self, setup: &Setup, notes: &mut Notes) -> HashMap<usize, PathBuf> {
        let mut saved = HashMap::new();
        if let Err(error) = self.save_each(setup, &mut saved, notes) {
            notes.errors.push(format!("{}: {error}", self.problem.name));
        }
        saved
    }

    fn save_each(
        &self,
        setup: &Setup,
        saved: &mut HashMap<usize, PathBuf>,
        notes: &mut Notes,
    ) -> Result<()> {
        let gaps = self.gaps();
        if gaps.is_empty() {
            return Ok(());
        }
        let place = self.place(setup)?;
        // One input often proves several gaps.
        let mut by_input: HashMap<Vec<u8>, PathBuf> = HashMap::new();
        for (mutant, gap) in gaps {
            let read = |name: &str| fs::read(gap.folder.join(name)).cannot_at("read", &gap.folder);
            let input = read(Gap::INPUT)?;
            let like = gap.origin.like_case.map(|case| &self.problem.cases[case]);
            if let Some(case) = like.filter(|case| has_more_files(case)) {
                notes.warnings.push(format!(
                    "{} is not saved, since it needs the arguments, files or status of {}; copy them by hand",
                    text::path(&gap.folder.join(Gap::INPUT)),
                    case.name
                ));
                continue;
            }
            if !by_input.contains_key(&input) {
                let file = place.add(self.problem, like, input.clone(), read(Gap::ANSWER)?)?;
                by_input.insert(input.clone(), file);
            }
            saved.insert(mutant, by_input[&input].clone());
        }
        if let Place::Aside(folder) = place {
            notes.warnings.push(format!(
                "{} lists its cases, so those in {} count only once you add them to the list",
                self.problem.name,
                text::path(&folder)
            ));
        }
        Ok(())
    }

    fn place(&self, setup: &Setup) -> Result<Place> {
        let problem = self.problem;
        let solution = self.solution.source.path().to_string_lossy();
        let found = place_for_cases(setup, &solution).ok();
        match found.filter(|_| setup.library_checker.is_none()) {
            Some((_, NewCases::Refused(_))) | None => {}
            Some((_, NewCases::Folder(folder))) => {
                let folder = problem.home.cases.clone().unwrap_or(folder);
                return Ok(Place::Usual(NewCases::Folder(folder)));
            }
            Some((_, place)) => return Ok(Place::Usual(place)),
        }
        if problem.home.folder.starts_with(self.engine.cache().root()) {
            fail!("no case can be added to a zip; unpack it, and audit the folder");
        }
        let is_plain = |case: &Case| {
            case.recipe.is_none() && case.input.extension().is_some_and(|it| it == "in")
        };
        if problem.home.cases.is_some() || problem.cases.iter().all(is_plain) {
            return Ok(Place::AmongCases);
        }
        Ok(Place::Aside(problem.home.folder.join("audit")))
    }
}

impl Place {
    /// Writes a case that was made from `like`, and returns the file that holds its input.
    fn add(
        &self,
        problem: &Problem,
        like: Option<&Case>,
        input: Vec<u8>,
        answer: Vec<u8>,
    ) -> Result<PathBuf> {
        let like = like.filter(|case| !is_sample(&case.name));
        match self {
            Self::Usual(place) => {
                // In a subtask it bears on the score, and it was validated under those limits.
                let group = like.and_then(|case| case.options.as_ref()?.group.as_ref());
                let folder = group.map_or("audit/".to_owned(), |group| format!("{group}/audit/"));
                let saved = save_case(place, Some(&folder), input, Some(answer))?;
                let first = saved.written.into_iter().next();
                Ok(first.map(|file| file.path).unwrap_or_default())
            }
            Self::AmongCases => add_pair(&folder_of_secrets(problem, like), input, answer),
            Self::Aside(folder) => add_pair(folder, input, answer),
        }
    }
}

/// The problem's folder for new cases, or else that of `like` or of the last case, unless that
/// would make the new case a sample.
fn folder_of_secrets(problem: &Problem, like: Option<&Case>) -> PathBuf {
    if let Some(folder) = &problem.home.cases {
        return folder.clone();
    }
    let Some(case) = like.or(problem.cases.last()) else {
        return problem.home.folder.clone();
    };
    let folder = case.input.parent().unwrap_or(&problem.home.folder);
    if is_sample(&case.name) {
        return folder.with_file_name("secret");
    }
    folder.to_owned()
}

fn add_pair(folder: &Path, input: Vec<u8>, answer: Vec<u8>) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let files = ["in", "ans"].map(|side| folder.join(format!("audit-{number}.{side}")));
        if files.iter().all(|file| file.symlink_metadata().is_err()) {
            let [input_file, answer_file] = files;
            let mut changes = Changes::default();
            changes.create(input_file.clone(), input);
            changes.create(answer_file, answer);
            changes.apply()?;
            return Ok(input_file);
        }
        number += 1;
    }
}

fn has_more_files(case: &Case) -> bool {
    let options = case.options.as_ref();
    options.is_some_and(|it| !it.args.is_empty() || it.files.is_some() || it.status != 0)
}
