//! The instructions on `!vm.buffer`. Loads, stores and fills count in elements, the others in bytes.

use super::Ref;
use super::program::Instruction;
use super::registers::Registers;
use crate::error::{Error, Result, ensure};
use crate::limits::Budget;
use crate::memory::{Buffer, Region};
use std::hash::Hasher;
use std::sync::Arc;
use tilery_abi::isa::Op::{self, *};

#[inline(always)]
fn element_size(op: Op) -> u64 {
    match op {
        BufferLoadI16U | BufferLoadI16S | BufferStoreI16 | BufferFillI16 => 2,
        BufferLoadI32 | BufferLoadF32 | BufferStoreI32 | BufferStoreF32 | BufferFillI32 | BufferFillF32 => 4,
        BufferLoadI64 | BufferLoadF64 | BufferStoreI64 | BufferStoreF64 | BufferFillI64 | BufferFillF64 => 8,
        _ => 1,
    }
}

fn allocate(length: u64, alignment: i32, budget: &mut Budget) -> Result<Buffer> {
    ensure!(alignment == 0 || (alignment as u32).is_power_of_two(), "{alignment} is not an alignment");
    let buffer = budget.buffer(length as usize, Buffer::zeroed)?;
    budget.work_on(buffer.len()).map(|()| buffer)
}

/// SipHash-2-4, with the bytes 0 to 15 as its key.
#[allow(deprecated)]
fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = std::hash::SipHasher::new_with_keys(0x0706_0504_0302_0100, 0x0f0e_0d0c_0b0a_0908);
    hasher.write(bytes);
    hasher.finish()
}

/// The bytes of `count` elements, from the one at `offset`.
fn elements(buffer: &Ref, offset: u64, count: u64, size: u64) -> Result<Region<'_>> {
    let in_bytes = |count: u64| count.saturating_mul(size).min(i64::MAX as u64) as i64;
    buffer.bytes()?.whole().part(in_bytes(offset), in_bytes(count))
}

/// Why [`access`] declined.
#[cold]
pub fn fault(instruction: &Instruction, registers: &Registers) -> Error {
    let &Instruction { op, reads: [buffer, offset, ..], .. } = instruction;
    let element = elements(registers.reference(buffer), registers.bits(offset), 1, element_size(op));
    element.and_then(Region::writable).err().expect("the element is missing or constant")
}

/// Loads or stores one element, and gives its bits. It is inlined for each `op`.
#[inline(always)]
pub fn access(
    op: Op,
    [_, offset, bits]: [u64; 3],
    instruction: &Instruction,
    registers: &mut Registers,
) -> Option<u64> {
    let &Instruction { reads: [buffer, ..], write, .. } = instruction;
    let size = element_size(op) as usize;
    let Ref::Bytes(buffer) = registers.peek(buffer)? else { return None };
    let element = buffer.whole().element(offset, size)?;
    if matches!(op, BufferStoreI8 | BufferStoreI16 | BufferStoreI32 | BufferStoreI64 | BufferStoreF32 | BufferStoreF64)
    {
        element.target()?.edit(|bytes| bytes.copy_from_slice(&bits.to_le_bytes()[..size]));
        return Some(bits);
    }
    let mut bytes = [0; 8];
    bytes[..size].copy_from_slice(element.bytes());
    let bits = match (op, u64::from_le_bytes(bytes)) {
        (BufferLoadI8S, bits) => bits as i8 as u64,
        (BufferLoadI16S, bits) => bits as i16 as u64,
        (_, bits) => bits,
    };
    registers.set(write, bits);
    Some(bits)
}

#[inline(never)]
pub fn execute(instruction: &Instruction, registers: &mut Registers, budget: &mut Budget) -> Result<()> {
    let &Instruction { op, reads: [a, b, c, d, e], write, .. } = instruction;
    let size = element_size(op);
    let mut region = |buffer, offset, count| {
        let region = elements(registers.reference(buffer), registers.bits(offset), count, size)?;
        budget.work_on(region.len()).map(|()| region)
    };
    let bits = match op {
        BufferAlloc => {
            let buffer = allocate(registers.bits(a), registers.i32(b), budget)?;
            registers.set_ref(write, Ref::Bytes(Arc::new(buffer)));
            return Ok(());
        }
        BufferClone => {
            let source = region(a, b, registers.bits(c))?;
            let buffer = allocate(source.len() as u64, registers.i32(d), budget)?;
            buffer.whole().writable()?.copy_from(source);
            registers.set_ref(write, Ref::Bytes(Arc::new(buffer)));
            return Ok(());
        }
        BufferCopy => {
            region(c, d, registers.bits(e))?.writable()?.copy_from(region(a, b, registers.bits(e))?);
            return Ok(());
        }
        BufferFillI8 | BufferFillI16 | BufferFillI32 | BufferFillI64 | BufferFillF32 | BufferFillF64 => {
            region(a, b, registers.bits(c))?.writable()?.fill(registers.bits(d), size as usize);
            return Ok(());
        }
        BufferLength => registers.reference(a).bytes()?.len() as u64,
        BufferCompare => (region(a, b, registers.bits(e))?.bytes() == region(c, d, registers.bits(e))?.bytes()).into(),
        BufferHash => hash(region(a, b, registers.bits(c))?.bytes()),
        _ => unreachable!("{op:?} is for `access`"),
    };
    registers.set(write, bits);
    Ok(())
}
