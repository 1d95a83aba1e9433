//! Runs a named sequence, op by op. The script and the program that it rewrites are in different arenas.

use crate::steps;
use tilery_dialects::transform;
use tilery_ir::{Attr, Error, HashMap, HashSet, Ir, Op, Result, Value};

/// Deeper inclusions are taken for a sequence that includes itself.
const DEEPEST_INCLUSION: usize = 64;

/// What a value of the script stands for. Its type says which of the lists may have entries.
#[derive(Clone, Default)]
pub(crate) struct Handle {
    pub ops: Vec<Op>,
    pub values: Vec<Value>,
    pub params: Vec<Attr>,
}

impl Handle {
    pub fn of_ops(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { ops: ops.into_iter().collect(), ..Self::default() }
    }

    pub fn of_values(values: impl IntoIterator<Item = Value>) -> Self {
        Self { values: values.into_iter().collect(), ..Self::default() }
    }

    pub fn of_params(params: impl IntoIterator<Item = impl Into<Attr>>) -> Self {
        Self { params: params.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub fn append(&mut self, other: Self) {
        self.ops.extend(other.ops);
        self.values.extend(other.values);
        self.params.extend(other.params);
    }
}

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
    /// The matchers of a `foreach_match` that have accepted an op.
    pub matched: HashSet<Op>,
    depth: usize,
}

/// Runs `sequence` with one list of the payload's ops for each argument, and returns the lists that it yields.
pub fn apply(script: &Ir, sequence: Op, payload: &mut Ir, arguments: Vec<Vec<Op>>) -> Result<Vec<Vec<Op>>> {
    let outcome =
        Interpreter::new(script, payload).run(sequence, arguments.into_iter().map(Handle::of_ops).collect(), false);
    let handles = outcome.map_err(|(Failure::Mismatch(error) | Failure::Fatal(error))| error)?;
    Ok(handles.into_iter().map(|handle| handle.ops).collect())
}

impl<'a> Interpreter<'a> {
    pub fn new(script: &'a Ir, payload: &'a mut Ir) -> Self {
        Self { script, payload, matched: HashSet::default(), depth: 0 }
    }

    /// Says that the script's `op` does not apply. `why` continues its name.
    pub fn mismatch(&self, op: Op, why: &str) -> Failure {
        Failure::Mismatch(self.script.error(op, format!("'{}' {why}", self.script.name(op))))
    }

    /// The one entry of a list that the script's `op` looks at.
    pub fn only<T: Copy>(&self, op: Op, list: &[T]) -> Result<T> {
        let &[only] = list else {
            let message = format!("this op looks at exactly one op or value, but its handle holds {}", list.len());
            return Err(self.script.error(op, message));
        };
        Ok(only)
    }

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
                Err(Failure::Mismatch(_)) if suppresses => vec![Handle::default(); script.results(op).len()],
                outcome => outcome?,
            };
            self.bind(&mut handles, op, script.results(op), results)?;
        }
        Err(script.error(sequence, "this sequence does not end in transform.yield").into())
    }

    fn operands(&self, handles: &HashMap<Value, Handle>, op: Op) -> Outcome {
        let operands: Vec<Handle> = self.script.operands(op).iter().map(|value| handles[value].clone()).collect();
        let producers =
            operands.iter().flat_map(|handle| &handle.values).filter_map(|&value| self.payload.producer(value));
        let mut targets = operands.iter().flat_map(|handle| handle.ops.iter().copied()).chain(producers);
        if targets.any(|target| !self.payload.is_live(target)) {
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
                && let Some(found) =
                    list.ops.iter().map(|&target| self.payload.name(target)).find(|&name| name != wanted)
            {
                let message = format!("a handle to '{wanted}' cannot hold a '{found}'");
                return Err(Failure::Mismatch(self.script.error(op, message)));
            }
            handles.insert(value, list);
        }
        Ok(())
    }
}
