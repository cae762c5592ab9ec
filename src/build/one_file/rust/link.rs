//! Rewrites a crate so that it means the same as a part of a bundle.
//!
//! A library becomes the module `__bundled::NAME`. Every module of a crate gets a glob import of
//! that crate's dependencies, which its own names shadow just as they would shadow real crates. An
//! exported macro can only live at the root, so it gets a unique name there, and the library's
//! module exports it again under the old one.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::{
    Token, inner_attributes_length, is_macro_call, is_macro_definition, render, starts_with,
    text_at, walk,
};

pub const LIBRARIES: &str = "__bundled";

/// After one of these, `::` starts a path. After any other word, it continues one.
const KEYWORDS: [&str; 15] = [
    "use", "as", "impl", "for", "dyn", "in", "mut", "const", "return", "if", "else", "match",
    "while", "where", "let",
];

/// The name of a library's macro at the root of the bundle.
pub fn macro_name(module: &str, name: &str) -> String {
    format!("__{module}__{name}")
}

pub struct Linker<'a> {
    /// The crate's module. There is none for the solution itself, which stays at the root.
    module: Option<&'a str>,
    /// The path of each bundled crate that it can name, by that name.
    crates: BTreeMap<String, String>,
    /// The path of each macro that it can call with no import.
    macros: BTreeMap<String, String>,
}

/// A bundled crate, as one that depends on it sees it.
pub struct Import {
    pub name: String,
    pub module: String,
    /// The macros that `#[macro_use]` brings.
    pub macros: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Crate,
    /// The body of a macro that only this crate expands.
    PrivateMacro,
    /// The body of an exported macro, which other crates expand.
    ExportedMacro,
}

fn path_of(module: &str) -> String {
    format!("crate::{LIBRARIES}::{module}")
}

impl<'a> Linker<'a> {
    pub fn new(module: Option<&'a str>, survey: &Survey, imports: &[Import]) -> Self {
        let mut crates = BTreeMap::new();
        let mut macros = BTreeMap::new();
        for import in imports {
            crates.insert(import.name.clone(), path_of(&import.module));
        }
        for declared in &survey.externs {
            if let Some(import) = imports.iter().find(|import| import.name == declared.name) {
                let path = path_of(&import.module);
                for name in import.macros.iter().filter(|_| declared.has_macro_use) {
                    macros.insert(name.clone(), format!("{path}::{name}"));
                }
                crates.insert(declared.alias.clone(), path);
            } else if let Some(module) = module.filter(|_| declared.name == "self") {
                crates.insert(declared.alias.clone(), path_of(module));
            }
        }
        crates.remove("_");
        for (name, _) in &survey.exported {
            match module {
                Some(module) => {
                    macros.insert(name.clone(), format!("crate::{}", macro_name(module, name)))
                }
                None => macros.remove(name),
            };
        }
        macros.retain(|name, _| !survey.private.contains(name));
        Self {
            module,
            crates,
            macros,
        }
    }

    /// The module that names the crate's dependencies, if it has any.
    pub fn prelude(&self) -> String {
        if self.crates.is_empty() {
            return String::new();
        }
        let mut code = format!("pub mod {} {{\n", self.prelude_name());
        for (name, path) in &self.crates {
            code += &format!("    pub use {path} as {name};\n");
        }
        code + "}\n"
    }

    fn prelude_name(&self) -> String {
        format!("__crates_of_{}", self.module.unwrap_or_default())
    }

    pub fn link(&self, root: &[Token]) -> Vec<Token> {
        let mut linked = self.rewrite(root, Scope::Crate);
        self.import_prelude(&mut linked);
        linked
    }

    fn import_prelude(&self, module: &mut Vec<Token>) {
        if !self.crates.is_empty() {
            let prelude = path_of(&self.prelude_name());
            let import = format!("#[allow(unused_imports)] use {prelude}::*;\n");
            module.insert(inner_attributes_length(module), Token::code("\n", import));
        }
    }

