//! Chooses how a GPU runs each kernel, and writes that down as attributes. Nothing else is changed.

mod reads;
mod rows;
mod stated;
mod threads;

use super::config::{Kind, Nest, Tiles};
use super::launch::{stated_sizes, tells_threads_apart};
use super::{Launch, Pipeline, contraction, memory};
use crate::kernel::{self, Kernel};
use crate::{steps, user};
use reads::Reads;
use stated::Stated;
use tilery_dialects::iree_codegen::{self, Recipe};
use tilery_dialects::iree_gpu::{self, Gpu};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::target::Target;
use tilery_dialects::{cf, iree_tensor_ext as ext, memref};
use tilery_ir::{Attr, Attrs, Ir, Op, Result, Traits};
use tilery_passes::Pass;

pub static SELECT_LOWERING_STRATEGY: Pass = Pass::new(
    "iree-llvmgpu-select-lowering-strategy",
    "Gives each kernel for a GPU a pipeline and its threads, and its ops their tile sizes, as far as none are stated",
    |ir, root, _| {
        for (export, function) in kernel::exported_functions(ir, root) {
            Target::of(ir, export).gpu.map_or(Ok(()), |gpu| select(ir, &gpu, export, function))?;
        }
        Ok(())
    },
);

/// Enough to hide the latency of memory, and few enough that several workgroups share a processor.
const USUAL_THREADS: i64 = 256;

/// What is settled before a kernel's sizes are chosen.
pub(crate) struct Request<'g> {
    pub gpu: &'g Gpu,
    /// Those of a workgroup, if the program or the kernel's other steps have fixed them.
    pub threads: Option<i64>,
    pub subgroup_size: i64,
}

pub(crate) struct Choice {
    pub pipeline: Pipeline,
    pub threads: i64,
    /// The entries of each op's `lowering_config`.
    pub configs: Vec<(Op, Attrs)>,
}

impl Request<'_> {
    fn most_threads(&self) -> i64 {
        self.threads.unwrap_or(USUAL_THREADS.min(self.gpu.max_threads()).min(self.gpu.max_workgroup_sizes()[0]))
    }

    /// Whole subgroups for so many trips of a loop.
    fn threads_for(&self, trips: i64) -> i64 {
        let subgroups = crate::select::ceil_div(trips.clamp(1, self.most_threads()), self.subgroup_size);
        self.threads.unwrap_or((subgroups * self.subgroup_size).min(self.most_threads()))
    }

    fn has_subgroups(&self) -> bool {
        self.gpu.has_subgroup_arithmetic() && self.most_threads() % self.subgroup_size == 0
    }
}

/// The workgroup and subgroup sizes that a kernel states anywhere.
type Sizes = (Option<Vec<i64>>, Option<i64>);

fn sizes_of(ir: &Ir, export: Option<Op>, holders: &[Op]) -> Sizes {
    let on_export = |name: &str| ir.attr(export?, name);
    let last = (on_export("workgroup_size").and_then(Attr::to_ints), on_export("subgroup_size").and_then(Attr::as_int));
    let all = holders.iter().map(|&holder| stated_sizes(ir, holder)).chain([last]);
    all.fold((None, None), |known, more| (known.0.or(more.0), known.1.or(more.1.filter(|&size| size > 0))))
}

