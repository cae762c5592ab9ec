//! The package's validators: the problem's own programs, with scripts that build and call them.

use std::collections::BTreeMap;
use std::path::Path;

use super::validation::OutputCheck;
use super::{Code, Contents, Format, Package, Plan, names};
use crate::model::{Comparison, Mode, Protocol, Result, Source, fail, words};
use crate::text::{self, file_stem};

const OUTPUT_VALIDATOR: &str = include_str!("templates/output_validator.sh");
const COMPARER: &str = include_str!("templates/compare.cpp");
/// A script may count on a judge to have the tools of these languages.
const PROMISED: [&str; 3] = ["c", "cpp", "python"];

pub fn add(plan: &Plan<'_>, package: &mut Package) -> Result<()> {
    let place = match plan.format {
        Format::Kattis => "output_validator",
        Format::Domjudge => "output_validators/judge",
    };
    match &plan.validation.output {
        OutputCheck::Default(_) => {}
        OutputCheck::Comparer(comparison) => {
            package.add_bytes(format!("{place}/compare.cpp"), comparer(comparison));
        }
        OutputCheck::Wrapped => add_wrapped(plan, place, package)?,
    }
    add_input_validators(plan, package)
}

fn comparer(comparison: &Comparison) -> String {
    let mode = match comparison.mode {
        Mode::Lines => "lines",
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

fn add_wrapped(plan: &Plan<'_>, place: &str, package: &mut Package) -> Result<()> {
    let check = &plan.problem.check;
    let protocol = match check.protocol {
        Protocol::Testlib => "testlib",
        Protocol::Kattis => "kattis",
        Protocol::Cms => "cms",
    };
    if check.checkers.len() > 1 {
        fail!("{} has several checkers; keep one", plan.problem.name);
    }
    let mut folder = Folder::new(plan);
    let mut settings = format!("protocol={protocol}\nfull={}\n", check.full_points);
    for (role, source) in [
        ("interactor", check.interactor.as_ref()),
        ("checker", check.checkers.first()),
    ] {
        settings.push_str(&format!("has_{role}={}\n", source.is_some()));
        if let Some(source) = source {
            let command = folder.add(role, source, &mut package.warnings)?;
            settings.push_str(&format!("{role}() {{ {command} \"$@\"; }}\n"));
        }
    }
    let run = OUTPUT_VALIDATOR.replace("@SETTINGS@\n", &settings);
    folder.finish(place, run, package);
    Ok(())
}

fn add_input_validators(plan: &Plan<'_>, package: &mut Package) -> Result<()> {
    let mut validators = &plan.problem.validators[..];
    if validators.is_empty() && plan.format == Format::Kattis {
        let warning = "there is no validator, and the format requires one; set `validator`";
        package.warnings.push(warning.to_owned());
    }
    if validators.len() > 1 && plan.format == Format::Domjudge {
        let loss = "DOMjudge takes one input validator, so only the first is kept";
        package.losses.push(loss.to_owned());
        validators = &validators[..1];
    }
    let stems = validators.iter().map(|one| file_stem(one.source.path()));
    let stems: Vec<String> = stems.collect();
    let names = names::in_order(stems.iter().map(String::as_str));
    for (name, validator) in names.iter().zip(validators) {
        let mut folder = Folder::new(plan);
        let command = folder.add("validator", &validator.source, &mut package.warnings)?;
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

/// A folder that holds some programs side by side, since DOMjudge keeps no folder within it.
struct Folder<'a> {
    plan: &'a Plan<'a>,
    files: BTreeMap<String, Contents>,
    /// The commands of its `build` script.
    builds: Vec<String>,
}

impl<'a> Folder<'a> {
    fn new(plan: &'a Plan<'a>) -> Self {
        Self {
            plan,
            files: BTreeMap::new(),
            builds: Vec::new(),
        }
    }

    /// Returns the command that runs the program, where `$here` is the folder.
    fn add(&mut self, role: &str, source: &Source, warnings: &mut Vec<String>) -> Result<String> {
        let code = &self.plan.codes[source];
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
            && !PROMISED.contains(&language)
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
        let binary = format!("{role}.bin");
        let build = match language {
            "c" => format!("cc {flags} -I. -o {binary} {sources} -lm -pthread"),
            "cpp" => format!("c++ {flags} -I. -o {binary} {sources}"),
            "rust" => format!("rustc {flags} --crate-name main -o {binary} {main}"),
            "go" => format!("GOCACHE=\"$PWD/.cache\" go build -o {binary} {sources}"),
            "python" => return Some((None, format!("python3 -B \"$here/{main}\""))),
            "javascript" => return Some((None, format!("node \"$here/{main}\""))),
            "java" => {
                let build = format!("javac -encoding UTF-8 -d . {sources}");
                let class = file_stem(Path::new(main));
                return Some((Some(build), format!("java -cp \"$here\" {class}")));
            }
            _ => return None,
        };
        Some((Some(build), format!("\"$here/{binary}\"")))
    }

    /// The language's flags, less those that name folders of this machine.
    fn flags(&self, language: &str) -> String {
        let languages = &self.plan.problem.rules.toolchain.languages;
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

    fn finish(mut self, place: &str, run: String, package: &mut Package) {
        if !self.builds.is_empty() {
            let build = format!("#!/bin/sh\nset -e\n{}\n", self.builds.join("\n"));
            let build = Contents::Script(build.into());
            self.files.insert("build".to_owned(), build);
        }
        let run = Contents::Script(run.into());
        self.files.insert("run".to_owned(), run);
        for (name, contents) in self.files {
            package.files.insert(format!("{place}/{name}"), contents);
        }
    }
}
