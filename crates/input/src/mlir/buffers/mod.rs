//! Raises a program on memrefs to one on tensors, so that later phases plan its memory as they do any other.
//!
//! Each *root*, a buffer that is not a view or a choice of others, becomes a tensor that is replaced at each write.
//! A buffer that passes through a loop, a branch or a call is a choice among earlier ones where that can be said
//! ([`merges`]). Otherwise it becomes a root that starts as a copy ([`borders`]), and [`coherence`] proves that no
//! read can tell.

mod accesses;
mod borders;
mod coherence;
mod contents;
mod globals;
mod merges;
mod overlap;
mod promote;

use tilery_dialects::{bufferization, function, memref, symbolic, tensor};
use tilery_ir::{Builder, Ir, Op, Result, SymbolTable, Traits};
use tilery_passes::{Pass, remove_unreachable_blocks};

pub static RAISE_BUFFERS: Pass = Pass::new(
    "tilery-raise-buffers",
    "Turns memrefs, and reads and writes of them, into tensor values",
    |ir, root, _| raise(ir, root),
);

fn raise(ir: &mut Ir, module: Op) -> Result<()> {
    if !ir.descendants(module).into_iter().any(|op| concerns_buffers(ir, op)) {
        return Ok(());
    }
    ir.descendants(module).into_iter().try_for_each(|op| refuse_nested_buffers(ir, op))?;
    borders::wrap_called_entry_points(ir, module);
    let members = ir.child_blocks(module).flat_map(|block| ir.iter_ops(block));
    let functions: Vec<Op> = members.filter(|&op| ir.has(op, Traits::FUNCTION)).collect();
    let defined: Vec<Op> = functions.iter().copied().filter(|&op| function::has_body(ir, op)).collect();
    for &function in &defined {
        simplify(ir, function);
        globals::gather_at_entry(ir, function);
        merges::resolve(ir, function);
    }
    let symbols = SymbolTable::new(ir, module);
    let summaries = coherence::prove(ir, &symbols, &defined)?;
    functions.iter().for_each(|&function| borders::pass_tensors(ir, &symbols, &summaries, function));
    for &function in &defined {
        globals::load_and_store(ir, &symbols, function);
        promote::to_values(ir, function)?;
    }
    globals::import(ir, module);
    Ok(())
}

fn concerns_buffers(ir: &Ir, op: Op) -> bool {
    let mut args = ir.child_blocks(op).flat_map(|block| ir.args(block));
    matches!(ir.def(op).dialect(), "memref" | "bufferization") || args.any(|&arg| ir.ty(arg).is_memref())
}

/// Which buffer such an element names depends on memory, so the roots under it cannot be known.
fn refuse_nested_buffers(ir: &Ir, op: Op) -> Result<()> {
    let values = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
    let nested = values.map(|&value| ir.ty(value)).find(|ty| ty.element().is_memref());
    let refusal =
        |ty| ir.error(op, format!("the type {ty} cannot be compiled")).help("keep numbers in a buffer, not buffers");
    nested.map(refusal).map_or(Ok(()), Err)
}

/// Removes the ops that say nothing about values, or that others can spell.
fn simplify(ir: &mut Ir, function: Op) {
    remove_unreachable_blocks(ir, function);
    for op in ir.descendants(function) {
        if [&memref::DEALLOC, &memref::PREFETCH, &bufferization::DEALLOC_TENSOR].contains(&ir.def(op)) {
            ir.erase(op);
        } else if ir.def(op).dialect() == "bufferization" {
            respell(&mut Builder::before(ir, op), op);
        }
    }
}

fn respell(b: &mut Builder, op: Op) {
    let Some(&result) = b.results(op).first() else { return };
    let ty = b.ty(result).clone();
    let value = match b.name(op) {
        "bufferization.clone" => {
            let held = bufferization::to_tensor(b, b.operand(op, 0));
            let held = super::checked::cast(b, held, memref::layout::tensor_type(&ty));
            bufferization::to_buffer(b, held, ty)
        }
        "bufferization.alloc_tensor" => b.port(op, "copy").first().copied().unwrap_or_else(|| {
            let sizes = b.port(op, "dynamic_sizes").to_vec();
            b.op(&tensor::EMPTY).operands(&sizes).value(ty)
        }),
        "bufferization.materialize_in_destination" => {
            let sizes = symbolic::dims(b, b.operand(op, 1));
            contents::fitted(b, b.operand(op, 0), &sizes, ty)
        }
        _ => return,
    };
    b.replace_op(op, &[value]);
}
