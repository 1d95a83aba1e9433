//! Copies of a context's state, taken and put back through exports that the compiler hides in the module.

mod accessors;
mod file;

pub(crate) use accessors::Accessors;

use crate::error::{Error, Result};
use crate::{Context, Tensor, Value};
use std::sync::Arc;

/// The values that a module's mutable globals had in one context at one time.
///
/// Nothing that a context does later changes it, and clones share it. It fits every module whose globals have the same
/// names and types, whatever the target or the compiler's version.
///
/// ```no_run
/// # use tilery_runtime::{Context, Module, Options, Snapshot};
/// # let (module, prompt) = (Module::open("decoder.vmfb")?, []);
/// let mut context = Context::new(&module, &Options::default())?;
/// context.call("main", &prompt)?;
/// context.snapshot()?.save("prompt.safetensors")?;
///
/// let mut other = Context::new(&module, &Options::default())?;
/// other.restore(&Snapshot::open("prompt.safetensors")?)?;
/// # Ok::<(), tilery_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot(Arc<[(String, Tensor)]>);

impl Snapshot {
    /// Each global's name and value, in the order of the names. A scalar is a tensor of rank 0.
    pub fn tensors(&self) -> impl Iterator<Item = (&str, &Tensor)> {
        self.0.iter().map(|(name, tensor)| (name.as_str(), tensor))
    }

    fn new(mut tensors: Vec<(String, Tensor)>) -> Self {
        tensors.sort_unstable_by(|first, second| first.0.cmp(&second.0));
        Self(tensors.into())
    }

    fn get(&self, name: &str) -> Option<&Tensor> {
        self.0.binary_search_by(|entry| entry.0.as_str().cmp(name)).ok().map(|index| &self.0[index].1)
    }
}

impl Context {
    /// Copies the state. It is an error if the module has none.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let module = self.module().clone();
        let accessors = module.accessors()?;
        let values = self.invoke(&accessors.save, &[]).map_err(|error| error.within("the state cannot be saved"))?;
        accessors.snapshot_of(values)
    }

    /// Replaces the state by a copy of the snapshot. If that does not fit the module, nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let module = self.module().clone();
        let accessors = module.accessors()?;
        let values = accessors.arguments_for(snapshot)?;
        self.invoke(&accessors.restore, &values).map(drop).map_err(|error| error.within("the state cannot be restored"))
    }

    /// Adds the state's sizes, which the caller cannot see, to the error of a call.
    pub(crate) fn explain_state(&mut self, error: Error) -> Error {
        const MOST_SIZES: usize = 4;
        let module = self.module().clone();
        let Some(function) = module.accessors().ok().and_then(|accessors| accessors.sizes.as_ref()) else {
            return error;
        };
        let Ok(values) = self.invoke(function, &[]) else { return error };
        let sizes = function.outputs().iter().zip(values).filter_map(|(output, value)| match value {
            Value::I64(size) => Some(format!("{} is {size}", output.name())),
            _ => None,
        });
        error.noting(format_args!("in the state, {}", sizes.take(MOST_SIZES).collect::<Vec<_>>().join(", ")))
    }
}
