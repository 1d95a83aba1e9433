//! Releases each reference where it stops being needed, unless an instruction moves it out of its register.

use crate::liveness::Liveness;
use tilery_abi::isa::{self, Field};
use tilery_dialects::vm;
use tilery_ir::{Block, Builder, HashSet, InsertPoint, Ir, Op, Value};
use tilery_passes::Pass;

pub static MATERIALIZE_REF_DISCARDS: Pass =
    Pass::new("iree-vm-materialize-ref-discards", "Releases references after their last use", |ir, root, _| {
        for function in crate::functions(ir, root) {
            let liveness = Liveness::new(ir, function, |value| vm::is_ref(ir.ty(value)));
            // Edges come first, while the blocks are as the analysis saw them.
            let edges: Vec<_> = liveness.blocks.iter().flat_map(|&block| dying_edges(ir, &liveness, block)).collect();
            liveness.blocks.iter().for_each(|&block| discard_in_block(ir, &liveness, block));
            edges.into_iter().for_each(|edge| discard_on_edge(ir, &liveness, edge));
        }
        Ok(())
    });

/// Whether the op empties the registers of the references that it is the last to use.
fn takes_references(ir: &Ir, op: Op) -> bool {
    let instruction = ir.name(op).strip_prefix("vm.").and_then(isa::Op::from_mnemonic);
    instruction.is_none_or(|op| !op.instruction().fields.contains(&Field::Read(isa::Kind::Ref)))
}

fn discard(ir: &mut Ir, before: Op, values: &[Value]) {
    if !values.is_empty() {
        Builder::before(ir, before).op(vm::instruction("discard.refs")).operands(values).build();
    }
}

fn discard_in_block(ir: &mut Ir, liveness: &Liveness, block: Block) {
    let last_uses = liveness.last_uses(ir, block);
    let unused = |ir: &Ir, values: &[Value]| -> Vec<Value> {
        values.iter().copied().filter(|&value| vm::is_ref(ir.ty(value)) && ir.uses(value).is_empty()).collect()
    };
    let mut dead = unused(ir, ir.args(block));
    for op in ir.ops(block) {
        discard(ir, op, &dead);
        dead = unused(ir, ir.results(op));
        let last = ir.operands(op).iter().enumerate().filter(|&(index, _)| last_uses.contains(&(op, index)));
        dead.extend(
            last.map(|(_, &value)| value).filter(|&value| vm::is_ref(ir.ty(value)) && !takes_references(ir, op)),
        );
    }
}

/// References that only the branch's other successors need.
struct DyingEdge {
    branch: Op,
    successor: usize,
    values: Vec<Value>,
}

fn dying_edges(ir: &Ir, liveness: &Liveness, block: Block) -> Vec<DyingEdge> {
    let branch = ir.terminator(block);
    // A yieldable call passes nothing to its block, and moves the arguments that it is the last to use.
    let passed = (0..ir.successors(branch).len()).flat_map(|successor| ir.successor_operands(branch, successor));
    let passed = passed.copied().filter(|&value| vm::is_ref(ir.ty(value)));
    let mut seen = HashSet::default();
    let held: Vec<Value> = liveness.live_out(ir, block).chain(passed).filter(|&value| seen.insert(value)).collect();
    let edges = ir.successors(branch).iter().enumerate().map(|(successor, &target)| {
        let passed = ir.successor_operands(branch, successor);
        let dying = held.iter().filter(|&&value| !liveness.is_live_in(target, value) && !passed.contains(&value));
        DyingEdge { branch, successor, values: dying.copied().collect() }
    });
    // A failure releases the whole frame.
    let fails = |edge: &DyingEdge| ir.is(ir.terminator(ir.successors(branch)[edge.successor]), &vm::FAIL);
    edges.filter(|edge| !edge.values.is_empty() && !fails(edge)).collect()
}

fn discard_on_edge(ir: &mut Ir, liveness: &Liveness, DyingEdge { branch, successor, values }: DyingEdge) {
    let mut successors = ir.successors(branch).to_vec();
    let target = successors[successor];
    if liveness.edges_into(target) == 1 {
        return discard(ir, ir.first_op(target).expect("a block has a terminator"), &values);
    }
    let types = ir.types(ir.args(target));
    let landing = ir.new_block(&types);
    ir.move_block(landing, ir.region_of(target).expect("the block is in a function"), ir.block_of(branch));
    let passed = ir.args(landing).to_vec();
    let jump = Builder::before(ir, branch)
        .at(InsertPoint::End(landing))
        .op(&vm::BR)
        .operands(&passed)
        .successor(target)
        .build();
    discard(ir, jump, &values);
    successors[successor] = landing;
    ir.set_successors(branch, &successors);
}
