//! Folds ops whose result, or whose way on, follows from constants.

use super::{BR, COND_BR, constant, is_ref};
use tilery_abi::{isa, vm_scalar};
use tilery_ir::{Attr, Builder, Ir, Op, Value};

/// The bits of a constant number.
fn known(ir: &Ir, value: Value) -> Option<u64> {
    match ir.name(ir.producer(value)?).strip_prefix("vm.const.")? {
        "i32.zero" | "i64.zero" | "f32.zero" | "f64.zero" => Some(0),
        _ => ir.constant_of(value)?.bits(),
    }
}

/// Computes as the interpreter does. A division by zero stays, to fail when it runs.
pub(super) fn scalar(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let mut bits = [0; 3];
    for (slot, &operand) in bits.iter_mut().zip(b.operands(op)) {
        let Some(value) = known(b, operand) else { return unchanged_operand(b, op).map(|same| vec![same]) };
        *slot = value;
    }
    let result = vm_scalar::evaluate(isa::Op::from_mnemonic(&b.name(op)["vm.".len()..])?, bits)?;
    let result = Attr::from_bits(result, b.ty(b.result(op)));
    Some(vec![constant(b, result)])
}

/// An unused division goes only if it cannot fail. Any value will do for a result that nothing reads.
pub(super) fn division(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let is_dead = b.is_unused(op) && known(b, b.operand(op, 1)).is_some_and(|divisor| divisor != 0);
    if is_dead { Some(vec![b.operand(op, 0)]) } else { scalar(b, op) }
}

/// The operand of an integer op whose other operand is neutral.
fn unchanged_operand(ir: &Ir, op: Op) -> Option<Value> {
    let &[x, y] = ir.operands(op) else { return None };
    let (neutral, commutes) = match ir.name(op).split('.').nth(1).filter(|_| ir.ty(x).is_int())? {
        "add" | "or" | "xor" => (0, true),
        "sub" | "shl" | "shr" => (0, false),
        "and" => (u64::MAX >> (64 - ir.ty(x).bits()?), true),
        "mul" => (1, true),
        "div" => (1, false),
        _ => return None,
    };
    let kept = |kept: Value, other: Value| (known(ir, other) == Some(neutral)).then_some(kept);
    kept(x, y).or_else(|| kept(y, x).filter(|_| commutes))
}

/// For `select` and `switch`. One of references stays: it may be what releases those that it does not choose.
pub(super) fn choice(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (&selector, choices) = b.operands(op).split_first().filter(|_| !is_ref(b.ty(b.result(op))))?;
    let chosen = if choices.iter().all(|&choice| choice == choices[0]) {
        choices[0]
    } else if b.name(op).starts_with("vm.select") {
        choices[usize::from(known(b, selector)? == 0)]
    } else {
        choices[case(known(b, selector)?, choices.len())]
    };
    Some(vec![chosen])
}

/// Which of `count` choices an index selects, where the first is the default.
fn case(index: u64, count: usize) -> usize {
    if index + 1 < count as u64 { index as usize + 1 } else { 0 }
}

/// For `cond_br` and `br_table`.
pub(super) fn branch(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let selector = known(b, b.operand(op, 0))?;
    let taken = if b.is(op, &COND_BR) { usize::from(selector == 0) } else { case(selector, b.successors(op).len()) };
    let (target, passed) = (b.successors(op)[taken], b.successor_operands(op, taken).to_vec());
    b.op(&BR).operands(&passed).successor(target).build();
    Some(Vec::new())
}

pub(super) fn conditional_failure(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    (known(b, b.operand(op, 0))? == 0).then(Vec::new)
}
