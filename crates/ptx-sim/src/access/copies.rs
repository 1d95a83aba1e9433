//! `cp.async` and its groups. The bytes move at once, and may not be used until the thread has waited for them.

use super::spaces::{check_alignment, count_sectors, find, transfer};
use super::{Action, Addresses, Data, Request, note_access, take_cache_hints};
use crate::ErrorKind;
use crate::decode::{Decoder, Modifiers, effect};
use crate::program::{Members, Operation};
use crate::registers::{Row, lanes_of, low_bits};
use crate::syntax::{Parsed, Space, invalid};
use crate::warp::Warp;
use crate::workgroup::Workgroup;
use tilery_sim_core::error::{Fault, Outcome};

struct InFlight {
    request: Request,
    targets: Addresses,
    /// The group that it is in, for each lane.
    groups: Row,
}

/// The copies of a warp.
#[derive(Default)]
pub(crate) struct Copies {
    in_flight: Vec<InFlight>,
    /// The groups that each lane has committed.
    committed: Row,
}

pub(super) fn decode(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    modifiers.require(&["async"])?;
    let (commits, left_in_flight) = match modifiers.one_of(&["commit_group", "wait_group", "wait_all"]) {
        Some("commit_group") => (true, None),
        Some("wait_group") => (false, Some(d.immediate()?)),
        Some(_) => (true, Some(0)),
        None => return copy(d, modifiers),
    };
    Ok(effect(Members::Any, move |warp, workgroup, lanes| {
        lanes_of(lanes).for_each(|lane| warp.copies.committed[lane] += u32::from(commits));
        left_in_flight.inspect(|groups| wait(warp, workgroup, lanes, *groups));
        Ok(())
    }))
}

fn wait(warp: &mut Warp, workgroup: &mut Workgroup, lanes: u32, left_in_flight: u64) {
    let first_thread = warp.thread(0);
    let Copies { in_flight, committed } = &mut warp.copies;
    in_flight.retain_mut(|copy| {
        for lane in lanes_of(lanes & copy.request.lanes) {
            if u64::from(committed[lane] - copy.groups[lane]) > left_in_flight {
                workgroup.shared.finish_copy(first_thread + lane as u16, copy.targets[lane], copy.request.bytes);
                copy.request.lanes &= !(1 << lane);
            }
        }
        copy.request.lanes != 0
    });
}

fn copy(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    let bypasses_l1 = modifiers.take("cg");
    take_cache_hints(modifiers);
    if [(); 2].map(|()| modifiers.read(Space::named)) != [Some(Space::Shared), Some(Space::Global)] {
        return Err(crate::decode::unknown());
    }
    let (target, source) = (d.address(Some(Space::Shared))?, d.address(Some(Space::Global))?);
    let bytes = match (d.immediate()?, bypasses_l1) {
        (bytes @ (4 | 8), false) | (bytes @ 16, _) => bytes as u32,
        _ => return Err(invalid("it copies 4, 8 or 16 bytes, and only 16 with '.cg'")),
    };
    // The bytes to read, or a predicate that says to read none.
    let limit = match d.peek(0) {
        Some(operand) => {
            d.operand().and_then(|_| d.as_source(operand, 32, false).or_else(|_| d.as_source(operand, 1, false)))?
        }
        None => d.constant(bytes.into(), 32),
    };
    note_access(d, target.space, bytes);
    Ok(effect(Members::Any, move |warp, workgroup, lanes| {
        let request = Request { action: Action::AsyncStore, bytes, lanes };
        let sizes = warp.rows[limit.row].map(|value| if limit.bits == 1 { (!value & 1) * bytes } else { value });
        let mut data = fetch(workgroup, request, &source.in_lanes(&warp.rows), &sizes)?;
        let targets = target.in_lanes(&warp.rows);
        transfer(warp, workgroup, target.space, request, &targets, &mut data)?;
        warp.copies.in_flight.push(InFlight { request, targets, groups: warp.copies.committed });
        workgroup.counters.async_copies += 1;
        Ok(())
    }))
}

/// Reads so many bytes for each lane, and gives zeros for the rest.
fn fetch(workgroup: &mut Workgroup, request: Request, sources: &Addresses, sizes: &Row) -> Outcome<Data> {
    // The manual asks for an aligned address even if nothing is read.
    check_alignment(request, sources)?;
    let (mut data, mut reading) = (Data::default(), 0);
    for lane in lanes_of(request.lanes).filter(|lane| sizes[*lane] > 0) {
        let size = sizes[lane];
        if size > request.bytes {
            let message = format!("out of bounds: it reads {size} bytes for a copy of {}", request.bytes);
            return Err(Fault::in_lane(lane, ErrorKind::OutOfBounds, message));
        }
        let words = find(workgroup, sources[lane], size.into(), size, lane)?.words_from(sources[lane]);
        for ((row, word), start) in data.iter_mut().zip(words).zip((0..size).step_by(4)) {
            row[lane] = word & low_bits(8 * (size - start)) as u32;
        }
        workgroup.counters.global_bytes_read += u64::from(size);
        reading |= 1 << lane;
    }
    workgroup.footprint.add(Request { action: Action::Load, lanes: reading, ..request }, sources);
    workgroup.counters.global_sectors += count_sectors(reading, sources);
    Ok(data)
}
