//! Works out each kernel's count of workgroups from its hints, in terms that the host can evaluate.

use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{func, function, iree_codegen, iree_tensor_ext as ext};
use tilery_ir::{Builder, DYNAMIC, Error, Ir, Mapping, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static RESOLVE_WORKGROUP_COUNT_HINTS: Pass = Pass::new(
    "iree-codegen-resolve-workgroup-count-hints",
    "Computes each kernel's workgroup count from its workload, as the greatest that its hints ask for",
    |ir, root, _| {
        let (kernels, mut resolved) = (kernel::exported_functions(ir, root), Vec::new());
        for &(export, function) in &kernels {
            let hints = hints_in(ir, function, &[]);
            let holder = iree_codegen::dispatch_config_of(ir, function).into_iter().chain([export]);
            for count in holder.flat_map(|op| ir.find_all(op, &ext::WORKGROUP_COUNT_FROM_SLICE)).collect::<Vec<_>>() {
                resolve(ir, count, &hints)?;
            }
            resolved.extend(hints.into_iter().map(|hint| hint.op));
        }
        for hint in resolved {
            if ir.is_live(hint) {
                ir.erase(hint);
            }
        }
        for (_, function) in kernels {
            for marker in ir.find_all(function, &ext::WORKLOAD_ORDINAL) {
                ir.replace_op(marker, &[ir.operand(marker, 0)]);
            }
            remove_dead_ops(ir, function);
        }
        Ok(())
    },
);

struct Hint {
    op: Op,
    /// The calls that lead to it from the kernel.
    calls: Vec<Op>,
}

/// Whether the kernel asks for a count itself.
pub(crate) fn is_hinted(ir: &Ir, function: Op) -> bool {
    !hints_in(ir, function, &[]).is_empty()
}

fn hints_in(ir: &Ir, function: Op, calls: &[Op]) -> Vec<Hint> {
    let own = ir.find_all(function, &iree_codegen::WORKGROUP_COUNT_HINT);
    let mut hints: Vec<Hint> = own.into_iter().map(|op| Hint { op, calls: calls.to_vec() }).collect();
    for call in ir.find_all(function, &func::CALL).into_iter().filter(|call| !calls.contains(call)) {
        let callee =
            ir.enclosing_symbol_table(call).and_then(|table| ir.find_symbol(table, function::callee(ir, call)));
        hints.extend(callee.into_iter().flat_map(|callee| hints_in(ir, callee, &[calls, &[call]].concat())));
    }
    hints
}

fn resolve(ir: &mut Ir, count: Op, hints: &[Hint]) -> Result<()> {
    let (workload, b) = (ir.operands(count).to_vec(), &mut Builder::before(ir, count));
    let mut greatest: Option<Vec<Value>> = None;
    for hint in hints {
        let (entries, mut dynamic) =
            (b.array_attr(hint.op, "static_sizes").to_vec(), b.operands(hint.op).to_vec().into_iter());
        let mut slice = Slice { workload: &workload, hint: hint.op, copies: Mapping::default() };
        let along = |axis: usize| match entries.get(axis) {
            Some(&DYNAMIC) => slice.copy(b, dynamic.next().expect("a value for each"), &hint.calls),
            Some(..0) => Err(b.error(hint.op, "a count of workgroups cannot be negative")),
            size => Ok(b.index(size.copied().unwrap_or(1))),
        };
        let counts: Vec<Value> = (0..3).map(along).collect::<Result<_>>()?;
        greatest = Some(match greatest {
            Some(known) => known.into_iter().zip(counts).map(|(old, new)| b.binary(&arith::MAXSI, old, new)).collect(),
            None => counts,
        });
    }
    let counts = greatest.unwrap_or_else(|| (0..3).map(|_| b.index(1)).collect());
    ir.replace_op(count, &counts);
    Ok(())
}

/// Copies what a hint's sizes are computed from.
struct Slice<'a> {
    workload: &'a [Value],
    hint: Op,
    copies: Mapping,
}

impl Slice<'_> {
    fn copy(&mut self, b: &mut Builder, value: Value, calls: &[Op]) -> Result<Value> {
        if self.copies.contains(value) {
            return Ok(self.copies.get(value));
        }
        let marked = b.produced_by(value, &ext::WORKLOAD_ORDINAL).and_then(|marker| b.int_attr(marker, "ordinal"));
        let outer = marked.and_then(|ordinal| self.workload.get(ordinal as usize).copied());
        let is_parameter = b.producer(value).is_none()
            && b.defining_block(value)
                .and_then(|block| b.block_owner(block))
                .is_some_and(|op| b.is(op, &func::FUNC) && b.args(b.body(op)).contains(&value));
        let copy = match (outer, b.producer(value), calls) {
            (Some(outer), ..) => outer,
            (_, None, [earlier @ .., call]) if is_parameter => {
                self.copy(b, b.operand(*call, b.position(value)), earlier)?
            }
            (_, Some(op), _) if b.def(op).dialect() == "arith" => {
                for operand in b.operands(op).to_vec() {
                    self.copy(b, operand, calls)?;
                }
                b.clone_op(op, &mut self.copies);
                self.copies.get(value)
            }
            _ => {
                let message = "the number of workgroups depends on a value that is not in the workload";
                return Err(
                    Error::at(b.location(self.hint), message).help("pass the size as part of the dispatch's workload")
                );
            }
        };
        self.copies.insert(value, copy);
        Ok(copy)
    }
}
