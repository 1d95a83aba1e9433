//! Interprets a kernel once for each workgroup of a dispatch.

#![allow(unsafe_code)]

use super::executable::{Executable, Kernel};
use crate::Parameters;
use crate::cpu::{self, Workers};
use crate::error::{Error, Result};
use crate::hal::Device;
use crate::limits::Budget;
use crate::memory::{Buffer, Region};
use crate::parameters::Store;
use crate::vm::{Entry, Item, List, Machine, Ref};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Default)]
pub struct Launcher {
    threads: Vec<Mutex<Thread>>,
}

/// What one thread keeps from dispatch to dispatch. Kernels have no globals, so its machine serves every executable.
struct Thread {
    machine: Machine,
    /// Kernels cannot import from the HAL, so only its budget is used.
    device: Device,
    /// It only grows.
    local_memory: Buffer,
}

/// What every workgroup of a dispatch needs.
struct Launch<'a> {
    executable: &'a Executable,
    kernel: &'a Kernel,
    counts: [u32; 3],
    constants: Buffer,
    bindings: Vec<Region<'a>>,
    /// The instructions that the call has left, and those that all threads have run.
    allowed: u64,
    spent: AtomicU64,
    failure: OnceLock<Error>,
}

impl Launcher {
    pub fn launch<'a>(
        &mut self,
        (workers, budget): (&mut Workers, &mut Budget),
        (executable, kernel): (&'a Executable, usize),
        counts: [u32; 3],
        constants: &[u32],
        bindings: impl Iterator<Item = Result<Region<'a>>>,
        brief: &mut bool,
    ) -> Result<()> {
        let (kernel, count) = (&executable.kernels[kernel], cpu::count_workgroups(counts)?);
        if count == 0 {
            return Ok(());
        }
        while self.threads.len() < workers.threads() {
            self.threads.push(Mutex::new(Thread::new(executable, budget)?));
        }
        let numbered = |(index, binding): (usize, Result<Region<'a>>)| {
            binding.map_err(|error| error.within(format_args!("binding {index}")))
        };
        let launch = Launch {
            executable,
            kernel,
            counts,
            constants: Buffer::constant(constants.iter().flat_map(|word| word.to_le_bytes()).collect()),
            bindings: bindings.enumerate().map(numbered).collect::<Result<_>>()?,
            allowed: budget.fuel.max(0) as u64,
            spent: AtomicU64::new(0),
            failure: OnceLock::new(),
        };
        let job = |thread: usize, workgroups: Range<u32>| {
            let mut thread = self.threads[thread].lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(error) = thread.run(&launch, workgroups) {
                _ = launch.failure.set(error);
            }
        };
        workers.run(count, &job, brief);
        let Launch { spent, failure, .. } = launch;
        failure.into_inner().map_or_else(|| budget.spend(spent.into_inner() as usize), Err)
    }
}

impl Thread {
    fn new(executable: &Executable, budget: &Budget) -> Result<Self> {
        let (machine, parameters) =
            (Machine::new(&executable.linkage, &[], budget)?, Store::new(&Parameters::default()));
        let device = Device::new(&[], Workers::new(1, 1)?, false, parameters, budget.for_another_thread())?;
        Ok(Self { machine, device, local_memory: Buffer::zeroed(0)? })
    }

    /// Workgroups are numbered with x varying fastest.
    fn run(&mut self, launch: &Launch, workgroups: Range<u32>) -> Result<()> {
        let &Launch { executable, kernel, counts: [width, height, depth], .. } = launch;
        if self.local_memory.len() < kernel.local_memory {
            self.local_memory = Buffer::zeroed(0)?;
            self.local_memory = self.device.budget.buffer(kernel.local_memory, Buffer::zeroed)?;
        }
        // Each thread has references of its own, so that threads do not contend for their counts.
        let reference = |buffer: Buffer| Ref::Bytes(Arc::new(buffer));
        // SAFETY: a kernel has no global, result or hook by which a buffer could be used after its call.
        let lend = |&region: &Region| reference(unsafe { launch.constants.lend(region) });
        let bindings = List::of_refs("!vm.buffer", launch.bindings.iter().map(lend).collect());
        let memory = [
            reference(self.local_memory.part(0, kernel.local_memory as i64)?),
            reference(launch.constants.clone()),
            Ref::List(Arc::new(bindings)),
        ];
        for index in workgroups {
            if launch.failure.get().is_some() || launch.spent.load(Relaxed) > launch.allowed {
                break;
            }
            let grid = [index % width, index / width % height, index / width / height, 1, 1, 1, width, height, depth];
            let numbers = grid.into_iter().map(|number| Item::Bits(number.into()));
            let arguments = memory.iter().cloned().map(Item::Ref).chain(numbers).collect();
            let entry = Entry { module: 0, function: kernel.function };
            self.machine.call(&executable.linkage, &mut self.device, entry, arguments)?;
            launch.spent.fetch_add(self.device.budget.spent(), Relaxed);
        }
        Ok(())
    }
}
