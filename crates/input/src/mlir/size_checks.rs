//! Kernels trust their operands' sizes, so what the types leave open is checked on the host first.

use super::assertions::{Assertions, is_in_kernel};
use super::reach;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg::Generic;
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, Builder, Op};
use tilery_passes::Pass;

pub(super) const NEGATIVE_SIZE: &str = "a size is negative";
pub(super) const OTHER_COUNT: &str = "the new shape does not have the tensor's number of elements";

pub static CHECK_OPERAND_SIZES: Pass = Pass::new(
    "tilery-check-operand-sizes",
    "Asserts that dynamic sizes fit the generics, slices, reshapes and concatenations that use them",
    |ir, root, _| {
        let mut checks = Checks::default();
        for op in ir.descendants(root) {
            let check = match ir.name(op) {
                "linalg.generic" => Checks::generic,
                "tensor.extract_slice" | "tensor.insert_slice" => Checks::slice,
                "tensor.extract" => Checks::extract,
                "tensor.concat" => Checks::concat,
                "tensor.empty" => Checks::result_sizes,
                "tensor.pad" => Checks::pad,
                "flow.tensor.reshape" => Checks::reshape,
                _ if linalg_ext::is_structured(ir, op) => Checks::structured,
                _ => continue,
            };
            if !is_in_kernel(ir, op) {
                check(&mut checks, &mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

#[derive(Default)]
struct Checks {
    shapes: Shapes,
    assert: Assertions,
}

impl Checks {
    fn generic(&mut self, b: &mut Builder, op: Op) {
        let generic = Generic::of(b, op);
        let verified = |(operand, map): (_, &tilery_ir::AffineMap)| {
            b.ty(operand).has_static_shape() && map.results.iter().all(AffineExpr::is_linear)
        };
        if generic.operands().all(verified) {
            return;
        }
        let loops = generic.loop_sizes(b, &mut self.shapes);
        for (number, (operand, map)) in generic.operands().enumerate() {
            for (axis, (expr, size)) in map.results.iter().zip(self.shapes.dims(b, operand)).enumerate() {
                let complaint = format!("the size of axis {axis} of operand {number} does not fit the other operands");
                if let Some(dim) = expr.as_dim() {
                    self.assert.equal(b, &size, &loops[dim], &complaint);
                } else {
                    let positions = reach::of(b, expr, &loops, &size);
                    self.assert.within(b, positions, &size, &Size::product(&loops), &complaint);
                }
            }
        }
    }

    fn structured(&mut self, b: &mut Builder, op: Op) {
        for pair in linalg_ext::agreeing_axes(b, op) {
            let [first, second] = pair.map(|(tensor, axis)| self.shapes.dims(b, tensor).swap_remove(axis));
            self.assert.equal(b, &first, &second, &format!("the operands' sizes differ along axis {}", pair[1].1));
        }
        if b.is(op, &linalg_ext::TOP_K) {
            let axis = linalg_ext::axis(b, op);
            let [length, k] = [0, 1].map(|operand| self.shapes.dims(b, b.operand(op, operand)).swap_remove(axis));
            self.assert.not_negative(b, &(length - k), "more elements are wanted than there are");
        }
    }

    fn slice(&mut self, b: &mut Builder, op: Op) {
        let inserts = b.is(op, &tensor::INSERT_SLICE);
        let whole = self.shapes.dims(b, b.operand(op, usize::from(inserts)));
        let slice = Slice::of(b, &mut self.shapes, op);
        assert_slice_fits(&mut self.assert, b, &slice, &whole);
        let source = b.operand(op, 0);
        if inserts && let Some(axes) = tensor::kept_axes(b.array_attr(op, "static_sizes"), b.ty(source).shape()) {
            let (found, wanted) = (self.shapes.dims(b, source), axes.iter().map(|&axis| slice.sizes[axis].clone()));
            let complaint = "the inserted tensor does not have the slice's size";
            self.assert.same_shape(b, &found, &wanted.collect::<Vec<_>>(), complaint);
        }
    }

    fn extract(&mut self, b: &mut Builder, op: Op) {
        let (indices, sizes) = (b.port(op, "indices").to_vec(), self.shapes.dims(b, b.operand(op, 0)));
        for (axis, (index, size)) in indices.into_iter().zip(sizes).enumerate() {
            let index = self.shapes.size(b, index);
            let complaint = format!("the index is outside the tensor along axis {axis}");
            self.assert.within(b, [index.clone(), index], &size, &1.into(), &complaint);
        }
    }

    fn result_sizes(&mut self, b: &mut Builder, op: Op) {
        for size in self.shapes.dims(b, b.result(op)) {
            self.assert.not_negative(b, &size, NEGATIVE_SIZE);
        }
    }

    fn pad(&mut self, b: &mut Builder, op: Op) {
        self.result_sizes(b, op);
        let (low, high) = (self.shapes.mixed_port(b, op, "low"), self.shapes.mixed_port(b, op, "high"));
        let source = self.shapes.dims(b, b.operand(op, 0));
        let padded: Vec<Size> =
            source.into_iter().zip(low).zip(high).map(|((size, low), high)| size + low + high).collect();
        let result = self.shapes.dims(b, b.result(op));
        self.assert.same_shape(b, &padded, &result, "the padding does not give the result's size");
    }

    fn reshape(&mut self, b: &mut Builder, op: Op) {
        self.result_sizes(b, op);
        let [from, to] = [b.operand(op, 0), b.result(op)].map(|tensor| Size::product(&self.shapes.dims(b, tensor)));
        self.assert.equal(b, &from, &to, OTHER_COUNT);
    }

    fn concat(&mut self, b: &mut Builder, op: Op) {
        let (joined, result) = (b.int_attr(op, "dim").unwrap_or(0) as usize, self.shapes.dims(b, b.result(op)));
        let mut total = Size::constant(0);
        for input in b.operands(op).to_vec() {
            for (axis, size) in self.shapes.dims(b, input).iter().enumerate() {
                if axis == joined {
                    total = &total + size;
                } else {
                    self.assert.equal(b, size, &result[axis], &format!("the joined tensors differ along axis {axis}"));
                }
            }
        }
        if result[joined].as_constant().is_some() {
            self.assert.equal(b, &total, &result[joined], "the joined tensors do not add up to the result's size");
        }
    }
}

pub(super) fn assert_slice_fits(assert: &mut Assertions, b: &mut Builder, slice: &Slice, whole: &[Size]) {
    let count = Size::product(&slice.sizes);
    let is_open = |(length, size): (&Size, &Size)| length.as_constant().is_none() && length != size;
    if slice.sizes.iter().filter(|length| !length.is(1)).count() > 1 && slice.sizes.iter().zip(whole).any(is_open) {
        // An empty slice may lie anywhere, and a count that has wrapped around to zero must not pass for one.
        let [counted, real] = [std::slice::from_ref(&count), &slice.sizes].map(|factors| has_elements(b, factors));
        assert.equal(b, &counted, &real, "the slice has too many elements");
    }
    for (axis, size) in whole.iter().enumerate() {
        let complaint = format!("the slice leaves its tensor along axis {axis}");
        let (first, length, stride) = (&slice.offsets[axis], &slice.sizes[axis], &slice.strides[axis]);
        let last = (length.clone() - 1) * stride + first;
        if length != size {
            assert.not_negative(b, length, &complaint);
        }
        if stride.as_constant().is_none_or(|stride| stride >= 0) {
            assert.within(b, [first.clone(), last.clone()], size, &count, &complaint);
        }
        if stride.as_constant().is_none_or(|stride| stride < 0) {
            assert.within(b, [last, first.clone()], size, &count, &complaint);
        }
        // The last position of a longer slice may have wrapped around.
        if !length.is(1) {
            let most = longest_slice(b, size, stride);
            assert.within(b, [0.into(), length.clone() - 1], &most, &count, &complaint);
        }
    }
}

/// 1 if none of the sizes is zero, and else 0.
fn has_elements(b: &mut Builder, sizes: &[Size]) -> Size {
    let least = sizes.iter().fold(b.index(1), |least, size| {
        let size = size.materialize(b);
        b.binary(&arith::MINUI, size, least)
    });
    Shapes::default().size(b, least)
}

/// No less than the number of elements, `stride` apart, that an axis of this size has, and at most one more.
fn longest_slice(b: &mut Builder, size: &Size, stride: &Size) -> Size {
    if stride.is(1) || stride.is(-1) {
        return size.clone();
    }
    let (size, stride, [zero, one, any]) =
        (size.materialize(b), stride.materialize(b), [0, 1, i64::MAX - 1].map(|number| b.index(number)));
    let (opposite, stays) = (b.binary(&arith::SUBI, zero, stride), b.cmpi(IntPredicate::Eq, stride, zero));
    let distance = b.binary(&arith::MAXSI, stride, opposite);
    let distance = b.binary(&arith::MAXUI, distance, one);
    let steps = b.binary(&arith::DIVUI, size, distance);
    let steps = b.select(stays, any, steps);
    Shapes::default().size(b, steps) + 1
}
