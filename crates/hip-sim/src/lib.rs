//! Internal to Tilery, with no stable API: the functions of AMD's HIP library that runtimes use, on the simulator.
//!
//! There is one device for each simulated processor. They share one memory, and each runs the code of all.
//!
//! An unsafe function of this crate asks of its pointers what HIP's function of that purpose does.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod counting;
pub mod device;
mod functions;
pub mod graphs;
pub mod kernels;
pub mod memory;
pub mod objects;
pub mod status;
pub mod streams;

pub use counting::{KernelCounts, start_counting, stop_counting};
pub use kernels::set_threads;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use tilery_amdgpu_sim::Device;

static SIMULATOR: LazyLock<Device> = LazyLock::new(Device::new);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

define_functions!(#[doc(hidden)]);
