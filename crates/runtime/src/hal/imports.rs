//! The functions that bytecode imports. Each reads its arguments in the order of its signature in `abi::hal`.
//!
//! With one kind of memory and one queue on each device, affinities, memory types and flags are skipped.

use super::commands::{Binding, Command, Dispatch, Workgroups};
use super::{CommandBuffer, Device, Fence, View};
use crate::ElementType;
use crate::error::{Result, ensure, error};
use crate::limits::Budget;
use crate::memory::Buffer;
use crate::packing::Packing;
use crate::vm::{Arguments, Item, Ref};
use std::io::{self, Write};
use std::sync::Arc;
use tilery_abi::hal::Function::{self, *};
use tilery_abi::hal::{ENCODING_DENSE_ROW_MAJOR, WHOLE_BUFFER};

/// Status codes of fences that are pending.
const DEADLINE_EXCEEDED: u32 = 4;
const DEFERRED: u32 = 17;
/// As in IREE. It keeps a view small enough not to count as memory.
const MAX_RANK: usize = 128;

/// Adds the function's results to `results`.
pub fn call(device: &mut Device, function: Function, mut arguments: Arguments, results: &mut Vec<Item>) -> Result<()> {
    match answer(device, function, &mut arguments, results) {
        Ok(result) => {
            results.extend(result);
            Ok(())
        }
        // These have messages that a user can act on as they are.
        Err(error) if matches!(function, BufferViewAssert | ExecutableCreate | DeviceQueueExecuteIndirect) => {
            Err(error)
        }
        Err(error) => Err(error.within(format_args!("hal.{}", function.import().name))),
    }
}

fn number(bits: impl Into<u64>) -> Result<Option<Item>> {
    Ok(Some(Item::Bits(bits.into())))
}

fn object(value: Ref) -> Result<Option<Item>> {
    Ok(Some(Item::Ref(value)))
}

