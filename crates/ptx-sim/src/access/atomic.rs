//! `atom` and `red`, for one lane after another.

use super::spaces::{space_of, transfer};
use super::{Action, Data, Request, note_access, take_ordering};
use crate::decode::{Decoder, Modifiers, effect, unknown};
use crate::format::{F32, Format, Rounding};
use crate::lanewise::on_both_halves;
use crate::program::{Members, Operation};
use crate::registers::lanes_of;
use crate::syntax::{Parsed, Space, Type};

/// The new value, from the old one, two operands, and 1 if the address is in device memory.
type Update = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

fn update(name: &str, ty: Type) -> Option<Update> {
    Some(match (name, Format::of(ty)) {
        ("add", Some(format)) => {
            let add: Update = Box::new(move |[old, b, _, is_global]| {
                let ftz = format == F32 && is_global == 1;
                let [old, b] = [old, b].map(|bits| format.value(format.flush(bits, ftz)));
                format.flush(format.sum(old, b, Rounding::Nearest), ftz)
            });
            if ty.is_pair { on_both_halves(add) } else { add }
        }
        (_, Some(_)) => return None,
        _ if ty.is_pair || ty.bits < 16 => return None,
        ("add", _) => Box::new(|[old, b, ..]| old.wrapping_add(b)),
        ("and", _) => Box::new(|[old, b, ..]| old & b),
        ("or", _) => Box::new(|[old, b, ..]| old | b),
        ("xor", _) => Box::new(|[old, b, ..]| old ^ b),
        ("min", _) => Box::new(move |[old, b, ..]| ty.integer(old).min(ty.integer(b)) as u64),
        ("max", _) => Box::new(move |[old, b, ..]| ty.integer(old).max(ty.integer(b)) as u64),
        ("inc", _) => Box::new(|[old, b, ..]| if old >= b { 0 } else { old + 1 }),
        ("dec", _) => Box::new(|[old, b, ..]| if old == 0 || old > b { b } else { old - 1 }),
        ("exch", _) => Box::new(|[_, b, ..]| b),
        ("cas", _) => Box::new(|[old, b, c, _]| if old == b { c } else { old }),
        _ => return None,
    })
}

pub(super) fn decode(d: &mut Decoder, has_result: bool, modifiers: &mut Modifiers) -> Parsed<Operation> {
    take_ordering(modifiers);
    let space =
        modifiers.read(|word| Space::named(word).filter(|space| matches!(space, Space::Global | Space::Shared)));
    let ty = modifiers.ty()?;
    if Format::of(ty).is_some() && ty.bits == 16 {
        modifiers.require(&["noftz"])?;
    }
    let (name, update) = modifiers.read(|name| Some((name, update(name, ty)?))).ok_or_else(unknown)?;
    let (bits, is_compare_and_swap) = (ty.register_bits(), name == "cas");
    let target = if has_result { d.target(bits)? } else { d.temporary(bits) };
    let (address, b) = (d.address(space)?, d.source(bits)?);
    let c = if is_compare_and_swap { d.source(bits)? } else { b };
    note_access(d, address.space, bits / 8);
    d.program.has_global_atomics |= address.space != Some(Space::Shared);
    Ok(effect(Members::Any, move |warp, workgroup, lanes| {
        let (addresses, mut data) = (address.in_lanes(&warp.rows), Data::default());
        let _atomics = workgroup.memory.lock_atomics();
        for lane in lanes_of(lanes) {
            let request = |action| Request { action, bytes: bits / 8, lanes: 1 << lane };
            let is_global = address.space.unwrap_or_else(|| space_of(addresses[lane])) == Space::Global;
            transfer(warp, workgroup, address.space, request(Action::AtomicLoad), &addresses, &mut data)?;
            let old = (u64::from(data[1][lane]) << 32 | u64::from(data[0][lane])) & u64::MAX >> (64 - bits);
            let new = update([old, b.read(&warp.rows, lane), c.read(&warp.rows, lane), is_global.into()]);
            (data[0][lane], data[1][lane]) = (new as u32, (new >> 32) as u32);
            let store = request(Action::AtomicStore { is_compare_and_swap });
            transfer(warp, workgroup, address.space, store, &addresses, &mut data)?;
            target.write(&mut warp.rows, lane, old);
        }
        Ok(())
    }))
}
