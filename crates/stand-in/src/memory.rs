//! Allocations, copies and fills. An address is the device's if the simulator knows it, and otherwise the host's.

use crate::status::{Code, Outcome};
use crate::streams::Stream;
use crate::{Machine, lock, number_in};
use std::ffi::c_int;
use std::{ptr, slice};

const USUAL_CAPACITY: u64 = 16 << 30;
/// Up to this, a copy from pageable memory takes its bytes and returns before the device has them.
const STAGING_BYTES: u64 = 1 << 20;

/// The directions of a copy, numbered as in `hipMemcpyKind`.
pub const TO_DEVICE: c_int = 1;
pub const TO_HOST: c_int = 2;
pub const WITHIN_DEVICE: c_int = 3;
pub const BY_ADDRESS: c_int = 4;

/// The simulator reaches only its own memory, so it keeps a copy of host memory that is registered.
#[derive(Clone, Copy)]
pub(crate) struct Registered {
    host: u64,
    copy: u64,
    bytes: u64,
}

enum Place {
    Host(*mut u8),
    Device(u64),
}

fn host_pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Machine {
    pub fn capacity(&self) -> Outcome<u64> {
        Ok(number_in(self.platform.capacity_variable)?.unwrap_or(USUAL_CAPACITY))
    }

    pub fn allocate(&self, bytes: u64, is_host_visible: bool) -> Outcome<u64> {
        if bytes == 0 {
            return Ok(0);
        }
        let (capacity, mut used) = (self.capacity()?, lock(&self.used_bytes));
        if used.saturating_add(bytes) > capacity {
            let variable = self.platform.capacity_variable;
            let message =
                format!("{used} of the simulator's {capacity} bytes are in use; {variable} sets how many it has");
            return Err(Code::OutOfMemory.because(message));
        }
        let address =
            if is_host_visible { self.memory().allocate_host_visible(bytes) } else { self.memory().allocate(bytes) }?;
        *used += bytes;
        Ok(address)
    }

    pub fn free(&self, address: u64) -> Outcome {
        if address != 0 {
            let bytes = self.memory().allocation_of(address).map_or(0, |(_, bytes)| bytes);
            self.memory().free(address).map_err(|error| Code::InvalidValue.because(error.message))?;
            let mut used = lock(&self.used_bytes);
            *used = used.saturating_sub(bytes);
        }
        Ok(())
    }

    /// Unlike a stream's freeing, this first lets all work end.
    pub fn free_when_idle(&self, address: u64) -> Outcome {
        self.advance_all();
        self.free(address)
    }

    pub fn register(&self, host: u64, bytes: u64) -> Outcome {
        if host == 0 || bytes == 0 {
            return Err(Code::InvalidValue.because("there is no memory to register"));
        }
        let copy = self.allocate(bytes, false)?;
        lock(&self.registered).push(Registered { host, copy, bytes });
        Ok(())
    }

    pub fn unregister(&self, host: u64) -> Outcome {
        self.advance_all();
        let mut all = lock(&self.registered);
        let place = all.iter().position(|one| one.host == host);
        self.free(
            all.remove(place.ok_or_else(|| Code::InvalidValue.because(format!("{host:#x} is not registered")))?).copy,
        )
    }

    pub fn device_address(&self, host: u64) -> Outcome<u64> {
        let of_copy = lock(&self.registered)
            .iter()
            .rfind(|one| host.wrapping_sub(one.host) < one.bytes)
            .map(|one| one.copy + (host - one.host));
        let address = of_copy.or(self.memory().allocation_of(host).map(|_| host));
        address.ok_or_else(|| Code::InvalidValue.because(format!("{host:#x} is neither pinned nor registered")))
    }

    /// The memory whose copy holds this address.
    pub(crate) fn registered_around(&self, address: u64) -> Option<Registered> {
        lock(&self.registered).iter().find(|one| address.wrapping_sub(one.copy) < one.bytes).copied()
    }

    /// Brings the copy up to date, and returns what it then holds.
    pub(crate) fn refresh(&self, one: Registered) -> Outcome<Vec<u8>> {
        // SAFETY: memory is valid while it is registered.
        let bytes = unsafe { slice::from_raw_parts(host_pointer(one.host), one.bytes as usize) }.to_vec();
        self.memory().write(one.copy, &bytes)?;
        Ok(bytes)
    }

    /// Gives the host only what a kernel has changed, since its memory may be read-only.
    pub(crate) fn publish(&self, one: Registered, before: &[u8]) -> Outcome {
        let mut after = vec![0; before.len()];
        self.memory().read(one.copy, &mut after)?;
        for (offset, (&new, _)) in after.iter().zip(before).enumerate().filter(|(_, (new, old))| new != old) {
            // SAFETY: memory is valid while it is registered, and its owner gave it to a kernel that writes it.
            unsafe { host_pointer(one.host).add(offset).write(new) };
        }
        Ok(())
    }

    /// If `is_device`, an address that the simulator does not know is left for it to report.
    fn place(&self, address: u64, bytes: u64, is_device: bool) -> Place {
        match self.registered_around(address) {
            Some(one) if bytes <= one.bytes - (address - one.copy) => {
                Place::Host(host_pointer(one.host + (address - one.copy)))
            }
            _ if is_device || address == 0 || self.memory().allocation_of(address).is_some() => Place::Device(address),
            _ => Place::Host(host_pointer(address)),
        }
    }

    pub unsafe fn copy(&self, target: u64, source: u64, bytes: u64, kind: c_int) -> Outcome {
        if bytes == 0 {
            return Ok(());
        }
        let target = self.place(target, bytes, matches!(kind, TO_DEVICE | WITHIN_DEVICE));
        let (source, length) = (self.place(source, bytes, matches!(kind, TO_HOST | WITHIN_DEVICE)), bytes as usize);
        // SAFETY: the caller's pointers are valid for that many bytes.
        unsafe {
            match (target, source) {
                (Place::Device(target), Place::Device(source)) => self.memory().copy(target, source, bytes)?,
                (Place::Device(target), Place::Host(source)) => {
                    self.memory().write(target, slice::from_raw_parts(source, length))?
                }
                (Place::Host(target), Place::Device(source)) => {
                    self.memory().read(source, slice::from_raw_parts_mut(target, length))?
                }
                (Place::Host(target), Place::Host(source)) => ptr::copy(source, target, length),
            }
        }
        Ok(())
    }

    /// Writes the low `width` bytes of `value`, `count` times.
    pub fn fill(&self, address: u64, value: u32, width: usize, count: u64) -> Outcome {
        if !matches!(width, 1 | 2 | 4) || !address.is_multiple_of(width as u64) {
            return Err(
                Code::InvalidValue.because(format!("{address:#x} cannot be filled with elements of {width} bytes"))
            );
        }
        let pattern = &value.to_le_bytes()[..width];
        match self.place(address, count.saturating_mul(width as u64), true) {
            _ if count == 0 => {}
            Place::Device(address) => self.memory().fill(address, pattern, count)?,
            Place::Host(start) => {
                // SAFETY: the range lies in registered memory.
                let bytes = unsafe { slice::from_raw_parts_mut(start, count as usize * width) };
                bytes.chunks_mut(width).for_each(|element| element.copy_from_slice(pattern));
            }
        }
        Ok(())
    }
}

