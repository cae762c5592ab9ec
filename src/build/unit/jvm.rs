//! Chooses the class that a unit in Java or Kotlin starts, and names its files as `javac` wants.
//!
//! Judges accept a source under any name, while these languages tie classes to file names. So the
//! names are read from the code.

use std::path::{Path, PathBuf};

use super::Unit;
use super::files::stem;
use crate::syntax::tokens::{self, is_in_name};
use crate::syntax::{Syntax, imports};
use crate::text::decoded;

/// A name this long may be too long for a file, so the compiler is left to refuse the class.
const OVERLONG_NAME: usize = 200;

/// `javac` insists that a public class lies in a file of its name, with no byte-order mark.
/// `entry` is the main class or file, if the file set names one.
pub fn arrange_java(unit: &mut Unit, entry: Option<&str>) {
    let original_names = unit.sources.clone();
    let mut main_class = None;
    for source in &mut unit.sources {
        let Some(contents) = unit.files.remove(source) else {
            continue;
        };
        let contents = decoded(&contents);
        let classes = find_classes(&contents, &stem(source));
        let is_main_file = *source == unit.main;
        if let Some(class) = &classes.public {
            *source = name_after_class(source, class, &original_names);
        }
        if classes.main.is_some() && (is_main_file || main_class.is_none()) {
            main_class = classes.main;
        }
        if is_main_file {
            unit.main.clone_from(source);
        }
        unit.files.insert(source.clone(), contents);
    }
    if let Some(class) = entry
        && !class.ends_with(".java")
    {
        main_class = Some(class.to_owned());
    }
    unit.class = main_class.unwrap_or_else(|| stem(&unit.main));
}

/// The name that `source` should have, or its present name if that one cannot be used.
fn name_after_class(source: &Path, class: &str, taken: &[PathBuf]) -> PathBuf {
    let name = source.with_file_name(format!("{class}.java"));
    if taken.contains(&name) || name.as_os_str().len() >= OVERLONG_NAME {
        return source.to_owned();
    }
    name
}

/// What a Java file must be called and which class to start, whatever its present name.
pub struct Classes {
    /// The public top-level type, which the file must be named after.
    pub public: Option<String>,
    /// The qualified name of the class that declares `main`.
    pub main: Option<String>,
}

/// `stem` is the file's present name, which settles a tie between classes.
pub fn find_classes(source: &[u8], stem: &str) -> Classes {
    let tokens = tokens::words(source, Syntax::Java);
    let mut outline = Outline::default();
    for start in 0..tokens.len() {
        outline.read_first(&tokens[start..]);
    }
    Classes {
        public: outline.public_type.map(str::to_owned),
        main: outline
            .main_class(stem)
            .map(|class| qualified(&class, source, Syntax::Java)),
    }
}

/// The name of a class of `source`, after that of its package.
fn qualified(class: &str, source: &[u8], syntax: Syntax) -> String {
    match imports::package(source, syntax) {
        Some(package) => format!("{package}.{class}"),
        None => class.to_owned(),
    }
}

/// What the tokens so far have declared.
#[derive(Default)]
struct Outline<'a> {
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
            ["public", ..] => self.is_public = true,
            ["class" | "interface" | "enum" | "record", name, ..]
                if name.starts_with(is_in_name) =>
            {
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
        Some(best.join("$"))
    }
}

/// Kotlin's compiler makes a jar that starts by itself when there is just one `main`. Otherwise the
/// run command must name the class. `entry` is the main class or file, if the file set names one.
pub fn arrange_kotlin(unit: &mut Unit, entry: Option<&str>) {
    let code = |file: &PathBuf| unit.files.get(file).map_or(&[][..], Vec::as_slice);
    let has_main = |file: &&PathBuf| {
        let words = tokens::words(code(file), Syntax::Kotlin);
        words.windows(2).any(|pair| pair == ["fun", "main"])
    };
    let programs: Vec<_> = unit.sources.iter().filter(has_main).collect();
    let main = match programs[..] {
        [first, _, ..] if !programs.contains(&&unit.main) => first,
        [_, _, ..] => &unit.main,
        _ => return,
    };
    unit.class = match entry.filter(|name| !name.ends_with(".kt")) {
        Some(class) => class.to_owned(),
        None => class_of_file(code(main), &stem(main)),
    };
    if let Some(run) = &mut unit.language.run
        && let Some(place) = run.0.iter().position(|word| word == "-jar")
    {
        run.0[place] = "-cp".to_owned();
        run.0.push("{class}".to_owned());
    }
}

/// The class that holds a file's top-level functions, as `a.b.SumKt` for `sum.kt` in `a.b`.
pub fn class_of_file(code: &[u8], stem: &str) -> String {
    let mut name = stem.replace(|next| !is_in_name(next), "_");
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert(0, '_');
    }
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    qualified(&format!("{name}Kt"), code, Syntax::Kotlin)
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
        let found = find_classes(source.as_bytes(), "a");
        assert_eq!(found.public.unwrap(), "Solve");
        assert_eq!(found.main.unwrap(), "a.b.Solve");
    }

    #[test]
    fn the_class_named_like_the_file_wins_a_tie() {
        let source = "
            class Scratch { static void main(String[] a) {} }
            class Sum { static void main(String[] a) {} }";
        assert_eq!(find_classes(source.as_bytes(), "sum").main.unwrap(), "Sum");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_public_class_is_a_plain_file_name(source in FRAGMENTS) {
            let public = find_classes(source.as_bytes(), "a").public;
            prop_assert!(public.is_none_or(|name| name.chars().all(is_in_name)));
        }
    }

    #[test]
    fn a_files_class_is_named_after_it() {
        assert_eq!(
            class_of_file(b"package a.b;\nfun main() {}", "sum"),
            "a.b.SumKt"
        );
        assert_eq!(class_of_file(b"// package a\n", "2-sat"), "_2_satKt");
    }
}
