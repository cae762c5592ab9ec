//! A package's programs, and how they are built.

use std::path::PathBuf;

use super::description::Description;
use super::xml::Element;
use crate::model::{FileSet, Result, Source, Toolchain, is_header};
use crate::text::file_stem;

pub struct Programs<'a> {
    description: &'a Description<'a>,
    /// The headers and modules that Polygon puts beside a program, such as `testlib.h`.
    resources: Vec<PathBuf>,
}

impl<'a> Programs<'a> {
    pub fn new(description: &'a Description<'a>) -> Result<Self> {
        let mut resources = Vec::new();
        for file in description.root.all("files/resources/file") {
            let written = file.attribute("path").unwrap_or_default();
            let path = description.path(written)?;
            if is_for_solutions(file) && !is_header(&path) {
                return Err(description.fault(&format!(
                    "solutions are built with the grader {written}, and the runner does not read such packages"
                )));
            }
            resources.push(path);
        }
        resources.retain(|path| path.is_file());
        Ok(Self {
            description,
            resources,
        })
    }

    /// The program whose `<source>` is a child of `owner`. Its Windows binary is of no use.
    pub fn of(&self, owner: &Element) -> Result<Source> {
        let description = self.description;
        let source = owner.first("source");
        let Some(written) = source.and_then(|source| source.attribute("path")) else {
            return Err(description.fault(&format!("<{}> names no source; add one", owner.name)));
        };
        let path = description.path(written)?;
        if !path.is_file() {
            return Err(description.fault(&format!(
                "{written} is not in the package; add it, or download the package again"
            )));
        }
        let kind = source.and_then(|source| source.attribute("type"));
        let kind = kind.unwrap_or_default();
        let is_python2 = kind.starts_with("python.2") || kind.starts_with("python.pypy2");
        let mut companions = self.resources.clone();
        companions.retain(|resource| {
            let is_usable = if is_header(resource) {
                kind.starts_with("c.") || kind.starts_with("cpp.") || kind.is_empty()
            } else {
                resource.extension() == path.extension()
            };
            is_usable && resource.file_name() != path.file_name()
        });
        Ok(Source::Files(Box::new(FileSet {
            path,
            companions,
            language: is_python2.then(|| "python2".to_owned()),
            ..FileSet::default()
        })))
    }

    /// The generator that a test's command starts with.
    pub fn generator(&self, name: &str) -> Result<Source> {
        let root = &self.description.root;
        for executable in root.all("files/executables/executable") {
            let source = executable.first("source");
            let written = source.and_then(|source| source.attribute("path"));
            if file_stem(&self.description.path(written.unwrap_or_default())?) == name {
                return self.of(executable);
            }
        }
        Err(self.description.fault(&format!(
            "a test is made by `{name}`, which is not among the <executables>; add it"
        )))
    }
}

fn is_for_solutions(resource: &Element) -> bool {
    let assets = resource.all("assets/asset");
    assets
        .iter()
        .any(|asset| asset.attribute("name") == Some("solution"))
}

/// The user's toolchain, with Polygon's macro and the package's standard of C++.
pub fn toolchain(base: &Toolchain, root: &Element) -> Toolchain {
    let mut toolchain = base.clone();
    for (name, language) in &mut toolchain.languages.all {
        if name != "c" && name != "cpp" {
            continue;
        }
        let flags = &mut language.flags.get_or_insert_default().0;
        flags.push("-DONLINE_JUDGE".to_owned());
        if name == "cpp" && !base.languages.is_changed(name) {
            flags.push(newest_standard(root).to_owned());
        }
    }
    toolchain
}

/// A newer standard than the package asks for can break its code, by taking names that it uses.
fn newest_standard(root: &Element) -> &'static str {
    let mut sources = root.all("files/executables/executable/source");
    sources.extend(root.all("assets/checker/source"));
    sources.extend(root.all("assets/solutions/solution/source"));
    let is_used = |standard: &str| {
        let mut kinds = sources.iter().filter_map(|source| source.attribute("type"));
        kinds.any(|kind| kind.contains(standard))
    };
    if is_used("++23") {
        "-std=gnu++2b"
    } else if is_used("++20") {
        "-std=gnu++20"
    } else {
        "-std=gnu++17"
    }
}
