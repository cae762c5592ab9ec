//! Writes a kit's `runner.toml`.
//!
//! Only the keys that are listed here are copied, so a new key stays secret until it is added.
//! Each value is built anew, because a copy would keep the teacher's comments.

use std::path::Path;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

use super::Kit;
use crate::commands::export::package::Package;
use crate::formats::Config;
use crate::fs::file;
use crate::model::{Context, Problem, Result, fail};
use crate::text;

/// The keys of a problem that bear on a sample's verdict, apart from those that name programs.
const PROBLEM_KEYS: &[&str] = &[
    "time_limit",
    "memory_limit",
    "output_limit",
    "compare",
    "normalize",
    "float_tolerance",
    "ignore_case",
    "pattern",
    "reject",
    "ignore_exit_status",
    "input_file",
    "output_file",
    "protocol",
    "checker_time_limit",
    "checker_points",
];

/// The keys of a `[languages.<name>]` table that bear on building and running outside the sandbox.
const LANGUAGE_KEYS: &[&str] = &[
    "extensions",
    "tool",
    "flags",
    "debug_flags",
    "compile",
    "run",
    "compile_env",
    "env",
    "in_place",
    "locate",
    "launcher",
    "version",
    "out_of_memory",
    "time_factor",
];

pub fn add(kit: &Kit, problem: &Problem, package: &mut Package) -> Result<()> {
    let path = kit.root.join(Config::FILE);
    let mut teachers = DocumentMut::new();
    if file::exists(&path) {
        let text = file::read_text(&path, Config::MAX_BYTES)?;
        teachers = text.parse().cannot_at("read", &path)?;
    }
    let mut students = DocumentMut::new();
    copy_keys(&["compile_time_limit"], teachers.as_table(), &mut students);

    let mut own = Table::new();
    copy_keys(PROBLEM_KEYS, teachers.as_table(), &mut own);
    if let Some(table) = table_at(&teachers, "problems", &problem.name) {
        copy_keys(PROBLEM_KEYS, table, &mut own);
    }
    add_programs(kit, problem, &mut own)?;
    insert_table(&mut students, "problems", &problem.name, own);

    let languages = &problem.rules.toolchain.languages;
    let check = &problem.check;
    for (name, language) in languages.iter() {
        let mut jury = check.checkers.iter().chain(&check.interactor);
        let is_jurys = jury.any(|source| language.matches_extension_of(source.path()));
        if let Some(table) = table_at(&teachers, "languages", name)
            && (is_jurys || problem.allows(name))
        {
            let mut copy = Table::new();
            copy_keys(LANGUAGE_KEYS, table, &mut copy);
            check_paths(kit, name, &copy, &mut package.warnings)?;
            insert_table(&mut students, "languages", name, copy);
        }
    }
    package.add_bytes(Config::FILE.to_owned(), students.to_string());
    Ok(())
}

/// Sets the keys that are taken from the problem, and not from the teacher's file.
fn add_programs(kit: &Kit, problem: &Problem, table: &mut Table) -> Result<()> {
    if !problem.languages.is_empty() {
        table["languages"] = value(Array::from_iter(&problem.languages));
    }
    if !problem.drivers.is_empty() {
        let places = problem.drivers.iter().map(|driver| kit.place_of(driver));
        table["driver"] = value(places.collect::<Result<Array>>()?);
    }
    if let Some(interactor) = &problem.check.interactor {
        table["interactor"] = value(kit.place_of(interactor.path())?);
    }
    let Some(checker) = problem.check.checkers.first() else {
        return Ok(());
    };
    table["checker"] = value(kit.place_of(checker.path())?);
    // A checker may be told a sample's group. An empty `validator_args` makes one with no points.
    let mut groups = InlineTable::new();
    for case in &problem.cases {
        if let Some(group) = case.options.as_ref().and_then(|own| own.group.as_ref()) {
            let keys = Value::from_iter([("validator_args", Array::new())]);
            groups.insert(group, keys);
        }
    }
    if !groups.is_empty() {
        table["groups"] = value(groups);
    }
    Ok(())
}

fn table_at<'a>(file: &'a Table, section: &str, name: &str) -> Option<&'a dyn TableLike> {
    file.get(section)?.get(name)?.as_table_like()
}

fn insert_table(file: &mut Table, section: &str, name: &str, table: Table) {
    if let Item::Table(section) = file.entry(section).or_insert(toml_edit::table()) {
        section.set_implicit(true);
        section.insert(name, Item::Table(table));
    }
}

fn copy_keys(keys: &[&str], from: &dyn TableLike, to: &mut Table) {
    for key in keys {
        if let Some(Ok(found)) = from.get(key).cloned().map(Item::into_value) {
            to[key] = value(without_comments(&found));
        }
    }
}

fn without_comments(original: &Value) -> Value {
    match original {
        Value::Array(items) => items.iter().map(without_comments).collect(),
        Value::InlineTable(table) => {
            let entries = table.iter();
            Value::from_iter(entries.map(|(key, item)| (key, without_comments(item))))
        }
        Value::String(text) => text.value().into(),
        scalar => scalar.clone().decorated(" ", ""),
    }
}

/// A language's commands may name the teacher's files, which are not on a student's machine.
fn check_paths(kit: &Kit, name: &str, table: &Table, warnings: &mut Vec<String>) -> Result<()> {
    let is_between_paths = |letter: char| letter.is_whitespace() || "\"'=:;,@".contains(letter);
    for mut word in table.to_string().split(is_between_paths) {
        // A path may be joined to its option, as in `-I/opt/lib`.
        if let Some(option) = word.strip_prefix('-') {
            word = option.trim_start_matches(char::is_alphabetic);
        }
        if word == "/dev/null" {
            continue;
        }
        let shown = text::name(word);
        if Path::new(word).has_root() {
            fail!(
                "[languages.{name}] in runner.toml has the absolute path {shown}, which a kit cannot hold; use a tool's bare name, or a path from {{root}}"
            );
        }
        if word.contains("{root}") || (word.contains('/') && kit.root.join(word).exists()) {
            warnings.push(format!(
                "[languages.{name}] uses {shown}, which is not copied for students' programs; hand out what they need of it"
            ));
        }
    }
    Ok(())
}
