//! Converts the body of a function: its blocks, its branches, and who owns each reference.
//!
//! A reference is a plain pointer, and a slot of the frame keeps its object alive up to its last use. Every way out
//! leads through one block that empties the slots, so a failure leaks nothing.

use super::build::{Emit, c_type, ref_type, size_type, status_type};
use super::plan::Plan;
use tilery_dialects::{cf, emitc, vm};
use tilery_ir::{Block, Builder, HashMap, HashSet, InsertPoint, Ir, Op, Result, Type, Value};
use tilery_vm::Liveness;

pub struct Frame<'a> {
    pub b: Builder<'a>,
    pub plan: &'a Plan,
    pub state: Value,
    /// The bytes of stack that are left for recursion.
    pub stack: Value,
    /// The address of the status that the function returns.
    pub status: Value,
    result_pointers: Vec<Value>,
    exit: Block,
    liveness: Liveness,
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
    slots: HashMap<Value, usize>,
    slot_array: Value,
}

pub fn convert_body(ir: &mut Ir, plan: &Plan, function: Op, converted: Op) -> Result<()> {
    let liveness = Liveness::new(ir, function, |value| vm::is_ref(ir.ty(value)));
    let order = liveness.blocks.clone();
    let defined = |&block: &Block| ir.args(block).iter().chain(ir.iter_ops(block).flat_map(|op| ir.results(op)));
    let references = order.iter().flat_map(defined).copied().filter(|&value| vm::is_ref(ir.ty(value)));
    let slots: HashMap<Value, usize> = references.zip(0..).collect();
    let (region, entry, location) = (ir.regions(converted)[0], ir.body(converted), ir.location(function).clone());
    let (parameters, arguments) = (ir.args(entry).to_vec(), ir.args(order[0]).to_vec());
    let mut blocks = HashMap::default();
    for &block in &order[1..] {
        let types: Vec<Type> = ir.args(block).iter().map(|&arg| c_type(ir.ty(arg))).collect();
        blocks.insert(block, ir.append_block(region, &types));
    }
    let exit = ir.append_block(region, &[]);

    let mut b = Builder::new(ir, InsertPoint::End(entry), location);
    let status = b.variable(emitc::lvalue(status_type()));
    let ok = b.literal("tilery_ok()", status_type());
    b.assign(status, ok);
    let slot_array = b.variable(emitc::array(slots.len().max(1), ref_type()));
    let mut frame = Frame {
        plan,
        state: parameters[0],
        stack: parameters[1],
        status: b.address(status),
        result_pointers: parameters[2 + arguments.len()..].to_vec(),
        exit,
        liveness,
        values: HashMap::default(),
        blocks,
        slots,
        slot_array,
        b,
    };
    frame.on_all_slots("tilery_clear_slots");
    let frame_bytes = plan.recursive.contains(&function).then(|| frame.take_stack());
    arguments.iter().zip(&parameters[2..]).for_each(|(&argument, &given)| frame.define(argument, given, Owner::Other));
    order.into_iter().try_for_each(|block| frame.convert_block(block))?;

    frame.b.point = InsertPoint::End(exit);
    frame.on_all_slots("tilery_drop_slots");
    let status = frame.b.load(status);
    frame.b.op(&emitc::RETURN).operand(status).build();
    ir.erase_if_dead(ir.producer(slot_array).expect("a variable is an op"));
    if let Some(literal) = frame_bytes {
        ir.set_attr(literal, "value", estimate_frame(ir, converted).to_string());
    }
    Ok(())
}

/// About what a compiler that does not optimize gives the function.
fn estimate_frame(ir: &Ir, function: Op) -> usize {
    let size = |ty: &Type| match emitc::array_shape(ty) {
        Some((length, _)) => 16 * length as usize,
        None if *ty == status_type() => 48,
        None => 8,
    };
    let ops = ir.descendants(function).into_iter().filter(|&op| !ir.is_pure(op));
    let args = ir.child_blocks(function).flat_map(|block| ir.args(block));
    96 + ops.flat_map(|op| ir.results(op)).chain(args).map(|&value| size(ir.ty(value))).sum::<usize>()
}

/// Whose count a reference comes with.
#[derive(Clone, Copy)]
pub enum Owner {
    Frame,
    Other,
}

