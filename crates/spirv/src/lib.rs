//! Internal to Tilery, with no stable API: kernels as SPIR-V for Vulkan.
//!
//! Each lowered kernel becomes a compute shader of its own (`translate`, through `emitter`). The IR holds it as text
//! (`listing`), until the shaders of an executable go into one file (`container`).

mod container;
mod emitter;
mod listing;
mod translate;

use rayon::prelude::*;
use rspirv::binary::Assemble;
use tilery_dialects::hal::executable;
use tilery_dialects::hal::references::name_of;
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::target::Target;
use tilery_dialects::{func, llvm};
use tilery_ir::{Builder, Ir, Op, Result, SymbolTable};
use tilery_passes::Pass;

pub static CONVERT_TO_SPIRV: Pass =
    Pass::new("iree-convert-to-spirv", "Translates each lowered kernel for Vulkan to SPIR-V", |ir, root, _| {
        ir.find_all(root, &executable::VARIANT).into_iter().try_for_each(|variant| convert(ir, variant))
    });

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&CONVERT_TO_SPIRV];

/// A kernel as a module of SPIR-V.
pub struct Shader {
    pub export: Op,
    pub words: Vec<u32>,
}

/// Calls `work` in parallel with each export of a variant and its function.
fn for_each_kernel<T: Send>(ir: &Ir, variant: Op, work: impl Fn(Op, Op) -> Result<T> + Sync) -> Result<Vec<T>> {
    let functions = executable::inner_module(ir, variant).map(|module| SymbolTable::new(ir, module));
    let each = |&export: &Op| {
        let name = name_of(ir, export);
        let function = functions.as_ref().and_then(|functions| functions.get(&name)).ok_or_else(|| {
            ir.error(export, format!("the export @{name} has no function of that name"))
                .help("for Vulkan, a kernel cannot come from an object file; write it in MLIR")
        })?;
        work(export, function)
    };
    let outcomes: Vec<_> = executable::exports(ir, variant).par_iter().with_max_len(1).map(each).collect();
    outcomes.into_iter().collect()
}

fn convert(ir: &mut Ir, variant: Op) -> Result<()> {
    let gpu = ir.attr(variant, "target").and_then(Target::from_attr).and_then(|target| target.gpu);
    let Some((gpu, module)) = gpu.filter(Gpu::is_vulkan).zip(executable::inner_module(ir, variant)) else {
        return Ok(());
    };
    let listings = for_each_kernel(ir, variant, |export, function| {
        if ir.is(function, &llvm::SPIRV) {
            return Ok(None);
        }
        Ok(Some((function, listing::write(&translate::kernel(ir, export, function, &gpu)?))))
    })?;
    for (function, text) in listings.into_iter().flatten() {
        let name = name_of(ir, function);
        Builder::before(ir, function).op(&llvm::SPIRV).attr("sym_name", name).attr("text", text).build();
    }
    ir.find_all(module, &func::FUNC).into_iter().for_each(|function| ir.erase(function));
    Ok(())
}

/// The shader of each export of a variant, whose kernels may have been converted already.
pub fn shaders(ir: &Ir, variant: Op, gpu: &Gpu) -> Result<Vec<Shader>> {
    for_each_kernel(ir, variant, |export, function| {
        let words = match ir.str_attr(function, "text").filter(|_| ir.is(function, &llvm::SPIRV)) {
            Some(text) => listing::read(text).map_err(|why| ir.error(function, why))?,
            None => translate::kernel(ir, export, function, gpu)?.assemble(),
        };
        Ok(Shader { export, words })
    })
}

/// The bytes of a variant in the format `vulkan-spirv-fb`.
pub fn serialize(ir: &Ir, variant: Op, gpu: &Gpu) -> Result<Vec<u8>> {
    container::write(ir, &shaders(ir, variant, gpu)?)
}
