//! Internal to Tilery, with no stable API: the functions of AMD's HIP library that runtimes use, on the simulator.
//!
//! There is one device for each simulated processor. They share one memory, and each runs the code of all.
//!
//! An unsafe function of this crate asks of its pointers what HIP's function of that purpose does.

#![allow(unsafe_code, clippy::missing_safety_doc)]

pub mod device;
mod functions;
pub mod graphs;
pub mod kernels;

pub use tilery_stand_in as stand_in;

use stand_in::{Machine, Platform};
use std::sync::LazyLock;
use tilery_amdgpu_sim::Device;

static SIMULATOR: LazyLock<Device> = LazyLock::new(Device::new);

pub static MACHINE: Machine = Machine::new(Platform {
    memory: || &SIMULATOR,
    contexts: device::CONTEXTS,
    capacity_variable: "TILERY_HIP_SIM_MEMORY",
    blocking_variable: "HIP_LAUNCH_BLOCKING",
    last_key: 3,
});

define_functions!(#[doc(hidden)]);
