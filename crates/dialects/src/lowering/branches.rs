//! Turns structured control flow into branches.

use crate::arith::{self, ArithBuilder, IntPredicate};
use crate::{cf, scf};
use tilery_ir::{Block, Builder, InsertPoint, Ir, Op, Region, Traits, Value};

/// Leaves alone what lies in the regions of other dialects. Parallel loops must be gone.
pub fn lower_to_branches(ir: &mut Ir, function: Op) {
    let mut pending: Vec<Op> = structured_ops(ir, function);
    // From the last op backwards, so that splitting a block never moves an op twice.
    while let Some(op) = pending.pop() {
        pending.extend(structured_ops(ir, op));
        lower(&mut Builder::before(ir, op), op);
    }
}

fn structured_ops(ir: &Ir, parent: Op) -> Vec<Op> {
    let ops = ir.child_blocks(parent).flat_map(|block| ir.iter_ops(block));
    ops.filter(|&op| ir.def(op).dialect() == "scf" && !ir.has(op, Traits::TERMINATOR)).collect()
}

fn lower(b: &mut Builder, op: Op) {
    let head = b.block_of(op).expect("the op is in a block");
    let exit = b.split_block_before(op);
    let results: Vec<Value> = b.types(b.results(op)).into_iter().map(|ty| b.add_arg(exit, ty)).collect();
    let mut lowering = Lowering { last: head, exit };
    b.point = InsertPoint::End(head);
    match b.def(op) {
        def if def == &scf::FOR => lowering.for_loop(b, op),
        def if def == &scf::WHILE => lowering.while_loop(b, op),
        def if def == &scf::INDEX_SWITCH => lowering.switch(b, op),
        def if def == &scf::IF => {
            let (condition, regions) = (b.operand(op, 0), b.regions(op).to_vec());
            let [then, otherwise] = [0, 1].map(|index| lowering.branch(b, regions[index]));
            cf::cond_br(b, condition, (then, &[]), (otherwise, &[]));
        }
        _ => {
            let region = b.regions(op)[0];
            let entry = lowering.branch(b, region);
            cf::br(b, entry, &[]);
        }
    }
    b.replace_op(op, &results);
}

/// Lays blocks out between the block that held an op and `exit`, which takes the op's results.
struct Lowering {
    last: Block,
    exit: Block,
}

impl Lowering {
    fn place(&mut self, ir: &mut Ir, block: Block) -> Block {
        ir.move_block(block, ir.region_of(self.exit).expect("the block is in a region"), Some(self.last));
        self.last = block;
        block
    }

    /// Places a region whose yields go to `target`, and returns its entry, or `target` if it is empty.
    fn inline(&mut self, ir: &mut Ir, region: Region, target: Block) -> Block {
        let blocks = ir.blocks(region).to_vec();
        for &block in &blocks {
            let end = ir.terminator(block);
            self.place(ir, block);
            if ir.is(end, &scf::YIELD) {
                let values = ir.operands(end).to_vec();
                cf::br(&mut Builder::before(ir, end), target, &values);
                ir.erase(end);
            }
        }
        blocks.first().copied().unwrap_or(target)
    }

    fn branch(&mut self, ir: &mut Ir, region: Region) -> Block {
        self.inline(ir, region, self.exit)
    }

    fn for_loop(&mut self, b: &mut Builder, op: Op) {
        let (&[lower, upper, step], inits) =
            (b.operands(op).first_chunk().expect("a loop has bounds"), b.port(op, "initArgs"));
        let start = [&[lower], inits].concat();
        let (header, body) = (b.ir.new_block(&b.ir.types(&start)), b.body(op));
        self.place(b, header);
        cf::br(b, header, &start);
        let carried = b.args(header).to_vec();
        for (position, &value) in carried.iter().enumerate().rev() {
            b.ir.replace_uses(b.ir.args(body)[position], value);
            b.remove_arg(body, position);
        }
        b.point = InsertPoint::End(header);
        let goes_on = b.cmpi(IntPredicate::Slt, carried[0], upper);
        cf::cond_br(b, goes_on, (body, &[]), (self.exit, &carried[1..]));

        let end = b.terminator(body);
        b.point = InsertPoint::Before(end);
        let next = [&[b.binary(&arith::ADDI, carried[0], step)], b.operands(end)].concat();
        b.set_operands(end, &next);
        let region = b.regions(op)[0];
        self.inline(b, region, header);
    }

    fn while_loop(&mut self, b: &mut Builder, op: Op) {
        let (before, inits, after) = (b.body(op), b.operands(op).to_vec(), b.regions(op)[1]);
        self.place(b, before);
        cf::br(b, before, &inits);
        let after = self.inline(b, after, before);
        let end = b.terminator(before);
        let (goes_on, values) = (b.operand(end, 0), b.port(end, "args").to_vec());
        cf::cond_br(&mut Builder::before(b, end), goes_on, (after, &values), (self.exit, &values));
        b.erase(end);
    }

    fn switch(&mut self, b: &mut Builder, op: Op) {
        let (chosen, regions) = (b.operand(op, 0), b.regions(op).to_vec());
        for (case, &region) in b.array_attr(op, "cases").to_vec().into_iter().zip(&regions[1..]) {
            let (case, taken, next) = (b.index(case), self.branch(b, region), b.new_block(&[]));
            self.place(b, next);
            let matches = b.cmpi(IntPredicate::Eq, chosen, case);
            cf::cond_br(b, matches, (taken, &[]), (next, &[]));
            b.point = InsertPoint::End(next);
        }
        let default = self.branch(b, regions[0]);
        cf::br(b, default, &[]);
    }
}
