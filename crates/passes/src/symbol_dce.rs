//! Removes private symbols that nothing live refers to.

use crate::Pass;
use tilery_ir::{HashSet, Ir, Op, SymbolTable, builtin};

pub static SYMBOL_DCE: Pass = Pass::new("symbol-dce", "Removes unused private functions and globals", |ir, root, _| {
    remove_dead_symbols(ir, root);
    Ok(())
});

/// Works on the members of `table`, and of the modules among them.
pub fn remove_dead_symbols(ir: &mut Ir, table: Op) {
    remove_dead_symbols_except(ir, table, &[]);
}

/// As [`remove_dead_symbols`], where something outside refers to the symbols `kept`.
pub fn remove_dead_symbols_except(ir: &mut Ir, table: Op, kept: &[&str]) {
    let members: Vec<Op> = ir.child_blocks(table).flat_map(|block| ir.iter_ops(block)).collect();
    for &member in &members {
        if ir.is(member, &builtin::MODULE) {
            remove_dead_symbols(ir, member);
        }
    }
    let symbols = SymbolTable::new(ir, table);
    let named_by = |op: Op| ir.symbol_references(op).into_iter().filter_map(|path| symbols.get(path.first()?));
    let is_root = |&op: &Op| {
        ir.symbol_name(op).is_none_or(|name| kept.contains(&name)) || !ir.is_private(op) || !ir.is_unused(op)
    };
    let mut pending: Vec<Op> = members.iter().copied().filter(is_root).chain(named_by(table)).collect();
    let mut live = HashSet::default();
    while let Some(member) = pending.pop() {
        if live.insert(member) {
            pending.extend(std::iter::once(member).chain(ir.descendants(member)).flat_map(named_by));
        }
    }
    members.into_iter().filter(|member| !live.contains(member)).for_each(|member| ir.erase(member));
}
