//! Dispatches of kernels that come compiled.
//!
//! However they are written, they end as a `hal.executable.source` that holds the bytes of the objects for the
//! module's target. No stage looks into that until executables are linked.

mod dispatches;
mod outline;
mod select;

pub use outline::OUTLINE_DISPATCH_EXTERNS;
pub use select::embed_objects;
pub(crate) use select::with_data;
