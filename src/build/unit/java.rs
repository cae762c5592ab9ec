//! Arranges a Java unit as `javac` wants it, and chooses the class to start.

use std::path::{Path, PathBuf};

use super::files::stem;
use super::{Unit, java_classes};
use crate::text;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A name this long may be too long for a file, so the compiler is left to refuse the class.
const OVERLONG_NAME: usize = 200;

/// `javac` insists that a public class lies in a file of its name, with no byte-order mark.
/// `entry` is the main class or file, if the file set names one.
pub fn arrange(unit: &mut Unit, entry: Option<&str>) {
    let original_names = unit.sources.clone();
    let mut main_class = None;
    for source in &mut unit.sources {
        let Some(contents) = unit.files.remove(source) else {
            continue;
        };
        let contents = without_byte_order_mark(&contents).to_vec();
        let code = text::read_to_string(contents.as_slice()).unwrap_or_default();
        let classes = java_classes::find(&code, &stem(source));
        let is_main_file = *source == unit.main;
        if let Some(class) = &classes.public {
            *source = name_after_class(source, class, &original_names);
        }
        if classes.main.is_some() && (is_main_file || main_class.is_none()) {
            main_class = classes.main;
        }
        if is_main_file {
            unit.main.clone_from(source);
        }
        unit.files.insert(source.clone(), contents);
    }
    if let Some(class) = entry
        && !class.ends_with(".java")
    {
        main_class = Some(class.to_owned());
    }
    unit.class = main_class.unwrap_or_else(|| stem(&unit.main));
}

pub fn without_byte_order_mark(code: &[u8]) -> &[u8] {
    code.strip_prefix(BYTE_ORDER_MARK).unwrap_or(code)
}

/// The name that `source` should have, or its present name if that one cannot be used.
fn name_after_class(source: &Path, class: &str, taken: &[PathBuf]) -> PathBuf {
    let name = source.with_file_name(format!("{class}.java"));
    if taken.contains(&name) || name.as_os_str().len() >= OVERLONG_NAME {
        return source.to_owned();
    }
    name
}
