//! Languages as data. `languages.toml` holds the built-in ones.
//!
//! A [`Language`] has two parts. Its commands and variables are settings, which a user's
//! `[languages.<name>]` table changes key by key. Its [`Traits`] are facts that no setting changes,
//! such as its syntax. Code that treats languages differently goes by those, and never by a name. A
//! language that the user adds has no traits, and is only built and run by its commands.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::units::TimeFactor;
use crate::syntax::Syntax;

/// The placeholder for the folder of `runner.toml`.
const ROOT: &str = "{root}";

static BUILT_IN: LazyLock<Languages> = LazyLock::new(|| built_in(std::env::consts::OS));

/// A `[languages.<name>]` table. A key that is left out keeps its built-in value.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// File extensions, without the dot. New files get the first.
    pub extensions: Option<Vec<String>>,
    /// The compiler or interpreter: `{tool}` in the commands.
    pub tool: Option<String>,
    /// `{flags}` in the commands.
    pub flags: Option<Words>,
    /// Added to `{flags}` under `--debug`.
    pub debug_flags: Option<Words>,
    /// The command that builds, or checks, the source.
    pub compile: Option<Words>,
    /// The command that runs the program.
    pub run: Option<Words>,
    /// Environment variables for the compiler.
    pub compile_env: Option<BTreeMap<String, String>>,
    /// Environment variables for the program.
    pub env: Option<BTreeMap<String, String>>,
    /// Build the file where it lies, so that it can use its neighbours, not a copy of it.
    pub in_place: Option<bool>,
    /// Arguments that make a version manager's shim print the real tool's path or home folder.
    pub locate: Option<Words>,
    /// Whether the tool is a script that is installed with its compiler, and is slow to start. Its
    /// version is then not asked for on every run.
    pub launcher: Option<bool>,
    /// Arguments that make the tool print its version.
    pub version: Option<Words>,
    /// Text on standard error that makes a crash MLE.
    pub out_of_memory: Option<Vec<String>>,
    /// More files and folders that the toolchain may read in the sandbox.
    pub sandbox_read: Option<Vec<PathBuf>>,
    /// What to tell a user who lacks the tool.
    pub install: Option<String>,
    /// The file that `runner new` copies, from the root.
    pub template: Option<PathBuf>,
    /// What the time limit is multiplied by, for solutions in this language.
    pub time_factor: Option<TimeFactor>,
    #[serde(skip)]
    pub traits: Traits,
}

/// The facts about a built-in language: its `traits` table in `languages.toml`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Traits {
    pub syntax: Option<Syntax>,
    pub linking: Linking,
    /// How its main class is chosen, if a program starts with a class and not with a file.
    pub main_class: Option<MainClass>,
    /// Its code in a Kattis package, if that is not its name.
    pub kattis_code: Option<String>,
    /// Whether its compiler refuses a byte that is not UTF-8 even in a comment.
    pub needs_utf8: bool,
    /// Whether what a program prints to a pipe comes out at once. Otherwise its prompts come out
    /// in time only on a terminal.
    pub prints_at_once: bool,
    /// The environment variable that must be set for that.
    pub unbuffered_variable: Option<String>,
    /// What is printed for the value of a function that returns none.
    pub no_value: Option<String>,
    /// The environment variable that lists folders of headers for this language alone.
    pub header_variable: Option<String>,
    /// The environment variable that lists folders of modules, where a library is found that way.
    pub module_variable: Option<String>,
    /// The flag that adds line numbers to an optimised build, for a profiler.
    pub line_numbers_flag: Option<String>,
    /// How an exported package builds and runs a checker in this language on the judge.
    pub on_judge: Option<JudgeCommands>,
    /// What `-D` adds to its flags, if it has such a thing.
    pub define: Option<DefineFlags>,
    /// The names that are defined for a checker, interactor, validator or generator.
    pub jury_defines: Vec<String>,
    /// The flags that give a program a large stack, where only the linker can.
    pub stack_flags: Vec<String>,
    /// Whether its runtime makes and grows its own stacks, so that the system's is left as it is.
    pub grows_own_stack: bool,
    pub module: Option<Module>,
    /// Errors that suggest that the code is right and the compiler too old.
    pub old_compiler_errors: Vec<String>,
    /// What to tell a user who meets one of those.
    pub old_compiler_hint: String,
}

/// How a tool is told `-D NAME[=VALUE]`. `{name}` and `{value}` are filled in, and `{string}` is
/// the value in quotes.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DefineFlags {
    pub flag: String,
    pub with_value: Option<String>,
    /// Whether the tool heeds only one such flag, so that commas join all the names in it.
    pub is_list: bool,
    /// The tools that take it, if not all do.
    pub tools: Vec<String>,
}

