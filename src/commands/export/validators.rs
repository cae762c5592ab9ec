//! Decides how the package checks inputs and outputs, and adds the programs that do it.
//!
//! A judge runs its validators by Kattis's protocol, and has a default one that compares tokens. If
//! that default would pass just what the runner passes, the package uses it. Otherwise it gets a
//! C++ program that compares as the runner does, or the problem's own checker and interactor behind
//! a shell script that translates their protocol. Both are in `templates/`.
//!
//! The input spec becomes a validator too. If the problem has one of its own, the spec's starts that
//! on each input that it accepts. So the spec goes first, as it does here, its arguments reach no
//! other program, and DOMjudge gets the single validator that it takes.

use std::collections::BTreeMap;

use super::code::{Code, Codes};
use super::package::{Contents, Export, Package};
use super::spec::SpecValidator;
use super::{Format, names};
use crate::fs::Hashed;
use crate::judge;
use crate::model::{
    Case, Comparison, Context, JudgeCommands, Mode, PartialCredit, Problem, Protocol, Result,
    Source, Subtask, SubtaskScoring, Traits, fail, is_sample, words,
};
use crate::text::{self, file_stem};

const OUTPUT_VALIDATOR: &str = include_str!("templates/output_validator.sh");
const COMPARER: &str = include_str!("templates/compare.cpp");

pub struct Validation {
    pub output: OutputCheck,
    pub spec: Option<SpecValidator>,
    /// Whether the checker or the interactor may give an output a part of the marks.
    pub gives_partial_credit: bool,
    checker_reads_group: bool,
    validator_reads_group: bool,
}

pub enum OutputCheck {
    /// The judge's own validator, with these flags.
    Default(Vec<String>),
    /// A program that compares as the runner does, where the judge's would pass more or less.
    Comparer(Comparison),
    /// The problem's checkers and interactor, behind a script that speaks the judge's protocol.
    Wrapped,
}

impl Validation {
    /// `is_scored_in_parts` says that the settings let a case earn a part of its points.
    pub fn of(problem: &Problem, codes: &Codes<'_>, is_scored_in_parts: bool) -> Result<Self> {
        let check = &problem.check;
        let mut checkers = check.checkers.iter().map(|source| &codes[source]);
        let interactor = check.interactor.iter().map(|source| &codes[source]);
        let mut judges = checkers.clone().chain(interactor);
        let mut validators = problem.validators.iter();
        // An old testlib.h has its checkers take `--group` for the name of a report file.
        let reads_group = |code: &Code| code.mentions("checker.setGroup") && code.uses("group()");
        Ok(Self {
            output: output_check(problem),
            spec: SpecValidator::of(problem)?,
            gives_partial_credit: judges
                .any(|code| is_scored_in_parts || may_score(code, check.protocol)),
            checker_reads_group: check.protocol == Protocol::Testlib && checkers.any(reads_group),
            validator_reads_group: validators.any(|one| codes[&one.source].mentions("_TESTLIB_H_")),
        })
    }

    pub fn input_arguments(&self, case: &Case) -> Vec<String> {
        let mut arguments = self.own_input_arguments(case);
        for (_, argument) in self.spec_groups(case) {
            arguments.push(argument.clone());
        }
        arguments
    }

    /// The name and the argument of each of the spec's groups that `case` is in.
    pub fn spec_groups(&self, case: &Case) -> Vec<(&str, &String)> {
        let groups = self.spec.as_ref().map(|spec| spec.groups_of(case));
        groups.unwrap_or_default()
    }

    /// The arguments of the problem's own validator.
    pub fn own_input_arguments(&self, case: &Case) -> Vec<String> {
        let Some(options) = &case.options else {
            return Vec::new();
        };
        let mut arguments = options.validator_args.get("").cloned().unwrap_or_default();
        if let Some(group) = &options.group
            && self.validator_reads_group
            && !arguments.iter().any(|word| word == "--group")
        {
            arguments.extend(["--group".to_owned(), group.clone()]);
        }
        arguments
    }

    /// The wrapper's arguments for a group, which `output_validator.sh` explains.
    pub fn wrapper_arguments(&self, scoring: SubtaskScoring) -> Vec<String> {
        let takes_partial = self.gives_partial_credit && scoring != SubtaskScoring::All;
        Vec::from_iter(takes_partial.then(|| "partial".to_owned()))
    }

