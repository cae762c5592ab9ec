//! What may stand around an answer, and what may not.

use proptest::prelude::*;

use super::*;
use crate::model::Tolerance;

fn passes(input: &str, expected: &str, actual: &str) -> bool {
    let [input, expected, actual] = [input, expected, actual].map(str::as_bytes);
    let clues = Clues {
        input,
        fixed_answers: &["Fizz", "Buzz", "Leap year", "Not a leap year"].map(str::to_owned),
    };
    find_fault(expected, actual, clues, &Comparison::default()).is_none()
}

#[test]
fn prompts_labels_and_echoes_are_let_through() {
    for (input, expected, actual) in [
        ("1 2", "3", "Enter a number: The sum is 3"),
        ("1 2", "3", "Sum=3."),
        ("1 2", "3", "1 + 2 = 3"),
        ("1 2", "3", "3 is the sum of 1 and 2"),
        ("1 2", "3", "合計は3です"),
        (
            "1 2",
            "3",
            "First: 1\nSecond: 2\nSum: 3\nPress Enter to quit",
        ),
        ("4 5", "9", "Enter number 1: Enter number 2: The sum is 9"),
        ("1 1", "2", "Enter 2 numbers (1-100): 2"),
        ("1 4", "-3", "1-4=-3"),
        ("4 5", "9", "Enter number 1\nEnter number 2\n9"),
        ("4 5", "9", "Please enter 2 numbers (1-100)\nThe sum is 9"),
        ("4 5", "9", "Enter two numbers 9"),
        ("4 5", "9", "The sum of num1 and num2 is 9"),
        ("4 5", "9", "Lab 1, by Sam (20251)\nEnter a: Enter b: 9"),
        ("1 4 5", "9", "1. Add\n2. Subtract\nChoose one: Result: 9"),
        ("4", "even", "Tells even from odd.\nEnter a number: even"),
        ("5 3", "5", "The largest is 5. You entered 5 and 3."),
        ("0 7", "7", "0 + 7 = 7"),
        ("7 7", "7", "The larger of 7 and 7 is 7"),
        ("1\n5", "5", "The largest of 1 numbers is 5"),
        ("2", "2 4", "Square of 2: 4"),
        ("a tiger", "tiger", "The longest word in a tiger is tiger"),
        ("3", "Fizz", "Fizz or Buzz? 3 gives Fizz"),
        ("2000", "Leap year", "2000 is a Leap year"),
        ("3 5", "5", "The larger of 3 and 5 is 5"),
        ("1 2", "3 2", "Sum: 3, Product: 2"),
        ("1 2 3 4", "2 4", "Evens: [2, 4]"),
        ("4", "even", "Even or odd? 4 is even"),
        ("4", "not prime", "4 is not prime."),
        ("85", "B", "A score of 85 earns B"),
        ("Sam", "Hello, Sam!", "Your name? Hello, Sam!\nBye"),
    ] {
        assert!(passes(input, expected, actual), "{actual}");
    }
}

