//! Checks a launch, and spreads its workgroups over host threads.

use crate::memory::Memory;
use crate::start::Start;
use crate::workgroup::ComputeUnit;
use crate::{Counters, Error, ErrorKind, Kernel, Launch};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What the hardware's field for a wave's scratch can hold, for each thread.
const MOST_SCRATCH_BYTES: u32 = 128 << 10;

pub(crate) fn check(kernel: &Kernel, launch: &Launch) -> Result<(), Error> {
    let Launch { grid, block, .. } = *launch;
    let threads = block.iter().fold(1u32, |product, &size| product.saturating_mul(size));
    let (lds_bytes, most_lds) = (kernel.lds_bytes.saturating_add(launch.dynamic_lds_bytes), kernel.arch.lds_bytes());
    let argument_bytes = kernel.arguments.iter().map(|argument| argument.offset + argument.size).max().unwrap_or(0);
    let why = if threads == 0 || threads > kernel.max_threads {
        format!("a workgroup of {block:?} threads, and it takes 1 to {}", kernel.max_threads)
    } else if let Some(required) = kernel.required_block.filter(|required| *required != block) {
        format!("a workgroup of {block:?} threads, and it was compiled for {required:?}")
    } else if grid.iter().zip(block).any(|(count, size)| count.checked_mul(size).is_none()) || count_of(grid).is_none()
    {
        format!("{grid:?} workgroups of {block:?} threads, which is more than a grid can have")
    } else if lds_bytes > most_lds {
        format!("{lds_bytes} bytes of LDS, and {} has {most_lds}", kernel.arch.name())
    } else if kernel.scratch_bytes > MOST_SCRATCH_BYTES {
        format!("{} bytes of scratch for each thread, and the limit is {MOST_SCRATCH_BYTES}", kernel.scratch_bytes)
    } else if launch.arguments.len() < argument_bytes as usize {
        format!("{} bytes of arguments, and it takes {argument_bytes}", launch.arguments.len())
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidLaunch, format!("kernel '{}' cannot be launched with {why}", kernel.name)))
}

fn count_of([x, y, z]: [u32; 3]) -> Option<u64> {
    (u64::from(x) * u64::from(y)).checked_mul(z.into())
}

pub(crate) fn run(start: &Start, memory: &Memory) -> Result<Counters, Error> {
    let [x, y, _] = start.launch.grid.map(u64::from);
    let count = count_of(start.launch.grid).unwrap_or(0);
    // Workgroups are taken in order, so all before a failed one finish, and the first failure is always the same.
    let (next, end) = (AtomicU64::new(0), AtomicU64::new(count));
    let work = || {
        let mut unit = ComputeUnit::new(start, memory);
        loop {
            let index = next.fetch_add(1, Relaxed);
            if index >= end.load(Relaxed) {
                return Ok(unit.counters());
            }
            if let Err(error) = unit.run([index % x, index / x % y, index / (x * y)].map(|id| id as u32)) {
                end.fetch_min(index, Relaxed);
                return Err((index, error));
            }
        }
    };
    let threads = match start.launch.threads {
        // The order of atomics decides results and counts.
        _ if start.kernel.program.has_global_atomics || count <= 1 => 1,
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
    let mut total = Counters::default();
    outcomes.into_iter().flatten().for_each(|counters| total += counters);
    Ok(total)
}
