//! IREE's two flags that name a dispatch, which become options of one of two passes.

use crate::cli::switches;

/// Returns whether it is such a flag.
pub fn apply(name: &str, target: &str, switches: &mut switches::Arguments) -> bool {
    let option = match name {
        "iree-flow-break-dispatch" => "break-debug-target",
        "iree-flow-trace-dispatch" => "trace-debug-target",
        _ => return false,
    };
    let pass =
        format!("iree-flow-insert-debug-target-at-{}=", if target.starts_with('@') { "ordinal" } else { "symbol" });
    match switches.enable_pass.iter_mut().find(|enabled| enabled.starts_with(&pass)) {
        Some(enabled) => *enabled = format!("{enabled} {option}=\"{target}\""),
        None => switches.enable_pass.push(format!("{pass}{option}=\"{target}\"")),
    }
    true
}
