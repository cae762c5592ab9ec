use proptest::prelude::*;

use super::{Mistake, mutations};
use crate::syntax::Syntax;

/// The mutants that make this mistake, in alphabetical order.
fn mutants(syntax: Syntax, mistake: Mistake, source: &str) -> Vec<String> {
    let mut all = mutations(source.as_bytes(), syntax);
    all.retain(|mutation| mutation.mistake == mistake);
    let apply =
        |mutation: &super::Mutation| String::from_utf8(mutation.apply(source.as_bytes())).unwrap();
    let mut mutants: Vec<String> = all.iter().map(apply).collect();
    mutants.sort();
    mutants
}

#[test]
fn each_mistake_is_made_in_each_language() {
    use Mistake::*;
    use Syntax::*;
    let table: &[(Syntax, Mistake, &str, &[&str])] = &[
        (
            C,
            Comparison,
            "map<int, vector<int>> m; x = a < b;",
            &["map<int, vector<int>> m; x = a <= b;"],
        ),
        (
            C,
            Comparison,
            "x = a < b && c >= d;",
            &["x = a < b && c > d;", "x = a <= b && c >= d;"],
        ),
        (
            C,
            Bound,
            "for (i = 0; i != n - 1;) return -1;",
            &[
                "for (i = 0; i != n;) return -1;",
                "for (i = 1; i != n - 1;) return -1;",
            ],
        ),
        (
            C,
            NarrowType,
            "typedef long long int ll;",
            &["typedef int ll;"],
        ),
        (C, Bound, "for (; i < n;)", &["for (; i < n - 1;)"]),
        (
            C,
            Bound,
            "rep(i, 0, n)",
            &["rep(i, 0, n - 1)", "rep(i, 1, n)"],
        ),
        (
            Python,
            Bound,
            "a, b = 0, n\nwhile b > a:",
            &[
                "a, b = 0 + 1, n\nwhile b > a:",
                "a, b = 0, n - 1\nwhile b > a:",
            ],
        ),
        (C, NarrowType, "x = 1LL * a * b;", &["x = 1 * a * b;"]),
        (
            C,
            SmallConstant,
            "int a[200'005], mod = 1e9 + 7;",
            &["int a[100002], mod = 1e9 + 7;"],
        ),
        (C, SmallConstant, "inf = 4e18;", &["inf = 1000000000;"]),
        (
            C,
            NoModulus,
            "{ s = (s + x) % M; t %= M; u = v % 2; }",
            &[
                "{ s = (s + x) % M; ; u = v % 2; }",
                "{ s = (s + x); t %= M; u = v % 2; }",
            ],
        ),
        (C, Opposite, "x = std::min(a, b);", &["x = std::max(a, b);"]),
        (
            C,
            NoSpecialCase,
            "if (f(n) == 1) return;",
            &["if (0) return;"],
        ),
        (
            C,
            NoReset,
            "{ int k = 0; g[v].clear(); }",
            &["{ int k = 0; ; }"],
        ),
        (
            Rust,
            Bound,
            "for i in 0..n {}",
            &["for i in 0..=n {}", "for i in 1..n {}"],
        ),
        (
            Rust,
            NarrowType,
            "fn f<'a>(x: &'a i64) -> i64",
            &[
                "fn f<'a>(x: &'a i32) -> i32",
                "fn f<'a>(x: &'a i32) -> i64",
                "fn f<'a>(x: &'a i64) -> i32",
            ],
        ),
        (Rust, NoSpecialCase, "if v[0] == 1 { }", &["if false { }"]),
        (Python, Bound, "range(n)", &["range(1, n)", "range(n - 1)"]),
        (
            Python,
            NoSpecialCase,
            "if a[1:]:\n  x = 1 if y else 2\n",
            &[
                "if False:\n  x = 1 if y else 2\n",
                "if a[1:]:\n  x = 1 if False else 2\n",
            ],
        ),
        (
            C,
            NoSpecialCase,
            "x += f(a) <= 0 ? 1 : 2;",
            &["x += 0 ? 1 : 2;"],
        ),
        (C, NoSpecialCase, "while (a) f();", &[]),
        (
            C,
            NoClause,
            "while (a && (b || c) && !d) auto&& e = f;",
            &[
                "while ((b || c) && !d) auto&& e = f;",
                "while (a && !d) auto&& e = f;",
                "while (a && (b || c)) auto&& e = f;",
            ],
        ),
        (
            Rust,
            NoClause,
            "if a || b { c && d }",
            &["if a { c && d }", "if b { c && d }"],
        ),
        (Python, NoClause, "if a or b: c", &["if a: c", "if b: c"]),
        (
            C,
            NoStep,
            "{ std::sort(a, b); if (c) break; }",
            &["{ ; if (c) break; }", "{ std::sort(a, b); if (c) ; }"],
        ),
        (Python, NoStep, "a.sort()\n", &["pass\n"]),
        (Python, Index, "a = [0] * b[1]", &["a = [0] * b[0]"]),
        (
            Python,
            NoReset,
            "for t in u:\n  seen = []\n",
            &["for t in u:\n  pass\n"],
        ),
        (
            Python,
            NoModulus,
            "print('%d' % (x % m))",
            &["print('%d' % (x))"],
        ),
        (C, Comparison, "it's\na < b", &["it's\na <= b"]),
        (Java, NarrowType, "long sum;", &["int sum;"]),
        (Java, Opposite, "Math.max(a, b)", &["Math.min(a, b)"]),
    ];
    for (syntax, mistake, source, expected) in table {
        assert_eq!(mutants(*syntax, *mistake, source), *expected, "{source}");
    }
}

