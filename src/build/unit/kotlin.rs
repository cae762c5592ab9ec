//! Chooses the class that a Kotlin unit starts.

use std::path::PathBuf;

use super::Unit;
use super::files::stem;
use super::tokens::{is_word, tokens};
use crate::text;

/// The compiler makes a jar that starts by itself when there is just one `main`. Otherwise the
/// run command must name the class. `entry` is the main class or file, if the file set names one.
pub fn arrange(unit: &mut Unit, entry: Option<&str>) {
    let code = |file: &PathBuf| {
        let contents = unit.files.get(file).map_or(&[][..], Vec::as_slice);
        text::read_to_string(contents).unwrap_or_default()
    };
    let has_main = |code: &str| tokens(code).windows(2).any(|pair| pair == ["fun", "main"]);
    let programs: Vec<_> = unit
        .sources
        .iter()
        .filter(|file| has_main(&code(file)))
        .collect();
    let main = match programs[..] {
        [first, _, ..] if !programs.contains(&&unit.main) => first,
        [_, _, ..] => &unit.main,
        _ => return,
    };
    unit.class = match entry.filter(|name| !name.ends_with(".kt")) {
        Some(class) => class.to_owned(),
        None => class_of_file(&code(main), &stem(main)),
    };
    if let Some(run) = &mut unit.language.run
        && let Some(place) = run.0.iter().position(|word| word == "-jar")
    {
        run.0[place] = "-cp".to_owned();
        run.0.push("{class}".to_owned());
    }
}

/// The class that holds a file's top-level functions, as `a.b.SumKt` for `sum.kt` in `a.b`.
fn class_of_file(code: &str, stem: &str) -> String {
    let mut class = String::new();
    let mut lines = code.lines().map(tokens);
    if let Some(line) = lines.find(|line| line.starts_with(&["package"])) {
        class = line[1..].concat().replace([';', '`'], "") + ".";
    }
    let mut name = stem.replace(|next| !is_word(next), "_");
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        name.insert(0, '_');
    }
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    format!("{class}{name}Kt")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_class_is_named_after_it() {
        assert_eq!(
            class_of_file("package a.b;\nfun main() {}", "sum"),
            "a.b.SumKt"
        );
        assert_eq!(class_of_file("// package a\n", "2-sat"), "_2_satKt");
    }
}
