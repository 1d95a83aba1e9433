//! GPU drivers for [`tilery_runtime`]. A driver's library is loaded when its device is opened, so a program that uses
//! this crate builds and starts without it.
//!
//! ```no_run
//! use tilery_runtime::{Context, Module, Options};
//!
//! let module = Module::open("model.vmfb")?;
//! let mut options = Options::default();
//! let choice = tilery_runtime_gpu::choose(&module, &mut options)?;
//! println!("running {choice}");
//! let mut context = Context::new(&module, &options)?;
//! # Ok::<(), tilery_runtime::Error>(())
//! ```
//!
//! The HIP driver has run only against the simulator, and not yet on AMD hardware. The Vulkan driver has run
//! only on lavapipe, which is an implementation for CPUs.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod amd;
mod choice;
mod frame;
mod hip;
#[doc(hidden)]
pub mod vulkan;

#[doc(hidden)]
pub use choice::has_choice;
pub use choice::{Choice, choose};

#[cfg(feature = "simulator")]
#[doc(hidden)]
pub use tilery_hip_sim as simulator;

use std::sync::{Mutex, PoisonError};
use tilery_abi::hal::gpu_device;
use tilery_runtime::driver::error;
use tilery_runtime::{Gpu, Module, Result};

/// The names of the devices that [`open`] takes.
#[doc(hidden)]
pub const DEVICES: &[&str] = &["hip", "amdgpu", "hip-sim", "vulkan"];

/// The GPUs that a device's name stands for. It is an error if there is none.
///
/// The name is a driver's, for all its GPUs, or adds a place, as in `hip://1`. `hip`, also
/// spelled `amdgpu`, is AMD's library, or the one that `TILERY_HIP` names. `hip-sim` is the simulator, which has one GPU
/// for each processor that it knows, `gfx942` first. `vulkan` has the devices of Vulkan's loader, discrete GPUs first.
pub fn list(device: &str) -> Result<Vec<Gpu>> {
    let (driver, place) = device.split_once("://").map_or((device, None), |(driver, place)| (driver, Some(place)));
    let all = match driver {
        "hip" | "amdgpu" => hip::installed()?,
        "hip-sim" => hip::simulated()?,
        "vulkan" => vulkan::installed()?,
        _ => return Err(error(format!("there is no GPU device '{driver}'; there are {}", DEVICES.join(", ")))),
    };
    let Some(place) = place else { return Ok(all) };
    let chosen = place.parse::<usize>().ok().and_then(|place| all.get(place));
    let missing =
        || error(format!("there is no {device}; the GPUs of {driver} are numbered from 0 to {}", all.len() - 1));
    Ok(vec![chosen.ok_or_else(missing)?.clone()])
}

/// The first GPU of [`list`]. Opening it again gives the same one.
pub fn open(device: &str) -> Result<Gpu> {
    Ok(list(device)?.swap_remove(0))
}

/// The first GPU of [`list`] that can run the module's kernels.
pub fn open_for(device: &str, module: &Module) -> Result<Gpu> {
    if device.starts_with("vulkan") && choice::is_for(module, "vulkan") {
        return open(device);
    }
    amd::choose(list(device)?, module)
}

/// The device that a module was compiled for, or `None` if it has nothing for a GPU. Of several, it is the best, whether
/// or not that is present: see [`choose`].
pub fn device_of(module: &Module) -> Option<&'static str> {
    let recorded = module.attribute("tilery.gpu.targets").map(|list| list.split(',').collect::<Vec<_>>());
    if recorded.is_some() || module.attribute("tilery.version").is_some() {
        return recorded.into_iter().flatten().find_map(gpu_device);
    }
    // IREE records nothing, but its modules ask for a device and a format by name. An input may have one of those names.
    let mut named = texts(module).filter_map(|text| Some((text, gpu_device(text)?)));
    let (first, device) = named.next()?;
    named.any(|(text, _)| text != first).then_some(device)
}

/// Whether a module has kernels for the CPU, beside any for a GPU.
#[doc(hidden)]
pub fn has_cpu_kernels(module: &Module) -> bool {
    texts(module).any(tilery_abi::hal::is_cpu_format)
}

/// The GPUs of one library, once they have been found.
type Opened = Mutex<Option<Vec<Gpu>>>;

fn open_once(opened: &Opened, open: impl FnOnce() -> Result<Vec<Gpu>>) -> Result<Vec<Gpu>> {
    let mut opened = opened.lock().unwrap_or_else(PoisonError::into_inner);
    let gpus = opened.clone().map_or_else(open, Ok)?;
    Ok(opened.insert(gpus).clone())
}

/// The constants that could be names.
fn texts(module: &Module) -> impl Iterator<Item = &str> {
    module.constants().filter(|bytes| bytes.len() < 64).filter_map(|bytes| str::from_utf8(bytes).ok())
}
