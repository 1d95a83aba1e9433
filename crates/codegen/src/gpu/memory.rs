//! Where a kernel's allocations lie, and how much of each kind of memory it may have.

use super::Pipeline;
use super::launch::tells_threads_apart;
use crate::{kernel, memory};
use tilery_dialects::memref::{self, views};
use tilery_dialects::target::Target;
use tilery_dialects::{func, gpu};
use tilery_ir::{Builder, Ir, Op, Result, Type, Value};
use tilery_passes::Pass;

pub static PLACE_MEMORY: Pass = Pass::new(
    "tilery-gpu-place-memory",
    "Puts a kernel's temporaries in workgroup memory if its threads share them, else on the stack, and checks their size",
    |ir, root, _| kernel::for_each_function(ir, root, place),
);

/// A little less than a thread's stack can be on the GPUs that we know.
const MOST_PRIVATE_BYTES: i64 = 120 << 10;
const ALIGNMENT: i64 = 16;

/// What the allocations come to, as far as their sizes are fixed.
pub(super) fn bytes_of(ir: &Ir, allocations: &[Op]) -> i64 {
    let bytes =
        |ty: &Type| ty.element_count().unwrap_or(0).saturating_mul(ty.element().storage_bytes().unwrap_or(8) as i64);
    let padded = |&op: &Op| bytes(ir.ty(ir.result(op))).saturating_add(ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    allocations.iter().map(padded).fold(0, i64::saturating_add)
}

fn place(ir: &mut Ir, function: Op) -> Result<()> {
    let Some(gpu) = Target::of(ir, function).gpu else { return Ok(()) };
    let is_shared = !Pipeline::BaseLowering.is_named_by(ir, function) && tells_threads_apart(ir, function);
    for op in ir.find_all(function, &memref::ALLOC) {
        let memory = ir.result(op);
        if gpu::is_workgroup_memory(ir.ty(memory)) {
            continue;
        } else if is_shared {
            share(ir, memory);
            continue;
        }
        let (ty, attrs, sizes) = (ir.ty(memory).clone(), ir.attrs(op).clone(), ir.operands(op).to_vec());
        let private = Builder::before(ir, op).op(&memref::ALLOCA).operands(&sizes).attrs(attrs).value(ty);
        ir.replace_op(op, &[private]);
    }
    if is_shared && !ir.find_all(function, &func::CALL).is_empty() {
        memory::redeclare_callees(ir, function);
    }
    let kinds = [
        (&memref::ALLOC, "workgroup memory", gpu.max_workgroup_memory_bytes()),
        (&memref::ALLOCA, "each thread's stack", MOST_PRIVATE_BYTES),
    ];
    for (def, kind, most) in kinds {
        let bytes = bytes_of(ir, &ir.find_all(function, def));
        if bytes > most {
            let message = format!("this kernel needs {bytes} bytes of {kind}, but {} has {most}", gpu.arch());
            return Err(ir
                .error(function, message)
                .help("use smaller tiles, or give its temporaries dispatches of their own"));
        }
    }
    Ok(())
}

fn share(ir: &mut Ir, memory: Value) {
    let ty = ir.ty(memory);
    ir.set_type(memory, gpu::workgroup_memref(ty.shape(), ty.element().clone()));
    for user in ir.users(memory) {
        if ir.is(user, &views::CAST) {
            share(ir, ir.result(user));
        }
    }
}
