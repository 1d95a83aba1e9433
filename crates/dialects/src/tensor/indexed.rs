//! `tensor.gather` and `tensor.scatter`, which move slices at coordinates that a tensor holds.

use super::imported::may_be_equal;
use tilery_ir::definition::{AttrKind, TENSOR, TypeRule, Verdict, attr, one, optional_attr, same_as};
use tilery_ir::{Ir, Op, OpDef, Type, ensure};

const COORDINATES: TypeRule = TypeRule::Such("a tensor of integers with at least one axis", |ty| {
    ty.is_tensor() && ty.rank() > 0 && ty.element().is_int_or_index()
});

crate::define_ops! { INDEXED_OPS:
    GATHER = OpDef::new("tensor.gather", "The slices of a tensor at a list of coordinates")
        .pure()
        .operands(&[one("source", TENSOR), one("indices", COORDINATES)])
        .attrs(&[attr("gather_dims", AttrKind::I64Array), optional_attr("unique", AttrKind::Unit)])
        .results(&[one("result", TENSOR)])
        .format("$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict \
                 `:` `(` type($source) `,` type($indices) `)` `->` type($result)")
        .verify(|ir, op| verify(ir, op, "gather_dims", ["source", "result"]));
    SCATTER = OpDef::new("tensor.scatter", "A tensor with the slices at a list of coordinates replaced")
        .pure()
        .operands(&[one("source", TENSOR), one("dest", TENSOR), one("indices", COORDINATES)])
        .attrs(&[attr("scatter_dims", AttrKind::I64Array), optional_attr("unique", AttrKind::Unit)])
        .results(&[one("result", same_as("dest"))])
        .format("$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? \
                 attr-dict `:` `(` type($source) `,` type($dest) `,` type($indices) `)` `->` type($result)")
        .verify(|ir, op| verify(ir, op, "scatter_dims", ["dest", "source"]));
}

/// The sizes of the slices, after those of the list. An axis that is indexed has size 1, or is left out.
pub fn slices_shape<S: Clone + From<i64>>(whole: &[S], indices: &[S], indexed: &[i64], keeps_units: bool) -> Vec<S> {
    let size = |(axis, size): (i64, &S)| match indexed.contains(&axis) {
        true => keeps_units.then(|| 1.into()),
        false => Some(size.clone()),
    };
    indices[..indices.len() - 1].iter().cloned().chain((0..).zip(whole).filter_map(size)).collect()
}

fn verify(ir: &Ir, op: Op, name: &str, ports: [&str; 2]) -> Verdict {
    let ([whole, slices], indices) = (ports.map(|port| ir.ty(ir.get(op, port))), ir.ty(ir.get(op, "indices")));
    let indexed = ir.array_attr(op, name);
    let in_order =
        indexed.is_sorted_by(|a, b| a < b) && indexed.iter().all(|axis| (0..whole.rank() as i64).contains(axis));
    ensure!(in_order && !indexed.is_empty(), "needs '{name}' to name axes of {whole} in rising order");
    ensure!(
        indices.shape().last() == Some(&(indexed.len() as i64)),
        "needs {} coordinates in {indices}",
        indexed.len()
    );
    let wanted: [Type; 2] = [true, false]
        .map(|keeps_units| whole.with_shape(slices_shape(whole.shape(), indices.shape(), indexed, keeps_units)));
    ensure!(wanted.iter().any(|ty| may_be_equal(ty, slices)), "needs its slices to be {}, not {slices}", wanted[0]);
    Ok(())
}
