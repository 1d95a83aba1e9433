//! Scalar code that one thread runs once, and that reads and writes its op's results in place.

use super::{SERIAL, YIELD};
use crate::linalg::{inputs, outputs};
use tilery_ir::definition::{ANY, AttrKind, INDEX, Verdict, attr, one};
use tilery_ir::{Builder, Ir, Op, OpDef, Traits, Type, Value, ensure};

crate::define_ops! { ACCESS_OPS:
    /// A position counts the elements in row-major order, and one that is out of range means the nearest.
    LOAD = OpDef::new("tilery.serial.load", "Reads an element of a result of the enclosing tilery.serial")
        .with(Traits::ERASABLE)
        .operands(&[one("position", INDEX)])
        .attrs(&[attr("output", AttrKind::I64)])
        .results(&[one("value", ANY)])
        .format("$output `[` $position `]` attr-dict `:` type($value)")
        .verify(|ir, op| verify_access(ir, op, ir.result(op)));
    STORE = OpDef::new("tilery.serial.store", "Writes an element of a result of the enclosing tilery.serial")
        .operands(&[one("position", INDEX), one("value", ANY)])
        .attrs(&[attr("output", AttrKind::I64)])
        .format("$value `,` $output `[` $position `]` attr-dict `:` type($value)")
        .verify(|ir, op| verify_access(ir, op, ir.operand(op, 1)));
}

pub fn load(b: &mut Builder, output: usize, position: Value, element: Type) -> Value {
    b.op(&LOAD).operand(position).attr("output", output as i64).value(element)
}

pub fn store(b: &mut Builder, value: Value, output: usize, position: Value) {
    b.op(&STORE).operand(position).operand(value).attr("output", output as i64).build();
}

/// The number of the result that a load or a store is of.
pub fn output(ir: &Ir, access: Op) -> usize {
    ir.int_attr(access, "output").expect("an access names its output") as usize
}

fn verify_access(ir: &Ir, op: Op, value: Value) -> Verdict {
    let serial = ir.ancestors(op).find(|&outer| ir.def(outer).dialect() != "scf").filter(|&op| ir.is(op, &SERIAL));
    let results = ir.results(serial.ok_or("must be in a tilery.serial")?);
    let held = results.get(output(ir, op)).map(|&result| ir.ty(result).element());
    ensure!(held == Some(ir.ty(value)), "needs to name an output of {}", ir.ty(value));
    Ok(())
}

pub(super) fn verify(ir: &Ir, op: Op) -> Verdict {
    super::verify::takes_tensors(ir, op)?;
    ensure!(inputs(ir, op).is_empty(), "takes no inputs: its region reads other tensors with tensor.extract");
    let has_elements = |&output: &Value| ir.ty(output).element_count().is_some_and(|count| count > 0);
    ensure!(outputs(ir, op).iter().all(has_elements), "needs outputs of fixed sizes, none of them zero");
    let &body = ir.blocks(ir.regions(op)[0]).first().ok_or("needs a body")?;
    let end = ir.terminator(body);
    let is_bare = ir.args(body).is_empty() && ir.is(end, &YIELD) && ir.operands(end).is_empty();
    ensure!(is_bare, "needs a region that takes nothing, and ends in an iree_linalg_ext.yield of nothing");
    Ok(())
}
