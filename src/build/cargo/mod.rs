//! Builds the binaries of Cargo packages, going on past any that fail.
//!
//! Each binary is what a clean build of its package alone would give. Packages share a call of
//! Cargo only where that makes no difference to them.

mod freshness;
mod invoke;
mod metadata;
mod outcome;
mod stand_in;
mod target;

use std::path::Path;

use super::{Builder, Built, ProgramKind};
use crate::exec::Worker;
use crate::exec::system::RealPath;
use crate::model::{Error, Result};
use crate::text;
use invoke::{Cargo, Description};
use metadata::{Package, Target, Workspace};
use target::TargetFolder;

/// A binary that was asked for, and its result once it has one.
struct Request<'a> {
    /// A package's folder, or the main file of one of its binaries.
    path: &'a Path,
    /// The package's folder.
    folder: &'a Path,
    debug: bool,
    kind: ProgramKind,
    result: Option<Result<Built>>,
}

/// The binaries that one call of Cargo builds. There is at least one.
struct Batch<'a> {
    workspace: &'a Workspace,
    debug: bool,
    /// Whether `Cargo.lock` must be left as it is. Such a batch has one package.
    is_read_only: bool,
    members: Vec<Member<'a>>,
}

#[derive(Clone, Copy)]
struct Member<'a> {
    /// The index of its request.
    request: usize,
    package: &'a Package,
    binary: &'a Target,
}

/// Returns one result for each of `crates`, in their order.
pub fn build(
    builder: &Builder,
    crates: &[(&Path, ProgramKind)],
    worker: &mut Worker,
) -> Vec<Result<Built>> {
    let mut requests = Vec::new();
    for &(path, kind) in crates {
        let mut folders = path.ancestors();
        let folder = folders.find(|folder| folder.join("Cargo.toml").is_file());
        requests.push(Request {
            path,
            folder: folder.unwrap_or(path),
            debug: builder.is_debug(kind),
            kind,
            result: None,
        });
    }
    for index in 0..requests.len() {
        if requests[index].result.is_none() {
            build_with_siblings(builder, &mut requests, index, worker);
        }
    }
    requests.into_iter().map(Request::into_result).collect()
}

/// Builds the request at `index`, and every other in its workspace.
fn build_with_siblings(
    builder: &Builder,
    requests: &mut [Request<'_>],
    index: usize,
    worker: &mut Worker,
) {
    let request = &mut requests[index];
    let Some(cargo) = Cargo::find() else {
        request.result = Some(Ok(missing_cargo(request.path)));
        return;
    };
    match cargo.describe(request.folder, worker) {
        Err(error) => request.result = Some(Err(error)),
        Ok(Description::BadManifest(message)) => request.result = Some(Ok(Built::Failed(message))),
        Ok(Description::Workspace(workspace)) => {
            for batch in batches(&workspace, requests) {
                batch.build(builder, &cargo, requests, worker);
            }
        }
    }
}

fn missing_cargo(path: &Path) -> Built {
    Built::Unsupported(format!(
        "{} needs `cargo`, which was not found: install Rust with rustup",
        text::path(path)
    ))
}

/// Sorts the waiting requests that lie in `workspace` into batches.
fn batches<'a>(workspace: &'a Workspace, requests: &mut [Request<'_>]) -> Vec<Batch<'a>> {
    let packages = workspace.packages_by_folder();
    let mut batches: Vec<Batch<'a>> = Vec::new();
    for (index, request) in requests.iter_mut().enumerate() {
        if request.result.is_some() {
            continue;
        }
        let folder = request.folder.real_path().unwrap_or_default();
        let Some(package) = packages.get(&folder) else {
            continue;
        };
        let member = match request.binary_in(package) {
            Ok(binary) => Member {
                request: index,
                package,
                binary,
            },
            Err(error) => {
                request.result = Some(Err(error));
                continue;
            }
        };
        let mut open = batches.iter_mut();
        match open.find(|batch| batch.accepts(request, package)) {
            Some(batch) => batch.members.push(member),
            None => batches.push(Batch {
                workspace,
                debug: request.debug,
                is_read_only: request.names_a_file(),
                members: vec![member],
            }),
        }
    }
    batches
}

impl Request<'_> {
    fn names_a_file(&self) -> bool {
        self.path != self.folder
    }

    fn binary_in<'a>(&self, package: &'a Package) -> Result<&'a Target> {
        let path = text::path(self.path);
        if self.names_a_file() {
            return package.binary_at(self.path).ok_or_else(|| {
                let mend = "add a [[bin]] table for it to Cargo.toml";
                Error::Invalid(format!("{path} is not a binary of its package; {mend}"))
            });
        }
        package.main_binary(self.folder).ok_or_else(|| {
            let rule = "one binary, or one named after its folder, or a `default-run`";
            Error::Invalid(format!("{path} must have {rule}; or name a binary's file"))
        })
    }

    /// A request is left with no result only when its workspace has no package in its folder.
    fn into_result(self) -> Result<Built> {
        self.result.unwrap_or_else(|| {
            let folder = text::path(self.folder);
            let message = format!("{folder}/Cargo.toml has no [package]; add one");
            Err(Error::Invalid(message))
        })
    }
}

impl<'a> Batch<'a> {
    fn accepts(&self, request: &Request<'_>, package: &Package) -> bool {
        let is_alike = self.debug == request.debug && self.is_read_only == request.names_a_file();
        let suits = |member: &Member<'_>| {
            member.package.id == package.id
                || (!self.is_read_only && member.package.can_be_built_with(package))
        };
        is_alike && self.members.iter().all(suits)
    }

    /// Calls Cargo, and gives each member's request its result.
    fn build(
        &self,
        builder: &Builder,
        cargo: &Cargo,
        requests: &mut [Request<'_>],
        worker: &mut Worker,
    ) {
        // The folder stays locked until the binaries have been copied out of it.
        let built = TargetFolder::lock(&builder.cache, self.workspace, worker).and_then(|target| {
            let output = cargo.build(self, &target, worker)?;
            Ok((target, output))
        });
        if self.members.len() > 1 && built.as_ref().is_ok_and(|(_, output)| output.is_too_old()) {
            drop(built);
            for member in &self.members {
                let members = vec![*member];
                Self { members, ..*self }.build(builder, cargo, requests, worker);
            }
            return;
        }
        for member in &self.members {
            let request = &mut requests[member.request];
            request.result = Some(match &built {
                Ok((target, output)) => {
                    outcome::of_binary(builder, target, output, member, request)
                }
                Err(error) => Err(error.clone()),
            });
        }
    }

    fn first_package(&self) -> &'a Package {
        self.members[0].package
    }
}
