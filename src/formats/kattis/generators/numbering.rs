//! How the entries of `generators.yaml` are told apart, repeated and numbered.

use std::collections::HashSet;

use super::case::{CASE_KEYS, EXTENSIONS};
use crate::formats::yaml::Section;
use crate::model::Result;

const MAX_COUNT: usize = 100;

/// One of the cases that an entry stands for.
pub struct Repeat {
    /// What `{count}` stands for, if the entry has a `count`.
    pub count: Option<i64>,
    /// What follows the entry's name.
    pub suffix: String,
}

pub fn is_folder(entry: &Section) -> bool {
    entry.is_map()
        && !CASE_KEYS
            .iter()
            .chain(&EXTENSIONS)
            .any(|key| entry.has(key))
}

/// `07-key`, padded to the width of `total`.
pub fn numbered(key: &str, number: usize, total: usize) -> String {
    let width = total.to_string().len();
    if key.is_empty() {
        return format!("{number:0width$}");
    }
    format!("{number:0width$}-{key}")
}

/// How many cases in and under `folder` take a number.
pub fn numbered_cases(folder: &Section) -> Result<usize> {
    let data = folder.get("data");
    let mut total = 0;
    for (_, entry) in data.items().iter().flat_map(Section::entries) {
        if is_folder(&entry) {
            total += numbered_cases(&entry)?;
        } else if data.is_list() {
            total += repeats(&entry)?.len();
        }
    }
    Ok(total)
}

pub fn repeats(entry: &Section) -> Result<Vec<Repeat>> {
    let count = entry.get("count");
    if !count.is_present() {
        let only = Repeat {
            count: None,
            suffix: String::new(),
        };
        return Ok(vec![only]);
    }
    let Some(values) = values(&count) else {
        let expected = "a number, a list of different integers, or a range such as `-4..=5`, that gives 1 to 100 cases";
        return Err(count.expected(expected));
    };
    let mut sorted = values.clone();
    sorted.sort_unstable();
    let mut width = 0;
    if sorted.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
        let lengths = values.iter().map(|value| value.to_string().len());
        width = lengths.max().unwrap_or_default();
    }
    let repeat = |value: i64| Repeat {
        count: Some(value),
        suffix: format!("-{value:0width$}"),
    };
    Ok(values.into_iter().map(repeat).collect())
}

fn values(count: &Section) -> Option<Vec<i64>> {
    let mut values = Vec::new();
    if count.is_list() {
        for word in count.to::<Vec<String>>().ok()? {
            values.push(word.parse().ok()?);
        }
    } else {
        let text: String = count.to().ok()?;
        let (first, last) = text.split_once("..=").unwrap_or(("1", &text));
        let range = first.parse::<i64>().ok()?..=last.parse().ok()?;
        values.extend(range.take(MAX_COUNT + 1));
    }
    let distinct: HashSet<&i64> = values.iter().collect();
    let is_fit = distinct.len() == values.len() && (1..=MAX_COUNT).contains(&values.len());
    is_fit.then_some(values)
}
