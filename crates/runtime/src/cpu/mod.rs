//! Loads machine code and runs it on this machine's cores.

#![allow(unsafe_code)]

mod denormals;
mod elf;
mod executable;
mod launch;
mod workers;

pub use denormals::FlushDenormals;
pub use executable::Executable;
pub use launch::Launcher;
pub use workers::Workers;

use crate::error::{Result, ensure};
use tilery_abi::cpu::{AARCH64_FEATURES, HOST_ARCHITECTURE, X86_64_FEATURES, host_features};

/// The name by which modules know the code that this machine runs.
pub const FORMAT: &str = if cfg!(target_arch = "x86_64") {
    "embedded-elf-x86_64"
} else if cfg!(target_arch = "aarch64") {
    "embedded-elf-arm_64"
} else {
    "embedded-elf-riscv_64"
};

/// Refuses a module that records an architecture, or features, that this CPU lacks.
pub fn check_requirements(architecture: Option<&str>, features: Option<&str>) -> Result<()> {
    const MEND: &str = "compile the model again on this machine, or with a --target that it supports";
    let architecture = architecture.unwrap_or(HOST_ARCHITECTURE);
    ensure!(
        architecture == HOST_ARCHITECTURE,
        "the module is for {architecture}, and this CPU is {HOST_ARCHITECTURE}; {MEND}"
    );
    let detectable = match HOST_ARCHITECTURE {
        "x86_64" => X86_64_FEATURES,
        "aarch64" => AARCH64_FEATURES,
        _ => &[],
    };
    let present = host_features();
    let needed = features.unwrap_or_default().split(',').map(|feature| feature.trim_start_matches('+'));
    let missing: Vec<&str> =
        needed.filter(|feature| detectable.contains(feature) && !present.contains(feature)).collect();
    ensure!(missing.is_empty(), "the module needs CPU features that this CPU lacks: {}; {MEND}", missing.join(", "));
    Ok(())
}