/// A tree of folders, each of which is a package that the others can import.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Module {
    /// The file that marks its root.
    pub manifest: String,
    /// The compiler's variables for a source that lies in one.
    pub compile_env: BTreeMap<String, String>,
}

/// Lines of shell. `{main}`, `{sources}`, `{class}`, `{binary}` and `{flags}` are filled in, and
/// `$here` is the program's folder.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JudgeCommands {
    pub build: Option<String>,
    pub run: String,
    /// Whether every judge has the tools.
    #[serde(default)]
    pub is_always_installed: bool,
}

/// How one source of a program comes to use another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Linking {
    /// It names the other file, which the compiler or the interpreter then finds.
    #[default]
    Imports,
    /// It includes a header, and the compiler must be given the source that goes with that.
    Headers,
    /// It names a class, and the compiler must be given the source that defines that.
    Classes,
    /// It sees every source in its folder, and the compiler must be given them all.
    Folder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MainClass {
    /// It is the class that declares `main`, and a public class gives its file its name.
    Declared,
    /// The compiler makes a class of each file's functions, and names it after the file.
    NamedAfterFile,
    /// The compiler finds it.
    Automatic,
}

impl Traits {
    /// Whether the language is C or C++, which share their headers and their compilers' flags.
    pub fn is_c_family(&self) -> bool {
        self.syntax == Some(Syntax::C)
    }

    /// What Kattis's format calls the language, which the runner calls `name`.
    pub fn code<'a>(&'a self, name: &'a str) -> &'a str {
        self.kattis_code.as_deref().unwrap_or(name)
    }

    /// Those of the language called `name`. A language that is not built in has none.
    pub fn of(name: &str) -> Option<&'static Self> {
        let (_, language) = BUILT_IN.iter().find(|(known, _)| *known == name)?;
        Some(&language.traits)
    }

    /// Those of the built-in language that has `file`'s extension. They hold for the file even if
    /// a language of the user's builds it.
    pub fn of_file(file: &Path) -> Option<&'static Self> {
        BUILT_IN.of(file).map(|(_, language)| &language.traits)
    }
}

/// A command line: a list, or one string that is split as a shell would. No shell runs it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "WordsForm"))]
pub struct Words(pub Vec<String>);

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "expected a command: a string, or a list of strings"
)]
enum WordsForm {
    Line(String),
    List(Vec<String>),
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match WordsForm::deserialize(deserializer)? {
            WordsForm::List(words) => Ok(Self(words)),
            WordsForm::Line(line) => match shlex::split(&line) {
                Some(words) => Ok(Self(words)),
                None => Err(D::Error::custom("a quote in this command is never closed")),
            },
        }
    }
}

/// The words of an optional command.
pub fn words(command: &Option<Words>) -> &[String] {
    command.as_ref().map_or(&[], |words| &words.0)
}

/// Whether `file` is a C or C++ header: code, but no program of its own.
pub fn is_header(file: &Path) -> bool {
    let extension = file.extension().and_then(OsStr::to_str);
    matches!(extension, Some("h" | "hh" | "hpp" | "hxx"))
}

/// The variables of both tables. Where both set one, `changes` wins.
fn merge_variables(
    base: Option<BTreeMap<String, String>>,
    changes: Option<BTreeMap<String, String>>,
) -> BTreeMap<String, String> {
    let mut variables = base.unwrap_or_default();
    variables.extend(changes.unwrap_or_default());
    variables
}

impl Language {
    /// Takes from `base` each key that this table leaves out.
    fn with_defaults_from(self, base: Self) -> Self {
        Self {
            extensions: self.extensions.or(base.extensions),
            tool: self.tool.or(base.tool),
            flags: self.flags.or(base.flags),
            debug_flags: self.debug_flags.or(base.debug_flags),
            compile: self.compile.or(base.compile),
            run: self.run.or(base.run),
            compile_env: Some(merge_variables(base.compile_env, self.compile_env)),
            env: Some(merge_variables(base.env, self.env)),
            in_place: self.in_place.or(base.in_place),
            locate: self.locate.or(base.locate),
            launcher: self.launcher.or(base.launcher),
            version: self.version.or(base.version),
            out_of_memory: self.out_of_memory.or(base.out_of_memory),
            sandbox_read: self.sandbox_read.or(base.sandbox_read),
            install: self.install.or(base.install),
            template: self.template.or(base.template),
            time_factor: self.time_factor.or(base.time_factor),
            traits: base.traits,
        }
    }

