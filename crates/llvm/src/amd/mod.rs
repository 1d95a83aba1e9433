//! From kernels in LLVM IR to what a runtime loads on an AMD GPU.

mod container;
mod libraries;
mod metadata;
mod ones;

pub use metadata::{KernelUsage, kernel_usage};

use crate::container::{Export, place_of};
use crate::serialize::{Kernel, in_parallel};
use crate::toolchain::{self, Compiler, Machine, Output, Pipeline, Program};
use crate::translate::Launch;
use crate::{external, gpu_sources};
use object::elf;
use std::sync::{Arc, Mutex};
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::target::Architecture;
use tilery_ir::{Error, HashMap, Ir, Op, Result};

/// Times 100. It is the newest that ROCm 5 loads.
pub const CODE_OBJECT_VERSION: u32 = 500;

const SPIRV_TRIPLE: &str = "spirv64-amd-amdhsa";
/// Microkernels come in first, since LLVM learns only from their bodies that their lanes must stay together.
const NATIVE: Pipeline = Pipeline {
    passes: c"always-inline,globaldce,default<O3>",
    preamble: "",
    amend: Some(ones::hide_words_of_ones),
    interface: &[],
    is_for_amd: true,
};
/// The driver optimises SPIR-V, with the flags in that variable. SPIR-V has only some lengths of vectors.
const SPIRV: Pipeline = Pipeline {
    passes: c"always-inline,globaldce,function(sroa,scalarizer<load-store>,early-cse,dce,simplifycfg)",
    preamble: "@llvm.cmdline = private addrspace(1) constant [4 x i8] c\"-O3\\00\", section \".llvmcmd\", align 1",
    amend: None,
    interface: &[],
    is_for_amd: true,
};
/// The chips that the oldest LLVM that we load lacks, with the first version that has each.
const NEWER_CHIPS: &[(&str, u32)] = &[("gfx950", 20)];

/// LLVM, set up for one chip.
struct Backend<'a> {
    ir: &'a Ir,
    gpu: &'a Gpu,
    /// By subgroup size. None for SPIR-V.
    compilers: HashMap<i64, Arc<Compiler>>,
    libraries: libraries::Shared,
}

impl<'a> Backend<'a> {
    fn new(ir: &'a Ir, gpu: &'a Gpu) -> Result<Self> {
        let sizes = gpu.subgroup_size_choices().into_iter().filter(|_| !gpu.is_spirv());
        let compilers = sizes.map(|lanes| Ok((lanes, chip_compiler(gpu, lanes)?))).collect::<Result<_>>()?;
        Ok(Self { ir, gpu, compilers, libraries: libraries::Shared::read(gpu)? })
    }

    fn program(&self, kernel: &Kernel) -> Result<Program> {
        let program = gpu_sources::program(self.ir, kernel, kernel.entry.public_symbol())?;
        let lanes = Launch::of(self.ir, kernel.export, self.gpu)?.subgroup_size;
        Ok(Program { libraries: self.libraries.around(program.libraries, self.gpu, lanes), ..program })
    }

    /// The kernels have one subgroup size. Without an `output`, the result is their optimised IR.
    fn compile(&self, kernels: &[&Kernel], output: Option<Output>) -> Result<Vec<u8>> {
        let (ir, first) = (self.ir, kernels[0]);
        let programs = kernels.iter().map(|kernel| self.program(kernel)).collect::<Result<_>>()?;
        let compiled = if self.gpu.is_spirv() {
            // That back end keeps a module's state in its machine and in statics.
            static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
            let _turn = ONE_AT_A_TIME.lock();
            spirv_compiler()?.compile_programs(programs, &SPIRV, output)
        } else {
            self.compilers[&Launch::of(ir, first.export, self.gpu)?.subgroup_size]
                .compile_programs(programs, &NATIVE, output)
        };
        compiled.map_err(|why| {
            let name = if kernels.len() == 1 { format!("@{}", first.entry.name) } else { "the kernels".into() };
            let error = ir.error(first.export, format!("LLVM cannot compile {name} for {}: {why}", self.gpu.arch()));
            if why.starts_with("nothing defines") { error.help(libraries::HOW_TO_DEFINE) } else { error }
        })
    }

