//! The dynamic sizes of an export's inputs, which its benchmark functions take as arguments.

use tilery_dialects::{cf, hal};
use tilery_ir::{Attr, DYNAMIC, HashSet, Ir, Op, Traits, Type, Value};

/// Each size with its name, in the order of the arguments.
#[derive(Default)]
pub(super) struct OpenSizes(pub Vec<(String, Value)>);

impl OpenSizes {
    /// Appends an argument to `function` for each size, and has its code use that instead of asking a view.
    pub fn make_arguments(ir: &mut Ir, function: Op) -> Self {
        let mut sizes = Self::default();
        for input in ir.args(ir.body(function)).to_vec() {
            let mut queries: Vec<Op> =
                ir.users(input).into_iter().filter(|&op| ir.is(op, &hal::BUFFER_VIEW_DIM)).collect();
            queries.sort_by_key(|&query| ir.int_attr(query, "index"));
            for query in queries {
                let size = sizes.along(ir, function, input, ir.int_attr(query, "index").unwrap_or(0) as usize);
                ir.replace_op(query, &[size]);
            }
        }
        sizes
    }

    /// Those of an input that is still a tensor.
    pub fn of_tensor(&mut self, ir: &mut Ir, function: Op, input: Value) -> Vec<Value> {
        let ty = ir.ty(input).clone();
        let axes = (0..ty.rank()).filter(|&axis| ty.shape()[axis] == DYNAMIC);
        axes.map(|axis| self.along(ir, function, input, axis)).collect()
    }

    /// Sizes of one name are one argument.
    fn along(&mut self, ir: &mut Ir, function: Op, input: Value, axis: usize) -> Value {
        let (position, reflection) = (ir.position(input), ir.attr(function, "iree.reflection").and_then(Attr::as_dict));
        let fact = |key: &str| reflection?.str(&format!("tilery.input.{position}.{key}"));
        let name = match (fact("dims").and_then(|names| names.split(',').nth(axis)), fact("name")) {
            (Some(name), _) if !name.is_empty() => name.to_string(),
            (_, Some(input)) => format!("{input}.{axis}"),
            _ => format!("input{position}.{axis}"),
        };
        if let Some(&(_, size)) = self.0.iter().find(|(known, _)| *known == name) {
            return size;
        }
        let size = ir.add_arg(ir.body(function), Type::Index);
        self.0.push((name, size));
        size
    }

    /// The ops before `dispatch` that work out its sizes from these, and the assertions about them, on which its
    /// kernel may rely.
    /// `None` if any of them needs more than these sizes, or if a branch comes first.
    pub fn prelude(&self, ir: &Ir, dispatch: Op) -> Option<Vec<Op>> {
        let block =
            ir.block_of(dispatch).filter(|&block| self.0.iter().any(|(_, size)| ir.args(block).contains(size)))?;
        let before: Vec<Op> = ir.iter_ops(block).take_while(|&op| op != dispatch).collect();
        let mut sized: HashSet<Value> = self.0.iter().map(|&(_, size)| size).collect();
        for &op in before.iter().filter(|&&op| ir.def(op).dialect() == "arith") {
            if ir.operands(op).iter().any(|operand| sized.contains(operand)) {
                sized.extend(ir.results(op));
            }
        }
        let mut needed: HashSet<Value> =
            ir.operands(dispatch).iter().copied().filter(|&value| ir.ty(value).is_index()).collect();
        let mut prelude = Vec::new();
        for op in before.into_iter().rev() {
            let is_needed = ir.results(op).iter().any(|result| needed.contains(result));
            // A callee may hold assertions too.
            if ir.has(op, Traits::CALL) || is_needed && ir.def(op).dialect() != "arith" {
                return None;
            } else if is_needed || ir.is(op, &cf::ASSERT) && sized.contains(&ir.operand(op, 0)) {
                needed.extend(ir.operands(op));
                prelude.push(op);
            }
        }
        prelude.reverse();
        Some(prelude)
    }
}
