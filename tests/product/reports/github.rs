use super::{BROKEN_C, MARKUP_C, THREE_C, large_report, setters_repo};
use crate::harness::Repo;

/// The repository is a folder of the workspace.
fn in_actions(repo: Repo) -> Repo {
    let (workspace, summary) = (
        repo.root.parent().unwrap().to_owned(),
        repo.path("summary.md"),
    );
    repo.env("GITHUB_ACTIONS", "true")
        .env("GITHUB_WORKSPACE", workspace)
        .env("GITHUB_STEP_SUMMARY", summary)
}

/// The lines that GitHub would obey.
fn commands(log: &str) -> Vec<&str> {
    log.split(['\n', '\r'])
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
        .collect()
}

#[test]
fn annotations_point_at_the_line() {
    let repo = in_actions(Repo::with_sum());
    repo.write("problems/sum.c", THREE_C)
        .case("cases/sum/a,b", "", "3\n50%\n")
        .case("cases/sum/empty", "", "");
    let log = repo.run("-C cases").exits(1).stdout;
    let starts: Vec<&str> = commands(&log)
        .iter()
        .map(|line| line.split(",title").next().unwrap())
        .collect();
    let files = [
        "a%2Cb.out,line=2",
        "empty.out,line=1",
        "sample/2.out,line=1",
    ];
    assert_eq!(
        starts,
        files.map(|file| format!("::error file=第1题/cases/sum/{file}"))
    );
    assert!(commands(&log)[0].contains("50%25") && commands(&log)[0].contains("%0A"));

    repo.write("problems/sum.c", BROKEN_C)
        .run("-C cases")
        .exits(1)
        .says("::error file=第1题/problems/sum.c,line=3,");
}

#[test]
fn expected_failures_get_no_annotation() {
    let repo = in_actions(setters_repo());
    let log = repo
        .write("summary.md", "earlier\n")
        .run("verify")
        .exits(1)
        .stdout;
    let errors: Vec<&str> = commands(&log)
        .into_iter()
        .filter(|line| line.starts_with("::error"))
        .collect();
    assert!(
        matches!(errors[..], [only] if only.contains("wrong_answer/right.c,line=1")),
        "{log}"
    );
    let summary = repo.read("summary.md");
    assert!(
        summary.starts_with("earlier\n") && summary.contains("three.c ` | WA, as expected | 1/2 |"),
        "{summary}"
    );
}

#[test]
fn users_text_is_never_a_command() {
    let repo = Repo::with_sum();
    repo.write("problems/sum.c", MARKUP_C)
        .write("problems/::error::p.c", "#error ##[error]x\n::error::y\n")
        .case("cases/::error::p/1", "", "")
        .case(
            "cases/sum/::error::c\n::error::d ##[error]",
            "::error::i\n",
            "::error::o\n",
        )
        .write("class/::error::s/sum.c", MARKUP_C)
        .write(
            "class/ ::error::t ##[error]/sum.c",
            "#error ##[error]x\n::error::y\n",
        );
    repo.run("--json run.json").exits(1);
    repo.run("grade class --no-sandbox --json grade.json")
        .exits(0);
    repo.write(
        "edited.json",
        repo.read("run.json")
            .replace(r#""sum""#, r#""a\n::error::b\r##[error]""#),
    );
    for command in ["run", "verify", "merge grade.json", "merge edited.json"] {
        for format in ["json", "junit", "html", "csv"] {
            let log = repo.run(&format!("{command} -v --{format} -")).text();
            assert_eq!(commands(&log), [""; 0], "{command} --{format}");
        }
    }

    let repo = in_actions(repo);
    let outcome = repo.judge("run").exits(1);
    let obeyed = commands(&outcome.stderr);
    assert_eq!(obeyed.len(), 4, "{obeyed:#?}");
    assert!(
        obeyed
            .iter()
            .all(|line| line.starts_with("::error file=") && !line.contains("##["))
    );
    // The output holds three backticks, so its fence has four.
    assert!(repo.read("summary.md").contains("````text\nWA   sample/1"));
}

#[test]
fn githubs_limits_are_kept() {
    let repo = in_actions(Repo::new());
    let earlier = "x".repeat((1 << 20) - 10_000);
    repo.write("in.json", large_report(1, 1, 40, 1, &"long ".repeat(2000)))
        .write("summary.md", &earlier);
    let log = repo
        .run("merge in.json")
        .exits(1)
        .says("::notice title=runner::30 more failures")
        .stdout;
    assert_eq!(commands(&log).len(), 11);
    assert!(commands(&log).iter().all(|line| line.len() < 4096));
    let summary = repo.read("summary.md");
    assert!(summary.len() <= 1 << 20 && summary[earlier.len()..].contains("does not fit"));
}
