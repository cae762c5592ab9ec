//! Reads a crate as one tree of tokens, with its modules and included files in place.
//!
//! Tests and docs are dropped, since judges limit a source's size. A bundle has no features, so
//! each `feature = "name"` becomes a constant, and an item that only needs a feature which is off
//! is dropped too. Every other condition stays, for the judge's compiler to decide.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::crates::Features;
use super::tree::{self, Token, is_macro_call, is_macro_definition, starts_with, text_at};
use crate::build::one_file::{Budget, MAX_BYTES, read_source};
use crate::model::{Result, fail};
use crate::{fs, text};

/// This bounds brackets and files together, since a module may name its own file.
const MAX_DEPTH: usize = 160;

/// These are never set when a solution is built.
const UNSET: [&str; 3] = ["test", "doc", "doctest"];

/// The items that end with their braces, if they have any.
const BRACED_ITEMS: [&str; 7] = [
    "mod",
    "fn",
    "impl",
    "struct",
    "enum",
    "trait",
    "macro_rules",
];
const OTHER_ITEMS: [&str; 5] = ["use", "const", "static", "type", "crate"];
const QUALIFIERS: [&str; 3] = ["unsafe", "async", "extern"];

pub struct Reader<'a> {
    pub features: &'a Features,
    /// The folder of `Cargo.toml`, if there is one.
    pub package: Option<&'a Path>,
    pub budget: &'a mut Budget,
    /// The files that have been read.
    pub parts: &'a mut BTreeSet<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    /// Among the items of a module.
    Module,
    /// Inside an item.
    Item,
    /// Inside a macro's call or definition, where tokens may mean anything.
    Macro,
}

/// Where some tokens were written.
#[derive(Clone, Copy)]
struct Location<'a> {
    file: &'a Path,
    /// Where `mod name;` looks for its file.
    modules: &'a Path,
    /// Where `#[path]` starts from.
    paths: &'a Path,
    level: Level,
    depth: usize,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