    /// The wrapper's `cases.txt`, if the checker needs to know more of a case than its files.
    ///
    /// Arguments cannot carry that. DOMjudge 8 and 9 pass the same ones for every case, and none to
    /// an interactor. So the wrapper knows a case by the checksum of its input.
    fn case_table(&self, problem: &Problem) -> Result<Option<String>> {
        let has_own_points =
            self.gives_partial_credit && problem.rules.partial_credit == PartialCredit::AsAwarded;
        if !has_own_points && !self.checker_reads_group {
            return Ok(None);
        }
        let mut rows: BTreeMap<String, (&Case, String)> = BTreeMap::new();
        // A sample that counts towards a group is listed twice, and the group knows its worth.
        let mut cases: Vec<&Case> = problem.cases.iter().collect();
        cases.sort_by_key(|case| is_sample(&case.name));
        let judged = cases.len();
        cases.extend(problem.counterexamples.iter().map(|example| &example.case));
        for (index, case) in cases.into_iter().enumerate() {
            let mut full = problem.check.full_points;
            if has_own_points {
                full = worth(problem, case);
            }
            let options = case.options.as_ref().filter(|_| self.checker_reads_group);
            let group = options.and_then(|options| options.group.as_deref());
            let row = format!("{full} {}", group.unwrap_or_default());
            let input = judge::open(&case.input, problem.normalize)?;
            let checksum = Hashed::all_of(input).cannot_at("read", &case.input)?;
            let (first, known) = rows.entry(checksum.sha256()).or_insert((case, row.clone()));
            if *known != row && first.input != case.input && index < judged {
                fail!(
                    "{} and {} have the same input but differ in group or points, which the package's checker cannot tell; change or remove one",
                    first.name,
                    case.name
                );
            }
        }
        let line = |(checksum, (_, row))| format!("{checksum} {row}\n");
        Ok(Some(rows.into_iter().map(line).collect()))
    }
}

fn output_check(problem: &Problem) -> OutputCheck {
    if !problem.check.needs_answer() {
        return OutputCheck::Wrapped;
    }
    let comparison = problem.check.comparison;
    // The judge's validator knows nothing of lines, and applies a tolerance to integers too.
    if matches!(comparison.mode, Mode::Lines | Mode::Trimmed) || comparison.tolerance.is_some() {
        return OutputCheck::Comparer(comparison);
    }
    let mut flags = Vec::new();
    if !comparison.ignore_case {
        flags.push("case_sensitive".to_owned());
    }
    if comparison.mode == Mode::Exact {
        flags.push("space_change_sensitive".to_owned());
    }
    OutputCheck::Default(flags)
}

/// Whether the code looks able to give partial credit. That matters only where the settings do not
/// call for any, and a miss passes nothing wrongly: partial credit is then a wrong answer.
fn may_score(code: &Code, protocol: Protocol) -> bool {
    let signs: &[&str] = match protocol {
        Protocol::Cms => return true,
        Protocol::Kattis => &["score.txt", "score_multiplier.txt"],
        Protocol::Testlib => &[
            "quitp",
            "_pc(",
            "_points,",
            "\"points ",
            "'points ",
            "partially correct",
        ],
    };
    signs.iter().any(|sign| code.uses(sign))
}

/// The points that a case earns by itself. In a group that is scored as a whole, there are none.
fn worth(problem: &Problem, case: &Case) -> f64 {
    let holds = |subtask: &Subtask, case: &Case| text::is_under(&case.name, &subtask.name);
    let mut subtasks = problem.subtasks.iter();
    match subtasks.find(|subtask| holds(subtask, case)) {
        Some(subtask) if subtask.scoring == SubtaskScoring::Each => {
            let cases = problem.cases.iter().filter(|other| holds(subtask, other));
            subtask.points / cases.count() as f64
        }
        _ => 0.0,
    }
}

/// With `passes_on_end`, the solution is told when the interactor closes its output.
pub fn add(export: &Export<'_>, passes_on_end: bool, package: &mut Package) -> Result<()> {
    let destination = match export.format {
        Format::Kattis2023 => "output_validator/judge",
        Format::Kattis2025 => "output_validator",
        Format::Domjudge => "output_validators/judge",
    };
    match &export.validation.output {
        OutputCheck::Default(_) => {}
        OutputCheck::Comparer(comparison) => {
            package.add_bytes(format!("{destination}/compare.cpp"), comparer(comparison));
        }
        OutputCheck::Wrapped => add_wrapped(export, destination, passes_on_end, package)?,
    }
    add_input_validators(export, package)
}

fn comparer(comparison: &Comparison) -> String {
    let mode = match comparison.mode {
        Mode::Lines => "lines",
        Mode::Trimmed => "trimmed",
        Mode::Exact => "exact",
        Mode::Tokens | Mode::Contains => "tokens",
    };
    let tolerance = comparison.tolerance;
    let absolute = tolerance.map_or(0.0, |tolerance| tolerance.absolute);
    let relative = tolerance.map_or(0.0, |tolerance| tolerance.relative);
    COMPARER
        .replace("@MODE@", mode)
        .replace("@IGNORE_CASE@", &comparison.ignore_case.to_string())
        .replace("@HAS_TOLERANCE@", &tolerance.is_some().to_string())
        .replace("@ABSOLUTE@", &format!("{absolute:e}"))
        .replace("@RELATIVE@", &format!("{relative:e}"))
}

