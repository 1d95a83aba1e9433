//! What a GPU's kernel is made from: its own LLVM IR and its microkernels, or the user's files alone.

use crate::external;
use crate::serialize::Kernel;
use crate::toolchain::{Library, Program};
use crate::translate::Launch;
use tilery_dialects::iree_gpu::Gpu;
use tilery_ir::{Ir, Op, Result};

/// The kernel with the objects that it lists. `symbol` is its name if it is generated.
pub fn program(ir: &Ir, kernel: &Kernel, symbol: &str) -> Result<Program> {
    let export = kernel.export;
    let objects = match external::objects_of(ir, export) {
        Some(list) => list.as_array().unwrap_or_default().to_vec(),
        None => crate::ukernels::listed_objects(ir, export),
    };
    let read = |object| {
        let bytes = external::bytes_of_object(ir, export, object)?.into();
        Ok(Library { name: external::name_of_object(object).into(), bytes, prefix: "" })
    };
    let mut libraries = objects.iter().map(read).collect::<Result<Vec<_>>>()?;
    let (source, symbol) = match (kernel.text.is_empty(), libraries.is_empty()) {
        (false, _) => (kernel.text.as_bytes().into(), symbol.into()),
        (true, false) => (libraries.remove(0).bytes, external::symbol_of(ir, export)),
        (true, true) => {
            return Err(ir.error(export, "this kernel lists no object").help("list the file that defines it"));
        }
    };
    Ok(Program { kernel: source, symbol, libraries })
}

pub fn require_workgroup_size(ir: &Ir, kernel: &Kernel) -> Result<()> {
    if kernel.text.is_empty() && ir.attr(kernel.export, "workgroup_size").is_none() {
        let error = ir.error(kernel.export, "an external kernel for a GPU must state its workgroup_size");
        return Err(error.help("add `attributes {workgroup_size = [64 : index, 1 : index, 1 : index]}`"));
    }
    Ok(())
}

/// Holds what the code of an external kernel says of itself to its export.
pub fn check_ready_kernel(ir: &Ir, export: Op, gpu: &Gpu, argument_bytes: u64, most_threads: u64) -> Result<()> {
    let (names, symbol) = (external::objects_of(ir, export).map(external::describe), external::symbol_of(ir, export));
    let refuse = |what: String| ir.error(export, format!("{} {what}", names.unwrap_or_default()));
    let count = |name| ir.int_attr(export, name).unwrap_or_default() as u64;
    let (given, threads) =
        (8 * count("bindings") + 4 * count("constants"), Launch::of(ir, export, gpu)?.threads() as u64);
    if argument_bytes != given {
        let error = refuse(format!("takes {argument_bytes} bytes of arguments in '{symbol}', but is given {given}"));
        Err(error.help("a kernel takes a pointer for each binding, and then 32 bits for each constant"))
    } else if threads > most_threads {
        Err(refuse(format!("allows '{symbol}' {most_threads} threads, but its workgroup_size is {threads}")))
    } else {
        Ok(())
    }
}
