//! What a program takes from outside itself: devices, functions of the host, and kernels in object files.

use crate::compile::run_steps;
use crate::{Options, Phase, Progress, Source};
use std::path::PathBuf;
use tilery_dialects::flow;
use tilery_dialects::hal::external::DISPATCH_EXTERN;
use tilery_dialects::placement::Devices;
use tilery_ir::{Module, Result};
use tilery_passes::{PassManager, Step};

/// Brings these to the one form that the phases know. It changes nothing in a program that has that form.
pub(crate) fn prepare(
    mut module: Module,
    done: Option<Phase>,
    source: &Source,
    options: &Options,
    progress: &mut dyn Progress,
) -> Result<Module> {
    let Module { ir, root } = &module;
    let ops = ir.descendants(*root);
    let has = |def| ops.iter().any(|&op| ir.is(op, def));
    if let (Some(phase), Some(&function)) = (done, ir.find_all(*root, &flow::FUNC).first()) {
        let error = ir.error(function, format!("a flow.func is imported before the phase '{phase}' ends"));
        return Err(error.help("leave out --compile-from"));
    }
    let passes = [
        (has(&DISPATCH_EXTERN), &tilery_flow::OUTLINE_DISPATCH_EXTERNS),
        (Devices::of(ir, *root)?.count() > 0, &tilery_flow::RESOLVE_AFFINITIES),
        (has(&flow::FUNC), &tilery_flow::IMPORT_FLOW_FUNCTIONS),
    ];
    let needed = passes.into_iter().filter(|&(is_needed, _)| is_needed);
    let steps: Vec<Step> = needed.map(|(_, pass)| Step::Pass(pass, Default::default())).collect();
    if !steps.is_empty() {
        module = run_steps(Phase::Input, &steps, module, options, progress)?;
    }
    let mut folders = options.object_paths.clone();
    folders.extend(source.folder().map(PathBuf::from));
    folders.push(".".into());
    tilery_flow::embed_ukernel_objects(&mut module.ir, module.root, &folders)?;
    tilery_flow::embed_objects(&mut module.ir, module.root, &folders)?;
    Ok(module)
}

/// Takes the microkernels on memrefs out of a source program, and brings them to the ops that kernels have.
pub(crate) fn set_microkernels_aside(module: &mut Module) -> Result<Option<Module>> {
    // The phases on tensors take any linalg op for one of theirs, so none may be left.
    const LOWERING: &str =
        "tilery-import-util-functions, inline, symbol-dce, scf-forall-to-for, convert-linalg-to-loops, lower-affine";
    tilery_codegen::OUTLINE_HOST_STEPS.apply(&mut module.ir, module.root)?;
    let Some(mut aside) = tilery_flow::gather_ukernels(&mut module.ir, module.root)? else { return Ok(None) };
    let steps = Step::parse_pipeline(LOWERING, &crate::passes())?;
    PassManager { verify_each: false, observer: &mut () }.run(&steps, &mut aside.ir, aside.root)?;
    Ok(Some(aside))
}
