//! How an operand is copied to workgroup memory: the entries of a configuration's `promotion_types`.

use crate::iree_codegen::Swizzle;
use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::{Attr, Attrs, ParametricDef};

pub static DERIVED_THREAD_CONFIG: ParametricDef =
    ParametricDef::new("iree_gpu.derived_thread_config", "A copy that all threads of the workgroup share");

pub static SWIZZLE_OPERAND: ParametricDef =
    ParametricDef::new("iree_gpu.swizzle_operand", "A copy to workgroup memory that has a swizzle hint")
        .params(&[
            attr("copy_config", AttrKind::Any),
            attr("swizzle", AttrKind::Such("a swizzle", |attr| attr.access_elements().is_some())),
        ])
        .format("`<` struct($copy_config, $swizzle) `>`");

pub(super) static ATTRS: &[&ParametricDef] = &[&DERIVED_THREAD_CONFIG, &SWIZZLE_OPERAND];

pub fn promotion(swizzle: Option<Attr>) -> Attr {
    let copy = DERIVED_THREAD_CONFIG.attr(Attrs::default());
    let Some(swizzle) = swizzle else { return copy };
    SWIZZLE_OPERAND.attr(Attrs::default().with("copy_config", copy).with("swizzle", swizzle))
}

/// The inverse of [`promotion`]. `None` for any other way to copy.
pub fn promotion_swizzle(promotion: &Attr) -> Option<Option<&Attr>> {
    let swizzled = promotion.as_instance(&SWIZZLE_OPERAND);
    swizzled.map_or(Some(promotion), |params| params.get("copy_config"))?.as_instance(&DERIVED_THREAD_CONFIG)?;
    Some(swizzled.and_then(|params| params.get("swizzle")))
}
