//! Executables for AMD GPUs: what they hold, and which processors can run them. Their bytes are not trusted.

mod code_object;
mod container;

pub use crate::exports::Export;
pub(crate) use code_object::Aligned;
pub use code_object::CodeObject;
pub use container::{Executable, Image};

use crate::mismatch;
use tilery_runtime::{Gpu, Module, Result};

/// Whether code for one target id, such as `gfx942:xnack-`, runs on a GPU with another.
pub fn fits(code: &str, gpu: &str) -> bool {
    let (mut needs, mut has) = (code.split(':'), gpu.split(':'));
    let (Some(wanted), Some(processor)) = (needs.next(), has.next()) else { return false };
    let contradicts = |need: &str| {
        has.clone().any(|one| one != need && one.trim_end_matches(['+', '-']) == need.trim_end_matches(['+', '-']))
    };
    // Which processors a generic target such as `gfx9-4-generic` covers is left to the driver.
    (wanted == processor || wanted.ends_with("-generic")) && !needs.any(contradicts)
}

/// The first that fits one of the module's executables. There is at least one GPU.
pub(crate) fn choose(mut gpus: Vec<Gpu>, module: &Module) -> Result<Gpu> {
    let executables = module.constants().filter_map(|bytes| Executable::read(bytes).ok());
    let mut targets: Vec<String> = executables.filter_map(|executable| Some(executable.target()?.into())).collect();
    targets.sort();
    targets.dedup();
    let runs = |gpu: &Gpu| targets.is_empty() || targets.iter().any(|target| fits(target, gpu.architecture()));
    if let Some(place) = gpus.iter().position(runs) {
        return Ok(gpus.swap_remove(place));
    }
    let mut present: Vec<&str> = gpus.iter().map(Gpu::architecture).collect();
    present.dedup();
    Err(mismatch(&targets.join(" or "), &present, gpus[0].is_simulated()))
}

#[test]
fn code_fits_its_processor_unless_a_feature_differs() {
    for (code, is_fit) in [
        ("gfx942", true),
        ("gfx942:xnack-", true),
        ("gfx942:sramecc+:xnack-", true),
        ("gfx9-4-generic", true),
        ("gfx942:xnack+", false),
        ("gfx942:sramecc-:xnack-", false),
        ("gfx950", false),
        ("", false),
    ] {
        assert_eq!(fits(code, "gfx942:sramecc+:xnack-"), is_fit, "{code}");
    }
    assert!(fits("gfx942:xnack+", "gfx942"));
}
