//! Attention for one query at a time, as in decoding. Vectors run along a key, then across keys, then along a value.
//! The heads of a group go together, so the keys and values that they share are read once.

use super::{Head, Keys, Sum, greater, weight};
use crate::emit::{Buffer, Emitter};
use crate::lower::parts::Parts;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::memref;
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Type, Value};

const LINE_BYTES: i64 = 64;
/// The `locality` of a prefetch into the second-level cache.
const SECOND_LEVEL: i32 = 2;

pub(super) fn attend(e: &mut Emitter, heads: &[Head], parts: &Parts) {
    let first = &heads[0];
    let weights: Vec<Buffer> = heads.iter().map(|_| e.scratch(&[first.block_keys], Type::F32)).collect();
    first.for_key_blocks(e, parts, &mut |e, keys| {
        e.for_each(&first.queries, &[], &mut |e, query, _| {
            score(e, heads, &weights, &query, keys);
            let sum = |(head, weights): (&Head, &Buffer)| Sum {
                memory: head.sums.clone(),
                row: query.clone(),
                factor: soften(e, head, weights, &query, keys),
            };
            let sums: Vec<Sum> = heads.iter().zip(&weights).map(sum).collect();
            let mut term = |e: &mut Emitter, member: usize, key: &Size, column: &Size| {
                if member == 0 {
                    let next = key + &keys.0 + first.block_keys;
                    fetch_row(e, first.depth, |e, step| first.key_place(e, &next, step));
                }
                [e.load(&weights[member], std::slice::from_ref(key)), heads[member].value(e, &(key + &keys.0), column)]
            };
            first.add_values(e, keys, &sums, &mut term);
            Vec::new()
        });
    });
}

fn lanes(e: &Emitter) -> i64 {
    (e.target.vector_bytes / 4) as i64
}

fn score(e: &mut Emitter, heads: &[Head], scores: &[Buffer], query: &Size, keys: &Keys) {
    let first = &heads[0];
    let wide = if first.depth % (4 * lanes(e)) == 0 && heads.len() * 8 <= e.target.vector_registers { 4 } else { 1 };
    let wide = wide * lanes(e);
    e.for_each(&keys.1, &[], &mut |e, number, _| {
        let key = &number + &keys.0;
        fetch_row(e, first.width, |e, column| first.value_place(e, &key, column));
        let zeros = vec![e.zero(&Type::vector([wide], Type::F32)); heads.len()];
        let products = e.for_vectors(&first.depth.into(), wide, &zeros, &mut |e, step, sums| {
            let add = |(head, &sum): (&Head, &Value)| {
                let all = [head.query(e, query, &step), head.key(e, &key, &step), sum];
                let all = e.unify(&all);
                e.multiply_add(all[0], all[1], all[2])
            };
            heads.iter().zip(sums).map(add).collect()
        });
        for (products, scores) in products.into_iter().zip(scores) {
            let score = vector::reduction(&mut e.b, CombiningKind::Add, products);
            e.store(score, scores, std::slice::from_ref(&number));
        }
        Vec::new()
    });
}

/// Turns scores into weights, and returns what the sums of earlier blocks shrink by.
fn soften(e: &mut Emitter, head: &Head, weights: &Buffer, query: &Size, keys: &Keys) -> Value {
    let (lanes, row) = (lanes(e), std::slice::from_ref(query));
    let (zeros, earlier) = (e.zero(&Type::vector([lanes], Type::F32)), e.load(&head.maxima, row));
    let maxima = e.spread(earlier, lanes as usize);
    let maxima = e.for_vectors(&keys.1, lanes, &[maxima], &mut |e, key, maxima| {
        let score = e.load(weights, std::slice::from_ref(&key));
        let logit = head.logit(e, query, &(&key + &keys.0), score);
        e.store(logit, weights, &[key]);
        vec![greater(e, logit, maxima[0])]
    });
    let maximum = vector::reduction(&mut e.b, CombiningKind::MaxNumF, maxima[0]);
    let totals = e.for_vectors(&keys.1, lanes, &[zeros], &mut |e, key, totals| {
        let logit = e.load(weights, std::slice::from_ref(&key));
        let weight = weight(e, logit, maximum);
        e.store(weight, weights, &[key]);
        let both = e.unify(&[totals[0], weight]);
        vec![e.b.apply(&arith::ADDF, &both)]
    });
    let (factor, total) = (weight(e, earlier, maximum), e.load(&head.totals, row));
    let added = vector::reduction(&mut e.b, CombiningKind::Add, totals[0]);
    let total = e.multiply_add(total, factor, added);
    e.store(maximum, &head.maxima, row);
    e.store(total, &head.totals, row);
    factor
}

/// Prefetches a key or a value, if it lies densely in memory. A cache comes from main memory, and the loop over one
/// block's keys fetches its values while that over its values fetches the next keys, so that memory is never idle.
fn fetch_row(e: &mut Emitter, length: i64, place: impl Fn(&mut Emitter, &Size) -> (Value, Vec<Size>)) -> Option<()> {
    let [start, second] = [0, 1].map(|position| {
        let (tensor, indices) = place(e, &position.into());
        e.locate(tensor, &indices)
    });
    let ((buffer, start), (_, second)) = (start?, second?);
    (second - &start).is(1).then_some(())?;
    for offset in (0..length).step_by(LINE_BYTES as usize / buffer.element.storage_bytes()?) {
        let address = e.index(&(start.clone() + offset));
        memref::prefetch(&mut e.b, buffer.memory, address, SECOND_LEVEL);
    }
    Some(())
}
