//! Checks a launch, and spreads its workgroups over host threads.

use crate::memory::Memory;
use crate::start::Start;
use crate::workgroup::ComputeUnit;
use crate::{Counters, Error, ErrorKind, Kernel, Launch};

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
    } else if grid.iter().zip(block).any(|(count, size)| count.checked_mul(size).is_none())
        || launch.workgroups().is_none()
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

pub(crate) fn run(start: &Start, memory: &Memory) -> Result<Counters, Error> {
    let (new_unit, has_atomics) = (|| ComputeUnit::new(start, memory), start.kernel.program.has_global_atomics);
    start.launch.run(has_atomics, new_unit, ComputeUnit::run, ComputeUnit::counters)
}
