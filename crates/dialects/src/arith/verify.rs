//! The checks of `arith` that its port rules cannot state.

use tilery_ir::definition::Verdict;
use tilery_ir::{Ir, Op, Type, ensure};

fn same_shape(a: &Type, b: &Type) -> bool {
    a.with_element(b.element().clone()) == *b
}

pub(super) fn cast(ir: &Ir, op: Op) -> Verdict {
    let (operand, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    ensure!(same_shape(operand, result), "cannot change the shape, from {operand} to {result}");
    let (from, to) = (operand.element(), result.element());
    let indices = usize::from(from.is_index()) + usize::from(to.is_index());
    match ir.name(op) {
        "arith.index_cast" | "arith.index_castui" => {
            ensure!(indices == 1, "needs exactly one of its types to be index")
        }
        _ if indices > 0 => return Err("cannot convert index; use arith.index_cast".into()),
        "arith.extsi" | "arith.extui" | "arith.extf" | "arith.scaling_extf" => {
            ensure!(from.bits() < to.bits(), "needs {to} to be wider than {from}")
        }
        "arith.trunci" | "arith.truncf" | "arith.scaling_truncf" => {
            ensure!(from.bits() > to.bits(), "needs {to} to be narrower than {from}")
        }
        "arith.bitcast" => {
            let fits = from.is_scalar() && to.is_scalar() && from.bits() == to.bits();
            ensure!(fits, "needs {from} and {to} to be numbers of one width")
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn scaling_cast(ir: &Ir, op: Op) -> Verdict {
    let (operand, scale) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1)));
    ensure!(same_shape(operand, scale), "needs a scale for each element of {operand}, but has {scale}");
    cast(ir, op)
}

pub(super) fn select(ir: &Ir, op: Op) -> Verdict {
    let (condition, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    ensure!(
        *condition == Type::I1 || same_shape(result, condition),
        "needs its condition to be i1 or shaped as {result}"
    );
    Ok(())
}
