//! Builds one [`Unit`] with its language's commands, through the cache.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::cache::Entry;
use super::command::{Placeholders, Word};
use super::toolchain::{self, Tool};
use super::unit::Unit;
use super::{Builder, Built, Digest, Program, ProgramKind, depfile, fault, precompile};
use crate::exec::sandbox::{Role, Sandbox};
use crate::exec::{Exit, Spec, Stop, Worker};
use crate::model::units::{GIB, MIB, show_size, show_time};
use crate::model::{Context, Result, Toolchain, fail, is_header, words};
use crate::text;

const MEMORY: u64 = 4 * GIB;
/// On standard output, because a file would keep only the rule of the last of several sources.
pub const LIST_HEADERS: [&str; 3] = ["-MD", "-MF", "-"];
const BINARY: &str = "program.bin";

/// One unit's build, with its tools found.
struct Job<'a> {
    builder: &'a Builder,
    toolchain: &'a Toolchain,
    unit: &'a Unit,
    part: ProgramKind,
    /// The programs that its commands call, by the word that names them.
    tools: Vec<(&'a str, Tool)>,
    flags: Vec<String>,
}

pub fn build(
    builder: &Builder,
    unit: &Unit,
    part: ProgramKind,
    toolchain: &Toolchain,
    worker: &mut Worker,
) -> Result<Built> {
    let language = &unit.language;
    let first_words = [&language.compile, &language.run]
        .into_iter()
        .filter_map(|command| words(command).first());
    let mut tools = Vec::new();
    for word in first_words {
        let name = if word == "{tool}" {
            language.tool.as_deref().unwrap_or(word)
        } else {
            word
        };
        if !name.contains('{') {
            let Some(tool) = builder.toolchains.find(name, language, worker)? else {
                let mend = language
                    .install
                    .as_deref()
                    .unwrap_or("install it, or change the language's commands");
                return Ok(Built::Unsupported(format!(
                    "{} needs `{name}`, which was not found: {mend}",
                    text::path(&unit.origin)
                )));
            };
            tools.push((word.as_str(), tool));
        }
    }
    let debug_flags = if builder.debugs(part) {
        words(&language.debug_flags)
    } else {
        &[]
    };
    let job = Job {
        builder,
        toolchain,
        unit,
        part,
        tools,
        flags: [words(&language.flags), debug_flags].concat(),
    };
    let key = job.key();
    let is_fresh = |entry: &Entry| {
        depfile::digest(job.folder(&entry.slot), &entry.dependencies) == entry.digest
            && (entry.failure.is_some()
                || !unit.uses("{binary}")
                || entry.slot.join(BINARY).is_file())
    };
    let entry = builder
        .cache
        .find(&key)
        .filter(is_fresh)
        .map_or_else(|| job.compile(&key, worker), Ok)?;
    Ok(entry
        .failure
        .clone()
        .map_or_else(|| job.program(&entry).ready(), Built::Failed))
}

