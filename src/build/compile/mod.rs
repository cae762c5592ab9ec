//! Builds one [`Unit`] with its language's commands, through the cache.

mod compiler;
mod entry;
mod failure;
mod header;
mod key;
mod runnable;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::command::Placeholders;
use super::named::NamedInputs;
use super::toolchain::Tool;
use super::unit::Unit;
use super::{Attempt, Builder, Built, ProgramKind, environment, executable};
use crate::cache::Entry;
use crate::exec::Worker;
use crate::model::{Language, Result, Toolchain, words};
use crate::text;
use entry::Build;

/// The name of `{binary}` in a slot.
const BINARY: &str = if cfg!(windows) {
    "program.exe"
} else {
    "program.bin"
};

/// One unit's build, with its tools found.
struct Job<'a> {
    builder: &'a Builder,
    toolchain: &'a Toolchain,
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

pub fn build(
    builder: &Builder,
    unit: &Unit,
    kind: ProgramKind,
    toolchain: &Toolchain,
    worker: &mut Worker,
) -> Result<Attempt> {
    let language = &unit.language;
    let mut tools = Vec::new();
    for command in [&language.compile, &language.run] {
        if let Some(word) = words(command).first()
            && let Some(name) = tool_name(word, language)
        {
            let Some(tool) = builder.toolchains.find(name, language, worker)? else {
                return Ok(Attempt::Settled(missing_tool(unit, name)));
            };
            tools.push(CommandTool { word, tool });
        }
    }
    let mut flags = words(&language.flags).to_vec();
    if builder.is_debug(kind) {
        flags.extend_from_slice(words(&language.debug_flags));
    }
    if kind == ProgramKind::Solution && unit.is_c_or_cpp() {
        flags.extend(
            builder
                .options
                .defines
                .iter()
                .map(|define| format!("-D{define}")),
        );
    }
    let job = Job {
        named: named_inputs(unit, &flags),
        builder,
        toolchain,
        unit,
        kind,
        tools,
        flags,
    };
    job.run(worker)
}

fn named_inputs(unit: &Unit, flags: &[String]) -> NamedInputs {
    let language = &unit.language;
    let mut named = NamedInputs::new(unit.in_place.as_deref());
    if unit.compiles_with("{flags}") {
        named.read_words(flags);
    }
    // The first word is the tool, which is none of the user's code.
    named.read_words(words(&language.compile).get(1..).unwrap_or_default());
    for (name, value) in environment::search_paths() {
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

impl Job<'_> {
    fn run(&self, worker: &mut Worker) -> Result<Attempt> {
        let recipe = self.recipe_key();
        let key = self.build_key(&recipe);
        let mut was_disturbed = false;
        let entry: Entry<Build> = match self.builder.cache.find(&key) {
            Some(entry) => entry,
            None => {
                let made = self.make_entry(&key, worker)?;
                was_disturbed = made.was_disturbed;
                made.entry
            }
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

    /// The folder that holds the sources: the user's own, or the slot that they were copied to.
    fn source_folder<'a>(&'a self, slot: &'a Path) -> &'a Path {
        self.unit.in_place.as_deref().unwrap_or(slot)
    }

    fn tool_for(&self, word: &str) -> Option<&Tool> {
        let found = self.tools.iter().find(|tool| tool.word == word)?;
        Some(&found.tool)
    }

    /// The placeholders that mean the same in the compile command and the run command.
    fn common_placeholders(&self, slot: &Path) -> Placeholders {
        let mut values = Placeholders::default();
        values.set("{dir}", slot);
        values.set("{binary}", slot.join(BINARY));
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
            paths.extend(executable::installation_paths(&tool.path));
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
