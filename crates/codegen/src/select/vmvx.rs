//! Blocks for the products that VMVX's microkernels do. Their tiles are left at 0, for the runtime to choose.

use super::{ASSUMED_SIZE, balanced, ceil_div};
use crate::kernel::Kernel;
use crate::lower::contraction::factor_type;
use crate::pipeline::Pipeline;
use crate::vmvx::is_asked_for;
use tilery_dialects::iree_codegen::{TRANSLATION_INFO, VMVX_PIPELINE, lowering_config, with_cpu_pipeline};
use tilery_dialects::linalg::{Attention, Contraction};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_ir::{Attrs, Ir, Op};

/// Large enough that packing takes less time than multiplying, and small enough for the second-level cache.
const WORKGROUP_ROWS: i64 = 96;
const WORKGROUP_COLUMNS: i64 = 128;
const BLOCK_DEPTH: i64 = 128;
/// The rows and the columns of the tiles that runtimes choose divide these.
const ROW_UNIT: i64 = 48;
const COLUMN_UNIT: i64 = 16;
const WANTED_WORKGROUPS: i64 = 8;
/// For each item of a batch. Fewer would not repay the calls.
const FEWEST_MULTIPLICATIONS: i64 = 512;

/// Configures a kernel that states no sizes, if it is driven by a product that the microkernels should do.
pub(super) fn select(ir: &mut Ir, target: &Target, kernel: &Kernel) -> bool {
    let (shapes, stated) = (&mut Shapes::default(), ir.attr(kernel.function, "translation_info").cloned());
    let is_asked = is_asked_for(ir, kernel.function);
    let is_open =
        (stated.is_none() || is_asked) && kernel.ops.iter().all(|&op| ir.attr(op, "lowering_config").is_none());
    let anchor = (is_open && target.has_vmvx_microkernels()).then(|| kernel.anchor(ir, shapes)).flatten();
    let anchor = anchor.filter(|&op| Attention::of(ir, op).is_none() && (is_asked || repays(ir, shapes, op)));
    let Some((op, levels)) = anchor.and_then(|op| Some((op, configure(ir, shapes, op)?))) else { return false };
    let bare = || TRANSLATION_INFO.attr(Attrs::default().with("pipeline", VMVX_PIPELINE.attr(Attrs::default())));
    let info = with_cpu_pipeline(Some(&stated.unwrap_or_else(bare)), Pipeline::Contraction.name());
    ir.set_attr(kernel.function, "translation_info", info);
    ir.set_attr(op, "lowering_config", lowering_config(&levels));
    true
}

/// `None` if the microkernels cannot do the op.
fn configure(ir: &Ir, shapes: &mut Shapes, op: Op) -> Option<Vec<Vec<i64>>> {
    let contraction = Contraction::of(ir, op).filter(|_| factor_type(ir, op).is_some())?;
    let (tiling, sizes) = (contraction.tiling()?, contraction.generic.loop_sizes(ir, shapes));
    let (m, n) = (assumed(&sizes, &tiling.m), assumed(&sizes, &[tiling.n]));
    let (mut levels, mut depth) = (vec![vec![0; sizes.len()]; 3], BLOCK_DEPTH);
    for &dim in contraction.k.iter().rev() {
        levels[1][dim] = sizes[dim].as_constant().map_or(depth, |size| balanced(size, depth, 1));
        depth = (depth / levels[1][dim]).max(1);
    }
    let (rows, mut columns) = (balanced(m, WORKGROUP_ROWS, ROW_UNIT), balanced(n, WORKGROUP_COLUMNS, COLUMN_UNIT));
    let others = assumed(&sizes, &tiling.batch).saturating_mul(ceil_div(m, rows));
    while others.saturating_mul(ceil_div(n, columns)) < WANTED_WORKGROUPS && columns >= 4 * COLUMN_UNIT {
        columns = balanced(n, columns / 2, COLUMN_UNIT);
    }
    tiling.m.last().into_iter().for_each(|&dim| levels[0][dim] = rows);
    tiling.batch.iter().for_each(|&dim| levels[0][dim] = 1);
    levels[0][tiling.n] = columns;
    Some(levels)
}

fn repays(ir: &Ir, shapes: &mut Shapes, op: Op) -> bool {
    let multiplications = |contraction: Contraction| {
        let (tiling, sizes) = (contraction.tiling()?, contraction.generic.loop_sizes(ir, shapes));
        let loops = tiling.m.iter().chain([&tiling.n]).chain(&contraction.k);
        Some(loops.fold(1i64, |count, &dim| count.saturating_mul(assumed(&sizes, &[dim]))))
    };
    Contraction::of(ir, op).and_then(multiplications) >= Some(FEWEST_MULTIPLICATIONS)
}

fn assumed(sizes: &[Size], loops: &[usize]) -> i64 {
    Size::product(loops.iter().map(|&dim| &sizes[dim])).as_constant().unwrap_or(ASSUMED_SIZE).clamp(1, 1 << 40)
}
