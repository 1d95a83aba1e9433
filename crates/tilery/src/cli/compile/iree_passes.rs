//! IREE's flags that switch a pass.

use crate::cli::{Failure, Result, switches};

enum Effect {
    /// Its value is `true` or `false`, and `true` if left out.
    Switch,
    /// As a switch, for this option of the pass. The pass runs either way.
    Turns(&'static str),
}

const DATA_TILING_HINTS: &str = "iree-dispatch-creation-annotate-data-tiling-hints";

/// A flag, its pass, and what it does to that.
const FLAGS: &[(&str, &str, Effect)] = &[
    ("iree-flow-zero-fill-empty-tensors", "iree-flow-initialize-empty-tensors", Effect::Turns("zero-fill")),
    ("iree-flow-export-benchmark-funcs", "iree-flow-export-benchmark-funcs-pass", Effect::Switch),
    ("iree-flow-trace-dispatch-tensors", "iree-flow-inject-dispatch-tracing", Effect::Switch),
    ("iree-dispatch-creation-data-tiling", DATA_TILING_HINTS, Effect::Turns("run-time-operands")),
    ("iree-global-opt-data-tiling", DATA_TILING_HINTS, Effect::Turns("run-time-operands")),
    ("iree-opt-data-tiling", DATA_TILING_HINTS, Effect::Turns("run-time-operands")),
    (
        "iree-dispatch-creation-enable-split-reduction",
        "iree-dispatch-creation-set-split-reduction-sizes",
        Effect::Switch,
    ),
    (
        "iree-dispatch-creation-enable-fuse-horizontal-contractions",
        "iree-dispatch-creation-fuse-horizontal-contractions",
        Effect::Switch,
    ),
];

/// Returns whether it is such a flag.
pub fn apply(name: &str, value: &str, switches: &mut switches::Arguments) -> Result<bool> {
    if name == "iree-llvmcpu-enable-ukernels" {
        let which = if value.is_empty() { "all" } else { value };
        let passes = ["iree-codegen-cpu-prepare-ukernels", "iree-codegen-cpu-lower-to-ukernels"];
        switches.enable_pass.extend(passes.map(|pass| format!("{pass}=ukernels={which}")));
        return Ok(true);
    }
    let Some(&(_, pass, ref effect)) = FLAGS.iter().find(|(flag, ..)| *flag == name) else { return Ok(false) };
    match (effect, value) {
        (Effect::Switch, "" | "true" | "1") => switches.enable_pass.push(pass.into()),
        (Effect::Switch, "false" | "0") => switches.disable_pass.push(pass.into()),
        (Effect::Turns(option), "" | "true" | "1") => switches.enable_pass.push(format!("{pass}={option}")),
        (Effect::Turns(_), "false" | "0") => {}
        (Effect::Switch | Effect::Turns(_), _) => return Err(Failure::usage(format!("--{name} takes true or false"))),
    }
    Ok(true)
}
