//! How a kernel is lowered for a GPU, and what is known of an index across lanes.

use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::{Attr, Attrs, Ir, Op, ParametricDef, ensure};

pub static PIPELINE: ParametricDef = ParametricDef::new("iree_gpu.pipeline", "A way to lower a dispatch for a GPU")
    .params(&[attr("value", AttrKind::Keyword)])
    .format("`<` $value `>`");

pub static LOWERING_CONFIG: ParametricDef =
    ParametricDef::new("iree_gpu.lowering_config", "An op's tile sizes for a GPU, and how its operands are read")
        .params(&[attr("attributes", AttrKind::Dict)])
        .format("`<` $attributes `>`");

pub static LANE_CONSTANT: ParametricDef =
    ParametricDef::new("iree_gpu.lane_constant", "An index that is the same within each group of so many lanes")
        .params(&[attr("group_size", AttrKind::I64)])
        .format("`<` $group_size `>`")
        .verify(|params| {
            ensure!(params.int("group_size").unwrap_or(0) > 0, "needs a positive group size");
            Ok(())
        });

pub(super) static ATTRS: &[&ParametricDef] = &[&PIPELINE, &LOWERING_CONFIG, &LANE_CONSTANT];

/// The entries of a [`LOWERING_CONFIG`] that hold tile sizes, from the outermost.
pub const LEVELS: [&str; 4] = ["workgroup", "reduction", "subgroup", "thread"];

pub fn pipeline(name: &str) -> Attr {
    PIPELINE.attr(Attrs::default().with("value", name))
}

/// As [`crate::iree_codegen::CHOSEN_PIPELINE`], for a GPU.
pub const CHOSEN_PIPELINE: &str = "gpu_pipeline";

/// The GPU pipeline that the `translation_info` of a function or a step names, or has among its settings.
pub fn pipeline_of(ir: &Ir, holder: Op) -> Option<&str> {
    let info = crate::iree_codegen::translation(ir, holder)?;
    let chosen = || info.get("configuration")?.as_dict()?.get(CHOSEN_PIPELINE)?.as_instance(&PIPELINE);
    info.get("pipeline")?.as_instance(&PIPELINE).or_else(chosen)?.get("value")?.as_str()
}

pub fn lane_constant(group_size: i64) -> Attr {
    LANE_CONSTANT.attr(Attrs::default().with("group_size", group_size))
}

pub fn lowering_config(entries: Attrs) -> Attr {
    LOWERING_CONFIG.attr(Attrs::default().with("attributes", entries))
}

/// The entries of a [`LOWERING_CONFIG`].
pub fn entries(config: &Attr) -> Option<&Attrs> {
    config.as_instance(&LOWERING_CONFIG)?.get("attributes")?.as_dict()
}

/// The entries of the op's `lowering_config`, if that is for a GPU.
pub fn config_of(ir: &Ir, op: Op) -> Option<&Attrs> {
    entries(ir.attr(op, "lowering_config")?)
}
