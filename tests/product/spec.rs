//! The input spec as a user meets it: where it is found, `runner spec`, and cases drawn from it.

use crate::harness::Repo;

const LIST: &str = "n\na[n]\n\n1 <= n <= 1000\n1 <= a <= 10^9\n\n[small]\nn <= 5\n";
const SUM: &str =
    "read n; read list; total=0; for a in $list; do total=$((total + a)); done; echo $total";

fn with_spec(spec: impl AsRef<[u8]>) -> Repo {
    let repo = Repo::new();
    repo.write("problems/p/input.spec", spec)
        .write("problems/p/main.c", "int main(void) {}")
        .case("cases/p/1", "1\n5\n", "5\n");
    repo
}

fn numbers(text: &str) -> Vec<u64> {
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

#[test]
fn files_are_checked_and_inputs_printed() {
    let repo = with_spec(LIST);
    repo.write("good.txt", "\u{feff}2\r\n7 8\r\n")
        .write("bad.txt", "2\n7 0\n")
        .case("cases/p/small/1", "6\n1 1 1 1 1 1\n", "6\n");
    repo.run("spec p --check good.txt")
        .exits(0)
        .says("good.txt: valid");
    repo.run("spec p --check good.txt bad.txt cases/p/small/1.in")
        .exits(1)
        .says("bad.txt: invalid: line 2, column 3: a = 0 breaks `1 <= a <= 10^9` (problems/p/input.spec:5)")
        .says("1.in: invalid: line 1, column 1: n = 6 breaks `n <= 5` (problems/p/input.spec:8)");

    let print = |flags: &str| {
        repo.run(&format!("spec p --generate {flags}"))
            .exits(0)
            .stdout
    };
    assert_eq!(print("--with 'n = 3; a <= 7' --shape max"), "3\n7 7 7\n");
    assert_eq!(print("--seed 4"), print("--seed 4"));
    assert_ne!(print("--seed 4"), print("--seed 5"));
    repo.run("spec p --generate --with 'n = 1001'")
        .exits(2)
        .says("no input satisfies")
        .says("`1 <= n <= 1000` (problems/p/input.spec:4)")
        .says("`n = 1001` (--with:1)");
}

#[test]
fn a_spec_reads_the_same_however_it_was_saved() {
    let print = |spec: &[u8]| with_spec(spec).run("spec p --generate").exits(0).stdout;
    let windows = format!("\u{feff}{}", LIST.replace('\n', " \r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [windows.as_bytes(), &utf16, LIST.trim_end().as_bytes()] {
        assert_eq!(print(saved), print(LIST.as_bytes()));
    }
}

#[test]
fn a_spec_is_found_by_its_key_by_the_solutions_name_or_beside_it() {
    let repo = Repo::new();
    let only = |value: u32| format!("n; n = {value}");
    let printed = |target: &str| {
        repo.run(&format!("spec {target} --generate"))
            .exits(0)
            .stdout
    };
    repo.write("round/a.c", "").write("round/b.c", "");
    repo.run("spec round/a.c --generate")
        .exits(2)
        .says("has no input spec; write round/input.spec");
    repo.write("round/input.spec", only(1))
        .write("round/b.spec", only(2));
    assert_eq!([printed("round/a.c"), printed("round/b.c")], ["1\n", "2\n"]);

    repo.write("problems/p.c", "")
        .write("problems/p/input.spec", only(3))
        .write("elsewhere", only(4));
    assert_eq!(printed("p"), "3\n");
    repo.write("runner.toml", "[problems.p]\ninput_spec = 'elsewhere'\n");
    assert_eq!(printed("p"), "4\n");
}

#[test]
fn cases_are_drawn_under_their_groups_and_follow_the_spec() {
    let repo = with_spec(LIST);
    let settings = "[problems.p]\nreference = 'sum.sh'\n[problems.p.generate]
        'large/random' = { spec = 'n = 1000; a <= 99', count = 2 }
        'large/falling' = { spec = 'n >= 900', shape = 'reversed' }
        'small/max' = { spec = '', shape = 'max' }";
    repo.script("sum.sh", SUM).write("runner.toml", settings);
    repo.run("generate").exits(0);
    let input = |name: &str| numbers(&repo.read(&format!("cases/p/{name}.in")));
    let first = input("large/random-1");
    assert!(first.len() == 1001 && first[1..].iter().all(|a| (1..=99).contains(a)));
    assert_ne!(first, input("large/random-2"));
    assert_eq!(
        numbers(&repo.read("cases/p/large/random-1.out")),
        [first[1..].iter().sum::<u64>()]
    );
    assert!(input("large/falling")[1..].iter().rev().is_sorted());
    assert_eq!(input("small/max")[..2], [5, 1_000_000_000]);

    repo.write("problems/p/input.spec", LIST.replace("n <= 5", "n <= 4"));
    repo.run("generate").exits(0);
    assert_eq!(input("small/max")[0], 4);
    assert_eq!(input("large/random-1"), first);
}

#[test]
fn a_generated_case_that_cannot_be_valid_is_an_error() {
    let repo = with_spec(LIST);
    repo.script("sum.sh", SUM)
        .script("gen.sh", "echo 6; echo 1 2 3 4 5 6")
        .script("odd.sh", "read n; [ $n != 2 ]");
    for (entry, cause) in [
        (
            "'small/1' = 'gen.sh'",
            "from gen.sh is invalid: line 1, column 1: n = 6 breaks `n <= 5`",
        ),
        ("'small/1' = { spec = 'n = 6' }", "no input satisfies"),
        ("x = { spec = 'm = 6' }", "no line above has a `m`"),
        (
            "x = { spec = 'n = 2' }",
            "the input from the spec is invalid: odd",
        ),
        ("x = { spec = '', run = 'gen.sh' }", "expected either `run`"),
        (
            "x = { run = 'gen.sh', shape = 'max' }",
            "`shape` goes with `spec`",
        ),
    ] {
        let table =
            "[problems.p]\nreference = 'sum.sh'\nvalidator = 'odd.sh'\n[problems.p.generate]";
        repo.write("runner.toml", format!("{table}\n{entry}\n"));
        repo.run("generate").exits(2).says(cause);
    }
}

#[test]
fn a_proposal_is_printed_and_never_replaces_a_spec() {
    let repo = Repo::new();
    repo.write("problems/p.c", "")
        .case("cases/p/1", "3\n4 0 7\n", "")
        .case("cases/p/2", "5\n1 2 3 4 90\n", "");
    let proposed = repo.run("spec p").exits(0).stdout;
    assert!(proposed.starts_with("n\na[n]\n") && proposed.ends_with("1 <= n <= 5\n0 <= a <= 90\n"));
    assert!(!repo.path("problems/p").exists());
    repo.run("spec p --write").exits(0);
    assert_eq!(repo.read("problems/p/input.spec"), proposed);
    repo.run("spec p --check cases/p/1.in cases/p/2.in")
        .exits(0);

    repo.write("problems/p/input.spec", "mine");
    repo.run("spec p --write").exits(2).says("is there already");
    repo.run("spec p").exits(0).says("a[n]");
    assert_eq!(repo.read("problems/p/input.spec"), "mine");
}

#[test]
fn a_proposal_learns_from_a_generator_and_from_the_validator() {
    let repo = Repo::new();
    repo.write("problems/p.c", "")
        .script("gen.sh", "echo $(($1 % 7 + 3)) 5 ' '");
    repo.run("spec p")
        .exits(2)
        .says("no cases to propose a spec from");
    repo.run("spec p --generator gen.sh")
        .exits(0)
        .says("n m\n")
        .says("1 <= n <= 9\n")
        .says("extra spaces");
    repo.script(
        "valid.sh",
        "read n m; [ $n -ge 2 ] && [ $n -le 4321 ] && [ $m -ge -10 ] && [ $m -le 100 ]",
    )
    .write("runner.toml", "validator = 'valid.sh'");
    repo.run("spec p --generator gen.sh")
        .exits(0)
        .says("2 <= n <= 4321\n-10 <= m <= 100\n");
}
