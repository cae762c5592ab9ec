//! Reads a package's example submissions, and applies `submissions.yaml` to them.
//!
//! A submission's folder gives its first expectation. Each entry of `submissions.yaml` whose glob
//! covers it then adds rules, in the file's order, and may set its language and its entry point.
//! A glob that matches nothing is reported, since its rules would never be checked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::metadata::Metadata;
use super::{expectations, name_warning};
use crate::build::find_on_path;
use crate::formats::submissions::programs_in;
use crate::formats::yaml::Section;
use crate::model::units::show_size;
use crate::model::{
    Case, Error, FileSet, Intent, Languages, Notes, Result, Rule, Source, Submission,
};
use crate::text::{self, file_name};

/// The keys of an entry of `submissions.yaml`. Any other key there is a glob of cases.
const ENTRY_KEYS: [&str; 9] = [
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
    "language",
    "entrypoint",
    "authors",
    "model_solution",
];

/// Past this many, the alternatives of a glob are not looked at one by one.
const MAX_ALTERNATIVES: usize = 256;

pub struct Submissions {
    pub all: Vec<Submission>,
    /// The model solution, or else the first accepted submission.
    pub reference: Option<Source>,
    /// The keys of `submissions.yaml` that must match some case.
    pub case_globs: Vec<Glob>,
}

struct Reader<'a> {
    package: &'a Path,
    metadata: &'a Metadata,
    languages: &'a Languages,
    notes: &'a mut Notes,
    globs: Vec<Glob>,
    case_globs: Vec<Glob>,
    model_solutions: Vec<PathBuf>,
    /// Each program's path under `submissions/`.
    names: Vec<String>,
}

pub fn read(
    package: &Path,
    metadata: &Metadata,
    languages: &Languages,
    notes: &mut Notes,
) -> Result<Submissions> {
    let root = package.join("submissions");
    let mut globs = Vec::new();
    for (key, section) in Section::read(&root.join("submissions.yaml"))?.entries() {
        globs.push(Glob::new(key.trim_end_matches('/'), section));
    }
    let folders = folders(&root, languages, notes)?;
    let mut reader = Reader {
        package,
        metadata,
        languages,
        notes,
        globs,
        case_globs: Vec::new(),
        model_solutions: Vec::new(),
        names: Vec::new(),
    };
    let mut all = Vec::new();
    for folder in folders {
        let label = file_name(&folder);
        for path in programs_in(&folder, languages)? {
            all.extend(reader.submission(&label, path)?);
        }
    }
    reader.warn_about_unused_globs();
    Ok(Submissions {
        reference: reader.reference(&all),
        case_globs: reader.case_globs,
        all,
    })
}

/// The folders in `root`. A program that lies beside them is noted as skipped.
fn folders(root: &Path, languages: &Languages, notes: &mut Notes) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for path in programs_in(root, languages)? {
        if path.is_dir() {
            folders.push(path);
        } else if !path.ends_with("submissions.yaml") {
            let shown = text::path(&path);
            notes
                .skipped
                .push(format!("{shown} is in no folder of submissions"));
        }
    }
    Ok(folders)
}

impl Reader<'_> {
    fn warn_about_unused_globs(&mut self) {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        for glob in &self.globs {
            let place = glob.section.place();
            let warnings = &mut self.notes.warnings;
            if !names.iter().any(|name| glob.covers(name)) {
                warnings.push(format!("{place} matches no submission"));
                continue;
            }
            for unused in glob.unused_alternatives(&names) {
                let unused = text::name(unused);
                warnings.push(format!("{place}: `{unused}` matches no submission"));
            }
        }
    }

    /// Among the accepted submissions, one that can be run here comes before one that cannot.
    fn reference(&self, submissions: &[Submission]) -> Option<Source> {
        let accepted = submissions
            .iter()
            .filter(|submission| submission.expectation.intent == Intent::Correct)
            .filter_map(|submission| submission.source.as_ref().ok());
        let rank = |source: &&Source| {
            let is_model = self
                .model_solutions
                .iter()
                .any(|path| path == source.path());
            (!self.has_toolchain(source.path()), !is_model)
        };
        accepted.min_by_key(rank).cloned()
    }

    fn has_toolchain(&self, program: &Path) -> bool {
        let Some((_, language)) = self.languages.of(program) else {
            return program.is_dir();
        };
        let tool = language.tool.as_deref();
        tool.is_none_or(|tool| find_on_path(tool).is_some())
    }

    /// A submission of which nothing is expected is skipped.
    fn submission(&mut self, label: &str, path: PathBuf) -> Result<Option<Submission>> {
        let name = format!("{label}/{}", file_name(&path));
        self.names.push(name.clone());
        self.notes.warnings.extend(name_warning(&path));
        let mut expectation = expectations::of_folder(label, self.metadata.is_legacy)
            .or_else(|| expectations::of_comment(label, &path));
        let mut file_set = FileSet {
            path,
            include: Some(self.package.join("include")).filter(|folder| folder.is_dir()),
            constants: self.metadata.constants.clone(),
            ..FileSet::default()
        };
        for glob in self.globs.iter().filter(|glob| glob.covers(&name)) {
            let entry = &glob.section;
            let replaces = glob.pattern == label;
            expectations::add_own_rule(&mut expectation, label, entry, replaces)?;
            for (key, section) in entry.unknown_entries(&ENTRY_KEYS) {
                let cases = Glob::new(&key, section);
                expectations::add_rule(&mut expectation, label, cases.rule()?);
                self.case_globs.push(cases);
            }
            if entry.get("model_solution").boolean()? == Some(true) {
                self.model_solutions.push(file_set.path.clone());
            }
            file_set.language = entry.get("language").text()?.or(file_set.language);
            file_set.entry = entry.get("entrypoint").text()?.or(file_set.entry);
        }
        let Some(expectation) = expectation else {
            let shown = text::path(&file_set.path);
            self.notes
                .skipped
                .push(format!("{shown} is in a folder with no known expectation"));
            return Ok(None);
        };
        let refusal = refusal(&file_set, self.metadata, self.languages);
        self.notes.warnings.extend(refusal);
        Ok(Some(Submission {
            name: text::path(&self.package.join("submissions").join(name)),
            source: Ok(Source::Files(Box::new(file_set))),
            expectation,
            student: None,
        }))
    }
}