    fn rewrite(&self, tokens: &[Token], scope: Scope) -> Vec<Token> {
        let mut output: Vec<Token> = Vec::new();
        let mut index = 0;
        while let Some(token) = tokens.get(index) {
            if let Some(path) = self.extern_crate(tokens, index, &mut output) {
                let declared = &tokens[index..];
                let alias = if text_at(declared, 3) == "as" {
                    String::new()
                } else {
                    format!(" as {}", text_at(declared, 2))
                };
                output.push(Token::code(&token.space, format!("use {path}{alias}")));
                index += 3;
                continue;
            }
            let mut space = token.space.clone();
            if self.crates.contains_key(&token.text) && has_leading_colons(tokens, index) {
                space = output.pop().map(|colons| colons.space).unwrap_or_default();
            }
            output.push(Token {
                space,
                text: self
                    .new_text(tokens, index, scope)
                    .unwrap_or_else(|| token.text.clone()),
                inner: self.new_inner(tokens, index, scope),
                closing: token.closing.clone(),
            });
            index += 1;
        }
        output
    }

    /// The path of the bundled crate that an `extern crate` at `index` names. Any `#[macro_use]`
    /// on it is taken back from `output`, since only a real crate at the root may have one.
    fn extern_crate(&self, tokens: &[Token], index: usize, output: &mut [Token]) -> Option<String> {
        let declared = ExternCrate::at(tokens, index)?;
        let path = match (declared.name.as_str(), self.module) {
            ("self", Some(module)) => Some(path_of(module)),
            (name, _) => self.crates.get(name).cloned(),
        };
        if declared.has_macro_use && (path.is_some() || self.module.is_some()) {
            let is_macro_use = |token: &&mut Token| text_at(&token.inner, 0) == "macro_use";
            if let Some(attribute) = output.iter_mut().rfind(is_macro_use) {
                attribute.inner = vec![Token::code("", "allow(unused_imports)")];
            }
        }
        path
    }

    fn new_text(&self, tokens: &[Token], index: usize, scope: Scope) -> Option<String> {
        let token = &tokens[index];
        let previous = before(tokens, index, 1);
        let next = text_at(tokens, index + 1);
        if token.text == "crate" && previous != "extern" {
            return self.module.map(path_of);
        }
        if scope == Scope::Crate && is_exported(tokens, index.wrapping_sub(2)) {
            return Some(macro_name(self.module?, token.name()));
        }
        if let Some(path) = self.macros.get(token.name())
            && is_macro_call(&tokens[index..])
            && !["::", "$"].contains(&previous)
        {
            return Some(path.clone());
        }
        let has_colons = has_leading_colons(tokens, index);
        // `use name;` takes a crate, or a macro that was defined above.
        let is_whole_import = previous == "use" && [";", "as"].contains(&next);
        let path = match self.crates.get(&token.text) {
            Some(path) if has_colons || is_whole_import => path,
            _ => self.macros.get(token.name()).filter(|_| is_whole_import)?,
        };
        if next == ";" {
            return Some(format!("{path} as {}", token.text));
        }
        Some(path.clone())
    }

    fn new_inner(&self, tokens: &[Token], index: usize, mut scope: Scope) -> Vec<Token> {
        let group = &tokens[index];
        if before(tokens, index, 1) == "pub"
            && starts_with(&group.inner, &["crate"])
            && group.inner.len() == 1
        {
            return match self.module.filter(|_| scope != Scope::ExportedMacro) {
                Some(module) => vec![Token::code("", format!("in {}", path_of(module)))],
                None => group.inner.clone(),
            };
        }
        if self.module.is_some() && group.text == "[" && text_at(&group.inner, 0) == "macro_export"
        {
            // `local_inner_macros` would look for the old names.
            return group.inner[..1].to_vec();
        }
        if is_exported(tokens, index.wrapping_sub(3)) {
            scope = Scope::ExportedMacro;
        } else if scope == Scope::Crate && before(tokens, index, 3) == "macro_rules" {
            scope = Scope::PrivateMacro;
        }
        let mut inner = self.rewrite(&group.inner, scope);
        let is_named_by_macro = before(tokens, index, 2) == "$";
        let keyword = before(tokens, index, 2 + usize::from(is_named_by_macro));
        if group.text == "{" && keyword == "mod" && scope != Scope::ExportedMacro {
            self.import_prelude(&mut inner);
        }
        inner
    }
}

/// Whether the definition of an exported macro starts at `index`.
fn is_exported(tokens: &[Token], index: usize) -> bool {
    tokens.get(index..).is_some_and(is_macro_definition)
        && has_attribute(tokens, index, "macro_export")
}

