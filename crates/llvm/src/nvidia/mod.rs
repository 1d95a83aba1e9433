//! From kernels in LLVM IR to PTX, which NVIDIA's driver assembles. Each kernel is a module of its own.

mod faults;
mod ptx;

use crate::container::{self, Export};
use crate::library::Entry;
use crate::serialize::{Kernel, in_parallel};
use crate::toolchain::{Compiler, Machine, Output, Pipeline};
use crate::{external, gpu_sources};
use std::sync::Arc;
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::target::Architecture;
use tilery_ir::{Error, Ir, Op, Result};

/// All of a kernel's workgroup memory.
pub const SHARED_SYMBOL: &str = "tilery_shared";
/// Where the driver puts the address of the word in which a kernel tells of a failed assertion.
pub const STATUS_SYMBOL: &str = "tilery_status";

const PIPELINE: Pipeline = Pipeline {
    passes: c"always-inline,globaldce,default<O3>",
    preamble: "",
    amend: Some(faults::replacement),
    interface: &[SHARED_SYMBOL, STATUS_SYMBOL],
    is_for_amd: false,
};

/// Compute capabilities, each with the first version of PTX that names it. A later chip gets the last one's PTX, which
/// it runs too, and which has every instruction that we use.
const PTX_VERSIONS: [(u32, u32); 5] = [(80, 70), (86, 71), (87, 74), (89, 78), (90, 78)];

/// Plain names that a kernel cannot have. Those that start with two underscores are NVIDIA's too.
const RESERVED: [&str; 7] = ["_", "A7", "WARP_SZ", "function_name", "inlined_at", SHARED_SYMBOL, STATUS_SYMBOL];

pub(crate) fn symbol_of(entry: &Entry) -> &str {
    let name = entry.public_symbol();
    if RESERVED.contains(&name) || name.starts_with("__") { &entry.symbol } else { name }
}

/// LLVM, set up for one chip.
struct Backend<'a> {
    ir: &'a Ir,
    gpu: &'a Gpu,
    compiler: Arc<Compiler>,
}

impl<'a> Backend<'a> {
    fn new(ir: &'a Ir, gpu: &'a Gpu) -> Result<Self> {
        let (name, capability) = (gpu.arch(), gpu.compute_capability().unwrap_or(0));
        let Some((chip, version)) = PTX_VERSIONS.into_iter().rfind(|&(chip, _)| chip <= capability) else {
            return Err(Error::new(format!("there is no PTX for '{name}'")).help("name sm_80 or a later chip"));
        };
        let (cpu, features) = (&format!("sm_{chip}"), &format!("+ptx{version}"));
        let machine = Machine { triple: Architecture::Nvptx.triple(), cpu, features, name };
        Ok(Self { ir, gpu, compiler: Arc::new(Compiler::for_machine(&machine)?) })
    }

    fn failure(&self, kernel: &Kernel, why: &str) -> Error {
        let message = format!("LLVM cannot compile @{} for {}: {why}", kernel.entry.name, self.gpu.arch());
        self.ir.error(kernel.export, message)
    }

    /// Without an `output`, the result is the optimised IR.
    fn compile(&self, kernel: &Kernel, output: Option<Output>) -> Result<Vec<u8>> {
        let program = gpu_sources::program(self.ir, kernel, symbol_of(&kernel.entry))?;
        self.compiler.compile_programs(vec![program], &PIPELINE, output).map_err(|why| {
            match why.starts_with("nothing defines") {
                true => {
                    self.failure(kernel, &why).help("list bitcode or LLVM IR that defines it in hal.executable.objects")
                }
                false => self.failure(kernel, &why),
            }
        })
    }

    fn assemble(&self, kernel: &Kernel) -> Result<String> {
        let text = String::from_utf8_lossy(&self.compile(kernel, Some(Output::Assembly))?).into_owned();
        match ptx::imported_function(&text) {
            Some(name) => Err(self.failure(kernel, &format!("it would call '{name}', which nothing defines"))),
            None => Ok(text),
        }
    }

    fn generated(&self, kernel: &Kernel) -> Result<Vec<u8>> {
        let Kernel { text, entry, .. } = kernel;
        crate::memo::object(text, || Ok(ptx::with_launch_bounds(self.assemble(kernel)?, symbol_of(entry), text).into()))
    }

    /// The user's PTX, or that of the user's LLVM IR.
    fn external(&self, kernel: &Kernel) -> Result<Vec<u8>> {
        gpu_sources::require_workgroup_size(self.ir, kernel)?;
        let program = gpu_sources::program(self.ir, kernel, "")?;
        let source = String::from_utf8_lossy(&program.kernel);
        let is_ptx = ptx::is_ptx(&source);
        if program.kernel.starts_with(&object::elf::ELFMAG) || (is_ptx && !program.libraries.is_empty()) {
            let error = self.ir.error(kernel.export, "an external kernel for CUDA is one file of PTX, or LLVM IR");
            return Err(error.help("compile it with `nvcc --ptx`"));
        }
        let text = if is_ptx { source.into_owned() } else { self.assemble(kernel)? };
        self.check_external(kernel.export, &text, &program.symbol)?;
        Ok(text.into_bytes())
    }

    fn check_external(&self, export: Op, text: &str, symbol: &str) -> Result<()> {
        let (ir, gpu) = (self.ir, self.gpu);
        let names = external::objects_of(ir, export).map(external::describe).unwrap_or_default();
        let refuse = |what: String| ir.error(export, format!("{names} {what}"));
        let Some(entry) = ptx::Entry::find(text, symbol) else {
            let error = refuse(format!("defines no kernel '{symbol}'"));
            return Err(error.help("make it `extern \"C\" __global__`, or in LLVM IR a `ptx_kernel`"));
        };
        if let Some(chip) = ptx::target(text).filter(|&chip| Some(chip) > gpu.compute_capability()) {
            return Err(refuse(format!("is for sm_{chip}, but the module is for {}", gpu.arch())));
        }
        gpu_sources::check_ready_kernel(ir, export, gpu, entry.argument_bytes, entry.most_threads)
    }
}

/// The bytes of an executable, in IREE's container.
pub(crate) fn build(ir: &Ir, kernels: &[Kernel], gpu: &Gpu) -> Result<Vec<u8>> {
    let backend = Backend::new(ir, gpu)?;
    let texts = in_parallel(kernels, |_, kernel| match kernel.text.is_empty() {
        true => Ok((backend.external(kernel)?, external::symbol_of(ir, kernel.export))),
        false => Ok((backend.generated(kernel)?, symbol_of(&kernel.entry).into())),
    })?;
    let (mut images, mut exports) = (Vec::new(), Vec::new());
    for (kernel, (text, symbol)) in kernels.iter().zip(texts) {
        exports.push(Export::of(ir, kernel, gpu, container::place_of(&mut images, text), symbol)?);
    }
    Ok(container::write("CDA1", None, &exports, &images))
}

/// Gives `write` each kernel's optimised IR and its PTX, with their extensions.
pub(crate) fn dump(
    ir: &Ir,
    kernels: &[&Kernel],
    gpu: &Gpu,
    write: impl Fn(&Kernel, &str, &[u8]) -> Result<()> + Sync,
) -> Result<()> {
    let backend = Backend::new(ir, gpu)?;
    let each = |_, &kernel: &&Kernel| {
        write(kernel, "optimized.ll", &backend.compile(kernel, None)?)?;
        write(kernel, "ptx", &backend.generated(kernel)?)
    };
    in_parallel(kernels, each).map(drop)
}
