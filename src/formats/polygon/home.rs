//! A package's title and statement.

use std::path::{Path, PathBuf};

use super::description::Description;
use crate::fs::listing::list;
use crate::model::{Home, Result};

const PICTURES: [&str; 7] = ["png", "jpg", "jpeg", "gif", "svg", "eps", "pdf"];

pub fn read(description: &Description<'_>) -> Result<Home> {
    let mut names = description.root.all("names/name");
    names.sort_by_key(|name| name.attribute("language") != Some("english"));
    let title = names.iter().find_map(|name| name.attribute("value"));
    Ok(Home {
        folder: description.folder.join("files"),
        title: title.map(str::to_owned),
        statement: statement(description)?,
        ..Home::default()
    })
}

/// English comes first. Each file lies in a folder that is named for its language.
fn statement(description: &Description<'_>) -> Result<Vec<PathBuf>> {
    let mut statements = description.root.all("statements/statement");
    statements.sort_by_key(|statement| statement.attribute("language") != Some("english"));
    let mut files = Vec::new();
    for statement in statements {
        let path = description.path(statement.attribute("path").unwrap_or_default())?;
        if !path.is_file() {
            continue;
        }
        let mut pictures = list(path.parent().unwrap_or(description.folder))?;
        pictures.retain(|other| is_picture(other) && *other != path && !files.contains(other));
        files.push(path);
        files.extend(pictures);
    }
    Ok(files)
}

fn is_picture(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_known = PICTURES
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    // A tutorial gives the solution away.
    is_known && path.file_stem().is_some_and(|stem| stem != "tutorial")
}
