//! One entry of `generators.yaml` as the recipe of a case, with the files that go beside it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::command;
use super::sources::Sources;
use crate::formats::kattis::keys::Kind;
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
        if let Some(salt) = entry.get("random_salt").to()? {
            keys.salt = salt;
        }
        let retries = entry.get("retries");
        if let Some(number) = retries.to::<Option<String>>()? {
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
    let command: String = entry.get("generate").to().unwrap_or_default();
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
    if let Some(line) = command.to::<Option<String>>()? {
        match line.strip_suffix(".in").filter(|_| !entry.is_map()) {
            Some(stem) => add_copies(&mut files, stem, entry, sources)?,
            None => {
                let call = call(&line, &command, count, keys, sources)?;
                files.insert("in", Origin::Generator(call));
            }
        }
    }
    let copy = entry.get("copy");
    if let Some(stem) = copy.to::<Option<String>>()? {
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
    let mut line = text::with_constants(line, &sources.metadata.constants);
    if let Some(count) = count {
        line = line.replace("{count}", &count.to_string());
    }
    let words = command::split(&line).unwrap_or_default();
    let Some((name, arguments)) = words.split_first() else {
        return Err(place.expected("a generator with its arguments, and every quote closed"));
    };
    let arguments: Vec<String> = arguments.iter().map(|word| command::plain(word)).collect();
    let seeds = arguments.join(" ").matches("{seed}").count();
    if seeds > 1 {
        return Err(place.expected("`{seed}` at most once"));
    }
    let seed = command::seed(&keys.salt, count.unwrap_or(1), &line);
    let attempt = |failures| command::seeded(&arguments, seed, failures);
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
            value.to()?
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
        match files.get(link.to::<String>()?.as_str()) {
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
