//! Keeps freed blocks, so that a call in steady state asks the system for no memory.
//!
//! It holds at most twice what was ever in use at once, plus [`SPARE_BYTES`], and lets go of what calls stop using.

use super::{Block, Buffer, Owner};
use crate::error::Result;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

const SPARE_BYTES: usize = 8 << 20;
/// Smaller buffers come from the heap, which is as quick.
const POOLED_FROM: usize = 1024;
/// A block that this many calls have left alone is freed.
const IDLE_CALLS: u64 = 64;

/// A block of the host's memory, or of a GPU's.
pub trait Pooled: Sized {
    fn size(&self) -> usize;

    /// Orders free blocks of one size. The last is lent first.
    fn arrange(_shelf: &mut [(Self, u64)]) {}
}

impl Pooled for Block {
    fn size(&self) -> usize {
        Block::size(self)
    }
}

pub struct Pool<B = Block>(Arc<Mutex<Shelves<B>>>);

impl<B> Default for Pool<B> {
    fn default() -> Self {
        let shelves = Shelves { free: Vec::new(), free_bytes: 0, lent_bytes: 0, peak_bytes: 0, call: 0 };
        Self(Arc::new(Mutex::new(shelves)))
    }
}

struct Shelves<B> {
    /// In the order of their sizes, of which there are few. Each block has the call that gave it back, and the last
    /// on a shelf is the likeliest to be in a cache.
    free: Vec<(usize, Vec<(B, u64)>)>,
    free_bytes: usize,
    lent_bytes: usize,
    peak_bytes: usize,
    call: u64,
}

/// A block that goes back to its pool, if that still exists.
pub struct Loan<B: Pooled>(Option<B>, Weak<Mutex<Shelves<B>>>);

impl<B: Pooled> Loan<B> {
    pub fn block(&self) -> &B {
        self.0.as_ref().expect("only dropping takes it")
    }
}

fn lock<B>(shelves: &Mutex<Shelves<B>>) -> MutexGuard<'_, Shelves<B>> {
    shelves.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Eight sizes to each doubling, so that a tensor that grows from call to call mostly fits its old block.
pub fn rounded(length: usize) -> usize {
    length.checked_next_multiple_of(1 << (length.ilog2() - 3)).unwrap_or(length)
}

impl Pool {
    /// An aligned buffer that may hold old data.
    pub fn allocate(&self, length: usize) -> Result<Buffer> {
        if length < POOLED_FROM {
            return Buffer::zeroed(length);
        }
        let size = rounded(length);
        let loan = self.lend(size..=size.saturating_add(size / 2), Block::new)?;
        Ok(Buffer::new(loan.block().start(), length, true, Owner::Pooled(loan)))
    }
}

impl<B: Pooled> Pool<B> {
    /// A free block of one of these sizes, or else one of the least from `make`.
    pub fn lend(&self, sizes: RangeInclusive<usize>, make: impl FnOnce(usize) -> Result<B>) -> Result<Loan<B>> {
        Ok(Loan(Some(lock(&self.0).lend(sizes, make)?), Arc::downgrade(&self.0)))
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

impl<B: Pooled> Shelves<B> {
    /// The place of the first shelf whose blocks have at least this size.
    fn first_shelf(&self, size: usize) -> usize {
        self.free.partition_point(|shelf| shelf.0 < size)
    }

    fn lend(&mut self, sizes: RangeInclusive<usize>, make: impl FnOnce(usize) -> Result<B>) -> Result<B> {
        let size = *sizes.start();
        let first = self.first_shelf(size);
        let mut shelves = self.free[first..].iter_mut().take_while(|(size, _)| sizes.contains(size));
        let fitting = shelves.find_map(|(_, shelf)| shelf.pop());
        let block = match fitting {
            Some((block, _)) => {
                self.free_bytes -= block.size();
                block
            }
            None => {
                self.make_room(size);
                make(size)?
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
        self.free.retain_mut(|(_, shelf)| {
            shelf.retain(|(_, returned)| self.call - returned < calls);
            !shelf.is_empty()
        });
        self.free_bytes = self.free.iter().map(|(size, shelf)| size * shelf.len()).sum();
    }
}

impl<B: Pooled> Drop for Loan<B> {
    fn drop(&mut self) {
        let (Some(block), Some(shelves)) = (self.0.take(), self.1.upgrade()) else { return };
        let mut shelves = lock(&shelves);
        shelves.lent_bytes -= block.size();
        shelves.free_bytes += block.size();
        let call = shelves.call;
        let place = shelves.first_shelf(block.size());
        if shelves.free.get(place).is_none_or(|shelf| shelf.0 != block.size()) {
            shelves.free.insert(place, (block.size(), Vec::new()));
        }
        let shelf = &mut shelves.free[place].1;
        shelf.push((block, call));
        B::arrange(shelf);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    fn held(pool: &Pool) -> usize {
        let shelves = lock(&pool.0);
        shelves.free_bytes + shelves.lent_bytes
    }

    #[test]
    fn calls_in_steady_state_get_the_same_blocks() {
        let pool = Pool::default();
        let call = || {
            let first = pool.allocate(100 * MIB).unwrap().whole().start();
            let others = [40 * MIB, 5000, 5000].map(|length| pool.allocate(length).unwrap());
            assert!(others.iter().all(Buffer::is_aligned));
            others[0].region(0, 1).unwrap().writable().unwrap().fill(others[0].bytes()[0] as u64 + 1, 1);
            pool.end_call();
            (first, others[0].bytes()[0], held(&pool))
        };
        let (start, _, size) = call();
        (2..200).for_each(|count| assert_eq!(call(), (start, count, size)));
    }

    #[test]
    fn growing_buffers_do_not_pile_up() {
        let pool = Pool::default();
        for length in (1..200).map(|step| step * MIB) {
            drop(pool.allocate(length).unwrap());
            assert!(held(&pool) <= 2 * rounded(length) + SPARE_BYTES);
        }
    }

    #[test]
    fn idle_blocks_are_freed_and_buffers_outlive_the_pool() {
        let pool = Pool::default();
        let kept = pool.allocate(4096).unwrap();
        drop(pool.allocate(MIB).unwrap());
        (0..2 * IDLE_CALLS).for_each(|_| pool.end_call());
        assert_eq!(held(&pool), 4096);
        drop(pool);
        assert_eq!(kept.bytes(), [0; 4096]);
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        let error = Pool::default().allocate(isize::MAX as usize).err().unwrap();
        assert!(error.to_string().starts_with("there is not enough memory"));
    }
}
