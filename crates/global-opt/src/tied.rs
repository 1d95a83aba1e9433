//! A table that is both gathered from and multiplied by, as a tied embedding is, would be stored twice: in rows and in
//! panels. The gathers read the panels instead. They take few rows, so the stride costs little.

use crate::constants::ConstantExprs;
use crate::views::{as_transpose, reordered};
use rayon::prelude::*;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Contraction, Generic};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{flow, tensor, util};
use tilery_ir::{Builder, Dense, HashSet, InsertPoint, Ir, Op, Traits, Type, Value};
use tilery_passes::Pass;

pub static SHARE_TIED_TABLES: Pass = Pass::new(
    "tilery-share-tied-tables",
    "Has gathers from a constant table read the packed copy that a contraction has of it",
    |ir, root, _| {
        let constants = ConstantExprs::new(ir, root);
        let is_function = |&op: &Op| ir.has(op, Traits::FUNCTION) && !ir.is(op, &util::INITIALIZER);
        let functions: Vec<Op> = ir.descendants(root).into_iter().filter(is_function).collect();
        functions.into_iter().for_each(|function| share(ir, &constants, function));
        Ok(())
    },
);

/// A second copy of a smaller table is not worth a slower gather.
const FEWEST_ELEMENTS: i64 = 1 << 16;

fn share(ir: &mut Ir, constants: &ConstantExprs, function: Op) {
    let is_large_constant = |value: Value| {
        constants.is_constant(value) && ir.ty(value).element_count().is_some_and(|count| count >= FEWEST_ELEMENTS)
    };
    let (mut factors, mut tables) = (Vec::new(), Vec::new());
    for op in ir.find_all(function, &linalg::GENERIC) {
        if ir.results(op).iter().all(|&result| constants.is_constant(result)) {
            continue;
        }
        let rhs = Contraction::of(ir, op).and_then(|contraction| Some(ir.operand(op, contraction.tiling()?.rhs)));
        factors.extend(rhs.filter(|&rhs| is_large_constant(rhs)));
        for table in ir.find_all(op, &tensor::EXTRACT).into_iter().map(|extract| ir.operand(extract, 0)) {
            if is_large_constant(table) && !tables.contains(&table) {
                tables.push(table);
            }
        }
    }
    for table in tables {
        let is_gather =
            |&op: &Op| ir.is(op, &tensor::EXTRACT) && ir.ancestors(op).any(|op| ir.is(op, &linalg::GENERIC));
        let (gathers, others): (Vec<Op>, Vec<Op>) = ir.users(table).into_iter().partition(is_gather);
        // A user that runs in each call keeps the table stored anyway.
        let is_freed = others.iter().all(|&op| ir.results(op).first().is_some_and(|&one| constants.is_constant(one)));
        let found = factors.iter().filter(|_| is_freed).find_map(|&factor| Some((factor, route(ir, table, factor)?)));
        if let Some((factor, steps)) = found {
            let mut start = InsertPoint::start(ir, ir.body(function));
            move_to(ir, factor, &mut start, &mut HashSet::default());
            gathers
                .into_iter()
                .for_each(|extract| redirect(&mut Builder::before(ir, extract), extract, factor, &steps));
        }
    }
}

/// What happens to an element's indices on the way to another tensor.
enum Step {
    /// The new axis `n` is the old axis `order[n]`.
    Transpose(Vec<usize>),
    /// The sizes into which each axis is split.
    Split(Vec<Vec<i64>>),
}

/// How a tensor is made from `source` by moving its elements and by converting them.
struct Origin {
    source: Value,
    steps: Vec<Step>,
    conversions: Vec<Type>,
}

impl Origin {
    fn of(ir: &Ir, value: Value) -> Self {
        let mut origin = Self { source: value, steps: Vec::new(), conversions: Vec::new() };
        while let Some(earlier) = origin.step_back(ir) {
            origin.source = earlier;
        }
        origin.steps.reverse();
        origin
    }

    fn step_back(&mut self, ir: &Ir) -> Option<Value> {
        if let Some((source, order)) = as_transpose(ir, self.source) {
            self.steps.push(Step::Transpose(order));
            return Some(source);
        }
        let op = ir.producer(self.source)?;
        let source = ir.operands(op).first().copied().filter(|&source| ir.ty(source).is_tensor())?;
        if ir.is(op, &flow::TENSOR_RESHAPE) {
            self.steps.push(Step::Split(splits(ir.ty(source).shape(), ir.ty(self.source).shape())?));
        } else if is_truncation(ir, op) {
            self.conversions.push(ir.ty(self.source).element().clone());
        } else {
            let pads_ends = || Shapes::default().mixed_port(ir, op, "low").iter().all(|low: &Size| low.is(0));
            (ir.is(op, &tensor::PAD) && pads_ends()).then_some(())?;
        }
        Some(source)
    }
}

fn is_truncation(ir: &Ir, op: Op) -> bool {
    let keeps_order = |generic: Generic| generic.is_elementwise() && generic.maps.iter().all(|map| map.is_identity());
    let is_unary = ir.is(op, &linalg::GENERIC)
        && ir.operands(op).len() == 2
        && !is_steered(ir, op)
        && keeps_order(Generic::of(ir, op));
    is_unary
        && ir.produced_by(linalg::yielded(ir, op)[0], &arith::TRUNCF).is_some_and(|cast| {
            ir.operand(cast, 0) == ir.args(ir.body(op))[0] && ir.attr(cast, "roundingmode").is_none()
        })
}

