//! How the tensors in a dispatch are read when its last op is computed element by element. Dispatch formation
//! uses this to fuse without repeating work, and code generation to order and distribute the loops.

use crate::linalg::{self, Contraction, Generic, IteratorKind};
use crate::symbolic::{Shapes, Size};
use crate::{flow, linalg_ext, tensor};
use std::ops::Range;
use tilery_ir::{AffineMap, Ir, Op, Value};

/// A set of loops, one bit each: the axes of the dispatch's result, and in the upper half the reductions on the way.
pub type Loops = u64;

const FIRST_REDUCTION: u32 = Loops::BITS / 2;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Permute(Vec<usize>),
    Reshape(Vec<Size>),
    /// Any read that is not one to one, by the op and its operand.
    Other(Op, usize),
}

/// One way in which a tensor is read. Equal accesses read the same element at the same time.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    /// The loops that each axis's index depends on.
    pub axes: Vec<Loops>,
    /// The loops around the read, given that each op which computes is placed as far out as it can be.
    pub enclosing: Loops,
    /// Whether elements are read again in a way that no order of the loops avoids, as by a sliding window.
    pub repeats: bool,
    /// Whether it is in a branch, as of a pad, from which nothing can move to an outer loop.
    pub is_guarded: bool,
    path: Vec<Step>,
}

fn bit(position: usize) -> Loops {
    1 << position.min(Loops::BITS as usize - 1)
}

fn union<'a>(sets: impl IntoIterator<Item = &'a Loops>) -> Loops {
    sets.into_iter().fold(0, |all, set| all | set)
}

impl Access {
    /// The access of the dispatch's own result. Axes of one element need no loop.
    pub fn of_result(shape: &[i64]) -> Self {
        let axes: Vec<Loops> = shape.iter().enumerate().map(|(n, &size)| if size == 1 { 0 } else { bit(n) }).collect();
        Self { enclosing: union(&axes), axes, repeats: false, is_guarded: false, path: Vec::new() }
    }

    /// The loops that decide which element is read.
    pub fn loops(&self) -> Loops {
        union(&self.axes)
    }

    /// Whether each element of the dispatch's result reads one element, and each element is read once.
    pub fn is_one_to_one(&self) -> bool {
        !self.path.iter().any(|step| matches!(step, Step::Other(..)))
    }

    fn then(&self, axes: Vec<Loops>, step: Option<Step>) -> Self {
        Self { axes, path: self.path.iter().cloned().chain(step).collect(), ..self.clone() }
    }