impl Stream {
    /// Pageable memory is used only until this returns.
    pub unsafe fn enqueue_copy(&self, target: u64, source: u64, bytes: u64, kind: c_int) -> Outcome {
        let machine = self.machine;
        let is_pageable =
            |address, is_device: bool| !is_device && address != 0 && machine.device_address(address).is_err();
        let from_pageable = is_pageable(source, matches!(kind, TO_HOST | WITHIN_DEVICE));
        // SAFETY: the caller's pointers are valid for that many bytes, and pinned ones until the stream has used them.
        unsafe {
            if is_pageable(target, matches!(kind, TO_DEVICE | WITHIN_DEVICE))
                || (from_pageable && bytes > STAGING_BYTES)
            {
                self.finish().and_then(|()| machine.copy(target, source, bytes, kind))
            } else if from_pageable {
                let staged = slice::from_raw_parts(host_pointer(source), bytes as usize).to_vec();
                self.enqueue(move || machine.copy(target, staged.as_ptr().expose_provenance() as u64, bytes, kind))
            } else {
                self.enqueue(move || machine.copy(target, source, bytes, kind))
            }
        }
    }

    pub fn enqueue_fill(&self, address: u64, value: u32, width: usize, count: u64) -> Outcome {
        let machine = self.machine;
        self.enqueue(move || machine.fill(address, value, width, count))
    }
}
