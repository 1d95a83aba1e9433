//! Buffers in a GPU's memory. The host sees them as empty, so only [`Buffer::read`] and [`Buffer::write`] reach them.

use super::{Buffer, Owner, Place};
use crate::driver::{Memory, Portable};
use crate::error::Result;
use std::ptr;
use std::sync::Arc;

/// Such a buffer starts at its offset plus this, which is aligned and not null.
const BASE: usize = 4096;

pub struct Allocation {
    pub memory: Box<dyn Memory>,
    pub size: usize,
    /// The number of its GPU.
    pub gpu: u64,
    /// No other allocation ever has it.
    pub id: u64,
}

/// What keeps an allocation in use.
pub trait Resident: Portable {
    fn allocation(&self) -> &Allocation;
}

impl Buffer {
    /// The first `length` bytes of an allocation.
    pub fn on_device(resident: Arc<dyn Resident>, length: usize, writable: bool) -> Self {
        let (owner, start) = (Arc::new(Owner::Device(resident)), ptr::without_provenance_mut(BASE));
        Self { owner, start, length, writable, place: Place::Device }
    }

    #[inline]
    pub fn is_on_device(&self) -> bool {
        self.place == Place::Device
    }

    /// Its allocation and its offset in that, unless it is in the host's memory.
    pub fn device_place(&self) -> Option<(&Allocation, u64)> {
        let mut holder = self;
        loop {
            match &*holder.owner {
                Owner::Device(resident) => return Some((resident.allocation(), (self.position() - BASE) as u64)),
                Owner::Frozen(inner) | Owner::Charged(inner, _) => holder = inner,
                Owner::Pages(pages) => holder = &pages.0,
                _ => return None,
            }
        }
    }

    /// Orders the parts of one allocation, wherever that is.
    pub fn position(&self) -> usize {
        self.start.addr()
    }

    /// Copies all of it, from wherever it is, to as many bytes.
    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        assert_eq!(bytes.len(), self.length);
        match self.device_place() {
            Some((allocation, offset)) => return allocation.memory.read(offset, bytes),
            None => bytes.copy_from_slice(self.bytes()),
        }
        Ok(())
    }

    /// Overwrites all of it, wherever it is, with as many bytes, which are not its own.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), self.length);
        let target = self.whole().writable()?;
        match self.device_place() {
            Some((allocation, offset)) => return allocation.memory.write(offset, bytes),
            None => target.edit(|target| target.copy_from_slice(bytes)),
        }
        Ok(())
    }

    /// Itself if it is in the host's memory, and otherwise a copy in a buffer from `allocate`.
    pub fn on_host(&self, allocate: &dyn Fn(usize) -> Result<Self>) -> Result<Self> {
        if !self.is_on_device() {
            return Ok(self.clone());
        }
        let copy = allocate(self.length)?;
        copy.whole().writable()?.edit(|bytes| self.read(bytes))?;
        Ok(copy)
    }
}
