//! Whether initializers run in an order in which they can.

use crate::{util, vm};
use tilery_ir::{Attr, HashSet, Ir, Op, Result, SymbolTable, Traits};

/// Refuses an initializer that reads an immutable global which only a later initializer stores: it would read nothing.
pub fn check_initialization_order(ir: &Ir, module: Op) -> Result<()> {
    let symbols = SymbolTable::new(ir, module);
    let is_initializer = |&op: &Op| ir.is(op, &util::INITIALIZER) || ir.is(op, &vm::INITIALIZER);
    let (mut stored, mut entered, mut early_loads) = (HashSet::default(), HashSet::default(), Vec::new());
    for initializer in ir.iter_ops(ir.body(module)).filter(is_initializer) {
        let (mut functions, mut loads) = (vec![initializer], Vec::new());
        while let Some(function) = functions.pop() {
            for op in ir.descendants(function) {
                let named = |name| ir.attr(op, name).and_then(|symbol: &Attr| symbols.resolve(ir, symbol));
                functions.extend(named("callee").filter(|&to| ir.has(to, Traits::FUNCTION) && entered.insert(to)));
                let Some(global) = named("global") else { continue };
                if ir.results(op).is_empty() {
                    stored.insert(global);
                } else if ir.name(op).contains(".load") {
                    loads.push((op, global));
                }
            }
        }
        early_loads.extend(loads.into_iter().filter(|(_, global)| !stored.contains(global)));
    }
    let waits = |global| !util::is_mutable(ir, global) && ir.attr(global, "initial_value").is_none();
    let Some(&(load, global)) = early_loads.iter().find(|&&(_, global)| stored.contains(&global) && waits(global))
    else {
        return Ok(());
    };
    let name = ir.symbol_name(global).unwrap_or_default();
    Err(ir
        .error(load, format!("reads @{name} before the initializer that stores it has run"))
        .help("initializers run in the order of the text; move the one that stores it above this one"))
}
