//! The progress bar, on standard error when that is a terminal.

use std::sync::Mutex;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::engine::{Event, lock};

#[derive(Default)]
pub struct Progress(Mutex<Option<(ProgressBar, usize)>>);

impl Progress {
    pub fn show(&self, event: Event) {
        let mut state = lock(&self.0);
        match (event, &mut *state) {
            (Event::Begin(stage, steps), state) => {
                // Dropping a bar clears its line.
                *state = None;
                let style =
                    ProgressStyle::with_template("{prefix} [{bar:24}] {pos}/{len} {elapsed} {msg}");
                let bar = ProgressBar::new(steps as u64)
                    .with_prefix(stage)
                    .with_finish(ProgressFinish::AndClear);
                let bar = bar.with_style(
                    style
                        .unwrap_or_else(|_| ProgressStyle::default_bar())
                        .progress_chars("=> "),
                );
                // A thread of its own then does the drawing, not the workers.
                bar.enable_steady_tick(Duration::from_millis(100));
                *state = Some((bar, 0));
            }
            (Event::Step { failed }, Some((bar, failures))) => {
                bar.inc(1);
                if failed {
                    *failures += 1;
                    bar.set_message(format!("{failures} failed"));
                }
            }
            (Event::Step { .. }, None) => {}
            (Event::End, state) => *state = None,
        }
    }
}
