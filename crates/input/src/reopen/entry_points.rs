//! Undoes `iree-abi-wrap-entry-points`, so that the input phase sees a function's tensors and describes them.

use crate::mlir::retype::OUTSIDE_TYPE;
use tilery_dialects::{function, hal, symbolic, tensor};
use tilery_ir::{Attr, Builder, HashSet, InsertPoint, Ir, Op, Traits, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub(super) const WRAPPED: &str = "iree.abi.stub";

pub static UNWRAP_ENTRY_POINTS: Pass = Pass::new(
    "tilery-unwrap-entry-points",
    "Makes public functions take and return the tensors that they import and export",
    |ir, root, _| {
        let calls = ir.descendants(root).into_iter().filter(|&op| ir.has(op, Traits::CALL));
        let called: HashSet<String> = calls.map(|call| function::callee(ir, call).to_string()).collect();
        for member in ir.ops(ir.body(root)) {
            let is_entry = ir.has(member, Traits::FUNCTION) && !ir.is_private(member) && function::has_body(ir, member);
            let is_free = ir.symbol_name(member).is_some_and(|name| !called.contains(name));
            if is_entry && is_free && ir.remove_attr(member, WRAPPED).is_some() {
                unwrap(ir, member);
            }
        }
        remove_dead_ops(ir, root);
        Ok(())
    },
);

fn unwrap(ir: &mut Ir, function: Op) {
    let (args, mut results) = (ir.args(ir.body(function)).to_vec(), function::signature(ir, function).results.clone());
    for (number, &arg) in args.iter().enumerate() {
        for (name, value) in unwrap_argument(ir, function, arg).unwrap_or_default() {
            function::set_arg_attr(ir, function, number, name, value);
        }
    }
    let ends = function::returns(ir, function);
    for (number, ty) in results.iter_mut().enumerate() {
        let exports = ends.iter().map(|&end| ir.produced_by(ir.operand(end, number), &hal::TENSOR_EXPORT));
        let exports: Vec<Op> = exports.collect::<Option<_>>().unwrap_or_default();
        let Some(crossing) = common_crossing(ir, &exports, "source", "source_encoding") else { continue };
        ends.iter().zip(exports).for_each(|(&end, export)| ir.set_operand(end, number, ir.operand(export, 0)));
        for (name, value) in crossing.attrs() {
            function::set_result_attr(ir, function, number, name, value);
        }
        *ty = crossing.inside;
    }
    function::set_signature(ir, function, ir.types(&args), results);
}

/// What an import or an export says about its tensor.
#[derive(PartialEq)]
struct Crossing {
    inside: Type,
    outside: Type,
    name: Option<Attr>,
}

impl Crossing {
    fn attrs(&self) -> Vec<(&'static str, Attr)> {
        let outside = (self.outside != self.inside).then(|| (OUTSIDE_TYPE, self.outside.clone().into()));
        self.name.clone().map(|name| ("iree.abi.name", name)).into_iter().chain(outside).collect()
    }
}

/// What all of `ops` say, if there are some, they agree, and they leave the shape as it is.
fn common_crossing(ir: &Ir, ops: &[Op], port: &str, encoding: &str) -> Option<Crossing> {
    let crossing = |&op: &Op| {
        let (inside, outside) = (ir.ty(ir.get(op, port)).clone(), ir.attr(op, encoding)?.as_type()?.clone());
        (inside.shape() == outside.shape()).then(|| Crossing { inside, outside, name: ir.attr(op, "name").cloned() })
    };
    let first = crossing(ops.first()?)?;
    ops.iter().all(|op| crossing(op).as_ref() == Some(&first)).then_some(first)
}

/// Gives the argument's attributes, unless it stays as it is.
fn unwrap_argument(ir: &mut Ir, function: Op, arg: Value) -> Option<Vec<(&'static str, Attr)>> {
    let (imports, others): (Vec<Op>, Vec<Op>) =
        ir.users(arg).into_iter().partition(|&op| ir.is(op, &hal::TENSOR_IMPORT));
    let crossing = common_crossing(ir, &imports, "target", "target_encoding")?;
    ir.set_type(arg, crossing.inside.clone());
    for user in others {
        let b = &mut Builder::before(ir, user);
        let axis = b.int_attr(user, "index").filter(|_| b.is(user, &hal::BUFFER_VIEW_DIM));
        if let Some(axis) = axis.filter(|axis| (0..crossing.inside.rank() as i64).contains(axis)) {
            let size = tensor::dim(b, arg, axis as usize);
            b.replace_op(user, &[size]);
            continue;
        }
        b.point = InsertPoint::start(b, b.body(function));
        let sizes = symbolic::dims(b, arg);
        let dims = symbolic::dynamic_dims(b, &crossing.inside, &sizes);
        let export = b.op(&hal::TENSOR_EXPORT).operand(arg).operands(&dims);
        let view = export.attr("source_encoding", crossing.outside.clone()).value(hal::buffer_view());
        b.replace_uses_if(arg, view, |_, used| used.op == user);
    }
    imports.into_iter().for_each(|import| ir.replace_op(import, &[arg]));
    Some(crossing.attrs())
}
