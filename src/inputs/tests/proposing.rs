use super::*;
use crate::inputs::{Proposal, tidy};

fn samples(text: &str, count: u64) -> Vec<Vec<u8>> {
    let format = format(text);
    let input = |seed| generate(&format, &sized(seed, Shape::Random, 12)).into_bytes();
    (1..=count).map(input).collect()
}

/// Its lines, joined as a spec on one line would have them.
fn one_line(proposal: &Proposal) -> String {
    let text = proposal.text();
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|it| !it.is_empty() && !it.starts_with('#'));
    Vec::from_iter(lines)
        .join("; ")
        .replace("{; ", "{ ")
        .replace("; }", " }")
}

#[test]
fn a_spec_is_found_again_from_its_inputs() {
    for text in [
        "n; a[n]; 1 <= n <= 9; -5 <= a <= 50",
        "n m; a[n]; repeat m { x y }; 1 <= n, m <= 9; 0 <= a <= 99; 1 <= x, y <= n; x <= y",
        "t; repeat t { n; a[n] }; 1 <= t <= 4; 1 <= n <= 9; 1 <= a <= n; permutation(a)",
        "n; repeat n - 1 { x y }; 1 <= n <= 9; 1 <= x, y <= n; tree(n, x, y)",
        "n m; repeat n { s }; 1 <= n, m <= 9; s in [#.]{m}",
        "n; s; 1 <= n <= 9; s in [01]{n}",
        "n; repeat n { either { 1 x } or { 2 y z } }; 1 <= n <= 9; 0 <= x <= 12; 0 <= y, z <= 11",
        "n; repeat n { x a[x] }; 1 <= n <= 9; 0 <= x <= 10; 1 <= a <= 20; sorted(a)",
        "n; repeat n { s x }; 1 <= n <= 9; s in \"no\" | \"yes\"; 0.0 <= x <= 1.5; decimals(x) = 1",
        "repeat until end { x y }; -9 <= x, y <= 9",
        "n; a[2^n]; 0 <= n <= 3; 0 <= a <= 9",
    ] {
        assert_eq!(one_line(&Proposal::of(&samples(text, 100)).unwrap()), text);
    }
}

#[test]
fn a_further_input_loosens_only_what_it_breaks() {
    let mut proposal =
        Proposal::of(&samples("n; a[n]; 1 <= n <= 9; 1 <= a <= n; sorted(a)", 50)).unwrap();
    assert!(proposal.admit(b"10\n0 1 1 1 1 1 1 1 1 10\n"));
    assert_eq!(
        one_line(&proposal),
        "n; a[n]; 1 <= n <= 10; 0 <= a <= n; sorted(a)"
    );
    assert!(proposal.admit(b"2\n70 1\n") && !proposal.admit(b"2\n1\n"));
    assert_eq!(one_line(&proposal), "n; a[n]; 1 <= n <= 10; 0 <= a <= 70");
}

#[test]
fn a_validator_shows_how_far_the_ranges_go() {
    let truth = format("n k; a[n]; 2 <= n <= 3000; 1 <= k <= 100; -10^9 <= a <= 998244352");
    let inputs = [
        "3 3\n1 2 3\n",
        "4 4\n1 1 2 4\n",
        "5 2\n1 2 3 4 5\n",
        "6 1\n1 2 3 4 5 6\n",
    ]
    .map(|it| it.as_bytes().to_vec());
    let mut proposal = Proposal::of(&inputs).unwrap();
    assert_eq!(
        one_line(&proposal),
        "n m; a[n]; 1 <= n <= 6; 1 <= m, a <= n; sorted(a)"
    );
    proposal
        .widen(&mut |input| Ok(truth.validate_bytes(input).is_ok()))
        .unwrap();
    assert_eq!(
        one_line(&proposal),
        "n m; a[n]; 2 <= n <= 3000; 1 <= m <= 100; -1000000000 <= a <= 998244352"
    );
}

#[test]
fn a_validator_shows_which_letters_there_are() {
    for (class, expected) in [
        ("a-z", "s; s in [a-z]{1,50}"),
        ("bco", "s; s in [bco]{1,50}"),
    ] {
        let truth = format(&format!("s; s in [{class}]{{1,50}}"));
        let mut proposal = Proposal::of(&[b"bob\n".to_vec(), b"c\n".to_vec()]).unwrap();
        let mut is_valid = |input: &[u8]| Ok(truth.validate_bytes(input).is_ok());
        proposal.widen(&mut is_valid).unwrap();
        assert_eq!(one_line(&proposal), expected);
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn a_proposal_accepts_the_inputs_that_it_came_from(which in 0..SPECS.len(), count in 1..6u64, junk in r#"[ \n"\\^\]a-c0-3.-]{0,12}"#) {
        for inputs in [samples(SPECS[which], count), vec![junk.into_bytes()]] {
            let inputs = Vec::from_iter(inputs.iter().map(|input| tidy(input)));
            if let Some(proposal) = Proposal::of(&inputs) {
                let format = format(&proposal.text());
                prop_assert!(inputs.iter().all(|input| format.validate_bytes(input).is_ok()));
            }
        }
    }
}
