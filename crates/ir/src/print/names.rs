//! Chooses the printed names of values and blocks.

use crate::{Attr, Block, HashMap, Ir, Op, Traits, Type, Value};

#[derive(Default)]
pub(super) struct Names {
    pub values: HashMap<Value, String>,
    pub blocks: HashMap<Block, usize>,
    /// MLIR lets no name in a region of the generic form hide an outer one.
    pub is_generic: bool,
}

/// Numbering starts again in each isolated op.
#[derive(Default)]
struct Counters {
    results: usize,
    arguments: usize,
    stems: HashMap<String, usize>,
}

impl Names {
    /// An inner op gets the names that it has in its function, so that the outer values that it uses have some.
    pub fn assign(&mut self, ir: &Ir, op: Op) {
        let stands_alone = |&outer: &Op| ir.has(outer, Traits::ISOLATED) && ir.operands(outer).is_empty();
        let root = std::iter::once(op).chain(ir.ancestors(op)).find(stands_alone).or(ir.ancestors(op).last());
        self.assign_op(ir, root.unwrap_or(op), &mut Counters::default());
    }

    fn assign_op(&mut self, ir: &Ir, op: Op, counters: &mut Counters) {
        match (ir.results(op), constant_stem(ir, op)) {
            ([], _) => {}
            ([only], Some(stem)) => {
                let repeats = counters.stems.entry(stem.clone()).or_default();
                self.values.insert(*only, if *repeats == 0 { stem } else { format!("{stem}_{repeats}") });
                *repeats += 1;
            }
            (results, _) => {
                for (index, &result) in results.iter().enumerate() {
                    let suffix = if results.len() > 1 { format!("#{index}") } else { String::new() };
                    self.values.insert(result, format!("{}{suffix}", counters.results));
                }
                counters.results += 1;
            }
        }
        let mut fresh = Counters::default();
        let would_hide = self.is_generic && counters.results + counters.arguments + counters.stems.len() > 0;
        let counters = if ir.has(op, Traits::ISOLATED) && !would_hide { &mut fresh } else { counters };
        for &region in ir.regions(op) {
            for (number, &block) in ir.blocks(region).iter().enumerate() {
                self.blocks.insert(block, number);
                for &arg in ir.args(block) {
                    self.values.insert(arg, format!("arg{}", counters.arguments));
                    counters.arguments += 1;
                }
                ir.iter_ops(block).for_each(|inner| self.assign_op(ir, inner, counters));
            }
        }
    }
}

fn constant_stem(ir: &Ir, op: Op) -> Option<String> {
    Some(match ir.attr(op, "value").filter(|_| ir.has(op, Traits::CONSTANT))? {
        Attr::Int(value, Type::Index) => format!("c{value}"),
        Attr::Int(value, Type::Int(1, _)) => (*value != 0).to_string(),
        Attr::Int(value, ty) => format!("c{value}_{ty}"),
        _ => "cst".to_string(),
    })
}