    fn sets_only_time_factor(&self) -> bool {
        let bare = Self {
            time_factor: self.time_factor,
            ..Self::default()
        };
        self.time_factor.is_some() && *self == bare
    }

    fn fill_root(&mut self, root: &str) {
        let mut texts: Vec<&mut String> = self.tool.iter_mut().collect();
        let commands = [
            &mut self.flags,
            &mut self.debug_flags,
            &mut self.compile,
            &mut self.run,
        ];
        for command in commands.into_iter().flatten() {
            texts.extend(&mut command.0);
        }
        for variables in [&mut self.compile_env, &mut self.env].into_iter().flatten() {
            texts.extend(variables.values_mut());
        }
        for text in texts {
            *text = text.replace(ROOT, root);
        }
        for path in self.sandbox_read.iter_mut().flatten() {
            if let Ok(rest) = path.strip_prefix(ROOT) {
                *path = Path::new(root).join(rest);
            }
        }
    }

    /// Its extensions, without any dot that the user has typed.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions
            .iter()
            .flatten()
            .map(|extension| extension.trim_start_matches('.'))
    }

    /// Whether `file` has one of its extensions, in the same case of letters.
    pub fn matches_extension_of(&self, file: &Path) -> bool {
        let Some(extension) = file.extension() else {
            return false;
        };
        self.extensions().any(|known| extension == known)
    }
}

/// `system` is a value of [`std::env::consts::OS`].
fn built_in(system: &str) -> Languages {
    let changes = match system {
        "windows" => include_str!("languages.windows.toml"),
        "macos" => include_str!("languages.macos.toml"),
        _ => "",
    };
    // Tests parse every file, so the default is never taken.
    let all = parse_built_in(changes).unwrap_or_default();
    Languages {
        all: Vec::from_iter(all),
        ..Languages::default()
    }
}

/// `traits` is read apart from the other keys, so that a user's table cannot have it.
fn parse_built_in(changes: &str) -> Result<BTreeMap<String, Language>, toml::de::Error> {
    let mut tables = DeTable::parse(include_str!("languages.toml"))?.into_inner();
    merge_tables(&mut tables, DeTable::parse(changes)?.into_inner());
    let mut languages = BTreeMap::new();
    for (name, mut table) in tables {
        let traits = match table.get_mut() {
            DeValue::Table(keys) => keys.remove("traits"),
            _ => None,
        };
        let mut language = Language::deserialize(ValueDeserializer::from(table))?;
        if let Some(traits) = traits {
            language.traits = Traits::deserialize(ValueDeserializer::from(traits))?;
        }
        languages.insert(name.into_inner().into_owned(), language);
    }
    Ok(languages)
}

/// Where both have a key, `changes` wins, unless both values are tables.
fn merge_tables<'a>(base: &mut DeTable<'a>, changes: DeTable<'a>) {
    for (key, mut change) in changes {
        if let Some(DeValue::Table(inner)) = base.get_mut(&key).map(Spanned::get_mut)
            && let DeValue::Table(inner_changes) = change.get_mut()
        {
            merge_tables(inner, std::mem::take(inner_changes));
        } else {
            base.insert(key, change);
        }
    }
}

/// The built-in languages, with the user's changes and additions.
#[derive(Clone, Debug, Default)]
pub struct Languages {
    /// Each language with its name. The user's come first, and so win an extension.
    pub all: Vec<(String, Language)>,
    /// How many of them the user has changed or added.
    changed: usize,
    pub drivers: Drivers,
}

/// One problem's sources that are built with each solution in their language, and that call it.
#[derive(Clone, Debug, Default)]
pub struct Drivers {
    pub files: Vec<PathBuf>,
    /// The problem's name, by which a driver may refer to the solution.
    pub problem: String,
}

impl Languages {
    /// Applies the user's `[languages.<name>]` tables to the built-in languages.
    pub fn new(changes: BTreeMap<String, Language>) -> Self {
        BUILT_IN.clone().with_changes(changes)
    }

    /// Applies one file's tables. Its languages come before those of the files above it.
    pub fn with_changes(mut self, mut changes: BTreeMap<String, Language>) -> Self {
        // A factor alone counts as no change, so a package still chooses its tool and its standard.
        for (name, language) in &mut self.all {
            if changes
                .get(name)
                .is_some_and(Language::sets_only_time_factor)
            {
                language.time_factor = changes.remove(name).and_then(|table| table.time_factor);
            }
        }
        let earlier = self.iter().take(self.changed);
        let still_changed = earlier.filter(|(name, _)| !changes.contains_key(*name));
        self.changed = still_changed.count() + changes.len();
        let mut first = Vec::new();
        for (name, language) in changes {
            let place = self.all.iter().position(|(known, _)| *known == name);
            let base = place.map_or_else(Language::default, |place| self.all.remove(place).1);
            first.push((name, language.with_defaults_from(base)));
        }
        self.all.splice(..0, first);
        self
    }

