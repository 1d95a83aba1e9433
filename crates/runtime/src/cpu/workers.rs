//! Threads that share out the items of one job at a time.
//!
//! Each thread, the caller included, is dealt one contiguous range, so that successive jobs find their data in the same
//! core's cache. It works from the front of its own range and then steals from the back of the others. A job ends when
//! its items are done, not when every thread has looked at it, so a thread that has no core holds nobody up.
//!
//! What a job costs is the cache lines that cross between cores one after another, so the layout keeps those few.

use super::FlushDenormals;
use crate::error::{Result, error};
use std::cell::UnsafeCell;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, fence};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{hint, mem, ptr};

/// Kernels are told the number of threads in one byte.
const MAX_THREADS: usize = u8::MAX as usize;
const STACK_BYTES: usize = 8 << 20;
/// How long a thread waits before it starts to offer its core to others.
const SPIN: Duration = Duration::from_micros(100);
/// How long a worker waits before it sleeps. Waking costs tens of microseconds.
const PATIENCE: Duration = Duration::from_millis(1);
/// A thread takes this fraction of what is left of a range at a time: few atomic operations, and a short tail.
const BITES: u32 = 8;
/// A job that one thread does in this time would end no sooner if it were shared.
const BRIEF: Duration = Duration::from_micros(2);

pub trait Job: Sync {
    /// It must not panic.
    fn run(&self, thread: usize, items: Range<u32>);
}

impl<F: Fn(usize, Range<u32>) + Sync> Job for F {
    fn run(&self, thread: usize, items: Range<u32>) {
        self(thread, items);
    }
}

pub struct Workers {
    shared: Arc<Shared>,
    /// Threads 1 and up. The caller is thread 0.
    handles: Vec<JoinHandle<()>>,
    /// What [`Shared::finished`] holds between jobs.
    finished: u32,
}

struct Shared {
    shares: Box<[Share]>,
    current: Current,
    finished: Finished,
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

/// Successive jobs mostly lie at one address, and then this is not written.
#[repr(align(128))]
struct Current {
    /// Only a thread that holds items, and has not reported them, may read it.
    job: UnsafeCell<*const dyn Job>,
    /// The job's address, for anyone to prefetch.
    address: AtomicUsize,
}

/// The items that workers have ever done. It wraps.
#[repr(align(128))]
struct Finished(AtomicU32);

// SAFETY: a `Job` may be shared between threads.
unsafe impl Send for Current {}
// SAFETY: `job` is written only when no thread holds items, and dealing them out publishes it.
unsafe impl Sync for Current {}

fn pack(range: Range<u32>) -> u64 {
    u64::from(range.end) << 32 | u64::from(range.start)
}

fn unpack(bits: u64) -> Range<u32> {
    bits as u32..(bits >> 32) as u32
}

/// Fetches the first lines of a job together, while its first items are being taken.
fn prefetch(address: usize) {
    for _line in (address..).step_by(64).take(3).map(ptr::without_provenance::<i8>) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch may name any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line);
        }
    }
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
    /// Runs items of `owner`'s range until none is left, and returns their number.
    fn drain(&self, owner: usize, thread: usize) -> u32 {
        let mut done = 0;
        while let Some(items) = self.shares[owner].take(owner == thread) {
            done += items.end - items.start;
            // SAFETY: the job cannot end before this thread reports the items that it has just taken.
            unsafe { &**self.current.job.get() }.run(thread, items);
        }
        done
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
            prefetch(self.current.address.load(Relaxed));
            for owner in (thread..self.shares.len()).chain(0..thread) {
                let done = self.drain(owner, thread);
                if done != 0 {
                    self.finished.0.fetch_add(done, Release);
                }
            }
        }
    }
}

