//! Replaces each executable's source with machine code.

use crate::external::{self, Externals};
use crate::library::{self, Entry};
use crate::link::{Source, function_of, sources, sources_by_executable};
use crate::references::{Renames, host_ops, name_of};
use crate::toolchain::{self, Compiler, Output};
use crate::translate::translate;
use crate::{amd, nvidia};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use tilery_dialects::hal::executable;
use tilery_dialects::target::Target;
use tilery_ir::{Attr, Builder, Error, InsertPoint, Ir, Op, Result, SymbolTable};
use tilery_passes::{Options, Pass};

pub static SERIALIZE_ALL_EXECUTABLES: Pass =
    Pass::new("iree-hal-serialize-all-executables", "Compiles each executable to an ELF library", serialize_all)
        .options(&["dump-intermediates-path"]);

fn serialize_all(ir: &mut Ir, root: Op, options: &Options) -> Result<()> {
    let folder = options.get("dump-intermediates-path", PathBuf::new())?;
    if !folder.as_os_str().is_empty() {
        dump_kernels(ir, root, &folder)?;
    }
    let mut renames = Renames::default();
    for source in sources(ir, root)? {
        serialize(ir, &source, &mut renames)?;
    }
    renames.apply(ir, host_ops(ir, root));
    Ok(())
}

pub(crate) struct Kernel {
    pub export: Op,
    pub entry: Entry,
    /// LLVM IR. Empty for a kernel that comes compiled, or that is for Vulkan.
    pub text: String,
}

fn target_of(ir: &Ir, source: &Source) -> Result<Target> {
    let target = ir.attr(source.variant, "target").and_then(Target::from_attr);
    target.ok_or_else(|| {
        ir.error(source.variant, "this variant's target is not a supported CPU")
            .help("the formats are \"embedded-elf-x86_64\", \"embedded-elf-arm_64\" and \"embedded-elf-riscv_64\"")
    })
}

/// Runs `work` on each item as a task of its own, since their costs differ widely.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let outcomes: Vec<_> = items.par_iter().enumerate().with_max_len(1).map(|(n, item)| work(n, item)).collect();
    outcomes.into_iter().collect()
}

/// Numbers the kernels' symbols from `first_number`.
fn translate_all(ir: &Ir, source: &Source, target: &Target, first_number: usize) -> Result<Vec<Kernel>> {
    let functions = SymbolTable::new(ir, source.module);
    in_parallel(&executable::exports(ir, source.variant), |ordinal, &export| {
        let mut entry = Entry::of(ir, export, first_number + ordinal);
        if external::is_external(ir, export) || target.is_vulkan() {
            return Ok(Kernel { export, entry, text: String::new() });
        }
        let translation = translate(ir, export, function_of(ir, &functions, export)?, &entry, target)?;
        entry.local_memory = translation.local_memory;
        Ok(Kernel { export, entry, text: translation.text })
    })
}

pub(crate) fn compile(ir: &Ir, compiler: &Compiler, kernel: &Kernel, output: Output) -> Result<Vec<u8>> {
    let failure = |why| ir.error(kernel.export, format!("LLVM cannot compile @{}: {why}", kernel.entry.name));
    let code = compiler.compile(&kernel.text, output).map_err(|why| failure(why).into_internal())?;
    if matches!(output, Output::Object) { crate::ukernels::link(ir, compiler, kernel, code) } else { Ok(code) }
}

fn build_library(ir: &Ir, name: &str, kernels: &mut [Kernel], target: &Target) -> Result<Vec<u8>> {
    let (compiler, linker) = (Compiler::new(target)?, toolchain::linker()?);
    let mut externals = Externals::new(&linker, target, "");
    for kernel in kernels.iter_mut().filter(|kernel| kernel.text.is_empty()) {
        kernel.entry.symbol = externals.add(ir, kernel.export)?;
    }
    for kernel in kernels.iter_mut().filter(|kernel| !kernel.text.is_empty() && kernel.entry.tag.is_empty()) {
        kernel.entry.tag = tilery_abi::kernel::UNCOUNTED_TAG.into();
    }
    let generated: Vec<&Kernel> = kernels.iter().filter(|kernel| !kernel.text.is_empty()).collect();
    let mut objects = in_parallel(&generated, |_, kernel| {
        crate::memo::object(&kernel.text, || compile(ir, &compiler, kernel, Output::Object))
    })?;
    objects.extend(externals.objects);
    let entries: Vec<&Entry> = kernels.iter().map(|kernel| &kernel.entry).collect();
    let tables = compiler.compile(&library::tables(name, &entries), Output::Object);
    objects
        .push(tables.map_err(|why| Error::new(format!("LLVM refuses the library's tables: {why}")).into_internal())?);
    toolchain::link(&linker, &objects)
}

