//! A map within a YAML file, as the text of a file of its own.

use std::collections::BTreeMap;

use super::parse::{self, Value};

/// The map's own text in `source`, if that reads back as the map. Otherwise it is written anew.
pub fn document(value: &Value, source: &str) -> String {
    if let Value::Map(map) = value
        && let Some((before, rest)) = map.start.and_then(|start| source.split_at_checked(start))
        && let Some(text) = block(before, rest).or_else(|| braces(before, rest))
        && parse::document(text.clone(), &BTreeMap::new()).is_ok_and(|read| *read == *value)
    {
        return text;
    }
    flow(value) + "\n"
}

/// The lines that are indented as far as the first key, which starts `rest`.
fn block(before: &str, rest: &str) -> Option<String> {
    let indent = before.rsplit('\n').next()?;
    if indent.bytes().any(|byte| byte != b' ') {
        return None;
    }
    let mut lines = rest.lines();
    let mut text = format!("{}\n", lines.next()?);
    for line in lines {
        match line.strip_prefix(indent) {
            Some(inner) => text.push_str(inner),
            None if line.trim().is_empty() => {}
            None => break,
        }
        text.push('\n');
    }
    Some(text)
}

/// The text from the brace that ends `before` to the one that closes it.
fn braces(before: &str, rest: &str) -> Option<String> {
    if !before.trim_end().ends_with('{') {
        return None;
    }
    let mut depth = 1;
    for (index, brace) in rest.match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        if depth == 0 {
            return Some(format!("{{{}}}\n", &rest[..index]));
        }
    }
    None
}

fn flow(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Text(text) => quoted(text),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(|item| flow(item)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Map(map) => {
            let mut pairs = Vec::new();
            for (key, value) in &map.pairs {
                // Scores and switches must not become text, as arguments in a list must.
                let written = match value.text() {
                    Some(text) if is_number_or_switch(text) => text.to_owned(),
                    _ => flow(value),
                };
                pairs.push(format!("{}: {written}", quoted(key)));
            }
            format!("{{{}}}", pairs.join(", "))
        }
    }
}

fn is_number_or_switch(text: &str) -> bool {
    let is_number = text
        .parse::<f64>()
        .is_ok_and(|number| number.to_string() == text);
    is_number || text == "true" || text == "false"
}

/// A string of JSON is one of YAML too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inner_map_keeps_its_text_or_at_least_its_meaning() {
        for (source, wanted) in [
            (
                "m:\n  a: ['1'] # é\n  b:\n    - x\nz: 1",
                "a: ['1'] # é\nb:\n  - x\n",
            ),
            ("m:\r\n  a: 1\r\n  b: 2\r\n", "a: 1\nb: 2\n"),
            ("m: {a: {b: 1}} # note", "{a: {b: 1}}\n"),
            (
                "x: &x {a: 1}\nm:\n  <<: *x\n  b: ['2']",
                "{\"b\": [\"2\"], \"a\": 1}\n",
            ),
        ] {
            let root = parse::document(source.to_owned(), &BTreeMap::new()).unwrap();
            let (_, map) = root.pairs().iter().find(|(key, _)| key == "m").unwrap();
            assert_eq!(document(map, source), wanted);
        }
    }
}
