//! Finds the masks that attention should compute as it goes: those made cheaply from positions and from tensors of
//! fewer axes. In memory, one would have an element for each pair of a query and a key.

use tilery_dialects::linalg::{self, Attention, Generic};
use tilery_dialects::{flow, tensor};
use tilery_ir::{Ir, Op, Value};

/// In the bodies of all of a mask's ops. Attention has some hundreds of products for each element of it.
const MOST_STEPS: usize = 40;
const LONGEST_CHAIN: usize = 16;

pub(crate) fn of(ir: &Ir, attention: &Attention) -> Vec<Op> {
    let steps = attention.path.iter().filter(|(op, _)| ir.is(*op, &linalg::GENERIC));
    let others = steps.flat_map(|&(op, operand)| {
        linalg::inputs(ir, op).iter().enumerate().filter(move |(input, _)| *input != operand).map(|(_, &other)| other)
    });
    let is_cheap = |ops: &Vec<Op>| ops.iter().map(|&op| ir.descendants(op).len() - 1).sum::<usize>() <= MOST_STEPS;
    let masks = others.filter(|&other| long_axes(ir, other) >= 2).filter_map(|mask| expansion(ir, mask, LONGEST_CHAIN));
    masks.filter(is_cheap).flatten().collect()
}

fn long_axes(ir: &Ir, value: Value) -> usize {
    if ir.ty(value).is_tensor() { ir.ty(value).shape().iter().filter(|&&size| size != 1).count() } else { 0 }
}

/// The generics that make `value`, if they read only tensors of fewer axes.
fn expansion(ir: &Ir, value: Value, depth: usize) -> Option<Vec<Op>> {
    let (op, depth) = (ir.producer(value)?, depth.checked_sub(1)?);
    if ir.is(op, &flow::TENSOR_RESHAPE) {
        let source = ir.operand(op, 0);
        return expansion(ir, source, depth).filter(|_| long_axes(ir, source) == long_axes(ir, value));
    }
    let generic = (ir.is(op, &linalg::GENERIC) && ir.results(op).len() == 1).then(|| Generic::of(ir, op))?;
    let is_quick = |step: Op| match ir.name(step).strip_prefix("arith.") {
        Some(name) => !name.contains("div") && !name.contains("rem"),
        None if ir.is(step, &tensor::EXTRACT) => long_axes(ir, ir.operand(step, 0)) < long_axes(ir, value),
        None => ir.def(step).dialect() == "linalg",
    };
    let reads_output = !ir.uses(ir.args(ir.body(op))[generic.inputs.len()]).is_empty();
    (generic.is_elementwise() && !reads_output && ir.iter_ops(ir.body(op)).all(is_quick)).then_some(())?;
    let mut ops = vec![op];
    for input in generic.inputs {
        match expansion(ir, input, depth).filter(|more| ops.len() + more.len() <= MOST_STEPS) {
            Some(more) => ops.extend(more),
            None if long_axes(ir, input) < long_axes(ir, value) => {}
            None => return None,
        }
    }
    Some(ops)
}
