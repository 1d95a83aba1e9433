//! Run-time assertions about sizes, left out wherever the polynomials prove them.

use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::cf;
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_ir::{Block, Builder, HashSet, Ir, Op};

/// Whether `op` will run for each element of a tensor, where nothing can be asserted.
pub(super) fn is_in_kernel(ir: &Ir, op: Op) -> bool {
    ir.ancestors(op).any(|outer| ir.def(outer).dialect() == "linalg" || linalg_ext::is_structured(ir, outer))
}

/// Builds each assertion once in a block. Use it in textual order.
#[derive(Default)]
pub(super) struct Assertions {
    zeros: HashSet<(Block, Size)>,
    signs: HashSet<(Block, Size, Size)>,
    /// Symbols that were asserted not to be negative.
    naturals: HashSet<(Block, Symbol)>,
}

fn assert(b: &mut Builder, condition: tilery_ir::Value, complaint: &str) {
    let message = b.loc.label().map_or_else(|| complaint.to_string(), |label| format!("{label}: {complaint}"));
    cf::assert(b, condition, message);
}

fn compare(b: &mut Builder, predicate: IntPredicate, lhs: &Size, rhs: &Size) -> tilery_ir::Value {
    let (lhs, rhs) = (lhs.materialize(b), rhs.materialize(b));
    b.cmpi(predicate, lhs, rhs)
}

/// For a position clamped to `0..=last`, and for what is left from it to `last`, a size that is negative only if it is.
fn without_clamp(ir: &Ir, value: &Size) -> Option<Size> {
    value.symbols().find_map(|symbol| {
        let Symbol::Value(clamped) = symbol else { return None };
        let upper = ir.produced_by(clamped, &arith::MINSI)?;
        let lower = ir.produced_by(ir.operand(upper, 0), &arith::MAXSI)?;
        (ir.constant_int(ir.operand(lower, 1)) == Some(0)).then_some(())?;
        let (position, last) = (Size::from(symbol), Shapes::default().size(ir, ir.operand(upper, 1)));
        if *value == position { Some(last) } else { (*value == &last - &position).then(|| 0.into()) }
    })
}

impl Assertions {
    pub fn equal(&mut self, b: &mut Builder, lhs: &Size, rhs: &Size, complaint: &str) {
        let block = b.point.block(b);
        if lhs != rhs && self.zeros.insert((block, lhs - rhs)) {
            self.zeros.insert((block, rhs - lhs));
            let holds = compare(b, IntPredicate::Eq, lhs, rhs);
            assert(b, holds, complaint);
        }
    }

    pub fn same_shape(&mut self, b: &mut Builder, lhs: &[Size], rhs: &[Size], complaint: &str) {
        for (axis, (lhs, rhs)) in lhs.iter().zip(rhs).enumerate() {
            self.equal(b, lhs, rhs, &format!("{complaint} (axis {axis})"));
        }
    }

    pub fn not_negative(&mut self, b: &mut Builder, value: &Size, complaint: &str) {
        self.not_negative_unless_empty(b, value, &1.into(), complaint);
        self.naturals.extend(value.as_symbol().map(|symbol| (b.point.block(b), symbol)));
    }

    /// Asserts that the lowest and highest of `count` positions lie in `0..size`.
    pub fn within(&mut self, b: &mut Builder, positions: [Size; 2], size: &Size, count: &Size, complaint: &str) {
        let [lowest, highest] = positions;
        self.not_negative_unless_empty(b, &lowest, count, complaint);
        self.not_negative_unless_empty(b, &(size - &highest - 1), count, complaint);
    }

    fn not_negative_unless_empty(&mut self, b: &mut Builder, value: &Size, count: &Size, complaint: &str) {
        let (block, value) = (b.point.block(b), &without_clamp(b, value).unwrap_or_else(|| value.clone()));
        let is_natural = |size: &Size| {
            let known = |symbol| matches!(symbol, Symbol::Dim(..)) || self.naturals.contains(&(block, symbol));
            size.terms().iter().all(|(_, factor)| *factor > 0) && size.symbols().all(known)
        };
        // A factor of the count is at least 1 whenever there are elements.
        let next = value.clone() + 1;
        let evident = is_natural(value) || count.is(0) || (is_natural(&next) && count.exact_div(&next).is_some());
        let asserted = self.signs.contains(&(block, value.clone(), 1.into()));
        if !evident && !asserted && self.signs.insert((block, value.clone(), count.clone())) {
            let holds = compare(b, IntPredicate::Sge, value, &0.into());
            let nothing = compare(b, IntPredicate::Eq, count, &0.into());
            let either = b.binary(&arith::ORI, holds, nothing);
            assert(b, either, complaint);
        }
    }
}
