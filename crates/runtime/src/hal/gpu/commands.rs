//! Runs command buffers in a context that has GPUs: binds their ranges, and hands them to a driver or to the CPU.

use super::Gpus;
use super::staging::overlap;
use crate::driver::{self, Prepared, Span, Submission};
use crate::error::{Result, ensure, error};
use crate::hal::Device;
use crate::hal::commands::{Binding, Command, CommandBuffer, Dispatch, Label, Recording, Workgroups};
use crate::hal::executable::Code;
use crate::hal::imports::transfer_ends;
use crate::memory::Buffer;
use crate::vm::Arguments;
use std::time::Instant;
use tilery_abi::hal::Function;

/// For each command buffer. State that moves between blocks gives it several sets of buffers in turn.
const MOST_PREPARED: usize = 8;

/// A command each of whose bindings is all of a buffer.
pub type Bound = (Command, Label);

pub fn buffer_of(binding: &Binding) -> &Buffer {
    binding.buffer.as_ref().expect("the command is bound")
}

/// Those that the command uses, each with whether it may be written.
pub fn each_binding(command: &mut Command) -> Vec<(&mut Binding, bool)> {
    match command {
        Command::Dispatch(Dispatch { executable, export, bindings, .. }) => {
            let writes =
                if let Code::Gpu(program) = &executable.code { &program.kernels()[*export].writes[..] } else { &[] };
            bindings.iter_mut().zip(writes.iter().copied().chain(std::iter::repeat(true))).collect()
        }
        Command::Fill { target, .. } => vec![(target, true)],
        Command::Copy { source, target } => vec![(source, false), (target, true)],
        Command::Collective { collective, source, target } => {
            let used =
                [collective.has_source().then_some((source, false)), collective.has_target().then_some((target, true))];
            used.into_iter().flatten().collect()
        }
    }
}

fn bind(command: &Command, table: &[Option<Buffer>]) -> Result<Command> {
    let resolve = |binding: &mut Binding| -> Result<()> {
        let whole = binding.buffer.as_deref().or_else(|| table.get(binding.slot as usize)?.as_ref());
        let whole = whole.ok_or_else(|| error!("no buffer is bound to slot {}", binding.slot))?;
        *binding = Binding::whole(whole.part(binding.offset, binding.length)?);
        Ok(())
    };
    let mut bound = command.clone();
    each_binding(&mut bound).into_iter().try_for_each(|(binding, _)| resolve(binding))?;
    match &mut bound {
        Command::Dispatch(Dispatch { workgroups: Workgroups::Indirect(counts), .. }) => resolve(counts)?,
        Command::Dispatch(_) => {}
        other => {
            for (target, _) in each_binding(other).into_iter().filter(|&(_, is_written)| is_written) {
                buffer_of(target).whole().writable()?;
            }
        }
    }
    Ok(bound)
}

fn is_indirect(command: &Command) -> bool {
    matches!(command, Command::Dispatch(Dispatch { workgroups: Workgroups::Indirect(_), .. }))
}

fn read_workgroups(command: &mut Command) -> Result<()> {
    if let Command::Dispatch(dispatch) = command
        && let Workgroups::Indirect(binding) = &dispatch.workgroups
    {
        let mut words = [[0; 4]; 3];
        buffer_of(binding).part(0, 12)?.read(words.as_flattened_mut())?;
        dispatch.workgroups = Workgroups::Fixed(words.map(u32::from_le_bytes));
    }
    Ok(())
}

fn needs_host(command: &Command) -> bool {
    match command {
        Command::Copy { source, target } => overlap(buffer_of(source), buffer_of(target)),
        other => matches!(other, Command::Collective { .. }),
    }
}

impl Gpus {
    pub(super) fn enqueue(&mut self, device: &mut Device, function: Function, args: &mut Arguments) -> Result<()> {
        match function {
            Function::DeviceQueueFill => {
                let target = Binding::whole(args.reference().buffer()?.part(args.i64(), args.i64())?);
                self.run_once(device, Command::Fill { target, pattern: args.i64() as u64, width: args.u32() })
            }
            Function::DeviceQueueUpdate
            | Function::DeviceQueueCopy
            | Function::DeviceQueueRead
            | Function::DeviceQueueWrite => {
                let (source, offset, target) = transfer_ends(function, args)?;
                let target = target.part(args.i64(), args.i64())?;
                let source = source.part(offset, target.len() as i64)?;
                device.timed("(copy)", |device| self.transfer(device, &source, &target))
            }
            Function::DeviceQueueExecute => {
                args.reference().present().map_or(Ok(()), |commands| self.execute(device, commands.commands()?, &[]))
            }
            Function::DeviceQueueExecuteIndirect => {
                let commands = args.reference().commands()?;
                let table = args.skip(1).repeated(|args| {
                    let (buffer, offset, length) = (args.reference(), args.i64(), args.i64());
                    buffer.present().map(|buffer| buffer.buffer()?.part(offset, length)).transpose()
                });
                self.execute(device, commands, &table.collect::<Result<Vec<_>>>()?)
            }
            _ => Ok(()),
        }
    }

    fn execute(&mut self, device: &mut Device, commands: &CommandBuffer, table: &[Option<Buffer>]) -> Result<()> {
        let Recording { commands, prepared, .. } = &mut *device.admit(commands)?;
        let bound = commands.iter().map(|(command, label)| {
            Ok((bind(command, table).map_err(|error| command.blame(label, error))?, label.clone()))
        });
        self.run(device, &mut bound.collect::<Result<Vec<_>>>()?, prepared)
    }

