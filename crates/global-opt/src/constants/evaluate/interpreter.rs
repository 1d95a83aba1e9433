//! Runs functions, blocks and control flow, and hands each other op to what evaluates it.

use super::budget::Budget;
use super::tensor::Tensor;
use super::{generic, sequential, structure};
use tilery_abi::scalar::ScalarOp;
use tilery_dialects::{arith, cf, linalg, linalg_ext, scf, util};
use tilery_ir::{Attr, Block, DYNAMIC, Error, HashMap, HashSet, Ir, Op, Region, Result, SymbolTable, Traits, Value};

const MAX_CALL_DEPTH: usize = 200;
/// What interpreting one op costs, in the steps that one op on one element of a batch does.
pub const STEPS_PER_OP: u64 = 200;

pub struct Interpreter<'a> {
    pub ir: &'a Ir,
    symbols: &'a SymbolTable,
    values: HashMap<Value, Tensor>,
    /// The globals that were written.
    pub stored: HashMap<Op, Tensor>,
    /// The point of the generic whose body is running.
    pub point: Vec<i64>,
    pub budget: Budget,
    depth: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(ir: &'a Ir, symbols: &'a SymbolTable, budget: Budget) -> Self {
        let (values, stored) = Default::default();
        Self { ir, symbols, values, stored, point: Vec::new(), budget, depth: 0 }
    }

    pub fn get(&self, value: Value) -> &Tensor {
        &self.values[&value]
    }

    pub fn get_all(&self, values: &[Value]) -> Vec<Tensor> {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    pub fn set(&mut self, value: Value, tensor: Tensor) {
        self.values.insert(value, tensor);
    }

    /// An integer scalar, with its sign.
    pub fn int(&self, value: Value) -> i64 {
        let unused = 64 - self.ir.ty(value).bits().unwrap_or(64);
        (self.get(value).bits(0) as i64) << unused >> unused
    }

    /// `fixed`, with each dynamic entry taken from `dynamic` in turn.
    pub fn ints(&self, fixed: &[i64], dynamic: &[Value]) -> Vec<i64> {
        let mut dynamic = dynamic.iter().map(|&value| self.int(value));
        fixed.iter().map(|&size| if size == DYNAMIC { dynamic.next().unwrap_or(DYNAMIC) } else { size }).collect()
    }

    pub fn call(&mut self, function: Op, arguments: Vec<Tensor>) -> Result<Vec<Tensor>> {
        if self.depth == MAX_CALL_DEPTH || self.ir.child_blocks(function).next().is_none() {
            return Err(self.ir.error(function, "this function has no body, or recurses too deeply, to be evaluated"));
        }
        let caller = std::mem::take(&mut self.values);
        self.depth += 1;
        let results = self.run_region(self.ir.regions(function)[0], arguments);
        self.depth -= 1;
        self.values = caller;
        results
    }

    /// Returns the operands of the terminator that leaves the region.
    pub fn run_region(&mut self, region: Region, mut arguments: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let ir = self.ir;
        let Some(mut block) = ir.blocks(region).first().copied() else { return Ok(Vec::new()) };
        loop {
            self.values.extend(ir.args(block).iter().copied().zip(arguments));
            let terminator = self.run_block(block, ir.blocks(region).len() == 1)?;
            let taken = match ir.successors(terminator) {
                [] => return Ok(self.get_all(ir.operands(terminator))),
                [_] => 0,
                _ if ir.is(terminator, &cf::COND_BR) => usize::from(self.int(ir.operand(terminator, 0)) == 0),
                _ => return Err(unsupported(ir, terminator)),
            };
            (block, arguments) =
                (ir.successors(terminator)[taken], self.get_all(ir.successor_operands(terminator, taken)));
        }
    }

    /// Runs all but the terminator, which it returns.
    fn run_block(&mut self, block: Block, frees: bool) -> Result<Op> {
        let ops = self.ir.ops(block);
        let last_uses = if frees { last_uses(self.ir, block, &ops) } else { Vec::new() };
        let mut last_uses = last_uses.into_iter().rev().peekable();
        self.budget.spend(STEPS_PER_OP * ops.len() as u64)?;
        for &op in &ops[..ops.len() - 1] {
            self.run_op(op)?;
            while let Some((_, dead)) = last_uses.next_if(|&(user, _)| user == op) {
                self.values.remove(&dead);
            }
        }
        Ok(self.ir.terminator(block))
    }

    pub fn run_op(&mut self, op: Op) -> Result<()> {
        let results = self.results_of(op).map_err(|mut error| {
            let unplaced = error.diagnostics.iter_mut().filter(|diagnostic| diagnostic.location.kind().is_none());
            unplaced.for_each(|diagnostic| diagnostic.location = self.ir.location(op).clone());
            error
        })?;
        self.values.extend(self.ir.results(op).iter().copied().zip(results));
        Ok(())
    }

    fn results_of(&mut self, op: Op) -> Result<Vec<Tensor>> {
        let ir = self.ir;
        let (operands, is) = (ir.operands(op), |def| ir.is(op, def));
        let all_scalars = |values: &[Value]| values.iter().all(|&value| ir.ty(value).is_scalar());
        Ok(match () {
            _ if is(&arith::CONSTANT) => vec![self.constant(ir.attr(op, "value").expect("it was verified"))?],
            _ if is(&arith::SELECT) && all_scalars(&operands[..1]) => {
                self.get_all(&[operands[if self.int(operands[0]) != 0 { 1 } else { 2 }]])
            }
            _ if is(&linalg::GENERIC) => generic::evaluate(self, op)?,
            _ if is(&linalg_ext::SERIAL) => return Err(unsupported(ir, op)),
            _ if linalg_ext::is_structured(ir, op) => sequential::evaluate(self, op)?,
            _ if is(&linalg::INDEX_OP) => {
                let index = self.point[ir.int_attr(op, "dim").expect("it was verified") as usize];
                vec![Tensor::scalar(ir.ty(ir.result(op)), index as u64)?]
            }
            _ if is(&scf::IF) => {
                self.run_region(ir.regions(op)[usize::from(self.int(operands[0]) == 0)], Vec::new())?
            }
            _ if is(&scf::FOR) => self.run_for(op)?,
            _ if is(&scf::WHILE) => self.run_while(op)?,
            _ if is(&cf::ASSERT) && self.int(operands[0]) != 0 => Vec::new(),
            _ if is(&cf::ASSERT) => return Err(Error::new(ir.str_attr(op, "msg").unwrap_or("an assertion failed"))),
            _ if is(&util::OPTIMIZATION_BARRIER) || is(&tilery_dialects::iree_codegen::FUSION_BARRIER) => {
                self.get_all(operands)
            }
            _ if tilery_dialects::iree_tensor_ext::is_compute_barrier(ir, op) => self.get_all(&operands[..1]),
            _ if is(&util::GLOBAL_LOAD) => vec![self.load(self.symbol(op, "global")?)?],
            _ if is(&util::GLOBAL_STORE) => {
                self.stored.insert(self.symbol(op, "global")?, self.get(operands[0]).clone());
                Vec::new()
            }
            _ if ir.has(op, Traits::CALL) => self.call(self.symbol(op, "callee")?, self.get_all(operands))?,
            _ => match scalar_op(ir, op) {
                Some(scalar) => {
                    let bits: Vec<u64> = operands.iter().map(|&value| self.get(value).bits(0)).collect();
                    vec![Tensor::scalar(ir.ty(ir.result(op)), scalar.apply(&bits))?]
                }
                None => vec![structure::evaluate(self, op)?],
            },
        })
    }

    fn symbol(&self, op: Op, attr: &str) -> Result<Op> {
        let symbol = self.ir.attr(op, attr).and_then(|reference| self.symbols.resolve(self.ir, reference));
        symbol.ok_or_else(|| unsupported(self.ir, op))
    }

    fn constant(&mut self, attr: &Attr) -> Result<Tensor> {
        Tensor::from_attr(attr).inspect(|tensor| self.budget.note_constant(tensor))
    }

    fn load(&mut self, global: Op) -> Result<Tensor> {
        let (ir, stored) = (self.ir, self.stored.get(&global).cloned());
        stored.map_or_else(|| self.constant(ir.attr(global, "initial_value").unwrap_or(&Attr::Unit)), Ok)
    }

    fn run_for(&mut self, op: Op) -> Result<Vec<Tensor>> {
        let operands = self.ir.operands(op);
        let [lower, upper, step] = [0, 1, 2].map(|index| self.int(operands[index]));
        if step <= 0 || self.ir.attr(op, "unsignedCmp").is_some() {
            return Err(Error::new("only signed loops with a positive step can be evaluated"));
        }
        let mut carried = self.get_all(&operands[3..]);
        for counter in (lower..upper).step_by(step as usize) {
            carried.insert(0, Tensor::from_attr(&Attr::int(counter, self.ir.ty(operands[0]).clone()))?);
            carried = self.run_region(self.ir.regions(op)[0], carried)?;
        }
        Ok(carried)
    }

    fn run_while(&mut self, op: Op) -> Result<Vec<Tensor>> {
        let mut carried = self.get_all(self.ir.operands(op));
        loop {
            carried = self.run_region(self.ir.regions(op)[0], carried)?;
            if carried.remove(0).bits(0) == 0 {
                return Ok(carried);
            }
            carried = self.run_region(self.ir.regions(op)[1], carried)?;
        }
    }
}

/// What the op computes, if it is arithmetic on scalars.
pub fn scalar_op(ir: &Ir, op: Op) -> Option<ScalarOp> {
    ir.results(op).iter().all(|&result| ir.ty(result).is_scalar()).then(|| arith::scalar_op(ir, op))?
}

pub fn unsupported(ir: &Ir, op: Op) -> Error {
    ir.error(op, format!("{} cannot be evaluated here", ir.name(op)))
}

/// Each tensor of the block with the op after which it is dead, from the last op to the first.
fn last_uses(ir: &Ir, block: Block, ops: &[Op]) -> Vec<(Op, Value)> {
    let (mut seen, mut last_uses) = (HashSet::default(), Vec::new());
    for &op in ops.iter().rev() {
        let mentioned = ir.operands(op).iter().chain(ir.results(op)).copied().chain(ir.captures(op));
        let own = mentioned.filter(|&value| ir.ty(value).is_tensor() && ir.defining_block(value) == Some(block));
        last_uses.extend(own.filter(|&value| seen.insert(value)).map(|value| (op, value)));
    }
    last_uses
}
