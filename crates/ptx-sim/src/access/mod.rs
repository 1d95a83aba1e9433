//! Instructions that use memory.

mod atomic;
mod copies;
mod footprints;
mod load_store;
mod races;
mod shared;
mod spaces;

use crate::decode::{Decoder, Modifiers, effect};
use crate::program::{Members, Operation};
use crate::registers::{LANES, Row};
use crate::syntax::{Parsed, Space};
pub(crate) use copies::Copies;
pub(crate) use footprints::{Conflict, Footprint, Footprints};
pub(crate) use shared::{SHARED_START, SharedMemory};
pub(crate) use spaces::window_of;

/// The words that each lane moves. Fewer than four bytes are in the low bits of the first.
type Data = [Row; 4];
type Addresses = [u64; LANES];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Load,
    /// `ld.global.nc`, through the read-only cache.
    ConstantLoad,
    Store,
    /// A row of `ldmatrix`, which other lanes receive.
    MatrixLoad,
    /// The store of `cp.async`.
    AsyncStore,
    /// Either half of an atomic instruction.
    AtomicLoad,
    AtomicStore {
        is_compare_and_swap: bool,
    },
}

impl Action {
    fn reads(self) -> bool {
        matches!(self, Action::Load | Action::ConstantLoad | Action::MatrixLoad | Action::AtomicLoad)
    }
}

/// What the lanes of one instruction ask of memory.
#[derive(Clone, Copy)]
struct Request {
    action: Action,
    /// For each lane: a power of two up to 16.
    bytes: u32,
    lanes: u32,
}

impl Request {
    fn total_bytes(self) -> u64 {
        (self.bytes * self.lanes.count_ones()).into()
    }

    fn words(self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    /// The bytes that must be in bounds. LLVM widens aligned loads, which then end beyond them and cannot fault.
    fn needed_bytes(self) -> u32 {
        if matches!(self.action, Action::Load | Action::ConstantLoad) { 1 } else { self.bytes }
    }
}

/// Every access happens at once and in order here, so these change nothing.
const ORDERS: &[&str] = &["weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"];
const SCOPES: &[&str] = &["cta", "cluster", "gpu", "gl", "sys"];

fn take_ordering(modifiers: &mut Modifiers) {
    modifiers.one_of(ORDERS);
    modifiers.one_of(SCOPES);
}

fn take_cache_hints(modifiers: &mut Modifiers) {
    modifiers.one_of(&["ca", "cg", "cs", "lu", "cv", "wb", "wt"]);
    modifiers.one_of(&["L1::evict_normal", "L1::evict_first", "L1::evict_last", "L1::no_allocate"]);
    modifiers.one_of(&["L2::64B", "L2::128B", "L2::256B"]);
}

/// Races are tracked in units of the smallest access.
fn note_access(d: &mut Decoder, space: Option<Space>, bytes: u32) {
    if space.is_none_or(|space| space == Space::Shared) {
        let smallest = &mut d.program.smallest_shared_access;
        *smallest = Some(smallest.map_or(bytes, |smallest| smallest.min(bytes)));
    }
}

pub(crate) fn decode(d: &mut Decoder, name: &str, modifiers: &mut Modifiers) -> Parsed<Operation> {
    match name {
        "ld" | "ldu" => load_store::load(d, modifiers),
        "st" => load_store::store(d, modifiers),
        "ldmatrix" => load_store::load_matrices(d, modifiers),
        "atom" | "red" => atomic::decode(d, name == "atom", modifiers),
        "cp" => copies::decode(d, modifiers),
        _ => {
            take_ordering(modifiers);
            Ok(effect(Members::Any, |_, _, _| Ok(())))
        }
    }
}
