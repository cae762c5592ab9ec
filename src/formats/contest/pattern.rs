//! Cases whose files are named by two patterns, such as `in/*.txt` and `out/*.txt`.

use std::path::{Path, PathBuf};

use crate::fs::listing::list_with_hidden;
use crate::model::{Case, Result};
use crate::text::file_name;

#[derive(Clone, Debug)]
pub struct FilePairs {
    base: PathBuf,
    inputs: Pattern,
    answers: Pattern,
}

#[derive(Clone, Debug)]
struct Pattern {
    folder: PathBuf,
    before: String,
    after: String,
}

impl FilePairs {
    /// There is none unless each pattern has one `*`, in its last part.
    pub fn new(base: &Path, inputs: &str, answers: &str) -> Option<Self> {
        Some(Self {
            base: base.components().collect(),
            inputs: Pattern::new(base, inputs)?,
            answers: Pattern::new(base, answers)?,
        })
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn input(&self, case: &str) -> PathBuf {
        self.inputs.path(case)
    }

    pub fn answer(&self, case: &str) -> PathBuf {
        self.answers.path(case)
    }

    pub fn cases(&self) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for input in list_with_hidden(&self.inputs.folder, Path::is_file)? {
            if let Some(name) = self.inputs.case_of(&input) {
                cases.push(Case {
                    answer: Some(self.answer(&name)).filter(|answer| answer.exists()),
                    name,
                    input,
                    ..Case::default()
                });
            }
        }
        Ok(cases)
    }
}

impl Pattern {
    fn new(base: &Path, glob: &str) -> Option<Self> {
        let (folder, file) = glob.rsplit_once('/').unwrap_or(("", glob));
        let (before, after) = file.split_once('*')?;
        let is_plain = |part: &str| !part.contains(['*', '?', '[', '{']);
        [folder, before, after]
            .into_iter()
            .all(is_plain)
            .then(|| Self {
                folder: base
                    .join(folder.trim_start_matches('/'))
                    .components()
                    .collect(),
                before: before.to_owned(),
                after: after.to_owned(),
            })
    }

    fn path(&self, case: &str) -> PathBuf {
        let file = format!("{}{case}{}", self.before, self.after);
        self.folder.join(file)
    }

    fn case_of(&self, file: &Path) -> Option<String> {
        let name = file_name(file);
        let case = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        (!case.is_empty() && file.is_file()).then(|| case.to_owned())
    }
}
