//! Runs a named sequence, op by op. The script and the program that it rewrites are in different arenas.

use crate::matchers::product::does_the_work_of;
use crate::{steps, tiling};
use tilery_dialects::{iree_codegen, transform};
use tilery_ir::{Attr, Block, Error, HashMap, HashSet, Ir, Op, Result, Value};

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
    /// What the script has said of the loops of ops, in order.
    pub plans: Vec<(Op, tiling::Plan)>,
    /// The loops that further tiling has built again, which handles follow.
    pub successors: HashMap<Op, Op>,
    /// Those of the sequence that is running.
    handles: HashMap<Value, Handle>,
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
        Self {
            script,
            payload,
            matched: HashSet::default(),
            plans: Vec::new(),
            successors: HashMap::default(),
            handles: HashMap::default(),
            depth: 0,
        }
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
        let outer = std::mem::take(&mut self.handles);
        let outcome = self.run_block(sequence, body, arguments, suppresses);
        self.handles = outer;
        if self.depth == 0 && outcome.is_ok() {
            tiling::check_plans(self)?;
        }
        outcome
    }

    /// Runs the body of `sequence`, which sees the handles so far.
    pub fn run_block(&mut self, sequence: Op, body: Block, arguments: Vec<Handle>, suppresses: bool) -> Outcome {
        let script = self.script;
        self.bind(sequence, script.args(body), arguments)?;
        for op in script.iter_ops(body) {
            let operands = self.operands(op)?;
            if script.is(op, &transform::YIELD) || script.is(op, &transform::structured::YIELD) {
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
            self.bind(op, script.results(op), results)?;
        }
        Err(script.error(sequence, "this sequence does not end in transform.yield").into())
    }

    fn operands(&self, op: Op) -> Outcome {
        let mut operands: Vec<Handle> =
            self.script.operands(op).iter().map(|value| self.handles[value].clone()).collect();
        for target in operands.iter_mut().flat_map(|handle| &mut handle.ops) {
            while let Some(&successor) = self.successors.get(target) {
                *target = successor;
            }
        }
        let producers =
            operands.iter().flat_map(|handle| &handle.values).filter_map(|&value| self.payload.producer(value));
        let mut targets = operands.iter().flat_map(|handle| handle.ops.iter().copied()).chain(producers);
        if targets.any(|target| !self.payload.is_live(target)) {
            let error = self.script.error(op, "this op uses a handle to an op that an earlier one replaced");
            return Err(error.help("use the handle that the earlier op gave, or match again").into());
        }
        Ok(operands)
    }

    fn bind(&mut self, op: Op, values: &[Value], lists: Vec<Handle>) -> Result<(), Failure> {
        let ir = &*self.payload;
        let passes_for = |target: Op, name: &str| {
            ir.name(target) == name
                || does_the_work_of(ir, target, name)
                || (name == "scf.for" && ir.is(target, &iree_codegen::TILE))
        };
        for (&value, list) in values.iter().zip(lists) {
            if let Some(wanted) = transform::required_name(self.script.ty(value))
                && let Some(found) =
                    list.ops.iter().find(|&&target| !passes_for(target, wanted)).map(|&target| ir.name(target))
            {
                let message = format!("a handle to '{wanted}' cannot hold a '{found}'");
                return Err(Failure::Mismatch(self.script.error(op, message)));
            }
            self.handles.insert(value, list);
        }
        Ok(())
    }
}
