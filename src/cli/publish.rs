//! Shows a report, and writes it in each format that was asked for.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::console::Console;
use crate::model::{Context, Result, fail};
use crate::report::terminal::Verbosity;
use crate::report::{Command, Report};
use crate::report::{csv, feedback, github, html, json, junit, terminal};
use crate::save;
use crate::text;

/// GitHub drops the whole of a step's summary when it is larger.
const STEP_SUMMARY_BYTES: u64 = 1 << 20;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reports (- is standard output)", about = None, long_about = None)]
pub struct Reports {
    /// Write every result as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write JUnit XML, for GitLab, Jenkins and the like
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the scores as a gradebook
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a text file for each student here [default for `grade`: feedback]
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Junit,
    Html,
    Csv,
}

impl Reports {
    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        [
            (&self.json, Format::Json),
            (&self.junit, Format::Junit),
            (&self.html, Format::Html),
            (&self.csv, Format::Csv),
        ]
        .into_iter()
        .filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// Finds what would stop a report from being written, before the work is done.
    pub fn check(&self) -> Result<()> {
        let mut places = Vec::new();
        for (path, _) in self.wanted() {
            let place = (!is_stdout(path)).then(|| resolved(path));
            if places.contains(&place) {
                fail!(
                    "two reports cannot both go to {}; give each its own file",
                    text::path(path)
                );
            }
            if place.is_some() && path.is_dir() {
                fail!(
                    "{} is a folder; name a file for the report",
                    text::path(path)
                );
            }
            places.push(place);
        }
        if let Some(folder) = &self.feedback
            && (is_stdout(folder) || (folder.exists() && !folder.is_dir()))
        {
            fail!(
                "{} is not a folder; --feedback needs one, for a file per student",
                text::path(folder)
            );
        }
        self.reserve_junit()
    }

    /// If the run never gets as far as its results, CI must find an error, not the last run's passes.
    fn reserve_junit(&self) -> Result<()> {
        let Some(path) = self.junit.as_deref().filter(|path| !is_stream(path)) else {
            return Ok(());
        };
        let mut report = Report::default();
        report
            .notes
            .errors
            .push("the runner stopped before it had results; see its log".to_owned());
        write(path, Format::Junit, &report)
    }

    /// Returns the exit status.
    pub fn publish(&self, report: Report, console: Console) -> u8 {
        self.publish_with(self.feedback.as_deref(), report, console)
    }

    /// As [`publish`](Self::publish), with feedback for the students of `class` even if none was asked for.
    pub fn publish_grades(&self, class: &Path, mut report: Report, console: Console) -> u8 {
        let default = Some(Path::new("feedback"))
            .filter(|_| self.feedback.is_none() && report.shard.is_none());
        let default = default.filter(|folder| {
            let refusal = check_outside(
                folder,
                [class.to_owned()].into_iter().chain(class_folders(&report)),
            )
            .err();
            refusal
                .map(|error| report.notes.warnings.push(error.to_string()))
                .is_none()
        });
        self.publish_with(self.feedback.as_deref().or(default), report, console)
    }

    fn publish_with(
        &self,
        feedback: Option<&Path>,
        mut report: Report,
        mut console: Console,
    ) -> u8 {
        console.stdout_is_taken = self.wanted().any(|(path, _)| is_stdout(path));
        let written = feedback.and_then(|folder| write_feedback(folder, &mut report));
        self.write_reports(&mut report);
        console.print(&terminal::results(&report, console.verbosity));
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            annotate(&report, console);
            // The summary is a courtesy that nobody asked for, so it cannot fail the run.
            report.notes.warnings.extend(
                append_step_summary(&report)
                    .err()
                    .map(|error| error.to_string()),
            );
        }
        console.print_aside(&terminal::notes(&report.notes, console.verbosity));
        if let Some(message) = written.filter(|_| console.verbosity > Verbosity::Quiet) {
            console.note("note", &message);
        }
        console.print(&terminal::summary(&report));
        report.exit_status()
    }

    /// A report that cannot be written makes the exit status 2, which the others must then say too.
    fn write_reports(&self, report: &mut Report) {
        let mut wanted: Vec<(&Path, Format)> = self.wanted().collect();
        // What goes to a stream cannot be taken back, so it goes last.
        wanted.sort_by_key(|(path, _)| is_stream(path));
        report.ok = report.exit_status() == 0;
        let mut files: Vec<(&Path, Format)> = Vec::new();
        for (path, format) in wanted {
            match write(path, format, report) {
                Ok(()) => files.extend((!is_stream(path)).then_some((path, format))),
                Err(error) => {
                    report.notes.errors.push(error.to_string());
                    report.ok = false;
                    files.retain(|&(path, format)| write(path, format, report).is_ok());
                }
            }
        }
    }
}

fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

