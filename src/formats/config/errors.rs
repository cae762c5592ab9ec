//! Errors that point at a line of `runner.toml`.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Config;
use crate::model::Error;
use crate::text::{self, suggestion};

impl Config {
    /// Only the first line of `span` is marked.
    pub(super) fn error(&self, span: Range<usize>, message: &str) -> Error {
        let path = text::path(&self.path);
        let message = text::clipped(message.as_bytes(), 700);
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.floor_char_boundary(span.end);
        let end = end.min(self.line_around(start).end);
        let mark = AnnotationKind::Primary.span(start..end);
        let snippet = Snippet::source(&self.text).path(&path).annotation(mark);
        let title = Level::ERROR.no_name().primary_title(&message);
        Error::Invalid(Renderer::plain().render(&[title.element(snippet)]))
    }

    pub(super) fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or(0..0);
        let line = &self.text[self.line_around(span.start)];
        if let Some(message) = unknown_name(error.message()) {
            return self.error(span, &message);
        }
        let mut message = error.message().to_owned();
        if let Some(advice) = advice_for(line) {
            message = format!("{message}; {advice}");
        }
        self.error(span, &message)
    }

    fn line_around(&self, at: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(at));
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let end = before.len() + after.find('\n').unwrap_or(after.len());
        start..end
    }
}

/// Rewords serde's message: unknown field `typed`, expected one of `a`, `b`.
fn unknown_name(message: &str) -> Option<String> {
    let rest = message.strip_prefix("unknown ")?;
    let what = if rest.starts_with("field") {
        "key"
    } else {
        "value"
    };
    let quoted: Vec<&str> = rest.split('`').skip(1).step_by(2).collect();
    let (typed, known) = quoted.split_first()?;
    let mut mend = suggestion(typed, known.iter().copied());
    if mend.is_empty() {
        mend = format!("; expected one of {}", known.join(", "));
    }
    Some(format!("unknown {what} `{typed}`{mend}"))
}

/// The likely cause of an error in `line`.
fn advice_for(line: &str) -> Option<String> {
    if line.contains(['“', '”', '‘', '’']) {
        return Some("use straight quotes, not curly ones".to_owned());
    }
    if line.chars().any(is_invisible) {
        let shown = text::name(line);
        return Some(format!("the line holds an invisible character: {shown}"));
    }
    let (_, value) = line.split_once('=')?;
    let is_bare_number = value.trim().starts_with(char::is_numeric) && !value.contains('"');
    is_bare_number.then(|| "a value with a unit goes in quotes, as in \"2s\"".to_owned())
}

fn is_invisible(character: char) -> bool {
    let alone = character.to_string();
    !character.is_ascii() && text::name(&alone) != alone
}
