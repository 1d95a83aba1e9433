//! A module that has been read and verified.

use crate::Signature;
use crate::error::{Error, Result, error};
use crate::memory::Buffer;
use crate::vm::Program;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use tilery_abi::module::{self as format, Attributes};

/// A verified `.vmfb` module. Clones and contexts share its code and weights.
#[derive(Clone)]
pub struct Module(Arc<Contents>);

struct Contents {
    program: Program,
    exports: Vec<Signature>,
    /// The export that sets up a context.
    initializer: Option<usize>,
    attributes: Attributes,
}

fn map(path: &Path) -> io::Result<Buffer> {
    let mut file = File::open(path)?;
    // Pipes, empty files and some file systems cannot be mapped.
    Buffer::map(&file).or_else(|_| {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| Buffer::constant(bytes))
    })
}

impl Module {
    /// Maps a file, whose weights are then used where they lie.
    ///
    /// While the module or a tensor from it lives, the file may be replaced or removed, but not changed in place.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = map(path).map_err(|error| error!("cannot read {}: {error}", path.display()))?;
        Self::load(&file).map_err(|error| error.within(path.display()))
    }

    /// Takes the bytes of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::load(&Buffer::constant(bytes))
    }

    fn load(file: &Buffer) -> Result<Self> {
        let module = format::Module::read(file.bytes()).map_err(|error| Error::new(error.to_string()))?;
        let damaged = |error| error!("the module is damaged: {error}; copy or compile it again");
        let program = Program::verify(&module, file).map_err(damaged)?;
        let (mut exports, mut initializer) = (Vec::new(), None);
        for export in &module.exports {
            let index = export.function as usize;
            let function = &program.functions[index];
            if export.name == "__init" {
                if !function.arguments.is_empty() {
                    return Err(damaged(Error::new("its initializer takes arguments")));
                }
                initializer = Some(index);
            } else if !export.name.starts_with("__") {
                let kinds = [function.arguments.as_slice(), &function.results];
                exports.push(Signature::new(&export.name, index, kinds, &module.functions[index].attributes));
            }
        }
        Ok(Self(Arc::new(Contents { program, exports, initializer, attributes: module.attributes })))
    }

    /// The functions that can be called.
    pub fn functions(&self) -> &[Signature] {
        &self.0.exports
    }

    /// The function with this name. The error lists those that there are.
    pub fn function(&self, name: &str) -> Result<&Signature> {
        self.functions().iter().find(|function| function.name() == name).ok_or_else(|| {
            let names: Vec<&str> = self.functions().iter().map(Signature::name).collect();
            let names = if names.is_empty() { "none".to_string() } else { names.join(", ") };
            error!("the module has no function '{name}'; it exports {names}")
        })
    }

    /// What the module records under a key, such as `tilery.version` or `tilery.flags`.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.0.attributes.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    pub(crate) fn program(&self) -> &Program {
        &self.0.program
    }

    pub(crate) fn initializer(&self) -> Option<usize> {
        self.0.initializer
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Module").field("functions", &self.functions()).finish_non_exhaustive()
    }
}
