//! Splits a reduction into tiles. What its steps take in becomes a tensor, which is padded to whole tiles with values
//! that change nothing. That tensor is never in memory: it fuses into the dispatch that reduces each tile.

use crate::views::{is_in_dispatch, reordered, slice_within};
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate};
use tilery_dialects::linalg::{self, Generic, IteratorKind, SPLIT_ATTR, Selection};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{flow, tensor};
use tilery_ir::{AffineMap, Attr, Builder, Ir, Mapping, Op, Result, Value};
use tilery_passes::Pass;

pub static FORM_SPLIT_DISPATCHES: Pass = Pass::new(
    "iree-dispatch-creation-form-split-reduction-dispatches",
    "Splits each reduction with noted sizes into one for each tile and one over the tiles, which never fuse",
    |ir, root, _| {
        for op in ir.find_all(root, &linalg::GENERIC) {
            if let Some(noted) = ir.remove_attr(op, SPLIT_ATTR).filter(|_| !is_in_dispatch(ir, op)) {
                split(&mut Builder::before(ir, op), op, &noted)?;
            }
        }
        Ok(())
    },
)
.optional(true);

const LARGEST_TILE: i64 = 1 << 30;

/// How a reduction takes in each step.
pub(super) enum Fold {
    /// For each result, the op that may be reordered and its new operand.
    Combiners(Vec<(Op, Value)>),
    Selection(Selection),
}

impl Fold {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let generic = Generic::of(ir, op);
        (generic.is_regular() && !ir.results(op).is_empty()).then_some(())?;
        linalg::combiners(ir, op).map(Self::Combiners).or_else(|| Selection::of(ir, op).map(Self::Selection))
    }

    /// As the largest input has the loops in memory, unless the order of the steps decides ties.
    pub fn loop_order(&self, generic: &Generic) -> Vec<usize> {
        let reduced = generic.loops_of(IteratorKind::Reduction);
        let is_allowed = |order: &Vec<usize>| {
            let keeps_steps = order.iter().filter(|dim| reduced.contains(dim)).is_sorted();
            keeps_steps || matches!(self, Self::Combiners(_))
        };
        let whole = generic.maps[..generic.inputs.len()].iter().filter(|map| map.is_permutation());
        whole.filter_map(AffineMap::as_projection).find(is_allowed).unwrap_or_else(|| (0..generic.loops()).collect())
    }

    /// For each result, what a step takes in, and a value that may be taken in any number of times.
    fn terms(&self, ir: &Ir) -> Vec<(Value, Attr)> {
        let of_combiner = |&(op, term): &(Op, Value)| (term, linalg::neutral_element(ir.name(op), ir.ty(term)));
        match self {
            Self::Combiners(combiners) => combiners.iter().map(of_combiner).collect(),
            Self::Selection(selection) => selection.offered.into_iter().zip(selection.starts.clone()).collect(),
        }
    }

    fn step(&self, b: &mut Builder, kept: &[Value], terms: &[Value]) -> Vec<Value> {
        match self {
            Self::Combiners(combiners) => {
                let combine =
                    |(result, &(op, _)): (usize, &(Op, Value))| b.binary(b.def(op), kept[result], terms[result]);
                combiners.iter().enumerate().map(combine).collect()
            }
            Self::Selection(selection) => selection.step(b, kept, terms),
        }
    }

    /// The result that a NaN overwrites. A tile then also keeps the value that its position belongs to.
    fn overwritten(&self) -> Option<usize> {
        match self {
            Self::Selection(selection) if selection.stops_at_nan => Some(selection.value),
            _ => None,
        }
    }
}

/// The tile of each loop, where 0 is all of it.
fn tiles_of(ir: &Ir, op: Op, generic: &Generic, sizes: &[Size], noted: &Attr) -> Result<Vec<i64>> {
    let reduced = generic.loops_of(IteratorKind::Reduction);
    let is_valid =
        |tiles: &Vec<i64>| tiles.len() == reduced.len() && tiles.iter().all(|tile| (0..=LARGEST_TILE).contains(tile));
    let Some(noted) = noted.to_ints().filter(is_valid) else {
        let message = format!("{SPLIT_ATTR} needs a size from 0 to 2^30 for each of {} reduction loops", reduced.len());
        return Err(ir.error(op, message).help("a size of 0 leaves its loop whole"));
    };
    let mut tiles = vec![0; sizes.len()];
    for (dim, tile) in reduced.into_iter().zip(noted) {
        tiles[dim] = if sizes[dim].as_constant().is_some_and(|size| size <= tile) { 0 } else { tile };
    }
    Ok(tiles)
}

