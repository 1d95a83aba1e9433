//! Structured control flow, as blocks and phis.

use super::Translator;
use super::emitter::{Label, Val};
use tilery_ir::{Block, Op, Result, Traits, Value};

impl Translator<'_> {
    pub(super) fn function_body(&mut self, function: Op) -> Result<()> {
        let ir = self.ir;
        let blocks: Vec<Block> = ir.child_blocks(function).collect();
        let plain = ir.has(function, Traits::FUNCTION)
            && matches!(blocks[..], [body] if ir.args(body).is_empty() && ir.has(ir.terminator(body), Traits::RETURN));
        if !plain || !self.block(blocks[0], &[])?.is_empty() {
            return Err(ir.error(function, "a kernel must be a function of one block, without arguments or results"));
        }
        self.out.statement(format_args!("ret {}", if self.thread.is_some() { "void" } else { "i32 0" }));
        Ok(())
    }

    /// Translates a block into the current one, and returns its terminator's operands.
    pub(super) fn block(&mut self, block: Block, args: &[Val]) -> Result<Vec<Val>> {
        let (ir, end) = (self.ir, self.ir.terminator(block));
        self.bind(ir.args(block), args);
        ir.iter_ops(block).take_while(|&op| op != end).try_for_each(|op| self.operation(op))?;
        Ok(self.all_joinable(ir.operands(end)))
    }

    pub(super) fn control_op(&mut self, op: Op) -> Result<Vec<Val>> {
        match self.ir.name(op) {
            "scf.for" => self.for_loop(op),
            "scf.if" => self.conditional(op),
            "scf.while" => self.while_loop(op),
            "cf.assert" => {
                let (failed, passed) = (self.out.label(), self.out.label());
                self.out.branch(&self.operand(op, 0), passed, failed);
                self.out.start(failed);
                match &self.thread {
                    Some(thread) => thread.fail(&mut self.out),
                    None => self.out.statement(format_args!("ret i32 1")),
                }
                self.out.start(passed);
                Ok(Vec::new())
            }
            _ => Err(self.unsupported(op)),
        }
    }

    fn registers_like(&mut self, values: &[Val]) -> Vec<Val> {
        values.iter().map(|value| self.out.register(value.ty)).collect()
    }

    /// Starts `block`, and returns the merged values of its predecessors.
    pub(super) fn merge(&mut self, block: Label, edges: &[(Label, Vec<Val>)]) -> Vec<Val> {
        let merged = self.registers_like(&edges[0].1);
        self.out.start(block);
        self.out.phis(block, &merged, edges);
        merged
    }

    /// The test comes last in the body, which is the form that LLVM's back end wants.
    fn for_loop(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let [lower, upper, step] =
            self.narrow_loop(op).unwrap_or_else(|| [0, 1, 2].map(|index| self.operand(op, index)));
        let initial = self.all_joinable(&ir.operands(op)[3..]);
        let unsigned = ir.attr(op, "unsignedCmp").is_some();
        let (preheader, body, exit) = (self.out.label(), self.out.label(), self.out.label());

        let constant = |value: Value| ir.constant_int(value).filter(|&bound| bound >= 0);
        let bounds = constant(ir.operand(op, 0)).zip(constant(ir.operand(op, 1)));
        let mut exits = Vec::new();
        if bounds.is_some_and(|(lower, upper)| lower < upper) {
            self.out.jump(preheader);
        } else {
            let entered = self.out.compare(if unsigned { "icmp ult" } else { "icmp slt" }, &lower, &upper);
            self.out.branch(&entered, preheader, exit);
            exits.push((self.out.current, initial.clone()));
        }
        self.out.start(preheader);
        self.out.jump(body);

        self.out.start(body);
        let first = [vec![lower], initial].concat();
        let carried = self.registers_like(&first);
        let counter = self.counter_in_body(ir.args(ir.body(op))[0], &carried[0]);
        let yielded = self.block(ir.body(op), &[&[counter], &carried[1..]].concat())?;
        let (next, again) = if ir.ty(ir.operand(op, 0)).is_index() && !unsigned {
            let next = self.out.binary("add nsw", &carried[0], &step);
            (next.clone(), self.out.compare("icmp slt", &next, &upper))
        } else {
            // The last step may wrap a narrow counter, but the distance that remains is exact.
            let remaining = self.out.binary("sub", &upper, &carried[0]);
            (self.out.binary("add", &carried[0], &step), self.out.compare("icmp ugt", &remaining, &step))
        };
        self.out.branch(&again, body, exit);
        let latch = self.out.current;
        self.out.phis(body, &carried, &[(preheader, first), (latch, [vec![next], yielded.clone()].concat())]);
        exits.push((latch, yielded));
        Ok(self.merge(exit, &exits))
    }

    fn conditional(&mut self, op: Op) -> Result<Vec<Val>> {
        let (arms, exit) = ([self.out.label(), self.out.label()], self.out.label());
        self.out.branch(&self.operand(op, 0), arms[0], arms[1]);
        let mut edges = Vec::new();
        for (arm, &region) in arms.into_iter().zip(self.ir.regions(op)) {
            self.out.start(arm);
            let yielded = self.ir.blocks(region).first().map_or(Ok(Vec::new()), |&block| self.block(block, &[]))?;
            self.out.jump(exit);
            edges.push((self.out.current, yielded));
        }
        Ok(self.merge(exit, &edges))
    }

    fn while_loop(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let (entry, head, body, exit) = (self.out.current, self.out.label(), self.out.label(), self.out.label());
        let initial = self.all_joinable(ir.operands(op));
        let carried = self.registers_like(&initial);
        self.out.jump(head);

        self.out.start(head);
        let mut forwarded = self.block(ir.body(op), &carried)?;
        self.out.branch(&forwarded.remove(0), body, exit);

        self.out.start(body);
        let yielded = self.block(ir.blocks(ir.regions(op)[1])[0], &forwarded)?;
        self.out.jump(head);
        self.out.phis(head, &carried, &[(entry, initial), (self.out.current, yielded)]);
        self.out.start(exit);
        Ok(forwarded)
    }
}
