//! Edits a TOML file, keeping its comments, its encoding and its line ends.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Table};

use super::changes::{Changes, exists};
use crate::formats::Config;
use crate::fs::file;
use crate::model::{Context, Result, fail};
use crate::text;

pub struct Document {
    pub toml: DocumentMut,
    path: PathBuf,
    /// None if there is no such file yet.
    bytes: Option<Vec<u8>>,
    /// Those bytes, decoded.
    text: String,
}

impl Document {
    /// A file that does not exist yet is an empty document.
    pub fn open(path: &Path) -> Result<Self> {
        if !exists(path) {
            return Self::parse(path, None);
        }
        let bytes = file::read(path, Config::MAX_BYTES)?;
        Self::parse(path, Some(bytes))
    }

    fn parse(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let old = bytes.as_deref().unwrap_or_default();
        let text = text::read_to_string(old).cannot_at("read", path)?;
        if encode(&text, old) != old {
            fail!(
                "{} cannot be edited without harm to its encoding; save it as UTF-8",
                text::path(path)
            );
        }
        let toml = with_line_feeds(&text).parse().cannot_at("read", path)?;
        Ok(Self {
            toml,
            path: path.to_owned(),
            bytes,
            text,
        })
    }

    pub fn exists(&self) -> bool {
        self.bytes.is_some()
    }

    /// An empty table that will be written last, under `comment`.
    pub fn new_table(&mut self, comment: Option<&str>) -> Item {
        // Comments that end the file belong to what is above them, so they must stay above the
        // new table.
        let mut above = self.toml.trailing().as_str().unwrap_or_default().to_owned();
        self.toml.set_trailing("");
        if !above.is_empty() && !above.ends_with('\n') {
            above.push('\n');
        }
        if !self.text.is_empty() {
            above.push('\n');
        }
        if let Some(comment) = comment {
            above.push_str(&format!("# {comment}\n"));
        }
        let mut table = Table::new();
        table.decor_mut().set_prefix(above);
        table.set_position(Some(isize::MAX));
        Item::Table(table)
    }

    fn render(&self) -> Vec<u8> {
        let ending = ["\r\n", "\n", "\r"]
            .into_iter()
            .find(|ending| self.text.contains(ending))
            .unwrap_or("\n");
        let new = self.toml.to_string();
        // After a mere addition, even mixed line ends stay as they were.
        let text = match new.strip_prefix(&with_line_feeds(&self.text)) {
            Some(added) => self.text.clone() + &added.replace('\n', ending),
            None => new.replace('\n', ending),
        };
        encode(&text, self.bytes.as_deref().unwrap_or_default())
    }

    /// Adds the write to `changes`, unless the file would stay the same.
    pub fn plan(self, changes: &mut Changes) {
        let new = self.render();
        match self.bytes {
            Some(old) if old == new => {}
            Some(old) => changes.edit(self.path, old, new),
            None => changes.create(self.path, new),
        }
    }
}

fn with_line_feeds(text: &str) -> String {
    let ending = if text.contains('\n') { "\r\n" } else { "\r" };
    text.replace(ending, "\n")
}

/// `text` in the encoding that the byte-order mark of `model` announces.
fn encode(text: &str, model: &[u8]) -> Vec<u8> {
    let units = || [0xfeff].into_iter().chain(text.encode_utf16());
    match model {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_new_table_leaves_every_old_byte_in_place(
            text in r"(# é\r?\n|\r?\n){0,2}(a = 1 # one\r?\n)?(\[t\]\r?\n)?(# end(\r?\n)?)?",
            mark in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]),
        ) {
            let old = encode(&text, mark);
            let mut document = Document::parse(Path::new("x"), Some(old.clone())).unwrap();
            document.toml["new"] = document.new_table(Some("why"));
            let new = document.render();
            prop_assert!(new.starts_with(&old));
            prop_assert!(Document::parse(Path::new("x"), Some(new)).unwrap().toml.contains_table("new"));
        }
    }
}
