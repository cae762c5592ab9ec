//! Converts statements to the package format's LaTeX, which every tool for packages reads.
//!
//! A statement for Polygon's `olymp.sty` loses its frame and its examples, which the judge
//! supplies. Of Markdown, only paragraphs, headings, flat lists, code, emphasis and formulas are
//! known. A text with anything else is not converted at all, so that it is never converted wrongly.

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

/// The letters that LaTeX does not take as they are.
const ESCAPES: [(char, &str); 18] = [
    ('#', "\\#"),
    ('%', "\\%"),
    ('&', "\\&"),
    ('_', "\\_"),
    ('{', "\\{"),
    ('}', "\\}"),
    ('^', "\\^{}"),
    ('~', "\\~{}"),
    ('<', "\\textless{}"),
    ('>', "\\textgreater{}"),
    ('≤', "\\ensuremath{\\le}"),
    ('≥', "\\ensuremath{\\ge}"),
    ('≠', "\\ensuremath{\\ne}"),
    ('·', "\\ensuremath{\\cdot}"),
    ('×', "\\ensuremath{\\times}"),
    ('−', "\\ensuremath{-}"),
    ('…', "\\ldots{}"),
    ('–', "--"),
];
/// The marks around a span, the longer first, and the command for it. A formula stays as it is.
const SPANS: [(&str, Option<&str>); 5] = [
    ("$$", None),
    ("$", None),
    ("`", Some("texttt")),
    ("**", Some("textbf")),
    ("*", Some("emph")),
];

/// The statement with the command that prints its title, unless it has its own.
pub fn named(statement: &str, title: &str) -> String {
    if statement.contains(NAME) {
        return statement.to_owned();
    }
    let spell = |letter: char| match letter {
        '\\' => "\\textbackslash{}".to_owned(),
        '$' => "\\$".to_owned(),
        _ => escaped(letter).unwrap_or_else(|| letter.to_string()),
    };
    let title: String = title.chars().map(spell).collect();
    format!("{NAME}{{{title}}}\n\n{statement}")
}

/// The files that a statement in LaTeX or Markdown shows as pictures, as it writes them.
pub fn pictures(statement: &str) -> Vec<String> {
    let in_latex = statement.split("\\includegraphics").skip(1);
    let in_latex = in_latex.filter_map(|rest| rest.split_once('{')?.1.split('}').next());
    let in_markdown = statement.split("![").skip(1);
    let in_markdown =
        in_markdown.filter_map(|rest| rest.split_once("](")?.1.split([')', ' ']).next());
    in_latex.chain(in_markdown).map(str::to_owned).collect()
}

/// The title that the statement gives itself, if that has no markup.
pub fn plain_title(statement: &str) -> Option<String> {
    let (title, _) = argument(statement.split_once(NAME)?.1)?;
    let is_plain = !title.is_empty() && !title.contains(['\\', '$']);
    is_plain.then(|| title.to_owned())
}

/// `None` if the statement is not in Polygon's form. With `places_samples`, they stay where its
/// examples were, by a command that only 2025-09 has. Otherwise a judge puts them at the end.
pub fn from_polygon(statement: &str, places_samples: bool) -> Option<String> {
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
            if places_samples {
                text.push_str("\\remainingsamples\n");
            }
            is_in_examples = true;
        }
        match section {
            _ if is_in_examples => is_in_examples = !command.contains("\\end{example"),
            Some((_, Some(heading))) => text.push_str(&format!("\\section*{{{heading}}}\n")),
            Some((_, None)) => {}
            None => text.push_str(&format!("{line}\n")),
        }
    }
    // In plain LaTeX this is an accent.
    let text = text.replace("\\t{", "\\texttt{");
    Some(without_natural_sizes(&text))
}

/// Polygon's LaTeX must be told a picture's own size, and Kattis's refuses to be.
fn without_natural_sizes(text: &str) -> String {
    const PICTURE: &str = "\\includegraphics[";
    let mut parts = text.split(PICTURE);
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (options, rest) = part.split_at(part.find(']').unwrap_or(0));
        let mut options: Vec<&str> = options.split(',').collect();
        options.retain(|option| {
            let key = option.split('=').next().unwrap_or_default();
            !["natwidth", "natheight", "bb"].contains(&key.trim())
        });
        kept += &format!("{PICTURE}{}{rest}", options.join(","));
    }
    kept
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

/// `None` if the text has markup or letters that are not known here.
pub fn from_markdown(markdown: &str) -> Option<String> {
    let mut latex = String::new();
    let mut lines = markdown.lines().map(str::trim_end).peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            let code = lines.by_ref().take_while(|line| *line != "```");
            latex.push_str(&verbatim(&code.collect::<Vec<_>>().join("\n"))?);
        } else if let Some(heading) = line.strip_prefix("## ") {
            latex.push_str(&format!("\\section*{{{}}}\n", inline(heading)?));
        } else if let Some(heading) = line.strip_prefix("### ") {
            latex.push_str(&format!("\\subsection*{{{}}}\n", inline(heading)?));
        } else if let Some(first) = item(line) {
            latex.push_str(&format!("\\begin{{itemize}}\n\\item {}\n", inline(first)?));
            while let Some(line) = lines.next_if(|line| !line.is_empty()) {
                latex.push_str(&format!("\\item {}\n", inline(item(line)?)?));
            }
            latex.push_str("\\end{itemize}\n");
        } else if is_prose(line) {
            latex.push_str(&format!("{}\n", inline(line)?));
        } else {
            return None;
        }
    }
    Some(latex)
}

