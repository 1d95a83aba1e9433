//! Threads that share out the items of one job at a time.
//!
//! Each thread, the caller included, is dealt one contiguous range, so that successive jobs find their data in the same
//! core's cache. It works from the front of its own range and then steals from the back of the others. A job ends when
//! its items are done, not when every thread has looked at it, so a thread that has no core holds nobody up.

use super::FlushDenormals;
use crate::error::{Result, error};
use std::cell::UnsafeCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{hint, mem};

/// Kernels are told the number of threads in one byte.
const MAX_THREADS: usize = u8::MAX as usize;
const STACK_BYTES: usize = 8 << 20;
/// How long a thread waits before it starts to offer its core to others.
const SPIN: Duration = Duration::from_micros(100);
/// How long a worker waits before it sleeps. Waking costs tens of microseconds.
const PATIENCE: Duration = Duration::from_millis(1);
/// A thread takes this fraction of what is left of a range at a time: few atomic operations, and a short tail.
const BITES: u32 = 8;

/// Takes the thread's number and some items. It must not panic.
type Job<'a> = dyn Fn(usize, Range<u32>) + Sync + 'a;

pub struct Workers {
    shared: Arc<Shared>,
    /// Threads 1 and up. The caller is thread 0.
    handles: Vec<JoinHandle<()>>,
}

struct Shared {
    shares: Box<[Share]>,
    current: Current,
    spin: Duration,
    stop: AtomicBool,
}

/// Alone in its pair of cache lines.
#[repr(align(128))]
#[derive(Default)]
struct Share {
    /// The items that nobody has taken: `end << 32 | start`.
    range: AtomicU64,
    asleep: AtomicBool,
}

#[repr(align(128))]
struct Current {
    /// Valid while `unfinished` is not zero. Only a thread that holds items may read it.
    job: UnsafeCell<&'static Job<'static>>,
    unfinished: AtomicU32,
}

// SAFETY: `job` is written only when no thread holds items, and dealing them out publishes it.
unsafe impl Sync for Current {}

fn pack(range: Range<u32>) -> u64 {
    u64::from(range.end) << 32 | u64::from(range.start)
}

fn unpack(bits: u64) -> Range<u32> {
    bits as u32..(bits >> 32) as u32
}

impl Share {
    fn has_items(&self) -> bool {
        !unpack(self.range.load(SeqCst)).is_empty()
    }

    fn take(&self, from_front: bool) -> Option<Range<u32>> {
        let mut bits = self.range.load(Relaxed);
        loop {
            let Range { start, end } = Some(unpack(bits)).filter(|range| !range.is_empty())?;
            let count = ((end - start) / BITES).max(1);
            let (taken, left) = if from_front {
                (start..start + count, start + count..end)
            } else {
                (end - count..end, start..end - count)
            };
            match self.range.compare_exchange_weak(bits, pack(left), AcqRel, Relaxed) {
                Ok(_) => return Some(taken),
                Err(now) => bits = now,
            }
        }
    }
}

impl Shared {
    /// Runs items until none is left to take.
    fn help(&self, thread: usize) {
        let mut done = 0;
        for owner in (thread..self.shares.len()).chain(0..thread) {
            while let Some(items) = self.shares[owner].take(owner == thread) {
                done += items.end - items.start;
                // SAFETY: the job cannot end before this thread reports the items that it has just taken.
                (unsafe { *self.current.job.get() })(thread, items);
            }
        }
        if done != 0 {
            self.current.unfinished.fetch_sub(done, Release);
        }
    }

    /// Whether `ready` became true within `limit`.
    fn wait(&self, limit: Duration, ready: impl Fn() -> bool) -> bool {
        let mut began = None;
        loop {
            for _ in 0..32 {
                if ready() {
                    return true;
                }
                hint::spin_loop();
            }
            match began.get_or_insert_with(Instant::now).elapsed() {
                waited if waited > limit => return false,
                waited if waited >= self.spin => thread::yield_now(),
                _ => {}
            }
        }
    }

    fn serve(&self, thread: usize) {
        let _mode = FlushDenormals::new();
        let share = &self.shares[thread];
        let ready = || share.has_items() || self.stop.load(SeqCst);
        while !self.stop.load(SeqCst) {
            if !self.wait(PATIENCE, ready) {
                share.asleep.store(true, SeqCst);
                if !ready() {
                    thread::park();
                }
                share.asleep.store(false, SeqCst);
            }
            self.help(thread);
        }
    }
}

