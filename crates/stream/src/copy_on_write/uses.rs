//! What each use does with a resource.

use crate::host;
use tilery_dialects::{flow, stream, util};
use tilery_ir::{Block, HashMap, HashSet, Ir, Op, Traits, Use, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// Is done with the bytes when the op ends.
    Reads,
    /// May change the bytes, then or later.
    Takes,
    /// Gives the bytes another name, through which they are only read.
    Shares,
}

pub(super) struct Uses {
    mutable_globals: HashSet<String>,
    /// The arguments of blocks, other than a function's first, that own what they are passed.
    taken_arguments: HashSet<Value>,
}

/// The op's uses of resources.
pub(super) fn of(ir: &Ir, op: Op) -> impl Iterator<Item = Use> + '_ {
    let resources = ir.operands(op).iter().zip(0..).filter(|&(&value, _)| stream::is_resource(ir.ty(value)));
    resources.map(move |(_, operand)| Use { op, operand })
}

/// The result of a dispatch that takes over the bytes of this operand.
pub(crate) fn tied_result(ir: &Ir, used: Use) -> Option<Value> {
    let argument = (used.operand as usize).checked_sub(ir.operand_range(used.op, "arguments").start)?;
    let mut results = ir.results(used.op).iter().copied();
    results.find(|&result| flow::tied_operand(ir, used.op, ir.position(result)) == Some(argument))
}

/// The successor that this operand of a branch is passed to.
pub(super) fn edge_of(ir: &Ir, used: Use) -> Option<usize> {
    (0..ir.successors(used.op).len()).find(|&edge| ir.successor_range(used.op, edge).contains(&(used.operand as usize)))
}

pub(crate) fn receiving_argument(ir: &Ir, used: Use) -> Option<Value> {
    let edge = edge_of(ir, used)?;
    let target: Block = ir.successors(used.op)[edge];
    Some(ir.args(target)[used.operand as usize - ir.successor_range(used.op, edge).start])
}

impl Uses {
    pub fn new(ir: &Ir, module: Op) -> Self {
        let mutable = host::members(ir, module).into_iter().filter(|&op| util::is_mutable(ir, op));
        let mutable_globals = mutable.filter_map(|global| ir.symbol_name(global)).map(str::to_string).collect();
        let mut uses = Self { mutable_globals, taken_arguments: HashSet::default() };

        let (mut taken, mut incoming) = (Vec::new(), HashMap::<Value, Vec<Value>>::default());
        for used in host::ops(ir, module).into_iter().flat_map(|op| of(ir, op)) {
            let value = ir.operand(used.op, used.operand as usize);
            match receiving_argument(ir, used) {
                Some(argument) => incoming.entry(argument).or_default().push(value),
                None if uses.effect(ir, used) == Effect::Takes => taken.push(value),
                None => {}
            }
        }
        while let Some(value) = taken.pop() {
            if let Some(sources) = incoming.remove(&value) {
                uses.taken_arguments.insert(value);
                taken.extend(sources);
            }
        }
        uses
    }

    pub fn is_mutable(&self, ir: &Ir, access: Op) -> bool {
        self.mutable_globals.contains(util::global_name(ir, access))
    }

    pub fn is_taken_argument(&self, value: Value) -> bool {
        self.taken_arguments.contains(&value)
    }

    pub fn is_shared(&self, ir: &Ir, value: Value) -> bool {
        self.sharers(ir, value).next().is_some()
    }

    pub fn sharers(&self, ir: &Ir, value: Value) -> impl Iterator<Item = Use> {
        ir.uses(value).iter().copied().filter(move |&used| self.effect(ir, used) == Effect::Shares)
    }

    pub fn effect(&self, ir: &Ir, used: Use) -> Effect {
        let op = used.op;
        let takes_if = |takes, otherwise| if takes { Effect::Takes } else { otherwise };
        match ir.name(op) {
            "stream.async.dispatch" => takes_if(tied_result(ir, used).is_some(), Effect::Reads),
            "stream.async.clone" | "stream.resource.load" | "stream.resource.size" => Effect::Reads,
            "stream.async.collective" | "stream.parameter.write" => Effect::Reads,
            "stream.tensor.export" => Effect::Takes,
            "util.global.store" => takes_if(self.is_mutable(ir, op), Effect::Shares),
            // A function does not own its arguments, so it copies what it keeps of them.
            _ if ir.has(op, Traits::CALL) => Effect::Reads,
            _ if ir.has(op, Traits::RETURN) => Effect::Takes,
            _ => takes_if(receiving_argument(ir, used).is_some_and(|arg| self.is_taken_argument(arg)), Effect::Shares),
        }
    }
}
