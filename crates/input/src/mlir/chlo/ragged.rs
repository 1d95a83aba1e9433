//! `chlo.ragged_dot`, as one `dot_general` whose left side has a masked copy for each group.

use super::broadcast::stretch;
use crate::formula::Site;
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::chlo::{Ragged, RaggedAxis};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{linalg, linalg_ext, stablehlo};
use tilery_ir::{AffineMap, Builder, Op, Type, Value, ensure};

pub(super) fn dot(b: &mut Builder, op: Op) -> Result<Value, String> {
    let Ragged { mut batch, mut contracted, axis, kind } = Ragged::of(b, op)?;
    let [mut lhs, mut rhs, counts] = [0, 1, 2].map(|at| b.operand(op, at));
    if kind != RaggedAxis::Batch {
        let outer = b.ty(counts).rank() - 1;
        ensure!(outer == 0 || outer == batch[0].len(), "its group sizes may differ only along the batch");
        let groups = symbolic::dims(b, counts)[outer].clone();
        lhs = masked(b, lhs, axis, counts, &batch[0][..outer], &groups);
        batch[0].iter_mut().chain(&mut contracted[0]).for_each(|axis| *axis += 1);
        if let RaggedAxis::Free { group_axis } = kind {
            let found = symbolic::dims(b, rhs)[group_axis].clone();
            checked::same_shape(b, &[found], &[groups], "there is not one matrix for each group");
            contracted[0].push(0);
            contracted[1].push(group_axis);
        } else {
            let sizes = [vec![groups], symbolic::dims(b, rhs)].concat();
            rhs = stretch(b, rhs, &Vec::from_iter(1..sizes.len()), &sizes);
            batch[1].iter_mut().chain(&mut contracted[1]).for_each(|axis| *axis += 1);
            batch.iter_mut().for_each(|axes| axes.insert(0, 0));
        }
    }
    let (numbers, ty) = (stablehlo::dot_numbers(&batch, &contracted), b.ty(b.result(op)).clone());
    Ok(b.op(&stablehlo::DOT_GENERAL).operands(&[lhs, rhs]).attr("dot_dimension_numbers", numbers).value(ty))
}

/// `source` with a first axis for the group, and zeros where the position along `axis` is in another group.
fn masked(b: &mut Builder, source: Value, axis: usize, counts: Value, batch: &[usize], groups: &Size) -> Value {
    let ends = linalg_ext::scan(b, &[counts], batch.len(), false, |b, total, next| {
        vec![b.binary(&arith::ADDI, total[0], next[0])]
    })[0];
    let (sizes, element) = ([vec![groups.clone()], symbolic::dims(b, source)].concat(), b.ty(source).element().clone());
    let of_group = AffineMap::projection(sizes.len(), batch.iter().map(|axis| axis + 1).chain([0]));
    let inputs =
        [(source, AffineMap::projection(sizes.len(), 1..sizes.len())), (counts, of_group.clone()), (ends, of_group)];
    linalg::elementwise(b, &inputs, &sizes, element, |b, args| {
        let site = Site::new(b);
        let [count, end] = [1, 2].map(|at| site.term(args[at]).cast(&arith::INDEX_CAST, &Type::Index));
        let position = site.build(|b| linalg::index(b, axis + 1));
        site.term(args[0]).unless(position.below(end - count) | position.at_least(end), 0).value
    })
}
