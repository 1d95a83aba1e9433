//! The bounds that a kernel's own text puts on its sizes and on its place in the grid.

use crate::emit::LARGEST;
use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_dialects::{gpu, iree_codegen};
use tilery_ir::{Attr, Builder, Ir, Op, Value};
use tilery_passes::Pass;

pub static PROPAGATE_DISPATCH_SIZE_BOUNDS: Pass = Pass::new(
    "iree-codegen-propagate-dispatch-size-bounds",
    "Gives a kernel's workgroup ids and counts the bounds that its export's count has",
    |ir, root, _| {
        kernel::exported_functions(ir, root).into_iter().for_each(|(export, function)| propagate(ir, export, function));
        Ok(())
    },
);

fn propagate(ir: &mut Ir, export: Op, function: Op) {
    if iree_codegen::dispatch_config_of(ir, function).is_some() {
        // Its count has yet to replace the export's.
        return;
    }
    let [count] = ir.child_blocks(export).collect::<Vec<_>>()[..] else { return };
    let counts: Vec<_> = ir.operands(ir.terminator(count)).iter().map(|&count| of_value(ir, count)).collect();
    for op in [&hal::WORKGROUP_ID, &hal::WORKGROUP_COUNT].map(|def| ir.find_all(function, def)).concat() {
        // Within a step, an id names the step's own workgroup.
        let axis =
            ir.int_attr(op, "dimension").filter(|_| !ir.ancestors(op).any(|outer| crate::steps::is_step(ir, outer)));
        let Some((least, most @ 1..LARGEST)) = axis.map(|axis| counts[axis as usize]) else { continue };
        let known = if ir.is(op, &hal::WORKGROUP_ID) {
            (most == 1).then_some(0)
        } else {
            (least.max(1) == most).then_some(most)
        };
        match known {
            Some(number) => {
                let constant = Builder::before(ir, op).index(number);
                ir.replace_op(op, &[constant]);
            }
            None => {
                let stated = ir.int_attr(op, hal::UPPER_BOUND).unwrap_or(most);
                ir.set_attr(op, hal::UPPER_BOUND, Attr::index(most.min(stated)));
            }
        }
    }
}

/// Inclusive bounds of an index, of which [`LARGEST`] and its negative mean that there is none.
pub(crate) fn of_value(ir: &Ir, value: Value) -> (i64, i64) {
    let known = |number: i64| number.unsigned_abs() < LARGEST as u64 / 2;
    let (mut clamps, mut inner) = (Vec::new(), value);
    while let Some(op) = ir.producer(inner).filter(|&op| ir.is(op, &arith::MINSI) || ir.is(op, &arith::MAXSI)) {
        let limit = |side: usize| Some((side, ir.constant_int(ir.operand(op, side)).filter(|&limit| known(limit))?));
        let Some((side, limit)) = limit(1).or(limit(0)) else { break };
        clamps.push((if ir.is(op, &arith::MINSI) { i64::min } else { i64::max }, limit));
        inner = ir.operand(op, 1 - side);
    }
    let stated =
        |def| ir.int_attr(ir.produced_by(inner, def)?, hal::UPPER_BOUND).filter(|&most| most > 0 && known(most));
    let unsigned_limit = || {
        let operands = ir.operands(ir.produced_by(inner, &arith::MINUI)?);
        operands.iter().filter_map(|&side| ir.constant_int(side)).find(|&limit| limit >= 0 && known(limit))
    };
    let first = (ir.constant_int(inner).filter(|&number| known(number)).map(|number| (number, number)))
        .or_else(|| stated(&hal::WORKGROUP_ID).map(|count| (0, count - 1)))
        .or_else(|| stated(&gpu::THREAD_ID).map(|count| (0, count - 1)))
        .or_else(|| stated(&hal::WORKGROUP_COUNT).map(|count| (1, count)))
        .or_else(|| unsigned_limit().map(|limit| (0, limit)));
    clamps.into_iter().rfold(first.unwrap_or((-LARGEST, LARGEST)), |(low, high), (clamp, limit)| {
        (clamp(low, limit), clamp(high, limit))
    })
}

/// The least and the most that a tensor's size may be, for choosing tiles.
pub fn of_size(ir: &Ir, size: &Size) -> (i64, i64) {
    let of_symbol =
        |symbol: &Symbol| if let Symbol::Value(value) = symbol { of_value(ir, *value) } else { (0, LARGEST) };
    let [(product, factor @ 1..)] = size.terms() else {
        return size.as_constant().map_or((0, LARGEST), |size| (size, size));
    };
    product.iter().map(of_symbol).fold((*factor, *factor), |(low, high), (least, most)| {
        (low.saturating_mul(least.max(0)), high.saturating_mul(most.max(0)))
    })
}
