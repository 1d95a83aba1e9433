//! Tile sizes that only the machine which runs a kernel knows.

use crate::encoding::ProductRole;
use tilery_ir::definition::{AttrKind, INDEX, attr, many};
use tilery_ir::{Attr, Builder, DYNAMIC, Dialect, OpDef, Type, Value};

const TENSOR_TYPE: AttrKind = AttrKind::Such("a tensor type", |ty| ty.as_type().is_some_and(Type::is_tensor));

crate::define_ops! { OPS:
    QUERY_TILE_SIZES = OpDef::new("iree_codegen.query_tile_sizes", "The sizes of the tiles of an operand of a product")
        .pure()
        .attrs(&[attr("tensor_type", TENSOR_TYPE)])
        .results(&[many("results", INDEX)])
        .format("attr-dict $tensor_type `->` type($results)");
}

/// For a matrix of any size.
pub fn query_tile_sizes(b: &mut Builder, role: &ProductRole) -> [Value; 2] {
    let ty = crate::encoding::with(&Type::tensor([DYNAMIC; 2], role.types[role.operand].clone()), role.attr());
    let query = b.op(&QUERY_TILE_SIZES).attr("tensor_type", Attr::from(ty)).results([Type::Index, Type::Index]).build();
    [0, 1].map(|axis| b.results(query)[axis])
}

pub(super) fn part() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
