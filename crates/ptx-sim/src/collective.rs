//! Barriers, and instructions that exchange values between the lanes of a warp.

use crate::decode::{Decoder, Modifiers, effect, unknown};
use crate::program::{Members, Operation};
use crate::registers::{LANES, lanes_of, write_row};
use crate::syntax::{Parsed, invalid};
use tilery_sim_core::memory::POISON;

pub(crate) fn decode(d: &mut Decoder, name: &str, modifiers: &mut Modifiers) -> Parsed<Operation> {
    if name == "activemask" {
        modifiers.require(&["b32"])?;
        let target = d.target(32)?;
        return Ok(effect(Members::Any, move |warp, _, lanes| {
            write_row(&mut warp.rows[target.row], &[lanes; LANES], lanes);
            Ok(())
        }));
    }
    modifiers.require(&["sync"])?;
    match name {
        "shfl" => shuffle(d, modifiers),
        "vote" => vote(d, modifiers),
        "redux" => reduce(d, modifiers),
        "bar" if modifiers.take("warp") => Ok(effect(Members::Of(d.source(32)?), |warp, workgroup, lanes| {
            // A barrier among some lanes is taken to order nothing.
            if lanes == warp.alive {
                workgroup.shared.races.pass_warp_barrier(warp.index);
            }
            Ok(())
        })),
        _ => {
            modifiers.take("cta");
            if d.immediate().ok() != Some(0) || d.peek(0).is_some() {
                return Err(invalid("the simulator has only barrier 0, for all threads"));
            }
            Ok(Operation::Barrier { is_aligned: name == "bar" || modifiers.take("aligned") })
        }
    }
}

fn shuffle(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    modifiers.require(&["b32"])?;
    let mode = modifiers.one_of(&["up", "down", "bfly", "idx"]).ok_or_else(unknown)?;
    // From the lane, the operand and the mask of the segment.
    let source_of: fn(i32, i32, i32) -> i32 = match mode {
        "up" => |lane, distance, _| lane - distance,
        "down" => |lane, distance, _| lane + distance,
        "bfly" => |lane, flipped, _| lane ^ flipped,
        _ => |lane, index, segment| lane & segment | index & !segment,
    };
    let (is_up, (target, in_range)) = (mode == "up", d.target_and_predicate(32)?);
    let (value, operand, bounds, members) = (d.source(32)?, d.source(32)?, d.source(32)?, d.source(32)?);
    Ok(effect(Members::Of(members), move |warp, _, lanes| {
        let rows = &mut warp.rows[..];
        let values = rows[value.row];
        for lane in lanes_of(lanes) {
            let (own, bounds) = (lane as i32, rows[bounds.row][lane] as i32);
            let segment = bounds >> 8 & 31;
            let limit = own & segment | bounds & 31 & !segment;
            let source = source_of(own, rows[operand.row][lane] as i32 & 31, segment);
            let is_in_range = if is_up { source >= limit } else { source <= limit };
            let source = if is_in_range { source as usize } else { lane };
            let takes_part = (lanes & rows[members.row][lane]) >> source & 1 == 1;
            rows[target.row][lane] = if takes_part { values[source] } else { POISON };
            in_range.inspect(|predicate| predicate.write(rows, lane, is_in_range.into()));
        }
        Ok(())
    }))
}

fn vote(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    let (bits, result): (u32, fn(u32, u32) -> u32) = match modifiers.one_of(&["all", "any", "uni", "ballot"]) {
        Some("all") => (1, |ayes, voters| (ayes == voters).into()),
        Some("any") => (1, |ayes, _| (ayes != 0).into()),
        Some("uni") => (1, |ayes, voters| (ayes == 0 || ayes == voters).into()),
        Some(_) => (32, |ayes, _| ayes),
        None => return Err(unknown()),
    };
    modifiers.require(&[if bits == 1 { "pred" } else { "b32" }])?;
    let (target, (condition, is_negated), members) = (d.target(bits)?, d.condition()?, d.source(32)?);
    Ok(effect(Members::Of(members), move |warp, _, lanes| {
        let ayes = if is_negated { !condition.lanes(&warp.rows) } else { condition.lanes(&warp.rows) };
        let results = warp.rows[members.row].map(|members| result(ayes & members & lanes, members & lanes));
        write_row(&mut warp.rows[target.row], &results, lanes);
        Ok(())
    }))
}

fn reduce(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    let name = modifiers.one_of(&["add", "min", "max", "and", "or", "xor"]);
    let combine: fn(u32, u32) -> u32 = match name.zip(modifiers.one_of(&["u32", "s32", "b32"])).ok_or_else(unknown)? {
        ("add", _) => u32::wrapping_add,
        ("min", "s32") => |a, b| (a as i32).min(b as i32) as u32,
        ("max", "s32") => |a, b| (a as i32).max(b as i32) as u32,
        ("min", _) => u32::min,
        ("max", _) => u32::max,
        ("and", _) => |a, b| a & b,
        ("or", _) => |a, b| a | b,
        _ => |a, b| a ^ b,
    };
    let (target, value, members) = (d.target(32)?, d.source(32)?, d.source(32)?);
    Ok(effect(Members::Of(members), move |warp, _, lanes| {
        let values = warp.rows[value.row];
        let total = |members: u32| lanes_of(members & lanes).map(|lane| values[lane]).reduce(combine).unwrap_or(POISON);
        let results = warp.rows[members.row].map(total);
        write_row(&mut warp.rows[target.row], &results, lanes);
        Ok(())
    }))
}
