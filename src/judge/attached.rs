//! The steps around a run that the user watches, and whose output is not judged.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Judgement, Trial, ending, files, interactive};
use crate::exec::{Exit, Run, Speaker, Spec, Stderr, Worker};
use crate::model::Result;

/// A solution that is ready to start in its working folder.
pub struct Staged {
    pub spec: Spec,
    /// A clean copy of what it should read from standard input, unless that is the user's to give.
    pub stdin: Option<PathBuf>,
}

impl Trial<'_> {
    /// Prepares the working folder as for judging, with `input` where the solution expects it.
    pub fn stage(&self, input: Option<&Path>, worker: &Worker) -> Result<Staged> {
        let spec = self.set_up(worker)?;
        let Some(input) = input else {
            return Ok(Staged { spec, stdin: None });
        };
        let contents = files::open(input, self.problem().normalize)?;
        let stdin = worker.scratch.path().join("input");
        match &self.problem().input_file {
            None => files::store(contents, &stdin)?,
            Some(name) => {
                files::store(contents, &Path::new(&spec.folder).join(name))?;
                files::create(&stdin)?;
            }
        }
        let stdin = Some(stdin);
        Ok(Staged { spec, stdin })
    }

    /// What is wrong with how the solution ended, however long it took.
    pub fn fault_in(&self, exit: Exit) -> Option<Judgement> {
        let mut unhurried = *self;
        unhurried.limits.time = Duration::MAX;
        let run = Run {
            exit,
            stderr: Stderr::default(),
            written: 0,
            stalled: false,
        };
        ending::rule(&unhurried, &run)
    }

    /// Runs an interactive case again, and passes on what is said. `first` is how it ended before.
    pub fn overhear(
        &self,
        first: &Exit,
        worker: &mut Worker,
        listener: impl FnMut(Speaker, &[u8]),
    ) -> Result<()> {
        match &self.judge.interactor {
            Some(interactor) => interactive::overhear(self, interactor, first, worker, listener),
            None => Ok(()),
        }
    }
}