/// The sizes of `to` that each size of `from` is the product of, if the reshape joins no axes.
fn splits(from: &[i64], to: &[i64]) -> Option<Vec<Vec<i64>>> {
    let mut rest = to.iter().copied();
    let mut parts_of = |&size: &i64| {
        let mut parts = Vec::new();
        while parts.iter().product::<i64>() < size {
            parts.push(rest.next()?);
        }
        (parts.iter().product::<i64>() == size).then_some(parts)
    };
    let parts = from.iter().map(&mut parts_of).collect::<Option<_>>()?;
    rest.next().is_none().then_some(parts)
}

/// The steps from an element of `table` to the same in `factor`, if that holds them all.
fn route(ir: &Ir, table: Value, factor: Value) -> Option<Vec<Step>> {
    let (ours, mut theirs) = (Origin::of(ir, table), Origin::of(ir, factor));
    let is_whole = ours.steps.is_empty() && ir.ty(ours.source).shape() == ir.ty(table).shape();
    (is_whole && ours.conversions == theirs.conversions).then_some(())?;
    if ours.source != theirs.source {
        // Some exporters write the transposed table as a constant of its own.
        let [ours, other] = [ours.source, theirs.source].map(|source| ir.constant_of(source)?.as_dense());
        is_transposed(ours?, other?).then(|| theirs.steps.insert(0, Step::Transpose(vec![1, 0])))?;
    }
    Some(theirs.steps)
}

fn is_transposed(one: &Dense, other: &Dense) -> bool {
    let &[rows, columns] = one.ty().shape() else { return false };
    let may_be = *other.ty() == one.ty().with_shape([columns, rows]) && !one.is_splat() && !other.is_splat();
    let (data, columns) = ([&one.data()[..], &other.data()[..]], columns as usize);
    match one.element_bytes() {
        1 => may_be && has_transposed_bytes::<1>(data, columns),
        2 => may_be && has_transposed_bytes::<2>(data, columns),
        4 => may_be && has_transposed_bytes::<4>(data, columns),
        8 => may_be && has_transposed_bytes::<8>(data, columns),
        _ => false,
    }
}

fn has_transposed_bytes<const BYTES: usize>(data: [&[u8]; 2], columns: usize) -> bool {
    // So few rows stay in the cache while their columns are walked.
    const ROWS: usize = 32;
    let [one, other] = data.map(|bytes| bytes.as_chunks::<BYTES>().0);
    let rows = one.len() / columns;
    one.par_chunks(ROWS * columns).enumerate().all(|(number, block)| {
        (0..columns).all(|column| {
            let transposed = &other[column * rows + number * ROWS..][..block.len() / columns];
            block[column..].iter().step_by(columns).eq(transposed)
        })
    })
}

/// Moves a constant expression, since its first gather may come before it or lie in another branch.
fn move_to(ir: &mut Ir, value: Value, point: &mut InsertPoint, moved: &mut HashSet<Op>) {
    let op = ir.producer(value).expect("a constant is a result");
    if moved.insert(op) {
        for input in [ir.operands(op), &ir.captures(op)].concat() {
            move_to(ir, input, point, moved);
        }
        ir.move_op(op, *point);
        *point = InsertPoint::after(ir, op);
    }
}

fn redirect(b: &mut Builder, extract: Op, factor: Value, steps: &[Step]) {
    let (indices, shape) = (b.port(extract, "indices").to_vec(), b.ty(b.operand(extract, 0)).shape().to_vec());
    // A kernel would clamp the indices of the panels, and so reach another element than the table's last.
    let clamped = |(index, size): (Value, i64)| {
        if b.produced_by(index, &linalg::INDEX_OP).is_some_and(|op| is_within(b, op, size)) {
            return index;
        }
        let [first, last] = [0, size - 1].map(|limit| b.index(limit));
        let index = b.binary(&arith::MAXSI, index, first);
        b.binary(&arith::MINSI, index, last)
    };
    let mut indices: Vec<Value> = indices.into_iter().zip(shape).map(clamped).collect();
    for step in steps {
        indices = match step {
            Step::Transpose(order) => reordered(&indices, order),
            Step::Split(sizes) => {
                indices.iter().zip(sizes).flat_map(|(&index, sizes)| digits(b, index, sizes)).collect()
            }
        };
    }
    let element = tensor::extract(b, factor, &indices);
    b.replace_op(extract, &[element]);
}

/// Whether the loop of a `linalg.index` stays below `size`.
fn is_within(ir: &Ir, index: Op, size: i64) -> bool {
    let generic = ir.ancestors(index).find(|&op| ir.is(op, &linalg::GENERIC));
    generic.zip(ir.int_attr(index, "dim")).is_some_and(|(generic, dim)| {
        let count = Generic::of(ir, generic).loop_sizes(ir, &mut Shapes::default())[dim as usize].as_constant();
        count.is_some_and(|count| count <= size)
    })
}

fn digits(b: &mut Builder, mut index: Value, sizes: &[i64]) -> Vec<Value> {
    let mut digits = Vec::new();
    for &size in sizes.iter().skip(1).rev() {
        let size = b.index(size);
        digits.insert(0, b.binary(&arith::REMUI, index, size));
        index = b.binary(&arith::DIVUI, index, size);
    }
    sizes.first().map(|_| index).into_iter().chain(digits).collect()
}
