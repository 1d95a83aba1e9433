//! The attributes of IREE's `iree_gpu` dialect that steer our GPU pipeline.

mod chips;
mod config;
mod mma;
mod nvidia;
mod options;
mod promotion;
mod target;
mod tiled_mma;
mod vulkan;

pub use chips::*;
pub use config::*;
pub use mma::*;
pub use nvidia::*;
pub use options::*;
pub use promotion::*;
pub use target::*;
pub use tiled_mma::*;
pub use vulkan::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    let attrs = [config::ATTRS, mma::ATTRS, promotion::ATTRS, target::ATTRS, tiled_mma::ATTRS].concat();
    Dialect { attrs, ..Dialect::default() }
}
