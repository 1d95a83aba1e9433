//! The flags of `tilery compile`, as `tilery tune` takes them.

use super::{Arguments, iree_flags, options, target};
use crate::cli::{Failure, Result, files, model};
use std::path::{Path, PathBuf};
use tilery_compiler::{Options, Source};

/// The model, how to compile it, and where its spec goes.
pub fn prepare_for_tuning(arguments: &mut Arguments) -> Result<(Source, Options, PathBuf)> {
    let mut request = target::Request::new(arguments);
    iree_flags::apply(arguments, &mut request)?;
    if arguments.compile_to.is_some() || arguments.emit.is_some() || arguments.dump_kernels.is_some() {
        let failure =
            Failure::usage("--compile-to, --emit and --dump-kernels are not for tuning, which writes only a spec");
        return Err(failure.help("give them to `tilery compile`, with --tuning-spec"));
    }
    tilery_compiler::parse_vm_options(&arguments.vm_options).map_err(Failure::Usage)?;
    let name = arguments.model.file_name().filter(|_| !files::is_standard_stream(&arguments.model));
    let usual = || name.map_or(Path::new("model"), Path::new).with_extension("spec.mlir");
    let output = arguments.output.clone().unwrap_or_else(usual);
    files::check_output(&output, &arguments.model)?;
    let options = options(arguments, &request, &output)?;
    if let Some(gpu) = options.target.iter().chain(&options.other_targets).find(|target| target.is_gpu()) {
        let failure =
            Failure::usage(format!("`tilery tune` times kernels on this CPU, so it cannot tune for {}", gpu.name()));
        return Err(failure.help("write a spec by hand, and give it to `tilery compile` with --tuning-spec"));
    }
    Ok((model::open(&arguments.model)?, options, output))
}
