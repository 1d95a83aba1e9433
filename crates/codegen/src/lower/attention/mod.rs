//! Attention in one kernel, with a running softmax: a workgroup takes some queries of one head through the keys
//! block by block, and rescales what it has summed whenever a row's maximum grows. No matrix of scores exists.

mod few;
mod many;

use super::{bad_config, tile_sizes};
use crate::emit::{Buffer, Emitter, Truth};
use crate::kernel::Kernel;
use tilery_dialects::arith::{self, ArithBuilder, FloatPredicate};
use tilery_dialects::linalg::{Attention, Contraction};
use tilery_dialects::math;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{Op, Result, Type, Value};

/// With fewer queries than this, vectors run along the head and the keys instead of across queries.
const FEWEST_IN_A_VECTOR: i64 = 4;
const MOST_LOCAL_ELEMENTS: i64 = 1 << 20;
const LARGEST_REGISTER_TILE: i64 = 2048;

struct Head {
    op: Op,
    attention: Attention,
    scores: Contraction,
    /// This workgroup's place in the loops of the last contraction, with its first query.
    origin: Vec<Size>,
    queries: Size,
    keys: Size,
    /// The lengths of a key and of a value.
    depth: i64,
    width: i64,
    most_queries: i64,
    block_keys: i64,
    tile_rows: i64,
    tile_columns: i64,
    /// For each query: its greatest logit so far, the sum of its weights, and its weighted sum of values.
    maxima: Buffer,
    totals: Buffer,
    sums: Buffer,
}

/// Some keys: the first, and how many.
type Keys = (Size, Size);

pub(super) fn lower(e: &mut Emitter, kernel: &Kernel) -> Result<()> {
    let head = Head::of(e, kernel)?;
    let zero = e.zero(&Type::F32);
    // The maximum starts finite, so that a row of minus infinities gets weights of zero, not NaN.
    let lowest = e.b.number(f64::from(f32::MIN), &Type::F32);
    e.for_each(&head.most_queries.into(), &[], &mut |e, query, _| {
        e.store(lowest, &head.maxima, std::slice::from_ref(&query));
        e.store(zero, &head.totals, std::slice::from_ref(&query));
        Vec::new()
    });
    e.for_vectors(&(head.queries.clone() * head.width), head.tile_columns, &[], &mut |e, place, _| {
        e.store(zero, &head.sums, &[0.into(), place]);
        Vec::new()
    });
    let all = e.loop_sizes(&head.attention.output.generic).remove(head.attention.query_loop);
    match e.less(&all, &FEWEST_IN_A_VECTOR.into()) {
        Truth::Known(true) => _ = few::attend(e, &head),
        Truth::Known(false) => _ = many::attend(e, &head),
        Truth::AtRunTime(are_few) => {
            _ = e.branch(are_few, true, &mut |e| few::attend(e, &head), &mut |e| many::attend(e, &head))
        }
    }
    head.finish(e, kernel);
    Ok(())
}

impl Head {
    fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let found = kernel.anchor(&e.b, &mut Shapes::default()).and_then(|op| Some((op, Attention::of(&e.b, op)?)));
        let Some((op, attention)) = found else {
            return Err(e.b.error(kernel.function, "names the pipeline for attention, but no attention drives it"));
        };
        let scores = Contraction::of(&e.b, attention.scores).expect("the scores are a contraction");
        let Attention { query_loop, key_loop, value_loop, .. } = attention;
        let sizes = e.loop_sizes(&attention.output.generic);
        let levels = tile_sizes(&e.b, op, 3, sizes.len())?;
        let (depth, width) =
            (e.loop_sizes(&scores.generic)[scores.k[0]].static_or_dynamic(), sizes[value_loop].static_or_dynamic());
        let (share, block_keys, tile_rows, tile_columns) =
            (levels[0][query_loop], levels[1][key_loop], levels[2][key_loop], levels[2][query_loop]);
        let most_queries = share + tile_columns;
        let local = most_queries
            .saturating_mul(depth + width)
            .saturating_add(block_keys.saturating_mul(tile_columns + depth + width));
        if [share, block_keys, tile_rows, tile_columns].contains(&0)
            || local > MOST_LOCAL_ELEMENTS
            || tile_rows.saturating_mul(tile_columns) > LARGEST_REGISTER_TILE
        {
            return Err(bad_config(
                &e.b,
                op,
                "needs sizes for queries and keys that are not 0 and that fit local memory and registers",
            ));
        }

