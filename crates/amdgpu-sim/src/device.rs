//! A simulated device: its memory, its code objects and launches.

use crate::start::{Start, launch_block, launch_block_bytes};
use crate::{Counters, Error, ErrorKind, Kernel, Launch, Module, grid};
use tilery_sim_core::DeviceMemory;

/// It runs each code object as the processor that the object was built for. Every call finishes before it returns.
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

impl Device {
    pub fn new() -> Device {
        Device::default()
    }

    /// Loads an HSACO: a linked AMDGPU ELF file. Bytes after its end are ignored.
    pub fn load(&self, hsaco: &[u8]) -> Result<Module, Error> {
        Module::load(hsaco, &mut self.memory_mut())
    }

    /// Frees a module's image. Its kernels can no longer be launched.
    pub fn unload(&self, module: &Module) -> Result<(), Error> {
        self.free(module.address)
    }

    /// Runs a kernel to its end, or to the first mistake of the first workgroup that makes one.
    pub fn launch(&self, kernel: &Kernel, launch: &Launch) -> Result<Counters, Error> {
        grid::check(kernel, launch)?;
        if self.allocation_of(kernel.program.base).is_none() {
            let message = format!("kernel '{}' cannot be launched: its module is not loaded", kernel.name);
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        }
        let address = self.allocate(launch_block_bytes(kernel) as u64)?;
        let block = launch_block(kernel, launch, address);
        self.write(address, &block)?;
        let counters = grid::run(&Start::new(kernel, launch, &block, address), &self.memory());
        self.free(address).and(counters)
    }
}
