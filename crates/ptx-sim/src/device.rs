//! A simulated device: its memory, its modules and launches.

use crate::access::{Conflict, Footprints};
use crate::workgroup::Multiprocessor;
use crate::{Counters, DeviceMemory, Error, ErrorKind, Kernel, Launch, Module};
use std::sync::{Mutex, PoisonError};
use tilery_sim_core::memory::Allocation;

const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];

/// Every call finishes before it returns.
#[derive(Default)]
pub struct Device {
    memory: DeviceMemory,
}

impl std::ops::Deref for Device {
    type Target = DeviceMemory;

    fn deref(&self) -> &DeviceMemory {
        &self.memory
    }
}

/// The shared memory that a workgroup may have on a chip, if its kernel opts in to more than 48 KiB.
pub fn most_shared_bytes(sm: u32) -> u32 {
    match sm {
        ..80 => 64 << 10,
        80 | 87 => 163 << 10,
        90..120 => 227 << 10,
        _ => 99 << 10,
    }
}

impl Device {
    pub fn new() -> Device {
        Device::default()
    }

    /// Loads PTX text, which ends at its first NUL if it has one.
    pub fn load(&self, ptx: &[u8]) -> Result<Module, Error> {
        let text = ptx.split(|byte| *byte == 0).next().unwrap_or_default();
        Module::load(&String::from_utf8_lossy(text), &self.memory)
    }

    /// Frees a module's variables.
    pub fn unload(&self, module: &Module) -> Result<(), Error> {
        module.variables.iter().try_for_each(|(_, address)| self.free(*address))
    }

    /// Runs a kernel to its end, or to the first mistake of the first workgroup that makes one.
    pub fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Counters, Error> {
        check(kernel, launch)?;
        let memory = self.memory.memory();
        let new_unit = || Multiprocessor::new(kernel, launch, &memory);
        let (has_atomics, footprints) = (kernel.program.has_global_atomics, Mutex::new(Footprints::default()));
        let run = |unit: &mut Multiprocessor, id| {
            unit.run(id).map(|()| footprints.lock().unwrap_or_else(PoisonError::into_inner).take(unit.footprint()))
        };
        let counters = launch.run(has_atomics, new_unit, run, Multiprocessor::counters)?;
        let (what, address) = match footprints.into_inner().unwrap_or_else(PoisonError::into_inner).conflict {
            Some((Conflict::WithConstantLoad, address)) => ("it reads with ld.global.nc what it writes", address),
            // Atomics can order workgroups.
            Some((_, address)) if !has_atomics => ("one workgroup reads what another writes", address),
            _ => return Ok(counters),
        };
        let Allocation { address: start, size, .. } = memory.find(address, 1)?;
        let place = format!("at offset {} of an allocation of {size} bytes", address - start);
        Err(Error::new(ErrorKind::DeviceRace, format!("kernel '{}': device memory race: {what}, {place}", kernel.name)))
    }
}

fn check(kernel: &Kernel, launch: &Launch) -> Result<(), Error> {
    let Launch { grid, block, .. } = *launch;
    let fits = |sizes: [u32; 3], most: [u32; 3]| sizes.iter().zip(most).all(|(size, most)| (1..=most).contains(size));
    let shared_bytes = kernel.shared_bytes.saturating_add(launch.dynamic_lds_bytes);
    // PTX also runs on later chips, of which sm_90 has the most.
    let most_shared = most_shared_bytes(90);
    let argument_bytes = kernel.arguments.last().map_or(0, |argument| argument.offset + argument.size);
    let why = if !fits(block, LARGEST_BLOCK) || block.iter().product::<u32>() > kernel.max_threads {
        format!("a workgroup of {block:?} threads, and it takes 1 to {} within {LARGEST_BLOCK:?}", kernel.max_threads)
    } else if let Some(required) = kernel.required_block.filter(|required| *required != block) {
        format!("a workgroup of {block:?} threads, and it was compiled for {required:?}")
    } else if !fits(grid, LARGEST_GRID) {
        format!("{grid:?} workgroups, and a grid has from [1, 1, 1] to {LARGEST_GRID:?}")
    } else if shared_bytes > most_shared {
        format!("{shared_bytes} bytes of shared memory, and no chip has more than {most_shared}")
    } else if launch.arguments.len() < argument_bytes as usize {
        format!("{} bytes of arguments, and it takes {argument_bytes}", launch.arguments.len())
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidLaunch, format!("kernel '{}' cannot be launched with {why}", kernel.name)))
}
