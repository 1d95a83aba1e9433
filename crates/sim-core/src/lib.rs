//! What the simulators of GPUs have in common. Internal to Tilery.

mod banks;
mod counters;
mod device;
pub mod error;
pub mod floats;
mod launch;
pub mod memory;

pub use banks::BankLoad;
pub use device::DeviceMemory;
pub use error::{Error, ErrorKind};
pub use launch::Launch;

const MOST_LANES: usize = 64;

/// The lanes of a mask, lowest first.
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % MOST_LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
