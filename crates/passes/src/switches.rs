//! Users' choices of optional passes. They stand on the module, so that they hold when compilation resumes.

use crate::{Options, Pass};
use tilery_ir::{Attr, Ir, Op, Result};

/// A dictionary by the names of passes: a string of options for one that is on, and a unit for one that is off.
const ATTR: &str = "tilery.passes";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Switch {
    Off,
    /// With these options.
    On(String),
}

impl Switch {
    /// The choice that the module around `op` records for `pass`.
    pub fn of(ir: &Ir, op: Op, pass: &Pass) -> Option<Self> {
        let choices = std::iter::once(op).chain(ir.ancestors(op)).find_map(|op| ir.attr(op, ATTR))?;
        Some(choices.as_dict()?.get(pass.name)?.as_str().map_or(Self::Off, |options| Self::On(options.into())))
    }

    pub fn record(&self, ir: &mut Ir, module: Op, pass: &Pass) {
        let choices = ir.attr(module, ATTR).and_then(Attr::as_dict).cloned().unwrap_or_default();
        let choice = if let Self::On(options) = self { options.as_str().into() } else { Attr::Unit };
        ir.set_attr(module, ATTR, choices.with(pass.name, choice));
    }
}

/// The options with which a pipeline runs `pass`, if it does.
pub fn choose(ir: &Ir, root: Op, pass: &Pass, inherited: &Options) -> Result<Option<Options>> {
    let Some(is_on_by_default) = pass.is_on_by_default else { return Ok(Some(inherited.clone())) };
    match Switch::of(ir, root, pass) {
        Some(Switch::On(text)) => {
            let mut options = Options::parse(pass, &text)?;
            options.add_defaults(inherited);
            Ok(Some(options))
        }
        Some(Switch::Off) => Ok(None),
        None => Ok(is_on_by_default.then(|| inherited.clone())),
    }
}
