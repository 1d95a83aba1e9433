//! The `iree_codegen` dialect: the decisions that selection passes record and lowering passes obey.

mod buffers;
mod config;
mod constraints;
mod counts;
mod cpu_mma;
mod distribution;
mod hints;
mod inner_tiled;
mod pipelines;
mod query;
mod specialization;
mod steering;
mod tile_sizes;
mod ukernel;
mod x86_mma;

pub use buffers::*;
pub use config::*;
pub use constraints::*;
pub use counts::*;
pub use cpu_mma::*;
pub use distribution::*;
pub use hints::*;
pub use inner_tiled::*;
pub use pipelines::*;
pub use query::*;
pub use specialization::*;
pub use steering::*;
pub use tile_sizes::*;
pub use ukernel::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    let mut whole = Dialect::default();
    let mut add = |piece: Dialect| {
        whole.ops.extend(piece.ops);
        whole.attrs.extend(piece.attrs);
        whole.types.extend(piece.types);
    };
    add(buffers::part());
    add(config::part());
    add(distribution::part());
    add(ukernel::part());
    add(constraints::part());
    add(hints::part());
    add(specialization::part());
    add(inner_tiled::part());
    add(counts::part());
    add(pipelines::part());
    add(query::part());
    add(tile_sizes::part());
    whole
}
