//! After any sequence of edits, moves, links and changed flags, the verdicts are those that an
//! empty cache gives.

use std::fs;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{PRINT_V, backdate, manifest, rust_printing};
use crate::harness::{Outcome, Repo, has, samples};

/// A solution that prints 1, 2 or 3, and all that can decide which.
struct Model<'a> {
    /// The files that never change.
    fixed: &'a [(&'a str, &'a str)],
    /// The files that come and go, each with a text in which `@` stands for the number.
    changing: &'a [(&'a str, &'a str)],
    /// Versions of `runner.toml`.
    settings: &'a [&'a str],
    /// Versions of the command line's flags.
    flags: &'a [&'a str],
    steps: usize,
}

impl Model<'_> {
    fn check(&self, seed: u8) {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut pick = |choices: usize| random.next_u32() as usize % choices;
        let repo = self.repository();
        let mut flags = self.flags[0];
        let mut history = Vec::new();
        let mut seen = Vec::new();
        // A walk that has not yet changed the answer has shown nothing, so it goes on.
        for step in 0..4 * self.steps {
            if step >= samples(self.steps) && seen.len() > 2 {
                return;
            }
            let (file, text) = self.changing[pick(self.changing.len())];
            let text = text.replace('@', &(1 + pick(3)).to_string());
            let spare = format!("spare/{step}/{}", file.rsplit('/').next().unwrap());
            let action = match pick(8) {
                0 => {
                    flags = self.flags[pick(self.flags.len())];
                    repo.write("runner.toml", self.settings[pick(self.settings.len())]);
                    "change the flags"
                }
                kind => change(&repo, kind, file, &text, &spare),
            };
            history.push(format!("{action}: {file}: {text:?} {flags}"));
            let clean = verdicts(&repo, flags, &format!("../empty-{step}"));
            for reuse in ["--cached", "--cached", "--fresh"] {
                let warm = verdicts(&repo, &format!("{flags} {reuse}"), "../cache");
                assert_eq!(warm, clean, "with {reuse}, after {history:#?}");
            }
            if clean.contains("AC") && seen.last() != Some(&clean) {
                seen.push(clean);
            }
        }
        panic!("the steps hardly changed the answer: {history:#?}");
    }

    fn repository(&self) -> Repo {
        let repo = Repo::new();
        for number in 1..=3 {
            repo.case(&format!("cases/p/{number}"), "", format!("{number}\n"));
        }
        for (file, text) in self.fixed {
            repo.write(file, text);
        }
        for (file, text) in self.changing {
            repo.write(file, text.replace('@', "1"));
        }
        repo.write("runner.toml", self.settings[0]);
        repo
    }
}

/// Puts `text` at `file` in one of several ways, or removes the file. Returns what it did.
fn change(repo: &Repo, kind: usize, file: &str, text: &str, spare: &str) -> &'static str {
    repo.write(spare, text);
    backdate(repo, spare);
    match kind {
        1 => {
            repo.write(file, text);
            "edit"
        }
        2 | 3 => {
            repo.write(file, text);
            backdate(repo, file);
            "edit, keeping the size and the date"
        }
        4 | 5 => {
            fs::rename(repo.path(spare), repo.path(file)).unwrap();
            "move an older file over"
        }
        6 => {
            let _ = fs::remove_file(repo.path(file));
            repo.link(file, repo.path(spare));
            "link to an older file"
        }
        _ => {
            let _ = fs::remove_file(repo.path(file));
            "remove"
        }
    }
}

fn verdicts(repo: &Repo, flags: &str, cache: &str) -> String {
    let mut command = repo.command(&format!("run {flags} --time-limit 20s --json -"));
    let command = command.env("RUNNER_CACHE_DIR", repo.path(cache));
    let mut outcome = Outcome::of(command.output().unwrap());
    outcome.report = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    let cases = outcome.cases().map(|case| case["verdict"].to_string());
    format!("{} {}", outcome.code, Vec::from_iter(cases).join(" "))
}

