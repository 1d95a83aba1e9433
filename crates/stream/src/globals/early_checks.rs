//! Checks first the assertions that would otherwise fail with a global half updated.

use super::branches;
use super::rehearsal::Rehearsal;
use super::updates::{self, Exposure};
use crate::host;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{cf, stream, util};
use tilery_ir::{Attr, Builder, HashSet, InsertPoint, Ir, Op, Traits};
use tilery_passes::Pass;

pub static CHECK_BEFORE_UPDATES: Pass = Pass::new(
    "tilery-stream-check-before-updates",
    "Runs a function's assertions, and the loops and branches around them, before it updates globals in place",
    |ir, module, _| {
        for function in host::functions(ir, module) {
            if !ir.is(function, &util::INITIALIZER) {
                check_first(ir, function);
            }
        }
        Ok(())
    },
);

fn check_first(ir: &mut Ir, function: Op) {
    let updates = updates::updates_in(ir, function);
    let is_exposed = |ir: &Ir, fails: &dyn Fn(Op) -> bool| Exposure::new(ir, function, fails).includes_any(&updates);
    if updates.is_empty() || !is_exposed(ir, &|op| ir.is(op, &cf::ASSERT) || may_divide_by_zero(ir, op)) {
        return;
    }
    for op in ir.descendants(function) {
        if may_divide_by_zero(ir, op) {
            let mut b = Builder::before(ir, op);
            let divisor = b.operand(op, 1);
            let zero = Attr::int(0, b.ty(divisor).clone());
            let zero = b.constant(zero);
            let is_usable = b.cmpi(IntPredicate::Ne, divisor, zero);
            let place = b.loc.label().map(|label| format!("{label}: ")).unwrap_or_default();
            cf::assert(&mut b, is_usable, format!("{place}division by zero"));
        }
    }
    branches::remove_trivial_arguments(ir, function);
    let start = gather_inputs(ir, function);
    let rehearsal = Rehearsal::plan(ir, function, start);
    let checked: HashSet<Op> = rehearsal.assertions.iter().copied().collect();
    if is_exposed(ir, &|op| checked.contains(&op)) {
        rehearsal.build(ir);
    }
}

fn may_divide_by_zero(ir: &Ir, op: Op) -> bool {
    let is_nonzero = |&value: &_| ir.constant_int(value).is_some_and(|value| value != 0);
    ir.def(op).dialect() == "arith" && ir.has(op, Traits::MAY_TRAP) && {
        let divisor = ir.operand(op, 1);
        let bounds = ir.produced_by(divisor, &arith::MAXUI).map_or(&[][..], |larger| ir.operands(larger));
        !is_nonzero(&divisor) && !bounds.iter().any(is_nonzero)
    }
}

/// Returns the first op that follows the imports and the first loads of globals, which it moves up.
fn gather_inputs(ir: &mut Ir, function: Op) -> Op {
    let ops = ir.ops(ir.body(function));
    let imported = ops.iter().rposition(|&op| ir.is(op, &stream::TENSOR_IMPORT)).map_or(0, |last| last + 1);
    let unchanged = ops.iter().take_while(|&&op| !ir.is(op, &util::GLOBAL_STORE) && !ir.has(op, Traits::CALL));
    let loads: Vec<Op> = unchanged.skip(imported).copied().filter(|&op| ir.is(op, &util::GLOBAL_LOAD)).collect();
    let start = *ops[imported..].iter().find(|op| !loads.contains(op)).expect("a block has a terminator");
    loads.into_iter().for_each(|load| ir.move_op(load, InsertPoint::Before(start)));
    start
}
