//! Moves constant tensor expressions out of functions, into initializers and globals.

use super::ConstantExprs;
use tilery_dialects::{flow, linalg, tensor, util};
use tilery_ir::{Builder, HashMap, HashSet, InsertPoint, Ir, Mapping, Op, Result, SymbolTable, Traits, Type, Value};
use tilery_passes::{Options, Pass};

pub static HOIST: Pass =
    Pass::new("iree-util-hoist-into-globals", "Moves constant tensor expressions into initializers of globals", run);

/// A result with this many times the elements that it is made from would bloat the module, unless it is small.
const MAX_GROWTH: u64 = 5;
const FEW_ELEMENTS: u64 = 1 << 18;

fn run(ir: &mut Ir, root: Op, _: &Options) -> Result<()> {
    if !ir.has(root, Traits::SYMBOL_TABLE) {
        return Err(ir.error(root, "globals are hoisted into a module, so this pass must run on one"));
    }
    let constants = ConstantExprs::new(ir, root);
    let mut symbols = SymbolTable::new(ir, root);
    let members = ir.ops(ir.body(root));
    // After whatever gives values to the globals that the new initializers read.
    let last_global = members.iter().rfind(|&&op| ir.is(op, &util::GLOBAL) || ir.is(op, &util::INITIALIZER));
    let point = last_global.map_or(InsertPoint::start(ir, ir.body(root)), |&op| InsertPoint::after(ir, op));
    let run_at_load = reached_from_initializers(ir, &members, &symbols);
    let mut count = 0;
    for function in members {
        if ir.has(function, Traits::FUNCTION) && !run_at_load.contains(&function) {
            let plan = Plan::new(ir, &constants, function);
            for group in plan.groups(ir) {
                plan.move_group(ir, &group, point, &mut |ir, global| {
                    count += 1;
                    symbols.insert(ir, global, &format!("__hoisted_{}", count - 1))
                });
            }
            plan.ops.iter().rev().for_each(|&op| {
                if ir.is_dead(op) {
                    ir.erase(op)
                }
            });
        }
    }
    Ok(())
}

/// The initializers and all that they call, which run before the new globals have values.
pub(crate) fn reached_from_initializers(ir: &Ir, members: &[Op], symbols: &SymbolTable) -> HashSet<Op> {
    let mut pending: Vec<Op> = members.iter().copied().filter(|&op| ir.is(op, &util::INITIALIZER)).collect();
    let mut reached = HashSet::default();
    while let Some(function) = pending.pop() {
        if reached.insert(function) {
            let calls = ir.descendants(function).into_iter().filter(|&op| ir.has(op, Traits::CALL));
            pending.extend(calls.filter_map(|call| symbols.resolve(ir, ir.attr(call, "callee")?)));
        }
    }
    reached
}

/// What is hoisted from one function.
#[derive(Default)]
struct Plan {
    /// The outermost constant ops, in the order of the text.
    ops: Vec<Op>,
    positions: HashMap<Op, usize>,
    /// For each of `ops`, the elements of the constants that it is made from.
    source_elements: Vec<u64>,
    /// For each of `ops`, whether it costs nothing to make again: it has one value throughout, or is a constant.
    is_trivial: Vec<bool>,
    /// Constant values that an op which stays in the function uses.
    needed: HashSet<Value>,
    /// Those of them that become globals.
    hoisted: HashSet<Value>,
}

fn inputs(ir: &Ir, op: Op) -> Vec<Value> {
    [ir.operands(op), &ir.captures(op)].concat()
}

fn elements_of(ty: &Type) -> Option<u64> {
    ty.element().storage_bytes().and(ty.element_count()).map(|count| count as u64)
}

impl Plan {
    fn new(ir: &Ir, constants: &ConstantExprs, function: Op) -> Self {
        let mut plan = Self::default();
        plan.collect(ir, constants, function);
        for position in (0..plan.ops.len()).rev() {
            let op = plan.ops[position];
            let needed: Vec<Value> =
                ir.results(op).iter().copied().filter(|value| plan.needed.contains(value)).collect();
            if needed.iter().all(|&value| plan.deserves_global(ir.ty(value), position)) {
                plan.hoisted.extend(needed);
            } else {
                plan.needed.extend(inputs(ir, op));
            }
        }
        plan
    }

    fn collect(&mut self, ir: &Ir, constants: &ConstantExprs, parent: Op) {
        for op in ir.child_blocks(parent).flat_map(|block| ir.iter_ops(block)) {
            if ir.results(op).first().is_some_and(|&result| constants.is_constant(result)) {
                self.source_elements.push(self.count_source_elements(ir, op));
                self.is_trivial.push(self.find_if_trivial(ir, op));
                self.positions.insert(op, self.ops.len());
                self.ops.push(op);
            } else {
                self.needed.extend(ir.operands(op));
                if !ir.has(op, Traits::ISOLATED) {
                    self.collect(ir, constants, op);
                }
            }
        }
    }

    /// The place among `ops` of what defines an input of one of them.
    fn position(&self, ir: &Ir, input: Value) -> usize {
        self.positions[&ir.producer(input).expect("a constant is a result")]
    }

