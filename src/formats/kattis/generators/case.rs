//! Turns one entry of `generators.yaml` into the recipe of a case, with the files that go beside
//! it.
//!
//! An entry gets its files from a generator's command, from a `copy`, and from text in the entry
//! itself, each replacing the one before. Commands are split and seeded exactly as BAPCtools does
//! it, so that the cases have the same bytes as those of `bt generate`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha512};

use crate::formats::kattis::metadata::{Kind, Metadata};
use crate::formats::kattis::programs::{self, program};
use crate::formats::kattis::submissions::Submissions;
use crate::formats::yaml::Section;
use crate::model::{GeneratorCall, Origin, Recipe, Result, Source};
use crate::text;

/// With [`EXTENSIONS`], the keys that make a map a case.
pub const CASE_KEYS: [&str; 4] = ["generate", "copy", "count", "match"];

/// The files of a case whose text an entry may hold.
pub const EXTENSIONS: [&str; 9] = [
    "in",
    "ans",
    "out",
    "yaml",
    "interaction",
    "in.statement",
    "ans.statement",
    "in.download",
    "ans.download",
];
const PICTURES: [&str; 4] = ["png", "jpg", "svg", "pdf"];

pub const INHERITED_KEYS: [&str; 3] = ["solution", "random_salt", "retries"];
const MAX_RETRIES: u32 = 10_000;
const SEEDS: u32 = 1 << 31;

/// The files of a case, by their extensions.
type Files = BTreeMap<&'static str, Origin>;

pub struct ListedCase {
    /// A sample that is only shown in the statement has none.
    pub recipe: Option<Arc<Recipe>>,
    /// What its `.yaml` file holds.
    pub settings: Option<Section>,
    /// The files that the recipe does not make.
    pub others: Files,
}

/// The keys that hold for everything under the entry that sets them.
#[derive(Clone)]
pub struct Inherited {
    pub solution: Option<Source>,
    pub salt: String,
    pub retries: u32,
}

impl Inherited {
    pub fn overridden_by(&self, entry: &Section, sources: &Sources<'_>) -> Result<Self> {
        let mut keys = self.clone();
        let solution = entry.get("solution");
        if solution.is_present() {
            keys.solution = Some(sources.solution(&solution)?);
        } else if entry.has("solution") {
            keys.solution = None;
        }
        if let Some(salt) = entry.get("random_salt").text()? {
            keys.salt = salt;
        }
        let retries = entry.get("retries");
        if let Some(number) = retries.text()? {
            keys.retries = number.parse().unwrap_or_default();
            if !(1..=MAX_RETRIES).contains(&keys.retries) {
                return Err(retries.expected(&format!("a number from 1 to {MAX_RETRIES}")));
            }
        }
        Ok(keys)
    }
}

/// Whether the cases that an entry's `count` gives can differ.
pub fn varies(entry: &Section) -> bool {
    let command = entry.get("generate").required_text().unwrap_or_default();
    command.contains("{count}") || command.contains("{seed") || command.contains("{{")
}

pub fn may_have_answer(recipe: &Recipe) -> bool {
    let by_generator =
        matches!(&recipe.input, Origin::Generator(call) if call.answer_file.is_some());
    by_generator || !matches!(recipe.answer, Origin::Absent)
}

/// `is_solved` says whether a missing answer is to be made, as it is not for a counterexample.
pub fn read(
    entry: &Section,
    count: Option<i64>,
    keys: &Inherited,
    is_solved: bool,
    sources: &mut Sources<'_>,
) -> Result<ListedCase> {
    // Each of these steps replaces the files of the one before.
    let mut files = Files::new();
    let command = if entry.is_map() {
        entry.get("generate")
    } else {
        entry.clone()
    };
    if let Some(line) = command.text()? {
        match line.strip_suffix(".in").filter(|_| !entry.is_map()) {
            Some(stem) => add_copies(&mut files, stem, entry, sources)?,
            None => {
                let call = call(&line, &command, count, keys, sources)?;
                files.insert("in", Origin::Generator(call));
            }
        }
    }
    let copy = entry.get("copy");
    if let Some(stem) = copy.text()? {
        add_copies(&mut files, &stem, &copy, sources)?;
    }
    add_literals(&mut files, entry)?;

    if !files.contains_key("ans") {
        if let Some(Origin::Generator(call)) = files.get_mut("in") {
            call.answer_file = Some("testcase.ans".to_owned());
        }
        if is_solved && files.contains_key("in") {
            files.extend(answer(keys, sources).map(|origin| ("ans", origin)));
        }
    }
    add_links(&mut files, entry)?;
    let settings = settings(entry, &files)?;
    let recipe = match files.remove("in") {
        Some(input) => Some(Arc::new(Recipe {
            input,
            answer: files.remove("ans").unwrap_or(Origin::Absent),
            input_sha256: None,
            answer_sha256: None,
        })),
        None if files.contains_key("in.download") => None,
        None => return Err(entry.expected("a command, or one of `generate`, `copy` and `in`")),
    };
    Ok(ListedCase {
        recipe,
        settings,
        others: files,
    })
}