fn add_wrapped(
    export: &Export<'_>,
    destination: &str,
    passes_on_end: bool,
    package: &mut Package,
) -> Result<()> {
    let check = &export.problem.check;
    let protocol = match check.protocol {
        Protocol::Testlib => "testlib",
        Protocol::Kattis => "kattis",
        Protocol::Cms => "cms",
    };
    if check.checkers.len() > 1 {
        fail!("{} has several checkers; keep one", export.problem.name);
    }
    let mut folder = ValidatorFolder::new(export);
    let mut settings = format!("protocol={protocol}\nfull={}\n", check.full_points);
    settings.push_str(&format!("passes_on_end={passes_on_end}\n"));
    if let Some(table) = export.validation.case_table(export.problem)? {
        let table = Contents::Bytes(table.into());
        folder.files.insert("cases.txt".to_owned(), table);
    }
    for (role, source) in [
        ("interactor", check.interactor.as_ref()),
        ("checker", check.checkers.first()),
    ] {
        settings.push_str(&format!("has_{role}={}\n", source.is_some()));
        if let Some(source) = source {
            let command = folder.add(role, source, &mut package.warnings)?;
            settings.push_str(&format!("{role}() {{ exec {command} \"$@\"; }}\n"));
        }
    }
    let run = OUTPUT_VALIDATOR.replace("@SETTINGS@\n", &settings);
    folder.finish(destination, run, package);
    Ok(())
}

fn add_input_validators(export: &Export<'_>, package: &mut Package) -> Result<()> {
    let mut validators = &export.problem.validators[..];
    let spec = export.validation.spec.as_ref();
    if validators.is_empty() {
        if let Some(spec) = spec {
            // A judge builds a lone source by itself, with no script.
            for (name, contents) in spec_files(spec)? {
                let path = format!("input_validators/input_spec/{name}");
                package.files.insert(path, contents);
            }
        } else if export.format.is_kattis() {
            let warning = "there is no input.spec or validator, so the one that the format requires accepts every input; have `runner spec` propose a spec, or set `validator`";
            package.warnings.push(warning.to_owned());
            let run = "#!/bin/sh\n# The problem has no validator of its own.\nexit 42\n";
            add_script("input_validators/any", run, export, package);
        }
    }
    if validators.len() > 1 && export.format == Format::Domjudge {
        let loss = "DOMjudge takes one input validator, so only the first is kept";
        package.losses.push(loss.to_owned());
        validators = &validators[..1];
    }
    let stems = validators.iter().map(|one| file_stem(one.source.path()));
    let stems: Vec<String> = stems.collect();
    let names = names::in_order(stems.iter().map(String::as_str));
    for (name, validator) in names.iter().zip(validators) {
        let mut folder = ValidatorFolder::new(export);
        let mut command = String::new();
        if let Some(spec) = spec {
            command = folder.add_spec(spec)? + " ";
        }
        command += &folder.add("validator", &validator.source, &mut package.warnings)?;
        let valid = validator.valid_statuses.iter().map(i32::to_string);
        let valid = valid.collect::<Vec<String>>().join(" | ");
        let run = format!(
            "#!/bin/sh\n\
             # A judge takes an input for valid only if this exits with 42.\n\
             here=$(dirname \"$0\")\n\
             {command} \"$@\"\n\
             case $? in\n    {valid}) exit 42 ;;\n    *) exit 43 ;;\nesac\n"
        );
        folder.finish(&format!("input_validators/{name}"), run, package);
    }
    Ok(())
}

/// Adds a program that is only a shell script.
pub fn add_script(destination: &str, run: &str, export: &Export<'_>, package: &mut Package) {
    ValidatorFolder::new(export).finish(destination, run.to_owned(), package);
}

/// The spec's validator, and the text that its messages point to.
fn spec_files(validator: &SpecValidator) -> Result<[(String, Contents); 2]> {
    let text = validator.spec.source.text.replace("\r\n", "\n");
    let files = [
        ("input_spec.cpp", validator.source()?),
        (Problem::SPEC_FILE, text),
    ];
    Ok(files.map(|(name, text)| (name.to_owned(), Contents::Bytes(text.into()))))
}

