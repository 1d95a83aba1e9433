//! A launch, whose workgroups are spread over host threads.

use crate::Error;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Launch<'a> {
    /// Workgroups along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a workgroup along x, y and z.
    pub block: [u32; 3],
    /// LDS, which NVIDIA calls shared memory, beyond the kernel's own.
    pub dynamic_lds_bytes: u32,
    /// The kernel's arguments, laid out as `Kernel::arguments` says. Hidden ones are filled in.
    pub arguments: &'a [u8],
    /// Host threads that run workgroups; 0 for one on each core.
    pub threads: usize,
    /// The instructions that one workgroup may run before it is reported as endless.
    pub instruction_limit: u64,
}

impl<'a> Launch<'a> {
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: &'a [u8]) -> Launch<'a> {
        Launch { grid, block, dynamic_lds_bytes: 0, arguments, threads: 0, instruction_limit: 1 << 30 }
    }

    /// None if they are too many to count.
    pub fn workgroups(&self) -> Option<u64> {
        let [x, y, z] = self.grid.map(u64::from);
        (x * y).checked_mul(z)
    }

    /// Runs every workgroup on a unit, of which each host thread makes one, and sums the units' counters.
    pub fn run<U, C: Default + Send + std::ops::AddAssign>(
        &self,
        has_atomics: bool,
        new_unit: impl Fn() -> U + Sync,
        run: impl Fn(&mut U, [u32; 3]) -> Result<(), Error> + Sync,
        counters: impl Fn(&U) -> C + Sync,
    ) -> Result<C, Error> {
        let [x, y, _] = self.grid.map(u64::from);
        let count = self.workgroups().unwrap_or(0);
        // Workgroups are taken in order, so all before a failed one finish, and the first failure is always the same.
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(count));
        let work = || {
            let mut unit = new_unit();
            loop {
                let index = next.fetch_add(1, Relaxed);
                if index >= end.load(Relaxed) {
                    return Ok(counters(&unit));
                }
                if let Err(error) = run(&mut unit, [index % x, index / x % y, index / (x * y)].map(|id| id as u32)) {
                    end.fetch_min(index, Relaxed);
                    return Err((index, error));
                }
            }
        };
        let threads = match self.threads {
            // The order of atomics decides results and counts.
            _ if has_atomics || count <= 1 => 1,
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..count.min(threads as u64)).map_while(spawn).collect();
            let own = work();
            let joined =
                others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.chain([own]).collect()
        });
        if let Some((_, error)) =
            outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).min_by_key(|(index, _)| index)
        {
            return Err(error.clone());
        }
        let mut total = C::default();
        outcomes.into_iter().flatten().for_each(|counters| total += counters);
        Ok(total)
    }
}
