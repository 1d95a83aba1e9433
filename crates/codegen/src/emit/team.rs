//! Reductions whose lanes are shared by the threads of a GPU, those that keep a best value and its position included.

use super::Emitter;
use super::reduction::{Step, Walk};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate, IntPredicate};
use tilery_dialects::iree_gpu;
use tilery_dialects::linalg::{self, Selection, Tie};
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Attr, Ir, Op, Type, Value};

/// Whether lanes can each take some of the reduction's steps. In a product of floats, one lane could overflow where
/// another has a zero.
pub(crate) fn can_reorder(ir: &Ir, op: Op) -> bool {
    match linalg::combiners(ir, op) {
        Some(combiners) => !combiners.iter().any(|&(combiner, _)| ir.is(combiner, &arith::MULF)),
        None => Selection::of(ir, op).is_some_and(|selection| !selection.stops_at_nan),
    }
}

impl Emitter<'_> {
    /// The loops among `dims` that have a size for a thread, and the lanes of all threads together.
    pub(super) fn loops_of_team(&self, op: Op, dims: &[usize]) -> Option<(Vec<usize>, i64)> {
        let sizes = iree_gpu::config_of(&self.b, op)?.get("thread").and_then(Attr::to_ints)?;
        let joined = Vec::from_iter(dims.iter().copied().filter(|&dim| sizes.get(dim).is_some_and(|&size| size > 0)));
        let width = joined.iter().fold(self.team?, |width, &dim| width * sizes[dim]);
        (!joined.is_empty() && width > 1 && can_reorder(&self.b, op)).then_some((joined, width))
    }

    /// Each lane selects among its own steps. The winner is the lane with the best value that the rule for ties prefers.
    pub(super) fn select_among_lanes(&mut self, op: Op, walk: &Walk, inits: &[Value], step: Step) -> Vec<Value> {
        let selection = Selection::of(&self.b, op).expect("it can be reordered");
        let (value, position, lanes) = (selection.value, 1 - selection.value, walk.width as usize);
        let before_all = self.b.int(-1, &Type::I64);
        let starts = [inits[0], inits[1], before_all].map(|start| self.spread(start, lanes));
        let counts = [&walk.outer[..], &walk.joined].concat();
        // The third is the step at which the lane came by its value.
        let kept = self.walk(walk, &starts, &|e, at, carried| {
            let mut next = step(e, at, &carried[..2]);
            let now = e.index(&Self::linearize(at, &counts));
            let now = e.b.cast(&arith::INDEX_CAST, now, &Type::I64);
            let (now, stays) = (e.spread(now, lanes), e.ties(next[value], carried[value]));
            next.push(e.b.select(stays, carried[2], now));
            next
        });
        let best = vector::reduction(&mut self.b, selection.best, kept[value]);
        let everywhere = self.spread(best, lanes);
        let is_best = self.ties(kept[value], everywhere);
        let [mut rank, among_nans] = selection.ties.map(|tie| self.rank(&selection, tie, kept[position], kept[2]));
        if selection.ties[0] != selection.ties[1] {
            let is_nan = self.b.cmpf(FloatPredicate::Uno, everywhere, everywhere);
            rank = self.b.select(is_nan, among_nans, rank);
        }
        let last = self.b.int(i64::MAX, &Type::vector([walk.width], Type::I64));
        let rank = self.b.select(is_best, rank, last);
        let least = vector::reduction(&mut self.b, CombiningKind::MinSI, rank);
        let least = self.spread(least, lanes);
        let is_least = self.b.cmpi(IntPredicate::Eq, rank, least);
        let (wins, ty) = (self.b.binary(&arith::ANDI, is_best, is_least), self.b.ty(kept[position]).clone());
        let none = self.b.int(0, &ty);
        let chosen = self.b.select(wins, kept[position], none);
        let mut results = vec![best; 2];
        results[position] = vector::reduction(&mut self.b, CombiningKind::Or, chosen);
        results
    }

    /// Whether two values are equal, or both NaN.
    fn ties(&mut self, one: Value, other: Value) -> Value {
        let b = &mut self.b;
        if !b.ty(one).element().is_float() {
            return b.cmpi(IntPredicate::Eq, one, other);
        }
        let nans = [one, other].map(|side| b.cmpf(FloatPredicate::Uno, side, side));
        let (equal, both) = (b.cmpf(FloatPredicate::Oeq, one, other), b.apply(&arith::ANDI, &nans));
        b.binary(&arith::ORI, equal, both)
    }

    /// A signed number that is least in the lane which wins a tie.
    fn rank(&mut self, selection: &Selection, tie: Tie, position: Value, since: Value) -> Value {
        if tie == Tie::First {
            return since;
        }
        let (is_signed, b) = (selection.has_signed_positions, &mut self.b);
        let widens = match (b.ty(position).element().is_index(), is_signed) {
            (true, true) => &arith::INDEX_CAST,
            (true, false) => &arith::INDEX_CASTUI,
            (false, true) => &arith::EXTSI,
            (false, false) => &arith::EXTUI,
        };
        let (wide, ty) = (b.cast(widens, position, &Type::I64), b.ty(since).clone());
        let flipped = b.int((if is_signed { 0 } else { i64::MIN }) ^ (if tie == Tie::Highest { -1 } else { 0 }), &ty);
        b.binary(&arith::XORI, wide, flipped)
    }
}
