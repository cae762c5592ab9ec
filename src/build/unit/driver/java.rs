//! A driver in Java is compiled with the submission, and its class is the one that is started.

use std::path::PathBuf;

use super::{Driven, Driver};
use crate::build::unit::files::stem;
use crate::build::unit::java::without_byte_order_mark;
use crate::build::unit::{Unit, java_classes, tokens};
use crate::model::Result;
use crate::text;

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
    let Some(class) = java_classes::find(&driver.text(), &stem(&driver.path)).main else {
        return driver.lacks_main();
    };
    let mut code = without_byte_order_mark(&driver.code).to_vec();
    if !class.contains('.') {
        leave_package(unit, &driver.text());
    }
    // The submission's own program may be a `Main` too.
    let name = class.rsplit('.').next().unwrap_or_default();
    let name = name.split('$').next().unwrap_or_default();
    if declares(unit, name) {
        code = tokens::replace(&code, |tokens| {
            rename(tokens, name, &format!("{name}Driver"))
        });
    }
    let source = text::read_to_string(code.as_slice()).unwrap_or_default();
    let classes = java_classes::find(&source, &stem(&driver.path));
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
fn leave_package(unit: &mut Unit, driver: &str) {
    let package = unit.files.get(&unit.main).map(|code| package_of(code));
    let Some(package) = package.filter(|name| !name.is_empty()) else {
        return;
    };
    // A driver may import the package itself.
    let name = tokens::tokens(&package);
    let is_named = |words: &[&str]| words[0] == "import" && words[1..] == name;
    let driver = tokens::tokens(driver);
    let driver: Vec<&str> = driver
        .into_iter()
        .filter(|word| *word != "static")
        .collect();
    if driver.windows(name.len() + 1).any(is_named) {
        return;
    }
    for code in unit.files.values_mut() {
        if package_of(code) == package {
            *code = tokens::replace(code, |tokens| {
                let indices = 0..package_line(tokens).len();
                indices.map(|index| (index, String::new())).collect()
            });
        }
    }
}

/// The tokens of the `package` statement, which comes first if there is one.
fn package_line<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let first = tokens.split_inclusive(|token| *token == ";").next();
    let line = first.filter(|line| line.starts_with(&["package"]));
    line.unwrap_or_default()
}

fn package_of(code: &[u8]) -> String {
    let source = text::read_to_string(code).unwrap_or_default();
    match package_line(&tokens::tokens(&source)) {
        [_, name @ .., _] => name.concat(),
        _ => String::new(),
    }
}

fn declares(unit: &Unit, class: &str) -> bool {
    unit.files.values().any(|code| {
        let source = text::read_to_string(code.as_slice()).unwrap_or_default();
        let tokens = tokens::tokens(&source);
        tokens.windows(2).any(|pair| pair == ["class", class])
    })
}

fn rename(tokens: &[&str], old: &str, new: &str) -> Vec<(usize, String)> {
    let indices = (0..tokens.len()).filter(|&index| tokens[index] == old);
    indices.map(|index| (index, new.to_owned())).collect()
}

pub fn is_at_fault(driver: &Driver, message: &str) -> bool {
    let code = driver.text();
    let tokens = tokens::tokens(&code);
    let inherits_names = tokens.contains(&"extends") || code.contains("import static");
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
