use std::collections::HashSet;

use super::*;
use crate::inputs::Coverage;

fn full(text: &str, shape: Shape) -> Vec<i128> {
    let request = Request {
        is_full: true,
        ..Request::new(7, shape)
    };
    numbers(&generate(&format(text), &request))
}

/// Users' cases depend on this. The first outputs of SplitMix64 from 1234567 are published with it.
#[test]
fn values_follow_from_the_seed_alone() {
    let published: [u64; 5] = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ];
    // The first goes to the variable's style.
    let expected: Vec<i128> = published[1..]
        .iter()
        .map(|&it| 1 + ((i128::from(it) * 1000) >> 64))
        .collect();
    let input = generate(
        &format("a[4]; 1 <= a <= 1000"),
        &Request::new(1234567, Shape::Random),
    );
    assert_eq!(numbers(&input), expected);
}

#[test]
fn each_shape_is_what_its_name_says() {
    let list = |shape| full("n; a[n]; 1 <= n <= 500; -9 <= a <= 10^6", shape)[1..].to_vec();
    let distinct = |list: &[i128]| HashSet::<&i128>::from_iter(list).len();
    assert_eq!(list(Shape::Min), [-9; 500]);
    assert_eq!(list(Shape::Max), [1_000_000; 500]);
    assert_eq!(
        HashSet::from_iter(list(Shape::Extremes)),
        HashSet::from([-9, 1_000_000])
    );
    assert_eq!(distinct(&list(Shape::Equal)), 1);
    assert!(list(Shape::Sorted).is_sorted() && distinct(&list(Shape::Sorted)) > 450);
    assert!(
        list(Shape::Reversed).iter().rev().is_sorted() && distinct(&list(Shape::Reversed)) > 450
    );
    assert!(!list(Shape::Random).is_sorted() && distinct(&list(Shape::Random)) > 450);
    assert_eq!(
        full("a[3]; 1 <= a <= 99; distinct(a)", Shape::Min),
        [1, 2, 3]
    );
    let backwards = Vec::from_iter((1..=50).rev());
    assert_eq!(full("p[50]; permutation(p)", Shape::Reversed), backwards);

    let highest_degree = |shape| {
        let ends = full(
            "n; repeat n - 1 { u v }; 1 <= n <= 300; tree(n, u, v)",
            shape,
        );
        (1..=300)
            .map(|vertex| ends[1..].iter().filter(|&&end| end == vertex).count())
            .max()
            .unwrap()
    };
    assert_eq!(
        [highest_degree(Shape::Path), highest_degree(Shape::Star)],
        [2, 299]
    );
    assert!((3..30).contains(&highest_degree(Shape::Random)));
    let pair = format("n; u v; 1 <= n <= 1000; 1 <= u, v <= n; u != v");
    assert!(numbers(&generate(&pair, &Request::new(1, Shape::Min)))[0] <= 4);
    let parents = "p[4 as i]; 1 <= p <= i";
    assert_eq!(
        [full(parents, Shape::Path), full(parents, Shape::Star)],
        [[1, 2, 3, 4], [1; 4]]
    );
}

#[test]
fn the_tests_share_a_sum() {
    let text = "t; repeat t { n }; t = 100; 1 <= n <= 10^5; sum(n) <= 10^5";
    assert_eq!(full(text, Shape::Max)[1..], [1000; 100]);
    let random = numbers(&generate(&format(text), &Request::new(1, Shape::Random)));
    assert!(random[1..].iter().filter(|&&n| n > 100).count() > 80);
}

#[test]
fn the_largest_input_is_made_where_chance_would_never_find_it() {
    let complete =
        "n m; repeat m { u v }; n = 60; m = 1770; simple(n, u, v); connected(n, u, v); u < v";
    assert_eq!(full(complete, Shape::Random).len(), 2 + 2 * 1770);
    let cells = full(
        "repeat 900 { x y }; 1 <= x, y <= 30; distinct(x, y)",
        Shape::Random,
    );
    assert_eq!(HashSet::<&[i128]>::from_iter(cells.chunks(2)).len(), 900);
    let pairs = full(
        "repeat 780 { u v }; 1 <= u < v <= 40; distinct(u, v)",
        Shape::Max,
    );
    assert_eq!(HashSet::<&[i128]>::from_iter(pairs.chunks(2)).len(), 780);
    let parts = full("a[1000]; 0 <= a <= 10^9; sum(a) = 123456789", Shape::Random);
    assert_eq!(parts.iter().sum::<i128>(), 123456789);
}

