//! Handles, which are numbers so that a wrong one is an error.

use crate::lock;
use crate::status::{Code, Outcome, give};
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub type Handle = usize;

/// Lower ones are the default streams.
pub const FIRST_HANDLE: Handle = 0x1000;

pub fn fresh_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(FIRST_HANDLE);
    NEXT.fetch_add(16, Relaxed)
}

pub struct Table<T> {
    noun: &'static str,
    entries: Mutex<BTreeMap<Handle, T>>,
}

impl<T> Table<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self { noun, entries: Mutex::new(BTreeMap::new()) }
    }

    pub fn add(&self, object: T) -> Handle {
        let handle = fresh_handle();
        lock(&self.entries).insert(handle, object);
        handle
    }

    pub fn with<R>(&self, handle: Handle, work: impl FnOnce(&mut T) -> R) -> Outcome<R> {
        self.found(handle, lock(&self.entries).get_mut(&handle).map(work))
    }

    pub fn all(&self) -> Vec<T>
    where
        T: Clone,
    {
        lock(&self.entries).values().cloned().collect()
    }

    pub fn check(&self, handle: Handle) -> Outcome {
        self.with(handle, |_| ())
    }

    pub fn remove(&self, handle: Handle) -> Outcome<T> {
        self.found(handle, lock(&self.entries).remove(&handle))
    }

    fn found<R>(&self, handle: Handle, found: Option<R>) -> Outcome<R> {
        found.ok_or_else(|| Code::InvalidHandle.because(format!("{handle:#x} is no {}", self.noun)))
    }
}

/// A pool keeps nothing, so that a use after freeing shows.
pub static POOLS: Table<()> = Table::new("memory pool");

/// Reads an attribute of a pool, of which the first three are `int`s and the others have 64 bits.
pub unsafe fn pool_attribute(pool: Handle, which: i32, place: *mut u64) -> Outcome {
    POOLS.check(pool)?;
    // SAFETY: the caller's promise.
    unsafe { if which <= 3 { give(place.cast(), 0i32) } else { give(place, 0) } }
}
