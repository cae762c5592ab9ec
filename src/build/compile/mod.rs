//! Builds one [`Unit`] with its language's commands, through the cache.
//!
//! The key holds all that is known beforehand: the command, the tools and the unit's files. What
//! else the build depends on, such as headers, is learnt by observing the compiler, and is stored
//! in the cache entry. Where a compiler cannot be observed its own list of files is used, and a
//! build with neither is made again by every run.
//!
//! This file finds or makes the entry. [`compiler`] runs the compile command, and [`runnable`]
//! makes a program of the entry.

mod compiler;
mod runnable;
pub mod standard_header;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::command::{self, Placeholders, Variables};
use super::named::NamedInputs;
use super::toolchain::{self, Tool};
use super::unit::Unit;
use super::{Attempt, Builder, Built, ProgramKind, defines, gcc};
use crate::cache::{Entry, Key, NotReusable};
use crate::exec::{Trace, Worker, system};
use crate::model::{Context, Language, Result, Toolchain, Traits, fail, words};
use crate::text;
use compiler::Compilation;

/// The name of `{binary}` in a cache entry.
const BINARY: &str = if cfg!(windows) {
    "program.exe"
} else {
    "program.bin"
};

/// One unit's build, with its tools found.
struct UnitBuild<'a> {
    builder: &'a Builder,
    toolchain: &'a Toolchain,
    /// The toolchain's limit, multiplied by the machine's factor.
    time_limit: Duration,
    unit: &'a Unit,
    kind: ProgramKind,
    /// The programs that its commands call, with the compiler first.
    tools: Vec<CommandTool<'a>>,
    flags: Vec<String>,
    named: NamedInputs,
}

/// The program that a command calls.
struct CommandTool<'a> {
    /// The command's first word, such as `{tool}` or `java`.
    word: &'a str,
    tool: Tool,
}

/// What is compiled, and how.
#[derive(Hash)]
struct RecipeKey<'a> {
    /// The compile command, before its placeholders are filled.
    command: &'a [String],
    /// The language's variables for the compiler.
    compile_env: &'a Option<BTreeMap<String, String>>,
    /// There are none where they go only to the run command, so that `--debug` builds no Java anew.
    flags: &'a [String],
    /// What the language adds to the files that may be read, and where each link leads, if there is
    /// a sandbox.
    sandbox: Option<Vec<(&'a PathBuf, Option<PathBuf>)>>,
    tools: Vec<&'a Key>,
    /// The name and the contents of each of the unit's files.
    files: &'a BTreeMap<PathBuf, Vec<u8>>,
    /// The files that the compiler is given.
    sources: &'a [PathBuf],
    main: &'a Path,
    class: &'a str,
    binary_folder: &'a Path,
    /// The same source reads other files in another folder.
    in_place: &'a Option<PathBuf>,
}

/// All that is known to affect a build before it starts.
#[derive(Hash)]
struct BuildKey<'a> {
    recipe: &'a Key,
    /// The user's variables, which say where the compiler looks for tools, headers and libraries.
    variables: Variables,
    /// A build that fitted one limit may not fit a lower one.
    time_limit: Duration,
    /// The sandbox's rules may change with each release.
    runner_version: &'static str,
}

/// What is kept of a build, besides its files.
#[derive(Serialize, Deserialize)]
struct BuildRecord {
    /// What the compiler said, if the build succeeded.
    warnings: String,
    /// The compiler's message, if the build failed.
    failure: Option<String>,
    /// The user's files that went into it. A relative path is from the folder of the sources.
    users_files: Vec<PathBuf>,
}

pub fn build(
    builder: &Builder,
    unit: &Unit,
    kind: ProgramKind,
    toolchain: &Toolchain,
    worker: &mut Worker,
) -> Result<Attempt> {
    let language = &unit.language;
    let flags = flags(builder, unit, kind);
    let mut tools = Vec::new();
    for command in [&language.compile, &language.run] {
        if let Some(word) = words(command).first()
            && let Some(name) = tool_name(word, language)
        {
            let name = gcc::name_for_flags(name, &flags);
            let Some(tool) = builder.toolchains.find(name, language, worker)? else {
                return Ok(Attempt::Settled(missing_tool(unit, name)));
            };
            tools.push(CommandTool { word, tool });
        }
    }
    let time_factor = builder.options.time_factor.0;
    let build = UnitBuild {
        named: named_inputs(unit, &flags),
        builder,
        toolchain,
        time_limit: toolchain.compile_time_limit.mul_f64(time_factor),
        unit,
        kind,
        tools,
        flags,
    };
    build.run(worker)
}

