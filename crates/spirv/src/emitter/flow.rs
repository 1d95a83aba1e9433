//! Selections and loops, in the structured form that Vulkan demands.

use super::{Emitter, Val};
use rspirv::dr::Instruction;
use rspirv::dr::Operand::{self, IdRef};
use rspirv::spirv::{LoopControl, Op as Code, SelectionControl, Word};

/// A selection whose first arm is being emitted.
pub struct FirstArm {
    second: Word,
    exit: Word,
}

/// A selection whose second arm is being emitted.
pub struct SecondArm {
    exit: Word,
    first_end: Word,
    from_first: Vec<Val>,
}

pub struct Loop {
    header: Word,
    latch: Word,
    exit: Word,
    /// Where its phis start in the body.
    phis: usize,
}

impl Emitter {
    fn start(&mut self, label: Word) {
        self.body.push(Instruction::new(Code::Label, None, Some(label), Vec::new()));
        self.label = label;
    }

    fn jump_and_start(&mut self, target: Word, next: Word) {
        self.statement(Code::Branch, &[target]);
        self.start(next);
    }

    fn declare_merge(&mut self, code: Code, operands: Vec<Operand>) {
        self.body.push(Instruction::new(code, None, None, operands));
    }

    fn phi(&mut self, like: Val, edges: &[Word]) -> Val {
        let type_id = self.type_id(like.ty);
        Val { id: self.instruction(Code::Phi, type_id, edges), ty: like.ty }
    }

    pub fn begin_if(&mut self, condition: Val) -> FirstArm {
        let (first, second, exit) = (self.id(), self.id(), self.id());
        self.declare_merge(Code::SelectionMerge, vec![IdRef(exit), SelectionControl::NONE.into()]);
        self.statement(Code::BranchConditional, &[condition.id, first, second]);
        self.start(first);
        FirstArm { second, exit }
    }

    pub fn begin_else(&mut self, FirstArm { second, exit }: FirstArm, from_first: Vec<Val>) -> SecondArm {
        let first_end = self.label;
        self.jump_and_start(exit, second);
        SecondArm { exit, first_end, from_first }
    }

    /// Returns the values of the arm that ran.
    pub fn end_if(&mut self, SecondArm { exit, first_end, from_first }: SecondArm, from_second: &[Val]) -> Vec<Val> {
        let second_end = self.label;
        self.jump_and_start(exit, exit);
        let merge = |(a, &b): (Val, &Val)| if a == b { a } else { self.phi(a, &[a.id, first_end, b.id, second_end]) };
        from_first.into_iter().zip(from_second).map(merge).collect()
    }

    /// Ends the first arm of a selection, and with it the thread. There is no second arm.
    pub fn end_if_by_returning(&mut self, FirstArm { second, exit }: FirstArm) {
        self.statement(Code::Return, &[]);
        self.start(second);
        self.jump_and_start(exit, exit);
    }

    /// Returns the loop and the values that it carries.
    pub fn begin_loop(&mut self, initial: &[Val]) -> (Loop, Vec<Val>) {
        let (entry, header, test, latch, exit) = (self.label, self.id(), self.id(), self.id(), self.id());
        self.jump_and_start(header, header);
        let phis = self.body.len();
        let carried = initial.iter().map(|&value| self.phi(value, &[value.id, entry])).collect();
        self.declare_merge(Code::LoopMerge, vec![IdRef(exit), IdRef(latch), LoopControl::NONE.into()]);
        self.jump_and_start(test, test);
        (Loop { header, latch, exit, phis }, carried)
    }

    /// The loop's only way out.
    pub fn leave_unless(&mut self, of: &Loop, condition: Val) {
        let body = self.id();
        self.statement(Code::BranchConditional, &[condition.id, body, of.exit]);
        self.start(body);
    }

    pub fn end_loop(&mut self, Loop { header, latch, exit, phis }: Loop, next: &[Val]) {
        for (phi, value) in self.body[phis..].iter_mut().zip(next) {
            phi.operands.extend([IdRef(value.id), IdRef(latch)]);
        }
        self.jump_and_start(latch, latch);
        self.jump_and_start(header, exit);
    }
}
