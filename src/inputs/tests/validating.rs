use std::io::Read;

use super::*;

#[track_caller]
fn assert_objections(spec: &str, cases: &[(&str, &str)]) {
    let format = format(spec);
    for (input, expected) in cases {
        let objection = format
            .validate_bytes(input.as_bytes())
            .err()
            .unwrap_or_default();
        assert_eq!(objection, *expected, "{input:?}");
    }
}

#[test]
#[rustfmt::skip]
fn an_objection_gives_the_place_the_variable_and_the_constraint() {
    assert_objections("n\na[n]\n0 <= n <= 3\n-5 <= a < n", &[
        ("2\n-5 1\n", ""),
        ("0\n\n", ""),
        ("4\n", "line 1, column 1: n = 4 breaks `0 <= n <= 3` (input.spec:3)"),
        ("2\n-5 2\n", "line 2, column 4: a = 2, n = 2 breaks `-5 <= a < n` (input.spec:4)"),
        ("2\n1\n", "line 2, column 2: expected a space and the integer a, found the end of the line"),
        ("1\n0 0\n", "line 2, column 2: expected the end of the line after a, found ` 0`"),
        ("1\n0 \n", "line 2, column 2: expected the end of the line after a, found a space"),
        ("1\n0", "line 2, column 2: expected the end of the line after a, found the end of the file"),
        ("1\n0\n\n", "line 3, column 1: expected the end of the file, found an empty line"),
        ("1\r\n0\r\n", "line 1, column 2: expected the end of the line after n, found `\\r`"),
        ("2\n0  0\n", "line 2, column 3: expected the integer a, found ` 0`"),
        ("", "line 1, column 1: expected the integer n, found the end of the file"),
    ]);
}

#[test]
fn a_number_has_one_spelling() {
    let accepts = |spec: &str, word: &str| {
        format(spec)
            .validate_bytes(format!("{word}\n").as_bytes())
            .is_ok()
    };
    let huge = format!("1{}", "0".repeat(36));
    let integer = "x; -10^36 <= x <= 10^36";
    for word in [
        "0",
        "-7",
        "18446744073709551616",
        &huge,
        &format!("-{huge}"),
    ] {
        assert!(accepts(integer, word), "{word}");
    }
    for word in [
        "00",
        "07",
        "-0",
        "+7",
        "7.0",
        "1e3",
        "-",
        "7a",
        "٣",
        &format!("{huge}0"),
        &"9".repeat(200),
    ] {
        assert!(!accepts(integer, word), "{word}");
    }
    // 2^64 + 5 must not wrap round to 5.
    assert!(!accepts("x; 0 <= x <= 9", "18446744073709551621"));

    let loose = "x; decimals(x) <= 2; -1 <= x < 1.5";
    let exact = "x; decimals(x) = 2; -1 <= x < 1.5";
    for (word, is_loose, is_exact) in [
        ("1.49", true, true),
        ("-1.00", true, true),
        ("1", true, false),
        ("-0.5", true, false),
        ("1.50", false, false),
        ("0.125", false, false),
        ("1.", false, false),
        (".5", false, false),
        ("-0.00", false, false),
        ("01.00", false, false),
    ] {
        assert_eq!(
            [accepts(loose, word), accepts(exact, word)],
            [is_loose, is_exact],
            "{word}"
        );
    }
}

