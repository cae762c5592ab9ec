//! What must hold whatever the input is, and whichever candidates fail.

use proptest::prelude::*;

use super::{Format, graphs, lists, queries, shrunk_from, strings};
use crate::inputs::format::infer_layouts;
use crate::inputs::tokens::{hash, split};
use crate::inputs::{Plan, shrink};

const FORMATS: [Format; 18] = [
    lists::ARRAY,
    lists::TESTS,
    strings::BITS,
    strings::WORD,
    strings::MAZE,
    lists::MATRIX,
    graphs::GRAPH,
    graphs::SMALL_GRAPH,
    graphs::TREE,
    queries::QUERIES,
    queries::UPDATES,
    queries::COMMANDS,
    lists::PERMUTATION,
    lists::TRIANGLE,
    strings::NAMES,
    graphs::ROOTED,
    lists::SQUARE,
    graphs::LIGHT_GRAPH,
];

/// This pattern mixes small numbers, which pass for counts, with tokens that are hard to handle.
const AWKWARD_TEXT: &str =
    "(([0-3]|[0-3]|-1|07|ab|é|1\\.5|9223372036854775807|-9223372036854775808)[ \n]\n?){0,12}";

/// One input in three fails, which leads the shrinker down many paths.
fn fails_at_random(input: &[u8]) -> bool {
    hash(input).is_multiple_of(3)
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: crate::samples(150), ..crate::seeded() })]

    #[test]
    fn every_candidate_is_valid(format in 0..FORMATS.len(), seed in 1..100u64, salt: u8) {
        let fails = |input: &str| fails_at_random(&[input.as_bytes(), &[salt]].concat());
        shrunk_from(seed, FORMATS[format], &fails);
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: crate::samples(400), ..crate::seeded() })]

    #[test]
    fn any_text_is_parsed_without_loss_and_shrunk_without_panic(
        inputs in prop::collection::vec(AWKWARD_TEXT, 1..4),
        has_validator: bool,
    ) {
        let samples: Vec<Vec<u8>> = inputs.into_iter().map(String::into_bytes).collect();
        let lines: Vec<_> = samples.iter().map(|sample| split(sample)).collect();
        let layout = &infer_layouts(&lines)[0];
        for sample in &lines {
            let rendered = layout.render(&layout.parse(sample).unwrap());
            prop_assert_eq!(split(&rendered).concat(), sample.concat());
        }

        let plan = Plan { samples: &samples, has_validator, batch: 2, should_stop: &|| false };
        let mut oracle = |inputs: &[Vec<u8>]| {
            Ok(inputs.iter().position(|input| fails_at_random(input)))
        };
        prop_assert!(shrink(&samples[0], &plan, &mut oracle).is_ok());
    }
}
