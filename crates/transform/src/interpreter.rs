//! Runs a named sequence, op by op. The script and the program that it rewrites are in different arenas.

use crate::steps;
use tilery_dialects::transform;
use tilery_ir::{Error, HashMap, Ir, Op, Result, Value};

/// Deeper inclusions are taken for a sequence that includes itself.
const DEEPEST_INCLUSION: usize = 64;

/// The ops of the program that a value of the script stands for.
pub(crate) type Handle = Vec<Op>;

pub(crate) enum Failure {
    /// The op did not apply and changed nothing, so a script may go on.
    Mismatch(Error),
    Fatal(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

/// The handles for an op's results.
pub(crate) type Outcome = Result<Vec<Handle>, Failure>;

pub(crate) struct Interpreter<'a> {
    pub script: &'a Ir,
    pub payload: &'a mut Ir,
    depth: usize,
}

/// Runs `sequence` with one list of the payload's ops for each argument, and returns the lists that it yields.
pub fn apply(script: &Ir, sequence: Op, payload: &mut Ir, arguments: Vec<Vec<Op>>) -> Result<Vec<Vec<Op>>> {
    let outcome = Interpreter { script, payload, depth: 0 }.run(sequence, arguments, false);
    outcome.map_err(|(Failure::Mismatch(error) | Failure::Fatal(error))| error)
}

impl Interpreter<'_> {
    /// If it `suppresses` mismatches, an op that does not apply gives empty handles.
    pub fn run(&mut self, sequence: Op, arguments: Vec<Handle>, suppresses: bool) -> Outcome {
        let script = self.script;
        let [body] = script.child_blocks(sequence).collect::<Vec<_>>()[..] else {
            return Err(script.error(sequence, "a sequence that is run needs a body of one block").into());
        };
        let (wanted, given) = (script.args(body).len(), arguments.len());
        if wanted != given {
            return Err(script
                .error(sequence, format!("this sequence takes {wanted} handles, but gets {given}"))
                .into());
        } else if self.depth == DEEPEST_INCLUSION {
            return Err(script.error(sequence, "this sequence includes itself without end").into());
        }
        let mut handles = HashMap::default();
        self.bind(&mut handles, sequence, script.args(body), arguments)?;
        for op in script.iter_ops(body) {
            let operands = self.operands(&handles, op)?;
            if script.is(op, &transform::YIELD) {
                return Ok(operands);
            }
            let unknown = || script.error(op, format!("'{}' cannot be part of a transform script", script.name(op)));
            let step = steps::of(script.def(op)).ok_or_else(unknown)?;
            self.depth += 1;
            let outcome = step(self, op, operands);
            self.depth -= 1;
            let results = match outcome {
                Err(Failure::Mismatch(_)) if suppresses => vec![Handle::new(); script.results(op).len()],
                outcome => outcome?,
            };
            self.bind(&mut handles, op, script.results(op), results)?;
        }
        Err(script.error(sequence, "this sequence does not end in transform.yield").into())
    }

    fn operands(&self, handles: &HashMap<Value, Handle>, op: Op) -> Outcome {
        let operands: Vec<Handle> = self.script.operands(op).iter().map(|value| handles[value].clone()).collect();
        if operands.iter().flatten().any(|&target| !self.payload.is_live(target)) {
            let error = self.script.error(op, "this op uses a handle to an op that an earlier one replaced");
            return Err(error.help("use the handle that the earlier op gave, or match again").into());
        }
        Ok(operands)
    }

    fn bind(
        &self,
        handles: &mut HashMap<Value, Handle>,
        op: Op,
        values: &[Value],
        lists: Vec<Handle>,
    ) -> Result<(), Failure> {
        for (&value, list) in values.iter().zip(lists) {
            if let Some(wanted) = transform::required_name(self.script.ty(value))
                && let Some(found) = list.iter().map(|&target| self.payload.name(target)).find(|&name| name != wanted)
            {
                let message = format!("a handle to '{wanted}' cannot hold a '{found}'");
                return Err(Failure::Mismatch(self.script.error(op, message)));
            }
            handles.insert(value, list);
        }
        Ok(())
    }
}
