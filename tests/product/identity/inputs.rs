//! What goes into a build, beside its source.

use super::{PRINT_V, expecting_one};
use crate::harness::{Outcome, Repo, has, usual_path};

/// The run passes while `file` holds `text` with a 1 for its `@`, and fails with a 2.
fn follows(repo: &Repo, file: &str, text: &str) {
    repo.write(file, text.replace('@', "1"));
    repo.judge("--cached").has_verdicts("AC");
    repo.write(file, text.replace('@', "2"));
    repo.judge("--cached").has_verdicts("WA");
}

fn with_flags(flags: &str, first_lines: &str) -> Repo {
    let repo = expecting_one();
    repo.write("runner.toml", format!("[languages.c]\nflags = '{flags}'"))
        .write("problems/p/main.c", format!("{first_lines}\n{PRINT_V}"));
    repo
}

#[test]
fn a_file_of_arguments_is_followed() {
    let repo = with_flags("@../../flags.txt", "");
    repo.write("flags.txt", "@../../more.txt");
    follows(&repo, "more.txt", "-DV=@");
}

#[test]
fn a_header_with_a_tab_in_its_name_is_followed() {
    let repo = with_flags("-I{root}/lib", "#include <x\ty.h>");
    follows(&repo, "lib/x\ty.h", "#define V @");
}

#[test]
fn a_file_that_the_assembler_reads_is_followed() {
    let data = r#"asm(".data\nd: .incbin \"d.txt\"\n.text"); extern char d[];"#;
    let repo = with_flags("", &format!("{data}\n#define V d[0] - '0'"));
    follows(&repo, "problems/p/d.txt", "@");
}

#[test]
fn a_new_header_that_hides_a_system_one_is_noticed() {
    let repo = with_flags(
        "-I../../lib",
        "#include <stdint.h>\n#ifndef V\n#define V 1\n#endif",
    );
    repo.write("lib/other.h", "").run("").exits(0);
    repo.write("lib/features.h", "#include_next <features.h>\n#define V 2");
    repo.judge("").has_verdicts("WA");
}

#[test]
fn a_new_header_is_noticed_however_it_was_asked_for() {
    let openings = [
        "#define NAME \"v.h\"\n#include NAME\n",
        "#if __has_include(\"no.h\") || __has_include(\"two.h\")\n#define V 2\n#else\n#define V 1\n#endif\n",
    ];
    for (opening, file) in openings.into_iter().zip(["v.h", "two.h"]) {
        let repo = with_flags("-I../../lib", opening);
        repo.write("lib/v.h", "#define V 1").run("").exits(0);
        repo.write(&format!("problems/p/{file}"), "#define V 2");
        repo.judge("--cached").has_verdicts("WA");
    }
}

#[test]
fn old_bytecode_does_not_stand_for_a_changed_module() {
    if !has("python3") {
        return;
    }
    let repo = expecting_one();
    repo.write("problems/p/main.py", "from near import V; print(V)");
    for (value, verdict) in [(1, "AC"), (2, "WA")] {
        repo.write("problems/p/near.py", format!("V = {value}"));
        super::backdate(&repo, "problems/p/near.py");
        let mut by_hand = repo.program("python3");
        by_hand.env_remove("PYTHONDONTWRITEBYTECODE");
        let by_hand = by_hand.arg("problems/p/main.py").output().unwrap();
        assert_eq!(by_hand.stdout, b"1\n");
        repo.judge("").has_verdicts(verdict);
    }
}

#[test]
fn a_rebuilt_library_is_linked_again() {
    let repo = with_flags("", "int g(void);\n#define V g()");
    let compile = "{tool} {list_headers} -o {binary} {sources} -L../../lib -lg";
    repo.write(
        "runner.toml",
        format!("[languages.c]\ncompile = '{compile}'"),
    )
    .script("make", "cd lib && gcc -c g.c && ar rcs libg.a g.o");
    for (value, verdict) in [(1, "AC"), (2, "WA")] {
        repo.write("lib/g.c", format!("int g(void) {{ return {value}; }}"));
        assert!(repo.program(repo.path("make")).status().unwrap().success());
        repo.judge("--cached").has_verdicts(verdict);
    }
}

#[test]
fn a_folder_of_headers_in_the_root_gets_a_hint() {
    let repo = with_flags("-Ilib", "#include <v.h>");
    repo.write("lib/v.h", "#define V 1");
    repo.run("").exits(1).says("-I{root}/lib");
}

#[test]
fn a_source_that_is_saved_during_its_build_is_built_again() {
    let repo = with_flags("", "#include \"v.h\"");
    let body =
        "gcc \"$@\" || exit\n[ $1 = --version ] || grep -q 2 v.h || echo '#define V 2' > v.h";
    repo.script("cc", body)
        .write("runner.toml", "[languages.c]\ntool = './cc'")
        .write("problems/p/v.h", "#define V 1");
    repo.judge("").has_verdicts("WA");
}

#[test]
fn a_script_is_reused_while_its_modules_are_unchanged() {
    if !has("python3") {
        return;
    }
    let by_path = "import sys\nsys.path.append(sys.path[0] + '/../../lib')\nimport v";
    for (first_lines, module) in [("import v", "problems/p/v.py"), (by_path, "lib/v.py")] {
        let repo = expecting_one();
        repo.write("problems/p/main.py", format!("{first_lines}\nprint(v.V)"));
        follows(&repo, module, "V = @");
        assert_eq!(repo.judge("--cached").case(0)["cached"], true);
    }
}

