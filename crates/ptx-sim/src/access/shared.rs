//! The shared memory of one workgroup.

use super::races::{Race, Races};
use super::spaces::{check_bounds, move_words};
use super::{Action, Addresses, Data, Request};
use crate::program::Program;
use crate::registers::{LANES, lanes_of, low_bits};
use crate::warp::Warp;
use crate::{Counters, ErrorKind};
use tilery_sim_core::BankLoad;
use tilery_sim_core::error::{Fault, Outcome};
use tilery_sim_core::memory::POISON;

/// The address of its first byte. CUDA keeps the first KiB for itself.
pub(crate) const SHARED_START: u32 = 1024;
const BANKS: u32 = 32;

pub(crate) struct SharedMemory {
    words: Vec<u32>,
    size: u32,
    pub races: Races,
}

impl SharedMemory {
    pub fn new(size: u32, program: &Program) -> SharedMemory {
        let padded = size.next_multiple_of(16) as usize;
        let races = Races::new(padded, program.smallest_shared_access.unwrap_or(16));
        SharedMemory { words: vec![0; padded / 4], size, races }
    }

    /// Makes it ready for another workgroup.
    pub fn reset(&mut self) {
        self.words.fill(POISON);
        self.races.reset();
    }

    pub(super) fn access(
        &mut self,
        warp: &Warp,
        request: Request,
        addresses: &Addresses,
        data: &mut Data,
        program: &Program,
        counters: &mut Counters,
    ) -> Outcome {
        let offsets = addresses.map(|address| address.wrapping_sub(SHARED_START.into()));
        check_bounds(request, &offsets, self.size, "shared memory")?;
        for lane in lanes_of(request.lanes) {
            let (offset, words) = (offsets[lane], &self.words);
            let is_unchanged = |start: usize, bytes: usize| {
                (start..start + bytes).all(|at| {
                    let position = at - offset as usize;
                    words[at / 4].to_le_bytes()[at % 4] == data[position / 4][lane].to_le_bytes()[position % 4]
                })
            };
            let by = self.races.accessor(warp.thread(lane), warp.current);
            if let Some(race) = self.races.note(request.action, offset as usize, request.bytes, by, is_unchanged) {
                return Err(report(&race, request.action, lane, program));
            }
            move_words(&mut self.words, request, offset, data, lane);
        }
        counters.shared_bytes += request.total_bytes();
        counters.shared_bank_conflicts += bank_conflicts(request, &offsets);
        Ok(())
    }

    pub(super) fn finish_copy(&mut self, thread: u16, address: u64, bytes: u32) {
        self.races.finish_copy(thread, address as usize - SHARED_START as usize, bytes);
    }
}

#[cold]
fn report(race: &Race, action: Action, lane: usize, program: &Program) -> Box<Fault> {
    let verb = |reads: bool| if reads { "reads" } else { "writes" };
    let (thread, other) = (race.with.thread, program.describe(race.with.instruction as usize));
    let (own_verb, other_verb, offset) = (verb(action.reads()), verb(race.is_read), race.offset);
    let both = format!("it {own_verb} shared memory at offset {offset}, which thread {thread} {other_verb} ({other})");
    if race.is_in_flight {
        Fault::in_lane(lane, ErrorKind::MissingWait, format!("missing wait: {both} and has not waited for"))
    } else {
        Fault::in_lane(lane, ErrorKind::LdsRace, format!("shared memory race: {both} with no barrier between"))
    }
}

/// A warp is served in groups of consecutive lanes that together could use each bank once.
fn bank_conflicts(request: Request, offsets: &Addresses) -> u64 {
    let group_size = LANES / request.words();
    let of_group = |first: usize| {
        let mut load = BankLoad::new(BANKS);
        // Aligned accesses collide in all of their banks or in none.
        let lanes = request.lanes & (low_bits(group_size as u32) << first) as u32;
        lanes_of(lanes).for_each(|lane| load.add(offsets[lane] as u32 / 4));
        load.conflicts()
    };
    (0..LANES).step_by(group_size).map(of_group).sum()
}
