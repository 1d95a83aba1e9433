//! Streams and events. Work is put off until something waits for it, so that a missing wait shows.

use crate::objects::{FIRST_HANDLE, Handle, Table};
use crate::status::{Code, Failure, Outcome, guarded};
use crate::{Machine, NAME, lock};
use std::collections::VecDeque;
use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

const NON_BLOCKING: u32 = 1;

/// When a stream came to an event.
type Time = Arc<OnceLock<Instant>>;

enum Entry {
    Work(Box<dyn FnOnce() -> Outcome + Send>),
    Mark(Time),
}

#[derive(Default)]
struct Backlog {
    entries: VecDeque<Entry>,
    /// Work is skipped from then on, until a wait has reported it.
    failure: Option<Failure>,
}

pub struct Stream {
    pub(crate) machine: &'static Machine,
    device: c_int,
    /// The others work at once, and so keep their order with the default stream.
    puts_off: bool,
    backlog: Mutex<Backlog>,
}

/// Each with where it was last recorded.
pub static EVENTS: Table<Option<(Arc<Stream>, Time)>> = Table::new("event");

impl Stream {
    fn new(machine: &'static Machine, puts_off: bool) -> Arc<Self> {
        Arc::new(Self { machine, device: machine.platform.contexts.device(), puts_off, backlog: Mutex::default() })
    }

    pub fn device(&self) -> c_int {
        self.device
    }

    pub fn enqueue(&self, work: impl FnOnce() -> Outcome + Send + 'static) -> Outcome {
        self.add(Entry::Work(Box::new(work)))
    }

    fn add(&self, entry: Entry) -> Outcome {
        lock(&self.backlog).entries.push_back(entry);
        if self.puts_off { Ok(()) } else { self.finish() }
    }

    /// To its end, or else to the mark.
    fn advance(&self, mark: Option<&Time>) {
        let backlog = &mut *lock(&self.backlog);
        while mark.is_none_or(|time| time.get().is_none()) {
            match backlog.entries.pop_front() {
                Some(Entry::Work(work)) if backlog.failure.is_none() => backlog.failure = guarded(work).err(),
                Some(Entry::Work(_)) => {}
                Some(Entry::Mark(time)) => _ = time.set(Instant::now()),
                None => break,
            }
        }
    }

    fn wait(&self, mark: Option<&Time>) -> Outcome {
        self.advance(mark);
        lock(&self.backlog).failure.take().map_or(Ok(()), Err)
    }

    pub fn finish(&self) -> Outcome {
        self.wait(None)
    }

    pub fn record(self: &Arc<Self>, event: Handle) -> Outcome {
        let time = Time::default();
        self.add(Entry::Mark(time.clone()))?;
        EVENTS.with(event, |place| *place = Some((self.clone(), time)))
    }
}

impl Machine {
    pub fn create_stream(&'static self, flags: u32) -> Handle {
        let is_blocking = std::env::var_os(self.platform.blocking_variable).is_some_and(|value| value == "1");
        self.streams.add(Stream::new(self, flags & NON_BLOCKING != 0 && !is_blocking))
    }

    pub fn stream(&'static self, stream: Handle) -> Outcome<Arc<Stream>> {
        if stream < FIRST_HANDLE { Ok(Stream::new(self, false)) } else { self.streams.with(stream, |one| one.clone()) }
    }

    pub fn destroy_stream(&self, stream: Handle) -> Outcome {
        self.streams.remove(stream)?.finish()
    }

    /// As the libraries do before they free memory. A failure is left for its stream's next wait.
    pub(crate) fn advance_all(&self) {
        self.streams.all().iter().for_each(|stream| stream.advance(None));
    }

    pub fn finish_device(&self) -> Outcome {
        let current = self.platform.contexts.device();
        self.streams.all().iter().filter(|stream| stream.device == current).try_for_each(|stream| stream.finish())
    }
}

pub fn wait_for(event: Handle) -> Outcome {
    let outcome = EVENTS.with(event, |place| place.clone())?.map_or(Ok(()), |(stream, time)| stream.wait(Some(&time)));
    // HIP prints a kernel's fault too, and IREE's runtime does not live to tell of one.
    outcome.inspect_err(|Failure(_, report)| _ = writeln!(io::stderr(), "{NAME}: {report}"))
}

pub fn milliseconds_between(start: Handle, end: Handle) -> Outcome<f32> {
    let time = |event| {
        let time = EVENTS.with(event, |place| Some(place.as_ref()?.1.get().copied()))?;
        let time = time.ok_or_else(|| Code::InvalidHandle.because("the event was never recorded"))?;
        time.ok_or_else(|| Code::NotReady.because("the event has not been waited for"))
    };
    Ok(time(end)?.saturating_duration_since(time(start)?).as_secs_f32() * 1e3)
}

#[test]
fn work_is_done_only_as_far_as_a_wait_needs() {
    let log = Arc::new(Mutex::new(String::new()));
    let step = |letter: char| {
        let log = log.clone();
        move || {
            lock(&log).push(letter);
            if letter == '!' { Err(Code::LaunchFailure.because("it failed")) } else { Ok(()) }
        }
    };
    // It is in no table, so that no other test's freeing of memory advances it.
    let (stream, [start, end]) = (Stream::new(&crate::MACHINE, true), [(); 2].map(|()| EVENTS.add(None)));
    let run = || -> Outcome {
        stream.enqueue(step('a'))?;
        stream.record(start)?;
        "b!c".chars().try_for_each(|letter| stream.enqueue(step(letter)))?;
        stream.record(end)?;
        assert_eq!(*lock(&log), "");
        wait_for(start)?;
        assert_eq!(*lock(&log), "a");
        assert!(matches!(milliseconds_between(start, end), Err(Failure(Code::NotReady, _))));
        stream.advance(None);
        assert!(matches!(stream.finish(), Err(Failure(Code::LaunchFailure, _))));
        milliseconds_between(start, end)?;
        stream.enqueue(step('d')).and_then(|()| stream.finish())
    };
    assert!(run().is_ok());
    assert_eq!(*lock(&log), "ab!d");
}
