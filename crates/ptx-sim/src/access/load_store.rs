//! `ld`, `st` and `ldmatrix`.

use super::spaces::{space_of, transfer};
use super::{Action, Data, Request, note_access, take_cache_hints, take_ordering};
use crate::ErrorKind;
use crate::decode::{Decoder, Modifiers, effect, unknown};
use crate::program::{Members, Operation};
use crate::registers::{LANES, lanes_of, low_bits, write_row};
use crate::syntax::{Kind, Parsed, Space, Type, invalid};
use tilery_sim_core::error::Fault;

/// The state space, the count of elements, their type, and the bytes of them all.
fn shape(modifiers: &mut Modifiers) -> Parsed<(Option<Space>, usize, Type, u32)> {
    take_ordering(modifiers);
    take_cache_hints(modifiers);
    let count = match modifiers.one_of(&["v2", "v4"]) {
        Some("v2") => 2,
        Some(_) => 4,
        None => 1,
    };
    let (space, ty) = (modifiers.read(Space::named), modifiers.ty()?);
    let bytes = count * ty.bits / 8;
    if ty.is_pair || !(1..=16).contains(&bytes) { Err(unknown()) } else { Ok((space, count as usize, ty, bytes)) }
}

pub(super) fn load(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    let (space, count, ty, bytes) = shape(modifiers)?;
    let action = if space == Some(Space::Global) && modifiers.take("nc") { Action::ConstantLoad } else { Action::Load };
    let (targets, address) = (d.targets(count, ty.bits, true)?, d.address(space)?);
    note_access(d, address.space, bytes);
    let (mask, is_signed) = (low_bits(ty.bits) as u32, ty.kind == Kind::Signed);
    let sign = if is_signed { mask ^ mask >> 1 } else { 0 };
    Ok(effect(Members::Any, move |warp, workgroup, lanes| {
        let (addresses, mut data) = (address.in_lanes(&warp.rows), Data::default());
        transfer(warp, workgroup, address.space, Request { action, bytes, lanes }, &addresses, &mut data)?;
        for (index, target) in targets.iter().enumerate() {
            let start = index * ty.bits as usize;
            let low = data[start / 32].map(|word| (word >> (start % 32) & mask ^ sign).wrapping_sub(sign));
            write_row(&mut warp.rows[target.row], &low, lanes);
            if target.bits == 64 {
                let extension = || low.map(|word| if is_signed { (word as i32 >> 31) as u32 } else { 0 });
                let high = if ty.bits == 64 { data[start / 32 + 1] } else { extension() };
                write_row(&mut warp.rows[target.row + 1], &high, lanes);
            }
        }
        Ok(())
    }))
}

pub(super) fn store(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    let (space, count, ty, bytes) = shape(modifiers)?;
    let (address, sources) = (d.address(space)?, d.sources(count, ty.bits, true)?);
    if matches!(address.space, Some(Space::Const | Space::Param)) {
        return Err(invalid("it writes to a space that is read-only"));
    }
    note_access(d, address.space, bytes);
    let mask = low_bits(ty.bits) as u32;
    Ok(effect(Members::Any, move |warp, workgroup, lanes| {
        let (addresses, mut data) = (address.in_lanes(&warp.rows), Data::default());
        for (index, source) in sources.iter().enumerate() {
            let start = index * ty.bits as usize;
            let values = data[start / 32].iter_mut().zip(&warp.rows[source.row]);
            values.for_each(|(word, value)| *word |= (value & mask) << (start % 32));
            if ty.bits == 64 {
                data[start / 32 + 1] = warp.rows[source.row + 1];
            }
        }
        transfer(warp, workgroup, address.space, Request { action: Action::Store, bytes, lanes }, &addresses, &mut data)
    }))
}

/// Lane `8i + r` gives the address of row `r` of matrix `i`, which has 8 × 8 elements of 16 bits. Lane `4g + t` gets
/// columns `2t` and `2t + 1` of row `g`, or with `.trans` those rows of column `g`.
pub(super) fn load_matrices(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    modifiers.require(&["sync", "aligned", "m8n8", "b16"])?;
    let count = modifiers.one_of(&["x1", "x2", "x4"]).and_then(|word| word[1..].parse().ok()).ok_or_else(unknown)?;
    let space = modifiers.read(|word| Space::named(word).filter(|space| *space == Space::Shared));
    let (transposes, targets, address) = (modifiers.take("trans"), d.targets(count, 32, false)?, d.address(space)?);
    note_access(d, address.space, 16);
    let request = Request { action: Action::MatrixLoad, bytes: 16, lanes: low_bits(8 * count as u32) as u32 };
    Ok(effect(Members::All, move |warp, workgroup, _| {
        let (addresses, mut data) = (address.in_lanes(&warp.rows), Data::default());
        let is_outside = |lane: &usize| address.space.unwrap_or_else(|| space_of(addresses[*lane])) != Space::Shared;
        if let Some(lane) = lanes_of(request.lanes).find(is_outside) {
            return Err(Fault::in_lane(lane, ErrorKind::OutOfBounds, "out of bounds: its row is not in shared memory"));
        }
        transfer(warp, workgroup, address.space, request, &addresses, &mut data)?;
        for (matrix, target) in targets.iter().enumerate() {
            let element = |row: usize, column: usize| data[column / 2][8 * matrix + row] >> (column % 2 * 16) & 0xffff;
            warp.rows[target.row] = std::array::from_fn::<_, LANES, _>(|lane| match (lane / 4, lane % 4) {
                (g, t) if transposes => element(2 * t, g) | element(2 * t + 1, g) << 16,
                (g, t) => data[t][8 * matrix + g],
            });
        }
        Ok(())
    }))
}
