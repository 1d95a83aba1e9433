//! Symbols: ops with a `sym_name` directly inside a symbol table.

use crate::{Attr, HashMap, Ir, Op, Parametric, Traits};

impl Ir {
    pub fn symbol_name(&self, op: Op) -> Option<&str> {
        self.str_attr(op, "sym_name")
    }

    pub fn is_private(&self, op: Op) -> bool {
        self.str_attr(op, "sym_visibility") == Some("private")
    }

    /// Searches the table's ops. For many look-ups, build a [`SymbolTable`].
    pub fn find_symbol(&self, table: Op, name: &str) -> Option<Op> {
        self.child_blocks(table).flat_map(|block| self.iter_ops(block)).find(|&op| self.symbol_name(op) == Some(name))
    }

    pub fn enclosing_symbol_table(&self, op: Op) -> Option<Op> {
        self.ancestors(op).find(|&ancestor| self.has(ancestor, Traits::SYMBOL_TABLE))
    }

    /// The symbol references in the op's own attributes.
    pub fn symbol_references(&self, op: Op) -> Vec<&[String]> {
        fn visit<'a>(attr: &'a Attr, found: &mut Vec<&'a [String]>) {
            match attr {
                Attr::Symbol(path) => found.push(path),
                Attr::Array(items) => items.iter().for_each(|item| visit(item, found)),
                Attr::Dict(entries) => entries.iter().for_each(|(_, item)| visit(item, found)),
                Attr::Dialect(instance) => {
                    if let Parametric::Registered { params, .. } = &**instance {
                        params.iter().for_each(|(_, item)| visit(item, found));
                    }
                }
                _ => {}
            }
        }
        let mut found = Vec::new();
        self.attrs(op).iter().for_each(|(_, attr)| visit(attr, &mut found));
        found
    }
}

/// A snapshot of one table's symbols, by name.
#[derive(Default)]
pub struct SymbolTable {
    symbols: HashMap<String, Op>,
    /// The last suffix that was tried for each stem, so that many equal stems stay linear.
    suffixes: HashMap<String, usize>,
}

impl SymbolTable {
    pub fn new(ir: &Ir, table: Op) -> Self {
        let mut symbols = HashMap::default();
        for op in ir.child_blocks(table).flat_map(|block| ir.iter_ops(block)) {
            if let Some(name) = ir.symbol_name(op) {
                symbols.entry(name.to_string()).or_insert(op);
            }
        }
        Self { symbols, suffixes: HashMap::default() }
    }

    pub fn get(&self, name: &str) -> Option<Op> {
        self.symbols.get(name).copied()
    }

    /// Follows a reference such as `@a::@b`.
    pub fn resolve(&self, ir: &Ir, reference: &Attr) -> Option<Op> {
        let (first, rest) = reference.as_symbol_path()?.split_first()?;
        rest.iter().try_fold(self.get(first)?, |table, name| ir.find_symbol(table, name))
    }

    /// Names `op` after `stem`, with a suffix if that is taken, and returns the name.
    pub fn insert(&mut self, ir: &mut Ir, op: Op, stem: &str) -> String {
        let mut name = stem.to_string();
        while self.symbols.contains_key(&name) {
            let suffix = self.suffixes.entry(stem.to_string()).or_default();
            name = format!("{stem}_{suffix}");
            *suffix += 1;
        }
        ir.set_attr(op, "sym_name", name.as_str());
        self.symbols.insert(name.clone(), op);
        name
    }
}
