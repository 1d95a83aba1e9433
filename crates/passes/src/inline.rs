//! Replaces calls by copies of their callees.

use tilery_ir::{Block, Builder, HashMap, HashSet, InsertPoint, Ir, Location, LocationKind, Mapping};
use tilery_ir::{Op, OpDef, Region, SymbolTable, Traits};

/// A larger function is copied only if it has one caller, so that a tree of calls cannot grow without bound.
const MOST_DUPLICATED_OPS: usize = 100_000;
/// Each link of a chain of calls copies all that lies below it, so a longer chain is inlined in pieces.
const LONGEST_CHAIN: usize = 100;
/// Once this many ops are copied, and [`COPIES_PER_OP`] for each op of the program, the other calls stay.
const FREE_COPIES: usize = 1 << 20;
const COPIES_PER_OP: usize = 8;

/// A function whose own calls are done with.
struct Inlinable {
    ops: usize,
    /// The functions in its longest chain of inlined calls, with itself.
    chain: usize,
}

/// The ops with which a callee of many blocks is joined to its caller.
pub struct ControlFlowOps {
    /// Passes its operands to its one successor.
    pub branch: &'static OpDef,
    /// Runs a region of many blocks where only one block may stand.
    pub nest: &'static OpDef,
    /// Gives `nest` its results.
    pub leave: &'static OpDef,
}

/// Inlines every call within `root`, but for one function of each recursive cycle, calls of or in graphs, and calls
/// beyond the limits on growth.
pub fn inline_calls(ir: &mut Ir, root: Op, ops: &ControlFlowOps) {
    let mut tables: Vec<Op> = std::iter::once(root).chain(ir.descendants(root)).collect();
    tables.retain(|&op| ir.has(op, Traits::SYMBOL_TABLE));
    for table in tables {
        inline_in_table(ir, table, ops);
    }
}

fn inline_in_table(ir: &mut Ir, table: Op, ops: &ControlFlowOps) {
    let symbols = SymbolTable::new(ir, table);
    let members = ir.child_blocks(table).flat_map(|block| ir.iter_ops(block));
    let functions: Vec<Op> = members.filter(|&op| ir.has(op, Traits::FUNCTION)).collect();
    let calls: HashMap<Op, Vec<(Op, Op)>> =
        functions.iter().map(|&function| (function, calls_in(ir, function, &symbols))).collect();
    let mut callers: HashMap<Op, usize> = HashMap::default();
    calls.values().flatten().for_each(|&(_, callee)| *callers.entry(callee).or_default() += 1);

    let (order, recursive) = callees_first(&functions, &calls);
    let mut ready: HashMap<Op, Inlinable> = HashMap::default();
    let mut copies_left = None;
    for function in order {
        let mut chain = 1;
        // From the last call, so that splitting a block moves each op once.
        for &(call, callee) in calls[&function].iter().rev() {
            let Some(inlinable) = ready.get(&callee) else { continue };
            let left = copies_left.get_or_insert_with(|| FREE_COPIES + COPIES_PER_OP * ir.descendants(table).len());
            if inlinable.ops <= *left {
                *left -= inlinable.ops;
                chain = chain.max(inlinable.chain + 1);
                inline_call(ir, call, callee, ops);
            }
        }
        if let Some(&count) = callers.get(&function).filter(|_| !recursive.contains(&function)) {
            let size = ir.descendants(function).len();
            if chain <= LONGEST_CHAIN && (count == 1 || size <= MOST_DUPLICATED_OPS) {
                ready.insert(function, Inlinable { ops: size, chain });
            }
        }
    }
}

/// Each call of a function that has a body and lies beside `function`, with that callee.
fn calls_in(ir: &Ir, function: Op, symbols: &SymbolTable) -> Vec<(Op, Op)> {
    let callee_of = |call: Op| {
        let callee = symbols.resolve(ir, ir.attr(call, "callee")?)?;
        let usable = ir.has(callee, Traits::FUNCTION) && ir.parent(callee) == ir.parent(function);
        // The text of a graph is in no order, and the ops of a function would lose theirs in one.
        let meets_graph = ir.has(callee, Traits::GRAPH) || ir.parent(call).is_some_and(|op| ir.has(op, Traits::GRAPH));
        (usable && !meets_graph && ir.child_blocks(callee).next().is_some()).then_some((call, callee))
    };
    ir.descendants(function).into_iter().filter(|&op| ir.has(op, Traits::CALL)).filter_map(callee_of).collect()
}

