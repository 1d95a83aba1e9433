//! Compares the versions of the modules that a module imports from with those that this runtime provides.

use crate::error::{Result, ensure};
use tilery_abi::module::{Import, Module};
use tilery_abi::{hal, parameters};

/// Refuses a module that needs a newer version, or a function of an older one that has since changed or gone.
pub fn check(module: &Module) -> Result<()> {
    for dependency in module.dependencies.iter().filter(|dependency| !dependency.optional) {
        let (name, needed) = (&dependency.name, dependency.minimum_version);
        let provided = match name.as_str() {
            "hal" => hal::VERSION,
            "io_parameters" => parameters::VERSION,
            _ => continue,
        };
        let is_current = name != "hal" || needed == provided || !module.imports.iter().any(has_changed);
        ensure!(
            needed <= provided && is_current,
            "the module was compiled for version {needed} of {name}, and this runtime provides version {provided}; \
             compile the model again with this release"
        );
    }
    Ok(())
}

fn has_changed(import: &Import) -> bool {
    let is_gone =
        |name| hal::Function::from_name(name).is_none_or(|known| known.import().signature != import.signature);
    !import.optional && import.name.strip_prefix("hal.").is_some_and(is_gone)
}
