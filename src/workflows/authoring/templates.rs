//! The code that a new solution starts from, and the choice of its language.

use std::cmp::Reverse;
use std::fs;

use crate::build::find_on_path;
use crate::formats::Repository;
use crate::model::{Context, Language, Languages, Result, Source, fail};
use crate::text;

/// The line of each template that the example's code takes the place of.
const MARK: &str = "Solve the problem here.";

/// The language, its template, and the lines that make it add two numbers. `init` tries them in this order.
const BUILT_IN: [(&str, &str, &str); 7] = [
    (
        "rust",
        include_str!("templates/main.rs"),
        "let (a, b): (i64, i64) = (input.read(), input.read());\nwriteln!(output, \"{}\", a + b)?;",
    ),
    (
        "cpp",
        include_str!("templates/main.cpp"),
        "long long a, b;\ncin >> a >> b;\ncout << a + b << '\\n';",
    ),
    (
        "python",
        include_str!("templates/main.py"),
        "a, b = read_ints()\nprint(a + b)",
    ),
    (
        "c",
        include_str!("templates/main.c"),
        "long long a, b;\nif (scanf(\"%lld %lld\", &a, &b) != 2) return 1;\nprintf(\"%lld\\n\", a + b);",
    ),
    (
        "go",
        include_str!("templates/main.go"),
        "a, b := readInt(), readInt()\nfmt.Fprintln(out, a+b)",
    ),
    (
        "java",
        include_str!("templates/Main.java"),
        "out.println(Long.parseLong(next()) + Long.parseLong(next()));",
    ),
    (
        "javascript",
        include_str!("templates/main.js"),
        "console.log(String(BigInt(tokens[0]) + BigInt(tokens[1])));",
    ),
];

/// A new solution's code.
pub struct Template {
    pub language: String,
    pub extension: String,
    pub code: Vec<u8>,
    /// What to tell a user whose machine cannot build it.
    pub lack: Option<String>,
}

impl Template {
    /// The user's own template or the built-in one. A language with neither starts empty.
    pub fn blank(repository: &Repository, typed: Option<&str>) -> Result<Self> {
        let usual = || usual_language(repository).unwrap_or("rust");
        let (name, language) = named(&repository.config.languages, typed.unwrap_or_else(usual))?;
        let code = match &language.template {
            Some(path) if !path.is_file() => {
                fail!(
                    "{} is not a file; mend `template` under [languages.{}]",
                    text::path(path),
                    text::name(name)
                )
            }
            Some(path) => fs::read(path).cannot_at("read the template", path)?,
            None => BUILT_IN
                .iter()
                .find(|(known, ..)| *known == name)
                .map_or("", |(_, code, _)| code)
                .into(),
        };
        Ok(Self::new(name, language, code))
    }

    /// A solution that adds two numbers, and that this machine can build.
    pub fn example(languages: &Languages, typed: Option<&str>) -> Result<Self> {
        let names = || BUILT_IN.iter().map(|(name, ..)| *name);
        let Some(typed) = typed else {
            let Some(example) = names().find_map(|name| Self::example(languages, Some(name)).ok())
            else {
                fail!("no compiler or interpreter was found; `runner doctor` says what to install");
            };
            return Ok(example);
        };
        let (name, language) = named(languages, typed)?;
        let Some((_, template, sum)) = BUILT_IN.iter().find(|(known, ..)| *known == name) else {
            fail!(
                "there is no example in {}; choose from {}",
                text::name(name),
                names().collect::<Vec<_>>().join(", ")
            );
        };
        let fill = |line: &str| match line.contains(MARK) {
            true => sum
                .lines()
                .map(|code| format!("{}{code}\n", &line[..line.len() - line.trim_start().len()]))
                .collect(),
            false => format!("{line}\n"),
        };
        let example = Self::new(
            name,
            language,
            template.lines().map(fill).collect::<String>().into(),
        );
        match example.lack {
            Some(lack) => fail!("{lack}, or choose another language with --lang"),
            None => Ok(example),
        }
    }

    fn new(name: &str, language: &Language, code: Vec<u8>) -> Self {
        let tool = if name == "rust" {
            Some("cargo")
        } else {
            language.tool.as_deref()
        };
        let lack = tool
            .filter(|tool| find_on_path(tool).is_none())
            .map(|tool| {
                format!(
                    "`{}` was not found: {}",
                    text::name(tool),
                    language.install.as_deref().unwrap_or("install it")
                )
            });
        let extension = language.extensions().next().unwrap_or_default().to_owned();
        Self {
            language: name.to_owned(),
            extension,
            code,
            lack,
        }
    }
}

fn named<'a>(languages: &'a Languages, typed: &str) -> Result<(&'a str, &'a Language)> {
    let Some(found) = languages.named(typed) else {
        let known = text::name(
            languages
                .iter()
                .map(|(name, _)| name)
                .collect::<Vec<_>>()
                .join(", "),
        );
        fail!(
            "there is no language `{}`; choose from {known}, or add one in runner.toml",
            text::name(typed)
        );
    };
    Ok(found)
}

/// The language of most of the solutions. In a tie, that of the one changed last.
fn usual_language(repository: &Repository) -> Option<&str> {
    let language = |problem: &String| {
        let source = repository.solution(problem).ok()??.source.ok()?;
        let name = match &source {
            Source::Cargo(_) => "rust",
            _ => repository.config.languages.of(source.path())?.0,
        };
        Some((
            name,
            source
                .path()
                .metadata()
                .and_then(|file| file.modified())
                .ok(),
        ))
    };
    let mut used: Vec<_> = repository
        .problem_names()
        .ok()?
        .iter()
        .filter_map(language)
        .collect();
    used.sort_by_key(|&(name, changed)| (name, Reverse(changed)));
    used.chunk_by(|a, b| a.0 == b.0)
        .max_by_key(|same| (same.len(), same[0].1))
        .map(|same| same[0].0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_language_has_a_template() {
        for (name, _) in Languages::new(Default::default()).iter() {
            assert!(
                BUILT_IN
                    .iter()
                    .any(|(known, code, _)| *known == name && code.contains(MARK)),
                "{name}"
            );
        }
    }
}
