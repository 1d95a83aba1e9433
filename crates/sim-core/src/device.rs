//! The host's view of a device's memory.

use crate::Error;
use crate::memory::Memory;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

#[derive(Default)]
pub struct DeviceMemory {
    memory: RwLock<Memory>,
}

impl DeviceMemory {
    pub fn memory(&self) -> RwLockReadGuard<'_, Memory> {
        self.memory.read().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn memory_mut(&self) -> RwLockWriteGuard<'_, Memory> {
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
}
