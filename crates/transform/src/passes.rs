//! The steps that run passes.

use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_ir::{Attr, Ir, Op, Traits};

pub(crate) fn apply_registered_pass(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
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
