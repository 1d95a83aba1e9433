//! The part of a tensor that a load, a store, a slice or an update touches, and the check that it lies inside.

use super::{TENSOR_LOAD, TENSOR_SLICE, TENSOR_STORE};
use crate::access::is_in_kernel;
use crate::arith::{self, ArithBuilder, IntPredicate};
use crate::cf;
use crate::symbolic::{Shapes, Size};
use tilery_ir::{Builder, Ir, Op, Value};

/// The sizes that the port `dims` states for the tensor in the port `tensor`.
pub fn stated_sizes(ir: &Ir, op: Op, tensor: &str, dims: &str) -> Vec<Size> {
    Shapes::default().mixed(ir, ir.ty(ir.get(op, tensor)).shape(), ir.port(op, dims))
}

/// Fails at run time unless `condition` holds, and says where the op came from.
pub fn require(b: &mut Builder, condition: Value, complaint: &str) {
    let place = b.loc.label().map(|label| format!("{label}: ")).unwrap_or_default();
    cf::assert(b, condition, format!("{place}{complaint}"));
}

fn compare(b: &mut Builder, predicate: IntPredicate, lhs: &Size, rhs: &Size) -> Value {
    let (lhs, rhs) = (lhs.materialize(b), rhs.materialize(b));
    b.cmpi(predicate, lhs, rhs)
}

pub fn require_equal(b: &mut Builder, lhs: &Size, rhs: &Size, complaint: &str) {
    if lhs != rhs {
        let same = compare(b, IntPredicate::Eq, lhs, rhs);
        require(b, same, complaint);
    }
}

pub struct Window {
    /// The sizes of the tensor that it lies in.
    pub whole: Vec<Size>,
    pub starts: Vec<Size>,
    pub lengths: Vec<Size>,
}

impl Window {
    /// Of a `flow.tensor.load`, `store`, `slice` or `update`.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let mut shapes = Shapes::default();
        let mut list = |port| ir.port(op, port).iter().map(|&index| shapes.size(ir, index)).collect::<Vec<_>>();
        let whole = match ir.is(op, &TENSOR_LOAD) || ir.is(op, &TENSOR_SLICE) {
            true => stated_sizes(ir, op, "source", "source_dims"),
            false => stated_sizes(ir, op, "target", "target_dims"),
        };
        if is_element_access(ir, op) {
            return Self { starts: list("indices"), lengths: vec![1.into(); whole.len()], whole };
        }
        let starts = list("start_indices");
        let is_slice = ir.is(op, &TENSOR_SLICE);
        let lengths = if is_slice { list("lengths") } else { stated_sizes(ir, op, "update", "update_dims") };
        Self { whole, starts, lengths }
    }

    /// All of a tensor of these sizes.
    pub fn around(whole: Vec<Size>) -> Self {
        Self { starts: vec![0.into(); whole.len()], lengths: whole.clone(), whole }
    }

    pub fn is_whole(&self) -> bool {
        self.lengths == self.whole && self.starts.iter().all(|start| start.is(0))
    }

    /// Whether no element is ever moved: it has none, or else it cannot fit.
    pub fn is_void(&self) -> bool {
        self.lengths.iter().zip(&self.whole).any(|(length, size)| {
            let most = size.as_constant().unwrap_or(i64::MAX);
            most <= 0 || length.as_constant().is_some_and(|length| !(1..=most).contains(&length))
        })
    }

    /// The row-major position of each element, if it is known to lie inside and has at most `most`.
    pub(super) fn positions(&self, most: usize) -> Option<Vec<usize>> {
        let mut positions = vec![0usize];
        for ((start, length), size) in self.starts.iter().zip(&self.lengths).zip(&self.whole) {
            let [start, length, size] = [start, length, size].map(|size| usize::try_from(size.as_constant()?).ok());
            let (start, length, size) = (start?, length?, size?);
            if start + length > size || positions.len().checked_mul(length)? > most {
                return None;
            }
            positions =
                positions.iter().flat_map(|outer| outer * size + start..outer * size + start + length).collect();
        }
        Some(positions)
    }
}

fn is_element_access(ir: &Ir, op: Op) -> bool {
    ir.is(op, &TENSOR_LOAD) || ir.is(op, &TENSOR_STORE)
}

/// Asserts that the window of `op` lies in its tensor. An empty one may lie anywhere. A kernel asserts nothing.
pub fn check_window(b: &mut Builder, op: Op) {
    if is_in_kernel(b, op) {
        return;
    }
    let window = Window::of(b, op);
    if is_element_access(b, op) {
        let ty = b.ty(b.operand(op, usize::from(b.is(op, &TENSOR_STORE)))).clone();
        for (axis, (index, size)) in b.port(op, "indices").to_vec().into_iter().zip(&window.whole).enumerate() {
            let size = size.materialize(b);
            let inside = b.cmpi(IntPredicate::Ult, index, size);
            require(b, inside, &format!("the index is outside axis {axis} of {ty}"));
        }
        return;
    }
    check_result_sizes(b, op);
    let zeros: Vec<Value> =
        window.lengths.iter().map(|length| compare(b, IntPredicate::Eq, length, &0.into())).collect();
    let Some(is_empty) = zeros.into_iter().reduce(|any, zero| b.binary(&arith::ORI, any, zero)) else { return };
    for (axis, ((start, length), size)) in window.starts.iter().zip(&window.lengths).zip(&window.whole).enumerate() {
        if length != size || !start.is(0) {
            // Unsigned and without a sum, so that nothing negative or huge wraps into range.
            let is_short = compare(b, IntPredicate::Ule, length, size);
            let starts_early = compare(b, IntPredicate::Ule, start, &(size - length));
            let fits = b.binary(&arith::ANDI, is_short, starts_early);
            let holds = b.binary(&arith::ORI, fits, is_empty);
            require(b, holds, &format!("the slice leaves its tensor along axis {axis}"));
        }
    }
}

/// A slice states its sizes twice. Does nothing for any other op.
pub fn check_result_sizes(b: &mut Builder, op: Op) {
    if b.is(op, &TENSOR_SLICE) {
        let (lengths, sizes) = (Window::of(b, op).lengths, stated_sizes(b, op, "result", "result_dims"));
        for (axis, (length, size)) in lengths.iter().zip(&sizes).enumerate() {
            require_equal(b, length, size, &format!("the slice's length is not its result's size along axis {axis}"));
        }
    }
}
