//! Copies of a context's state, taken and put back through exports that the compiler hides in the module.

mod accessors;
mod file;

pub(crate) use accessors::Accessors;

use crate::error::{Error, Result, ensure};
use crate::vm::stores_globals;
use crate::{Context, Module, Tensor, Value};
use std::collections::HashSet;
use std::sync::Arc;
use tilery_abi::state::{ELEMENTS_KEY, UNSAVED_KEY};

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
    /// A global of one of [`Options::modules`](crate::Options::modules) is named as `module::global`.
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

/// A module that has state.
struct Holder {
    index: usize,
    module: Module,
    /// What comes before its globals' names in a snapshot.
    prefix: String,
}

impl Context {
    /// Copies the state of all compiled modules. It is an error if there is none, or if a part cannot be copied.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut tensors = Vec::new();
        for Holder { index, module, prefix } in self.holders()? {
            let accessors = module.accessors()?;
            let values = self.invoke(index, &accessors.save, &[]);
            let values = values.map_err(|error| error.within("the state cannot be saved"))?;
            tensors.extend(accessors.entries(&prefix, values)?);
        }
        Ok(Snapshot::new(tensors))
    }

    /// Replaces the state by a copy of the snapshot. If that does not fit the modules, nothing changes.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        const MOST_PROBLEMS: usize = 5;
        let holders = self.holders()?;
        let (mut arguments, mut names, mut problems) = (Vec::new(), HashSet::new(), Vec::new());
        for Holder { module, prefix, .. } in &holders {
            arguments.push(module.accessors()?.arguments_for(prefix, snapshot, &mut problems));
            names.extend(module.accessors()?.names(prefix));
        }
        let extra = snapshot.tensors().filter(|&(name, _)| !names.contains(name));
        problems.extend(extra.map(|(name, _)| format!("the module has no '{}'", name.escape_debug())));
        if problems.len() > MOST_PROBLEMS {
            let more = format!("and {} more", problems.len() - MOST_PROBLEMS);
            problems.splice(MOST_PROBLEMS.., [more]);
        }
        ensure!(problems.is_empty(), "the state does not fit the module: {}", problems.join("; "));
        for (holder, values) in holders.iter().zip(arguments) {
            let outcome = self.invoke(holder.index, &holder.module.accessors()?.restore, &values);
            outcome.map_err(|error| error.within("the state cannot be restored"))?;
        }
        Ok(())
    }

    /// The names of the modules that a snapshot would hold, or the error that taking one would give.
    #[doc(hidden)]
    pub fn modules_with_state(&self) -> Result<Vec<String>> {
        Ok(self.holders()?.iter().map(|holder| holder.module.name().into()).collect())
    }

    /// At least one. A module with no accessors is left out only if no call can change it.
    fn holders(&self) -> Result<Vec<Holder>> {
        let (mut holders, mut names) = (Vec::new(), HashSet::new());
        for linked in &self.linkage.modules {
            let (index, module) = (linked.index, linked.module.clone());
            let is_last = index == self.linkage.main().index;
            let prefix = if is_last { String::new() } else { format!("{}::", module.name()) };
            match module.accessors() {
                Ok(accessors) => {
                    for name in accessors.names(&prefix) {
                        ensure!(names.insert(name.clone()), "two globals would be saved as '{name}'; rename one");
                    }
                    holders.push(Holder { index, module, prefix });
                }
                Err(error) if self.linkage.modules.len() > 1 => {
                    let outcome = self.check_stateless(index, &module, error);
                    outcome.map_err(|error| error.within(format_args!("in the module {}", module.name())))?;
                }
                Err(_) => {}
            }
        }
        if holders.is_empty() {
            self.module().check_state()?;
        }
        Ok(holders)
    }

    /// For a module that has no accessors, because of `why`.
    fn check_stateless(&self, index: usize, module: &Module, why: Error) -> Result<()> {
        // Tilery's compiler says what is state. Any other global that its calls store to is a cache.
        if module.attribute("tilery.version").is_some() {
            return module.attribute(UNSAVED_KEY).or(module.attribute(ELEMENTS_KEY)).map_or(Ok(()), |_| Err(why));
        }
        let exports = module.functions().iter().map(|export| export.function).collect();
        ensure!(
            !stores_globals(&module.program().functions, exports) && !self.machine.holds_containers(index),
            "calls can change its globals, but only a model that Tilery compiled can save and restore them"
        );
        Ok(())
    }

    /// Adds the state's sizes, which the caller cannot see, to the error of a call.
    pub(crate) fn explain_state(&mut self, error: Error) -> Error {
        const MOST_SIZES: usize = 4;
        let module = self.module().clone();
        let Some(function) = module.accessors().ok().and_then(|accessors| accessors.sizes.as_ref()) else {
            return error;
        };
        let Ok(values) = self.invoke(self.linkage.main().index, function, &[]) else { return error };
        let sizes = function.outputs().iter().zip(values).filter_map(|(output, value)| match value {
            Value::I64(size) => Some(format!("{} is {size}", output.name())),
            _ => None,
        });
        error.noting(format_args!("in the state, {}", sizes.take(MOST_SIZES).collect::<Vec<_>>().join(", ")))
    }
}
