//! On a GPU, threads share a reduction only where it goes along rows. A long one that goes across them, as a product's
//! does, gets one more parallel loop, over parts of its steps. It stays a product, with the kernels that those have.

use super::{candidates, may_overflow_in_parts};
use crate::views::reordered;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::linalg::{self, Generic, IteratorKind, PackedWeights};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::target::Target;
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{access, flow};
use tilery_ir::{AffineExpr, AffineMap, Builder, Ir, Op, Value};
use tilery_passes::Pass;

pub static SPLIT_ACROSS_ROWS: Pass = Pass::new(
    "tilery-split-reductions-across-rows",
    "For a GPU, splits each long product or reduction of columns into parts that threads share",
    |ir, root, _| {
        if Target::of(ir, root).is_gpu() {
            for op in candidates(ir, root) {
                split(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

const STEPS_OF_PART: i64 = 8192;
const MOST_WHOLE_STEPS: i64 = 4 * STEPS_OF_PART;
/// With more, threads are busy enough as it is.
const MOST_PARTIAL_RESULTS: i64 = 1 << 22;

/// The loop to split, its steps in each part, and how many whole parts there are.
fn choose(ir: &Ir, op: Op, generic: &Generic, sizes: &[Size]) -> Option<(usize, i64, i64)> {
    let reduced = generic.loops_of(IteratorKind::Reduction);
    let steps = Size::product(reduced.iter().map(|&dim| &sizes[dim])).as_constant()?;
    let lies_along_rows = |(input, map): (Value, &AffineMap)| {
        let last = ir.ty(input).shape().iter().rposition(|&size| size != 1);
        last.is_some_and(|axis| reduced.iter().any(|&dim| map.results[axis].uses_dim(dim)))
    };
    let is_packed = |&input: &Value| ir.producer(input).is_some_and(|op| PackedWeights::of(ir, op).is_some());
    let suits = steps > MOST_WHOLE_STEPS
        && (access::is_anchor(ir, op) || !generic.operands().any(lies_along_rows))
        && ir.find_all(op, &linalg::INDEX_OP).is_empty()
        && !may_overflow_in_parts(ir, op)
        && !generic.inputs.iter().any(is_packed);
    suits.then_some(())?;
    let is_plain = |&dim: &usize| {
        let mut indices = generic.maps.iter().flat_map(|map| map.results.iter());
        indices.all(|index| !index.uses_dim(dim) || index.as_dim().is_some())
    };
    let dim = reduced.iter().copied().filter(is_plain).max_by_key(|&dim| sizes[dim].as_constant())?;
    let length = sizes[dim].as_constant()?;
    let width = (STEPS_OF_PART / (steps / length)).max(1);
    let known = generic.loops_of(IteratorKind::Parallel).into_iter().filter_map(|dim| sizes[dim].as_constant());
    let partial_results = known.fold(length / width, i64::saturating_mul);
    (length / width > 1 && partial_results <= MOST_PARTIAL_RESULTS).then_some((dim, width, length / width))
}

/// What an input holds for so many steps of a loop, from `first` on.
fn steps_of(b: &mut Builder, (input, map): (Value, &AffineMap), dim: usize, first: i64, count: i64) -> Value {
    if !map.uses_dim(dim) {
        return input;
    }
    let whole = Slice::whole(&symbolic::dims(b, input));
    let mut slice = whole.clone();
    for axis in (0..map.results.len()).filter(|&axis| map.results[axis].uses_dim(dim)) {
        (slice.offsets[axis], slice.sizes[axis]) = (first.into(), count.into());
    }
    if slice == whole { input } else { tensor::extract_slice(b, input, &slice) }
}

fn split(b: &mut Builder, op: Op) -> Option<()> {
    let generic = Generic::of(b, op);
    let sizes = generic.loop_sizes(b, &mut Shapes::default());
    let (dim, width, parts) = choose(b, op, &generic, &sizes)?;
    let [(combiner, _)] = linalg::combiners(b, op)?[..] else { return None };
    let (def, kept) = (b.def(combiner), generic.output_maps()[0].as_projection()?);
    let left_over = sizes[dim].as_constant()? - parts * width;
    let build_like_op = |b: &mut Builder, generic: &Generic| {
        let body = b.regions(op)[0];
        let body = b.clone_region(body, &mut Default::default());
        let new = generic.build_with(b, body);
        b.result(new)
    };

    // The loop over the parts comes first.
    let loops = generic.loops() + 1;
    let old_loops = AffineMap::projection(loops, 1..loops);
    let mut first = Generic::new([&[IteratorKind::Parallel], &generic.iterators[..]].concat());
    for operand @ (input, map) in generic.operands().take(generic.inputs.len()) {
        if !map.uses_dim(dim) {
            first = first.input(input, map.compose(&old_loops));
            continue;
        }
        let (taken, mut shape, mut indices) = (steps_of(b, operand, dim, 0, parts * width), Vec::new(), Vec::new());
        for (size, index) in symbolic::dims(b, taken).into_iter().zip(map.compose(&old_loops).results.iter()) {
            if index.uses_dim(dim + 1) {
                shape.extend([Size::from(parts), width.into()]);
                indices.push(AffineExpr::dim(0));
            } else {
                shape.push(size);
            }
            indices.push(index.clone());
        }
        first = first.input(flow::reshape(b, taken, &shape), AffineMap::new(loops, indices));
    }
    let neutral = linalg::neutral_element(def.name, b.ty(b.result(op)).element());
    let neutral = b.constant(neutral);
    let starts = linalg::filled(b, neutral, &[vec![parts.into()], reordered(&sizes, &kept)].concat());
    let stored = [0].into_iter().chain(kept.iter().map(|dim| dim + 1));
    let partial = build_like_op(b, &first.output(starts, AffineMap::projection(loops, stored)));

    let mut start = generic.outputs[0];
    if left_over > 0 {
        let inputs = generic.operands().take(generic.inputs.len());
        let inputs = inputs.map(|input| steps_of(b, input, dim, parts * width, left_over)).collect();
        start = build_like_op(b, &Generic { inputs, ..generic.clone() });
    }
    let rank = kept.len();
    let total = Generic::with_loops(rank, 1)
        .input(partial, AffineMap::projection(rank + 1, [rank].into_iter().chain(0..rank)))
        .output(start, AffineMap::projection(rank + 1, 0..rank))
        .value(b, |b, args| b.binary(def, args[1], args[0]));
    b.replace_op(op, &[total]);
    Some(())
}
