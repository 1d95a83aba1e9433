//! Completes a configuration that a program states in part, or in IREE's terms, and refuses one that cannot work.

use super::{Configs, choose, contraction, vector};
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use crate::user::sizes::Stated;
use tilery_dialects::iree_codegen::{self, Recipe, TilingLevel};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::target::Target;
use tilery_ir::{Attr, Ir, Op, Result};

/// IREE's pipelines for kinds of op that are told apart here by their structure.
const LEFT_TO_SELECTION: [&str; 3] = ["ConvTileAndDecomposeExpert", "BufferOpsTileAndVectorize", "DataTiling"];

pub(super) fn is_stated(ir: &Ir, kernel: &Kernel) -> bool {
    ir.attr(kernel.function, "translation_info").is_some()
        || kernel.ops.iter().any(|&op| ir.attr(op, "lowering_config").is_some())
}

/// Moves the CPU pipeline of a kernel that has steps to those with tile sizes, or to all if none has any.
pub(super) fn hand_to_steps(ir: &mut Ir, function: Op, steps: &[Op]) {
    let Some(Recipe::Cpu(name)) = iree_codegen::recipe(ir, function) else { return };
    let info = iree_codegen::translation_info(name, Default::default());
    let has_sizes = |op: Op| ir.descendants(op).into_iter().any(|op| ir.attr(op, "lowering_config").is_some());
    let takes_it = |&step: &Op| ir.attr(step, "translation_info").is_none() && has_sizes(step) == has_sizes(function);
    for step in steps.iter().copied().filter(takes_it).collect::<Vec<_>>() {
        ir.set_attr(step, "translation_info", info.clone());
    }
}

pub(crate) fn complete(ir: &mut Ir, target: &Target, kernel: &Kernel, may_distribute: bool) -> Result<()> {
    let stated: Vec<Stated> =
        kernel.ops.iter().filter_map(|&op| Stated::of(ir, op).transpose()).collect::<Result<_>>()?;
    let named = named_pipeline(ir, kernel.function)?;
    let (pipeline, chosen) = settle(ir, target, kernel, named, &stated, may_distribute);
    let info = iree_codegen::with_cpu_pipeline(ir.attr(kernel.function, "translation_info"), pipeline.name());
    ir.set_attr(kernel.function, "translation_info", info);
    // Says so if the pipeline is not for this kernel.
    crate::constraints::Space::of(ir, kernel.function)?;

    if let Some(idle) = stated.iter().find(|stated| chosen.iter().all(|(op, _)| *op != stated.op())) {
        return Err(match chosen.last() {
            Some(&(driver, _)) => idle.refusal(ir, "another op drives the loops of its kernel").help(format!(
                "put the sizes on the '{}' at {}, or give this op a dispatch of its own",
                ir.name(driver),
                ir.location(driver)
            )),
            None => idle
                .refusal(ir, "no one nest of loops computes its kernel, which therefore takes no sizes")
                .help("give the op a dispatch of its own, and index each result by exactly the parallel loops"),
        });
    }
    let restated = |(op, levels): (Op, Vec<Vec<i64>>)| {
        let levels = match stated.iter().find(|stated| stated.op() == op) {
            Some(stated) => stated.restate(ir, pipeline, levels)?,
            None => levels.into_iter().map(TilingLevel::from).collect(),
        };
        Ok((op, iree_codegen::lowering_config_of_levels(&levels)))
    };
    let configs: Vec<(Op, Attr)> = chosen.into_iter().map(restated).collect::<Result<_>>()?;
    kernel.ops.iter().for_each(|&op| _ = ir.remove_attr(op, "lowering_config"));
    configs.into_iter().for_each(|(op, config)| ir.set_attr(op, "lowering_config", config));
    crate::constraints::verify(ir, kernel.function)
}

fn named_pipeline(ir: &Ir, function: Op) -> Result<Option<Pipeline>> {
    let name = iree_codegen::cpu_pipeline(ir, function).map(|(name, _)| name);
    let Some(name) = name.filter(|name| !LEFT_TO_SELECTION.contains(name)) else { return Ok(None) };
    Pipeline::ALL.into_iter().find(|pipeline| pipeline.name() == name).map(Some).ok_or_else(|| {
        let known = [&Pipeline::ALL.map(Pipeline::name)[..], &LEFT_TO_SELECTION].concat().join(", ");
        ir.error(function, format!("there is no #iree_cpu.pipeline<{name}>")).help(format!("the pipelines: {known}"))
    })
}

/// The pipeline that does what is stated, and the sizes that selection would give it.
fn settle(
    ir: &Ir,
    target: &Target,
    kernel: &Kernel,
    named: Option<Pipeline>,
    stated: &[Stated],
    may_distribute: bool,
) -> (Pipeline, Configs) {
    let (shapes, root) = (&mut Shapes::default(), kernel.root(ir));
    if !may_distribute || !kernel.has_one_nest(ir) || (named == Some(Pipeline::Plain) && stated.is_empty()) {
        return (named.unwrap_or(Pipeline::Plain), Configs::new());
    }
    let (usual, anchor) = (choose(ir, target, kernel), kernel.anchor(ir, shapes));
    let sizes_of = |op: Op| stated.iter().find(|stated| stated.op() == op);
    let has_own_loops = matches!(usual.0, Pipeline::Sequential | Pipeline::Winograd);
    // IREE's users name the pipeline of elementwise ops for contractions too, with a register tile.
    let suits_vectors = match (sizes_of(root), anchor.and_then(sizes_of)) {
        (Some(sizes), _) if anchor == Some(root) => sizes.is_spelled_in(ir, 2) && parallel_vectors(ir, root) <= 1,
        (Some(_), _) => true,
        (None, Some(_)) => false,
        (None, None) => named.is_some() || usual.0 == Pipeline::Vector,
    };
    let pipeline = match named {
        Some(Pipeline::Vector) if has_own_loops && stated.is_empty() => Pipeline::Vector,
        None | Some(Pipeline::Plain | Pipeline::Vector | Pipeline::Attention) if has_own_loops => usual.0,
        None | Some(Pipeline::Plain | Pipeline::Vector) if suits_vectors => Pipeline::Vector,
        None if usual.0 == Pipeline::Attention => Pipeline::Attention,
        None | Some(Pipeline::Plain | Pipeline::Vector) => Pipeline::Contraction,
        Some(named) => named,
    };
    let mut configs = match pipeline {
        _ if pipeline == usual.0 => usual.1,
        Pipeline::Vector => vector::configure(ir, shapes, target, kernel),
        Pipeline::Contraction => {
            Vec::from_iter(anchor.and_then(|op| Some((op, contraction::configure(ir, shapes, target, op, true)?))))
        }
        _ => Configs::new(),
    };
    if named == Some(Pipeline::Plain) && !stated.iter().any(Stated::has_inner_sizes) {
        configs.iter_mut().filter_map(|(_, levels)| levels.last_mut()).for_each(|vectors| vectors.fill(0));
    }
    (pipeline, configs)
}

/// How many of the op's parallel loops its second level puts on vectors.
fn parallel_vectors(ir: &Ir, op: Op) -> usize {
    let widths = iree_codegen::tile_sizes(ir, op).and_then(|levels| levels.into_iter().nth(1)).unwrap_or_default();
    let loops = if ir.is(op, &linalg::GENERIC) { Generic::of(ir, op).loops_of(IteratorKind::Parallel) } else { vec![] };
    loops.into_iter().filter(|&dim| widths.get(dim).is_some_and(|&width| width > 1)).count()
}