impl Job<'_> {
    fn key(&self) -> Digest {
        let (language, mut key) = (&self.unit.language, Digest::default());
        // A failure is kept too, and may be due to what this release's sandbox allows.
        let sandbox = self
            .builder
            .secrets_for(self.part)
            .map(|_| (&language.sandbox_read, env!("CARGO_PKG_VERSION")));
        key.add(format!(
            "{:?}",
            (
                &language.compile,
                &language.compile_env,
                &self.flags,
                search_paths(),
                sandbox
            )
        ));
        key.add(format!(
            "{:?}",
            (
                &self.unit.sources,
                &self.unit.main,
                self.unit.in_place.is_some()
            )
        ));
        self.tools
            .iter()
            .for_each(|(_, tool)| _ = key.add(&tool.identity));
        self.unit
            .files
            .iter()
            .for_each(|(name, contents)| _ = key.add_path(name).add(contents));
        // Debug information names the folder.
        if let Some(folder) = self
            .unit
            .in_place
            .as_ref()
            .filter(|_| self.builder.debugs(self.part))
        {
            key.add_path(folder);
        }
        key
    }

    fn folder<'a>(&'a self, slot: &'a Path) -> &'a Path {
        self.unit.in_place.as_deref().unwrap_or(slot)
    }

    fn placeholders(&self, slot: &Path) -> Placeholders {
        let mut values = Placeholders::default();
        values.set("{dir}", slot);
        values.set("{binary}", slot.join(BINARY));
        values.set("{class}", &self.unit.class);
        values.set_list("{flags}", &self.flags);
        if let Some((_, tool)) = self.tools.iter().find(|(word, _)| *word == "{tool}") {
            values.set("{tool}", &tool.path);
        }
        values
    }

    fn command(&self, template: &[String], values: &Placeholders) -> Vec<OsString> {
        let mut command = values.command(template);
        if let Some((_, tool)) = self
            .tools
            .iter()
            .find(|(word, _)| template.first().is_some_and(|first| first == word))
        {
            command[0] = tool.path.clone().into();
        }
        command
    }

    /// What the sandbox lets it read, if it is sandboxed.
    fn readable(&self, more: impl IntoIterator<Item = PathBuf>) -> Option<Vec<OsString>> {
        let homes = self
            .tools
            .iter()
            .flat_map(|(_, tool)| toolchain::homes(&tool.path));
        let granted = self.unit.language.sandbox_read.iter().flatten().cloned();
        // Only the file itself: cases may lie beside it.
        let source = self
            .unit
            .in_place
            .as_ref()
            .map(|_| self.unit.origin.clone());
        Some(
            self.builder
                .secrets_for(self.part)?
                .readable(homes.chain(granted).chain(source).chain(more)),
        )
    }

    fn compile(&self, key: &Digest, worker: &mut Worker) -> Result<Entry> {
        let (unit, started) = (self.unit, SystemTime::now());
        let slot = self.builder.cache.new_slot(key)?;
        if unit.in_place.is_none() {
            unit.files
                .iter()
                .try_for_each(|(name, contents)| stage(&slot.path().join(name), contents))?;
        }
        let folder = self.folder(slot.path()).to_owned();
        let mut dependencies: Vec<PathBuf> = depfile::quoted_includes(&folder, &unit.main)
            .into_iter()
            .collect();
        // A flag may be a file, such as a grader's object to link with.
        let named = self
            .flags
            .iter()
            .chain(words(&unit.language.compile))
            .map(PathBuf::from);
        dependencies.extend(named.filter(|file| folder.join(file).is_file()));
        let (mut failure, mut is_lasting) = (None, true);
        if !words(&unit.language.compile).is_empty() {
            let spec = self.compiler(slot.path(), worker)?;
            let (run, output) = worker.output(&spec, b"")?;
            let (rules, output) = match unit.uses("{list_headers}") {
                true => (output, Vec::new()),
                false => (
                    fs::read(worker.scratch.path().join("build/depfile")).unwrap_or_default(),
                    output,
                ),
            };
            dependencies.extend(depfile::parse(&rules));
            let message = String::from_utf8_lossy(&output).into_owned() + &run.stderr.text();
            if !run.exit.succeeded() {
                if fault::is_machines(&message, &run.exit, &[slot.path(), worker.scratch.path()])
                    || (spec.sandbox.is_none() && fault::is_unreadable(&message))
                {
                    let last = text::lines(message.as_bytes(), 300)
                        .into_iter()
                        .take(5)
                        .collect::<Vec<_>>()
                        .join("\n");
                    fail!(
                        "the compiler could not do its work on {} ({})\n{last}",
                        text::path(&unit.origin),
                        run.exit.status
                    );
                }
                // A file that is missing now may be there next time, unless all the files are in the key.
                let lacks_file = ["No such file", "cannot find -l"]
                    .iter()
                    .any(|sign| message.contains(sign));
                is_lasting = unit.in_place.is_none() && run.exit.stop.is_none() && !lacks_file;
                failure = Some(self.explain(&run.exit, &message));
            }
        }
        if unit.in_place.is_some() {
            // The main file is in the key, as it was before the compiler read it.
            is_lasting &=
                fs::read(&unit.origin).is_ok_and(|now| unit.files.get(&unit.main) == Some(&now));
        }
        dependencies.retain(|file| !file.starts_with(self.builder.cache.root()));
        dependencies.sort();
        dependencies.dedup();
        let digest = depfile::digest(&folder, &dependencies);
        is_lasting &=
            unit.in_place.is_none() || !depfile::changed_since(&folder, &dependencies, started);
        let entry = Entry {
            dependencies,
            digest,
            failure,
            ..Entry::default()
        };
        Ok(Entry {
            slot: self
                .builder
                .cache
                .keep(slot, is_lasting.then(|| entry.clone()))?,
            ..entry
        })
    }

    fn compiler(&self, slot: &Path, worker: &mut Worker) -> Result<Spec> {
        let (builder, unit) = (self.builder, self.unit);
        let tool = self.tools.first().map(|(_, tool)| tool);
        let wanted = unit.uses("{pch}")
            && unit
                .files
                .values()
                .any(|source| precompile::wants_header(source));
        let header = match tool.filter(|_| wanted) {
            Some(tool) => precompile::folder(
                builder,
                tool,
                &self.flags,
                self.toolchain.compile_time_limit,
                worker,
            )?,
            None => None,
        };
        let temporary = worker.scratch.clean_folder("build")?;
        let mut values = self.placeholders(slot);
        // A name that starts with `-` or `@` would be read as an option.
        let argument = |file: &PathBuf| match file.as_os_str().as_encoded_bytes().first() {
            Some(b'-' | b'@') => Path::new(".").join(file),
            _ => file.clone(),
        };
        values.set("{source}", argument(&unit.main));
        values.set_list("{sources}", unit.sources.iter().map(argument));
        values.set_list(
            "{pch}",
            header
                .iter()
                .flat_map(|folder| [Path::new("-fpch-deps"), Path::new("-I"), folder]),
        );
        values.set_list("{list_headers}", LIST_HEADERS);
        values.set("{depfile}", temporary.join("depfile"));
        values.set("{tmp}", &temporary);
        let env = || unit.language.compile_env.iter().flatten();
        let shared = match tool
            .filter(|_| unit.uses("{shared}") || env().any(|(_, value)| value.contains("{shared}")))
        {
            Some(tool) => Some(
                builder
                    .cache
                    .shelf(Digest::default().add("shared").add(&tool.identity))?,
            ),
            None => None,
        };
        values.set_list("{shared}", &shared);
        let mut spec = spec(
            self.toolchain.compile_time_limit,
            self.command(words(&unit.language.compile), &values),
            self.folder(slot),
            &temporary,
        );
        spec.env
            .retain(|(set, _)| !env().any(|(name, _)| set == name.as_str()));
        spec.env
            .extend(env().map(|(name, value)| (name.into(), values.word(value))));
        spec.sandbox = self.readable(header).map(|read| Sandbox {
            role: Role::Compiler,
            read,
            write: vec![slot.into(), temporary.into()],
            cache: shared.map(Into::into),
            quota: 512 * MIB,
        });
        spec.file_size = spec.sandbox.as_ref().map(|sandbox| sandbox.quota);
        Ok(spec)
    }

    fn explain(&self, exit: &Exit, message: &str) -> String {
        let reason = match exit.stop {
            Some(Stop::Cpu | Stop::Wall) => {
                format!(
                    "the build took over {} (compile_time_limit)",
                    show_time(self.toolchain.compile_time_limit)
                )
            }
            Some(Stop::Memory) => format!("the build took over {} of memory", show_size(MEMORY)),
            Some(_) => "the build wrote too much, or started too many processes".to_owned(),
            None if message.trim().is_empty() => format!("the compiler ended with {}", exit.status),
            None => String::new(),
        };
        let mut lines = text::lines(
            format!("{reason}\n{message}")
                .trim_start_matches('\n')
                .as_bytes(),
            400,
        );
        lines.truncate(200);
        lines.join("\n")
    }

    fn program(&self, entry: &Entry) -> Program {
        let (unit, slot, folder) = (self.unit, entry.slot.as_path(), self.folder(&entry.slot));
        let mut values = self.placeholders(slot);
        values.set("{source}", folder.join(&unit.main));
        values.set_list(
            "{sources}",
            unit.sources.iter().map(|source| folder.join(source)),
        );
        let original = |source: &PathBuf| match unit.origin.is_dir() {
            true => Some((text::name(source.file_name()?), unit.origin.join(source))),
            false => (*source == unit.main).then(|| (text::name(source), unit.origin.clone())),
        };
        let mut program = Program::default();
        program.argv = self
            .command(words(&unit.language.run), &values)
            .into_iter()
            .map(Word::new)
            .collect();
        program.env = unit
            .language
            .env
            .iter()
            .flatten()
            .map(|(name, value)| (name.into(), Word::new(values.word(value))))
            .collect();
        program.readable = self.readable([slot.to_owned()]);
        program.dependencies = entry
            .dependencies
            .iter()
            .filter(|file| file.is_relative())
            .map(|file| folder.join(file))
            .collect();
        program.debug = self.builder.debugs(self.part);
        program.is_script = words(&unit.language.run)
            .iter()
            .any(|word| word.contains("{source"));
        let is_plain_copy = unit.in_place.is_none() && self.toolchain.languages.are_built_in();
        let is_sealed = !self.tools.is_empty() && (is_plain_copy || !program.is_script);
        program.sealed_in = is_sealed.then(|| slot.to_owned());
        program.out_of_memory = unit.language.out_of_memory.clone().unwrap_or_default();
        program.sources = unit.sources.iter().filter_map(original).collect();
        let is_data =
            |file: &PathBuf| self.toolchain.languages.of(file).is_none() && !is_header(file);
        program.data_files =
            (unit.in_place.is_none() && unit.files.keys().any(is_data)).then(|| slot.to_owned());
        if self.tools.is_empty() {
            // A package's `run` script calls whatever the setter's shell would find.
            program
                .env
                .extend(std::env::var_os("PATH").map(|path| ("PATH".into(), Word::Fixed(path))));
        }
        program
    }
}

