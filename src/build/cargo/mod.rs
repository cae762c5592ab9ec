//! Builds Cargo crates: all those of a workspace in one call, going on past any that fail.

mod invoke;
mod metadata;
mod outcome;

use std::collections::HashSet;
use std::path::Path;

use super::{Builder, Built, ProgramKind};
use crate::exec::Worker;
use crate::model::{Error, Result};
use crate::text;
use invoke::{Cargo, Description};
use metadata::{Package, Workspace};

/// A crate that was asked for, and its result once it has one.
struct Request<'a> {
    folder: &'a Path,
    kind: ProgramKind,
    result: Option<Result<Built>>,
}

/// The crates that one call of Cargo builds.
struct Batch<'a> {
    workspace: &'a Workspace,
    debug: bool,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    /// The index of its request.
    request: usize,
    package: &'a Package,
}

/// Returns one result for each of `crates`, in their order.
pub fn build(
    builder: &Builder,
    crates: &[(&Path, ProgramKind)],
    worker: &mut Worker,
) -> Vec<Result<Built>> {
    let mut requests = Vec::new();
    for &(folder, kind) in crates {
        requests.push(Request {
            folder,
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

/// Builds the request at `index`, and every other that can share its call of Cargo.
fn build_with_siblings(
    builder: &Builder,
    requests: &mut [Request<'_>],
    index: usize,
    worker: &mut Worker,
) {
    let request = &mut requests[index];
    let Some(cargo) = Cargo::find() else {
        request.result = Some(Ok(missing_cargo(request.folder)));
        return;
    };
    match cargo.describe(request.folder, worker) {
        Err(error) => request.result = Some(Err(error)),
        Ok(Description::BadManifest(message)) => request.result = Some(Ok(Built::Failed(message))),
        Ok(Description::Workspace(workspace)) => {
            let debug = builder.is_debug(request.kind);
            let batch = Batch::gather(builder, &workspace, debug, requests);
            batch.build(builder, &cargo, requests, worker);
        }
    }
}

fn missing_cargo(folder: &Path) -> Built {
    Built::Unsupported(format!(
        "{} needs `cargo`, which was not found: install Rust with rustup",
        text::path(folder)
    ))
}

impl Request<'_> {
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
    /// Gathers the waiting requests that lie in `workspace` and want the same profile.
    fn gather(
        builder: &Builder,
        workspace: &'a Workspace,
        debug: bool,
        requests: &[Request<'_>],
    ) -> Self {
        let mut members = Vec::new();
        let mut taken_names = HashSet::new();
        for (index, request) in requests.iter().enumerate() {
            if request.result.is_some() || builder.is_debug(request.kind) != debug {
                continue;
            }
            let Some(package) = workspace.package_in(request.folder) else {
                continue;
            };
            // Binaries of one name go to one file, so the later crate waits for a call of its own.
            let names: HashSet<_> = package.binaries().map(|binary| &binary.name).collect();
            if names.is_disjoint(&taken_names) {
                taken_names.extend(names);
                members.push(Member {
                    request: index,
                    package,
                });
            }
        }
        Self {
            workspace,
            debug,
            members,
        }
    }

    /// Calls Cargo, and gives each member's request its result.
    fn build(
        &self,
        builder: &Builder,
        cargo: &Cargo,
        requests: &mut [Request<'_>],
        worker: &mut Worker,
    ) {
        // With no package named, Cargo would build the whole workspace.
        if self.members.is_empty() {
            return;
        }
        let output = cargo.build(self, worker);
        for member in &self.members {
            let request = &mut requests[member.request];
            let result = match &output {
                Ok(output) => outcome::of_crate(builder, self, output, member.package, request),
                Err(error) => Err(error.clone()),
            };
            request.result = Some(result);
        }
    }

    fn package_ids(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.package.id.as_str())
    }
}
