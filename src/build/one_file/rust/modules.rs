//! Reads a crate as one tree of tokens, with its modules and included files in place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::cfg::{self, Features};
use super::tokens::{self, Token, is_macro_call, is_macro_definition, starts_with, text_at};
use crate::build::one_file::{Budget, read_bytes, read_source};
use crate::model::{Result, fail};
use crate::text;

/// This bounds brackets and files together, since a module may name its own file.
const MAX_DEPTH: usize = 160;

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
struct Place<'a> {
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
        let tokens = match tokens::parse(&String::from_utf8_lossy(&source)) {
            Ok(tokens) => tokens,
            Err((line, fault)) => fail!("{}:{line}: {fault}", text::path(file)),
        };
        let place = Place {
            file,
            modules,
            paths: folder_of(file),
            level,
            depth,
        };
        self.expand(&tokens, place)
    }

    fn count(&mut self, file: &Path, bytes: usize) -> Result<()> {
        self.parts.insert(file.to_owned());
        self.budget.spend(file, bytes)
    }

    fn expand(&mut self, mut rest: &[Token], mut place: Place<'_>) -> Result<Vec<Token>> {
        place.depth += 1;
        if place.depth > MAX_DEPTH {
            let file = text::path(place.file);
            fail!("{file} is nested too deeply; it may be a module of itself");
        }
        let mut output = Vec::new();
        while !rest.is_empty() {
            let length = self.expand_first(rest, place, &mut output)?;
            rest = &rest[length..];
        }
        Ok(output)
    }

    /// Adds what `tokens` start with to `output`, and returns how many tokens that took.
    fn expand_first(
        &mut self,
        tokens: &[Token],
        place: Place<'_>,
        output: &mut Vec<Token>,
    ) -> Result<usize> {
        if starts_with(tokens, &["#", "!", "["]) {
            self.add_attribute(&tokens[..3], place, output);
            return Ok(3);
        }
        let pairs = tokens.chunks(2);
        let count = pairs
            .take_while(|two| starts_with(two, &["#", "["]))
            .count();
        let (attributes, item) = tokens.split_at(2 * count);
        let excludes = |two: &[Token]| cfg::excludes(&two[1].inner, self.features);
        if place.level != Level::Macro
            && attributes.chunks(2).any(excludes)
            && let Some(length) = cfg::item_length(item)
        {
            return Ok(attributes.len() + length);
        }
        let mut path = None;
        for attribute in attributes.chunks(2) {
            if starts_with(&attribute[1].inner, &["path", "=", ""]) {
                path = attribute[1].inner[2].string();
            }
        }
        let visibility = cfg::visibility_length(item);
        if let Some(body) = self.module(&item[visibility..], path.as_deref(), place)? {
            for attribute in attributes.chunks(2) {
                if text_at(&attribute[1].inner, 0) != "path" {
                    self.add_attribute(attribute, place, output);
                }
            }
            output.extend_from_slice(&item[..visibility + 2]);
            output.push(body);
            return Ok(attributes.len() + visibility + 3);
        }
        for attribute in attributes.chunks(2) {
            self.add_attribute(attribute, place, output);
        }
        if attributes.is_empty() {
            return self.expand_other(tokens, place, output);
        }
        Ok(attributes.len())
    }

    /// `attribute` ends with its square brackets.
    fn add_attribute(&self, attribute: &[Token], place: Place<'_>, output: &mut Vec<Token>) {
        let mut attribute = attribute.to_vec();
        let Some(brackets) = attribute.last_mut() else {
            return;
        };
        let mut has_docs = false;
        tokens::walk(&brackets.inner, &mut |tokens, at| {
            has_docs |= starts_with(&tokens[at..], &["doc", "="]);
        });
        match text_at(&brackets.inner, 0) {
            // A lint that is made an error may miss the very docs and tests that are dropped.
            "doc" | "deny" | "forbid" if place.level != Level::Macro => return,
            "cfg_attr" if has_docs && place.level != Level::Macro => return,
            "cfg" | "cfg_attr" => cfg::settle_features(&mut brackets.inner, self.features),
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
        place: Place<'_>,
    ) -> Result<Option<Token>> {
        let [keyword, name, body, ..] = item else {
            return Ok(None);
        };
        if keyword.text != "mod" || !name.is_word() {
            return Ok(None);
        }
        let folder = match path {
            Some(path) => place.paths.join(path),
            None => place.modules.join(name.name()),
        };
        if body.text == "{" {
            let mut inside = place;
            inside.modules = &folder;
            inside.paths = &folder;
            if place.level == Level::Item {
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
        let inner = self.read(&file, modules, Level::Module, place.depth)?;
        Ok(Some(enclosed(" ", "{", inner, "}")))
    }

    fn expand_group(&mut self, group: &Token, place: Place<'_>) -> Result<Token> {
        Ok(Token {
            space: group.space.clone(),
            text: group.text.clone(),
            inner: self.expand(&group.inner, place)?,
            closing: group.closing.clone(),
        })
    }

    fn expand_other(
        &mut self,
        tokens: &[Token],
        place: Place<'_>,
        output: &mut Vec<Token>,
    ) -> Result<usize> {
        let has_prefix =
            starts_with(tokens, &["std", "::"]) || starts_with(tokens, &["core", "::"]);
        let prefix = if has_prefix { 2 } else { 0 };
        if is_macro_call(&tokens[prefix..])
            && let Some(length) =
                self.include(&tokens[prefix..], &tokens[0].space, place, output)?
        {
            return Ok(prefix + length);
        }
        let mut inside = place;
        let mut head = 0;
        if is_macro_call(tokens) || is_macro_definition(tokens) {
            inside.level = Level::Macro;
            head = if tokens[2].is_group() { 2 } else { 3 };
        } else if place.level == Level::Module {
            inside.level = Level::Item;
        }
        let mut last = self.expand_group(&tokens[head], inside)?;
        if starts_with(tokens, &["cfg", "!"]) {
            cfg::settle_features(&mut last.inner, self.features);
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
        place: Place<'_>,
        output: &mut Vec<Token>,
    ) -> Result<Option<usize>> {
        let name = call[0].text.as_str();
        if !["include", "include_str", "include_bytes"].contains(&name) {
            return Ok(None);
        }
        let Some(path) = self.joined(&call[2].inner) else {
            fail!(
                "{}: cannot tell which file `{name}!` means; give it a path in quotes",
                text::path(place.file)
            );
        };
        let file = folder_of(place.file).join(path);
        if !file.is_file() {
            return Ok(None);
        }
        if name != "include" {
            let bytes = read_bytes(&file)?;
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
        if place.level == Level::Module && ["", ";", "{", "["].contains(&before) {
            if before == "[" && text_at(output, output.len().wrapping_sub(2)) == "#" {
                let file = text::path(place.file);
                fail!(
                    "{file}: an attribute on `include!` cannot be bundled; put it on a module around it"
                );
            }
            output.push(Token::code(space, ""));
            output.extend(self.read(&file, folder_of(&file), Level::Module, place.depth)?);
            output.push(Token::code("\n", ""));
            return Ok(Some(3 + usize::from(text_at(call, 3) == ";")));
        }
        let expression = self.read(&file, folder_of(&file), Level::Item, place.depth)?;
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
