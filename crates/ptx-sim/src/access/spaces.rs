//! Carries out a request in the state space that it reaches.

use super::{Addresses, Data, Request};
use crate::ErrorKind;
use crate::registers::{LANES, lanes_of, low_bits};
use crate::syntax::Space;
use crate::warp::Warp;
use crate::workgroup::Workgroup;
use tilery_sim_core::error::{Fault, Outcome};
use tilery_sim_core::memory::Allocation;

const SHARED_WINDOW: u64 = 0x5a << 56;
const LOCAL_WINDOW: u64 = 0x10 << 56;
const SECTOR_BYTES: u64 = 32;

/// The generic address of a space's address 0.
pub(crate) fn window_of(space: Space) -> Option<u64> {
    match space {
        Space::Global | Space::Const => Some(0),
        Space::Shared => Some(SHARED_WINDOW),
        Space::Local => Some(LOCAL_WINDOW),
        Space::Param | Space::Register => None,
    }
}

pub(super) fn space_of(generic: u64) -> Space {
    match generic >> 32 << 32 {
        SHARED_WINDOW => Space::Shared,
        LOCAL_WINDOW => Space::Local,
        _ => Space::Global,
    }
}

pub(super) fn check_alignment(request: Request, addresses: &Addresses) -> Outcome {
    let low = u64::from(request.bytes - 1);
    if addresses.iter().fold(0, |bits, address| bits | address) & low != 0
        && let Some(lane) = lanes_of(request.lanes).find(|lane| addresses[*lane] & low != 0)
    {
        let message = format!("misaligned: it moves {} bytes at {:#x}", request.bytes, addresses[lane]);
        return Err(Fault::in_lane(lane, ErrorKind::Misaligned, message));
    }
    Ok(())
}

pub(super) fn transfer(
    warp: &mut Warp,
    workgroup: &mut Workgroup,
    space: Option<Space>,
    request: Request,
    addresses: &Addresses,
    data: &mut Data,
) -> Outcome {
    if request.lanes == 0 {
        return Ok(());
    }
    check_alignment(request, addresses)?;
    match space {
        Some(Space::Shared) => {
            workgroup.shared.access(warp, request, addresses, data, workgroup.program, &mut workgroup.counters)
        }
        Some(Space::Local) => {
            check_bounds(request, addresses, workgroup.local_bytes, "the thread's local memory")?;
            let stride = warp.local.len() / LANES;
            for lane in lanes_of(request.lanes) {
                move_words(&mut warp.local[lane * stride..], request, addresses[lane], data, lane);
            }
            workgroup.counters.local_bytes += request.total_bytes();
            Ok(())
        }
        Some(Space::Param) => {
            check_bounds(request, addresses, workgroup.argument_bytes, "the kernel's arguments")?;
            lanes_of(request.lanes)
                .for_each(|lane| move_words(&mut workgroup.arguments, request, addresses[lane], data, lane));
            Ok(())
        }
        Some(_) => global(workgroup, request, addresses, data),
        None => [Space::Global, Space::Shared, Space::Local].into_iter().try_for_each(|space| {
            let reaching = lanes_of(request.lanes).filter(|lane| space_of(addresses[*lane]) == space);
            let request = Request { lanes: reaching.map(|lane| 1 << lane).sum(), ..request };
            let addresses = addresses.map(|address| address.wrapping_sub(window_of(space).unwrap_or(0)));
            transfer(warp, workgroup, Some(space), request, &addresses, data)
        }),
    }
}

pub(super) fn check_bounds(request: Request, offsets: &Addresses, size: u32, what: &str) -> Outcome {
    let end = u64::from((size + 1).saturating_sub(request.needed_bytes()));
    let Some(lane) = lanes_of(request.lanes).find(|lane| offsets[*lane] >= end) else { return Ok(()) };
    let (bytes, offset) = (request.bytes, offsets[lane] as i32);
    let message = format!("out of bounds: {bytes} bytes at offset {offset} of {what}, which has {size}");
    Err(Fault::in_lane(lane, ErrorKind::OutOfBounds, message))
}

/// Moves one lane's aligned bytes.
#[inline(always)]
pub(super) fn move_words(memory: &mut [u32], request: Request, offset: u64, data: &mut Data, lane: usize) {
    let (words, shift) = (&mut memory[offset as usize / 4..][..request.words()], 8 * (offset as u32 % 4));
    if request.action.reads() {
        words.iter().zip(data).for_each(|(word, row)| row[lane] = word >> shift);
    } else {
        let mask = (low_bits(8 * request.bytes) as u32) << shift;
        words.iter_mut().zip(data).for_each(|(word, row)| *word = *word & !mask | row[lane] << shift & mask);
    }
}

fn global(workgroup: &mut Workgroup, request: Request, addresses: &Addresses, data: &mut Data) -> Outcome {
    let (mut last, needed): (Option<&Allocation>, u64) = (None, request.needed_bytes().into());
    for lane in lanes_of(request.lanes) {
        let address = addresses[lane];
        let allocation = match last.filter(|last| last.holds(address, needed)) {
            Some(allocation) => allocation,
            None => *last.insert(find(workgroup, address, needed, request.bytes, lane)?),
        };
        let rows = data[..request.words()].iter_mut();
        if request.action.reads() {
            rows.zip(allocation.words_from(address)).for_each(|(row, word)| row[lane] = word >> (8 * (address % 4)));
        } else {
            rows.zip((address..).step_by(4))
                .for_each(|(row, at)| allocation.store(at, request.bytes.min(4), row[lane]));
        }
    }
    workgroup.footprint.add(request, addresses);
    let counters = &mut workgroup.counters;
    *if request.action.reads() { &mut counters.global_bytes_read } else { &mut counters.global_bytes_written } +=
        request.total_bytes();
    counters.global_sectors += count_sectors(request.lanes, addresses);
    Ok(())
}

pub(super) fn find<'a>(
    workgroup: &Workgroup<'a>,
    address: u64,
    needed: u64,
    bytes: u32,
    lane: usize,
) -> Outcome<&'a Allocation> {
    let found =
        workgroup.memory.holding(address, needed).map_or_else(|| workgroup.memory.find(address, bytes.into()), Ok);
    found.map_err(|error| Box::new(Fault { error, lane: Some(lane) }))
}

pub(super) fn count_sectors(lanes: u32, addresses: &Addresses) -> u64 {
    let (mut sectors, mut count) = ([0; LANES], 0);
    for lane in lanes_of(lanes) {
        sectors[count] = addresses[lane] / SECTOR_BYTES;
        count += 1;
    }
    sectors[..count].sort_unstable();
    sectors[..count].chunk_by(|a, b| a == b).count() as u64
}
