//! Attention for one query at a time, as in decoding. Vectors run along a key, then across keys, then along a value.

use super::{Head, greater, weight};
use crate::emit::Emitter;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Type, Value};

pub(super) fn attend(e: &mut Emitter, head: &Head) -> Vec<Value> {
    let (lanes, weights) = ((e.target.vector_bytes / 4) as i64, e.scratch(&[head.block_keys], Type::F32));
    head.for_key_blocks(e, &mut |e, keys| {
        e.for_each(&head.queries, &[], &mut |e, query, _| {
            let (zeros, row) = (e.zero(&Type::vector([lanes], Type::F32)), std::slice::from_ref(&query));
            e.for_each(&keys.1, &[], &mut |e, key, _| {
                let wide = if head.depth % (4 * lanes) == 0 { 4 * lanes } else { lanes };
                let zeros = e.zero(&Type::vector([wide], Type::F32));
                let products = e.for_vectors(&head.depth.into(), wide, &[zeros], &mut |e, step, sum| {
                    let all = [head.query(e, &query, &step), head.key(e, &(&key + &keys.0), &step), sum[0]];
                    let all = e.unify(&all);
                    vec![e.multiply_add(all[0], all[1], all[2])]
                });
                let score = vector::reduction(&mut e.b, CombiningKind::Add, products[0]);
                e.store(score, &weights, &[key]);
                Vec::new()
            });
            let earlier = e.load(&head.maxima, row);
            let maxima = e.spread(earlier, lanes as usize);
            let maxima = e.for_vectors(&keys.1, lanes, &[maxima], &mut |e, key, maxima| {
                let score = e.load(&weights, std::slice::from_ref(&key));
                let logit = head.logit(e, &query, &(&key + &keys.0), score);
                e.store(logit, &weights, &[key]);
                vec![greater(e, logit, maxima[0])]
            });
            let maximum = vector::reduction(&mut e.b, CombiningKind::MaxNumF, maxima[0]);
            let totals = e.for_vectors(&keys.1, lanes, &[zeros], &mut |e, key, totals| {
                let logit = e.load(&weights, std::slice::from_ref(&key));
                let weight = weight(e, logit, maximum);
                e.store(weight, &weights, &[key]);
                let both = e.unify(&[totals[0], weight]);
                vec![e.b.apply(&arith::ADDF, &both)]
            });
            let (factor, total) = (weight(e, earlier, maximum), e.load(&head.totals, row));
            let added = vector::reduction(&mut e.b, CombiningKind::Add, totals[0]);
            let total = e.multiply_add(total, factor, added);
            e.store(maximum, &head.maxima, row);
            e.store(total, &head.totals, row);
            let weight = |e: &mut Emitter, _, key: &Size| e.load(&weights, std::slice::from_ref(key));
            let value = |e: &mut Emitter, key: &Size, column: &Size| head.value(e, &(key + &keys.0), column);
            head.add_values(e, keys, (&query, 1), &|_, _| factor, &weight, &value);
            Vec::new()
        });
    });
    Vec::new()
}
