//! Stores the answers to questions that take a program to answer, such as whether a validator
//! accepts an input. A question is a [`Key`], and its answer is a row in one of the cache's tables.
//!
//! An answer holds only while the files that its programs read are unchanged. The two types differ
//! in which files those are:
//!
//! - In [`StoredAnswers`] each answer comes from one run, and depends on what that run read.
//! - In a [`Memo`] the answers build on each other, as the steps of an audit do. So all of them
//!   depend on all that was read, and they become stale together.

use std::sync::Mutex;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::note_change;
use crate::build::Program;
use crate::cache::{Cache, Key, Reads, Table};
use crate::engine::Engine;
use crate::exec::{Trace, Worker, lock};
use crate::model::{Notes, Result};

/// All the rows of a memo belong to one piece of work, so none is ever dropped to make room.
const MEMO_ROWS: usize = 1 << 24;

pub struct StoredAnswers<'a> {
    cache: &'a Cache,
    table: Table<'a>,
}

impl<'a> StoredAnswers<'a> {
    /// `rows` is how many questions one run may ask.
    pub fn open(cache: &'a Cache, key: Key, rows: usize) -> Self {
        let table = cache.table(key, rows);
        Self { cache, table }
    }

    pub fn get<T: DeserializeOwned>(&self, question: &Key) -> Option<T> {
        self.table.get(question)
    }

    /// Does `work`, and stores what `answer_of` makes of its outcome. The old answer goes even if
    /// there is no new one to keep. `went_well` is as for [`Worker::observe`].
    pub fn run<T, Answer: Serialize>(
        &self,
        question: &Key,
        worker: &mut Worker,
        work: &dyn Fn(&mut Worker) -> Result<T>,
        went_well: fn(&T) -> bool,
        answer_of: &dyn Fn(&T) -> Option<Answer>,
    ) -> Result<T> {
        let (outcome, trace) = worker.observe(work, went_well)?;
        match (self.cache.store_reads(&trace), answer_of(&outcome)) {
            (Ok(reads), Some(answer)) => self.table.put(question, &answer, &reads),
            _ => self.table.remove(question),
        }
        Ok(outcome)
    }

    /// Keeps the answers for later runs, unless one of the programs `used` was edited meanwhile.
    pub fn save(&self, used: &[&Program], notes: &mut Notes) {
        match used.iter().find_map(|program| program.changed_file()) {
            Some(file) => note_change(file, notes),
            None => self.table.save(),
        }
    }
}

/// The results of the steps of a long piece of work. To resume the work is to do it again from the
/// start, since the steps that were finished before then take no time.
pub struct Memo<'a> {
    engine: &'a Engine,
    key: Key,
    header: MemoHeader,
    table: Table<'a>,
    /// What the programs of this run have read.
    trace: Mutex<Trace>,
}

/// The record that leads to a memo's table.
#[derive(Serialize, Deserialize)]
struct MemoHeader {
    /// When the work was first begun. Work that starts over gets a new table by this.
    begun: SystemTime,
    /// What the programs of all the earlier runs read.
    reads: Reads,
}

#[derive(Hash)]
struct MemoTableKey<'a>(&'a Key, SystemTime);

impl<'a> Memo<'a> {
    /// `key` stands for all that the results depend on, apart from what the programs read.
    pub fn open(engine: &'a Engine, key: Key) -> Self {
        let cache = engine.cache();
        let earlier = cache.get::<MemoHeader>(&key);
        let earlier = earlier.filter(|header| cache.is_current(&header.reads));
        let header = earlier.unwrap_or_else(|| MemoHeader {
            begun: SystemTime::now(),
            reads: Reads::default(),
        });
        Self {
            engine,
            table: cache.table(Key::of(&MemoTableKey(&key, header.begun)), MEMO_ROWS),
            key,
            header,
            trace: Mutex::default(),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, step: &Key) -> Option<T> {
        // Under `--fresh` only a header that this process wrote is found, so its rows count.
        let stored = || self.table.get_history(step).map(|(result, _)| result);
        self.table.get(step).or_else(stored)
    }

    pub fn put(&self, step: &Key, result: &impl Serialize) {
        // A signal may have reached the programs too, and so decided the result.
        if self.engine.interrupt().signal().is_none() {
            self.table.put(step, result, &Reads::default());
        }
    }

    /// The result of `step`, which is only `run` if it has not been before.
    pub fn get_or_run<T: Serialize + DeserializeOwned>(
        &self,
        step: &Key,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(result) = self.get(step) {
            return Ok(result);
        }
        let result = run()?;
        self.put(step, &result);
        Ok(result)
    }

    /// Drops a result that will not be asked for again.
    pub fn forget(&self, step: &Key) {
        self.table.remove(step);
    }

    pub(in crate::engine) fn note_reads(&self, trace: Trace) {
        lock(&self.trace).merge(trace);
    }

    /// Keeps the results for the next run. Returns false if it is not known what the programs read.
    pub fn save(&self) -> bool {
        let cache = self.engine.cache();
        let Ok(mut reads) = cache.store_reads(&lock(&self.trace)) else {
            return false;
        };
        reads.merge(&self.header.reads);
        let begun = self.header.begun;
        // Another runner may have added rows meanwhile.
        if let Some(other) = cache.get::<MemoHeader>(&self.key)
            && other.begun == begun
        {
            reads.merge(&other.reads);
        }
        cache.put(&self.key, &MemoHeader { begun, reads });
        self.table.save();
        true
    }
}
