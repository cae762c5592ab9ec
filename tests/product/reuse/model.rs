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

/// The solution prints its input plus `offset`, with a space before it.
#[derive(Default)]
struct State {
    offset: usize,
    inputs: [usize; 2],
    answers: [usize; 2],
    compares_tokens: bool,
}

impl State {
    fn verdicts(&self) -> String {
        let verdict = |case: usize| {
            let is_right = self.inputs[case] + self.offset == self.answers[case];
            if is_right && self.compares_tokens {
                "AC"
            } else {
                "WA"
            }
        };
        format!("{} {}", verdict(0), verdict(1))
    }
}

#[test]
fn reuse_never_changes_a_verdict() {
    let repo = with_own_cache();
    let solution = "#include <stdio.h>\n#include \"offset.h\"
        int main(void) { int a; scanf(\"%d\", &a); printf(\" %d\\n\", a + OFFSET); }";
    repo.write("problems/sum.c", solution)
        .write("problems/offset.h", "#define OFFSET 0")
        .case("cases/sum/sample/1", "0\n", "0\n")
        .case("cases/sum/sample/2", "0\n", "0\n");
    let mut state = State::default();
    let mut random = Random(7);
    let mut reused = 0;
    for _ in 0..30 {
        let case = random.below(2);
        let value = random.below(2);
        let name = format!("cases/sum/sample/{}", case + 1);
        match random.below(5) {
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
            _ => state.compares_tokens = !state.compares_tokens,
        }
        let mode = if state.compares_tokens {
            "tokens"
        } else {
            "exact"
        };
        repo.write("runner.toml", format!("compare = '{mode}'"));
        let outcome: Outcome = repo.judge("run --cached").has_verdicts(&state.verdicts());
        reused += reuse_of(&outcome).matches('c').count();
    }
    assert!(reused > 10, "only {reused} results were reused");
}
