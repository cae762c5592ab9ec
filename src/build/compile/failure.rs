//! Explains why a job's compile command failed.

use std::path::Path;

use super::Job;
use crate::build::environment::COMPILER_MEMORY;
use crate::build::fault;
use crate::exec::{Exit, Stop};
use crate::model::units::{show_size, show_time};
use crate::model::{Result, fail};
use crate::text;

/// A build that failed by the source's fault, with the message for the user.
pub enum Failure {
    /// The same files would fail in the same way again, so the failure can be cached.
    Permanent(String),
    /// Another try may succeed.
    Transient(String),
}

impl Failure {
    pub fn will_recur(&self) -> bool {
        matches!(self, Self::Permanent(_))
    }

    pub fn into_message(self) -> String {
        match self {
            Self::Permanent(message) | Self::Transient(message) => message,
        }
    }
}

impl Job<'_> {
    /// Returns an error if the machine is to blame for the compiler's failure. `folders` are
    /// where the compiler wrote.
    pub(super) fn check_machine(&self, exit: &Exit, output: &str, folders: &[&Path]) -> Result<()> {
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
        let limit = self.toolchain.compile_time_limit;
        if exit.stop == Some(Stop::Wall) && exit.cpu < limit.mul_f64(0.8) {
            fail!(
                "the build of {} was stopped after {}, in which it ran for only {}; if the machine is busy, run again or raise compile_time_limit",
                text::path(&self.unit.origin),
                show_time(exit.wall),
                show_time(exit.cpu)
            );
        }
        Ok(())
    }

    pub(super) fn failure(&self, exit: &Exit, output: &str) -> Failure {
        let reason = self.reason(exit, output).unwrap_or_default();
        let whole = format!("{reason}\n{output}");
        let mut message = fault::excerpt(whole.trim_start_matches('\n'));
        if fault::lacks_a_file(output) {
            message.extend(self.advice_on_header_folder());
        }
        message.extend(self.advice_on_mono(output));
        // A compiler that points at no source may have failed for a reason of its own.
        let mut names = self.unit.files.keys().filter_map(|file| file.to_str());
        let blames_source = names.any(|name| output.contains(name));
        if exit.stop.is_some() || !blames_source {
            Failure::Transient(message)
        } else {
            Failure::Permanent(message)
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

    /// Code that is written for .NET meets one of these errors: syntax, a type or a member that
    /// Mono does not know.
    fn advice_on_mono(&self, output: &str) -> Option<&'static str> {
        let errors = [
            "CS1525", "CS0103", "CS0246", "CS0117", "CS1061", "CS0136", "CS8652",
        ];
        let is_mono = self.unit.language_name == "csharp";
        let can_choose = self.builder.secrets_for(self.kind).is_none();
        (is_mono && can_choose && errors.iter().any(|code| output.contains(code))).then_some(
            "\nhint: if this is code for .NET, Mono may be too old for it; docs/languages.md shows how to use .NET",
        )
    }

    /// Why the compiler failed, when its own output does not say.
    fn reason(&self, exit: &Exit, output: &str) -> Option<String> {
        let Some(stop) = exit.stop else {
            let is_silent = output.trim().is_empty();
            return is_silent.then(|| format!("the compiler ended with {}", exit.status));
        };
        let reason = match stop {
            Stop::Cpu | Stop::Wall => {
                let limit = show_time(self.toolchain.compile_time_limit);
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
