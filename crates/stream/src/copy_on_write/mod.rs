//! Adds the copies that keep values apart once their bytes are changed in place or handed over.
//!
//! Some uses *take* a resource: a tied operand, an export, a return, a store to a mutable global, and a branch to
//! an argument that is itself taken. A use can take the resource as it is if the function *owns* it, nothing else
//! refers to its bytes, and nothing needs it later. Any other takes a copy. So inputs and constants are never
//! written, and no two results share bytes.

mod liveness;
mod state;
pub(crate) mod uses;

use crate::host;
use liveness::Liveness;
use state::State;
use tilery_dialects::{cf, stream};
use tilery_ir::{Builder, HashMap, InsertPoint, Ir, Op, Traits, Type, Use, Value};
use tilery_passes::Pass;
use uses::{Effect, Uses};

pub static MATERIALIZE_COPY_ON_WRITE: Pass = Pass::new(
    "iree-stream-materialize-copy-on-write",
    "Copies each resource that is updated or handed over while something else still needs it",
    |ir, module, _| {
        let copies = needed_copies(ir, module);
        copies.chunk_by(|a, b| a.op == b.op).for_each(|uses| insert_copies(ir, uses));
        Ok(())
    },
);

/// In textual order.
fn needed_copies(ir: &Ir, module: Op) -> Vec<Use> {
    let uses = Uses::new(ir, module);
    let mut liveness = Liveness::new(ir, module);
    let state = State::new(ir, module, &uses);
    let mut sharers = HashMap::default();
    let mut needs_copy = |used: &Use| {
        let value = ir.operand(used.op, used.operand as usize);
        let is_owned = match ir.producer(value) {
            Some(op) if ir.is(op, &stream::PARAMETER_READ) => true,
            Some(op) => stream::is_async_work(ir, op) || ir.has(op, Traits::CALL) || state.may_take(*used),
            None => uses.is_taken_argument(value),
        };
        let sharers = sharers.entry(value).or_insert_with(|| uses.sharers(ir, value).collect::<Vec<_>>());
        !is_owned
            || sharers.iter().any(|&sharer| liveness.may_precede(ir, sharer, *used))
            || liveness.is_needed_after(ir, *used)
    };
    let all = host::ops(ir, module).into_iter().flat_map(|op| uses::of(ir, op));
    all.filter(|&used| uses.effect(ir, used) == Effect::Takes).filter(&mut needs_copy).collect()
}

/// `uses` belong to one op.
fn insert_copies(ir: &mut Ir, uses: &[Use]) {
    let op = uses[0].op;
    if ir.successors(op).len() < 2 {
        for used in uses {
            let copy = copy_of(&mut Builder::before(ir, op), *used);
            ir.set_operand(op, used.operand as usize, copy);
        }
        return;
    }
    // Only the way that is taken pays for its copies. Later edges go first, since rerouting one moves those after it.
    for edge in (0..ir.successors(op).len()).rev() {
        let range = ir.successor_range(op, edge);
        let on_edge: Vec<Use> = uses.iter().copied().filter(|used| range.contains(&(used.operand as usize))).collect();
        if on_edge.is_empty() {
            continue;
        }
        let (from, detour) = (ir.block_of(op).expect("the op is in a block"), ir.new_block(&[]));
        ir.move_block(detour, ir.region_of(from).expect("the block is in a region"), Some(from));
        let (mut targets, mut values) = (ir.successors(op).to_vec(), ir.successor_operands(op, edge).to_vec());
        let mut b = Builder::before(ir, op);
        b.point = InsertPoint::End(detour);
        on_edge.into_iter().for_each(|used| values[used.operand as usize - range.start] = copy_of(&mut b, used));
        cf::br(&mut b, std::mem::replace(&mut targets[edge], detour), &values);
        ir.set_successor_operands(op, edge, &[]);
        ir.set_successors(op, &targets);
    }
}

fn copy_of(b: &mut Builder, used: Use) -> Value {
    let value = b.operand(used.op, used.operand as usize);
    let size = known_size(b, used, value);
    let size = size.unwrap_or_else(|| b.op(&stream::RESOURCE_SIZE).operand(value).value(Type::Index));
    if b.produced_by(value, &stream::ASYNC_ALLOCA).is_some() {
        return b.op(&stream::ASYNC_ALLOCA).operand(size).value(stream::resource());
    }
    b.op(&stream::ASYNC_CLONE).operands(&[value, size]).value(stream::resource())
}

fn known_size(ir: &Ir, used: Use, value: Value) -> Option<Value> {
    if ir.is(used.op, &stream::TENSOR_EXPORT) {
        return Some(ir.get(used.op, "size"));
    }
    if ir.is(used.op, &stream::ASYNC_DISPATCH) {
        return host::result_size(ir, uses::tied_result(ir, used)?);
    }
    let subview = ir.produced_by(value, &stream::RESOURCE_SUBVIEW);
    subview.map(|subview| ir.get(subview, "length")).or_else(|| host::result_size(ir, value))
}
