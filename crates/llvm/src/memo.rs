//! Objects that this process has compiled before, for the tuner, most of whose kernels recur from build to build.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, OnceLock};
use tilery_ir::{HashMap, Result};

/// By the hash of their LLVM IR.
static OBJECTS: OnceLock<Mutex<HashMap<u64, Vec<u8>>>> = OnceLock::new();

/// From now on equal kernels are compiled once, so the process must keep to one target.
pub fn remember_objects() {
    OBJECTS.get_or_init(Mutex::default);
}

pub(crate) fn object(text: &str, compile: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let Some(objects) = OBJECTS.get() else { return compile() };
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let key = hasher.finish();
    if let Some(known) = objects.lock().ok().and_then(|objects| objects.get(&key).cloned()) {
        return Ok(known);
    }
    compile().inspect(|object| _ = objects.lock().map(|mut objects| objects.insert(key, object.clone())))
}
