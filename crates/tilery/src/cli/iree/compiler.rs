//! The flags of `iree-compile`. `compile/iree_flags.rs` obeys them.

use super::{Flag, find, flag, idle};
use std::ffi::OsString;

pub const GRAPH: &str = "iree-flow-dump-dispatch-graph";
pub const GRAPH_FILE: &str = "iree-flow-dump-dispatch-graph-output-file";
pub const VMVX_MICROKERNELS: &str = "iree-vmvx-enable-microkernels";

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Tilery spells it so too.
    Same,
    /// Chooses a device or a back end: fine if Tilery has it.
    Backend,
    Cpu,
    CpuFeatures,
    Triple,
    CudaTarget,
    Amd(AmdFlag),
    OutputFormat,
    TuningSpec,
    DumpKernels,
    ObjectPath,
    ExportParameters,
    FewestExportedBytes,
    ImportParameters,
    ImportedKeys,
    MostImportedBytes,
    VmOption,
    StripDebugInfo,
    VmvxMicrokernels,
    CpuMicrokernels,
    DataTiling,
    ZeroFill,
    /// Switches this pass on or off.
    Pass(&'static str),
    /// Names a dispatch, for this option of a pass.
    DebugTarget(&'static str),
    Graph,
    GraphFile,
}

#[derive(Clone, Copy)]
pub enum AmdFlag {
    Target,
    Features,
    Container,
    Spirv,
    WavesPerEu,
    Ukernels,
    TensorUkernels,
    Specialize,
    DefaultTuning,
    LinkBitcode,
    BitcodeDir,
}

use Meaning::*;

#[rustfmt::skip]
pub(super) const FLAGS: &[Flag<Meaning>] = &[
    flag("iree-hal-target-device iree-hal-target-backends iree-hal-local-target-device-backends", "LIST", Backend,
        "`--target`: any of `local`, `llvm-cpu`, `vmvx`, `vulkan`, `vulkan-spirv`, `hip`, `rocm`, `amdgpu` and `cuda`"),
    flag("iree-llvmcpu-target-cpu", "CPU", Cpu, "`--target`; a processor such as `znver3` stands for its level"),
    flag("iree-llvmcpu-target-cpu-features", "LIST", CpuFeatures, "`--target=T+FEATURE`"),
    flag("iree-llvmcpu-target-triple", "TRIPLE", Triple, "`--target`; only the architecture counts"),
    flag("iree-cuda-target", "GPU", CudaTarget, "`--target`"),
    flag("iree-rocm-target", "GPU", Amd(AmdFlag::Target), "`--target`"),
    flag("iree-rocm-target-features", "LIST", Amd(AmdFlag::Features), "`--target=gfx942:xnack-`"),
    flag("iree-rocm-container-type", "KIND", Amd(AmdFlag::Container), "`--gpu-container`"),
    flag("iree-rocm-use-spirv", "", Amd(AmdFlag::Spirv), "`--gpu-spirv`"),
    flag("iree-rocm-waves-per-eu", "N", Amd(AmdFlag::WavesPerEu), "`--waves-per-eu`"),
    flag("iree-rocm-enable-ukernels", "LIST", Amd(AmdFlag::Ukernels), "`--gpu-ukernels`"),
    flag("iree-rocm-enable-tensor-ukernels", "", Amd(AmdFlag::TensorUkernels), "`--gpu-tensor-ukernels`"),
    flag("iree-rocm-specialize-dispatches", "", Amd(AmdFlag::Specialize), "`--gpu-specialize`"),
    flag("iree-rocm-bc-dir", "FOLDER", Amd(AmdFlag::BitcodeDir), "`--bitcode-dir`"),
    flag("iree-link-bitcode", "FILE", Amd(AmdFlag::LinkBitcode), "`--link-bitcode`"),
    flag("iree-codegen-enable-default-tuning-specs", "", Amd(AmdFlag::DefaultTuning), "`--gpu-default-tuning`"),
    flag("iree-codegen-tuning-spec-path", "FILE", TuningSpec, "`--tuning-spec`"),
    flag("output-format", "FORMAT", OutputFormat, "`--emit` for `vm-bytecode` and `vm-c`; `--compile-to=vm` for `vm-asm`"),
    flag("iree-hal-dump-executable-files-to iree-hal-dump-executable-intermediates-to", "FOLDER", DumpKernels,
        "`--dump-kernels`"),
    flag("iree-hal-executable-object-search-path", "FOLDER", ObjectPath, "`--object-path`"),
    flag("iree-parameter-export iree-opt-export-parameters", "FILE", ExportParameters, "`--export-parameters`"),
    flag("iree-parameter-export-minimum-size iree-opt-export-parameter-minimum-size", "BYTES", FewestExportedBytes,
        "Smaller weights stay in the module"),
    flag("iree-parameter-import iree-opt-import-parameters", "FILE", ImportParameters, "`--import-parameters`"),
    flag("iree-parameter-import-keys iree-opt-import-parameter-keys", "LIST", ImportedKeys, "Only these are imported"),
    flag("iree-parameter-import-maximum-size iree-opt-import-parameter-maximum-size", "BYTES", MostImportedBytes,
        "Larger parameters stay outside"),
    flag("iree-vm-target-index-bits", "N", VmOption, "[The same](compiling.md#a-lesser-virtual-machine)"),
    flag("iree-vm-target-extension-f32 iree-vm-target-extension-f64 iree-vm-target-truncate-unsupported-floats \
          iree-vm-target-optimize-for-stack-size", "", VmOption, "The same"),
    flag("iree-vm-bytecode-module-strip-source-map", "", StripDebugInfo, "`--strip-debug-info`"),
    flag(VMVX_MICROKERNELS, "", VmvxMicrokernels, "`--target=vmvx`, or if false `vmvx+nomicrokernels`"),
    flag("iree-llvmcpu-enable-ukernels", "", CpuMicrokernels, "Uses the [built-in microkernels](microkernels.md)"),
    flag("iree-opt-data-tiling iree-global-opt-data-tiling iree-dispatch-creation-data-tiling", "", DataTiling,
        "Packs operands that come at run time too; weights are packed either way"),
    flag("iree-dispatch-creation-enable-split-reduction", "", Pass("iree-dispatch-creation-set-split-reduction-sizes"),
        "Switches the splitting of long reductions, which is on"),
    flag("iree-dispatch-creation-enable-fuse-horizontal-contractions", "",
        Pass("iree-dispatch-creation-fuse-horizontal-contractions"), "Switches the merging of products, which is on"),
    flag("iree-flow-export-benchmark-funcs", "", Pass("iree-flow-export-benchmark-funcs-pass"), "The same"),
    flag("iree-flow-trace-dispatch-tensors", "", Pass("iree-flow-inject-dispatch-tracing"), "The same"),
    flag("iree-flow-trace-dispatch", "DISPATCH", DebugTarget("trace-debug-target"), "The same"),
    flag("iree-flow-break-dispatch", "DISPATCH", DebugTarget("break-debug-target"), "The same"),
    flag("iree-flow-zero-fill-empty-tensors", "", ZeroFill, "The same"),
    flag(GRAPH, "", Graph, "The same"),
    flag(GRAPH_FILE, "FILE", GraphFile, "The same"),
    flag("mlir-print-ir-after-all mlir-timing", "", Same, "The same"),
    idle("iree-opt-level", "LEVEL", "Tilery always optimizes fully"),
    idle("iree-input-type", "TYPE", "Tilery tells the kind of input from its content"),
    idle("iree-input-demote-* iree-input-promote-*", "", "inputs and results keep the types that the program gives them"),
    idle("iree-vulkan-target", "GPU", "the code for Vulkan is the same for every device"),
    idle("iree-cuda-target-features", "LIST", "Tilery writes the oldest version of PTX that the chip allows"),
    idle("iree-cuda-use-ptxas-from iree-cuda-use-ptxas-params", "TEXT", "a module holds PTX, which the driver assembles"),
    idle("iree-parameter-splat iree-opt-splat-parameters", "FILE",
        "`tilery params create --for=MODULE -o FILE` writes zeros for all that a module needs"),
    idle("iree-llvmcpu-static-library-output-path", "FILE", "`--emit=c` writes C and an object file to link"),
    idle("iree-llvmcpu-embedded-linker-path iree-llvmcpu-system-linker-path", "FILE", "TILERY_LLD names the linker"),
    idle("iree-hal-dump-executable-binaries-to", "FOLDER", "`--dump-kernels` writes the kernels"),
    idle("iree-hal-dump-executable-benchmarks-to", "FOLDER", "`tilery bench --profile` times each dispatch"),
    idle("dump-compilation-phases-to iree-hal-dump-executable-sources-to iree-hal-dump-executable-configurations-to",
        "FOLDER", "`--compile-to=PHASE` prints the program after a phase"),
    idle("iree-scheduling-dump-statistics-format iree-scheduling-dump-statistics-file", "TEXT",
        "`tilery inspect` and `tilery bench --report` describe a module"),
    idle("iree-preprocessing-pass-pipeline iree-preprocessing-transform-spec-filename", "TEXT",
        "`tilery opt` runs passes on a program first"),
    idle("compile-mode iree-execution-model iree-stream-partitioning-favor iree-hal-executable-debug-level \
          iree-llvmcpu-target-abi", "TEXT", ""),
    idle("emit-mlir-bytecode*", "", "MLIR is written as text"),
    idle("split-input-file", "", "the file is compiled as one program"),
    idle("verify", "", "every phase is verified, and with `--verify-each` every pass"),
    idle("iree-* mlir-*", "", ""),
];

/// The flags for AMD's GPUs have had two prefixes.
pub fn named(name: &str) -> Option<&'static Flag<Meaning>> {
    find(FLAGS, &name.replacen("iree-hip-", "iree-rocm-", 1))
}

/// Rewrites each of IREE's flags as `--iree=NAME[=VALUE]`, as there are too many to declare.
pub fn gather(words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_none_or(|command| command != "compile" && command != "tune") {
        return words;
    }
    let (mut words, mut gathered) = (words.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next_if(|word| word != "--") {
        // IREE takes one dash as well as two.
        let text =
            word.to_str().and_then(|word| word.strip_prefix("--").or(word.strip_prefix('-'))).unwrap_or_default();
        let name = text.split_once('=').map_or(text, |(name, _)| name);
        match named(name) {
            None => gathered.push(word),
            Some(Flag { meaning: Some(Same), .. }) => gathered.push(format!("--{text}").into()),
            Some(flag) => {
                let mut spelled = OsString::from(format!("--iree={text}"));
                if let Some(value) = words.next_if(|_| name == text && flag.takes_value()) {
                    spelled.extend(["=".into(), value]);
                }
                gathered.push(spelled);
            }
        }
    }
    gathered.extend(words);
    gathered
}