#[test]
fn a_search_tries_small_inputs_first_and_reaches_every_bound() {
    let format = format("n; a[n]; 1 <= n <= 3000; -10^9 <= a <= 10^9");
    let mut coverage = Coverage::empty(&format);
    for seed in 1..=1000 {
        let input = generate(&format, &Request::for_search(seed));
        let values = numbers(&input);
        assert!(
            seed > 8 || values.iter().all(|value| value.abs() <= 5),
            "{input}"
        );
        assert!(!(101..800).contains(&seed) || values[0] <= 20);
        coverage.add(&format.validate_bytes(input.as_bytes()).unwrap());
    }
    assert!(format.unreached(&coverage).is_empty());
}

#[test]
fn a_search_reaches_each_of_two_sizes_and_the_values_between_small_and_huge() {
    let grid = format("h w; repeat h { s }; 1 <= h, w <= 900; h * w <= 900; s in [.#]{w}");
    let size = |seed| {
        let input = generate(&grid, &Request::for_search(seed));
        input.lines().next().unwrap().to_owned()
    };
    let sizes = Vec::from_iter((991..=1000).map(size));
    assert!(
        ["1 900", "900 1", "31 29"]
            .iter()
            .all(|it| sizes.contains(&it.to_string())),
        "{sizes:?}"
    );

    let one = format("n; 1 <= n <= 10^18");
    let mut values = (1..=100).map(|seed| numbers(&generate(&one, &Request::for_search(seed)))[0]);
    assert!(values.any(|n| (1000..=10_000_000).contains(&n)));
}

#[test]
fn a_bound_counts_as_missed_only_if_an_input_can_reach_it() {
    let format = format(
        "n m; repeat m { u v }; 2 <= n <= 50; 1 <= m <= 2000; 1 <= u, v <= n; u < v; simple(n, u, v)",
    );
    let coverage = format.validate_bytes(b"4 1\n1 3\n").unwrap();
    let mut missed = format.unreached(&coverage);
    missed.retain(|bound| format.inputs_reaching(bound).next().is_some());
    let missed = Vec::from_iter(missed.iter().map(|bound| bound.text.as_str()));
    // Nothing has `u = n`, `v = 1`, or more than 1225 edges.
    assert_eq!(missed, ["n = 2", "n = 50", "v = n", "u = v - 1"]);
}

#[test]
fn the_lengths_in_a_pattern_are_bounds() {
    let format = format("n; s t c; n = 4; s in [a-z]{1,1000}; t in [a-z]{0,n}; c in yes | no");
    let coverage = format.validate_bytes(b"4\na bc no\n").unwrap();
    let mut missed = format.unreached(&coverage);
    missed.retain(|bound| format.coverage_reaching(bound).is_some());
    let missed = Vec::from_iter(missed.iter().map(|bound| bound.text.as_str()));
    assert_eq!(missed, ["len(s) = 1000", "len(t) = 0", "len(t) = n"]);
}

