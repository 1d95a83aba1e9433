//! Internal to Tilery, with no stable API: the functions of CUDA's driver that runtimes use, on the simulator of PTX.
//!
//! There is one device for each simulated chip, and they share one memory.
//!
//! An unsafe function of this crate asks of its pointers what CUDA's function of that purpose does.

#![allow(unsafe_code, clippy::missing_safety_doc)]

pub mod context;
pub mod device;
mod functions;
pub mod kernels;

pub use context::forgive_kernels;
pub use tilery_stand_in as stand_in;

use stand_in::{Machine, Platform};
use std::sync::LazyLock;
use tilery_ptx_sim::Device;

static SIMULATOR: LazyLock<Device> = LazyLock::new(Device::new);

pub static MACHINE: Machine = Machine::new(Platform {
    memory: || &SIMULATOR,
    contexts: context::CONTEXTS,
    capacity_variable: "TILERY_CUDA_SIM_MEMORY",
    blocking_variable: "CUDA_LAUNCH_BLOCKING",
    last_key: 0,
});

define_functions!(#[doc(hidden)]);

#[cfg(test)]
mod tests;
