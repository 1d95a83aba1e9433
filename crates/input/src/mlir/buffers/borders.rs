//! Makes functions, calls, loops and branches pass tensors. What arrives is put in a buffer of its own.

use super::coherence::Summaries;
use tilery_dialects::bufferization::{materialize_in_buffer, to_buffer, to_tensor};
use tilery_dialects::memref::layout::tensor_type;
use tilery_dialects::{control, func, function};
use tilery_ir::{Attr, Attrs, Builder, InsertPoint, Ir, Op, SymbolTable, Traits, Type, Value};

/// A function gives back other arguments to a call than to the outside, so none may serve both.
pub(super) fn wrap_called_entry_points(ir: &mut Ir, module: Op) {
    let mut symbols = SymbolTable::new(ir, module);
    let calls: Vec<Op> = ir.descendants(module).into_iter().filter(|&op| ir.has(op, Traits::CALL)).collect();
    for &call in &calls {
        let name = function::callee(ir, call).to_string();
        let Some(callee) = symbols.get(&name).filter(|&callee| !ir.is_private(callee)) else { continue };
        let (signature, attrs) = (function::signature(ir, callee).clone(), ir.attrs(callee).clone());
        if !signature.inputs.iter().any(Type::is_memref) {
            continue;
        }
        let inner = symbols.insert(ir, callee, &format!("_{name}"));
        ir.set_attr(callee, "sym_visibility", "private");
        for &call in &calls {
            if function::callee(ir, call) == name {
                ir.set_attr(call, "callee", Attr::symbol(&inner));
            }
        }
        let b = &mut Builder::before(ir, callee);
        let wrapper =
            func::build_with(b, &name, &signature.inputs, |b, args| func::call(b, &inner, args, &signature.results));
        attrs.iter().for_each(|(key, attr)| ir.set_attr(wrapper, key.to_string(), attr.clone()));
    }
}

pub(super) fn pass_tensors(ir: &mut Ir, symbols: &SymbolTable, summaries: &Summaries, function: Op) {
    let returned = summaries.get(&function).map_or(Vec::new(), |summary| summary.returned_arguments(ir, function));
    change_signature(ir, function, &returned);
    if !function::has_body(ir, function) {
        return;
    }
    let steps = control::steps(ir, function);
    let mut arriving: Vec<Value> = control::merges(ir, &steps).into_keys().collect();
    arriving.sort();
    arriving.extend(ir.args(ir.body(function)));
    for op in steps {
        if ir.has(op, Traits::CALL) {
            let callee = symbols.get(function::callee(ir, op)).and_then(|callee| summaries.get(&callee));
            let written = callee.map_or(Vec::new(), |summary| summary.written_arguments());
            call_with_tensors(&mut Builder::before(ir, op), op, &written);
        } else if ir.has(op, Traits::RETURN) || control::is_transfer(ir, op) {
            let arguments = returned.iter().map(|&index| ir.args(ir.body(function))[index]);
            let extra = arguments.filter(|_| ir.has(op, Traits::RETURN));
            let operands: Vec<Value> = ir.operands(op).iter().copied().chain(extra).collect();
            let tensors = contents(&mut Builder::before(ir, op), &operands);
            ir.set_operands(op, &tensors);
        }
    }
    for value in arriving {
        let (point, location) = (InsertPoint::after_value(ir, value), ir.location(function).clone());
        receive(&mut Builder::new(ir, point, location), value);
    }
}

fn raised(ty: &Type) -> Type {
    if ty.is_memref() { tensor_type(ty) } else { ty.clone() }
}

fn change_signature(ir: &mut Ir, function: Op, returned: &[usize]) {
    let signature = function::signature(ir, function).clone();
    let inputs: Vec<Type> = signature.inputs.iter().map(raised).collect();
    let results = signature.results.iter().map(raised).chain(returned.iter().map(|&index| inputs[index].clone()));
    let results = results.collect();
    if let Some(own) = ir.attr(function, "res_attrs").and_then(Attr::as_array) {
        let all = Attr::array(own.iter().cloned().chain(returned.iter().map(|_| Attrs::default().into())));
        ir.set_attr(function, "res_attrs", all);
    }
    function::set_signature(ir, function, inputs, results);
}

fn contents(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    values.iter().map(|&value| if b.ty(value).is_memref() { to_tensor(b, value) } else { value }).collect()
}

/// If `value` is a buffer, makes it a tensor, and gives its uses a new buffer that holds that.
fn receive(b: &mut Builder, value: Value) {
    let (ty, uses) = (b.ty(value).clone(), b.uses(value).to_vec());
    if ty.is_memref() {
        b.set_type(value, tensor_type(&ty));
        let buffer = to_buffer(b, value, ty);
        uses.into_iter().for_each(|used| b.set_operand(used.op, used.operand as usize, buffer));
    }
}

fn call_with_tensors(b: &mut Builder, call: Op, written: &[usize]) {
    let (operands, mut types, attrs) = (b.operands(call).to_vec(), b.types(b.results(call)), b.attrs(call).clone());
    let (tensors, own, def) = (contents(b, &operands), types.len(), b.def(call));
    types.extend(written.iter().map(|&index| b.ty(tensors[index]).clone()));
    let new = b.op(def).operands(&tensors).attrs(attrs).results(types).build();
    let results = b.results(new).to_vec();
    b.replace_op(call, &results[..own]);
    b.point = InsertPoint::after(b, new);
    for (&index, &result) in written.iter().zip(&results[own..]) {
        materialize_in_buffer(b, result, operands[index]);
    }
    results[..own].iter().for_each(|&result| receive(b, result));
}
