//! Runs a unit's compile command, and explains why it failed.
//!
//! The command runs in the folder of the sources, and writes into a draft of the cache entry. A C++
//! source is offered a precompiled header first. If the header might show in what the compiler
//! says, the command runs again without it. It also runs again if it lacks the [`standard_header`].
//! A failure that the machine caused is an error, never a verdict.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::{UnitBuild, standard_header};
use crate::build::command::{self, COMPILER_MEMORY, Placeholders, Variables};
use crate::build::precompile::{Call, Header, Opening, Precompiled};
use crate::build::toolchain::Tool;
use crate::build::{Precompile, depfile, fault};
use crate::cache::{Key, Reads};
use crate::exec::sandbox::{Role, Sandbox};
use crate::exec::{Exit, Run, Spec, Stop, Trace, Worker, system};
use crate::model::units::{MIB, show_size, show_time};
use crate::model::{Context, Result, Traits, fail, words};
use crate::text;

/// How much a sandboxed compiler may write.
const DISK_QUOTA: u64 = 512 * MIB;

/// What came of running the compile command.
#[derive(Default)]
pub struct Compilation {
    /// The files that the compiler says it read.
    pub files_read: Vec<PathBuf>,
    /// What it was seen to read.
    pub trace: Trace,
    /// What went into the precompiled header, if it used one.
    pub header_reads: Reads,
    pub failure: Option<CompileError>,
    /// What the compiler said, if it succeeded.
    pub warnings: String,
}

/// A build that failed by the source's fault.
pub struct CompileError {
    pub message: String,
    /// Whether the same files would fail in the same way again, so that this can be cached.
    pub will_recur: bool,
}

/// The folders that the compiler uses, apart from that of the sources.
struct Folders<'a> {
    entry_folder: &'a Path,
    temporary: PathBuf,
    header: Option<Precompiled>,
    /// The folder that lasts between this compiler's builds.
    shared: Option<PathBuf>,
}

impl Folders<'_> {
    fn depfile(&self) -> PathBuf {
        self.temporary.join("depfile")
    }
}

/// The key of `{shared}`, which all the builds of one compiler have in common.
#[derive(Hash)]
struct SharedFolderKey<'a> {
    compiler: &'a Key,
}

#[derive(Hash)]
struct HeaderKey<'a> {
    compiler: &'a Key,
    command: &'a [String],
    flags: &'a [String],
    compile_env: &'a Option<BTreeMap<String, String>>,
    variables: Variables,
    opening: &'a Opening,
}

/// The folder in which the header of a confined source is made.
#[derive(Hash)]
struct EmptyFolderKey;

