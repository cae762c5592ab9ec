//! Files as people save them, what counts as a difference, and the hints.

use crate::harness::*;

/// Judges each `(output, expected)` pair.
fn compare(flags: &str, pairs: &[(&str, &str)]) -> Outcome {
    let repo = Repo::new();
    repo.write("runner.toml", "normalize = false")
        .write("cat.c", CAT_C);
    for (n, (output, expected)) in pairs.iter().enumerate() {
        repo.case(&format!("tests/{n}"), output, expected);
    }
    repo.judge(&format!("test cat.c {flags}"))
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn saved_forms_grade_as_the_clean_file() {
    let repo = Repo::new();
    repo.write("runner.toml", "\u{feff}compare = \"exact\"\r\n")
        .write("problems/cat.c", CAT_C);
    repo.case("cases/cat/1", "\u{feff}é\r\n2\r\n", "é\n2\n")
        .case("cases/cat/2", "é\n2\n", utf16("\u{feff}é\r\n2\r\n"));
    repo.case("cases/cat/3", utf16("\u{feff}1 2\r\n"), "1 2\n")
        .write("cases/cat/4.IN", "4\n")
        .write("cases/cat/4.Ans", "4\r\n");
    repo.write("cases/cat/5.in.txt", "5\n")
        .write("cases/cat/5.out.txt", "5\n");
    repo.judge("").exits(0).has_verdicts("AC AC AC AC AC");
    assert_eq!(repo.read("cases/cat/1.in"), "\u{feff}é\r\n2\r\n");
    repo.write(
        "runner.toml",
        utf16("\u{feff}compare = 'exact'\nnormalize = false"),
    )
    .judge("")
    .has_verdicts("WA WA WA WA AC");
    repo.write("runner.toml", "")
        .write("cases/cat/1.in", b"\xff\xfe\x00\xd8")
        .judge("cat/1")
        .exits(2)
        .has_verdicts("JE")
        .says("normalize = false");
}

#[test]
fn each_mode_forgives_only_what_it_says() {
    let pairs = [
        ("1 2\n", "1 2\n"),
        ("1 2 \r\n\n", "1 2"),
        ("1\n2\n", "1 2\n"),
        (" 1  2\n", "1 2\n"),
        ("1\n\n2", "1\n2"),
        ("12\n", "1 2\n"),
        ("", "0"),
    ];
    compare("", &pairs).has_verdicts("AC AC WA WA WA WA WA");
    compare("--compare tokens", &pairs).has_verdicts("AC AC AC AC AC WA WA");
    compare("--compare exact", &pairs)
        .has_verdicts("AC WA WA WA WA WA WA")
        .says(r"1 2·\r");
    compare("--ignore-case", &[("Yes", "YES"), ("Yes", "YE")]).has_verdicts("AC WA");
}

#[test]
fn a_tolerance_applies_to_numbers_only() {
    let pairs = [
        ("nan", "1.5"),
        ("2", "2.0"),
        ("-0.0", "0"),
        ("123456789012345679", "123456789012345678"),
        ("1.0000009", "1"),
        ("1.000002", "1"),
    ];
    compare("--float-tolerance 1e-6", &pairs).has_verdicts("WA AC AC WA AC WA");
}

#[test]
fn hints_appear_only_with_evidence() {
    let expectations = [
        (
            "1\n2\n",
            "1 2\n",
            Some("only whitespace differs; `compare = \"tokens\"`"),
        ),
        ("yes\n", "YES\n", Some("`ignore_case = true`")),
        (
            "0.3333333\n",
            "0.333333333\n",
            Some("`float_tolerance = 1e-6`"),
        ),
        ("1410065408\n", "10000000000\n", Some("2^32")),
        ("-3\n", "1000000004\n", Some("modulus 1000000007")),
        ("998244354\n", "1\n", Some("modulus 998244353")),
        ("1\n", "1\n2\n", Some("ends early")),
        ("1\n2\n", "1\n", Some("extra lines")),
        ("411\n", "412\n", None),
        ("41", "412\n", None),
        ("1000000001\n", "1000000000\n", None),
        ("yes\n5\n", "YES\n6\n", None),
    ];
    let outcome = compare(
        "",
        &expectations.map(|(output, expected, _)| (output, expected)),
    );
    for (case, (output, _, hint)) in outcome.cases().zip(expectations) {
        assert_eq!(case["verdict"], "WA");
        assert_eq!(
            case["hint"].is_string(),
            hint.is_some(),
            "{output:?}: {case}"
        );
        assert!(
            hint.is_none_or(|hint| case["hint"].as_str().unwrap().contains(hint)),
            "{output:?}: {case}"
        );
    }
}

#[test]
fn odd_bytes_are_compared_as_bytes_and_shown_as_escapes() {
    let repo = Repo::new();
    repo.write("cat.c", CAT_C)
        .case("t/1", b"a\xff\0\x1b[2J", b"a\xff\0\x1b[2J")
        .case("t/2\x1b[2J", b"a\xff\0\x1b[2J", b"a\xfe\0\x1b[2J");
    repo.judge("test cat.c t")
        .has_verdicts("AC WA")
        .says(r"got a\xff\x00\x1b[2J")
        .never_says("\x1b")
        .never_says("\0");
}

#[test]
fn other_judges_layouts_are_read_in_place() {
    let layouts = [
        ("in/a.txt", "out/a.txt"),
        ("input/input00.txt", "output/output00.txt"),
        ("test_in/a", "test_out/a"),
        ("I.1", "O.1"),
        ("01", "01.a"),
        ("in1.txt", "ans1.txt"),
        ("in/a.in", "out/a.out"),
    ];
    for (input, answer) in layouts {
        let repo = Repo::new();
        repo.write("sum.c", SUM_C)
            .write(&format!("t/{input}"), "1 2")
            .write(&format!("t/{answer}"), "3");
        repo.judge("test sum.c t").exits(0).has_verdicts("AC");
        repo.case("t/9", "1 1", "2")
            .run("test sum.c t")
            .exits(2)
            .says("ambiguous");
    }
}

#[test]
fn a_file_that_is_named_as_in_another_layout_is_not_left_out_in_silence() {
    let repo = Repo::with_sum();
    repo.write("cases/sum/README.txt", "notes")
        .write("cases/sum/7", b"\x7fELF")
        .run("")
        .exits(0)
        .never_says("warning");
    repo.write("cases/sum/in3.txt", "1 1");
    for command in ["run", "test problems/sum.c cases/sum"] {
        repo.judge(command)
            .exits(0)
            .has_verdicts("AC AC")
            .says("cases/sum/in3.txt is named unlike the other cases");
    }
}

#[test]
fn a_file_with_only_carriage_returns_has_lines() {
    Repo::new()
        .write("cat.c", CAT_C)
        .case("t/1", "1\r2\r", "1\n2\n")
        .case("t/2", "1\n2\n", "1\r2\r")
        .run("test cat.c t --compare exact")
        .exits(0);
}

/// `text` in each encoding that is not read.
fn unread_forms(text: &str) -> Vec<Vec<u8>> {
    let mut forms = vec![
        utf16(text),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for text in [text.to_owned(), format!("\u{feff}{text}")] {
        for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
            forms.push(text.chars().map(u32::from).flat_map(to_bytes).collect());
        }
    }
    forms
}

/// Runs the command that ends each case's hint.
fn follow_hints(repo: &Repo, outcome: &Outcome) {
    for case in outcome.cases() {
        let hint = case["hint"].as_str().unwrap();
        let (_, command) = hint.split_once(" with: ").expect(hint);
        assert!(outcome.text().contains(command), "{}", outcome.text());
        let status = repo.program("sh").args(["-c", command]).status().unwrap();
        assert!(status.success(), "{command}");
    }
}

#[test]
fn the_hinted_command_converts_a_file_in_an_unread_encoding() {
    if !has("iconv") {
        return;
    }
    for text in ["1 2\r\n", "é😀 1\n", "一一一\n"] {
        let repo = Repo::new();
        repo.write("cat.c", CAT_C);
        let forms = unread_forms(text);
        for (n, form) in forms.iter().enumerate() {
            repo.case(&format!("-t/it's $in {n}"), form, text).case(
                &format!("-t/out\t{n}"),
                text,
                form,
            );
        }
        repo.case("-t/both", &forms[0], &forms[3])
            .write("-t/both.in.utf8", "mine");
        let outcome = repo.judge("test cat.c ./-t -v").exits(1);
        follow_hints(&repo, &outcome);
        outcome.says("it's $in 0.in holds NUL bytes");
        repo.judge("test cat.c ./-t --compare exact").exits(0);
        assert_eq!(repo.read("-t/both.in"), text);
        assert_eq!(repo.read("-t/both.in.utf8"), "mine");
    }
}

#[test]
fn only_a_misread_file_gets_the_conversion_hint() {
    let repo = Repo::new();
    repo.write("sum.c", SUM_C)
        .case("t/1", utf16("1 2\n"), "3\n")
        .case("t/2", utf16("\u{feff}1 2\n"), "4\n");
    let outcome = repo.judge("test sum.c t").has_verdicts("RE WA");
    assert!(outcome.case(1)["hint"].is_null());
    outcome.says("iconv -f UTF-16LE -t UTF-8 t/1.in > t/1.in.utf8 && mv t/1.in.utf8 t/1.in");
    repo.write("runner.toml", "normalize = false")
        .judge("test sum.c t")
        .has_verdicts("RE RE")
        .never_says("NUL");
}

#[test]
fn a_file_in_an_unread_encoding_gives_no_pass() {
    let repo = Repo::new();
    repo.script("no.sh", "echo NO").script("lax.sh", "exit 0");
    for (n, form) in unread_forms("1 2\n").iter().enumerate() {
        repo.case(&format!("inputs/{n}"), form, "NO\n")
            .case(&format!("answers/{n}"), "1\n", form);
    }
    for cases in ["inputs", "answers --checker lax.sh"] {
        repo.judge(&format!("test no.sh {cases}"))
            .exits(2)
            .has_verdicts("JE JE JE JE JE JE")
            .says("iconv -f UTF-16LE");
    }
    repo.case("other/1", utf16("一一一\n"), "NO\n")
        .case("other/2", "a\0b\0c\n", "NO\n")
        .judge("test no.sh other")
        .has_verdicts("JE AC");
    repo.write("runner.toml", "normalize = false")
        .judge("test no.sh inputs")
        .exits(0);
}
