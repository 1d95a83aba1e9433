//! Changes an element type throughout a program to another of the same width.

use tilery_dialects::iree_tensor_ext as ext;
use tilery_dialects::parameter::Named;
use tilery_dialects::{arith, function, imports, util};
use tilery_ir::{Attr, Ir, Op, Traits, Type, Value, builtin};

pub(crate) const OUTSIDE_TYPE: &str = "iree.abi.encoding";

/// Gives the type that an element gets, or `None` if it keeps its own.
type Change = fn(&Type) -> Option<Type>;

/// Public and imported functions record the types that other modules see, and mutable globals those that they are saved as.
pub(crate) fn retype(ir: &mut Ir, root: Op, change: Change) {
    let ops = ir.descendants(root);
    ops.iter().for_each(|&op| convert(ir, op, change));
    for op in ops {
        let is_cast = ir.is(op, &builtin::UNREALIZED_CONVERSION_CAST) || ir.is(op, &arith::BITCAST);
        if is_cast && ir.types(ir.operands(op)) == ir.types(ir.results(op)) {
            let operands = ir.operands(op).to_vec();
            ir.replace_op(op, &operands);
        }
    }
}

pub(super) fn changed(ty: &Type, change: Change) -> Option<Type> {
    let each = |types: &[Type]| types.iter().map(|ty| changed(ty, change).unwrap_or_else(|| ty.clone())).collect();
    match ty.element() {
        Type::Function(function) => Some(Type::function(each(&function.inputs), each(&function.results))),
        _ if ext::tensor_of(ty).is_some() => {
            Some(ext::dispatch_tensor(ext::access_of(ty)?, changed(ext::tensor_of(ty)?, change)?))
        }
        element => Some(ty.with_element(change(element)?)),
    }
}

pub(super) fn changed_attr(attr: &Attr, change: Change) -> Option<Attr> {
    Some(match attr {
        Attr::Type(ty) => changed(ty, change)?.into(),
        Attr::Dense(dense) => dense.reinterpreted(changed(dense.ty(), change)?).ok()?.into(),
        Attr::Dialect(_) => Named::of(attr)?.with_type(changed(&attr.ty()?, change)?),
        scalar => Attr::from_bits(scalar.bits()?, &change(&scalar.ty()?)?),
    })
}

fn convert(ir: &mut Ir, op: Op, change: Change) {
    if ir.has(op, Traits::FUNCTION) && (!ir.is_private(op) || imports::is_import(ir, op)) {
        record_outside_types(ir, op, change);
    } else if ir.is(op, &util::GLOBAL) && util::is_mutable(ir, op) && ir.attr(op, OUTSIDE_TYPE).is_none() {
        let element = Some(util::global_type(ir, op).element().clone()).filter(|element| change(element).is_some());
        element.into_iter().for_each(|element| ir.set_attr(op, OUTSIDE_TYPE, element));
    }
    let values = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
    let types: Vec<(Value, Type)> = values.filter_map(|&value| Some((value, changed(ir.ty(value), change)?))).collect();
    types.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
    for name in ["value", "initial_value", "type", "function_type", "case_values"] {
        if let Some(attr) = ir.attr(op, name).and_then(|attr| changed_attr(attr, change)) {
            ir.set_attr(op, name, attr);
        }
    }
}

fn record_outside_types(ir: &mut Ir, op: Op, change: Change) {
    let signature = function::signature(ir, op).clone();
    let changing = |types: Vec<Type>| types.into_iter().enumerate().filter(|(_, ty)| changed(ty, change).is_some());
    for (index, ty) in changing(signature.inputs) {
        if function::arg_attrs(ir, op, index).is_none_or(|attrs| attrs.get(OUTSIDE_TYPE).is_none()) {
            function::set_arg_attr(ir, op, index, OUTSIDE_TYPE, ty);
        }
    }
    for (index, ty) in changing(signature.results) {
        if function::result_attrs(ir, op, index).is_none_or(|attrs| attrs.get(OUTSIDE_TYPE).is_none()) {
            function::set_result_attr(ir, op, index, OUTSIDE_TYPE, ty);
        }
    }
}
