//! The `hal` module, on the CPU and on GPUs.
//!
//! Work runs when it is submitted, so a fence only records that this has happened.

mod channels;
mod commands;
mod device;
mod executable;
mod fence;
mod gpu;
mod imports;
mod kind;
mod view;

pub use commands::CommandBuffer;
pub use device::{Device, other_target};
pub use executable::Executable;
pub use fence::Fence;
pub use gpu::{Gpu, attach};
pub use imports::{call, fence};
pub use kind::DeviceKind;
pub use view::View;
