//! Turns each `flow.executable` into a `stream.executable`, whose functions take scalars and then bindings.

use crate::host;
use tilery_dialects::iree_tensor_ext::{self as ext, tensor_of};
use tilery_dialects::{flow, function, stream};
use tilery_ir::{Builder, HashSet, Ir, Op, OpDef, Result, Type, Value};

static RENAMED: [(&OpDef, &OpDef); 4] = [
    (&flow::EXECUTABLE_END, &stream::EXECUTABLE_END),
    (&flow::WORKGROUP_ID, &stream::WORKGROUP_ID),
    (&flow::WORKGROUP_COUNT, &stream::WORKGROUP_COUNT),
    (&flow::WORKGROUP_SIZE, &stream::WORKGROUP_SIZE),
];

/// The positions of a dispatch's arguments in the order that its kernel takes them.
pub(super) fn argument_order(types: &[Type]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..types.len()).collect();
    order.sort_by_key(|&position| (!types[position].is_scalar(), !types[position].is_index()));
    order
}

pub(super) fn convert_all(ir: &mut Ir, module: Op) -> Result<()> {
    for executable in host::members(ir, module) {
        if !ir.is(executable, &flow::EXECUTABLE) {
            continue;
        }
        let mut converted = HashSet::default();
        for export in ir.find_all(executable, &flow::EXECUTABLE_EXPORT) {
            if let Some(function) = flow::exported_function(ir, export).filter(|&op| converted.insert(op)) {
                take_bindings(ir, function)?;
            }
            ir.find_all(export, &flow::RETURN).into_iter().for_each(|end| rename(ir, end, &stream::RETURN));
            rename(ir, export, &stream::EXECUTABLE_EXPORT);
        }
        for op in ir.descendants(executable) {
            if let Some((_, new)) = RENAMED.iter().find(|(old, _)| ir.is(op, old)) {
                rename(ir, op, new);
            }
        }
        rename(ir, executable, &stream::EXECUTABLE);
    }
    Ok(())
}

/// Replaces an op by a `def` with the same contents.
fn rename(ir: &mut Ir, op: Op, def: &'static OpDef) {
    let (operands, attrs) = (ir.operands(op).to_vec(), ir.attrs(op).clone());
    let regions: Vec<_> = ir.regions(op).to_vec().into_iter().map(|region| ir.take_region(region)).collect();
    let (types, mut b) = (ir.types(ir.results(op)), Builder::before(ir, op));
    let new = b.op(def).operands(&operands).attrs(attrs).results(types);
    let new = regions.into_iter().fold(new, |new, region| new.region(region)).build();
    let results = ir.results(new).to_vec();
    ir.replace_op(op, &results);
}

fn take_bindings(ir: &mut Ir, function: Op) -> Result<()> {
    let entry = ir.body(function);
    let old = ir.args(entry).to_vec();
    for position in argument_order(&ir.types(&old)) {
        let (arg, ty) = (old[position], ir.ty(old[position]).clone());
        if tensor_of(&ty).is_some() {
            let binding = ir.add_arg(entry, stream::binding());
            ir.users(arg).into_iter().try_for_each(|user| use_binding(ir, user, arg, binding))?;
        } else {
            let scalar = ir.add_arg(entry, ty);
            ir.replace_uses(arg, scalar);
        }
    }
    (0..old.len()).rev().for_each(|position| ir.remove_arg(entry, position));
    ir.remove_attr(function, "arg_attrs");
    function::set_signature(ir, function, ir.types(ir.args(entry)), Vec::new());
    Ok(())
}

/// The sizes of a dispatch tensor are stated by the ops that use it.
fn use_binding(ir: &mut Ir, user: Op, tensor: Value, binding: Value) -> Result<()> {
    let port = match ir.def(user) {
        def if def == &ext::DISPATCH_TENSOR_LOAD => "source_dims",
        def if def == &ext::DISPATCH_TENSOR_STORE => "target_dims",
        def if def == &flow::DISPATCH_TIE_SHAPE => "dynamic_dims",
        def => return Err(ir.error(user, format!("'{}' cannot use a dispatch tensor", def.name))),
    };
    let (dims, ty) = (ir.port(user, port).to_vec(), ir.ty(tensor).clone());
    let subspan = Builder::before(ir, user).op(&stream::BINDING_SUBSPAN).operand(binding).operands(&dims).value(ty);
    if ir.is(user, &flow::DISPATCH_TIE_SHAPE) {
        ir.replace_op(user, &[subspan]);
    } else {
        ir.replace_uses_if(tensor, subspan, |_, used| used.op == user);
    }
    Ok(())
}
