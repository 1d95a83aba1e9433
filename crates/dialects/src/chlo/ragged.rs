//! The roles of the axes of a `chlo.ragged_dot`.

use crate::stablehlo::axes;
use crate::tensor::imported::may_be_equal;
use tilery_ir::definition::{AttrKind, AttrSpec, Verdict, optional_attr};
use tilery_ir::{Ir, Op, ParametricDef, Signedness, Type, ensure};

const fn list(name: &'static str) -> AttrSpec {
    optional_attr(name, AttrKind::I64Array)
}

pub(super) static NUMBERS: ParametricDef =
    ParametricDef::new("chlo.ragged_dot", "The roles of a ragged product's axes")
        .params(&[
            list("lhs_batching_dimensions"),
            list("rhs_batching_dimensions"),
            list("lhs_contracting_dimensions"),
            list("rhs_contracting_dimensions"),
            list("lhs_ragged_dimensions"),
            list("rhs_group_dimensions"),
        ])
        .format(
            "`<` struct($lhs_batching_dimensions, $rhs_batching_dimensions, $lhs_contracting_dimensions,
         $rhs_contracting_dimensions, $lhs_ragged_dimensions, $rhs_group_dimensions) `>`",
        );

/// What else the axis that is cut into groups is.
#[derive(Clone, Copy, PartialEq)]
pub enum RaggedAxis {
    /// Each group is multiplied by its own matrix, found along this axis of the right side.
    Free {
        group_axis: usize,
    },
    /// Each group gives a result of its own.
    Contracted,
    Batch,
}

/// Lists of axes are for each of the two sides.
pub struct Ragged {
    pub batch: [Vec<usize>; 2],
    pub contracted: [Vec<usize>; 2],
    pub axis: usize,
    pub kind: RaggedAxis,
}

impl Ragged {
    pub fn of(ir: &Ir, op: Op) -> Result<Self, String> {
        let numbers = ir.attr(op, "ragged_dot_dimension_numbers").and_then(|numbers| numbers.as_instance(&NUMBERS));
        let list = |name: &str| {
            numbers.and_then(|all| all.get(&format!("{name}_dimensions"))?.as_dense_array()).unwrap_or_default()
        };
        let [lhs, rhs] = [0, 1].map(|side| ir.ty(ir.operand(op, side)).rank());
        let batch = [axes(list("lhs_batching"), lhs)?.0, axes(list("rhs_batching"), rhs)?.0];
        let contracted = [axes(list("lhs_contracting"), lhs)?.0, axes(list("rhs_contracting"), rhs)?.0];
        axes(&[list("lhs_batching"), list("lhs_contracting")].concat(), lhs)?;
        axes(&[list("rhs_batching"), list("rhs_contracting"), list("rhs_group")].concat(), rhs)?;
        let [axis] = axes(list("lhs_ragged"), lhs)?.0[..] else { return Err("needs one ragged axis".into()) };
        let kind = match (batch[0].contains(&axis), contracted[0].contains(&axis), list("rhs_group")) {
            (true, _, []) => RaggedAxis::Batch,
            (_, true, []) => RaggedAxis::Contracted,
            (false, false, &[group_axis]) => RaggedAxis::Free { group_axis: group_axis as usize },
            _ => return Err("needs one axis of groups if its ragged axis is free, and else none".into()),
        };
        Ok(Self { batch, contracted, axis, kind })
    }
}

pub(super) fn verify(ir: &Ir, op: Op) -> Verdict {
    let Ragged { batch, contracted, kind, .. } = Ragged::of(ir, op)?;
    let ([lhs, rhs, counts], result) = ([0, 1, 2].map(|at| ir.ty(ir.operand(op, at))), ir.ty(ir.result(op)));
    let is_signed = matches!(counts.element(), Type::Int(8.., Signedness::Signless | Signedness::Signed));
    let &groups = counts.shape().last().filter(|_| is_signed).ok_or("needs signed integers as its group sizes")?;
    let pick = |ty: &Type, axes: &[usize]| axes.iter().map(|&axis| ty.shape()[axis]).collect::<Vec<_>>();
    for [left, right] in [&batch, &contracted] {
        let fits = may_be_equal(&lhs.with_shape(pick(lhs, left)), &lhs.with_shape(pick(rhs, right)));
        ensure!(fits, "pairs axes that differ in size");
    }
    let mut shape = [&[groups][..usize::from(kind == RaggedAxis::Contracted)], &pick(lhs, &batch[0])].concat();
    for (side, ty) in [lhs, rhs].into_iter().enumerate() {
        let is_group = |axis| side == 1 && kind == RaggedAxis::Free { group_axis: axis };
        let is_free =
            |axis: &usize| !batch[side].contains(axis) && !contracted[side].contains(axis) && !is_group(*axis);
        shape.extend((0..ty.rank()).filter(is_free).map(|axis| ty.shape()[axis]));
    }
    super::gives(ir, ir.result(op), &result.with_shape(shape))
}
