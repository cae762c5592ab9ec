//! Turns a statement that is written for Polygon's `olymp.sty` into the format's LaTeX.

const NAME: &str = "\\problemname";
const START: &str = "\\begin{problem}";
const END: &str = "\\end{problem}";
/// The commands that start a section, and its heading. The judge heads the samples itself.
const SECTIONS: [(&str, Option<&str>); 9] = [
    ("\\InputFile", Some("Input")),
    ("\\OutputFile", Some("Output")),
    ("\\Interaction", Some("Interaction")),
    ("\\Scoring", Some("Scoring")),
    ("\\Note", Some("Note")),
    ("\\Notes", Some("Notes")),
    ("\\Explanation", Some("Explanation")),
    ("\\Example", None),
    ("\\Examples", None),
];

/// The statement with the command that prints its title. Without words, that is the package's.
pub fn named(statement: &str) -> String {
    if statement.contains(NAME) {
        return statement.to_owned();
    }
    format!("{NAME}{{}}\n\n{statement}")
}

/// The title that the statement gives itself, if that has no markup.
pub fn plain_title(statement: &str) -> Option<String> {
    let (title, _) = argument(statement.split_once(NAME)?.1)?;
    let is_plain = !title.is_empty() && !title.contains(['\\', '$']);
    is_plain.then(|| title.to_owned())
}

/// `None` if the statement is not in Polygon's form.
pub fn convert(statement: &str) -> Option<String> {
    let (preamble, rest) = statement.split_once(START)?;
    let (title, mut rest) = argument(rest)?;
    // The names of the input and output, and the two limits, follow the title.
    for _ in 0..4 {
        (_, rest) = argument(rest)?;
    }
    let (body, _) = rest.rsplit_once(END)?;
    let mut text = format!("{NAME}{{{title}}}\n{preamble}");
    let mut is_in_examples = false;
    for line in body.trim_end().lines() {
        let command = line.trim();
        let section = SECTIONS.iter().find(|(known, _)| *known == command);
        if command.starts_with("\\begin{example") {
            text.push_str("\\remainingsamples\n");
            is_in_examples = true;
        }
        match section {
            _ if is_in_examples => is_in_examples = !command.contains("\\end{example"),
            Some((_, Some(heading))) => text.push_str(&format!("\\section*{{{heading}}}\n")),
            Some((_, None)) => {}
            None => text.push_str(&format!("{line}\n")),
        }
    }
    Some(text)
}

/// What the braces at the start of `text` hold, and what follows them.
fn argument(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start().strip_prefix('{')?;
    let mut depth = 0_usize;
    let mut letters = text.char_indices();
    while let Some((index, letter)) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '{' => depth += 1,
            '}' if depth == 0 => return Some((&text[..index], &text[index + 1..])),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_frame_and_the_examples_give_way_to_the_judges() {
        let statement = "\\begin{problem}{A \\} {B}}{in}{out}{1 second}{64 megabytes}\nAdd.\n\\InputFile\nTwo.\n\\Examples\n\\begin{example}\n\\exmpfile{1}{1.a}%\n\\end{example}\n\\Note\nEasy.\n\\end{problem}\n";
        assert_eq!(
            convert(statement).unwrap(),
            "\\problemname{A \\} {B}}\n\nAdd.\n\\section*{Input}\nTwo.\n\\remainingsamples\n\\section*{Note}\nEasy.\n"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_statement_is_converted_or_left_alone(middle in r"(\{\}|[{}\\é\n]){0,16}") {
            if let Some(converted) = convert(&format!("{START}{middle}{END}")) {
                prop_assert!(converted.starts_with("\\problemname{"), "no name");
            }
        }
    }
}
