//! Finds a solution as it was at a git revision.
//!
//! The revision's files are written to the cache through an index of our own, so the user's index and
//! working tree are never touched. The problem is then loaded from there like any other, and so is
//! built with the headers, libraries and settings that it had then.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::build::{Program, find_on_path, trusted_spec};
use crate::cache::{Cache, Key, Reads};
use crate::exec::Worker;
use crate::exec::system::{self, RealPath};
use crate::formats::Solutions;
use crate::fs::sha256_of;
use crate::model::{Context, Problem, Result, Source, fail};
use crate::session::load::load_one;
use crate::session::setup::Setup;
use crate::text;

const GIT_TIME: Duration = Duration::from_secs(10 * 60);
/// With these, writing an index runs none of the user's hooks and leaves nothing in `.git`.
const GIT_SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
];
/// Git sets these for a hook, and they would lead every command back to that hook's repository.
const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

pub struct Revision {
    /// As the user typed it.
    pub name: String,
    pub commit: String,
    /// The top of the working tree, and the folder that holds the same tree as it was.
    top: PathBuf,
    checkout: PathBuf,
}

#[derive(Hash)]
struct CheckoutKey<'a> {
    top: &'a Path,
    commit: &'a str,
}

struct Git<'a> {
    tool: PathBuf,
    worker: &'a mut Worker,
}

impl Revision {
    /// Checks out `name` from the git repository that `path` lies in, unless the cache has it.
    pub fn check_out(name: &str, path: &Path, cache: &Cache, worker: &mut Worker) -> Result<Self> {
        let Some(tool) = find_on_path("git") else {
            fail!("--against needs `git`, which was not found; install it");
        };
        let mut git = Git { tool, worker };
        let folder = path.ancestors().find(|it| it.is_dir()).unwrap_or(path);
        let top = git.run(folder, None, &["rev-parse", "--show-toplevel"]);
        let top = top.map_err(|error| {
            let folder = text::path(folder);
            error.reword(|cause| {
                format!("--against needs {folder} to be in a git repository: {cause}")
            })
        })?;
        let top = system::path_from_bytes(top.trim_ascii_end().to_vec());
        let top = top.real_path().cannot_at("read", &top)?;
        let commit = git.commit_named(&top, name)?;

        let key = Key::of(&CheckoutKey {
            top: &top,
            commit: &commit,
        });
        let entry = match cache.find(&key) {
            Some(entry) => entry,
            None => {
                let draft = cache.new_draft()?;
                let is_whole = git.write_tree(&top, &commit, draft.path())?;
                // A submodule that is missing today may be there on the next run.
                cache.keep(&key, draft, is_whole.then(Reads::default), ())?
            }
        };
        Ok(Self {
            name: text::name(name),
            commit,
            top,
            checkout: entry.folder,
        })
    }

    /// The problem as it was, with the earlier version of `source` as its solution. There is none if
    /// that did not exist.
    pub fn load(
        &self,
        setup: &Setup,
        problem: &Problem,
        source: &Source,
    ) -> Result<Option<Problem>> {
        if self.earlier_path(source.path()).is_none() {
            let (path, top) = (text::path(source.path()), text::path(&self.top));
            fail!("{path} is not in the git repository at {top}; compare it in a run of its own");
        }
        let load = |path: &Path| load_one(setup, &path.to_string_lossy(), Solutions::Main);
        let earlier = |path: &Path| self.earlier_path(path).filter(|path| path.exists());
        if let Some(path) = earlier(source.path()) {
            return Ok(Some(load(&path)?.problem));
        }
        // A problem's main solution may have been renamed since, or written anew in another language.
        let cases = problem.cases.iter().filter_map(|case| case.input.parent());
        let folders = [problem.home.folder.as_path()]
            .into_iter()
            .chain(cases.take(1));
        for folder in folders {
            let is_main = load(folder).is_ok_and(|one| one.solution() == Ok(source));
            if is_main
                && let Some(Ok(one)) = earlier(folder).map(|path| load(&path))
                && one.solution().is_ok()
            {
                return Ok(Some(one.problem));
            }
        }
        Ok(None)
    }

