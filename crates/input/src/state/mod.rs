//! State that lasts from call to call: `--state`, and the functions that save and restore any module's.
//!
//! [`names`] pairs inputs with outputs, [`sizes`] learns how their dynamic sizes behave, [`keep`] moves them into
//! globals, and [`exports`] adds `reset` and its kin. All of it runs on core ops, whose sizes can be analysed.

mod accessors;
mod exports;
mod keep;
mod names;
mod sizes;

pub use accessors::ADD_STATE_ACCESSORS;
pub(crate) use names::is_paired;

use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Attr, Builder, Ir, Op, Result, Value};
use tilery_passes::{CANONICALIZE, CSE, Options, Pass};

/// An attribute of the module: a list of `"INPUTS=OUTPUTS"`.
pub const STATE_ATTR: &str = "tilery.state";
/// On an argument or a global. A global's dimensions are equal to all of the same name, and kernels rely on it.
const DIM_NAMES: &str = "tilery.dim_names";
const NAME: &str = "iree.abi.name";

pub static KEEP_STATE: Pass = Pass::new(
    "tilery-keep-state",
    "Turns the inputs and outputs that the module's attribute tilery.state pairs into mutable globals",
    keep_state,
);

fn keep_state(ir: &mut Ir, root: Op, _: &Options) -> Result<()> {
    let Some(attr) = ir.remove_attr(root, STATE_ATTR) else { return Ok(()) };
    let patterns: Option<Vec<&str>> = attr.as_array().and_then(|items| items.iter().map(Attr::as_str).collect());
    let patterns = patterns
        .filter(|patterns| !patterns.is_empty())
        .ok_or_else(|| ir.error(root, format!("{STATE_ATTR} must be a list such as [\"past.*=present.*\"]")))?;
    let mut slots = names::pair(ir, root, &patterns)?;
    let layout = sizes::analyse(ir, &slots)?;
    let exports = exports::Exports::declare(ir, root, &slots, &layout);
    keep::move_into_globals(ir, root, &mut slots, &layout);
    exports.define(ir, &slots, &layout);
    [&CANONICALIZE, &CSE, &CANONICALIZE].iter().try_for_each(|pass| pass.apply(ir, root))
}

fn compare(b: &mut Builder, predicate: IntPredicate, lhs: &Size, rhs: &Size) -> Value {
    let (lhs, rhs) = (lhs.materialize(b), rhs.materialize(b));
    b.cmpi(predicate, lhs, rhs)
}

/// Adds an attribute to those of the compiled module.
fn reflect(ir: &mut Ir, root: Op, key: &'static str, value: &str) {
    let known = ir.attr(root, "iree.reflection").and_then(Attr::as_dict).cloned().unwrap_or_default();
    ir.set_attr(root, "iree.reflection", known.with(key, value));
}
