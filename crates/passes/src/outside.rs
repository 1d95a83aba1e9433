//! Tells a cache what a compilation takes from outside its source and options, and what it gives besides its module.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

pub trait Witness: Send + Sync {
    fn depends_on(&self, path: &Path);
    fn has_output(&self);
}

thread_local! {
    static WITNESS: RefCell<Option<Arc<dyn Witness>>> = const { RefCell::new(None) };
}

/// Not left borrowed, since a thread that waits for a witness may take up other work.
fn witness() -> Option<Arc<dyn Witness>> {
    WITNESS.with_borrow(Clone::clone)
}

/// Call it before a file is read, a folder is listed, or either is looked for.
pub fn depends_on(path: &Path) {
    witness().inspect(|witness| witness.depends_on(path));
}

/// Call it on writing a file or printing, which a cached module could not repeat.
pub fn has_output() {
    witness().inspect(|witness| witness.has_output());
}

/// Runs `work` on the current pool of threads, which no other compilation may share.
pub fn witnessed<T>(witness: Arc<dyn Witness>, work: impl FnOnce() -> T) -> T {
    assert!(rayon::current_thread_index().is_some(), "a compilation is witnessed only on threads of its own");
    rayon::broadcast(|_| WITNESS.set(Some(witness.clone())));
    let outcome = work();
    rayon::broadcast(|_| WITNESS.set(None));
    outcome
}