fn serialize(ir: &mut Ir, source: &Source, renames: &mut Renames) -> Result<()> {
    let (name, variant_name) = (name_of(ir, source.executable), name_of(ir, source.variant));
    let target = target_of(ir, source)?;
    let mut kernels = translate_all(ir, source, &target, 0)?;
    let (format, bytes) = match &target.gpu {
        Some(gpu) if gpu.is_vulkan() => (gpu.binary_format(), tilery_spirv::serialize(ir, source.variant, gpu)?),
        Some(gpu) if gpu.is_cuda() => (gpu.binary_format(), nvidia::build(ir, &kernels, gpu)?),
        Some(gpu) => (gpu.binary_format().to_string(), amd::build(ir, &kernels, gpu)?),
        None => (target.architecture.format().to_string(), build_library(ir, &name, &mut kernels, &target)?),
    };

    for (ordinal, Kernel { export, entry, .. }) in kernels.into_iter().enumerate() {
        ir.set_attr(export, "ordinal", Attr::index(ordinal as i64));
        [external::OBJECTS_ATTR, external::SYMBOL_ATTR].into_iter().for_each(|name| _ = ir.remove_attr(export, name));
        if entry.local_memory > 0 {
            ir.set_attr(export, "workgroup_local_memory", Attr::index(entry.local_memory as i64));
        }
        ir.move_op(export, InsertPoint::Before(source.variant));
        renames.add(&[&name, &variant_name, &entry.name], &[&name, &entry.name]);
    }
    let binary = executable::binary(&mut Builder::before(ir, source.variant), "", &format, bytes);
    ir.erase(source.variant);
    let binary_name = SymbolTable::new(ir, source.executable).insert(ir, binary, &variant_name);
    renames.add(&[&name, &variant_name], &[&name, &binary_name]);
    Ok(())
}

/// Writes the LLVM IR (`.ll`) and assembly (`.s`) of each lowered kernel in `root` into `folder`, which is
/// created if need be, and for an AMD GPU also its code object. NVIDIA's assembly is `.ptx`. For Vulkan it writes
/// SPIR-V (`.spv`) instead. The executables may be linked, but not serialized.
pub fn dump_kernels(ir: &Ir, root: Op, folder: &Path) -> Result<()> {
    let failure = |error: std::io::Error| Error::new(format!("cannot write into {}: {error}", folder.display()));
    tilery_passes::outside::has_output();
    std::fs::create_dir_all(folder).map_err(failure)?;
    let (mut dumped, mut sources) = (0, Vec::new());
    for variants in sources_by_executable(ir, root)? {
        sources.extend(variants.iter().map(|&source| (source, variants.len() > 1)));
    }
    for (source, is_among_variants) in sources {
        let target = target_of(ir, &source)?;
        if target.is_vmvx() {
            continue;
        }
        let kernels = translate_all(ir, &source, &target, dumped)?;
        let generated: Vec<&Kernel> = kernels.iter().filter(|kernel| !kernel.text.is_empty()).collect();
        let suffix = if is_among_variants { format!(".{}", target.name()) } else { String::new() };
        let write = |kernel: &Kernel, extension: &str, bytes: &[u8]| {
            tilery_files::write(folder.join(format!("{}{suffix}.{extension}", kernel.entry.symbol)), bytes)
                .map_err(failure)
        };
        generated.iter().try_for_each(|kernel| write(kernel, "ll", kernel.text.as_bytes()))?;
        if let Some(gpu) = target.gpu.as_ref().filter(|gpu| gpu.is_vulkan()) {
            for (kernel, shader) in kernels.iter().zip(tilery_spirv::shaders(ir, source.variant, gpu)?) {
                write(kernel, "spv", &Vec::from_iter(shader.words.iter().flat_map(|word| word.to_le_bytes())))?;
            }
        } else if let Some(gpu) = target.gpu.as_ref().filter(|gpu| gpu.is_cuda()) {
            nvidia::dump(ir, &generated, gpu, write)?;
        } else if let Some(gpu) = &target.gpu {
            amd::dump(ir, &generated, gpu, write)?;
        } else {
            let compiler = Compiler::new(&target)?;
            in_parallel(&generated, |_, kernel| {
                write(kernel, "s", &compile(ir, &compiler, kernel, Output::Assembly)?)
            })?;
        }
        dumped += kernels.len();
    }
    Ok(())
}
