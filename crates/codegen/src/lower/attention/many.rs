//! Attention for many queries. Each lane is a query, so the softmax needs no sum across lanes.

use super::{Head, Keys, Sum, greater, masked, weight};
use crate::emit::{Buffer, Emitter};
use crate::lower::parts::Parts;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Type, Value};

/// One vector of queries against one block of keys.
struct Tile<'t> {
    head: &'t Head<'t>,
    keys: &'t Keys,
    /// `[key, step]`.
    rows: &'t Buffer,
    /// `[vector of queries, step, lane]`.
    queries: &'t Buffer,
    /// `[key, lane]`: the scores, then the logits, then the weights.
    weights: &'t Buffer,
    /// What the sums of earlier blocks shrink by, for each lane.
    factors: &'t Buffer,
    number: Size,
}

pub(super) fn attend(e: &mut Emitter, head: &Head, parts: &Parts) {
    let lanes = head.tile_columns;
    let queries = e.scratch(&[head.most_queries / lanes, head.depth, lanes], Type::F32);
    let (weights, factors) = (e.scratch(&[head.block_keys, lanes], Type::F32), e.scratch(&[lanes], Type::F32));
    let vectors = e.ceil_div(&head.queries, lanes);
    // Lanes past the last query repeat it, which is quicker than masking a gather.
    e.for_each(&(vectors.clone() * lanes), &[], &mut |e, query, _| {
        let (source, number) = (e.min(&query, &(head.queries.clone() - 1)), e.div(&query, &lanes.into()));
        e.for_each_unrolled(&head.depth.into(), 8, &[], &mut |e, step, _| {
            let value = head.query(e, &source, &step);
            e.store(value, &queries, &[number.clone(), step, query.clone() - number.clone() * lanes]);
            Vec::new()
        })
    });
    let of_queries = masked::may_skip(&e.b, &head.attention).then(|| {
        let zero = e.zero(&Type::F32);
        masked::add_squares(e, head, &queries, &(vectors.clone() * (head.depth * lanes)), zero)
    });
    let (rows, values) =
        (e.scratch(&[head.block_keys, head.depth], Type::F32), e.scratch(&[head.block_keys, head.width], Type::F32));
    head.for_key_blocks(e, parts, &mut |e, keys| {
        // A head's rows lie far apart, and would crowd a few sets of the cache.
        e.for_each(&keys.1, &[], &mut |e, key, _| {
            e.for_vectors(&head.depth.into(), 4 * lanes, &[], &mut |e, step, _| {
                let element = head.key(e, &(&key + &keys.0), &step);
                e.store(element, &rows, &[key.clone(), step]);
                Vec::new()
            });
            e.for_vectors(&head.width.into(), 4 * lanes, &[], &mut |e, column, _| {
                let element = head.value(e, &(&key + &keys.0), &column);
                e.store(element, &values, &[key.clone(), column]);
                Vec::new()
            })
        });
        // No score exceeds the sum of all the squares. The values count so that it is finite only if they are.
        let bound = of_queries.map(|sum| {
            let sum = masked::add_squares(e, head, &rows, &(keys.1.clone() * head.depth), sum);
            masked::add_squares(e, head, &values, &(keys.1.clone() * head.width), sum)
        });
        e.for_each(&vectors, &[], &mut |e, number, _| {
            let first = number.clone() * lanes;
            let keys = &bound.map_or(keys.clone(), |bound| masked::needed_keys(e, head, &first, keys, bound));
            let tile =
                Tile { head, keys, rows: &rows, queries: &queries, weights: &weights, factors: &factors, number };
            e.for_row_tiles(&keys.1, head.tile_rows, keys.1.as_constant(), &mut |e, first, rows| {
                tile.score(e, first, rows)
            });
            tile.soften(e);
            let count = e.min(&lanes.into(), &(&head.queries - &first));
            let count = e.assume(count, 0, lanes);
            e.for_row_tiles(&count, head.tile_rows, count.as_constant(), &mut |e, lane, rows| {
                let sum = |row: i64| Sum {
                    memory: head.sums.clone(),
                    row: lane + &first + row,
                    factor: e.load(&factors, &[lane.clone() + row]),
                };
                let sums: Vec<Sum> = (0..rows).map(sum).collect();
                let mut value = None;
                head.add_values(e, keys, &sums, &mut |e, row, key, column| {
                    if row == 0 {
                        value = Some(e.load(&values, &[key.clone(), column.clone()]));
                    }
                    let weight = e.load(&weights, &[key.clone(), lane.clone() + row as i64]);
                    [weight, value.expect("the first row comes first")]
                });
            });
            Vec::new()
        });
    });
}

impl Tile<'_> {
    fn score(&self, e: &mut Emitter, first: &Size, rows: i64) {
        let (head, lanes) = (self.head, self.head.tile_columns as usize);
        let zeros = vec![e.zero(&Type::vector([lanes as i64], Type::F32)); rows as usize];
        let scores = e.for_each_unrolled(&head.depth.into(), 4, &zeros, &mut |e, step, sums| {
            let queries = e.load_run(self.queries, &self.queries.address(&[self.number.clone(), step.clone()]), lanes);
            let add = |(row, &sum): (i64, &Value)| {
                let key = e.load(self.rows, &[first.clone() + row, step.clone()]);
                let key = e.spread(key, lanes);
                e.multiply_add(key, queries, sum)
            };
            (0..).zip(sums).map(add).collect()
        });
        (0..).zip(scores).for_each(|(row, score): (i64, _)| {
            e.store_run(score, self.weights, &self.weights.address(&[first.clone() + row]))
        });
    }

    /// Turns the scores into weights, and brings the maxima and totals up to date.
    fn soften(&self, e: &mut Emitter) {
        let (head, lanes) = (self.head, self.head.tile_columns as usize);
        let (first, row_of) =
            (self.number.clone() * head.tile_columns, |key: &Size| self.weights.address(std::slice::from_ref(key)));
        let earlier = e.load_run(&head.maxima, &first, lanes);
        let maxima = e.with_lanes(lanes, None, |e, lane| {
            let query = head.query_in_lane(e, &first, lane);
            e.for_each(&self.keys.1, &[earlier], &mut |e, key, maxima| {
                let score = e.load_run(self.weights, &row_of(&key), lanes);
                let logit = head.logit(e, &query, &(&key + &self.keys.0), score);
                let logit = e.spread(logit, lanes);
                e.store_run(logit, self.weights, &row_of(&key));
                vec![greater(e, logit, maxima[0])]
            })[0]
        });
        let (factors, totals) = (weight(e, earlier, maxima), e.load_run(&head.totals, &first, lanes));
        let totals = e.b.binary(&arith::MULF, totals, factors);
        let totals = e.for_each(&self.keys.1, &[totals], &mut |e, key, totals| {
            let logit = e.load_run(self.weights, &row_of(&key), lanes);
            let weight = weight(e, logit, maxima);
            e.store_run(weight, self.weights, &row_of(&key));
            vec![e.b.binary(&arith::ADDF, totals[0], weight)]
        });
        e.store_run(maxima, &head.maxima, &first);
        e.store_run(totals[0], &head.totals, &first);
        e.store_run(factors, self.factors, &0.into());
    }
}