#[test]
fn c_with_headers_on_a_search_path() {
    let main = format!("#include \"v.h\"\n#ifdef W\n#undef V\n#define V W\n#endif\n{PRINT_V}");
    let model = Model {
        fixed: &[("problems/p/main.c", &main), ("b/w.h", "#define V 3")],
        changing: &[
            ("problems/p/v.h", "#include <w.h>\n// @"),
            ("a/w.h", "#define V @"),
            ("a/w.h", "#define V (@)"),
            ("b/v.h", "#define V @"),
        ],
        settings: &[
            "[languages.c]\nflags = '-I../../a -I../../b'",
            "[languages.c]\nflags = '-I../../b -I../../a'",
            "[languages.c]\ncompile = 'gcc {flags} -I../../a -I../../b -o {binary} {source}'",
        ],
        flags: &["", "", "-D W=2"],
        steps: 24,
    };
    model.check(1);
}

#[test]
fn python_with_modules() {
    let model = Model {
        fixed: &[("problems/p/main.py", "from near import V\nprint(V)")],
        changing: &[
            ("problems/p/near.py", "from package.inner import V # @"),
            ("problems/p/package/inner.py", "V = @"),
            ("problems/p/package/inner.py", "V = @ if __debug__ else 3"),
        ],
        settings: &["", "[languages.python]\nflags = '-O'"],
        flags: &[""],
        steps: 10,
    };
    if has("python3") {
        model.check(2);
    }
}

#[test]
fn a_compiler_that_finds_its_flags_and_its_tools_by_itself() {
    let wrapper = "cd ../..; sh tools/*.sh > problems/p/../../flags.$$; cd problems/p
        gcc @../../flags.$$ \"$@\"; status=$?; rm ../../flags.$$; exit $status";
    let model = Model {
        fixed: &[
            ("problems/p/main.c", PRINT_V),
            ("wrapper", wrapper),
            ("tools/z.sh", "echo -DV=$(cat values/* | head -c 1)"),
            ("values/z", "3"),
        ],
        changing: &[
            ("tools/a.sh", "echo -DV=@"),
            ("tools/a.sh", ". tools/z.sh # @"),
            ("values/a", "@"),
        ],
        settings: &["[languages.c]\ncompile = 'sh ../../wrapper -o {binary} {source}'"],
        flags: &[""],
        steps: 12,
    };
    model.check(4);
}

#[test]
fn python_that_loads_code_by_a_computed_name() {
    let main = "import sys\nsys.path.insert(0, sys.path[0] + '/../../' + 'lib')
print(getattr(__builtins__, '__im' + 'port__')('fa' + 'r').V)";
    let model = Model {
        fixed: &[("problems/p/main.py", main), ("problems/p/far.py", "V = 3")],
        changing: &[
            ("lib/far.py", "V = @"),
            (
                "lib/far.py",
                "V = int(open(__file__[:-2] + 'txt').read()) # @",
            ),
            ("lib/far.txt", "@"),
        ],
        settings: &[""],
        flags: &[""],
        steps: 10,
    };
    if has("python3") {
        model.check(5);
    }
}

#[test]
fn a_crate_with_a_library() {
    let library = "[dependencies]\nlib = { path = '../../lib' }";
    let model = Model {
        fixed: &[
            ("problems/p/Cargo.toml", &manifest("p", library)),
            (
                "problems/p/src/main.rs",
                &format!("mod v; {}", rust_printing("(v::V + lib::V) % 3 + 1")),
            ),
            ("lib/Cargo.toml", &manifest("lib", "")),
        ],
        changing: &[
            ("problems/p/src/v.rs", "pub const V: u8 = @;"),
            ("lib/src/lib.rs", "pub const V: u8 = @;"),
        ],
        settings: &[""],
        flags: &[""],
        steps: 6,
    };
    model.check(3);
}