/// Why a contest system would refuse the submission before running it.
fn refusal(file_set: &FileSet, metadata: &Metadata, languages: &Languages) -> Option<String> {
    let path = text::path(&file_set.path);
    if code_size(&file_set.path) > metadata.code_limit {
        return Some(format!(
            "{path} is over the code limit of {}, so a contest system would refuse it",
            show_size(metadata.code_limit)
        ));
    }
    let code = language_code(file_set, languages)?;
    let allowed = &metadata.languages;
    if allowed.is_empty() || allowed.iter().any(|language| language == code) {
        return None;
    }
    Some(format!(
        "{path} is in {code}, which `languages` does not allow, so a contest system would refuse it"
    ))
}

fn code_size(path: &Path) -> u64 {
    WalkDir::new(path)
        .into_iter()
        .filter_map(|entry| entry.ok()?.metadata().ok())
        .filter(|metadata| metadata.is_file())
        .map(|metadata| metadata.len())
        .sum()
}

fn language_code<'a>(file_set: &'a FileSet, languages: &'a Languages) -> Option<&'a str> {
    if let Some(code) = &file_set.language {
        return Some(code);
    }
    let (name, language) = languages.of(&file_set.path)?;
    Some(language.traits.code(name))
}

/// A key of `submissions.yaml` that is a glob, of submissions or of cases, with what is under it.
pub struct Glob {
    pattern: String,
    section: Section,
}

impl Glob {
    /// No name in a package has a blank, so those in `{a, b}` are only there to be read.
    fn new(key: &str, section: Section) -> Self {
        let mut depth = 0_usize;
        let mut pattern = String::new();
        for character in key.chars() {
            match character {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                _ if depth > 0 && character.is_whitespace() => continue,
                _ => {}
            }
            pattern.push(character);
        }
        Self { pattern, section }
    }

    fn covers(&self, name: &str) -> bool {
        text::glob_covers(&self.pattern, name)
    }

    /// The rule under a glob of cases.
    fn rule(&self) -> Result<Rule> {
        let base = Rule {
            cases: Some(self.pattern.clone()),
            ..Rule::default()
        };
        expectations::read_rule(&self.section, base)?.ok_or_else(|| self.no_case_rule())
    }

    /// A glob of cases must match some. A misspelt key or group would otherwise be a rule that
    /// always holds.
    pub fn check(&self, cases: &[Case], notes: &mut Notes) -> Result<()> {
        let names: Vec<&str> = cases.iter().map(|case| case.name.as_str()).collect();
        if !names.iter().any(|name| self.covers(name)) {
            return Err(self.no_case_rule());
        }
        let unused = self.unused_alternatives(&names);
        let unused: BTreeSet<String> = unused.into_iter().map(text::name).collect();
        if !unused.is_empty() {
            let place = self.section.place();
            let unused = Vec::from_iter(unused).join("` or `");
            let warning = format!("{place}: no case matches `{unused}`");
            notes.warnings.push(warning);
        }
        Ok(())
    }

    fn no_case_rule(&self) -> Error {
        let known = ENTRY_KEYS.join(", ");
        let expected = format!("one of {known}, or rules for cases that exist");
        self.section.expected(&expected)
    }

    /// The alternatives in braces with which it covers none of `names`. Each is probably misspelt.
    fn unused_alternatives(&self, names: &[&str]) -> Vec<&str> {
        let glob = &self.pattern;
        let mut unused = Vec::new();
        if glob.matches([',', '{']).count() > MAX_ALTERNATIVES {
            return unused;
        }
        for (open, _) in glob.match_indices('{') {
            let Some((inside, after)) = glob[open + 1..].split_once('}') else {
                break;
            };
            // Braces within braces are not looked into.
            if inside.contains('{')
                || glob[..open].matches('{').count() > glob[..open].matches('}').count()
            {
                continue;
            }
            for alternative in inside.split(',') {
                let narrowed = format!("{}{alternative}{after}", &glob[..open]);
                if !names.iter().any(|name| text::glob_covers(&narrowed, name)) {
                    unused.push(alternative);
                }
            }
        }
        unused
    }
}
