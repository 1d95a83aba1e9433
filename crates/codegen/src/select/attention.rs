//! Tiles for attention.

use super::{balanced, ceil_div};
use crate::emit::gcd;
use tilery_dialects::access::reshape_groups;
use tilery_dialects::flow;
use tilery_dialects::linalg::{Attention, Generic, View};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::target::Target;
use tilery_ir::{AffineAtom, AffineMap, AffineOperator, Ir, Op, Value};

/// A block's scores for one tile of queries stay in the first-level cache.
const BLOCK_KEYS: i64 = 264;
/// How many queries share one copy of each block of keys and values.
const WORKGROUP_QUERIES: i64 = 192;
/// With fewer heads than this, workgroups are smaller so that there are enough of them.
const MANY_HEADS: i64 = 6;
/// Of the heads that share keys and values, at most so many keep their sums in registers together.
const LARGEST_GROUP: i64 = 8;

pub(super) fn configure(ir: &Ir, shapes: &mut Shapes, target: &Target, op: Op) -> Option<Vec<Vec<i64>>> {
    let attention = Attention::of(ir, op)?;
    let (sizes, (rows, columns)) = (attention.output.generic.loop_sizes(ir, shapes), target.register_tile(4));
    let (queries, keys) = (attention.query_loop, attention.key_loop);
    // Whole tiles of queries are computed, so narrower ones pay if they leave out a tenth of the work.
    let narrower_pays = |size: i64| {
        let computed = |width: i64| ceil_div(size, width) * width;
        size > columns && columns >= target.vector_bytes as i64 && computed(columns / 2) <= computed(columns) / 10 * 9
    };
    let is_narrow = sizes[queries].as_constant().is_some_and(narrower_pays);
    let (rows, columns) = if is_narrow { (rows + 2, columns / 2) } else { (rows, columns) };
    let mut levels = vec![vec![0; sizes.len()]; 3];
    attention
        .output
        .result_loops()
        .into_iter()
        .filter(|&dim| dim != attention.value_loop)
        .for_each(|dim| levels[0][dim] = 1);
    let heads = (0..sizes.len()).filter(|&dim| levels[0][dim] == 1 && dim != queries);
    let heads = heads.fold(1i64, |heads, dim| heads.saturating_mul(sizes[dim].as_constant().unwrap_or(1)));
    let most = (if heads < MANY_HEADS { WORKGROUP_QUERIES / 3 } else { WORKGROUP_QUERIES }).max(columns);
    levels[0][queries] = sizes[queries].as_constant().map_or(most, |size| balanced(size, most, columns));
    levels[1][keys] = sizes[keys].as_constant().map_or(BLOCK_KEYS, |size| balanced(size, BLOCK_KEYS, rows));
    (levels[2][queries], levels[2][keys]) = (columns, rows);
    let Generic { inputs, maps, .. } = &attention.output.generic;
    for dim in (0..sizes.len()).filter(|&dim| levels[0][dim] == 1 && dim != queries).collect::<Vec<_>>() {
        let Some(size) = sizes[dim].as_constant().filter(|&size| size > 1) else { continue };
        let sharing = repeats_along_loop(ir, shapes, inputs[attention.values], &maps[attention.values], dim, size);
        // Two threads that read the same rows are quicker than one.
        let fits = |group: &i64| sharing % group == 0 && *group < heads;
        if let Some(group) = (2..=LARGEST_GROUP).rev().find(fits) {
            levels[2][dim] = group;
            break;
        }
    }
    Some(levels)
}

/// For how many steps in a row of the loop `dim`, which has `size` steps, `map` reads the same elements of `tensor`.
fn repeats_along_loop(ir: &Ir, shapes: &mut Shapes, tensor: Value, map: &AffineMap, dim: usize, size: i64) -> i64 {
    let readers = map.results.iter().enumerate().filter(|(_, expr)| expr.uses_dim(dim));
    readers.fold(size, |common, (axis, expr)| {
        let repeats = match expr.terms() {
            _ if expr.as_dim().is_some() => repeats_along_axis(ir, shapes, tensor, axis),
            [(AffineAtom::Binary(AffineOperator::FloorDiv, sides), _)] if sides[0].as_dim().is_some() => {
                sides[1].as_constant().unwrap_or(1)
            }
            _ => 1,
        };
        gcd(common, repeats)
    })
}

/// How many neighbours along `axis` are the same element of memory, as grouped-query heads are.
fn repeats_along_axis(ir: &Ir, shapes: &mut Shapes, tensor: Value, axis: usize) -> i64 {
    let (Some(op), size @ 1..) = (ir.producer(tensor), ir.ty(tensor).shape()[axis]) else { return 1 };
    if let Some(View { source, map }) = View::of(ir, op) {
        return repeats_along_loop(ir, shapes, source, &map, axis, size);
    } else if !ir.is(op, &flow::TENSOR_RESHAPE) {
        return 1;
    }
    let source = ir.operand(op, 0);
    let (from, to) = (shapes.dims(ir, source), shapes.dims(ir, tensor));
    let innermost = reshape_groups(&from, &to).into_iter().find_map(|(old, new)| {
        let is_innermost = new.rev().find(|&other| !to[other].is(1)) == Some(axis);
        old.rev().find(|&other| is_innermost && !from[other].is(1))
    });
    innermost.map_or(1, |inner| gcd(size, repeats_along_axis(ir, shapes, source, inner)))
}
