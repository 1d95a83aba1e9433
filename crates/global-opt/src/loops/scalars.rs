//! Counters and conditions as scalars. As tensors, each would cost every trip a dispatch and a wait for it.

use super::{Slot, host_loops, is_on_host, sent, slots};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::{flow, tensor};
use tilery_ir::{Builder, HashSet, InsertPoint, Ir, Mapping, Op, Traits, Type, Value};
use tilery_passes::Pass;

pub static CARRY_SCALARS_ON_HOST: Pass = Pass::new(
    "tilery-carry-scalars-on-host",
    "Carries and computes the integer tensors of one element in a loop as scalars on the host",
    |ir, root, _| {
        for op in host_loops(ir, root) {
            carry_scalars(ir, op);
            for extract in ir.find_all(op, &tensor::EXTRACT) {
                let source = ir.operand(extract, 0);
                let is_first = ir.port(extract, "indices").iter().all(|&index| ir.constant_int(index) == Some(0));
                if is_first
                    && is_on_host(ir, extract)
                    && is_at_hand(ir, op, source, &HashSet::default(), &mut { MOST_OPS })
                {
                    let scalar = scalar_of(&mut Builder::before(ir, extract), op, source);
                    ir.replace_op(extract, &[scalar]);
                }
            }
        }
        Ok(())
    },
);

/// In the expression of one scalar.
const MOST_OPS: usize = 64;

fn is_single_integer(ty: &Type) -> bool {
    ty.is_tensor() && ty.element_count() == Some(1) && [Type::I1, Type::I32, Type::I64].contains(ty.element())
}

/// The tensors that an op's one element is computed from, if the host can do that with the same result.
fn sources(ir: &Ir, op: Op) -> Option<Vec<Value>> {
    if ir.has(op, Traits::CONSTANT) || ir.is(op, &tensor::FROM_ELEMENTS) {
        return Some(Vec::new());
    } else if ir.is(op, &flow::TENSOR_RESHAPE) {
        return Some(vec![ir.operand(op, 0)]);
    }
    let generic =
        Some(op).filter(|&op| ir.is(op, &linalg::GENERIC) && !is_steered(ir, op)).map(|op| Generic::of(ir, op))?;
    let is_plain = |inner: Op| {
        ir.has(inner, Traits::TERMINATOR)
            || (ir.def(inner).dialect() == "arith"
                && !ir.has(inner, Traits::MAY_TRAP)
                && ir.results(inner).iter().all(|&result| ir.ty(result).is_int_or_index()))
    };
    let ignores_outputs = ir.args(ir.body(op))[generic.inputs.len()..].iter().all(|&arg| ir.uses(arg).is_empty());
    (generic.is_elementwise() && ignores_outputs && ir.iter_ops(ir.body(op)).all(is_plain)).then_some(generic.inputs)
}

/// Whether the host can know the element in the loop `around` without waiting, given that it knows `assumed`.
fn is_at_hand(ir: &Ir, around: Op, value: Value, assumed: &HashSet<Value>, budget: &mut usize) -> bool {
    if !is_single_integer(ir.ty(value)) || *budget == 0 {
        return false;
    }
    *budget -= 1;
    !ir.is_defined_inside(value, around)
        || assumed.contains(&value)
        || (ir.producer(value).and_then(|op| sources(ir, op)))
            .is_some_and(|sources| sources.into_iter().all(|source| is_at_hand(ir, around, source, assumed, budget)))
}

fn read(b: &mut Builder, value: Value) -> Value {
    let indices = vec![b.index(0); b.ty(value).rank()];
    tensor::extract(b, value, &indices)
}

/// The element of a tensor that is at hand. One from outside is read once, before the loop.
fn scalar_of(b: &mut Builder, around: Op, value: Value) -> Value {
    if !b.is_defined_inside(value, around) {
        return read(&mut b.at(InsertPoint::Before(around)), value);
    }
    let op = b.producer(value).expect("it is at hand");
    let sources = sources(b, op).expect("it is at hand");
    let scalars: Vec<Value> = sources.into_iter().map(|source| scalar_of(b, around, source)).collect();
    if !b.is(op, &linalg::GENERIC) {
        return scalars.first().copied().unwrap_or_else(|| read(b, value));
    }
    let (body, mut copies) = (b.body(op), Mapping::default());
    copies.insert_all(&b.args(body)[..scalars.len()], &scalars);
    for inner in b.ops(body) {
        if !b.has(inner, Traits::TERMINATOR) {
            b.clone_op(inner, &mut copies);
        }
    }
    copies.get(b.operand(b.terminator(body), b.position(value)))
}

/// Changes the slots whose next values the host can compute from them alone.
fn carry_scalars(ir: &mut Ir, around: Op) {
    let mut slots: Vec<Slot> = slots(ir, around);
    loop {
        let (assumed, count): (HashSet<Value>, _) = (slots.iter().map(|slot| slot.receivers[0]).collect(), slots.len());
        let is_known = |&sender: &_| is_at_hand(ir, around, sent(ir, sender), &assumed, &mut { MOST_OPS });
        slots.retain(|slot| slot.senders.iter().all(is_known));
        if slots.len() == count {
            break;
        }
    }
    let location = ir.location(around).clone();
    for &receiver in slots.iter().flat_map(|slot| &slot.receivers) {
        let (ty, point) = (ir.ty(receiver).clone(), InsertPoint::after_value(ir, receiver));
        ir.set_type(receiver, ty.element().clone());
        let wrapped = tensor::from_elements(&mut Builder::new(ir, point, location.clone()), &[receiver], ty);
        ir.replace_uses_if(receiver, wrapped, |ir, used| ir.producer(wrapped) != Some(used.op));
    }
    for &sender in slots.iter().flat_map(|slot| &slot.senders) {
        let value = sent(ir, sender);
        let scalar = scalar_of(&mut Builder::before(ir, sender.op), around, value);
        ir.set_operand(sender.op, sender.operand as usize, scalar);
    }
}
