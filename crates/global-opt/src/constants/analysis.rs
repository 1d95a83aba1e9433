//! Finds the values that are the same in every call.

use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::{flow, linalg, scf, tensor, util};
use tilery_ir::{HashSet, Ir, Op, Traits, Value};

/// The values that depend only on constants and immutable globals, through pure ops. It is a snapshot: values
/// made after it are not known to be constant.
pub struct ConstantExprs {
    values: HashSet<Value>,
}

impl ConstantExprs {
    /// Looks at everything within `root`, which is the module or an op in it.
    pub fn new(ir: &Ir, root: Op) -> Self {
        let module = if ir.has(root, Traits::SYMBOL_TABLE) { Some(root) } else { ir.enclosing_symbol_table(root) };
        let globals = module.map(|module| constant_globals(ir, module)).unwrap_or_default();
        let mut exprs = Self { values: HashSet::default() };
        for op in ir.descendants(root) {
            let is_constant = if ir.is(op, &util::GLOBAL_LOAD) {
                globals.contains(util::global_name(ir, op))
            } else {
                exprs.all_constant(ir.operands(op)) && can_run_early(ir, op) && exprs.all_constant(&ir.captures(op))
            };
            // A kernel cannot load the global that a value would be hoisted into.
            if is_constant && !flow::is_in_kernel(ir, op) {
                exprs.values.extend(ir.results(op));
            }
        }
        exprs
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    fn all_constant(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.is_constant(value))
    }
}

/// The immutable globals that have an initial value or an initializer.
fn constant_globals(ir: &Ir, module: Op) -> HashSet<&str> {
    let members = || ir.iter_ops(ir.body(module));
    let initializers = members().filter(|&op| ir.is(op, &util::INITIALIZER));
    let stores = initializers.flat_map(|initializer| ir.find_all(initializer, &util::GLOBAL_STORE));
    let stored: HashSet<&str> = stores.map(|store| util::global_name(ir, store)).collect();
    let immutable = members().filter(|&op| ir.is(op, &util::GLOBAL) && !util::is_mutable(ir, op));
    let name_if_initialized =
        |op: Op| ir.symbol_name(op).filter(|name| ir.attr(op, "initial_value").is_some() || stored.contains(name));
    immutable.filter_map(name_if_initialized).collect()
}

/// Whether the op gives the same results, and does no harm, if it runs when the module is loaded.
fn can_run_early(ir: &Ir, op: Op) -> bool {
    if ir.operands(op).is_empty() && ir.regions(op).is_empty() {
        // Others, such as `linalg.index`, depend on where they are.
        return ir.has(op, Traits::CONSTANT) || ir.is(op, &tensor::EMPTY);
    }
    if linalg::PackedWeights::of(ir, op).is_some() {
        // Its result is not meant to be stored.
        return false;
    }
    if is_steered(ir, op) {
        // The program asks for its kernel.
        return false;
    }
    let is_guarded = || {
        let function = ir.parent(op).filter(|&parent| ir.has(parent, Traits::FUNCTION));
        function.is_none_or(|function| ir.block_of(op) != Some(ir.body(function)))
    };
    // The verifier has checked slices whose operands are all tensors.
    let may_trap = ir.has(op, Traits::MAY_TRAP) && ir.operands(op).iter().any(|&value| !ir.ty(value).is_tensor());
    let reads_outer_loops =
        || !ir.is(op, &linalg::GENERIC) && !ir.find_all(op, &linalg::INDEX_OP).is_empty() && in_generic(ir, op);
    let may_do_harm = !ir.is_pure(op) || ir.is(op, &scf::WHILE) || (may_trap && is_guarded());
    !may_do_harm && !reads_outer_loops()
}

fn in_generic(ir: &Ir, op: Op) -> bool {
    ir.ancestors(op).any(|outer| ir.is(outer, &linalg::GENERIC))
}