    pub(super) fn run_once(&mut self, device: &mut Device, command: Command) -> Result<()> {
        self.run(device, &mut [(bind(&command, &[])?, None)], &mut Vec::new())
    }

    /// A part ends where the host has to step in.
    fn run(&mut self, device: &mut Device, commands: &mut [Bound], kept: &mut Vec<(Vec<u64>, Prepared)>) -> Result<()> {
        let is_gpu = self.gpu(device.current()).is_some();
        let together =
            |(first, _): &Bound, (next, _): &Bound| needs_host(first) == needs_host(next) && !is_indirect(next);
        let mut start = 0;
        for part in commands.chunk_by_mut(together) {
            let (first, label) = &mut part[0];
            read_workgroups(first).map_err(|error| first.blame(label, error))?;
            let on_gpu = is_gpu && !needs_host(first);
            let written = self.stage(device, part, on_gpu)?;
            if on_gpu { self.submit(device, part, start, kept) } else { device.run_all(part, &[]) }?;
            written.iter().try_for_each(|[copy, original]| self.transfer(device, copy, original))?;
            start += part.len() as u64;
        }
        Ok(())
    }

    fn submit(
        &mut self,
        device: &mut Device,
        part: &[Bound],
        start: u64,
        kept: &mut Vec<(Vec<u64>, Prepared)>,
    ) -> Result<()> {
        let attached = self.attached(device.current());
        let most_workgroups = attached.stock.gpu.description().most_workgroups;
        // All that can differ between two runs of one recording.
        let mut key = vec![start];
        let commands = part.iter().map(|(command, label)| {
            for_driver(device, command, most_workgroups, &mut key).map_err(|error| command.blame(label, error))
        });
        let commands = commands.collect::<Result<Vec<_>>>()?;
        let known = kept.iter().position(|(known, _)| *known == key);
        let mut prepared = known.and_then(|place| kept.remove(place).1);

        let (mut began, mut times) = (Instant::now(), Vec::new());
        let submission = Submission {
            commands: &commands,
            prepared: &mut prepared,
            times: device.timings.is_some().then_some(&mut times),
        };
        attached.queue.submit(submission).map_err(|fault| match fault.command.and_then(|place| part.get(place)) {
            Some((command, label)) => command.blame(label, fault.error),
            None => fault.error,
        })?;
        kept.truncate(MOST_PREPARED - 1);
        kept.insert(0, (key, prepared));

        for ((command, label), time) in part.iter().zip(times) {
            let workgroups = match command {
                Command::Dispatch(Dispatch { workgroups: Workgroups::Fixed(counts), .. }) => *counts,
                _ => [0; 3],
            };
            let read_word = |binding: &Binding, offset: i64| {
                let mut word = [0; 8];
                buffer_of(binding).part(offset, 8).and_then(|part| part.read(&mut word)).ok()?;
                Some(u64::from_le_bytes(word))
            };
            device.note(command, label, workgroups, (began, time), &read_word);
            began += time;
        }
        Ok(())
    }
}

/// The command's buffers are on the current device, and it needs nothing of the host.
fn for_driver<'a>(
    device: &mut Device,
    command: &'a Command,
    most_workgroups: [u32; 3],
    key: &mut Vec<u64>,
) -> Result<driver::Command<'a>> {
    let mut span = |binding: &'a Binding| {
        let ((allocation, offset), length) =
            (buffer_of(binding).device_place().expect("it is staged"), buffer_of(binding).len() as u64);
        key.extend([allocation.id, offset, length]);
        Span { memory: &*allocation.memory, offset, length }
    };
    Ok(match command {
        Command::Fill { target, pattern, width } => {
            ensure!(matches!(width, 1 | 2 | 4 | 8), "a pattern cannot have {width} bytes");
            device.budget.work_on(buffer_of(target).len())?;
            driver::Command::Fill { target: span(target), pattern: pattern.to_le_bytes()[..*width as usize].into() }
        }
        Command::Copy { source, target } => {
            let (source, target) = (span(source), span(target));
            ensure!(source.length == target.length, "{} bytes cannot be copied to {}", source.length, target.length);
            device.budget.work_on(target.length as usize)?;
            driver::Command::Copy { source, target }
        }
        Command::Dispatch(Dispatch { executable, export, workgroups, constants, bindings, .. }) => {
            device.check_owner(executable)?;
            let (Code::Gpu(program), &Workgroups::Fixed(workgroups)) = (&executable.code, workgroups) else {
                unreachable!("a GPU loads only programs, and the counts have been read")
            };
            let kernel = &program.kernels()[*export];
            let (given, wanted) = ([bindings.len(), constants.len()], [kernel.writes.len(), kernel.constants]);
            ensure!(
                given == wanted,
                "the kernel takes {} bindings and {} constants, but is given {} and {}",
                wanted[0],
                wanted[1],
                given[0],
                given[1]
            );
            ensure!(
                workgroups.contains(&0) || workgroups.iter().zip(most_workgroups).all(|(&count, most)| count <= most),
                "the GPU cannot run {workgroups:?} workgroups at once, only {most_workgroups:?}"
            );
            let bindings = bindings.iter().map(span).collect();
            key.extend(workgroups.map(u64::from));
            driver::Command::Dispatch { program: &**program, kernel: *export, workgroups, constants, bindings }
        }
        Command::Collective { .. } => unreachable!("the host runs collectives"),
    })
}