    /// Fills in `{root}` wherever the languages still have it.
    pub fn with_root(mut self, root: &Path) -> Self {
        for (_, language) in &mut self.all {
            language.fill_root(&root.to_string_lossy());
        }
        self
    }

    /// Whether the user has changed or added the language `name`.
    pub fn is_changed(&self, name: &str) -> bool {
        self.iter()
            .take(self.changed)
            .any(|(known, _)| known == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Language)> {
        self.all
            .iter()
            .map(|(name, language)| (name.as_str(), language))
    }

    /// Each language whose time factor is not 1, with that factor.
    pub fn time_factors(&self) -> Vec<(&str, f64)> {
        let mut factors = Vec::new();
        for (name, language) in self.iter() {
            factors.push((name, language.time_factor.unwrap_or_default().0));
        }
        factors.retain(|(_, factor)| *factor != 1.0);
        factors
    }

    /// The language with this name or extension.
    pub fn named(&self, name: &str) -> Option<(&str, &Language)> {
        self.iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .or_else(|| self.with_extension(name))
    }

    /// The language that `file`'s extension belongs to.
    pub fn of(&self, file: &Path) -> Option<(&str, &Language)> {
        self.with_extension(file.extension()?.to_str()?)
    }

    /// An exact match comes first, because `.C` is C++ while `.c` is C.
    fn with_extension(&self, extension: &str) -> Option<(&str, &Language)> {
        self.with_exact_extension(extension)
            .or_else(|| self.with_exact_extension(&extension.to_ascii_lowercase()))
    }

    fn with_exact_extension(&self, extension: &str) -> Option<(&str, &Language)> {
        self.iter()
            .find(|(_, language)| language.extensions().any(|known| known == extension))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_changes_only_some_keys() {
        let languages = built_in("windows");
        let (_, c) = languages.named("c").unwrap();
        assert!(c.install.as_ref().unwrap().contains("MinGW"));
        assert_eq!(c.tool.as_deref(), Some("gcc"));
        assert_eq!(c.traits.syntax, Some(Syntax::C));
    }

    #[test]
    fn on_a_mac_the_linker_is_asked_for_the_stack() {
        let languages = built_in("macos");
        for name in ["c", "cpp", "rust"] {
            let (_, language) = languages.named(name).unwrap();
            assert!(language.traits.stack_flags[0].ends_with("-Wl,-stack_size,0x20000000"));
            assert!(language.traits.define.is_some());
        }
    }

    #[test]
    fn a_whole_table_merges_with_the_built_in_one() {
        let compiles = |table| {
            let languages = Languages::new(toml::from_str(table).unwrap());
            languages.all[0].1.compile.is_some()
        };
        assert!(compiles(
            "kotlin = { extensions = ['kts'], run = 'kotlin {source}' }"
        ));
        assert!(compiles("kotlin = { flags = '-ea' }"));
    }

    #[test]
    fn a_time_factor_alone_does_not_count_as_a_change() {
        let tables = "python = { time_factor = 3 }\nc = { time_factor = 2, tool = 'clang' }";
        let languages = Languages::new(toml::from_str(tables).unwrap());
        assert_eq!(languages.time_factors(), [("c", 2.0), ("python", 3.0)]);
        assert!(languages.is_changed("c"));
        assert!(!languages.is_changed("python"));
    }

    #[test]
    fn traits_are_not_a_setting() {
        assert!(toml::from_str::<Language>("traits = { syntax = 'c' }").is_err());
        let languages = Languages::new(toml::from_str("java = { tool = 'ecj' }").unwrap());
        assert_eq!(languages.all[0].1.traits.syntax, Some(Syntax::Java));
    }

    #[test]
    fn extensions_pick_the_built_in_languages() {
        let languages = Languages::new(BTreeMap::new());
        for (file, name) in [
            ("a.c", "c"),
            ("a.C", "cpp"),
            ("a.CPP", "cpp"),
            ("a.py", "python"),
            ("a.go", "go"),
        ] {
            assert_eq!(languages.of(Path::new(file)).unwrap().0, name);
        }
        assert!(languages.of(Path::new("a.out")).is_none());
    }
}
