//! Finds each problem's program among a student's files, or says why there is none.
//!
//! The best claim wins: a file named after the problem, then one in a folder of that name, then one
//! with the name as a word, and last any program if only one problem is graded. Where two files
//! have an equal claim, or one that cannot be read may be the program, the submission is unclear
//! and the teacher decides.

use std::collections::HashSet;

use super::NoProgram;
use super::file_names::{self, base, copies_of, folder, has_words, letters_and_digits};
use super::hand_in::{CodeFile, HandIn, UnreadableFile};
use super::program::Program;
use crate::model::{Languages, Problem};
use crate::report::class::listed;
use crate::syntax::Syntax;
use crate::text;

const LIST_BYTES: usize = 200;

/// A problem, and what is known about how its program may be named.
pub struct Exercise<'a> {
    pub problem: &'a Problem,
    /// The names that the problem's drivers may call.
    pub driver_needs: &'a HashSet<String>,
    pub all_problems: &'a [String],
    /// Whether it is the only problem being graded, so that a program of any name is for it.
    pub is_only_problem: bool,
    /// Whether the names were the teacher's to give, so that a misspelt one is pointed out.
    pub wants_exact_name: bool,
    pub languages: &'a Languages,
}

pub type Choice<'a> = Result<Program<'a>, NoProgram>;

/// A student's attempts, the latest first.
pub struct Attempts {
    pub each: Vec<HandIn>,
    /// A later attempt may hold only the files that have changed, or that were forgotten.
    combined: Option<HandIn>,
}

impl Attempts {
    pub fn new(each: Vec<HandIn>) -> Self {
        let combined = (each.len() > 1).then(|| HandIn::combined(&each));
        Self { each, combined }
    }

