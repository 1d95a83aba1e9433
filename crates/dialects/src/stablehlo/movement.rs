//! The ops that only move elements: slices, pads and joins, with sizes from attributes or from other tensors.

use super::verify::{Checked, agree, axes, gives, int_list, operand_types, padded_size, pick};
use super::{computing, list};
use tilery_ir::definition::{AttrKind, Directive, Verdict, attr};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, Type, ensure};

macro_rules! of_operands {
    ($middle:literal) => {
        concat!("$operands ", $middle, " attr-dict `:` functional-type($operands, $result)")
    };
}

/// For a tensor of rank 0, StableHLO writes the commas on both sides of the empty list of starts.
const NO_STARTS: Directive = Directive {
    name: "NoStarts",
    parse: |parser, _, _| {
        parser.eat(",");
        Ok(())
    },
    print: |printer, op, _| {
        if printer.ir.operands(op).len() == 1 {
            printer.raw(" ,");
        }
    },
};

const fn moving(name: &'static str, summary: &'static str) -> OpDef {
    computing(name, summary).format(of_operands!("")).verify(verify)
}

crate::define_ops! { OPS:
    BROADCAST = moving("stablehlo.broadcast", "Adds axes in front")
        .attrs(&[attr("broadcast_sizes", AttrKind::I64Array)])
        .format(of_operands!("`,` `sizes` `=` $broadcast_sizes"));
    CONCATENATE = moving("stablehlo.concatenate", "Tensors joined along an axis")
        .attrs(&[attr("dimension", AttrKind::I64)])
        .format(of_operands!("`,` `dim` `=` $dimension"));
    PAD = moving("stablehlo.pad", "A tensor with a value around and between its elements; a negative edge cuts")
        .attrs(&[
            attr("edge_padding_low", AttrKind::I64Array),
            attr("edge_padding_high", AttrKind::I64Array),
            attr("interior_padding", AttrKind::I64Array),
        ])
        .format(of_operands!(
            "`,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,` `interior` `=` $interior_padding"
        ));
    REVERSE = moving("stablehlo.reverse", "A tensor backwards along some axes")
        .attrs(&[attr("dimensions", AttrKind::I64Array)])
        .format("$operands `,` `dims` `=` $dimensions attr-dict `:` custom<Types>()");
    SLICE = moving("stablehlo.slice", "A strided window of a tensor")
        .attrs(&[
            attr("start_indices", AttrKind::I64Array),
            attr("limit_indices", AttrKind::I64Array),
            attr("strides", AttrKind::I64Array),
        ])
        .format(of_operands!("custom<Ranges>($start_indices, $limit_indices, $strides)"));
    DYNAMIC_SLICE = moving("stablehlo.dynamic_slice", "A window at a computed place, moved until it lies inside")
        .attrs(&[attr("slice_sizes", AttrKind::I64Array)])
        .format(of_operands!("`,` custom<NoStarts>() `sizes` `=` $slice_sizes"))
        .directives(&[NO_STARTS]);
    DYNAMIC_UPDATE_SLICE = moving("stablehlo.dynamic_update_slice", "A tensor with such a window replaced");
    REAL_DYNAMIC_SLICE = moving("stablehlo.real_dynamic_slice", "A slice with computed starts, limits and strides");
    DYNAMIC_PAD = moving("stablehlo.dynamic_pad", "A pad by computed amounts");
    DYNAMIC_RESHAPE = moving("stablehlo.dynamic_reshape", "The same elements in a computed shape");
    DYNAMIC_IOTA = moving("stablehlo.dynamic_iota", "Each element's position along an axis of a computed shape")
        .attrs(&[attr("iota_dimension", AttrKind::I64)])
        .format(of_operands!("`,` `dim` `=` $iota_dimension"));
    DYNAMIC_BROADCAST_IN_DIM = moving("stablehlo.dynamic_broadcast_in_dim", "A broadcast to a computed shape")
        .attrs(&[
            attr("broadcast_dimensions", AttrKind::I64Array),
            list("known_expanding_dimensions"),
            list("known_nonexpanding_dimensions"),
        ])
        .format(of_operands!("`,` `dims` `=` $broadcast_dimensions"));
    TORCH_INDEX_SELECT = computing("stablehlo.torch_index_select", "The slices along an axis that indices choose")
        .attrs(&[attr("dim", AttrKind::I64), attr("batch_dims", AttrKind::I64)])
        .verify(verify);
}

/// Checks a tensor that holds sizes or positions.
pub fn holds_integers(ty: &Type, shape: &[i64]) -> Verdict {
    ensure!(ty.element().is_int_or_index() && ty.shape() == shape, "needs integers of shape {shape:?}, not {ty}");
    Ok(())
}

/// The axis that a `torch_index_select` chooses along, and its number of batch axes. Both may count from the end.
pub fn index_select_axes(ir: &Ir, op: Op) -> Checked<(usize, usize)> {
    let [source, indices] = operand_types(ir, op)?;
    let [axis, batch] = [("dim", source), ("batch_dims", indices)].map(|(name, ty)| {
        let given = ir.int_attr(op, name).unwrap_or(0);
        (if given < 0 { given + ty.rank() as i64 } else { given }) as usize
    });
    ensure!(axis < source.rank() && batch <= axis.min(indices.rank()), "has a wrong 'dim' or 'batch_dims'");
    ensure!(agree(&source.shape()[..batch], &indices.shape()[..batch]), "has batch axes that differ in size");
    ensure!(indices.element().is_int(), "needs integer indices");
    Ok((axis, batch))
}

