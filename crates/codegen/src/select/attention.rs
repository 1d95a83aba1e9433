//! Tiles for attention.

use super::balanced;
use tilery_dialects::linalg::Attention;
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::target::CpuTarget;
use tilery_ir::{Ir, Op};

/// A block's scores for one tile of queries stay in the first-level cache.
const BLOCK_KEYS: i64 = 264;
/// How many queries share one copy of each block of keys and values.
const WORKGROUP_QUERIES: i64 = 192;
/// With fewer heads than this, workgroups are smaller so that there are enough of them.
const MANY_HEADS: i64 = 6;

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
    let heads = (0..sizes.len()).filter(|&dim| levels[0][dim] == 1 && dim != queries);
    let heads = heads.fold(1i64, |heads, dim| heads.saturating_mul(sizes[dim].as_constant().unwrap_or(1)));
    let most = (if heads < MANY_HEADS { WORKGROUP_QUERIES / 3 } else { WORKGROUP_QUERIES }).max(columns);
    levels[0][queries] = sizes[queries].as_constant().map_or(most, |size| balanced(size, most, columns));
    levels[1][keys] = sizes[keys].as_constant().map_or(BLOCK_KEYS, |size| balanced(size, BLOCK_KEYS, rows));
    (levels[2][queries], levels[2][keys]) = (columns, rows);
    Some(levels)
}
