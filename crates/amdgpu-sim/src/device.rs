//! A simulated device: its memory, its code objects and launches.

use crate::memory::Memory;
use crate::start::{Start, launch_block, launch_block_bytes};
use crate::{Counters, Error, ErrorKind, Kernel, Module, grid};
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

/// It runs each code object as the processor that the object was built for. Every call finishes before it returns.
#[derive(Default)]
pub struct Device {
    memory: RwLock<Memory>,
}

pub struct Launch<'a> {
    /// Workgroups along x, y and z.
    pub grid: [u32; 3],
    /// Threads of a workgroup along x, y and z.
    pub block: [u32; 3],
    /// LDS beyond the kernel's own.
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
}

impl Device {
    pub fn new() -> Device {
        Device::default()
    }

    fn memory(&self) -> RwLockReadGuard<'_, Memory> {
        self.memory.read().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn memory_mut(&self) -> RwLockWriteGuard<'_, Memory> {
        self.memory.write().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    /// Allocates memory that holds NaNs, aligned to 256 bytes. Its address is no host pointer.
    pub fn allocate(&self, bytes: u64) -> Result<u64, Error> {
        Ok(self.memory_mut().allocate(bytes, false)?.address)
    }

    /// Allocates memory whose address is also a host pointer, as pinned and managed memory have.
    pub fn allocate_host_visible(&self, bytes: u64) -> Result<u64, Error> {
        Ok(self.memory_mut().allocate(bytes, true)?.address)
    }

    pub fn free(&self, address: u64) -> Result<(), Error> {
        self.memory_mut().free(address)
    }

    /// The address and size of the allocation around an address.
    pub fn allocation_of(&self, address: u64) -> Option<(u64, u64)> {
        self.memory().find(address, 0).ok().map(|allocation| (allocation.address, allocation.size))
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.memory().find(address, bytes.len() as u64).map(|allocation| allocation.read(address, bytes))
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), Error> {
        self.memory().find(address, bytes.len() as u64).map(|allocation| allocation.write(address, bytes))
    }

    /// The ranges may overlap.
    pub fn copy(&self, target: u64, source: u64, bytes: u64) -> Result<(), Error> {
        self.memory().find(source, bytes)?;
        let mut staged = vec![0; bytes as usize];
        self.read(source, &mut staged)?;
        self.write(target, &staged)
    }

    /// Writes `pattern` `count` times.
    pub fn fill(&self, address: u64, pattern: &[u8], count: u64) -> Result<(), Error> {
        self.memory().find(address, count.saturating_mul(pattern.len() as u64))?;
        self.write(address, &pattern.repeat(count as usize))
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
