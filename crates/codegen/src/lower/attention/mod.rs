//! Attention in one kernel, with a running softmax: a workgroup takes some queries of one head through the keys
//! block by block, and rescales what it has summed whenever a row's maximum grows. No matrix of scores exists.

mod few;
mod many;
mod masked;

use super::parts::Parts;
use super::scheme::{Grid, Scheme};
use super::tile::{self, Extent};
use super::{bad_config, tile_sizes};
use crate::constraints::check_levels;
use crate::emit::{Buffer, Emitter, Truth};
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate};
use tilery_dialects::linalg::{Attention, Contraction};
use tilery_dialects::math;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{Op, Result, Type, Value};

/// With fewer queries than this, vectors run along the head and the keys instead of across queries.
const FEWEST_IN_A_VECTOR: i64 = 4;

/// What the kernel's attributes say.
pub(super) struct Plan {
    op: Op,
    attention: Attention,
    scores: Contraction,
    sizes: Vec<Size>,
    /// The loops of the last contraction that tell heads apart, each with how many go together if queries are few.
    outer: Vec<(usize, i64)>,
    /// The fewest queries that are many.
    fewest: i64,
    /// How many queries a workgroup takes if they are many.
    share: i64,
    /// The lengths of a key and of a value.
    depth: i64,
    width: i64,
    block_keys: i64,
    tile_rows: i64,
    tile_columns: i64,
}

struct Head<'p> {
    plan: &'p Plan,
    /// This workgroup's place in the loops of the last contraction, with its first query.
    origin: Vec<Size>,
    queries: Size,
    most_queries: i64,
    /// For each query: its greatest logit so far, the sum of its weights, and its weighted sum of values.
    maxima: Buffer,
    totals: Buffer,
    sums: Buffer,
}

/// Some keys: the first, and how many.
type Keys = (Size, Size);

/// A row of weighted sums of values, and what it shrinks by before more are added.
struct Sum {
    memory: Buffer,
    row: Size,
    factor: Value,
}

/// For one of some sums, a key within its block and a column: the weight and the value.
type Term<'f> = &'f mut dyn FnMut(&mut Emitter, usize, &Size, &Size) -> [Value; 2];

/// The axes are the loops that tell heads apart, and the queries. Few queries go with groups of heads, and many with one.
impl Scheme for Plan {
    fn axes(&self) -> usize {
        self.outer.len() + 1
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        let groups =
            self.outer.iter().map(|&(dim, group)| self.sizes[dim].exact_div(&group.into()).expect("it divides"));
        let for_few: Vec<Size> = groups.collect();
        let mut for_many: Vec<Size> = self.outer.iter().map(|&(dim, _)| self.sizes[dim].clone()).collect();
        for_many.push(e.tile_count(self.all_queries(), self.share));
        match e.less(self.all_queries(), &self.fewest.into()) {
            Truth::Known(are_few) => vec![if are_few { for_few } else { for_many }.into()],
            Truth::AtRunTime(are_few) => {
                let always = e.b.constant(true);
                let are_many = e.b.binary(&arith::XORI, are_few, always);
                vec![
                    Grid { condition: Some(are_few), ..for_few.into() },
                    Grid { condition: Some(are_many), ..for_many.into() },
                ]
            }
        }
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        let share_of_queries = place.get(self.outer.len());
        let heads = |(&(_, group), position): (&(usize, i64), &Size)| {
            let most = if share_of_queries.is_some() { 1 } else { group };
            Extent { start: position.clone() * most, length: most.into(), most }
        };
        let mut tile: Vec<Extent> = self.outer.iter().zip(place).map(heads).collect();
        tile.push(match share_of_queries {
            Some(number) => Extent::numbered(e, self.all_queries(), self.share, number),
            None => Extent::new(e, (0.into(), self.all_queries().clone())).at_most(self.fewest - 1),
        });
        tile
    }

    fn has_parts(&self) -> bool {
        true
    }