    /// One choice for each exercise, from the latest attempt that has anything for it.
    pub fn programs(&self, exercises: &[Exercise<'_>]) -> Vec<Choice<'_>> {
        let is_missing = |choice: &Choice<'_>| matches!(choice, Err(NoProgram::Missing(_)));
        let mut choices: Vec<Choice<'_>> = Vec::new();
        for hand_in in &self.each {
            for (place, earlier) in programs_in(exercises, hand_in).into_iter().enumerate() {
                match choices.get_mut(place) {
                    Some(later) if is_missing(later) && !is_missing(&earlier) => *later = earlier,
                    Some(_) => {}
                    None => choices.push(earlier),
                }
            }
        }
        let Some(combined) = &self.combined else {
            return choices;
        };
        let is_latest = |file: &&CodeFile| {
            self.each[0]
                .code
                .iter()
                .any(|own| own.origin == file.origin)
        };
        for ((choice, whole), exercise) in choices
            .iter_mut()
            .zip(programs_in(exercises, combined))
            .zip(exercises)
        {
            if whole
                .as_ref()
                .is_ok_and(|whole| whole.files().iter().any(is_latest))
            {
                *choice = whole;
            } else if let Ok(program) = choice
                && let Some(completed) = self.complete(program.main, exercise)
            {
                *program = completed;
            }
        }
        choices
    }

    /// The program that starts with `main`, with the newest files of all attempts. There is none if
    /// there is only one attempt, or if a later one has replaced `main`.
    fn complete(&self, main: &CodeFile, exercise: &Exercise<'_>) -> Option<Program<'_>> {
        let combined = self.combined.as_ref()?;
        let main = combined
            .code
            .iter()
            .find(|file| file.origin == main.origin)?;
        Some(Program::gather(main, combined, exercise.driver_needs))
    }

    /// The program that starts with the file that the teacher named: by its path in the hand-in, or
    /// by the end of its whole path. The error says why there is none.
    pub fn decided(&self, file: &str, exercise: &Exercise<'_>) -> Result<Program<'_>, String> {
        let mut known = Vec::new();
        for hand_in in &self.each {
            let mut named: Vec<&CodeFile> = hand_in.code.iter().collect();
            named.retain(|code| code.language.is_some());
            known.extend(named.iter().map(|code| code.origin.as_str()));
            named.retain(|code| {
                code.origin.ends_with(file) && file.ends_with(&text::name(base(&code.path)))
            });
            narrow_if_any(&mut named, &|code| text::name(&code.path) == file);
            keep_one_of_each(&mut named);
            match named[..] {
                [] => {}
                [main] => {
                    let alone = || Program::gather(main, hand_in, exercise.driver_needs);
                    return Ok(self.complete(main, exercise).unwrap_or_else(alone));
                }
                [one, other, ..] => {
                    return Err(format!(
                        "this is both {} and {}; write one of those",
                        one.origin, other.origin
                    ));
                }
            }
        }
        if known.is_empty() {
            return Err("the student has no source that can be read; give a `score`".to_owned());
        }
        Err(format!(
            "the student has no source {file}, only these: {}",
            listed(&known)
        ))
    }
}

fn programs_in<'a>(exercises: &[Exercise<'_>], hand_in: &'a HandIn) -> Vec<Choice<'a>> {
    let found: Vec<Option<Choice<'a>>> = exercises.iter().map(|one| one.program(hand_in)).collect();
    let mut spare: Vec<&CodeFile> = hand_in.code.iter().collect();
    for program in found.iter().flatten().flatten() {
        let used = program.files();
        spare.retain(|file| !used.iter().any(|one| one.is_same(file)));
    }
    let mut choices = Vec::new();
    for (exercise, choice) in exercises.iter().zip(found) {
        choices.push(choice.unwrap_or_else(|| Err(exercise.explain_no_program(hand_in, &spare))));
    }
    choices
}

impl Exercise<'_> {
    /// Chooses this problem's program. Returns `None` if no file appears to be for it, and an error
    /// if one does but cannot be graded.
    fn program<'a>(&self, hand_in: &'a HandIn) -> Option<Choice<'a>> {
        if let Some(limit) = &hand_in.exceeded_limit {
            let reason = format!("the work is over the limit of {limit}");
            return Some(Err(NoProgram::Unclear(reason)));
        }
        // A file that cannot be read may be the very one, so no other is taken in its place.
        if let Some(file) = hand_in
            .unreadable
            .iter()
            .find(|file| self.is_own_source(file))
        {
            return Some(Err(unreadable(file)));
        }
        let mut sources: Vec<&CodeFile> = hand_in.code.iter().collect();
        sources.retain(|file| file.language.is_some() && !self.is_for_other_problem(file));
        // An empty file, or an untouched starter, is no rival to the program that was written beside it.
        narrow_if_any(&mut sources, &|file| !file.outline.is_blank);
        let mut allowed = sources.clone();
        allowed.retain(|file| self.allows(file));

        let named = |file: &&CodeFile| self.owner(&file.stem) == Some(&self.problem.name);
        let is_named_only_otherwise = sources.iter().any(named) && !allowed.iter().any(named);
        let mut candidates = self.candidates(&allowed, hand_in);
        if candidates.is_empty() || is_named_only_otherwise {
            let refused = *self.candidates(&sources, hand_in).first()?;
            return Some(Err(self.refusal(refused)));
        }
        keep_one_of_each(&mut candidates);
        if let [library] = candidates[..]
            && !library.outline.has_entry_point
            && self.problem.drivers.is_empty()
        {
            candidates = callers(library, &allowed);
        }
        narrow_if_any(&mut candidates, &|file| self.serves_driver(file));
        let [main] = candidates[..] else {
            return Some(Err(several(&candidates)));
        };
        let main = self.module_for_driver(main, &allowed).unwrap_or(main);
        Some(Ok(Program::gather(main, hand_in, self.driver_needs)))
    }

    fn serves_driver(&self, file: &CodeFile) -> bool {
        !file.outline.defines.is_disjoint(self.driver_needs)
    }

