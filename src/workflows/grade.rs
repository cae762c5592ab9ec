//! `grade`: judges a class's work on the repository's cases.

use std::path::Path;

use super::reporting::ReportBuilder;
use super::setup::{EngineNeeds, Setup};
use super::shard::{Shard, ShardUnit};
use crate::engine::RunOptions;
use crate::formats::{Repository, Solutions, class};
use crate::model::{Result, fail};
use crate::report::{Command, Report};
use crate::text;

/// `folder` holds the students' folders.
pub fn grade(
    setup: &Setup,
    folder: &Path,
    filters: &[String],
    shard: Option<Shard>,
) -> Result<Report> {
    let repository = Repository::find(&setup.folder)?;
    if !folder.is_dir() {
        fail!(
            "{} is not a folder; name the one that holds <student>/<problem>.<ext>",
            text::path(folder)
        );
    }
    let (mut problems, mut notes) = repository.load(filters, &setup.settings, Solutions::None)?;
    let names = repository.problem_names()?;
    let languages = &repository.config.languages;
    let mut untrusted = class::enrol(folder, &mut problems, &names, languages, &mut notes)?;
    untrusted.push(folder.to_owned());

    let needs = EngineNeeds {
        untrusted: &untrusted,
        ..EngineNeeds::default()
    };
    let engine = setup.engine(&repository.root, &mut problems, needs, &mut notes)?;
    let shard = shard.map(|shard| (shard, ShardUnit::Submission));
    let builder = ReportBuilder::start(Command::Grade, notes);
    Ok(builder.judge(&engine, problems, &RunOptions::default(), shard))
}
