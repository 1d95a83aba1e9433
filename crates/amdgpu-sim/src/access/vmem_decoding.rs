//! Decodes the encodings FLAT, GLOBAL, SCRATCH and MUBUF, which share most of their opcodes.

use super::atomic::Atomic;
use super::transfer::{Half, Transfer};
use super::vmem::{Addressing, Vmem};
use super::{Action, vector_registers};
use crate::Arch;
use crate::instruction::{field, flag};
use crate::scalar::Operand;

/// In the field of a scalar address: there is none.
const OFF: u16 = 0x7f;

impl Vmem {
    pub fn decode(words: [u32; 2], arch: Arch) -> Option<Vmem> {
        match words[0] >> 26 {
            0b110111 => flat(words, arch),
            0b111000 => buffer(words, arch),
            _ => None,
        }
    }
}

fn flat([first, second]: [u32; 2], arch: Arch) -> Option<Vmem> {
    let (opcode, scalar_field, bit_13) = (field(first, 18, 7), field(second, 16, 7), flag(first, 13));
    let has_scalar = scalar_field != OFF;
    let (addressing, scalar_words, address_words) = match field(first, 14, 2) {
        0 => (Addressing::Flat, 0, 2),
        1 => {
            (Addressing::Scratch, has_scalar.into(), u16::from(if arch == Arch::Gfx90a { !has_scalar } else { bit_13 }))
        }
        2 if has_scalar => (Addressing::Global, 2, 1),
        2 => (Addressing::Global, 0, 2),
        _ => return None,
    };
    let (name, transfer, loads_to_lds) = match opcode {
        38..43 | 125 | 126 if addressing != Addressing::Flat && arch >= Arch::Gfx942 => {
            let (name, transfer) = load_to_lds(opcode).filter(|_| opcode < 43 || addressing == Addressing::Global)?;
            (name, transfer, true)
        }
        77 | 78 if addressing == Addressing::Flat && arch == Arch::Gfx90a => return None,
        82 if arch == Arch::Gfx90a => return None,
        64.. if addressing == Addressing::Scratch => return None,
        _ => common(opcode).map(|(name, transfer)| (name, transfer, bit_13 && arch == Arch::Gfx90a))?,
    };
    let offset = if addressing == Addressing::Flat { (first & 0xfff) as i32 } else { (first << 19) as i32 >> 19 };
    let unfinished = Vmem {
        name,
        addressing,
        transfer: Some(transfer),
        loads_to_lds,
        offset,
        address: vector_registers(field(second, 0, 8), address_words, false)?,
        scalar: Operand::new(scalar_field, scalar_words)?,
        resource: 0..0,
        operands: 0..0,
        target: 0..0,
    };
    with_data(unfinished, [field(second, 8, 8), field(second, 24, 8)], flag(second, 23), flag(first, 16), arch)
}

fn buffer([first, second]: [u32; 2], arch: Arch) -> Option<Vmem> {
    let (has_offset, has_index) = (flag(first, 12), flag(first, 13));
    let cache_control = Vmem {
        name: "",
        addressing: Addressing::Buffer { has_index, has_offset },
        transfer: None,
        loads_to_lds: false,
        offset: 0,
        address: 0..0,
        scalar: Operand::NONE,
        resource: 0..0,
        operands: 0..0,
        target: 0..0,
    };
    let (name, transfer) = match field(first, 18, 7) {
        40 => return Some(Vmem { name: "wbl2", ..cache_control }),
        41 => return Some(Vmem { name: if arch == Arch::Gfx90a { "invl2" } else { "inv" }, ..cache_control }),
        62 => return Some(Vmem { name: "wbinvl1", ..cache_control }),
        63 => return Some(Vmem { name: "wbinvl1_vol", ..cache_control }),
        82 if arch != Arch::Gfx950 => return None,
        opcode => common(opcode)?,
    };
    let unfinished = Vmem {
        name,
        transfer: Some(transfer),
        loads_to_lds: flag(first, 16),
        offset: field(first, 0, 12).into(),
        address: vector_registers(field(second, 0, 8), u16::from(has_index) + u16::from(has_offset), false)?,
        scalar: Operand::new(field(second, 24, 8), 1).filter(|operand| !operand.is_literal())?,
        resource: Operand::new(4 * field(second, 16, 5), 4)?.registers(),
        ..cache_control
    };
    with_data(unfinished, [field(second, 8, 8); 2], flag(second, 23), flag(first, 14), arch)
}

