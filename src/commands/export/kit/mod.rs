//! Lays a problem out as a kit, with which students run the samples.
//!
//! A kit is a repository with one problem and no solution. Nothing gets into it by lying in some
//! folder: it takes the samples' own files, the files that a checker, an interactor or a driver is
//! built from, and the [`settings`] that are listed there. Each file keeps its path from the root,
//! so that programs find what they include.

mod settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::package::{Contents, Package};
use crate::build::driver_headers;
use crate::engine::{BuildRequest, Engine};
use crate::exec::system::{self, RealPath};
use crate::formats::{Config, Repository, Settings, without_parent_steps};
use crate::fs::file::{self, MAX_SOURCE_BYTES};
use crate::model::{Case, Context, NewCases, Origin, Problem, Result, Source, fail, is_sample};
use crate::text;

pub struct Kit {
    /// The real path of the teacher's repository.
    root: PathBuf,
    /// The same folder, as the problem's paths spell it.
    typed_root: PathBuf,
    /// The real paths of the files and folders that no program may take along, and what each is.
    secrets: Vec<(PathBuf, &'static str)>,
}

impl Kit {
    /// Refuses what can be told before anything is run, and drops the problem's hidden cases.
    pub fn plan(root: &Path, problem: &mut Problem, flags: &Settings) -> Result<Self> {
        let name = problem.name.clone();
        let cases = root.join("cases").join(&name);
        if !matches!(&problem.new_cases, NewCases::Folder(folder) if *folder == cases) {
            fail!(
                "{name} is a package or a contest's folder, and a kit is made only from a repository; move the problem to cases/ and problems/"
            );
        }
        let has_limit = flags.time_limit.is_some() || flags.memory_limit.is_some();
        if has_limit || flags.output_limit.is_some() || flags.changes_check() {
            fail!("a kit takes no limits or checks from flags; set them in runner.toml");
        }
        let kit = Self {
            root: root.real_path().cannot_at("read", root)?,
            typed_root: root.to_owned(),
            secrets: secrets(root, problem)?,
        };
        problem.retain_cases(|case| is_sample(&case.name));
        if problem.cases.is_empty() {
            fail!("{name} has no samples; add cases/{name}/sample/1.in and 1.out");
        }
        // Where every sample is generated, there is no such folder.
        let samples = cases.join("sample");
        if samples.exists() {
            for entry in WalkDir::new(&samples).follow_root_links(false) {
                let entry = entry.cannot_at("read", &samples)?;
                if entry.path().is_symlink() {
                    return refuse_link(entry.path());
                }
            }
        }
        Ok(kit)
    }

    /// The kit's files, and a summary for the teacher. The samples must have been made.
    pub fn lay_out(&self, engine: &Engine, problem: &Problem) -> Result<(Package, String)> {
        let mut package = Package::default();
        for case in &problem.cases {
            add_sample(problem, case, &mut package)?;
        }
        let mut programs = BTreeSet::new();
        for path in program_files(engine, problem)? {
            let name = self.place_of(&path)?;
            add_file(name.clone(), &path, &mut package)?;
            programs.insert(name);
        }
        settings::add(self, problem, &mut package)?;
        package.add_bytes("README.md".to_owned(), readme(problem));
        // A package holds only files, and the student's program needs this folder.
        package.add_bytes("problems/.gitkeep".to_owned(), "");

        let mut summary = text::count(problem.cases.len(), "sample");
        if !programs.is_empty() {
            let list = Vec::from_iter(programs).join(", ");
            summary +=
                &format!("\nnote: judging needs these files, so students can read them: {list}");
        }
        Ok((package, summary))
    }

