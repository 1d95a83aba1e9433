//! Floats that no target loads or stores as such are integers in memory.

use super::access::Access;
use super::{declared_callee, redeclare_callees, values_in};
use crate::kernel;
use tilery_dialects::memref::view::viewed;
use tilery_dialects::{arith, function, memref, nvgpu, vector};
use tilery_ir::{Builder, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static CONVERT_UNSUPPORTED_FLOAT_TO_INT_BUFFERS: Pass = Pass::new(
    "iree-codegen-convert-unsupported-float-to-int-buffers",
    "Makes buffers of bf16 and of 8-bit floats hold integers, with a bitcast at each load and store",
    |ir, root, _| kernel::for_each_function(ir, root, convert),
);

/// The integer that holds an element of the buffer, if it needs one.
pub(super) fn holder(buffer: &Type) -> Option<Type> {
    let element = Some(buffer.element()).filter(|element| buffer.is_memref() && element.is_float())?;
    if *element == Type::BF16 { Some(Type::I16) } else { (element.bits() == Some(8)).then_some(Type::I8) }
}

fn convert(ir: &mut Ir, kernel: Op) -> Result<()> {
    let with_holder = |value: Value| Some((value, holder(ir.ty(value))?));
    let buffers: Vec<(Value, Type)> = values_in(ir, kernel).into_iter().filter_map(with_holder).collect();
    // A function with a body states what its buffers hold.
    let is_defined_call = |op: Op| ir.has(op, Traits::CALL) && declared_callee(ir, op).is_none();
    if buffers.is_empty() || buffers.iter().any(|&(buffer, _)| ir.users(buffer).into_iter().any(is_defined_call)) {
        return Ok(());
    }
    let mut accesses = Vec::new();
    for op in ir.descendants(kernel) {
        let Some(integer) = ir.operands(op).iter().find_map(|&operand| holder(ir.ty(operand))) else { continue };
        let is_masked = ir.parent(op).is_some_and(|outer| ir.is(outer, &vector::MASK));
        if let Some(access) = Access::of(ir, op).filter(|_| !is_masked) {
            accesses.push((access, integer));
        } else if !ignores_elements(ir, op) {
            let error = ir.error(op, format!("'{}' needs its buffers to hold floats", ir.name(op)));
            return Err(error.help("lower it to loads and stores first"));
        }
    }
    buffers.into_iter().for_each(|(buffer, integer)| ir.set_type(buffer, ir.ty(buffer).with_element(integer)));
    for (access, integer) in accesses {
        access.convert(&mut Builder::before(ir, access.op), &integer, &arith::BITCAST, &arith::BITCAST);
    }
    let results = function::signature(ir, kernel).results.clone();
    function::set_signature(ir, kernel, ir.types(ir.args(ir.body(kernel))), results);
    redeclare_callees(ir, kernel);
    remove_dead_ops(ir, kernel);
    Ok(())
}

fn ignores_elements(ir: &Ir, op: Op) -> bool {
    [&memref::COPY, &memref::DIM, &memref::RANK, &memref::DEALLOC, &arith::SELECT, &nvgpu::ASYNC_COPY]
        .contains(&ir.def(op))
        || ir.def(op).dialect() == "scf"
        || viewed(ir, op).is_some()
        || declared_callee(ir, op).is_some()
}
