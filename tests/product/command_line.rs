//! The help, and words that may be a command or a problem.

use crate::harness::{Repo, SUM_C};

#[test]
fn the_help_groups_the_commands_and_leads_with_the_common_flags() {
    let help = Repo::new().run("--help").exits(0).stdout;
    let mut rest = help.as_str();
    for piece in [
        "Judge:",
        "\n  run ",
        "In a contest:",
        "\n  bundle ",
        "Set problems:",
        "\n  audit ",
        "Teach:",
        "\n  grade ",
        "--time-limit",
    ] {
        rest = rest.split_once(piece).expect(piece).1;
    }
    assert!(!help.contains("--shard"), "{help}");

    let help = Repo::new().run("run --help").exits(0).stdout;
    assert!(help.find("--time-limit").unwrap() < help.find("--shard").unwrap());
}

#[test]
fn a_commands_name_always_means_the_command() {
    let repo = Repo::with_sum();
    for name in ["audit", "bundle", "exec", "export", "generate"] {
        repo.write(&format!("problems/{name}.c"), SUM_C).case(
            &format!("cases/{name}/1"),
            "1 2\n",
            "4\n",
        );
        repo.judge(&format!("run {name}")).has_verdicts("WA");
        repo.judge(&format!("-j 1 run {name} sum"))
            .has_verdicts("WA AC AC");
    }
    repo.judge("-C cases/../problems run exec")
        .has_verdicts("WA");
    repo.run("generate").exits(0).says("no generated case");
    repo.run(":generate").exits(2);
}