fn call(
    line: &str,
    place: &Section,
    count: Option<i64>,
    keys: &Inherited,
    sources: &mut Sources<'_>,
) -> Result<GeneratorCall> {
    const MAX_BYTES: usize = 1 << 20;
    let Some(mut line) = text::with_constants(line, &sources.metadata.constants, MAX_BYTES) else {
        return Err(place.expected("a command of at most 1 MiB, with its constants"));
    };
    if let Some(count) = count {
        line = line.replace("{count}", &count.to_string());
    }
    let words = split(&line).unwrap_or_default();
    let Some((name, arguments)) = words.split_first() else {
        return Err(place.expected("a generator with its arguments, and every quote closed"));
    };
    let arguments: Vec<String> = arguments
        .iter()
        .map(|word| fill_placeholders(word))
        .collect();
    let seeds = arguments.join(" ").matches("{seed}").count();
    if seeds > 1 {
        return Err(place.expected("`{seed}` at most once"));
    }
    let seed = seed(&keys.salt, count.unwrap_or(1), &line);
    let attempt = |failures| seeded(&arguments, seed, failures);
    Ok(GeneratorCall {
        retries: (1..keys.retries).map(attempt).collect(),
        input_files: vec!["testcase.in".to_owned()],
        unseeded: (seeds == 1).then(|| arguments.clone()),
        ..GeneratorCall::new(sources.generator(name, place)?, attempt(0))
    })
}

fn add_copies(files: &mut Files, stem: &str, place: &Section, sources: &Sources<'_>) -> Result<()> {
    let mut is_found = false;
    for extension in EXTENSIONS.into_iter().chain(PICTURES) {
        let file = sources.path(&format!("{stem}.{extension}"), place)?;
        if file.is_file() {
            files.insert(extension, Origin::Stored(file));
            is_found = true;
        }
    }
    if !is_found {
        let input = text::path(&sources.path(&format!("{stem}.in"), place)?);
        let expected = format!("a case's path without its extension, and there is no {input}");
        return Err(place.expected(&expected));
    }
    Ok(())
}

fn add_literals(files: &mut Files, entry: &Section) -> Result<()> {
    for extension in EXTENSIONS {
        let value = entry.get(extension);
        if !value.is_present() || is_link(extension, &value) {
            continue;
        }
        let mut text = if extension == "yaml" && value.is_map() {
            value.to_document()
        } else {
            value.required_text()?
        };
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        files.insert(extension, Origin::Text(text.into_bytes()));
    }
    Ok(())
}

fn is_link(extension: &str, value: &Section) -> bool {
    extension.contains('.') && value.has("link")
}

/// A link becomes a copy. One to a file that a program makes is left out, as no verdict needs it.
fn add_links(files: &mut Files, entry: &Section) -> Result<()> {
    for extension in EXTENSIONS {
        let value = entry.get(extension);
        if !is_link(extension, &value) {
            continue;
        }
        let link = value.get("link");
        match files.get(link.required_text()?.as_str()) {
            Some(origin @ (Origin::Text(_) | Origin::Stored(_))) => {
                files.insert(extension, origin.clone());
            }
            Some(_) => {}
            None => return Err(link.expected("another file of this case, such as `in`")),
        }
    }
    Ok(())
}

fn answer(keys: &Inherited, sources: &Sources<'_>) -> Option<Origin> {
    let metadata = sources.metadata;
    if metadata.is(Kind::Interactive) || metadata.is(Kind::MultiPass) {
        return Some(Origin::Text(Vec::new()));
    }
    let solution = keys.solution.clone().filter(|_| metadata.answer_is_output);
    solution.map(Origin::Solution)
}

fn settings(entry: &Section, files: &Files) -> Result<Option<Section>> {
    let yaml = entry.get("yaml");
    match files.get("yaml") {
        Some(Origin::Stored(file)) => Section::read(file).map(Some),
        Some(_) if yaml.is_map() => Ok(Some(yaml)),
        Some(_) => yaml.text_as_map().map(Some),
        None => Ok(None),
    }
}

/// Finds the programs and files that entries name.
pub struct Sources<'a> {
    pub package: &'a Path,
    pub metadata: &'a Metadata,
    pub submissions: &'a Submissions,
    /// The `generators` key, which lists the files of some generators.
    pub file_lists: Section,
    /// The generators that have been looked up, by name.
    pub known: HashMap<String, Source>,
}

