//! Handles, which are numbers so that a wrong one is an error, and the objects that are little more than a handle.

use crate::lock;
use crate::status::{Code, Outcome};
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

pub type Handle = usize;

/// Lower ones are the default streams.
const FIRST_HANDLE: Handle = 0x1000;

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

pub static STREAMS: Table<()> = Table::new("stream");
/// Each with the time at which it was last recorded.
pub static EVENTS: Table<Option<Instant>> = Table::new("event");
/// A pool keeps nothing, so that a use after freeing shows.
pub static POOLS: Table<()> = Table::new("memory pool");

pub fn check_stream(stream: Handle) -> Outcome {
    if stream < FIRST_HANDLE { Ok(()) } else { STREAMS.check(stream) }
}

pub fn record(event: Handle) -> Outcome {
    EVENTS.with(event, |time| *time = Some(Instant::now()))
}

pub fn milliseconds_between(start: Handle, end: Handle) -> Outcome<f32> {
    let time = |event| {
        EVENTS.with(event, |time| *time)?.ok_or_else(|| Code::InvalidHandle.because("the event was never recorded"))
    };
    Ok(time(end)?.saturating_duration_since(time(start)?).as_secs_f32() * 1e3)
}