fn select(ir: &mut Ir, gpu: &Gpu, export: Op, function: Op) -> Result<()> {
    let has_tiles = !ir.find_all(function, &iree_codegen::TILE).is_empty();
    if iree_codegen::recipe(ir, function) == Some(Recipe::Nothing) || is_settled(ir, function, has_tiles) {
        return Ok(());
    }
    // What has been tiled for a CPU stays so, and one thread runs it.
    if !has_tiles {
        user::keep_only_for_target(ir, function);
    }
    let (steps, named) = (steps::of(ir, function), Pipeline::of(ir, function)?);
    let (size, subgroup_size) = sizes_of(ir, Some(export), &[&[function], &steps[..]].concat());
    let is_written_for_threads = named == Some(Pipeline::BaseLowering) || tells_threads_apart(ir, function);
    let kernel = Kernel::of(ir, function).filter(|_| steps.is_empty() && !is_written_for_threads);
    let is_shared = !is_written_for_threads && !has_tiles && leaves_writes_to_stores(ir, function, size.is_some());
    if let Some(kernel) = kernel {
        let counts_workgroups = !ir.find_all(export, &ext::WORKGROUP_COUNT_FROM_SLICE).is_empty();
        let named = if counts_workgroups && is_shared { named } else { Some(Pipeline::Default) };
        return configure_with(ir, gpu, &kernel, named, (size, subgroup_size), !is_shared);
    }
    let fits = memory::bytes_of(ir, &ir.find_all(function, &memref::ALLOC)) <= gpu.max_workgroup_memory_bytes() / 2;
    let is_shared = is_shared && fits && !steps.is_empty();
    let usual = if is_shared { Request { gpu, threads: None, subgroup_size: 1 }.most_threads() } else { 1 };
    let launch = Launch::checked(ir, function, &size.unwrap_or(vec![usual]), subgroup_size)?;
    let has_sizes = |ir: &Ir, op: Op| ir.descendants(op).into_iter().any(|op| ir.attr(op, "lowering_config").is_some());
    let (any_has_sizes, handed) = (has_sizes(ir, function), named.filter(|&named| named != Pipeline::BaseLowering));
    for &step in &steps {
        let Some(kernel) = Kernel::of(ir, step) else { continue };
        if let (Some(own), _) = stated_sizes(ir, step)
            && Launch::checked(ir, step, &own, subgroup_size)?.size != launch.size
        {
            let message =
                format!("has the workgroup_size {own:?}, but another part of its kernel has {:?}", launch.size);
            return Err(ir.error(step, message).help("state it once, or the same everywhere"));
        }
        let named = match Pipeline::of(ir, step)? {
            None if has_sizes(ir, step) == any_has_sizes => handed,
            own => own,
        };
        configure_with(ir, gpu, &kernel, named, (Some(launch.size.to_vec()), Some(launch.subgroup_size)), !is_shared)?;
    }
    let is_on_wide_vectors = named == Some(Pipeline::VectorDistribute) && steps.is_empty() && !is_written_for_threads;
    let pipeline = match (is_on_wide_vectors, is_shared) {
        (true, _) => Pipeline::VectorDistribute,
        (_, true) => Pipeline::Distribute,
        _ => Pipeline::BaseLowering,
    };
    pipeline.write(ir, function, launch.to_attrs());
    Ok(())
}

/// Whether lowering has begun, and has all that it needs.
fn is_settled(ir: &Ir, function: Op, has_tiles: bool) -> bool {
    let (steps, is_configured) = (steps::of(ir, function), |op: Op| ir.attr(op, "translation_info").is_some());
    let is_begun = has_tiles || (!steps.is_empty() && tells_threads_apart(ir, function));
    is_begun && is_configured(function) && steps.into_iter().all(is_configured)
}

/// Whether all threads may run the function's own code, because only stores of tensors write memory. A microkernel
/// counts as written for threads where their number is stated.
fn leaves_writes_to_stores(ir: &Ir, function: Op, has_stated_threads: bool) -> bool {
    let is_harmless = |op: Op| {
        let is_call = ir.has(op, Traits::CALL) || ir.is(op, &iree_codegen::UKERNEL_GENERIC);
        let is_store = ir.is(op, &ext::DISPATCH_TENSOR_STORE) || ir.is(op, &iree_codegen::STORE_TO_BUFFER);
        let is_tiled = || ir.parent(op).is_some_and(|holder| Kernel::of(ir, holder).is_some());
        let touches_memory = ir.operands(op).iter().any(|&operand| ir.ty(operand).is_memref());
        match (is_call, is_store) {
            (true, _) => has_stated_threads,
            (_, true) => is_tiled(),
            _ => ir.is_erasable(op) || ir.is(op, &cf::ASSERT) || !touches_memory,
        }
    };
    ir.descendants(function).into_iter().all(is_harmless)
}

/// Completes the configuration of one nest of loops.
pub(crate) fn configure(ir: &mut Ir, gpu: &Gpu, kernel: &Kernel) -> Result<()> {
    let sizes = sizes_of(ir, kernel::export_of(ir, kernel.function), &[kernel.function]);
    configure_with(ir, gpu, kernel, Pipeline::of(ir, kernel.function)?, sizes, false)
}

/// Without a GPU as its target, there is nothing to complete a configuration by.
pub(crate) fn take_as_stated(ir: &mut Ir, holder: Op) {
    if !super::is_configured(ir, holder) {
        Pipeline::TileAndFuse.write(ir, holder, Attrs::default());
    }
}

