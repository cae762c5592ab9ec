//! The step that makes numbered attempts on all workers, until one of them finds something.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::Engine;
use crate::exec::Worker;
use crate::model::Result;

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
        while next.load(Relaxed) < search.attempts && !self.pool.interrupt.is_set() {
            for (number, finding) in self.search_in_parallel(search, &next) {
                let is_doubtful = finding.as_ref().is_ok_and(search.is_doubtful);
                let confirmed = if is_doubtful && self.pool.jobs() > 1 {
                    (search.attempt)(number, &mut self.pool.alone())
                } else {
                    finding.map(Some)
                };
                match confirmed {
                    Ok(Some(finding)) => return Ok(Some((number, finding))),
                    Err(error) if !self.pool.interrupt.is_set() => return Err(error),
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
        let findings = self.pool.everywhere(|worker| {
            while !stop.load(Relaxed) {
                let number = next.fetch_add(1, Relaxed);
                if number >= attempts {
                    break;
                }
                if let Some(finding) = attempt(number, worker).transpose() {
                    stop.store(true, Relaxed);
                    return Some((number, finding));
                }
            }
            None
        });
        let mut findings: Vec<(u64, Result<T>)> = findings.into_iter().flatten().collect();
        findings.sort_by_key(|(number, _)| *number);
        findings
    }
}
