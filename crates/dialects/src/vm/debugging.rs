//! Checks, traces and the barrier to optimization.

use super::calls::MESSAGE;
use super::types::ANY_VALUE;
use super::{COND_FAIL, compute, constant, is_value, pointee, suffix};
use tilery_ir::definition::{AttrKind, Port, TypeRule, attr, many, one, same_as};
use tilery_ir::{Attr, Builder, Op, OpDef, Value, ensure};

/// The status with which a check fails.
const FAILED_PRECONDITION: i32 = 9;
const COMPARABLE: TypeRule =
    TypeRule::Such("i32, i64, f32, f64 or a VM reference", |ty| is_value(ty) && pointee(ty).is_none());
const OPERANDS: &[Port] = &[many("operands", ANY_VALUE)];

const fn check_pair(name: &'static str, summary: &'static str) -> OpDef {
    const PAIR: &[Port] = &[one("lhs", COMPARABLE), one("rhs", same_as("lhs"))];
    OpDef::new(name, summary)
        .operands(PAIR)
        .attrs(MESSAGE)
        .format("$lhs `,` $rhs (`,` $message^)? attr-dict `:` type($lhs)")
        .fold(expand_check)
}

crate::define_ops! { OPS:
    CHECK_EQ = check_pair("vm.check.eq", "Fails unless two values are equal");
    CHECK_NE = check_pair("vm.check.ne", "Fails unless two values differ");
    CHECK_NEARLY_EQ = check_pair("vm.check.nearly_eq", "Fails unless two values are equal but for rounding");
    CHECK_NZ = OpDef::new("vm.check.nz", "Fails if a value is zero or null")
        .operands(&[one("value", COMPARABLE)])
        .attrs(MESSAGE)
        .format("$value (`,` $message^)? attr-dict `:` type($value)")
        .fold(expand_check);
    TRACE = OpDef::new("vm.trace", "Reports an event with values to the host")
        .attrs(&[attr("event_name", AttrKind::Str)])
        .operands(OPERANDS)
        .format("$event_name `(` $operands `)` attr-dict `:` type($operands)");
    PRINT = OpDef::new("vm.print", "Reports a message with values to the host")
        .attrs(&[attr("message", AttrKind::Str)])
        .operands(OPERANDS)
        .format("$message `(` $operands `)` attr-dict `:` type($operands)");
    OPTIMIZATION_BARRIER = OpDef::new("vm.optimization_barrier", "Passes values on, and hides them from the compiler")
        .operands(OPERANDS)
        .results(&[many("results", same_as("operands"))])
        .format("attr-dict ($operands^ `:` type($operands))?")
        .verify(|ir, op| {
            ensure!(ir.operands(op).len() == ir.results(op).len(), "needs one result for each operand");
            Ok(())
        });
}

fn expand_check(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let operands = b.operands(op).to_vec();
    let kind = suffix(b.ty(operands[0]));
    let comparison = match (b.name(op).strip_prefix("vm.check.")?, kind) {
        ("nearly_eq", "f32" | "f64") => format!("cmp.eq.{kind}.near"),
        ("nearly_eq", _) => format!("cmp.eq.{kind}"),
        (relation, "f32" | "f64") => format!("cmp.{relation}.{kind}.o"),
        (relation, _) => format!("cmp.{relation}.{kind}"),
    };
    let holds = [compute(b, &comparison, &operands), constant(b, Attr::i32(1))];
    let failure = [compute(b, "xor.i32", &holds), constant(b, Attr::i32(FAILED_PRECONDITION))];
    let attrs = b.attrs(op).clone();
    b.op(&COND_FAIL).operands(&failure).attrs(attrs).build();
    Some(Vec::new())
}
