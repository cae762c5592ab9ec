//! A build that uses a precompiled header gives the executable and the messages of plain `g++`.
//!
//! To compare the two on real sources, none of which is run, name a folder and a list of them:
//!
//! ```text
//! PCH_FOLDER=~/library PCH_SOURCES='test/a.cpp test/b.cpp' PCH_FLAGS="-O2 -Wall -I$HOME/library" \
//!     cargo test --test product precompiled::real_sources -- --ignored --nocapture
//! ```

use std::path::Path;
use std::time::UNIX_EPOCH;
use std::{env, fs};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::harness::{Repo, has, samples};

/// Stands for `g++`. It keeps what the last build said, and whether GCC took a precompiled header
/// for it, which `-H` marks with `!`. The calls that make a header do not list their files with `-`.
const COMPILER: &str = r#"here=$(dirname "$0")
case " $* " in *" -MF - "*) ;; *) exec g++ "$@" ;; esac
: > "$here/taken"
case "$*" in */builds/*/builds/*) g++ -H -fsyntax-only "$@" 2>&1 | grep '^! ' > "$here/taken" ;; esac
g++ "$@" 2> "$here/said"
status=$?
cat "$here/said" >&2
exit $status"#;

/// A repository in which running a program only copies it to `built`.
fn repository() -> Repo {
    let repo = Repo::new();
    repo.script("cc", COMPILER).case("cases/1", "", "");
    let cache = repo.path("../cache");
    repo.env("RUNNER_CACHE_DIR", cache)
}

/// Builds `source` with the runner and with `g++`, and returns whether the runner used a header.
fn compare(repo: &Repo, source: &Path, flags: &[&str]) -> Result<bool, String> {
    // The build id is a hash of the debug information too.
    let flags = [flags, &["-Wl,--build-id=none"]].concat();
    let run = serde_json::json!(["cp", "{binary}", repo.path("built")]);
    let settings = format!(
        "compile_time_limit = '10m'\n[languages.cpp]\ntool = './cc'\nflags = {}\nrun = {run}",
        serde_json::json!(flags)
    );
    repo.write("runner.toml", settings);
    let name = shlex::try_quote(source.to_str().unwrap()).unwrap();
    let outcome = repo.judge(&format!("test {name} cases"));
    let submission = outcome.submissions().next().unwrap();

    let mut plain = repo.program("g++");
    plain.current_dir(repo.root.join(source).parent().unwrap());
    plain.env("LANG", "C.UTF-8").env_remove("LC_ALL");
    plain.args(&flags).arg("-o").arg(repo.path("plain"));
    let plain = plain.arg(source.file_name().unwrap()).output().unwrap();
    let expected = String::from_utf8_lossy(&plain.stderr);
    let said = repo.read("said");
    if without_temporary_names(&said) != without_temporary_names(&expected) {
        return Err(format!("g++ said:\n{expected}\nand not:\n{said}"));
    }
    let verdict = if plain.status.success() { "AC" } else { "CE" };
    if submission["verdict"] != verdict {
        return Err(format!("expected {verdict}:\n{}", outcome.text()));
    }
    if plain.status.success() && stripped(repo, "built") != stripped(repo, "plain") {
        return Err("the executables differ".to_owned());
    }
    Ok(!repo.read("taken").is_empty())
}

/// The linker's own lines name the object file and the executable, whose paths differ.
fn without_temporary_names(message: &str) -> Vec<&str> {
    let lines = message.lines();
    lines.filter(|line| !line.contains("/ld: ")).collect()
}

/// Debug information lists the files that were read, so it names the header.
fn stripped(repo: &Repo, executable: &str) -> Vec<u8> {
    let mut strip = repo.program("strip");
    strip.args(["--strip-debug", executable]);
    assert!(strip.status().unwrap().success());
    fs::read(repo.path(executable)).unwrap()
}

/// What a library may hold. `@` becomes a name of that header's own.
const HARMLESS: &[&str] = &[
    "inline int inline_@(int n) { return n * MOD; }",
    "#include <cassert>\nint checked_@(int n) { assert(n); return n; }",
    "const char *file_@ = __FILE__; int line_@ = __LINE__;",
    "int count_@ = __COUNTER__, level_@ = __INCLUDE_LEVEL__;",
    "#include \"../lib/inner.h\"",
    "int never_called_@(int n) { return n * n; }",
];

const TRAPS: &[&str] = &[
    "#undef MOD\n#define MOD 998244353",
    "#ifdef LATE\nint late_@;\n#endif\n#define LATE",
    "#ifdef LATE\nusing namespace other;\n#endif\n#define LATE",
    "#if __COUNTER__\n#endif",
    "#pragma push_macro(\"N\")",
    "#define NDEBUG",
    "#include \"marked.h\"",
    "#include \"twin.h\"",
    "const char *base_@ = __BASE_FILE__;",
    "#pragma pack(1)",
    "_Pragma(\"pack(2)\")",
    "#pragma GCC system_header\n#pragma pack(1)",
    "#pragma GCC optimize(\"O0\")",
    "#pragma GCC target(\"avx2\")",
    "#pragma GCC visibility push(hidden)",
    "#pragma GCC diagnostic ignored \"-Wunused-variable\"",
    "#pragma GCC diagnostic error \"-Wunused-variable\"",
    "#pragma GCC poison twice",
    "#pragma message \"hello\"",
    "#warning old",
    "inline void unused_@() { int unused; }",
    "static void unused_@() {}",
    "template <class T> T unused_@() { T unused; return 0; }\ninline int call_@() { return unused_@<int>(); }",
    "int missing(); int broken_@() { return missing(); }",
    "int wrong_@ = \"\";",
];

/// What a source may have ahead of its libraries.
const FIRST_LINES: &[&str] = &[
    "// A comment.\n/* Another,\n */",
    "#define NDEBUG",
    "#define int long",
    "#define _GLIBCXX_DEBUG",
    "#define UNUSED \\\n 1",
    "#include <cassert>",
    "#if __has_include(\"b.h\")\n#include \"../../lib/inner.h\"\nusing namespace inner;\n#endif",
    "#pragma GCC optimize(\"O1\")",
];

