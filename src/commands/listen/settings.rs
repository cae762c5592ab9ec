//! A received problem's table in `runner.toml`.

use toml_edit::{InlineTable, Item, Table, TableLike, Value, value};

use super::companion::Task;
use crate::authoring::document::Document;
use crate::formats::Config;
use crate::model::{Context, Result};
use crate::text;

const MAX_VALUE_BYTES: usize = 255;

/// What a task says that `runner.toml` can hold.
pub struct ProblemSettings {
    address: Option<String>,
    values: Vec<(&'static str, Value)>,
    skip: bool,
    /// What is left for the user to do.
    pub warnings: Vec<String>,
}

impl ProblemSettings {
    pub fn of(task: &Task) -> Self {
        let mut settings = Self {
            address: task.address(),
            values: Vec::new(),
            skip: task.is_interactive(),
            warnings: Vec::new(),
        };
        settings.set("time_limit", task.time_limit.map(show_time));
        settings.set(
            "memory_limit",
            task.memory_limit.map(|size| format!("{size}MiB")),
        );
        settings.set("input_file", task.input_file());
        settings.set("output_file", task.output_file());
        if task.has_input_pattern() {
            settings
                .warn("its input file has no fixed name, so the solution is given standard input, and writes to standard output");
        }
        if task.is_interactive() {
            settings
                .warn("it is interactive; in runner.toml, put an `interactor` in place of `skip`");
        } else if task.tests.is_empty() {
            settings.warn("it came with no samples; `runner add` adds a case");
        }
        settings
    }

    /// Keeps a value only if `runner.toml` would accept it.
    fn set(&mut self, key: &'static str, sent: Option<String>) {
        let Some(sent) = sent else {
            return;
        };
        let setting = Value::from(&sent);
        let loads = || Config::parse(Config::FILE.into(), format!("{key} = {setting}")).is_ok();
        if sent.len() <= MAX_VALUE_BYTES && loads() {
            self.values.push((key, setting));
        } else {
            let shown = text::clipped(sent.as_bytes(), 60);
            self.warn(&format!(
                "`{shown}` cannot be its `{key}`; set that in runner.toml"
            ));
        }
    }

    fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.to_owned());
    }

    /// A key that is there already may be the user's correction, so it stays.
    pub fn add_to(&self, document: &mut Document, problem: &str) -> Result<()> {
        let is_new = entry(document, problem).is_none();
        if is_new {
            add_table(document, problem, self.address.as_deref())?;
        }
        let table = table_mut(document, problem)
            .ok_or("the problem's entry is not a table")
            .cannot("edit runner.toml")?;
        for (key, setting) in &self.values {
            table.entry(key).or_insert(value(setting.clone()));
        }
        // If an older table has no `skip`, the user removed it on purpose.
        if self.skip && is_new {
            table.insert("skip", value(true));
        }
        Ok(())
    }
}

/// Gives every task below the root a table, so that `runner` goes on grading them there.
pub fn list_all_tasks(document: &mut Document) -> Result<()> {
    if entry(document, ".").is_some() {
        return Ok(());
    }
    let comment = "The solutions that have their cases beside them are graded too.";
    add_table(document, ".", Some(comment))
}

fn show_time(millis: f64) -> String {
    if millis % 1000.0 == 0.0 {
        format!("{}s", millis / 1000.0)
    } else {
        format!("{}ms", millis.round())
    }
}

/// The URL in the comment just above a problem's table. It tells apart problems of one title.
pub fn address_of<'a>(document: &'a Document, problem: &str) -> Option<&'a str> {
    let table = entry(document, problem)?.as_table()?;
    let above = table.decor().prefix()?.as_str()?;
    let comment = above.lines().last()?.strip_prefix("# ")?;
    comment.contains("://").then_some(comment)
}

fn entry<'a>(document: &'a Document, problem: &str) -> Option<&'a Item> {
    document.toml.get("problems")?.get(problem)
}

fn table_mut<'a>(document: &'a mut Document, problem: &str) -> Option<&'a mut dyn TableLike> {
    let problems = document.toml.get_mut("problems")?;
    problems.get_mut(problem)?.as_table_like_mut()
}

fn add_table(document: &mut Document, problem: &str, comment: Option<&str>) -> Result<()> {
    let is_inline = document
        .toml
        .get("problems")
        .is_some_and(Item::is_inline_table);
    let table = if is_inline {
        value(InlineTable::new())
    } else {
        document.new_table(comment)
    };
    // An implicit table gets no `[problems]` line of its own.
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let problems = document.toml.entry("problems").or_insert(implicit.into());
    let problems = problems
        .as_table_like_mut()
        .ok_or("`problems` is not a table")
        .cannot("edit runner.toml")?;
    problems.insert(problem, table);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::authoring::names;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, ..crate::seeded() })]

        #[test]
        fn whatever_is_sent_the_settings_still_load(
            name in any::<String>(),
            words in r#"(://|[\n\r\x00\x7f"'\\/#\[ é]|a){0,8}"#,
            time in prop_oneof![any::<f64>(), 0.0..5000.0],
        ) {
            let json = serde_json::json!({
                "name": name,
                "url": words,
                "timeLimit": time,
                "memoryLimit": time,
                "tests": [],
                "input": {"type": "file", "fileName": words},
            });
            let task = Task::parse(json.to_string().as_bytes()).unwrap();
            let mut document = Document::open("/nonexistent/runner.toml".as_ref()).unwrap();
            let problem = names::from_title(&name);
            ProblemSettings::of(&task).add_to(&mut document, &problem).unwrap();
            let config = Config::parse(Config::FILE.into(), document.toml.to_string());
            prop_assert!(config.is_ok_and(|config| config.task_paths(&[problem]).is_empty()));
        }
    }
}