/// Returns the last result, and adds any before it to `results`.
fn answer(
    device: &mut Device,
    function: Function,
    args: &mut Arguments,
    results: &mut Vec<Item>,
) -> Result<Option<Item>> {
    match function {
        DevicesCount => number(device.count() as u64),
        DevicesGet => {
            let index = args.u32() as usize;
            object(if index < device.count() { Ref::Device(index as u8) } else { Ref::Null })
        }
        DeviceAllocator => object(Ref::Allocator(device.select(args.reference()))),
        DeviceQueryI64 => {
            device.select(args.reference());
            let value = device.query(&args.text()?, &args.text()?);
            results.push(Item::Bits(value.is_some().into()));
            number(value.unwrap_or_default() as u64)
        }
        AllocatorSelect => {
            let first = args.skip(3).repeated(|args| (args.reference(), args.i64())).next();
            let (chosen, affinity) = first.ok_or_else(|| error!("there is no device to choose"))?;
            results.push(Item::Ref(chosen.clone()));
            number(affinity as u64)
        }
        AllocatorAllocate => {
            device.select(args.reference());
            allocate(device, args.skip(2).u32(), args.i64())
        }
        AllocatorImport => {
            device.select(args.reference());
            let may_fail = args.u32() != 0;
            let buffer = args.skip(3).reference().bytes()?.part(args.i64(), args.i64())?;
            if !buffer.is_writable()
                && let Some(copy) = device.constant(&buffer)?
            {
                return object(Ref::Buffer(Arc::new(copy)));
            }
            ensure!(may_fail || buffer.is_aligned(), "the memory is not aligned for kernels");
            object(if buffer.is_aligned() { Ref::Buffer(Arc::new(buffer)) } else { Ref::Null })
        }
        ExFileFromMemory => {
            object(Ref::File(Arc::new(args.skip(3).reference().bytes()?.part(args.i64(), args.i64())?)))
        }

        BufferAssert => {
            let (length, name, needed) = (args.reference().buffer()?.len(), args.text()?, args.skip(1).i64());
            ensure!(length as u64 >= needed as u64, "{name} needs {needed} bytes, but has {length}");
            Ok(None)
        }
        // Memory goes back to the pool with its last reference, so there is no count of owners to keep.
        BufferAllocationPreserve => args.reference().buffer().map(|_| None),
        BufferAllocationDiscard | BufferAllocationIsTerminal => args.reference().buffer().and_then(|_| number(0u32)),
        BufferLength => number(args.reference().buffer()?.len() as u64),
        BufferSubspan => object(Ref::Buffer(subspan(args)?)),
        BufferLoad => {
            let (buffer, offset, length) = word(args)?;
            if buffer.is_on_device() {
                let mut bytes = [0; 4];
                buffer.part(offset, length)?.read(&mut bytes[..length as usize])?;
                return number(u32::from_le_bytes(bytes));
            }
            number(buffer.region(offset, length)?.load())
        }
        BufferStore => {
            let (value, (buffer, offset, length)) = (args.u32(), word(args)?);
            if buffer.is_on_device() {
                buffer.part(offset, length)?.write(&value.to_le_bytes()[..length as usize])?;
            } else {
                buffer.region(offset, length)?.writable()?.fill(value.into(), 4);
            }
            Ok(None)
        }

        BufferViewCreate => {
            let (buffer, element_type) = (subspan(args)?, ElementType(args.u32()));
            ensure!(args.u32() <= ENCODING_DENSE_ROW_MAJOR, "only dense, row-major tensors are supported");
            let shape: Arc<[usize]> = args.repeated(|args| args.i64() as usize).collect();
            ensure!(shape.len() <= MAX_RANK, "a tensor cannot have {} dimensions, only {MAX_RANK}", shape.len());
            ensure!(shape.iter().all(|&size| size as i64 >= 0), "a tensor has a negative size");
            object(Ref::View(Arc::new(View { buffer, element_type, shape })))
        }
        BufferViewAssert => {
            let (view, name, element_type) = (args.reference().view()?, args.text()?, ElementType(args.u32()));
            let shape: Vec<i64> = args.skip(1).repeated(Arguments::i64).collect();
            view.assert(&name, element_type, &shape).map(|()| None)
        }
        BufferViewBuffer => object(Ref::Buffer(args.reference().view()?.buffer.clone())),
        BufferViewElementType => number(args.reference().view()?.element_type.0),
        BufferViewEncodingType => args.reference().view().and_then(|_| number(ENCODING_DENSE_ROW_MAJOR)),
        BufferViewRank => number(args.reference().view()?.shape.len() as u64),
        BufferViewDim => {
            let (view, axis) = (args.reference().view()?, args.u32());
            number(*view.shape.get(axis as usize).ok_or_else(|| error!("{view} has no dimension {axis}"))? as u64)
        }
        BufferViewTrace => trace(args, &mut device.budget).map(|()| None),

        ExecutableCreate => {
            device.select(args.reference());
            let (format, code) = (args.skip(1).text()?, args.reference().bytes()?);
            let constants = args.reference().present().map(Ref::bytes).transpose()?;
            let executable = device.load(&format, code.bytes(), constants.map_or(&[], |words| words.bytes()))?;
            object(Ref::Executable(Arc::new(executable)))
        }
        ExecutableLookupFunction => number(args.reference().executable()?.lookup(&args.text()?)? as u64),

        FenceCreate => object(Ref::Fence(Arc::default())),
        FenceJoin => object(Ref::Fence(Arc::new(joined(args.skip(1), &mut device.budget)?))),
        FenceQuery => number(fence(args)?.map_or(0, |fence| fence.status().unwrap_or(DEFERRED))),
        FenceSignal | FenceFail => {
            let fence = args.reference().fence()?;
            fence.settle(if function == FenceFail { args.u32() } else { 0 });
            Ok(None)
        }
        FenceAwait => {
            let (forever, fence) = (args.u32() == u32::MAX, joined(args.skip(1), &mut device.budget)?);
            if forever && fence.status().is_none() {
                fence.wait()?;
            }
            number(fence.status().unwrap_or(DEADLINE_EXCEEDED))
        }

        CommandBufferCreate => object(Ref::Commands(Arc::new(CommandBuffer::new(device.select(args.reference()))))),
        CommandBufferFinalize
        | CommandBufferBeginDebugGroup
        | CommandBufferEndDebugGroup
        | CommandBufferExecutionBarrier
        | CommandBufferAdviseBuffer => {
            let mut recording = args.reference().commands()?.open()?;
            match function {
                CommandBufferFinalize => recording.finished = true,
                CommandBufferBeginDebugGroup => {
                    let label = args.reference().present().map(Ref::bytes).transpose()?.cloned();
                    recording.open_group(label, &device.budget)?;
                }
                CommandBufferEndDebugGroup => _ = recording.open_groups.pop(),
                _ => {}
            }
            Ok(None)
        }
        CommandBufferFillBuffer
        | CommandBufferUpdateBuffer
        | CommandBufferCopyBuffer
        | CommandBufferDispatch
        | CommandBufferDispatchIndirect => {
            let (commands, budget) = (args.reference().commands()?, &mut device.budget);
            commands.record(command(function, args, budget)?, budget).map(|()| None)
        }

        DeviceQueueFlush => Ok(None),
        DeviceQueueAlloca
        | DeviceQueueDealloca
        | DeviceQueueBarrier
        | DeviceQueueFill
        | DeviceQueueUpdate
        | DeviceQueueCopy
        | DeviceQueueRead
        | DeviceQueueWrite
        | DeviceQueueExecute
        | DeviceQueueExecuteIndirect => {
            device.select(args.reference());
            let (wait, signal) = (fence(args.skip(1))?, fence(args)?);
            wait.map_or(Ok(()), |wait| wait.wait())?;
            let result = queued(device, function, args)?;
            signal.inspect(|signal| signal.settle(0));
            Ok(result)
        }

        ChannelCreate | ChannelRankAndCount | ChannelSplit | CommandBufferCollective => {
            super::channels::answer(device, function, args, results)
        }
    }
}

