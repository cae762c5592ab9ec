//! After any sequence of edits, the verdicts with reuse are those that arithmetic gives.

use super::{reuse_of, rewrite_unseen, with_own_cache};
use crate::harness::*;

/// A small generator, so that the sequence is the same on every machine.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

/// The checker accepts any output while a module that it loads says so. Otherwise it wants the answer.
const CHECKER: &str = "cd \"$(dirname \"$0\")\"; for module in modules/*; do . \"./$module\"; done
    [ $LENIENT = 1 ] || [ $(cat \"$2\") = $(cat \"$3\") ]";

/// The solution prints its input plus four numbers, with a space before the sum. It has them from
/// a header, from a file whose name it works out, from a tool that it runs, and from whether
/// another file is there.
const SOLUTION: &str = r#"#include <stdio.h>
    #include <unistd.h>
    #include "offset.h"
    int main(void) {
        int input, side, tool;
        char name[20];
        scanf("%d", &input);
        chdir(ROOT);
        sprintf(name, "side/%d", input);
        fscanf(fopen(name, "r"), "%d", &side);
        fscanf(popen("PATH=bin/first:bin/second tool", "r"), "%d", &tool);
        printf(" %d\n", (input + OFFSET + side + tool + !access("flag", F_OK)) % 2);
    }"#;

#[derive(Default)]
struct State {
    offset: usize,
    sides: [usize; 2],
    /// What the tool in each folder prints. The first hides the second, if it is there.
    tools: (Option<usize>, usize),
    has_flag: bool,
    /// Whether the checker is lenient, if there is one.
    checker: Option<bool>,
    inputs: [usize; 2],
    answers: [usize; 2],
    compares_tokens: bool,
}

impl State {
    fn verdicts(&self) -> String {
        let verdict = |case: usize| {
            let input = self.inputs[case];
            let tool = self.tools.0.unwrap_or(self.tools.1);
            let sum = input + self.offset + self.sides[input] + tool + usize::from(self.has_flag);
            let is_right = sum % 2 == self.answers[case];
            let passes = match self.checker {
                Some(is_lenient) => is_lenient || is_right,
                None => is_right && self.compares_tokens,
            };
            if passes { "AC" } else { "WA" }
        };
        format!("{} {}", verdict(0), verdict(1))
    }
}

fn remove_unless(repo: &Repo, file: &str, stays: bool) {
    if !stays {
        std::fs::remove_file(repo.path(file)).unwrap();
    }
}

#[test]
fn reuse_never_changes_a_verdict() {
    let repo = with_own_cache();
    let solution = SOLUTION.replace("ROOT", &format!("\"{}\"", repo.root.display()));
    repo.write("problems/sum.c", solution)
        .write("side/0", "0")
        .write("side/1", "0")
        .script("bin/second/tool", "echo 0")
        .script("check", CHECKER)
        .write("modules/a", "LENIENT=0")
        .write("problems/offset.h", "#define OFFSET 0")
        .case("cases/sum/sample/1", "0\n", "0\n")
        .case("cases/sum/sample/2", "0\n", "0\n");
    let mut state = State::default();
    let mut random = Random(7);
    let mut reused = 0;
    for _ in 0..80 {
        let case = random.below(2);
        let value = random.below(2);
        let name = format!("cases/sum/sample/{}", case + 1);
        match random.below(11) {
            0 => {
                state.offset = value;
                let header = format!("#define OFFSET {value}");
                rewrite_unseen(&repo, "problems/offset.h", &header);
            }
            1 => {
                state.inputs[case] = value;
                rewrite_unseen(&repo, &format!("{name}.in"), &format!("{value}\n"));
            }
            2 => {
                state.answers[case] = value;
                rewrite_unseen(&repo, &format!("{name}.out"), &format!("{value}\n"));
            }
            3 => {
                state.answers[case] = value;
                let target = format!("answers/{case}-{value}");
                std::fs::remove_file(repo.path(&format!("{name}.out"))).unwrap();
                repo.write(&target, format!("{value}\n"))
                    .link(&format!("{name}.out"), repo.path(&target));
            }
            4 => {
                state.sides[case] = value;
                rewrite_unseen(&repo, &format!("side/{case}"), &value.to_string());
            }
            5 => {
                state.tools.1 = value;
                rewrite_unseen(
                    &repo,
                    "bin/second/tool",
                    &format!("#!/bin/sh\necho {value}\n"),
                );
            }
            6 => {
                state.tools.0 = (case == 1).then_some(value);
                repo.script("bin/first/tool", &format!("echo {value}"));
                remove_unless(&repo, "bin/first/tool", case == 1);
            }
            7 => {
                state.has_flag = !state.has_flag;
                remove_unless(repo.write("flag", ""), "flag", state.has_flag);
            }
            8 | 9 => {
                state.checker = (case == 1).then_some(value == 1);
                remove_unless(
                    repo.write("modules/b", "LENIENT=1"),
                    "modules/b",
                    value == 1,
                );
            }
            _ => state.compares_tokens = !state.compares_tokens,
        }
        let settings = match state.checker {
            Some(_) => "checker = 'check'",
            None if state.compares_tokens => "compare = 'tokens'",
            None => "compare = 'exact'",
        };
        repo.write("runner.toml", settings);
        let outcome: Outcome = repo.judge("run --cached").has_verdicts(&state.verdicts());
        let outcome = outcome.never_says("flaky");
        reused += reuse_of(&outcome).matches('c').count();
    }
    assert!(reused > 30, "only {reused} results were reused");
}
