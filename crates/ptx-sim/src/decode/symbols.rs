//! What names mean: registers, special registers and variables.

use super::Decoder;
use crate::access::SHARED_START;
use crate::program::Special;
use crate::registers::{LANES, Register};
use crate::syntax::{Parsed, Space, Variable, invalid};
use std::collections::HashMap;
use tilery_sim_core::memory::POISON;

const MOST_STATIC_SHARED_BYTES: u32 = 48 << 10;
const MOST_LOCAL_BYTES: u32 = 512 << 10;

#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Register(Register),
    /// It cannot be written.
    Special(Register),
    /// With the constant that holds its address.
    Variable(Space, Register),
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub symbols: HashMap<&'a str, Symbol>,
    /// The count and the bits of numbered registers, which get their rows when they are first used.
    numbered: HashMap<&'a str, (u32, u32)>,
}

/// Gives a variable its place after `end`.
pub(super) fn reserve(end: &mut u32, variable: &Variable, most: u32) -> Parsed<u32> {
    let offset = end.next_multiple_of(variable.alignment);
    *end = offset + variable.bytes;
    if *end > most {
        return Err(invalid(format!("'{}' ends at byte {end} of a space that has {most}", variable.name)));
    }
    Ok(offset)
}

fn special(name: &str) -> Option<(Special, usize)> {
    const WARP: u32 = LANES as u32;
    let (name, axis) = match name.split_once('.') {
        Some((name, axis)) => (name, Some(["x", "y", "z"].iter().position(|known| *known == axis)?)),
        None => (name, None),
    };
    let value: Special = match (name, axis) {
        ("%tid", Some(_)) => |at, axis| at.thread / at.block[..axis].iter().product::<u32>() % at.block[axis],
        ("%ntid", Some(_)) => |at, axis| at.block[axis],
        ("%ctaid", Some(_)) => |at, axis| at.workgroup[axis],
        ("%nctaid", Some(_)) => |at, axis| at.grid[axis],
        ("%laneid", None) => |at, _| at.thread % WARP,
        ("%lanemask_eq", None) => |at, _| 1 << (at.thread % WARP),
        ("%lanemask_lt", None) => |at, _| !(u32::MAX << (at.thread % WARP)),
        ("%lanemask_le", None) => |at, _| !(u32::MAX << 1 << (at.thread % WARP)),
        ("%lanemask_ge", None) => |at, _| u32::MAX << (at.thread % WARP),
        ("%lanemask_gt", None) => |at, _| u32::MAX << 1 << (at.thread % WARP),
        ("WARP_SZ", None) => |_, _| WARP,
        _ => return None,
    };
    Some((value, axis.unwrap_or(0)))
}

impl<'a> Decoder<'a> {
    pub fn temporary(&mut self, bits: u32) -> Register {
        let row = self.program.rows.len();
        self.program.rows.resize(row + bits.div_ceil(32) as usize, POISON);
        Register { row, bits }
    }

    pub fn constant(&mut self, value: u64, bits: u32) -> Register {
        let rows = &mut self.program.rows;
        let row = *self.constants.entry((value, bits == 64)).or_insert_with(|| {
            let row = rows.len();
            rows.extend(&[value as u32, (value >> 32) as u32][..bits.div_ceil(32) as usize]);
            row
        });
        Register { row, bits }
    }

    /// The flag that `add.cc` sets.
    pub fn carry(&mut self) -> Register {
        let carry = self.carry.unwrap_or_else(|| self.temporary(1));
        *self.carry.insert(carry)
    }

    pub(super) fn declare(&mut self, variable: &Variable<'a>) -> Parsed {
        let mut scope = self.frame.scopes.pop().unwrap_or_default();
        match variable.numbered {
            Some(count) if variable.space == Space::Register => {
                scope.numbered.insert(variable.name, (count, variable.bits));
            }
            _ => drop(scope.symbols.insert(variable.name, self.place(variable)?)),
        }
        self.frame.scopes.push(scope);
        Ok(())
    }

    fn place(&mut self, variable: &Variable) -> Parsed<Symbol> {
        let (space, address) = match variable.space {
            Space::Register => return Ok(Symbol::Register(self.temporary(variable.bits))),
            Space::Shared if variable.is_extern => {
                let (address, alignment) = self.dynamic_shared.unwrap_or_else(|| (self.temporary(64), 1));
                self.dynamic_shared = Some((address, alignment.max(variable.alignment)));
                return Ok(Symbol::Variable(Space::Shared, address));
            }
            Space::Shared => {
                let offset = reserve(&mut self.shared_bytes, variable, MOST_STATIC_SHARED_BYTES)?;
                (Space::Shared, u64::from(SHARED_START + offset))
            }
            // The arguments and results of calls are in local memory too.
            Space::Local | Space::Param => {
                let offset = reserve(&mut self.local_top, variable, MOST_LOCAL_BYTES)?;
                self.local_bytes = self.local_bytes.max(self.local_top);
                (Space::Local, offset.into())
            }
            Space::Global | Space::Const => {
                let undefined = || invalid(format!("'{}' is not defined at the top of this module", variable.name));
                (variable.space, *self.addresses.get(variable.name).ok_or_else(undefined)?)
            }
        };
        Ok(Symbol::Variable(space, self.constant(address, 64)))
    }

    /// Dynamic shared memory follows the static variables.
    pub(super) fn place_dynamic_shared(&mut self) {
        if let Some((address, alignment)) = self.dynamic_shared {
            self.shared_bytes = self.shared_bytes.next_multiple_of(alignment);
            self.program.rows[address.row..][..2].copy_from_slice(&[SHARED_START + self.shared_bytes, 0]);
        }
    }

    pub(super) fn symbol(&mut self, name: &'a str) -> Parsed<Symbol> {
        let (prefix, number) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        for depth in (0..self.frame.scopes.len()).rev() {
            let scope = &self.frame.scopes[depth];
            if let Some(symbol) = scope.symbols.get(name) {
                return Ok(*symbol);
            }
            if let Some(&(count, bits)) = scope.numbered.get(prefix)
                && number.parse().is_ok_and(|number: u32| number < count)
            {
                let symbol = Symbol::Register(self.temporary(bits));
                self.frame.scopes[depth].symbols.insert(name, symbol);
                return Ok(symbol);
            }
        }
        if let Some(symbol) = self.module_scope.symbols.get(name) {
            return Ok(*symbol);
        }
        let symbol = if let Some(variable) = self.text.variables.iter().find(|variable| variable.name == name) {
            self.place(variable)?
        } else {
            let undeclared =
                || invalid(format!("'{name}' is neither declared nor a special register that is simulated"));
            let ((value, axis), register) = (special(name).ok_or_else(undeclared)?, self.temporary(32));
            self.program.specials.push((register, value, axis));
            Symbol::Special(register)
        };
        self.module_scope.symbols.insert(name, symbol);
        Ok(symbol)
    }
}