fn allocate(device: &mut Device, usage: u32, length: i64) -> Result<Option<Item>> {
    ensure!(length >= 0, "a buffer cannot have {length} bytes");
    object(Ref::Buffer(Arc::new(device.allocate(length as usize, usage)?)))
}

fn subspan(args: &mut Arguments) -> Result<Arc<Buffer>> {
    let (buffer, offset, length) = (args.reference().buffer()?, args.i64(), args.i64());
    let whole = offset == 0 && length == buffer.len() as i64;
    Ok(if whole { buffer.clone() } else { Arc::new(buffer.part(offset, length)?) })
}

/// A buffer, an offset and a length.
fn word<'a>(args: &mut Arguments<'a>) -> Result<(&'a Buffer, i64, i64)> {
    let (buffer, offset, length) = (args.reference().buffer()?, args.i64(), args.u32());
    ensure!(length <= 4, "{length} bytes do not fit in a word");
    Ok((buffer, offset, length.into()))
}

/// A null fence counts as signalled.
pub fn fence<'a>(args: &mut Arguments<'a>) -> Result<Option<&'a Arc<Fence>>> {
    args.reference().present().map(Ref::fence).transpose()
}

fn joined(args: &mut Arguments, budget: &mut Budget) -> Result<Fence> {
    Fence::join(&args.repeated(fence).filter_map(Result::transpose).collect::<Result<Vec<_>>>()?, budget)
}

/// A buffer, or null for the one in a slot.
pub(super) fn bound(args: &mut Arguments) -> Result<Option<Arc<Buffer>>> {
    Ok(args.reference().present().map(Ref::buffer).transpose()?.cloned())
}

fn command(function: Function, args: &mut Arguments, budget: &mut Budget) -> Result<Command> {
    let target = |args: &mut Arguments| -> Result<Binding> {
        Ok(Binding { buffer: bound(args)?, offset: args.i64(), length: args.i64(), slot: args.u32() })
    };
    Ok(match function {
        CommandBufferFillBuffer => {
            Command::Fill { target: target(args)?, pattern: args.i64() as u64, width: args.u32() }
        }
        CommandBufferUpdateBuffer => {
            // The bytes are those at the time of recording.
            let (bytes, offset, target) = (args.reference().bytes()?, args.i64(), target(args)?);
            let source = bytes.region(offset, target.length)?;
            budget.work_on(source.len())?;
            let copy = budget.buffer(source.len(), Buffer::zeroed)?;
            copy.whole().writable()?.copy_from(source);
            Command::Copy { source: Binding::whole(copy), target }
        }
        CommandBufferCopyBuffer => {
            let (slot, target_slot, buffer, offset) = (args.u32(), args.u32(), bound(args)?, args.i64());
            let target = Binding { slot: target_slot, buffer: bound(args)?, offset: args.i64(), length: args.i64() };
            Command::Copy { source: Binding { buffer, slot, offset, length: target.length }, target }
        }
        _ => Command::Dispatch(dispatch(function, args)?),
    })
}

