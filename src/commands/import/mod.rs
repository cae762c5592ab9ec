//! Copies cases from a folder or a zip, in any known layout, into our own.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::authoring::case_folder::CaseFolder;
use crate::authoring::changes::Changes;
use crate::authoring::{links, names};
use crate::cli::Globals;
use crate::exec::Interrupt;
use crate::formats::cases::{self, Found};
use crate::formats::layout::Side;
use crate::formats::{Repository, Settings, Size};
use crate::fs::archive;
use crate::model::{Case, Context, Result, fail};
use crate::text;

/// These folders are groups even if the settings do not name them.
const USUAL_GROUPS: [&str; 2] = ["sample", "secret"];

pub struct Options {
    pub overwrite: bool,
    /// The most that an archive may unpack to.
    pub max_bytes: u64,
    pub interrupt: Interrupt,
}

pub struct Imported {
    pub problem: String,
    /// Where the cases went.
    pub folder: PathBuf,
    pub has_solution: bool,
    pub counts: Counts,
}

/// Numbers of cases.
#[derive(Default)]
pub struct Counts {
    pub added: usize,
    pub replaced: usize,
    pub unchanged: usize,
    /// Those that are left with no expected output.
    pub unanswered: usize,
}

/// What an import does to a file. A case counts as the greatest of its files' effects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Unchanged,
    Added,
    Replaced,
}

/// Imports the folder or zip at `source` into `problem`, which may be a new one.
fn import(
    repository: &Repository,
    problem: &str,
    source: &Path,
    options: &Options,
) -> Result<Imported> {
    // A shell completes a folder's name with a slash.
    let problem = problem.trim_end_matches('/');
    names::check_problem(problem)?;
    let has_solution = !matches!(repository.solution(problem), Ok(None));
    let folder = repository.cases_folder(problem);
    let target = CaseFolder::read(folder.clone())?;

    let shown = text::path(source);
    let metadata = fs::metadata(source).cannot_at("read", source)?;
    let counts = if metadata.is_dir() {
        let found = cases::find_in_any_layout(source, &shown)?;
        copy(&sound_cases(found, source)?, &target, options)?
    } else if metadata.is_file() {
        copy_archive(repository, problem, source, &target, options)?
    } else {
        fail!("{shown} is neither a folder nor a file; name a folder or a zip");
    };
    Ok(Imported {
        problem: problem.to_owned(),
        folder,
        has_solution,
        counts,
    })
}

fn copy_archive(
    repository: &Repository,
    problem: &str,
    zip: &Path,
    target: &CaseFolder,
    options: &Options,
) -> Result<Counts> {
    let staging = tempfile::Builder::new()
        .prefix("runner-import")
        .tempdir()
        .cannot("make a temporary folder")?;
    archive::unpack(zip, staging.path(), options.max_bytes, &options.interrupt)?;
    let found = cases::find_in_unpacked(staging.path(), zip)?;
    let mut cases = sound_cases(found, zip)?;
    drop_wrappers(&mut cases, &group_names(repository, problem)?);
    copy(&cases, target, options)
}

/// The cases, provided that there are some and that none is faulty.
fn sound_cases(found: Found, source: &Path) -> Result<Vec<Case>> {
    if let Some((_, fault)) = found.faults.first() {
        fail!("nothing was imported: {fault}");
    }
    if found.cases.is_empty() {
        fail!(
            "{} holds no cases; expected files such as 1.in and 1.out, or in/1.txt and out/1.txt",
            text::path(source)
        );
    }
    Ok(found.cases)
}

/// The groups that the settings give `problem`.
fn group_names(repository: &Repository, problem: &str) -> Result<Vec<String>> {
    let config = &repository.config;
    let problem = config.problem(problem, Some(problem), &Settings::default())?;
    Ok(problem
        .subtasks
        .into_iter()
        .map(|group| group.name)
        .collect())
}

/// A folder that holds all of an archive is packaging, unless it is known as a group.
fn drop_wrappers(cases: &mut [Case], groups: &[String]) {
    while let Some(top) = common_folder(cases) {
        let leads_to = |group: &String| *group == top || text::is_under(group, &top);
        if USUAL_GROUPS.contains(&top.as_str()) || groups.iter().any(leads_to) {
            return;
        }
        for case in cases.iter_mut() {
            case.name.replace_range(..=top.len(), "");
        }
    }
}

/// The outermost folder, if all the cases are in the same one.
fn common_folder(cases: &[Case]) -> Option<String> {
    let (top, _) = cases.first()?.name.split_once('/')?;
    let holds_all = cases.iter().all(|case| text::is_under(&case.name, top));
    holds_all.then(|| top.to_owned())
}

fn copy(cases: &[Case], target: &CaseFolder, options: &Options) -> Result<Counts> {
    let mut plan = Plan {
        target,
        changes: Changes::default(),
        counts: Counts::default(),
    };
    let mut conflicts = Vec::new();
    for case in cases {
        options.interrupt.check()?;
        match plan.copy_case(case)? {
            Effect::Unchanged => plan.counts.unchanged += 1,
            Effect::Added => plan.counts.added += 1,
            Effect::Replaced => {
                plan.counts.replaced += 1;
                conflicts.push(case.name.as_str());
            }
        }
    }
    if !conflicts.is_empty() && !options.overwrite {
        let count = text::count(conflicts.len(), "case");
        let names = text::clipped(conflicts.join(", ").as_bytes(), 200);
        fail!(
            "nothing was imported, since it would replace {count} with other contents: {names}; --overwrite does so"
        );
    }
    links::detach(target.path(), &mut plan.changes);
    plan.changes.apply()?;
    Ok(plan.counts)
}

