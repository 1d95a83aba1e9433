//! Keeps compiled modules, for the commands and libraries that compile a model in order to run it at once.
//!
//! A key sums up all that is known before a compilation. It names a record of the other files that the compilation
//! turned out to depend on, and of its module. Nothing that goes wrong here fails a compilation.

mod key;
mod record;
mod store;
mod system;

pub use store::{Store, Usage};

use crate::{Moved, Options, Progress, Source, compile_and_move_weights, write_bytecode};
use record::{Journal, Record};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};
use tilery_ir::Result;
use tilery_passes::outside;

type Digest = blake3::Hash;

fn digest(bytes: &[u8]) -> Digest {
    blake3::Hasher::new().update_rayon(bytes).finalize()
}

pub struct Cache {
    store: Option<Store>,
    /// What the user must mend before there can be a store.
    complaint: Option<String>,
}

pub enum Product<T> {
    /// What the caller made of the cache's file.
    Found(T),
    /// The bytes of a `.vmfb` file.
    Compiled(Vec<u8>),
}

pub struct Outcome<T> {
    pub product: Product<T>,
    /// A module that is found has the warnings of its compilation.
    pub moved: Moved,
    /// `None` if the cache is off.
    pub status: Option<Status>,
}

pub enum Status {
    Found,
    Kept,
    NotKept(String),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Found => write!(f, "the module comes from the cache"),
            Self::Kept => write!(f, "the module was compiled, and is now in the cache"),
            Self::NotKept(why) => write!(f, "the module was compiled, and is not cached: {why}"),
        }
    }
}

/// Why a compilation does without the cache.
struct Unused {
    status: Option<Status>,
    complaint: Option<String>,
}

impl Cache {
    pub fn off() -> Self {
        Self { store: None, complaint: None }
    }

    /// As `TILERY_CACHE_DIR` and `TILERY_CACHE_SIZE` say.
    pub fn from_environment() -> Self {
        match Store::from_environment() {
            Ok(store) => Self { store: store.filter(|store| store.limit() > 0), complaint: None },
            Err(why) => Self { store: None, complaint: Some(why) },
        }
    }

    /// Compiles through every phase, unless the module is here and `load` accepts its file. That file is never
    /// changed, but may be removed at any time. Call it within [`crate::on_compiler_threads`].
    pub fn compile<T>(
        &self,
        source: &Source,
        options: &Options,
        progress: &mut dyn Progress,
        load: impl FnOnce(&Path) -> Option<T>,
    ) -> Result<Outcome<T>> {
        let mut compile = || -> Result<(Vec<u8>, Moved)> {
            let ((module, moved), mut bytes) = (compile_and_move_weights(source, options, progress)?, Vec::new());
            write_bytecode(&module, &mut bytes)?;
            Ok((bytes, moved))
        };
        let (store, key) = match self.open(source, options) {
            Ok(opened) => opened,
            Err(Unused { status, complaint }) => {
                let (bytes, mut moved) = compile()?;
                moved.warnings.extend(complaint.map(|why| format!("the cache is not used: {why}")));
                return Ok(Outcome { product: Product::Compiled(bytes), moved, status });
            }
        };
        if let Some((found, warnings)) = find(store, key, load) {
            let moved = Moved { exported: None, warnings };
            return Ok(Outcome { product: Product::Found(found), moved, status: Some(Status::Found) });
        }
        let journal = Arc::new(Journal::default());
        let (bytes, moved) = outside::witnessed(journal.clone(), compile)?;
        let keep = || {
            if moved.exported.is_some() {
                return Err(io::Error::other("its weights are exported"));
            }
            store.check_room(bytes.len() as u64)?;
            let record = journal.record(digest(&bytes), &moved.warnings).map_err(io::Error::other)?;
            if key::of(source, options) != Some(key) || !record.still_holds() {
                return Err(io::Error::other("a file changed meanwhile"));
            }
            store.keep(key, &record, &bytes)
        };
        let status = keep().map_or_else(|why| Status::NotKept(why.to_string()), |()| Status::Kept);
        Ok(Outcome { product: Product::Compiled(bytes), moved, status: Some(status) })
    }

    fn open(&self, source: &Source, options: &Options) -> Result<(&Store, Digest), Unused> {
        let store = self.store.as_ref().ok_or_else(|| Unused { status: None, complaint: self.complaint.clone() })?;
        let without = |why: String| Unused { status: Some(Status::NotKept(why)), complaint: None };
        store.create().map_err(|why| without(why.to_string()))?;
        store.check_privacy().map_err(|why| Unused { status: None, complaint: Some(why) })?;
        let key = key::of(source, options).ok_or_else(|| without("this build cannot be told from others".into()))?;
        Ok((store, key))
    }
}

fn find<T>(store: &Store, key: Digest, load: impl FnOnce(&Path) -> Option<T>) -> Option<(T, Vec<String>)> {
    let record = store.record(key).filter(Record::still_holds)?;
    let found = load(&store.module(record.module)?)?;
    store.mark_as_used(key, &record);
    Some((found, record.warnings))
}