    /// Where a file of a checker, an interactor or a driver goes, if students may have it.
    fn place_of(&self, path: &Path) -> Result<String> {
        let shown = text::path(path);
        let real = path.real_path().cannot_at("read", path)?;
        let mut secrets = self.secrets.iter();
        if let Some((_, what)) = secrets.find(|(secret, _)| real.starts_with(secret)) {
            fail!(
                "{shown} is {what}, so a kit cannot hold it; make the checker, the interactor and the drivers do without it"
            );
        }
        let folder = without_parent_steps(path.parent().unwrap_or(path));
        let path = folder.join(path.file_name().unwrap_or_default());
        let relative = path.strip_prefix(&self.typed_root);
        let Ok(relative) = relative.or(path.strip_prefix(&self.root)) else {
            fail!("{shown} lies outside the repository, so a kit cannot hold it; move it inside");
        };
        if real != self.root.join(relative) {
            return refuse_link(&path);
        }
        Ok(text::name(relative))
    }
}

fn refuse_link<T>(path: &Path) -> Result<T> {
    fail!(
        "{} is reached through a link, which may lead to a secret; put a copy in the link's place",
        text::path(path)
    )
}

/// The problem must still have its hidden cases, since those name their generators.
fn secrets(root: &Path, problem: &Problem) -> Result<Vec<(PathBuf, &'static str)>> {
    let repository = Repository::at(root)?;
    let mut secrets = vec![
        (root.join("cases"), "among the cases"),
        (root.join(Config::FILE), "the settings"),
    ];
    // A checker may be shared, and so may reach another problem's solution.
    for name in repository.problem_names()? {
        let folder = repository.problem_folder(&name);
        secrets.push((folder.join("submissions"), "a submission"));
        if let Some(solution) = repository.solution(&name)? {
            secrets.extend(
                solution
                    .source
                    .map(|source| (code_of(&source), "a solution")),
            );
        }
        let other = repository
            .config
            .problem(&name, Some(&name), &Settings::default())?;
        secrets.extend(
            other
                .reference
                .map(|source| (code_of(&source), "a reference")),
        );
    }
    for validator in &problem.validators {
        secrets.push((code_of(&validator.source), "the validator"));
    }
    secrets.extend(
        problem
            .input_spec
            .clone()
            .map(|spec| (spec, "the input spec")),
    );
    for recipe in problem.cases.iter().filter_map(|case| case.recipe.as_ref()) {
        if let Origin::Generator(call) = &recipe.input {
            secrets.push((code_of(&call.source), "a generator"));
        }
    }
    let real = |(path, what): (PathBuf, _)| Some((path.real_path().ok()?, what));
    Ok(secrets.into_iter().filter_map(real).collect())
}

/// A crate's folder may be the problem's own, in which the checker lies too.
fn code_of(source: &Source) -> PathBuf {
    match source {
        Source::Cargo(folder) if folder.is_dir() => folder.join("src"),
        _ => source.path().to_owned(),
    }
}

/// The checker, the interactor and the drivers, with the files that they include or import.
fn program_files(engine: &Engine, problem: &Problem) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let requests = BuildRequest::for_judging(problem);
    let programs = engine.build(&requests);
    for request in requests {
        let Source::File(path) = request.source else {
            fail!(
                "{} is a folder or a crate, which may hold more than students should see; make the checker or interactor one source, which may include or import others",
                text::path(request.source.path())
            );
        };
        let program = programs.require("checker or interactor", request)?;
        files.push(path.clone());
        files.extend(
            program
                .dependencies
                .iter()
                .filter(|file| file.is_file())
                .cloned(),
        );
    }
    for driver in &problem.drivers {
        files.push(driver.clone());
        files.extend(driver_headers(driver, &problem.rules.toolchain)?);
    }
    Ok(files)
}

fn add_sample(problem: &Problem, case: &Case, package: &mut Package) -> Result<()> {
    let stem = format!("cases/{}/{}", problem.name, case.name);
    // The bytes stay as they are, since the kit has the problem's `normalize`.
    package.add_copy(format!("{stem}.in"), &case.input, false);
    if let Some(answer) = &case.answer {
        package.add_copy(format!("{stem}.out"), answer, false);
    } else if problem.check.needs_answer() {
        fail!("{} has no expected output; add it", text::path(&case.input));
    }
    let Some(options) = &case.options else {
        return Ok(());
    };
    if !options.args.is_empty() {
        let line = shlex::try_join(options.args.iter().map(String::as_str));
        let line = line.cannot_at("quote the arguments of", &case.input)?;
        package.add_bytes(format!("{stem}.args"), line + "\n");
    }
    if options.status != 0 {
        package.add_bytes(format!("{stem}.status"), format!("{}\n", options.status));
    }
    let Some(folder) = &options.files else {
        return Ok(());
    };
    for entry in WalkDir::new(folder).min_depth(1) {
        let entry = entry.cannot_at("read", folder)?;
        let path = entry.path();
        if !path.is_dir() {
            let name = format!("{stem}.files/{}", text::name(entry.relative_path()));
            add_file(name, path, package)?;
        } else if path
            .read_dir()
            .is_ok_and(|mut inner| inner.next().is_none())
        {
            let shown = text::path(path);
            fail!("{shown} is an empty folder, which a kit does not keep; put a file in it");
        }
    }
    Ok(())
}

/// A file that is executable stays so.
fn add_file(name: String, path: &Path, package: &mut Package) -> Result<()> {
    if !path.is_file() {
        fail!("{} is not a regular file; remove it", text::path(path));
    }
    if system::is_executable(path) {
        let bytes = file::read(path, MAX_SOURCE_BYTES)?;
        package.files.insert(name, Contents::Script(bytes));
    } else {
        package.add_copy(name, path, false);
    }
    Ok(())
}

fn readme(problem: &Problem) -> String {
    let name = &problem.name;
    let languages = &problem.rules.toolchain.languages;
    let mut choices = Vec::new();
    for (language_name, language) in languages.iter() {
        let is_it = |driver: &PathBuf| language.matches_extension_of(driver);
        let has_driver = problem.drivers.is_empty() || problem.drivers.iter().any(is_it);
        if has_driver && problem.allows(language_name) {
            let extension = language.extensions().next().unwrap_or_default();
            choices.push(format!("   - `problems/{name}.{extension}`\n"));
        }
    }
    choices.sort();
    let choices = choices.concat();
    format!(
        "# {name}\n\n\
         1. Save your program as one of these files:\n\
         {choices}\
         2. Type `runner` in this folder. It runs your program on the samples in `cases/{name}/sample/`.\n\
         3. Hand in that same file. It may also be graded on cases that are not here.\n"
    )
}
