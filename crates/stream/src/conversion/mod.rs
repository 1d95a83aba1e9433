//! Turns tensors into resources with explicit sizes.

mod collectives;
mod executables;
mod exports;
mod globals;
mod moves;
mod parameters;
mod sizes;
mod small_kernels;
mod trace;

use crate::host;
use sizes::Sizes;
use tilery_dialects::parameter::Writes;
use tilery_dialects::placement::AFFINITY_ATTR;
use tilery_dialects::{arith, flow, function, hal, stream, util};
use tilery_ir::{Attr, Builder, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::Pass;

pub static CONVERSION: Pass =
    Pass::new("iree-stream-conversion", "Converts tensors and flow ops to the stream dialect", |ir, module, _| {
        convert(ir, module)
    });

fn convert(ir: &mut Ir, module: Op) -> Result<()> {
    exports::complete_all(ir, module)?;
    moves::convert_all(ir, module)?;
    executables::convert_all(ir, module)?;
    parameters::load_globals(ir, module)?;
    let (constants, writes) = (globals::convert_all(ir, module)?, Writes::within(ir, module));
    let (mut converted, mut renamings) = (Vec::new(), Vec::new());
    for block in host::blocks(ir, module) {
        let mut sizes = Sizes::default();
        for op in ir.ops(block) {
            let mut b = Builder::before(ir, op);
            if [&flow::TENSOR_RESHAPE, &flow::TENSOR_TIE_SHAPE, &flow::TENSOR_BITCAST].contains(&b.def(op)) {
                renamings.push(op);
            } else if b.is(op, &flow::PARAMETER_WRITE) {
                parameters::convert_write(&mut b, &mut sizes, op)?;
                renamings.push(op);
            } else if b.is(op, &flow::PARAMETER_LOAD) {
                converted.push((op, parameters::convert_load(&mut b, &mut sizes, &writes, op)?));
            } else if let Some(new) = collectives::convert(&mut b, &mut sizes, op)? {
                converted.push((op, new));
            } else if let Some(value) = constants.loaded_by(&b, op) {
                converted.push((op, constant(&mut b, value.clone())));
            } else if let Some(new) = convert_op(&mut b, &mut sizes, op)? {
                converted.push((op, new));
            }
        }
    }
    // Nothing is replaced before all is built, since sizes come from the operands' tensor types.
    for (op, new) in converted {
        if let Some(affinity) = ir.remove_attr(op, AFFINITY_ATTR) {
            ir.set_attr(new, AFFINITY_ATTR, affinity);
        }
        let results = ir.results(new).to_vec();
        ir.replace_op(op, &results);
    }
    renamings.into_iter().for_each(|op| ir.replace_op(op, &[ir.operand(op, 0)]));
    stream::retype_channels(ir, module, &flow::channel(), &stream::channel());
    host::functions(ir, module).into_iter().try_for_each(|function| retype(ir, function))
}

fn constant(b: &mut Builder, value: Attr) -> Op {
    b.op(&stream::RESOURCE_CONSTANT).attr("values", Attr::array([value])).results([stream::resource()]).build()
}

/// The op that replaces `op`, unless a change of types is all that it needs.
fn convert_op(b: &mut Builder, sizes: &mut Sizes, op: Op) -> Result<Option<Op>> {
    let (def, operands, bytes) = (b.def(op), b.operands(op).to_vec(), [stream::resource()]);
    let has_tensors = operands.iter().chain(b.results(op)).any(|&value| b.ty(value).is_tensor());
    Ok(Some(match def.name {
        "flow.dispatch" => dispatch(b, sizes, op)?,
        "flow.tensor.empty" => {
            let size = sizes.of_results(b, op)?;
            b.op(&stream::ASYNC_ALLOCA).operands(&size).results(bytes).build()
        }
        "flow.tensor.clone" => {
            let size = sizes.of_results(b, op)?;
            b.op(&stream::ASYNC_CLONE).operand(operands[0]).operands(&size).results(bytes).build()
        }
        "flow.tensor.trace" => trace::convert(b, sizes, op)?,
        "flow.tensor.barrier" | "flow.tensor.transfer" => {
            let new = if def == &flow::TENSOR_BARRIER { &stream::ASYNC_BARRIER } else { &stream::ASYNC_TRANSFER };
            let (size, attrs) = (sizes.of_results(b, op)?, b.attrs(op).clone());
            b.op(new).operand(operands[0]).operands(&size).attrs(attrs).results(bytes).build()
        }
        "flow.tensor.load" => {
            let (offset, ty) = (sizes::element_offset(b, op)?, b.types(b.results(op)));
            b.op(&stream::RESOURCE_LOAD).operands(&[operands[0], offset]).results(ty).build()
        }
        "arith.constant" if has_tensors => {
            let value = b.attr(op, "value").filter(|value| value.as_dense().is_some()).cloned();
            constant(b, value.ok_or_else(|| b.error(op, "a tensor constant must be dense"))?)
        }
        _ if def == &hal::BUFFER_VIEW_DIM => {
            let attrs = b.attrs(op).clone();
            b.op(&stream::TENSOR_DIM).operands(&operands).attrs(attrs).results([Type::Index]).build()
        }
        _ if def == &hal::TENSOR_IMPORT => {
            let dims = view_dims(b, op, "target_encoding", "target", "result_dims");
            let import = b.op(&stream::TENSOR_IMPORT).operand(operands[0]).operands(&dims);
            let import = import.results(bytes).build();
            describe(b, import, op, "target_encoding")
        }
        _ if def == &hal::TENSOR_EXPORT => {
            let (size, view) = (sizes.of_port(b, op, "source", "source_dims")?, b.types(b.results(op)));
            let dims = view_dims(b, op, "source_encoding", "source", "source_dims");
            let export = b.op(&stream::TENSOR_EXPORT).operand(operands[0]).operands(&dims).operands(&size);
            let export = export.results(view).build();
            describe(b, export, op, "source_encoding")
        }
        _ if b.regions(op).is_empty() && (!has_tensors || only_passes_values(b, op)) => return Ok(None),
        name => {
            return Err(b
                .error(op, format!("'{name}' cannot run on the host"))
                .help("form dispatches and run iree-flow-transformation-pipeline first"));
        }
    }))
}

fn only_passes_values(ir: &Ir, op: Op) -> bool {
    [&util::GLOBAL_LOAD, &util::GLOBAL_STORE, &util::OPTIMIZATION_BARRIER].contains(&ir.def(op))
        || (ir.is(op, &arith::SELECT) && ir.ty(ir.operand(op, 0)).is_scalar())
        || ir.has(op, Traits::CALL)
        || ir.has(op, Traits::TERMINATOR)
}

/// The dynamic sizes of what an import or export looks like from outside.
fn view_dims(ir: &Ir, op: Op, encoding: &str, tensor: &str, dims: &str) -> Vec<Value> {
    let outside = ir.attr(op, encoding).and_then(Attr::as_type).expect("the attribute is a type");
    ir.port(op, if hal::holds_packed(outside, ir.ty(ir.get(op, tensor))) { "view_dims" } else { dims }).to_vec()
}

/// Gives a new import or export the name and outer type of the old one.
fn describe(ir: &mut Ir, new: Op, old: Op, encoding: &str) -> Op {
    for (from, to) in [(encoding, "encoding"), ("name", "name")] {
        if let Some(attr) = ir.attr(old, from).cloned() {
            ir.set_attr(new, to, attr);
        }
    }
    new
}

fn dispatch(b: &mut Builder, sizes: &mut Sizes, op: Op) -> Result<Op> {
    let result_sizes = sizes.of_results(b, op)?;
    let argument_sizes = sizes.of_port(b, op, "arguments", "argument_dims")?;
    let (workload, given) = (b.port(op, "workload").to_vec(), b.port(op, "arguments"));
    let order = executables::argument_order(&b.types(given));
    let arguments: Vec<Value> = order.iter().map(|&position| given[position]).collect();
    let tie = |result| order.iter().position(|&position| Some(position) == flow::tied_operand(b, op, result));
    let ties: Vec<i64> = (0..result_sizes.len()).map(|result| tie(result).map_or(-1, |at| at as i64)).collect();
    let entry_point = flow::entry_point(b, op).clone();

    let new = b.op(&stream::ASYNC_DISPATCH).operands(&workload).operands(&arguments).operands(&argument_sizes);
    let new = new.operands(&result_sizes).attr("entry_point", entry_point);
    let new = new.results(vec![stream::resource(); ties.len()]).build();
    if ties.iter().any(|&tie| tie >= 0) {
        b.set_attr(new, "tied_operands", Attr::array(ties.into_iter().map(Attr::index)));
    }
    Ok(new)
}

fn retype(ir: &mut Ir, function: Op) -> Result<()> {
    let signature = function::signature(ir, function);
    if !function::has_body(ir, function) && signature.inputs.iter().chain(&signature.results).any(Type::is_tensor) {
        return Err(ir
            .error(function, "a function that takes or returns tensors needs a body")
            .help("define it in this module"));
    }
    let converted = |ty: &Type| if ty.is_tensor() { stream::resource() } else { ty.clone() };
    let [inputs, results] = [&signature.inputs, &signature.results].map(|types| types.iter().map(converted).collect());
    function::set_signature(ir, function, inputs, results);
    let defined = |block| ir.args(block).iter().chain(ir.iter_ops(block).flat_map(|op| ir.results(op)));
    let tensors: Vec<Value> =
        ir.child_blocks(function).flat_map(defined).copied().filter(|&value| ir.ty(value).is_tensor()).collect();
    tensors.into_iter().for_each(|value| ir.set_type(value, stream::resource()));
    Ok(())
}