    /// A code object, or a bundle of SPIR-V.
    fn image(&self, kernels: &[&Kernel]) -> Result<Vec<u8>> {
        if self.gpu.is_spirv() {
            return Ok(container::offload_bundle(&self.compile(kernels, Some(Output::Object))?));
        }
        let objects = in_parallel(kernels, |_, &kernel| {
            let compile = || self.compile(&[kernel], Some(Output::Object));
            if kernel.text.is_empty() { compile() } else { crate::memo::object(&kernel.text, compile) }
        })?;
        // LLVM silently leaves out a function that needs a feature which the chip lacks.
        let is_empty = |object: &[u8]| !kernel_usage(object).is_ok_and(|found| !found.is_empty());
        if let Some((kernel, _)) = kernels.iter().zip(&objects).find(|(_, object)| is_empty(object)) {
            let message = format!("LLVM made no kernel of @{} for {}", kernel.entry.name, self.gpu.target_id());
            return Err(self
                .ir
                .error(kernel.export, message)
                .help("check the target's features, and that it is an amdgpu_kernel"));
        }
        link(self.ir, kernels[0].export, &objects)
    }
}

fn link(ir: &Ir, export: Op, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    let linked = toolchain::link_code_object(&toolchain::linker()?, objects)?;
    linked
        .and_then(metadata::merge_notes)
        .map_err(|why| ir.error(export, format!("the kernels cannot be linked: {why}")))
}

fn chip_compiler(gpu: &Gpu, lanes: i64) -> Result<Arc<Compiler>> {
    let (arch, llvm) = (gpu.arch(), toolchain::llvm()?);
    let unknown = |advice: String| {
        let error = Error::new(format!("LLVM {} at {} does not know {arch}", llvm.version, llvm.path.display()));
        error.help(format!("set TILERY_LLVM to {advice}"))
    };
    let version: u32 = llvm.version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or(0);
    if let Some((_, first)) = NEWER_CHIPS.iter().find(|&&(chip, first)| chip == arch && version < first) {
        return Err(unknown(format!("LLVM {first} or newer")));
    }
    // Mixed-precision multiply-adds skip roundings that the program states, but later chips cannot do without them.
    // On those, older tools cannot read instructions that name half a register.
    let left_out = if arch.starts_with("gfx9") { "fma-mix-insts" } else { "real-true16" };
    // Without dot7, LLVM makes no `v_dot4` of sums of byte products, where it can take a condition for the addend.
    let features = format!("-{left_out},-dot7-insts,+wavefrontsize{lanes},{}", gpu.features());
    let (triple, features) = (Architecture::AmdGpu.triple(), features.trim_end_matches(','));
    let compiler = Arc::new(Compiler::for_machine(&Machine { triple, cpu: arch, features, name: arch })?);
    // For a name that it does not know, LLVM warns and goes on with no chip at all.
    match compiler.compile_programs(Vec::new(), &NATIVE, Some(Output::Object)) {
        Ok(empty) if metadata::names_a_chip(&empty) => Ok(compiler),
        _ => Err(unknown("a newer LLVM, or correct the name".into())),
    }
}

fn spirv_compiler() -> Result<Arc<Compiler>> {
    let compiler = Compiler::for_machine(&Machine { triple: SPIRV_TRIPLE, cpu: "", features: "", name: SPIRV_TRIPLE });
    compiler.map(Arc::new).map_err(|error| {
        error.help("set TILERY_LLVM to an LLVM 22 or newer with the SPIRV target, such as conda-forge's libllvm22")
    })
}

