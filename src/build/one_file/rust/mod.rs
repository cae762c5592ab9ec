//! Puts a Rust solution's modules, and the crates that it depends on by path, into one file.
//!
//! [`crates`] asks Cargo which crates and features there are. [`modules`] reads each crate as one
//! [`tree`] of tokens, and [`link`] rewrites its paths and macros so that it can be a module of the
//! bundle. A crate is taken only if some code names it. One from a registry is left to the judge.

mod crates;
mod link;
mod modules;
mod tree;

use std::collections::BTreeSet;
use std::path::Path;

use super::{Budget, Draft, Kept};
use crate::build::cargo::metadata::{Dependency, Target, package_folder};
use crate::exec::Worker;
use crate::model::{Result, fail};
use crate::text;
use crates::{Crate, Crates, Provided};
use link::{Import, LIBRARIES, Linker, Survey};
use modules::Reader;
use tree::{Token, inner_attributes_length, render, text_at};

pub fn of_file(main: &Path) -> Result<Draft> {
    let mut draft = Draft::default();
    let mut reader = Reader {
        features: &BTreeSet::new(),
        package: None,
        budget: &mut Budget::default(),
        parts: &mut draft.parts,
    };
    draft.code = render(&reader.read_crate(main)?).into_bytes();
    Ok(draft)
}

/// `path` is a package's folder, or the main file of one of its binaries.
pub fn of_package(path: &Path, kept: &Kept<'_>, worker: &mut Worker) -> Result<Draft> {
    let folder = package_folder(path);
    let crates = Crates::load(folder, worker)?;
    let solution = crates.at(folder)?;
    let package = &solution.package;
    let mut bundler = Bundler {
        crates: &crates,
        kept,
        libraries: Vec::new(),
        provided: Provided::default(),
        root_attributes: String::new(),
        root_items: BTreeSet::new(),
        library_code: String::new(),
        budget: Budget::default(),
        draft: Draft::default(),
    };
    let code = bundler.add_solution(solution, &package.binary(path)?.src_path)?;
    let mut draft = bundler.draft;
    draft.surroundings =
        crates::trial_package(package, &crates.workspace, &bundler.provided, &code);
    draft.code = code.into_bytes();
    Ok(draft)
}

/// A crate that is in the bundle.
struct Library<'a> {
    folder: &'a Path,
    module: String,
    /// The macros that it exports, and those of the crates that it republishes.
    macros: Vec<String>,
    /// The crates that its macros may name.
    roots_in_macros: BTreeSet<String>,
}

struct Bundler<'a> {
    crates: &'a Crates,
    kept: &'a Kept<'a>,
    libraries: Vec<Library<'a>>,
    provided: Provided,
    /// What the libraries have at their roots that counts only at the root of a crate.
    root_attributes: String,
    root_items: BTreeSet<String>,
    library_code: String,
    budget: Budget,
    draft: Draft,
}

impl<'a> Bundler<'a> {
    fn add_solution(&mut self, solution: &Crate, main: &Path) -> Result<String> {
        let tokens = self.read(solution, main)?;
        let survey = Survey::of(&tokens);
        let mut dependencies = solution.dependencies();
        if solution.package.library().is_some() {
            dependencies.push(Dependency {
                name: solution.package.name.clone(),
                path: Some(solution.package.folder().to_owned()),
                ..Dependency::default()
            });
        }
        let imports = self.add_dependencies(dependencies, &survey)?;
        let linker = Linker::new(None, &survey, &imports);
        let tokens = linker.link(&tokens);
        if imports.is_empty() {
            return Ok(render(&tokens));
        }
        for declared in &survey.externs {
            self.root_items
                .remove(&format!("extern crate {};\n", declared.alias));
        }
        // The libraries come first, so that the solution's own macros do not reach into them.
        let (attributes, items) = tokens.split_at(inner_attributes_length(&tokens));
        let mut code = self.root_attributes.clone() + &render(attributes);
        if !attributes.is_empty() {
            code.push('\n');
        }
        code.extend(self.root_items.iter().map(String::as_str));
        code += &format!("#[allow(warnings)]\nmod {LIBRARIES} {{\n");
        code += &self.library_code;
        code += &linker.prelude();
        Ok(code + "}\n" + &render(items))
    }

    fn read(&mut self, source: &Crate, root: &Path) -> Result<Vec<Token>> {
        let mut reader = Reader {
            features: &source.features,
            package: Some(source.package.folder()),
            budget: &mut self.budget,
            parts: &mut self.draft.parts,
        };
        reader.read_crate(root)
    }

