//! A context's stream. A submission enqueues all its commands, and waits once.

use super::api::{self, Api, Handle};
use super::program::Loaded;
use super::{Allocation, Device};
use std::any::Any;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;
use tilery_abi::hal::{MAX_DISPATCH_BINDINGS, MAX_DISPATCH_CONSTANTS};
use tilery_runtime::Result;
use tilery_runtime::driver::{Command, Fault, Queue, Span, Submission, error};

/// How much of a fill that HIP has no function for comes from the host. Copies on the device double that.
const SEED_BYTES: u64 = 4096;

/// One call of HIP.
enum Step {
    /// Each argument is in the low bytes of its word.
    Launch {
        function: Handle,
        sizes: [[u32; 3]; 2],
        arguments: Vec<u64>,
    },
    Fill {
        address: u64,
        value: u32,
        width: u64,
        count: u64,
    },
    Upload {
        address: u64,
        bytes: Vec<u8>,
    },
    Copy {
        target: u64,
        source: u64,
        bytes: u64,
    },
}

/// For each command, its steps.
type Plan = Vec<Vec<Step>>;

fn address(span: &Span) -> u64 {
    let memory: &dyn Any = span.memory;
    memory.downcast_ref::<Allocation>().expect("a driver is given its own memory").address + span.offset
}

fn steps(command: &Command) -> Vec<Step> {
    match command {
        Command::Dispatch { workgroups, .. } if workgroups.contains(&0) => Vec::new(),
        Command::Fill { target, .. } | Command::Copy { target, .. } if target.length == 0 => Vec::new(),
        Command::Dispatch { program, kernel, workgroups, constants, bindings } => {
            let program: &dyn Any = *program;
            let (function, threads) =
                program.downcast_ref::<Loaded>().expect("a driver is given its own programs").functions[*kernel];
            let arguments = bindings.iter().map(address).chain(constants.iter().map(|&word| word.into())).collect();
            vec![Step::Launch { function, sizes: [*workgroups, threads], arguments }]
        }
        Command::Fill { target, pattern } => fill(address(target), target.length, pattern),
        Command::Copy { source, target } => {
            vec![Step::Copy { target: address(target), source: address(source), bytes: target.length }]
        }
    }
}

fn fill(address: u64, length: u64, pattern: &[u8]) -> Vec<Step> {
    let repeated = || pattern.iter().copied().cycle();
    let word: [u8; 8] = std::array::from_fn(|index| pattern[index % pattern.len()]);
    let suits =
        |&width: &u64| (address | length).is_multiple_of(width) && word[width as usize..] == word[..8 - width as usize];
    if let Some(width) = [4, 2, 1].into_iter().find(suits) {
        return vec![Step::Fill { address, value: u64::from_le_bytes(word) as u32, width, count: length / width }];
    }
    let mut steps = vec![Step::Upload { address, bytes: repeated().take(length.min(SEED_BYTES) as usize).collect() }];
    let filled =
        std::iter::successors(Some(SEED_BYTES), |filled| filled.checked_mul(2)).take_while(|&filled| filled < length);
    steps.extend(filled.map(|filled| Step::Copy {
        target: address + filled,
        source: address,
        bytes: filled.min(length - filled),
    }));
    steps
}

impl Step {
    /// # Safety
    ///
    /// The step, its function and its memory must last until the stream has run it.
    unsafe fn enqueue(&self, api: &Api, stream: Handle) -> Result<()> {
        // SAFETY: the caller's promise. A launch has the arguments that its kernel was checked to take.
        unsafe {
            match *self {
                Self::Launch { function, sizes: [[x, y, z], [threads_x, threads_y, threads_z]], ref arguments } => {
                    let mut pointers = [ptr::null(); MAX_DISPATCH_BINDINGS + MAX_DISPATCH_CONSTANTS];
                    pointers
                        .iter_mut()
                        .zip(arguments)
                        .for_each(|(pointer, argument)| *pointer = ptr::from_ref(argument));
                    let (pointers, extra) = (pointers.as_ptr(), ptr::null());
                    api.hipModuleLaunchKernel(
                        function, x, y, z, threads_x, threads_y, threads_z, 0, stream, pointers, extra,
                    )
                }
                Self::Fill { address, value, width: 1, count } => {
                    api.hipMemsetD8Async(address, value as u8, count as usize, stream)
                }
                Self::Fill { address, value, width: 2, count } => {
                    api.hipMemsetD16Async(address, value as u16, count as usize, stream)
                }
                Self::Fill { address, value, count, .. } => {
                    api.hipMemsetD32Async(address, value, count as usize, stream)
                }
                Self::Upload { address, ref bytes } => api.hipMemcpyAsync(
                    address,
                    bytes.as_ptr().expose_provenance() as u64,
                    bytes.len(),
                    api::TO_DEVICE,
                    stream,
                ),
                Self::Copy { target, source, bytes } => {
                    api.hipMemcpyAsync(target, source, bytes as usize, api::WITHIN_DEVICE, stream)
                }
            }
        }
    }
}

