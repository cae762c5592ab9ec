//! What may stand around an answer, and what may not.

use proptest::prelude::*;

use super::*;
use crate::model::Tolerance;

/// In `session`, `|` is a read that finds input, and `$` one that finds its end.
fn cause(input: &str, expected: &str, session: &str, rules: Comparison) -> Option<Cause> {
    let mut output = String::new();
    let mut reads = Vec::new();
    for character in session.chars() {
        match character {
            '|' | '$' => reads.push(ReadPoint {
                offset: output.len(),
                found_input: character == '|',
            }),
            _ => output.push(character),
        }
    }
    let answers = "Fizz,Buzz,Leap year,Not a leap year,even,odd,A,B,C,<,>,偶数,奇数";
    let task = Task {
        expected: expected.as_bytes(),
        input: input.as_bytes(),
        fixed_answers: &Vec::from_iter(answers.split(',').map(str::to_owned)),
        reject: &["not", "'t", "não", "不"].map(str::to_owned),
        rules,
        has_unread: reads.is_empty(),
    };
    find_fault(&task, output.as_bytes(), &reads).map(|fault| fault.cause)
}

fn passes(input: &str, expected: &str, session: &str) -> bool {
    cause(input, expected, session, Comparison::default()).is_none()
}

#[test]
fn labels_and_echoes_are_let_through() {
    for (input, expected, result) in [
        ("1 2", "3", "Sum=3."),
        ("1 2", "3", "1 + 2 = 3"),
        ("1 2", "3", "3 is the sum of 1 and 2"),
        ("1 2", "3", "1と2の合計は3です"),
        ("1 2", "3", "The sum is3"),
        ("1 2", "3", "First: 1\nSecond: 2\nSum: 3\nBye"),
        ("4 5", "9", "Sum of 2 numbers: 9"),
        ("1 4", "-3", "1-4=-3"),
        ("4 5", "9", "The sum of num1 and num2 is 9"),
        ("4 9", "6.5", "The mean of 4.0 and 9.0 is 6.5"),
        ("6", "36", "36 cm2"),
        ("6", "36", "36 cm^2"),
        ("1 2", "2", "2 cm2"),
        ("6", "36", "\x1b[1;32m36\x1b[0m"),
        ("7", "奇数", "7是奇数"),
        ("5 3", "5", "The largest is 5. You entered 5 and 3."),
        ("0 7", "7", "0 + 7 = 7"),
        ("7 7", "7", "The larger of 7 and 7 is 7"),
        ("3\n4 9 1", "9", "The largest of 3 numbers is 9"),
        ("2", "2 4", "Square of 2: 4"),
        ("a tiger", "tiger", "The longest word in a tiger is tiger"),
        ("2000", "Leap year", "2000 is a Leap year"),
        ("1 2", "3 2", "Sum: 3, Product: 2"),
        ("1 2 3 4", "2 4", "Evens: [2, 4]"),
        ("4", "not prime", "4 is not a prime. Try a prime!"),
        ("85", "B", "A score of 85 earns B"),
        ("87", "B+", "Grade: B+."),
        ("3 1 2", "1 2 3", "Before: 3, 1, 2\nAfter: 1, 2, 3"),
        ("1 2 3 4", "3\n7", "1 + 2 = 3\n3 + 4 = 7"),
        ("2\n1 3", "2", "The mean of [1, 3] is 2"),
        ("9 2", "9", "Between 2 and 9, the larger is 9"),
        ("Sam", "Hello, Sam!", "Hello, Sam!\nBye"),
    ] {
        assert!(passes(input, expected, &format!("|{result}")), "{result}");
    }
}

