//! An XML document as a tree of elements.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// A package's description is about seven elements deep.
const MAX_DEPTH: usize = 64;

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

/// The root element, or what is wrong and on which line.
pub fn parse(document: &str) -> Result<Element, String> {
    let mut reader = Reader::from_str(document);
    read_root(&mut reader).map_err(|cause| {
        let read = document.bytes().take(reader.buffer_position() as usize);
        let line = read.filter(|&byte| byte == b'\n').count() + 1;
        format!("line {line}: {cause}")
    })
}

fn read_root(reader: &mut Reader<&[u8]>) -> Result<Element, String> {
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

fn element(tag: &BytesStart<'_>) -> Result<Element, String> {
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
    fn a_fault_is_given_its_line() {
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
