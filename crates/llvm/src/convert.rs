//! Replaces each lowered kernel by its LLVM IR.

use crate::library::Entry;
use crate::link::function_of;
use crate::serialize::in_parallel;
use crate::translate::{objects_called_from, translate_unnamed};
use tilery_dialects::hal::executable;
use tilery_dialects::iree_codegen::UKERNEL_OBJECTS_ATTR;
use tilery_dialects::target::{Architecture, Target};
use tilery_dialects::{func, llvm};
use tilery_ir::{Attr, Builder, Ir, Op, Result, SymbolTable};
use tilery_passes::Pass;

pub static CONVERT_TO_LLVM: Pass =
    Pass::new("iree-convert-to-llvm", "Translates each lowered kernel for a CPU to LLVM IR", |ir, root, _| {
        convert_all(ir, root, Architecture::ALL)
    });

pub static CONVERT_TO_ROCDL: Pass =
    Pass::new("iree-convert-to-rocdl", "Translates each lowered kernel for an AMD GPU to LLVM IR", |ir, root, _| {
        convert_all(ir, root, &[Architecture::AmdGpu])
    });

pub static CONVERT_TO_NVVM: Pass =
    Pass::new("iree-convert-to-nvvm", "Translates each lowered kernel for an NVIDIA GPU to LLVM IR", |ir, root, _| {
        convert_all(ir, root, &[Architecture::Nvptx])
    });

fn convert_all(ir: &mut Ir, root: Op, architectures: &[Architecture]) -> Result<()> {
    ir.find_all(root, &executable::VARIANT).into_iter().try_for_each(|variant| convert(ir, variant, architectures))
}

fn convert(ir: &mut Ir, variant: Op, architectures: &[Architecture]) -> Result<()> {
    let target = ir.attr(variant, "target").and_then(Target::from_attr);
    let target = target.filter(|target| architectures.contains(&target.architecture));
    let Some((target, module)) = target.zip(executable::inner_module(ir, variant)) else { return Ok(()) };
    let (symbols, mut kernels) = (SymbolTable::new(ir, module), Vec::new());
    for export in executable::exports(ir, variant).into_iter().filter(|&op| !crate::external::is_external(ir, op)) {
        kernels.push((export, function_of(ir, &symbols, export)?));
    }
    kernels.retain(|&(_, function)| !ir.is(function, &llvm::LLVM_IR));
    let translations = in_parallel(&kernels, |_, &(export, function)| {
        translate_unnamed(ir, export, function, &Entry::of(ir, export, 0), &target)
    })?;
    for (&(_, function), translation) in kernels.iter().zip(translations) {
        let (name, objects) =
            (ir.symbol_name(function).unwrap_or_default().to_string(), objects_called_from(ir, function));
        let converted = Builder::before(ir, function)
            .op(&llvm::LLVM_IR)
            .attr("sym_name", name)
            .attr("local_memory", translation.local_memory as i64)
            .attr("text", translation.text.trim_end())
            .build();
        if !objects.is_empty() {
            ir.set_attr(converted, UKERNEL_OBJECTS_ATTR, Attr::array(objects));
        }
    }
    kernels.into_iter().for_each(|(_, function)| ir.erase(function));
    ir.find_all(module, &func::FUNC).into_iter().for_each(|microkernel| ir.erase(microkernel));
    Ok(())
}
