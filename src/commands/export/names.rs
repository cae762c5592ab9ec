//! Names that a judge accepts, and that it sorts as the runner does.
//!
//! A judge passes over a file with any other character in its name, and runs cases in the order of
//! their names' bytes, where the runner puts `2` before `10`.

use std::collections::HashSet;

pub use crate::formats::is_valid_name as is_valid;

/// These would be taken for a folder's settings.
const RESERVED: [&str; 2] = ["test_group", "testdata"];
/// This leaves room for a number and an extension.
const MAX_LENGTH: usize = 200;

/// `name` as one part of a path, with no dot in it.
pub fn plain(name: &str) -> String {
    let mut plain = String::new();
    for letter in name.chars().take(MAX_LENGTH) {
        plain.push(match letter {
            '/' | '-' if !plain.is_empty() => '-',
            _ if letter.is_ascii_alphanumeric() => letter,
            _ => '_',
        });
    }
    if plain.is_empty() {
        plain.push('_');
    }
    plain
}

/// Plain names, which are numbered if a judge would not tell them apart or keep their order.
pub fn in_order<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    numbered_if_needed(names.into_iter().map(plain).collect())
}

fn numbered_if_needed(names: Vec<String>) -> Vec<String> {
    let mut taken = HashSet::from(RESERVED.map(str::to_owned));
    let are_distinct = names.iter().all(|name| taken.insert(name.to_lowercase()));
    // Some judges sort names, and others sort paths.
    let is_before = |a: &String, b: &String| a < b && format!("{a}.") < format!("{b}.");
    if are_distinct && names.iter().is_sorted_by(|a, b| is_before(a, b)) {
        return names;
    }
    let width = names.len().to_string().len();
    let numbered = |(number, name)| format!("{number:0width$}-{name}");
    (1_usize..).zip(names).map(numbered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn names_are_numbered_only_where_they_must_be() {
        assert_eq!(in_order(["a/1", "a/2", "b"]), ["a-1", "a-2", "b"]);
        assert_eq!(in_order(["2", "10"]), ["1-2", "2-10"]);
        assert_eq!(in_order(["A", "a"]), ["1-A", "2-a"]);
        assert_eq!(in_order(["testdata"]), ["1-testdata"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_names_come_out_valid_and_sorted(
            names in prop::collection::vec("[aB1/. é-]{0,4}", 0..12),
        ) {
            let names = in_order(names.iter().map(String::as_str));
            prop_assert!(names.iter().all(|name| is_valid(name)));
            prop_assert!(names.is_sorted_by(|a, b| a < b));
        }
    }
}
