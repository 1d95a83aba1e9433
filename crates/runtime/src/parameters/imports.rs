//! The functions of `io_parameters`. Each reads its arguments in the order of its signature in `abi::parameters`.

use super::entry::{Data, Name};
use super::store::Span;
use crate::error::{Error, Result, ensure, error};
use crate::hal::{self, Device};
use crate::memory::Buffer;
use crate::vm::{Arguments, Item, List, Ref};
use std::sync::Arc;
use tilery_abi::hal::USAGE_IMMUTABLE;
use tilery_abi::parameters::Function;

/// Used in place, a weight smaller than this would keep a huge page of its packed neighbours in the file resident.
const SMALL_BYTES: u64 = 64 << 10;

/// A span of a parameter, and its offset in the buffer.
type Transfer<'a> = (Span<'a>, u64);

/// Adds the function's results to `results`.
pub fn call(device: &mut Device, function: Function, mut args: Arguments, results: &mut Vec<Item>) -> Result<()> {
    device.select(args.reference());
    let (wait, signal) = (hal::fence(args.skip(1))?, hal::fence(&mut args)?);
    wait.map_or(Ok(()), |wait| wait.wait())?;
    match function {
        Function::Load => {
            let (scope, is_immutable) = (args.text()?, args.skip(2).u32() & USAGE_IMMUTABLE != 0);
            let transfers = transfers(function, &scope, &mut args)?;
            let admitted = admit(device, &transfers, false)?;
            let buffer = |&(span, _): &Transfer| {
                let buffer = if admitted {
                    load(device, span, is_immutable)
                } else {
                    device.budget.buffer(span.length as usize, Buffer::zeroed)
                };
                buffer.map(|buffer| Ref::Buffer(Arc::new(buffer))).map_err(about(span))
            };
            let buffers = transfers.iter().map(buffer).collect::<Result<_>>()?;
            results
                .push(Item::Ref(Ref::List(Arc::new(List::of_refs("!hal.buffer", buffers).charged(&device.budget)?))));
        }
        Function::Gather => {
            let (scope, target) = (args.text()?, args.reference().buffer()?);
            let transfers = transfers(function, &scope, &mut args)?;
            if admit(device, &transfers, false)? {
                for (span, part) in parts(&transfers, target)? {
                    read(device, span, &part).map_err(about(span))?;
                }
            }
        }
        Function::Scatter => {
            let (source, scope) = (args.reference().buffer()?, args.text()?);
            let transfers = transfers(function, &scope, &mut args)?;
            if admit(device, &transfers, true)? {
                for (span, part) in parts(&transfers, source)? {
                    device.budget.work_on(part.len())?;
                    device.parameters.write(span, part.on_host(&Buffer::zeroed)?.whole()).map_err(about(span))?;
                }
            }
        }
    }
    signal.inspect(|signal| signal.settle(0));
    Ok(())
}

fn about(span: Span) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("the parameter {}", span.name))
}

/// Reads the table of keys, their text and the spans.
fn transfers<'a, 'b: 'a>(function: Function, scope: &'a str, args: &mut Arguments<'b>) -> Result<Vec<Transfer<'a>>> {
    const KEY_BYTES: usize = 8;
    const SPAN_BYTES: usize = 24;
    let mut read = || {
        let (keys, text, spans) = (args.reference().bytes()?, args.reference().bytes()?, args.reference().bytes()?);
        let count = spans.len() / SPAN_BYTES;
        ensure!(spans.len().is_multiple_of(SPAN_BYTES), "{} bytes are not a whole number of spans", spans.len());
        ensure!(keys.len() / KEY_BYTES >= count, "there are {count} spans, but {} keys", keys.len() / KEY_BYTES);
        let transfer = |index| {
            let [start, size] = [0, 1].map(|field| keys.whole().chunk(index, KEY_BYTES).chunk(field, 4).load() as i64);
            let key = str::from_utf8(text.region(start, size)?.bytes()).map_err(|_| error!("a key is not UTF-8"))?;
            let field = |field| spans.whole().chunk(index, SPAN_BYTES).chunk(field, 8).load();
            Ok((Span { name: Name { scope, key }, offset: field(0), length: field(2) }, field(1)))
        };
        (0..count).map(transfer).collect::<Result<_>>()
    };
    read().map_err(|error| error.within(function.name()))
}

/// Whether all spans lie within their parameters. If not, a call fails at once. `__init` goes on up to its first
/// kernel, so that a module with no manifest is told of the parameters of its later loads too.
fn admit(device: &mut Device, transfers: &[Transfer], writes: bool) -> Result<bool> {
    device.budget.spend(transfers.len())?;
    transfers.iter().for_each(|&(span, _)| _ = device.parameters.admits(span, writes));
    if !device.is_starting() {
        device.parameters.take_problems()?;
    }
    Ok(!device.parameters.has_problems())
}

/// Checks every range of the buffer before any is used.
fn parts<'a>(transfers: &[Transfer<'a>], buffer: &Buffer) -> Result<Vec<(Span<'a>, Buffer)>> {
    let part = |&(span, offset): &Transfer<'a>| {
        let [offset, length] = [offset, span.length].map(|count| count.min(i64::MAX as u64) as i64);
        Ok((span, buffer.part(offset, length).map_err(about(span))?))
    };
    transfers.iter().map(part).collect()
}

fn load(device: &mut Device, span: Span, is_immutable: bool) -> Result<Buffer> {
    if let (true, Some(Data::Bytes(bytes))) =
        (is_immutable, device.parameters.entry(span.name).map(|entry| &entry.data))
        && let Some(copy) = device.constant(&bytes.part(span.offset as i64, span.length as i64)?)?
    {
        return Ok(copy);
    }
    let entry = device.parameters.entry(span.name).expect("the span was admitted");
    let is_worth_copying = device.is_starting() && entry.origin.is_some() && span.length < SMALL_BYTES;
    if let (true, Data::Bytes(bytes)) = (is_immutable && !is_worth_copying, &entry.data) {
        let part = bytes.part(span.offset as i64, span.length as i64)?;
        if device.parameters.is_aligned(entry, &part) {
            // What a call loads, the next one is likely to load again.
            return Ok(if device.is_starting() { part.passing() } else { part.frozen() });
        }
    }
    let copy = device.allocate(span.length as usize, 0)?;
    read(device, span, &copy).map(|()| copy)
}

fn read(device: &mut Device, span: Span, target: &Buffer) -> Result<()> {
    let entry = device.parameters.entry(span.name).expect("the span was admitted");
    let source = entry.source(span.offset as usize, target.len())?;
    let _pages = source.as_ref().filter(|_| device.is_starting()).map(Buffer::passing);
    match (&entry.data, source) {
        (Data::Bytes(_), Some(source)) => device.copy_buffer(&source, target),
        _ => {
            device.budget.work_on(target.len())?;
            let made = if target.is_on_device() { Buffer::zeroed(target.len())? } else { target.clone() };
            entry.read(span.offset as usize, made.whole().writable()?)?;
            if target.is_on_device() { target.write(made.bytes()) } else { Ok(()) }
        }
    }
}
