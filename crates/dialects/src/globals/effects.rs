//! Which globals an op may read or write, with all that it holds and calls.
//!
//! A global is a symbol, so an op reaches one only by naming it or by calling code that does. That holds for
//! unregistered ops too.

use super::{is_global, is_load, is_store};
use std::collections::BTreeSet;
use tilery_ir::{HashMap, Ir, Op, SymbolTable, Traits};

#[derive(Clone, Default)]
pub struct Touched {
    pub reads: BTreeSet<Op>,
    pub writes: BTreeSet<Op>,
    /// Code runs that cannot be seen, and it may read and write every global.
    pub unknown: bool,
}

impl Touched {
    pub fn may_read(&self, global: Op) -> bool {
        self.unknown || self.reads.contains(&global)
    }

    pub fn may_write(&self, global: Op) -> bool {
        self.unknown || self.writes.contains(&global)
    }

    /// Returns whether that added anything.
    fn include(&mut self, other: &Self) -> bool {
        let size = |touched: &Self| touched.reads.len() + touched.writes.len() + usize::from(touched.unknown);
        let before = size(self);
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.unknown |= other.unknown;
        size(self) > before
    }
}

pub struct Effects {
    /// The globals and functions that each op names.
    named: HashMap<Op, Vec<Op>>,
    functions: HashMap<Op, Touched>,
}

impl Effects {
    /// Looks at the whole program that `within` is a part of.
    pub fn new(ir: &Ir, within: Op) -> Self {
        let root = ir.ancestors(within).last().unwrap_or(within);
        let (ops, mut tables) = (ir.descendants(root), HashMap::default());
        let named = ops.iter().map(|&op| (op, named_by(ir, op, &mut tables))).filter(|(_, named)| !named.is_empty());
        let mut effects = Self { named: named.collect(), functions: HashMap::default() };

        let (mut callers, mut changed) = (HashMap::<Op, Vec<Op>>::default(), Vec::new());
        for function in ops.into_iter().filter(|&op| ir.has(op, Traits::FUNCTION)) {
            let inside = ir.descendants(function);
            let mut touched = Touched { unknown: inside.is_empty(), ..Touched::default() };
            for op in inside {
                effects.add_own(ir, op, &mut touched);
                effects.named(op).iter().for_each(|&callee| callers.entry(callee).or_default().push(function));
            }
            effects.functions.insert(function, touched);
            changed.push(function);
        }
        while let Some(callee) = changed.pop() {
            let touched = effects.functions[&callee].clone();
            for &caller in callers.get(&callee).into_iter().flatten() {
                if effects.functions.entry(caller).or_default().include(&touched) {
                    changed.push(caller);
                }
            }
        }
        effects
    }

    /// The global of a load or store, or the callee of a call.
    pub fn target(&self, op: Op) -> Option<Op> {
        self.named(op).first().copied()
    }

    /// What a call of `function` may touch.
    pub fn of_function(&self, function: Op) -> &Touched {
        &self.functions[&function]
    }

    pub fn of(&self, ir: &Ir, op: Op) -> Touched {
        let mut touched = Touched::default();
        std::iter::once(op).chain(ir.descendants(op)).for_each(|op| self.add_own(ir, op, &mut touched));
        touched
    }

    fn named(&self, op: Op) -> &[Op] {
        self.named.get(&op).map_or(&[], Vec::as_slice)
    }

    fn add_own(&self, ir: &Ir, op: Op, touched: &mut Touched) {
        if ir.has(op, Traits::PURE) && !is_load(ir, op) {
            return;
        }
        let calls_a_value = ir.operands(op).iter().any(|&operand| ir.ty(operand).as_function().is_some());
        let may_call = ir.has(op, Traits::CALL) || !ir.def(op).registered;
        touched.unknown |= calls_a_value || (may_call && self.named(op).len() < ir.symbol_references(op).len());
        for &symbol in self.named(op) {
            if is_global(ir, symbol) {
                touched.reads.extend((!is_store(ir, op)).then_some(symbol));
                touched.writes.extend((!is_load(ir, op)).then_some(symbol));
            } else if let Some(called) = self.functions.get(&symbol) {
                touched.include(called);
            }
        }
    }
}

fn named_by(ir: &Ir, op: Op, tables: &mut HashMap<Op, SymbolTable>) -> Vec<Op> {
    let mut paths = ir.symbol_references(op);
    if is_load(ir, op) || is_store(ir, op) {
        paths = ir.attr(op, "global").and_then(|name| name.as_symbol_path()).into_iter().collect();
    }
    let resolve = |path: &[String]| {
        let mut member =
            |table, name: &String| tables.entry(table).or_insert_with(|| SymbolTable::new(ir, table)).get(name);
        path.iter().try_fold(ir.enclosing_symbol_table(op)?, &mut member)
    };
    paths.into_iter().filter_map(resolve).filter(|&op| is_global(ir, op) || ir.has(op, Traits::FUNCTION)).collect()
}
