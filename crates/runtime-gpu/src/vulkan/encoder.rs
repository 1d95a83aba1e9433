//! Turns the runtime's commands into Vulkan's.

use super::device::{Device, Place, Recorder};
use super::instance::Outcome;
use super::memory::{Allocation, Buffer};
use super::program::Loaded;
use super::status::Statuses;
use ash::vk;
use std::any::Any;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::{Command, Program, Span, error};

/// A multiple of every pattern's length.
const SEED_BYTES: u64 = 256;

/// Owns what recorded commands use, beside the runtime's memory and programs.
pub struct Encoder {
    device: Arc<Device>,
    descriptors: vk::DescriptorPool,
    /// Holds a fill's pattern, and is bound in place of empty ranges, which Vulkan forbids.
    spare: Option<Buffer>,
    /// For bindings that start where the device cannot bind.
    stand_ins: Vec<Buffer>,
    pub statuses: Statuses,
}

fn start_of(span: &Span) -> Place {
    let allocation = (span.memory as &dyn Any).downcast_ref::<Allocation>().expect("the memory is this driver's");
    allocation.buffer.at(span.offset)
}

fn overlap(one: &Span, other: &Span) -> bool {
    start_of(one).buffer == start_of(other).buffer
        && one.offset.max(other.offset) < (one.offset + one.length).min(other.offset + other.length)
}

/// An index is a signed word. No device binds more than 4 GiB, so only bytes can be out of its reach.
fn check_byte_indices(lengths: impl Iterator<Item = u64>) -> Result<()> {
    lengths.enumerate().find(|&(_, length)| length > 1 << 31).map_or(Ok(()), |(place, length)| {
        Err(error(format!(
            "binding {place} has {length} bytes, and a kernel that moves single bytes reaches only 2 GiB"
        )))
    })
}

impl Encoder {
    /// With room for these commands.
    pub fn new(device: &Arc<Device>, commands: &[Command]) -> Result<Self> {
        // Each command may have a second set, for its status word.
        let count =
            |command: &Command| if let Command::Dispatch { bindings, .. } = command { bindings.len() + 1 } else { 0 };
        let descriptor_count = commands.iter().map(count).sum::<usize>() as u32;
        let mut descriptors = vk::DescriptorPool::null();
        if descriptor_count > 0 {
            let sizes = [vk::DescriptorPoolSize { ty: vk::DescriptorType::STORAGE_BUFFER, descriptor_count }];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(2 * commands.len() as u32).pool_sizes(&sizes);
            // SAFETY: no count is zero.
            descriptors = unsafe { device.api.create_descriptor_pool(&info, None) }.to("make descriptors")?;
        }
        let statuses = Statuses::new(device, commands.len());
        Ok(Self { device: device.clone(), descriptors, spare: None, stand_ins: Vec::new(), statuses })
    }

    pub fn encode(&mut self, recorder: Recorder, place: usize, command: &Command) -> Result<()> {
        match command {
            Command::Dispatch { workgroups, .. } if workgroups.contains(&0) => Ok(()),
            Command::Dispatch { program, kernel, workgroups, constants, bindings } => {
                let program: &Loaded = (*program as &dyn Any).downcast_ref().expect("the program is this driver's");
                let has_status = program.pipelines[*kernel].set_layouts.len() > 1;
                let status = has_status.then(|| self.statuses.word_of(place)).transpose()?;
                self.dispatch(recorder, (program, *kernel), *workgroups, constants, bindings, status)
            }
            Command::Fill { target, pattern } => self.fill(recorder, start_of(target), target.length, pattern),
            Command::Copy { source, target } => {
                // SAFETY: the runtime has checked the ranges.
                unsafe { recorder.copy(start_of(source), start_of(target), target.length) };
                Ok(())
            }
        }
    }

    fn spare(&mut self) -> Result<Place> {
        let spare = self.spare.take().map_or_else(|| Buffer::on_device(&self.device, SEED_BYTES), Ok)?;
        Ok(self.spare.insert(spare).at(0))
    }