impl Frame<'_> {
    pub fn operands(&self, op: Op) -> Vec<Value> {
        self.b.operands(op).iter().map(|operand| self.values[operand]).collect()
    }

    pub fn define(&mut self, old: Value, new: Value, owner: Owner) {
        self.values.insert(old, new);
        if let Some(&slot) = self.slots.get(&old) {
            let slot = self.b.int(slot);
            let keep = if matches!(owner, Owner::Frame) { "tilery_adopt" } else { "tilery_hold" };
            self.b.run(keep, &[self.slot_array, slot, new]);
        }
    }

    /// Where the op that is being converted stands in the source.
    pub fn location(&mut self) -> Value {
        let label = self.b.loc.label().unwrap_or_else(|| "unknown".into());
        self.b.string(Some(&label))
    }

    /// Leaves the function if the status holds a failure, or if the status of a call is one.
    pub fn check(&mut self, call: Option<Value>) {
        let location = self.location();
        let failed = match call {
            Some(outcome) => self.b.call("tilery_call_failed", &[self.status, outcome, location], Type::I1),
            None => self.b.call("tilery_failed", &[self.status, location], Type::I1),
        };
        let next = self.block_after_this();
        cf::cond_br(&mut self.b, failed, (self.exit, &[]), (next, &[]));
        self.b.point = InsertPoint::End(next);
    }

    /// What `then` builds must leave its block. Building goes on where the condition is zero.
    pub fn leave_if(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let (next, taken) = (self.block_after_this(), self.block_after_this());
        let holds = self.b.call("tilery_is_true", &[condition], Type::I1);
        cf::cond_br(&mut self.b, holds, (taken, &[]), (next, &[]));
        self.b.point = InsertPoint::End(taken);
        then(self);
        self.b.point = InsertPoint::End(next);
    }

    pub fn leave(&mut self) {
        cf::br(&mut self.b, self.exit, &[]);
    }

    pub fn give_results(&mut self, op: Op) {
        for (index, value) in self.operands(op).into_iter().enumerate() {
            let value = self.counted(value);
            self.b.set_element(self.result_pointers[index], 0, value);
        }
        self.leave();
    }

    pub fn branch(&mut self, op: Op, successor: usize) {
        let passed = self.b.successor_operands(op, successor).to_vec();
        let passed: Vec<Value> = passed.iter().map(|value| self.counted(self.values[value])).collect();
        self.enter_successor(op, successor, &passed);
    }

    /// The references among `passed` are counted for the successor.
    pub fn enter_successor(&mut self, op: Op, successor: usize, passed: &[Value]) {
        let (block, target) = (self.b.block_of(op).expect("the op is in a block"), self.b.successors(op)[successor]);
        let (held, mut seen) =
            (self.liveness.live_out(&self.b, block).chain(self.b.operands(op).to_vec()), HashSet::default());
        let dying: Vec<Value> =
            held.filter(|&value| !self.liveness.is_live_in(target, value) && seen.insert(value)).collect();
        self.drop_all(dying);
        cf::br(&mut self.b, self.blocks[&target], passed);
    }

    fn counted(&mut self, value: Value) -> Value {
        if *self.b.ty(value) == ref_type() { self.b.call("tilery_retain", &[value], ref_type()) } else { value }
    }

    fn block_after_this(&mut self) -> Block {
        let (block, new) = (self.b.point.block(&self.b), self.b.new_block(&[]));
        let region = self.b.region_of(block).expect("the block is in a function");
        self.b.move_block(new, region, Some(block));
        new
    }

    fn on_all_slots(&mut self, callee: &str) {
        if !self.slots.is_empty() {
            let count = self.b.int(self.slots.len());
            self.b.run(callee, &[self.slot_array, count]);
        }
    }

    /// Returns the literal that is to hold the size of the frame.
    fn take_stack(&mut self) -> Op {
        let bytes = self.b.int(0);
        self.stack = self.b.call("tilery_take_stack", &[self.status, self.stack, bytes], size_type());
        self.check(None);
        self.b.producer(bytes).expect("a literal is an op")
    }

    fn drop_all(&mut self, values: Vec<Value>) {
        for value in values {
            if let Some(&slot) = self.slots.get(&value) {
                let slot = self.b.int(slot);
                self.b.run("tilery_drop", &[self.slot_array, slot]);
            }
        }
    }

    fn unused(&self, values: &[Value]) -> Vec<Value> {
        values.iter().copied().filter(|&value| self.b.uses(value).is_empty()).collect()
    }

    fn convert_block(&mut self, block: Block) -> Result<()> {
        if let Some(&converted) = self.blocks.get(&block) {
            self.b.point = InsertPoint::End(converted);
            for (old, new) in self.b.args(block).to_vec().into_iter().zip(self.b.args(converted).to_vec()) {
                self.define(old, new, Owner::Frame);
            }
        }
        let (last_uses, mut dead) = (self.liveness.last_uses(&self.b, block), self.unused(self.b.args(block)));
        for op in self.b.ops(block) {
            self.drop_all(dead);
            self.b.loc = self.b.location(op).clone();
            self.convert(op)?;
            let last = self.b.operands(op).iter().enumerate().filter(|&(index, _)| last_uses.contains(&(op, index)));
            dead = last.map(|(_, &value)| value).chain(self.unused(self.b.results(op))).collect();
        }
        Ok(())
    }
}
