//! Moves what a `hal.dispatch.extern` says about its kernel into an executable.

use crate::host;
use crate::outline::identifier;
use tilery_dialects::flow;
use tilery_dialects::hal::executable;
use tilery_dialects::hal::external::{self, Choice};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Op, SymbolTable};
use tilery_passes::Pass;

pub static OUTLINE_DISPATCH_EXTERNS: Pass = Pass::new(
    "iree-flow-outline-dispatch-externs",
    "Turns each hal.dispatch.extern into a hal.executable with a variant for each target, and a flow.dispatch",
    |ir, module, _| {
        let mut symbols = SymbolTable::new(ir, module);
        for function in host::functions(ir, module) {
            for dispatch in ir.find_all(function, &external::DISPATCH_EXTERN) {
                outline(ir, &mut symbols, function, dispatch);
            }
        }
        Ok(())
    },
);

/// What describes the kernel, as opposed to one run of it.
const OF_EXPORT: [&str; 4] = ["layout", "workgroup_size", "subgroup_size", "workgroup_local_memory"];

fn outline(ir: &mut Ir, symbols: &mut SymbolTable, function: Op, dispatch: Op) {
    let mut b = Builder::before(ir, dispatch);
    let holder = executable::executable(&mut b.at(InsertPoint::Before(function)), "");
    let holder_name = symbols.insert(&mut b, holder, "extern_dispatch");
    let export_name = b.str_attr(dispatch, "export_name").unwrap_or_default().to_string();

    let (mut variants, mut entry_points) = (SymbolTable::default(), Vec::new());
    for choice in external::choices(&b, dispatch) {
        let format = choice.target.as_instance(&executable::TARGET).and_then(|target| target.get("format")?.as_str());
        let stem = identifier(format.unwrap_or_default());
        b.point = InsertPoint::End(b.body(holder));
        let variant = build_variant(&mut b, dispatch, &export_name, choice);
        let variant_name = variants.insert(&mut b, variant, &stem);
        entry_points.push(Attr::nested_symbol(&[&holder_name, &variant_name, &export_name]));
    }

    let (operands, mut attrs) = (b.operands(dispatch).to_vec(), b.attrs(dispatch).clone());
    for name in OF_EXPORT.into_iter().chain(["export_name", "targets", "target_ordinals", "target_objects"]) {
        attrs.remove(name);
    }
    b.point = InsertPoint::Before(dispatch);
    let types = b.types(b.results(dispatch));
    let call = b.op(&flow::DISPATCH).operands(&operands).attrs(attrs).results(types);
    let call = call.attr("entry_points", Attr::array(entry_points)).build();
    let results = b.results(call).to_vec();
    b.replace_op(dispatch, &results);
}

fn build_variant(b: &mut Builder, dispatch: Op, export_name: &str, choice: Choice) -> Op {
    let variant = executable::variant(b, "", choice.target);
    b.set_attr(variant, "objects", choice.objects);
    b.point = InsertPoint::End(b.body(variant));
    if !b.blocks(choice.condition).is_empty() {
        let condition = b.take_region(choice.condition);
        b.op(&external::CONDITION).region(condition).build();
    }
    let count = b.regions(dispatch)[0];
    let count = b.clone_region(count, &mut Mapping::default());
    let (constants, bindings) = external::layout_slots(b.attr(dispatch, "layout").expect("it has a layout"));
    let export = executable::export(b, export_name, constants as usize, bindings.len(), count);
    b.set_attr(export, "ordinal", Attr::index(choice.ordinal));
    for name in OF_EXPORT {
        if let Some(attr) = b.attr(dispatch, name).cloned() {
            b.set_attr(export, name, attr);
        }
    }
    variant
}
