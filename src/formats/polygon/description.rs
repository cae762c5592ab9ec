//! Parses a package's `problem.xml`, and checks the paths and numbers in it.
//!
//! The file becomes a plain tree of [`Element`]s, which the other modules query by paths such as
//! `judging/testset`. So the many elements that the runner has no use for need no code.

use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::formats::packages::{line_at, stays_inside};
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Error, Result};
use crate::text;

pub const FILE: &str = "problem.xml";
const MAX_BYTES: u64 = 16 * MIB;
/// A real description is about seven elements deep.
const MAX_DEPTH: usize = 64;

pub struct Description<'a> {
    pub folder: &'a Path,
    pub root: Element,
}

impl<'a> Description<'a> {
    pub fn read(folder: &'a Path) -> Result<Self> {
        let document = file::read_text(&folder.join(FILE), MAX_BYTES)?;
        let mut description = Self {
            folder,
            root: Element::default(),
        };
        description.root = parse(&document).map_err(|cause| {
            description.error(&format!("{cause}; fix it, or download the package again"))
        })?;
        Ok(description)
    }

    /// An error in the description. `message` may quote the user's text.
    pub fn error(&self, message: &str) -> Error {
        let path = text::path(&self.folder.join(FILE));
        let message = text::clipped(message.as_bytes(), 500);
        Error::Invalid(format!("{path}: {message}"))
    }

    /// The text of a child that `parent` must have.
    pub fn required<'e>(&self, parent: &'e Element, child: &str) -> Result<&'e str> {
        let missing = || self.error(&format!("<{}> has no <{child}>; add it", parent.name));
        parent.text_of(child).ok_or_else(missing)
    }

    /// The `points` of a test or a group.
    pub fn points(&self, element: &Element) -> Result<Option<f64>> {
        let Some(written) = element.attribute("points") else {
            return Ok(None);
        };
        match written.trim().parse::<f64>() {
            Ok(points) if points.is_finite() && points >= 0.0 => Ok(Some(points)),
            _ => Err(self.error(&format!(
                "`{written}` is not a number of points; write one such as 2.5"
            ))),
        }
    }

    /// A path in the package. Files are read and written there, so it must not lead outside.
    pub fn path(&self, written: &str) -> Result<PathBuf> {
        let relative = PathBuf::from(written.replace('\\', "/"));
        if !stays_inside(&relative) {
            return Err(self.error(&format!(
                "`{written}` lies outside the package; move the file into it"
            )));
        }
        Ok(self.folder.join(relative))
    }

    /// The file of test `number`, by the pattern that is the child `name` of `testset`.
    pub fn numbered(&self, testset: &Element, name: &str, number: usize) -> Result<PathBuf> {
        let pattern = self.required(testset, name)?;
        match fill(pattern, number) {
            Some(path) => self.path(&path),
            None => Err(self.error(&format!(
                "<{name}> is `{pattern}`; write a pattern such as tests/%02d"
            ))),
        }
    }
}

/// Fills in the `%d` or `%02d` of a pattern, as `printf` would.
fn fill(pattern: &str, number: usize) -> Option<String> {
    let (before, rest) = pattern.split_once('%')?;
    let (width, after) = rest.split_once('d')?;
    let width = match width {
        "" => 0,
        _ => usize::from(width.strip_prefix('0')?.parse::<u8>().ok()?),
    };
    Some(format!("{before}{number:0width$}{after}"))
}

/// An XML element, with all that is in it.
#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
    text: String,
}

impl Element {
    /// The value of an attribute. One that is empty counts as absent.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| key == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// The elements at `path`, such as `tests/test`.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        let mut found = vec![self];
        for name in path.split('/') {
            let children = found.iter().flat_map(|element| &element.children);
            found = children.filter(|child| child.name == name).collect();
        }
        found
    }

    pub fn first(&self, path: &str) -> Option<&Self> {
        self.all(path).first().copied()
    }

    /// The text of the first element at `path`.
    pub fn text_of(&self, path: &str) -> Option<&str> {
        self.first(path).map(|element| element.text.trim())
    }
}

/// An element, or what is wrong with the XML.
type Parsed = std::result::Result<Element, String>;

/// The root element, or what is wrong and on which line.
fn parse(document: &str) -> Parsed {
    let mut reader = Reader::from_str(document);
    read_root(&mut reader).map_err(|cause| {
        let line = line_at(document, reader.buffer_position() as usize);
        format!("line {line}: {cause}")
    })
}

fn read_root(reader: &mut Reader<&[u8]>) -> Parsed {
    let mut open: Vec<Element> = Vec::new();
    loop {
        let event = reader.read_event().map_err(|cause| cause.to_string())?;
        let closed = match event {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(format!("elements are nested more than {MAX_DEPTH} deep"));
            }
            Event::Start(tag) => {
                open.push(element(&tag)?);
                None
            }
            Event::Empty(tag) => Some(element(&tag)?),
            Event::End(_) => open.pop(),
            Event::Text(text) => {
                add_text(&mut open, &text.xml10_content());
                None
            }
            Event::CData(text) => {
                add_text(&mut open, &text.xml10_content());
                None
            }
            Event::GeneralRef(reference) => {
                let escaped = format!("&{};", reference.xml10_content());
                let text = quick_xml::escape::unescape(&escaped);
                add_text(&mut open, &text.map_err(|cause| cause.to_string())?);
                None
            }
            Event::Eof => return Err("the document ends too early".to_owned()),
            _ => None,
        };
        match (closed, open.last_mut()) {
            (Some(child), Some(parent)) => parent.children.push(child),
            (Some(root), None) => return Ok(root),
            (None, _) => {}
        }
    }
}

fn add_text(open: &mut [Element], text: &str) {
    if let Some(innermost) = open.last_mut() {
        innermost.text.push_str(text);
    }
}

fn element(tag: &BytesStart<'_>) -> Parsed {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|cause| cause.to_string())?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.map_err(|cause| cause.to_string())?;
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(Element {
        name: tag.name().0.to_owned(),
        attributes,
        ..Element::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use quick_xml::escape::escape;

    #[test]
    fn a_width_is_the_least_number_of_digits() {
        assert_eq!(fill("tests/%02d.a", 7).unwrap(), "tests/07.a");
        assert_eq!(fill("tests/%02d", 100).unwrap(), "tests/100");
        assert_eq!(fill("data/%d", 7).unwrap(), "data/7");
        assert_eq!(fill("tests/01", 7), None);
        assert_eq!(fill("tests/%s.d", 7), None);
    }

    #[test]
    fn an_error_is_given_its_line() {
        assert!(parse("<a>\n<b>\n</a>").unwrap_err().starts_with("line 3"));
        assert!(parse(&"<a>".repeat(1000)).unwrap_err().contains("nested"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn escaped_text_comes_back(text in "[a<>&\"'é]{1,12}") {
            let escaped = escape(&text);
            let root = parse(&format!("<a b=\"{escaped}\"><c>{escaped}</c></a>")).unwrap();
            prop_assert_eq!(root.attribute("b"), Some(text.as_str()));
            prop_assert_eq!(root.text_of("c"), Some(text.as_str()));
        }

        #[test]
        fn a_document_that_is_cut_short_is_refused(length in 0usize..30) {
            let document = "<a b=\"1\"><c>2 &amp; 3</c><d/></a>";
            prop_assert!(parse(&document[..length]).is_err());
        }
    }
}
