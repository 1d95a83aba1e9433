//! A kernel's pipeline and settings, and the attribute by which a source states them on an op.

use super::pipelines::is_opaque;
use super::{CPU_PIPELINE, LOWERING_CONFIG, LoweringConfigAttr, PipelineAttr, Recipe, may_be_pipeline};
use tilery_ir::definition::{AttrKind, Verdict, attr, optional_attr};
use tilery_ir::parse::Parser;
use tilery_ir::{Attr, Attrs, Dialect, Ir, Op, Parametric, ParametricDef, Result, ensure};

pub static TRANSLATION_INFO: ParametricDef =
    ParametricDef::new("iree_codegen.translation_info", "The pipeline that lowers a dispatch, and its settings")
        .params(&[
            attr("pipeline", AttrKind::Such("a pipeline, such as #iree_cpu.pipeline<Default>", may_be_pipeline)),
            optional_attr("codegen_spec", AttrKind::Symbol),
            optional_attr("workgroup_size", AttrKind::I64Array),
            optional_attr("subgroup_size", AttrKind::I64),
            optional_attr("configuration", AttrKind::Dict),
        ])
        .format(
            "`<` `pipeline` `=` $pipeline (`codegen_spec` `=` $codegen_spec^)? \
             (`workgroup_size` `=` $workgroup_size^)? (`subgroup_size` `=` $subgroup_size^)? (`,` $configuration^)? `>`",
        )
        .verify(|params| {
            let is_script = params.get("pipeline").and_then(Attr::recipe) == Some(Recipe::Script);
            ensure!(
                is_script || params.get("codegen_spec").is_none(),
                "has a codegen_spec, which needs the pipeline #iree_codegen.transform_dialect_codegen"
            );
            ensure!(params.int("subgroup_size").unwrap_or(0) >= 0, "has a negative subgroup_size");
            ensure!(workgroup_size(params).iter().all(|&size| size > 0), "has a workgroup_size that is not positive");
            verify_rank(params)
        });

pub static COMPILATION_INFO: ParametricDef =
    ParametricDef::new("iree_codegen.compilation_info", "An op's tile sizes, with the pipeline for its kernel")
        .params(&[
            attr(
                "lowering_config",
                AttrKind::Custom(parse_lowering_config, |printer, config| printer.attribute(config)),
            ),
            attr("translation_info", AttrKind::Stripped(&TRANSLATION_INFO)),
        ])
        .format("`<` `lowering_config` `=` $lowering_config `,` `translation_info` `=` $translation_info `>`");

pub static EXPORT_CONFIG: ParametricDef =
    ParametricDef::new("iree_codegen.export_config", "The workgroup size that a hand-written dispatch asks for")
        .params(&[attr("workgroup_size", AttrKind::I64Array)])
        .format("`<` `workgroup_size` `=` $workgroup_size `>`")
        .verify(verify_rank);

pub static DENORMAL_FP_MATH: ParametricDef =
    ParametricDef::new("iree_codegen.denormal_fp_math", "What a kernel does with denormal numbers")
        .params(&[attr("value", AttrKind::Keyword)])
        .format("`<` $value `>`")
        .verify(|params| {
            let is_known = params.str("value").and_then(DenormalMode::named).is_some();
            ensure!(is_known, "must be none, \"preserve-sign\" or \"positive-zero\"");
            Ok(())
        });

/// The name of a [`DENORMAL_FP_MATH`] in a `translation_info`'s settings, and on a lowered function.
pub const DENORMALS_F32: &str = "iree_codegen.denormal_fp_math_f32";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenormalMode {
    /// Denormals are numbers like any other.
    Keep,
    PreserveSign,
    PositiveZero,
}

impl DenormalMode {
    fn named(name: &str) -> Option<Self> {
        let modes =
            [("none", Self::Keep), ("preserve-sign", Self::PreserveSign), ("positive-zero", Self::PositiveZero)];
        modes.into_iter().find(|(known, _)| *known == name).map(|(_, mode)| mode)
    }