/// The user's machine code for an export, if it does not come as LLVM IR.
fn ready_image(ir: &Ir, export: Op, gpu: &Gpu) -> Result<Option<Vec<u8>>> {
    let Some(list) = external::objects_of(ir, export) else { return Ok(None) };
    let objects =
        list.as_array().unwrap_or_default().iter().map(|object| external::bytes_of_object(ir, export, object));
    let (objects, names) = (objects.collect::<Result<Vec<_>>>()?, external::describe(list));
    if !objects.iter().any(|object| object.starts_with(&elf::ELFMAG)) {
        return Ok(None);
    }
    let refuse = |what: String| ir.error(export, format!("{names} {what}"));
    let (arch, symbol) = (gpu.arch(), external::symbol_of(ir, export));
    let mut kernels = Vec::new();
    for object in &objects {
        kernels.extend(kernel_usage(object).map_err(|why| refuse(why).help(format!("compile it for {arch}")))?);
    }
    let Some(kernel) = kernels.iter().find(|kernel| kernel.name == symbol) else {
        let names: Vec<&str> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        return Err(refuse(format!("defines no kernel '{symbol}'")).help(format!("it defines: {}", names.join(", "))));
    };
    if kernel.target.split(':').next() != Some(arch) {
        return Err(refuse(format!("is for {}, but the module is for {arch}", kernel.target)));
    }
    gpu_sources::check_ready_kernel(ir, export, gpu, kernel.argument_bytes, kernel.most_threads)?;
    match &objects[..] {
        [only] if metadata::is_linked(only) => Ok(Some(only.clone())),
        _ => link(ir, export, &objects).map(Some),
    }
}

/// The bytes of an executable, in the container that the target asks for.
pub(crate) fn build(ir: &Ir, kernels: &[Kernel], gpu: &Gpu) -> Result<Vec<u8>> {
    let (mut images, mut exports, mut compiled) = (Vec::new(), Vec::new(), Vec::new());
    for kernel in kernels {
        let is_external = kernel.text.is_empty();
        gpu_sources::require_workgroup_size(ir, kernel)?;
        let image = match ready_image(ir, kernel.export, gpu)? {
            None if is_external => Some(Backend::new(ir, gpu)?.image(&[kernel])?),
            ready => ready,
        };
        let place = image.map(|image| place_of(&mut images, image));
        compiled.extend(place.is_none().then_some(kernel));
        let symbol =
            if is_external { external::symbol_of(ir, kernel.export) } else { kernel.entry.public_symbol().into() };
        exports.push((place, symbol));
    }
    let generated = images.len();
    if !compiled.is_empty() {
        images.push(Backend::new(ir, gpu)?.image(&compiled)?);
    }
    let export = |(kernel, (place, symbol)): (&Kernel, (Option<usize>, String))| {
        Export::of(ir, kernel, gpu, place.unwrap_or(generated), symbol)
    };
    let exports = kernels.iter().zip(exports).map(export).collect::<Result<Vec<_>>>()?;
    container::write(gpu, &exports, images)
}

/// Gives `write` each kernel's optimised IR, its assembly, and a code object of it alone, with their extensions.
pub(crate) fn dump(
    ir: &Ir,
    kernels: &[&Kernel],
    gpu: &Gpu,
    write: impl Fn(&Kernel, &str, &[u8]) -> Result<()> + Sync,
) -> Result<()> {
    let backend = Backend::new(ir, gpu)?;
    let each = |_, &kernel: &&Kernel| {
        write(kernel, "optimized.ll", &backend.compile(&[kernel], None)?)?;
        write(kernel, "s", &backend.compile(&[kernel], Some(Output::Assembly))?)?;
        match gpu.is_spirv() {
            true => write(kernel, "spv", &backend.compile(&[kernel], Some(Output::Object))?),
            false => write(kernel, "hsaco", &backend.image(&[kernel])?),
        }
    };
    in_parallel(kernels, each).map(drop)
}