#[test]
fn comments_texts_checks_and_unused_functions_are_left_alone() {
    let sources = [
        (
            Syntax::C,
            "#include <a>\n// a < b\n/* c > d */ puts(\"e < \\\" < f\"); R\"x(\" <)x\"; '<';",
        ),
        (
            Syntax::C,
            "int unused(int a) { return a < 1; } int main() { assert(n <= 1000); }",
        ),
        (Syntax::Rust, "r#\"\" a < b\"#; '<'; '\\'';"),
        (Syntax::Rust, "#[cfg(test)] mod tests { fn f() { a < b; } }"),
        (Syntax::Python, "\"\"\" ' a < b\n\"\"\" # c < d\n"),
    ];
    for (syntax, source) in sources {
        assert_eq!(mutations(source.as_bytes(), syntax), [], "{source}");
    }
}

#[test]
fn the_edits_of_deeply_nested_code_are_not_as_long_as_the_code() {
    for opening in ["if (\n", "x % (\n"] {
        let source = opening.repeat(5000) + "1" + &")".repeat(5000);
        let all = mutations(source.as_bytes(), Syntax::C);
        let excerpts = all.iter().map(|one| one.excerpts(source.as_bytes()));
        let longest = excerpts.map(|(before, _)| before.len()).max();
        assert!(longest.is_some_and(|bytes| bytes < 2000), "{opening}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: crate::samples(500), ..crate::seeded() })]

    #[test]
    fn a_mutant_of_any_text_differs_and_keeps_its_lines(
        source in r##"(if|else|while|&&|or|break|\?|for|rep|range|long|i64|min|clear|define|operator|x|R|r|1|0|1e|1000|\.\.|%=|[-+<>=%;:,.#/*'"\\(){}\[\]é \n ]){0,30}"##,
        syntax in prop::sample::select(&[Syntax::C, Syntax::Rust, Syntax::Python, Syntax::Java][..]),
    ) {
        let lines = |bytes: &[u8]| bytes.split(|&byte| byte == b'\n').count();
        for mutation in mutations(source.as_bytes(), syntax) {
            let mutant = mutation.apply(source.as_bytes());
            prop_assert_ne!(&mutant, source.as_bytes());
            prop_assert_eq!(lines(&mutant), lines(source.as_bytes()));
            let (before, after) = mutation.excerpts(source.as_bytes());
            let above = source.split_inclusive('\n').take(mutation.line - 1);
            let (above, rest) = source.as_bytes().split_at(above.map(str::len).sum());
            let below = rest.strip_prefix(before).unwrap();
            prop_assert_eq!([above, &after, below].concat(), mutant);
        }
    }
}
