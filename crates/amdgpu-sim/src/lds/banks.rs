//! Counts bank conflicts.
//!
//! LDS serves a wave in groups of lanes that together could use each bank once. A group takes a cycle for each
//! distinct word in its busiest bank.

use crate::Arch;
use crate::access::{Action, Request};
use crate::wave::{LANES, Lanes, lanes_of};
use tilery_sim_core::BankLoad;

/// The groups of a 128-bit read among the first 32 lanes. Those of the other 32 are alike.
const WIDE_READ_GROUPS_32_BANKS: [u64; 4] = [0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000];
const WIDE_READ_GROUPS_64_BANKS: [u64; 2] = [0x0ff0_f00f, 0xf00f_0ff0];

pub(super) fn conflicts(arch: Arch, request: Request, offsets: &Lanes) -> u64 {
    let banks = arch.lds_banks();
    let width = request.bytes.max(4).next_power_of_two();
    let group_size = 4 * banks / width as usize;
    let wide_groups: &[u64] = if banks == 32 { &WIDE_READ_GROUPS_32_BANKS } else { &WIDE_READ_GROUPS_64_BANKS };
    // Aligned accesses collide in all of their banks or in none.
    let is_aligned =
        offsets.iter().fold(0, |bits, offset| bits | offset).is_multiple_of(request.bytes.next_power_of_two());
    let last_byte = if is_aligned { 0 } else { request.bytes - 1 };
    let extra_cycles = |group: usize| {
        let lanes = if request.action == Action::Load && request.bytes == 16 {
            wide_groups[group % wide_groups.len()] << (32 * (group / wide_groups.len()))
        } else {
            u64::MAX >> (LANES - group_size) << (group * group_size)
        };
        let mut load = BankLoad::new(banks as u32);
        for offset in lanes_of(lanes & request.lanes).map(|lane| offsets[lane]) {
            (offset / 4..(offset + last_byte) / 4 + 1).for_each(|word| load.add(word));
        }
        load.conflicts()
    };
    (0..LANES / group_size).map(extra_cycles).sum()
}