pub struct Stream {
    device: Arc<Device>,
    handle: Handle,
    /// For profiles: one before the first command, and one after each.
    events: Vec<Handle>,
}

impl Stream {
    pub fn new(device: Arc<Device>) -> Result<Self> {
        Ok(Self { handle: device.stream()?, device, events: Vec::new() })
    }
}

impl Queue for Stream {
    fn submit(&mut self, Submission { commands, prepared, times }: Submission) -> Result<(), Fault> {
        let plan = prepared.get_or_insert_with(|| Box::new(commands.iter().map(steps).collect::<Plan>()));
        let plan = plan.downcast_ref::<Plan>().expect("a driver is given what it prepared");
        let (api, stream, event_count) =
            (self.device.current()?, self.handle, if times.is_some() { plan.len() + 1 } else { 0 });
        while self.events.len() < event_count {
            let mut event = 0;
            // SAFETY: the pointer is to a local.
            unsafe { api.hipEventCreate(&mut event) }?;
            self.events.push(event);
        }
        let events = &self.events[..event_count];
        // SAFETY: the events and the stream are this queue's.
        let mark =
            |place: usize| events.get(place).map_or(Ok(()), |&event| unsafe { api.hipEventRecord(event, stream) });
        // SAFETY: the stream is this queue's.
        let wait = || unsafe { api.hipStreamSynchronize(stream) };
        let is_simulated = self.device.description.is_simulated;
        mark(0)?;
        let enqueued = plan.iter().enumerate().try_for_each(|(place, steps)| {
            // SAFETY: the commands borrow their memory and programs, and the stream is waited for below.
            let outcome = steps.iter().try_for_each(|step| unsafe { step.enqueue(api, stream) });
            let outcome = outcome.and_then(|()| mark(place + 1));
            // A wait costs the simulator nothing, and tells which command its report is about.
            outcome
                .and_then(|()| if is_simulated { wait() } else { Ok(()) })
                .map_err(|error| Fault { command: Some(place), error })
        });
        let finished = wait();
        enqueued?;
        // Hardware tells only now of a kernel that failed, and not which one that was.
        finished.map_err(|why| error(format!("a kernel or a transfer failed on the GPU: {why}")))?;
        if let Some(times) = times {
            for pair in events.windows(2) {
                let mut milliseconds = 0.0;
                // SAFETY: the pointer is to a local.
                unsafe { api.hipEventElapsedTime(&mut milliseconds, pair[0], pair[1]) }?;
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
            self.events.iter().for_each(|&event| _ = api.hipEventDestroy(event));
            _ = api.hipStreamDestroy(self.handle);
        }
    }
}

#[test]
#[cfg(feature = "simulator")]
fn a_fill_of_any_pattern_changes_exactly_its_range() {
    use tilery_runtime::driver::Driver;
    const SIZE: usize = 20_000;
    // SAFETY: these functions have the types of HIP's.
    let api = unsafe { Api::new(&tilery_hip_sim::symbol) }.unwrap();
    let driver = super::Hip(Arc::new(Device::open(api, 0, false).unwrap()));
    let (memory, mut queue) = (driver.allocate(SIZE as u64).unwrap(), driver.queue().unwrap());
    for pattern in [&[1][..], &[1, 2], &[1, 2, 3, 4], &[1, 2, 3, 4, 1, 2, 3, 4], &[1, 2, 3, 4, 5, 6, 7, 8]] {
        for (offset, length) in [(0, 0), (8, 16), (2, 6), (1, 7), (4, 4096), (3, 8193), (16, 19_000)] {
            let (mut expected, mut found) = (vec![0; SIZE], vec![0; SIZE]);
            memory.write(0, &expected).unwrap();
            let target = Span { memory: &*memory, offset: offset as u64, length: length as u64 };
            let commands = [Command::Fill { target, pattern: pattern.into() }];
            queue.submit(Submission { commands: &commands, prepared: &mut None, times: None }).unwrap();
            memory.read(0, &mut found).unwrap();
            expected[offset..][..length].iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, new)| *byte = *new);
            assert!(found == expected, "{pattern:?} in {length} bytes at {offset}");
        }
    }
}
