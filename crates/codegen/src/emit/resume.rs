//! Goes on building inside loops that an earlier pass left, and learns again what that pass knew of their indices.

use super::{Emitter, LARGEST, Scope};
use tilery_dialects::scf;
use tilery_dialects::scf::parallel::{FORALL, FORALL_BOUNDS};
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_ir::{HashMap, InsertPoint, Op, Value};

/// How far back the bounds of an index are looked for.
const DEEPEST_SEARCH: usize = 16;

impl Emitter<'_> {
    /// Starts anew before `op`. Nothing is moved out of its block, and all that is defined by then counts as given.
    pub fn start_before(&mut self, op: Op) {
        self.scopes = vec![Scope { point: self.entry, built: HashMap::default(), lanes: None, is_guard: true }];
        self.depths.clear();
        self.buffers.clear();
        self.given = std::iter::once(op).chain(self.b.ancestors(op)).filter_map(|op| self.b.block_of(op)).collect();
        self.go_before(op);
    }

    /// Moves on to a later op in the block of the current scope.
    pub fn go_before(&mut self, op: Op) {
        self.b.point = InsertPoint::Before(op);
        if let [outermost] = &mut self.scopes[..] {
            (outermost.point, self.entry) = (self.b.point, self.b.point);
        }
    }

    /// Runs `build` in the block that starts with `first`, of an op that stands here.
    pub fn enter<T>(&mut self, first: Op, build: impl FnOnce(&mut Self) -> T) -> T {
        let is_loop = self.b.parent(first).is_some_and(|holder| self.b.is(holder, &scf::FOR));
        self.scoped(InsertPoint::Before(first), !is_loop, build)
    }

    /// A list of constants and `values` as polynomials, whose symbols get their scopes and bounds from the IR.
    pub fn adopt(&mut self, entries: &[i64], values: &[Value]) -> Vec<Size> {
        let sizes = self.shapes.mixed(&self.b, entries, values);
        sizes.iter().for_each(|size| self.learn(size, DEEPEST_SEARCH));
        sizes
    }

    fn learn(&mut self, size: &Size, reach: usize) {
        for symbol in size.symbols() {
            let Symbol::Value(value) = symbol else { continue };
            let block = self.b.defining_block(value);
            if let Some(depth @ 1..) = self.scopes.iter().position(|scope| Some(scope.point.block(&self.b)) == block) {
                self.depths.insert(value, depth);
            }
            if reach > 0
                && !self.ranges.contains_key(&value)
                && let Some(range) = self.derive_range(value, reach - 1)
            {
                self.ranges.insert(value, range);
            }
        }
    }

    fn range_of(&mut self, size: &Size, reach: usize) -> (i64, i64) {
        self.learn(size, reach);
        self.range(size)
    }

    fn operand_range(&mut self, op: Op, number: usize, reach: usize) -> (i64, i64) {
        let size = self.shapes.size(&self.b, self.b.operand(op, number));
        self.range_of(&size, reach)
    }

    fn derive_range(&mut self, value: Value, reach: usize) -> Option<(i64, i64)> {
        let Some(op) = self.b.producer(value) else { return self.counter_range(value, reach) };
        let name = self.b.name(op);
        if !matches!(name, "arith.minsi" | "arith.maxsi" | "arith.divui" | "arith.floordivsi") {
            return None;
        }
        let (lhs, rhs) = (self.operand_range(op, 0, reach), self.operand_range(op, 1, reach));
        let divide = |bound: i64| if bound.abs() == LARGEST { bound } else { bound.div_euclid(rhs.0) };
        let is_fixed = rhs.0 == rhs.1 && rhs.0 > 0;
        match name {
            "arith.minsi" => Some((lhs.0.min(rhs.0), lhs.1.min(rhs.1))),
            "arith.maxsi" => Some((lhs.0.max(rhs.0), lhs.1.max(rhs.1))),
            // The emitter divides without a sign only what is not negative.
            "arith.divui" if is_fixed => Some((divide(lhs.0.max(0)), divide(lhs.1.max(0)))),
            "arith.divui" => Some((0, lhs.1.max(0))),
            _ if is_fixed => Some((divide(lhs.0), divide(lhs.1))),
            _ => None,
        }
    }

    fn counter_range(&mut self, counter: Value, reach: usize) -> Option<(i64, i64)> {
        let (holder, position) = (self.b.block_owner(self.b.defining_block(counter)?)?, self.b.position(counter));
        let (lower, upper) = if self.b.is(holder, &scf::FOR) && position == 0 {
            (self.operand_range(holder, 0, reach), self.operand_range(holder, 1, reach))
        } else if self.b.is(holder, &FORALL) {
            let [lower, upper, _] = FORALL_BOUNDS.map(|(_, port, name)| {
                self.shapes.mixed(&self.b, self.b.array_attr(holder, name), self.b.port(holder, port)).remove(position)
            });
            (self.range_of(&lower, reach), self.range_of(&upper, reach))
        } else {
            return None;
        };
        Some((lower.0, if upper.1 == LARGEST { LARGEST } else { (upper.1 - 1).max(lower.0) }))
    }
}
