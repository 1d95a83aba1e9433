//! Puts the tensors that pass through branches and loops in local memory, so that control flow carries only scalars.

use super::local::{Local, Locals};
use super::statements_of_kind;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{cf, scf, symbolic};
use tilery_ir::{Block, Builder, InsertPoint, Ir, NewOp, Op, Result, Type, Value};

pub(super) fn keep_in_memory(ir: &mut Ir, locals: &Locals, function: Op) -> Result<()> {
    for select in statements_of_kind(ir, function, &arith::SELECT) {
        let (operands, types) = (ir.operands(select).to_vec(), ir.types(ir.results(select)));
        if types[0].is_tensor() && ir.ty(operands[0]).is_scalar() {
            let b = &mut Builder::before(ir, select);
            let chosen = scf::if_else(b, operands[0], &types, |_| vec![operands[1]], |_| vec![operands[2]]);
            ir.replace_op(select, &chosen);
        }
    }
    convert_contents(ir, locals, function)
}

/// Goes in textual order, so that each tensor's sizes are known by the time that they are asked for.
fn convert_contents(ir: &mut Ir, locals: &Locals, holder: Op) -> Result<()> {
    for op in ir.child_blocks(holder).flat_map(|block| ir.iter_ops(block)).collect::<Vec<_>>() {
        if ir.def(op).dialect() != "scf" || ir.regions(op).is_empty() {
            continue;
        }
        let b = &mut Builder::before(ir, op);
        if !b.operands(op).iter().chain(b.results(op)).any(|&value| b.ty(value).is_tensor()) {
            convert_contents(b, locals, op)?;
        } else if b.is(op, &scf::FOR) {
            convert_for(b, locals, op)?;
        } else if b.is(op, &scf::WHILE) {
            convert_while(b, locals, op)?;
        } else if b.is(op, &scf::IF) {
            convert_contents(b, locals, op)?;
            convert_if(b, locals, op);
        } else {
            let error = b.error(op, format!("'{}' cannot give tensors in a kernel", b.name(op)));
            return Err(error.help("use scf.if, scf.for and scf.while"));
        }
    }
    Ok(())
}

fn tensors(ir: &Ir, values: &[Value]) -> Vec<Value> {
    values.iter().copied().filter(|&value| ir.ty(value).is_tensor()).collect()
}

/// Takes the tensors from the op's operands, and returns them.
fn take_tensors(ir: &mut Ir, op: Op) -> Vec<Value> {
    let (taken, kept): (Vec<Value>, Vec<Value>) = ir.operands(op).iter().partition(|&&value| ir.ty(value).is_tensor());
    ir.set_operands(op, &kept);
    taken
}

/// Stores the tensors that a loop starts with.
fn enter(b: &mut Builder, locals: &Locals, op: Op) -> Vec<Local> {
    let firsts = take_tensors(b, op);
    let start = |first: Value| {
        let local = locals.like(b, first);
        local.store(b, first);
        local
    };
    firsts.into_iter().map(start).collect()
}

/// Loads what were the block's tensor arguments.
fn receive(b: &mut Builder, block: Block, memories: &[Local]) {
    let start = InsertPoint::start(b, block);
    for (arg, memory) in tensors(b, b.args(block)).into_iter().zip(memories) {
        let (loaded, position) = (memory.load(&mut b.at(start)), b.args(block).iter().position(|&other| other == arg));
        b.replace_uses(arg, loaded);
        b.remove_arg(block, position.expect("it is an argument"));
    }
}

/// Stores the tensors that the block hands on, which must keep their sizes.
fn send(ir: &mut Ir, block: Block, memories: &[Local]) {
    let end = ir.terminator(block);
    let b = &mut Builder::before(ir, end);
    for (next, memory) in take_tensors(b, end).into_iter().zip(memories) {
        let sizes = symbolic::dims(b, next);
        for (found, &wanted) in symbolic::dynamic_dims(b, &memory.ty, &sizes).into_iter().zip(&memory.dims) {
            let is_same = b.cmpi(IntPredicate::Eq, found, wanted);
            cf::assert(b, is_same, "a tensor changes its size in a loop of a kernel");
        }
        memory.store(b, next);
    }
}

/// Replaces the op by one whose results are its scalars and then `sizes` indices, and loads the tensors.
fn leave(b: &mut Builder, op: Op, memories: &[Local], sizes: usize) {
    let (old, operands, def, attrs) = (b.results(op).to_vec(), b.operands(op).to_vec(), b.def(op), b.attrs(op).clone());
    let scalars: Vec<Type> = b.types(&old).into_iter().filter(|ty| !ty.is_tensor()).collect();
    let (count, types) = (scalars.len(), [scalars, vec![Type::Index; sizes]].concat());
    let regions: Vec<_> = b.regions(op).to_vec().into_iter().map(|region| b.take_region(region)).collect();
    let new =
        regions.into_iter().fold(b.op(def).operands(&operands).attrs(attrs).results(types), NewOp::region).build();
    let mut scalars = b.results(new).to_vec();
    let (mut dims, mut memories) = (scalars.split_off(count), memories.iter());
    let replacement = |&result: &Value| {
        if !b.ty(result).is_tensor() {
            return scalars.remove(0);
        }
        let memory = memories.next().expect("each tensor has its memory");
        let own: Vec<Value> = dims.drain(..memory.ty.dynamic_dim_count() - memory.dims.len()).collect();
        if own.is_empty() { memory.load(b) } else { memory.with_dims(&own).load(b) }
    };
    let results: Vec<Value> = old.iter().map(replacement).collect();
    b.replace_op(op, &results);
}

fn convert_for(b: &mut Builder, locals: &Locals, op: Op) -> Result<()> {
    let (memories, body) = (enter(b, locals, op), b.body(op));
    receive(b, body, &memories);
    convert_contents(b, locals, op)?;
    send(b, body, &memories);
    leave(b, op, &memories, 0);
    Ok(())
}

fn convert_while(b: &mut Builder, locals: &Locals, op: Op) -> Result<()> {
    if b.types(&tensors(b, b.operands(op))) != b.types(&tensors(b, b.results(op))) {
        let error = b.error(op, "in a kernel, both regions of an scf.while must take tensors of the same types");
        return Err(error.help("pass every tensor through both, in the same order"));
    }
    let (memories, blocks) = (enter(b, locals, op), b.child_blocks(op).collect::<Vec<_>>());
    blocks.iter().for_each(|&block| receive(b, block, &memories));
    convert_contents(b, locals, op)?;
    blocks.iter().for_each(|&block| send(b, block, &memories));
    leave(b, op, &memories, 0);
    Ok(())
}

/// Each side may have other sizes, so those become results.
fn convert_if(b: &mut Builder, locals: &Locals, op: Op) {
    let ends: Vec<Op> = b.child_blocks(op).map(|block| b.terminator(block)).collect();
    let sides: Vec<Vec<Value>> = ends.iter().map(|&end| take_tensors(b, end)).collect();
    let mut memories = Vec::new();
    for (&first, &second) in sides[0].iter().zip(&sides[1]) {
        let memory = locals.for_any_of(b, &[first, second]);
        for (&end, tensor) in ends.iter().zip([first, second]) {
            let b = &mut Builder::before(b, end);
            let sized = memory.sized_for(b, tensor);
            sized.store(b, tensor);
            let yielded = [b.operands(end), &sized.dims].concat();
            b.set_operands(end, &yielded);
        }
        memories.push(memory);
    }
    leave(b, op, &memories, memories.iter().map(|memory| memory.ty.dynamic_dim_count()).sum());
}
