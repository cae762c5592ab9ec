//! Keeps a generated input that a solution has failed, and says how to add it as a case.

use std::path::Path;

use super::report::Failure;
use crate::cache::Cache;
use crate::judge;
use crate::model::{Case, NewCases, Result};
use crate::text;

/// Copies the files of `case` to where they outlast the command, and points `failure` there.
/// `runner_add` is the command that adds a case to the problem, up to its flags.
pub fn keep(
    case: &Case,
    failure: &mut Failure,
    (place, runner_add): (&NewCases, &str),
    cache: &Cache,
) -> Result<()> {
    let stem = cache.new_run_folder()?.join(text::file_stem(&case.input));
    let copy = |file: &Path, extension: &str| -> Result<String> {
        let kept = stem.with_extension(extension);
        judge::store(judge::open(file, false)?, &kept)?;
        Ok(text::path(&kept))
    };
    let input = copy(&case.input, "in")?;
    let answer = case.answer.as_deref().map(|file| copy(file, "ans"));
    let answer = answer.transpose()?;
    let sure_answer = answer.as_deref().filter(|_| !failure.disputed);
    failure.add_command = add_command(place, runner_add, &input, sure_answer);
    let evidence = failure.result.evidence.get_or_insert_default();
    evidence.input_file = input;
    evidence.answer_file = answer;
    evidence.rerun = None;
    Ok(())
}

/// There is none if the problem has no place for such a case.
fn add_command(
    place: &NewCases,
    runner_add: &str,
    input: &str,
    answer: Option<&str>,
) -> Option<String> {
    let input = text::shell_word(input);
    let answer = answer.map(text::shell_word);
    match place {
        NewCases::Package { secret, .. } => {
            let (secret, answer) = (secret.as_ref()?, answer?);
            let folder = text::shell_word(&text::path(secret));
            let copy = format!("cp -i {input} {answer} {folder}");
            if secret.is_dir() {
                return Some(copy);
            }
            Some(format!("mkdir {folder}; {copy}"))
        }
        NewCases::Refused(_) => None,
        NewCases::Folder(_) | NewCases::Pairs(_) | NewCases::Cph(_) => {
            let output = answer.map(|file| format!(" --output {file}"));
            Some(format!(
                "{runner_add} --input {input}{}",
                output.unwrap_or_default()
            ))
        }
    }
}
