//! Structured control flow, calls and assertions.

use super::{Translator, bits_of};
use crate::emitter::{Ty, Val};
use rspirv::spirv::{Op as Code, StorageClass};
use tilery_dialects::{func, function};
use tilery_ir::{Block, Ir, Op, Result, Traits};

/// What a failed assertion leaves in the status word.
const ASSERTION_FAILED: u32 = 2;

fn callee_of(ir: &Ir, call: Op) -> Option<Op> {
    ir.find_symbol(ir.enclosing_symbol_table(call)?, function::callee(ir, call))
}

/// The ops of a function and of all that it calls.
pub fn reachable_ops(ir: &Ir, function: Op) -> Vec<Op> {
    let (mut functions, mut ops, mut next) = (vec![function], Vec::new(), 0);
    while let Some(&function) = functions.get(next) {
        for call in ir.find_all(function, &func::CALL) {
            functions.extend(callee_of(ir, call).filter(|callee| !functions.contains(callee)));
        }
        ops.extend(ir.descendants(function));
        next += 1;
    }
    ops
}

impl Translator<'_> {
    /// Translates a block into the current one, and returns the lanes of its terminator's operands.
    pub(super) fn block(&mut self, block: Block, args: Vec<Val>) -> Result<Vec<Val>> {
        let (ir, end) = (self.ir, self.ir.terminator(block));
        self.bind(ir.args(block), args);
        ir.iter_ops(block).take_while(|&op| op != end).try_for_each(|op| self.operation(op))?;
        Ok(self.lanes(ir.operands(end)))
    }

    pub(super) fn control_op(&mut self, op: Op) -> Result<Vec<Val>> {
        match self.ir.name(op) {
            "scf.for" => self.for_loop(op),
            "scf.if" => self.conditional(op),
            "scf.while" => self.while_loop(op),
            "func.call" => self.call(op),
            "cf.assert" => {
                self.assert(self.operand(op, 0)[0]);
                Ok(Vec::new())
            }
            _ => Err(self.unsupported(op)),
        }
    }

    /// Branches, and returns the values of the arm that ran.
    pub(super) fn either(
        &mut self,
        condition: Val,
        if_true: impl FnOnce(&mut Self) -> Vec<Val>,
        if_false: impl FnOnce(&mut Self) -> Vec<Val>,
    ) -> Vec<Val> {
        if let Some(holds) = self.out.known(condition) {
            return if holds == 1 { if_true(self) } else { if_false(self) };
        }
        let first = self.out.begin_if(condition);
        let from_first = if_true(self);
        let second = self.out.begin_else(first, from_first);
        let from_second = if_false(self);
        self.out.end_if(second, &from_second)
    }

    fn conditional(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let arm = |this: &mut Self, index: usize| {
            let block = ir.regions(op).get(index).and_then(|&region| ir.blocks(region).first());
            block.map_or(Ok(Vec::new()), |&block| this.block(block, Vec::new()))
        };
        let first = self.out.begin_if(self.operand(op, 0)[0]);
        let from_first = arm(self, 0)?;
        let second = self.out.begin_else(first, from_first);
        let from_second = arm(self, 1)?;
        Ok(self.out.end_if(second, &from_second))
    }

    fn for_loop(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let (counter, is_signed) = (ir.args(ir.body(op))[0], ir.attr(op, "unsignedCmp").is_none());
        let (is_narrowed, bits) = (self.knowledge.learn_counter(ir, op), bits_of(ir.ty(counter)));
        let [lower, upper, step] = [0, 1, 2].map(|index| {
            let bound = self.operand(op, index)[0];
            if is_narrowed { self.out.low_word(bound) } else { self.out.number_of(bound, bits, is_signed) }
        });
        let initial = [vec![lower], self.lanes(&ir.operands(op)[3..])].concat();
        let (repetition, mut carried) = self.out.begin_loop(&initial);
        let count = carried.remove(0);
        let goes_on = self.out.compare(if is_signed { Code::SLessThan } else { Code::ULessThan }, count, upper);
        self.out.leave_unless(&repetition, goes_on);

        let is_natural = self.facts(counter).is_natural();
        let seen = if is_narrowed { self.out.extend(count, !is_natural) } else { self.out.wrap(count, bits) };
        let yielded = self.block(ir.body(op), [&[seen], &carried[..]].concat())?;
        let mut next = self.out.binary(Code::IAdd, count, step);
        if !(ir.ty(counter).is_index() && is_signed) {
            // The last step may wrap the counter, but the distance that remains is exact.
            let remaining = self.out.binary(Code::ISub, upper, count);
            let stays_below = self.out.compare(Code::UGreaterThan, remaining, step);
            next = self.out.select(stays_below, next, upper);
        }
        self.out.end_loop(repetition, &[vec![next], yielded].concat());
        Ok(carried)
    }

    fn while_loop(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let (repetition, carried) = self.out.begin_loop(&self.lanes(ir.operands(op)));
        let mut forwarded = self.block(ir.body(op), carried)?;
        // A thread that loads only zeros might never find its way out.
        let is_sound = self.soundness();
        let goes_on = self.out.binary(Code::LogicalAnd, is_sound, forwarded.remove(0));
        self.out.leave_unless(&repetition, goes_on);
        let yielded = self.block(ir.blocks(ir.regions(op)[1])[0], forwarded.clone())?;
        self.out.end_loop(repetition, &yielded);
        Ok(forwarded)
    }

    /// A microkernel is translated in place.
    fn call(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let callee = callee_of(ir, op).ok_or_else(|| self.unsupported(op))?;
        let blocks: Vec<Block> = ir.child_blocks(callee).collect();
        let Some(&body) = blocks.first() else {
            let error = ir.error(op, format!("the microkernel '{}' has no body", function::callee(ir, op)));
            return Err(error.help("nothing can be linked into a Vulkan kernel, so write it in MLIR"));
        };
        if blocks.len() > 1 || !ir.has(ir.terminator(body), Traits::RETURN) {
            return Err(ir.error(callee, "a microkernel cannot branch between blocks").help("use scf.if and scf.for"));
        } else if self.callers.contains(&callee) {
            return Err(ir.error(op, "a microkernel cannot call itself").help("use a loop"));
        }
        self.callers.push(callee);
        let results = self.block(body, self.lanes(ir.operands(op)));
        self.callers.pop();
        results
    }

    /// A thread that returned would leave the others waiting at a barrier, so it goes on without touching memory.
    pub(super) fn track_assertions(&mut self) {
        let (ty, initial) = (self.out.type_id(Ty::Bool), self.out.constant(Ty::Bool, 1));
        self.is_sound = Some(self.out.variable(StorageClass::Private, ty, Some(initial)));
    }

    /// Whether every assertion of this thread has held so far.
    pub(super) fn soundness(&mut self) -> Val {
        match self.is_sound {
            Some(variable) => self.out.load(variable, Ty::Bool, 1)[0],
            None => self.out.constant(Ty::Bool, 1),
        }
    }

    fn assert(&mut self, condition: Val) {
        let fails = self.out.apply(Code::LogicalNot, Ty::Bool, &[condition]);
        let failure = self.out.begin_if(fails);
        self.report(ASSERTION_FAILED);
        let Some(variable) = self.is_sound else { return self.out.end_if_by_returning(failure) };
        let no = self.out.constant(Ty::Bool, 0);
        self.out.store(variable, &[no]);
        let success = self.out.begin_else(failure, Vec::new());
        self.out.end_if(success, &[]);
    }
}
