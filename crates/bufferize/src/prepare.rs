//! Respells what has no form of its own on buffers.

use crate::settings::Settings;
use tilery_dialects::linalg::Generic;
use tilery_dialects::{control, globals, ml_program, tensor};
use tilery_ir::{AffineMap, Builder, DYNAMIC, InsertPoint, Ir, Op, OpDef, Result, Traits, Type, Value};

pub(crate) fn prepare(ir: &mut Ir, module: Op, settings: &Settings) -> Result<()> {
    tilery_passes::remove_unreachable_blocks(ir, module);
    globals::order_subgraphs(ir, module)?;
    if settings.covers("ml_program") {
        ir.descendants(module).into_iter().for_each(|op| put_in_sequence(&mut Builder::before(ir, op), op));
    }
    for function in ir.child_blocks(module).flat_map(|block| ir.ops(block)).collect::<Vec<_>>() {
        if ir.has(function, Traits::FUNCTION) {
            respell_steps(ir, function, settings);
        }
    }
    Ok(())
}

pub(crate) fn respell_steps(ir: &mut Ir, function: Op, settings: &Settings) {
    for step in control::steps(ir, function) {
        if is_elementwise_on_tensors(ir, step) && settings.covers(ir.def(step).dialect()) && settings.covers("linalg") {
            elementwise_as_generic(&mut Builder::before(ir, step), step);
        } else if matches!(ir.def(step).dialect(), "linalg" | "tensor") {
            hoist_tables(ir, step);
        }
    }
}

/// Writes to buffers take no tokens, so a subgraph, once in order, becomes a function. Its tokens then mean nothing.
fn put_in_sequence(b: &mut Builder, op: Op) {
    let (def, operands, results): (&'static OpDef, _, _) = match b.def(op) {
        def if *def == ml_program::SUBGRAPH => (&ml_program::FUNC, 0, 0),
        def if *def == ml_program::OUTPUT => (&ml_program::RETURN, b.operands(op).len(), 0),
        def if *def == ml_program::GLOBAL_LOAD_GRAPH => (&ml_program::GLOBAL_LOAD, 0, 1),
        def if *def == ml_program::GLOBAL_STORE_GRAPH => (&ml_program::GLOBAL_STORE, 1, 0),
        _ => return,
    };
    let (old_operands, types, attrs) =
        (b.operands(op).to_vec(), b.types(&b.results(op)[..results]), b.attrs(op).clone());
    let body = b.regions(op).first().copied().map(|region| b.take_region(region));
    let new = b.op(def).operands(&old_operands[..operands]).results(types).attrs(attrs);
    let new = body.into_iter().fold(new, |new, body| new.region(body)).build();
    let mut values = b.results(new).to_vec();
    if values.len() < b.results(op).len() {
        values.push(b.op(&ml_program::TOKEN).value(ml_program::token()));
    }
    b.replace_op(op, &values);
    for token in old_operands[operands..]
        .iter()
        .filter_map(|&token| b.produced_by(token, &ml_program::TOKEN))
        .collect::<Vec<_>>()
    {
        b.erase_if_dead(token);
    }
}

fn is_elementwise_on_tensors(ir: &Ir, op: Op) -> bool {
    matches!(ir.def(op).dialect(), "arith" | "math")
        && !ir.operands(op).is_empty()
        && ir.operands(op).iter().chain(ir.results(op)).all(|&value| ir.ty(value).is_tensor())
}

/// The result goes to an operand's buffer if it can, and best to a global's, which a store then need not copy to.
fn elementwise_as_generic(b: &mut Builder, op: Op) {
    let (def, attrs, operands) = (b.def(op), b.attrs(op).clone(), b.operands(op).to_vec());
    let types = b.types(b.results(op));
    let rank = types[0].rank();
    let mut generic = operands
        .iter()
        .fold(Generic::with_loops(rank, 0), |generic, &input| generic.input(input, AffineMap::identity(rank)));
    for ty in &types {
        let fitting = operands.iter().copied().filter(|&operand| b.ty(operand) == ty);
        let is_state = |operand: Value| b.produced_by(operand, &ml_program::GLOBAL_LOAD).is_some();
        let output = fitting.min_by_key(|&operand| !is_state(operand)).unwrap_or_else(|| {
            let axes = (0..rank).filter(|&axis| ty.shape()[axis] == DYNAMIC);
            let sizes: Vec<Value> = axes.map(|axis| tensor::dim(b, operands[0], axis)).collect();
            b.op(&tensor::EMPTY).operands(&sizes).value(ty.clone())
        });
        generic = generic.output(output, AffineMap::identity(rank));
    }
    let elements: Vec<Type> = types.iter().map(|ty| ty.element().clone()).collect();
    let new = generic.build(b, |b, args| {
        let scalar = b.op(def).operands(&args[..operands.len()]).attrs(attrs).results(elements).build();
        b.results(scalar).to_vec()
    });
    let results = b.results(new).to_vec();
    b.replace_op(op, &results);
}

/// Moves the tensors that a scalar body looks things up in to before its op, if the body cannot change them.
fn hoist_tables(ir: &mut Ir, step: Op) {
    let inside = ir.descendants(step);
    let may_store =
        inside.iter().any(|&op| globals::is_store(ir, op) || ir.has(op, Traits::CALL) || !ir.def(op).registered);
    for op in inside {
        let is_constant = ir.has(op, Traits::CONSTANT) || ir.is(op, &ml_program::GLOBAL_LOAD_CONST);
        let is_unchanged = ir.is(op, &ml_program::GLOBAL_LOAD) && !may_store;
        if (is_constant || is_unchanged) && ir.ty(ir.result(op)).is_tensor() {
            ir.move_op(op, InsertPoint::Before(step));
        }
    }
}