    /// Vulkan fills only whole words with one word. All else is copied from a seed that repeats the pattern.
    fn fill(&mut self, recorder: Recorder, target: Place, length: u64, pattern: &[u8]) -> Result<()> {
        let (api, repeated) = (&recorder.device.api, pattern.repeat(SEED_BYTES as usize / pattern.len()));
        let fits_word = repeated[..4] == repeated[4..8];
        let head = (target.offset.next_multiple_of(4) - target.offset).min(length);
        let body = if fits_word { (length - head) / 4 * 4 } else { 0 };
        if body > 0 {
            let word = u32::from_ne_bytes(std::array::from_fn(|byte| repeated[head as usize + byte]));
            // SAFETY: these are whole words of a range that the runtime has checked.
            unsafe { api.cmd_fill_buffer(recorder.handle, target.buffer, target.offset + head, body, word) };
        }
        if body == length {
            return Ok(());
        }
        let seed = self.spare()?;
        // SAFETY: the seed fills the spare buffer. Each copy stays in the checked range, apart from its source.
        unsafe {
            api.cmd_update_buffer(recorder.handle, seed.buffer, 0, &repeated);
            recorder.barrier();
            if fits_word {
                recorder.copy(seed, target, head);
                recorder.copy(seed.after(head), target.after(head + body), length - head - body);
                return Ok(());
            }
            let mut filled = length.min(SEED_BYTES);
            recorder.copy(seed, target, filled);
            while filled < length {
                recorder.barrier();
                recorder.copy(target, target.after(filled), filled.min(length - filled));
                filled *= 2;
            }
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        recorder: Recorder,
        (program, kernel): (&Loaded, usize),
        [x, y, z]: [u32; 3],
        constants: &[u32],
        bindings: &[Span],
        status: Option<vk::DescriptorBufferInfo>,
    ) -> Result<()> {
        const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
        let (api, commands) = (&recorder.device.api, recorder.handle);
        let (pipeline, writes) = (&program.pipelines[kernel], &program.kernels()[kernel].writes);
        if pipeline.has_byte_indices {
            check_byte_indices(bindings.iter().map(|span| span.length))?;
        }
        let ranges = (0..bindings.len()).map(|place| self.bind(bindings, writes, place)).collect::<Result<Vec<_>>>()?;
        let moved: Vec<_> = (bindings.iter().zip(&ranges).zip(writes))
            .filter(|((span, range), _)| span.length > 0 && start_of(span).buffer != range.buffer)
            .map(|((span, range), &is_written)| (span, Place { buffer: range.buffer, offset: 0 }, is_written))
            .collect();
        let constants: Vec<u8> = constants.iter().flat_map(|word| word.to_ne_bytes()).collect();
        // SAFETY: the runtime has checked the ranges and counts against the kernel, and `bind` against the device.
        unsafe {
            if !moved.is_empty() {
                moved.iter().for_each(|&(span, stand_in, _)| recorder.copy(start_of(span), stand_in, span.length));
                recorder.barrier();
            }
            api.cmd_bind_pipeline(commands, COMPUTE, pipeline.handle);
            let sets = (0..).zip(&pipeline.set_layouts).zip([&ranges[..], status.as_slice()]);
            for ((number, &layout), ranges) in sets.filter(|(_, ranges)| !ranges.is_empty()) {
                api.cmd_bind_descriptor_sets(
                    commands,
                    COMPUTE,
                    pipeline.layout,
                    number,
                    &[self.describe(layout, ranges)?],
                    &[],
                );
            }
            if !constants.is_empty() {
                api.cmd_push_constants(commands, pipeline.layout, vk::ShaderStageFlags::COMPUTE, 0, &constants);
            }
            api.cmd_dispatch(commands, x, y, z);
            for &(span, stand_in, _) in moved.iter().filter(|&&(.., is_written)| is_written) {
                recorder.barrier();
                recorder.copy(stand_in, start_of(span), span.length);
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The layout must have one binding for each range, and the device must be able to bind them.
    unsafe fn describe(
        &self,
        layout: vk::DescriptorSetLayout,
        ranges: &[vk::DescriptorBufferInfo],
    ) -> Result<vk::DescriptorSet> {
        let (api, layouts) = (&self.device.api, [layout]);
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptors).set_layouts(&layouts);
        // SAFETY: no one else uses the pool.
        let set = unsafe { api.allocate_descriptor_sets(&info) }.to("make descriptors")?[0];
        let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
        let updates = ranges.chunks(1).zip(0..).map(|(range, place)| write.dst_binding(place).buffer_info(range));
        // SAFETY: the caller's promise.
        unsafe { api.update_descriptor_sets(&updates.collect::<Vec<_>>(), &[]) };
        Ok(set)
    }

    /// The range that the kernel gets for one of its bindings.
    fn bind(&mut self, bindings: &[Span], writes: &[bool], place: usize) -> Result<vk::DescriptorBufferInfo> {
        let (span, limits) = (&bindings[place], &self.device.adapter.limits);
        let (most, alignment) = (limits.max_storage_buffer_range, limits.min_storage_buffer_offset_alignment.max(4));
        // Kernels read small elements in whole words, and allocations end on a word.
        let range = span.length.max(1).next_multiple_of(4);
        if range > u64::from(most) {
            return Err(error(format!(
                "binding {place} has {} bytes, and the device's maxStorageBufferRange is {most}",
                span.length
            )));
        }
        let start = if span.length == 0 {
            self.spare()?
        } else if span.offset.is_multiple_of(alignment) {
            start_of(span)
        } else {
            let clashes = |other: usize| (writes[place] || writes[other]) && overlap(span, &bindings[other]);
            if let Some(other) = (0..bindings.len()).find(|&other| other != place && clashes(other)) {
                return Err(error(format!(
                    "binding {place} overlaps binding {other} and starts at byte {}, and the device's \
                     minStorageBufferOffsetAlignment is {alignment}",
                    span.offset
                )));
            }
            let stand_in = Buffer::on_device(&self.device, range)?;
            let start = stand_in.at(0);
            self.stand_ins.push(stand_in);
            start
        };
        Ok(vk::DescriptorBufferInfo { buffer: start.buffer, offset: start.offset, range })
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: its commands are not running, and a null handle is ignored.
        unsafe { self.device.api.destroy_descriptor_pool(self.descriptors, None) }
    }
}

#[test]
fn bytes_beyond_a_signed_index_are_refused() {
    assert!(check_byte_indices([0, 1 << 31].into_iter()).is_ok());
    let refusal = check_byte_indices([4, (1 << 31) + 1].into_iter()).unwrap_err().to_string();
    assert!(refusal.starts_with("binding 1 has 2147483649 bytes"), "{refusal}");
}
