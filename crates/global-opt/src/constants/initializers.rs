//! Runs initializers at compile time, and replaces them by initial values.

use super::evaluate::{Tensor, evaluate_initializer};
use rayon::prelude::*;
use tilery_dialects::util;
use tilery_ir::{Attr, HashMap, HashSet, Ir, Op, Result, SymbolTable, Traits};
use tilery_passes::{Options, Pass};

pub static EVALUATE: Pass = Pass::new(
    "tilery-evaluate-globals",
    "Runs initializers at compile time and gives their globals initial values",
    run,
);

/// The globals that some initializers use.
#[derive(Default)]
struct Accesses {
    loads: HashSet<Op>,
    stores: HashSet<Op>,
    /// A callee may use any global, but can store only to mutable ones.
    calls: bool,
}

impl Accesses {
    fn of(ir: &Ir, symbols: &SymbolTable, initializer: Op) -> Self {
        let ops = ir.descendants(initializer);
        let globals = |def| {
            let accesses = ops.iter().filter(|&&op| ir.is(op, def));
            accesses.filter_map(|&op| symbols.get(util::global_name(ir, op))).collect()
        };
        let calls = ops.iter().any(|&op| ir.has(op, Traits::CALL));
        Self { loads: globals(&util::GLOBAL_LOAD), stores: globals(&util::GLOBAL_STORE), calls }
    }

    fn must_follow(&self, ir: &Ir, earlier: &Self) -> bool {
        let mut used = self.loads.iter().chain(&self.stores);
        used.any(|global| earlier.stores.contains(global) || (earlier.calls && util::is_mutable(ir, *global)))
            || !self.stores.is_disjoint(&earlier.loads)
    }

    fn add(&mut self, other: &Self) {
        self.loads.extend(&other.loads);
        self.stores.extend(&other.stores);
        self.calls |= other.calls;
    }
}

fn run(ir: &mut Ir, root: Op, _: &Options) -> Result<()> {
    if !ir.has(root, Traits::SYMBOL_TABLE) {
        return Err(ir.error(root, "initializers belong to a module, so this pass must run on one"));
    }
    let symbols = SymbolTable::new(ir, root);
    let initializers = ir.iter_ops(ir.body(root)).filter(|&op| ir.is(op, &util::INITIALIZER));
    let initializers: Vec<(Op, Accesses)> = initializers.map(|op| (op, Accesses::of(ir, &symbols, op))).collect();
    let (mut rest, mut at_load, mut sources) = (&initializers[..], Accesses::default(), HashSet::default());
    while !rest.is_empty() {
        let batch;
        (batch, rest) = rest.split_at(count_independent(ir, rest));
        let evaluate = |(initializer, accesses): &(Op, Accesses)| {
            let is_possible = !accesses.calls && !accesses.must_follow(ir, &at_load);
            is_possible.then(|| stored_values(ir, &symbols, *initializer))?
        };
        let outcomes: Vec<Option<Vec<(Op, Attr)>>> = batch.par_iter().with_max_len(1).map(evaluate).collect();
        for ((initializer, accesses), outcome) in batch.iter().zip(outcomes) {
            let Some(values) = outcome else {
                at_load.add(accesses);
                continue;
            };
            values.into_iter().for_each(|(global, value)| ir.set_attr(global, "initial_value", value));
            sources.extend(&accesses.loads);
            ir.erase(*initializer);
        }
    }
    erase_unused(ir, root, &symbols, sources);
    Ok(())
}

/// How many of the first initializers may run at the same time.
fn count_independent(ir: &Ir, initializers: &[(Op, Accesses)]) -> usize {
    let mut earlier = Accesses::default();
    let is_independent = |(_, accesses): &&(Op, Accesses)| {
        let is_independent = !accesses.must_follow(ir, &earlier);
        earlier.add(accesses);
        is_independent
    };
    initializers.iter().take_while(is_independent).count()
}

/// `None` if the initializer has to run at load, where whatever stopped it here is either possible or reported.
fn stored_values(ir: &Ir, symbols: &SymbolTable, initializer: Op) -> Option<Vec<(Op, Attr)>> {
    ir.find_all(initializer, &util::OPTIMIZATION_BARRIER).is_empty().then_some(())?;
    let stored: HashMap<Op, Tensor> = evaluate_initializer(ir, symbols, initializer).ok()?;
    let as_attr = |global: Op, value: &Tensor| match util::global_type(ir, global) {
        ty if ty.is_scalar() => Some(Attr::from_bits(value.bits(0), ty)),
        ty => value.to_dense().ok().filter(|dense| dense.ty() == ty).map(Attr::from),
    };
    stored.iter().map(|(&global, value)| Some((global, as_attr(global, value)?))).collect()
}

fn erase_unused(ir: &mut Ir, root: Op, symbols: &SymbolTable, mut globals: HashSet<Op>) {
    for op in ir.descendants(root) {
        for used in ir.symbol_references(op).into_iter().filter_map(|path| symbols.get(path.first()?)) {
            globals.remove(&used);
        }
    }
    for op in ir.ops(ir.body(root)) {
        if globals.contains(&op) && ir.is_private(op) {
            ir.erase(op);
        }
    }
}
