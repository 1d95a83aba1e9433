//! The accesses of a wave to device memory.

use super::{Action, Request};
use crate::Counters;
use crate::error::{Fault, Outcome};
use crate::memory::{Allocation, Memory};
use crate::wave::{LANES, Lanes, lanes_of};

const LINE_BYTES: u64 = 128;

pub(super) type Addresses = [u64; LANES];

pub(super) fn access(
    memory: &Memory,
    request: Request,
    addresses: &Addresses,
    data: &mut [Lanes],
    counters: &mut Counters,
) -> Outcome {
    if request.lanes == 0 {
        return Ok(());
    }
    let (mut lowest, mut highest, mut any_bits) = (u64::MAX, 0, 0);
    for address in lanes_of(request.lanes).map(|lane| addresses[lane]) {
        (lowest, highest, any_bits) = (lowest.min(address), highest.max(address), any_bits | address);
    }
    let _atomics = matches!(request.action, Action::Atomic(_)).then(|| memory.lock_atomics());
    match memory.holding(lowest, (highest - lowest).saturating_add(request.bytes.into())) {
        Some(allocation) if request.action == Action::Load && request.bytes >= 4 && any_bits.is_multiple_of(4) => {
            let data = &mut data[..request.bytes as usize / 4];
            for lane in lanes_of(request.lanes) {
                data.iter_mut().zip(allocation.words_from(addresses[lane])).for_each(|(to, word)| to[lane] = word);
            }
        }
        Some(allocation) => {
            lanes_of(request.lanes).for_each(|lane| in_lane(allocation, request, addresses[lane], data, lane))
        }
        None => {
            for lane in lanes_of(request.lanes) {
                let found = find(memory, request, addresses[lane]);
                let allocation = found.map_err(|fault| Box::new(Fault { lane: Some(lane), ..*fault }))?;
                in_lane(allocation, request, addresses[lane], data, lane);
            }
        }
    }
    if request.action != Action::Store {
        counters.global_bytes_read += request.total_bytes();
    }
    if request.action != Action::Load {
        counters.global_bytes_written += request.total_bytes();
    }
    counters.global_lines += count_lines(request, addresses);
    Ok(())
}

/// The allocation that entitles one lane to its access.
pub(super) fn find(memory: &Memory, request: Request, address: u64) -> Outcome<&Allocation> {
    match memory.holding(address, request.needed_bytes(address).into()) {
        Some(allocation) => Ok(allocation),
        None => memory.find(address, request.bytes.into()).map_err(|error| Fault::new(error.kind, error.message)),
    }
}

#[inline]
fn in_lane(allocation: &Allocation, request: Request, address: u64, data: &mut [Lanes], lane: usize) {
    let (words, bytes) = (request.bytes.div_ceil(4) as usize, request.bytes.min(4));
    let places = (0..words).map(|word| (word, address + 4 * word as u64));
    match request.action {
        Action::Load => places.for_each(|(word, at)| data[word][lane] = allocation.load(at, bytes)),
        Action::Store => places.for_each(|(word, at)| allocation.store(at, bytes, data[word][lane])),
        Action::Atomic(atomic) => {
            let old = places.clone().map(|(word, at)| u64::from(allocation.load(at, 4)) << (32 * word)).sum();
            let new = atomic.exchange(old, request.bytes, data, lane);
            places.for_each(|(word, at)| allocation.store(at, 4, (new >> (32 * word)) as u32));
        }
    }
}

fn count_lines(request: Request, addresses: &Addresses) -> u64 {
    let (mut lines, mut count, mut is_sorted) = ([0; 2 * LANES], 0, true);
    // No allocation is in line 0.
    let mut previous = 0;
    for address in lanes_of(request.lanes).map(|lane| addresses[lane]) {
        for line in [address / LINE_BYTES, (address + u64::from(request.bytes) - 1) / LINE_BYTES] {
            if line != previous {
                is_sorted &= line > previous;
                (lines[count], previous) = (line, line);
                count += 1;
            }
        }
    }
    if is_sorted {
        return count as u64;
    }
    lines[..count].sort_unstable();
    lines[..count].chunk_by(|a, b| a == b).count() as u64
}