/// Fills in the registers of the operands and the result from their fields.
fn with_data(vmem: Vmem, [operands, target]: [u16; 2], is_agpr: bool, returns_old: bool, arch: Arch) -> Option<Vmem> {
    let transfer = vmem.transfer?;
    if vmem.loads_to_lds {
        let has_size = transfer.bytes <= 4 || transfer.bytes >= 12 && arch == Arch::Gfx950;
        return (transfer.action == Action::Load && transfer.half.is_none() && has_size).then_some(vmem);
    }
    let has_result = transfer.action == Action::Load || returns_old && vmem.is_atomic();
    Some(Vmem {
        operands: vector_registers(operands, transfer.operands() * transfer.words(), is_agpr)?,
        target: vector_registers(target, u16::from(has_result) * transfer.words(), is_agpr)?,
        ..vmem
    })
}

fn load_to_lds(opcode: u16) -> Option<(&'static str, Transfer)> {
    let load = Transfer::load;
    Some(match opcode {
        38 => ("load_lds_ubyte", load(1)),
        39 => ("load_lds_sbyte", load(1).signed()),
        40 => ("load_lds_ushort", load(2)),
        41 => ("load_lds_sshort", load(2).signed()),
        42 => ("load_lds_dword", load(4)),
        125 => ("load_lds_dwordx4", load(16)),
        126 => ("load_lds_dwordx3", load(12)),
        _ => return None,
    })
}

/// Those of 32 bits from opcode 64 on, and of 64 bits from 96 on.
const INTEGER_ATOMICS: [(&str, &str, Atomic); 13] = [
    ("atomic_swap", "atomic_swap_x2", Atomic::Swap),
    ("atomic_cmpswap", "atomic_cmpswap_x2", Atomic::CompareSwap),
    ("atomic_add", "atomic_add_x2", Atomic::Add),
    ("atomic_sub", "atomic_sub_x2", Atomic::Sub),
    ("atomic_smin", "atomic_smin_x2", Atomic::MinSigned),
    ("atomic_umin", "atomic_umin_x2", Atomic::MinUnsigned),
    ("atomic_smax", "atomic_smax_x2", Atomic::MaxSigned),
    ("atomic_umax", "atomic_umax_x2", Atomic::MaxUnsigned),
    ("atomic_and", "atomic_and_x2", Atomic::And),
    ("atomic_or", "atomic_or_x2", Atomic::Or),
    ("atomic_xor", "atomic_xor_x2", Atomic::Xor),
    ("atomic_inc", "atomic_inc_x2", Atomic::Increment),
    ("atomic_dec", "atomic_dec_x2", Atomic::Decrement),
];

fn common(opcode: u16) -> Option<(&'static str, Transfer)> {
    use Half::{High, Low};
    let (load, store, atomic) = (Transfer::load, Transfer::store, Transfer::atomic);
    Some(match opcode {
        16 => ("load_ubyte", load(1)),
        17 => ("load_sbyte", load(1).signed()),
        18 => ("load_ushort", load(2)),
        19 => ("load_sshort", load(2).signed()),
        20 => ("load_dword", load(4)),
        21 => ("load_dwordx2", load(8)),
        22 => ("load_dwordx3", load(12)),
        23 => ("load_dwordx4", load(16)),
        24 => ("store_byte", store(1)),
        25 => ("store_byte_d16_hi", store(1).with_half(High)),
        26 => ("store_short", store(2)),
        27 => ("store_short_d16_hi", store(2).with_half(High)),
        28 => ("store_dword", store(4)),
        29 => ("store_dwordx2", store(8)),
        30 => ("store_dwordx3", store(12)),
        31 => ("store_dwordx4", store(16)),
        32 => ("load_ubyte_d16", load(1).with_half(Low)),
        33 => ("load_ubyte_d16_hi", load(1).with_half(High)),
        34 => ("load_sbyte_d16", load(1).signed().with_half(Low)),
        35 => ("load_sbyte_d16_hi", load(1).signed().with_half(High)),
        36 => ("load_short_d16", load(2).with_half(Low)),
        37 => ("load_short_d16_hi", load(2).with_half(High)),
        64..77 | 96..109 => {
            let (narrow, wide, operation) = INTEGER_ATOMICS[opcode as usize % 32];
            if opcode < 96 { (narrow, atomic(operation, 4)) } else { (wide, atomic(operation, 8)) }
        }
        77 => ("atomic_add_f32", atomic(Atomic::AddFloat, 4)),
        78 => ("atomic_pk_add_f16", atomic(Atomic::AddTwoF16, 4)),
        79 => ("atomic_add_f64", atomic(Atomic::AddFloat, 8)),
        80 => ("atomic_min_f64", atomic(Atomic::MinFloat, 8)),
        81 => ("atomic_max_f64", atomic(Atomic::MaxFloat, 8)),
        82 => ("atomic_pk_add_bf16", atomic(Atomic::AddTwoBf16, 4)),
        _ => return None,
    })
}