impl UnitBuild<'_> {
    /// Runs the compile command, if the language has one. An error is the machine's fault.
    pub(super) fn run_compiler(
        &self,
        entry_folder: &Path,
        worker: &mut Worker,
    ) -> Result<Compilation> {
        if words(&self.unit.language.compile).is_empty() {
            return Ok(Compilation::default());
        }
        // The header comes first, because making it uses the temporary folder too.
        let header = self.precompiled_header(entry_folder, worker);
        let mut folders = Folders {
            entry_folder,
            header,
            temporary: worker.scratch.clean_folder("build")?,
            shared: self.shared_folder()?,
        };
        let ((mut run, mut output), mut trace) = self.call_compiler(&folders, &[], worker)?;
        if folders.header.take_if(|it| it.may_show_in(&run)).is_some() {
            ((run, output), trace) = self.call_compiler(&folders, &[], worker)?;
        }
        let has_failed = !run.exit.succeeded();
        if has_failed && self.unit.is_c_or_cpp() && standard_header::is_missed(&run.stderr.text()) {
            folders.temporary = worker.scratch.clean_folder("build")?;
            let flags = standard_header::provide(&folders.temporary)?;
            ((run, output), trace) = self.call_compiler(&folders, &flags, worker)?;
        }
        let stand_in = folders.temporary.join(standard_header::NAME);
        let rules = if self.unit.compiles_with("{list_headers}") {
            std::mem::take(&mut output)
        } else {
            fs::read(folders.depfile()).unwrap_or_default()
        };
        let mut compilation = Compilation {
            files_read: depfile::parse(&rules),
            trace,
            ..Compilation::default()
        };
        compilation.files_read.retain(|file| *file != stand_in);
        if let Some(header) = folders.header {
            compilation.files_read.extend(header.files_read);
            compilation.header_reads = header.reads;
            // The key of a build from copies holds all that lies beside the source.
            if self.unit.in_place.is_some() {
                compilation.trace.merge(header.neighbours);
            }
        }
        let mut message = text::read_to_string(output.as_slice()).unwrap_or_default();
        message.push_str(&run.stderr.text());
        if run.exit.succeeded() {
            compilation.warnings = fault::excerpt(&message);
            self.enlarge_stack(entry_folder)?;
        } else {
            self.check_machine(&run.exit, &message, &[entry_folder, worker.scratch.path()])?;
            compilation.failure = Some(self.failure(&run.exit, &message));
        }
        Ok(compilation)
    }

    fn call_compiler(
        &self,
        folders: &Folders<'_>,
        more_flags: &[OsString],
        worker: &mut Worker,
    ) -> Result<((Run, Vec<u8>), Trace)> {
        let mut spec = self.compiler_spec(folders).arguments(more_flags);
        let header_folder = folders.header.iter().map(|header| &header.folder);
        let own_folders = header_folder.chain(&folders.shared);
        spec.accounted.extend(own_folders.map(Into::into));
        spec.accounted.push(folders.entry_folder.into());
        // The key holds the main file.
        let main = self
            .source_folder(folders.entry_folder)
            .join(&self.unit.main);
        spec.accounted.push(main.into());
        let run = |worker: &mut Worker| worker.output(&spec, b"");
        worker.observe(run, |(run, _)| run.exit.succeeded())
    }

    /// Only a `{binary}` that the run command starts by itself is a native executable.
    fn enlarge_stack(&self, entry_folder: &Path) -> Result<()> {
        if Traits::of_file(&self.unit.main).is_some_and(|traits| traits.grows_own_stack) {
            return Ok(());
        }
        let binary = self.binary_in(entry_folder);
        let first_word = words(&self.unit.language.run).first();
        if first_word.is_some_and(|word| word == "{binary}") && binary.is_file() {
            system::enlarge_stack(&binary).cannot_at("enlarge the stack of", &binary)?;
        }
        Ok(())
    }

    fn compiler(&self) -> Option<&Tool> {
        self.tools.first().map(|found| &found.tool)
    }

    fn shared_folder(&self) -> Result<Option<PathBuf>> {
        let Some(compiler) = self.compiler() else {
            return Ok(None);
        };
        if !self.unit.is_built_with("{shared}") {
            return Ok(None);
        }
        let key = SharedFolderKey {
            compiler: &compiler.identity,
        };
        self.builder.cache.tool_folder(&Key::of(&key)).map(Some)
    }

    /// How to run the compile command in `folder`, outside the sandbox.
    fn spec_with(&self, values: &Placeholders, folder: &Path, temporary: &Path) -> Spec {
        let language = &self.unit.language;
        let argv = self.command(words(&language.compile), values);
        let mut spec = command::compiler_spec(argv, folder, temporary, self.time_limit);
        for (name, value) in language.compile_env.iter().flatten() {
            spec.env.retain(|(other, _)| other != name.as_str());
            spec.env.push((name.into(), values.fill_word(value)));
        }
        spec
    }

    fn compiler_spec(&self, folders: &Folders<'_>) -> Spec {
        let values = self.compile_placeholders(folders);
        let folder = self.source_folder(folders.entry_folder);
        let mut spec = self.spec_with(&values, folder, &folders.temporary);
        let header_folder = folders.header.as_ref().map(|header| header.folder.clone());
        if let Some(read) = self.readable(header_folder) {
            spec.file_size = Some(DISK_QUOTA);
            spec.sandbox = Some(Sandbox {
                role: Role::Compiler,
                read,
                write: vec![
                    folders.entry_folder.into(),
                    folders.temporary.clone().into(),
                ],
                cache: folders.shared.clone().map(Into::into),
                quota: DISK_QUOTA,
            });
        }
        spec
    }

    fn compile_placeholders(&self, folders: &Folders<'_>) -> Placeholders {
        let header_flags = folders.header.iter().flat_map(|header| &header.flags);
        let sources = self.unit.sources.iter().map(|file| as_argument(file));
        let mut values = self.common_placeholders(folders.entry_folder);
        values.set("{source}", as_argument(&self.unit.main));
        values.set_list("{sources}", sources);
        values.set_list("{pch}", header_flags);
        values.set_list("{list_headers}", depfile::LIST_HEADERS);
        values.set("{depfile}", folders.depfile());
        values.set("{tmp}", &folders.temporary);
        values.set_list("{shared}", &folders.shared);
        values
    }

    fn precompiled_header(&self, entry_folder: &Path, worker: &mut Worker) -> Option<Precompiled> {
        let compiler = self
            .compiler()
            .filter(|_| self.unit.compiles_with("{pch}"))?;
        // A header is made outside the sandbox, so nothing of a confined source may go into it.
        let is_trusted = self.builder.secrets_for(self.kind).is_none();
        let source_folder = self.source_folder(entry_folder);
        let folder = is_trusted.then_some(source_folder);
        let opening = self.common_opening(folder)?;
        let language = &self.unit.language;
        let key = Key::of(&HeaderKey {
            compiler: &compiler.identity,
            command: words(&language.compile),
            flags: &self.flags,
            compile_env: &language.compile_env,
            variables: command::compiler_variables(),
            opening: &opening,
        });
        let folder = match folder {
            Some(folder) => folder.to_owned(),
            None => self.builder.cache.folder(&Key::of(&EmptyFolderKey)).ok()?,
        };
        let sources = self.unit.sources.iter().map(|file| as_argument(file));
        let header = Header {
            builder: self.builder,
            opening,
            command: &|call| self.header_spec(call),
            key,
            named: &self.named,
            trusted_sources: is_trusted.then(|| sources.collect()),
            source_folder,
            folder: &folder,
        };
        header.get(worker)
    }

    /// The header is offered to every source, so they must all open alike.
    fn common_opening(&self, folder: Option<&Path>) -> Option<Opening> {
        let sources = self.unit.sources.iter();
        let mut openings = sources.map(|source| self.opening(source, folder));
        let first = openings.next()??;
        let are_alike = openings.all(|other| other.as_ref() == Some(&first));
        are_alike.then_some(first)
    }

    /// `folder` is the one that the source is compiled in, if its headers may be precompiled.
    fn opening(&self, source: &Path, folder: Option<&Path>) -> Option<Opening> {
        let code = self.unit.files.get(source)?;
        let system = Opening::of_system_headers(code);
        if system.as_ref().is_some_and(Opening::is_standard) {
            return system;
        }
        let own = folder.and_then(|folder| Opening::up_to_standard_header(code, folder));
        let takes_system = self.builder.options.precompile == Precompile::SystemHeaders;
        own.or(system.filter(|_| takes_system))
    }

    /// Lends the compile command to the making of a header.
    fn header_spec(&self, call: Call<'_>) -> Spec {
        let mut values = self.common_placeholders(call.temporary);
        values.set_list("{pch}", call.flags);
        for unused in ["{source}", "{sources}", "{list_headers}"] {
            values.set_list(unused, None::<&str>);
        }
        values.set("{binary}", call.output);
        values.set("{depfile}", call.temporary.join("depfile"));
        values.set("{tmp}", call.temporary);
        values.set("{shared}", call.temporary);
        self.spec_with(&values, call.folder, call.temporary)
    }

    /// Returns an error if the machine is to blame for the compiler's failure. `folders` are
    /// where the compiler wrote.
    fn check_machine(&self, exit: &Exit, output: &str, folders: &[&Path]) -> Result<()> {
        let is_sandboxed = self.builder.secrets_for(self.kind).is_some();
        let lacks_permission = !is_sandboxed && fault::was_denied_a_file(output);
        let is_starved = fault::lacks_resources(output, exit, |words| self.unit.mentions(words));
        self.check_pace(exit)?;
        if lacks_permission || is_starved || fault::is_machine_fault(output, exit, folders) {
            let mut lines = text::lines(output.as_bytes(), 300);
            lines.truncate(5);
            fail!(
                "the compiler could not do its work on {} ({})\n{}",
                text::path(&self.unit.origin),
                exit.status,
                lines.join("\n")
            );
        }
        Ok(())
    }

    /// A build is too slow only if it has had a core for about as long as its limit. Otherwise it
    /// was kept waiting, as by other work or by a slow disk.
    fn check_pace(&self, exit: &Exit) -> Result<()> {
        if exit.stop == Some(Stop::Wall) && exit.cpu < self.time_limit.mul_f64(0.8) {
            fail!(
                "the build of {} was stopped after {}, in which it ran for only {}; if the machine is busy, run again or raise compile_time_limit",
                text::path(&self.unit.origin),
                show_time(exit.wall),
                show_time(exit.cpu)
            );
        }
        Ok(())
    }

    fn failure(&self, exit: &Exit, output: &str) -> CompileError {
        let reason = self.reason(exit, output).unwrap_or_default();
        let whole = format!("{reason}\n{output}");
        let mut message = fault::excerpt(whole.trim_start_matches('\n'));
        if fault::lacks_a_file(output) {
            message.extend(self.advice_on_header_folder());
        }
        message.extend(self.advice_on_old_compiler(output));
        // A compiler that points at no source may have failed for a reason of its own.
        let mut names = self.unit.files.keys().filter_map(|file| file.to_str());
        let blames_source = names.any(|name| output.contains(name));
        CompileError {
            message,
            will_recur: exit.stop.is_none() && blames_source,
        }
    }

    /// People write `-Ilib` for a folder in the root, but the compiler runs beside the source.
    fn advice_on_header_folder(&self) -> Option<String> {
        let beside = self.unit.origin.parent()?;
        let mut folders = self.named.header_folders.iter();
        let folder =
            folders.find(|folder| folder.is_relative() && !beside.join(folder).exists())?;
        let folder = text::name(folder);
        Some(format!(
            "\nhint: -I{folder} starts from the source's folder; for the folder of runner.toml, write -I{{root}}/{folder}"
        ))
    }

    /// The author of a sandboxed source cannot choose the compiler, and so gets no such advice.
    fn advice_on_old_compiler(&self, output: &str) -> Option<String> {
        let traits = &self.unit.language.traits;
        let can_choose = self.builder.secrets_for(self.kind).is_none();
        let is_too_old = traits
            .old_compiler_errors
            .iter()
            .any(|code| output.contains(code));
        (can_choose && is_too_old).then(|| format!("\nhint: {}", traits.old_compiler_hint))
    }

    /// Why the compiler failed, when its own output does not say.
    fn reason(&self, exit: &Exit, output: &str) -> Option<String> {
        let Some(stop) = exit.stop else {
            let is_silent = output.trim().is_empty();
            return is_silent.then(|| format!("the compiler ended with {}", exit.status));
        };
        let reason = match stop {
            Stop::Cpu | Stop::Wall => {
                let limit = show_time(self.time_limit);
                format!("the build took over {limit} (compile_time_limit)")
            }
            Stop::Memory => {
                let limit = show_size(COMPILER_MEMORY);
                format!("the build took over {limit} of memory")
            }
            _ => "the build wrote too much, or started too many processes".to_owned(),
        };
        Some(reason)
    }
}

/// A name that starts with `-` or `@` would be read as an option, so it gets a leading `./`.
fn as_argument(file: &Path) -> PathBuf {
    match file.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@') => Path::new(".").join(file),
        _ => file.to_owned(),
    }
}
