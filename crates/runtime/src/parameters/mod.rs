//! Weights that lie outside a module: where they come from, whether they fit it, and the imports that serve them.

mod check;
mod convert;
mod entry;
mod imports;
mod manifest;
mod problems;
mod similar;
mod store;

pub use imports::call;
pub use manifest::Manifest;
pub use store::Store;

use crate::Tensor;
use crate::error::{Error, Result, error};
use crate::memory::Buffer;
use crate::sharing::Slots;
use entry::{Entry, Name, Scopes};
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use tilery_parameters::Item;

/// Named weights for the modules that were compiled without theirs. A name is a key in an optional scope.
///
/// Clones share everything. Contexts of one [`Module`](crate::Module) that are given clones of one set also share
/// the weights that are packed from it, which are kept until the module or the set is gone.
///
/// ```no_run
/// use tilery_runtime::{Context, Module, Options, Parameters};
///
/// let mut options = Options::default();
/// options.parameters = Parameters::open("model.safetensors")?;
/// let context = Context::new(&Module::open("model.vmfb")?, &options)?;
/// # Ok::<(), tilery_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Parameters {
    scopes: Arc<Scopes>,
    slots: Arc<Slots>,
}

impl Parameters {
    /// The parameters of one file, with no scope: see [`Self::add_file`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut parameters = Self::default();
        parameters.add_file(None, path).map(|()| parameters)
    }

    /// Maps a safetensors, GGUF or IRPA file, or the shards of a `.safetensors.index.json` or a folder.
    /// If the scope already has one of its keys, that is an error and nothing is added.
    ///
    /// While anything from it is in use, a file may be replaced or removed, but not changed in place.
    pub fn add_file(&mut self, scope: Option<&str>, path: impl AsRef<Path>) -> Result<()> {
        let (scope, path) = (scope.unwrap_or_default(), path.as_ref());
        let files = tilery_parameters::open(path, Buffer::open).map_err(|why| Error::new(why.to_string()))?;
        let origin: Arc<str> = path.display().to_string().into();
        let mut added = Vec::new();
        for file in files {
            for found in file.index.entries {
                let name = Name { scope, key: &found.name };
                if let Some(earlier) = self.scopes.get(name) {
                    let place = earlier.place();
                    return Err(error!("the parameter {name} is both in {place} and in {origin}; supply it only once"));
                }
                added.push((found.name.clone(), Entry::in_file(found, &file.bytes, &origin)?));
            }
        }
        let scopes = self.changed();
        added.into_iter().for_each(|(key, entry)| scopes.insert(Name { scope, key: &key }, entry));
        Ok(())
    }

    /// Adds a tensor without copying it, in place of any parameter of that name.
    pub fn insert(&mut self, scope: Option<&str>, key: &str, tensor: &Tensor) -> Result<()> {
        let entry = Entry::of_tensor(tensor)?;
        self.changed().insert(Name { scope: scope.unwrap_or_default(), key }, entry);
        Ok(())
    }

    /// The keys in a scope, sorted.
    pub fn keys(&self, scope: Option<&str>) -> Vec<&str> {
        self.scopes.entries(scope.unwrap_or_default()).map(|(key, _)| key).collect()
    }

    /// A parameter's value. One that has no type, or is in quantised blocks, is a vector of `ui8`.
    pub fn get(&self, scope: Option<&str>, key: &str) -> Result<Tensor> {
        let name = Name { scope: scope.unwrap_or_default(), key };
        self.scopes.get(name).ok_or_else(|| error!("there is no parameter {name}"))?.to_tensor()
    }

    /// A whole scope, to be written as a file.
    #[doc(hidden)]
    pub fn items(&self, scope: &str) -> Vec<Item<'_>> {
        self.scopes.entries(scope).map(|(key, entry)| entry.to_item(key)).collect()
    }

    /// `None` for an empty set, since all of those are alike.
    pub(crate) fn slots(&self) -> Option<&Slots> {
        self.scopes.names().next().map(|_| &*self.slots)
    }

    /// What was packed from the old contents stays with the clones that still have them.
    fn changed(&mut self) -> &mut Scopes {
        self.slots = Arc::default();
        Arc::make_mut(&mut self.scopes)
    }
}

impl fmt::Debug for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let counts = self.scopes.names().map(|scope| (scope, self.scopes.entries(scope).count()));
        f.write_str("Parameters ").and_then(|()| f.debug_map().entries(counts).finish())
    }
}
