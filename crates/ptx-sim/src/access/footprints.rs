//! The bytes of device memory that a launch uses. Workgroups run in any order on hardware, and the read-only cache may
//! miss a store, so neither mistake need show in the results here.

use super::{Action, Addresses, Request};
use crate::registers::{lanes_of, low_bits};
use rustc_hash::FxHashMap;

const LINE_BYTES: u64 = 64;

/// Each has a bit for each byte of a line.
#[derive(Clone, Copy, Default)]
struct Uses {
    read: u64,
    read_as_constant: u64,
    written: u64,
}

/// What one workgroup has used, by the numbers of lines.
#[derive(Default)]
pub(crate) struct Footprint(FxHashMap<u64, Uses>);

impl Footprint {
    /// The addresses are aligned.
    pub(super) fn add(&mut self, request: Request, addresses: &Addresses) {
        if matches!(request.action, Action::AtomicLoad | Action::AtomicStore { .. }) {
            return;
        }
        let mut accesses = lanes_of(request.lanes).map(|lane| addresses[lane]).peekable();
        while let Some(line) = accesses.peek().map(|address| address / LINE_BYTES) {
            let in_line = std::iter::from_fn(|| accesses.next_if(|address| address / LINE_BYTES == line));
            let bytes = in_line.fold(0, |bytes, address| bytes | low_bits(request.bytes) << (address % LINE_BYTES));
            let uses = self.0.entry(line).or_default();
            *match request.action {
                Action::Store => &mut uses.written,
                Action::ConstantLoad => &mut uses.read_as_constant,
                _ => &mut uses.read,
            } |= bytes;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Conflict {
    WithConstantLoad,
    BetweenWorkgroups,
}

/// What the workgroups that have ended used.
#[derive(Default)]
pub(crate) struct Footprints {
    lines: FxHashMap<u64, Uses>,
    /// The lowest address of the first kind that there is, which no order of workgroups changes.
    pub conflict: Option<(Conflict, u64)>,
}

impl Footprints {
    /// Empties `workgroup`.
    pub fn take(&mut self, workgroup: &mut Footprint) {
        for (line, own) in workgroup.0.drain() {
            let all = self.lines.entry(line).or_default();
            let raced = own.written & all.read | own.read & all.written;
            all.read |= own.read;
            all.read_as_constant |= own.read_as_constant;
            all.written |= own.written;
            let stale = all.read_as_constant & all.written;
            for (kind, bytes) in [(Conflict::WithConstantLoad, stale), (Conflict::BetweenWorkgroups, raced)] {
                if bytes != 0 {
                    let found = (kind, line * LINE_BYTES + u64::from(bytes.trailing_zeros()));
                    self.conflict = Some(self.conflict.map_or(found, |known| known.min(found)));
                }
            }
        }
    }
}
