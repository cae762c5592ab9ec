//! The files of cases as they are at one moment: what they hold, and whether they change later.
//!
//! A file is read once for each of its versions. A version includes the time of the last change
//! of status, which no tool sets back, so an edit shows even if it keeps the size and the date.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use walkdir::WalkDir;

use super::Ledger;
use crate::cache::Digest;
use crate::engine::Engine;
use crate::exec::system::{self, RealPath};
use crate::judge;
use crate::model::{Case, CaseOptions, Problem};

/// Two changes this close together may get the same time, even where times have fractions.
const FINE_TICK: Duration = Duration::from_millis(50);
/// The same, on a disk that keeps whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Version {
    length: u64,
    modified: Option<SystemTime>,
    status_changed: SystemTime,
    is_file: bool,
    is_folder: bool,
}

/// Digests of what a file holds.
#[derive(PartialEq)]
struct Contents {
    exact: String,
    /// This is of the file as a solution gets it.
    clean: String,
}

/// A file or folder, as it was when it was looked at.
pub struct SeenFile {
    path: PathBuf,
    version: Option<Version>,
    contents: Option<Box<Contents>>,
    /// Whether it was read so soon after a change that another might keep its version.
    was_recent: bool,
}

/// All the files of one case.
pub struct CaseFiles {
    pub input: SeenFile,
    pub answer: Option<SeenFile>,
    /// The folder that is copied for the solution, followed by all that is in it.
    data: Vec<SeenFile>,
}

/// The files of each of a problem's cases.
pub struct Snapshot {
    pub cases: Vec<CaseFiles>,
}

/// Looks at the files of one problem.
pub struct FileReader<'a> {
    normalize: bool,
    /// The digests of the versions that have been read. Without it, no file is read.
    digests: Option<Ledger<'a>>,
}

impl Engine {
    /// A reader that learns what files hold. What it learns is kept once it is saved.
    pub(in crate::engine) fn file_reader(&self, problem: &Problem) -> FileReader<'_> {
        let mut key = self.key_for("file digests", problem);
        key.add_value(&problem.normalize);
        let files = 2 * (problem.cases.len() + problem.counterexamples.len());
        FileReader {
            normalize: problem.normalize,
            digests: Some(Ledger::open(&self.builder.cache, key, files)),
        }
    }

    /// A snapshot that can tell of changes, and reads no file.
    pub fn glance_at_cases(&self, problem: &Problem) -> Snapshot {
        let reader = FileReader {
            normalize: problem.normalize,
            digests: None,
        };
        self.snapshot(problem, &reader)
    }

    /// A snapshot that also has the identities of the cases.
    pub fn identify_cases(&self, problem: &Problem) -> Snapshot {
        self.snapshot(problem, &self.file_reader(problem))
    }

    fn snapshot(&self, problem: &Problem, reader: &FileReader<'_>) -> Snapshot {
        let cases = self.pool.map(&problem.cases, |case, _| reader.case(case));
        reader.save();
        Snapshot { cases }
    }

    /// For each case of the snapshot, one of its files that has changed since.
    pub fn changed_files(&self, snapshot: &Snapshot) -> Vec<Option<PathBuf>> {
        self.pool.map(&snapshot.cases, |files, _| {
            files.changed_file().map(Path::to_owned)
        })
    }
}

impl FileReader<'_> {
    pub fn case(&self, case: &Case) -> CaseFiles {
        let mut data = Vec::new();
        if let Some(folder) = case.options.as_ref().and_then(|all| all.files.as_ref()) {
            for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
                // An entry with no version leaves the case with no identity.
                let path = entry.as_ref().map_or(Path::new(""), |entry| entry.path());
                data.push(self.file(path));
            }
        }
        CaseFiles {
            input: self.file(&case.input),
            answer: case.answer.as_deref().map(|answer| self.file(answer)),
            data,
        }
    }

    pub fn file(&self, path: &Path) -> SeenFile {
        let mut seen = SeenFile {
            path: path.to_owned(),
            version: Version::of(path),
            contents: None,
            was_recent: false,
        };
        if let Some(digests) = &self.digests
            && let Some(version) = seen.version.filter(|version| version.is_file)
        {
            seen.was_recent = version.is_recent();
            seen.contents = self.contents(&seen, digests).map(Box::new);
        }
        seen
    }

    fn contents(&self, seen: &SeenFile, digests: &Ledger<'_>) -> Option<Contents> {
        if seen.was_recent {
            return Contents::read(&seen.path, self.normalize);
        }
        // A case that is linked into several groups is read once.
        let mut key = Digest::default();
        match seen.path.read_link() {
            Ok(_) => key.add_stamp(&seen.path.real_path().ok()?),
            Err(_) => key.add_stamp(&seen.path),
        };
        let key = key.add_value(&seen.version).hex();
        if let Some(line) = digests.latest(&key)
            && let Some((exact, clean)) = line.split_once(' ')
        {
            return Some(Contents {
                exact: exact.to_owned(),
                clean: clean.to_owned(),
            });
        }
        let contents = Contents::read(&seen.path, self.normalize)?;
        if Version::of(&seen.path) != seen.version {
            return None;
        }
        digests.put(key, format!("{} {}", contents.exact, contents.clean));
        Some(contents)
    }

    pub fn save(&self) {
        if let Some(digests) = &self.digests {
            digests.save();
        }
    }
}