/// The value of `{flags}`. The user's come after the system's, and so can undo them.
fn flags(builder: &Builder, unit: &Unit, kind: ProgramKind) -> Vec<String> {
    let language = &unit.language;
    let spelling = defines::spelling(language, &unit.main);
    let mut flags = language.traits.stack_flags.clone();
    if kind == ProgramKind::Jury
        && let Some(traits) = Traits::of_file(&unit.main)
    {
        flags.extend(defines::flags(spelling, &traits.jury_defines));
    }
    flags.extend_from_slice(words(&language.flags));
    if builder.is_debug(kind) {
        flags.extend_from_slice(words(&language.debug_flags));
    }
    flags.extend(defines::flags(spelling, builder.defines_for(kind)));
    flags
}

fn named_inputs(unit: &Unit, flags: &[String]) -> NamedInputs {
    let language = &unit.language;
    let mut named = NamedInputs::new(unit.in_place.as_deref());
    if unit.compiles_with("{flags}") {
        named.read_words(flags);
    }
    // The first word is the tool, which is none of the user's code.
    named.read_words(words(&language.compile).get(1..).unwrap_or_default());
    for (name, value) in command::search_paths() {
        named.read_variable(&name, &value);
    }
    for (name, value) in language.compile_env.iter().flatten() {
        named.read_variable(name.as_ref(), value.as_ref());
    }
    named
}

/// The name to look for on `PATH`, or `None` if `word` names a product of the build.
fn tool_name<'a>(word: &'a str, language: &'a Language) -> Option<&'a str> {
    let name = if word == "{tool}" {
        language.tool.as_deref()?
    } else {
        word
    };
    (!name.contains('{')).then_some(name)
}

fn missing_tool(unit: &Unit, name: &str) -> Built {
    let source = text::path(&unit.origin);
    let advice = unit.language.install.as_deref();
    let advice = advice.unwrap_or("install it, or change the language's commands");
    Built::Unsupported(format!(
        "{source} needs `{name}`, which was not found: {advice}"
    ))
}

