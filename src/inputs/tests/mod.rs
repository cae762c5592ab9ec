//! Tests of the whole language, and the specs that they share.

mod generating;
mod mistakes;
mod proposing;
mod shrinking;
mod validating;

use proptest::prelude::*;

use super::{Format, Request, Spec};
use crate::model::Shape;

const EVERYTHING: &str = "t
repeat t {
  n q
  a[n]                  # n values on one line
  s
  repeat n - 1 {
    u v
  }
  repeat q {
    either { 1 l r x } or { 2 l r }
  }
}

1 <= t <= 10^4
1 <= n, q <= 2*10^5
-10^9 <= a, x <= 10^9   # every element of a
1 <= l <= r <= n
s in [a-z]{n}
tree(n, u, v)           # vertices count from 1
sum(n), sum(q) <= 2*10^5

[small]
n <= 100
";

/// Between them, these use every part of the language, and constraints that bear on each other.
const SPECS: [&str; 24] = [
    EVERYTHING,
    "n; a[n]; 1 <= n <= 10^5; 1 <= a <= 10^9",
    "n; p[n]; 1 <= n <= 10^5; permutation(p)",
    "n; p[n as i]; 2 <= n <= 1000; permutation(p) from 0; p != i - 1",
    "n k; a[n]; 1 <= k <= n <= 1000; 0 <= a <= 1200; distinct(a); sorted(a)",
    "n; a[n]; 0 <= n <= 50; 1 <= a <= 40; distinct(a)",
    "n m; repeat m { u v w }; 2 <= n <= 500; 0 <= m <= 10^4; 1 <= w <= 9; connected(n, u, v); simple(n, u, v)",
    "n m; repeat m { u v }; 1 <= n <= 60; 0 <= m <= 2000; simple(n, u, v) from 0; u < v",
    "n m; repeat m { u v }; 1 <= n, m <= 10^5; 1 <= u, v <= n; u != v",
    "n; p[n - 1 as i]; 2 <= n <= 10^5; 1 <= p <= i",
    "h w; repeat h { row }; 1 <= h, w <= 10^5; h * w <= 10^5; row in [.#]{w}",
    "h w k; repeat k { x y }; 1 <= h, w <= 30; 0 <= k <= 900; 1 <= x <= h; 1 <= y <= w; distinct(x, y)",
    "n total; a[n]; 2 <= n <= 100; 1 <= a <= 30; 1 <= total <= 3000; sum(a) = total",
    "n q; repeat q { l r }; 1 <= n <= 100; 0 <= q <= 100; 1 <= l; l < r; r <= n",
    "repeat until end { a b }; 0 <= a, b <= 10^15; count(a) <= 40",
    "repeat until 0 0 { n m; a[n] }; 0 <= n, m <= 2; 1 <= a <= 5",
    "n; repeat n { x y }; 1 <= n <= 99; decimals(x) <= 3; decimals(y) = 2; -1.5 <= x < y <= 100",
    "n; repeat n { name kind }; 1 <= n <= 200; name in [A-Z][a-z]{1,9}; kind in cat | dog | \"?\"; distinct(name)",
    "k; a[2^k]; 0 <= k <= 12; 0 <= a < 2^64",
    "n; repeat n as i { a[i] }; 1 <= n <= 100; n % 2 = 0; 0 <= a <= 99; a % 33 = 0",
    "t; repeat t { a b }; 1 <= t <= 1000; a, b in 0 | -{0,1}[1-9][0-9]{0,999}; sum(len(a) + len(b)) <= 5000",
    "n; repeat n { k a[k] }; \"\"; line; 1 <= n <= 100; 0 <= k <= n; sum(k) <= 300; 1 <= a <= n; distinct(a); line in [a-z ]{1,80}",
    "q; repeat q { either { \"add\" x } or { \"ask\" } }; 1 <= q <= 1000; 1 <= x <= 9; 1 <= count(x) <= 10",
    "x y r; 1 <= r <= 1000; -1000 <= x, y <= 1000; x^2 + y^2 <= r^2; abs(x - y) >= 1",
];

fn spec(text: &str) -> crate::model::Result<Spec> {
    Spec::parse("input.spec".to_owned(), text.to_owned())
}

#[track_caller]
fn format(text: &str) -> Format {
    match spec(text).and_then(|spec| spec.format(&[])) {
        Ok(format) => format,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn generate(format: &Format, request: &Request) -> String {
    match format.generate_bytes(request) {
        Ok(input) => String::from_utf8(input).unwrap(),
        Err(error) => panic!("{error}"),
    }
}

fn numbers(text: &str) -> Vec<i128> {
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

fn sized(seed: u64, shape: Shape, size: i128) -> Request {
    Request {
        size,
        ..Request::new(seed, shape)
    }
}

fn config(thorough: u32) -> ProptestConfig {
    ProptestConfig {
        cases: crate::samples(thorough),
        ..crate::seeded()
    }
}

/// A spec that is put together at random. Most have a mistake, or allow no input.
fn any_spec() -> impl Strategy<Value = String> {
    #[rustfmt::skip]
    let layouts = prop::sample::select(vec![
        "n m; a[n]; repeat m { u v }", "n m; repeat n as i { a u; v }", "n; repeat n { m; repeat m { u v a } }",
        "n m; repeat m { either { 1 u v } or { 2 a } }", "n; repeat until 0 { m a[m]; u v }",
        "n m; repeat until end { u v a }", "n m; a[n * m as i]; u v",
    ]);
    let value = "(n|m|a|u|v|0|1|2|5|9)";
    let side =
        format!("({value}|{value}|{value} [-+*/%^] {value}|sum\\([nmauv]\\)|count\\([au]\\))");
    let structure = "((distinct|sorted|permutation)\\([au]\\)|distinct\\(u, v\\)|(tree|simple|connected)\\(n, u, v\\))";
    let constraint = format!("([nmauv] (<|<=|=|!=|>=) {side}|{side} <= {side}|{structure})");
    let constraint = prop::string::string_regex(&constraint).unwrap();
    (layouts, 0..2, prop::collection::vec(constraint, 0..4)).prop_map(|(layout, low, more)| {
        format!(
            "{layout}\n{low} <= n, m <= 9\n-{low} <= a, u, v <= 12\n{}",
            more.join("\n")
        )
    })
}
