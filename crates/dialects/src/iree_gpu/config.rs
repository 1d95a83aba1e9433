//! How a kernel is lowered for a GPU, and what is known of an index across lanes.

use tilery_ir::definition::{AttrKind, attr, optional_attr};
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

pub static PIPELINE_OPTIONS: ParametricDef =
    ParametricDef::new("iree_gpu.pipeline_options", "How a product stages its factors and orders its workgroups")
        .params(&[
            optional_attr("prefetch_num_stages", AttrKind::I64),
            optional_attr("no_reduce_shared_memory_bank_conflicts", AttrKind::Bool),
            optional_attr("use_igemm_convolution", AttrKind::Bool),
            optional_attr("reorder_workgroups_strategy", AttrKind::Stripped(&WORKGROUP_ORDER)),
        ])
        .format(
            "`<` struct($prefetch_num_stages, $no_reduce_shared_memory_bank_conflicts, $use_igemm_convolution, \
             $reorder_workgroups_strategy) `>`",
        )
        .verify(|params| {
            ensure!(params.int("prefetch_num_stages").unwrap_or(0) >= 0, "has a negative prefetch_num_stages");
            Ok(())
        });

static WORKGROUP_ORDER: ParametricDef = ParametricDef::new(
    "iree_gpu.reorder_workgroups_strategy",
    "Whether neighbouring workgroups go along rows or columns",
)
.params(&[attr("value", AttrKind::OneOf(&["None", "Transpose"]))])
.format("`<` $value `>`");

pub(super) static ATTRS: &[&ParametricDef] =
    &[&PIPELINE, &LOWERING_CONFIG, &LANE_CONSTANT, &PIPELINE_OPTIONS, &WORKGROUP_ORDER];

/// Among the settings of a `translation_info`, and on a lowered function: a dictionary for the back end.
pub const LLVM_FUNC_ATTRS: &str = "llvm_func_attrs";

/// What a [`PIPELINE_OPTIONS`] asks for.
#[derive(Clone, Copy)]
pub struct PipelineOptions {
    pub prefetches: bool,
    /// How many blocks of each factor may be in workgroup memory or on their way there, if that is stated.
    pub stages: Option<i64>,
    pub avoids_bank_conflicts: bool,
    pub transposes_workgroups: bool,
}

impl PipelineOptions {
    /// Those of the nearest `translation_info` around the op that has any.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let stated = |holder: Op| {
            let settings = crate::iree_codegen::translation(ir, holder)?.get("configuration")?.as_dict()?;
            settings.get("gpu_pipeline_options")?.as_instance(&PIPELINE_OPTIONS)
        };
        let options = ir.ancestors(op).find_map(stated);
        let get = |name: &str| options?.get(name);
        let order = get("reorder_workgroups_strategy").and_then(|it| it.as_instance(&WORKGROUP_ORDER)?.get("value"));
        let stages = get("prefetch_num_stages").and_then(Attr::as_int);
        Self {
            prefetches: stages.is_none_or(|stages| stages > 1),
            stages,
            avoids_bank_conflicts: get("no_reduce_shared_memory_bank_conflicts") != Some(&Attr::from(true)),
            transposes_workgroups: order.and_then(Attr::as_str) == Some("Transpose"),
        }
    }
}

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

/// The inverse of [`lane_constant`].
pub fn agreeing_lanes(hint: &Attr) -> Option<i64> {
    hint.as_instance(&LANE_CONSTANT)?.get("group_size")?.as_int()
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
