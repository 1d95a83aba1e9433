//! Memory that one host thread owns: the bytes of LDS, and each lane's scratch.

use super::{Action, Request};
use crate::ErrorKind;
use crate::error::{Fault, Outcome};
use crate::memory::fill_with_poison;
use crate::wave::{LANES, Lanes, lanes_of};

/// `size` is that of `what`. The memory must go on to a multiple of 16 bytes, for widened loads.
pub(crate) fn check_bounds(request: Request, offsets: &Lanes, size: u32, what: &str) -> Outcome {
    let fits = |offset: u32, bytes: u32| u64::from(offset) + u64::from(bytes) <= size.into();
    let highest = offsets.iter().fold(0, |highest, &offset| offset.max(highest));
    if fits(highest, request.bytes) {
        return Ok(());
    }
    match lanes_of(request.lanes).find(|&lane| !fits(offsets[lane], request.needed_bytes(offsets[lane].into()))) {
        None => Ok(()),
        Some(lane) => {
            let (bytes, offset) = (request.bytes, offsets[lane] as i32);
            let message = format!("out of bounds: {bytes} bytes at offset {offset} of {what}, which has {size} bytes");
            Err(Fault::in_lane(lane, ErrorKind::OutOfBounds, message))
        }
    }
}

pub(crate) fn access_bytes(memory: &mut [u8], request: Request, offsets: &Lanes, data: &mut [Lanes]) {
    match (request.action, request.bytes) {
        (Action::Atomic(atomic), bytes) => {
            for lane in lanes_of(request.lanes) {
                let place = &mut memory[offsets[lane] as usize..][..bytes as usize];
                let mut old = [0; 8];
                old[..place.len()].copy_from_slice(place);
                let new = atomic.exchange(u64::from_le_bytes(old), bytes, data, lane);
                place.copy_from_slice(&new.to_le_bytes()[..bytes as usize]);
            }
        }
        (_, 1) => move_units::<1, 1>(memory, request, offsets, data),
        (_, 2) => move_units::<2, 1>(memory, request, offsets, data),
        (_, 4) => move_units::<4, 1>(memory, request, offsets, data),
        (_, 8) => move_units::<4, 2>(memory, request, offsets, data),
        (_, 12) => move_units::<4, 3>(memory, request, offsets, data),
        _ => move_units::<4, 4>(memory, request, offsets, data),
    }
}

/// Loads or stores `COUNT` registers of `BYTES` bytes each.
fn move_units<const BYTES: usize, const COUNT: usize>(
    memory: &mut [u8],
    request: Request,
    offsets: &Lanes,
    data: &mut [Lanes],
) {
    let data = &mut data[..COUNT];
    for lane in lanes_of(request.lanes) {
        let units = memory[offsets[lane] as usize..][..BYTES * COUNT].as_chunks_mut::<BYTES>().0;
        for (unit, lanes) in units.iter_mut().zip(data.iter_mut()) {
            if request.action == Action::Load {
                let mut word = [0; 4];
                word[..BYTES].copy_from_slice(unit);
                lanes[lane] = u32::from_le_bytes(word);
            } else {
                unit.copy_from_slice(&lanes[lane].to_le_bytes()[..BYTES]);
            }
        }
    }
}

/// The private memory of a wave's lanes, one after another.
pub(crate) struct Scratch {
    bytes: Vec<u8>,
    /// For each lane.
    size: u32,
}

impl Scratch {
    pub fn new(size: u32) -> Scratch {
        Scratch { bytes: vec![0; LANES * size.next_multiple_of(16) as usize], size }
    }

    pub fn reset(&mut self) {
        fill_with_poison(&mut self.bytes);
    }

    pub(super) fn access(&mut self, request: Request, offsets: &Lanes, data: &mut [Lanes]) -> Outcome {
        check_bounds(request, offsets, self.size, "the thread's scratch")?;
        let stride = self.size.next_multiple_of(16);
        let offsets = std::array::from_fn(|lane| offsets[lane].wrapping_add(lane as u32 * stride));
        access_bytes(&mut self.bytes, request, &offsets, data);
        Ok(())
    }
}
