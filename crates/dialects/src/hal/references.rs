//! Follows symbols that were moved or renamed.

use tilery_ir::{Attr, Attrs, HashMap, Ir, Op};

/// From old paths to new ones.
#[derive(Default)]
pub struct Renames(HashMap<Vec<String>, Attr>);

impl Renames {
    pub fn add(&mut self, old: &[&str], new: &[&str]) {
        self.0.insert(old.iter().map(|name| name.to_string()).collect(), Attr::nested_symbol(new));
    }

    /// Rewrites the references in each of `ops`.
    pub fn apply(&self, ir: &mut Ir, ops: impl IntoIterator<Item = Op>) {
        for op in ops {
            if ir.symbol_references(op).iter().any(|&path| self.0.contains_key(path)) {
                for (name, attr) in self.renamed_entries(ir.attrs(op)).iter() {
                    ir.set_attr(op, name.to_string(), attr.clone());
                }
            }
        }
    }

    fn renamed_entries(&self, entries: &Attrs) -> Attrs {
        entries.iter().fold(Attrs::default(), |all, (name, attr)| all.with(name.to_string(), self.renamed(attr)))
    }

    fn renamed(&self, attr: &Attr) -> Attr {
        match attr {
            Attr::Symbol(path) => self.0.get(&path[..]).unwrap_or(attr).clone(),
            Attr::Array(items) => Attr::array(items.iter().map(|item| self.renamed(item))),
            Attr::Dict(entries) => self.renamed_entries(entries).into(),
            _ => attr.clone(),
        }
    }
}

/// The ops within `root` that are not in an executable, whose references start at another table.
pub fn host_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let outside = ir.iter_ops(ir.body(root)).filter(|&op| !ir.is(op, &super::executable::EXECUTABLE));
    outside.flat_map(|op| std::iter::once(op).chain(ir.descendants(op))).collect()
}

pub fn name_of(ir: &Ir, op: Op) -> String {
    ir.symbol_name(op).unwrap_or_default().to_string()
}