impl Workers {
    pub fn new(threads: usize, cores: usize) -> Result<Self> {
        let shared = Shared {
            shares: (0..threads.clamp(1, MAX_THREADS)).map(|_| Share::default()).collect(),
            current: Current { job: UnsafeCell::new(&|_, _| {}), address: AtomicUsize::new(0) },
            finished: Finished(AtomicU32::new(0)),
            spin: if threads > cores { Duration::ZERO } else { SPIN },
            stop: AtomicBool::new(false),
        };
        let mut workers = Self { shared: Arc::new(shared), handles: Vec::new(), finished: 0 };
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
    ///
    /// A job that is `brief` is not shared. That flag is set afresh, for the next time that the same job runs.
    pub fn run(&mut self, count: u32, job: &dyn Job, brief: &mut bool) {
        let threads = self.threads().min(count as usize);
        if threads <= 1 {
            return job.run(0, 0..count);
        }
        if *brief {
            let began = Instant::now();
            job.run(0, 0..count);
            *brief = began.elapsed() < BRIEF;
            return;
        }
        self.deal(count, job, threads);
        let (shared, began) = (&*self.shared, Instant::now());
        let own = shared.drain(0, 0);
        *brief = began.elapsed().as_nanos() * u128::from(count) < BRIEF.as_nanos() * u128::from(own);
        let stolen: u32 = (1..threads).map(|owner| shared.drain(owner, 0)).sum();
        self.finished = self.finished.wrapping_add(count - own - stolen);
        shared.wait(Duration::MAX, || shared.finished.0.load(Acquire) == self.finished);
        // The other ranges may have held the real work.
        *brief = *brief && began.elapsed() < 2 * BRIEF;
    }

    fn deal(&self, count: u32, job: &dyn Job, threads: usize) {
        let (current, shares) = (&self.shared.current, &self.shared.shares[..threads]);
        // SAFETY: no thread holds items between jobs, and `run` does not return while one could use `job`.
        unsafe {
            let job = mem::transmute::<&dyn Job, *const (dyn Job + 'static)>(job);
            if !ptr::eq(*current.job.get(), job) {
                *current.job.get() = job;
                current.address.store(job.addr(), Relaxed);
            }
        }
        let boundary = |thread: usize| (u64::from(count) * thread as u64).div_ceil(threads as u64) as u32;
        for (thread, share) in shares.iter().enumerate() {
            share.range.store(pack(boundary(thread)..boundary(thread + 1)), Release);
        }
        // A worker that is falling asleep either sees its items or is seen here.
        fence(SeqCst);
        for (share, handle) in shares[1..].iter().zip(&self.handles) {
            if share.asleep.load(SeqCst) && share.asleep.swap(false, SeqCst) {
                handle.thread().unpark();
            }
        }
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
                let job =
                    |_, items: Range<u32>| items.for_each(|item| _ = counters[item as usize].fetch_add(1, Relaxed));
                workers.run(count, &job, &mut (count % 5 == 0));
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
        let job = |thread: usize, items: Range<u32>| {
            let first = *firsts.lock().unwrap()[thread].get_or_insert(items.start);
            if first == items.start {
                all_started.wait();
            }
        };
        workers.run(30, &job, &mut false);
        assert_eq!(firsts.into_inner().unwrap(), [Some(0), Some(10), Some(20)]);
    }

    #[test]
    fn the_range_of_a_stalled_thread_is_stolen() {
        let done = AtomicU32::new(0);
        let job = |_, items: Range<u32>| {
            while items.start == 0 && done.load(SeqCst) < 15 {
                thread::yield_now();
            }
            done.fetch_add(items.end - items.start, SeqCst);
        };
        Workers::new(2, 2).unwrap().run(16, &job, &mut false);
        assert_eq!(done.into_inner(), 16);
    }

    #[test]
    fn a_brief_job_stays_with_the_caller_until_it_takes_long() {
        let job = |thread: usize, items: Range<u32>| {
            assert_eq!((thread, items), (0, 0..4));
            thread::sleep(BRIEF);
        };
        let mut brief = true;
        Workers::new(2, 2).unwrap().run(4, &job, &mut brief);
        assert!(!brief);
    }
}
