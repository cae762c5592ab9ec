//! The worker threads, and the ways to spread work over them.
//!
//! Each thread has one [`Worker`], with its own scratch folder and supervisor, so whatever runs a
//! program is handed a worker. Results come back in the order of the work, never in the order in
//! which it ended. That keeps every command's output the same at any `-j`.
//!
//! The work is passed as `&dyn Fn`, so that rayon's machinery is compiled only once. [`Pool::map`]
//! is compiled for each type of item and of result, so it does no more than hold the results.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Engine;
use crate::exec::{Interrupt, Worker, lock, system};
use crate::model::{Context, Result};

pub struct Pool {
    threads: rayon::ThreadPool,
    workers: Vec<Mutex<Worker>>,
}

impl Pool {
    pub fn new(jobs: usize, interrupt: &Interrupt) -> Result<Self> {
        system::raise_open_file_limit(64 + 20 * jobs as u64);
        let mut workers = Vec::new();
        for _ in 0..jobs {
            workers.push(Mutex::new(Worker::new(interrupt.branch())?));
        }
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs)
            .build()
            .cannot("start the worker threads")?;
        Ok(Self { threads, workers })
    }

    pub fn jobs(&self) -> usize {
        self.workers.len()
    }

    /// Runs `work` once on every worker at the same time.
    pub fn everywhere(&self, work: &(dyn Fn(&mut Worker) + Sync)) {
        self.threads
            .broadcast(|thread| work(&mut lock(&self.workers[thread.index()])));
    }

    /// A worker for the calling thread, while the pool is idle.
    pub fn alone(&self) -> MutexGuard<'_, Worker> {
        lock(&self.workers[0])
    }

    /// Does `work` for each index below `count`. They are started in order.
    pub fn for_each(&self, count: usize, work: &(dyn Fn(usize, &mut Worker) + Sync)) {
        let next = AtomicUsize::new(0);
        self.everywhere(&|worker| {
            loop {
                let index = next.fetch_add(1, Relaxed);
                if index >= count {
                    return;
                }
                work(index, worker);
            }
        });
    }

    /// This is like a parallel iterator, except that the items are started in order.
    pub fn map<'i, I: Sync, T: Send>(
        &self,
        items: &'i [I],
        work: &(dyn Fn(&'i I, &mut Worker) -> T + Sync),
    ) -> Vec<T> {
        let mut cells = Vec::with_capacity(items.len());
        for _ in 0..items.len() {
            cells.push(Mutex::new(None));
        }
        self.for_each(items.len(), &|index, worker| {
            *lock(&cells[index]) = Some(work(&items[index], worker));
        });
        let mut results = Vec::with_capacity(items.len());
        for cell in &cells {
            if let Some(result) = lock(cell).take() {
                results.push(result);
            }
        }
        results
    }
}

pub struct Search<'a, T> {
    /// The attempts are numbered from 0 up to this.
    pub attempts: u64,
    pub attempt: &'a (dyn Fn(u64, &mut Worker) -> Result<Option<T>> + Sync),
    /// Whether a finding is a time-out, which the other workers could have caused.
    pub is_doubtful: &'a dyn Fn(&T) -> bool,
}

impl Engine {
    /// The finding of the lowest attempt that has one, whatever the number of workers.
    ///
    /// An interruption ends the search with no finding and no error.
    pub fn search<T: Send>(&self, search: &Search<'_, T>) -> Result<Option<(u64, T)>> {
        let next = AtomicU64::new(0);
        while next.load(Relaxed) < search.attempts && !self.interrupt.is_set() {
            for (number, finding) in self.search_in_parallel(search, &next) {
                let is_doubtful = finding.as_ref().is_ok_and(search.is_doubtful);
                let confirmed = if is_doubtful && self.pool.jobs() > 1 {
                    (search.attempt)(number, &mut self.pool.alone())
                } else {
                    finding.map(Some)
                };
                match confirmed {
                    Ok(Some(finding)) => return Ok(Some((number, finding))),
                    Err(error) if !self.interrupt.is_set() => return Err(error),
                    Ok(None) | Err(_) => {}
                }
            }
        }
        Ok(None)
    }

    /// Goes on until some worker has a finding or an error, and returns those in order.
    /// An attempt that is started is always finished, so none below a finding is missed.
    fn search_in_parallel<T: Send>(
        &self,
        search: &Search<'_, T>,
        next: &AtomicU64,
    ) -> Vec<(u64, Result<T>)> {
        let Search {
            attempts, attempt, ..
        } = *search;
        let stop = AtomicBool::new(false);
        let findings = Mutex::new(Vec::new());
        self.pool.everywhere(&|worker| {
            while !stop.load(Relaxed) {
                let number = next.fetch_add(1, Relaxed);
                if number >= attempts {
                    break;
                }
                if let Some(finding) = attempt(number, worker).transpose() {
                    stop.store(true, Relaxed);
                    lock(&findings).push((number, finding));
                }
            }
        });
        let mut findings = findings
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        findings.sort_by_cached_key(|(number, _)| *number);
        findings
    }
}
