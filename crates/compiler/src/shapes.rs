//! `--shape` and `--dim` for MLIR: gives the arguments of public functions static sizes.

use crate::Options;
use tilery_dialects::{flow, symbolic};
use tilery_ir::{
    Attr, Builder, DYNAMIC, Error, InsertPoint, Ir, Mapping, Module, Op, Result, SymbolTable, Traits, Type, Value,
};

struct Input {
    function: Op,
    value: Value,
    name: String,
    dim_names: Vec<String>,
    shape: Vec<i64>,
}

pub fn fix(module: &mut Module, options: &Options) -> Result<()> {
    let Module { ir, root } = module;
    let mut inputs = inputs(ir, *root);
    for (name, sizes) in &options.shapes {
        fix_shape(ir, &mut inputs, name, sizes)?;
    }
    for (name, size) in &options.dims {
        fix_dim(ir, &mut inputs, name, *size)?;
    }
    inputs.retain(|input| input.shape != ir.ty(input.value).shape());
    for inputs in inputs.chunk_by(|first, second| first.function == second.function) {
        spare_callers(ir, *root, inputs[0].function);
        inputs.iter().for_each(|input| refine(ir, input));
    }
    Ok(())
}

fn inputs(ir: &Ir, root: Op) -> Vec<Input> {
    let is_entry = |&op: &Op| ir.has(op, Traits::FUNCTION) && !ir.is_private(op) && ir.child_blocks(op).count() > 0;
    let mut inputs = Vec::new();
    for function in ir.iter_ops(ir.body(root)).filter(is_entry) {
        for (index, &value) in ir.args(ir.body(function)).iter().enumerate() {
            let attr = |name: &str| ir.attr(function, "arg_attrs")?.as_array()?.get(index)?.as_dict()?.get(name);
            let name = attr("iree.abi.name").and_then(Attr::as_str).map_or_else(|| format!("arg{index}"), String::from);
            let dim_names = attr("tilery.dim_names").and_then(Attr::as_array).unwrap_or_default();
            let dim_names = dim_names.iter().map(|name| name.as_str().unwrap_or_default().into()).collect();
            if ir.ty(value).is_tensor() {
                inputs.push(Input { function, value, name, dim_names, shape: ir.ty(value).shape().into() });
            }
        }
    }
    inputs
}

fn none_named<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a String>) -> Error {
    let mut known: Vec<&str> = known.map(String::as_str).filter(|name| !name.is_empty()).collect();
    known.sort_unstable();
    known.dedup();
    let help = if known.is_empty() { "it has none".into() } else { format!("it has: {}", known.join(", ")) };
    Error::new(format!("the program has no {what} named '{name}'")).help(help)
}

fn fix_shape(ir: &Ir, inputs: &mut [Input], name: &str, sizes: &[i64]) -> Result<()> {
    let is_named = |input: &Input| input.name == name || format!("arg{}", ir.position(input.value)) == name;
    if !inputs.iter().any(is_named) {
        return Err(none_named("tensor input", name, inputs.iter().map(|input| &input.name)));
    }
    for input in inputs.iter_mut().filter(|input| is_named(input)) {
        if sizes.len() != input.shape.len() {
            let message =
                format!("input '{name}' is a {}, but --shape gives {} sizes", ir.ty(input.value), sizes.len());
            return Err(ir.error(input.function, message));
        }
        for (axis, &size) in sizes.iter().enumerate().filter(|(_, size)| **size >= 0) {
            set_size(ir, input, axis, size)?;
        }
    }
    Ok(())
}

fn fix_dim(ir: &Ir, inputs: &mut [Input], name: &str, size: i64) -> Result<()> {
    if !inputs.iter().any(|input| input.dim_names.iter().any(|known| known == name)) {
        return Err(none_named("dimension", name, inputs.iter().flat_map(|input| &input.dim_names)));
    }
    for input in inputs {
        for axis in 0..input.dim_names.len().min(input.shape.len()) {
            if input.dim_names[axis] == name {
                set_size(ir, input, axis, size)?;
            }
        }
    }
    Ok(())
}

fn set_size(ir: &Ir, input: &mut Input, axis: usize, size: i64) -> Result<()> {
    let known = std::mem::replace(&mut input.shape[axis], size);
    if known == DYNAMIC || known == size {
        return Ok(());
    }
    let message = format!("dimension {axis} of input '{}' is {known}, so it cannot be {size}", input.name);
    Err(ir.error(input.function, message))
}

/// Calls from inside the program may pass other shapes, so they get a private copy of the function as it was.
fn spare_callers(ir: &mut Ir, root: Op, function: Op) {
    let name = ir.symbol_name(function).unwrap_or_default().to_string();
    let calls = |ir: &Ir| -> Vec<Op> {
        let is_call = |&op: &Op| ir.has(op, Traits::CALL) && ir.attr(op, "callee") == Some(&Attr::symbol(&name));
        ir.descendants(root).into_iter().filter(is_call).collect()
    };
    if calls(ir).is_empty() {
        return;
    }
    let mut symbols = SymbolTable::new(ir, root);
    let copy = Builder::before(ir, function).clone_op(function, &mut Mapping::default());
    ir.set_attr(copy, "sym_visibility", "private");
    let callee = Attr::symbol(&symbols.insert(ir, copy, &name));
    calls(ir).into_iter().for_each(|call| ir.set_attr(call, "callee", callee.clone()));
}

/// The body keeps its types behind a reshape, which later passes see through.
fn refine(ir: &mut Ir, input: &Input) {
    let (general, body) = (ir.ty(input.value).clone(), ir.body(input.function));
    ir.set_type(input.value, general.with_shape(input.shape.clone()));
    let (start, location) = (InsertPoint::start(ir, body), ir.location(input.function).clone());
    let uses = ir.uses(input.value).to_vec();
    let mut b = Builder::new(ir, start, location);
    let sizes = symbolic::dims(&b, input.value);
    let view = flow::reshape_to(&mut b, input.value, general, &sizes);
    uses.into_iter().for_each(|used| ir.set_operand(used.op, used.operand as usize, view));
    let signature = ir.attr(input.function, "function_type").and_then(Attr::as_type).and_then(Type::as_function);
    let results = signature.expect("a function has a type").results.clone();
    ir.set_attr(input.function, "function_type", Type::function(ir.types(ir.args(body)), results));
}
