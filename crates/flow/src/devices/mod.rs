//! Programs that are placed on several devices.

mod affinities;
mod replicate;

pub use affinities::RESOLVE_AFFINITIES;
pub use replicate::REPLICATE_GLOBALS;
