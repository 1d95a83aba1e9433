//! Loads machine code and runs it on this machine's cores.

#![allow(unsafe_code)]

mod denormals;
mod elf;
mod executable;
mod instruction_cache;
mod launch;
mod workers;

pub use denormals::FlushDenormals;
pub use elf::Image;
pub use executable::Executable;
pub use launch::{Launcher, count_workgroups};
pub use workers::Workers;

use crate::error::{Result, ensure};
use tilery_abi::cpu::{HOST_ARCHITECTURE, host_has};
use tilery_abi::variants::{self, Variant};

/// The name by which modules know the code that this machine runs.
pub const FORMAT: &str = if cfg!(target_arch = "x86_64") {
    "embedded-elf-x86_64"
} else if cfg!(target_arch = "aarch64") {
    "embedded-elf-arm_64"
} else {
    "embedded-elf-riscv_64"
};

const MEND: &str = "compile the model again on this machine, or with a --target that it supports";

/// Refuses a module that lists variants, of which this CPU can run none. It may have others for `gpus`.
pub fn check_variants(listed: Option<&str>, gpus: Option<&str>, native_code: bool) -> Result<()> {
    let Some(variants) = listed.map(variants::decode) else { return Ok(()) };
    if variants.iter().any(Variant::is_portable) {
        return Ok(());
    }
    ensure!(native_code, "the module has only variants of machine code, and that is turned off; add vmvx to --target");
    let misfits: Vec<String> = variants.iter().filter_map(Variant::misfit).collect();
    ensure!(
        misfits.len() < variants.len(),
        "no variant of the module fits this {HOST_ARCHITECTURE} CPU ({}{}); {MEND}",
        misfits.join("; "),
        gpus.map_or(String::new(), |gpus| format!("; those for {gpus} need a GPU as the device"))
    );
    Ok(())
}

/// Refuses a module that records an architecture, or features, that this CPU lacks.
pub fn check_requirements(architecture: Option<&str>, features: Option<&str>) -> Result<()> {
    if architecture == Some(tilery_abi::vmvx::NAME) {
        return Ok(());
    }
    let architecture = architecture.unwrap_or(HOST_ARCHITECTURE);
    ensure!(
        architecture == HOST_ARCHITECTURE,
        "the module is for {architecture}, and this CPU is {HOST_ARCHITECTURE}; {MEND}"
    );
    let needed = features.unwrap_or_default().split(',').map(|feature| feature.trim_start_matches('+'));
    let missing: Vec<&str> = needed.filter(|feature| host_has(feature) == Some(false)).collect();
    ensure!(missing.is_empty(), "the module needs CPU features that this CPU lacks: {}; {MEND}", missing.join(", "));
    Ok(())
}
