//! Finds a received problem its place in the repository, and writes it there.

use std::collections::HashSet;
use std::path::Path;

use super::companion::{Sample, Task};
use super::settings::{self, ProblemSettings};
use super::{Options, Prefix};
use crate::authoring::case_folder::CaseFolder;
use crate::authoring::changes::{Changes, Written};
use crate::authoring::document::Document;
use crate::authoring::templates::Template;
use crate::authoring::{names, solution};
use crate::formats::{Config, Repository};
use crate::judge;
use crate::model::{Result, fail};

pub struct Saved {
    pub problem: String,
    pub new_samples: usize,
    pub written: Vec<Written>,
    pub warnings: Vec<String>,
}

/// Adds what the repository lacks of `task`, and changes nothing that is there.
pub fn save(task: &Task, repository: &Repository, options: &Options<'_>) -> Result<Saved> {
    let mut document = Document::open(&repository.config.path)?;
    let problem = choose_name(task, options.prefix, repository, &document);
    let template = match repository.solution(&problem)? {
        Some(_) => None,
        None => Some(Template::blank(repository, options.language)?),
    };

    let mut changes = Changes::default();
    let folder = repository.cases_folder(&problem);
    changes.folder(folder.clone());
    let new_samples = plan_samples(task, &CaseFolder::read(folder)?, &mut changes)?;

    // The first problem turns a contestant's folder into a repository.
    if !Repository::is_at(&repository.root) && !repository.nearby_tasks().is_empty() {
        settings::list_all_tasks(&mut document)?;
    }
    let settings = ProblemSettings::of(task);
    settings.add_to(&mut document, &problem)?;
    // An edit that leaves the settings unreadable must never reach the disk.
    Config::parse(repository.config.path.clone(), document.toml.to_string())?;
    document.plan(&mut changes);
    let mut written = changes.apply()?;

    // The extension does not send twice, so the samples are kept even if Cargo objects.
    if let Some(template) = template {
        match solution::create(repository, &problem, &template) {
            Ok(files) => written.extend(files),
            Err(error) => fail!("its samples and limits are saved, but no solution: {error}"),
        }
    }
    Ok(Saved {
        problem,
        new_samples,
        written,
        warnings: settings.warnings,
    })
}

/// The name that `task` had when it came before, or else one that no other problem has.
fn choose_name(
    task: &Task,
    prefix: Prefix<'_>,
    repository: &Repository,
    document: &Document,
) -> String {
    let address = task.address();
    let is_available = |name: &str| match settings::address_of(document, name) {
        Some(known) => Some(known) == address.as_deref(),
        None => could_own(task, &repository.cases_folder(name)),
    };
    let contest = match prefix {
        Prefix::None => None,
        Prefix::Contest => task.contest(),
        Prefix::Typed(typed) => Some(typed),
    };
    let name = match contest {
        Some(contest) => names::in_contest(contest, &task.name),
        None => names::from_title(&task.name),
    };
    names::first_free(&name, is_available)
}

/// Whether the cases in `folder` could be those of `task`: there are none, or one is its sample.
fn could_own(task: &Task, folder: &Path) -> bool {
    let Ok(case_folder) = CaseFolder::read(folder.to_owned()) else {
        return true;
    };
    if task.tests.is_empty() || case_folder.inputs().next().is_none() {
        return true;
    }
    let trial = plan_samples(task, &case_folder, &mut Changes::default());
    trial.is_ok_and(|new_samples| new_samples < task.tests.len())
}

/// Plans a case for each sample that the folder lacks, and returns how many those are.
fn plan_samples(task: &Task, case_folder: &CaseFolder, changes: &mut Changes) -> Result<usize> {
    let samples = missing_samples(task, case_folder);
    let first = case_folder.next_number("sample/");
    for (number, sample) in (first..).zip(&samples) {
        let input = sample.input.clone().into_bytes();
        let answer = sample.output.clone().into_bytes();
        case_folder.add(&format!("sample/{number}"), input, Some(answer), changes)?;
    }
    Ok(samples.len())
}

fn missing_samples<'a>(task: &'a Task, case_folder: &CaseFolder) -> Vec<&'a Sample> {
    // Full test data may lie beside the samples, and need not be read. The margin allows for a
    // sample that was saved in a wider encoding.
    let longest = task.tests.iter().map(|sample| sample.input.len()).max();
    let max_bytes = 4 * longest.unwrap_or(0) as u64 + 8;
    let mut known = HashSet::new();
    for path in case_folder.inputs() {
        let is_small = path.metadata().is_ok_and(|file| file.len() <= max_bytes);
        if is_small && let Ok(input) = judge::read(path, true) {
            known.insert(input);
        }
    }
    let is_known = |sample: &Sample| known.contains(sample.input.replace("\r\n", "\n").as_bytes());
    task.tests
        .iter()
        .filter(|sample| !is_known(sample))
        .collect()
}
