//! Kernels trust their operands' sizes, so what the types leave open is checked on the host first.

use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::cf;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineAtom, AffineExpr, Block, Builder, HashSet, Op, Value};
use tilery_passes::Pass;

pub static CHECK_OPERAND_SIZES: Pass = Pass::new(
    "tilery-check-operand-sizes",
    "Asserts that dynamic sizes fit the generics, slices and concatenations that use them",
    |ir, root, _| {
        let mut checks = Checks::default();
        for op in ir.descendants(root) {
            let check = match ir.def(op) {
                def if *def == linalg::GENERIC => Checks::generic,
                def if *def == tensor::EXTRACT_SLICE || *def == tensor::INSERT_SLICE => Checks::slice,
                def if *def == tensor::CONCAT => Checks::concat,
                _ => continue,
            };
            if !ir.ancestors(op).any(|outer| ir.def(outer).dialect() == "linalg") {
                check(&mut checks, &mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

/// Builds assertions about sizes, each once in a block. Use it in textual order.
#[derive(Default)]
pub(super) struct Checks {
    pub shapes: Shapes,
    zeros: HashSet<(Block, Size)>,
    signs: HashSet<(Block, Size, Size)>,
}

fn assert(b: &mut Builder, condition: Value, complaint: &str) {
    let message = b.loc.label().map_or_else(|| complaint.to_string(), |label| format!("{label}: {complaint}"));
    cf::assert(b, condition, message);
}

fn compare(b: &mut Builder, predicate: IntPredicate, lhs: &Size, rhs: &Size) -> Value {
    let (lhs, rhs) = (lhs.materialize(b), rhs.materialize(b));
    b.cmpi(predicate, lhs, rhs)
}

impl Checks {
    pub fn equal(&mut self, b: &mut Builder, lhs: &Size, rhs: &Size, complaint: &str) {
        let block = b.point.block(b);
        if lhs != rhs && self.zeros.insert((block, lhs - rhs)) {
            self.zeros.insert((block, rhs - lhs));
            let holds = compare(b, IntPredicate::Eq, lhs, rhs);
            assert(b, holds, complaint);
        }
    }

    /// Asserts `value >= 0`, unless `count`, the number of elements at stake, is 0.
    pub fn not_negative(&mut self, b: &mut Builder, value: &Size, count: &Size, complaint: &str) {
        let evident = value.as_constant().is_some_and(|value| value >= 0) || count.is(0) || *value == count - &1.into();
        if !evident && self.signs.insert((b.point.block(b), value.clone(), count.clone())) {
            let holds = compare(b, IntPredicate::Sge, value, &0.into());
            let nothing = compare(b, IntPredicate::Eq, count, &0.into());
            let either = b.binary(&arith::ORI, holds, nothing);
            assert(b, either, complaint);
        }
    }

    fn within(&mut self, b: &mut Builder, positions: [Size; 2], size: &Size, count: &Size, complaint: &str) {
        let [lowest, highest] = positions;
        self.not_negative(b, &lowest, count, complaint);
        self.not_negative(b, &(&(size - &highest) - &1.into()), count, complaint);
    }

    fn generic(&mut self, b: &mut Builder, op: Op) {
        if b.operands(op).iter().all(|&operand| b.ty(operand).has_static_shape()) {
            return;
        }
        let generic = Generic::of(b, op);
        let loops = generic.loop_sizes(b, &mut self.shapes);
        for (number, (operand, map)) in generic.operands().enumerate() {
            for (axis, (expr, size)) in map.results.iter().zip(self.shapes.dims(b, operand)).enumerate() {
                let complaint = format!("the size of axis {axis} of operand {number} does not fit the other operands");
                if let Some(dim) = expr.as_dim() {
                    self.equal(b, &size, &loops[dim], &complaint);
                } else if let Some(positions) = reach(expr, &loops) {
                    self.within(b, positions, &size, &Size::product(&loops), &complaint);
                }
            }
        }
    }

    fn slice(&mut self, b: &mut Builder, op: Op) {
        let inserts = b.is(op, &tensor::INSERT_SLICE);
        let whole = self.shapes.dims(b, b.operand(op, usize::from(inserts)));
        let slice = Slice::of(b, &mut self.shapes, op);
        let count = Size::product(&slice.sizes);
        for (axis, size) in whole.iter().enumerate() {
            let complaint = format!("the slice leaves its tensor along axis {axis}");
            let (first, length, stride) = (&slice.offsets[axis], &slice.sizes[axis], &slice.strides[axis]);
            let last = first + &(&(length - &1.into()) * stride);
            if length != size {
                self.not_negative(b, length, &1.into(), &complaint);
            }
            if stride.as_constant().is_none_or(|stride| stride >= 0) {
                self.within(b, [first.clone(), last.clone()], size, &count, &complaint);
            }
            if stride.as_constant().is_none_or(|stride| stride < 0) {
                self.within(b, [last, first.clone()], size, &count, &complaint);
            }
        }
        let source = b.operand(op, 0);
        if inserts && let Some(axes) = tensor::kept_axes(b.array_attr(op, "static_sizes"), b.ty(source).shape()) {
            for (size, axis) in self.shapes.dims(b, source).iter().zip(axes) {
                self.equal(b, size, &slice.sizes[axis], "the inserted tensor does not have the slice's size");
            }
        }
    }

    fn concat(&mut self, b: &mut Builder, op: Op) {
        let (joined, result) = (b.int_attr(op, "dim").unwrap_or(0) as usize, self.shapes.dims(b, b.result(op)));
        let mut total = Size::constant(0);
        for input in b.operands(op).to_vec() {
            for (axis, size) in self.shapes.dims(b, input).iter().enumerate() {
                if axis == joined {
                    total = &total + size;
                } else {
                    self.equal(b, size, &result[axis], &format!("the joined tensors differ along axis {axis}"));
                }
            }
        }
        if result[joined].as_constant().is_some() {
            self.equal(b, &total, &result[joined], "the joined tensors do not add up to the result's size");
        }
    }
}

/// The lowest and highest value of a linear expression over loops of these sizes.
fn reach(expr: &AffineExpr, loops: &[Size]) -> Option<[Size; 2]> {
    let mut ends = [Size::constant(expr.constant_term()), Size::constant(expr.constant_term())];
    for (atom, factor) in expr.terms() {
        let AffineAtom::Dim(dim) = atom else { return None };
        let end = &mut ends[usize::from(*factor > 0)];
        *end = &*end + &(&(&loops[*dim] - &1.into()) * &(*factor).into());
    }
    Some(ends)
}