    pub fn of(attr: &Attr) -> Option<Self> {
        Self::named(attr.as_instance(&DENORMAL_FP_MATH)?.get("value")?.as_str()?)
    }
}

fn workgroup_size(params: &Attrs) -> &[i64] {
    params.get("workgroup_size").and_then(Attr::as_dense_array).unwrap_or_default()
}

fn verify_rank(params: &Attrs) -> Verdict {
    ensure!(workgroup_size(params).len() <= 3, "has a workgroup_size of more than three entries");
    Ok(())
}

fn parse_lowering_config(parser: &mut Parser) -> Result<Attr> {
    let (start, config) = (parser.offset(), parser.attr_of_kind(AttrKind::Stripped(&LOWERING_CONFIG))?);
    if config.tiling_levels().is_none() && !is_opaque(&config) {
        return Err(parser.error_at(start, "expected an #iree_codegen.lowering_config or an #iree_cpu.lowering_config"));
    }
    Ok(config)
}

pub fn translation_info(pipeline: &str, configuration: Attrs) -> Attr {
    let mut params = Attrs::default().with("pipeline", CPU_PIPELINE.attr(Attrs::default().with("value", pipeline)));
    if !configuration.is_empty() {
        params.set("configuration", configuration);
    }
    TRANSLATION_INFO.attr(params)
}

pub fn compilation_info(lowering_config: Attr, translation_info: Attr) -> Attr {
    COMPILATION_INFO
        .attr(Attrs::default().with("lowering_config", lowering_config).with("translation_info", translation_info))
}

/// The parameters of the function's `translation_info`.
pub fn translation(ir: &Ir, function: Op) -> Option<&Parametric> {
    ir.attr(function, "translation_info")?.as_instance(&TRANSLATION_INFO)
}

/// What the pipeline in the function's `translation_info` asks for.
pub fn recipe(ir: &Ir, function: Op) -> Option<Recipe<'_>> {
    translation(ir, function)?.get("pipeline")?.recipe()
}

/// The setting that names the CPU pipeline whose sizes the ops have, where the kernel's own pipeline is another kind.
pub const CHOSEN_PIPELINE: &str = "cpu_pipeline";

/// The CPU pipeline and the settings in the function's `translation_info`.
pub fn cpu_pipeline(ir: &Ir, function: Op) -> Option<(&str, Attrs)> {
    let settings = translation(ir, function)?.get("configuration").and_then(Attr::as_dict);
    let chosen = settings.and_then(|settings| settings.get(CHOSEN_PIPELINE)?.recipe());
    let name = |recipe| if let Recipe::Cpu(name) = recipe { Some(name) } else { None };
    let pipeline = name(recipe(ir, function)?).or_else(|| name(chosen?))?;
    Some((pipeline, settings.cloned().unwrap_or_default()))
}

/// A `translation_info` for which [`cpu_pipeline`] gives `name`, and that keeps all else of the one that is `stated`.
pub fn with_cpu_pipeline(stated: Option<&Attr>, name: &str) -> Attr {
    let Some(Parametric::Registered { params, .. }) = stated.and_then(|info| info.as_instance(&TRANSLATION_INFO))
    else {
        return translation_info(name, Attrs::default());
    };
    let pipeline = CPU_PIPELINE.attr(Attrs::default().with("value", name));
    if let Some(Recipe::Cpu(_)) = params.get("pipeline").and_then(Attr::recipe) {
        return TRANSLATION_INFO.attr(params.clone().with("pipeline", pipeline));
    }
    let settings = params.get("configuration").and_then(Attr::as_dict).cloned().unwrap_or_default();
    TRANSLATION_INFO.attr(params.clone().with("configuration", settings.with(CHOSEN_PIPELINE, pipeline)))
}

pub(super) fn part() -> Dialect {
    let attrs = vec![&TRANSLATION_INFO, &COMPILATION_INFO, &EXPORT_CONFIG, &DENORMAL_FP_MATH];
    Dialect { attrs, ..Dialect::default() }
}