    /// A part for each block of keys.
    fn build_parts(&self, e: &mut Emitter, _: &[Extent], stores: &[Op]) -> Vec<Op> {
        let mut blocks = Vec::new();
        self.build_key_loop(e, &mut |e, keys| {
            let extent = Extent::new(e, keys.clone());
            blocks.push(tile::build(e, &[extent], stores));
        });
        blocks
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], _: &[i64], parts: &Parts) -> Result<()> {
        let (queries, groups) = tile.split_last().expect("the queries are an axis");
        let are_few = queries.most < self.fewest && queries.length == *self.all_queries();
        let fits = |(extent, &(_, group)): (&Extent, &(usize, i64))| extent.length.is(if are_few { group } else { 1 });
        if !groups.iter().zip(&self.outer).all(fits) || (!are_few && queries.most > self.share) {
            return Err(bad_config(&e.b, self.op, "gives workgroups other heads or fewer queries than their tile has"));
        }
        let place: Vec<Size> = groups.iter().map(|extent| extent.start.clone()).collect();
        if are_few {
            let heads = self.group_at(e, &place);
            few::attend(e, &heads, parts);
            heads.iter().for_each(|head| head.finish(e, kernel));
        } else {
            let queries = (queries.start.clone(), queries.length.clone());
            let head = Head::new(e, self, &place, queries, self.share + self.tile_columns);
            many::attend(e, &head, parts);
            head.finish(e, kernel);
        }
        Ok(())
    }
}

impl Plan {
    pub fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let found = kernel.anchor(&e.b, &mut Shapes::default()).and_then(|op| Some((op, Attention::of(&e.b, op)?)));
        let Some((op, attention)) = found else {
            return Err(e.b.error(kernel.function, "names the pipeline for attention, but no attention drives it"));
        };
        let scores = Contraction::of(&e.b, attention.scores).expect("the scores are a contraction");
        let Attention { query_loop, key_loop, value_loop, .. } = attention;
        let sizes = e.loop_sizes(&attention.output.generic);
        let levels = tile_sizes(&e.b, op, 3, sizes.len())?;
        check_levels(&e.b, kernel, Pipeline::Attention, &levels)?;
        let (depth, width) =
            (e.loop_sizes(&scores.generic)[scores.k[0]].static_or_dynamic(), sizes[value_loop].static_or_dynamic());
        let (share, block_keys, tile_rows, tile_columns) =
            (levels[0][query_loop], levels[1][key_loop], levels[2][key_loop], levels[2][query_loop]);
        let outer = attention.output.result_loops().into_iter().filter(|dim| ![query_loop, value_loop].contains(dim));
        let outer: Vec<(usize, i64)> = outer.map(|dim| (dim, levels[2][dim].max(1))).collect();
        let together = outer.iter().fold(1i64, |count, &(_, group)| count.saturating_mul(group));
        // A group shares its loads, which pays until the queries fill a good part of a vector.
        let fewest = if together > 1 { (tile_columns / 4).clamp(FEWEST_IN_A_VECTOR, 16) } else { FEWEST_IN_A_VECTOR };
        Ok(Self {
            op,
            attention,
            scores,
            sizes,
            outer,
            fewest,
            share,
            depth,
            width,
            block_keys,
            tile_rows,
            tile_columns,
        })
    }

    fn all_queries(&self) -> &Size {
        &self.sizes[self.attention.query_loop]
    }

    fn keys(&self) -> &Size {
        &self.sizes[self.attention.key_loop]
    }

    fn build_key_loop(&self, e: &mut Emitter, body: &mut dyn FnMut(&mut Emitter, &Keys)) {
        let count = e.tile_count(self.keys(), self.block_keys);
        e.for_each(&count, &[], &mut |e, number, _| {
            let keys = e.tile(self.keys(), self.block_keys, &number);
            body(e, &keys);
            Vec::new()
        });
    }

    fn for_key_blocks(&self, e: &mut Emitter, parts: &Parts, body: &mut dyn FnMut(&mut Emitter, &Keys)) {
        if !parts.are_stated() {
            return self.build_key_loop(e, body);
        }
        parts.visit(e, &[self.block_keys], &mut |e, keys, _| body(e, &(keys[0].start.clone(), keys[0].length.clone())));
    }

    /// The heads of the group that starts at `place`, each with all of its few queries.
    fn group_at(&self, e: &mut Emitter, place: &[Size]) -> Vec<Head<'_>> {
        let members = self.outer.iter().zip(place).fold(vec![Vec::new()], |members, (&(_, group), position)| {
            let with = |start: Vec<Size>| (0..group).map(move |n| [&start[..], &[position.clone() + n]].concat());
            members.into_iter().flat_map(with).collect()
        });
        let queries = (Size::default(), self.all_queries().clone());
        members.iter().map(|member| Head::new(e, self, member, queries.clone(), self.fewest)).collect()
    }
}