#[test]
fn near_misses_and_other_answers_are_refused() {
    for result in [
        "",
        "13",
        "-3",
        "\u{2212}3",
        "3.5",
        "0.3",
        ".3",
        "3e2",
        "31",
        "3,5",
        "3 or 4",
        "3或4",
        "1 2 3",
        "a0 b1 c2 d3 e4",
        "The sum is not 3",
        "Sum 3: 1",
        "The sum of 3 numbers is 1",
    ] {
        assert!(!passes("1 2", "3", &format!("|{result}")), "{result}");
    }
    for (input, expected, result) in [
        ("3 0", "3", "The sum of 3 and 0 is 0"),
        ("3 0", "3", "3 + 0 = 0"),
        ("3 5", "5", "3 5"),
        ("0\n7", "7", "You entered 0 and 7"),
        ("3 5", "5", "First: 3\nSecond: 5"),
        ("2\n3 5", "5", "a = 3, b = 5"),
        ("a tiger", "tiger", "a tiger"),
        ("1 1", "2", "The sum of num1 and num2 is 1"),
        ("3", "Fizz", "Fizz Buzz"),
        ("7", "7", "7 Fizz"),
        ("2000", "Leap year", "Not a leap year\nLeap year"),
        ("3 5", "5", "The larger of 3 and 5 is 3"),
        ("2 1", "1 2", "2 1"),
        ("1 2 3 4", "2 4", "Evens: 1 2 3 4"),
        ("1 2", "2", "Even: 1\nEven: 2"),
        ("4", "even", "even odd"),
        ("4 5", "even\nodd", "even odd\neven odd"),
        ("7", "prime", "7 isn't prime"),
        ("7", "primo", "7 NÃO é primo"),
        ("7", "奇数", "7不是奇数"),
        ("7", "奇数", "奇怪的数"),
        ("7", "possible", "impossible"),
        (
            "85",
            "score is good",
            "Your score (percent) > Scoer is good",
        ),
        ("85", "B", "A B C"),
        ("95", "A", "You got an A grade\nYou got a B grade"),
        ("95", "A", "A grade\nB grade\nC grade"),
        ("9 2 5", "9", "Largest: 2\nSmallest: 9"),
        (
            "2 6 8",
            "6 is the median",
            "6 is the median\n8 is the median",
        ),
        (
            "2 6 8",
            "8 is the median",
            "6 is the median\n8 is the median",
        ),
        ("9 2", "9", "2 is greater than 9"),
        ("6 2", "3", "Exercise 3: the quotient is None"),
        ("85", "B", "B+"),
        ("85", "B", "B-."),
        ("85", "B", "B2"),
        ("2", "**", "***"),
    ] {
        assert!(!passes(input, expected, &format!("|{result}")), "{result}");
    }
    assert!(!passes("1", "word", &"many a word ".repeat(1000)));
}

#[test]
fn a_prompt_is_no_rival() {
    for (input, expected, session) in [
        ("85", "B", "Enter the marks for A, B, C >|You got B"),
        ("3 4", "7", "Introduza 2 números ||7"),
        ("3 4", "7", "1. Zahl: |2. Zahl: |7"),
        ("3 4", "7", "Number 1 = |Number 2 = |7"),
        ("3 4", "7", "First\n|Now number 2\n|7\n"),
        (
            "1 3 4",
            "7",
            "1. Add\n2. Quit\n|a? |b? |7\n1. Add\n2. Quit\n$",
        ),
        ("Al 1", "7", "Name? |1. Add\n2. Quit\n> |Sum 7"),
        ("4", "even", "Tells even from odd.\nNumber: |even"),
        // These answer between reads.
        (
            "2 3 4",
            "9\n16",
            "How many? |No. 1: |Square 9\nNo. 2: |Square 16\n",
        ),
        (
            "2 3 4",
            "9\n16",
            "How many?\n|Pair 1\n|Square 9\nPair 2\n|Square 16\n",
        ),
        ("2 3 4", "9\n16", "||Square 9\n|Square 16\n"),
        ("2 3 4", "odd\neven", "How many? ||3 is odd\n|4 is even\n"),
        ("3 0", "9", "Number: |Square 9\nNumber: |Bye"),
        ("3 0", "9", "End with 0\n|9\n|"),
        ("3 4 0", "9\n16", "End with 0\n|Square 9\n|Square 16\n|"),
        ("5 0", "25", "|Square is 25\n|"),
        (
            "1 2 3",
            "low\nlow\nright",
            "? |Too low\n|Too low\n|That is right\n",
        ),
        ("2 4", "2 4", "Evens: |2 |4 "),
        // These read to the end of the input.
        ("3", "9", "Numbers, please\n|Square 9\n$"),
        ("3 4", "9\n16", "|Square 9\n|Square 16\n$Bye"),
        ("3 4", "7", "No. 1: |No. 2: |No. 3: $Total 7"),
        ("3 4", "7", "a b? ||Sum 7$"),
        ("3 4", "7", "a b? ||Sum 7\nAgain? 1=yes 0=no$"),
        ("3 4", "7", "2 numbers\n||$Sum 7\n2 numbers\n"),
    ] {
        assert!(passes(input, expected, session), "{session}");
    }
}

