//! Adds the inputs that prove gaps or reach bounds to the problem's cases.
//!
//! This only chooses where they go. A new case joins the groups of the case that it is like,
//! since it was validated under those limits, and it never becomes a sample.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::auditor::{Auditor, Findings, Suspect};
use super::proof::Gap;
use super::rules::LikeCase;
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

/// The file that each input was saved as, by the input's folder in the cache.
pub type Saved = HashMap<PathBuf, PathBuf>;

/// Whether a new case may lie outside every group.
pub fn takes_ungrouped_cases(problem: &Problem) -> bool {
    problem.new_cases.refusal().is_none() || package_folder(problem).is_some()
}

pub fn save(
    auditor: &Auditor<'_>,
    findings: &Findings,
    saved: &mut Saved,
    notes: &mut Notes,
) -> Result<()> {
    let read = |folder: &Path, name: &str| fs::read(folder.join(name)).cannot_at("read", folder);
    let mut found: Vec<(&PathBuf, LikeCase, Vec<u8>)> = Vec::new();
    let gaps = findings.suspects().filter_map(Suspect::proved_gap);
    let gaps = gaps.map(|gap| (&gap.folder, gap.origin.like_case));
    let bounds = findings.bounds.iter().flat_map(|bound| &bound.case);
    for (folder, like) in gaps.chain(bounds.map(|(folder, like)| (folder, *like))) {
        if found.iter().all(|known| known.0 != folder) {
            found.push((folder, like, read(folder, Gap::INPUT)?));
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    let problem = auditor.problem;
    let destination = Destination::of(auditor)?;
    // One input often proves several gaps.
    let mut by_input: HashMap<&[u8], PathBuf> = HashMap::new();
    for (folder, _, input) in &found {
        // If it reaches a bound too, it must lie in the group of that bound, which comes last.
        let last = found.iter().rfind(|other| other.2 == *input);
        let like = last.and_then(|it| it.1).map(|case| &problem.cases[case]);
        if let Some(case) = like.filter(|case| needs_more_than_input(case)) {
            notes.warnings.push(format!(
                "{} is not saved, since it needs the arguments, files or status of {}; copy them by hand",
                text::path(&folder.join(Gap::INPUT)),
                case.name
            ));
            continue;
        }
        if !by_input.contains_key(&input[..]) {
            let (place, group) = destination.for_case(auditor, like)?;
            let mut writer = CaseWriter::for_findings(&place)?;
            writer.add(
                Some(&group),
                input.clone(),
                Some(read(folder, Gap::ANSWER)?),
            )?;
            let written = writer.into_changes().apply()?;
            let file = written.into_iter().next().map(|file| file.path);
            by_input.insert(input, file.unwrap_or_default());
        }
        saved.insert(folder.to_path_buf(), by_input[&input[..]].clone());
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
        if package_folder(problem).is_some() || problem.cases.iter().all(is_plain) {
            return Ok(Self::AmongCases);
        }
        Ok(Self::Aside(problem.home.folder.join("audit")))
    }

    /// The place and the group for a case that is like `like`.
    fn for_case(&self, auditor: &Auditor<'_>, like: Option<&Case>) -> Result<(NewCases, String)> {
        let problem = auditor.problem;
        let like = like.filter(|case| !is_sample(&case.name));
        let group = like.and_then(|case| group_folder(auditor, case));
        let folder = match self {
            Self::Usual => {
                let group = group.map_or("audit/".to_owned(), |group| format!("{group}/audit/"));
                return Ok((problem.new_cases.clone(), group));
            }
            Self::AmongCases => match package_folder(problem) {
                Some(secret) => group.map_or(secret.clone(), |it| secret.with_file_name(it)),
                None => folder_of_secrets(problem, like),
            },
            Self::Aside(folder) => folder.clone(),
        };
        Ok((
            NewCases::Pairs(pairs_in(&folder, "ans")?),
            "audit/".to_owned(),
        ))
    }
}

/// The part of a case's name that puts it in its groups, if it has any.
fn group_folder<'a>(auditor: &Auditor<'_>, case: &'a Case) -> Option<&'a str> {
    let spec = auditor.jury.spec();
    if spec.is_none_or(|it| it.spec.groups_of(case).is_empty()) {
        return case.options.as_ref()?.group.as_deref();
    }
    let (folder, _) = case.name.rsplit_once('/')?;
    Some(folder.strip_suffix("/audit").unwrap_or(folder))
}

/// The folder in which a package takes any new case, if it has one.
fn package_folder(problem: &Problem) -> Option<&PathBuf> {
    match &problem.new_cases {
        NewCases::Package { secret, .. } => secret.as_ref(),
        _ => None,
    }
}

/// The folder of `like` or of the last case, unless that would make the new case a sample.
fn folder_of_secrets(problem: &Problem, like: Option<&Case>) -> PathBuf {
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