/// What a source may have after its opening.
const LATER_LINES: &[&str] = &[
    "",
    "#include \"b.h\"",
    "#include \"../../lib/inner.h\"",
    "#include <bits/stdc++.h>",
    "#pragma GCC optimize(\"O3\")",
    "void warned() { int unused; }",
    "int narrowed = narrow(1.5), old = OLD;",
    "int wrong = narrow();",
];

/// Its code shows every state that a header can leave behind.
const BODY: &str = r#"
#pragma pop_macro("N")
long before[] = {MOD, N};
#undef MOD
#include "marked.h"
#include "copy/twin.h"
#ifndef MOD
#define MOD 0
#endif
namespace { int twice(long n) { return 2 * n; } }
struct Padded { char small; long large; };
long shown[] = {MOD, N, sizeof(Padded), __COUNTER__, __LINE__, __INCLUDE_LEVEL__, standard_level()};
const char *names[] = {__FILE__, __BASE_FILE__};
void scale(float *values) { for (long i = 0; i < 8; i++) values[i] *= which(1); }
signed main(signed count, char **) { assert(count); return twice(count); }
"#;

/// This stands for the standard header, which takes seconds to precompile.
const STANDARD: &str = "#include <cassert>
#ifndef STANDARD
#define STANDARD
#ifndef MOD
#define MOD 7
#endif
#undef N
#define N 9
#define OLD old_value()
[[deprecated]] inline int old_value() { return 1; }
inline int standard_level() { return sizeof(int) + __INCLUDE_LEVEL__; }
template <class T> int narrow(T value) { return int{value}; }
inline int which(long) { return 2; }
#endif
";

const FLAGS: &[&[&str]] = &[
    &["-O2", "-Wall"],
    &["-O0", "-Wall", "-g", "-fsanitize=undefined"],
    &["-O2"],
    &["-O2", "-Wall", "-Werror"],
    &["-O1", "-Wall", "-Wextra", "-Wunused-macros", "-pedantic"],
];

struct Random(TestRng);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    fn header(&mut self, name: &str, code: &str) -> String {
        let code = code.replace('@', name);
        let guarded = format!("#ifndef {name}_H\n#define {name}_H\n{code}\n#endif\n");
        let once = format!("#pragma once\n{code}\n");
        let text = self.pick(&[&guarded, &once]);
        text.replace('\n', self.pick(&["\n", "\n", "\r\n"]))
    }

    /// The text as one editor or another would save it.
    fn saved(&mut self, text: &str) -> String {
        let mark = self.pick(&["", "", "\u{feff}"]);
        mark.to_owned() + &text.replace('\n', self.pick(&["\n", "\n", "\r\n"]))
    }
}

