//! Keeps freed blocks, so that a call in steady state asks the system for no memory.
//!
//! It holds at most twice what was ever in use at once, plus [`SPARE_BYTES`], and lets go of what calls stop using.

use super::{Block, Buffer, Owner};
use crate::error::Result;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

const SPARE_BYTES: usize = 8 << 20;
/// Smaller buffers come from the heap, which is as quick.
const POOLED_FROM: usize = 1024;
/// A block that this many calls have left alone is freed.
const IDLE_CALLS: u64 = 64;

#[derive(Default)]
pub struct Pool(Arc<Mutex<Shelves>>);

#[derive(Default)]
struct Shelves {
    /// By size, each with the call that gave it back. The last on a shelf is the likeliest to be in a cache.
    free: BTreeMap<usize, Vec<(Block, u64)>>,
    free_bytes: usize,
    lent_bytes: usize,
    peak_bytes: usize,
    call: u64,
}

/// A block that goes back to its pool, if that still exists.
pub struct Loan(Option<Block>, Weak<Mutex<Shelves>>);

fn lock(shelves: &Mutex<Shelves>) -> MutexGuard<'_, Shelves> {
    shelves.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Eight sizes to each doubling, so that a tensor that grows from call to call mostly fits its old block.
fn rounded(length: usize) -> usize {
    length.checked_next_multiple_of(1 << (length.ilog2() - 3)).unwrap_or(length)
}

impl Pool {
    /// An aligned buffer that may hold old data.
    pub fn allocate(&self, length: usize) -> Result<Buffer> {
        if length < POOLED_FROM {
            return Buffer::zeroed(length);
        }
        let block = lock(&self.0).lend(rounded(length))?;
        let start = block.start();
        Ok(Buffer { owner: Arc::new(Owner::Pooled(Loan(Some(block), Arc::downgrade(&self.0)))), start, length })
    }

    pub fn end_call(&self) {
        let mut shelves = lock(&self.0);
        shelves.call += 1;
        if shelves.call.is_multiple_of(IDLE_CALLS) {
            shelves.free_idle(IDLE_CALLS);
        }
    }

    /// Frees every block that is not in use, and forgets the peak.
    pub fn trim(&self) {
        let mut shelves = lock(&self.0);
        shelves.free_idle(0);
        shelves.peak_bytes = shelves.lent_bytes;
    }
}

impl Shelves {
    fn lend(&mut self, size: usize) -> Result<Block> {
        let fitting = self.free.range_mut(size..=size.saturating_add(size / 2)).find_map(|(_, shelf)| shelf.pop());
        let block = match fitting {
            Some((block, _)) => {
                self.free_bytes -= block.size();
                block
            }
            None => {
                self.make_room(size);
                Block::new(size)?
            }
        };
        self.lent_bytes += block.size();
        self.peak_bytes = self.peak_bytes.max(self.lent_bytes);
        Ok(block)
    }

    fn make_room(&mut self, size: usize) {
        if self.free_bytes > SPARE_BYTES {
            self.free_idle(2);
        }
        let needed = self.lent_bytes.saturating_add(size);
        let limit = self.peak_bytes.max(needed).saturating_mul(2).saturating_add(SPARE_BYTES);
        if needed.saturating_add(self.free_bytes) > limit {
            self.free_idle(0);
        }
    }

    fn free_idle(&mut self, calls: u64) {
        self.free.retain(|_, shelf| {
            shelf.retain(|(_, returned)| self.call - returned < calls);
            !shelf.is_empty()
        });
        self.free_bytes = self.free.iter().map(|(size, shelf)| size * shelf.len()).sum();
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let (Some(block), Some(shelves)) = (self.0.take(), self.1.upgrade()) else { return };
        let mut shelves = lock(&shelves);
        shelves.lent_bytes -= block.size();
        shelves.free_bytes += block.size();
        let call = shelves.call;
        shelves.free.entry(block.size()).or_default().push((block, call));
    }
}
