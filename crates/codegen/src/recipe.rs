//! Pipelines that a kernel brings along: a list of passes, a transform script, or none at all.

use crate::kernel::Kernel;
use crate::pipeline::Pipeline;
use tilery_dialects::iree_codegen::{self, CHOSEN_PIPELINE, CPU_PIPELINE, Recipe, TRANSLATION_INFO};
use tilery_dialects::iree_gpu;
use tilery_dialects::target::Target;
use tilery_ir::{Attr, Attrs, Error, Ir, Op, Parametric, Result};
use tilery_passes::{Pass, PassManager, Step};

/// These need more than a function, and run on every kernel anyway.
static ON_EXECUTABLES: &[&Pass] = &[
    &crate::specialize::SPECIALIZE_EXPORTS,
    &crate::steps::OUTLINE_HOST_STEPS,
    &crate::steps::SPLIT_INTO_STEPS,
    &crate::select::SELECT_LOWERING_STRATEGY,
    &crate::gpu::SELECT_LOWERING_STRATEGY,
    &crate::dispatch_config::CREATE_DISPATCH_CONFIG,
    &crate::counts::RESOLVE_WORKGROUP_COUNT_HINTS,
    &crate::dispatch_config::PROPAGATE_DISPATCH_CONFIG,
];

/// Runs what the function's `translation_info` names, and says whether the usual stages are to finish the work.
pub(crate) fn follow(ir: &mut Ir, function: Op) -> Result<bool> {
    crate::denormals::settle_mode(ir, function)?;
    match iree_codegen::recipe(ir, function) {
        Some(Recipe::Nothing) => check_lowered(ir, function).map(|()| false),
        Some(Recipe::Passes(text)) => {
            let text = text.to_string();
            take_over(ir, function);
            run_passes(ir, function, &text).map(|()| true)
        }
        Some(Recipe::Script) => {
            let error = ir.error(function, "names a transform script that has not been run");
            Err(error.help("run iree-codegen-lower-executable-using-transform-dialect first"))
        }
        Some(Recipe::Vmvx) if !Target::of(ir, function).is_vmvx() => {
            let error = ir.error(function, "names the vmvx_pipeline, but its target is a processor");
            Err(error.help("compile with --target=vmvx, or name no pipeline to have one chosen"))
        }
        Some(Recipe::Cpu(_) | Recipe::Gpu(_) | Recipe::Vmvx) | None => Ok(true),
    }
}

/// Replaces the function's own pipeline, which is about to run, by the one that selection chose for its stages.
pub fn take_over(ir: &mut Ir, function: Op) {
    let chosen = iree_codegen::cpu_pipeline(ir, function).map_or(Pipeline::Plain.name(), |(name, _)| name);
    let chosen = match iree_gpu::pipeline_of(ir, function) {
        Some(name) => iree_gpu::pipeline(name),
        None => CPU_PIPELINE.attr(Attrs::default().with("value", chosen)),
    };
    let Some(Parametric::Registered { params, .. }) = iree_codegen::translation(ir, function) else { return };
    let mut params = params.clone().with("pipeline", chosen);
    params.remove("codegen_spec");
    let mut settings = params.remove("configuration").as_ref().and_then(Attr::as_dict).cloned().unwrap_or_default();
    settings.remove(CHOSEN_PIPELINE);
    settings.remove(iree_gpu::CHOSEN_PIPELINE);
    if !settings.is_empty() {
        params.set("configuration", settings);
    }
    ir.set_attr(function, "translation_info", TRANSLATION_INFO.attr(params));
}

fn check_lowered(ir: &mut Ir, function: Op) -> Result<()> {
    let holds_tensor = |&op: &Op| ir.operands(op).iter().chain(ir.results(op)).any(|&value| ir.ty(value).is_tensor());
    let first = Kernel::of(ir, function).map(|kernel| kernel.root(ir));
    if let Some(op) = first.or_else(|| ir.descendants(function).into_iter().find(holds_tensor)) {
        let error = ir.error(op, "its kernel has #iree_codegen.no_pipeline, so nothing lowers this op on tensors");
        return Err(error.help("write the kernel as loops over flat memrefs, or name another pipeline"));
    }
    ir.remove_attr(function, "translation_info");
    Ok(())
}

/// Runs a pipeline in MLIR's syntax on a kernel's function.
pub fn run_passes(ir: &mut Ir, function: Op, text: &str) -> Result<()> {
    let mut known: Vec<&'static Pass> = [tilery_passes::PASSES, crate::PASSES].concat();
    known.retain(|pass| ON_EXECUTABLES.iter().all(|other| !pass.contains(other)));
    let refusal = |why: &str| {
        let error = ir.error(function, format!("its pass pipeline cannot run on a kernel: {why}"));
        error.help("it may name the passes that lower one function, canonicalize, cse and loop-invariant-code-motion")
    };
    let steps = Step::parse_pipeline(text, &known)
        .map_err(|error| refusal(&format!("among those that can, {}", error.diagnostics[0].message)))?;
    let steps = on_function(steps).map_err(|anchor| refusal(&format!("a kernel is a func.func, not a '{anchor}'")))?;
    PassManager { verify_each: false, observer: &mut () }.run(&steps, ir, function)?;
    tilery_ir::verify(ir, function).map_err(Error::into_internal)
}

/// The steps without the nesting that leads from a module to its functions. `Err` has any other anchor.
fn on_function(steps: Vec<Step>) -> Result<Vec<Step>, String> {
    let unwrapped = |step: Step| match step {
        Step::Nested(anchor, inner) if ["builtin.module", "func.func", "any"].contains(&anchor.as_str()) => {
            on_function(inner)
        }
        Step::Nested(anchor, _) => Err(anchor),
        step => Ok(vec![step]),
    };
    Ok(steps.into_iter().map(unwrapped).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}
