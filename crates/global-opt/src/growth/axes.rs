//! Follows the growing axis through the reshapes and transposes between a concatenation and its global.

use crate::views::{self, reordered};
use tilery_dialects::flow;
use tilery_dialects::linalg::View;
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{Builder, DYNAMIC, Ir, Type, Value};

/// A shape with one axis that grows, and at most one other that is dynamic if it is reshaped.
#[derive(Clone, Default, PartialEq)]
struct Layout {
    shape: Vec<i64>,
    axis: usize,
}

#[derive(PartialEq)]
enum Step {
    Reshape,
    /// Axis `n` after it is axis `order[n]` before it.
    Transpose(Vec<usize>),
}

/// The moves from a concatenation outward. Equal routes move every element alike.
#[derive(Default, PartialEq)]
pub(super) struct Route {
    start: Layout,
    /// Each with the layout after it.
    steps: Vec<(Step, Layout)>,
}

/// The value, and then each tensor that the one before only rearranges.
pub(super) fn sources(ir: &Ir, value: Value) -> Vec<Value> {
    let source = |&value: &Value| {
        let op = ir.producer(value)?;
        let renames = ir.is(op, &flow::TENSOR_RESHAPE) || ir.is(op, &flow::TENSOR_TIE_SHAPE);
        if renames { Some(ir.operand(op, 0)) } else { View::of(ir, op).map(|view| view.source) }
    };
    std::iter::successors(Some(value), source).collect()
}

/// For each axis of a view's source, the axis of the view that reads it. Axes of one element do not count.
fn long_axes_read(ir: &Ir, view: &View, result: Value) -> Option<Vec<usize>> {
    let long: Vec<usize> = (0..ir.ty(result).rank()).filter(|&axis| ir.ty(result).shape()[axis] != 1).collect();
    let read = view.map.results.iter().zip(ir.ty(view.source).shape()).filter(|(_, size)| **size != 1);
    let order: Vec<usize> =
        read.map(|(expr, _)| long.iter().position(|&axis| Some(axis) == expr.as_dim())).collect::<Option<_>>()?;
    (order.len() == long.len() && (0..long.len()).all(|axis| order.contains(&axis))).then_some(order)
}

impl Layout {
    fn squeezed(&self) -> Self {
        let long = |sizes: &[i64]| sizes.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
        Self { shape: long(&self.shape), axis: long(&self.shape[..self.axis]).len() }
    }

    /// The product of the static sizes, and the count of dynamic ones, on each side of the axis.
    fn sides(&self) -> [(i64, usize); 2] {
        [&self.shape[..self.axis], &self.shape[self.axis + 1..]].map(|sizes| {
            let known = sizes.iter().filter(|&&size| size != DYNAMIC);
            (known.clone().fold(1, |count: i64, &size| count.saturating_mul(size)), sizes.len() - known.count())
        })
    }

    /// The layout of `shape` in which the axis is still whole.
    fn reshaped(&self, shape: &[i64]) -> Option<Self> {
        let mut layouts = (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC);
        let axis = layouts.find(|&axis| Self { shape: shape.to_vec(), axis }.sides() == self.sides())?;
        Some(Self { shape: shape.to_vec(), axis })
    }

    /// The sizes in this layout of a tensor that has `sizes` in `other`, which differs by a reshape.
    fn sizes_from(&self, other: &Self, sizes: &[Size]) -> Vec<Size> {
        let mut dynamic = sizes.iter().zip(&other.shape).filter(|(_, size)| **size == DYNAMIC).map(|(size, _)| size);
        let size = |&size: &i64| match size {
            DYNAMIC => dynamic.next().expect("both have as many dynamic sizes").clone(),
            _ => size.into(),
        };
        self.shape.iter().map(size).collect()
    }
}

