//! Matches a program's ops against a graph of ops that the script spells out.

use super::product::Product;
use super::{can_cast, can_cast_value};
use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_dialects::linalg;
use tilery_ir::{HashMap, HashSet, Ir, Op, Value};

/// On an op of the pattern: its attributes and regions do not matter.
const NAME_ONLY_ATTR: &str = "match.operation_name_only";

struct Comparison<'a> {
    pattern: &'a Ir,
    program: &'a Ir,
    /// From the pattern's values to the program's.
    bound: HashMap<Value, Value>,
}

pub(crate) fn from_root(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (pattern, program, target) = (run.script, &*run.payload, run.only(op, &handles[0].ops)?);
    let root = pattern.previous(pattern.terminator(pattern.body(op))).expect("a pattern has an op");
    let mut comparison = Comparison { pattern, program, bound: HashMap::default() };
    if !comparison.ops(root, target) {
        return Err(run.mismatch(op, "does not match"));
    }
    let inputs = pattern.args(pattern.body(op)).iter().filter_map(|input| comparison.bound.get(input).copied());
    Ok(vec![Handle::of_values(inputs), Handle::of_values(program.results(target).iter().copied())])
}

pub(crate) fn regions(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (pattern, program, target) = (run.script, &*run.payload, run.only(op, &handles[0].ops)?);
    let wanted = pattern.first_op(pattern.body(op)).expect("a pattern has an op");
    super::accept_if(run, op, Comparison { pattern, program, bound: HashMap::default() }.regions(wanted, target))
}

impl Comparison<'_> {
    fn values(&mut self, wanted: Value, found: Value) -> bool {
        if let Some(&known) = self.bound.get(&wanted) {
            return known == found;
        }
        self.bound.insert(wanted, found);
        let (pattern, program) = (self.pattern, self.program);
        match (pattern.producer(wanted), program.producer(found)) {
            (None, _) => can_cast_value(program, found, pattern.ty(wanted)),
            (Some(first), Some(second)) => {
                pattern.position(wanted) == program.position(found) && self.ops(first, second)
            }
            (Some(_), None) => false,
        }
    }

    fn ops(&mut self, wanted: Op, found: Op) -> bool {
        let (pattern, program) = (self.pattern, self.program);
        let is_name_only = pattern.attr(wanted, NAME_ONLY_ATTR).is_some();
        let is_same_op = pattern.def(wanted) == program.def(found);
        let (own, other) = (pattern.results(wanted), program.results(found));
        let has_types = own.len() == other.len()
            && own.iter().zip(other).all(|(&own, &other)| can_cast(program.ty(other), pattern.ty(own)));
        if !has_types || !(is_same_op || program.is(found, &linalg::GENERIC)) {
            return false;
        }
        let products = Product::of(pattern, wanted).zip(Product::of(program, found));
        let is_product = products.is_some_and(|(wanted, found)| found.has_loops_of(&wanted));
        let (own, other) = (pattern.operands(wanted), program.operands(found));
        // The operands of `tensor.empty` differ with the number of dynamic sizes.
        let has_operands = (is_name_only && own.len() != other.len() && pattern.name(wanted) == "tensor.empty")
            || (own.len() == other.len() && own.iter().zip(other).all(|(&own, &other)| self.values(own, other)));
        has_operands && (is_product || (is_same_op && (is_name_only || self.contents(wanted, found))))
    }

    /// Of the program's attributes only those count that define the op, so a configuration or a hint is no obstacle.
    fn contents(&mut self, wanted: Op, found: Op) -> bool {
        let (pattern, program) = (self.pattern, self.program);
        let declared = pattern.def(wanted).attrs.iter().map(|spec| spec.name);
        let names: HashSet<&str> = declared.chain(pattern.attrs(wanted).iter().map(|(name, _)| name)).collect();
        names.into_iter().all(|name| pattern.attr(wanted, name) == program.attr(found, name))
            && self.regions(wanted, found)
    }

    fn regions(&mut self, wanted: Op, found: Op) -> bool {
        let (pattern, program) = (self.pattern, self.program);
        pattern.child_blocks(wanted).count() == program.child_blocks(found).count()
            && pattern.child_blocks(wanted).zip(program.child_blocks(found)).all(|(own, other)| {
                self.bound.extend(pattern.args(own).iter().copied().zip(program.args(other).iter().copied()));
                let has_arguments = pattern.types(pattern.args(own)) == program.types(program.args(other));
                has_arguments && pattern.last_op(own).zip(program.last_op(other)).is_some_and(|(a, b)| self.ops(a, b))
            })
    }
}