/// A folder that holds some programs side by side, since DOMjudge keeps no folder within it.
struct ValidatorFolder<'a> {
    export: &'a Export<'a>,
    files: BTreeMap<String, Contents>,
    /// The commands of its `build` script.
    builds: Vec<String>,
}

impl<'a> ValidatorFolder<'a> {
    fn new(export: &'a Export<'a>) -> Self {
        Self {
            export,
            files: BTreeMap::new(),
            builds: Vec::new(),
        }
    }

    /// Returns the command that validates by the spec, and then runs the command that follows it.
    fn add_spec(&mut self, spec: &SpecValidator) -> Result<String> {
        self.files.extend(spec_files(spec)?);
        let build = "c++ -O2 -DRUNS_VALIDATOR -o input_spec.bin input_spec.cpp";
        self.builds.push(build.to_owned());
        Ok("\"$here/input_spec.bin\"".to_owned())
    }

    /// Returns the command that runs the program, where `$here` is the folder.
    fn add(&mut self, role: &str, source: &Source, warnings: &mut Vec<String>) -> Result<String> {
        let code = &self.export.codes[source];
        let shown = text::path(source.path());
        let includes_testlib = code.uses("<testlib.h>") || code.uses("testlib.h\"");
        if includes_testlib && !code.mentions("_TESTLIB_H_") {
            fail!("the {role} {shown} needs testlib.h, which a judge lacks; put a copy beside it");
        }
        for (name, bytes) in &code.files {
            let contents = match code.language {
                None => Contents::Script(bytes.clone()),
                Some(_) => Contents::Bytes(bytes.clone()),
            };
            let other = self.files.insert(name.clone(), contents.clone());
            if name == "build" || name == "run" || other.is_some_and(|other| other != contents) {
                fail!("the {role} {shown} has a file {name}, and that name is taken; rename it");
            }
        }
        let Some((build, run)) = self.commands(role, code) else {
            fail!(
                "a judge cannot build the {role} {shown}; write it in C, C++, Python 3, Rust, Go, Java or JavaScript, or as a script that starts with #!"
            );
        };
        if let Some(language) = code.language.as_deref()
            && on_judge(language).is_some_and(|commands| !commands.is_always_installed)
        {
            warnings.push(format!(
                "the {role} {shown} is in {language}, so it works only on a judge that has that toolchain"
            ));
        }
        self.builds.extend(build);
        Ok(run)
    }

    /// The command that builds a program, if it needs one, and the one that runs it.
    fn commands(&self, role: &str, code: &Code) -> Option<(Option<String>, String)> {
        let main = &code.main;
        let Some(language) = code.language.as_deref() else {
            // DOMjudge makes no file executable but `build` and `run`.
            let build = format!("[ -x {main} ] || chmod +x {main}");
            return code
                .is_script()
                .then(|| (Some(build), format!("\"$here/{main}\"")));
        };
        let sources = [std::slice::from_ref(main), &code.libraries]
            .concat()
            .join(" ");
        let flags = self.flags(language);
        let fill = |command: &String| {
            command
                .replace("{binary}", &format!("{role}.bin"))
                .replace(
                    "{class}",
                    &text::shell_word(code.class.as_deref().unwrap_or_default()),
                )
                .replace("{main}", main)
                .replace("{sources}", &sources)
                .replace("{flags}", &flags)
        };
        let commands = on_judge(language)?;
        Some((commands.build.as_ref().map(fill), fill(&commands.run)))
    }

    /// The language's flags, less those that name folders of this machine.
    fn flags(&self, language: &str) -> String {
        let languages = &self.export.problem.rules.toolchain.languages;
        let language = languages.named(language);
        let mut flags = Vec::new();
        for flag in language.map_or(&[][..], |(_, language)| words(&language.flags)) {
            let is_for_folder = ["-I", "-L", "-isystem", "-iquote"].contains(&flag.as_str());
            if !is_for_folder && !flag.contains(['/', '\\']) {
                flags.push(text::shell_word(flag));
            }
        }
        flags.join(" ")
    }

    fn finish(mut self, destination: &str, run: String, package: &mut Package) {
        // Without a `build`, problemtools passes over `run` and starts some source by itself.
        let mut build = "#!/bin/sh\nset -e\n".to_owned();
        build.extend(self.builds.iter().map(|command| format!("{command}\n")));
        let build = Contents::Script(build.into());
        self.files.insert("build".to_owned(), build);
        let run = Contents::Script(run.into());
        self.files.insert("run".to_owned(), run);
        for (name, contents) in self.files {
            package
                .files
                .insert(format!("{destination}/{name}"), contents);
        }
    }
}

fn on_judge(language: &str) -> Option<&'static JudgeCommands> {
    Traits::of(language)?.on_judge.as_ref()
}
