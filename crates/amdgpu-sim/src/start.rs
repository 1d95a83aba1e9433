//! What the runtime and the hardware give a kernel at its start, as its descriptor and metadata ask.

use crate::access::SCRATCH_RESOURCE;
use crate::instruction::{field, flag};
use crate::memory::POISON;
use crate::wave::{AGPR0, LANES, Lanes, PRIVATE_BASE, SHARED_BASE, VGPR0, Wave};
use crate::{Arch, Kernel, Launch};

// Words of the kernel descriptor.
const RESOURCES_3: usize = 11;
const RESOURCES_1: usize = 12;
const RESOURCES_2: usize = 13;
const PROPERTIES: usize = 14;

// A launch's block of device memory holds the dispatch packet, the queue, and then the arguments.
const QUEUE_OFFSET: usize = 64;
const ARGUMENTS_OFFSET: usize = 512;

/// What HIP gives a thread whose stack has no known bound, many times over.
const DYNAMIC_STACK_BYTES: u32 = 16 << 10;
/// Code that loads the preloaded arguments itself, for firmware that does not.
const PRELOAD_HEADER_BYTES: u64 = 256;

pub(crate) struct Start<'a> {
    pub kernel: &'a Kernel,
    pub launch: &'a Launch<'a>,
    pub entry: u64,
    pub lds_bytes: u32,
    pub scratch_bytes: u32,
    user_sgprs: Vec<u32>,
    /// For each wave, its EXEC and its packed work-item ids.
    threads: Vec<(u64, Lanes)>,
}

fn scratch_bytes(kernel: &Kernel) -> u32 {
    kernel.scratch_bytes + if kernel.has_dynamic_stack { DYNAMIC_STACK_BYTES } else { 0 }
}

/// The size of the block that `launch_block` fills. Scalar loads may reach a little past the arguments.
pub(crate) fn launch_block_bytes(kernel: &Kernel) -> usize {
    ARGUMENTS_OFFSET + kernel.argument_bytes as usize + 64
}

/// The memory that describes a valid launch to its kernel, for a block at `address`.
pub(crate) fn launch_block(kernel: &Kernel, launch: &Launch, address: u64) -> Vec<u8> {
    let mut block = vec![0; launch_block_bytes(kernel)];
    let given = &launch.arguments[..launch.arguments.len().min(kernel.argument_bytes as usize)];
    block[ARGUMENTS_OFFSET..][..given.len()].copy_from_slice(given);
    let mut put = |offset: usize, size: usize, value: u64| {
        block[offset..][..size].iter_mut().zip(value.to_le_bytes()).for_each(|(to, byte)| *to = byte);
    };
    put(2, 2, 3);
    for axis in 0..3 {
        put(4 + 2 * axis, 2, launch.block[axis].into());
        put(12 + 4 * axis, 4, u64::from(launch.grid[axis]) * u64::from(launch.block[axis]));
    }
    put(24, 4, scratch_bytes(kernel).into());
    put(28, 4, (kernel.lds_bytes + launch.dynamic_lds_bytes).into());
    put(40, 8, address + ARGUMENTS_OFFSET as u64);
    put(QUEUE_OFFSET + 0x40, 4, SHARED_BASE >> 32);
    put(QUEUE_OFFSET + 0x44, 4, PRIVATE_BASE >> 32);
    for (kind, argument) in &kernel.hidden_arguments {
        let value = match kind.as_str() {
            "block_count_x" => launch.grid[0].into(),
            "block_count_y" => launch.grid[1].into(),
            "block_count_z" => launch.grid[2].into(),
            "group_size_x" => launch.block[0].into(),
            "group_size_y" => launch.block[1].into(),
            "group_size_z" => launch.block[2].into(),
            "grid_dims" => 3,
            "dynamic_lds_size" => launch.dynamic_lds_bytes.into(),
            "shared_base" => SHARED_BASE >> 32,
            "private_base" => PRIVATE_BASE >> 32,
            "queue_ptr" => address + QUEUE_OFFSET as u64,
            _ => 0,
        };
        put(ARGUMENTS_OFFSET + argument.offset as usize, argument.size as usize, value);
    }
    block
}

