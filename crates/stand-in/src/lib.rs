//! Internal to Tilery, with no stable API: what the stand-ins for HIP and for CUDA share. That is memory, streams,
//! events, launches and graphs, in which the two libraries differ by little more than names.
//!
//! An unsafe function of this crate asks of its pointers what the libraries' function of that purpose does.

#![allow(unsafe_code, clippy::missing_safety_doc)]

pub mod contexts;
mod counting;
pub mod graphs;
pub mod launches;
pub mod memory;
pub mod objects;
pub mod status;
pub mod streams;
mod table;

pub use counting::{KernelCounts, start_counting, stop_counting};
pub use launches::set_threads;

use contexts::Contexts;
use objects::Table;
use status::{Code, Outcome};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tilery_sim_core::DeviceMemory;

/// The product name of every simulated GPU.
pub const NAME: &str = "Tilery's simulator";

/// What one library does in its own way.
pub struct Platform {
    /// All its devices share it.
    pub memory: fn() -> &'static DeviceMemory,
    pub contexts: Contexts,
    pub capacity_variable: &'static str,
    pub blocking_variable: &'static str,
    /// The key that ends the list `extra` of a launch.
    pub last_key: usize,
}

/// The state of one library.
pub struct Machine {
    platform: Platform,
    used_bytes: Mutex<u64>,
    registered: Mutex<Vec<memory::Registered>>,
    streams: Table<Arc<streams::Stream>>,
}

impl Machine {
    pub const fn new(platform: Platform) -> Self {
        Self { platform, used_bytes: Mutex::new(0), registered: Mutex::new(Vec::new()), streams: Table::new("stream") }
    }

    fn memory(&self) -> &'static DeviceMemory {
        (self.platform.memory)()
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The number that a variable of the environment holds, if it is set.
pub fn number_in(variable: &str) -> Outcome<Option<u64>> {
    let Some(text) = std::env::var(variable).ok().filter(|text| !text.is_empty()) else { return Ok(None) };
    text.parse().map(Some).map_err(|_| Code::InvalidValue.because(format!("{variable} must be a number, not '{text}'")))
}

#[cfg(test)]
static MACHINE: Machine = {
    static MEMORY: std::sync::LazyLock<DeviceMemory> = std::sync::LazyLock::new(DeviceMemory::default);
    thread_local!(static STACK: contexts::Stack = const { contexts::Stack::new(Vec::new()) });
    let (capacity_variable, blocking_variable) = ("UNSET", "UNSET");
    let contexts = Contexts(&STACK);
    Machine::new(Platform { memory: || &MEMORY, contexts, capacity_variable, blocking_variable, last_key: 0 })
};
