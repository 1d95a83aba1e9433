//! The passes and options that IREE's flags stand for.

use crate::cli::{report, switches};

const DATA_TILING_HINTS: &str = "iree-dispatch-creation-annotate-data-tiling-hints";

pub fn switch(pass: &str, is_on: bool, switches: &mut switches::Arguments) {
    if is_on { &mut switches.enable_pass } else { &mut switches.disable_pass }.push(pass.into());
}

pub fn data_tiling(flag: &str, is_on: bool, switches: &mut switches::Arguments) {
    if is_on {
        switches.enable_pass.push(format!("{DATA_TILING_HINTS}=run-time-operands"));
    } else {
        report::warning(&format!(
            "--{flag}=false has no effect: weights are packed unless --disable-pass={DATA_TILING_HINTS} is given"
        ));
    }
}

pub fn zero_fill(is_on: bool, switches: &mut switches::Arguments) {
    switches.enable_pass.extend(is_on.then(|| "iree-flow-initialize-empty-tensors=zero-fill".into()));
}

pub fn cpu_microkernels(list: &str, switches: &mut switches::Arguments) {
    let which = if list.is_empty() { "all" } else { list };
    let passes = ["iree-codegen-cpu-prepare-ukernels", "iree-codegen-cpu-lower-to-ukernels"];
    switches.enable_pass.extend(passes.map(|pass| format!("{pass}=ukernels={which}")));
}

/// One of two passes takes the option, by how the dispatch is named.
pub fn debug_target(option: &str, target: &str, switches: &mut switches::Arguments) {
    let pass =
        format!("iree-flow-insert-debug-target-at-{}=", if target.starts_with('@') { "ordinal" } else { "symbol" });
    match switches.enable_pass.iter_mut().find(|enabled| enabled.starts_with(&pass)) {
        Some(enabled) => *enabled = format!("{enabled} {option}=\"{target}\""),
        None => switches.enable_pass.push(format!("{pass}{option}=\"{target}\"")),
    }
}
