//! The tuner's budget, its progress, and the interrupt that ends it early.

use crate::cli::{Failure, Result, interrupt};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Programs such as `timeout` signal a process and then its group.
const SAME_INTERRUPT: Duration = Duration::from_secs(1);

pub struct Clock {
    pub budget: Duration,
    began: Instant,
    interrupted: Arc<AtomicBool>,
    /// It is drawn only when told to, so it takes no time from a timed call.
    bar: ProgressBar,
}

impl Clock {
    pub fn start(budget: Duration) -> Self {
        Self { budget, began: Instant::now(), interrupted: Arc::default(), bar: ProgressBar::hidden() }
    }

    /// From now on the first signal only asks the search to stop. A later one ends the program.
    pub fn catch_interrupts(&mut self) -> Result<()> {
        let failure = |why| Failure::new(format!("cannot catch interrupts: {why}"));
        let (mut signals, interrupted) = (Signals::new([SIGINT, SIGTERM]).map_err(failure)?, self.interrupted.clone());
        let listen = move || {
            let mut first = None;
            for signal in signals.forever() {
                interrupted.store(true, Ordering::Relaxed);
                if first.get_or_insert_with(Instant::now).elapsed() > SAME_INTERRUPT {
                    interrupt::end(signal);
                }
            }
        };
        std::thread::Builder::new().spawn(listen).map_err(failure)?;
        interrupt::leave_to_command();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} s  {msg}").expect("the template is valid");
        self.bar = ProgressBar::new(self.budget.as_secs()).with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(())
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn left(&self) -> Duration {
        self.budget.saturating_sub(self.elapsed())
    }

    /// Says what is going on, on a terminal.
    pub fn show(&self, activity: String) {
        self.bar.set_position(self.elapsed().as_secs());
        self.bar.set_message(activity);
    }

    /// Writes a line that stays, wherever standard error goes.
    pub fn tell(&self, news: &str) {
        self.bar.suspend(|| _ = writeln!(io::stderr(), "[{:4} s] {news}", self.elapsed().as_secs()));
    }

    pub fn stop_progress(&self) {
        self.bar.finish_and_clear();
    }
}