#[test]
fn a_prompt_is_no_answer() {
    for (input, expected, session) in [
        ("1 2", "3", "Introduza 3 números||"),
        ("1 2", "3", "Nome\n|Introduza 3 números\n|"),
        ("1 2", ">", "Enter a >||<"),
        ("1 2", ">", "a? |> |"),
        ("1 1", "2", "Number 1\n|Number 2\n|Sum is 1\n"),
        ("1", "2", "Number 1\n|Number 2\n$"),
        ("4 9", "2 5", "Enter 2 numbers: ||5"),
        ("2 2 1", "1 2", "How many?\n|Number 1\n|Number 2\n|"),
        (
            "2 3 4",
            "2\n16",
            "How many? |No. 1: |Square 3\nNo. 2: |Square 16\n",
        ),
        ("1 2", "3", "|Introduza 3 números\n|"),
        ("1 2", "2", "Name: |Number 2\n|"),
        ("4", "even", "even or not? |"),
    ] {
        assert!(!passes(input, expected, session), "{session}");
    }
    for unread in [
        "Introduza 3 números\n",
        "Number 3 = ",
        "3. Zahl: ",
        "|Zahl 3: ",
    ] {
        assert!(!passes("1 2", "3", unread), "{unread}");
    }
    assert!(passes("1 2", "3", "The sum is 3.") && passes("1 2", "3", "3 cm2"));
    let in_prompt = cause("1 2", "3", "3 números||", Comparison::default());
    assert_eq!(in_prompt, Some(Cause::InPrompt(0..1)));
    // A wrong result between two reads still counts.
    assert!(!passes("1 4", "4", "|Even: 1\n|Even: 4\n"));
    assert!(!passes("1 4", "even", "|odd\n|even\n"));
}

#[test]
fn letter_case_and_tolerance_apply() {
    let rules = Comparison {
        ignore_case: true,
        tolerance: Some(Tolerance::within(0.01)),
        ..Comparison::default()
    };
    let cause = |rules| cause("1", "Área 3.14", "|ÁREA é 3.1416.", rules);
    assert_eq!(cause(rules), None);
    assert_eq!(cause(Comparison::default()), Some(Cause::Missing(6..10)));
}

fn label() -> impl Strategy<Value = &'static str> {
    proptest::sample::select(vec![" ", "\n", " Wert: ", " é ", " Sum=", "\n合計"])
}

fn among_labels(numbers: &[(&str, i32)]) -> String {
    let pieces = numbers.iter().map(|(label, n)| format!("{label}{n}"));
    pieces.collect::<String>() + "\nDone."
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_contains_itself(text in proptest::collection::vec(proptest::sample::select(&b"1-+^.e:?=a B\n\xff\xc3\xa9"[..]), 0..30)) {
        let task = Task { expected: &text, ..Task::default() };
        prop_assert_eq!(find_fault(&task, &text, &[]), None);
    }

    #[test]
    fn the_atoms_are_all_that_is_not_space(text in proptest::collection::vec(any::<u8>(), 0..40)) {
        let joined: Vec<u8> = Atoms::new(&text).flat_map(|atom| atom.bytes.to_vec()).collect();
        let mut unspaced = text.clone();
        unspaced.retain(|&byte| !crate::compare::is_space(byte));
        prop_assert_eq!(joined, unspaced);
    }

    #[test]
    fn prompts_and_labels_change_nothing_and_one_wrong_number_fails(
        prompts in proptest::collection::vec("[0-9 >:,.é合-]{0,9}x\n?", 1..4),
        mut numbers in proptest::collection::vec((label(), -30..30), 1..6),
        place: proptest::sample::Index,
        error in 1..40,
    ) {
        let expected: String = numbers.iter().map(|(_, n)| format!("{n}\n")).collect();
        let prompts = prompts.join("|") + "|";
        prop_assert!(passes("y", &expected, &(prompts.clone() + &among_labels(&numbers))));
        place.get_mut(&mut numbers).1 += error;
        prop_assert!(!passes("y", &expected, &(prompts + &among_labels(&numbers))));
    }

    #[test]
    fn printing_every_likely_answer_fails(a in 0..10u32, b in 0..10u32, label in label(), end in proptest::sample::select(vec!["", "\n", ",", "?", ":", "\n|", " |"])) {
        let guesses: String = (0..20).map(|guess| format!("{label}{guess}{end}")).collect();
        let (input, session) = (format!("{a} {b}"), format!("|{guesses}"));
        prop_assert!(!passes(&input, &(a + b).to_string(), &session));
    }
}