impl Workers {
    pub fn new(threads: usize, cores: usize) -> Result<Self> {
        let shared = Shared {
            shares: (0..threads.clamp(1, MAX_THREADS)).map(|_| Share::default()).collect(),
            current: Current { job: UnsafeCell::new(&|_, _| {}), unfinished: AtomicU32::new(0) },
            spin: if threads > cores { Duration::ZERO } else { SPIN },
            stop: AtomicBool::new(false),
        };
        let mut workers = Self { shared: Arc::new(shared), handles: Vec::new() };
        for thread in 1..workers.threads() {
            let shared = workers.shared.clone();
            let builder = thread::Builder::new().name(format!("tilery-{thread}")).stack_size(STACK_BYTES);
            let handle = builder.spawn(move || shared.serve(thread));
            workers.handles.push(handle.map_err(|error| error!("cannot start {threads} threads: {error}"))?);
        }
        Ok(workers)
    }

    pub fn threads(&self) -> usize {
        self.shared.shares.len()
    }

    /// Runs `job` on each of `count` items once, and returns when all have ended.
    pub fn run(&mut self, count: u32, job: &Job) {
        let (shared, threads) = (&*self.shared, self.threads().min(count as usize));
        if threads <= 1 {
            return job(0, 0..count);
        }
        // SAFETY: no thread holds items between jobs, and this function does not return while one could use `job`.
        unsafe { *shared.current.job.get() = mem::transmute::<&Job, &'static Job<'static>>(job) };
        shared.current.unfinished.store(count, Relaxed);
        let boundary = |thread: usize| (u64::from(count) * thread as u64).div_ceil(threads as u64) as u32;
        for (thread, share) in shared.shares[..threads].iter().enumerate() {
            share.range.store(pack(boundary(thread)..boundary(thread + 1)), SeqCst);
            if share.asleep.load(SeqCst) && share.asleep.swap(false, SeqCst) {
                self.handles[thread - 1].thread().unpark();
            }
        }
        shared.help(0);
        shared.wait(Duration::MAX, || shared.current.unfinished.load(Acquire) == 0);
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.shared.stop.store(true, SeqCst);
        self.handles.iter().for_each(|handle| handle.thread().unpark());
        self.handles.drain(..).for_each(|handle| _ = handle.join());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::{Barrier, Mutex};

    #[test]
    fn each_item_runs_once_and_before_the_next_job() {
        for (threads, cores) in [(1, 1), (2, 2), (9, 2)] {
            let mut workers = Workers::new(threads, cores).unwrap();
            let counters: Vec<AtomicU32> = (0..100).map(|_| AtomicU32::new(0)).collect();
            for count in (0..1000).map(|round| round * 7 % 101) {
                workers
                    .run(count, &|_, items| items.for_each(|item| _ = counters[item as usize].fetch_add(1, Relaxed)));
                assert!(counters.iter().zip(0..).all(|(runs, item)| runs.swap(0, Relaxed) == u32::from(item < count)));
            }
        }
    }

    #[test]
    fn sleeping_workers_wake_and_start_on_their_own_ranges() {
        let mut workers = Workers::new(3, 3).unwrap();
        while !workers.shared.shares[1..].iter().all(|share| share.asleep.load(SeqCst)) {
            thread::sleep(PATIENCE);
        }
        let (firsts, all_started) = (Mutex::new([None; 3]), Barrier::new(3));
        workers.run(30, &|thread, items| {
            let first = *firsts.lock().unwrap()[thread].get_or_insert(items.start);
            if first == items.start {
                all_started.wait();
            }
        });
        assert_eq!(firsts.into_inner().unwrap(), [Some(0), Some(10), Some(20)]);
    }

    #[test]
    fn the_range_of_a_stalled_thread_is_stolen() {
        let done = AtomicU32::new(0);
        Workers::new(2, 2).unwrap().run(16, &|_, items| {
            while items.start == 0 && done.load(SeqCst) < 15 {
                thread::yield_now();
            }
            done.fetch_add(items.end - items.start, SeqCst);
        });
        assert_eq!(done.into_inner(), 16);
    }
}