/// Writes a source with its libraries, and returns all their text. A sample with a trap has
/// nothing else that could keep the runner from using a header.
fn write_sample(repo: &Repo, random: &mut Random, trap: &str, is_guarded: bool) -> String {
    let harmless = [random.pick(HARMLESS), random.pick(HARMLESS)];
    let mut near = trap.replace('@', "b") + "\n";
    if is_guarded {
        near = random.header("b", trap);
    }
    let far = format!(
        "#define N 1\n#ifndef MOD\n#define MOD 3\n#endif\n{}",
        harmless[0]
    );
    let inner = format!("namespace inner {{}}\n{}", harmless[1].replace("MOD", "1"));
    let mut opening = "#define MOD 11\n#include \"../../lib/a.h\"\n#include \"b.h\"".to_owned();
    let mut later = "void warned() { int unused; }";
    if trap.is_empty() {
        let first = random.pick(FIRST_LINES);
        opening = random
            .pick(&["", first, &format!("{first}\n{opening}")])
            .to_owned();
        later = random.pick(LATER_LINES);
    }
    let source = format!("{opening}\n#include <bits/stdc++.h>\n{later}\n{BODY}");
    let other = "namespace other { inline int which(int) { return 3; } }";
    let files = [
        ("lib/a.h", random.header("a", &format!("{far}\n{other}"))),
        ("lib/inner.h", random.header("inner", &inner)),
        ("problems/p/b.h", near),
        ("problems/p/main.cpp", random.saved(&source)),
    ];
    let mut all = String::new();
    for (name, text) in files {
        repo.write(name, &text);
        all.push_str(&format!("==> {name}\n{text}\n"));
    }
    all
}

/// Under CI, each trap is tried with a guard and without, beside a sample that has none. `PCH_SEED`
/// gives other samples.
#[test]
fn generated_sources_build_as_they_do_plainly() {
    if !has("g++") || !has("strip") {
        return;
    }
    let seed = env::var("PCH_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut random = Random(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let repo = repository();
    repo.write("include/bits/stdc++.h", STANDARD);
    // GCC knows a header with `#pragma once` in a precompiled one by its contents alone. So it does
    // not know one with a byte-order mark again, and it takes a later copy for the original.
    let once = "#pragma once\n#undef MOD\n#define MOD 5\n";
    repo.write(
        "problems/p/marked.h",
        "\u{feff}#pragma once\n#undef N\n#define N 6\n",
    )
    .write("problems/p/twin.h", once)
    .write("problems/p/copy/twin.h", once);
    let twin = fs::File::open(repo.path("problems/p/twin.h")).unwrap();
    twin.set_modified(UNIX_EPOCH).unwrap();
    let mut uses = 0;
    let traps = &TRAPS[..samples(TRAPS.len())];
    for trap in traps {
        for (trap, is_guarded) in [(*trap, true), (*trap, false), ("", true)] {
            let sample = write_sample(&repo, &mut random, trap, is_guarded);
            let search = random.pick(&["-I", "-I", "-isystem"]);
            let choices = if trap.is_empty() { FLAGS } else { &FLAGS[..2] };
            let flags = [random.pick(choices), &[search, "../../include"]].concat();
            match compare(&repo, Path::new("problems/p/main.cpp"), &flags) {
                Ok(was_used) => uses += usize::from(was_used),
                Err(difference) => panic!("{flags:?}\n{sample}\n{difference}"),
            }
        }
    }
    println!("{uses} of {} samples used a header", 3 * traps.len());
    assert!(
        uses >= traps.len() * 2 / 3,
        "only {uses} samples used a header"
    );
}

#[test]
fn the_real_standard_header_changes_nothing() {
    if !has("g++") || !has("strip") {
        return;
    }
    let repo = repository();
    let code = "std::vector<int> values(count); assert(count); std::cout << values[0];";
    // The second names a library's file in its message, so it is built again without the header.
    for (more, is_used) in [("int unused;", true), ("std::auto_ptr<int> old;", false)] {
        let main = format!("int main(int count, char **) {{ {code} {more} }}");
        repo.write("a.cpp", format!("\n#include <bits/stdc++.h>\n{main}"));
        let flags = ["-O2", "-Wall", "-std=c++11"];
        assert_eq!(compare(&repo, Path::new("a.cpp"), &flags), Ok(is_used));
    }
}

#[test]
#[ignore = "needs PCH_FOLDER, PCH_SOURCES and PCH_FLAGS"]
fn real_sources_build_as_they_do_plainly() {
    let [folder, sources, flags] =
        ["PCH_FOLDER", "PCH_SOURCES", "PCH_FLAGS"].map(|name| env::var(name).expect(name));
    let flags: Vec<&str> = flags.split_whitespace().collect();
    let repo = repository();
    let mut differences = 0;
    for source in sources.split_whitespace() {
        let result = compare(&repo, &Path::new(&folder).join(source), &flags);
        differences += usize::from(result.is_err());
        match result {
            Ok(true) => println!("{source}: the same, with a header"),
            Ok(false) => println!("{source}: the same, without a header"),
            Err(difference) => println!("{source}: {difference}"),
        }
    }
    assert_eq!(differences, 0);
}
