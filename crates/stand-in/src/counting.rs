//! Sums the simulator's counters by kernel.

use crate::launches::{Counts, Kernel};
use crate::lock;
use std::cell::RefCell;
use std::sync::{Arc, Mutex};

pub struct KernelCounts {
    kernel: Arc<dyn Kernel>,
    launches: u64,
    counters: Counts,
}

impl KernelCounts {
    pub fn name(&self) -> &str {
        self.kernel.name()
    }

    /// The launches, what the kernel holds while it runs, and the counters of all launches, each with its name.
    pub fn entries(&self) -> Vec<(&'static str, u64)> {
        [&[("launches", self.launches)], &self.kernel.held()[..], &self.counters].concat()
    }
}

/// A launch holds that of the thread which enqueued it, since another thread may run it.
#[derive(Clone, Default)]
pub(crate) struct Tally(Arc<Mutex<Vec<KernelCounts>>>);

thread_local!(static TALLY: RefCell<Option<Tally>> = const { RefCell::new(None) });

/// Counts the launches that this thread makes from now on.
pub fn start_counting() {
    TALLY.set(Some(Tally::default()));
}

/// In the order of the kernels' first launches.
pub fn stop_counting() -> Vec<KernelCounts> {
    std::mem::take(&mut lock(&TALLY.take().unwrap_or_default().0))
}

impl Tally {
    pub fn of_thread() -> Option<Self> {
        TALLY.with_borrow(Option::clone)
    }

    pub fn add(&self, kernel: &Arc<dyn Kernel>, counters: Counts) {
        let mut all = lock(&self.0);
        match all.iter_mut().find(|known| Arc::ptr_eq(&known.kernel, kernel)) {
            Some(known) => {
                known.launches += 1;
                known.counters.iter_mut().zip(counters).for_each(|(sum, (_, count))| sum.1 += count);
            }
            None => all.push(KernelCounts { kernel: kernel.clone(), launches: 1, counters }),
        }
    }
}