fn is_stream(path: &Path) -> bool {
    is_stdout(path) || path == "/dev/stderr" || fs::metadata(path).is_ok_and(|file| !file.is_file())
}

fn write(path: &Path, format: Format, report: &Report) -> Result<()> {
    let bytes = match format {
        Format::Json => json::render(report)?,
        Format::Junit => junit::render(report)?,
        Format::Html => html::render(report)?,
        // A pipe leads to a script, for which the mark would be a part of the first title.
        Format::Csv if is_stdout(path) => csv::render(report)?,
        Format::Csv => [csv::BYTE_ORDER_MARK, &csv::render(report)?].concat(),
    };
    if !is_stdout(path) {
        return save::replace(path, &bytes);
    }
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(&bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write the report to standard output"),
    }
}

/// Where `path` leads, through links and `..`, even if its end does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    path.components().fold(
        std::env::current_dir().unwrap_or_default(),
        |mut real, component| {
            match component {
                Component::ParentDir => _ = real.pop(),
                other => real.push(other),
            }
            real.canonicalize().unwrap_or(real)
        },
    )
}

/// Returns what to tell the user of the files that it wrote.
fn write_feedback(folder: &Path, report: &mut Report) -> Option<String> {
    if report.interrupted.is_some() {
        return Some("no feedback is written for an interrupted run".to_owned());
    }
    if let Err(error) = check_outside(folder, class_folders(report)) {
        report.notes.errors.push(error.to_string());
        return None;
    }
    let mut written = 0;
    for letter in feedback::letters(report) {
        match write_letter(&folder.join(&letter.file_name), &letter.text) {
            Ok(()) => written += 1,
            Err(error) => report.notes.errors.push(error.to_string()),
        }
    }
    (written > 0).then(|| {
        format!(
            "feedback for {} is in {}",
            text::count(written, "student"),
            text::path(folder)
        )
    })
}

/// The students' folders that are on this machine, and the folders that hold them.
fn class_folders(report: &Report) -> Vec<PathBuf> {
    let work = report
        .submissions
        .iter()
        .filter(|_| report.command == Command::Grade);
    let students = work
        .filter_map(|work| Path::new(&work.name).parent())
        .filter(|folder| folder.is_dir());
    let mut folders: Vec<PathBuf> = students
        .flat_map(|folder| folder.ancestors().take(2))
        .map(Path::to_owned)
        .collect();
    folders.sort();
    folders.dedup();
    folders
}

/// Inside the class's folder, feedback would be one student's to read, or be graded as a student.
fn check_outside(folder: &Path, class: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    let real = resolved(folder);
    if class
        .into_iter()
        .any(|theirs| real.starts_with(resolved(&theirs)))
    {
        fail!(
            "no feedback is written, since {} lies among the students' work; name a folder elsewhere with --feedback",
            text::path(folder)
        );
    }
    Ok(())
}

fn write_letter(path: &Path, letter: &str) -> Result<()> {
    let Ok(old) = path.symlink_metadata() else {
        return save::create(path, letter.as_bytes());
    };
    let mut start = Vec::new();
    if old.is_file() {
        let length = feedback::FIRST_LINE.len() as u64;
        File::open(path)
            .and_then(|file| file.take(length).read_to_end(&mut start))
            .cannot_at("read", path)?;
    }
    if start != feedback::FIRST_LINE.as_bytes() {
        fail!(
            "{} is not feedback that the runner wrote, and is left as it is; move it, or name another folder with --feedback",
            text::path(path)
        );
    }
    save::replace(path, letter.as_bytes())
}

/// Goes past the console, which defuses workflow commands. GitHub reads them from either stream.
fn annotate(report: &Report, console: Console) {
    let current = resolved(Path::new("."));
    let workspace = std::env::var_os("GITHUB_WORKSPACE")
        .map_or(current.clone(), |path| resolved(Path::new(&path)));
    let locate = |file: &str| {
        // Cases are named from the current folder, and solutions from the root, which may lie above it.
        let found = current
            .ancestors()
            .map(|folder| folder.join(file))
            .find(|path| path.exists());
        let path = resolved(found.as_deref().unwrap_or(Path::new(file)));
        path.strip_prefix(&workspace)
            .ok()
            .filter(|_| !path.is_dir())
            .map(text::name)
    };
    let commands = github::annotations(report, &locate);
    let _ = match console.stdout_is_taken {
        true => std::io::stderr().write_all(commands.as_bytes()),
        false => std::io::stdout().write_all(commands.as_bytes()),
    };
}

fn append_step_summary(report: &Report) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let append = || {
        let mut file = File::options().append(true).create(true).open(&path)?;
        let room = STEP_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
        file.write_all(github::summary(report, room as usize).as_bytes())
    };
    append().cannot_at("append the step summary to", Path::new(&path))
}
