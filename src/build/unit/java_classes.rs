//! Finds what a Java file must be called and which class to start, whatever its present name.

use super::tokens::{is_word, tokens};

pub struct Classes {
    /// The public top-level type, which the file must be named after.
    pub public: Option<String>,
    /// The qualified name of the class that declares `main`.
    pub main: Option<String>,
}

/// `stem` is the file's present name, which settles a tie between classes.
pub fn find(source: &str, stem: &str) -> Classes {
    let tokens = tokens(source);
    let mut outline = Outline::default();
    for start in 0..tokens.len() {
        outline.read_first(&tokens[start..]);
    }
    Classes {
        public: outline.public_type.map(str::to_owned),
        main: outline.main_class(stem),
    }
}

/// What the tokens so far have declared.
#[derive(Default)]
struct Outline<'a> {
    /// The package's name and a dot, or nothing.
    package_prefix: String,
    public_type: Option<&'a str>,
    /// Each class with a `main` method, as the names that lead to it from the top level.
    main_classes: Vec<Vec<&'a str>>,
    /// For each open brace, the type that it belongs to, if any.
    open_braces: Vec<Option<&'a str>>,
    /// The type whose body the next brace opens.
    declared_type: Option<&'a str>,
    /// Whether the present declaration is public.
    is_public: bool,
}

impl<'a> Outline<'a> {
    /// Takes in the first of `tokens`. The others are there to look ahead at.
    fn read_first(&mut self, tokens: &[&'a str]) {
        match tokens {
            ["package", rest @ ..] if self.open_braces.is_empty() => {
                let name = rest.iter().take_while(|&&token| token != ";");
                self.package_prefix = name.copied().collect();
                self.package_prefix.push('.');
            }
            ["public", ..] => self.is_public = true,
            ["class" | "interface" | "enum" | "record", name, ..] if name.starts_with(is_word) => {
                self.declare_type(name);
            }
            ["void", "main", "(", ..] => self.declare_main(),
            ["{", ..] => self.open_braces.push(self.declared_type.take()),
            ["}", ..] => {
                self.open_braces.pop();
                self.is_public = false;
            }
            [";", ..] => {
                self.declared_type = None;
                self.is_public = false;
            }
            _ => {}
        }
    }

    fn declare_type(&mut self, name: &'a str) {
        self.declared_type = Some(name);
        if self.is_public && self.open_braces.is_empty() && self.public_type.is_none() {
            self.public_type = Some(name);
        }
    }

    /// A class within a method has no name to start it by, so its `main` does not count.
    fn declare_main(&mut self) {
        let names: Option<Vec<&str>> = self.open_braces.iter().copied().collect();
        if let Some(names) = names
            && !names.is_empty()
        {
            self.main_classes.push(names);
        }
    }

    /// Prefers the least nested class, then the public one, then that named `stem`, then `Main`.
    fn main_class(&self, stem: &str) -> Option<String> {
        let best = self.main_classes.iter().min_by_key(|names| {
            let outermost = names[0];
            (
                names.len(),
                Some(outermost) != self.public_type,
                !outermost.eq_ignore_ascii_case(stem),
                outermost != "Main",
            )
        })?;
        Some(format!("{}{}", self.package_prefix, best.join("$")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const FRAGMENTS: &str = r#"(public |class |void main\(|package |[{};"'/*\\é.a\n]){0,30}"#;

    #[test]
    fn comments_and_literals_declare_nothing() {
        let source = r#"
            package a.b; // public class Old {
            class Reader {
                String s = "} public class No { void main(";
                char c = '\'';
                Object o = Reader.class;
            }
            /* void main( */ public final class Solve<T> {
                static class Inner { }
                public static void main(String[] a) { }
            }"#;
        let found = find(source, "a");
        assert_eq!(found.public.unwrap(), "Solve");
        assert_eq!(found.main.unwrap(), "a.b.Solve");
    }

    #[test]
    fn the_class_named_like_the_file_wins_a_tie() {
        let source = "
            class Scratch { static void main(String[] a) {} }
            class Sum { static void main(String[] a) {} }";
        assert_eq!(find(source, "sum").main.unwrap(), "Sum");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_public_class_is_a_plain_file_name(source in FRAGMENTS) {
            let public = find(&source, "a").public;
            prop_assert!(public.is_none_or(|name| name.chars().all(is_word)));
        }
    }
}
