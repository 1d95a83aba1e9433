//! Counts references: each value holds one from where it is made to where it is last needed.

use crate::liveness::Liveness;
use crate::plan::Host;
use crate::support::Support;
use tilery_dialects::{cf, stream, util};
use tilery_ir::{Block, Builder, HashSet, InsertPoint, Ir, Op, Traits, Type, Value};

pub(crate) fn count_references(ir: &mut Ir, host: &Host, counted: &HashSet<Value>, support: &mut Support) {
    let liveness = Liveness::new(ir, &host.blocks, counted);
    for &block in &host.blocks {
        let (end, mut steps, mut held_at_end) = (ir.terminator(block), Vec::new(), Vec::new());
        let needed = liveness.walk_back(ir, block, counted, |op, live, ending| {
            if op == end {
                held_at_end = [live, ending].concat();
            } else {
                steps.push((op, ending.to_vec()));
            }
        });
        let mut counter = Counter { counted, support };
        for (op, ending) in steps {
            counter.after(ir, op, &ending);
        }
        counter.enter(ir, block, &needed);
        counter.leave(ir, end, &held_at_end, &liveness);
    }
}

struct Counter<'a> {
    counted: &'a HashSet<Value>,
    support: &'a mut Support,
}

impl Counter<'_> {
    /// Retains the values that `gained` lists, once for each time, and then releases those of `lost`.
    fn change(&mut self, b: &mut Builder, gained: &[Value], lost: &[Value]) {
        let (mut lost, counted) = (lost.to_vec(), self.counted);
        for &value in gained.iter().filter(|value| counted.contains(value)) {
            match lost.iter().position(|&other| other == value) {
                Some(position) => _ = lost.remove(position),
                None => self.support.run(b, "retain", &[value]),
            }
        }
        lost.iter().filter(|value| counted.contains(value)).for_each(|&value| self.support.run(b, "release", &[value]));
    }

    fn after(&mut self, ir: &mut Ir, op: Op, ending: &[Value]) {
        let mut b = Builder::before(ir, op);
        if b.is(op, &util::GLOBAL_STORE) && stream::is_resource(b.ty(b.operand(op, 0))) {
            let (name, new) = (util::global_name(&b, op).to_string(), b.operand(op, 0));
            let old = util::load_global(&mut b, &name, Type::I64);
            self.support.run(&mut b, "keep", &[new, old]);
        }
        let comes_retained = b.is(op, &stream::RESOURCE_ALLOC) || b.has(op, Traits::CALL);
        let gained = if comes_retained { Vec::new() } else { b.results(op).to_vec() };
        b.point = InsertPoint::after(&b, op);
        self.change(&mut b, &gained, ending);
    }

    /// A branch retains what it passes, and a call does not.
    fn enter(&mut self, ir: &mut Ir, block: Block, needed: &[Value]) {
        let (args, first) = (ir.args(block).to_vec(), ir.first_op(block).expect("a block has a terminator"));
        let is_entry = ir.block_owner(block).is_some_and(|function| ir.body(function) == block);
        let unused: Vec<Value> = args.iter().copied().filter(|arg| !needed.contains(arg)).collect();
        self.change(&mut Builder::before(ir, first), if is_entry { &args } else { &[] }, &unused);
    }

    fn leave(&mut self, ir: &mut Ir, end: Op, held: &[Value], liveness: &Liveness) {
        let mut successors = ir.successors(end).to_vec();
        if successors.is_empty() {
            let returned = ir.operands(end).to_vec();
            return self.change(&mut Builder::before(ir, end), &returned, held);
        }
        for (index, successor) in successors.iter_mut().enumerate().filter(|_| !held.is_empty()) {
            let passed = ir.successor_operands(end, index).to_vec();
            let lost: Vec<Value> =
                held.iter().copied().filter(|value| !liveness.live_in(*successor).contains(value)).collect();
            let (from, edge) = (ir.block_of(end).expect("the op is in a block"), ir.new_block(&[]));
            ir.move_block(edge, ir.region_of(from).expect("the block is in a region"), Some(from));
            ir.set_successor_operands(end, index, &[]);
            let mut b = Builder::new(ir, InsertPoint::End(edge), ir.location(end).clone());
            self.change(&mut b, &passed, &lost);
            cf::br(&mut b, *successor, &passed);
            *successor = edge;
        }
        ir.set_successors(end, &successors);
    }
}
