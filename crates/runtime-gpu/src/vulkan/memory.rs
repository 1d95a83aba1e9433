//! Buffers, and how the host reads and writes them.

use super::device::{CommandBuffer, Device, Place};
use super::instance::Outcome;
use ash::vk::{self, MemoryPropertyFlags as Properties};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use tilery_runtime::Result;
use tilery_runtime::driver::{Memory, error};

/// Longer transfers go in several pieces.
const STAGING_BYTES: usize = 16 << 20;

/// With an allocation of its own.
pub struct Buffer {
    device: Arc<Device>,
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    /// Where the host sees it, if it does.
    address: Option<usize>,
}

impl Buffer {
    /// It is mapped if the GPU shares the host's memory and caches.
    pub fn on_device(device: &Arc<Device>, bytes: u64) -> Result<Self> {
        let shared = Properties::HOST_VISIBLE | Properties::HOST_COHERENT | Properties::HOST_CACHED;
        let choices = [Properties::DEVICE_LOCAL | shared, Properties::DEVICE_LOCAL];
        Self::new(device, bytes, &choices[usize::from(device.adapter.prefers_staging)..])
    }

    /// It is mapped.
    pub fn on_host(device: &Arc<Device>, bytes: u64) -> Result<Self> {
        let visible = Properties::HOST_VISIBLE | Properties::HOST_COHERENT;
        Self::new(device, bytes, &[visible | Properties::HOST_CACHED, visible])
    }

    /// In the first of these kinds of memory that the device has.
    fn new(device: &Arc<Device>, bytes: u64, choices: &[Properties]) -> Result<Self> {
        let (api, action) = (&device.api, &format!("make a buffer of {bytes} bytes"));
        let (present, most) =
            (device.allocations.fetch_add(1, Relaxed), device.adapter.limits.max_memory_allocation_count);
        let mut buffer = Self {
            device: device.clone(),
            handle: vk::Buffer::null(),
            memory: vk::DeviceMemory::null(),
            address: None,
        };
        if present >= most {
            return Err(error(format!("Vulkan cannot {action}: the device's maxMemoryAllocationCount is {most}")));
        }
        type Usage = vk::BufferUsageFlags;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // SAFETY: the size is not zero.
        let needs = unsafe {
            let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
            buffer.handle = api.create_buffer(&info, None).to(action)?;
            api.get_buffer_memory_requirements(buffer.handle)
        };
        let find = |&wanted: &Properties| {
            let mut kinds = (0u32..).zip(device.adapter.memory.memory_types_as_slice());
            let found = kinds.find(|(index, kind)| {
                (needs.memory_type_bits >> index) & 1 == 1 && kind.property_flags.contains(wanted)
            });
            Some((found?.0, wanted))
        };
        let unfit = || error(format!("Vulkan cannot {action}: the device has no kind of memory for it"));
        let (kind, properties) = choices.iter().find_map(find).ok_or_else(unfit)?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        // SAFETY: the memory is what the buffer asks for, and is mapped only if it can be.
        unsafe {
            buffer.memory = api.allocate_memory(&info, None).to(action)?;
            api.bind_buffer_memory(buffer.handle, buffer.memory, 0).to(action)?;
            if properties.contains(Properties::HOST_VISIBLE) {
                let start = api.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()).to(action)?;
                buffer.address = Some(start.expose_provenance());
            }
        }
        Ok(buffer)
    }

    pub fn at(&self, offset: u64) -> Place {
        Place { buffer: self.handle, offset }
    }

    pub fn mapped(&self, offset: u64) -> Option<*mut u8> {
        Some(ptr::with_exposed_provenance_mut(self.address? + offset as usize))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: no submission is running on it, and null handles are ignored.
        unsafe {
            self.device.api.destroy_buffer(self.handle, None);
            self.device.api.free_memory(self.memory, None);
        }
        self.device.allocations.fetch_sub(1, Relaxed);
    }
}

/// The way to memory that the host cannot see. A device has one, which is made at its first use.
pub struct Staging {
    buffer: Buffer,
    commands: CommandBuffer,
}

impl Staging {
    fn start(&self) -> *mut u8 {
        self.buffer.mapped(0).expect("it is in the host's memory")
    }

    /// # Safety
    ///
    /// The ranges must lie in two buffers that exist.
    unsafe fn copy(&mut self, source: Place, target: Place, bytes: usize) -> Result<()> {
        self.commands.record(|recorder| -> Result<()> {
            // SAFETY: the caller's promise.
            unsafe { recorder.copy(source, target, bytes as u64) };
            Ok(())
        })?;
        // SAFETY: the caller's promise.
        unsafe { self.commands.run() }
    }
}

pub struct Allocation {
    pub buffer: Buffer,
    pub staging: Arc<Mutex<Option<Staging>>>,
}

impl Allocation {
    fn staged(&self, transfer: impl FnOnce(&mut Staging) -> Result<()>) -> Result<()> {
        let (mut staging, device) = (self.staging.lock().unwrap_or_else(PoisonError::into_inner), &self.buffer.device);
        let ready = match staging.take() {
            Some(ready) => ready,
            None => Staging {
                buffer: Buffer::on_host(device, STAGING_BYTES as u64)?,
                commands: CommandBuffer::new(device)?,
            },
        };
        transfer(staging.insert(ready))
    }
}

impl Memory for Allocation {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        if let Some(source) = self.buffer.mapped(offset) {
            // SAFETY: the runtime has checked the range.
            unsafe { ptr::copy_nonoverlapping(source, bytes.as_mut_ptr(), bytes.len()) };
            return Ok(());
        }
        self.staged(|staging| {
            for (piece, start) in bytes.chunks_mut(STAGING_BYTES).zip((offset..).step_by(STAGING_BYTES)) {
                // SAFETY: the runtime has checked the range, and a piece fits the staging buffer.
                unsafe {
                    staging.copy(self.buffer.at(start), staging.buffer.at(0), piece.len())?;
                    ptr::copy_nonoverlapping(staging.start(), piece.as_mut_ptr(), piece.len());
                }
            }
            Ok(())
        })
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        if let Some(target) = self.buffer.mapped(offset) {
            // SAFETY: the runtime has checked the range.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), target, bytes.len()) };
            return Ok(());
        }
        self.staged(|staging| {
            for (piece, start) in bytes.chunks(STAGING_BYTES).zip((offset..).step_by(STAGING_BYTES)) {
                // SAFETY: the runtime has checked the range, and a piece fits the staging buffer.
                unsafe {
                    ptr::copy_nonoverlapping(piece.as_ptr(), staging.start(), piece.len());
                    staging.copy(staging.buffer.at(0), self.buffer.at(start), piece.len())?;
                }
            }
            Ok(())
        })
    }
}
