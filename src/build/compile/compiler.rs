//! Runs a job's compile command.

use std::fs;
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::{BINARY, Job};
use crate::build::command::Placeholders;
use crate::build::precompile::Precompiled;
use crate::build::toolchain::Tool;
use crate::build::{depfile, environment, fault};
use crate::cache::{Key, Reads};
use crate::exec::sandbox::{Role, Sandbox};
use crate::exec::{Run, Spec, Trace, Worker, system};
use crate::model::units::MIB;
use crate::model::{Context, Result, words};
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
    pub failure: Option<Failure>,
    /// What the compiler said, if it succeeded.
    pub warnings: String,
}

/// The folders that the compiler uses, apart from that of the sources.
struct Folders<'a> {
    slot: &'a Path,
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

impl Job<'_> {
    /// Runs the compile command, if the language has one. An error is the machine's fault.
    pub(super) fn run_compiler(&self, slot: &Path, worker: &mut Worker) -> Result<Compilation> {
        if words(&self.unit.language.compile).is_empty() {
            return Ok(Compilation::default());
        }
        // The header comes first, because making it uses the temporary folder too.
        let header = self.precompiled_header(slot, worker);
        let mut folders = Folders {
            slot,
            header,
            temporary: worker.scratch.clean_folder("build")?,
            shared: self.shared_folder()?,
        };
        let ((mut run, mut output), mut trace) = self.call_compiler(&folders, worker)?;
        if folders.header.take_if(|it| it.may_show_in(&run)).is_some() {
            ((run, output), trace) = self.call_compiler(&folders, worker)?;
        }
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
            self.enlarge_stack(slot)?;
        } else {
            self.check_machine(&run.exit, &message, &[slot, worker.scratch.path()])?;
            compilation.failure = Some(self.failure(&run.exit, &message));
        }
        Ok(compilation)
    }

    fn call_compiler(
        &self,
        folders: &Folders<'_>,
        worker: &mut Worker,
    ) -> Result<((Run, Vec<u8>), Trace)> {
        let mut spec = self.compiler_spec(folders);
        let header_folder = folders.header.iter().map(|header| &header.folder);
        let own_folders = header_folder.chain(&folders.shared);
        spec.accounted.extend(own_folders.map(Into::into));
        spec.accounted.push(folders.slot.into());
        // The key holds the main file.
        let main = self.source_folder(folders.slot).join(&self.unit.main);
        spec.accounted.push(main.into());
        let run = |worker: &mut Worker| worker.output(&spec, b"");
        worker.observe(run, |(run, _)| run.exit.succeeded())
    }

    /// Only a `{binary}` that the run command starts by itself is a native executable.
    fn enlarge_stack(&self, slot: &Path) -> Result<()> {
        let binary = slot.join(BINARY);
        let first_word = words(&self.unit.language.run).first();
        if first_word.is_some_and(|word| word == "{binary}") && binary.is_file() {
            system::enlarge_stack(&binary).cannot_at("enlarge the stack of", &binary)?;
        }
        Ok(())
    }

    pub(super) fn compiler(&self) -> Option<&Tool> {
        self.tools.first().map(|found| &found.tool)
    }

    fn shared_folder(&self) -> Result<Option<PathBuf>> {
        let Some(compiler) = self.compiler() else {
            return Ok(None);
        };
        let mut variables = self.unit.language.compile_env.iter().flatten();
        let is_in_variable = variables.any(|(_, value)| value.contains("{shared}"));
        if !is_in_variable && !self.unit.compiles_with("{shared}") {
            return Ok(None);
        }
        let key = SharedFolderKey {
            compiler: &compiler.identity,
        };
        self.builder.cache.tool_folder(&Key::of(&key)).map(Some)
    }

    fn compiler_spec(&self, folders: &Folders<'_>) -> Spec {
        let language = &self.unit.language;
        let values = self.compile_placeholders(folders);
        let mut spec = environment::compiler_spec(
            self.command(words(&language.compile), &values),
            self.source_folder(folders.slot),
            &folders.temporary,
            self.toolchain.compile_time_limit,
        );
        for (name, value) in language.compile_env.iter().flatten() {
            spec.env.retain(|(other, _)| other != name.as_str());
            spec.env.push((name.into(), values.fill_word(value)));
        }
        let header_folder = folders.header.as_ref().map(|header| header.folder.clone());
        if let Some(read) = self.readable(header_folder) {
            spec.file_size = Some(DISK_QUOTA);
            spec.sandbox = Some(Sandbox {
                role: Role::Compiler,
                read,
                write: vec![folders.slot.into(), folders.temporary.clone().into()],
                cache: folders.shared.clone().map(Into::into),
                quota: DISK_QUOTA,
            });
        }
        spec
    }

    fn compile_placeholders(&self, folders: &Folders<'_>) -> Placeholders {
        let header_flags = folders.header.iter().flat_map(|header| &header.flags);
        let sources = self.unit.sources.iter().map(|file| as_argument(file));
        let mut values = self.common_placeholders(folders.slot);
        values.set("{source}", as_argument(&self.unit.main));
        values.set_list("{sources}", sources);
        values.set_list("{pch}", header_flags);
        values.set_list("{list_headers}", depfile::LIST_HEADERS);
        values.set("{depfile}", folders.depfile());
        values.set("{tmp}", &folders.temporary);
        values.set_list("{shared}", &folders.shared);
        values
    }
}

/// A name that starts with `-` or `@` would be read as an option, so it gets a leading `./`.
pub(super) fn as_argument(file: &Path) -> PathBuf {
    match file.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@') => Path::new(".").join(file),
        _ => file.to_owned(),
    }
}
