//! Moves each kernel's count of workgroups to its export, where the host evaluates it.

use crate::kernel;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{iree_codegen, iree_tensor_ext as ext};
use tilery_ir::{Builder, DYNAMIC, Ir, Mapping, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static RESOLVE_WORKGROUP_COUNT_HINTS: Pass = Pass::new(
    "iree-codegen-resolve-workgroup-count-hints",
    "Computes each export's workgroup count from its workload, as the kernel's hint does",
    |ir, root, _| {
        kernel::exported_functions(ir, root)
            .into_iter()
            .try_for_each(|(export, function)| resolve(ir, export, function))
    },
);

fn resolve(ir: &mut Ir, export: Op, function: Op) -> Result<()> {
    let hints = ir.find_all(function, &iree_codegen::WORKGROUP_COUNT_HINT);
    if let Some(&second) = hints.get(1) {
        return Err(ir.error(second, "is the kernel's second hint").help("keep the one with the larger counts"));
    }
    let entries = hints.first().map_or(Vec::new(), |&hint| ir.array_attr(hint, "static_sizes").to_vec());
    for count in ir.find_all(export, &ext::WORKGROUP_COUNT_FROM_SLICE) {
        let (workload, mut copies) = (ir.operands(count).to_vec(), Mapping::default());
        let mut dynamic = hints.first().map_or(Vec::new(), |&hint| ir.operands(hint).to_vec()).into_iter();
        let mut b = Builder::before(ir, count);
        let along = |axis: usize| match entries.get(axis) {
            Some(&DYNAMIC) => {
                copy_computation(&mut b, dynamic.next().expect("a value for each"), &workload, &mut copies)
            }
            size => Ok(b.index(size.copied().unwrap_or(1))),
        };
        let counts: Vec<Value> = (0..3).map(along).collect::<Result<_>>()?;
        ir.replace_op(count, &counts);
    }
    hints.into_iter().for_each(|hint| ir.erase(hint));
    for marker in ir.find_all(function, &ext::WORKLOAD_ORDINAL) {
        ir.replace_op(marker, &[ir.operand(marker, 0)]);
    }
    remove_dead_ops(ir, function);
    Ok(())
}

fn copy_computation(b: &mut Builder, value: Value, workload: &[Value], copies: &mut Mapping) -> Result<Value> {
    if copies.contains(value) {
        return Ok(copies.get(value));
    }
    let marked = b.produced_by(value, &ext::WORKLOAD_ORDINAL).and_then(|marker| b.int_attr(marker, "ordinal"));
    if let Some(&outer) = marked.and_then(|ordinal| workload.get(ordinal as usize)) {
        copies.insert(value, outer);
        return Ok(outer);
    }
    let Some(op) = b.producer(value).filter(|&op| b.def(op).dialect() == "arith") else {
        let error =
            tilery_ir::Error::at(&b.loc, "the number of workgroups depends on a value that is not in the workload");
        return Err(error.help("pass the size as part of the dispatch's workload"));
    };
    for operand in b.operands(op).to_vec() {
        copy_computation(b, operand, workload, copies)?;
    }
    b.clone_op(op, copies);
    Ok(copies.get(value))
}
