//! Records which parameters a program needs, while its types are still those of the files.

use tilery_abi::parameters::MANIFEST_PREFIX;
use tilery_dialects::parameter::{Named, Reference};
use tilery_dialects::{flow, util};
use tilery_ir::{Attr, Attrs, HashSet, Ir, Op, Result, Type};
use tilery_passes::{Options, Pass};

pub static LIST_PARAMETERS: Pass = Pass::new(
    "tilery-list-parameters",
    "Lists the parameters with constant keys in the module's reflection, for the runtime to check",
    run,
);

const REFLECTION: &str = "iree.reflection";

fn run(ir: &mut Ir, module: Op, _: &Options) -> Result<()> {
    let (mut seen, mut lines) = (HashSet::default(), Vec::new());
    for op in ir.descendants(module) {
        let Some((access, ty, [scope, key])) = need(ir, op) else { continue };
        if scope.contains('\t') {
            return Err(ir.error(op, "the scope of a parameter cannot have a tab in it"));
        }
        let line = format!("{access}\t{ty}\t{scope}\t{key}");
        lines.extend(seen.insert(line.clone()).then_some(line));
    }
    if lines.is_empty() {
        return Ok(());
    }
    let mut reflection = Attrs::default();
    let earlier = ir.attr(module, REFLECTION).and_then(Attr::as_dict).into_iter().flat_map(Attrs::iter);
    for (key, value) in earlier.filter(|(key, _)| !key.starts_with(MANIFEST_PREFIX)) {
        reflection.set(key.to_string(), value.clone());
    }
    for (number, line) in lines.into_iter().enumerate() {
        reflection.set(format!("{MANIFEST_PREFIX}{number}"), line);
    }
    ir.set_attr(module, REFLECTION, reflection);
    Ok(())
}

/// The access, the type, the scope and the key.
fn need(ir: &Ir, op: Op) -> Option<(&'static str, String, [String; 2])> {
    let part = |ty: &Type| format!("*x{}", element_name(ty));
    if ir.is(op, &util::GLOBAL) {
        let (named, ty) = (Named::of_global(ir, op)?, util::global_type(ir, op));
        let whole = || ty.shape().iter().map(|size| format!("{size}x")).collect::<String>() + &element_name(ty);
        return Some((
            "read",
            if named.is_part() { part(ty) } else { whole() },
            [named.scope, named.key].map(String::from),
        ));
    }
    let accesses = [(&flow::PARAMETER_LOAD, "read"), (&flow::PARAMETER_WRITE, "write")];
    let (_, access) = accesses.into_iter().find(|(def, _)| ir.is(op, def))?;
    let Reference { scope, key } = Reference::of(ir, op);
    Some((access, part(ir.ty(ir.result(op))), [scope?, key?]))
}

fn element_name(tensor: &Type) -> String {
    if tensor.element().is_index() { "i64".into() } else { tensor.element().to_string() }
}