    fn count_source_elements(&self, ir: &Ir, op: Op) -> u64 {
        if ir.has(op, Traits::CONSTANT) || ir.is(op, &util::GLOBAL_LOAD) {
            return elements_of(ir.ty(ir.result(op))).unwrap_or(0);
        }
        let contribution = |&input: &Value| {
            self.source_elements[self.position(ir, input)].min(elements_of(ir.ty(input)).unwrap_or(u64::MAX))
        };
        inputs(ir, op).iter().map(contribution).fold(0, u64::saturating_add)
    }

    fn find_if_trivial(&self, ir: &Ir, op: Op) -> bool {
        let is_uniform = |&value: &Value| match ir.constant_of(value).and_then(|value| value.as_dense()) {
            Some(dense) => dense.len() == 1,
            None if ir.produced_by(value, &util::GLOBAL_LOAD).is_some() => !ir.ty(value).is_tensor(),
            None => !ir.ty(value).is_tensor() || self.is_trivial[self.position(ir, value)],
        };
        let keeps_uniform = [&linalg::FILL, &tensor::EMPTY, &flow::TENSOR_RESHAPE, &flow::TENSOR_TIE_SHAPE];
        let is_splat = keeps_uniform.iter().any(|def| ir.is(op, def))
            || (ir.is(op, &linalg::GENERIC) && ir.iter_ops(ir.body(op)).count() == 1);
        ir.has(op, Traits::CONSTANT)
            || ir.is(op, &util::GLOBAL_LOAD)
            || (is_splat && inputs(ir, op).iter().all(is_uniform))
    }

    fn deserves_global(&self, ty: &Type, position: usize) -> bool {
        let limit = FEW_ELEMENTS.max(self.source_elements[position].saturating_mul(MAX_GROWTH));
        ty.is_tensor() && !self.is_trivial[position] && elements_of(ty).is_some_and(|count| count <= limit)
    }

    /// The ops of each initializer, in order. Expressions that share work share an initializer, and the others
    /// can be evaluated side by side. Trivial ops may be in several.
    fn groups(&self, ir: &Ir) -> Vec<Vec<usize>> {
        let producers = |position: usize| -> Vec<usize> {
            inputs(ir, self.ops[position]).into_iter().map(|input| self.position(ir, input)).collect()
        };
        let is_root = |position: usize| ir.results(self.ops[position]).iter().any(|value| self.hoisted.contains(value));
        let mut is_moved: Vec<bool> = (0..self.ops.len()).map(is_root).collect();
        let mut neighbours = vec![Vec::new(); self.ops.len()];
        for position in (0..self.ops.len()).rev() {
            for producer in if is_moved[position] { producers(position) } else { Vec::new() } {
                is_moved[producer] = true;
                neighbours[position].push(producer);
                if !self.is_trivial[producer] {
                    neighbours[producer].push(position);
                }
            }
        }
        let mut is_grouped = vec![false; self.ops.len()];
        let mut groups = Vec::new();
        for root in (0..self.ops.len()).filter(|&position| is_root(position)) {
            let (mut pending, mut group) = (vec![root], std::collections::BTreeSet::new());
            while let Some(position) = pending.pop().filter(|_| !is_grouped[root]) {
                if group.insert(position) {
                    pending.extend(&neighbours[position]);
                }
            }
            group.iter().for_each(|&position| is_grouped[position] = true);
            groups.extend((!group.is_empty()).then(|| Vec::from_iter(group)));
        }
        groups
    }

    /// `name` gives a new global its name.
    fn move_group(
        &self,
        ir: &mut Ir,
        group: &[usize],
        point: InsertPoint,
        name: &mut dyn FnMut(&mut Ir, Op) -> String,
    ) {
        let ops: Vec<Op> = group.iter().map(|&position| self.ops[position]).collect();
        let mut globals: HashMap<Value, String> = HashMap::default();
        let results = |ir: &Ir, op: Op| -> Vec<Value> {
            ir.results(op).iter().copied().filter(|value| self.hoisted.contains(value)).collect()
        };
        for &op in &ops {
            for value in results(ir, op) {
                let (ty, location) = (ir.ty(value).clone(), ir.location(op).clone());
                let global = util::global(&mut Builder::new(ir, point, location), "__hoisted", ty, None);
                globals.insert(value, name(ir, global));
            }
        }
        let location = ir.location(ops[ops.len() - 1]).clone();
        util::initializer(&mut Builder::new(ir, point, location), |b| {
            let mut mapping = Mapping::default();
            for &op in &ops {
                b.clone_op(op, &mut mapping);
                results(b, op)
                    .into_iter()
                    .for_each(|value| _ = util::store_global(b, &globals[&value], mapping.get(value)));
            }
        });
        for &op in &ops {
            for value in results(ir, op) {
                let ty = ir.ty(value).clone();
                let load = util::load_global(&mut Builder::before(ir, op), &globals[&value], ty);
                ir.replace_uses(value, load);
            }
        }
    }
}
