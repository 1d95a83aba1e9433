//! Obeys IREE's flags, or warns that they have no effect.

use super::iree_backends::Backends;
use super::target::Request;
use super::{Arguments, iree_passes, parameters, unavailable};
use crate::cli::call::ScopedFile;
use crate::cli::iree::compiler::{Meaning, named};
use crate::cli::{Failure, Result, report};
use tilery_compiler::Phase;

/// The value of a switch, which is true if it is left out.
pub fn is_on(name: &str, value: &str) -> Result<bool> {
    match value {
        "" | "true" | "True" | "TRUE" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "0" => Ok(false),
        _ => Err(Failure::usage(format!("--{name} takes true or false"))),
    }
}

pub fn apply(arguments: &mut Arguments, target: &mut Request) -> Result<()> {
    let mut backends = Backends::default();
    for flag in std::mem::take(&mut arguments.iree_flags) {
        let (name, value) = flag.split_once('=').unwrap_or((&flag, ""));
        let row = named(name).ok_or_else(|| Failure::usage(format!("--{name} is not a flag of IREE's")))?;
        let bytes = || value.parse::<usize>().map_err(|_| Failure::usage(format!("--{name} needs a number of bytes")));
        let (is_on, switches) = (|| is_on(name, value), &mut arguments.switches);
        match row.meaning {
            None => row.warn_of_no_effect(name),
            Some(Meaning::Same) => return Err(Failure::usage(format!("write --{flag}"))),
            Some(Meaning::VmOption) => arguments.vm_options.extend(tilery_compiler::vm_option_for_flag(&flag)),
            Some(Meaning::Amd(which)) => target.gpu.take(which, name, value, row.takes_value())?,
            Some(Meaning::Graph) => arguments.graph.is_on = is_on()?,
            Some(Meaning::GraphFile) if value.is_empty() => {
                return Err(Failure::usage(format!("--{name} needs a file, or - for standard output")));
            }
            Some(Meaning::GraphFile) => arguments.graph.file = Some(value.into()),
            Some(Meaning::StripDebugInfo) => arguments.strip_debug_info = is_on()?,
            Some(Meaning::VmvxMicrokernels) => backends.microkernels = Some(is_on()?),
            Some(Meaning::CpuMicrokernels) => iree_passes::cpu_microkernels(value, switches),
            Some(Meaning::DataTiling) => iree_passes::data_tiling(name, is_on()?, switches),
            Some(Meaning::ZeroFill) => iree_passes::zero_fill(is_on()?, switches),
            Some(Meaning::Pass(pass)) => iree_passes::switch(pass, is_on()?, switches),
            Some(Meaning::DebugTarget(option)) => iree_passes::debug_target(option, value, switches),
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
    warn_of_idle_bounds(&arguments.parameters);
    backends.apply(target)
}

fn warn_of_idle_bounds(flags: &parameters::Arguments) {
    let (exports, imports) = (flags.export_parameters.is_some(), !flags.import_parameters.is_empty());
    for (is_idle, name, done) in [
        (flags.fewest_exported_bytes > 0 && !exports, "export-minimum-size", "exported"),
        (flags.most_imported_bytes.is_some() && !imports, "import-maximum-size", "imported"),
        (!flags.imported_keys.is_empty() && !imports, "import-keys", "imported"),
    ] {
        if is_idle {
            report::warning(&format!("--iree-parameter-{name} has no effect: no parameters are {done}"));
        }
    }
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
