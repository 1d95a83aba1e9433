//! The local data share of one workgroup.

mod banks;
mod races;

use crate::access::{Action, Request, access_bytes, check_bounds};
use crate::error::{Fault, Outcome};
use crate::memory::fill_with_poison;
use crate::program::Program;
use crate::waits::{Queue, Ticket};
use crate::wave::{Lanes, lanes_of};
use crate::workgroup::{Resident, Status};
use crate::{Counters, ErrorKind};
use races::{Accessor, History, Race};
use std::collections::VecDeque;

/// A write that its wave may not have waited for yet.
struct Write {
    request: Request,
    offsets: Lanes,
    /// From the lowest byte written to the highest.
    span: std::ops::Range<u32>,
    ticket: Ticket,
    instruction: u64,
}

#[derive(Default)]
struct WritesInFlight {
    by_lds_instructions: VecDeque<Write>,
    /// Loads to LDS, which the wave's own LDS instructions can overtake.
    by_loads: VecDeque<Write>,
}

pub(crate) struct Lds<'a> {
    program: &'a Program,
    bytes: Vec<u8>,
    size: u32,
    /// None for a single wave, which has nobody to race with.
    history: Option<History>,
    /// For each wave.
    in_flight: Vec<WritesInFlight>,
}

impl<'a> Lds<'a> {
    pub fn new(program: &'a Program, size: u32, waves: usize) -> Lds<'a> {
        let bytes = vec![0; size.next_multiple_of(16) as usize];
        let history = (waves > 1).then(|| History::new(bytes.len()));
        Lds { program, bytes, size, history, in_flight: (0..waves).map(|_| WritesInFlight::default()).collect() }
    }

    /// Makes it ready for another workgroup.
    pub fn reset(&mut self) {
        fill_with_poison(&mut self.bytes);
        self.history.iter_mut().for_each(History::forget);
        for writes in &mut self.in_flight {
            writes.by_lds_instructions.clear();
            writes.by_loads.clear();
        }
    }

    pub fn access(
        &mut self,
        request: Request,
        offsets: &Lanes,
        data: &mut [Lanes],
        resident: &Resident,
        ticket: Ticket,
        counters: &mut Counters,
    ) -> Outcome {
        check_bounds(request, offsets, self.size, "LDS")?;
        let is_from_load = ticket.queue == Queue::VectorMemory;
        let in_flight = &mut self.in_flight[resident.index];
        in_flight.drop_finished(resident);
        if !is_from_load && let Some((lane, load)) = in_flight.load_overtaken_by(request, offsets) {
            let (offset, load) = (offsets[lane], self.program.describe(load.instruction));
            let message = format!(
                "missing wait: it uses LDS at offset {offset} while {load} may be in flight to there; add s_waitcnt vmcnt"
            );
            return Err(Fault::in_lane(lane, ErrorKind::MissingWait, message));
        }
        if request.action != Action::Load && (is_from_load || self.history.is_some()) {
            let queue = if is_from_load { &mut in_flight.by_loads } else { &mut in_flight.by_lds_instructions };
            let span = span_of(request, offsets);
            queue.push_back(Write { request, offsets: *offsets, span, ticket, instruction: resident.current });
        }
        let accessor = Accessor { wave: resident.index, instruction: resident.current };
        if let Some(history) = &mut self.history
            && let Some(race) = history.note(request, offsets, data, &self.bytes, accessor)
        {
            return Err(self.report(&race, request));
        }
        access_bytes(&mut self.bytes, request, offsets, data);
        counters.lds_bytes += request.total_bytes();
        counters.lds_bank_conflicts += banks::conflicts(self.program.arch, request, offsets);
        Ok(())
    }

    /// A barrier orders what came before it, except writes that are still in flight.
    pub fn pass_barrier(&mut self, residents: &[Resident]) {
        let Some(history) = &mut self.history else { return };
        history.forget();
        for resident in residents.iter().filter(|resident| resident.status != Status::Ended) {
            let in_flight = &mut self.in_flight[resident.index];
            in_flight.drop_finished(resident);
            for write in in_flight.by_lds_instructions.iter().chain(&in_flight.by_loads) {
                let accessor = Accessor { wave: resident.index, instruction: write.instruction };
                history.note_late_write(write.request, &write.offsets, accessor);
            }
        }
    }

    fn report(&self, race: &Race, request: Request) -> Box<Fault> {
        let verb = if request.action == Action::Load { "reads" } else { "writes" };
        let other_verb = if race.is_write { "writes" } else { "reads" };
        let (offset, wave, other) = (race.offset, race.wave, self.program.describe(race.instruction));
        let both = format!("it {verb} LDS at offset {offset}, which wave {wave} {other_verb} ({other})");
        if race.is_late {
            let message = format!("missing wait: {both} with no s_waitcnt for that before the barrier");
            Fault::in_lane(race.lane, ErrorKind::MissingWait, message)
        } else {
            Fault::in_lane(race.lane, ErrorKind::LdsRace, format!("LDS race: {both} with no barrier between"))
        }
    }
}

fn span_of(request: Request, offsets: &Lanes) -> std::ops::Range<u32> {
    let starts = lanes_of(request.lanes).map(|lane| offsets[lane]);
    let (start, end) = starts.fold((u32::MAX, 0), |(start, end), at| (at.min(start), (at + request.bytes).max(end)));
    start..end
}

impl WritesInFlight {
    fn drop_finished(&mut self, resident: &Resident) {
        for queue in [&mut self.by_lds_instructions, &mut self.by_loads] {
            while queue.pop_front_if(|write| resident.waits.is_done(write.ticket)).is_some() {}
        }
    }

    /// A lane that uses bytes which a load has yet to deliver, and that load.
    fn load_overtaken_by(&self, request: Request, offsets: &Lanes) -> Option<(usize, &Write)> {
        self.by_loads.iter().find_map(|load| {
            let overlaps = |lane: &usize| {
                let meets = |start: u32, end: u32| offsets[*lane] < end && start < offsets[*lane] + request.bytes;
                let mut starts = lanes_of(load.request.lanes).map(|other| load.offsets[other]);
                meets(load.span.start, load.span.end) && starts.any(|start| meets(start, start + load.request.bytes))
            };
            lanes_of(request.lanes).find(overlaps).map(|lane| (lane, load))
        })
    }
}
