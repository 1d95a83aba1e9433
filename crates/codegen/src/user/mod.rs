//! Configurations that a program states: puts them where selection and lowering look, or removes them.

pub(crate) mod sizes;

use crate::kernel;
use tilery_dialects::iree_codegen::{
    COMPILATION_INFO, CONFIGURATIONS, DENORMALS_F32, LoweringConfigAttr, TRANSLATION_INFO, stated,
};
use tilery_ir::{Attr, Ir, Op, Result};
use tilery_passes::Pass;

pub static MATERIALIZE_USER_CONFIGS: Pass = Pass::new(
    "iree-codegen-materialize-user-configs",
    "Splits each compilation_info into its op's lowering_config and its kernel's translation_info",
    |ir, root, _| kernel::for_each_function(ir, root, materialize),
);

pub static STRIP_COMPILATION_INFO: Pass = Pass::new(
    "iree-codegen-strip-compilation-info",
    "Removes every compilation_info, lowering_config and translation_info, so that selection starts afresh",
    |ir, root, _| {
        for op in ir.descendants(root).into_iter().chain([root]) {
            CONFIGURATIONS.into_iter().for_each(|name| _ = ir.remove_attr(op, name));
        }
        Ok(())
    },
);

pub(crate) fn materialize(ir: &mut Ir, function: Op) -> Result<()> {
    for op in ir.descendants(function).into_iter().chain([function]) {
        check_kinds(ir, op)?;
        if op == function && stated(ir, op, "lowering_config").is_some() {
            return Err(ir.error(op, "a function has no loops to tile").help("put the sizes on the op that drives it"));
        }
        let parts = ["lowering_config", "translation_info"].map(|name| (name, stated(ir, op, name).cloned()));
        let Some(whole) = ir.remove_attr(op, "compilation_info") else { continue };
        for (name, part) in parts {
            if whole.as_instance(&COMPILATION_INFO).and_then(|whole| whole.get(name)) != part.as_ref() {
                return Err(ir
                    .error(op, format!("has a compilation_info and another {name}"))
                    .help("keep one of them"));
            }
            part.into_iter().for_each(|part| ir.set_attr(op, name, part));
        }
    }
    for op in ir.descendants(function) {
        let holder = ir.ancestors(op).find(|&outer| crate::steps::is_step(ir, outer)).unwrap_or(function);
        if !crate::steps::is_step(ir, op) {
            raise(ir, op, holder, "translation_info")?;
            raise(ir, op, function, DENORMALS_F32)?;
        }
    }
    Ok(())
}

fn check_kinds(ir: &Ir, op: Op) -> Result<()> {
    let kinds: [fn(&Attr) -> bool; 3] = [
        |attr| attr.as_instance(&COMPILATION_INFO).is_some(),
        |attr| attr.tiling_levels().is_some(),
        |attr| attr.as_instance(&TRANSLATION_INFO).is_some(),
    ];
    let is_wrong = |(name, fits): &(&str, fn(&Attr) -> bool)| ir.attr(op, name).is_some_and(|attr| !fits(attr));
    match CONFIGURATIONS.into_iter().zip(kinds).find(is_wrong) {
        Some((name, _)) => Err(ir.error(op, format!("its {name} must be an #iree_codegen.{name}"))),
        None => Ok(()),
    }
}

/// Moves an attribute that speaks of a whole kernel from an op to the function or step around it.
fn raise(ir: &mut Ir, op: Op, holder: Op, name: &'static str) -> Result<()> {
    let Some(attr) = ir.remove_attr(op, name) else { return Ok(()) };
    if ir.attr(holder, name).is_some_and(|known| *known != attr) {
        let error = ir.error(op, format!("its kernel has another {name} already"));
        return Err(error.help("state one for each kernel, on its function or on one of its ops"));
    }
    ir.set_attr(holder, name, attr);
    Ok(())
}
