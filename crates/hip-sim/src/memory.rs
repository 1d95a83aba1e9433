//! Allocations, copies and fills. An address is the device's if the simulator knows it, and otherwise the host's.

use crate::status::{Code, Outcome};
use crate::streams::{self, Stream};
use crate::{SIMULATOR, lock};
use std::ffi::c_int;
use std::sync::Mutex;
use std::{ptr, slice};

const CAPACITY_VARIABLE: &str = "TILERY_HIP_SIM_MEMORY";
const USUAL_CAPACITY: u64 = 16 << 30;
/// Up to this, a copy from pageable memory takes its bytes and returns before the device has them.
const STAGING_BYTES: u64 = 1 << 20;

/// Values of `hipMemcpyKind`.
pub const TO_DEVICE: c_int = 1;
pub const TO_HOST: c_int = 2;
pub const WITHIN_DEVICE: c_int = 3;
pub const BY_ADDRESS: c_int = 4;

static USED_BYTES: Mutex<u64> = Mutex::new(0);

/// The simulator reaches only its own memory, so it keeps a copy of host memory that is registered.
#[derive(Clone, Copy)]
pub(crate) struct Registered {
    host: u64,
    copy: u64,
    bytes: u64,
}

static REGISTERED: Mutex<Vec<Registered>> = Mutex::new(Vec::new());

pub fn capacity() -> Outcome<u64> {
    let Some(text) = std::env::var(CAPACITY_VARIABLE).ok().filter(|text| !text.is_empty()) else {
        return Ok(USUAL_CAPACITY);
    };
    text.parse()
        .map_err(|_| Code::InvalidValue.because(format!("{CAPACITY_VARIABLE} must be a number of bytes, not '{text}'")))
}

pub fn allocate(bytes: u64, is_host_visible: bool) -> Outcome<u64> {
    if bytes == 0 {
        return Ok(0);
    }
    let (capacity, mut used) = (capacity()?, lock(&USED_BYTES));
    if used.saturating_add(bytes) > capacity {
        let message =
            format!("{used} of the simulator's {capacity} bytes are in use; {CAPACITY_VARIABLE} sets how many it has");
        return Err(Code::OutOfMemory.because(message));
    }
    let address = if is_host_visible { SIMULATOR.allocate_host_visible(bytes) } else { SIMULATOR.allocate(bytes) }?;
    *used += bytes;
    Ok(address)
}

pub fn free(address: u64) -> Outcome {
    if address != 0 {
        let bytes = SIMULATOR.allocation_of(address).map_or(0, |(_, bytes)| bytes);
        SIMULATOR.free(address).map_err(|error| Code::InvalidValue.because(error.message))?;
        let mut used = lock(&USED_BYTES);
        *used = used.saturating_sub(bytes);
    }
    Ok(())
}

/// Unlike a stream's freeing, this first lets all work end.
pub fn free_when_idle(address: u64) -> Outcome {
    streams::advance_all();
    free(address)
}

pub fn register(host: u64, bytes: u64) -> Outcome {
    if host == 0 || bytes == 0 {
        return Err(Code::InvalidValue.because("there is no memory to register"));
    }
    let copy = allocate(bytes, false)?;
    lock(&REGISTERED).push(Registered { host, copy, bytes });
    Ok(())
}

pub fn unregister(host: u64) -> Outcome {
    streams::advance_all();
    let mut all = lock(&REGISTERED);
    let place = all.iter().position(|one| one.host == host);
    free(all.remove(place.ok_or_else(|| Code::InvalidValue.because(format!("{host:#x} is not registered")))?).copy)
}

pub fn device_address(host: u64) -> Outcome<u64> {
    let of_copy = lock(&REGISTERED)
        .iter()
        .rfind(|one| host.wrapping_sub(one.host) < one.bytes)
        .map(|one| one.copy + (host - one.host));
    let address = of_copy.or(SIMULATOR.allocation_of(host).map(|_| host));
    address.ok_or_else(|| Code::InvalidValue.because(format!("{host:#x} is neither pinned nor registered")))
}

