//! The threads that the compiler runs on.

use tilery_ir::{Error, Result};

/// Walks of nested IR recurse, and so does LLVM. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work`, and all that it does in parallel, on threads with large stacks, which end with it.
pub fn on_compiler_threads<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    Ok(pool.map_err(|error| Error::new(format!("cannot start the compiler's threads: {error}")))?.install(work))
}
