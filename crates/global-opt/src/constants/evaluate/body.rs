//! The body of a `linalg.generic` as a list of steps, each of which works on a whole batch of points.

use super::interpreter::{Interpreter, STEPS_PER_OP, scalar_op, unsupported};
use super::structure::extract;
use super::tensor::Tensor;
use tilery_abi::scalar::ScalarOp;
use tilery_dialects::{arith, linalg, scf, tensor};
use tilery_ir::{Block, HashMap, Ir, Op, Result, Value};

/// The points in a batch: enough to hide the cost of choosing a step, few enough to stay in the cache.
pub const LANES: usize = 512;

/// One value at each point of a batch, as bits.
pub type Register = usize;

enum Action {
    Scalar(ScalarOp),
    Select,
    Extract(Tensor),
}

enum Step {
    Batch {
        action: Action,
        operands: Vec<Register>,
        result: Register,
    },
    /// Anything else, such as a loop, is interpreted at one point after another.
    EachPoint {
        op: Op,
        inputs: Vec<(Value, Register)>,
        results: Vec<Register>,
    },
}

#[derive(Default)]
pub struct Body {
    pub registers: Vec<Vec<u64>>,
    /// The registers that the caller fills, each with the number of its offset in the [`super::nest::Nest`].
    pub loads: Vec<(usize, Register)>,
    pub yielded: Vec<Register>,
    /// For each loop, the register of its index if that is needed.
    indices: Vec<Option<Register>>,
    steps: Vec<Step>,
    assigned: HashMap<Value, Register>,
}

impl Body {
    pub fn new(interpreter: &mut Interpreter, generic: Op, loops: usize) -> Result<Self> {
        let (ir, block) = (interpreter.ir, interpreter.ir.body(generic));
        let mut body = Self { indices: vec![None; loops], ..Self::default() };
        for (operand, &argument) in ir.args(block).iter().enumerate().filter(|(_, value)| !ir.uses(**value).is_empty())
        {
            let register = body.assign(argument, 0);
            body.loads.push((operand, register));
        }
        body.yielded = body.add_block(interpreter, block)?;
        let indices = body.indices.iter().enumerate();
        body.loads.extend(indices.filter_map(|(dim, register)| Some((ir.args(block).len() + dim, (*register)?))));
        Ok(body)
    }

    pub fn cost(&self) -> u64 {
        (1 + self.steps.len() + self.loads.len()) as u64
    }

    fn new_register(&mut self, bits: u64) -> Register {
        self.registers.push(vec![bits; LANES]);
        self.registers.len() - 1
    }

    fn assign(&mut self, value: Value, bits: u64) -> Register {
        let register = self.new_register(bits);
        self.assigned.insert(value, register);
        register
    }

    /// A value that has no register yet is the same at every point, and the interpreter has it.
    fn registers_of(&mut self, interpreter: &Interpreter, values: &[Value]) -> Vec<Register> {
        let register = |&value: &Value| match self.assigned.get(&value) {
            Some(&register) => register,
            None => self.assign(value, interpreter.get(value).bits(0)),
        };
        values.iter().map(register).collect()
    }

    fn index(&mut self, dim: usize) -> Register {
        let register = self.indices[dim].unwrap_or_else(|| self.new_register(0));
        *self.indices[dim].insert(register)
    }

    fn push(&mut self, action: Action, operands: Vec<Register>, result: Value) {
        let result = self.assign(result, 0);
        self.steps.push(Step::Batch { action, operands, result });
    }

    /// Returns the registers that the block yields.
    fn add_block(&mut self, interpreter: &mut Interpreter, block: Block) -> Result<Vec<Register>> {
        let (ir, terminator) = (interpreter.ir, interpreter.ir.terminator(block));
        ir.iter_ops(block).filter(|&op| op != terminator).try_for_each(|op| self.add_op(interpreter, op))?;
        Ok(self.registers_of(interpreter, ir.operands(terminator)))
    }