    /// The tensors that `op` reads when its result number `result` is read in this way.
    pub fn through(&self, ir: &Ir, shapes: &mut Shapes, op: Op, result: usize) -> Vec<(Value, Access)> {
        if ir.is(op, &flow::TENSOR_RESHAPE) {
            let source = ir.operand(op, 0);
            let (from, to) = (shapes.dims(ir, source), shapes.dims(ir, ir.result(op)));
            let mut axes = vec![0; from.len()];
            for (sources, results) in reshape_groups(&from, &to) {
                sources
                    .filter(|&axis| !from[axis].is(1))
                    .for_each(|axis| axes[axis] = union(&self.axes[results.clone()]));
            }
            return vec![(source, self.then(axes, Some(Step::Reshape(from))))];
        }
        if ir.is(op, &flow::TENSOR_TIE_SHAPE) {
            return vec![(ir.operand(op, 0), self.clone())];
        }
        let anywhere = |value: Value, number: usize| {
            let access = self.then(vec![Loops::MAX; ir.ty(value).rank()], Some(Step::Other(op, number)));
            (value, Self { repeats: true, ..access })
        };
        let operands = ir.operands(op).iter().copied().enumerate().filter(|&(_, value)| ir.ty(value).is_tensor());
        let generic = ir.is(op, &linalg::GENERIC).then(|| Generic::of(ir, op)).filter(Generic::is_regular);
        let keeps_axes = [&tensor::EXTRACT_SLICE, &tensor::PAD, &tensor::CONCAT].iter().any(|def| ir.is(op, def));
        let mut reads: Vec<(Value, Access)> = match generic {
            Some(generic) => {
                let sizes = generic.loop_sizes(ir, shapes);
                let is_hoisted = !self.repeats && linalg::View::of(ir, op).is_none();
                let placed = Self { enclosing: if is_hoisted { self.loops() } else { self.enclosing }, ..self.clone() };
                operands
                    .map(|(number, value)| (value, placed.of_operand(ir, &generic, &sizes, op, result, number)))
                    .collect()
            }
            // These go through each operand once, in loops of their own.
            None if linalg_ext::is_structured(ir, op) && !ir.is(op, &linalg_ext::SUPPRESS) => {
                let whole = |value| Self { path: vec![Step::Other(op, 0)], ..Self::of_result(ir.ty(value).shape()) };
                operands.map(|(_, value)| (value, whole(value))).collect()
            }
            None => operands
                .map(|(number, value)| match keeps_axes && ir.ty(value).rank() == self.axes.len() {
                    true => {
                        let is_guarded = self.is_guarded || !ir.is(op, &tensor::EXTRACT_SLICE);
                        (value, Self { is_guarded, ..self.then(self.axes.clone(), Some(Step::Other(op, number))) })
                    }
                    false => anywhere(value, number),
                })
                .collect(),
        };
        let captured = ir.captures(op).into_iter().filter(|&value| ir.ty(value).is_tensor());
        reads.extend(captured.map(|value| anywhere(value, usize::MAX)));
        reads
    }

    fn of_operand(&self, ir: &Ir, generic: &Generic, sizes: &[Size], op: Op, result: usize, operand: usize) -> Access {
        let (map, output) = (&generic.maps[operand], &generic.output_maps()[result]);
        if operand >= generic.inputs.len() && map == output {
            return self.then(self.axes.clone(), Some(Step::Other(op, operand)));
        }
        let mut next = (Loops::BITS - self.enclosing.leading_zeros()).max(FIRST_REDUCTION) as usize;
        let of_loop = |dim: usize| match generic.iterators[dim] {
            _ if sizes[dim].is(1) => 0,
            IteratorKind::Parallel => self.axes[output.position_of(dim).expect("the generic is regular")],
            IteratorKind::Reduction => {
                next += 1;
                bit(next - 1)
            }
        };
        let loops: Vec<Loops> = (0..generic.loops()).map(of_loop).collect();
        let used_by = |expr: &tilery_ir::AffineExpr| {
            union((0..loops.len()).filter(|&dim| expr.uses_dim(dim)).map(|dim| &loops[dim]))
        };
        let axes: Vec<Loops> = map.results.iter().map(used_by).collect();
        let dropped = union((0..loops.len()).filter(|&dim| !map.uses_dim(dim)).map(|dim| &loops[dim]));
        let overlaps = map.results.iter().any(|expr| !expr.is_linear() || expr.terms().len() > 1);
        let repeats = self.repeats || overlaps || dropped & union(&axes) != 0;
        // Axes of one element do not count: a map that adds or drops them still reads one to one.
        let long = |map: &AffineMap, shape: &[i64]| -> Option<Vec<usize>> {
            map.results.iter().zip(shape).filter(|(_, size)| **size != 1).map(|(expr, _)| expr.as_dim()).collect()
        };
        let [read, written] = [(map, ir.operand(op, operand)), (output, ir.results(op)[result])]
            .map(|(map, tensor)| long(map, ir.ty(tensor).shape()));
        let order = read
            .zip(written)
            .filter(|(read, written)| read.len() == written.len() && generic.is_elementwise())
            .and_then(|(read, written)| {
                written.iter().map(|dim| read.iter().position(|other| other == dim)).collect::<Option<Vec<usize>>>()
            });
        let step = match order {
            Some(order) if order.is_sorted() => None,
            Some(order) => Some(Step::Permute(order)),
            None => Some(Step::Other(op, operand)),
        };
        Self { enclosing: self.enclosing | union(&loops), repeats, ..self.then(axes, step) }
    }
}

