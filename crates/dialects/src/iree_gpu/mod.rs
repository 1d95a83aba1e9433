//! The attributes of IREE's `iree_gpu` dialect that steer our GPU pipeline.

mod chips;
mod config;
mod mma;
mod target;

pub use chips::*;
pub use config::*;
pub use mma::*;
pub use target::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    let attrs = [config::ATTRS, mma::ATTRS, target::ATTRS].concat();
    Dialect { attrs, ..Dialect::default() }
}
