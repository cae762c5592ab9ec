use super::refuses;
use crate::harness::Repo;

#[test]
fn only_good_runs_fill_only_the_gaps() {
    let repo = Repo::with_sum();
    repo.write("cases/sum/a.1.in", "5 6\n")
        .write("cases/sum/b.in.txt", "7 8\n")
        .write("cases/sum/bad.in", "x\n");
    repo.write("cases/sum/sample/1.out", "mine\n");
    repo.run("bless sum")
        .exits(1)
        .says("RE")
        .says("2 created, 1 not blessed");
    assert_eq!(
        [repo.read("cases/sum/a.1.out"), repo.read("cases/sum/b.out")],
        ["11\n", "15\n"]
    );
    assert_eq!(repo.read("cases/sum/sample/1.out"), "mine\n");
    assert!(!repo.path("cases/sum/bad.out").exists());
}

#[test]
fn overwrite_shows_its_changes_and_keeps_the_name() {
    let repo = Repo::with_sum();
    repo.write("cases/sum/3.in", "2 2\n")
        .write("cases/sum/3.ans", "5\n")
        .write("cases/sum/sample/1.out", "3\r\n");
    repo.run("bless sum").exits(0).says("--overwrite");
    repo.run("bless sum --overwrite")
        .exits(0)
        .says("1 - 5")
        .says("1 + 4")
        .says("1 changed, 2 unchanged");
    assert_eq!(
        [
            repo.read("cases/sum/3.ans"),
            repo.read("cases/sum/sample/1.out")
        ],
        ["4\n", "3\r\n"]
    );
    assert!(!repo.path("cases/sum/3.out").exists());
}

#[test]
fn a_reference_that_fails_after_printing_replaces_nothing() {
    let repo = Repo::with_sum();
    repo.script("crash", "echo 9; exit 3")
        .script("long", "seq 1000")
        .script("product", "read a b; echo $((a * b))");
    repo.run("bless sum --overwrite --reference crash").exits(1);
    repo.run("bless sum --overwrite --reference long --output-limit 1KiB")
        .exits(1)
        .says("OLE");
    assert_eq!(repo.read("cases/sum/sample/2.out"), "412\n");
    repo.run("bless sum --overwrite --reference product")
        .exits(0);
    assert_eq!(repo.read("cases/sum/sample/2.out"), "4800\n");
}

#[test]
fn what_cannot_be_blessed_is_refused() {
    let repo = Repo::with_sum();
    repo.write("cases/sum/3.in", "2 2\n")
        .write("broken.c", "int main( {");
    refuses(&repo, "bless sum --reference broken.c", "does not compile");
    refuses(&repo, "bless sum --reference gone.c", "gone.c");
    refuses(
        repo.write("runner.toml", "[problems.sum]\ninteractor = \"broken.c\"\n"),
        "bless sum",
        "interactive",
    );
}

#[test]
fn an_unfinished_problem_says_what_it_lacks() {
    let repo = Repo::with_sum();
    repo.write("problems/bare.c", "int main(void) {}\n")
        .write("cases/unsolved/1.in", "2 3\n")
        .write("contest/a/test/1.in", "2 3\n")
        .write("contest/a/one.c", "")
        .write("contest/a/other.c", "")
        .script("product", "read a b; echo $((a * b))");
    refuses(&repo, "bless bare", "add bare` adds one");
    refuses(&repo, "bless unsolved", "unsolved has no solution");
    refuses(&repo, "bless contest/a", "has several sources");
    for (target, answer) in [
        ("unsolved", "cases/unsolved/1.out"),
        ("contest/a", "contest/a/test/1.out"),
    ] {
        repo.run(&format!("bless {target} --reference product"))
            .exits(0);
        assert_eq!(repo.read(answer), "6\n");
    }
}
