//! Files as people save them, what counts as a difference, and the hints.

use crate::harness::*;

const NOT_UTF8: &str = "is not UTF-8 text; save it as UTF-8";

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

/// `text` in each encoding that is not decoded.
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

#[test]
fn a_failure_names_each_file_that_is_not_utf8() {
    for text in ["1 2\r\n", "é😀 1\n", "一一一\n"] {
        let repo = Repo::new();
        repo.write("cat.c", CAT_C);
        let forms = unread_forms(text);
        let mut files = Vec::new();
        for (n, form) in forms.iter().enumerate() {
            repo.case(&format!("t/a{n}"), form, text);
            files.push(format!("t/a{n}.in"));
        }
        for (n, form) in forms.iter().enumerate() {
            repo.case(&format!("t/b{n}"), text, form);
            files.push(format!("t/b{n}.out"));
        }
        let outcome = repo.judge("test cat.c t -v").exits(1);
        assert_eq!(outcome.cases().count(), files.len());
        for (case, file) in outcome.cases().zip(&files) {
            let hint = case["hint"].as_str().unwrap();
            assert!(hint.contains(&format!("{file} {NOT_UTF8}")), "{hint}");
            assert_eq!(hint.matches(NOT_UTF8).count(), 1, "{hint}");
        }
        for file in &files {
            repo.write(file, text);
        }
        repo.judge("test cat.c t --compare exact").exits(0);
        repo.case("both/1", &forms[0], &forms[3])
            .judge("test cat.c both")
            .says(&format!("both/1.in {NOT_UTF8}"))
            .says(&format!("both/1.out {NOT_UTF8}"));
    }
}

#[test]
fn only_a_file_that_is_not_text_is_said_to_need_saving() {
    let repo = Repo::new();
    // The search for invalid bytes ends in the middle of one of these characters.
    let long = format!("1 2\n\n{}", "一".repeat(400_000));
    repo.write("sum.c", SUM_C)
        .case("t/1", utf16("1 2\n"), "3\n")
        .case("t/2", utf16("\u{feff}1 2\n"), "4\n")
        .case("t/3", long, "4\n");
    let outcome = repo.judge("test sum.c t").has_verdicts("RE WA WA");
    assert!(outcome.case(1)["hint"].is_null());
    assert!(outcome.case(2)["hint"].is_null());
    outcome.says(&format!("t/1.in {NOT_UTF8}"));
    repo.write("runner.toml", "normalize = false")
        .judge("test sum.c t")
        .has_verdicts("RE RE WA")
        .never_says("UTF-8");
}

#[test]
fn a_validators_objection_names_a_file_that_is_not_utf8() {
    let repo = Repo::with_sum();
    repo.script("strict.sh", "exit 1")
        .write("runner.toml", "[problems.sum]\nvalidator = 'strict.sh'")
        .case("cases/sum/9", utf16("1 2\n"), "3\n")
        .run("verify")
        .says(&format!("cases/sum/9.in {NOT_UTF8}"));
}

#[test]
fn a_file_that_is_not_text_is_judged_as_the_bytes_that_it_holds() {
    let repo = Repo::new();
    repo.write("cat.c", CAT_C).script("no.sh", "echo NO");
    for (n, form) in unread_forms("NO\n").iter().enumerate() {
        repo.case(&format!("answers/{n}"), "1\n", form);
    }
    for mode in ["exact", "lines", "tokens", "contains"] {
        repo.judge(&format!("test no.sh answers --compare {mode}"))
            .has_verdicts("WA WA WA WA WA WA")
            .says(NOT_UTF8);
    }
    let binary: Vec<u8> = (0..=255).collect();
    repo.case("binary/1", &binary, &binary)
        .case("binary/2", "a\0b\0c\n", "a\0b\0c\n")
        .judge("test cat.c binary --compare exact")
        .has_verdicts("AC AC")
        .never_says(NOT_UTF8);
}

/// A decoder would turn all of these into U+FFFD.
#[test]
fn different_invalid_sequences_never_match() {
    let replacement = "\u{fffd}".as_bytes();
    let lone_high: &[u8] = b"\xff\xfe\x00\xd8";
    let lone_low: &[u8] = b"\xff\xfe\x00\xdc";
    let half_a_unit: &[u8] = b"\xff\xfea";
    let pairs: [(&[u8], &[u8]); 10] = [
        (b"\xe9", b"\xe8"),
        (replacement, b"\xe9"),
        (b"\xe9", replacement),
        (b"\xef\xbb\xbf\xe9", b"\xef\xbb\xbf\xe8"),
        (replacement, b"\xef\xbb\xbf\xe9"),
        (lone_high, lone_low),
        (lone_high, replacement),
        (replacement, lone_low),
        (replacement, half_a_unit),
        (replacement, b"\xfe\xff\xd8\x00"),
    ];
    let repo = Repo::new();
    repo.write("cat.c", CAT_C);
    for (n, (output, expected)) in pairs.iter().enumerate() {
        repo.case(&format!("t/{n}"), output, expected);
    }
    // Far into a file, the fault is met only while the output is being compared.
    let lines = "1\n".repeat(20_000);
    let late = [utf16(&format!("\u{feff}{lines}")), vec![0x00, 0xd8]].concat();
    repo.case("t/late-1", format!("{lines}\u{fffd}"), &late)
        .case("t/late-2", &lines, &late);
    for mode in ["exact", "lines", "tokens --ignore-case", "contains"] {
        repo.judge(&format!("test cat.c t --compare {mode}"))
            .has_verdicts("WA WA WA WA WA JE JE JE JE JE JE JE")
            .says(NOT_UTF8);
    }
}