impl std::ops::Deref for Head<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan
    }
}

impl<'p> Head<'p> {
    /// The head at `place` with some queries, given as the first and their count, and nothing summed yet.
    fn new(e: &mut Emitter, plan: &'p Plan, place: &[Size], (first, queries): (Size, Size), most_queries: i64) -> Self {
        let mut origin = vec![Size::default(); plan.sizes.len()];
        plan.outer.iter().zip(place).for_each(|(&(dim, _), position)| origin[dim] = position.clone());
        origin[plan.attention.query_loop] = first;
        let [maxima, totals] = [(); 2].map(|()| e.scratch(&[most_queries], Type::F32));
        let (sums, zero) = (e.scratch(&[most_queries, plan.width], Type::F32), e.zero(&Type::F32));
        // The maximum starts finite, so that a row of minus infinities gets weights of zero, not NaN.
        let lowest = e.b.number(f64::from(f32::MIN), &Type::F32);
        e.for_each(&most_queries.into(), &[], &mut |e, query, _| {
            e.store(lowest, &maxima, std::slice::from_ref(&query));
            e.store(zero, &totals, std::slice::from_ref(&query));
            Vec::new()
        });
        e.for_vectors(&(queries.clone() * plan.width), plan.tile_columns, &[], &mut |e, place, _| {
            e.store(zero, &sums, &[0.into(), place]);
            Vec::new()
        });
        Self { plan, origin, queries, most_queries, maxima, totals, sums }
    }

    /// The query in a lane of the vector that starts at `first`. Lanes past the last query repeat it.
    fn query_in_lane(&self, e: &mut Emitter, first: &Size, lane: Size) -> Size {
        let is_ragged = self.queries.exact_div(&self.tile_columns.into()).is_none();
        if is_ragged { e.min(&(lane + first), &(self.queries.clone() - 1)) } else { lane + first }
    }

    /// The last contraction's loops. `query` counts within the workgroup.
    fn loops(&self, query: &Size, key: &Size, column: &Size) -> Vec<Size> {
        let (mut loops, Attention { query_loop, key_loop, value_loop, .. }) = (self.origin.clone(), &self.attention);
        (loops[*query_loop], loops[*key_loop], loops[*value_loop]) =
            (query + &self.origin[*query_loop], key.clone(), column.clone());
        loops
    }

    fn logit_indices(&self, e: &mut Emitter, query: &Size, key: &Size) -> Vec<Size> {
        e.apply_map(&self.attention.logits_map, &self.loops(query, key, &0.into()))
    }

    /// A tensor that the scores multiply, and the indices in it.
    fn factor_place(&self, e: &mut Emitter, side: usize, query: &Size, key: &Size, step: &Size) -> (Value, Vec<Size>) {
        let mut indices = self.logit_indices(e, query, key);
        for &(op, operand) in &self.attention.path {
            indices = e.trace_back(op, operand, &indices);
        }
        let (generic, mut loops) = (&self.scores.generic, vec![step.clone(); self.scores.generic.loops()]);
        self.scores.result_loops().into_iter().zip(indices).for_each(|(dim, index)| loops[dim] = index);
        (generic.inputs[side], e.apply_map(&generic.maps[side], &loops))
    }

    fn key_place(&self, e: &mut Emitter, key: &Size, step: &Size) -> (Value, Vec<Size>) {
        self.factor_place(e, 1 - self.attention.queries, &0.into(), key, step)
    }

    fn value_place(&self, e: &mut Emitter, key: &Size, column: &Size) -> (Value, Vec<Size>) {
        let (generic, side) = (&self.attention.output.generic, self.attention.values);
        (generic.inputs[side], e.apply_map(&generic.maps[side], &self.loops(&0.into(), key, column)))
    }

    fn query(&self, e: &mut Emitter, query: &Size, step: &Size) -> Value {
        let (tensor, indices) = self.factor_place(e, self.attention.queries, query, &0.into(), step);
        widened(e, tensor, &indices)
    }

    fn key(&self, e: &mut Emitter, key: &Size, step: &Size) -> Value {
        let (tensor, indices) = self.key_place(e, key, step);
        widened(e, tensor, &indices)
    }

