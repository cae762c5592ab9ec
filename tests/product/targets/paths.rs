use super::{ZERO_C, each};
use crate::harness::{Repo, SUM_C};

fn repository() -> Repo {
    let repo = Repo::new();
    for name in ["sum", "subset", "zebra"] {
        repo.write(&format!("problems/{name}/main.c"), SUM_C)
            .case(&format!("cases/{name}/1"), "1 2\n", "3\n")
            .case(&format!("cases/{name}/2"), "0 0\n", "0\n");
    }
    repo
}

fn package() -> Repo {
    let repo = Repo::new();
    let metadata = "problem_format_version: 2025-09\nname: Sum\nlimits:\n  time_limit: 5\n";
    repo.write("p/problem.yaml", metadata)
        .write("p/submissions/accepted/a.c", SUM_C)
        .write("p/submissions/wrong_answer/zero.c", ZERO_C)
        .write("p/data/sample/1.in", "0 0\n")
        .write("p/data/sample/1.ans", "0\n")
        .write("p/data/secret/1.in", "1 2\n")
        .write("p/data/secret/1.ans", "3\n");
    repo
}

#[test]
fn a_problem_is_named_by_its_start_its_folder_or_its_solution() {
    let repo = repository();
    for arguments in [
        "z",
        "-C problems/zebra .",
        "-C problems/zebra main.c",
        "-C cases/zebra .",
        "-C problems/sum ../zebra",
    ] {
        let outcome = repo.judge(arguments).has_verdicts("AC AC");
        assert_eq!(each(&outcome, "problem"), "zebra", "{arguments}");
    }
    repo.judge("z/2").has_verdicts("AC");
    repo.judge("-C cases/zebra 2.in").has_verdicts("AC");
    assert_eq!(each(&repo.judge("."), "problem"), "subset sum zebra");
    repo.run("su").exits(2).says("subset, sum");
}

#[test]
fn a_program_that_is_named_is_the_one_judged() {
    let repo = repository();
    repo.write("problems/sum/other.c", ZERO_C)
        .write("problems/sum/submissions/accepted/x.c", SUM_C)
        .write("problems/sum/submissions/wrong_answer/y.c", ZERO_C);
    repo.judge("problems/sum/other.c").has_verdicts("WA AC");
    let wrong = "problems/sum/submissions/wrong_answer/y.c";
    repo.judge(&format!("{wrong}/1"))
        .exits(1)
        .has_verdicts("WA");
    let verified = repo.judge(&format!("verify {wrong}")).exits(0);
    assert_eq!(each(&verified, "name"), wrong);
}

#[test]
fn a_package_gives_its_main_solution_or_the_one_named() {
    let repo = package();
    repo.judge("p").exits(0).has_verdicts("AC AC");
    repo.judge("p/secret/1").has_verdicts("AC");
    repo.judge("p/data/sample").has_verdicts("AC");
    let wrong = "p/submissions/wrong_answer/zero.c";
    repo.judge(wrong)
        .exits(1)
        .says(&format!("run {wrong}/secret/1"));
    repo.judge(&format!("{wrong}/secret/1")).has_verdicts("WA");
    let verified = repo.judge(&format!("verify {wrong}"));
    assert_eq!(each(&verified, "verdict"), "WA");
}

#[test]
fn test_obeys_the_rules_of_a_package() {
    let repo = package();
    let tolerant = "output_validator_args: [float_tolerance, \"1e-6\"]\n";
    repo.write("mine.c", SUM_C)
        .write("p/data/secret/test_group.yaml", tolerant)
        .write("p/data/secret/1.ans", "3.0000001\n");
    repo.judge("test mine.c p").has_verdicts("AC AC");
    repo.judge("test mine.c p/data/secret --case 1")
        .has_verdicts("AC");
    repo.judge("test mine.c p/data/secret --compare exact")
        .has_verdicts("WA")
        .says("are not applied");
    repo.write("p/output_validator/no.c", "int main(void) { return 43; }\n");
    repo.judge("test mine.c p/data/sample").has_verdicts("WA");
}

#[test]
fn the_sources_of_generated_cases_are_not_cases() {
    let repo = Repo::new();
    repo.write("a.c", SUM_C)
        .write("p/gen/example_00.in", "1 2\n")
        .write("p/in/example_00.in", "1 2\n")
        .write("p/out/example_00.out", "3\n");
    repo.judge("test a.c p").has_verdicts("AC");
}

#[test]
fn replacing_one_case_leaves_those_that_link_to_it() {
    let repo = Repo::new();
    repo.write("problems/sum.c", SUM_C)
        .case("cases/sum/1", "1 2\n", "7\n")
        .write("cases/sum/2.in", "3 4\n")
        .link("cases/sum/2.out", "1.out")
        .write("cases/sum/3.in", "5 5\n")
        .link("cases/sum/3.out", "2.out");
    repo.run("bless sum --overwrite").exits(0);
    let answers = ["1", "2", "3"].map(|name| repo.read(&format!("cases/sum/{name}.out")));
    assert_eq!(answers, ["3\n", "7\n", "10\n"]);

    repo.link("cases/other/1.in", "../sum/1.in")
        .case("new/1", "8 8\n", "16\n");
    repo.run("import sum new --overwrite").exits(0);
    assert_eq!(repo.read("cases/sum/1.in"), "8 8\n");
    assert_eq!(repo.read("cases/other/1.in"), "1 2\n");
    assert_eq!(repo.path("cases/sum").read_dir().unwrap().count(), 6);
}

#[test]
fn bless_writes_nothing_through_a_linked_folder() {
    let repo = Repo::with_sum();
    repo.case("elsewhere/1", "1 2\n", "mine\n")
        .link("cases/sum/more", "../../elsewhere");
    repo.run("bless sum --overwrite").exits(2).says("link");
    assert_eq!(repo.read("elsewhere/1.out"), "mine\n");
}

#[test]
fn new_takes_several_names_or_makes_none() {
    let repo = Repo::with_sum();
    repo.run("new a sum --lang c").exits(2);
    assert!(!repo.path("problems/a").exists());
    repo.run("new a b --lang c").exits(0);
    assert!(repo.path("problems/a/main.c").exists() && repo.path("problems/b/main.c").exists());
}

#[test]
fn a_new_crate_inherits_the_dependencies_of_the_workspace() {
    let repo = Repo::new();
    let workspace =
        "[workspace]\nresolver = \"3\"\n[workspace.dependencies]\nmine = { path = \"mine\" }\n";
    let library = "[package]\nname = \"mine\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    repo.write("Cargo.toml", workspace)
        .write("mine/Cargo.toml", library)
        .write("mine/src/lib.rs", "pub const THREE: u8 = 3;\n");
    repo.run("new a --lang rust").exits(0);
    let code = "fn main() { println!(\"{}\", mine::THREE); }\n";
    repo.write("problems/a/src/main.rs", code)
        .case("cases/a/1", "", "3\n");
    repo.judge("-C problems/a src/main.rs").has_verdicts("AC");
}
