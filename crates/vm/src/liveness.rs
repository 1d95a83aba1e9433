//! Which values are still needed at the start of each block of a function.

use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Value, reverse_postorder};

pub struct Liveness {
    /// The reachable blocks, each after those that dominate it.
    pub blocks: Vec<Block>,
    live_in: HashMap<Block, Vec<Value>>,
    members: HashSet<(Block, Value)>,
    /// One entry for each edge.
    predecessors: HashMap<Block, Vec<Block>>,
}

impl Liveness {
    /// Walks back from each use to the definition, so the cost is that of the answer.
    pub fn new(ir: &Ir, function: Op, tracked: impl Fn(Value) -> bool) -> Self {
        let blocks = reverse_postorder(ir, ir.regions(function)[0]);
        let mut predecessors: HashMap<Block, Vec<Block>> = HashMap::default();
        for &block in &blocks {
            ir.successors(ir.terminator(block)).iter().for_each(|&to| predecessors.entry(to).or_default().push(block));
        }
        let (mut live_in, mut members) = (HashMap::<Block, Vec<Value>>::default(), HashSet::default());
        let mut pending = Vec::new();
        for &user in &blocks {
            for &value in ir.iter_ops(user).flat_map(|op| ir.operands(op)).filter(|&&value| tracked(value)) {
                let home = ir.defining_block(value);
                pending.push(user);
                while let Some(block) = pending.pop() {
                    if Some(block) != home && members.insert((block, value)) {
                        live_in.entry(block).or_default().push(value);
                        pending.extend(predecessors.get(&block).into_iter().flatten());
                    }
                }
            }
        }
        Self { blocks, live_in, members, predecessors }
    }

    /// Without the block's own arguments.
    pub fn live_in(&self, block: Block) -> &[Value] {
        self.live_in.get(&block).map_or(&[], Vec::as_slice)
    }

    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        self.members.contains(&(block, value))
    }

    /// A value may occur more than once.
    pub fn live_out<'a>(&'a self, ir: &'a Ir, block: Block) -> impl Iterator<Item = Value> + 'a {
        ir.successors(ir.terminator(block)).iter().flat_map(|&to| self.live_in(to)).copied()
    }

    pub fn edges_into(&self, block: Block) -> usize {
        self.predecessors.get(&block).map_or(0, Vec::len)
    }

    /// The operands, by op and position, after which their value is not needed on any path.
    pub fn last_uses(&self, ir: &Ir, block: Block) -> HashSet<(Op, usize)> {
        let mut needed: HashSet<Value> = self.live_out(ir, block).collect();
        let backwards = std::iter::successors(ir.last_op(block), |&op| ir.previous(op));
        let operands = backwards.flat_map(|op| (0..ir.operands(op).len()).rev().map(move |index| (op, index)));
        operands.filter(|&(op, index)| needed.insert(ir.operand(op, index))).collect()
    }
}
