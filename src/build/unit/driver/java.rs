//! A driver in Java is compiled with the submission, and its class is the one that is started.
//!
//! Two things can keep them from compiling together, and both are fixed in the copies that are
//! built. A submission in a package is taken out of it if the driver could not see it there. A
//! driver whose class has the name of one of the submission's is renamed.
//!
//! When the build fails, the driver is built with an empty submission. [`is_at_fault`] reads that
//! build's message, to tell the teacher's error from a name that the student was to define.

use std::path::PathBuf;

use super::{Driven, Driver};
use crate::build::unit::Unit;
use crate::build::unit::files::stem;
use crate::build::unit::jvm::find_classes;
use crate::model::Result;
use crate::syntax::{Syntax, imports, tokens};
use crate::text::decoded;

/// How `javac` starts an error that only tells of a class or a member which is not there.
const MISSING_NAMES: [&str; 5] = [
    "cannot find symbol",
    "package ",
    "method does not override",
    "static import only",
    "cannot inherit",
];

pub fn join(unit: &mut Unit, driven: &mut Driven) -> Result<()> {
    let driver = &driven.driver;
    let Some(class) = find_classes(&driver.code, &stem(&driver.path)).main else {
        return driver.lacks_main();
    };
    let mut code = decoded(&driver.code);
    if !class.contains('.') {
        leave_package(unit, &driver.code);
    }
    // The submission's own program may be a `Main` too.
    let name = class.rsplit('.').next().unwrap_or_default();
    let name = name.split('$').next().unwrap_or_default();
    if declares(unit, name) {
        code = rename(&code, name, &format!("{name}Driver"));
    }
    let classes = find_classes(&code, &stem(&driver.path));
    unit.class = classes.main.unwrap_or_default();
    driven.file = match classes.public {
        Some(public) => PathBuf::from(format!("{public}.java")),
        None => super::free_name(unit, &driven.file),
    };
    unit.files.insert(driven.file.clone(), code);
    unit.sources.retain(|source| *source != driven.file);
    unit.sources.push(driven.file.clone());
    Ok(())
}

/// An IDE puts a student's classes in a package, where a driver that is in none cannot see them.
fn leave_package(unit: &mut Unit, driver: &[u8]) {
    let package_of = |code: &Vec<u8>| imports::package(code, Syntax::Java);
    let Some(package) = unit.files.get(&unit.main).and_then(package_of) else {
        return;
    };
    // A driver may import the package itself.
    let prefix = format!("{package}.");
    let imported = imports::modules(driver, Syntax::Java);
    if imported.iter().any(|name| name.starts_with(&prefix)) {
        return;
    }
    for code in unit.files.values_mut() {
        let words = tokens::words(code, Syntax::Java);
        if words.starts_with(&["package"])
            && package_of(code).as_ref() == Some(&package)
            && let Some(end) = words.iter().position(|word| *word == ";")
        {
            let changes = (0..=end).map(|index| (index, String::new()));
            *code = tokens::replace(code, Syntax::Java, changes.collect());
        }
    }
}

fn declares(unit: &Unit, class: &str) -> bool {
    unit.files.values().any(|code| {
        let words = tokens::words(code, Syntax::Java);
        words.windows(2).any(|pair| pair == ["class", class])
    })
}

fn rename(code: &[u8], old: &str, new: &str) -> Vec<u8> {
    let words = tokens::words(code, Syntax::Java);
    let indices = (0..words.len()).filter(|&index| words[index] == old);
    let changes = indices.map(|index| (index, new.to_owned()));
    tokens::replace(code, Syntax::Java, changes.collect())
}

pub fn is_at_fault(driver: &Driver, message: &str) -> bool {
    let words = tokens::words(&driver.code, Syntax::Java);
    let imports_members = words.windows(2).any(|pair| pair == ["import", "static"]);
    let inherits_names = words.contains(&"extends") || imports_members;
    // A class's name starts with a capital, unless it is the problem's.
    let is_local = |name: &str| name.starts_with(char::is_lowercase) && name != driver.problem;
    message.lines().any(|line| {
        if let Some((_, error)) = line.split_once(": error: ") {
            return !MISSING_NAMES.iter().any(|start| error.starts_with(start));
        }
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["symbol:", "variable" | "method", name, ..] => is_local(name) && !inherits_names,
            _ => false,
        }
    })
}
