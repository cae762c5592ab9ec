//! Adds the inputs that prove gaps to the problem's cases.
//!
//! This only chooses where they go. A new case joins the subtask of the case that it was made from,
//! since it was validated under those limits, and it never becomes a sample.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use super::auditor::{Auditor, Findings};
use super::proof::Gap;
use super::report::Fate;
use crate::authoring::store::{CaseWriter, pairs_in};
use crate::model::{Case, Context, NewCases, Notes, Problem, Result, fail, is_sample};
use crate::text;

/// Where the new cases of a problem go.
enum Destination {
    /// Where `add` would put them.
    Usual,
    /// Beside the cases of a package, which takes every pair of files that it finds.
    AmongCases,
    /// In a folder that the package does not read, since it lists its cases.
    Aside(PathBuf),
}

/// Adds to `saved` the file that holds each gap's input, by the index of the mutant.
pub fn save_gaps(
    auditor: &Auditor<'_>,
    findings: &Findings,
    saved: &mut HashMap<usize, PathBuf>,
    notes: &mut Notes,
) -> Result<()> {
    let proved = findings
        .mutants
        .iter()
        .filter(|one| one.fate() == Fate::Gap);
    let gaps: Vec<(usize, &Gap)> = proved
        .filter_map(|one| Some((one.index, one.gap.as_ref()?)))
        .collect();
    if gaps.is_empty() {
        return Ok(());
    }
    let problem = auditor.problem;
    let destination = Destination::of(auditor)?;
    // One input often proves several gaps.
    let mut by_input: HashMap<Vec<u8>, PathBuf> = HashMap::new();
    for (mutant, gap) in gaps {
        let read = |name: &str| fs::read(gap.folder.join(name)).cannot_at("read", &gap.folder);
        let input = read(Gap::INPUT)?;
        let like = gap.origin.like_case.map(|case| &problem.cases[case]);
        if let Some(case) = like.filter(|case| needs_more_than_input(case)) {
            notes.warnings.push(format!(
                "{} is not saved, since it needs the arguments, files or status of {}; copy them by hand",
                text::path(&gap.folder.join(Gap::INPUT)),
                case.name
            ));
            continue;
        }
        if !by_input.contains_key(&input) {
            let (place, group) = destination.for_case(problem, like)?;
            let mut writer = CaseWriter::for_findings(&place)?;
            writer.add(Some(&group), input.clone(), Some(read(Gap::ANSWER)?))?;
            let written = writer.into_changes().apply()?;
            let file = written.into_iter().next().map(|file| file.path);
            by_input.insert(input.clone(), file.unwrap_or_default());
        }
        saved.insert(mutant, by_input[&input].clone());
    }
    if let Destination::Aside(folder) = destination {
        notes.warnings.push(format!(
            "{} lists its cases, so those in {} count only once you add them to the list",
            problem.name,
            text::path(&folder)
        ));
    }
    Ok(())
}

impl Destination {
    fn of(auditor: &Auditor<'_>) -> Result<Self> {
        let problem = auditor.problem;
        if problem.new_cases.refusal().is_none() {
            return Ok(Self::Usual);
        }
        if problem
            .home
            .folder
            .starts_with(auditor.engine.cache().root())
        {
            fail!("no case can be added to a zip; unpack it, and audit the folder");
        }
        let is_plain = |case: &Case| {
            case.recipe.is_none() && case.input.extension().is_some_and(|it| it == "in")
        };
        let has_folder = matches!(
            problem.new_cases,
            NewCases::Package {
                secret: Some(_),
                ..
            }
        );
        if has_folder || problem.cases.iter().all(is_plain) {
            return Ok(Self::AmongCases);
        }
        Ok(Self::Aside(problem.home.folder.join("audit")))
    }

    /// The place and the group for a case that was made from `like`.
    fn for_case(&self, problem: &Problem, like: Option<&Case>) -> Result<(NewCases, String)> {
        let like = like.filter(|case| !is_sample(&case.name));
        let folder = match self {
            Self::Usual => {
                let group = like.and_then(|case| case.options.as_ref()?.group.as_ref());
                let group = group.map_or("audit/".to_owned(), |group| format!("{group}/audit/"));
                return Ok((problem.new_cases.clone(), group));
            }
            Self::AmongCases => folder_of_secrets(problem, like),
            Self::Aside(folder) => folder.clone(),
        };
        Ok((
            NewCases::Pairs(pairs_in(&folder, "ans")?),
            "audit/".to_owned(),
        ))
    }
}

/// The problem's folder for new cases, or else that of `like` or of the last case, unless that
/// would make the new case a sample.
fn folder_of_secrets(problem: &Problem, like: Option<&Case>) -> PathBuf {
    if let NewCases::Package {
        secret: Some(folder),
        ..
    } = &problem.new_cases
    {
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

fn needs_more_than_input(case: &Case) -> bool {
    let options = case.options.as_ref();
    options.is_some_and(|it| !it.args.is_empty() || it.files.is_some() || it.status != 0)
}
