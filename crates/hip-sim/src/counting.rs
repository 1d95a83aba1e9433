//! Sums the simulator's counters by kernel.

use std::cell::RefCell;
use std::sync::Arc;
use tilery_amdgpu_sim::{Counters, Kernel};

pub struct KernelCounts {
    kernel: Arc<Kernel>,
    launches: u64,
    counters: Counters,
}

impl KernelCounts {
    pub fn name(&self) -> &str {
        &self.kernel.name
    }

    /// The launches, what the kernel holds while it runs, and the counters of all launches, each with its name.
    pub fn entries(&self) -> Vec<(&'static str, u64)> {
        let Kernel { vgprs, sgprs, spilled_registers, lds_bytes, scratch_bytes, .. } = *self.kernel;
        let held = [
            ("vgprs", vgprs),
            ("sgprs", sgprs),
            ("spilled_registers", spilled_registers),
            ("lds_size", lds_bytes),
            ("scratch_size", scratch_bytes),
        ];
        let held = held.map(|(name, count)| (name, count.into()));
        [&[("launches", self.launches)], &held[..], &self.counters.entries()].concat()
    }
}

thread_local!(static COUNTS: RefCell<Option<Vec<KernelCounts>>> = const { RefCell::new(None) });

/// Counts the launches that this thread makes from now on.
pub fn start_counting() {
    COUNTS.set(Some(Vec::new()));
}

/// In the order of the kernels' first launches.
pub fn stop_counting() -> Vec<KernelCounts> {
    COUNTS.take().unwrap_or_default()
}

pub(crate) fn add(kernel: &Arc<Kernel>, counters: Counters) {
    COUNTS.with_borrow_mut(|all| {
        let Some(all) = all else { return };
        match all.iter_mut().find(|known| Arc::ptr_eq(&known.kernel, kernel)) {
            Some(known) => {
                known.launches += 1;
                known.counters += counters;
            }
            None => all.push(KernelCounts { kernel: kernel.clone(), launches: 1, counters }),
        }
    });
}
