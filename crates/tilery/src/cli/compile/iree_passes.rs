//! IREE's flags that switch a pass.

use crate::cli::{Failure, Result, switches};

enum Effect {
    /// Its value is `true` or `false`, and `true` if left out.
    Switch,
}

/// A flag, its pass, and what it does to that.
const FLAGS: &[(&str, &str, Effect)] = &[
    ("iree-flow-export-benchmark-funcs", "iree-flow-export-benchmark-funcs-pass", Effect::Switch),
    ("iree-flow-trace-dispatch-tensors", "iree-flow-inject-dispatch-tracing", Effect::Switch),
    (
        "iree-dispatch-creation-enable-fuse-horizontal-contractions",
        "iree-dispatch-creation-fuse-horizontal-contractions",
        Effect::Switch,
    ),
];

/// Returns whether it is such a flag.
pub fn apply(name: &str, value: &str, switches: &mut switches::Arguments) -> Result<bool> {
    let Some(&(_, pass, ref effect)) = FLAGS.iter().find(|(flag, ..)| *flag == name) else { return Ok(false) };
    match (effect, value) {
        (Effect::Switch, "" | "true" | "1") => switches.enable_pass.push(pass.into()),
        (Effect::Switch, "false" | "0") => switches.disable_pass.push(pass.into()),
        (Effect::Switch, _) => return Err(Failure::usage(format!("--{name} takes true or false"))),
    }
    Ok(true)
}