        let outer: Vec<usize> =
            attention.output.result_loops().into_iter().filter(|dim| ![query_loop, value_loop].contains(dim)).collect();
        let mut counts: Vec<Size> = outer.iter().map(|&dim| sizes[dim].clone()).collect();
        counts.push(e.tile_count(&sizes[query_loop], share));
        let (place, mut origin) = (e.distribute(&counts), vec![Size::default(); sizes.len()]);
        outer.iter().zip(&place).for_each(|(&dim, position)| origin[dim] = position.clone());
        let queries;
        (origin[query_loop], queries) = e.tile(&sizes[query_loop], share, &place[outer.len()]);
        let [maxima, totals] = [(); 2].map(|()| e.scratch(&[most_queries], Type::F32));
        let (sums, keys) = (e.scratch(&[most_queries, width], Type::F32), sizes[key_loop].clone());
        Ok(Self {
            op,
            attention,
            scores,
            origin,
            queries,
            keys,
            depth,
            width,
            most_queries,
            block_keys,
            tile_rows,
            tile_columns,
            maxima,
            totals,
            sums,
        })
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

    fn factor_of_score(&self, e: &mut Emitter, side: usize, query: &Size, key: &Size, step: &Size) -> Value {
        let mut indices = self.logit_indices(e, query, key);
        for &(op, operand) in &self.attention.path {
            indices = e.trace_back(op, operand, &indices);
        }
        let (generic, mut loops) = (&self.scores.generic, vec![step.clone(); self.scores.generic.loops()]);
        self.scores.result_loops().into_iter().zip(indices).for_each(|(dim, index)| loops[dim] = index);
        e.mapped_element(generic.inputs[side], &generic.maps[side], &loops)
    }

    fn query(&self, e: &mut Emitter, query: &Size, step: &Size) -> Value {
        self.factor_of_score(e, self.attention.queries, query, &0.into(), step)
    }

    fn key(&self, e: &mut Emitter, key: &Size, step: &Size) -> Value {
        self.factor_of_score(e, 1 - self.attention.queries, &0.into(), key, step)
    }

    fn value(&self, e: &mut Emitter, key: &Size, column: &Size) -> Value {
        let (generic, side) = (&self.attention.output.generic, self.attention.values);
        e.mapped_element(generic.inputs[side], &generic.maps[side], &self.loops(&0.into(), key, column))
    }

    /// A score after its scale, its mask and whatever else comes before the softmax.
    fn logit(&self, e: &mut Emitter, query: &Size, key: &Size, score: Value) -> Value {
        let (indices, scores) = (self.logit_indices(e, query, key), e.b.result(self.attention.scores));
        let logit = e.element_given(self.attention.logits, &indices, scores, score);
        e.b.cast(&arith::EXTF, logit, &Type::F32)
    }

    fn for_key_blocks(&self, e: &mut Emitter, body: &mut dyn FnMut(&mut Emitter, &Keys)) {
        let count = e.tile_count(&self.keys, self.block_keys);
        e.for_each(&count, &[], &mut |e, number, _| {
            let keys = e.tile(&self.keys, self.block_keys, &number);
            body(e, &keys);
            Vec::new()
        });
    }

    /// Multiplies the sums of `rows` queries from `first` on by `factor`, and adds `weight` times each value.
    fn add_values(
        &self,
        e: &mut Emitter,
        keys: &Keys,
        (first, rows): (&Size, i64),
        factor: &dyn Fn(&mut Emitter, i64) -> Value,
        weight: &dyn Fn(&mut Emitter, i64, &Size) -> Value,
        value: &dyn Fn(&mut Emitter, &Size, &Size) -> Value,
    ) {
        // Fewer rows leave registers for more columns.
        let width = self.tile_columns * if rows == 1 { 4 } else { 1 };
        e.for_vectors(&self.width.into(), width, &[], &mut |e, column, _| {
            let place = |row: i64| [first.clone() + row, column.clone()];
            let rescaled = |row: i64| {
                let both = [e.load(&self.sums, &place(row)), factor(e, row)];
                let both = e.unify(&both);
                e.b.apply(&arith::MULF, &both)
            };
            let sums: Vec<Value> = (0..rows).map(rescaled).collect();
            let sums = e.for_each_unrolled(&keys.1, 4, &sums, &mut |e, key, sums| {
                let value = value(e, &key, &column);
                let add = |(row, &sum): (i64, &Value)| {
                    let all = [weight(e, row, &key), value, sum];
                    let all = e.unify(&all);
                    e.multiply_add(all[0], all[1], all[2])
                };
                (0..).zip(sums).map(add).collect()
            });
            (0..).zip(sums).for_each(|(row, sum)| e.store(sum, &self.sums, &place(row)));
            Vec::new()
        });
    }

    fn finish(&self, e: &mut Emitter, kernel: &Kernel) {
        let (zero, one) = (e.zero(&Type::F32), e.b.number(1.0, &Type::F32));
        let has_keys = e.less(&0.into(), &self.keys);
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
