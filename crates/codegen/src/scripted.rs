//! What a transform script does to a kernel: it states sizes, as a program may, and runs the usual stages.

use crate::kernel::{self, Kernel};
use crate::{lower, memory, select, steps, user};
use tilery_dialects::iree_codegen::{self, TILE, TilingLevel, VECTOR_TILE_SIZES_ATTR};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{func, scf};
use tilery_ir::{InsertPoint, Ir, Op, Result};
use tilery_passes::remove_dead_ops;

/// How far a script has a kernel lowered.
#[derive(Clone, Copy)]
pub enum Stage {
    Vectors,
    Buffers,
    Workgroups,
}

pub fn lower_to(ir: &mut Ir, root: Op, stage: Stage) -> Result<()> {
    let last = match stage {
        Stage::Vectors => &lower::GENERIC_VECTORIZATION,
        Stage::Buffers => &memory::COMPREHENSIVE_BUFFERIZE,
        Stage::Workgroups => return kernel::for_each_function(ir, root, lower::lower_function),
    };
    let count = lower::STAGES.iter().position(|&stage| std::ptr::eq(stage, last)).expect("it is a stage") + 1;
    lower::STAGES[..count].iter().try_for_each(|stage| stage.apply(ir, root))
}

/// The kernel that computes `op` on tensors, whether it is distributed or not.
fn kernel_around(ir: &Ir, op: Op) -> Result<Kernel> {
    let function = ir.parent(op).filter(|&parent| ir.is(parent, &func::FUNC) && steps::of(ir, parent).is_empty());
    let found = function.and_then(|function| {
        let tile = ir.find_all(function, &TILE).first().copied();
        Some(Kernel::with_stores(ir, function, Kernel::of(ir, tile.unwrap_or(function))?.stores))
    });
    found.filter(|kernel| kernel.ops.contains(&op)).ok_or_else(|| not_one_nest(ir, op))
}

fn not_one_nest(ir: &Ir, op: Op) -> tilery_ir::Error {
    let error = ir.error(op, "a script tiles only the ops on tensors of a kernel that is one nest of loops");
    error.help("a kernel that branches, loops or shares out its own work takes a lowering_config on each op")
}

pub fn check_vectorizable(ir: &Ir, op: Op) -> Result<()> {
    if kernel_around(ir, op)?.can_vectorize(ir) {
        return Ok(());
    }
    Err(ir.error(op, "its kernel cannot be vectorised: a body branches, or computes on a type that has no vectors"))
}

/// The op that takes the sizes for `op`, and for each of its loops the one of `op` that runs with it. The elementwise
/// ops after a contraction run in its loops. The list is empty if the op takes its own.
pub fn driver(ir: &Ir, op: Op) -> Result<(Op, Vec<Option<usize>>)> {
    let Some(anchor) = kernel_around(ir, op)?.anchor(ir, &mut Shapes::default()).filter(|&anchor| anchor != op) else {
        return Ok((op, Vec::new()));
    };
    let own =
        if ir.is(op, &linalg::GENERIC) { (0..Generic::of(ir, op).loops()).map(Some).collect() } else { Vec::new() };
    follow_to(ir, op, own, anchor).map(|loops| (anchor, loops)).ok_or_else(|| {
        let error = ir.error(op, "is computed within the loops of another op, so it has none of its own to tile");
        error.help(format!("tile the '{}' at {}", ir.name(anchor), ir.location(anchor)))
    })
}

fn follow_to(ir: &Ir, op: Op, loops: Vec<Option<usize>>, anchor: Op) -> Option<Vec<Option<usize>>> {
    if op == anchor {
        return Some(loops);
    }
    let generic = ir.is(op, &linalg::GENERIC).then(|| Generic::of(ir, op)).filter(Generic::is_elementwise)?;
    generic.inputs.iter().zip(&generic.maps).find_map(|(&input, map)| {
        let producer = ir.produced_by(input, &linalg::GENERIC)?;
        let earlier = Generic::of(ir, producer);
        let written = &earlier.output_maps()[ir.position(input)];
        let of_loop = |dim: usize| loops[map.results[written.position_of(dim)?].as_dim()?];
        follow_to(ir, producer, (0..earlier.loops()).map(of_loop).collect(), anchor)
    })
}

/// The kernel's loops over workgroups, and the tiles in them.
pub fn loops(ir: &Ir, function: Op) -> [Vec<Op>; 2] {
    [ir.find_all(function, &scf::parallel::FORALL), ir.find_all(function, &TILE)]
}

/// Distributes the op's kernel anew, with these sizes in the levels of an `#iree_cpu.lowering_config`. If they cannot
/// work, it is distributed with those that it had, and the inner result says why.
pub fn retile(ir: &mut Ir, op: Op, levels: &[TilingLevel]) -> Result<Result<()>> {
    let function = kernel_around(ir, op)?.function;
    gather_stores(ir, function)?;
    let export = kernel::export_of(ir, function);
    if export.is_some_and(|export| !steps::needs_no_order(ir, export, function)) {
        return Err(not_one_nest(ir, op));
    }
    // A lowering_strategy and a tuning spec run before selection.
    user::MATERIALIZE_USER_CONFIGS.apply(ir, function)?;
    let kernel = kernel_around(ir, op)?;
    kernel.ops.iter().for_each(|&each| _ = ir.remove_attr(each, VECTOR_TILE_SIZES_ATTR));
    let names = kernel.ops.iter().map(|&each| (each, "lowering_config")).chain([(function, "translation_info")]);
    let before: Vec<_> = names.map(|(each, name)| (each, name, ir.attr(each, name).cloned())).collect();
    if kernel.anchor(ir, &mut Shapes::default()) == Some(op) {
        kernel.ops.iter().for_each(|&each| _ = ir.remove_attr(each, "lowering_config"));
    }
    ir.set_attr(op, "lowering_config", iree_codegen::lowering_config_of_levels(levels));
    let distribute = |ir: &mut Ir| {
        select::complete_stated(ir, &kernel)?;
        lower::TILE_AND_DISTRIBUTE.apply(ir, function)
    };
    let outcome = distribute(ir);
    if outcome.is_err() {
        for (each, name, attr) in before {
            ir.remove_attr(each, name);
            attr.into_iter().for_each(|attr| ir.set_attr(each, name, attr));
        }
        distribute(ir)?;
    }
    Ok(outcome)
}

/// Undoes distribution, which has moved only the stores.
fn gather_stores(ir: &mut Ir, function: Op) -> Result<()> {
    let (tiles, body) = (ir.find_all(function, &TILE), ir.body(function));
    let Some(&first) = tiles.first() else { return Ok(()) };
    let nests: Vec<Op> = tiles.iter().filter_map(|&tile| ir.ancestor_in(tile, body)).collect();
    for op in ir.ops(ir.body(first)) {
        ir.move_op(op, InsertPoint::Before(nests[0]));
        if ir.operands(op).iter().any(|&operand| ir.is_defined_inside(operand, nests[0])) {
            return Err(not_one_nest(ir, op));
        }
    }
    for nest in nests {
        if ir.is_live(nest) {
            ir.erase(nest);
        }
    }
    remove_dead_ops(ir, function);
    Ok(())
}
