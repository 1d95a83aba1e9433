//! A step is lowered as a kernel of its own would be. Its workgroups then become the trips of a loop.

use tilery_dialects::arith::ArithBuilder;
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
    scf::for_loop(&mut b, zero, count, one, &[], |b, trip, _| {
        b.find_all(step, &hal::WORKGROUP_ID).into_iter().for_each(|id| b.replace_op(id, &[trip]));
        b.ir.inline_block(b.ir.body(step), b.point, &[])
    });
    ir.erase(step);
}

fn move_before(ir: &mut Ir, value: Value, step: Op) {
    if let Some(op) = ir.producer(value).filter(|_| ir.is_defined_inside(value, step)) {
        ir.operands(op).to_vec().into_iter().for_each(|operand| move_before(ir, operand, step));
        ir.move_op(op, InsertPoint::Before(step));
    }
}
