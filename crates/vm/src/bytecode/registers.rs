//! Gives each value of a function a register, in one scan over the spans in which the values live.

use crate::liveness::Liveness;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tilery_abi::isa::{Kind, MAX_REFS, MAX_SLOTS, REF_BIT};
use tilery_dialects::vm;
use tilery_ir::{HashMap, Ir, Op, Result, Type, Value};

pub(super) fn kind_of(ty: &Type) -> Kind {
    match *ty {
        Type::I32 => Kind::I32,
        Type::I64 => Kind::I64,
        Type::F32 => Kind::F32,
        Type::F64 => Kind::F64,
        _ if vm::pointee(ty).is_some() => Kind::I32,
        _ => Kind::Ref,
    }
}

#[derive(Default)]
struct Banks {
    slots: usize,
    refs: usize,
    /// By the number of slots that a value takes; none for a reference.
    free: [Vec<usize>; 3],
}

impl Banks {
    fn fresh(&mut self, width: usize) -> usize {
        if width == 0 {
            self.refs += 1;
            return self.refs - 1;
        }
        if !self.slots.is_multiple_of(width) {
            self.free[1].push(self.slots);
            self.slots += 1;
        }
        self.slots += width;
        self.slots - width
    }
}

pub(super) struct Registers {
    of: HashMap<Value, u16>,
    /// Both counts include one register that no value has, for breaking cycles of copies.
    pub slot_count: u16,
    pub ref_count: u16,
}

impl Registers {
    pub fn allocate(ir: &Ir, function: Op, liveness: &Liveness) -> Result<Self> {
        let (definitions, ends) = spans(ir, liveness);
        let argument_count = ir.args(ir.body(function)).len();
        let (mut banks, mut of) = (Banks::default(), HashMap::default());
        let mut held: BinaryHeap<Reverse<(usize, usize, usize)>> = BinaryHeap::new();
        for (number, (value, start)) in definitions.into_iter().enumerate() {
            // Not at the same place: a result never shares a register with an operand of its op.
            while let Some(&Reverse((_, width, register))) = held.peek().filter(|span| span.0.0 < start) {
                banks.free[width].push(register);
                held.pop();
            }
            let width = usize::from(kind_of(ir.ty(value)).slots());
            // The caller fills each bank in order.
            let reused = if number < argument_count { None } else { banks.free[width].pop() };
            let register = reused.unwrap_or_else(|| banks.fresh(width));
            held.push(Reverse((ends.get(&value).copied().unwrap_or(start), width, register)));
            of.insert(value, register as u16 | if width == 0 { REF_BIT } else { 0 });
        }
        if banks.slots >= MAX_SLOTS.into() || banks.refs >= MAX_REFS.into() {
            let Banks { slots, refs, .. } = banks;
            let message = format!(
                "this function holds {slots} words and {refs} references at once, \
                 but a module allows fewer than {MAX_SLOTS} and {MAX_REFS}"
            );
            return Err(ir.error(function, message).help("split it into smaller functions"));
        }
        Ok(Self { of, slot_count: banks.slots as u16 + 1, ref_count: banks.refs as u16 + 1 })
    }

    pub fn get(&self, value: Value) -> u16 {
        self.of[&value]
    }

    /// The spare register in the same bank as `register`.
    pub fn spare(&self, register: u16) -> u16 {
        if register & REF_BIT == 0 { self.slot_count - 1 } else { (self.ref_count - 1) | REF_BIT }
    }
}

/// Each value with the place where it is defined, in order, and the last place where each is live.
fn spans(ir: &Ir, liveness: &Liveness) -> (Vec<(Value, usize)>, HashMap<Value, usize>) {
    let (mut definitions, mut ends, mut place) = (Vec::new(), HashMap::default(), 0);
    for &block in &liveness.blocks {
        place += 1;
        definitions.extend(ir.args(block).iter().map(|&arg| (arg, place)));
        for op in ir.iter_ops(block) {
            place += 1;
            ends.extend(ir.operands(op).iter().map(|&operand| (operand, place)));
            definitions.extend(ir.results(op).iter().map(|&result| (result, place)));
        }
        ends.extend(liveness.live_out(ir, block).map(|value| (value, place)));
    }
    (definitions, ends)
}
