//! The `tosa` dialect: TOSA 1.0, and the arithmetic on shapes that MLIR has added since.

mod attrs;
mod control;
mod operators;
mod syntax;
mod verify;

pub use attrs::case;
pub use control::{COND_IF, VARIABLE, VARIABLE_READ, VARIABLE_WRITE, WHILE_LOOP, variable_type};
pub use operators::is_operator;
pub use verify::{shape_rank, verify_operator};

use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::{Dialect, ParametricDef};

static SHAPE: ParametricDef = ParametricDef::new("tosa.shape", "A list of sizes, of a fixed length")
    .params(&[attr("rank", AttrKind::I64)])
    .format("`<` $rank `>`");

pub(crate) fn dialect() -> Dialect {
    let ops = control::OPS.iter().copied().chain(operators::definitions()).collect();
    Dialect { ops, attrs: attrs::ENUMS.to_vec(), types: vec![&SHAPE] }
}
