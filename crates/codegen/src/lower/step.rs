//! A step is lowered as a kernel of its own would be. Its workgroups then become the trips of a loop.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{iree_codegen, scf};
use tilery_ir::{Builder, InsertPoint, Ir, Op, Value};

pub(super) fn run_in_place(ir: &mut Ir, step: Op) {
    let mut b = Builder::before(ir, step);
    let [zero, one] = [0, 1].map(|number| b.index(number));
    let mut count = one;
    for hint in b.find_all(step, &iree_codegen::WORKGROUP_COUNT_HINT) {
        b.operands(hint).to_vec().into_iter().for_each(|size| move_before(&mut b, size, step));
        let sizes = Shapes::default().mixed(&b, b.array_attr(hint, "static_sizes"), b.operands(hint));
        count = sizes[0].materialize(&mut b);
        b.erase(hint);
    }
    let (first, stride) =
        if b.attr(step, crate::steps::SHARED).is_some() { place_in_grid(&mut b) } else { (zero, one) };
    scf::for_loop(&mut b, first, count, stride, &[], |b, trip, _| {
        b.find_all(step, &hal::WORKGROUP_ID).into_iter().for_each(|id| b.replace_op(id, &[trip]));
        b.ir.inline_block(b.ir.body(step), b.point, &[])
    });
    ir.erase(step);
}

/// This workgroup's number among all, and how many there are.
fn place_in_grid(b: &mut Builder) -> (Value, Value) {
    let start = (hal::workgroup_id(b, 0), hal::workgroup_count(b, 0));
    (1..3).fold(start, |(number, total), axis| {
        let (id, count) = (hal::workgroup_id(b, axis), hal::workgroup_count(b, axis));
        let before = b.binary(&arith::MULI, id, total);
        (b.binary(&arith::ADDI, before, number), b.binary(&arith::MULI, total, count))
    })
}

fn move_before(ir: &mut Ir, value: Value, step: Op) {
    if let Some(op) = ir.producer(value).filter(|_| ir.is_defined_inside(value, step)) {
        ir.operands(op).to_vec().into_iter().for_each(|operand| move_before(ir, operand, step));
        ir.move_op(op, InsertPoint::Before(step));
    }
}