#[test]
fn a_member_of_a_thin_archive_is_followed() {
    let repo = with_flags("", "int g(void);\n#define V g()");
    let compile = "{tool} {list_headers} -o {binary} {sources} ../../libg.a";
    repo.write(
        "runner.toml",
        format!("[languages.c]\ncompile = '{compile}'"),
    )
    .script(
        "make",
        "gcc -c g.c && { [ -e libg.a ] || ar rcsT libg.a g.o; }",
    );
    for (value, verdict) in [(1, "AC"), (2, "WA")] {
        repo.write("g.c", format!("int g(void) {{ return {value}; }}"));
        assert!(repo.program(repo.path("make")).status().unwrap().success());
        repo.judge("--cached").has_verdicts(verdict);
    }
}

#[test]
fn a_packages_build_script_is_followed() {
    let repo = expecting_one();
    let program = "p/input_validators/built";
    let copy = format!(
        "cp '{}' run && chmod +x run",
        repo.path("outside").display()
    );
    repo.write("p/problem.yaml", "name: P")
        .write("p/data/secret/1.in", "\n")
        .write("p/data/secret/1.ans", "1\n")
        .write("p/submissions/accepted/one.py", "print(1)")
        .script(&format!("{program}/build"), &copy);
    for (status, code) in [(42, 0), (43, 1)] {
        repo.script("outside", &format!("exit {status}"));
        repo.run("verify p --time-limit 1").exits(code);
    }
}

#[test]
fn a_tool_that_the_compiler_finds_on_another_path_is_used() {
    let repo = with_flags("", "");
    let compile = r#"['sh', '-c', 'gcc -DV=$(number) -o "$0" "$1"', '{binary}', '{source}']"#;
    repo.write("runner.toml", format!("[languages.c]\ncompile = {compile}"));
    for (value, code) in [(1, 0), (2, 1)] {
        repo.script(&format!("{value}/number"), &format!("echo {value}"));
        let usual = usual_path();
        let path = format!("{}/{value}:{usual}", repo.root.display());
        let output = repo.command("--cached").env("PATH", path).output();
        Outcome::of(output.unwrap()).exits(code);
    }
}

#[test]
fn a_compile_error_is_remembered_until_the_missing_header_appears() {
    let repo = with_flags("", "#include \"v.h\"");
    repo.script(
        "cc",
        "[ $1 = --version ] || echo >> ../../builds\nexec gcc \"$@\"",
    )
    .write("runner.toml", "[languages.c]\ntool = './cc'");
    for _ in 0..2 {
        repo.run("").exits(1).says("CE");
    }
    assert_eq!(repo.read("builds"), "\n");
    repo.write("problems/p/v.h", "#define V 1").run("").exits(0);
}

#[test]
fn a_node_module_and_a_shell_library_are_followed() {
    let repo = expecting_one();
    repo.script("problems/p/main.sh", ". \"$(dirname \"$0\")/v.txt\"");
    repo.write("problems/p/v.txt", "echo 1");
    repo.run("test problems/p/main.sh cases/p --cached")
        .exits(0);
    repo.write("problems/p/v.txt", "echo 2");
    repo.run("test problems/p/main.sh cases/p --cached")
        .exits(1);
    if has("node") {
        let repo = expecting_one();
        repo.write("problems/p/main.js", "console.log(require('../../v'))");
        follows(&repo, "v.js", "module.exports = @");
    }
}

#[test]
fn a_folder_with_countless_paths_is_refused() {
    let repo = expecting_one();
    repo.write("links/0/.keep", "").write("program/main.c", "");
    for level in 1..=25 {
        for name in ["a", "b"] {
            repo.link(
                &format!("links/{level}/{name}"),
                format!("../{}", level - 1),
            );
        }
    }
    repo.link("program/links", "../links/25");
    repo.run("test program cases/p")
        .exits(1)
        .says("over the limit");
}

#[test]
fn a_source_in_another_encoding_is_judged() {
    let repo = expecting_one();
    let code = format!("\u{feff}#define V 1\n{PRINT_V}");
    let utf16: Vec<u8> = code.encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write("a.c", utf16).run("test a.c cases/p").exits(0);
    if has("python3") {
        repo.write("a.py", b"# Gr\xf6\xdfe\nprint(1)\n");
        repo.run("test a.py cases/p").exits(0);
        repo.write("a.py", b"print(len('\xf6'))\n");
        repo.run("test a.py cases/p").exits(1).says("CE");
    }
}

#[test]
fn java_is_found_behind_a_shim() {
    if !has("javac") {
        return;
    }
    let path = usual_path();
    let repo = expecting_one();
    repo.script("manager/bin/manager", &format!("PATH='{path}' exec \"$@\""));
    for tool in ["java", "javac"] {
        let body = format!("exec manager {tool} \"$@\"");
        repo.script(&format!("manager/shims/{tool}"), &body);
    }
    let code = "class A { public static void main(String[] a) { System.out.println(1); } }";
    repo.write("problems/p/Main.java", code);
    let manager = repo.path("manager").display().to_string();
    let repo = repo.env("PATH", format!("{manager}/shims:{manager}/bin:{path}"));
    repo.run("--time-limit 20s").exits(0);
}