#[test]
#[rustfmt::skip]
fn structures_and_sums_say_how_they_are_broken() {
    assert_objections("n\nrepeat n - 1 { u v }\n1 <= n <= 9\ntree(n, u, v)", &[
        ("3\n2 1\n2 3\n", ""),
        ("3\n2 1\n1 2\n", "line 3, column 1: u = 1, v = 2 breaks `tree(n, u, v)` (input.spec:4): the edge closes a cycle"),
        ("3\n2 0\n", "line 2, column 3: v = 0 breaks `tree(n, u, v)` (input.spec:4)"),
    ]);
    assert_objections("n m; repeat m { u v }; 1 <= n, m <= 9; connected(n, u, v) from 0; simple(n, u, v) from 0", &[
        ("3 1\n0 1\n", "line 2, column 3: n = 3 breaks `connected(n, u, v) from 0` (input.spec:1): no path leads from vertex 0 to 2"),
        ("2 2\n0 1\n1 0\n", "line 3, column 1: u = 1, v = 0 breaks `simple(n, u, v) from 0` (input.spec:1): it has come before"),
        ("2 1\n1 1\n", "line 2, column 1: u = 1, v = 1 breaks `simple(n, u, v) from 0` (input.spec:1): the edge is a loop"),
    ]);
    assert_objections("t; repeat t { n; a[n] }; 1 <= t, n, a <= 9; sum(n) <= 4; distinct(a); sorted(a)", &[
        ("2\n2\n1 2\n2\n1 2\n", ""),
        ("1\n2\n2 1\n", "line 3, column 3: a = 1 breaks `sorted(a)` (input.spec:1): it is less than the one before"),
        ("1\n2\n2 2\n", "line 3, column 3: a = 2 breaks `distinct(a)` (input.spec:1): it has come before"),
        ("2\n2\n1 2\n3\n1 2 3\n", "line 5, column 5: sum(n) = 5 breaks `sum(n) <= 4` (input.spec:1)"),
    ]);
    // A sum starts anew wherever its limit is read.
    assert_objections("t; repeat t { k; a[2] }; 1 <= t, k, a <= 9; sum(a) = k", &[
        ("2\n3\n1 2\n4\n2 2\n", ""),
        ("1\n3\n1 1\n", "line 3, column 3: sum(a) = 2, k = 3 breaks `sum(a) = k` (input.spec:1)"),
    ]);
}

#[test]
#[rustfmt::skip]
fn texts_alternatives_and_open_repeats_are_read() {
    assert_objections("n; s c; 1 <= n <= 9; s in [a-z#]{n}; c in red | green", &[
        ("3\na#c green\n", ""),
        ("3\naBc red\n", "line 2, column 2: s = `aBc`, n = 3 breaks `s in [a-z#]{n}` (input.spec:1)"),
        ("3\nabcd red\n", "line 2, column 4: s = `abcd`, n = 3 breaks `s in [a-z#]{n}` (input.spec:1)"),
        ("1\na gree\n", "line 2, column 7: c = `gree` breaks `c in red | green` (input.spec:1)"),
    ]);
    assert_objections("repeat until 0 { either { 1 x } or { 10 } }; 0 <= x <= 9", &[
        ("10\n1 0\n0\n", ""),
        ("11\n", "line 1, column 1: expected `1` or `10`, found `11`"),
        ("10\n", "line 2, column 1: expected `1` or `10`, found the end of the file"),
    ]);
    // The chain bounds `l` even where there is no `r`.
    assert_objections("n; either { 1 l } or { 2 l r }; 1 <= l <= r <= n <= 9", &[
        ("3\n1 4\n", "line 2, column 3: l = 4, n = 3 breaks `1 <= l <= r <= n <= 9` (input.spec:1)"),
    ]);
}

#[test]
fn a_chain_bounds_a_size_unless_that_has_a_bound_of_its_own() {
    let refusal = "line 1, column 1: n = 0 breaks `1 <= a <= n <= 9` (input.spec:1)";
    assert_objections("n; a[n]; 1 <= a <= n <= 9", &[("0\n\n", refusal)]);
    let narrowed = spec("n; a[n]; 1 <= a <= n <= 9").unwrap();
    let narrowed = narrowed.with_constraints("", "n = 0").unwrap();
    assert!(narrowed.format(&[]).is_err());
    let tree = "n; repeat n - 1 { u v }; 1 <= n <= 9; 1 <= u < v <= n";
    assert_objections(tree, &[("1\n", "")]);
    let queries = "n q; repeat q { l r }; 0 <= n, q <= 9; 0 <= l < r <= n";
    assert_objections(queries, &[("0 0\n", "")]);
    assert_eq!(generate(&format(tree), &Request::new(1, Shape::Min)), "1\n");
}