impl Route {
    /// Each of `values` is the source or the result of the next; the first has the growing `axis`.
    pub fn along(ir: &Ir, values: &[Value], axis: usize) -> Option<Self> {
        let start = Layout { shape: ir.ty(values[0]).shape().to_vec(), axis };
        (start.shape[axis] == DYNAMIC).then_some(())?;
        let mut route = Self { start, steps: Vec::new() };
        for pair in values.windows(2) {
            let (from, to, here) = (pair[0], pair[1], route.end().clone());
            let is_forward = sources(ir, to).get(1) == Some(&from);
            let (result, shape) = (if is_forward { to } else { from }, ir.ty(to).shape());
            let op = ir.producer(result)?;
            if let Some(view) = View::of(ir, op) {
                let read = long_axes_read(ir, &view, result)?;
                let (order, long) = (if is_forward { views::inverse(&read) } else { read }, here.squeezed());
                let axis = order.iter().position(|&axis| axis == long.axis)?;
                let moved = Layout { shape: reordered(&long.shape, &order), axis };
                route.reshape(long);
                route.transpose(order, moved);
            }
            let next = route.end().reshaped(shape)?;
            if ir.is(op, &flow::TENSOR_RESHAPE) {
                let (before, after) = (symbolic::dims(ir, from), symbolic::dims(ir, to));
                // The count of elements stays, so all the dynamic sizes do if all but one do, or there is no element.
                let is_kept = match ir.ty(to).dynamic_dim_count() {
                    1 => true,
                    2 => before[here.axis] == after[next.axis],
                    _ => next.sizes_from(&here, &before) == after,
                };
                is_kept.then_some(())?;
            }
            route.reshape(next);
        }
        Some(route)
    }

    fn end(&self) -> &Layout {
        self.steps.last().map_or(&self.start, |(_, layout)| layout)
    }

    fn reshape(&mut self, layout: Layout) {
        self.steps.pop_if(|(step, _)| *step == Step::Reshape);
        if *self.end() != layout {
            self.steps.push((Step::Reshape, layout));
        }
    }

    fn transpose(&mut self, mut order: Vec<usize>, layout: Layout) {
        if let Some((Step::Transpose(earlier), _)) = self.steps.pop_if(|(step, _)| *step != Step::Reshape) {
            order = reordered(&earlier, &order);
        }
        if !order.is_sorted() {
            self.steps.push((Step::Transpose(order), layout));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn outer_axis(&self) -> usize {
        self.end().axis
    }

    /// Each step, with the layouts before and after it.
    fn moves(&self) -> impl DoubleEndedIterator<Item = (&Step, &Layout, &Layout)> {
        let before = |number: usize| number.checked_sub(1).map_or(&self.start, |previous| &self.steps[previous].1);
        self.steps.iter().enumerate().map(move |(number, (step, after))| (step, before(number), after))
    }

    pub fn sizes_outside(&self, sizes: &[Size]) -> Vec<Size> {
        self.moves().fold(sizes.to_vec(), |sizes, (step, before, after)| match step {
            Step::Reshape => after.sizes_from(before, &sizes),
            Step::Transpose(order) => reordered(&sizes, order),
        })
    }

    /// Rows of the concatenation, in the global's layout.
    pub fn outward(&self, b: &mut Builder, rows: Value) -> Value {
        self.moves().fold(rows, |rows, (step, before, after)| match step {
            Step::Reshape => {
                let sizes = after.sizes_from(before, &symbolic::dims(b, rows));
                flow::reshape(b, rows, &sizes)
            }
            Step::Transpose(order) => views::transpose(b, rows, order),
        })
    }

    /// The global's rows as the concatenation, which has the type `ty` and these sizes.
    pub fn inward(&self, b: &mut Builder, rows: Value, ty: Type, sizes: &[Size]) -> Value {
        let moved = self.moves().rev().fold(rows, |rows, (step, before, after)| match step {
            Step::Reshape => {
                let sizes = before.sizes_from(after, &symbolic::dims(b, rows));
                flow::reshape(b, rows, &sizes)
            }
            Step::Transpose(order) => views::transpose(b, rows, &views::inverse(order)),
        });
        flow::reshape_to(b, moved, ty, sizes)
    }
}
