//! Structured control flow, as blocks and branches.

use super::kernel::{Kernel, parts};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::cf;
use tilery_ir::{Block, InsertPoint, Op, Result, Type, Value};

impl Kernel<'_> {
    pub fn control_op(&mut self, op: Op) -> Result<Vec<Value>> {
        let ir = self.ir;
        let types: Vec<Type> = ir.results(op).iter().filter_map(|&result| parts(ir.ty(result))).flatten().collect();
        let exit = self.new_block(&types);
        match ir.name(op) {
            "scf.for" => self.for_loop(op, exit)?,
            "scf.if" => self.conditional(op, exit)?,
            "scf.while" => self.while_loop(op, exit)?,
            _ => return Err(self.unsupported(op)),
        }
        Ok(self.enter(exit))
    }

    fn new_block(&mut self, args: &[Type]) -> Block {
        let region = self.b.region_of(self.entry).expect("the entry is in a function");
        self.b.append_block(region, args)
    }

    /// Goes on in `block`, and gives its arguments.
    fn enter(&mut self, block: Block) -> Vec<Value> {
        self.b.point = InsertPoint::End(block);
        self.b.args(block).to_vec()
    }

    /// The test comes last in the body, which saves a branch on each trip.
    fn for_loop(&mut self, op: Op, exit: Block) -> Result<()> {
        let (ir, operands) = (self.ir, self.all(self.ir.operands(op)));
        let ([lower, upper, step], initial) = ([0, 1, 2].map(|place| operands[place]), &operands[3..]);
        let (first, is_unsigned) = ([&[lower], initial].concat(), ir.attr(op, "unsignedCmp").is_some());
        let body = self.new_block(&self.b.types(&first));
        let is_entered = self.b.cmpi(if is_unsigned { IntPredicate::Ult } else { IntPredicate::Slt }, lower, upper);
        cf::cond_br(&mut self.b, is_entered, (body, &first), (exit, initial));
        let carried = self.enter(body);
        let yielded = self.block(ir.body(op), &carried)?;
        let b = &mut self.b;
        // The last step may wrap a narrow counter, but the distance that remains is exact.
        let remaining = (is_unsigned || !b.ty(lower).is_index()).then(|| b.binary(&arith::SUBI, upper, carried[0]));
        let next = b.binary(&arith::ADDI, carried[0], step);
        let again = match remaining {
            Some(remaining) => b.cmpi(IntPredicate::Ugt, remaining, step),
            None => b.cmpi(IntPredicate::Slt, next, upper),
        };
        cf::cond_br(b, again, (body, &[&[next], &yielded[..]].concat()), (exit, &yielded));
        Ok(())
    }

    fn conditional(&mut self, op: Op, exit: Block) -> Result<()> {
        let (ir, arms) = (self.ir, [self.new_block(&[]), self.new_block(&[])]);
        let condition = self.parts_of(ir.operand(op, 0))[0];
        cf::cond_br(&mut self.b, condition, (arms[0], &[]), (arms[1], &[]));
        for (arm, &region) in arms.into_iter().zip(ir.regions(op)) {
            self.enter(arm);
            let yielded = ir.blocks(region).first().map_or(Ok(Vec::new()), |&block| self.block(block, &[]))?;
            cf::br(&mut self.b, exit, &yielded);
        }
        Ok(())
    }

    fn while_loop(&mut self, op: Op, exit: Block) -> Result<()> {
        let (ir, initial) = (self.ir, self.all(self.ir.operands(op)));
        let (head, body) = (self.new_block(&self.b.types(&initial)), self.new_block(&[]));
        cf::br(&mut self.b, head, &initial);
        let carried = self.enter(head);
        let mut forwarded = self.block(ir.body(op), &carried)?;
        let goes_on = forwarded.remove(0);
        cf::cond_br(&mut self.b, goes_on, (body, &[]), (exit, &forwarded));
        self.enter(body);
        let yielded = self.block(ir.blocks(ir.regions(op)[1])[0], &forwarded)?;
        cf::br(&mut self.b, head, &yielded);
        Ok(())
    }

    /// What `build` gives if the condition holds, and else `otherwise`.
    pub fn only_if(
        &mut self,
        condition: Value,
        otherwise: &[Value],
        build: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if let Some(known) = self.b.constant_int(condition) {
            return if known == 0 { otherwise.to_vec() } else { build(self) };
        }
        let (taken, exit) = (self.new_block(&[]), self.new_block(&self.b.types(otherwise)));
        cf::cond_br(&mut self.b, condition, (taken, &[]), (exit, otherwise));
        self.enter(taken);
        let built = build(self);
        cf::br(&mut self.b, exit, &built);
        self.enter(exit)
    }
}
