use proptest::prelude::*;

use super::{Random, Reach, vary};

fn numbers(input: &str) -> Option<Vec<Vec<i64>>> {
    let line = |line: &str| line.split(' ').map(|token| token.parse().ok()).collect();
    input.lines().map(line).collect()
}

fn variations(
    old: &str,
    reach: Reach,
    seeds: u64,
    is_valid: fn(&[Vec<i64>]) -> bool,
) -> Vec<String> {
    let mut is_valid = |input: &str| Ok(numbers(input).is_some_and(|lines| is_valid(&lines)));
    let vary = |seed| vary(old, reach, &mut Random::new(seed), &mut is_valid).unwrap();
    (0..seeds).filter_map(vary).collect()
}

/// A count of up to 1000, and that many values of up to a billion.
fn is_list(lines: &[Vec<i64>]) -> bool {
    let [header, values] = lines else {
        return false;
    };
    *header == [values.len() as i64]
        && values.len() <= 1000
        && values
            .iter()
            .all(|value| (0..=1_000_000_000).contains(value))
}

/// Up to 300 vertices, of which each but the first is joined to an earlier one.
fn is_tree(lines: &[Vec<i64>]) -> bool {
    let is_edge = |at: usize| matches!(lines[at][..], [from, to] if to == at as i64 && from < to);
    lines[0] == [lines.len() as i64] && lines.len() <= 300 && (1..lines.len()).all(is_edge)
}

#[test]
fn values_and_counts_reach_both_of_their_limits() {
    let old = "3\n4 7 2\n";
    let near = variations(old, Reach::Near, 300, is_list);
    assert!(near.iter().any(|input| input.starts_with("1\n")));
    let far = variations(old, Reach::Far, 300, is_list);
    assert!(far.contains(&"3\n1000000000 1000000000 1000000000\n".to_owned()));
    let large = variations(old, Reach::Large, 5, is_list);
    assert!(large.iter().any(|input| input.starts_with("1000\n")));
}

#[test]
fn a_tree_grows_as_a_tree() {
    let large = variations("4\n0 1\n0 2\n1 3\n", Reach::Large, 20, is_tree);
    assert!(large.iter().any(|input| input.starts_with("300\n")));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn only_what_the_validator_accepted_comes_out(
        old in "((0|1|2|3|-9223372036854775808|9223372036854775807|1\\.5|ab|é|)[ \n]){0,14}",
        reach in prop::sample::select(&[Reach::Near, Reach::Far, Reach::Large][..]),
        seed: u64,
    ) {
        let fits = |input: &str| input.len() < 60 && !input.len().is_multiple_of(3);
        let new = vary(&old, reach, &mut Random::new(seed), &mut |input| Ok(fits(input))).unwrap();
        prop_assert!(new.is_none_or(|new| fits(&new)));
    }
}
