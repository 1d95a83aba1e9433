//! Forgets which tensors IREE meant to lay out in tiles. Global optimization chooses that again.

use tilery_dialects::{function, util};
use tilery_ir::{Attr, Ir, Op, Traits, Type, Value};
use tilery_passes::Pass;

const CONVERSIONS: [&str; 3] = ["flow.tensor.encode", "iree_encoding.set_encoding", "iree_encoding.unset_encoding"];

pub static DROP_ENCODINGS: Pass = Pass::new(
    "tilery-drop-encodings",
    "Makes tensors that are encoded for data tiling plain, if no caller or dispatch sees them",
    |ir, root, _| {
        let ops = ir.descendants(root);
        let sees_layout = |&op: &Op| {
            (ir.def(op).dialect() == "hal" || ir.name(op).starts_with("flow.dispatch"))
                && ir.operands(op).iter().chain(ir.results(op)).any(|&value| plain(ir.ty(value)) != *ir.ty(value))
        };
        if !ops.iter().any(sees_layout) {
            ops.into_iter().for_each(|op| make_plain(ir, op));
        }
        Ok(())
    },
);

fn plain(ty: &Type) -> Type {
    let is_tiling = |extra: &Attr| matches!(extra, Attr::Dialect(it) if it.name() == "iree_encoding.encoding");
    match ty {
        Type::Tensor(shaped) if shaped.extras.iter().any(is_tiling) => Type::tensor(ty.shape(), ty.element().clone()),
        _ => ty.clone(),
    }
}

fn make_plain(ir: &mut Ir, op: Op) {
    let args = ir.child_blocks(op).flat_map(|block| ir.args(block));
    for value in ir.results(op).iter().chain(args).copied().collect::<Vec<Value>>() {
        ir.set_type(value, plain(ir.ty(value)));
    }
    if ir.is(op, &util::GLOBAL) {
        ir.set_attr(op, "type", plain(util::global_type(ir, op)));
    } else if ir.has(op, Traits::FUNCTION) {
        let signature = function::signature(ir, op);
        let [inputs, results] = [&signature.inputs, &signature.results].map(|types| types.iter().map(plain).collect());
        function::set_signature(ir, op, inputs, results);
    } else if CONVERSIONS.contains(&ir.name(op)) && plain(ir.ty(ir.operand(op, 0))) == *ir.ty(ir.result(op)) {
        ir.replace_op(op, &[ir.operand(op, 0)]);
    }
}
