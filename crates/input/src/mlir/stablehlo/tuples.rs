//! Replaces each tuple by its members. A token has none: effects already happen in the program's order.

use tilery_dialects::function;
use tilery_dialects::stablehlo::control::{AFTER_ALL, CREATE_TOKEN, GET_TUPLE_ELEMENT, TOKEN, TUPLE};
use tilery_ir::{Attr, Block, Builder, InsertPoint, Ir, Op, Traits, Type, Value};
use tilery_passes::{Pass, fold_op};

pub static FLATTEN_TUPLES: Pass =
    Pass::new("stablehlo-flatten-tuples", "Replaces tuples by their members, and removes tokens", |ir, root, _| {
        let is_packing = |ir: &Ir, op| [&TUPLE, &GET_TUPLE_ELEMENT, &CREATE_TOKEN, &AFTER_ALL].contains(&ir.def(op));
        for op in ir.descendants(root) {
            if !is_packing(ir, op) && matches!(ir.def(op).dialect(), "func" | "stablehlo") {
                flatten(&mut Builder::before(ir, op), op);
            }
        }
        for op in ir.find_all(root, &GET_TUPLE_ELEMENT) {
            fold_op(&mut Builder::before(ir, op), op);
        }
        for op in ir.descendants(root).into_iter().rev() {
            if is_packing(ir, op) && ir.is_unused(op) {
                ir.erase(op);
            }
        }
        Ok(())
    });

fn members(ty: &Type) -> Option<&[Type]> {
    match ty {
        Type::Tuple(members) => Some(members),
        _ => ty.as_instance(&TOKEN).map(|_| &[][..]),
    }
}

fn leaves(types: &[Type]) -> Vec<Type> {
    types.iter().flat_map(|ty| members(ty).map_or_else(|| vec![ty.clone()], leaves)).collect()
}

fn is_nested(ir: &Ir, values: &[Value]) -> bool {
    values.iter().any(|&value| members(ir.ty(value)).is_some())
}

fn unpack(b: &mut Builder, value: Value) -> Vec<Value> {
    let Some(types) = members(b.ty(value)).map(<[Type]>::to_vec) else { return vec![value] };
    let member = |(ty, at)| {
        let member = b.op(&GET_TUPLE_ELEMENT).operand(value).attr("index", Attr::i32(at)).value(ty);
        unpack(b, member)
    };
    types.into_iter().zip(0..).flat_map(member).collect()
}

fn pack(b: &mut Builder, ty: &Type, leaves: &mut dyn Iterator<Item = Value>) -> Value {
    match (ty, members(ty)) {
        (_, None) => leaves.next().expect("a value for each leaf"),
        (Type::Tuple(_), Some(types)) => {
            let values: Vec<Value> = types.iter().map(|ty| pack(b, ty, leaves)).collect();
            b.op(&TUPLE).operands(&values).value(ty.clone())
        }
        _ => b.op(&CREATE_TOKEN).value(ty.clone()),
    }
}

/// Gives the uses of each of `nested` to a tuple that is built from `flat`.
fn repack(b: &mut Builder, nested: &[Value], flat: Vec<Value>) {
    let mut flat = flat.into_iter();
    for &old in nested {
        let ty = b.ty(old).clone();
        let new = pack(b, &ty, &mut flat);
        b.replace_uses(old, new);
    }
}

fn flatten_arguments(b: &mut Builder, block: Block) {
    let nested = b.args(block).to_vec();
    let flat = leaves(&b.types(&nested)).into_iter().map(|ty| b.add_arg(block, ty)).collect();
    let start = InsertPoint::start(b, block);
    repack(&mut b.at(start), &nested, flat);
    (0..nested.len()).rev().for_each(|at| b.remove_arg(block, at));
}

fn flatten_signature(ir: &mut Ir, op: Op) {
    let signature = function::signature(ir, op).clone();
    for (name, types) in [("arg_attrs", &signature.inputs), ("res_attrs", &signature.results)] {
        if let Some(given) = ir.attr(op, name).and_then(Attr::as_array) {
            let repeated =
                given.iter().zip(types.chunks(1)).flat_map(|(attrs, ty)| vec![attrs.clone(); leaves(ty).len()]);
            let repeated = Attr::array(repeated);
            ir.set_attr(op, name, repeated);
        }
    }
    function::set_signature(ir, op, leaves(&signature.inputs), leaves(&signature.results));
}

fn flatten(b: &mut Builder, op: Op) {
    if b.has(op, Traits::FUNCTION) {
        flatten_signature(b, op);
    }
    for region in b.regions(op).to_vec() {
        if let Some(&entry) = b.blocks(region).first().filter(|&&entry| is_nested(b, b.args(entry))) {
            flatten_arguments(b, entry);
        }
    }
    if is_nested(b, b.operands(op)) {
        let flat: Vec<Value> = b.operands(op).to_vec().into_iter().flat_map(|value| unpack(b, value)).collect();
        b.set_operands(op, &flat);
    }
    if is_nested(b, b.results(op)) {
        let (def, operands, attrs, nested) =
            (b.def(op), b.operands(op).to_vec(), b.attrs(op).clone(), b.results(op).to_vec());
        let regions: Vec<_> = b.regions(op).to_vec().into_iter().map(|region| b.take_region(region)).collect();
        let types = leaves(&b.types(&nested));
        let new = b.op(def).operands(&operands).attrs(attrs).results(types);
        let new = regions.into_iter().fold(new, |new, region| new.region(region)).build();
        let flat = b.results(new).to_vec();
        repack(b, &nested, flat);
        b.erase(op);
    }
}