#[test]
fn every_shape_of_every_spec_is_valid_at_a_large_size() {
    for text in SPECS {
        let format = format(text);
        for shape in Shape::ALL {
            let request = Request {
                is_full: true,
                ..sized(1, shape, if text == EVERYTHING { 20 } else { 1000 })
            };
            let input = generate(&format, &request);
            assert_eq!(
                format.validate_bytes(input.as_bytes()).err(),
                None,
                "{text}"
            );
        }
    }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn whatever_is_generated_or_varied_validates(which in 0..SPECS.len(), seed in 1..900u64) {
        let format = format(SPECS[which]);
        let input = generate(&format, &Request::for_search(seed));
        prop_assert_eq!(format.validate_bytes(input.as_bytes()).err(), None, "{}", input);
        if let Some(varied) = format.vary(input.as_bytes(), seed, &[7, 100]) {
            prop_assert!(format.validate_bytes(&varied).is_ok() && varied != input.as_bytes());
        }
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn any_spec_gives_a_valid_input_or_an_error(text in any_spec(), seed: u64) {
        if let Ok(format) = spec(&text).and_then(|spec| spec.format(&[]))
            && let Ok(input) = format.generate_bytes(&Request::new(seed, Shape::Mixed))
        {
            prop_assert_eq!(format.validate_bytes(&input).err(), None);
        }
    }

    /// An input of the spec without its last constraints shows that they may be satisfiable.
    #[test]
    fn no_spec_is_called_impossible_that_some_input_satisfies(text in any_spec(), seed: u64) {
        let Ok(parsed) = super::super::parse::spec(std::sync::Arc::new(super::super::SpecSource { name: String::new(), text: text.clone() })) else {
            return Ok(());
        };
        let mut unchecked = Format { spec: parsed, steps: Vec::new(), structures: Vec::new(), groups: Vec::new(), ranges: Vec::new() };
        let is_called_impossible = unchecked.spec.format(&[]).is_err_and(|error| error.to_string().contains("no input satisfies"));
        if is_called_impossible && super::super::attach::constraints(&mut unchecked).is_ok() {
            let loose = format(&text.lines().take(3).collect::<Vec<_>>().join("\n"));
            for size in 0..60 {
                let input = loose.generate_bytes(&sized(seed ^ size, Shape::Mixed, (size % 10).into())).unwrap();
                // A value that nothing allows is an error even where it may be left out.
                let has_all = |coverage: Coverage| ["a", "u", "m"].iter().all(|name| loose.variable_coverage(&coverage).iter().any(|it| it.name == *name && it.reached.is_some()));
                let is_whole = loose.validate_bytes(&input).is_ok_and(has_all);
                prop_assert!(!is_whole || unchecked.validate_bytes(&input).is_err(), "{}", String::from_utf8_lossy(&input));
            }
        }
    }
}

#[test]
fn a_rooted_tree_reaches_its_full_size() {
    for (order, child) in [("a < b", "b"), ("b < a", "a")] {
        let rules = format!("2 <= n <= 5000; {order}; tree(n, a, b); distinct({child})");
        let text = format!("n; repeat n - 1 {{ a b }}; {rules}");
        for shape in [Shape::Random, Shape::Max, Shape::Path] {
            assert_eq!(full(&text, shape)[0], 5000, "{order}, {shape:?}");
        }
    }
}

/// The first number of the input at each ramp's first step, at its tenth, and at its last.
fn ramp_ends(text: &str) -> Vec<(&'static str, [i128; 3])> {
    let format = format(text);
    let mut ends = Vec::new();
    for ramp in format.ramps() {
        let first_number = |step| numbers(&generate(&format, &ramp.request(step)))[0];
        ends.push((ramp.shape.name(), [1, 10, ramp.last_step].map(first_number)));
    }
    ends
}

#[test]
fn a_ramp_grows_counts_or_else_values_up_to_their_bounds() {
    let list = ramp_ends("n; a[n]; 1 <= n <= 500; 1 <= a <= 10^6");
    let (values, counts) = list.split_last().unwrap();
    assert_eq!(*values, ("max", [1, 1, 1]));
    assert!(
        counts
            .iter()
            .all(|it| it.1 == [1, 10, 500] && it.0 != "path")
    );
    assert_eq!(counts[0].0, "random");

    let number = ramp_ends("n; 1 <= n <= 10^18");
    assert_eq!(number[0], ("max", [1, 10, 10_i128.pow(18)]));
    let tree = ramp_ends("n; p[n - 1 as i]; 2 <= n <= 300; 1 <= p <= i");
    assert!(tree.contains(&("path", [2, 11, 300])));
    let two = format("n m; a[n]; b[m]; 1 <= n, m <= 401; 0 <= a, b <= 9");
    let mut largest = two.ramps().into_iter().map(|it| it.request(it.last_step));
    assert!(largest.any(|it| numbers(&generate(&two, &it))[..2] == [401, 201]));
    // One long test and many short ones are both as large as this gets.
    let tests = ramp_ends("t; repeat t { n; a[n] }; 1 <= t, n <= 400; 0 <= a <= 9; sum(n) <= 400");
    assert!(
        [1, 400]
            .iter()
            .all(|&t| tests.iter().any(|it| it.1[2] == t))
    );
}
