//! Each binary of a Cargo package is what a clean build of it alone would give.

use std::fs;

use super::{expecting_one, manifest, member_manifest, rust_printing};
use crate::harness::{Outcome, usual_path};

#[test]
fn crates_of_one_name_may_share_a_target_folder() {
    let repo = expecting_one();
    repo.case("cases/q/1", "", "1\n");
    for (problem, value) in [("p", "1"), ("q", "2")] {
        repo.write(
            &format!("problems/{problem}/Cargo.toml"),
            manifest("sol", ""),
        )
        .write(
            &format!("problems/{problem}/src/main.rs"),
            rust_printing(value),
        );
    }
    let target = repo.path("target");
    let repo = repo.env("CARGO_TARGET_DIR", target);
    repo.judge("").has_verdicts("AC WA");
}

#[test]
fn a_feature_that_one_crate_asks_for_does_not_reach_another() {
    let repo = expecting_one();
    repo.case("cases/q/1", "", "1\n")
        .write(
            "Cargo.toml",
            "[workspace]\nresolver = '2'\nmembers = ['problems/*']",
        )
        .write(
            "lib/Cargo.toml",
            member_manifest("lib", "[features]\nwide = []"),
        )
        .write(
            "lib/src/lib.rs",
            "pub const V: u8 = cfg!(feature = \"wide\") as u8;",
        );
    for (problem, features) in [("p", ""), ("q", "'wide'")] {
        let library =
            format!("[dependencies]\nlib = {{ path = '../../lib', features = [{features}] }}");
        repo.write(
            &format!("problems/{problem}/Cargo.toml"),
            member_manifest(problem, &library),
        )
        .write(
            &format!("problems/{problem}/src/main.rs"),
            rust_printing("lib::V"),
        );
    }
    repo.judge("").has_verdicts("WA AC");
}

#[test]
fn one_binary_of_a_package_is_built_without_writing_there() {
    let repo = expecting_one();
    let library = "[dependencies]\nreader = { path = 'io' }";
    repo.write("contest/Cargo.toml", manifest("contest", library))
        .write("contest/io/Cargo.toml", member_manifest("reader", ""))
        .write("contest/io/src/lib.rs", "pub const V: u8 = 1;")
        .write("contest/src/lib.rs", "pub use reader::V;")
        .write("contest/src/bin/a.rs", rust_printing("contest::V"))
        .write("contest/src/bin/b.rs", "fn main() { broken }");
    repo.run("test contest/src/bin/a.rs cases/p").exits(0);
    repo.run("test contest/src/bin/b.rs cases/p")
        .exits(1)
        .says("CE");
    assert_eq!(fs::read_dir(repo.path("contest")).unwrap().count(), 3);

    let outdated = "version = 3\n";
    repo.write("contest/Cargo.lock", outdated);
    repo.run("test contest/src/bin/a.rs cases/p").exits(0);
    assert_eq!(repo.read("contest/Cargo.lock"), outdated);
}

#[test]
fn a_file_that_a_macro_reads_is_followed() {
    let repo = expecting_one();
    let value = repo.path("value.rs");
    let reader = format!(
        "#[proc_macro] pub fn value(_: proc_macro::TokenStream) -> proc_macro::TokenStream {{
            std::fs::read_to_string({value:?}).unwrap().parse().unwrap() }}"
    );
    let library = "[dependencies]\nreader = { path = '../../reader' }";
    repo.write(
        "reader/Cargo.toml",
        manifest("reader", "[lib]\nproc-macro = true"),
    )
    .write("reader/src/lib.rs", reader)
    .write("problems/p/Cargo.toml", manifest("p", library))
    .write("problems/p/src/main.rs", rust_printing("reader::value!()"));
    for (value, verdict) in [("1", "AC"), ("2", "WA")] {
        repo.write("value.rs", value);
        repo.judge("").has_verdicts(verdict);
    }
}

#[test]
fn a_module_that_rustc_looked_for_in_vain_is_followed() {
    let repo = expecting_one();
    let main = format!("mod a;\n{}", rust_printing("a::V"));
    repo.write("problems/p/Cargo.toml", manifest("p", ""))
        .write("problems/p/src/main.rs", main)
        .write("problems/p/src/a.rs", "pub const V: u8 = 1;");
    repo.run("").exits(0);
    repo.write("problems/p/src/a/mod.rs", "");
    repo.run("").exits(1).says("CE");
}

#[test]
fn a_vendored_crate_is_followed() {
    let repo = expecting_one();
    let settings = "[source.crates-io]\nreplace-with = 'own'\n[source.own]\ndirectory = 'vendor'";
    repo.write(".cargo/config.toml", settings)
        .write("vendor/lib/Cargo.toml", member_manifest("lib", ""))
        .write("vendor/lib/.cargo-checksum.json", r#"{"files": {}}"#)
        .write(
            "problems/p/Cargo.toml",
            manifest("p", "[dependencies]\nlib = '0.1'"),
        )
        .write("problems/p/src/main.rs", rust_printing("lib::V"));
    for (value, verdict) in [(1, "AC"), (2, "WA")] {
        repo.write(
            "vendor/lib/src/lib.rs",
            format!("pub const V: u8 = {value};"),
        );
        repo.judge("").has_verdicts(verdict);
    }
}

#[test]
fn a_crate_is_built_again_for_another_path_but_not_for_another_crate() {
    let repo = expecting_one();
    let usual = usual_path();
    let log = repo.path("links");
    repo.script("first/cc", &format!("echo >> {log:?}\nexec gcc \"$@\""))
        .script("second/cc", "exit 1")
        .write(
            "Cargo.toml",
            "[workspace]\nresolver = '2'\nmembers = ['problems/*']",
        );
    let set_problem = |name: &str, value: &str| {
        repo.write(
            &format!("problems/{name}/Cargo.toml"),
            member_manifest(name, ""),
        )
        .write(
            &format!("problems/{name}/src/main.rs"),
            rust_printing(value),
        )
        .case(&format!("cases/{name}/1"), "", "1\n");
    };
    let run_with = |folder: &str| {
        let path = format!("{}/{folder}:{usual}", repo.root.display());
        Outcome::of(repo.command("").env("PATH", path).output().unwrap())
    };
    set_problem("p", "1");
    for (name, value, links) in [("q", "1", 2), ("q", "3 - 2", 3), ("r", "1", 4)] {
        set_problem(name, value);
        run_with("first").exits(0);
        assert_eq!(repo.read("links").len(), links);
    }
    assert_ne!(run_with("second").code, 0);
}