    /// A Python driver imports just one file, which may not be the one that starts the program.
    fn module_for_driver<'a>(
        &self,
        main: &CodeFile,
        sources: &[&'a CodeFile],
    ) -> Option<&'a CodeFile> {
        let is_python = main.traits()?.syntax == Some(Syntax::Python);
        if !is_python || self.serves_driver(main) {
            return None;
        }
        let is_named = self.owner(&main.stem).is_some();
        let mut modules = sources.iter().copied().filter(|file| {
            let is_part = main.uses(file) || (!is_named && self.is_only_problem);
            file.language == main.language && is_part && self.serves_driver(file)
        });
        modules.next().filter(|_| modules.next().is_none())
    }

    /// The files with the best claim: by name, then by folder, then by a word, then by being there.
    fn candidates<'a>(&self, sources: &[&'a CodeFile], hand_in: &HandIn) -> Vec<&'a CodeFile> {
        let name = &self.problem.name;
        let having = |holds: &dyn Fn(&CodeFile) -> bool| -> Vec<&'a CodeFile> {
            sources.iter().copied().filter(|file| holds(file)).collect()
        };
        let mut named = having(&|file| self.owner(&file.stem) == Some(name));
        // What lies at the top is what was handed in, and a sub-folder holds drafts.
        if named.iter().any(|file| folder(&file.path).is_empty()) {
            named.retain(|file| folder(&file.path).is_empty());
        }
        if !named.is_empty() {
            return named;
        }
        let in_folder = self.entry_points(having(&|file| self.folder_owner(file) == Some(name)));
        if !in_folder.is_empty() {
            return in_folder;
        }
        let worded = self.entry_points(having(&|file| self.word_owners(file) == [name]));
        if !worded.is_empty() {
            return worded;
        }
        let is_misspelt =
            |file: &CodeFile| self.wants_exact_name && self.is_misspelling(&file.path);
        let hides_code = |file: &UnreadableFile| {
            self.is_source(file) || file.path.to_lowercase().ends_with(".zip")
        };
        if !self.is_only_problem
            || hand_in.unreadable.iter().any(hides_code)
            || !having(&is_misspelt).is_empty()
        {
            return Vec::new();
        }
        self.entry_points(sources.to_vec())
    }

    /// Those of `files` that are programs, and no part of another.
    fn entry_points<'a>(&self, mut files: Vec<&'a CodeFile>) -> Vec<&'a CodeFile> {
        let is_driver = |file: &CodeFile| {
            let mut names = self
                .problem
                .drivers
                .iter()
                .filter_map(|path| path.file_name());
            names.any(|name| file.is_called(&name.to_string_lossy()))
        };
        narrow_if_any(&mut files, &|file| !is_driver(file));
        files.retain(|file| !file_names::is_scaffolding(&file.path, &file.stem));
        let all = files.clone();
        narrow_if_any(&mut files, &|file| file.outline.has_entry_point);
        let programs = files.clone();
        let is_used =
            |file: &CodeFile, among: &[&CodeFile]| among.iter().any(|user| user.uses(file));
        narrow_if_any(&mut files, &|file| !is_used(file, &programs));
        narrow_if_any(&mut files, &|file| !is_used(file, &all));
        files
    }

    /// Returns the problem that a file or folder is named after. The whole name is tried before any
    /// copy suffix is removed, so a problem called `ex-1` wins over one called `ex`.
    fn owner(&self, stem: &str) -> Option<&String> {
        let problems = || self.all_problems.iter();
        copies_of(stem).find_map(|stem| {
            let lower = stem.to_lowercase();
            let loose = letters_and_digits(stem);
            let exact = problems().find(|name| *name == stem);
            exact
                .or_else(|| problems().find(|name| name.to_lowercase() == lower))
                .or_else(|| {
                    problems().find(|name| !loose.is_empty() && letters_and_digits(name) == loose)
                })
        })
    }

    fn folder_owner(&self, file: &CodeFile) -> Option<&String> {
        let mut folders = folder(&file.path).rsplit('/');
        folders.find_map(|name| self.owner(name.trim_end_matches(".zip")))
    }

    fn word_owners(&self, file: &CodeFile) -> Vec<&String> {
        let names = self.all_problems.iter();
        names.filter(|name| has_words(&file.stem, name)).collect()
    }

    fn is_for_other_problem(&self, file: &CodeFile) -> bool {
        let owner = self.owner(&file.stem).or_else(|| self.folder_owner(file));
        match owner {
            Some(owner) => *owner != self.problem.name,
            None => matches!(self.word_owners(file)[..], [only] if *only != self.problem.name),
        }
    }

    fn is_source(&self, file: &UnreadableFile) -> bool {
        file_names::split_code_name(base(&file.path), self.languages).is_some()
    }

    fn is_own_source(&self, file: &UnreadableFile) -> bool {
        let parts = file_names::split_code_name(base(&file.path), self.languages);
        parts.is_some_and(|(stem, _)| self.owner(stem) == Some(&self.problem.name))
    }

    fn is_misspelling(&self, path: &str) -> bool {
        let stem = path.split('.').next().unwrap_or(path).to_lowercase();
        strsim::osa_distance(&stem, &self.problem.name.to_lowercase()) == 1
    }

    fn allows(&self, file: &CodeFile) -> bool {
        self.problem
            .allows(file.language.as_deref().unwrap_or_default())
    }

    fn refusal(&self, file: &CodeFile) -> NoProgram {
        NoProgram::WrongLanguage(format!(
            "{} is in {}, but {} must be solved in {}",
            text::name(&file.path),
            file.language.as_deref().unwrap_or_default(),
            self.problem.name,
            text::name(self.problem.languages.join(" or "))
        ))
    }

    /// Why no file appears to be for this problem.
    /// `spare` is the code that is no part of any problem's program.
    fn explain_no_program(&self, hand_in: &HandIn, spare: &[&CodeFile]) -> NoProgram {
        let name = &self.problem.name;
        let is_open = |path: &str| {
            let stem = base(path).split('.').next().unwrap_or_default();
            self.owner(stem).is_none_or(|owner| owner == name)
        };
        if let Some(file) = hand_in.unreadable.iter().find(|file| is_open(&file.path)) {
            return unreadable(file);
        }
        let mut paths: Vec<&str> = Vec::new();
        for file in spare
            .iter()
            .filter(|file| file.language.is_some() && !self.is_for_other_problem(file))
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
            return NoProgram::Unclear(format!("{lack} in a known language; is {path} misnamed?"));
        }
        let may_be_own =
            |path: &&String| has_words(path, name) || (self.is_only_problem && is_open(path));
        if let Some(path) = hand_in.set_aside.iter().find(may_be_own) {
            let path = text::clipped(path.as_bytes(), LIST_BYTES);
            return NoProgram::Unclear(format!(
                "{lack}; {path} is not read, since it is hidden, a backup or in a tool's folder; move it if it is the program"
            ));
        }
        if paths.is_empty() {
            return NoProgram::Missing(lack);
        }
        let list = text::clipped(paths.join(", ").as_bytes(), LIST_BYTES);
        let reason = format!("{lack}; not recognised: {list}");
        if has_code {
            NoProgram::Unclear(reason)
        } else {
            NoProgram::Missing(reason)
        }
    }
}

