//! A module that has been read and verified.

use crate::error::{Error, Result, error};
use crate::memory::Buffer;
use crate::parameters::Manifest;
use crate::sharing::{Slot, Slots};
use crate::state::Accessors;
use crate::vm::Program;
use crate::{Parameters, Signature, versions};
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use tilery_abi::module::{self as format, Attributes, ReadError};
use tilery_abi::parameters::Function;
use tilery_files::Kind;

/// A verified `.vmfb` module. Clones and contexts share its code and weights.
#[derive(Clone)]
pub struct Module(Arc<Contents>);

/// Puts a `.vmfb` file into the program, and loads it without a copy: a `Result<Module>`.
///
/// The path is as for [`include_bytes!`]. Each evaluation verifies the module again, so keep the result.
#[macro_export]
macro_rules! include_module {
    ($path:expr $(,)?) => {{
        #[repr(C, align(64))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static MODULE: &Aligned<[u8]> = &Aligned(*::core::include_bytes!($path));
        $crate::Module::from_static(&MODULE.0)
    }};
}

struct Contents {
    file: Buffer,
    program: Program,
    exports: Vec<Signature>,
    /// The export that sets up a context.
    initializer: Option<usize>,
    deinitializer: Option<usize>,
    attributes: Attributes,
    manifest: Arc<Manifest>,
    slots: Slots,
    accessors: Result<Accessors>,
    /// A module that needs other versions can be looked at, but not started.
    versions: Result<()>,
}

/// Names a file of another kind. An archive that ends early may still be the start of a module.
fn unreadable(bytes: &[u8], error: &ReadError) -> Error {
    match (Kind::of(bytes).filter(|&kind| kind != Kind::Module), error) {
        (Some(Kind::Zip), ReadError::Truncated { .. }) => error!("{error}"),
        (Some(kind @ Kind::Empty), _) => error!("the module is truncated: {kind}"),
        (Some(kind), ReadError::NotAModule | ReadError::Truncated { .. }) => {
            error!("this is not a .vmfb module: {kind}")
        }
        _ => error!("{error}"),
    }
}

impl Module {
    /// Maps a file, whose weights are then used where they lie.
    ///
    /// While the module or a tensor from it lives, the file may be replaced or removed, but not changed in place.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = Buffer::open(path).map_err(|error| error!("cannot read {}: {error}", path.display()))?;
        Self::load(&file).map_err(|error| error.within(path.display()))
    }

    /// Takes the bytes of a file.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Self::load(&Buffer::constant(bytes))
    }

    /// Uses the bytes of a file where they lie if they are aligned to 64, as those of
    /// [`include_module!`](crate::include_module) are, and copies them otherwise.
    pub fn from_static(bytes: &'static [u8]) -> Result<Self> {
        Self::load(&Buffer::of_static(bytes))
    }

    /// As [`Self::from_bytes`], but each pair numbers a constant and the one of `donor` that stands in for it.
    #[doc(hidden)]
    pub fn with_constants_of(bytes: Vec<u8>, donor: &Self, pairs: &[(usize, usize)]) -> Result<Self> {
        let mut module = Self::from_bytes(bytes)?;
        let constants = &mut Arc::get_mut(&mut module.0).expect("it is new").program.rodata;
        for &(own, other) in pairs {
            let pair = constants.get_mut(own).zip(donor.0.program.rodata.get(other));
            let (place, constant) = pair.ok_or_else(|| error!("a module lacks a constant that is to be shared"))?;
            *place = constant.clone();
        }
        Ok(module)
    }

    fn load(file: &Buffer) -> Result<Self> {
        let module = format::Module::read(file.bytes()).map_err(|error| unreadable(file.bytes(), &error))?;
        let damaged = |error| error!("the module is damaged: {error}; copy or compile it again");
        let program = Program::verify(&module, file).map_err(damaged)?;
        let (mut exports, mut hidden, mut initializer) = (Vec::new(), Vec::new(), None);
        for export in &module.exports {
            let index = export.function as usize;
            let function = &program.functions[index];
            if export.name == "__init" {
                if !function.arguments.is_empty() {
                    return Err(damaged(Error::new("its initializer takes arguments")));
                }
                initializer = Some(index);
            } else {
                let kinds = [function.arguments.as_slice(), &function.results];
                let list = if export.name.starts_with("__") { &mut hidden } else { &mut exports };
                list.push(Signature::new(&export.name, index, kinds, &module.functions[index].attributes));
            }
        }
        let manifest = Arc::new(Manifest::read(&module.attributes).map_err(damaged)?);
        let accessors = Accessors::find(&hidden, &module.attributes);
        let ends = |export: &&Signature| {
            export.name() == "__deinit" && program.functions[export.function].arguments.is_empty()
        };
        let deinitializer = hidden.iter().find(ends).map(|export| export.function);
        let versions = versions::check(&module);
        let (attributes, slots) = (module.attributes, Slots::default());
        Ok(Self(Arc::new(Contents {
            file: file.clone(),
            program,
            exports,
            initializer,
            deinitializer,
            attributes,
            manifest,
            slots,
            accessors,
            versions,
        })))
    }

    /// The bytes of its file.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.file.bytes()
    }

    /// The name by which other modules import from it: that of `module @name` in its source, or else `module`.
    pub fn name(&self) -> &str {
        &self.program().name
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

    /// The error that taking a snapshot would give, if the module has no state that can be saved.
    #[doc(hidden)]
    pub fn check_state(&self) -> Result<()> {
        self.accessors().map(drop)
    }

    /// Whether the module can read or write any parameter.
    #[doc(hidden)]
    pub fn uses_parameters(&self) -> bool {
        [Function::Load, Function::Gather, Function::Scatter].into_iter().any(|import| self.program().uses(import))
    }

    /// The bytes of each constant, among which are its executables and the names of their formats.
    #[doc(hidden)]
    pub fn constants(&self) -> impl Iterator<Item = &[u8]> {
        self.program().rodata.iter().map(|constant| constant.bytes())
    }

    pub(crate) fn check_versions(&self) -> Result<()> {
        self.0.versions.clone()
    }

    pub(crate) fn accessors(&self) -> Result<&Accessors> {
        self.0.accessors.as_ref().map_err(Error::clone)
    }

    pub(crate) fn program(&self) -> &Program {
        &self.0.program
    }

    pub(crate) fn manifest(&self) -> &Arc<Manifest> {
        &self.0.manifest
    }

    /// Where the contexts that have these parameters keep what they share, if the module lets them share anything.
    pub(crate) fn slot(&self, parameters: &Parameters, placement: u64) -> Option<Arc<Slot>> {
        static WITHOUT_PARAMETERS: Slots = Slots::new();
        let program = self.program();
        let theirs = parameters.slots().filter(|_| self.uses_parameters()).unwrap_or(&WITHOUT_PARAMETERS);
        program.startup.shares().then(|| Slots::common(&self.0.slots, theirs, placement))
    }

    /// The name and the convention of each of [`Self::functions`].
    pub(crate) fn conventions(&self) -> Vec<(&str, &str)> {
        let functions = &self.program().functions;
        self.functions().iter().map(|export| (export.name(), functions[export.function].signature.as_str())).collect()
    }

    /// The export that runs at the end of a context.
    pub(crate) fn deinitializer(&self) -> Option<usize> {
        self.0.deinitializer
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