fn split(b: &mut Builder, op: Op, noted: &Attr) -> Result<()> {
    let generic = Generic::of(b, op);
    let sizes = generic.loop_sizes(b, &mut Shapes::default());
    let tiles = tiles_of(b, op, &generic, &sizes, noted)?;
    if tiles.iter().all(|&tile| tile == 0) {
        return Ok(());
    }
    let stepping = generic.loops_of(IteratorKind::Reduction).into_iter().filter(|&dim| !sizes[dim].is(1));
    let keeps_order = stepping.map(|dim| tiles[dim]).skip_while(|&tile| tile == 1).skip(1).all(|tile| tile == 0);
    let Some(fold) = Fold::of(b, op).filter(|fold| keeps_order || matches!(fold, Fold::Combiners(_))) else {
        let error = b.error(op, "cannot be split into these tiles, since its result depends on the order of its steps");
        return Err(error.help(format!("remove {SPLIT_ATTR}")));
    };
    let order = fold.loop_order(&generic);
    let tiled = Tiled::new(b, &generic, &order, &sizes, &tiles);
    let (mut first, mut starts) = (Generic::new(tiled.iterators.clone()), Vec::new());
    for (term, neutral) in fold.terms(b) {
        let (terms, neutral) = (all_terms(b, op, term, &order, &sizes), b.constant(neutral));
        let padded = tensor::pad(b, terms, &vec![Size::default(); order.len()], &tiled.padding, neutral);
        first = first.input(flow::reshape(b, padded, &tiled.sizes), AffineMap::identity(tiled.sizes.len()));
        starts.push(neutral);
    }
    let (count, parts) = (starts.len(), first.loops_of(IteratorKind::Parallel));
    starts.extend(fold.overwritten().map(|result| starts[result]));
    for &start in &starts {
        let output = linalg::filled(b, start, &reordered(&tiled.sizes, &parts));
        first = first.output(output, AffineMap::projection(tiled.sizes.len(), parts.iter().copied()));
    }
    let partial = first.build(b, |b, args| {
        let mut next = fold.step(b, &args[count..2 * count], &args[..count]);
        if let Some(best) = fold.overwritten().map(|result| next[result]) {
            let is_nan = b.cmpf(FloatPredicate::Uno, best, best);
            next.push(b.select(is_nan, args[2 * count], best));
        }
        next
    });

    if tiled.padding.iter().any(|steps| !steps.is(0)) {
        b.set_attr(partial, linalg::PADDED_TILES_ATTR, Attr::Unit);
    }

    // The op itself, over the loops that count tiles.
    let loops = reordered(&tiled.origins, &parts);
    let mut second = Generic::new(reordered(&generic.iterators, &loops));
    for &part in b.results(partial) {
        second = second.input(part, AffineMap::identity(loops.len()));
    }
    for (&output, map) in generic.outputs.iter().zip(generic.output_maps()) {
        let dims = map.as_projection().expect("the op is regular");
        let kept = dims.into_iter().filter_map(|dim| loops.iter().position(|&own| own == dim));
        second = second.output(output, AffineMap::projection(loops.len(), kept));
    }
    let total = second.build(b, |b, args| {
        let mut kept = args[starts.len()..].to_vec();
        if let Some(result) = fold.overwritten() {
            let mut before_nan = args[..count].to_vec();
            before_nan[result] = args[count];
            kept = fold.step(b, &kept, &before_nan);
        }
        fold.step(b, &kept, &args[..count])
    });
    b.set_attr(total, linalg::PARTIAL_RESULTS_ATTR, Attr::Unit);
    let results = b.results(total).to_vec();
    b.replace_op(op, &results);
    Ok(())
}

/// The loops that reduce each tile.
#[derive(Default)]
struct Tiled {
    sizes: Vec<Size>,
    iterators: Vec<IteratorKind>,
    /// The op's loop that each comes from.
    origins: Vec<usize>,
    /// The steps that are added to each of the op's loops, in the order of the terms' axes.
    padding: Vec<Size>,
}

impl Tiled {
    fn new(b: &mut Builder, generic: &Generic, order: &[usize], sizes: &[Size], tiles: &[i64]) -> Self {
        let mut tiled = Self::default();
        for &dim in order {
            let (size, tile) = (sizes[dim].clone(), tiles[dim]);
            let loops = match tile {
                0 => vec![(size.clone(), generic.iterators[dim])],
                1 => vec![(size.clone(), IteratorKind::Parallel)],
                _ => {
                    let [rounded_up, divisor] =
                        [size.clone() + (tile - 1), tile.into()].map(|size| size.materialize(b));
                    let count = b.binary(&arith::DIVUI, rounded_up, divisor);
                    vec![
                        (Shapes::default().size(b, count), IteratorKind::Parallel),
                        (tile.into(), IteratorKind::Reduction),
                    ]
                }
            };
            tiled.padding.push(Size::product(loops.iter().map(|(size, _)| size)) - size);
            for (size, kind) in loops {
                tiled.sizes.push(size);
                tiled.iterators.push(kind);
                tiled.origins.push(dim);
            }
        }
        tiled
    }
}

/// The value that `term` has at each point of the op's loops, with those in `order`.
fn all_terms(b: &mut Builder, op: Op, term: Value, order: &[usize], sizes: &[Size]) -> Value {
    let (generic, ops) = (Generic::of(b, op), slice_within(b, op, &[term], &[]));
    let map = AffineMap::projection(order.len(), order.iter().copied());
    let (mut each, mut read) = (Generic::with_loops(order.len(), 0), Vec::new());
    for (input, &arg) in b.args(b.body(op))[..generic.inputs.len()].iter().enumerate() {
        if arg == term && generic.maps[input] == map {
            return generic.inputs[input];
        } else if arg == term
            || b.uses(arg).iter().any(|used| ops.iter().any(|&own| own == used.op || b.is_within(used.op, own)))
        {
            each = each.input(generic.inputs[input], generic.maps[input].clone());
            read.push(arg);
        }
    }
    let element = b.ty(term).clone();
    let output = tensor::empty(b, &reordered(sizes, order), element);
    each.output(output, map).value(b, |b, args| {
        let mut copies = Mapping::default();
        copies.insert_all(&read, &args[..read.len()]);
        ops.iter().for_each(|&inner| _ = b.clone_op(inner, &mut copies));
        copies.get(term)
    })
}
