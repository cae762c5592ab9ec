//! Adds problems, each with a solution from a template.

use crate::authoring::templates::{MissingTool, Template};
use crate::authoring::{Written, solution};
use crate::cli::Globals;
use crate::formats::Repository;
use crate::model::{Result, fail};

/// Gives each of `problems` its first solution, and tells `report` of its files. With no
/// `language`, they take the repository's usual one. Returns what this machine lacks to build them.
fn add_problems(
    repository: &Repository,
    problems: &[String],
    language: Option<&str>,
    report: impl Fn(&[Written]),
) -> Result<Option<MissingTool>> {
    let template = Template::blank(repository, language)?;
    for (index, problem) in problems.iter().enumerate() {
        solution::check_free(repository, problem)?;
        if problems[..index].contains(problem) {
            fail!("{problem} is named twice; name each problem once");
        }
    }
    for problem in problems {
        report(&solution::create(repository, problem, &template)?);
    }
    Ok(template.missing_tool)
}

/// Add a problem, with a solution from a template
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner new two-sum --lang cpp")]
pub struct Args {
    /// Each problem's name, which becomes its folder's
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// A language or its extension [default: that of most problems here, else rust]
    #[arg(long, value_name = "LANGUAGE")]
    lang: Option<String>,
}

pub fn run(args: &Args, globals: &Globals) -> Result<u8> {
    let repository = globals.repository()?;
    let show = |written: &[Written]| globals.show_written(written);
    if let Some(missing) = add_problems(&repository, &args.names, args.lang.as_deref(), show)? {
        globals.console.warning(&missing.to_string());
    }
    let add = globals.command_line("add", &args.names[0]);
    globals.show_next(&format!("`{add}` adds a case"));
    Ok(0)
}
