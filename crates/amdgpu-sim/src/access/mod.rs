//! The memory instructions, and the three kinds of memory that they reach.

mod atomic;
mod ds;
mod ds_opcodes;
mod global;
mod local;
mod resource;
mod smem;
mod transfer;
mod vmem;
mod vmem_decoding;

pub(crate) use ds::Ds;
pub(crate) use local::{Scratch, access_bytes, check_bounds};
pub(crate) use resource::SCRATCH_RESOURCE;
pub(crate) use smem::Smem;
pub(crate) use vmem::Vmem;

use crate::wave::{AGPR0, Lanes, Registers, VGPR0};
use atomic::Atomic;

/// What each lane moves, by register. An atomic has operands from 0 and from 2 on, and its result from 0 on.
pub(crate) type Data = [Lanes; 4];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Load,
    Store,
    Atomic(Atomic),
}

/// What the active lanes of one instruction ask of one kind of memory.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub action: Action,
    /// For each lane: 1, 2, 4, 8, 12 or 16.
    pub bytes: u32,
    pub lanes: u64,
}

impl Request {
    pub fn total_bytes(self) -> u64 {
        u64::from(self.bytes * self.lanes.count_ones())
    }

    pub fn is_compare_and_swap(self) -> bool {
        matches!(self.action, Action::Atomic(Atomic::CompareSwap | Atomic::CompareSwapFloat))
    }

    /// How many bytes at this address must exist. LLVM widens a load as far as its alignment allows, and ignores
    /// what it gains, so such a load need only start within bounds.
    fn needed_bytes(self, address: u64) -> u32 {
        let may_be_widened = self.action == Action::Load && self.bytes.is_power_of_two();
        if may_be_widened && address.is_multiple_of(self.bytes.into()) { 1 } else { self.bytes }
    }
}

/// `count` VGPRs or AGPRs from a register field on, if there are so many.
fn vector_registers(first: u16, count: u16, is_agpr: bool) -> Option<Registers> {
    let base = if is_agpr { AGPR0 } else { VGPR0 };
    if count == 0 { Some(0..0) } else { (first + count <= 256).then_some(base + first..base + first + count) }
}
