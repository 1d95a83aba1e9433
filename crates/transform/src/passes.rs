//! The steps that run passes.

use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_ir::{Attr, Ir, Op, Traits};

pub(crate) fn apply_registered_pass(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    crate::tiling::check_plans(run)?;
    let (script, payload) = (run.script, &mut *run.payload);
    let option = |(name, value): (&str, &Attr)| match value {
        Attr::Str(text) => format!("{name}=\"{text}\" "),
        Attr::Int(number, ty) if *ty != tilery_ir::Type::I1 => format!("{name}={number} "),
        Attr::Unit => format!("{name} "),
        other => format!("{name}={other} "),
    };
    let options = script.attr(op, "options").and_then(Attr::as_dict).into_iter().flat_map(|all| all.iter());
    let options: String = options.map(option).collect();
    let text = format!("{}{{{options}}}", script.str_attr(op, "pass_name").unwrap_or_default());
    for &target in &handles[0].ops {
        if !payload.has(target, Traits::ISOLATED) {
            let error =
                script.error(op, format!("a pass runs on a function or a module, not on a '{}'", payload.name(target)));
            return Err(error.help("take the function with transform.get_parent_op").into());
        }
        tilery_codegen::recipe::run_passes(payload, target, &text)?;
    }
    Ok(handles)
}

pub(crate) fn clean(run: &mut Interpreter, targets: &Handle, cleanup: fn(&mut Ir, Op)) -> Outcome {
    for &target in &targets.ops {
        if run.payload.is_live(target) {
            cleanup(run.payload, target);
        }
    }
    Ok(Vec::new())
}

/// Tilery has one set of patterns, so whichever are named, all run.
pub(crate) fn apply_patterns(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    if !run.script.descendants(op).is_empty() {
        clean(run, &handles[0], tilery_passes::canonicalize)?;
    }
    if run.script.attr(op, "apply_cse").is_some() {
        clean(run, &handles[0], tilery_passes::cse)?;
    }
    Ok(Vec::new())
}

/// Moves invariants out of a loop, and of the others in its function.
pub(crate) fn hoist_around(ir: &mut Ir, target: Op) {
    let function = std::iter::once(target).chain(ir.ancestors(target)).find(|&op| ir.has(op, Traits::ISOLATED));
    tilery_passes::hoist_loop_invariants(ir, function.unwrap_or(target));
}