/// The functions in post-order, and those at which a cycle closes.
fn callees_first(functions: &[Op], calls: &HashMap<Op, Vec<(Op, Op)>>) -> (Vec<Op>, HashSet<Op>) {
    let (mut order, mut recursive) = (Vec::new(), HashSet::default());
    let mut finished: HashMap<Op, bool> = HashMap::default();
    let mut stack: Vec<(Op, bool)> = functions.iter().rev().map(|&function| (function, false)).collect();
    while let Some((function, leaving)) = stack.pop() {
        match finished.get(&function) {
            _ if leaving => {
                finished.insert(function, true);
                order.push(function);
            }
            Some(true) => {}
            Some(false) => recursive.extend([function]),
            None => {
                finished.insert(function, false);
                stack.push((function, true));
                stack.extend(calls[&function].iter().map(|&(_, callee)| (callee, false)));
            }
        }
    }
    (order, recursive)
}

/// Replaces one call, whose callee has a body and takes exactly its types.
pub fn inline_call(ir: &mut Ir, call: Op, callee: Op, ops: &ControlFlowOps) {
    let (args, types) = (ir.operands(call).to_vec(), ir.types(ir.results(call)));
    let body = ir.clone_region(ir.regions(callee)[0], &mut Mapping::default());
    mark_call_site(ir, body, call);
    let blocks = ir.blocks(body).to_vec();
    let (entry, last) = (blocks[0], ir.terminator(blocks[0]));
    if blocks.len() == 1 && ir.has(last, Traits::RETURN) {
        let results = ir.inline_block(entry, InsertPoint::Before(call), &args);
        ir.erase(last);
        return ir.replace_op(call, &results);
    }

    for (index, &arg) in args.iter().enumerate().rev() {
        ir.replace_uses(ir.args(entry)[index], arg);
        ir.remove_arg(entry, index);
    }
    let results = if ir.parent(call).is_some_and(|parent| ir.has(parent, Traits::SINGLE_BLOCK)) {
        replace_returns(ir, &blocks, ops.leave, None);
        let nest = Builder::before(ir, call).op(ops.nest).results(types).region(body).build();
        ir.results(nest).to_vec()
    } else {
        let before = ir.block_of(call).expect("the call is in a block");
        let (region, after) = (ir.region_of(before).expect("the block is in a region"), ir.split_block_before(call));
        replace_returns(ir, &blocks, ops.branch, Some(after));
        ir.ops(entry).into_iter().for_each(|op| ir.move_op(op, InsertPoint::End(before)));
        blocks[1..].iter().rev().for_each(|&block| ir.move_block(block, region, Some(before)));
        types.into_iter().map(|ty| ir.add_arg(after, ty)).collect()
    };
    ir.replace_op(call, &results);
}

fn mark_call_site(ir: &mut Ir, body: Region, call: Op) {
    let caller = ir.location(call).clone();
    let outermost = ir.blocks(body).iter().flat_map(|&block| ir.iter_ops(block));
    let copied: Vec<Op> = outermost.flat_map(|op| std::iter::once(op).chain(ir.descendants(op))).collect();
    for op in copied {
        // Only the innermost call is kept, so that a long chain of calls does not nest without bound.
        let location = match (ir.location(op).kind(), caller.kind()) {
            (Some(LocationKind::CallSite { .. }), _) | (_, None) => continue,
            (None, _) => caller.clone(),
            _ => Location::new(LocationKind::CallSite { callee: ir.location(op).clone(), caller: caller.clone() }),
        };
        ir.set_location(op, location);
    }
}

fn replace_returns(ir: &mut Ir, blocks: &[Block], def: &'static OpDef, target: Option<Block>) {
    for &block in blocks {
        let last = ir.terminator(block);
        if ir.has(last, Traits::RETURN) {
            let values = ir.operands(last).to_vec();
            let exit = Builder::before(ir, last).op(def).operands(&values).build();
            ir.set_successors(exit, target.as_slice());
            ir.erase(last);
        }
    }
}
