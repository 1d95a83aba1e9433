//! The imports that make and use channels.

use super::Device;
use super::commands::{Binding, Command};
use super::imports::bound;
use crate::error::{Result, error};
use crate::ranks::{Channel, Collective};
use crate::vm::{Arguments, Item, Ref};
use std::sync::Arc;
use tilery_abi::hal::Function;

fn channel<'a>(args: &mut Arguments<'a>) -> Result<&'a Arc<Channel>> {
    let absent = || error!("this rank has no such channel, as when it gave the colour -1 to a split");
    args.reference().present().ok_or_else(absent)?.channel()
}

/// Returns the last result, and adds any before it to `results`.
pub fn answer(
    device: &mut Device,
    function: Function,
    args: &mut Arguments,
    results: &mut Vec<Item>,
) -> Result<Option<Item>> {
    device.uses_channels = true;
    let made = match function {
        Function::ChannelCreate => {
            let group = args.skip(4).reference().present().map(Ref::bytes).transpose()?;
            Some(Channel::of_all(group.map_or(&[], |name| name.bytes()), args.u32() as i32, args.u32() as i32)?)
        }
        Function::ChannelSplit => channel(args)?.split(args.u32() as i32, args.u32() as i32)?,
        Function::ChannelRankAndCount => {
            let channel = channel(args)?;
            results.push(Item::Bits(channel.rank as u64));
            return Ok(Some(Item::Bits(channel.count() as u64)));
        }
        _ => {
            let commands = args.reference().commands()?;
            return commands.record(collective(args)?, &device.budget).map(|()| None);
        }
    };
    Ok(Some(Item::Ref(made.map_or(Ref::Null, |channel| Ref::Channel(Arc::new(channel))))))
}

fn collective(args: &mut Arguments) -> Result<Command> {
    let (channel, code, param) = (channel(args)?.clone(), args.u32(), args.u32());
    let (slot, target_slot, buffer, target_buffer) = (args.u32(), args.u32(), bound(args)?, bound(args)?);
    let source = Binding { buffer, slot, offset: args.i64(), length: args.i64() };
    let target = Binding { buffer: target_buffer, slot: target_slot, offset: args.i64(), length: args.i64() };
    let collective = Box::new(Collective::new(channel, code, param, args.i64() as u64)?);
    Ok(Command::Collective { collective, source, target })
}
