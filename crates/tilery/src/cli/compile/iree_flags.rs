//! IREE's spellings of flags, so that its users' command lines keep working.

use super::gpu::IreeFlag;
use super::iree_backends::{self, Backends};
use super::target::Request;
use super::{Arguments, iree_debug_targets, iree_passes, unavailable};
use crate::cli::call::ScopedFile;
use crate::cli::{Failure, Result, report};
use std::ffi::OsString;
use tilery_compiler::Phase;

enum Meaning {
    /// Chooses a device or a back end: fine if Tilery has it.
    Backend,
    Cpu,
    CpuFeatures,
    Triple,
    OutputFormat,
    TuningSpec,
    DumpKernels,
    ObjectPath,
    ExportParameters,
    FewestExportedBytes,
    ImportParameters,
    ImportedKeys,
    MostImportedBytes,
    CudaTarget,
    /// Has no effect, for this reason.
    Nothing(&'static str),
}

const KEEPS_PTX: &str = "a module holds PTX, which the driver assembles";
const FOR_SPLATS: &str = "`tilery params create --for=MODULE -o FILE` writes zeros for all that a module needs";

/// The flags that take a value. Any other `--iree-…` has no effect.
const FLAGS: &[(&str, Meaning)] = &[
    ("iree-codegen-tuning-spec-path", Meaning::TuningSpec),
    ("iree-cuda-target", Meaning::CudaTarget),
    ("iree-cuda-target-features", Meaning::Nothing("Tilery writes the oldest version of PTX that the chip allows")),
    ("iree-cuda-use-ptxas-from", Meaning::Nothing(KEEPS_PTX)),
    ("iree-cuda-use-ptxas-params", Meaning::Nothing(KEEPS_PTX)),
    ("iree-hal-dump-executable-files-to", Meaning::DumpKernels),
    ("iree-hal-dump-executable-intermediates-to", Meaning::DumpKernels),
    ("iree-hal-executable-object-search-path", Meaning::ObjectPath),
    ("iree-hal-local-target-device-backends", Meaning::Backend),
    ("iree-hal-target-backends", Meaning::Backend),
    ("iree-hal-target-device", Meaning::Backend),
    ("iree-input-type", Meaning::Nothing("Tilery tells the kind of input from its content")),
    ("iree-llvmcpu-target-cpu", Meaning::Cpu),
    ("iree-llvmcpu-target-cpu-features", Meaning::CpuFeatures),
    ("iree-llvmcpu-target-triple", Meaning::Triple),
    ("iree-opt-export-parameter-minimum-size", Meaning::FewestExportedBytes),
    ("iree-opt-export-parameters", Meaning::ExportParameters),
    ("iree-opt-import-parameter-keys", Meaning::ImportedKeys),
    ("iree-opt-import-parameter-maximum-size", Meaning::MostImportedBytes),
    ("iree-opt-import-parameters", Meaning::ImportParameters),
    ("iree-opt-level", Meaning::Nothing("Tilery always optimizes fully")),
    ("iree-opt-splat-parameters", Meaning::Nothing(FOR_SPLATS)),
    ("iree-parameter-export", Meaning::ExportParameters),
    ("iree-parameter-export-minimum-size", Meaning::FewestExportedBytes),
    ("iree-parameter-import", Meaning::ImportParameters),
    ("iree-parameter-import-keys", Meaning::ImportedKeys),
    ("iree-parameter-import-maximum-size", Meaning::MostImportedBytes),
    ("iree-parameter-splat", Meaning::Nothing(FOR_SPLATS)),
    ("iree-vulkan-target", Meaning::Nothing("the code for Vulkan is the same for every device")),
    ("output-format", Meaning::OutputFormat),
];

fn meaning(name: &str) -> Option<&'static Meaning> {
    FLAGS.iter().find(|(known, _)| *known == name).map(|(_, meaning)| meaning)
}

/// Rewrites each of IREE's flags as `--iree=NAME[=VALUE]`, as there are too many to declare.
pub fn gather_iree_flags(words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).is_none_or(|command| command != "compile" && command != "tune") {
        return words;
    }
    let (mut words, mut gathered) = (words.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next_if(|word| word != "--") {
        let flag = word.to_str().and_then(|word| word.strip_prefix("--")).unwrap_or_default();
        if !flag.starts_with("iree-") && meaning(flag.split('=').next().unwrap_or(flag)).is_none() {
            gathered.push(word);
            continue;
        }
        let mut spelled = OsString::from(format!("--iree={flag}"));
        let takes_value = meaning(flag).is_some()
            || IreeFlag::named(flag).is_some_and(IreeFlag::takes_value)
            || flag == "iree-vm-target-index-bits"
            || flag == super::graph::FILE_FLAG;
        if let Some(value) = words.next_if(|_| takes_value) {
            spelled.extend(["=".into(), value]);
        }
        gathered.push(spelled);
    }
    gathered.extend(words);
    gathered
}