/// The names that a crate uses and defines, as far as tokens can tell.
#[derive(Default)]
pub struct Survey {
    /// The words that start a path, and so may name a crate.
    pub roots: BTreeSet<String>,
    /// Those of `roots` in its exported macros, which a caller has to know too.
    pub roots_in_macros: BTreeSet<String>,
    /// Its exported macros, each with the `#[cfg]` attributes that it has.
    pub exported: BTreeSet<(String, String)>,
    /// The names of its other macros.
    pub private: BTreeSet<String>,
    /// The first word of each `pub use` at its root.
    pub republished: BTreeSet<String>,
    /// Each `extern crate` at its root.
    pub externs: Vec<ExternCrate>,
}

pub struct ExternCrate {
    pub name: String,
    pub alias: String,
    pub has_macro_use: bool,
}

impl Survey {
    pub fn of(tokens: &[Token]) -> Self {
        let mut survey = Self {
            roots: roots(tokens),
            ..Self::default()
        };
        survey.add_macros(tokens);
        for index in 0..tokens.len() {
            if starts_with(&tokens[index..], &["pub", "use"]) {
                let first = text_at(tokens, index + 2).to_owned();
                survey.republished.insert(first);
            }
            survey.externs.extend(ExternCrate::at(tokens, index));
        }
        survey
    }

    /// A macro that another macro defines is not looked for, since it may never exist.
    fn add_macros(&mut self, tokens: &[Token]) {
        let mut index = 0;
        while index < tokens.len() {
            if !is_macro_definition(&tokens[index..]) {
                self.add_macros(&tokens[index].inner);
                index += 1;
                continue;
            }
            let name = tokens[index + 2].name().to_owned();
            if has_attribute(tokens, index, "macro_export") {
                let conditions = attributes(tokens, index).filter(|one| text_at(one, 0) == "cfg");
                let conditions = conditions.map(|one| format!("#[{}] ", render(one)));
                self.exported.insert((name, conditions.collect()));
                self.roots_in_macros.extend(roots(&tokens[index + 3].inner));
            } else {
                self.private.insert(name);
            }
            index += 4;
        }
    }
}

impl ExternCrate {
    pub fn at(tokens: &[Token], index: usize) -> Option<Self> {
        let rest = &tokens[index..];
        if !starts_with(rest, &["extern", "crate", ""]) {
            return None;
        }
        let alias = if text_at(rest, 3) == "as" { 4 } else { 2 };
        let start = index - usize::from(before(tokens, index, 1) == "pub");
        Some(Self {
            name: text_at(rest, 2).to_owned(),
            alias: text_at(rest, alias).to_owned(),
            has_macro_use: has_attribute(tokens, start, "macro_use"),
        })
    }
}

/// The text of the token that lies `distance` before `index`.
fn before(tokens: &[Token], index: usize, distance: usize) -> &str {
    text_at(tokens, index.wrapping_sub(distance))
}

/// Whether the token at `index` follows a `::` that has nothing before it, as in `::std::mem`.
fn has_leading_colons(tokens: &[Token], index: usize) -> bool {
    let is_segment = |token: &Token| {
        token.text == ">" || (token.is_word() && !KEYWORDS.contains(&token.text.as_str()))
    };
    before(tokens, index, 1) == "::" && !tokens.get(index.wrapping_sub(2)).is_some_and(is_segment)
}

/// What is in the brackets of each attribute on the item that starts at `index`.
fn attributes(tokens: &[Token], index: usize) -> impl Iterator<Item = &[Token]> {
    let pairs = tokens[..index].rchunks(2);
    let pairs = pairs.take_while(|two| starts_with(two, &["#", "["]));
    pairs.map(|two| two[1].inner.as_slice())
}

fn has_attribute(tokens: &[Token], index: usize, name: &str) -> bool {
    attributes(tokens, index).any(|attribute| text_at(attribute, 0) == name)
}

fn roots(tokens: &[Token]) -> BTreeSet<String> {
    let mut roots = BTreeSet::new();
    walk(tokens, &mut |tokens, index| {
        let token = &tokens[index];
        let previous = before(tokens, index, 1);
        let is_first = previous != "::" && text_at(tokens, index + 1) == "::";
        if is_first || ["use", "crate"].contains(&previous) || has_leading_colons(tokens, index) {
            roots.insert(token.text.clone());
        }
        if previous == "use" {
            roots.extend(token.inner.iter().map(|listed| listed.text.clone()));
        }
    });
    roots
}