fn host_pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Registered {
    /// The one whose copy holds this address.
    pub fn around(address: u64) -> Option<Self> {
        lock(&REGISTERED).iter().find(|one| address.wrapping_sub(one.copy) < one.bytes).copied()
    }

    /// Brings the copy up to date, and returns what it then holds.
    pub fn refresh(self) -> Outcome<Vec<u8>> {
        // SAFETY: memory is valid while it is registered.
        let bytes = unsafe { slice::from_raw_parts(host_pointer(self.host), self.bytes as usize) }.to_vec();
        SIMULATOR.write(self.copy, &bytes)?;
        Ok(bytes)
    }

    /// Gives the host only what a kernel has changed, since its memory may be read-only.
    pub fn publish(self, before: &[u8]) -> Outcome {
        let mut after = vec![0; before.len()];
        SIMULATOR.read(self.copy, &mut after)?;
        for (offset, (&new, _)) in after.iter().zip(before).enumerate().filter(|(_, (new, old))| new != old) {
            // SAFETY: memory is valid while it is registered, and its owner gave it to a kernel that writes it.
            unsafe { host_pointer(self.host).add(offset).write(new) };
        }
        Ok(())
    }
}

enum Place {
    Host(*mut u8),
    Device(u64),
}

/// If `is_device`, an address that the simulator does not know is left for it to report.
fn place(address: u64, bytes: u64, is_device: bool) -> Place {
    match Registered::around(address) {
        Some(one) if bytes <= one.bytes - (address - one.copy) => {
            Place::Host(host_pointer(one.host + (address - one.copy)))
        }
        _ if is_device || address == 0 || SIMULATOR.allocation_of(address).is_some() => Place::Device(address),
        _ => Place::Host(host_pointer(address)),
    }
}

/// Pageable memory is used only until this returns.
pub unsafe fn enqueue_copy(stream: &Stream, target: u64, source: u64, bytes: u64, kind: c_int) -> Outcome {
    let is_pageable = |address, is_device: bool| !is_device && address != 0 && device_address(address).is_err();
    let from_pageable = is_pageable(source, matches!(kind, TO_HOST | WITHIN_DEVICE));
    // SAFETY: the caller's pointers are valid for that many bytes, and pinned ones until the stream has used them.
    unsafe {
        if is_pageable(target, matches!(kind, TO_DEVICE | WITHIN_DEVICE)) || (from_pageable && bytes > STAGING_BYTES) {
            stream.finish().and_then(|()| copy(target, source, bytes, kind))
        } else if from_pageable {
            let staged = slice::from_raw_parts(host_pointer(source), bytes as usize).to_vec();
            stream.enqueue(move || copy(target, staged.as_ptr().expose_provenance() as u64, bytes, kind))
        } else {
            stream.enqueue(move || copy(target, source, bytes, kind))
        }
    }
}

pub unsafe fn copy(target: u64, source: u64, bytes: u64, kind: c_int) -> Outcome {
    if bytes == 0 {
        return Ok(());
    }
    let target = place(target, bytes, matches!(kind, TO_DEVICE | WITHIN_DEVICE));
    let (source, length) = (place(source, bytes, matches!(kind, TO_HOST | WITHIN_DEVICE)), bytes as usize);
    // SAFETY: the caller's pointers are valid for that many bytes.
    unsafe {
        match (target, source) {
            (Place::Device(target), Place::Device(source)) => SIMULATOR.copy(target, source, bytes)?,
            (Place::Device(target), Place::Host(source)) => {
                SIMULATOR.write(target, slice::from_raw_parts(source, length))?
            }
            (Place::Host(target), Place::Device(source)) => {
                SIMULATOR.read(source, slice::from_raw_parts_mut(target, length))?
            }
            (Place::Host(target), Place::Host(source)) => ptr::copy(source, target, length),
        }
    }
    Ok(())
}

pub fn enqueue_fill(stream: &Stream, address: u64, value: u32, width: usize, count: u64) -> Outcome {
    stream.enqueue(move || fill(address, value, width, count))
}

/// Writes the low `width` bytes of `value`, `count` times.
pub fn fill(address: u64, value: u32, width: usize, count: u64) -> Outcome {
    if !matches!(width, 1 | 2 | 4) || !address.is_multiple_of(width as u64) {
        return Err(Code::InvalidValue.because(format!("{address:#x} cannot be filled with elements of {width} bytes")));
    }
    let pattern = &value.to_le_bytes()[..width];
    match place(address, count.saturating_mul(width as u64), true) {
        _ if count == 0 => {}
        Place::Device(address) => SIMULATOR.fill(address, pattern, count)?,
        Place::Host(start) => {
            // SAFETY: the range lies in registered memory.
            let bytes = unsafe { slice::from_raw_parts_mut(start, count as usize * width) };
            bytes.chunks_mut(width).for_each(|element| element.copy_from_slice(pattern));
        }
    }
    Ok(())
}
