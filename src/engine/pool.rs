//! The rayon pool, with one [`Worker`] for each of its threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::exec::{Interrupt, Worker, lock, system};
use crate::model::{Context, Result};

pub struct Pool {
    threads: rayon::ThreadPool,
    workers: Vec<Mutex<Worker>>,
    pub interrupt: Interrupt,
}

impl Pool {
    pub fn new(jobs: usize, interrupt: Interrupt) -> Result<Self> {
        system::raise_open_file_limit(64 + 20 * jobs as u64);
        let mut workers = Vec::new();
        for _ in 0..jobs {
            workers.push(Mutex::new(Worker::new(interrupt.branch())?));
        }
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
        let results = Mutex::new(Vec::new());
        self.broadcast(&|worker| {
            let result = work(worker);
            lock(&results).push(result);
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// This is not generic, so that rayon's machinery is compiled only once.
    fn broadcast(&self, work: &(dyn Fn(&mut Worker) + Sync)) {
        self.threads
            .broadcast(|thread| work(&mut lock(&self.workers[thread.index()])));
    }

    /// A worker for the calling thread, while the pool is idle.
    pub fn alone(&self) -> MutexGuard<'_, Worker> {
        lock(&self.workers[0])
    }

    /// This is like a parallel iterator, except that the items are started in order.
    pub fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I, &mut Worker) -> T + Sync,
    ) -> Vec<T> {
        let next = AtomicUsize::new(0);
        let results: Vec<Mutex<Option<T>>> = items.iter().map(|_| Mutex::new(None)).collect();
        self.broadcast(&|worker| {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(item) = items.get(index) else {
                    return;
                };
                *lock(&results[index]) = Some(work(item, worker));
            }
        });
        results
            .iter()
            .filter_map(|slot| lock(slot).take())
            .collect()
    }
}