#[test]
fn a_group_adds_its_constraints() {
    let spec = spec("n; 1 <= n <= 100\n[small]\nn <= 10\n[even]\nn % 2 = 0").unwrap();
    let accepts = |groups: &[usize], n: u32| {
        let format = spec.format(groups).unwrap();
        format.validate_bytes(format!("{n}\n").as_bytes()).is_ok()
    };
    assert_eq!(
        [accepts(&[], 11), accepts(&[0], 11), accepts(&[1], 12)],
        [true, false, true]
    );
    assert_eq!(
        [
            accepts(&[0, 1], 12),
            accepts(&[0, 1], 9),
            accepts(&[0, 1], 8)
        ],
        [false, false, true]
    );
}

#[test]
fn an_input_that_only_claims_to_be_large_is_refused_at_once() {
    let vast = "1000000000000000000";
    for (spec, input) in [
        (
            "n; repeat n - 1 { u v }; 1 <= n <= 10^18; tree(n, u, v)",
            format!("{vast}\n1 2\n"),
        ),
        (
            "n; p[n]; 1 <= n <= 10^18; permutation(p)",
            format!("{vast}\n1\n"),
        ),
        ("n; s; 1 <= n <= 10^18; s in [a]{n}", format!("{vast}\na\n")),
        (
            "n m; 0 <= n, m <= 10^18; n^m <= 5",
            format!("{vast} {vast}\n"),
        ),
    ] {
        assert!(
            format(spec).validate_bytes(input.as_bytes()).is_err(),
            "{spec}"
        );
    }
}

/// Hands over its bytes a few at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = self.1.min(buffer.len());
        self.0.read(&mut buffer[..length])
    }
}

/// A validator for one spec that shares nothing with ours.
fn is_sorted_list_with_ranges(input: &str) -> Option<()> {
    let mut lines = input.strip_suffix('\n')?.split('\n');
    let mut line = |count: i64| {
        let words = lines.next()?.split(' ');
        let number = |word: &str| word.parse::<i64>().ok().filter(|it| it.to_string() == word);
        let numbers: Vec<i64> = words.map(number).collect::<Option<_>>()?;
        (numbers.len() as i64 == count).then_some(numbers)
    };
    let [n, q] = line(2)?[..] else { return None };
    ((1..=6).contains(&n) && (0..=3).contains(&q)).then_some(())?;
    let a = line(n)?;
    (a.is_sorted() && a.iter().all(|a| a.abs() <= 20) && a.iter().sum::<i64>() <= 30)
        .then_some(())?;
    for _ in 0..q {
        let [l, r] = line(2)?[..] else { return None };
        (1 <= l && l < r && r <= n).then_some(())?;
    }
    lines.next().is_none().then_some(())
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn it_agrees_with_a_validator_written_by_hand(seed: u64, edits in prop::collection::vec((any::<prop::sample::Index>(), "[0-9 \n-]?", 0..2usize), 0..3)) {
        let format = format("n q; a[n]; repeat q { l r }; 1 <= n <= 6; 0 <= q <= 3; -20 <= a <= 20; sorted(a); sum(a) <= 30; 1 <= l < r <= n");
        let mut input = generate(&format, &Request::new(seed, Shape::Mixed));
        for (place, new, removed) in edits {
            let at = place.index(input.len());
            input.replace_range(at..at + removed, &new);
        }
        let is_valid = is_sorted_list_with_ranges(&input).is_some();
        prop_assert_eq!(format.validate_bytes(input.as_bytes()).is_ok(), is_valid, "{:?}", input);
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn how_the_bytes_arrive_makes_no_difference(which in 0..SPECS.len(), seed: u64, step in 1..9usize, cut: prop::sample::Index, junk in "[ a0\n]?") {
        let format = format(SPECS[which]);
        let mut input = generate(&format, &sized(seed, Shape::Mixed, 5));
        input.insert_str(cut.index(input.len() + 1), &junk);
        let whole = format.validate_bytes(input.as_bytes()).err();
        let trickled = format.validate(&mut Trickle(input.as_bytes(), step)).unwrap().err();
        let place = |objection: Option<String>| objection.map(|it| it.split(':').next().unwrap().to_owned());
        prop_assert_eq!(place(whole), place(trickled));
    }
}