    /// An absolute path in a setting or a variable leads the earlier build to today's files too. If
    /// one of those has changed, the program is not the earlier version.
    pub fn require_own_files(&self, earlier: &Program) -> Result<()> {
        for file in &earlier.dependencies {
            if let Some(then) = self.earlier_path(file).filter(|then| then.is_file())
                && sha256_of(&then).ok() != sha256_of(file).ok()
            {
                fail!(
                    "its version at {} would be built with today's {}, which has changed; name that folder with {{root}} in runner.toml, or by a relative path",
                    self.name,
                    text::path(file)
                );
            }
        }
        Ok(())
    }

    /// Git tracks a link to a solution, and not what it leads to, so only folders are resolved.
    fn earlier_path(&self, path: &Path) -> Option<PathBuf> {
        let folder = path.ancestors().find(|above| above.is_dir())?;
        let real = folder
            .real_path()
            .ok()?
            .join(path.strip_prefix(folder).ok()?);
        Some(self.checkout.join(real.strip_prefix(&self.top).ok()?))
    }
}

impl Git<'_> {
    fn commit_named(&mut self, top: &Path, name: &str) -> Result<String> {
        // In a name such as `:/text`, a suffix would become part of the text.
        let mut resolve = |name: &str| {
            let object = self.run(
                top,
                None,
                &["rev-parse", "--verify", "--end-of-options", name],
            );
            object.map(|object| text::visible(object.trim_ascii()))
        };
        if let Ok(commit) = resolve(name).and_then(|it| resolve(&format!("{it}^{{commit}}"))) {
            return Ok(commit);
        }
        let is_shallow = self.run(top, None, &["rev-parse", "--is-shallow-repository"])?;
        let advice = if is_shallow.starts_with(b"true") {
            "this clone is shallow, so fetch it first, as with `git fetch --depth=1 origin BRANCH` and `--against FETCH_HEAD`"
        } else {
            "name a branch, a tag or a commit, such as main or HEAD~1"
        };
        fail!("git knows no commit `{}`; {advice}", text::name(name))
    }

    /// Writes the files of `commit` to `target`. Returns whether every submodule could be written too.
    fn write_tree(&mut self, top: &Path, commit: &str, target: &Path) -> Result<bool> {
        let index = self.worker.scratch.clean_folder("git")?.join("index");
        let index = Some(index.as_path());
        let prefix = format!("--prefix={}/", target.to_string_lossy());
        self.run(top, index, &["read-tree", commit])?;
        self.run(top, index, &["checkout-index", "--all", "--force", &prefix])?;

        let mut is_whole = true;
        let entries = self.run(top, index, &["ls-files", "--stage", "-z"])?;
        for entry in String::from_utf8_lossy(&entries).split('\0') {
            // A submodule is listed as `160000 <commit> 0\t<path>`.
            let submodule = entry.strip_prefix("160000 ");
            if let Some((commit, path)) = submodule.and_then(|it| it.split_once(" 0\t")) {
                let top = top.join(path);
                is_whole &= top.join(".git").exists()
                    && self.write_tree(&top, commit, &target.join(path)) == Ok(true);
            }
        }
        Ok(is_whole)
    }

    fn run(&mut self, folder: &Path, index: Option<&Path>, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut spec = trusted_spec(&self.tool, folder, GIT_TIME);
        spec.env
            .retain(|(name, _)| !HOOK_VARIABLES.iter().any(|known| name == known));
        spec.env
            .extend(index.map(|file| ("GIT_INDEX_FILE".into(), file.into())));
        // Today's cases are the ones that are run, so large files need not be downloaded.
        spec.env.push(("GIT_LFS_SKIP_SMUDGE".into(), "1".into()));
        for setting in GIT_SETTINGS {
            spec = spec.arguments(["-c", setting]);
        }
        let (run, output) = self.worker.output(&spec.arguments(arguments), b"")?;
        if !run.exit.succeeded() {
            let said = text::lines(&run.stderr.bytes(), 200).join("\n");
            fail!("`git {}` failed: {said}", arguments[0]);
        }
        Ok(output)
    }
}