impl Reader<'_> {
    pub fn read_crate(&mut self, root: &Path) -> Result<Vec<Token>> {
        self.read(root, folder_of(root), Level::Module, 0)
    }

    fn read(
        &mut self,
        file: &Path,
        modules: &Path,
        level: Level,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let source = read_source(file)?;
        self.count(file, source.len())?;
        let tokens = match tree::parse(&String::from_utf8_lossy(&source)) {
            Ok(tokens) => tokens,
            Err((line, message)) => fail!("{}:{line}: {message}", text::path(file)),
        };
        let location = Location {
            file,
            modules,
            paths: folder_of(file),
            level,
            depth,
        };
        self.expand(&tokens, location)
    }

    fn count(&mut self, file: &Path, bytes: usize) -> Result<()> {
        self.parts.insert(file.to_owned());
        self.budget.spend(file, bytes)
    }

    fn expand(&mut self, mut rest: &[Token], mut location: Location<'_>) -> Result<Vec<Token>> {
        location.depth += 1;
        if location.depth > MAX_DEPTH {
            let file = text::path(location.file);
            fail!("{file} is nested too deeply; it may be a module of itself");
        }
        let mut output = Vec::new();
        while !rest.is_empty() {
            let length = self.expand_first(rest, location, &mut output)?;
            rest = &rest[length..];
        }
        Ok(output)
    }

    /// Adds what `tokens` start with to `output`, and returns how many tokens that took.
    fn expand_first(
        &mut self,
        tokens: &[Token],
        location: Location<'_>,
        output: &mut Vec<Token>,
    ) -> Result<usize> {
        if starts_with(tokens, &["#", "!", "["]) {
            self.add_attribute(&tokens[..3], location, output);
            return Ok(3);
        }
        let pairs = tokens.chunks(2);
        let count = pairs
            .take_while(|two| starts_with(two, &["#", "["]))
            .count();
        let (attributes, item) = tokens.split_at(2 * count);
        let is_off = |two: &[Token]| excludes(&two[1].inner, self.features);
        if location.level != Level::Macro
            && attributes.chunks(2).any(is_off)
            && let Some(length) = item_length(item)
        {
            return Ok(attributes.len() + length);
        }
        let mut path = None;
        for attribute in attributes.chunks(2) {
            if may_choose_path(&attribute[1].inner, self.features) {
                let file = text::path(location.file);
                fail!(
                    "{file}: a `path` in `cfg_attr` cannot be bundled; declare the module once for each `#[cfg]`, with a plain `#[path]`"
                );
            }
            if starts_with(&attribute[1].inner, &["path", "=", ""]) {
                path = attribute[1].inner[2].string();
            }
        }
        let visibility = visibility_length(item);
        if let Some(body) = self.module(&item[visibility..], path.as_deref(), location)? {
            for attribute in attributes.chunks(2) {
                if text_at(&attribute[1].inner, 0) != "path" {
                    self.add_attribute(attribute, location, output);
                }
            }
            output.extend_from_slice(&item[..visibility + 2]);
            output.push(body);
            return Ok(attributes.len() + visibility + 3);
        }
        for attribute in attributes.chunks(2) {
            self.add_attribute(attribute, location, output);
        }
        if attributes.is_empty() {
            return self.expand_other(tokens, location, output);
        }
        Ok(attributes.len())
    }

    /// `attribute` ends with its square brackets.
    fn add_attribute(&self, attribute: &[Token], location: Location<'_>, output: &mut Vec<Token>) {
        let mut attribute = attribute.to_vec();
        let Some(brackets) = attribute.last_mut() else {
            return;
        };
        let mut has_docs = false;
        tree::walk(&brackets.inner, &mut |tokens, at| {
            has_docs |= starts_with(&tokens[at..], &["doc", "="]);
        });
        match text_at(&brackets.inner, 0) {
            // A lint that is made an error may miss the very docs and tests that are dropped.
            "doc" | "deny" | "forbid" if location.level != Level::Macro => return,
            "cfg_attr" if has_docs && location.level != Level::Macro => return,
            "cfg" | "cfg_attr" => settle_features(&mut brackets.inner, self.features),
            _ => {}
        }
        output.extend(attribute);
    }

    /// The braces of the module that `item` declares. If its file is missing, the declaration is
    /// left for the compiler, which knows whether it counts.
    fn module(
        &mut self,
        item: &[Token],
        path: Option<&str>,
        location: Location<'_>,
    ) -> Result<Option<Token>> {
        let [keyword, name, body, ..] = item else {
            return Ok(None);
        };
        if keyword.text != "mod" || !name.is_word() {
            return Ok(None);
        }
        let folder = match path {
            Some(path) => location.paths.join(path),
            None => location.modules.join(name.name()),
        };
        if body.text == "{" {
            let mut inside = location;
            inside.modules = &folder;
            inside.paths = &folder;
            if location.level == Level::Item {
                inside.level = Level::Module;
            }
            return self.expand_group(body, inside).map(Some);
        }
        let (file, modules) = match path {
            Some(_) => (folder.clone(), folder_of(&folder)),
            None if folder.with_extension("rs").is_file() => {
                (folder.with_extension("rs"), &*folder)
            }
            None => (folder.join("mod.rs"), &*folder),
        };
        if body.text != ";" || !file.is_file() {
            return Ok(None);
        }
        let inner = self.read(&file, modules, Level::Module, location.depth)?;
        Ok(Some(enclosed(" ", "{", inner, "}")))
    }

    fn expand_group(&mut self, group: &Token, location: Location<'_>) -> Result<Token> {
        Ok(Token {
            space: group.space.clone(),
            text: group.text.clone(),
            inner: self.expand(&group.inner, location)?,
            closing: group.closing.clone(),
        })
    }

    fn expand_other(
        &mut self,
        tokens: &[Token],
        location: Location<'_>,
        output: &mut Vec<Token>,
    ) -> Result<usize> {
        let has_prefix =
            starts_with(tokens, &["std", "::"]) || starts_with(tokens, &["core", "::"]);
        let prefix = if has_prefix { 2 } else { 0 };
        if is_macro_call(&tokens[prefix..])
            && let Some(length) =
                self.include(&tokens[prefix..], &tokens[0].space, location, output)?
        {
            return Ok(prefix + length);
        }
        let mut inside = location;
        let mut head = 0;
        if is_macro_call(tokens) || is_macro_definition(tokens) {
            inside.level = Level::Macro;
            head = if tokens[2].is_group() { 2 } else { 3 };
        } else if location.level == Level::Module {
            inside.level = Level::Item;
        }
        let mut last = self.expand_group(&tokens[head], inside)?;
        if starts_with(tokens, &["cfg", "!"]) {
            settle_features(&mut last.inner, self.features);
        }
        output.extend_from_slice(&tokens[..head]);
        output.push(last);
        Ok(head + 1)
    }

    /// Replaces a call of `include!` or its kin, and returns its length.
    fn include(
        &mut self,
        call: &[Token],
        space: &str,
        location: Location<'_>,
        output: &mut Vec<Token>,
    ) -> Result<Option<usize>> {
        let name = call[0].text.as_str();
        if !["include", "include_str", "include_bytes"].contains(&name) {
            return Ok(None);
        }
        let Some(path) = self.joined(&call[2].inner) else {
            fail!(
                "{}: cannot tell which file `{name}!` means; give it a path in quotes",
                text::path(location.file)
            );
        };
        let file = folder_of(location.file).join(path);
        if !file.is_file() {
            return Ok(None);
        }
        if name != "include" {
            let bytes = fs::file::read(&file, MAX_BYTES)?;
            self.count(&file, bytes.len())?;
            let literal = match std::str::from_utf8(&bytes) {
                _ if name == "include_bytes" => format!("b\"{}\"", bytes.escape_ascii()),
                Ok(text) => format!("{text:?}"),
                Err(_) => fail!(
                    "{} is not UTF-8, as `include_str!` needs",
                    text::path(&file)
                ),
            };
            output.push(Token::code(space, literal));
            return Ok(Some(3));
        }
        let before = output.last().map_or("", |token| token.text.as_str());
        if location.level == Level::Module && ["", ";", "{", "["].contains(&before) {
            if before == "[" && text_at(output, output.len().wrapping_sub(2)) == "#" {
                let file = text::path(location.file);
                fail!(
                    "{file}: an attribute on `include!` cannot be bundled; put it on a module around it"
                );
            }
            output.push(Token::code(space, ""));
            output.extend(self.read(&file, folder_of(&file), Level::Module, location.depth)?);
            output.push(Token::code("\n", ""));
            return Ok(Some(3 + usize::from(text_at(call, 3) == ";")));
        }
        let expression = self.read(&file, folder_of(&file), Level::Item, location.depth)?;
        output.push(enclosed(space, "(", expression, ")"));
        Ok(Some(3))
    }

    /// The text of a list of literals, which may use `concat!` and the package's folder.
    fn joined(&self, list: &[Token]) -> Option<String> {
        let mut text = String::new();
        for part in list.split(|token| token.text == ",") {
            text += &match part {
                [] => String::new(),
                [literal] => literal.string()?,
                [name, _, arguments] => match (&*name.text, &*self.joined(&arguments.inner)?) {
                    ("concat", joined) => joined.to_owned(),
                    ("env", "CARGO_MANIFEST_DIR") => self.package?.to_str()?.to_owned(),
                    _ => return None,
                },
                _ => return None,
            };
        }
        Some(text)
    }
}

