//! The `{a,b}` alternatives in the globs of `submissions.yaml`.

use crate::text;

/// Past this many, the alternatives of a glob are not looked at one by one.
const MAX_ALTERNATIVES: usize = 256;

/// No name in a package has a blank, so those in `{a, b}` are only there to be read.
pub fn without_blanks(glob: &str) -> String {
    let mut depth = 0_usize;
    let mut kept = String::new();
    for character in glob.chars() {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ if depth > 0 && character.is_whitespace() => continue,
            _ => {}
        }
        kept.push(character);
    }
    kept
}

/// The alternatives with which `glob` covers none of `names`. Each is probably misspelt.
pub fn unused_alternatives<'a>(glob: &'a str, names: &[&str]) -> Vec<&'a str> {
    let mut unused = Vec::new();
    if glob.matches([',', '{']).count() > MAX_ALTERNATIVES {
        return unused;
    }
    for (open, _) in glob.match_indices('{') {
        let Some((inside, after)) = glob[open + 1..].split_once('}') else {
            break;
        };
        // Braces within braces are not looked into.
        if inside.contains('{')
            || glob[..open].matches('{').count() > glob[..open].matches('}').count()
        {
            continue;
        }
        for alternative in inside.split(',') {
            let narrowed = format!("{}{alternative}{after}", &glob[..open]);
            if !names.iter().any(|name| text::glob_covers(&narrowed, name)) {
                unused.push(alternative);
            }
        }
    }
    unused
}