impl UnitBuild<'_> {
    fn run(&self, worker: &mut Worker) -> Result<Attempt> {
        let recipe = self.recipe_key();
        let key = self.build_key(&recipe);
        let (entry, was_disturbed) = match self.builder.cache.find(&key) {
            Some(entry) => (entry, false),
            None => self.make_entry(&key, worker)?,
        };
        let built = match &entry.value.failure {
            Some(message) => Built::Failed(message.clone()),
            None => self.program(&recipe, &entry).ready(),
        };
        if self.is_main_edited() {
            return Ok(Attempt::Outdated);
        }
        if was_disturbed {
            return Ok(Attempt::Disturbed(built));
        }
        Ok(Attempt::Settled(built))
    }

    fn recipe_key(&self) -> Key {
        let unit = self.unit;
        let secrets = self.builder.secrets_for(self.kind);
        let readable = unit.language.sandbox_read.iter().flatten();
        let readable = readable.map(|path| (path, path.read_link().ok()));
        let flags_matter = unit.is_built_with("{flags}");
        Key::of(&RecipeKey {
            command: words(&unit.language.compile),
            compile_env: &unit.language.compile_env,
            flags: if flags_matter { &self.flags } else { &[] },
            sandbox: secrets.map(|_| readable.collect()),
            tools: self.tools.iter().map(|one| &one.tool.identity).collect(),
            files: &unit.files,
            sources: &unit.sources,
            main: &unit.main,
            class: &unit.class,
            binary_folder: &unit.binary_folder,
            in_place: &unit.in_place,
        })
    }

    fn build_key(&self, recipe: &Key) -> Key {
        Key::of(&BuildKey {
            recipe,
            variables: command::compiler_variables(),
            time_limit: self.time_limit,
            runner_version: env!("CARGO_PKG_VERSION"),
        })
    }

    /// Builds the unit. Also returns whether a file changed under the compiler, which may then have
    /// read parts of two versions.
    fn make_entry(&self, key: &Key, worker: &mut Worker) -> Result<(Entry<BuildRecord>, bool)> {
        let started = SystemTime::now();
        let cache = &self.builder.cache;
        let draft = cache.new_draft()?;
        if self.unit.in_place.is_none() {
            self.copy_files_to(draft.path())?;
        }
        let binary_folder = draft.path().join(&self.unit.binary_folder);
        fs::create_dir_all(&binary_folder).cannot_at("create", &binary_folder)?;
        let compilation = self.run_compiler(draft.path(), worker)?;
        if !draft.path().is_dir() {
            let source = text::path(&self.unit.origin);
            fail!("the cache was deleted while {source} was being built; run again");
        }

        let reads = cache.store_reads(&self.trace_of(&compilation, started));
        let was_disturbed = reads == Err(NotReusable::Changed) || self.is_main_edited();
        let will_recur = compilation
            .failure
            .as_ref()
            .is_none_or(|error| error.will_recur);
        let mut listed = compilation.files_read;
        if self.unit.files.contains_key(&self.unit.main) {
            listed.push(self.unit.main.clone());
        }
        let build = BuildRecord {
            warnings: compilation.warnings,
            failure: compilation.failure.map(|error| error.message),
            users_files: self.named.users_files(&listed),
        };
        let mut reads = reads.ok().filter(|_| will_recur && !was_disturbed);
        if let Some(reads) = &mut reads {
            reads.merge(&compilation.header_reads);
        }
        let entry = cache.keep(key, draft, reads, build)?;
        Ok((entry, was_disturbed))
    }

    /// A failed compiler has stopped short of the end of its list, or at a file that is not in it.
    fn trace_of(&self, compilation: &Compilation, started: SystemTime) -> Trace {
        let mut trace = compilation.trace.clone();
        if !trace.has_gaps || compilation.files_read.is_empty() || compilation.failure.is_some() {
            return trace;
        }
        let mut files = Vec::new();
        for file in compilation.files_read.iter().chain(&self.named.files) {
            match &self.unit.in_place {
                Some(folder) if *file != self.unit.main => files.push(folder.join(file)),
                None if file.is_absolute() => files.push(file.clone()),
                // The key holds the main file, and all the files that were copied.
                _ => {}
            }
        }
        trace.fall_back_on(&files, started);
        trace
    }

    fn copy_files_to(&self, folder: &Path) -> Result<()> {
        for (name, contents) in &self.unit.files {
            let path = folder.join(name);
            write_executable(&path, contents).cannot_at("write", &path)?;
        }
        Ok(())
    }

    /// Whether a file that is used where it lies no longer holds what the key says.
    fn is_main_edited(&self) -> bool {
        let unit = self.unit;
        let Some(folder) = &unit.in_place else {
            return false;
        };
        unit.files.get(&unit.main) != fs::read(folder.join(&unit.main)).ok().as_ref()
    }

    /// The folder that holds the sources: the user's own, or the entry that they were copied to.
    fn source_folder<'a>(&'a self, entry_folder: &'a Path) -> &'a Path {
        self.unit.in_place.as_deref().unwrap_or(entry_folder)
    }

    fn binary_in(&self, entry_folder: &Path) -> PathBuf {
        entry_folder.join(&self.unit.binary_folder).join(BINARY)
    }

    fn tool_for(&self, word: &str) -> Option<&Tool> {
        let found = self.tools.iter().find(|tool| tool.word == word)?;
        Some(&found.tool)
    }

    /// The placeholders that mean the same in the compile command and the run command.
    fn common_placeholders(&self, entry_folder: &Path) -> Placeholders {
        let mut values = Placeholders::default();
        values.set("{dir}", entry_folder);
        values.set("{binary}", self.binary_in(entry_folder));
        values.set("{class}", &self.unit.class);
        values.set_list("{flags}", &self.flags);
        if let Some(tool) = self.tool_for("{tool}") {
            values.set("{tool}", &tool.path);
        }
        values
    }

    /// Fills in a command, and calls its tool by the path at which it was found.
    fn command(&self, template: &[String], values: &Placeholders) -> Vec<OsString> {
        let mut command = values.fill_command(template);
        if let Some(word) = template.first()
            && let Some(tool) = self.tool_for(word)
        {
            command[0] = tool.path.clone().into();
        }
        command
    }

    /// What the sandbox lets the compiler or the program read, or `None` if there is no sandbox.
    fn readable(&self, more: impl IntoIterator<Item = PathBuf>) -> Option<Vec<OsString>> {
        let secrets = self.builder.secrets_for(self.kind)?;
        let mut paths = Vec::new();
        for CommandTool { tool, .. } in &self.tools {
            paths.extend(toolchain::installation_paths(&tool.path));
        }
        if let Some(granted) = &self.unit.language.sandbox_read {
            paths.extend_from_slice(granted);
        }
        // The source's folder stays hidden, because cases may lie in it.
        if self.unit.in_place.is_some() {
            paths.push(self.unit.origin.clone());
        }
        paths.extend(more);
        Some(secrets.readable(paths))
    }
}

/// Scripts lose their mode in archives, so every copy is made executable.
fn write_executable(path: &Path, contents: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, contents)?;
    system::make_executable(path)
}