/// A step `is_alone` if one thread runs it, without the others.
fn configure_with(
    ir: &mut Ir,
    gpu: &Gpu,
    kernel: &Kernel,
    named: Option<Pipeline>,
    (size, subgroup_size): Sizes,
    is_alone: bool,
) -> Result<()> {
    let stated = Launch::checked(ir, kernel.function, size.as_deref().unwrap_or_default(), subgroup_size)?;
    let threads = if is_alone { Some(1) } else { size.as_ref().map(|_| stated.threads()) };
    let choice = choose(ir, kernel, named, &Request { gpu, threads, subgroup_size: stated.subgroup_size }, is_alone)?;
    let launch = Launch::checked(ir, kernel.function, &size.unwrap_or(vec![choice.threads]), subgroup_size)?;
    choice.pipeline.write(ir, kernel.function, launch.to_attrs());
    kernel.ops.iter().for_each(|&op| _ = ir.remove_attr(op, "lowering_config"));
    for (op, entries) in choice.configs {
        ir.set_attr(op, "lowering_config", iree_gpu::lowering_config(entries));
    }
    Ok(())
}

fn choose(ir: &mut Ir, kernel: &Kernel, named: Option<Pipeline>, request: &Request, is_alone: bool) -> Result<Choice> {
    let shapes = &mut Shapes::default();
    let configured = kernel.ops.iter().copied().find(|&op| ir.attr(op, "lowering_config").is_some());
    let nest = Nest::of(ir, shapes, kernel);
    let needs_no_tiles =
        |nest: &Nest| named == Some(Pipeline::Default) && configured.is_none() && nest.kind == Kind::Elements;
    let Some(nest) = nest.filter(|nest| !needs_no_tiles(nest)) else {
        if let Some(op) = configured {
            let error = ir.error(op, "has a lowering_config, but no one nest of loops computes its kernel");
            return Err(
                error.help("give the op a dispatch of its own, and index each result by exactly the parallel loops")
            );
        }
        return Ok(Choice { pipeline: Pipeline::Default, threads: request.threads.unwrap_or(1), configs: Vec::new() });
    };
    let named = named.map(|named| if named == Pipeline::Default { Pipeline::Distribute } else { named });
    stated::take_first_levels(ir, kernel);
    if let Some(anchor) = kernel.anchor(ir, shapes).filter(|_| !is_alone) {
        let names_instruction = iree_gpu::config_of(ir, anchor).is_some_and(|it| it.get("mma_kind").is_some());
        let is_open = configured.is_none_or(|op| op == anchor) && named.is_none_or(|it| it == Pipeline::TileAndFuse);
        if (is_open || names_instruction)
            && let Some(choice) = contraction::select(ir, kernel, anchor, request)?
        {
            return Ok(choice);
        }
    }
    let reads = Reads::of(ir, shapes, kernel, &nest);
    let stated = Stated::of(ir, kernel, &nest, &reads)?;
    let pipeline = match named {
        Some(Pipeline::VectorDistribute) if is_alone => {
            let error =
                ir.error(nest.op, "cannot be lowered by VectorDistribute, since one thread runs its kernel's steps");
            return Err(error.help("name no pipeline, or write to memory only by storing tensors"));
        }
        Some(named) => named,
        None if !is_alone && rows::suits(ir, kernel, &nest, &reads, &stated) => Pipeline::VectorDistribute,
        None => Pipeline::TileAndFuse,
    };
    let (tiles, lanes, threads) = match pipeline {
        Pipeline::VectorDistribute => rows::choose(ir, &nest, &reads, &stated, request)?,
        _ => threads::choose(ir, &nest, &reads, &stated, request, !is_alone && pipeline == Pipeline::TileAndFuse),
    };
    let configs = stated::to_entries(&nest, &tiles, lanes);
    // The rules are those of lowering, which reads the attributes.
    kernel.ops.iter().for_each(|&op| _ = ir.remove_attr(op, "lowering_config"));
    configs
        .iter()
        .for_each(|(op, entries)| ir.set_attr(*op, "lowering_config", iree_gpu::lowering_config(entries.clone())));
    let tiles = Tiles::of(ir, kernel, &nest, pipeline)?;
    if is_alone && tiles.read_along.is_some() {
        return Err(crate::lower::bad_config(ir, nest.op, "needs all threads, but one runs its kernel's steps"));
    } else if tiles.subgroup.is_some() {
        Launch::checked(ir, kernel.function, &[threads], Some(request.subgroup_size))?
            .require_subgroups(ir, nest.op)?;
    }
    Ok(Choice { pipeline, threads, configs })
}
