//! Which results are worth keeping, and under which time limits a kept one still holds.

use std::time::Duration;

use crate::engine::outcome::{JudgedCase, NEAR_TIME_LIMIT};
use crate::engine::submission_run::INFLATION;
use crate::model::Verdict;

/// Whether the verdict is the program's own doing, and not the machine's or the jury's.
pub fn is_conclusive(case: &JudgedCase) -> bool {
    match case.verdict {
        Verdict::JudgeError | Verdict::Skipped | Verdict::CompileError => false,
        // One that neither used up its time nor slept was starved by other work.
        Verdict::TimeLimit => case.cpu > case.time_limit || case.cpu < case.wall / 10,
        _ => true,
    }
}

/// Whether another run would be sure to give the same verdict, under some time limit.
pub fn is_worth_keeping(case: &JudgedCase, memory_limit: u64) -> bool {
    if case.verdict == Verdict::Accepted {
        return !case.is_near_memory_limit(memory_limit);
    }
    // A failure is run again sooner than shown without its evidence.
    is_conclusive(case) && case.evidence.is_some()
}

/// Whether `earlier` shows what a run would, under `limit` and stopped at `allowance`.
pub fn settles(earlier: &JudgedCase, limit: Duration, allowance: Duration) -> bool {
    if earlier.verdict != Verdict::TimeLimit {
        // Time on the clock is limited too, to somewhat more than twice the limit.
        let has_waited = earlier.wall > limit * 2 && limit < earlier.time_limit;
        return earlier.cpu <= limit.mul_f64(NEAR_TIME_LIMIT) && !has_waited;
    }
    let slept = earlier.cpu <= earlier.time_limit;
    if slept {
        return limit == earlier.time_limit;
    }
    // It was confirmed only against its own limit. Against a higher one, load may explain it.
    let is_over = limit <= earlier.time_limit || earlier.cpu >= limit.mul_f64(INFLATION);
    is_over && (!earlier.was_stopped || earlier.cpu >= allowance)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// What the judge reports of a program that needs `needed` and then answers correctly.
    fn run(needed: Duration, limit: Duration, allowance: Duration) -> JudgedCase {
        let verdict = if needed > limit {
            Verdict::TimeLimit
        } else {
            Verdict::Accepted
        };
        let was_stopped = needed > allowance;
        let cpu = needed.min(allowance + Duration::from_micros(1));
        JudgedCase {
            cpu,
            wall: cpu,
            time_limit: limit,
            was_stopped,
            ..JudgedCase::bare(verdict)
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_settled_result_is_what_a_new_run_would_give(
            needed in 1..400_u64,
            limits in [1..200_u64, 1..200_u64],
            factors in [1..3_u32, 1..3_u32],
        ) {
            let needed = Duration::from_millis(needed);
            let [old, new] = limits.map(Duration::from_millis);
            let earlier = run(needed, old, old * factors[0]);
            let fresh = run(needed, new, new * factors[1]);
            if settles(&earlier, new, new * factors[1]) {
                prop_assert_eq!(earlier.verdict, fresh.verdict);
                prop_assert!(fresh.verdict != Verdict::Accepted || needed * 4 <= new * 3);
                prop_assert!(earlier.cpu >= fresh.cpu.min(new * factors[1]));
            }
            if fresh.verdict == Verdict::TimeLimit || needed * 2 < new {
                prop_assert!(settles(&fresh, new, new * factors[1]));
            }
        }
    }
}