/// Keeps the files for which `holds` is true, unless that leaves none.
fn narrow_if_any(files: &mut Vec<&CodeFile>, holds: &dyn Fn(&CodeFile) -> bool) {
    if files.iter().any(|file| holds(file)) {
        files.retain(|file| holds(file));
    }
}

/// A file that was handed in twice is still one program.
fn keep_one_of_each(files: &mut Vec<&CodeFile>) {
    files.sort_by_cached_key(|file| file.path.len());
    if let Some(&first) = files.first() {
        let is_copy =
            |file: &CodeFile| file.bytes == first.bytes && file.language == first.language;
        files.retain(|file| file.is_same(first) || !is_copy(file));
    }
}

/// Returns the programs that use a file with no entry point, or the file itself if there are none.
fn callers<'a>(library: &'a CodeFile, sources: &[&'a CodeFile]) -> Vec<&'a CodeFile> {
    let mut callers = sources.to_vec();
    callers.retain(|file| {
        let calls = !file.outline.mentions.is_disjoint(&library.outline.defines);
        let is_program =
            file.outline.has_entry_point && !file_names::is_scaffolding(&file.path, &file.stem);
        let is_linked = calls || library.sees_its_folder();
        is_program && file.language == library.language && (is_linked || file.uses(library))
    });
    keep_one_of_each(&mut callers);
    if callers.is_empty() {
        callers.push(library);
    }
    callers
}

fn unreadable(file: &UnreadableFile) -> NoProgram {
    let path = text::clipped(file.path.as_bytes(), LIST_BYTES);
    let subject = if path.is_empty() { "the folder" } else { &path };
    NoProgram::Unclear(format!("{subject} {}", file.reason))
}

fn several(files: &[&CodeFile]) -> NoProgram {
    let mut paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    // Two attempts, or two downloads, may each have a file of one name.
    if paths.windows(2).any(|pair| pair[0] == pair[1]) {
        paths = files.iter().map(|file| file.origin.as_str()).collect();
    }
    let list = text::clipped(paths.join(" and ").as_bytes(), LIST_BYTES);
    NoProgram::Unclear(format!("{list} could each be the program; keep one"))
}
