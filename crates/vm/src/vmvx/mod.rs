//! The back end of VMVX: lowered kernels become a module of bytecode of their own, with one export for each.
//!
//! A kernel is first rebuilt as host code would have it, in scalars and branches, and then takes the host's conversion.

mod control;
mod kernel;
mod lanes;
mod memory;

use crate::{constants, convert, discards, ordinals};
use tilery_abi::vmvx::{FORMAT, NAME};
use tilery_dialects::hal::executable::{self, EXECUTABLE, VARIANT};
use tilery_dialects::hal::references::{Renames, host_ops, name_of};
use tilery_dialects::target::Target;
use tilery_ir::{Attr, Builder, Error, InsertPoint, Ir, Module, Op, Result, SymbolTable};
use tilery_passes::{CANONICALIZE, CSE, Pass};

pub static SERIALIZE_VMVX_EXECUTABLES: Pass = Pass::new(
    "tilery-vmvx-serialize-executables",
    "Compiles each executable for VMVX to a module of bytecode",
    |ir, root, _| {
        let mut renames = Renames::default();
        for variant in variants(ir, root) {
            serialize(ir, variant, &mut renames)?;
        }
        renames.apply(ir, host_ops(ir, root));
        Ok(())
    },
);

/// Those for VMVX, of the executables directly in `root`.
fn variants(ir: &Ir, root: Op) -> Vec<Op> {
    let executables = ir.iter_ops(ir.body(root)).filter(|&op| ir.is(op, &EXECUTABLE));
    let members = executables.flat_map(|executable| ir.iter_ops(ir.body(executable)));
    members.filter(|&op| ir.is(op, &VARIANT) && Target::of(ir, op).is_vmvx()).collect()
}

fn compile(ir: &Ir, variant: Op) -> Result<Module> {
    let inner = executable::inner_module(ir, variant);
    let functions =
        SymbolTable::new(ir, inner.ok_or_else(|| ir.error(variant, "this variant has no module of kernels"))?);
    let mut module = Module::new(ir.location(variant).clone());
    module.ir.set_attr(module.root, "sym_name", format!("{NAME}_kernels"));
    for export in executable::exports(ir, variant) {
        let Some(function) = functions.get(&name_of(ir, export)) else {
            let error = ir.error(export, format!("the export @{} has no function of that name", name_of(ir, export)));
            return Err(error.help("VMVX cannot run a kernel from an object file; name a CPU with --target"));
        };
        kernel::rebuild(ir, export, function, &mut module)?;
    }
    let Module { ir: kernels, root } = &mut module;
    convert::convert_kernels(kernels, *root)?;
    [&CANONICALIZE, &CSE].into_iter().try_for_each(|pass| pass.apply(kernels, *root))?;
    crate::functions(kernels, *root).into_iter().for_each(|function| constants::hoist_constants(kernels, function));
    discards::MATERIALIZE_REF_DISCARDS.apply(kernels, *root)?;
    ordinals::ORDINAL_ALLOCATION.apply(kernels, *root)?;
    tilery_ir::verify(kernels, *root).map_err(Error::into_internal)?;
    // The dispatch of a kernel that fails knows its place in the source.
    kernels.set_attr(*root, crate::STRIP_ATTR, Attr::Unit);
    Ok(module)
}

fn serialize(ir: &mut Ir, variant: Op, renames: &mut Renames) -> Result<()> {
    let (kernels, mut bytes) = (compile(ir, variant)?, Vec::new());
    crate::write_bytecode(&kernels.ir, kernels.root, &mut bytes)?;
    let holder = ir.parent(variant).expect("a variant is in an executable");
    let (name, variant_name) = (name_of(ir, holder), name_of(ir, variant));
    for (export, ordinal) in executable::exports(ir, variant).into_iter().zip(0..) {
        let kernel = name_of(ir, export);
        ir.set_attr(export, "ordinal", Attr::index(ordinal));
        ir.move_op(export, InsertPoint::Before(variant));
        renames.add(&[&name, &variant_name, &kernel], &[&name, &kernel]);
    }
    let binary = executable::binary(&mut Builder::before(ir, variant), "", FORMAT, bytes);
    ir.erase(variant);
    let binary_name = SymbolTable::new(ir, holder).insert(ir, binary, &variant_name);
    renames.add(&[&name, &variant_name], &[&name, &binary_name]);
    Ok(())
}
