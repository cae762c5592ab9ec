//! Rewrites a crate so that it means the same as a part of a bundle.
//!
//! A library becomes the module `__bundled::NAME`. Every module of a crate gets a glob import of
//! that crate's dependencies, which its own names shadow just as they would shadow real crates. An
//! exported macro can only live at the root, so it gets a unique name there, and the library's
//! module exports it again under the old one.

use std::collections::BTreeMap;

use super::survey::{ExternCrate, Survey, before, has_attribute, has_leading_colons};
use super::tokens::{
    Token, inner_attributes_length, is_macro_call, is_macro_definition, starts_with, text_at,
};

pub const LIBRARIES: &str = "__bundled";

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
