//! The attributes by which a source steers the kernel of one of its ops. A rewrite hands them on to the op that takes
//! its place with the same loops, or leaves the op alone.

use super::{
    COMPILATION_INFO, CPU_LOWERING_CONFIG, LoweringConfigAttr, PipelineAttr, Recipe, TRANSLATION_INFO,
    compilation_info, cpu_entries,
};
use crate::linalg::{self, Contraction};
use crate::{access, iree_gpu, linalg_ext};
use tilery_ir::{Attr, Attrs, Block, Error, Ir, Op, Result};

/// The names of the attributes that hold tile sizes or a pipeline.
pub const CONFIGURATIONS: [&str; 3] = ["compilation_info", "lowering_config", "translation_info"];

/// On a module: an array of texts of modules, with the transform sequences that its configurations name.
pub const SCRIPTS_ATTR: &str = "tilery.transform_library";

fn steers(name: &str) -> bool {
    CONFIGURATIONS.contains(&name) || name.starts_with("iree_codegen.")
}

/// Meaningful until selection, which configures every kernel.
pub fn is_steered(ir: &Ir, op: Op) -> bool {
    ir.attrs(op).iter().any(|(name, _)| steers(name))
}

pub fn steering(ir: &Ir, op: Op) -> Attrs {
    let entries = ir.attrs(op).iter().filter(|(name, _)| steers(name));
    entries.fold(Attrs::default(), |all, (name, value)| all.with(name.to_string(), value.clone()))
}

pub fn set_steering(ir: &mut Ir, op: Op, steering: &Attrs) {
    steering.iter().for_each(|(name, value)| ir.set_attr(op, name.to_string(), value.clone()));
}

pub fn copy_steering(ir: &mut Ir, from: Op, to: Op) {
    set_steering(ir, to, &steering(ir, from));
}

/// The op's attribute of this name, or else that part of its `compilation_info`.
pub fn stated<'a>(ir: &'a Ir, op: Op, name: &str) -> Option<&'a Attr> {
    ir.attr(op, name).or_else(|| ir.attr(op, "compilation_info")?.as_instance(&COMPILATION_INFO)?.get(name))
}

pub fn stated_recipe(ir: &Ir, op: Op) -> Option<Recipe<'_>> {
    stated(ir, op, "translation_info")?.as_instance(&TRANSLATION_INFO)?.get("pipeline")?.recipe()
}

pub fn names_script(ir: &Ir, op: Op) -> bool {
    stated_recipe(ir, op) == Some(Recipe::Script)
        || stated(ir, op, "lowering_config").is_some_and(|config| config.lowering_strategy().is_some())
}

/// Leaves the op's configuration as it is to be once its strategy has run.
pub fn remove_strategy(ir: &mut Ir, op: Op) {
    let Some(old) = stated(ir, op, "lowering_config") else { return };
    let Some(mut entries) = cpu_entries(old).or(iree_gpu::entries(old)).cloned() else { return };
    entries.remove("lowering_strategy");
    let config = match iree_gpu::entries(old) {
        Some(_) => iree_gpu::lowering_config(entries),
        None => CPU_LOWERING_CONFIG.attr(Attrs::default().with("config", entries)),
    };
    match stated(ir, op, "translation_info").filter(|_| ir.attr(op, "lowering_config").is_none()) {
        Some(info) => ir.set_attr(op, "compilation_info", compilation_info(config, info.clone())),
        None => ir.set_attr(op, "lowering_config", config),
    }
}

/// The innermost size that the op's configuration gives a parallel loop within a workgroup.
pub fn stated_vector_size(ir: &Ir, op: Op, dim: usize) -> Option<i64> {
    let levels = stated(ir, op, "lowering_config")?.tiling_levels()?;
    levels.iter().skip(1).filter_map(|level| level.sizes.get(dim).copied()).rfind(|&size| size != 0)
}

/// The steering of an op that is about to be spelled out as several, and the place where they will stand.
pub struct Bequest {
    steering: Attrs,
    block: Block,
    previous: Option<Op>,
    next: Option<Op>,
    refusal: Error,
}

impl Bequest {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let block = ir.block_of(op).filter(|_| is_steered(ir, op))?;
        let refusal = ir.error(op, format!("this '{}' runs no loops of its own to configure", ir.name(op)));
        let refusal = refusal.help("put the configuration on the op that computes its operand or reads its result");
        Some(Self { steering: steering(ir, op), block, previous: ir.previous(op), next: ir.next(op), refusal })
    }

    /// Hands it to the one that does the op's work: the last contraction, or the only reduction, or else the last.
    pub fn settle(bequest: Option<Self>, ir: &mut Ir) -> Result<()> {
        let Some(Self { steering, block, previous, next, refusal }) = bequest else { return Ok(()) };
        let first = previous.map_or(ir.first_op(block), |previous| ir.next(previous));
        let new = std::iter::successors(first, |&op| ir.next(op)).take_while(|&op| Some(op) != next);
        let heirs: Vec<Op> =
            new.filter(|&op| ir.is(op, &linalg::GENERIC) || linalg_ext::is_structured(ir, op)).collect();
        let leads = |&op: &Op| access::is_anchor(ir, op) || Contraction::of(ir, op).is_some();
        let reductions: Vec<Op> = heirs.iter().copied().filter(|&op| access::is_reduction(ir, op)).collect();
        let only_reduction = reductions.first().filter(|_| reductions.len() == 1);
        let heir = *heirs.iter().rfind(|op| leads(op)).or(only_reduction).or(heirs.last()).ok_or(refusal)?;
        set_steering(ir, heir, &steering);
        Ok(())
    }
}
