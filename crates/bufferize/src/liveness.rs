//! Whose contents are still to be read after each step.

use crate::identity::{Body, Copies};
use crate::roles::{self, Role};
use tilery_dialects::control::{self, Edge};
use tilery_dialects::linalg::destination;
use tilery_dialects::sharing::Holder;
use tilery_dialects::tensor;
use tilery_ir::{HashMap, HashSet, Op, Value};

/// The steps after which something is read.
struct Range {
    after: HashSet<Op>,
    /// The read is of all but this slice's window, which the reader replaces.
    spares: Option<Op>,
}

pub(crate) struct Liveness<'a> {
    body: &'a Body<'a>,
    /// The tensors whose contents something reads, perhaps through views, loops and branches.
    read: HashSet<Value>,
    /// Likewise, those that something updates.
    pub updated: HashSet<Value>,
    /// For each `tensor.insert_slice` that puts a slice back, that slice.
    put_back: HashMap<Op, Op>,
    incoming: HashMap<Op, Vec<(Op, Edge)>>,
    ranges: HashMap<Holder, Vec<Range>>,
}

impl<'a> Liveness<'a> {
    pub fn new(body: &'a Body<'a>) -> Self {
        let (ir, none) = (body.ir, Copies::default());
        let updates = body.steps.iter().copied().filter(|op| body.roles[op] == Role::Update);
        let mut liveness = Self {
            body,
            read: HashSet::default(),
            updated: HashSet::default(),
            put_back: updates.filter_map(|op| Some((op, body.slice_put_back(op, &none)?))).collect(),
            incoming: HashMap::default(),
            ranges: HashMap::default(),
        };
        for &op in &body.steps {
            control::edges(ir, op)
                .into_iter()
                .for_each(|edge| liveness.incoming.entry(edge.to).or_default().push((op, edge)));
        }
        loop {
            let known = liveness.read.len() + liveness.updated.len();
            for &op in body.steps.iter().rev() {
                liveness.read.extend(roles::captured_tensors(ir, op));
                for operand in roles::tensor_operands(ir, op) {
                    let (reads, updates) = (liveness.reads(op, operand), liveness.updates(op, operand));
                    liveness.read.extend(reads.then_some(ir.operand(op, operand)));
                    liveness.updated.extend(updates.then_some(ir.operand(op, operand)));
                }
            }
            if liveness.read.len() + liveness.updated.len() == known {
                return liveness;
            }
        }
    }

    /// The values that the operand becomes without being touched, if that is what the step does with it.
    fn forwarded(&self, op: Op, operand: usize) -> Option<Vec<Value>> {
        let ir = self.body.ir;
        match self.body.roles[&op] {
            Role::View if roles::viewed(ir, op).contains(&operand) => Some(vec![ir.result(op)]),
            Role::Transfer => {
                let target = |edge: &Edge| edge.passed().find(|passed| passed.0 == operand).map(|passed| passed.1);
                Some(control::edges(ir, op).iter().filter_map(target).collect())
            }
            _ => None,
        }
    }

    /// Whether the contents of a step's operand matter.
    pub fn reads(&self, op: Op, operand: usize) -> bool {
        let ir = self.body.ir;
        if let Some(targets) = self.forwarded(op, operand) {
            return targets.iter().any(|target| self.read.contains(target));
        }
        match self.body.roles[&op] {
            Role::Shape => false,
            Role::Update if roles::destinations(ir, op).contains(&operand) => match ir.def(op).dialect() {
                "linalg" => !destination::overwrites(ir, op, operand),
                dialect => dialect != "bufferization",
            },
            _ => true,
        }
    }

    pub fn updates(&self, op: Op, operand: usize) -> bool {
        match (self.forwarded(op, operand), self.body.roles[&op]) {
            (Some(targets), _) => targets.iter().any(|target| self.updated.contains(target)),
            (_, Role::Update) => roles::destinations(self.body.ir, op).contains(&operand),
            (_, Role::Call(callee)) => self.body.program.summaries[&callee].written.contains(&operand),
            _ => false,
        }
    }

    /// Whether a read of `holder` is still to come that a write within all of these `slices` could reach.
    pub fn is_read_after(&mut self, holder: Holder, op: Op, slices: impl Fn() -> Vec<Op>) -> bool {
        if !self.ranges.contains_key(&holder) {
            self.ranges.insert(holder, self.ranges_of(holder));
        }
        let mut live = self.ranges[&holder].iter().filter(|range| range.after.contains(&op));
        live.any(|range| range.spares.is_none_or(|spared| !slices().contains(&spared)))
    }

    fn ranges_of(&self, holder: Holder) -> Vec<Range> {
        let (body, ir) = (self.body, self.body.ir);
        let value = match holder {
            Holder::Caller(_) => return Vec::new(),
            Holder::Value(value) => value,
            Holder::Global(global) => {
                let readers = body.steps.iter().copied().filter(|&op| body.program.reads(ir, op, global)).collect();
                return vec![self.range(readers, None, None, |op| body.roles[&op] == Role::Store(global))];
            }
        };
        let (mut ranges, mut readers) = (Vec::new(), Vec::new());
        for used in ir.uses(value) {
            let (step, operand) = (control::step_of(ir, used.op), used.operand as usize);
            match self.put_back.get(&used.op).filter(|_| operand == 1) {
                // Before the slice is taken, its window may be another.
                Some(&slice) => {
                    ranges.push(self.range(vec![step], Some(value), Some(slice), |op| op == slice));
                    readers.push(slice);
                }
                None if step != used.op => readers.extend((!ir.is(used.op, &tensor::DIM)).then_some(step)),
                None => readers.extend(self.reads(step, operand).then_some(step)),
            }
        }
        ranges.push(
            self.range(readers, Some(value), None, |op| {
                ir.producer(value) == Some(op) && !control::is_structured(ir, op)
            }),
        );
        ranges
    }

    /// Walks back from the readers, up to a step that `ends` the range or an edge that defines `value`.
    fn range(
        &self,
        mut pending: Vec<Op>,
        value: Option<Value>,
        spares: Option<Op>,
        ends: impl Fn(Op) -> bool,
    ) -> Range {
        let mut after = HashSet::default();
        while let Some(op) = pending.pop() {
            for (earlier, edge) in self.incoming.get(&op).into_iter().flatten() {
                if !value.is_some_and(|value| edge.targets.contains(&value))
                    && after.insert(*earlier)
                    && !ends(*earlier)
                {
                    pending.push(*earlier);
                }
            }
        }
        Range { after, spares }
    }
}
