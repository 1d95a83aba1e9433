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
//! The CUDA and HIP drivers have run only against simulators, and never on a GPU. The Vulkan driver has run
//! only on lavapipe, which is an implementation for CPUs.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod amd;
mod choice;
mod cuda;
mod exports;
mod frame;
mod hip;
#[doc(hidden)]
pub mod nvidia;
mod streams;
#[doc(hidden)]
pub mod vulkan;

#[doc(hidden)]
pub use choice::has_choice;
pub use choice::{Choice, choose};

#[cfg(feature = "simulator")]
#[doc(hidden)]
pub use tilery_stand_in as simulator;

use std::sync::{Arc, Mutex, PoisonError};
use tilery_abi::hal::gpu_device;
use tilery_runtime::driver::{error, with_help};
use tilery_runtime::{Error, Gpu, Module, Result};

/// The names of the devices that [`open`] takes.
#[doc(hidden)]
pub const DEVICES: &[&str] = &["cuda", "cuda-sim", "hip", "amdgpu", "hip-sim", "vulkan"];

/// The GPUs that a device's name stands for. It is an error if there is none.
///
/// The name is a driver's, for all its GPUs, or adds a place, as in `hip://1`. `hip`, also spelled `amdgpu`, is AMD's
/// library, or the one that `TILERY_HIP` names. `hip-sim` is the simulator, which has one GPU for each processor that
/// it knows, `gfx942` first. `cuda` is NVIDIA's driver, or the library that `TILERY_CUDA` names, and `cuda-sim` its
/// simulator, with `sm_80` first. `vulkan` has the devices of Vulkan's loader, discrete GPUs first.
pub fn list(device: &str) -> Result<Vec<Gpu>> {
    let all = match driver_of(device) {
        "cuda" | "cuda-sim" => return Ok(cards(device)?.iter().map(|card| card.gpu(Default::default())).collect()),
        "hip" | "amdgpu" => hip::installed()?,
        "hip-sim" => hip::simulated()?,
        "vulkan" => vulkan::installed()?,
        driver => return Err(error(format!("there is no GPU device '{driver}'; there are {}", DEVICES.join(", ")))),
    };
    named_among(all, device)
}

fn driver_of(device: &str) -> &str {
    device.split_once("://").map_or(device, |(driver, _)| driver)
}

fn cards(device: &str) -> Result<Vec<Arc<cuda::Card>>> {
    named_among(if driver_of(device) == "cuda" { cuda::installed() } else { cuda::simulated() }?, device)
}

/// Of all a driver's GPUs, the one at the name's place, if it has a place.
fn named_among<T: Clone>(all: Vec<T>, device: &str) -> Result<Vec<T>> {
    let Some((driver, place)) = device.split_once("://") else { return Ok(all) };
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
    match driver_of(device) {
        "cuda" | "cuda-sim" => cuda::choose(&cards(device)?, module),
        // A module for several kinds of device names all its variants itself, if none fits.
        "vulkan" if choice::is_for(module, "vulkan") || has_choice(module) => open(device),
        _ => amd::choose(list(device)?, module),
    }
}

/// The device that a module was compiled for, or `None` if it has nothing for a GPU. Of several, it is the best,
/// whether or not that is present: see [`choose`].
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
type Opened<T = Gpu> = Mutex<Option<Vec<T>>>;

fn open_once<T: Clone>(opened: &Opened<T>, open: impl FnOnce() -> Result<Vec<T>>) -> Result<Vec<T>> {
    let mut opened = opened.lock().unwrap_or_else(PoisonError::into_inner);
    let gpus = opened.clone().map_or_else(open, Ok)?;
    Ok(opened.insert(gpus).clone())
}

fn or_simulator(error: Error, device: &str) -> Error {
    let help = |choice: &str| format!("to run on the simulator instead, {choice}{device}");
    with_help(error, &help("open the device "), &help("use --device="))
}

/// Why none of these GPUs can run code for any of these targets.
fn mismatch(targets: &str, gpus: &[&str], is_simulated: bool) -> Error {
    let (all, first) = (gpus.join(", "), gpus[0]);
    let present =
        if is_simulated { format!("the simulator runs only {all}") } else { format!("this machine has {all}") };
    error(format!("the module's kernels are for {targets}, and {present}; compile it with --target={first}"))
}

/// The constants that could be names.
fn texts(module: &Module) -> impl Iterator<Item = &str> {
    module.constants().filter(|bytes| bytes.len() < 64).filter_map(|bytes| str::from_utf8(bytes).ok())
}
