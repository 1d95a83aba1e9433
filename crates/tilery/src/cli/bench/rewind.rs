//! Takes a state that grows back to where it was, so that every timed call does the same work.

use crate::cli::Result;
use crate::cli::call::Call;
use tilery_abi::state::{LENGTH_KEY, RESET_KEY, TRUNCATE_KEY};
use tilery_runtime::{Snapshot, Value};

pub enum Rewind {
    Needless,
    /// The export, and its arguments. It keeps the room that the state has, as a run of real calls would.
    Truncate(String, Vec<Value>),
    Restore(Snapshot),
}

impl Rewind {
    /// Makes the first call, and returns its results too.
    pub fn learn(call: &mut Call) -> Result<(Self, Vec<Value>)> {
        let module = call.module.clone();
        let holders = call.context.modules_with_state().unwrap_or_default();
        // These exports know nothing of other modules' state.
        let export = |key| module.attribute(key).filter(|_| holders == [module.name()]);
        let [reset, length, truncate] = [RESET_KEY, LENGTH_KEY, TRUNCATE_KEY].map(export);
        // With --state, sizes that do not grow change only in the first call.
        if holders.is_empty() || (reset.is_some() && length.is_none()) {
            return Ok((Self::Needless, call.once()?));
        }
        let before = call.context.snapshot()?;
        let length = length.map(|length| call.context.call(length, &[])).transpose()?;
        let results = call.once()?;
        let after = call.context.snapshot()?;
        let pairs = || before.tensors().zip(after.tensors()).map(|((_, old), (_, new))| (old.shape(), new.shape()));
        let has_shrunk = pairs().any(|(old, new)| old.iter().zip(new).any(|(old, new)| new < old));
        let rewind = match truncate.zip(length) {
            _ if pairs().all(|(old, new)| old == new) => Self::Needless,
            Some((truncate, length)) if !has_shrunk => Self::Truncate(truncate.into(), length),
            _ => Self::Restore(before.clone()),
        };
        Ok((rewind, results))
    }

    pub fn apply(&self, call: &mut Call) -> Result<()> {
        match self {
            Self::Needless => {}
            Self::Truncate(function, length) => _ = call.context.call(function, length)?,
            Self::Restore(snapshot) => call.context.restore(snapshot)?,
        }
        Ok(())
    }
}