pub fn apply(arguments: &mut Arguments, target: &mut Request) -> Result<()> {
    let mut backends = Backends::default();
    for flag in std::mem::take(&mut arguments.iree_flags) {
        if let Some(option) = tilery_compiler::vm_option_for_flag(&flag) {
            arguments.vm_options.push(option);
            continue;
        }
        let (name, value) = flag.split_once('=').unwrap_or((&flag, ""));
        if arguments.graph.apply(name, value)? {
            continue;
        }
        if let Some(flag) = IreeFlag::named(name) {
            target.gpu.take(flag, name, value)?;
            continue;
        }
        if name == "iree-vm-bytecode-module-strip-source-map" {
            arguments.strip_debug_info = !matches!(value, "false" | "0");
            continue;
        }
        if name == iree_backends::MICROKERNELS_FLAG {
            backends.microkernels = Some(!matches!(value, "false" | "0"));
            continue;
        }
        let switches = &mut arguments.switches;
        if iree_debug_targets::apply(name, value, switches) || iree_passes::apply(name, value, switches)? {
            continue;
        }
        let bytes = || value.parse::<usize>().map_err(|_| Failure::usage(format!("--{name} needs a number of bytes")));
        match meaning(name) {
            None => report::warning(&format!("--{name} has no effect in Tilery")),
            Some(Meaning::Nothing(reason)) => report::warning(&format!("--{name} has no effect: {reason}")),
            Some(Meaning::CpuFeatures) => target.features = Some(value.into()),
            Some(_) if value.is_empty() => return Err(Failure::usage(format!("--{name} needs a value"))),
            Some(Meaning::Backend) if value.split(',').all(|choice| backends.add(choice)) => {}
            Some(Meaning::CudaTarget) => backends.cuda_target = Some(value.into()),
            Some(Meaning::Backend) => {
                return Err(unavailable(&format!("--{flag}"))
                    .help("it compiles for CPUs, Vulkan, and AMD's and NVIDIA's GPUs; leave the flag out"));
            }
            Some(Meaning::ObjectPath) => arguments.object_path.push(value.into()),
            Some(Meaning::Cpu) => {
                if let Some(other) = target.name.replace(value.into()).filter(|other| other != value) {
                    return Err(Failure::usage(format!("two targets are given: '{other}' and '{value}'")));
                }
            }
            Some(Meaning::Triple) => target.triple = Some(value.into()),
            Some(Meaning::TuningSpec) => arguments.tuning_spec = Some(value.into()),
            Some(Meaning::DumpKernels) => arguments.dump_kernels = Some(value.into()),
            Some(Meaning::ExportParameters) => {
                arguments.parameters.export_parameters = Some(ScopedFile::parse(value.into()))
            }
            Some(Meaning::FewestExportedBytes) => arguments.parameters.fewest_exported_bytes = bytes()?,
            Some(Meaning::ImportParameters) => {
                arguments.parameters.import_parameters.push(ScopedFile::parse(value.into()))
            }
            Some(Meaning::ImportedKeys) => {
                arguments.parameters.imported_keys.extend(value.split(',').map(String::from))
            }
            Some(Meaning::MostImportedBytes) => arguments.parameters.most_imported_bytes = Some(bytes()?),
            Some(Meaning::OutputFormat) => set_output_format(arguments, value)?,
        }
    }
    backends.apply(target)
}

fn set_output_format(arguments: &mut Arguments, format: &str) -> Result<()> {
    match format {
        "vm-bytecode" => arguments.emit = Some("vmfb".into()),
        "vm-c" => arguments.emit = Some("c".into()),
        "vm-asm" => arguments.compile_to = arguments.compile_to.or(Some(Phase::Vm)),
        _ => {
            let failure = Failure::usage(format!("there is no output format named '{format}'"));
            return Err(failure.help("choose vm-bytecode, vm-c or vm-asm"));
        }
    }
    Ok(())
}
