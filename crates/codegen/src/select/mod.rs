//! Chooses how each kernel is lowered, and writes that down as attributes. Nothing else is changed.

mod attention;
mod contraction;
mod sequential;
mod stated;
mod vector;
mod vmvx;
mod winograd;

pub(crate) use vector::contiguous_reduction_loop;

use crate::kernel::{self, Kernel};
use crate::pipeline::Pipeline;
use tilery_dialects::iree_codegen::{self, Recipe};
use tilery_dialects::iree_tensor_ext as ext;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_ir::{Attrs, Ir, Op, Result};
use tilery_passes::Pass;

pub static SELECT_LOWERING_STRATEGY: Pass = Pass::new(
    "iree-llvmcpu-select-lowering-strategy",
    "Gives each kernel a translation_info, and its ops their tile sizes, as far as the program states none",
    |ir, root, _| {
        for (export, function) in kernel::exported_functions(ir, root) {
            if iree_codegen::recipe(ir, function) == Some(Recipe::Nothing) || Target::of(ir, export).is_gpu() {
                continue;
            }
            crate::user::keep_only_for_target(ir, function);
            let steps = crate::steps::of(ir, function);
            stated::hand_to_steps(ir, function, &steps);
            for holder in std::iter::once(function).chain(steps) {
                Kernel::of(ir, holder).map_or(Ok(()), |kernel| select(ir, export, &kernel))?;
            }
        }
        Ok(())
    },
);

/// What a size that is known only at run time is taken to be, in choosing tiles.
pub(crate) const ASSUMED_SIZE: i64 = 256;

/// The size if it is known, and else the nearest to [`ASSUMED_SIZE`] that its bounds allow. It is positive, and
/// small enough to compute with.
pub(crate) fn assumed(ir: &Ir, size: &Size) -> i64 {
    let (least, most) = crate::size_bounds::of_size(ir, size);
    ASSUMED_SIZE.max(least).min(most).clamp(1, 1 << 40)
}

/// Tile sizes by level, for some of a kernel's ops.
type Configs = Vec<(Op, Vec<Vec<i64>>)>;

fn select(ir: &mut Ir, export: Op, kernel: &Kernel) -> Result<()> {
    let target = Target::of(ir, export);
    // A kernel that counts its own workgroups also shares out its own work, but a step has a grid to itself.
    let may_distribute =
        crate::steps::is_step(ir, kernel.function) || !ir.find_all(export, &ext::WORKGROUP_COUNT_FROM_SLICE).is_empty();
    if may_distribute && vmvx::select(ir, &target, kernel) {
        return Ok(());
    }
    if stated::is_stated(ir, kernel) {
        return stated::complete(ir, &target, kernel, may_distribute);
    }
    let (pipeline, configs) = match may_distribute && kernel.has_one_nest(ir) {
        true => choose(ir, &target, kernel),
        false => (Pipeline::Plain, Configs::new()),
    };
    ir.set_attr(kernel.function, "translation_info", iree_codegen::translation_info(pipeline.name(), Attrs::default()));
    for (op, levels) in configs {
        ir.set_attr(op, "lowering_config", iree_codegen::lowering_config(&levels));
    }
    Ok(())
}

/// Completes the sizes that a script, or a function on plain tensors, has stated.
pub(crate) fn complete_stated(ir: &mut Ir, kernel: &Kernel) -> Result<()> {
    let target = Target::of(ir, kernel.function);
    match &target.gpu {
        Some(gpu) => crate::gpu::configure(ir, gpu, kernel),
        None => stated::complete(ir, &target, kernel, true),
    }
}

/// The pipeline and sizes for one nest of loops, of which the program says nothing.
fn choose(ir: &Ir, target: &Target, kernel: &Kernel) -> (Pipeline, Configs) {
    let shapes = &mut Shapes::default();
    if let Some(levels) = sequential::configure(ir, shapes, target, kernel.root(ir)) {
        return (Pipeline::Sequential, vec![(kernel.root(ir), levels)]);
    }
    let anchored = kernel.anchor(ir, shapes).and_then(|anchor| for_anchor(ir, shapes, target, anchor));
    anchored.unwrap_or_else(|| (Pipeline::Vector, vector::configure(ir, shapes, target, kernel)))
}

fn for_anchor(ir: &Ir, shapes: &mut Shapes, target: &Target, anchor: Op) -> Option<(Pipeline, Configs)> {
    let (pipeline, levels) = if let Some(levels) = winograd::configure(ir, target, anchor) {
        (Pipeline::Winograd, levels)
    } else if let Some(levels) = attention::configure(ir, shapes, target, anchor) {
        (Pipeline::Attention, levels)
    } else {
        (Pipeline::Contraction, contraction::configure(ir, shapes, target, anchor, false)?)
    };
    Some((pipeline, vec![(anchor, levels)]))
}

pub(crate) fn ceil_div(size: i64, divisor: i64) -> i64 {
    (size + divisor - 1) / divisor
}

/// The tile that covers `size` in as few tiles of at most `most` as can be, as evenly as multiples of `unit` allow.
pub(crate) fn balanced(size: i64, most: i64, unit: i64) -> i64 {
    let units = ceil_div(size.max(1), unit);
    ceil_div(units, ceil_div(units, (most / unit).max(1))) * unit
}