    fn add_op(&mut self, interpreter: &mut Interpreter, op: Op) -> Result<()> {
        let (ir, operands) = (interpreter.ir, interpreter.ir.operands(op));
        if ir.is(op, &arith::CONSTANT) {
            interpreter.run_op(op)?;
        } else if ir.is(op, &linalg::INDEX_OP) {
            let register = self.index(ir.int_attr(op, "dim").expect("it was verified") as usize);
            self.assigned.insert(ir.result(op), register);
        } else if ir.is(op, &tensor::EXTRACT) {
            let indices = self.registers_of(interpreter, &operands[1..]);
            self.push(Action::Extract(interpreter.get(operands[0]).clone()), indices, ir.result(op));
        } else if let Some(scalar) = scalar_op(ir, op) {
            let operands = self.registers_of(interpreter, operands);
            self.push(Action::Scalar(scalar), operands, ir.result(op));
        } else if is_choice(ir, op) {
            let condition = self.registers_of(interpreter, operands)[0];
            let sides: Vec<Vec<Register>> =
                ir.child_blocks(op).map(|block| self.add_block(interpreter, block)).collect::<Result<_>>()?;
            for (index, &result) in ir.results(op).iter().enumerate() {
                self.push(Action::Select, vec![condition, sides[0][index], sides[1][index]], result);
            }
        } else if ir.results(op).iter().all(|&result| ir.ty(result).is_scalar()) {
            (0..self.indices.len()).for_each(|dim| _ = self.index(dim));
            let inputs = operands.iter().copied().chain(ir.captures(op));
            let inputs = inputs.filter_map(|value| Some((value, *self.assigned.get(&value)?))).collect();
            let results = ir.results(op).iter().map(|&result| self.assign(result, 0)).collect();
            self.steps.push(Step::EachPoint { op, inputs, results });
        } else {
            return Err(unsupported(ir, op));
        }
        Ok(())
    }

    /// Computes the first `count` lanes of each register from those of the loaded ones.
    pub fn run(&mut self, interpreter: &mut Interpreter, count: usize) -> Result<()> {
        for step in &self.steps {
            match step {
                Step::Batch { action, operands, result } => {
                    let (earlier, rest) = self.registers.split_at_mut(*result);
                    let operands: Vec<&[u64]> = operands.iter().map(|&operand| &earlier[operand][..count]).collect();
                    action.apply(&operands, &mut rest[0][..count]);
                }
                Step::EachPoint { op, inputs, results } => {
                    for lane in 0..count {
                        let index = |register: &Register| self.registers[*register][lane] as i64;
                        interpreter.point = self.indices.iter().flatten().map(index).collect();
                        for &(value, register) in inputs {
                            interpreter
                                .set(value, Tensor::scalar(interpreter.ir.ty(value), self.registers[register][lane])?);
                        }
                        interpreter.budget.spend(STEPS_PER_OP)?;
                        interpreter.run_op(*op)?;
                        for (&value, &register) in interpreter.ir.results(*op).iter().zip(results) {
                            self.registers[register][lane] = interpreter.get(value).bits(0);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

impl Action {
    fn apply(&self, operands: &[&[u64]], results: &mut [u64]) {
        match self {
            Self::Scalar(scalar) => scalar.apply_all(operands, results),
            Self::Extract(source) => extract(source, operands, results),
            Self::Select => {
                for (lane, result) in results.iter_mut().enumerate() {
                    *result = operands[if operands[0][lane] != 0 { 1 } else { 2 }][lane];
                }
            }
        }
    }
}

/// Whether this is an `scf.if` whose sides cannot fail, so that both may run and one result be chosen.
fn is_choice(ir: &Ir, op: Op) -> bool {
    let is_harmless = |inner: Op| {
        let harmless = [&arith::CONSTANT, &linalg::INDEX_OP, &tensor::EXTRACT, &scf::IF, &scf::YIELD];
        harmless.iter().any(|def| ir.is(inner, def)) || scalar_op(ir, inner).is_some()
    };
    ir.is(op, &scf::IF) && ir.descendants(op).into_iter().all(is_harmless)
}