fn dispatch(function: Function, args: &mut Arguments) -> Result<Dispatch> {
    let (executable, export) = (args.reference().executable()?.clone(), args.i64() as usize);
    ensure!(executable.describe(export).is_some(), "the executable has no kernel {export}");
    let workgroups = match function {
        CommandBufferDispatch => Workgroups::Fixed([args.u32(), args.u32(), args.u32()]),
        _ => Workgroups::Indirect(Binding {
            slot: args.u32(),
            buffer: bound(args)?,
            offset: args.i64(),
            length: WHOLE_BUFFER,
        }),
    };
    let constants = args.skip(1).repeated(Arguments::u32).collect();
    let binding = |args: &mut Arguments| -> Result<Binding> {
        Ok(Binding { slot: args.skip(1).u32(), buffer: bound(args)?, offset: args.i64(), length: args.i64() })
    };
    Ok(Dispatch {
        executable,
        export,
        workgroups,
        constants,
        bindings: args.repeated(binding).collect::<Result<_>>()?,
        brief: false,
    })
}

/// The work of a queue operation, whose fences have been read.
fn queued<'a>(device: &mut Device, function: Function, args: &mut Arguments<'a>) -> Result<Option<Item>> {
    if function == DeviceQueueAlloca {
        return allocate(device, args.skip(2).u32(), args.i64());
    }
    if let Some(outcome) = device.with_gpus(|gpus, device| gpus.queued(device, function, args)) {
        return outcome.map(|()| None);
    }
    match function {
        DeviceQueueFill => {
            let target = args.reference().buffer()?.region(args.i64(), args.i64())?;
            device.timed("(fill)", |device| device.fill(target, args.i64() as u64, args.u32()))?;
        }
        DeviceQueueUpdate | DeviceQueueCopy | DeviceQueueRead | DeviceQueueWrite => {
            let (source, offset, target) = transfer_ends(function, args)?;
            let target = target.region(args.i64(), args.i64())?;
            device.timed("(copy)", |device| device.copy(source.region(offset, target.len() as i64)?, target))?;
        }
        DeviceQueueExecute => {
            if let Some(commands) = args.reference().present() {
                device.execute(commands.commands()?, &[])?;
            }
        }
        DeviceQueueExecuteIndirect => {
            let commands = args.reference().commands()?;
            let entry = |args: &mut Arguments<'a>| {
                let (buffer, offset, length) = (args.reference(), args.i64(), args.i64());
                buffer.present().map(|buffer| buffer.buffer()?.region(offset, length)).transpose()
            };
            device.execute(commands, &args.skip(1).repeated(entry).collect::<Result<Vec<_>>>()?)?;
        }
        _ => {}
    }
    Ok(None)
}

/// The source of a queue's transfer, the offset in that, and its target.
pub(super) fn transfer_ends<'a>(function: Function, args: &mut Arguments<'a>) -> Result<(&'a Buffer, i64, &'a Buffer)> {
    let (source, offset, target) = (args.reference(), args.i64(), args.reference());
    let (source, target) = match function {
        DeviceQueueUpdate => (source.bytes()?, target.buffer()?),
        DeviceQueueRead => (source.file()?, target.buffer()?),
        DeviceQueueWrite => (source.buffer()?, target.file()?),
        _ => (source.buffer()?, target.buffer()?),
    };
    Ok((source, offset, target))
}

/// Writes tensors to standard error, as the module's author asked.
fn trace(args: &mut Arguments, budget: &mut Budget) -> Result<()> {
    let mut out = io::BufWriter::new(io::stderr().lock());
    _ = writeln!(out, "=== {} ===", args.text()?);
    for view in args.repeated(Arguments::reference) {
        let view = view.view()?;
        // Writing a number takes far longer than copying it.
        budget.spend(view.buffer.len())?;
        _ = writeln!(out, "{:#}", Packing::SharedBytes.tensor(view)?);
    }
    Ok(())
}