/// An import that has written nothing yet.
struct Plan<'a> {
    target: &'a CaseFolder,
    changes: Changes,
    counts: Counts,
}

impl Plan<'_> {
    fn copy_case(&mut self, case: &Case) -> Result<Effect> {
        let on_input = self.copy_file(&case.name, Side::Input, &case.input)?;
        let effect = on_input.max(self.copy_extras(case)?);
        if let Some(answer) = &case.answer {
            let on_answer = self.copy_file(&case.name, Side::Answer, answer)?;
            return Ok(effect.max(on_answer));
        }

        let old_answers = self.target.files(&case.name, Side::Answer);
        if on_input == Effect::Replaced {
            // The old expected output belongs to the old input.
            for old in old_answers {
                self.target.check_inside(old.parent().unwrap_or(old))?;
                self.changes.remove(old.clone());
            }
        }
        if on_input == Effect::Replaced || old_answers.is_empty() {
            self.counts.unanswered += 1;
        }
        Ok(effect)
    }

    /// Copies the arguments, the exit status and the data files, without which it is another case.
    fn copy_extras(&mut self, case: &Case) -> Result<Effect> {
        let mut effect = Effect::Unchanged;
        let leaf = case.name.rsplit('/').next().unwrap_or_default();
        let folder = case.input.parent().unwrap_or(&case.input);
        let input = self.target.path().join(&case.name);
        for extension in ["args", "status", "files"] {
            let extra = folder.join(format!("{leaf}.{extension}"));
            if case.options.is_none() || !extra.exists() {
                continue;
            }
            for entry in WalkDir::new(&extra).follow_links(true) {
                let new = entry.cannot_at("read", &extra)?.into_path();
                if let Ok(relative) = new.strip_prefix(folder)
                    && new.is_file()
                {
                    effect = effect.max(self.copy_to(&input.with_file_name(relative), &new)?);
                }
            }
        }
        Ok(effect)
    }

    fn copy_file(&mut self, case: &str, side: Side, new: &Path) -> Result<Effect> {
        let old_files = self.target.files(case, side);
        if old_files.is_empty() {
            return self.copy_to(&self.target.new_path(case, side)?, new);
        }
        let mut effect = Effect::Unchanged;
        for old in old_files {
            effect = effect.max(self.copy_to(old, new)?);
        }
        Ok(effect)
    }

    fn copy_to(&mut self, place: &Path, new: &Path) -> Result<Effect> {
        let is_taken = place.is_file();
        if is_taken && read(place)? == read(new)? {
            return Ok(Effect::Unchanged);
        }
        self.target.check_inside(place)?;
        if is_taken {
            self.changes.replace_with_copy(place.to_owned(), new);
            return Ok(Effect::Replaced);
        }
        self.changes.create_copy(place.to_owned(), new);
        Ok(Effect::Added)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).cannot_at("read", path)
}

/// Copy cases from a folder or a zip, in any of the usual layouts
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner import two-sum ~/Downloads/tests.zip")]
pub struct Args {
    /// The problem that gets them; it may be a new one
    problem: String,
    /// A folder or a zip
    path: PathBuf,
    /// Replace cases of the same name that differ
    #[arg(long)]
    overwrite: bool,
    /// The most that a zip may unpack to
    #[arg(long, value_name = "SIZE", default_value = "1GiB")]
    max_size: Size,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let repository = globals.repository()?;
    let source = globals.folder.join(&args.path);
    let options = Options {
        overwrite: args.overwrite,
        max_bytes: args.max_size.0,
        interrupt: Interrupt::on_signals()?,
    };
    match import(&repository, &args.problem, &source, &options) {
        Ok(imported) => {
            show_counts(globals, &imported);
            show_advice(globals, &imported);
            Ok(0)
        }
        Err(error) => match options.interrupt.signal() {
            Some(signal) => Ok(128 + signal),
            None => Err(error),
        },
    }
}

fn show_counts(globals: &Globals, imported: &Imported) {
    let counts = &imported.counts;
    let mut parts = vec![format!("{} added", text::count(counts.added, "case"))];
    if counts.replaced > 0 {
        parts.push(format!("{} replaced", counts.replaced));
    }
    if counts.unchanged > 0 {
        parts.push(format!("{} there already", counts.unchanged));
    }
    let folder = text::path(&imported.folder);
    let summary = parts.join(", ");
    globals.console.print(&format!("{folder}: {summary}\n"));
}

fn show_advice(globals: &Globals, imported: &Imported) {
    let problem = &imported.problem;
    if !imported.has_solution {
        let new = globals.command_line("new", problem);
        globals.show_next(&format!("{problem} has no solution; `{new}` starts one"));
    }
    if imported.counts.unanswered > 0 {
        let bless = globals.command_line("bless", problem);
        let missing = text::count(imported.counts.unanswered, "missing expected output");
        globals.show_next(&format!("`{bless}` writes the {missing}"));
    }
}
