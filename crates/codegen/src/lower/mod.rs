//! Turns each kernel's tensor ops into loops over memory, in the way that its attributes say.

mod attention;
pub(crate) mod contraction;
mod plain;
pub(crate) mod sequential;
mod step;
mod vector;
mod winograd;

use crate::emit::Emitter;
use crate::kernel::{self, Kernel};
use crate::memory;
use crate::pipeline::Pipeline;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen;
use tilery_ir::{Error, Ir, Op, Result};
use tilery_passes::{Pass, cse, remove_dead_ops, transform_in_parallel};

/// What lowers a kernel, in order. Each stage is a pass over [`kernel::functions`], so it runs alone as well as here, where
/// its root is one function. It leaves alone a kernel that gives it no work.
#[rustfmt::skip]
pub(crate) static STAGES: &[&Pass] = &[
    // Microkernels on tensors, and kernels that only copy.
    &memory::BUFFERIZE_COPY_ONLY_DISPATCHES,

    // Workgroups.

    // Loads and stores as buffers.
    &memory::BUFFERIZE_DISPATCH_TENSOR_LOAD_STORE,

    // Loops and vectors.
    &GENERIC_VECTORIZATION,

    // The remaining tensors, and microkernels on memory.
    &memory::COMPREHENSIVE_BUFFERIZE,

    // Copies, masks and transfers.
    &memory::LINALG_TO_LOOPS,
    &memory::VECTORIZE_MEMREF_COPY,
    &memory::MATERIALIZE_VECTOR_MASKING,
    &memory::VECTOR_TRANSFER_LOWERING,

    // Flat memory.
    &memory::FOLD_MEMREF_ALIAS_OPS,
    &memory::EXPAND_STRIDED_METADATA,
    &memory::CONVERT_UNSUPPORTED_FLOAT_TO_INT_BUFFERS,

    // The grid.
];

pub static LOWER_EXECUTABLE_TARGET: Pass = Pass::new(
    "iree-llvmcpu-lower-executable-target",
    "Tiles, vectorises and bufferizes each kernel as its translation_info and lowering_config say",
    |ir, root, _| {
        let lower_all = |ir: &mut Ir, root: Op| kernel::for_each_function(ir, root, lower_function);
        match &ir.find_all(root, &hal::VARIANT)[..] {
            [] => lower_all(ir, root),
            variants => transform_in_parallel(ir, variants, lower_all),
        }
    },
);

fn lower_function(ir: &mut Ir, function: Op) -> Result<()> {
    if !crate::recipe::follow(ir, function)? {
        return Ok(());
    }
    STAGES.iter().try_for_each(|stage| stage.apply(ir, function))
}

pub static GENERIC_VECTORIZATION: Pass = Pass::new(
    "iree-codegen-generic-vectorization",
    "Computes each tile of a kernel's tensors on vectors",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| lower(ir, kernel::export_of(ir, function), function))
    },
);

/// Beyond these a tile is a mistake, and would take very long to compile or exhaust memory.
const LARGEST_TILE: i64 = 1 << 40;
const WIDEST_VECTOR: i64 = 1024;

fn lower(ir: &mut Ir, export: Option<Op>, function: Op) -> Result<()> {
    let steps = crate::steps::of(ir, function);
    for &step in &steps {
        lower(ir, export, step)?;
        step::run_in_place(ir, step);
    }
    if !steps.is_empty() {
        remove_dead_ops(ir, function);
    }
    memory::bufferize_accesses(ir, function)?;
    let Some(kernel) = Kernel::of(ir, function) else { return Ok(()) };
    let pipeline = pipeline_of(ir, function)?;
    if pipeline != Pipeline::Plain && !kernel.has_one_nest(ir) {
        let error = ir.error(function, "stores tensors that no one nest of loops can compute");
        return Err(error.help(format!("use the pipeline {}", Pipeline::Plain.name())));
    }
    for &op in kernel.ops.iter().filter(|&&op| pipeline == Pipeline::Vector && ir.attr(op, "lowering_config").is_some())
    {
        vector::check_widths(ir, op)?;
    }
    if let Some(export) = export.filter(|_| !crate::steps::is_step(ir, function)) {
        crate::flops::annotate(ir, export, &kernel);
    }
    let mut emitter = Emitter::new(ir, function);
    match pipeline {
        Pipeline::Plain => plain::lower(&mut emitter, &kernel)?,
        Pipeline::Vector => vector::lower(&mut emitter, &kernel)?,
        Pipeline::Contraction => contraction::lower(&mut emitter, &kernel)?,
        Pipeline::Attention => attention::lower(&mut emitter, &kernel)?,
        Pipeline::Sequential => sequential::lower(&mut emitter, &kernel)?,
        Pipeline::Winograd => winograd::lower(&mut emitter, &kernel)?,
    }
    emitter.finish()?;
    kernel.stores.iter().for_each(|&store| ir.erase(store));
    ir.remove_attr(function, "translation_info");
    remove_dead_ops(ir, function);
    cse(ir, function);
    Ok(())
}

fn pipeline_of(ir: &Ir, function: Op) -> Result<Pipeline> {
    let stated = iree_codegen::cpu_pipeline(ir, function).map(|(name, _)| name);
    Pipeline::ALL.into_iter().find(|pipeline| Some(pipeline.name()) == stated).ok_or_else(|| {
        let known = Pipeline::ALL.map(Pipeline::name).join(", ");
        let error = ir.error(function, "needs a translation_info with a known #iree_cpu.pipeline");
        error.help(format!("run iree-llvmcpu-select-lowering-strategy, or name one of: {known}"))
    })
}

/// The op's tile sizes, which must have `levels` levels of `loops` sizes each.
fn tile_sizes(ir: &Ir, op: Op, levels: usize, loops: usize) -> Result<Vec<Vec<i64>>> {
    let is_level = |level: &Vec<i64>| level.len() == loops && level.iter().all(|size| (0..LARGEST_TILE).contains(size));
    let sizes = iree_codegen::tile_sizes(ir, op).filter(|sizes| sizes.len() == levels && sizes.iter().all(is_level));
    sizes.ok_or_else(|| bad_config(ir, op, format!("needs {levels} levels of {loops} sizes, none of them negative")))
}

fn bad_config(ir: &Ir, op: Op, reason: impl std::fmt::Display) -> Error {
    let error = ir.error(op, format!("has a lowering_config that cannot work: it {reason}"));
    error.help("mend the sizes, or remove the function's translation_info and resume from executable-sources")
}
