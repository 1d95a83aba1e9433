//! Looking at single dispatches: tracing them, stopping after one, and timing each alone.

mod benchmarks;
mod open_sizes;
mod stop;
mod targets;

pub use benchmarks::EXPORT_BENCHMARK_FUNCS;
pub use targets::{INJECT_DISPATCH_TRACING, INSERT_DEBUG_TARGET_AT_ORDINAL, INSERT_DEBUG_TARGET_AT_SYMBOL};

use crate::host;
use tilery_dialects::flow;
use tilery_ir::{Ir, Op};

/// In textual order, which is how they are numbered.
fn dispatches(ir: &Ir, root: Op) -> Vec<Op> {
    host::ops(ir, root).into_iter().filter(|&op| ir.is(op, &flow::DISPATCH)).collect()
}

/// The name of the export that a dispatch runs, which is also its kernel's in a profile.
fn kernel_name(ir: &Ir, dispatch: Op) -> &str {
    flow::entry_point(ir, dispatch).as_symbol_path().and_then(<[String]>::last).map_or("", String::as_str)
}

/// Whether users call the function. Those that the runtime calls start with two underscores.
fn is_entry(ir: &Ir, function: Op) -> bool {
    !ir.is_private(function) && ir.symbol_name(function).is_some_and(|name| !name.starts_with("__"))
}