/// Scripts lose their mode in archives, so every copy is executable.
fn stage(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, contents)?;
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))
    };
    write().cannot_at("write", path)
}

fn inherited(names: &[&str]) -> Vec<(OsString, OsString)> {
    names
        .iter()
        .filter_map(|&name| Some((name.into(), std::env::var_os(name)?)))
        .collect()
}

/// The variables that tell a compiler where headers and libraries are.
pub fn search_paths() -> Vec<(OsString, OsString)> {
    inherited(&[
        "CPATH",
        "C_INCLUDE_PATH",
        "CPLUS_INCLUDE_PATH",
        "LIBRARY_PATH",
        "SDKROOT",
    ])
}

pub fn spec(deadline: Duration, argv: Vec<OsString>, folder: &Path, temporary: &Path) -> Spec {
    let fixed = vec![
        ("TMPDIR".into(), temporary.into()),
        ("LANG".into(), "C.UTF-8".into()),
    ];
    Spec {
        argv,
        env: [
            inherited(&["PATH", "HOME", "JAVA_HOME"]),
            search_paths(),
            fixed,
        ]
        .concat(),
        folder: folder.into(),
        cpu: deadline * 4,
        wall: deadline,
        memory: MEMORY,
        output: 16 * MIB,
        stack: None,
        file_size: None,
        sandbox: None,
    }
}