pub fn verbatim(text: &str) -> Option<String> {
    let text = text.trim_end();
    let fits = text.is_ascii() && !text.contains("\\end{verbatim}");
    fits.then(|| format!("\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n"))
}

fn item(line: &str) -> Option<&str> {
    line.strip_prefix("- ").or_else(|| line.strip_prefix("* "))
}

/// Whether the line starts no other kind of block, such as a quotation or a numbered list.
fn is_prose(line: &str) -> bool {
    let after_number = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let is_numbered = after_number != line && after_number.starts_with(['.', ')']);
    !is_numbered && !line.starts_with([' ', '\t', '#', '>', '-', '+', '=', '~'])
}

fn inline(text: &str) -> Option<String> {
    let mut latex = String::new();
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        let Some((mark, command)) = SPANS.iter().find(|(mark, _)| rest.starts_with(mark)) else {
            let after = &rest[letter.len_utf8()..];
            // These start a link, a picture, a table, a tag, an entity or more emphasis.
            let is_markup = "[|_".contains(letter)
                || ("<&{~".contains(letter) && !after.starts_with([' ', '=']));
            if is_markup {
                return None;
            }
            latex.push_str(&escaped(letter)?);
            rest = after;
            continue;
        };
        let (inner, after) = rest[mark.len()..].split_once(mark)?;
        // By the usual rule, the dollars of `$5 and $7` enclose no formula.
        let is_price = *mark == "$" && after.starts_with(|next: char| next.is_ascii_digit());
        if inner.is_empty() || is_price || (mark.starts_with('*') && inner.trim() != inner) {
            return None;
        }
        latex.push_str(&match command {
            None => format!("{mark}{inner}{mark}"),
            Some(command) if *mark == "`" => {
                let code: Option<String> = inner.chars().map(escaped).collect();
                format!("\\{command}{{{}}}", code?)
            }
            Some(command) => format!("\\{command}{{{}}}", inline(inner)?),
        });
        rest = after;
    }
    Some(latex)
}

/// `None` for a letter that a judge's LaTeX may have no font for.
fn escaped(letter: char) -> Option<String> {
    if let Some((_, escape)) = ESCAPES.iter().find(|(known, _)| *known == letter) {
        return Some((*escape).to_owned());
    }
    let is_plain = letter.is_ascii() && !"\\$".contains(letter);
    let is_latin = ('À'..='ÿ').contains(&letter) && letter.is_alphabetic();
    (is_plain || is_latin).then(|| letter.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn the_frame_and_the_examples_give_way_to_the_judges() {
        let statement = "\\begin{problem}{A \\} {B}}{in}{out}{1 second}{64 megabytes}\nAdd.\n\\InputFile\nTwo.\n\\Examples\n\\begin{example}\n\\exmpfile{1}{1.a}%\n\\end{example}\n\\Note\nEasy.\n\\end{problem}\n";
        assert_eq!(
            from_polygon(statement, true).unwrap(),
            "\\problemname{A \\} {B}}\n\nAdd.\n\\section*{Input}\nTwo.\n\\remainingsamples\n\\section*{Note}\nEasy.\n"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_statement_is_converted_or_left_alone(middle in r"(\{\}|[{}\\é\n]){0,16}") {
            if let Some(converted) = from_polygon(&format!("{START}{middle}{END}"), true) {
                prop_assert!(converted.starts_with("\\problemname{"), "no name");
            }
        }
    }

    #[test]
    fn plain_markdown_is_converted() {
        assert_eq!(
            from_markdown("## In\n**50%** of $a_i$, k ≤ 10^9\n- `a_b`\n\n```\n1 2\n```\n").unwrap(),
            "\\section*{In}\n\\textbf{50\\%} of $a_i$, k \\ensuremath{\\le} 10\\^{}9\n\
             \\begin{itemize}\n\\item \\texttt{a\\_b}\n\\end{itemize}\n\n\
             \\begin{verbatim}\n1 2\n\\end{verbatim}\n"
        );
    }

    #[test]
    fn other_markdown_is_not_converted() {
        for text in [
            "| a |",
            "![](a.png)",
            "1. a",
            "<b>a</b>",
            "a * b * c",
            "$5",
            "$5 (10% off) and $7",
            "和",
            "> a",
        ] {
            assert_eq!(from_markdown(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_starts_a_comment(text in "[a*%é≤ \n#-]{0,16}") {
            let latex = from_markdown(&text).unwrap_or_default();
            prop_assert_eq!(latex.matches('%').count(), latex.matches("\\%").count());
        }
    }
}
