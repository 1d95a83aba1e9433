//! Tiles for attention.

use super::balanced;
use tilery_dialects::linalg::Attention;
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::target::CpuTarget;
use tilery_ir::{Ir, Op};

/// A block's scores for one tile of queries stay in the first-level cache.
const BLOCK_KEYS: i64 = 132;
/// How many tiles of queries share each block of keys and values while it is in the cache.
const QUERY_TILES: i64 = 4;

pub(super) fn configure(ir: &Ir, shapes: &mut Shapes, target: &CpuTarget, op: Op) -> Option<Vec<Vec<i64>>> {
    let attention = Attention::of(ir, op)?;
    let (sizes, (rows, columns)) = (attention.output.generic.loop_sizes(ir, shapes), target.register_tile(4));
    let (queries, keys) = (attention.query_loop, attention.key_loop);
    let mut levels = vec![vec![0; sizes.len()]; 3];
    attention
        .output
        .result_loops()
        .into_iter()
        .filter(|&dim| dim != attention.value_loop)
        .for_each(|dim| levels[0][dim] = 1);
    let most = (QUERY_TILES * 16).max(columns);
    levels[0][queries] = sizes[queries].as_constant().map_or(most, |size| balanced(size, most, columns));
    levels[1][keys] = sizes[keys].as_constant().map_or(BLOCK_KEYS, |size| balanced(size, BLOCK_KEYS * 2, rows));
    (levels[2][queries], levels[2][keys]) = (columns, rows);
    Some(levels)
}
