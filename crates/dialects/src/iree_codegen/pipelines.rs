//! The attributes that name a way to lower a kernel.

use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::parse::Parser;
use tilery_ir::{Attr, Dialect, Parametric, ParametricDef, Result};

pub static CPU_PIPELINE: ParametricDef = ParametricDef::new("iree_cpu.pipeline", "A way to lower a dispatch for a CPU")
    .params(&[attr("value", AttrKind::Keyword)])
    .format("`<` $value `>`");

/// The name of the [`CPU_PIPELINE`] for attention.
pub const ATTENTION_PIPELINE: &str = "LinalgExtTileAndVectorize";

pub static VMVX_PIPELINE: ParametricDef =
    ParametricDef::new("iree_codegen.vmvx_pipeline", "Lowers a kernel for the virtual machine");

pub static NO_PIPELINE: ParametricDef =
    ParametricDef::new("iree_codegen.no_pipeline", "Leaves a kernel as it is: it is lowered already");

pub static TRANSFORM_DIALECT_CODEGEN: ParametricDef =
    ParametricDef::new("iree_codegen.transform_dialect_codegen", "Lowers a kernel by a transform script");

pub static PASS_PIPELINE: ParametricDef =
    ParametricDef::new("iree_codegen.pass_pipeline", "Lowers a kernel by the passes that it names")
        .params(&[attr("pipeline", AttrKind::Custom(parse_passes, |printer, text| printer.attribute(text)))])
        .format("`<` $pipeline `>`");

fn parse_passes(parser: &mut Parser) -> Result<Attr> {
    let (start, text) = (parser.offset(), parser.string()?);
    parser.check_pass_pipeline(&text, start)?;
    Ok(text.into())
}

/// What a pipeline attribute asks of lowering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe<'a> {
    /// The list of passes that the CPU back end has under this name.
    Cpu(&'a str),
    /// The same for the GPU back end.
    Gpu(&'a str),
    Vmvx,
    /// A pipeline in MLIR's syntax.
    Passes(&'a str),
    /// The sequence that the `translation_info` names.
    Script,
    Nothing,
}

/// IREE's `PipelineAttrInterface`: the attributes that may stand in a `translation_info`.
pub trait PipelineAttr {
    /// `None` for an attribute that is no pipeline.
    fn recipe(&self) -> Option<Recipe<'_>>;
}

impl PipelineAttr for Parametric {
    fn recipe(&self) -> Option<Recipe<'_>> {
        if self.is(&CPU_PIPELINE) {
            return self.get("value")?.as_str().map(Recipe::Cpu);
        }
        if self.is(&crate::iree_gpu::PIPELINE) {
            return self.get("value")?.as_str().map(Recipe::Gpu);
        }
        if self.is(&PASS_PIPELINE) {
            return self.get("pipeline")?.as_str().map(Recipe::Passes);
        }
        let markers = [
            (&VMVX_PIPELINE, Recipe::Vmvx),
            (&TRANSFORM_DIALECT_CODEGEN, Recipe::Script),
            (&NO_PIPELINE, Recipe::Nothing),
        ];
        markers.into_iter().find(|(def, _)| self.is(def)).map(|(_, recipe)| recipe)
    }
}

impl PipelineAttr for Attr {
    fn recipe(&self) -> Option<Recipe<'_>> {
        if let Self::Dialect(instance) = self { instance.recipe() } else { None }
    }
}

/// Whether the attribute is a pipeline, or may be one of a dialect that is not registered.
pub fn may_be_pipeline(attr: &Attr) -> bool {
    attr.recipe().is_some() || is_opaque(attr)
}

pub(super) fn is_opaque(attr: &Attr) -> bool {
    matches!(attr, Attr::Dialect(instance) if matches!(**instance, Parametric::Opaque { .. }))
}

pub(super) fn part() -> Dialect {
    let attrs = vec![&CPU_PIPELINE, &VMVX_PIPELINE, &NO_PIPELINE, &TRANSFORM_DIALECT_CODEGEN, &PASS_PIPELINE];
    Dialect { attrs, ..Dialect::default() }
}