/// A file's tokens in brackets. They get lines of their own, since the last may be a comment.
fn enclosed(space: &str, opening: &str, mut inner: Vec<Token>, closing: &str) -> Token {
    if let Some(first) = inner.first_mut() {
        first.space.insert(0, '\n');
    }
    let ends_its_line = inner.last().is_some_and(|last| last.space.ends_with('\n'));
    let line_break = if ends_its_line { "" } else { "\n" };
    Token {
        inner,
        closing: format!("{line_break}{closing}"),
        ..Token::code(space, opening)
    }
}

/// The value of a predicate such as `not(test)`, unless that is for the judge's compiler to say.
fn evaluate(predicate: &[Token], features: &Features) -> Option<bool> {
    match predicate {
        [name] if UNSET.contains(&name.text.as_str()) => Some(false),
        [key, _, name] if key.text == "feature" => Some(features.contains(&name.string()?)),
        [operator, operands] => {
            let operands = operands.inner.split(|token| token.text == ",");
            let operands = operands.filter(|operand| !operand.is_empty());
            let values: Vec<_> = operands.map(|one| evaluate(one, features)).collect();
            // One decisive operand settles it, even beside others that are not known.
            let settled_by = |decisive: bool| {
                if values.contains(&Some(decisive)) {
                    return Some(decisive);
                }
                (!values.contains(&None)).then_some(!decisive)
            };
            match operator.text.as_str() {
                "not" => settled_by(true).map(|value| !value),
                "any" => settled_by(true),
                "all" => settled_by(false),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether an attribute is a `cfg_attr` that may give a module a `path`.
fn may_choose_path(attribute: &[Token], features: &Features) -> bool {
    let [name, arguments] = attribute else {
        return false;
    };
    let mut arguments = arguments.inner.split(|token| token.text == ",");
    let predicate = arguments.next().unwrap_or_default();
    name.text == "cfg_attr"
        && evaluate(predicate, features) != Some(false)
        && arguments.any(|argument| starts_with(argument, &["path", "="]))
}

/// Replaces each `feature = "name"` with a predicate that is always true, or always false.
fn settle_features(predicate: &mut Vec<Token>, features: &Features) {
    let mut index = 0;
    while index < predicate.len() {
        if starts_with(&predicate[index..], &["feature", "=", ""])
            && let Some(is_on) = evaluate(&predicate[index..index + 3], features)
        {
            predicate[index].text = if is_on { "all()" } else { "any()" }.to_owned();
            predicate.drain(index + 1..index + 3);
        }
        settle_features(&mut predicate[index].inner, features);
        index += 1;
    }
}

/// Whether an attribute, given without its brackets, leaves its item out of a solution.
fn excludes(attribute: &[Token], features: &Features) -> bool {
    match attribute {
        [name] => name.text == "test" || name.text == "bench",
        [name, predicate] => {
            name.text == "cfg" && evaluate(&predicate.inner, features) == Some(false)
        }
        _ => false,
    }
}

/// How many of the first tokens are a visibility, such as `pub(crate)`.
fn visibility_length(tokens: &[Token]) -> usize {
    usize::from(starts_with(tokens, &["pub"])) + usize::from(starts_with(tokens, &["pub", "("]))
}

/// The length of the item that `tokens` start with. There is none for a field or a statement.
fn item_length(tokens: &[Token]) -> Option<usize> {
    let mut start = visibility_length(tokens);
    let is_qualifier = |at: usize| match text_at(tokens, at) {
        "const" => ["fn", "unsafe"].contains(&text_at(tokens, at + 1)),
        word => QUALIFIERS.contains(&word),
    };
    while is_qualifier(start) {
        start += 1;
    }
    let keyword = text_at(tokens, start);
    let is_braced = BRACED_ITEMS.contains(&keyword);
    let is_named = !["{", "::"].contains(&text_at(tokens, start + 1));
    if !is_braced && keyword != "use" && !(OTHER_ITEMS.contains(&keyword) && is_named) {
        return None;
    }
    let is_last = |at: &usize| match text_at(tokens, *at) {
        // Braces may also enclose a generic argument, as in `impl Grid<{ N + 1 }>`.
        "{" => is_braced && ![">", ","].contains(&text_at(tokens, at + 1)),
        text => text == ";",
    };
    (start..tokens.len()).find(is_last).map(|last| last + 1)
}