impl<'a> Start<'a> {
    /// `block` is the launch's block, which is at `address`.
    pub fn new(kernel: &'a Kernel, launch: &'a Launch<'a>, block: &[u8], address: u64) -> Start<'a> {
        let (properties, scratch_bytes) = (kernel.descriptor[PROPERTIES], scratch_bytes(kernel));
        let pointer = |offset: usize| [0, 32].map(|shift| ((address + offset as u64) >> shift) as u32);
        // In the order of the bits that ask for them. The pairs of zeros are the dispatch's id and flat scratch.
        let offered: [&[u32]; 7] = [
            &SCRATCH_RESOURCE,
            &pointer(0),
            &pointer(QUEUE_OFFSET),
            &pointer(ARGUMENTS_OFFSET),
            &[0, 0],
            &[0, 0],
            &[scratch_bytes],
        ];
        let mut user_sgprs: Vec<u32> = (0..)
            .zip(offered)
            .filter(|(bit, _)| flag(properties, *bit))
            .flat_map(|(_, words)| words)
            .copied()
            .collect();
        let (preloaded, first_preloaded) = (field(properties, 16, 7), field(properties, 23, 9));
        let arguments = block[ARGUMENTS_OFFSET..].as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        user_sgprs.extend(arguments.skip(first_preloaded.into()).take(preloaded.into()));
        user_sgprs.resize(field(kernel.descriptor[RESOURCES_2], 1, 5).into(), POISON);
        let entry = kernel.code.start.wrapping_add(if preloaded > 0 { PRELOAD_HEADER_BYTES } else { 0 });
        let lds_bytes = kernel.lds_bytes + launch.dynamic_lds_bytes;
        let threads = threads_of_waves(launch.block, field(kernel.descriptor[RESOURCES_2], 11, 2));
        Start { kernel, launch, entry, lds_bytes, scratch_bytes, user_sgprs, threads }
    }

    pub fn waves(&self) -> usize {
        self.threads.len()
    }

    /// Sets the registers of wave `index` of a workgroup.
    pub fn initialize(&self, wave: &mut Wave, workgroup: [u32; 3], index: usize) {
        let descriptor = &self.kernel.descriptor;
        let (first, second) = (descriptor[RESOURCES_1], descriptor[RESOURCES_2]);
        let vgprs = 4 * (field(descriptor[RESOURCES_3], 0, 6) + 1);
        let agprs = (8 * (field(first, 0, 6) + 1)).saturating_sub(vgprs).min(256);
        (VGPR0..VGPR0 + vgprs).chain(AGPR0..AGPR0 + agprs).for_each(|register| wave.vector_mut(register).fill(POISON));
        let (exec, ids) = &self.threads[index];
        *wave.vector_mut(VGPR0) = *ids;

        let workgroup_info = u32::from(index == 0) << 31 | (index as u32) << 6 | self.waves() as u32;
        let system = [
            (flag(second, 7), workgroup[0]),
            (flag(second, 8), workgroup[1]),
            (flag(second, 9), workgroup[2]),
            (flag(second, 10), workgroup_info),
            // The wave's offset in scratch: each has its own here.
            (flag(second, 0) && wave.arch == Arch::Gfx90a, 0),
        ];
        let system = system.into_iter().filter_map(|(is_wanted, value)| is_wanted.then_some(value));
        wave.sgprs.fill(POISON);
        wave.sgprs.iter_mut().zip(self.user_sgprs.iter().copied().chain(system)).for_each(|(to, value)| *to = value);
        wave.set_exec(*exec);
        wave.scc = false;
        let bits = |first_bit, count| u32::from(field(first, first_bit, count));
        wave.mode = bits(12, 8) | bits(21, 1) << 8 | bits(23, 1) << 9 | bits(26, 1) << 23;
    }
}

/// Ids have 10 bits for each axis up to `last_axis`.
fn threads_of_waves([x, y, z]: [u32; 3], last_axis: u16) -> Vec<(u64, Lanes)> {
    let (count, wanted) = (x * y * z, (1 << (10 * (last_axis.min(2) + 1))) - 1);
    let ids = |thread: u32| ((thread % x) | (thread / x % y) << 10 | (thread / (x * y)) << 20) & wanted;
    let wave = |first: u32| {
        let exec = u64::MAX >> (first + LANES as u32).saturating_sub(count);
        (exec, std::array::from_fn(|lane| ids(first + lane as u32)))
    };
    (0..count).step_by(LANES).map(wave).collect()
}
