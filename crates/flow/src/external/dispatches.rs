//! Points dispatches at the external kernels that were chosen, and holds them to their layouts.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow;
use tilery_dialects::hal::{external, words};
use tilery_ir::{Attr, Builder, Ir, Op, Result, Type, Value};

pub(super) fn redirect(ir: &mut Ir, module: Op, sources: &[Op]) -> Result<()> {
    if sources.is_empty() {
        return Ok(());
    }
    for dispatch in ir.find_all(module, &flow::DISPATCH) {
        let entry_points = ir.attr(dispatch, "entry_points").and_then(Attr::as_array).unwrap_or_default();
        let paths = || entry_points.iter().filter_map(Attr::as_symbol_path);
        let source_of = |path: &[String]| sources.iter().copied().find(|&op| ir.symbol_name(op) == Some(&path[0]));
        if paths().all(|path| source_of(path).is_none()) {
            continue;
        }
        let chosen = paths().find_map(|path| {
            let name = path.last()?;
            Some((ir.find_symbol(source_of(path)?, name)?, Attr::nested_symbol(&[&path[0], name])))
        });
        let (export, reference) =
            chosen.ok_or_else(|| ir.error(dispatch, "the variant for this target has no export of that name"))?;
        check_layout(ir, dispatch, export)?;
        ir.set_attr(dispatch, "entry_points", Attr::array([reference]));
        keep_order_of_scalars(&mut Builder::before(ir, dispatch), dispatch);
    }
    Ok(())
}

fn check_layout(ir: &Ir, dispatch: Op, export: Op) -> Result<()> {
    let name = ir.symbol_name(export).unwrap_or_default();
    let ties: Vec<Option<usize>> =
        (0..ir.results(dispatch).len()).map(|n| flow::tied_operand(ir, dispatch, n)).collect();
    let (mut constants, mut is_written) = (0, Vec::new());
    for (position, ty) in ir.types(ir.port(dispatch, "arguments")).into_iter().enumerate() {
        match words::count(&ty) {
            Some(count) => constants += count,
            None if ty.is_tensor() => is_written.push(ties.contains(&Some(position))),
            None => return Err(ir.error(dispatch, format!("a kernel cannot be passed {ty}"))),
        }
    }
    is_written.extend(ties.iter().filter(|tie| tie.is_none()).map(|_| true));

    let [wanted_constants, wanted_bindings] =
        ["constants", "bindings"].map(|slots| ir.int_attr(export, slots).unwrap_or_default() as usize);
    if (wanted_constants, wanted_bindings) != (constants, is_written.len()) {
        let message = format!(
            "the layout of {name} has {wanted_constants} constants and {wanted_bindings} bindings, \
             but this dispatch gives {constants} and {}",
            is_written.len()
        );
        let help = "a scalar is one constant, or two if it is an index or has 64 bits; \
                    each tensor argument is a binding, and then each result that is not tied";
        return Err(ir.error(dispatch, message).help(help));
    }
    let read_only = ir.attr(export, "layout").map(|layout| external::layout_slots(layout).1).unwrap_or_default();
    if let Some(binding) = read_only.iter().zip(&is_written).position(|(&read_only, &written)| read_only && written) {
        return Err(ir.error(dispatch, format!("binding {binding} of {name} is ReadOnly, but it holds a result")));
    }
    let takes = ir.child_blocks(export).next().map_or(0, |count| ir.args(count).len());
    match ir.port(dispatch, "workload").len() {
        given if given == takes => Ok(()),
        given => Err(ir.error(dispatch, format!("the count of {name} takes a workload of {takes}, not {given}"))),
    }
}

/// The stream conversion passes each `index` first, which a kernel that is compiled already would not expect.
fn keep_order_of_scalars(b: &mut Builder, dispatch: Op) {
    let given = b.port(dispatch, "arguments").to_vec();
    let widened =
        |value: Value| if b.ty(value).is_index() { b.cast(&arith::INDEX_CAST, value, &Type::I64) } else { value };
    let arguments: Vec<Value> = given.into_iter().map(widened).collect();
    b.set_port(dispatch, "arguments", &arguments);
}
