//! Decides where each encoding is computed: at load, by the dispatch that gives the tensor, or by one of its own.

use super::{dispatched, region_around, region_giving};
use crate::constants::{ConstantExprs, reached_from_initializers};
use crate::views::{is_in_dispatch, slice_within};
use tilery_dialects::encoding::{self, Layout};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::{access, flow, symbolic, tensor, util};
use tilery_ir::{Builder, InsertPoint, Ir, Mapping, Op, SymbolTable, Traits, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static HOIST_ENCODINGS: Pass = Pass::new(
    "iree-dispatch-creation-hoist-encoding-ops",
    "Takes set_encoding out of the dispatch regions that read its result, and that of constants into initializers",
    |ir, root, _| {
        let sets = ir.find_all(root, &encoding::SET);
        if sets.is_empty() {
            return Ok(());
        }
        sets.into_iter().for_each(|op| _ = leave_region(ir, op));
        if ir.has(root, Traits::SYMBOL_TABLE) {
            move_constants(ir, root);
        }
        remove_dead_ops(ir, root);
        Ok(())
    },
)
.optional(true);

pub static FUSE_ENCODINGS: Pass = Pass::new(
    "iree-dispatch-creation-fuse-encoding-ops-into-dispatch-regions-pass",
    "Joins each set_encoding of a dispatch's result to that dispatch, or else gives it one of its own",
    |ir, root, _| {
        for op in ir.find_all(root, &encoding::SET) {
            let source = ir.operand(op, 0);
            if is_in_dispatch(ir, op) || ir.produced_by(source, &flow::DISPATCH_REGION).is_none() {
                continue;
            }
            let (ty, sizes) = (ir.ty(ir.result(op)).clone(), symbolic::dims(ir, source));
            if let Some(region) = region_giving(ir, source).filter(|&region| can_join(ir, op, region)) {
                let end = ir.terminator(ir.body(region));
                ir.replace_uses(ir.result(op), source);
                ir.set_type(source, ty);
                ir.move_op(op, InsertPoint::Before(end));
                ir.set_operand(op, 0, ir.operand(end, 0));
                ir.set_operand(end, 0, ir.result(op));
            } else {
                let value = dispatched(&mut Builder::before(ir, op), ty, &sizes, |b| copy(b, &[op]));
                ir.replace_op(op, &[value]);
            }
        }
        Ok(())
    },
)
.optional(true);

pub static CONVERT_TO_FLOW: Pass = Pass::new(
    "iree-dispatch-creation-convert-encoding-to-flow",
    "Turns each set_encoding and unset_encoding outside dispatches into a flow.tensor.encode",
    |ir, root, _| {
        for op in ir.descendants(root) {
            if (ir.is(op, &encoding::SET) || ir.is(op, &encoding::UNSET)) && !is_in_dispatch(ir, op) {
                let b = &mut Builder::before(ir, op);
                let (source, ty) = (b.operand(op, 0), b.ty(b.result(op)).clone());
                let sizes = symbolic::dims(b, b.result(op));
                let dims = symbolic::dynamic_dims(b, &ty, &sizes);
                let value = b.op(&flow::TENSOR_ENCODE).operand(source).operands(&dims).operands(&dims).value(ty);
                b.replace_op(op, &[value]);
            }
        }
        Ok(())
    },
);

/// Copies the ops, and gives the result of the last.
fn copy(b: &mut Builder, ops: &[Op]) -> Value {
    let mut copies = Mapping::default();
    ops.iter().for_each(|&op| _ = b.clone_op(op, &mut copies));
    copies.get(b.result(ops[ops.len() - 1]))
}

/// Whether the op's elements cost little, and can be computed in any order.
fn is_elementwise(ir: &Ir, op: Op) -> bool {
    let movers = [&flow::TENSOR_RESHAPE, &linalg::FILL, &tensor::EMPTY, &tensor::EXTRACT_SLICE, &tensor::PAD];
    match ir.is(op, &linalg::GENERIC) {
        true => Generic::of(ir, op).is_elementwise(),
        false => movers.contains(&ir.def(op)) || ir.is(op, &tensor::CONCAT) || is_scalar_op(ir, op),
    }
}

fn is_scalar_op(ir: &Ir, op: Op) -> bool {
    ir.def(op).dialect() == "arith" || ir.is(op, &tensor::DIM) || ir.is(op, &flow::RETURN)
}

/// What the region computes on the way to the operand goes along, in a dispatch of its own unless it is free.
fn leave_region(ir: &mut Ir, op: Op) -> Option<()> {
    let (region, source) = (region_around(ir, op)?, ir.operand(op, 0));
    let ops = slice_within(ir, region, &[source], &[]);
    let is_returned = ir.users(ir.result(op)).iter().any(|&user| ir.is(user, &flow::RETURN));
    let is_movable = ops.iter().all(|&op| is_elementwise(ir, op) && ir.results(op).len() == 1);
    (is_movable && !is_returned && ir.port(op, "encoding_dims").is_empty()).then_some(())?;
    let (ty, wanted) = (ir.ty(source).clone(), encoding::of(ir.ty(ir.result(op)))?.clone());
    let (point, location) = (InsertPoint::Before(region), ir.location(op).clone());
    let b = &mut Builder::new(ir, point, location);
    let is_free = ops.iter().all(|&op| b.is(op, &flow::TENSOR_RESHAPE) || is_scalar_op(b, op));
    let mut outside = if ops.is_empty() { source } else { copy(b, &ops) };
    if !is_free {
        // Of those copies, only the ones that give sizes stay.
        let sizes = symbolic::dims(b, outside);
        outside = dispatched(b, ty, &sizes, |b| copy(b, &ops));
    }
    let encoded = encoding::set(b, outside, wanted);
    b.replace_op(op, &[encoded]);
    Some(())
}

fn move_constants(ir: &mut Ir, module: Op) {
    let (constants, mut symbols) = (ConstantExprs::new(ir, module), SymbolTable::new(ir, module));
    let (body, members) = (ir.body(module), ir.ops(ir.body(module)));
    let last_global = members.iter().rfind(|&&op| ir.is(op, &util::GLOBAL) || ir.is(op, &util::INITIALIZER));
    let point = last_global.map_or(InsertPoint::start(ir, body), |&op| InsertPoint::after(ir, op));
    let run_at_load = reached_from_initializers(ir, &members, &symbols);
    for function in members.into_iter().filter(|member| !run_at_load.contains(member)) {
        // The last first, so that the ops before each are still the ones known to be constant.
        for op in ir.find_all(function, &encoding::SET).into_iter().rev() {
            let (value, ty) = (ir.result(op), ir.ty(ir.result(op)).clone());
            if !constants.is_constant(value) || !ty.has_static_shape() || is_in_dispatch(ir, op) {
                continue;
            }
            let (ops, location) = (slice_within(ir, function, &[value], &[]), ir.location(op).clone());
            let b = &mut Builder::new(ir, point, location);
            let global = util::global(b, "__encoded", ty.clone(), None);
            let name = symbols.insert(b, global, "__encoded");
            util::initializer(b, |b| {
                let encoded = copy(b, &ops);
                util::store_global(b, &name, encoded);
            });
            let load = util::load_global(&mut Builder::before(ir, op), &name, ty);
            ir.replace_op(op, &[load]);
        }
    }
}

/// A contraction hands each of its elements over once, so it cannot also write padding.
fn can_join(ir: &Ir, op: Op, region: Op) -> bool {
    let ty = ir.ty(ir.result(op));
    let pads = Layout::of(ty).is_some_and(|layout| layout.padding(ty.shape()).iter().any(|&extra| extra > 0));
    let is_contraction = |inner: Op| ir.is(inner, &linalg::GENERIC) && access::is_anchor(ir, inner);
    ir.uses(ir.result(region)).len() == 1
        && ir.block_of(region) == ir.block_of(op)
        && ir.port(op, "encoding_dims").is_empty()
        && ir.iter_ops(ir.body(region)).all(|inner| is_elementwise(ir, inner) || (!pads && is_contraction(inner)))
}
