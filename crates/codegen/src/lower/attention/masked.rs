//! Leaves out the last keys of a block where a mask gives them no weight, as a causal one does for half of them.
//!
//! It changes no result. The scores are bounded by the sizes of the queries and keys, and a key is left out only if
//! its weight is exactly zero at both bounds. With a NaN or an infinity among the inputs, nothing is left out.

use super::{Head, Keys, greater};
use crate::emit::{Buffer, Emitter};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::linalg::{self, Attention, Generic};
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Ir, Op, Type, Value};

/// The exponential of anything less is zero in f32.
const VANISHING: f64 = -110.0;

/// Whether something that varies takes part in the logits, and each logit only rises or only falls with its score.
pub(super) fn may_skip(ir: &Ir, attention: &Attention) -> bool {
    let steps = || attention.path.iter().copied().filter(|&(op, _)| ir.is(op, &linalg::GENERIC));
    let varies = |(op, operand): (Op, usize)| {
        let generic = Generic::of(ir, op);
        let is_read = |input: usize| generic.maps[input].results.iter().any(|expr| expr.as_constant().is_none());
        (0..generic.inputs.len()).any(|input| input != operand && is_read(input))
            || !ir.find_all(op, &linalg::INDEX_OP).is_empty()
    };
    steps().any(varies) && steps().all(|(op, operand)| is_monotonic(ir, ir.args(ir.body(op))[operand]))
}

fn is_monotonic(ir: &Ir, value: Value) -> bool {
    let &[used] = ir.uses(value) else { return false };
    match ir.name(used.op) {
        "linalg.yield" => true,
        "arith.divf" if used.operand != 0 => false,
        "arith.addf" | "arith.subf" | "arith.mulf" | "arith.divf" | "arith.negf" | "arith.select" | "arith.extf"
        | "arith.truncf" | "arith.maximumf" | "arith.minimumf" | "math.tanh" => is_monotonic(ir, ir.result(used.op)),
        _ => false,
    }
}

/// `sum` and the squares of the first `count` elements of local memory.
pub(super) fn add_squares(e: &mut Emitter, head: &Head, buffer: &Buffer, count: &Size, sum: Value) -> Value {
    let (flat, lanes) = (Buffer { strides: vec![1.into()], ..buffer.clone() }, head.tile_columns.max(2));
    let zeros = e.zero(&Type::vector([lanes], Type::F32));
    let squares = e.for_vectors(count, lanes, &[zeros], &mut |e, place, sums| {
        let element = e.load(&flat, &[place]);
        vec![e.multiply_add(element, element, sums[0])]
    });
    let squares = vector::reduction(&mut e.b, CombiningKind::Add, squares[0]);
    e.b.binary(&arith::ADDF, sum, squares)
}

/// Those of `keys` that matter to the vector of queries from `first` on. No score is beyond `bound` either way.
pub(super) fn needed_keys(e: &mut Emitter, head: &Head, first: &Size, keys: &Keys, bound: Value) -> Keys {
    let (all, none, one) = (e.index(&keys.1), e.index(&0.into()), e.index(&1.into()));
    let (infinity, lanes) = (e.b.number(f64::INFINITY, &Type::F32), head.tile_columns as usize);
    let conditions = [e.b.cmpf(FloatPredicate::Olt, bound, infinity), e.b.cmpi(IntPredicate::Sgt, all, none)];
    let may_trim = e.b.apply(&arith::ANDI, &conditions);
    let bounds = [bound, e.b.unary(&arith::NEGF, bound)];
    let extremes = |e: &mut Emitter, key: &Size| {
        e.with_lanes(lanes, None, |e, lane| {
            let query = head.query_in_lane(e, first, lane);
            bounds.map(|score| {
                let logit = head.logit(e, &query, &(key + &keys.0), score);
                e.spread(logit, lanes)
            })
        })
    };
    let mut trim = |e: &mut Emitter| {
        // A row's maximum will be at least that of the earlier blocks, and at least its first logit here.
        let ([a, b], earlier) = (extremes(e, &0.into()), e.load_run(&head.maxima, first, lanes));
        let least = e.b.binary(&arith::MINIMUMF, a, b);
        let (floor, vanishing) = (greater(e, least, earlier), e.b.number(VANISHING, &Type::F32));
        let vanishing = e.spread(vanishing, lanes);
        e.repeat(&[all], &mut |e, count| {
            let last = e.natural(count[0]) - 1;
            let last = e.max(&last, &0.into());
            let are_weightless = extremes(e, &last).map(|logit| {
                let distance = e.b.binary(&arith::SUBF, logit, floor);
                e.b.cmpf(FloatPredicate::Olt, distance, vanishing)
            });
            let are_weightless = e.b.apply(&arith::ANDI, &are_weightless);
            let conditions = [
                vector::reduction(&mut e.b, CombiningKind::And, are_weightless),
                e.b.cmpi(IntPredicate::Sgt, count[0], none),
            ];
            let (is_left_out, fewer) = (e.b.apply(&arith::ANDI, &conditions), e.b.binary(&arith::SUBI, count[0], one));
            (is_left_out, vec![e.b.select(is_left_out, fewer, count[0])])
        })
    };
    let count = e.branch(may_trim, true, &mut trim, &mut |_| vec![all])[0];
    (keys.0.clone(), e.symbol(count, (0, head.block_keys)))
}