    fn value(&self, e: &mut Emitter, key: &Size, column: &Size) -> Value {
        let (tensor, indices) = self.value_place(e, key, column);
        widened(e, tensor, &indices)
    }

    /// A score after its scale, its mask and whatever else comes before the softmax.
    fn logit(&self, e: &mut Emitter, query: &Size, key: &Size, score: Value) -> Value {
        let (indices, scores) = (self.logit_indices(e, query, key), e.b.result(self.attention.scores));
        let logit = e.element_given(self.attention.logits, &indices, scores, score);
        e.b.cast(&arith::EXTF, logit, &Type::F32)
    }

    /// Shrinks each of `sums` by its factor, and adds the weighted value of each key.
    fn add_values(&self, e: &mut Emitter, keys: &Keys, sums: &[Sum], term: Term) {
        // Fewer rows leave registers for more columns.
        let width = match sums.len() as i64 {
            1 => 4 * self.tile_columns,
            rows if rows > self.tile_rows => (self.tile_columns / 2).max(1),
            _ => self.tile_columns,
        };
        e.for_vectors(&self.width.into(), width, &[], &mut |e, column, _| {
            let place = |sum: &Sum| [sum.row.clone(), column.clone()];
            let rescaled = |sum: &Sum| {
                let both = [e.load(&sum.memory, &place(sum)), sum.factor];
                let both = e.unify(&both);
                e.b.apply(&arith::MULF, &both)
            };
            let totals: Vec<Value> = sums.iter().map(rescaled).collect();
            let totals = e.for_each_unrolled(&keys.1, 4, &totals, &mut |e, key, totals| {
                let add = |(row, &total): (usize, &Value)| {
                    let [weight, value] = term(e, row, &key, &column);
                    let all = e.unify(&[weight, value, total]);
                    e.multiply_add(all[0], all[1], all[2])
                };
                totals.iter().enumerate().map(add).collect()
            });
            sums.iter().zip(totals).for_each(|(sum, total)| e.store(total, &sum.memory, &place(sum)));
            Vec::new()
        });
    }

    fn finish(&self, e: &mut Emitter, kernel: &Kernel) {
        let (zero, one) = (e.zero(&Type::F32), e.b.number(1.0, &Type::F32));
        let has_keys = e.less(&0.into(), self.keys());
        e.for_each(&self.queries, &[], &mut |e, query, _| {
            let total = e.load(&self.totals, std::slice::from_ref(&query));
            let is_kept = match has_keys {
                _ if self.attention.zeroes_nan => Some(e.b.cmpf(FloatPredicate::Ogt, total, zero)),
                Truth::AtRunTime(has_keys) => Some(has_keys),
                Truth::Known(has_keys) => (!has_keys).then(|| e.b.int(0, &Type::I1)),
            };
            let reciprocal = e.b.binary(&arith::DIVF, one, total);
            e.for_vectors(&self.width.into(), self.tile_columns, &[], &mut |e, column, _| {
                let all = [e.load(&self.sums, &[query.clone(), column.clone()]), reciprocal, zero];
                let all = e.unify(&all);
                let mut mean = e.b.binary(&arith::MULF, all[0], all[1]);
                if let Some(is_kept) = is_kept {
                    let all = e.unify(&[is_kept, mean, all[2]]);
                    mean = e.b.select(all[0], all[1], all[2]);
                }
                let indices =
                    e.apply_map(&self.attention.output.generic.maps[2], &self.loops(&query, &0.into(), &column));
                e.finish_element(kernel, self.op, &indices, mean);
                Vec::new()
            })
        });
    }
}

fn widened(e: &mut Emitter, tensor: Value, indices: &[Size]) -> Value {
    let element = e.element(tensor, indices);
    e.b.cast(&arith::EXTF, element, &Type::F32)
}

/// The greater, passing over a NaN in `new`: its weight will be NaN all the same.
fn greater(e: &mut Emitter, new: Value, so_far: Value) -> Value {
    let both = e.unify(&[new, so_far]);
    let is_greater = e.b.cmpf(FloatPredicate::Ogt, both[0], both[1]);
    e.b.select(is_greater, both[0], both[1])
}

/// `exp(logit - maximum)`.
fn weight(e: &mut Emitter, logit: Value, maximum: Value) -> Value {
    let both = e.unify(&[logit, maximum]);
    let difference = e.b.apply(&arith::SUBF, &both);
    e.b.unary(&math::EXP, difference)
}
