//! A context's stream. A submission enqueues all its commands, and waits once.

use super::plan::{self, Step};
use super::program::Loaded;
use super::table::{Api, Handle};
use super::{Device, Graph};
use std::ptr;
use std::sync::Arc;
use std::time::Duration;
use tilery_runtime::driver::{Command, Fault, Queue, Submission, error};
use tilery_runtime::{Error, Result};

struct Plan {
    /// For each command, its steps.
    steps: Vec<Vec<Step>>,
    runs: u64,
    graph: Option<Box<dyn Graph>>,
}

pub struct Stream {
    device: Arc<Device>,
    handle: Handle,
    /// For profiles: one before the first command, and one after each.
    events: Vec<Handle>,
}

fn at(place: usize) -> impl Fn(Error) -> Fault {
    move |error| Fault { command: Some(place), error }
}

/// The first of the commands whose kernel has failed an assertion, as a fault.
fn check_assertions(commands: &[Command]) -> Result<(), Fault> {
    let (mut seen, mut first): (Vec<(&Loaded, Vec<usize>)>, _) = (Vec::new(), None);
    for (place, command) in commands.iter().enumerate() {
        let Command::Dispatch { program, kernel, .. } = command else { continue };
        let program = plan::loaded(*program);
        if program.has_assertions() && !seen.iter().any(|(known, _)| ptr::eq(*known, program)) {
            seen.push((program, program.take_failures()?));
        }
        if seen.iter().any(|(known, failed)| ptr::eq(*known, program) && failed.contains(kernel)) {
            first.get_or_insert(place);
        }
    }
    first.map_or(Ok(()), |place| Err(at(place)(error("the kernel trapped: an assertion failed in a kernel"))))
}

impl Stream {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self { handle: device.current()?.new_stream()?, device: device.clone(), events: Vec::new() })
    }

    fn wait(&self, api: &Api) -> Result<()> {
        // SAFETY: the stream is this queue's.
        unsafe { api.wait(self.handle) }
    }

    /// # Safety
    ///
    /// The stream must be waited for while the commands are alive.
    unsafe fn enqueue(&self, api: &Api, commands: &[Command], plan: &Plan, events: &[Handle]) -> Result<(), Fault> {
        // SAFETY: the events and the stream are this queue's.
        let mark = |place: usize| events.get(place).map_or(Ok(()), |&event| unsafe { api.record(event, self.handle) });
        mark(0)?;
        for (place, steps) in plan.steps.iter().enumerate() {
            // SAFETY: the commands borrow their memory and programs.
            steps.iter().try_for_each(|step| unsafe { step.enqueue(api, self.handle) }).map_err(at(place))?;
            mark(place + 1).map_err(at(place))?;
            // A wait costs the simulator nothing, and tells which command its report is about.
            if self.device.description.is_simulated {
                self.wait(api).map_err(at(place))?;
                check_assertions(&commands[place..=place]).map_err(|fault| at(place)(fault.error))?;
            }
        }
        Ok(())
    }
}

impl Queue for Stream {
    fn submit(&mut self, Submission { commands, prepared, times }: Submission) -> Result<(), Fault> {
        let (api, maker) = (self.device.current()?, &self.device.maker);
        if prepared.is_none() {
            let steps =
                commands.iter().enumerate().map(|(place, one)| plan::steps(one, maker.alignment()).map_err(at(place)));
            *prepared = Some(Box::new(Plan { steps: steps.collect::<Result<_, _>>()?, runs: 0, graph: None }));
        }
        let plan = prepared.as_mut().and_then(|plan| plan.downcast_mut::<Plan>()).expect("it is what this prepared");
        plan.runs += 1;
        // A graph costs more than it saves if it runs only once, or has only one step.
        if plan.runs == 2
            && let steps @ [_, _, ..] = &Vec::from_iter(plan.steps.iter().flatten())[..]
        {
            plan.graph = maker.clone().graph(steps);
        }
        let event_count = if times.is_some() { commands.len() + 1 } else { 0 };
        while self.events.len() < event_count {
            let mut event = 0;
            // SAFETY: the pointer is to a local.
            unsafe { api.create_event(&mut event, 0) }?;
            self.events.push(event);
        }
        let events = &self.events[..event_count];
        // SAFETY: the commands borrow their memory and programs, and the stream is waited for below.
        let enqueued = unsafe {
            match plan.graph.as_ref().filter(|_| events.is_empty()) {
                Some(graph) => graph.enqueue(self.handle).map_err(Fault::from),
                None => self.enqueue(&api, commands, plan, events),
            }
        };
        // Hardware tells only now of a kernel that failed, and not which one that was.
        let finished = self.wait(&api).map_err(|why| error(format!("a kernel or a transfer failed on the GPU: {why}")));
        // This also clears the status words, so it comes before any return.
        let asserted = check_assertions(commands);
        enqueued?;
        finished?;
        asserted?;
        if let Some(times) = times {
            for pair in events.windows(2) {
                let mut milliseconds = 0.0;
                // SAFETY: the pointer is to a local.
                unsafe { api.elapsed(&mut milliseconds, pair[0], pair[1]) }?;
                times.push(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default());
            }
        }
        Ok(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let Ok(api) = self.device.current() else { return };
        // SAFETY: they are this queue's, and idle. There is no one to tell of a failure.
        unsafe {
            self.events.iter().for_each(|&event| _ = api.destroy_event(event));
            _ = api.destroy_stream(self.handle);
        }
    }
}

#[test]
#[cfg(feature = "simulator")]
fn a_fill_of_any_pattern_changes_exactly_its_range() {
    use tilery_runtime::driver::{Memory, Span};
    const SIZE: usize = 20_000;
    for device in [crate::hip::as_hardware(), crate::cuda::as_hardware()] {
        let (memory, mut queue) =
            (super::Allocation::new(&device, SIZE as u64).unwrap(), Stream::new(&device).unwrap());
        for pattern in [&[1][..], &[1, 2], &[1, 2, 3, 4], &[1, 2, 3, 4, 1, 2, 3, 4], &[1, 2, 3, 4, 5, 6, 7, 8]] {
            for (offset, length) in [(0, 0), (8, 16), (2, 6), (1, 7), (4, 4096), (3, 8193), (16, 19_000)] {
                let target = Span { memory: &memory, offset: offset as u64, length: length as u64 };
                let (commands, mut prepared) = ([Command::Fill { target, pattern: pattern.into() }], None);
                // The second time may be a graph's.
                for _ in 0..2 {
                    let (mut expected, mut found) = (vec![0; SIZE], vec![0; SIZE]);
                    memory.write(0, &expected).unwrap();
                    queue.submit(Submission { commands: &commands, prepared: &mut prepared, times: None }).unwrap();
                    memory.read(0, &mut found).unwrap();
                    expected[offset..][..length]
                        .iter_mut()
                        .zip(pattern.iter().cycle())
                        .for_each(|(byte, new)| *byte = *new);
                    assert!(found == expected, "{pattern:?} in {length} bytes at {offset}");
                }
            }
        }
    }
}
