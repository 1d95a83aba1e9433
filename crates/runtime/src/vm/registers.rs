//! The registers of a running function.

use super::{Item, Ref};
use crate::error::Result;
use std::borrow::Cow;
use std::slice;
use tilery_abi::isa::{MOVE_BIT, REF_BIT};

pub const INDEX_BITS: u16 = !(REF_BIT | MOVE_BIT);

/// Any register indexes this many cells without a check. Those past the frame are never touched.
pub const WINDOW: usize = 1 << u16::BITS;

pub struct Registers<'a> {
    pub cells: &'a mut [u64],
    pub refs: &'a mut [Ref],
}

impl Registers<'_> {
    /// The upper half of a 32-bit value means nothing.
    #[inline]
    pub fn bits(&self, register: u16) -> u64 {
        self.cells[usize::from(register)]
    }

    #[inline]
    pub fn i32(&self, register: u16) -> i32 {
        self.bits(register) as i32
    }

    #[inline]
    pub fn set(&mut self, register: u16, bits: u64) {
        self.cells[usize::from(register)] = bits;
    }

    #[inline]
    pub fn reference(&self, register: u16) -> &Ref {
        &self.refs[usize::from(register & INDEX_BITS)]
    }

    /// As [`Self::reference`], for code that has no room for a panic.
    #[inline(always)]
    pub fn peek(&self, register: u16) -> Option<&Ref> {
        self.refs.get(usize::from(register & INDEX_BITS))
    }

    #[inline]
    pub fn set_ref(&mut self, register: u16, value: Ref) {
        self.refs[usize::from(register & INDEX_BITS)] = value;
    }

    /// Reads a ref, and empties the register if it is marked as moved.
    #[inline]
    pub fn take(&mut self, register: u16) -> Ref {
        let held = &mut self.refs[usize::from(register & INDEX_BITS)];
        if register & MOVE_BIT == 0 { held.clone() } else { std::mem::take(held) }
    }

    /// Empties those that are marked as moved.
    #[inline]
    pub fn release(&mut self, registers: &[u16]) {
        registers.iter().filter(|&register| register & MOVE_BIT != 0).for_each(|&moved| self.set_ref(moved, Ref::Null));
    }

    pub fn read_all(&mut self, registers: &[u16], items: &mut Vec<Item>) {
        items.extend(registers.iter().map(|&register| match register & REF_BIT {
            0 => Item::Bits(self.bits(register)),
            _ => Item::Ref(self.reference(register).clone()),
        }));
        self.release(registers);
    }

    /// Hands arguments or results to another frame.
    #[inline(always)]
    pub fn pass(&mut self, sources: &[u16], to: &mut Registers, destinations: &[u16]) {
        let mut all_bits = 0;
        for (&source, &destination) in sources.iter().zip(destinations) {
            all_bits |= source;
            match source & REF_BIT {
                0 => to.set(destination, self.bits(source)),
                _ => to.set_ref(destination, self.reference(source).clone()),
            }
        }
        if all_bits & MOVE_BIT != 0 {
            self.release(sources);
        }
    }

    /// Empties `items`.
    #[inline]
    pub fn write_all(&mut self, registers: &[u16], items: &mut Vec<Item>) {
        for (&register, item) in registers.iter().zip(items.drain(..)) {
            match item {
                Item::Bits(bits) => self.set(register, bits),
                Item::Ref(value) => self.set_ref(register, value),
            }
        }
    }

    /// Copies sources to destinations, one pair after another.
    #[inline]
    pub fn remap(&mut self, pairs: &[u16]) {
        for &[source, destination] in pairs.as_chunks().0 {
            if source & REF_BIT == 0 {
                self.set(destination, self.bits(source));
            } else {
                let value = self.take(source);
                self.set_ref(destination, value);
            }
        }
    }

    pub fn arguments<'a>(&'a self, registers: &'a [u16], segments: &'a [u16]) -> Arguments<'a> {
        Arguments { cells: self.cells, refs: self.refs, registers: registers.iter(), segments: segments.iter() }
    }
}

/// The arguments of an import, to be read in the order of its signature, against which they were verified.
pub struct Arguments<'a> {
    cells: &'a [u64],
    refs: &'a [Ref],
    registers: slice::Iter<'a, u16>,
    segments: slice::Iter<'a, u16>,
}

impl<'a> Arguments<'a> {
    #[inline]
    fn register(&mut self) -> usize {
        usize::from(self.registers.next().expect("the call was verified") & INDEX_BITS)
    }

    pub fn skip(&mut self, count: usize) -> &mut Self {
        (0..count).for_each(|_| _ = self.registers.next());
        self
    }

    #[inline]
    pub fn i64(&mut self) -> i64 {
        self.cells[self.register()] as i64
    }

    #[inline]
    pub fn u32(&mut self) -> u32 {
        self.i64() as u32
    }

    #[inline]
    pub fn reference(&mut self) -> &'a Ref {
        &self.refs[self.register()]
    }

    /// A `!vm.buffer` as text; null is empty.
    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        self.reference().present().map_or(Ok("".into()), |text| Ok(String::from_utf8_lossy(text.bytes()?.bytes())))
    }

    /// Reads each tuple of the next repeated parameter.
    pub fn repeated<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> impl ExactSizeIterator<Item = T> {
        (0..*self.segments.next().expect("the call was verified")).map(move |_| read(self))
    }
}
