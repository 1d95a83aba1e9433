//! Takes an instruction's operands in order, and checks their sizes.

use super::Decoder;
use super::symbols::Symbol;
use crate::registers::{LANES, Register, Row};
use crate::syntax::{Operand, Parsed, Space, invalid};

#[derive(Clone, Copy)]
pub(crate) struct Address {
    /// None for a generic address.
    pub space: Option<Space>,
    base: Register,
    offset: u64,
}

impl Address {
    #[inline]
    pub fn in_lanes(&self, rows: &[Row]) -> [u64; LANES] {
        let low = &rows[self.base.row];
        // Addresses in the small spaces have 32 bits.
        if self.base.bits < 64 || matches!(self.space, Some(Space::Shared | Space::Local | Space::Param)) {
            return low.map(|low| low.wrapping_add(self.offset as u32).into());
        }
        let high = &rows[self.base.row + 1];
        std::array::from_fn(|lane| (u64::from(high[lane]) << 32 | u64::from(low[lane])).wrapping_add(self.offset))
    }
}

fn sized(register: Register, bits: u32, may_be_wider: bool) -> Parsed<Register> {
    if register.bits == bits || may_be_wider && register.bits > bits {
        return Ok(register);
    }
    Err(invalid(format!("an operand has {} bits, and should have {bits}", register.bits)))
}

impl<'a> Decoder<'a> {
    pub fn peek(&self, index: usize) -> Option<&'a Operand<'a>> {
        self.operands.get(index)
    }

    pub fn operand(&mut self) -> Parsed<&'a Operand<'a>> {
        self.operands.split_off_first().ok_or_else(|| invalid("it has too few operands"))
    }

    /// A register that can be written. `_` discards.
    fn register(&mut self, name: &'a str, bits: u32, may_be_wider: bool) -> Parsed<Register> {
        if name == "_" {
            return Ok(self.temporary(bits));
        }
        match self.symbol(name)? {
            Symbol::Register(register) => sized(register, bits, may_be_wider),
            _ => Err(invalid(format!("'{name}' is no register"))),
        }
    }

    pub fn named(&mut self, name: &'a str, bits: u32) -> Parsed<Register> {
        self.register(name, bits, false)
    }

    /// Loads, stores and conversions may use registers that are wider than their types.
    pub fn as_target(&mut self, operand: &Operand<'a>, bits: u32, may_be_wider: bool) -> Parsed<Register> {
        match operand {
            Operand::Name(name) => self.register(name, bits, may_be_wider),
            _ => Err(invalid("its result needs a register")),
        }
    }

    pub fn as_source(&mut self, operand: &Operand<'a>, bits: u32, may_be_wider: bool) -> Parsed<Register> {
        let (name, offset) = match *operand {
            Operand::Name(name) => (name, 0),
            Operand::Offset(name, offset) => (name, offset),
            _ => return Ok(self.constant(operand.number(bits)?, bits)),
        };
        let register = match (self.symbol(name)?, offset) {
            (Symbol::Register(register), 0) => sized(register, bits, may_be_wider)?,
            (Symbol::Special(register) | Symbol::Variable(_, register), 0) => sized(register, bits, true)?,
            _ => return Err(invalid("the simulator knows offsets only in brackets")),
        };
        Ok(Register { bits, ..register })
    }

    pub fn target(&mut self, bits: u32) -> Parsed<Register> {
        let operand = self.operand()?;
        self.as_target(operand, bits, false)
    }

    /// `d`, or `d|p` with a predicate.
    pub fn target_and_predicate(&mut self, bits: u32) -> Parsed<(Register, Option<Register>)> {
        match self.operand()? {
            Operand::Both(first, second) => Ok((self.named(first, bits)?, Some(self.named(second, 1)?))),
            operand => Ok((self.as_target(operand, bits, false)?, None)),
        }
    }

    pub fn source(&mut self, bits: u32) -> Parsed<Register> {
        let operand = self.operand()?;
        self.as_source(operand, bits, false)
    }

    /// A predicate, and whether it is negated.
    pub fn condition(&mut self) -> Parsed<(Register, bool)> {
        match self.operand()? {
            Operand::Not(name) => Ok((self.named(name, 1)?, true)),
            operand => Ok((self.as_source(operand, 1, false)?, false)),
        }
    }

    pub fn immediate(&mut self) -> Parsed<u64> {
        self.operand()?.number(64)
    }

    fn vector(&mut self, count: usize) -> Parsed<&'a [Operand<'a>]> {
        let elements = self.operand()?.elements();
        let wrong = || invalid(format!("an operand has {} elements, and should have {count}", elements.len()));
        (elements.len() == count).then_some(elements).ok_or_else(wrong)
    }

    pub fn targets(&mut self, count: usize, bits: u32, may_be_wider: bool) -> Parsed<Vec<Register>> {
        self.vector(count)?.iter().map(|element| self.as_target(element, bits, may_be_wider)).collect()
    }

    pub fn sources(&mut self, count: usize, bits: u32, may_be_wider: bool) -> Parsed<Vec<Register>> {
        self.vector(count)?.iter().map(|element| self.as_source(element, bits, may_be_wider)).collect()
    }

    /// An address in the space that the instruction names.
    pub fn address(&mut self, space: Option<Space>) -> Parsed<Address> {
        let Operand::Address(inner) = self.operand()? else { return Err(invalid("expected an address in brackets")) };
        let (name, offset) = match **inner {
            Operand::Name(name) => (name, 0),
            Operand::Offset(name, offset) => (name, offset),
            _ => return Ok(Address { space, base: self.constant(0, 64), offset: inner.number(64)? }),
        };
        let is_param = space == Some(Space::Param);
        match self.symbol(name)? {
            Symbol::Register(base) if base.bits >= 32 && !(is_param && self.frame.end.is_some()) => {
                Ok(Address { space, base, offset })
            }
            Symbol::Variable(own, base)
                if space.is_none_or(|space| space == own) || is_param && own == Space::Local =>
            {
                Ok(Address { space: Some(own), base, offset })
            }
            _ => Err(invalid(format!("'{name}' is no address in this state space"))),
        }
    }
}
