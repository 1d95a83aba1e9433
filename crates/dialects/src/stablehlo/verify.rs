//! Checks each op's result against the type that it must have.

use super::syntax::{DIRECTIONS, ORDERS, PRECISIONS};
use super::{Convolution, Dot, Gather, case_of, elementwise_arity, movement};
use crate::tensor::imported::may_be_equal;
use tilery_ir::definition::Verdict;
use tilery_ir::{Attr, DYNAMIC, Ir, Op, Type, ensure};

pub(super) type Checked<T> = Result<T, String>;

/// The listed axes of a tensor of this rank, and the others.
pub fn axes(listed: &[i64], rank: usize) -> Checked<(Vec<usize>, Vec<usize>)> {
    let others: Vec<usize> = (0..rank).filter(|&axis| !listed.contains(&(axis as i64))).collect();
    ensure!(listed.len() + others.len() == rank, "needs {listed:?} to be different axes among {rank}");
    Ok((listed.iter().map(|&axis| axis as usize).collect(), others))
}

pub(super) fn pick(ty: &Type, axes: &[usize]) -> Vec<i64> {
    axes.iter().map(|&axis| ty.shape()[axis]).collect()
}

pub(super) fn agree(a: &[i64], b: &[i64]) -> bool {
    may_be_equal(&Type::tensor(a, Type::I1), &Type::tensor(b, Type::I1))
}

pub(super) fn gives(wanted: &Type, found: &Type) -> Verdict {
    ensure!(may_be_equal(wanted, found), "gives {wanted}, not {found}");
    Ok(())
}

pub(super) fn operand_types<const N: usize>(ir: &Ir, op: Op) -> Checked<[&Type; N]> {
    ensure!(ir.operands(op).len() == N, "needs {N} operands, but has {}", ir.operands(op).len());
    Ok(std::array::from_fn(|at| ir.ty(ir.operand(op, at))))
}

/// An attribute of `count` integers of at least `least`, each `default` if it is absent.
pub(super) fn int_list(ir: &Ir, op: Op, name: &str, count: usize, default: i64, least: i64) -> Checked<Vec<i64>> {
    // Larger than any tensor, and small enough that sums of them do not overflow.
    const MOST: i64 = 1 << 48;
    let Some(given) = ir.attr(op, name) else { return Ok(vec![default; count]) };
    let values = Some(given).filter(|given| given.as_dense().is_none_or(|dense| dense.len() == count));
    let range = least.max(-MOST)..=MOST;
    let fit = |values: &Vec<i64>| values.len() == count && values.iter().all(|value| range.contains(value));
    values.and_then(Attr::to_ints).filter(fit).ok_or_else(|| format!("has a wrong '{name}': {given}"))
}

/// The length that `size` elements cover when they lie `step` apart, with `padding` more.
pub(super) fn padded_size(size: i64, step: i64, padding: i64) -> Checked<i64> {
    let padded = ((i128::from(size) - 1) * i128::from(step) + 1).max(0) + i128::from(padding);
    let valid = if size == DYNAMIC { Some(size) } else { i64::try_from(padded).ok().filter(|&padded| padded >= 0) };
    valid.ok_or_else(|| "has padding that leaves no valid size".into())
}

/// How many places a window has along an axis. The input and the window are each a size and a dilation.
pub(super) fn window_count(input: [i64; 2], padding: i64, window: [i64; 2], stride: i64) -> Checked<i64> {
    Ok(match (padded_size(input[0], input[1], padding)?, padded_size(window[0], window[1], 0)?) {
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        (0, _) => 0,
        (padded, window) => (padded - window).div_euclid(stride).saturating_add(1).max(0),
    })
}

/// A cast to another width splits each element along a new last axis, or joins those along the last one.
fn bitcast(source: &Type, element: &Type) -> Checked<Type> {
    let ([from, to], mut shape) =
        ([source.element(), element].map(|ty| ty.bits().map_or(0, i64::from)), source.shape().to_vec());
    ensure!(from.min(to) > 0 && from.max(to) % from.min(to) == 0, "cannot turn {} into {element}", source.element());
    if from > to {
        shape.push(from / to);
    } else if from < to {
        ensure!(shape.pop() == Some(to / from), "needs a last axis of {} elements", to / from);
    }
    Ok(Type::tensor(shape, element.clone()))
}

