//! Drops the sign from integer types. Ops say how they read their operands, so nothing computes differently.

use tilery_dialects::function;
use tilery_ir::{Attr, Ir, Op, Signedness, Traits, Type, Value, builtin};
use tilery_passes::Pass;

const OUTSIDE_TYPE: &str = "iree.abi.encoding";

pub static CONVERT_TO_SIGNLESS: Pass = Pass::new(
    "tilery-convert-to-signless",
    "Makes integer types signless, and records the signs that callers see",
    |ir, root, _| {
        ir.descendants(root).into_iter().for_each(|op| convert(ir, op));
        Ok(())
    },
);

/// `None` if the type has no sign.
pub(super) fn signless(ty: &Type) -> Option<Type> {
    let each = |types: &[Type]| types.iter().map(|ty| signless(ty).unwrap_or_else(|| ty.clone())).collect();
    match ty.element() {
        Type::Int(bits, Signedness::Signed | Signedness::Unsigned) => Some(ty.with_element(Type::int(*bits))),
        Type::Function(function) => Some(Type::function(each(&function.inputs), each(&function.results))),
        _ => None,
    }
}

pub(super) fn signless_attr(attr: &Attr) -> Option<Attr> {
    Some(match attr {
        Attr::Type(ty) => signless(ty)?.into(),
        Attr::Int(value, ty) => Attr::int(*value, signless(ty)?),
        Attr::Dense(dense) => dense.reinterpreted(signless(dense.ty())?).ok()?.into(),
        _ => return None,
    })
}

fn convert(ir: &mut Ir, op: Op) {
    if ir.has(op, Traits::FUNCTION) && !ir.is_private(op) {
        record_signs(ir, op);
    }
    let args = ir.child_blocks(op).flat_map(|block| ir.args(block));
    let changed: Vec<(Value, Type)> =
        ir.results(op).iter().chain(args).filter_map(|&value| Some((value, signless(ir.ty(value))?))).collect();
    changed.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
    for name in ["value", "initial_value", "type", "function_type", "case_values"] {
        if let Some(attr) = ir.attr(op, name).and_then(signless_attr) {
            ir.set_attr(op, name, attr);
        }
    }
    if ir.is(op, &builtin::UNREALIZED_CONVERSION_CAST) {
        let operands = ir.operands(op).to_vec();
        let types = ir.types(&operands).into_iter().map(|ty| signless(&ty).unwrap_or(ty));
        if types.eq(ir.types(ir.results(op))) {
            ir.replace_op(op, &operands);
        }
    }
}

fn record_signs(ir: &mut Ir, op: Op) {
    let signature = function::signature(ir, op).clone();
    let signed = |types: Vec<Type>| types.into_iter().enumerate().filter(|(_, ty)| signless(ty).is_some());
    for (index, ty) in signed(signature.inputs) {
        if function::arg_attrs(ir, op, index).is_none_or(|attrs| attrs.get(OUTSIDE_TYPE).is_none()) {
            function::set_arg_attr(ir, op, index, OUTSIDE_TYPE, ty);
        }
    }
    for (index, ty) in signed(signature.results) {
        if function::result_attrs(ir, op, index).is_none_or(|attrs| attrs.get(OUTSIDE_TYPE).is_none()) {
            function::set_result_attr(ir, op, index, OUTSIDE_TYPE, ty);
        }
    }
}
