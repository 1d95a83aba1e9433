//! Checks, when a module is loaded, what its kernels take for granted of its parameters.

use crate::ranges::{Range, loaded_parameter};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::{cf, tensor, util};
use tilery_ir::{AffineMap, Builder, HashSet, InsertPoint, Ir, Mapping, Op, Value};

/// Makes loading fail unless each integer of a constant expression is in `range`. `what` names those integers.
pub(crate) fn require_range(b: &mut Builder, integers: Value, range: &Range, what: &str) {
    let mut ops = Vec::new();
    collect(b, integers, &mut HashSet::default(), &mut ops);
    let keys: Vec<String> =
        ops.iter().filter_map(|&op| loaded_parameter(b, op)).map(|named| format!("'{}'", named.key)).collect();
    let message = format!(
        "{} cannot be used with this module: its kernels need {what} to lie from {} to {}, as those that it was \
         compiled with do; compile it again from a model with the new weights",
        keys.join(" and "),
        range.start(),
        range.end()
    );
    let module = b.enclosing_symbol_table(ops[0]).expect("parameters belong to a module");
    let end = InsertPoint::End(b.body(module));
    util::initializer(&mut b.at(end), |b| {
        let mut copies = Mapping::default();
        ops.iter().for_each(|&op| _ = b.clone_op(op, &mut copies));
        let (element, rank) = (b.ty(integers).element().clone(), b.ty(integers).rank());
        let zero = b.int(0, &element);
        let farthest = Generic::with_loops(0, rank)
            .input(copies.get(integers), AffineMap::identity(rank))
            .output(linalg::filled(b, zero, &[]), AffineMap::new(rank, []))
            .value(b, |b, args| {
                let least = b.int(*range.start(), &element);
                let distance = b.binary(&arith::SUBI, args[0], least);
                b.binary(&arith::MAXUI, args[1], distance)
            });
        let (farthest, width) = (tensor::extract(b, farthest, &[]), b.int(range.end() - range.start(), &element));
        let fits = b.cmpi(IntPredicate::Ule, farthest, width);
        cf::assert(b, fits, message);
    });
}

/// Appends the ops of a constant expression, each after its inputs.
fn collect(ir: &Ir, value: Value, seen: &mut HashSet<Op>, ops: &mut Vec<Op>) {
    let op = ir.producer(value).expect("a constant is a result");
    if seen.insert(op) {
        [ir.operands(op), &ir.captures(op)].concat().into_iter().for_each(|input| collect(ir, input, seen, ops));
        ops.push(op);
    }
}
