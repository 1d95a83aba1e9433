//! StableHLO programs for several devices. Each device is a rank.

mod collectives;
mod grid;
mod manual;
mod tiling;

pub(super) use collectives::{device_id, lower};
pub use manual::EXPAND_MANUAL_SHARDING;
