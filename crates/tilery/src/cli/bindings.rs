//! Devices and targets by the names that the command line knows, for the Python package.

use super::call::devices::{self, Device};
use super::{Failure, compile};
use tilery_compiler::Target;
use tilery_ir::{Error, Result};
use tilery_runtime::{Module, Options};

fn plain(failure: Failure) -> Error {
    match failure {
        Failure::Error(error) | Failure::Run(error, _) | Failure::Usage(error) => error,
        Failure::ClosedPipe => Error::new("the output was closed"),
    }
}

fn parse(names: &[String]) -> Result<Vec<Device>> {
    let unknown = |name, known| Error::new(format!("there is no device '{name}'")).help(known);
    names.iter().map(|name| devices::parse(name).map_err(|known| unknown(name, known))).collect()
}

/// The targets with these names, or else that of the first GPU among the devices. Empty for this machine's CPU.
pub fn targets(names: &[String], devices: &[String]) -> Result<Vec<Target>> {
    let of_device = if names.is_empty() { devices::gpu_target(&parse(devices)?).map_err(plain)? } else { None };
    names.iter().chain(&of_device).map(|name| compile::target::named(name.trim()).map_err(plain)).collect()
}

/// Gives the options these devices, or else the best that the module was compiled for.
pub fn place(devices: &[String], module: &Module, options: &mut Options) -> Result<()> {
    let devices = parse(devices)?;
    devices::check(&devices, options.threads, options.native_code).map_err(plain)?;
    devices::choose(&devices, module, options).map(drop).map_err(plain)
}
