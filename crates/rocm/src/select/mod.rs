//! Chooses the ops of a program that built-in microkernels compute, before any rewrite changes their form.

mod argmax;
mod data_tiling;
mod layout;

use crate::bitcode::{self, LAYOUT_ATTR};
use crate::catalog::MULTI_MMA_NAME;
use crate::product;
use tilery_dialects::iree_codegen::{self, TILES_ATTR, UKERNEL_ATTR, UkernelLevel};
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::{linalg, variants};
use tilery_ir::{Builder, Ir, Op, Result};
use tilery_passes::{Options, Pass, remove_dead_ops};

pub static SELECT_UKERNELS: Pass = Pass::new(
    "tilery-rocm-select-ukernels",
    "Gives argmaxes and products the built-in microkernels that an AMD target enables, and their operands its layout",
    select,
)
.options(&[DATA_TILING])
.optional(true);

const DATA_TILING: &str = "data-tiling";

fn select(ir: &mut Ir, root: Op, options: &Options) -> Result<()> {
    // Variants differ only in their kernels, so all must make the same choice.
    let gpus = variants::targets(ir, root).into_iter().map(|target| target.gpu.filter(bitcode::has_provider));
    let Some(gpus) = gpus.collect::<Option<Vec<Gpu>>>() else { return Ok(()) };
    let tiles_data = options.get(DATA_TILING, true)?;
    for op in on_host(ir, root) {
        if !ir.is_live(op) || iree_codegen::is_steered(ir, op) || ir.attr(op, TILES_ATTR).is_some() {
            continue;
        } else if let Some(matmul) = data_tiling::Matmul::of(ir, op) {
            if let Some(layout) = agreed(&gpus, |gpu| layout::for_matmul(gpu, &matmul)).filter(|_| tiles_data) {
                matmul.tile(&mut Builder::before(ir, op), op, layout)?;
            }
        } else if gpus.iter().all(|gpu| gpu.has_ukernel("argmax")) {
            argmax::select(&mut Builder::before(ir, op), op);
        }
    }
    on_host(ir, root).into_iter().for_each(|op| _ = select_for_tiles(ir, &gpus, op));
    remove_dead_ops(ir, root);
    Ok(())
}

fn on_host(ir: &Ir, root: Op) -> Vec<Op> {
    let is_kernel = |outer: Op| ["flow", "hal", "linalg"].contains(&ir.def(outer).dialect());
    let is_on_host = |&op: &Op| !ir.ancestors(op).any(is_kernel);
    ir.find_all(root, &linalg::GENERIC).into_iter().filter(is_on_host).collect()
}

fn agreed<T: PartialEq>(gpus: &[Gpu], choose: impl Fn(&Gpu) -> Option<T>) -> Option<T> {
    let first = choose(gpus.first()?)?;
    gpus[1..].iter().all(|gpu| choose(gpu).as_ref() == Some(&first)).then_some(first)
}

/// Gives an op that was an `inner_tiled` the microkernel for its kind.
fn select_for_tiles(ir: &mut Ir, gpus: &[Gpu], op: Op) -> Option<()> {
    let tiles = ir.attr(op, TILES_ATTR)?.as_dict().filter(|tiles| tiles.get("permutations").is_none())?;
    let kind = tiles
        .get("kind")
        .filter(|kind| product::is_data_tiled(ir, op, kind) && !iree_codegen::is_steered(ir, op))?
        .clone();
    let has_multi_mma = |gpu: &Gpu| gpu.has_ukernel("multi_mma") && bitcode::multi_mma_counts(gpu, &kind).is_some();
    let (name, level) = match agreed(gpus, |gpu| layout::function_for(gpu, &kind)) {
        Some(name) => (name, UkernelLevel::Tensor),
        None => gpus.iter().all(has_multi_mma).then_some((MULTI_MMA_NAME, UkernelLevel::Bitcode))?,
    };
    ir.remove_attr(op, TILES_ATTR);
    ir.set_attr(op, UKERNEL_ATTR, iree_codegen::ukernel_descriptor(name, level));
    if level == UkernelLevel::Bitcode {
        ir.set_attr(op, LAYOUT_ATTR, kind);
    }
    Some(())
}