#[test]
fn near_misses_and_other_answers_are_refused() {
    for actual in [
        "",
        "13",
        "-3",
        "\u{2212}3",
        "3.5",
        "0.3",
        ".3",
        "3e2",
        "31",
        "3 or 4",
        "1 2 3",
    ] {
        assert!(!passes("1 2", "3", actual), "{actual}");
    }
    for (input, expected, actual) in [
        ("1 1", "2", "Enter 2 numbers: "),
        ("1 1", "2", "Enter number 1: Enter number 2: The sum is 1"),
        ("3 0", "3", "The sum of 3 and 0 is 0"),
        ("3 5", "5", "3 5"),
        ("0\n7", "7", "You entered 0 and 7"),
        ("3 5", "5", "First: 3\nSecond: 5"),
        ("2\n3 5", "5", "a = 3, b = 5"),
        ("a tiger", "tiger", "a tiger"),
        ("1 1", "2", "Enter 2 numbers\n"),
        ("1 1", "2", "Enter number 1\nEnter number 2\n"),
        ("1 1", "2", "The sum of num1 and num2 is 1"),
        ("4 9", "2 5", "Enter 2 numbers: 5"),
        ("1 2", "3", "Enter 2 Enter 3 Enter 4"),
        ("1 2", "3", "Enter numbers 0 1 2 3"),
        ("1 2", "3", "a0 b1 c2 d3 e4"),
        ("1 2", "3", "The sum is not 3"),
        ("3", "Fizz", "Fizz Buzz"),
        ("7", "7", "7 Fizz"),
        ("2000", "Leap year", "Not a leap year\nLeap year"),
        ("3 5", "5", "The larger of 3 and 5 is 3"),
        ("2 1", "1 2", "2 1"),
        ("1 2 3 4", "2 4", "Evens: 1 2 3 4"),
        ("1 2", "2", "Even: 1\nEven: 2"),
        ("4", "YES", "YES\nNO"),
        ("4", "even", "even odd"),
        ("4", "even", "Even or odd? odd"),
        ("7", "prime", "7 is not a prime"),
        ("7", "prime", "7 isn't prime"),
        ("7", "possible", "impossible"),
        ("85", "B", "A B C"),
        ("2", "green", "red\ngreen\nblue"),
        ("2", "**", "***"),
    ] {
        assert!(!passes(input, expected, actual), "{actual}");
    }
    assert!(!passes("1", "word", &"many a word ".repeat(1000)));
}

#[test]
fn letter_case_and_tolerance_apply() {
    let rules = Comparison {
        ignore_case: true,
        tolerance: Some(Tolerance::within(0.01)),
        ..Comparison::default()
    };
    let fault = |rules| {
        find_fault(
            b"Area 3.14",
            b"The AREA is 3.1416.",
            Clues::default(),
            rules,
        )
    };
    assert_eq!(fault(&rules), None);
    assert_eq!(fault(&Comparison::default()), Some(Fault::Missing(5..9)));
}

fn label() -> impl Strategy<Value = &'static str> {
    proptest::sample::select(vec![
        " ",
        "\n",
        " Enter a value: ",
        " is ",
        " Sum=",
        "\nNext? ",
    ])
}

fn among_labels(numbers: &[(&str, i32)]) -> String {
    let pieces = numbers.iter().map(|(label, n)| format!("{label}{n}"));
    pieces.collect::<String>() + "\nDone."
}

fn bare(numbers: &[(&str, i32)]) -> String {
    numbers.iter().map(|(_, n)| format!("{n}\n")).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_contains_itself(text in proptest::collection::vec(proptest::sample::select(&b"1-.e:?=a B\n\xff\xc3\xa9"[..]), 0..30)) {
        prop_assert_eq!(find_fault(&text, &text, Clues::default(), &Comparison::default()), None);
    }

    #[test]
    fn the_atoms_are_all_that_is_not_space(text in proptest::collection::vec(any::<u8>(), 0..40)) {
        let joined: Vec<u8> = Atoms::new(&text).flat_map(|atom| atom.bytes.to_vec()).collect();
        let mut unspaced = text.clone();
        unspaced.retain(|&byte| !crate::compare::is_space(byte));
        prop_assert_eq!(joined, unspaced);
    }

    #[test]
    fn labels_change_nothing_and_one_wrong_number_fails(
        mut numbers in proptest::collection::vec((label(), -30..30), 1..6),
        place: proptest::sample::Index,
        error in 1..40,
    ) {
        let expected = bare(&numbers);
        prop_assert!(passes("", &expected, &among_labels(&numbers)));
        place.get_mut(&mut numbers).1 += error;
        prop_assert!(!passes("", &expected, &among_labels(&numbers)));
    }

    #[test]
    fn printing_every_likely_answer_fails(a in 0..10u32, b in 0..10u32, label in label(), end in proptest::sample::select(vec!["", "\n", ",", "?"])) {
        let guesses: String = (0..20).map(|guess| format!("{label}{guess}{end}")).collect();
        let input = format!("{a} {b}");
        prop_assert!(!passes(&input, &(a + b).to_string(), &guesses));
    }
}
