//! Configurations that a program states: puts them where selection and lowering look, or removes them.

pub(crate) mod sizes;

use crate::kernel;
use tilery_dialects::iree_codegen::{
    self, COMPILATION_INFO, CONFIGURATIONS, DENORMALS_F32, LoweringConfigAttr, Recipe, TRANSLATION_INFO, stated,
};
use tilery_dialects::iree_gpu;
use tilery_dialects::target::Target;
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

/// A program may be compiled for CPUs and GPUs, and each heeds only the pipelines and sizes of its own kind.
pub(crate) fn keep_only_for_target(ir: &mut Ir, function: Op) {
    let is_gpu = Target::of(ir, function).is_gpu();
    let is_foreign = |ir: &Ir, op: Op| match iree_codegen::recipe(ir, op) {
        Some(Recipe::Cpu(_) | Recipe::Vmvx) => is_gpu,
        Some(Recipe::Gpu(_)) => !is_gpu,
        _ => false,
    };
    for op in ir.descendants(function) {
        let Some(config) = ir.attr(op, "lowering_config") else { continue };
        let (for_cpu, for_gpu) = (iree_codegen::cpu_entries(config).is_some(), iree_gpu::entries(config).is_some());
        let is_own = if is_gpu { for_gpu } else { for_cpu };
        if !is_own && (for_cpu || for_gpu || ir.ancestors(op).any(|outer| is_foreign(ir, outer))) {
            ir.remove_attr(op, "lowering_config");
        }
    }
    for holder in crate::steps::of(ir, function).into_iter().chain([function]) {
        if is_foreign(ir, holder) {
            let settings = iree_codegen::translation(ir, holder).and_then(|info| info.get("configuration")?.as_dict());
            let mode = settings.and_then(|settings| settings.get(DENORMALS_F32)).cloned();
            mode.into_iter().for_each(|mode| ir.set_attr(function, DENORMALS_F32, mode));
            ir.remove_attr(holder, "translation_info");
        }
    }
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
