//! Makes a program of an executable file, which is run where it lies.

use std::fs;
use std::path::Path;

use memchr::memmem;

use super::script::{Dialect, Script};
use super::{Builder, Program, ProgramKind, executable, toolchain};
use crate::cache::Digest;
use crate::model::units::MIB;

/// A larger executable has no identity, which is quicker than reading it.
const MAX_BYTES: u64 = 256 * MIB;
/// How the names of the system's own shared libraries start.
const SYSTEM_LIBRARIES: &str = "ld- ld64. libc. libc++ libm. libdl. librt. libutil. libpthread. \
    libgcc_s. libstdc++. libatomic. libgomp. libasan. libubsan. libresolv. linux-";
/// The same for the DLLs of Windows and of its compilers, in small letters.
const SYSTEM_DLLS: &str = "api-ms-win- kernel32. ntdll. msvcrt. ucrtbase. vcruntime msvcp advapi32. \
    bcrypt dbghelp. mscoree. userenv. ws2_32. libgcc_s_ libstdc++- libwinpthread-";

impl Builder {
    /// The program that runs the executable file at `path` as it is.
    pub(super) fn executable(&self, path: &Path, kind: ProgramKind) -> Program {
        let mut program = Program::new(path);
        let mut readable = vec![path.to_owned()];
        // A script's `#!/usr/bin/env python3` must find the same interpreter as the user's shell.
        if let Some(interpreter) = executable::interpreter_of(path) {
            program.first_in_path = interpreter.parent().map(Path::to_owned);
            readable.extend(executable::installation_paths(&interpreter));
            self.identify_script(&mut program, path, &interpreter);
        } else {
            identify_binary(&mut program, path);
        }
        self.confine(&mut program, kind, readable);
        program
    }

    fn identify_script(&self, program: &mut Program, path: &Path, interpreter: &Path) {
        let script = Script {
            main: path,
            dialect: Dialect::of_interpreter(interpreter),
            module_folders: Vec::new(),
            is_copy: false,
            listings: &self.listings,
        };
        let mut modules = script.modules();
        if !modules.may_load_more {
            // The script starts the shim itself, which then picks a version from its own settings.
            if toolchain::is_shim(interpreter) {
                modules.digest.add(toolchain::shim_state(interpreter));
            }
            program.identity = Some(modules.digest.add_stamp(interpreter).clone());
        }
        program.dependencies = Vec::from_iter(modules.files);
        program.watched = modules.watched;
    }
}

fn identify_binary(program: &mut Program, path: &Path) {
    program.watched.add(path);
    program.dependencies = vec![path.to_owned()];
    if path.metadata().is_ok_and(|file| file.len() <= MAX_BYTES)
        && let Ok(contents) = fs::read(path)
        && !contents.starts_with(b"#!")
        && !names_other_library(&contents)
        && !names_other_dll(&contents)
    {
        let mut digest = Digest::default();
        digest.add_value(&path.file_name()).add(contents);
        program.identity = Some(digest);
    }
}

/// Whether a binary's table of strings names a shared library that may be the user's own.
fn names_other_library(binary: &[u8]) -> bool {
    const LONGEST_NAME: usize = 255;
    let ends = [&b".so\0"[..], b".so.", b".dylib\0"].into_iter();
    ends.flat_map(|end| memmem::find_iter(binary, end))
        .any(|end| {
            let before = &binary[end.saturating_sub(LONGEST_NAME)..=end];
            let name = before.rsplit(|byte| b"\0/".contains(byte)).next();
            let name = name.unwrap_or_default();
            let mut known = SYSTEM_LIBRARIES.split(' ').chain(["libSystem."]);
            name.iter().all(u8::is_ascii_graphic)
                && !known.any(|start| name.starts_with(start.as_bytes()))
        })
}

/// Whether a Windows executable names a DLL that may be the user's own.
fn names_other_dll(binary: &[u8]) -> bool {
    if !binary.starts_with(b"MZ") {
        return false;
    }
    let binary = binary.to_ascii_lowercase();
    memmem::find_iter(&binary, b".dll\0").any(|end| {
        let mut strings = binary[..=end].rsplit(|byte| !byte.is_ascii_graphic());
        let name = strings.next().unwrap_or_default();
        let mut known = SYSTEM_DLLS.split(' ');
        !known.any(|start| name.starts_with(start.as_bytes()))
    })
}