impl Version {
    fn of(path: &Path) -> Option<Self> {
        let metadata: Metadata = fs::metadata(path).ok()?;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok(),
            status_changed: system::status_change_time(&metadata),
            is_file: metadata.is_file(),
            is_folder: metadata.is_dir(),
        })
    }

    fn is_recent(&self) -> bool {
        let since_epoch = self.status_changed.duration_since(UNIX_EPOCH);
        let has_fraction = since_epoch.is_ok_and(|time| time.subsec_nanos() != 0);
        let tick = if has_fraction { FINE_TICK } else { COARSE_TICK };
        !self.status_changed.elapsed().is_ok_and(|age| age > tick)
    }
}

impl Contents {
    fn read(path: &Path, normalize: bool) -> Option<Self> {
        let mut reader = judge::open(path, normalize).ok()?;
        let clean = Digest::default().add_contents(&mut reader).ok()?.hex();
        let mut exact = clean.clone();
        if reader.changed() {
            exact = Self::read(path, false)?.exact;
        }
        Some(Self { exact, clean })
    }
}

impl SeenFile {
    /// A digest of its bytes, if they were read.
    pub fn digest(&self) -> Option<&str> {
        Some(&self.contents.as_ref()?.exact)
    }

    /// A digest of what a program is given, which two ways of saving a text have in common.
    pub fn clean_digest(&self) -> Option<&str> {
        Some(&self.contents.as_ref()?.clean)
    }

    pub fn has_changed(&self) -> bool {
        if Version::of(&self.path) != self.version {
            return true;
        }
        if !self.was_recent {
            return false;
        }
        let now = Contents::read(&self.path, false).map(|contents| contents.exact);
        now.as_deref() != self.digest()
    }
}

impl CaseFiles {
    pub fn changed_file(&self) -> Option<&Path> {
        let pair = std::iter::once(&self.input).chain(&self.answer);
        let changed = pair.chain(&self.data).find(|file| file.has_changed())?;
        Some(&changed.path)
    }

    /// A digest of the files and the options of `case`, wherever it lies and whatever its name.
    pub fn identity(&self, case: &Case) -> Option<String> {
        self.identity_by(case, SeenFile::digest)
    }

    /// An identity that checkouts with different line ends have in common.
    pub fn clean_identity(&self, case: &Case) -> Option<String> {
        self.identity_by(case, SeenFile::clean_digest)
    }

    fn identity_by(&self, case: &Case, contents: fn(&SeenFile) -> Option<&str>) -> Option<String> {
        let mut digest = Digest::default();
        digest.add(contents(&self.input)?);
        match &self.answer {
            Some(answer) => digest.add(contents(answer)?),
            None => digest.add(""),
        };
        if let Some(options) = &case.options {
            let for_judging = CaseOptions {
                files: None,
                validator_args: Default::default(),
                answer_validator_args: Default::default(),
                ..CaseOptions::clone(options)
            };
            digest.add(format!("{for_judging:?}"));
        }
        self.add_data(&mut digest)?;
        Some(digest.hex())
    }

    /// Adds the data folder's files, with their names. Returns `None` if one could not be read.
    pub fn add_data(&self, digest: &mut Digest) -> Option<()> {
        let Some(folder) = self.data.first() else {
            return Some(());
        };
        for file in &self.data {
            digest.add_path(file.path.strip_prefix(&folder.path).ok()?);
            if !file.version?.is_folder {
                digest.add(file.digest()?);
                digest.add([u8::from(system::is_executable(&file.path))]);
            }
        }
        Some(())
    }
}