fn elementwise(ir: &Ir, op: Op, arity: usize) -> Checked<Type> {
    let (types, result, name) = (ir.types(ir.operands(op)), ir.ty(ir.result(op)), &ir.name(op)["stablehlo.".len()..]);
    ensure!(types.len() == arity, "needs {arity} operands, but has {}", types.len());
    let main = &types[arity / 2];
    for (at, ty) in types.iter().enumerate() {
        let element = if name == "select" && at == 0 { Type::I1 } else { main.element().clone() };
        let is_uniform = ty.rank() == 0 && matches!((name, at), ("select" | "clamp", 0) | ("clamp", 2));
        let wanted = if is_uniform { ty.with_element(element) } else { main.with_element(element) };
        ensure!(may_be_equal(ty, &wanted), "needs operand #{at} to be {wanted}, but it is {ty}");
    }
    Ok(match name {
        "compare" | "is_finite" => main.with_element(Type::I1),
        "abs" => crate::complex::part_type(main).unwrap_or(main.clone()),
        "convert" => main.with_element(result.element().clone()),
        "bitcast_convert" => bitcast(main, result.element())?,
        "reduce_precision" => {
            let is_format = ir.int_attr(op, "exponent_bits") > Some(0) && ir.int_attr(op, "mantissa_bits") >= Some(0);
            ensure!(is_format && main.element().is_float(), "needs floats, and a format with an exponent");
            main.clone()
        }
        _ => main.clone(),
    })
}

fn result_type(ir: &Ir, op: Op) -> Checked<Type> {
    if let Some(arity) = elementwise_arity(ir.def(op)) {
        return elementwise(ir, op, arity);
    }
    let result = ir.ty(ir.result(op));
    let source = ir.operands(op).first().map_or(result, |&operand| ir.ty(operand));
    let given = || {
        ensure!(result.has_static_shape(), "needs a result of static shape");
        Ok(source.with_shape(result.shape()))
    };
    match &ir.name(op)["stablehlo.".len()..] {
        "iota" => axes(ir.int_attr(op, "iota_dimension").as_slice(), result.rank()).and_then(|_| given()),
        "broadcast_in_dim" => movement::stretches(ir, op, source, result).and_then(|()| given()),
        "transpose" => {
            let (order, others) = axes(ir.array_attr(op, "permutation"), source.rank())?;
            ensure!(others.is_empty(), "needs every axis in 'permutation'");
            Ok(source.with_shape(pick(source, &order)))
        }
        "reshape" => {
            let keeps_count = source.element_count().is_none_or(|count| result.element_count() == Some(count));
            ensure!(keeps_count, "cannot turn {source} into {result}");
            given()
        }
        "get_dimension_size" => {
            axes(ir.int_attr(op, "dimension").as_slice(), source.rank()).map(|_| Type::tensor([], Type::I32))
        }
        "dot" | "dot_general" => {
            let (dot, [lhs, rhs]) = (Dot::of(ir, op)?, operand_types(ir, op)?);
            Ok(result.with_shape([pick(lhs, &dot.batch[0]), pick(lhs, &dot.free[0]), pick(rhs, &dot.free[1])].concat()))
        }
        "convolution" | "dynamic_conv" => Ok(result.with_shape(Convolution::of(ir, op)?.result_shape(ir, op)?)),
        name => {
            let (gather, computed) = (Gather::of(ir, op)?, vec![DYNAMIC; source.rank()]);
            let slice = if name == "gather" { ir.array_attr(op, "slice_sizes") } else { &computed };
            Ok(source.with_shape(gather.result_sizes(slice, ir.ty(ir.operand(op, 1)).shape())))
        }
    }
}

pub(super) fn computing(ir: &Ir, op: Op) -> Verdict {
    for (name, cases) in
        [("comparison_direction", DIRECTIONS), ("compare_type", ORDERS), ("precision_config", PRECISIONS)]
    {
        let given = ir.attr(op, name).map_or(&[][..], |attr| match attr.as_array() {
            Some(list) if name == "precision_config" => list,
            _ => std::slice::from_ref(attr),
        });
        let known = given.iter().all(|attr| case_of(attr).is_some_and(|case| cases.contains(&case)));
        ensure!(known, "needs '{name}' to be among {}", cases.join(", "));
    }
    gives(&result_type(ir, op)?, ir.ty(ir.result(op)))
}