fn fits_in(part: &[i64], whole: &Type) -> bool {
    let fits = |(&part, &whole): (&i64, &i64)| whole == DYNAMIC || part <= whole;
    part.len() == whole.rank() && part.iter().zip(whole.shape()).all(fits)
}

fn has_starts(types: &[Type], rank: usize) -> Verdict {
    ensure!(types.len() == rank, "needs {rank} starts, but has {}", types.len());
    types.iter().try_for_each(|ty| holds_integers(ty, &[]))
}

fn pads_with(source: &Type, value: &Type) -> Verdict {
    ensure!(*value == source.with_shape([]), "needs one {} to pad with, but has {value}", source.element());
    Ok(())
}

fn joined(types: &[Type], axis: usize) -> Checked<Vec<i64>> {
    let mut shape = types[0].shape().to_vec();
    for ty in &types[1..] {
        let total = std::mem::replace(&mut shape[axis], DYNAMIC);
        ensure!(agree(&shape, ty.shape()) && ty.element() == types[0].element(), "cannot join {} and {ty}", types[0]);
        shape.iter_mut().zip(ty.shape()).for_each(|(size, &other)| *size = other.max(*size));
        shape[axis] = if total.min(shape[axis]) == DYNAMIC { DYNAMIC } else { total.saturating_add(shape[axis]) };
    }
    Ok(shape)
}

fn result_shape(ir: &Ir, op: Op, types: &[Type]) -> Checked<Vec<i64>> {
    let (source, result) = (&types[0], ir.ty(ir.result(op)));
    let (rank, each_axis) = (source.rank(), |ty: &Type| holds_integers(ty, &[source.rank() as i64]));
    let list = |name, least| int_list(ir, op, name, rank, 0, least);
    let computed_shape = |ty: &Type| holds_integers(ty, &[result.rank() as i64]).map(|()| result.shape().to_vec());
    match (&ir.name(op)["stablehlo.".len()..], &types[1..]) {
        ("broadcast", []) => {
            let added = ir.array_attr(op, "broadcast_sizes");
            ensure!(added.iter().all(|&size| size >= 0), "has a negative size in 'broadcast_sizes'");
            Ok([added, source.shape()].concat())
        }
        ("concatenate", _) => joined(types, axes(ir.int_attr(op, "dimension").as_slice(), rank)?.0[0]),
        ("pad", [value]) => {
            pads_with(source, value)?;
            let (low, high) = (list("edge_padding_low", i64::MIN)?, list("edge_padding_high", i64::MIN)?);
            let gaps = list("interior_padding", 0)?;
            (0..rank).map(|at| padded_size(source.shape()[at], gaps[at] + 1, low[at] + high[at])).collect()
        }
        ("reverse", []) => axes(ir.array_attr(op, "dimensions"), rank).map(|_| source.shape().to_vec()),
        ("slice", []) => {
            let (starts, limits, steps) = (list("start_indices", 0)?, list("limit_indices", 0)?, list("strides", 1)?);
            let is_ordered = starts.iter().zip(&limits).all(|(start, limit)| start <= limit);
            ensure!(is_ordered && fits_in(&limits, source), "has ranges that do not lie in {source}");
            Ok((0..rank).map(|at| (limits[at] - starts[at] + steps[at] - 1) / steps[at]).collect())
        }
        ("dynamic_slice", starts) => {
            let sizes = list("slice_sizes", 0)?;
            ensure!(fits_in(&sizes, source), "has a slice that is larger than {source}");
            has_starts(starts, rank).map(|()| sizes)
        }
        ("dynamic_update_slice", [update, starts @ ..]) => {
            let fits = fits_in(update.shape(), source) && update.element() == source.element();
            ensure!(fits, "cannot put {update} into {source}");
            has_starts(starts, rank).map(|()| source.shape().to_vec())
        }
        ("real_dynamic_slice", lists @ [_, _, _]) => lists.iter().try_for_each(each_axis).map(|()| vec![DYNAMIC; rank]),
        ("dynamic_pad", [value, lists @ ..]) if lists.len() == 3 => {
            pads_with(source, value)?;
            lists.iter().try_for_each(each_axis).map(|()| vec![DYNAMIC; rank])
        }
        ("dynamic_reshape", [shape]) => computed_shape(shape),
        ("dynamic_iota", []) => {
            axes(ir.int_attr(op, "iota_dimension").as_slice(), result.rank()).and(computed_shape(source))
        }
        ("dynamic_broadcast_in_dim", [shape]) => stretches(ir, op, source, result).and(computed_shape(shape)),
        ("torch_index_select", [indices]) => {
            let (axis, batch) = index_select_axes(ir, op)?;
            Ok([&source.shape()[..axis], &indices.shape()[batch..], &source.shape()[axis + 1..]].concat())
        }
        _ => Err(format!("cannot have {} operands", types.len())),
    }
}

pub(super) fn stretches(ir: &Ir, op: Op, source: &Type, result: &Type) -> Verdict {
    let targets = pick(result, &axes(ir.array_attr(op, "broadcast_dimensions"), result.rank())?.0);
    let stretched: Vec<i64> = source.shape().iter().map(|&size| if size == 1 { DYNAMIC } else { size }).collect();
    ensure!(agree(&stretched, &targets), "cannot stretch {source} to {result}");
    Ok(())
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let (types, result) = (ir.types(ir.operands(op)), ir.ty(ir.result(op)));
    ensure!(!types.is_empty(), "needs an operand");
    let like = if ir.is(op, &DYNAMIC_IOTA) { result } else { &types[0] };
    gives(&like.with_shape(result_shape(ir, op, &types)?), result)
}
