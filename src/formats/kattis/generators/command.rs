//! A generator's command line: its words, and the seed that goes into them.

use sha2::{Digest, Sha512};

const SEEDS: u32 = 1 << 31;

/// The seed that BAPCtools gives to `command`, in which `{count}` has been filled in.
pub fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let mut text = salt.to_owned();
    if count != 1 {
        text.push_str(&format!(":{}", i128::from(count) - 1));
    }
    text.push_str(command.trim());
    let digest = Sha512::digest(text);
    u32::from_be_bytes([digest[60], digest[61], digest[62], digest[63]]) % SEEDS
}

/// `arguments` with the seed of the attempt that follows `failures` others.
pub fn seeded(arguments: &[String], seed: u32, failures: u32) -> Vec<String> {
    let seed = (seed.wrapping_add(failures) % SEEDS).to_string();
    let fill = |argument: &String| argument.replace("{seed}", &seed);
    arguments.iter().map(fill).collect()
}

/// Fills in `{name}`, and makes `{seed:7}` plain `{seed}`: its number only varies the hash.
pub fn plain(argument: &str) -> String {
    let argument = argument.replace("{name}", "testcase");
    let mut parts = argument.split("{seed:");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|digit: char| digit.is_ascii_digit());
        if rest.len() < part.len() && rest.starts_with('}') {
            plain.push_str("{seed");
            plain.push_str(rest);
        } else {
            plain.push_str("{seed:");
            plain.push_str(part);
        }
    }
    plain
}

/// Splits as Python's `shlex.split` does. Unlike a shell, that knows no comments, and between
/// double quotes a backslash escapes only `"` and itself. An open quote gives `None`.
pub fn split(command: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = command.chars();
    while let Some(character) = characters.next() {
        if quote.is_none() && " \t\r\n".contains(character) {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') => word.push(characters.next()?),
            (Some('"'), '\\') => {
                let next = characters.next()?;
                if next != '"' && next != '\\' {
                    word.push('\\');
                }
                word.push(next);
            }
            _ => word.push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn words_are_those_that_python_finds() {
        let words = split(r#"g #. '' "a\ b\$\"" \ c'd e'"#).unwrap();
        assert_eq!(words, ["g", "#.", "", r#"a\ b\$""#, " cd e"]);
        assert_eq!(split("g 'open"), None);
        assert_eq!(plain("{seed:01}{seed:}{name}"), "{seed}{seed:}testcase");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn quoted_words_come_back(words in proptest::collection::vec("[a#é \n'\"\\\\]{0,6}", 0..5)) {
            let quote = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
            let line = Vec::from_iter(words.iter().map(quote)).join(" ");
            prop_assert_eq!(split(&line), Some(words));
        }
    }
}