impl Sources<'_> {
    /// The file or folder `name` under `generators/`, which `place` asks for.
    fn path(&self, name: &str, place: &Section) -> Result<PathBuf> {
        if Path::new(name).has_root() {
            return Err(place.expected("a path from generators/, with no `/` in front"));
        }
        Ok(self.package.join("generators").join(name))
    }

    fn generator(&mut self, name: &str, place: &Section) -> Result<Source> {
        if let Some(source) = self.known.get(name) {
            return Ok(source.clone());
        }
        let mut files = Vec::new();
        for item in self.file_lists.get(name).items() {
            files.push(existing(self.path(&item.required_text()?, &item)?, &item)?);
        }
        let mut source = match files.split_first() {
            Some((main, others)) => program(main.clone(), others.to_vec(), self.metadata),
            None => programs::generator(existing(self.path(name, place)?, place)?, self.metadata)?,
        };
        // BAPCtools starts it from there, and by that its `validation.h` knows to generate.
        if let Source::Files(files) = &mut source {
            files.binary_folder = "generators".into();
        }
        self.known.insert(name.to_owned(), source.clone());
        Ok(source)
    }

    /// The program that a `solution` key names. A submission is built as it is for judging.
    fn solution(&self, key: &Section) -> Result<Source> {
        let name = key.required_text()?;
        let Some(relative) = name.trim().strip_prefix('/') else {
            return Err(
                key.expected("a path that starts with `/`, such as /submissions/accepted/a.py")
            );
        };
        let path = existing(self.package.join(relative), key)?;
        let submissions = self.submissions.all.iter();
        let mut sources = submissions.filter_map(|submission| submission.source.as_ref().ok());
        match sources.find(|source| source.path() == path) {
            Some(source) => Ok(source.clone()),
            None => Ok(program(path, Vec::new(), self.metadata)),
        }
    }
}

fn existing(path: PathBuf, place: &Section) -> Result<PathBuf> {
    if !path.exists() {
        let shown = text::path(&path);
        return Err(place.expected(&format!("a program, and there is no {shown}")));
    }
    Ok(path)
}

/// The seed that BAPCtools gives to `command`, in which `{count}` has been filled in.
fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let mut text = salt.to_owned();
    if count != 1 {
        text.push_str(&format!(":{}", i128::from(count) - 1));
    }
    text.push_str(command.trim());
    let digest = Sha512::digest(text);
    u32::from_be_bytes([digest[60], digest[61], digest[62], digest[63]]) % SEEDS
}

/// `arguments` with the seed of the attempt that follows `failures` others.
fn seeded(arguments: &[String], seed: u32, failures: u32) -> Vec<String> {
    let seed = (seed.wrapping_add(failures) % SEEDS).to_string();
    let fill = |argument: &String| argument.replace("{seed}", &seed);
    arguments.iter().map(fill).collect()
}

/// Fills in `{name}`, and makes `{seed:7}` plain `{seed}`: its number only varies the hash.
fn fill_placeholders(argument: &str) -> String {
    let argument = argument.replace("{name}", "testcase");
    let mut parts = argument.split("{seed:");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|digit: char| digit.is_ascii_digit());
        if rest.len() < part.len() && rest.starts_with('}') {
            plain.push_str("{seed");
            plain.push_str(rest);
        } else {
            plain.push_str("{seed:");
            plain.push_str(part);
        }
    }
    plain
}

/// Splits as Python's `shlex.split` does. Unlike a shell, that knows no comments, and between
/// double quotes a backslash escapes only `"` and itself. An open quote gives `None`.
fn split(command: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = command.chars();
    while let Some(character) = characters.next() {
        if quote.is_none() && " \t\r\n".contains(character) {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') => word.push(characters.next()?),
            (Some('"'), '\\') => {
                let next = characters.next()?;
                if next != '"' && next != '\\' {
                    word.push('\\');
                }
                word.push(next);
            }
            _ => word.push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn words_are_those_that_python_finds() {
        let words = split(r#"g #. '' "a\ b\$\"" \ c'd e'"#).unwrap();
        assert_eq!(words, ["g", "#.", "", r#"a\ b\$""#, " cd e"]);
        assert_eq!(split("g 'open"), None);
        assert_eq!(
            fill_placeholders("{seed:01}{seed:}{name}"),
            "{seed}{seed:}testcase"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_words_come_back(words in proptest::collection::vec("[a#é \n'\"\\\\]{0,6}", 0..5)) {
            let quote = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
            let line = Vec::from_iter(words.iter().map(quote)).join(" ");
            prop_assert_eq!(split(&line), Some(words));
        }
    }
}