    /// Bundles those that the crate of `survey` uses, unless the judge provides them.
    fn add_dependencies(
        &mut self,
        dependencies: Vec<Dependency>,
        survey: &Survey,
    ) -> Result<Vec<Import>> {
        let mut unused = Vec::new();
        for dependency in dependencies {
            unused.push((self.name_in_code(&dependency)?, dependency));
        }
        let mut roots = survey.roots.clone();
        let mut imports = Vec::new();
        while let Some(index) = unused.iter().position(|(name, _)| roots.contains(name)) {
            let (name, dependency) = unused.remove(index);
            let is_kept = self.is_kept(&name, &dependency);
            if let Some(folder) = dependency.path.as_ref().filter(|_| !is_kept) {
                let library = self.library(self.crates.at(folder)?)?;
                roots.extend(library.roots_in_macros.iter().cloned());
                imports.push(Import {
                    name,
                    module: library.module.clone(),
                    macros: library.macros.clone(),
                });
                continue;
            }
            if !is_kept && dependency.git_address().is_some() {
                let name = text::name(&dependency.name);
                fail!(
                    "{name} comes from Git; depend on a checkout of it by `path`, or --keep it if the judge has it"
                );
            }
            self.draft.provided.insert(dependency.name.clone());
            self.provided.add(dependency);
        }
        // A registry's crate may be needed though it is never named, as by a derive macro.
        for (_, dependency) in unused {
            if dependency.path.is_none() && dependency.git_address().is_none() {
                self.provided.add(dependency);
            }
        }
        Ok(imports)
    }

    fn name_in_code(&self, dependency: &Dependency) -> Result<String> {
        let mut name = dependency.key();
        if let Some(folder) = &dependency.path
            && dependency.rename.is_none()
            && let Some(library) = self.crates.at(folder)?.package.library()
        {
            name = &library.name;
        }
        Ok(name.replace('-', "_"))
    }

    fn is_kept(&self, name: &str, dependency: &Dependency) -> bool {
        let names = [name.to_owned(), dependency.name.replace('-', "_")];
        self.kept
            .any(|kept| names.contains(&kept.replace('-', "_")))
    }

    /// Adds a package's library to the bundle, unless it is there already.
    fn library(&mut self, source: &'a Crate) -> Result<&Library<'a>> {
        let package = &source.package;
        let folder = package.folder();
        if let Some(index) = self.libraries.iter().position(|one| one.folder == folder) {
            return Ok(&self.libraries[index]);
        }
        let target = library_to_bundle(source)?;
        let tokens = self.read(source, &target.src_path)?;
        let survey = Survey::of(&tokens);
        let mut module = target.name.replace('-', "_");
        while self.libraries.iter().any(|other| other.module == module) {
            module.push('_');
        }
        let index = self.libraries.len();
        self.libraries.push(Library {
            folder,
            module: module.clone(),
            macros: survey
                .exported
                .iter()
                .map(|(name, _)| name.clone())
                .collect(),
            roots_in_macros: survey.roots_in_macros.clone(),
        });
        let imports = self.add_dependencies(source.dependencies(), &survey)?;
        for import in imports
            .iter()
            .filter(|one| survey.republished.contains(&one.name))
        {
            self.libraries[index]
                .macros
                .extend_from_slice(&import.macros);
        }
        self.write_library(&module, &tokens, &survey, &imports);
        Ok(&self.libraries[index])
    }

    fn write_library(
        &mut self,
        module: &str,
        tokens: &[Token],
        survey: &Survey,
        imports: &[Import],
    ) {
        let (attributes, items) = tokens.split_at(inner_attributes_length(tokens));
        let mut code = format!("pub mod {module} {{");
        for attribute in attributes.chunks(3) {
            match text_at(&attribute[2].inner, 0) {
                "feature" | "recursion_limit" => {
                    self.root_attributes += &(render(attribute) + "\n")
                }
                "allow" | "cfg" => code += &render(attribute),
                // A licence may lie in the comments above it.
                _ => code += &attribute[0].space,
            }
        }
        for declared in &survey.externs {
            let name = &declared.name;
            if name == "alloc" {
                self.root_items.insert(format!("extern crate {name};\n"));
            }
            if declared.has_macro_use && imports.iter().all(|import| import.name != *name) {
                self.root_items
                    .insert(format!("#[macro_use]\nextern crate {name} as _;\n"));
            }
        }
        let linker = Linker::new(Some(module), survey, imports);
        code += "\n";
        code += render(&linker.link(items)).trim();
        code += "\n";
        for (name, conditions) in &survey.exported {
            let unique = link::macro_name(module, name);
            code += &format!("{conditions}pub use crate::{unique} as r#{name};\n");
        }
        self.library_code += &format!("{code}}}\n{}", linker.prelude());
    }
}

/// A crate's library, unless the crate needs something that a bundle cannot hold.
fn library_to_bundle(source: &Crate) -> Result<&Target> {
    let package = &source.package;
    let name = text::name(&package.name);
    let Some(target) = package
        .library()
        .filter(|target| !target.is_procedural_macro())
    else {
        fail!(
            "{name} is a procedural macro or has no library, so it cannot be bundled; --keep it if the judge has it"
        );
    };
    if package.targets.iter().any(Target::is_build_script) {
        fail!(
            "{name} has a build script, which a judge would not run; --keep it if the judge has that crate"
        );
    }
    if let Some(feature) = source
        .features
        .iter()
        .find(|feature| feature.contains("?/"))
    {
        let feature = text::name(feature);
        fail!(
            "{name} turns on the weak feature `{feature}`, which cannot be bundled; remove the `?`, or --keep the crate if the judge has it"
        );
    }
    Ok(target)
}
