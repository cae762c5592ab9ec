//! The rayon pool, with one [`Worker`] for each of its threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::exec::{Interrupt, Worker};
use crate::model::{Context, Result};

pub struct Pool {
    threads: rayon::ThreadPool,
    workers: Vec<Mutex<Worker>>,
    pub interrupt: Interrupt,
}

/// A panic is reported by the thread it happens on, so a poisoned lock needs no second one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    pub fn new(jobs: usize, interrupt: Interrupt) -> Result<Self> {
        let (files, needed) = (getrlimit(Resource::Nofile), 64 + 20 * jobs as u64);
        if files.current.is_some_and(|current| current < needed) {
            let _ = setrlimit(
                Resource::Nofile,
                Rlimit {
                    current: Some(needed.min(files.maximum.unwrap_or(needed))),
                    ..files
                },
            );
        }
        let workers = (0..jobs)
            .map(|_| Worker::new(interrupt.branch()).map(Mutex::new))
            .collect::<Result<_>>()?;
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(jobs)
            .build()
            .cannot("start the worker threads")?;
        Ok(Self {
            threads,
            workers,
            interrupt,
        })
    }

    pub fn jobs(&self) -> usize {
        self.workers.len()
    }

    /// Runs `work` once on every worker at the same time.
    pub fn everywhere<T: Send>(&self, work: impl Fn(&mut Worker) -> T + Sync) -> Vec<T> {
        self.threads
            .broadcast(|thread| work(&mut lock(&self.workers[thread.index()])))
    }

    /// A worker for the calling thread, while the pool is idle.
    pub fn alone(&self) -> MutexGuard<'_, Worker> {
        lock(&self.workers[0])
    }

    /// Like a parallel iterator, but items are started in order.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I, &mut Worker) -> T + Sync,
    ) -> Vec<T> {
        let next = AtomicUsize::new(0);
        let shares = self.everywhere(|worker| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            indices
                .map_while(|index| Some((index, work(items.get(index)?, worker))))
                .collect::<Vec<_>>()
        });
        let mut results: Vec<(usize, T)> = shares.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