/// Splits both shapes of a reshape into runs of axes that provably hold as many elements as each other.
pub fn reshape_groups(from: &[Size], to: &[Size]) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut groups, mut start) = (Vec::new(), (0, 0));
    for end in 1..=from.len() {
        let count = Size::product(&from[start.0..end]);
        let matching = (start.1..=to.len()).find(|&other| Size::product(&to[start.1..other]) == count);
        // The last group takes whatever is left, since the totals are equal even where that cannot be proved.
        if let Some(other) = matching.filter(|_| end < from.len() && !count.is(0)) {
            groups.push((start.0..end, start.1..other));
            start = (end, other);
        }
    }
    // A dispatch does not know how its sizes are related, so the last axes may match where the first do not.
    let (mut last, mut end) = (Vec::new(), (from.len(), to.len()));
    if Size::product(&from[start.0..]) != Size::product(&to[start.1..]) {
        for first in (start.0 + 1..from.len()).rev() {
            let count = Size::product(&from[first..end.0]);
            let matching = (start.1 + 1..=end.1).rev().find(|&other| Size::product(&to[other..end.1]) == count);
            if let Some(other) = matching.filter(|_| !count.is(0)) {
                last.push((first..end.0, other..end.1));
                end = (first, other);
            }
        }
    }
    groups.push((start.0..end.0, start.1..end.1));
    groups.extend(last.into_iter().rev());
    groups
}

/// Whether the op has a loop nest of its own, which reads its operands many times and, unless it is one of
/// `linalg_ext`, hands each finished element to the ops after it.
pub fn is_anchor(ir: &Ir, op: Op) -> bool {
    ir.def(op).dialect() == "tilery"
        || linalg_ext::is_structured(ir, op)
        || Contraction::of(ir, op).is_some_and(|op| op.tiling().is_some())
}

/// The axis that vectors should run along: the last, unless that is very short and the one before it is not.
pub fn vector_axis(shape: &[i64]) -> Option<usize> {
    let mut axes = (0..shape.len()).rev().filter(|&axis| shape[axis] != 1);
    let last = axes.next()?;
    Some(
        axes.next()
            .filter(|&before| (0..4).contains(&shape[last]) && !(0..16).contains(&shape[before]))
            .unwrap_or(last),
    )
}

/// Whether `op` will run in a kernel, where nothing can be asserted.
pub fn is_in_kernel(ir: &Ir, op: Op) -> bool {
    ir.ancestors(op).any(|outer| {
        ir.def(outer).dialect() == "linalg"
            || linalg_ext::is_structured(ir, outer)
            || ir.is(outer, &flow::EXECUTABLE)
            || ir.name(outer).starts_with("flow.dispatch")
    })
}

pub fn is_reduction(ir: &Ir, op: Op) -> bool {
    ir.is(op, &linalg::GENERIC) && Generic::of(ir, op).iterators.contains(&IteratorKind::Reduction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilery_ir::Type;

    #[test]
    fn last_axes_match_after_sizes_whose_relation_is_unknown() {
        let mut ir = Ir::default();
        let region = ir.new_region();
        let block = ir.append_block(region, &[Type::Index, Type::Index, Type::Index]);
        let [windows, batch, keys] = [0, 1, 2].map(|number| Size::symbol(ir.args(block)[number]));
        let (from, to) = ([windows, 3.into(), keys.clone()], [batch, 64.into(), 3.into(), keys]);
        assert_eq!(reshape_groups(&from, &to), [(0..1, 0..2), (1..2, 2..3), (2..3, 3..4)]);
    }
}
