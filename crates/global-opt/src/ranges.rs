//! Bounds the integers of tensors whose values are not known when compiling.

use std::ops::RangeInclusive;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::parameter::{LIKELY_RANGE_KEY, Named};
use tilery_dialects::{tensor, util};
use tilery_ir::{Ir, Op, Value};

const LONGEST_DERIVATION: usize = 24;

pub(crate) type Range = RangeInclusive<i64>;

pub(crate) fn lies_within(inner: &Range, outer: &Range) -> bool {
    outer.contains(inner.start()) && outer.contains(inner.end())
}

/// Of a tensor or a scalar of integers of at most 32 bits, read with or without a sign.
pub(crate) fn certain(ir: &Ir, value: Value, signed: bool) -> Range {
    Bounds { ir, trusts_parameters: false }.of(value, signed, LONGEST_DERIVATION)
}

/// As [`certain`], if each parameter holds what it is likely to.
pub(crate) fn likely(ir: &Ir, value: Value, signed: bool) -> Range {
    Bounds { ir, trusts_parameters: true }.of(value, signed, LONGEST_DERIVATION)
}

/// The parameter that `op` loads, if it loads one.
pub(crate) fn loaded_parameter(ir: &Ir, op: Op) -> Option<Named<'_>> {
    let module = ir.enclosing_symbol_table(op).filter(|_| ir.is(op, &util::GLOBAL_LOAD))?;
    Named::of_global(ir, ir.find_symbol(module, util::global_name(ir, op))?)
}

struct Bounds<'a> {
    ir: &'a Ir,
    trusts_parameters: bool,
}

impl Bounds<'_> {
    fn of(&self, value: Value, signed: bool, depth: usize) -> Range {
        let Some(bits) = self.ir.ty(value).element().bits().filter(|bits| (1..=32).contains(bits)) else {
            return i64::MIN / 4..=i64::MAX / 4;
        };
        let whole = if signed { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1 << bits) - 1 };
        // A range that the type cannot hold has wrapped around.
        let derived = depth.checked_sub(1).and_then(|depth| self.derive(value, signed, depth));
        derived.filter(|range| lies_within(range, &whole)).unwrap_or(whole)
    }

    fn derive(&self, value: Value, signed: bool, depth: usize) -> Option<Range> {
        let ir = self.ir;
        let Some(op) = ir.producer(value) else {
            let generic = ir.block_owner(ir.defining_block(value)?).filter(|&op| ir.is(op, &linalg::GENERIC))?;
            return Some(self.of(*linalg::inputs(ir, generic).get(ir.position(value))?, signed, depth));
        };
        let operand = |index: usize, signed: bool| self.of(ir.operand(op, index), signed, depth);
        let union = |a: Range, b: Range| *a.start().min(b.start())..=*a.end().max(b.end());
        match ir.name(op) {
            "arith.constant" => {
                let constant = ir.attr(op, "value")?;
                let numbers = constant.as_dense().map_or_else(
                    || vec![constant.clone()],
                    |dense| {
                        (0..if dense.is_splat() { 1 } else { dense.len() }).map(|index| dense.element(index)).collect()
                    },
                );
                let number =
                    |attr: &tilery_ir::Attr| if signed { attr.as_int() } else { attr.bits().map(|bits| bits as i64) };
                let numbers: Vec<i64> = numbers.iter().map(number).collect::<Option<_>>()?;
                // An i1 is kept without its sign.
                (ir.ty(value).element().bits() != Some(1)).then_some(*numbers.iter().min()?..=*numbers.iter().max()?)
            }
            "util.global.load" if self.trusts_parameters => {
                let ends = loaded_parameter(ir, op)?.config?.get(LIKELY_RANGE_KEY)?.to_ints()?;
                Some(*ends.first()?..=*ends.last()?)
            }
            "linalg.generic" if Generic::of(ir, op).is_elementwise() => {
                Some(self.of(linalg::yielded(ir, op)[ir.position(value)], signed, depth))
            }
            "flow.tensor.reshape" | "tensor.extract_slice" | "tensor.extract" | "arith.trunci" => {
                Some(operand(0, signed))
            }
            "tensor.concat" => (0..ir.operands(op).len()).map(|index| operand(index, signed)).reduce(union),
            "tensor.pad" => Some(union(operand(0, signed), self.of(tensor::padding_value(ir, op), signed, depth))),
            "arith.extui" => Some(operand(0, false)),
            "arith.extsi" => Some(operand(0, true)),
            "arith.andi" => Some(0..=*operand(0, false).end().min(operand(1, false).end())),
            "arith.subi" => {
                let (left, right) = (operand(0, signed), operand(1, signed));
                Some(left.start() - right.end()..=left.end() - right.start())
            }
            _ => None,
        }
    }
}
