//! Which ops may have made the bytes that each resource refers to, and how many bytes those can be.

use crate::interface::static_bytes;
use std::collections::BTreeSet;
use tilery_dialects::{arith, function, stream, util};
use tilery_ir::{HashMap, Ir, Op, SymbolTable, Traits, Value};

/// A size that still grows after this many rounds has no bound.
const ROUNDS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Value(Value),
    Global(Op),
}

pub(crate) struct Sources {
    /// The ops that make a resource, in textual order.
    makers: Vec<Op>,
    /// Positions in `makers`.
    held: HashMap<Holder, BTreeSet<usize>>,
    bounds: HashMap<Op, Option<i64>>,
}

impl Sources {
    pub fn new(ir: &Ir, symbols: &SymbolTable, ops: &[Op]) -> Self {
        let makes =
            [&stream::RESOURCE_ALLOC, &stream::RESOURCE_CONSTANT, &stream::RESOURCE_SUBVIEW, &stream::TENSOR_IMPORT];
        let makers: Vec<Op> = ops.iter().copied().filter(|&op| makes.contains(&ir.def(op))).collect();
        let mut targets = HashMap::<Holder, Vec<Holder>>::default();
        ops.iter()
            .flat_map(|&op| flows(ir, symbols, op))
            .for_each(|(from, to)| targets.entry(from).or_default().push(to));

        let mut held = HashMap::<Holder, BTreeSet<usize>>::default();
        for (position, &maker) in makers.iter().enumerate() {
            let mut pending = vec![Holder::Value(ir.result(maker))];
            while let Some(holder) = pending.pop() {
                if held.entry(holder).or_default().insert(position) {
                    pending.extend(targets.get(&holder).into_iter().flatten());
                }
            }
        }
        let mut sources = Self { bounds: makers.iter().map(|&maker| (maker, Some(0))).collect(), makers, held };
        sources.find_bounds(ir);
        sources
    }

    pub fn of(&self, holder: Holder) -> impl Iterator<Item = Op> + '_ {
        self.held.get(&holder).into_iter().flatten().map(|&position| self.makers[position])
    }

    /// The most bytes that `maker` can make.
    pub fn bound(&self, maker: Op) -> Option<i64> {
        self.bounds[&maker]
    }

    /// A copy is as large as its original, which may be a copy in turn.
    fn find_bounds(&mut self, ir: &Ir) {
        for round in 0.. {
            let (mut changed, mut known) = (false, HashMap::default());
            for maker in self.makers.clone() {
                let bound = match ir.name(maker) {
                    "stream.resource.alloc" => self.bound_of(ir, ir.get(maker, "size"), &mut known),
                    "stream.resource.subview" => self.bound_of(ir, ir.get(maker, "length"), &mut known),
                    "stream.tensor.import" => static_bytes(stream::encoding(ir, maker)),
                    _ => Some(crate::weights::size_of(ir, maker) as i64),
                };
                if self.bounds[&maker].is_some() && bound != self.bounds[&maker] {
                    self.bounds.insert(maker, bound.filter(|_| round < ROUNDS));
                    changed = true;
                }
            }
            if !changed {
                break;
            }
        }
    }

    /// Follows the arithmetic by which slices are laid out, in which no value is negative.
    fn bound_of(&self, ir: &Ir, size: Value, known: &mut HashMap<Value, Option<i64>>) -> Option<i64> {
        if let Some(constant) = ir.constant_int(size) {
            return (constant >= 0).then_some(constant);
        }
        if let Some(&bound) = known.get(&size) {
            return bound;
        }
        known.insert(size, None);
        let op = ir.producer(size).filter(|_| ir.ty(size).is_index())?;
        let mut operand = |index| self.bound_of(ir, ir.operand(op, index), known);
        let bound = match ir.def(op) {
            def if def == &stream::RESOURCE_SIZE => {
                self.of(Holder::Value(ir.operand(op, 0))).try_fold(0, |most, maker| Some(self.bound(maker)?.max(most)))
            }
            def if def == &arith::ADDI => operand(0)?.checked_add(operand(1)?),
            def if def == &arith::MULI => operand(0)?.checked_mul(operand(1)?),
            def if def == &arith::MAXUI => Some(operand(0)?.max(operand(1)?)),
            def if def == &arith::SELECT => Some(operand(1)?.max(operand(2)?)),
            def if def == &arith::ANDI => operand(0),
            def if def == &arith::DIVUI => Some(operand(0)? / ir.constant_int(ir.operand(op, 1)).unwrap_or(1).max(1)),
            _ => None,
        };
        known.insert(size, bound);
        bound
    }
}

/// From where to where the op hands resources on.
fn flows(ir: &Ir, symbols: &SymbolTable, op: Op) -> Vec<(Holder, Holder)> {
    let pairs = |from: &[Value], to: &[Value]| -> Vec<(Holder, Holder)> {
        let resources = from.iter().zip(to).filter(|&(&from, _)| stream::is_resource(ir.ty(from)));
        resources.map(|(&from, &to)| (Holder::Value(from), Holder::Value(to))).collect()
    };
    let global = || symbols.get(util::global_name(ir, op)).map(Holder::Global);
    let (operands, results) = (ir.operands(op), ir.results(op));
    if ir.is(op, &util::GLOBAL_LOAD) {
        global().map(|global| (global, Holder::Value(results[0]))).into_iter().collect()
    } else if ir.is(op, &util::GLOBAL_STORE) {
        global().map(|global| (Holder::Value(operands[0]), global)).into_iter().collect()
    } else if ir.is(op, &arith::SELECT) {
        pairs(&operands[1..], &[results[0]; 2])
    } else if ir.is(op, &util::OPTIMIZATION_BARRIER) {
        pairs(operands, results)
    } else if ir.has(op, Traits::CALL) {
        let callee = symbols.get(function::callee(ir, op)).filter(|&callee| function::has_body(ir, callee));
        let Some(callee) = callee else { return Vec::new() };
        let returned = function::returns(ir, callee).into_iter().flat_map(|end| pairs(ir.operands(end), results));
        returned.chain(pairs(operands, ir.args(ir.body(callee)))).collect()
    } else {
        let edges = ir.successors(op).iter().enumerate();
        edges.flat_map(|(index, &to)| pairs(ir.successor_operands(op, index), ir.args(to))).collect()
    }
}
