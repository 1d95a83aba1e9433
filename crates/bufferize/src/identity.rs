//! Which tensors are sure to be in one and the same buffer, given the copies that are planned.

use crate::program::Program;
use crate::roles::{self, Role};
use tilery_dialects::{control, tensor};
use tilery_ir::{HashMap, HashSet, Ir, Op, Use, Value};

/// The operands that are copied into a new buffer before their op runs.
pub(crate) type Copies = HashSet<(Op, usize)>;

/// A function as the analyses see it.
pub(crate) struct Body<'a> {
    pub ir: &'a Ir,
    pub program: &'a Program<'a>,
    pub function: Op,
    pub steps: Vec<Op>,
    pub roles: HashMap<Op, Role>,
    pub merges: HashMap<Value, Vec<Use>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Value(Value),
    Global(Op),
}

impl<'a> Body<'a> {
    pub fn new(ir: &'a Ir, program: &'a Program<'a>, function: Op) -> Self {
        let steps = control::steps(ir, function);
        let roles = steps.iter().map(|&op| (op, roles::role(ir, program, op))).collect();
        Self { ir, program, function, merges: control::merges(ir, &steps), steps, roles }
    }

    /// The operands, one of which `value` is in the buffer of, whole and with the same sizes.
    fn sources(&self, value: Value) -> Vec<(Op, usize)> {
        let ir = self.ir;
        if let Some(passed) = self.merges.get(&value) {
            return passed.iter().map(|used| (used.op, used.operand as usize)).collect();
        }
        let Some(op) = ir.producer(value) else { return Vec::new() };
        let operands: Vec<usize> = match self.roles[&op] {
            Role::Update => vec![roles::destinations(ir, op).start + ir.position(value)],
            Role::View if matches!(ir.name(op), "tensor.cast" | "arith.select") => roles::viewed(ir, op).collect(),
            Role::Call(callee) if self.program.settings.converts_signatures => {
                self.program.summaries[&callee].same.get(&ir.position(value)).copied().flatten().into_iter().collect()
            }
            _ => Vec::new(),
        };
        operands.into_iter().map(|operand| (op, operand)).collect()
    }

    /// Where the buffers that `value` may be in got their present shape.
    pub fn origins(&self, value: Value, copies: &Copies) -> Vec<Origin> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![value], HashSet::default());
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            let sources = self.sources(value);
            let origin = match self.ir.producer(value).map(|op| self.roles[&op]) {
                Some(Role::Load(global)) => Origin::Global(global),
                _ => Origin::Value(value),
            };
            if (sources.is_empty() || sources.iter().any(|source| copies.contains(source))) && !found.contains(&origin)
            {
                found.push(origin);
            }
            let uncopied = sources.into_iter().filter(|source| !copies.contains(source));
            pending.extend(uncopied.map(|(op, operand)| self.ir.operand(op, operand)));
        }
        found
    }

    /// Equal for tensors that have the same elements of one buffer, in the same order.
    pub fn root(&self, value: Value, copies: &Copies) -> Origin {
        match self.origins(value, copies)[..] {
            [Origin::Value(origin)] => match self.ir.producer(origin) {
                Some(op) if self.is_reshape(op) && !copies.contains(&(op, 0)) => {
                    self.root(self.ir.operand(op, 0), copies)
                }
                _ => Origin::Value(origin),
            },
            [global] => global,
            _ => Origin::Value(value),
        }
    }

    fn is_reshape(&self, op: Op) -> bool {
        self.roles[&op] == Role::View
            && matches!(self.ir.name(op), "tensor.collapse_shape" | "tensor.expand_shape" | "tensor.reshape")
    }

    /// The `tensor.extract_slice` whose window `value` fills.
    pub fn slice_under(&self, value: Value, copies: &Copies) -> Option<Op> {
        let Origin::Value(root) = self.root(value, copies) else { return None };
        self.ir.produced_by(root, &tensor::EXTRACT_SLICE).filter(|op| self.roles[op] == Role::View)
    }

    /// That slice, the one that it is a slice of, and so on.
    pub fn slices_around(&self, value: Value, copies: &Copies) -> Vec<Op> {
        let outer = |&slice: &Op| self.slice_under(self.ir.operand(slice, 0), copies);
        std::iter::successors(self.slice_under(value, copies), outer).collect()
    }

    /// The slice that a `tensor.insert_slice` puts back into the window that it came from.
    pub fn slice_put_back(&self, insert: Op, copies: &Copies) -> Option<Op> {
        let ir = self.ir;
        if !ir.is(insert, &tensor::INSERT_SLICE) {
            return None;
        }
        let slice = self.slice_under(ir.operand(insert, 0), copies)?;
        let same_value =
            |(&a, &b): (&Value, &Value)| a == b || ir.constant_int(a).is_some_and(|a| Some(a) == ir.constant_int(b));
        let same_window =
            tensor::SLICE_ATTRS.iter().all(|spec| ir.attr(slice, spec.name) == ir.attr(insert, spec.name))
                && ir.operands(slice)[1..].iter().zip(&ir.operands(insert)[2..]).all(same_value);
        (same_window && ir.operand(slice, 0) == ir.operand(insert, 1)).then_some(slice)
    }
}
