//! Finds what a Java file must be called and which class to start, whatever its present name.

pub struct Classes {
    /// The public top-level type, which the file must be named after.
    pub public: Option<String>,
    /// The qualified name of the class that declares `main`.
    pub main: Option<String>,
}

/// `stem` is the file's present name, which settles a tie between classes.
pub fn classes(source: &str, stem: &str) -> Classes {
    let tokens = tokens(source);
    let (mut public, mut mains, mut package) = (None, Vec::new(), String::new());
    // For each open brace, the type that it belongs to, if any.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut is_public) = (None, false);
    for (index, &token) in tokens.iter().enumerate() {
        let next = |distance: usize| tokens.get(index + distance).copied().unwrap_or_default();
        match token {
            "package" if open.is_empty() => {
                package = tokens[index + 1..]
                    .iter()
                    .copied()
                    .take_while(|&token| token != ";")
                    .collect::<String>()
                    + ".";
            }
            "public" => is_public = true,
            "class" | "interface" | "enum" | "record" if next(1).starts_with(is_word) => {
                declared = Some(next(1));
                if is_public && open.is_empty() {
                    public = public.or(declared);
                }
            }
            "void" if next(1) == "main" && next(2) == "(" => {
                mains.extend(
                    open.iter()
                        .copied()
                        .collect::<Option<Vec<&str>>>()
                        .filter(|path| !path.is_empty()),
                );
            }
            "{" => open.push(declared.take()),
            "}" => (_, is_public) = (open.pop(), false),
            ";" => (declared, is_public) = (None, false),
            _ => {}
        }
    }
    let best = mains.iter().min_by_key(|path| {
        (
            path.len(),
            Some(path[0]) != public,
            !path[0].eq_ignore_ascii_case(stem),
            path[0] != "Main",
        )
    });
    Classes {
        public: public.map(str::to_owned),
        main: best.map(|path| package + &path.join("$")),
    }
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Words and punctuation, without comments and literals.
fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let enclosures = [
            ("//", "\n"),
            ("/*", "*/"),
            ("\"\"\"", "\"\"\""),
            ("\"", "\""),
            ("'", "'"),
        ];
        if let Some((open, close)) = enclosures
            .into_iter()
            .find(|(open, _)| rest.starts_with(open))
        {
            rest = &rest[open.len()..];
            while !rest.is_empty() && !rest.starts_with(close) {
                let mut characters = rest.chars();
                if characters.next() == Some('\\') && !open.starts_with('/') {
                    characters.next();
                }
                rest = characters.as_str();
            }
            rest = rest.strip_prefix(close).unwrap_or(rest);
            continue;
        }
        let length = if is_word(first) {
            rest.find(|c| !is_word(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        if !first.is_whitespace() {
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn comments_and_literals_declare_nothing() {
        let found = classes(
            r#"package a.b; // public class Old {
            class Reader { String s = "} public class No { void main("; char c = '\''; Object o = Reader.class; }
            /* void main( */ public final class Solve<T> { static class Inner { } public static void main(String[] a) { } }"#,
            "a",
        );
        assert_eq!(
            (found.public.unwrap(), found.main.unwrap()),
            ("Solve".into(), "a.b.Solve".into())
        );
    }

    #[test]
    fn the_class_named_like_the_file_wins_a_tie() {
        let found = classes(
            "class Scratch { static void main(String[] a) {} } class Sum { static void main(String[] a) {} }",
            "sum",
        );
        assert_eq!(found.main.unwrap(), "Sum");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_public_class_is_a_plain_file_name(source in r#"(public |class |void main\(|package |[{};"'/*\\é.a\n]){0,30}"#) {
            prop_assert!(classes(&source, "a").public.is_none_or(|name| name.chars().all(is_word)));
        }
    }
}
