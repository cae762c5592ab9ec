//! A package's `problem.xml`, and the paths and numbers in it.

use std::path::{Component, Path, PathBuf};

use super::xml::{self, Element};
use crate::fs::file;
use crate::model::units::MIB;
use crate::model::{Error, Result};
use crate::text;

pub const FILE: &str = "problem.xml";
const MAX_BYTES: u64 = 16 * MIB;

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
        description.root = xml::parse(&document).map_err(|cause| {
            description.fault(&format!("{cause}; mend it, or download the package again"))
        })?;
        Ok(description)
    }

    /// An error in the description. `message` may quote the user's text.
    pub fn fault(&self, message: &str) -> Error {
        let path = text::path(&self.folder.join(FILE));
        let message = text::clipped(message.as_bytes(), 500);
        Error::Invalid(format!("{path}: {message}"))
    }

    /// The text of a child that `parent` must have.
    pub fn required<'e>(&self, parent: &'e Element, child: &str) -> Result<&'e str> {
        let missing = || self.fault(&format!("<{}> has no <{child}>; add it", parent.name));
        parent.text_of(child).ok_or_else(missing)
    }

    /// The `points` of a test or a group.
    pub fn points(&self, element: &Element) -> Result<Option<f64>> {
        let Some(written) = element.attribute("points") else {
            return Ok(None);
        };
        match written.trim().parse::<f64>() {
            Ok(points) if points.is_finite() && points >= 0.0 => Ok(Some(points)),
            _ => Err(self.fault(&format!(
                "`{written}` is not a number of points; write one such as 2.5"
            ))),
        }
    }

    /// A path in the package. Files are read and written there, so it must not lead outside.
    pub fn path(&self, written: &str) -> Result<PathBuf> {
        let relative = PathBuf::from(written.replace('\\', "/"));
        let leads_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !relative.components().all(leads_down) {
            return Err(self.fault(&format!(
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
            None => Err(self.fault(&format!(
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_width_is_the_least_number_of_digits() {
        assert_eq!(fill("tests/%02d.a", 7).unwrap(), "tests/07.a");
        assert_eq!(fill("tests/%02d", 100).unwrap(), "tests/100");
        assert_eq!(fill("data/%d", 7).unwrap(), "data/7");
        assert_eq!(fill("tests/01", 7), None);
        assert_eq!(fill("tests/%s.d", 7), None);
    }
}
