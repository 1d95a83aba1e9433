//! Work on single numbers: many small dispatches become one, and what is the same for a whole dispatch leaves it.

use super::groups::MOST_SCALARS;
use super::host_blocks;
use crate::workgroups::MOST_BINDINGS;
use tilery_dialects::flow;
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Generic};
use tilery_ir::{Block, Builder, HashSet, InsertPoint, Ir, Location, Mapping, Op, Traits, Type, Value};
use tilery_passes::Pass;

pub static FORM_SCALAR_DISPATCHES: Pass = Pass::new(
    "iree-dispatch-creation-form-scalar-dispatches",
    "Puts neighbouring ops on tensors of one element into one dispatch region with several results",
    |ir, root, _| {
        host_blocks(ir, root).into_iter().for_each(|block| gather(ir, block));
        Ok(())
    },
)
.optional(false);

pub static HOIST_UNIFORM_SCALAR_COMPUTE: Pass = Pass::new(
    "iree-dispatch-creation-hoist-uniform-scalar-compute",
    "Has the host compute the scalars that are the same throughout a dispatch region",
    |ir, root, _| {
        ir.find_all(root, &flow::DISPATCH_REGION).into_iter().for_each(|region| hoist(ir, region));
        Ok(())
    },
)
.optional(false);

fn gather(ir: &mut Ir, block: Block) {
    let (mut members, mut ports) = (Vec::<Op>::new(), 0);
    for op in ir.ops(block) {
        let read = [ir.operands(op), &ir.captures(op)].concat();
        let reads_member = read.iter().any(|&value| ir.producer(value).is_some_and(|op| members.contains(&op)));
        let own_ports = read.len() + ir.results(op).len();
        let joins = is_on_single_elements(ir, op, &read)
            && own_ports <= MOST_BINDINGS
            && (reads_member || !ir.is(op, &flow::TENSOR_RESHAPE));
        if if joins { ports + own_ports > MOST_BINDINGS } else { reads_member } {
            wrap(ir, &std::mem::take(&mut members));
            ports = 0;
        }
        if joins {
            members.push(op);
            ports += own_ports;
        }
    }
    wrap(ir, &members);
}

fn is_on_single_elements(ir: &Ir, op: Op, read: &[Value]) -> bool {
    let is_single = |&value: &Value| ir.ty(value).is_scalar() || ir.ty(value).element_count() == Some(1);
    let computes = ir.is(op, &linalg::GENERIC) && Generic::of(ir, op).is_regular() && !is_steered(ir, op);
    (computes || ir.is(op, &flow::TENSOR_RESHAPE)) && read.iter().chain(ir.results(op)).all(is_single)
}

/// No other op between the members uses one, so all can move down to the last.
fn wrap(ir: &mut Ir, members: &[Op]) {
    let is_inside = |op: Op| members.iter().any(|&member| member == op || ir.is_within(op, member));
    let made = members.iter().flat_map(|&op| ir.results(op)).copied();
    let results: Vec<Value> = made.filter(|&value| ir.uses(value).iter().any(|used| !is_inside(used.op))).collect();
    // Fusion makes one dispatch of these by itself, or none.
    let (Some(&last), 2..) = (members.last(), results.len()) else { return };
    let (location, types) = (Location::fused(members.iter().map(|&op| ir.location(op))), ir.types(&results));
    let mut b = Builder::new(ir, InsertPoint::Before(last), location);
    let body = b.region(&[], |b, _| {
        let mut copies = Mapping::default();
        members.iter().for_each(|&member| _ = b.clone_op(member, &mut copies));
        b.op(&flow::RETURN).operands(&copies.get_all(&results)).build();
    });
    let region = b.op(&flow::DISPATCH_REGION).operands(&[]).results(types).region(body).build();
    for (old, new) in results.into_iter().zip(ir.results(region).to_vec()) {
        ir.replace_uses(old, new);
    }
    members.iter().rev().for_each(|&member| ir.erase(member));
}

fn hoist(ir: &mut Ir, region: Op) {
    let is_argument = |ir: &Ir, value: Value| !ir.ty(value).is_tensor() && ir.constant_of(value).is_none();
    let mut arguments: HashSet<Value> = ir.captures(region).into_iter().filter(|&it| is_argument(ir, it)).collect();
    let body = ir.body(region);
    for op in ir.descendants(region) {
        let operands = ir.operands(op).to_vec();
        let is_uniform = operands.iter().all(|&value| arguments.contains(&value) || ir.constant_of(value).is_some())
            && operands.iter().any(|value| arguments.contains(value));
        let has_room = arguments.len() + ir.results(op).len() <= MOST_SCALARS;
        if !is_uniform || !has_room || !suits_host(ir, op) || ir.ancestor_in(op, body).is_none() {
            continue;
        }
        for (position, &operand) in operands.iter().enumerate() {
            if let Some(constant) = ir.producer(operand).filter(|_| ir.is_defined_inside(operand, region)) {
                let copy = Builder::before(ir, region).clone_op(constant, &mut Mapping::default());
                ir.set_operand(op, position, ir.result(copy));
            }
        }
        ir.move_op(op, InsertPoint::Before(region));
        arguments.extend(ir.results(op));
    }
}

/// Whether the host gives the kernel's result. It fails where an integer is divided by zero, and may lack other floats.
fn suits_host(ir: &Ir, op: Op) -> bool {
    let has_register =
        |&value: &Value| matches!(ir.ty(value), Type::Index | Type::Int(..)) || *ir.ty(value) == Type::F32;
    ir.def(op).dialect() == "arith"
        && !ir.has(op, Traits::MAY_TRAP)
        && ir.operands(op).iter().chain(ir.results(op)).all(has_register)
}
