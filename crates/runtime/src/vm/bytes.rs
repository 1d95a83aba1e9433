//! The instructions on `!vm.buffer`. Loads, stores and fills count in elements, the others in bytes.

use super::Ref;
use super::program::Instruction;
use super::registers::Registers;
use crate::error::{Result, ensure};
use crate::memory::{Buffer, Region};
use std::hash::Hasher;
use std::sync::Arc;
use tilery_abi::isa::Op::{self, *};

fn element_size(op: Op) -> u64 {
    match op {
        BufferLoadI16U | BufferLoadI16S | BufferStoreI16 | BufferFillI16 => 2,
        BufferLoadI32 | BufferLoadF32 | BufferStoreI32 | BufferStoreF32 | BufferFillI32 | BufferFillF32 => 4,
        BufferLoadI64 | BufferLoadF64 | BufferStoreI64 | BufferStoreF64 | BufferFillI64 | BufferFillF64 => 8,
        _ => 1,
    }
}

fn allocate(length: u64, alignment: i32) -> Result<Buffer> {
    ensure!(alignment == 0 || (alignment as u32).is_power_of_two(), "{alignment} is not an alignment");
    Buffer::zeroed(length as usize)
}

/// SipHash-2-4, with the bytes 0 to 15 as its key.
#[allow(deprecated)]
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = std::hash::SipHasher::new_with_keys(0x0706_0504_0302_0100, 0x0f0e_0d0c_0b0a_0908);
    hasher.write(bytes);
    hasher.finish()
}

pub fn execute(instruction: &Instruction, registers: &mut Registers) -> Result<()> {
    let &Instruction { op, reads: [a, b, c, d, e], write, .. } = instruction;
    let size = element_size(op);
    let region = |buffer: u16, offset: u16, count: u64| -> Result<Region> {
        let [offset, length] =
            [registers.bits(offset), count].map(|n| n.saturating_mul(size).min(i64::MAX as u64) as i64);
        registers.reference(buffer).bytes()?.region(offset, length)
    };
    let load = || region(a, b, 1).map(Region::load);
    let bits = match op {
        BufferAlloc => {
            let buffer = allocate(registers.bits(a), registers.i32(b))?;
            registers.set_ref(write, Ref::Bytes(Arc::new(buffer)));
            return Ok(());
        }
        BufferClone => {
            let source = region(a, b, registers.bits(c))?;
            let buffer = allocate(source.len() as u64, registers.i32(d))?;
            buffer.whole().writable()?.copy_from(source);
            registers.set_ref(write, Ref::Bytes(Arc::new(buffer)));
            return Ok(());
        }
        BufferCopy => {
            region(c, d, registers.bits(e))?.writable()?.copy_from(region(a, b, registers.bits(e))?);
            return Ok(());
        }
        BufferStoreI8 | BufferStoreI16 | BufferStoreI32 | BufferStoreI64 | BufferStoreF32 | BufferStoreF64 => {
            region(a, b, 1)?.writable()?.fill(registers.bits(c), size as usize);
            return Ok(());
        }
        BufferFillI8 | BufferFillI16 | BufferFillI32 | BufferFillI64 | BufferFillF32 | BufferFillF64 => {
            region(a, b, registers.bits(c))?.writable()?.fill(registers.bits(d), size as usize);
            return Ok(());
        }
        BufferLength => registers.reference(a).bytes()?.len() as u64,
        BufferCompare => (region(a, b, registers.bits(e))?.bytes() == region(c, d, registers.bits(e))?.bytes()).into(),
        BufferHash => hash(region(a, b, registers.bits(c))?.bytes()),
        BufferLoadI8S => load()? as i8 as u64,
        BufferLoadI16S => load()? as i16 as u64,
        _ => load()?,
    };
    registers.set(write, bits);
    Ok(())
}
