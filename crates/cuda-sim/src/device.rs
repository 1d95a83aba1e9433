//! The driver's version, the devices, and what they say of themselves.

use std::ffi::c_int;
use tilery_ptx_sim::most_shared_bytes;
use tilery_stand_in::number_in;
use tilery_stand_in::status::{Code, Outcome, padded};

const GPUS_VARIABLE: &str = "TILERY_CUDA_SIM_GPUS";
const VERSION_VARIABLE: &str = "TILERY_CUDA_SIM_VERSION";
const USUAL_CHIPS: [u32; 4] = [80, 86, 89, 90];
const USUAL_VERSION: u64 = 13_000;

pub const MOST_THREADS: u32 = 1024;
pub const MOST_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MOST_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// A kernel has this much unless the program opts in to more.
pub const PLAIN_SHARED_BYTES: u32 = 48 << 10;

/// A thousand times the major number, and ten times the minor one.
pub fn driver_version() -> Outcome<c_int> {
    Ok(number_in(VERSION_VARIABLE)?.unwrap_or(USUAL_VERSION) as c_int)
}

/// The latest version of PTX that the driver compiles.
pub fn ptx_version() -> Outcome<(u32, u32)> {
    let version = driver_version()? as u32;
    let (major, minor) = (version / 1000, version % 1000 / 10);
    // CUDA 12.6 brought no new version.
    Ok((major.saturating_sub(4), minor - u32::from(major == 12 && minor >= 6)))
}

fn present() -> Outcome<Vec<u32>> {
    let named = |name: &str| {
        let chip = name.trim().strip_prefix("sm_").and_then(|number| number.parse().ok());
        let wrong = || format!("{GPUS_VARIABLE} takes chips such as sm_80, or none, not '{name}'");
        chip.filter(|chip| (50..1000).contains(chip)).ok_or_else(|| Code::InvalidValue.because(wrong()))
    };
    match &*std::env::var(GPUS_VARIABLE).unwrap_or_default() {
        "" => Ok(USUAL_CHIPS.into()),
        "none" => Err(Code::NoDevice.because(format!("{GPUS_VARIABLE} is none"))),
        list => list.split(',').map(named).collect(),
    }
}

pub fn count() -> Outcome<c_int> {
    Ok(present()?.len() as c_int)
}

/// 80 for `sm_80`.
pub fn chip(device: c_int) -> Outcome<u32> {
    let found = present()?.get(device as usize).copied();
    found.ok_or_else(|| Code::InvalidDevice.because(format!("there is no device {device}")))
}

pub fn uuid(device: c_int) -> Outcome<[u8; 16]> {
    Ok(padded(&format!("tilery-{}-{device}", chip(device)?)))
}

/// By the numbers of `CUdevice_attribute`. What is not listed, the device does not have.
pub fn attribute(attribute: c_int, device: c_int) -> Outcome<c_int> {
    const MAX_THREADS_PER_BLOCK: c_int = 1;
    const MAX_BLOCK_X: c_int = 2;
    const MAX_BLOCK_Z: c_int = 4;
    const MAX_GRID_X: c_int = 5;
    const MAX_GRID_Z: c_int = 7;
    const MAX_SHARED_MEMORY_PER_BLOCK: c_int = 8;
    const WARP_SIZE: c_int = 10;
    const MULTIPROCESSOR_COUNT: c_int = 16;
    const CAN_MAP_HOST_MEMORY: c_int = 19;
    const UNIFIED_ADDRESSING: c_int = 41;
    const CAPABILITY_MAJOR: c_int = 75;
    const CAPABILITY_MINOR: c_int = 76;
    const MANAGED_MEMORY: c_int = 83;
    const CONCURRENT_MANAGED_ACCESS: c_int = 89;
    const MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: c_int = 97;
    const MEMORY_POOLS: c_int = 115;
    let chip = chip(device)?;
    let value = match attribute {
        CAN_MAP_HOST_MEMORY | UNIFIED_ADDRESSING | MANAGED_MEMORY | CONCURRENT_MANAGED_ACCESS | MEMORY_POOLS => 1,
        MAX_THREADS_PER_BLOCK => MOST_THREADS,
        MAX_BLOCK_X..=MAX_BLOCK_Z => MOST_BLOCK[(attribute - MAX_BLOCK_X) as usize],
        MAX_GRID_X..=MAX_GRID_Z => MOST_GRID[(attribute - MAX_GRID_X) as usize],
        MAX_SHARED_MEMORY_PER_BLOCK => PLAIN_SHARED_BYTES,
        MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => most_shared_bytes(chip),
        WARP_SIZE => 32,
        // Those of an A100.
        MULTIPROCESSOR_COUNT => 108,
        CAPABILITY_MAJOR => chip / 10,
        CAPABILITY_MINOR => chip % 10,
        _ => 0,
    };
    Ok(value as c_int)
}
