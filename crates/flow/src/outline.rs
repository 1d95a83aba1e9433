//! Moves constants and dispatch bodies out of functions, to the module.

use crate::host;
use tilery_dialects::iree_codegen;
use tilery_dialects::{arith, flow, func, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, SymbolTable, Type, builtin};
use tilery_passes::Pass;

pub static OUTLINE_CONSTANTS: Pass = Pass::new(
    "iree-flow-outline-constants",
    "Moves the host's tensor constants into globals, equal ones into one",
    |ir, module, _| {
        outline_constants(ir, module);
        Ok(())
    },
);

pub static OUTLINE_DISPATCH_REGIONS: Pass = Pass::new(
    "iree-flow-outline-dispatch-regions",
    "Turns each flow.dispatch.workgroups into a flow.executable and a flow.dispatch",
    |ir, module, _| {
        let mut symbols = SymbolTable::new(ir, module);
        for function in host::functions(ir, module) {
            let stem = identifier(ir.symbol_name(function).unwrap_or("initializer"));
            let mut dispatches = host::ops(ir, function);
            dispatches.retain(|&op| ir.is(op, &flow::DISPATCH_WORKGROUPS));
            for (number, dispatch) in dispatches.into_iter().enumerate() {
                outline_dispatch(ir, &mut symbols, function, dispatch, &format!("{stem}_dispatch_{number}"));
            }
        }
        Ok(())
    },
);

/// A name that every back end can give to a function.
pub(crate) fn identifier(name: &str) -> String {
    let start = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
    start.chars().chain(name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' })).collect()
}

fn outline_constants(ir: &mut Ir, module: Op) {
    let (mut symbols, mut names) = (SymbolTable::new(ir, module), HashMap::<Attr, String>::default());
    let functions = host::functions(ir, module);
    for op in functions.iter().flat_map(|&function| host::ops(ir, function)).collect::<Vec<_>>() {
        if !ir.is(op, &arith::CONSTANT) || !ir.ty(ir.result(op)).is_tensor() {
            continue;
        }
        let (value, ty) = (ir.attr(op, "value").expect("a constant has a value").clone(), ir.ty(ir.result(op)).clone());
        let mut b = Builder::before(ir, op);
        let name = names.entry(value).or_insert_with_key(|value| {
            let global =
                util::global(&mut b.at(InsertPoint::Before(functions[0])), "", ty.clone(), Some(value.clone()));
            symbols.insert(&mut b, global, "__constant")
        });
        let loaded = util::load_global(&mut b, name, ty);
        ir.replace_op(op, &[loaded]);
    }
}

fn outline_dispatch(ir: &mut Ir, symbols: &mut SymbolTable, function: Op, dispatch: Op, stem: &str) {
    let (entry, regions) = (ir.body(dispatch), ir.regions(dispatch).to_vec());
    let [body, count] = [0, 1].map(|index| ir.take_region(regions[index]));
    let end = ir.terminator(entry);
    func::ret(&mut Builder::before(ir, end), &[]);
    ir.erase(end);

    let mut b = Builder::before(ir, dispatch);
    b.point = InsertPoint::Before(function);
    let contents = b.region(&[], |_, _| {});
    let executable = b.op(&flow::EXECUTABLE).attr("sym_visibility", "private").region(contents).build();
    let name = symbols.insert(&mut b, executable, stem);
    b.point = InsertPoint::End(b.body(executable));
    let export = b.op(&flow::EXECUTABLE_EXPORT).attr("sym_visibility", "public").attr("sym_name", name.as_str());
    export.attr("function_ref", Attr::symbol(&name)).region(count).build();
    let steering = iree_codegen::steering(&b, dispatch);
    steering.iter().for_each(|(name, _)| _ = b.remove_attr(dispatch, name));
    let ty = Type::function(b.types(b.args(entry)), Vec::new());
    let functions = b.region(&[], |b, _| {
        b.op(&func::FUNC)
            .attrs(steering)
            .attr("sym_name", name.as_str())
            .attr("function_type", ty)
            .region(body)
            .build();
    });
    b.op(&builtin::MODULE).region(functions).build();
    b.op(&flow::EXECUTABLE_END).build();

    b.point = InsertPoint::Before(dispatch);
    let (operands, attrs, types) =
        (b.operands(dispatch).to_vec(), b.attrs(dispatch).clone(), b.types(b.results(dispatch)));
    let call = b.op(&flow::DISPATCH).operands(&operands).attrs(attrs).results(types);
    let call = call.attr("entry_points", Attr::array([Attr::nested_symbol(&[&name, &name])])).build();
    let results = b.results(call).to_vec();
    b.replace_op(dispatch, &results);
}
