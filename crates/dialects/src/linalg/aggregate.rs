//! The linalg ops that stand for several generics and tensor ops.

use super::{INS_OUTS, RESULT_TYPES};
use crate::memref::layout::tensor_type;
use crate::tensor::imported::may_be_equal;
use crate::tensor::{DYNAMIC_INDEX_LIST, verify_index_list};
use tilery_ir::definition::{AttrKind, AttrSpec, INDEX, TENSOR, TENSOR_OR_MEMREF, Verdict};
use tilery_ir::definition::{attr, element_of, many, one, optional, optional_attr, same_as};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, Type, ensure};

const TILING: &[AttrSpec] = &[
    optional_attr("outer_dims_perm", AttrKind::I64Array),
    attr("inner_dims_pos", AttrKind::I64Array),
    attr("static_inner_tiles", AttrKind::I64Array),
];

crate::define_ops! { AGGREGATE_OPS:
    SOFTMAX = OpDef::new("linalg.softmax", "Exponentials, scaled to add up to one along an axis")
        .pure()
        .operands(&[one("inputs", TENSOR_OR_MEMREF), one("outputs", TENSOR_OR_MEMREF)])
        .attrs(&[attr("dimension", AttrKind::I64)])
        .results(&[optional("result", same_as("outputs"))])
        .format("attr-dict `dimension` `(` $dimension `)` custom<InsOuts>() custom<ResultTypes>(type($result))")
        .directives(&[INS_OUTS, RESULT_TYPES])
        .verify(verify_softmax);
    PACK = OpDef::new("linalg.pack", "Cuts axes into tiles, which become the innermost axes")
        .pure()
        .operands(&[
            one("source", TENSOR),
            one("dest", TENSOR),
            optional("padding_value", element_of("source")),
            many("inner_tiles", INDEX),
        ])
        .attrs(TILING)
        .results(&[one("result", same_as("dest"))])
        .format("$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? \
                 (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
                 `inner_tiles` `=` ` ` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
                 `into` $dest attr-dict `:` type($source) `->` type($dest)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify_tiling(ir, op, ir.ty(ir.get(op, "source")), ir.ty(ir.get(op, "dest"))));
    UNPACK = OpDef::new("linalg.unpack", "Undoes a linalg.pack")
        .pure()
        .operands(&[one("source", TENSOR), one("dest", TENSOR), many("inner_tiles", INDEX)])
        .attrs(TILING)
        .results(&[one("result", same_as("dest"))])
        .format("$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
                 `inner_tiles` `=` ` ` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
                 `into` $dest attr-dict `:` type($source) `->` type($dest)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify_tiling(ir, op, ir.ty(ir.get(op, "dest")), ir.ty(ir.get(op, "source"))));
}

fn verify_softmax(ir: &Ir, op: Op) -> Verdict {
    let (input, output) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1)));
    ensure!(input.element().is_float(), "needs floats, but has {input}");
    if input.is_memref() || output.is_memref() {
        super::verify::verify_on_buffers(ir, op)?;
    } else {
        ensure!(!ir.results(op).is_empty(), "needs a result");
    }
    ensure!(may_be_equal(&tensor_type(input), &tensor_type(output)), "cannot turn {input} into {output}");
    let axis = ir.int_attr(op, "dimension").unwrap_or(0);
    ensure!((0..input.rank() as i64).contains(&axis), "names the axis {axis}, but there are {}", input.rank());
    Ok(())
}

/// For each outer axis of a pack's or unpack's tiled tensor, the axis of the plain one that it steps along.
pub fn outer_axes(ir: &Ir, op: Op, rank: usize) -> Vec<usize> {
    match ir.array_attr(op, "outer_dims_perm") {
        [] => (0..rank).collect(),
        order => order.iter().map(|&axis| axis as usize).collect(),
    }
}

fn verify_tiling(ir: &Ir, op: Op, plain: &Type, tiled: &Type) -> Verdict {
    let rank = plain.rank();
    let distinct =
        |axes: &[usize]| axes.iter().enumerate().all(|(at, axis)| *axis < rank && !axes[..at].contains(axis));
    let outer = outer_axes(ir, op, rank);
    let inner: Vec<usize> = ir.array_attr(op, "inner_dims_pos").iter().map(|&axis| axis as usize).collect();
    ensure!(distinct(&outer) && outer.len() == rank, "needs 'outer_dims_perm' to reorder the axes of {plain}");
    ensure!(distinct(&inner), "needs 'inner_dims_pos' to name different axes of {plain}");
    let tiles = verify_index_list(ir, op, "inner_tiles", inner.len())?;
    ensure!(tiles.iter().all(|&tile| tile > 0 || tile == DYNAMIC), "needs tiles of positive size");
    let mut counts = plain.shape().to_vec();
    for (&axis, &tile) in inner.iter().zip(tiles) {
        let size = std::mem::replace(&mut counts[axis], DYNAMIC);
        if size != DYNAMIC && tile != DYNAMIC {
            let may_be_partial = ir.is(op, &UNPACK) || !ir.port(op, "padding_value").is_empty();
            ensure!(may_be_partial || size % tile == 0, "needs a padding value, since {tile} does not divide {size}");
            counts[axis] = size / tile + i64::from(size % tile != 0);
        }
    }
    let wanted =
        plain.with_shape(outer.iter().map(|&axis| counts[axis]).chain(tiles.iter().copied()).collect::<Vec<_>>());
    ensure!(may_be_equal(&wanted, tiled), "tiles {plain} as {wanted}, not {tiled}");
    Ok(())
}
