//! The devices, what they say of themselves, and each thread's current one.

use crate::MACHINE;
use std::ffi::c_int;
use tilery_amdgpu_sim::Arch;
use tilery_stand_in::NAME;
use tilery_stand_in::contexts::{Contexts, Stack};
use tilery_stand_in::objects::Handle;
use tilery_stand_in::status::{Code, Outcome, give_text, padded};

const ARCHS: [Arch; 3] = [Arch::Gfx942, Arch::Gfx950, Arch::Gfx90a];
const GPUS_VARIABLE: &str = "TILERY_HIP_SIM_GPUS";
const MOST_THREADS: c_int = 1024;
const WAVE_SIZE: c_int = 64;
/// As in ROCm 6 and 7.
pub const MOST_WORKGROUPS: [c_int; 3] = [c_int::MAX, 1 << 16, 1 << 16];

/// Each with its target id, which may add features to the processor's name.
fn present() -> Outcome<Vec<(Arch, String)>> {
    let named = |id: &str| {
        let (known, id) = (ARCHS.map(Arch::name).join(", "), id.trim());
        let arch = id.split(':').next().and_then(Arch::named).filter(|_| id.len() < 64);
        arch.map(|arch| (arch, id.into()))
            .ok_or_else(|| Code::InvalidValue.because(format!("{GPUS_VARIABLE} takes {known} or none, not '{id}'")))
    };
    match &*std::env::var(GPUS_VARIABLE).unwrap_or_default() {
        "" => ARCHS.map(Arch::name).into_iter().map(named).collect(),
        "none" => Err(Code::NoDevice.because(format!("{GPUS_VARIABLE} is none"))),
        list => list.split(',').map(named).collect(),
    }
}

pub fn count() -> Outcome<c_int> {
    Ok(present()?.len() as c_int)
}

fn described(device: c_int) -> Outcome<(Arch, String)> {
    let found = present()?.into_iter().nth(device as usize);
    found.ok_or_else(|| Code::InvalidDevice.because(format!("there is no device {device}")))
}

pub fn arch(device: c_int) -> Outcome<Arch> {
    Ok(described(device)?.0)
}

pub fn checked(device: c_int) -> Outcome<c_int> {
    arch(device).map(|_| device)
}

pub unsafe fn name(place: *mut u8, room: c_int, device: c_int) -> Outcome {
    arch(device)?;
    // SAFETY: the caller has room for that many bytes.
    unsafe { give_text(place, room.max(0) as usize, NAME) }
}

pub fn uuid(device: c_int) -> Outcome<[u8; 16]> {
    Ok(padded(&format!("tilery-{}", arch(device)?.name())))
}

/// Those of an MI300X, an MI350X and one die of an MI250X.
fn compute_units(arch: Arch) -> c_int {
    match arch {
        Arch::Gfx942 => 304,
        Arch::Gfx950 => 256,
        Arch::Gfx90a => 110,
    }
}

/// By the numbers of `hipDeviceAttribute_t`. What is not listed, the device does not have.
pub fn attribute(attribute: c_int, device: c_int) -> Outcome<c_int> {
    const CAN_MAP_HOST_MEMORY: c_int = 3;
    const CONCURRENT_MANAGED_ACCESS: c_int = 9;
    const MANAGED_MEMORY: c_int = 24;
    const MAX_BLOCK_X: c_int = 26;
    const MAX_BLOCK_Z: c_int = 28;
    const MAX_GRID_X: c_int = 29;
    const MAX_GRID_Z: c_int = 31;
    const MAX_THREADS_PER_BLOCK: c_int = 56;
    const MULTIPROCESSOR_COUNT: c_int = 63;
    const MAX_SHARED_MEMORY_PER_BLOCK: c_int = 74;
    const WARP_SIZE: c_int = 87;
    const MEMORY_POOLS: c_int = 88;
    let arch = arch(device)?;
    Ok(match attribute {
        CAN_MAP_HOST_MEMORY | CONCURRENT_MANAGED_ACCESS | MANAGED_MEMORY | MEMORY_POOLS => 1,
        MAX_BLOCK_X..=MAX_BLOCK_Z | MAX_THREADS_PER_BLOCK => MOST_THREADS,
        MAX_GRID_X..=MAX_GRID_Z => MOST_WORKGROUPS[(attribute - MAX_GRID_X) as usize],
        MULTIPROCESSOR_COUNT => compute_units(arch),
        // Every device loads the code of every processor, and a launch checks the limit of its own.
        MAX_SHARED_MEMORY_PER_BLOCK => ARCHS.map(Arch::lds_bytes).into_iter().max().unwrap_or(0) as c_int,
        WARP_SIZE => WAVE_SIZE,
        _ => 0,
    })
}

/// The bytes of a `hipDeviceProp_tR0000`.
pub type Properties = [u8; 792];

pub fn properties(device: c_int) -> Outcome<Properties> {
    let ((arch, id), mut properties) = (described(device)?, padded(NAME));
    let mut set = |offset: usize, bytes: &[u8]| properties[offset..][..bytes.len()].copy_from_slice(bytes);
    set(256, [MACHINE.capacity()?, arch.lds_bytes().into()].map(u64::to_le_bytes).as_flattened());
    let (block, [x, y, z]) = (MOST_THREADS, MOST_WORKGROUPS);
    set(276, [WAVE_SIZE, block, block, block, block, x, y, z].map(c_int::to_le_bytes).as_flattened());
    set(336, &compute_units(arch).to_le_bytes());
    set(396, id.as_bytes());
    Ok(properties)
}

thread_local!(static STACK: Stack = const { Stack::new(Vec::new()) });

pub const CONTEXTS: Contexts = Contexts(&STACK);

pub fn primary_context(device: c_int) -> Outcome<Handle> {
    Ok(checked(device)? as Handle + 1)
}
