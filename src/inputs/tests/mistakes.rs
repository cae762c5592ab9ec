use super::*;

/// The error of reading the spec, or else of drawing an input from it.
fn error_of(text: &str) -> String {
    let format = spec(text).and_then(|spec| spec.format(&[]));
    let input = format.and_then(|format| format.generate_bytes(&Request::new(1, Shape::Random)));
    input
        .err()
        .map(|error| error.to_string())
        .unwrap_or_default()
}

#[test]
#[rustfmt::skip]
fn a_mistake_is_named_with_its_line() {
    for (text, line, cause) in [
        ("", 1, "starts with the lines of the input"),
        ("n\n\n1 <= m <= 5", 3, "no line above has a `m`"),
        ("n\nk\n1 <= n <= 5", 2, "`k` needs a constraint"),
        ("n\n1 <= n", 1, "needs an upper bound"),
        ("n\nrepeat n {\nx\n1 <= n, x <= 5", 2, "no closing `}`"),
        ("n\n1 <= n <= 1,500", 2, "no comma in a number"),
        ("n l r\n1 <= l <= n, l <= r <= n", 2, "put `;` between constraints"),
        ("n m\n1 <= n <= 5, 1 <= m <= 5", 2, "put `;` between constraints"),
        ("n\n1 <= n <= 2n", 2, "write `2*n`"),
        ("n\n1 <= n <= 10⁹", 2, "a power as `10^9`"),
        ("n\n1 <= n <= 10^40", 2, "no value within"),
        ("n\na_1 ... a_n", 2, "write a list as `a[n]`"),
        ("n, m", 1, "with spaces between them"),
        ("n\na[n]\n1 <= a[i] <= 9", 3, "write `a` alone"),
        ("n\na[n]\nb[n]\n1 <= n, a, b <= 9\na <= b", 5, "leave this to a validator"),
        ("n\na[n]\nb[a]", 3, "has no single value here"),
        ("a[3]\nk\n1 <= a, k <= 9\nsum(a) <= k", 4, "comes before its terms"),
        ("n\n1 <= n <= 5\ndistinct(n)", 3, "takes a list"),
        ("a[3]\n1 <= a <= 5\ndistinkt(a)", 3, "did you mean `distinct`"),
        ("s\ns in [a-z]+", 2, "as in `[a-z]{1,10} | none`"),
        ("s\ns in [a-z]{1,5}[a-c]", 2, "unclear where"),
        ("a s\na in [x]\ns in a", 3, "just one word"),
        ("s\ns in red green", 2, "put `|` between"),
        ("s t\ns, t in [a ]{2}", 2, "must end its line"),
        ("s\ns in [a]{3}\n1 <= s", 3, "its length is `len(s)`"),
        ("x\ndecimals(x) <= 2\n0 <= x <= 1/2", 3, "write the number itself"),
        ("either { 1 x } or { 1 y }", 1, "of its own"),
        ("repeat until end { x }\ny", 2, "nothing can follow"),
        ("n\n1 <= n <= 5\nm", 3, "come before all constraints"),
        ("n\na[-1]", 2, "cannot be negative"),
        ("a b c d\na < b, c < d", 2, "put `;` between constraints"),
        ("a b c\na != b != c", 2, "compares two sides"),
        ("x\nx in [1, 100]", 2, "a range of numbers as"),
        ("x\nx in [1-100]", 2, "a range of numbers as"),
        ("x\nx in 1..100", 2, "just one word"),
        ("a b\na / b >= 0.5", 2, "rounds down"),
        ("n\nrepeat n - 1 { u v }\n0 <= u, v < n\ntree(n, u, v)", 4, "add `from 0`"),
        ("repeat until 0 {\nrepeat until 1 { x } }", 1, "which `until`"),
        ("n\nn", 2, "already a `n`"),
    ] {
        let error = error_of(text);
        assert!(error.contains(cause) && error.contains(&format!("input.spec:{line}:")) || text.is_empty() && error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
#[rustfmt::skip]
fn constraints_that_nothing_satisfies_are_listed() {
    for (text, lines) in [
        ("n\n5 <= n <= 1", &[2][..]),
        ("n\na[n]\n0 <= n <= 5\n1 <= a <= 0", &[4]),
        ("n\na[n]\n11 <= n <= 20\n1 <= a <= 10\ndistinct(a)", &[3, 4, 5]),
        ("t\nrepeat t { n }\n10 <= t <= 20\n5 <= n <= 9\nsum(n) <= 49", &[3, 4, 5]),
        ("n m\nrepeat m { u v }\n1 <= n <= 4\n7 <= m <= 9\nsimple(n, u, v)", &[3, 4, 5]),
        ("n\nrepeat n { u v }\n2 <= n <= 10^5\ntree(n, u, v)", &[4]),
        ("a b\n1 <= a, b <= 10^9\na < b\nb < a", &[3, 4]),
        ("a b\n1 <= a, b <= 99\n2*a = 2*b + 1", &[3]),
        ("a[100]\n0 <= a <= 8\na % 2 = 0\nsum(a) = 99", &[3, 4]),
        ("repeat until end { a }\n0 <= a <= 9\ncount(a) < 0", &[3]),
        ("n\n1 <= n <= 9\n[big]\nn >= 10", &[2, 4]),
    ] {
        let error = error_of(text);
        assert!(error.contains("no input"), "{text:?}: {error}");
        for line in lines {
            assert!(error.contains(&format!("(input.spec:{line})")), "{text:?}: {error}");
        }
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let many = |part: &str, count: usize| part.repeat(count);
    let names = Vec::from_iter((0..40).map(|number| format!("x{number}")));
    let (low, high) = (names[..20].join(", "), names[20..].join(", "));
    for (text, cause) in [
        (many("# a long comment\n", 5000), "64 KiB"),
        (
            many("repeat 1 {\n", 17) + "x" + &many("}", 17),
            "nested 16 deep",
        ),
        (format!("n; n <= {}1", many("(", 50)), "nested 16 deep"),
        (format!("n; n <= {}1", many("1 + ", 300)), "400 tokens"),
        (
            format!("n; 0 <= {}n{}", many("abs(", 14), many(")", 14)),
            "too long to compute",
        ),
        (many("1\n", 300), "200 parts"),
        (
            names.join(" ") + &many(&format!("\n{low} <= {high}"), 3),
            "1000 comparisons",
        ),
        (
            "a[10^9]; 1 <= a <= 9".to_owned(),
            "over the limit of 256 MiB",
        ),
        (
            "repeat 10^6 { a[10^6] }; 1 <= a <= 9".to_owned(),
            "over the limit of 256 MiB",
        ),
    ] {
        let error = error_of(&text);
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_statement_s_own_signs_read_as_the_plain_ones() {
    let plain = format("n k; a[n]; 1 <= n <= 2*10^5; -5 <= a <= 5; 0 <= k <= 1000; k != n");
    let pasted =
        format("n\u{a0}k\n\ta[n]\n1 ≤ n ≤ 2×10**5 # ≤\n−5 ≤ a ≤ 5\n1_000 ≥ k ≥ 0e3\nk ≠ n");
    let request = sized(1, Shape::Random, 50);
    assert_eq!(generate(&pasted, &request), generate(&plain, &request));
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn any_text_is_read_or_its_file_is_named(which in 0..SPECS.len(), edits in prop::collection::vec((any::<prop::sample::Index>(), r#"([-\[\]{}()"|^*,;.<=\\#\n é≤0-9a-z]|10\^| in |repeat |sum\(){0,3}"#, 0..4usize), 1..4)) {
        let mut letters: Vec<char> = SPECS[which].chars().collect();
        for (place, new, removed) in edits {
            let at = place.index(letters.len());
            letters.splice(at..letters.len().min(at + removed), new.chars());
        }
        if let Err(error) = spec(&String::from_iter(letters)) {
            prop_assert!(error.to_string().contains("input.spec"), "{}", error);
        }
    }
}
