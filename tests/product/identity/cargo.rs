//! Each binary of a Cargo package is what a clean build of it alone would give.

use std::fs;

use super::{expecting_one, manifest, member_manifest, rust_printing};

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
    let value = repo.path("value.txt");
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
        repo.write("value.txt", value);
        repo.judge("").has_verdicts(verdict);
    }
}
