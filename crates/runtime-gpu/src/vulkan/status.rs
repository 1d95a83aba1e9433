//! The words by which kernels fail. A dispatch finds its own at binding 0 of descriptor set 1.

use super::device::Device;
use super::loop_limit;
use super::memory::Buffer;
use ash::vk;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::{Fault, error};

const LOOP_WAS_CUT: u32 = 1;

pub struct Statuses {
    device: Arc<Device>,
    /// It has room for every command, and is made when the first needs it.
    buffer: Option<Buffer>,
    commands: u64,
    /// The places of the commands that have a word, with the words' offsets.
    used: Vec<(usize, u64)>,
}

fn word(buffer: &Buffer, offset: u64) -> *mut u32 {
    buffer.mapped(offset).expect("it is in the host's memory").cast()
}

impl Statuses {
    pub fn new(device: &Arc<Device>, commands: usize) -> Self {
        Self { device: device.clone(), buffer: None, commands: commands as u64, used: Vec::new() }
    }

    /// Gives the command at this place a word that is clear.
    pub fn word_of(&mut self, place: usize) -> Result<vk::DescriptorBufferInfo> {
        let stride = self.device.adapter.limits.min_storage_buffer_offset_alignment.max(4);
        let buffer = self.buffer.take().map_or_else(|| Buffer::on_host(&self.device, self.commands * stride), Ok)?;
        let (buffer, offset) = (self.buffer.insert(buffer), place as u64 * stride);
        assert!((place as u64) < self.commands);
        // SAFETY: the word is in the buffer, and no command is running on that.
        unsafe { word(buffer, offset).write(0) };
        self.used.push((place, offset));
        Ok(vk::DescriptorBufferInfo { buffer: buffer.at(offset).buffer, offset, range: 4 })
    }

    /// Finds the first command that failed, once they have run.
    pub fn check(&self) -> Result<(), Fault> {
        let Some(buffer) = &self.buffer else { return Ok(()) };
        for &(place, offset) in &self.used {
            // SAFETY: the word is in the buffer, and no command is running on that.
            let message = match unsafe { word(buffer, offset).read() } {
                0 => continue,
                LOOP_WAS_CUT => loop_limit::MESSAGE,
                _ => "the kernel trapped: an assertion failed in a kernel",
            };
            return Err(Fault { command: Some(place), error: error(message) });
        }
        Ok(())
    }
}
