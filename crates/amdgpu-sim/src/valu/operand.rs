//! Reading a source and writing a result, with their selections and modifiers.

use super::dpp::Dpp;
use super::numerics::{bfloat_bits, bfloat_value, double, flush_half, half_bits, half_value, narrow, single, widen};
use super::op::Type;
use crate::wave::{LANES, LITERAL, Lanes, Registers, VGPR0, Wave};

/// Consecutive bits of a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub first: u8,
    pub bits: u8,
}

impl Field {
    pub const WORD: Field = Field { first: 0, bits: 32 };

    pub fn byte(index: u16) -> Field {
        Field { first: 8 * index as u8, bits: 8 }
    }

    pub fn half(is_high: bool) -> Field {
        Field { first: 16 * u8::from(is_high), bits: 16 }
    }

    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.first
    }
}

/// The part of a source that an op sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Unsigned(Field),
    Signed(Field),
    /// A pair, and whether each of its values comes from the high half.
    Halves([bool; 2]),
    /// The high word of a constant, taken as 64 bits.
    HighWord,
}

impl Selection {
    pub const ALL: Selection = Selection::Unsigned(Field::WORD);
}

#[derive(Clone, Copy)]
pub struct Source {
    /// A register in the wave's numbering, or the code of a constant.
    pub code: u16,
    pub literal: u32,
    pub ty: Type,
    pub selection: Selection,
    /// Sign bits to clear, and then to flip.
    pub cleared: u32,
    pub flipped: u32,
}

/// Room for a source that is not a vector register as it stands.
pub type Staging = [Option<Lanes>; 2];

impl Source {
    pub fn new(code: u16, ty: Type, literal: u32) -> Source {
        Source { code, literal, ty, selection: Selection::ALL, cleared: 0, flipped: 0 }
    }

    pub fn selecting(self, selection: Selection) -> Source {
        Source { selection, ..self }
    }

    pub fn signed(self, abs: bool, neg: bool) -> Source {
        let signs = |is_set: bool| if is_set { self.ty.signs() } else { 0 };
        Source { cleared: signs(abs), flipped: signs(neg), ..self }
    }

    pub fn is_vector(&self) -> bool {
        self.code >= VGPR0
    }

    pub fn registers(&self) -> Option<Registers> {
        (self.code < 128 || self.is_vector()).then(|| self.code..self.code + self.ty.registers())
    }

    /// The value of a source that is no vector register.
    pub fn scalar(&self, wave: &Wave) -> u64 {
        let Source { code, literal, .. } = *self;
        let is_inline_float = (240..=248).contains(&code);
        match self.ty {
            Type::F64 | Type::RawF64 if code == LITERAL => u64::from(literal) << 32,
            Type::I64 if code == LITERAL => literal as i32 as u64,
            ty if ty.bits() == 64 => wave.scalar64(code, literal),
            Type::F16 | Type::RawF16 | Type::PairF16 => wave.scalar16(code, literal).into(),
            Type::Bf16 | Type::PairBf16 if is_inline_float => (wave.scalar32(code, literal) >> 16).into(),
            _ if self.selection != Selection::HighWord => wave.scalar32(code, literal).into(),
            _ if is_inline_float => 0,
            _ => wave.scalar64(code, literal) >> 32,
        }
    }

    /// The low and the high words, as a kernel takes them.
    #[inline]
    pub fn fetch<'a>(&self, wave: &'a Wave, dpp: Option<&Dpp>, staging: &'a mut Staging) -> [&'a Lanes; 2] {
        let flushes = !keeps_denormals(wave, self.ty, INPUT);
        let is_modified =
            self.selection != Selection::ALL || self.cleared | self.flipped != 0 || self.ty == Type::F16 || flushes;
        if self.is_vector() && !is_modified && dpp.is_none() {
            return [wave.vector(self.code), wave.vector(self.code + 1)];
        }
        let [low, high] = staging;
        if self.ty == Type::Mask {
            return [low.insert(spread(self.scalar(wave))); 2];
        }
        let low = self.stage(wave, dpp, 0, low);
        if self.ty.bits() < 64 {
            if is_modified {
                self.modify(low, flushes);
            }
            return [low; 2];
        }
        let high = self.stage(wave, dpp, 1, high);
        self.apply_signs(high);
        if flushes {
            map_doubles(low, high, double::flush);
        }
        [low, high]
    }

    #[inline]
    fn stage<'a>(&self, wave: &Wave, dpp: Option<&Dpp>, word: u16, room: &'a mut Option<Lanes>) -> &'a mut Lanes {
        match dpp {
            Some(dpp) => room.insert(dpp.gather(wave.vector(self.code + word), wave.exec())),
            None if self.is_vector() => room.insert(*wave.vector(self.code + word)),
            None => room.insert([(self.scalar(wave) >> (32 * word)) as u32; LANES]),
        }
    }

    fn modify(&self, words: &mut Lanes, flushes: bool) {
        match self.selection {
            Selection::ALL | Selection::HighWord => {}
            Selection::Unsigned(field) => map(words, |word| (word & field.mask()) >> field.first),
            Selection::Signed(Field { first, bits }) => {
                let (above, below) = (32 - first - bits, 32 - bits);
                map(words, |word| ((word << above) as i32 >> below) as u32);
            }
            Selection::Halves(from_high) => {
                let [low, high] = from_high.map(|is_high| Field::half(is_high).first);
                map(words, |word| word >> low & 0xffff | word >> high << 16);
            }
        }
        self.apply_signs(words);
        if flushes {
            flush(words, self.ty);
        }
        if self.ty == Type::F16 {
            *words = widen(words, 0).map(f32::to_bits);
        }
    }

    fn apply_signs(&self, words: &mut Lanes) {
        let Source { cleared, flipped, .. } = *self;
        if cleared | flipped != 0 {
            map(words, |word| word & !cleared ^ flipped);
        }
    }
}

/// What becomes of the bits of a register around a narrow result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Zeros,
    /// Those above take the sign, and those below are cleared.
    Sign,
    Kept,
}

#[derive(Clone, Copy)]
pub struct Destination {
    pub register: u16,
    pub ty: Type,
    pub field: Field,
    pub rest: Rest,
    /// The output modifier's factor.
    pub factor: f32,
    /// Whether a float is held between 0 and 1.
    pub clamp: bool,
}

impl Destination {
    pub fn new(register: u16, ty: Type) -> Destination {
        Destination { register, ty, field: Field::WORD, rest: Rest::Zeros, factor: 1.0, clamp: false }
    }

    pub fn placed(self, field: Field, rest: Rest) -> Destination {
        if field == Field::WORD { self } else { Destination { field, rest, ..self } }
    }

    pub fn registers(&self) -> Registers {
        self.register..self.register + self.ty.registers()
    }

    /// Writes a kernel's result to the given lanes.
    #[inline]
    pub fn store(&self, wave: &mut Wave, [low, high]: &mut [Lanes; 2], lanes: u64) {
        let flushes = !keeps_denormals(wave, self.ty, OUTPUT);
        if self.clamp || self.factor != 1.0 {
            self.modify(wave, low, high, flushes);
        }
        if self.ty == Type::F16 {
            narrow(low);
        }
        if self.ty.bits() == 64 {
            if flushes {
                map_doubles(low, high, double::flush);
            }
            merge(wave.vector_mut(self.register + 1), high, lanes);
        } else if flushes {
            flush(low, self.ty);
        }
        let register = wave.vector_mut(self.register);
        if self.field != Field::WORD {
            self.place(low, register);
        }
        merge(register, low, lanes);
    }

    fn modify(&self, wave: &Wave, low: &mut Lanes, high: &mut Lanes, flushes: bool) {
        // The hardware scales only where results need not follow IEEE 754.
        let factor = if flushes && !is_ieee(wave) { f64::from(self.factor) } else { 1.0 };
        let clears_nan = wave.mode >> 8 & 1 != 0;
        let modified = |value: f64| match value * factor {
            value if !self.clamp || value.is_nan() && !clears_nan => value,
            value if value > 0.0 => value.min(1.0),
            _ => 0.0,
        };
        let single = |value: f32| modified(value.into()) as f32;
        let mut pairs = |value: fn(u32) -> f32, bits: fn(f32) -> u32| {
            map(low, |word| bits(single(value(word))) | bits(single(value(word >> 16))) << 16);
        };
        match self.ty {
            Type::PairF16 => pairs(half_value, half_bits),
            Type::PairBf16 => pairs(bfloat_value, bfloat_bits),
            Type::F16 | Type::F32 => map(low, |word| single(f32::from_bits(word)).to_bits()),
            Type::F64 => map_doubles(low, high, modified),
            _ => {}
        }
    }

    fn place(&self, words: &mut Lanes, old: &Lanes) {
        let (Field { first, bits }, mask) = (self.field, self.field.mask());
        match self.rest {
            Rest::Zeros => map(words, |word| word << first & mask),
            Rest::Sign => map(words, |word| ((word << (32 - bits)) as i32 >> (32 - bits) << first) as u32),
            Rest::Kept => words.iter_mut().zip(old).for_each(|(word, old)| *word = *word << first & mask | old & !mask),
        }
    }
}

const INPUT: u32 = 0;
const OUTPUT: u32 = 1;

#[inline]
fn keeps_denormals(wave: &Wave, ty: Type, side: u32) -> bool {
    match ty {
        Type::F32 => wave.mode >> 4 >> side & 1 != 0,
        Type::F16 | Type::F64 => wave.mode >> 6 >> side & 1 != 0,
        _ => true,
    }
}

#[inline]
pub fn is_ieee(wave: &Wave) -> bool {
    wave.mode >> 9 & 1 != 0
}

fn flush(words: &mut Lanes, ty: Type) {
    if ty == Type::F16 {
        map(words, flush_half);
    } else {
        map(words, |word| single::flush(f32::from_bits(word)).to_bits());
    }
}

#[inline(always)]
fn map(words: &mut Lanes, function: impl Fn(u32) -> u32) {
    for word in words {
        *word = function(*word);
    }
}

fn map_doubles(low: &mut Lanes, high: &mut Lanes, function: impl Fn(f64) -> f64) {
    for (low, high) in low.iter_mut().zip(high) {
        let bits = function(f64::from_bits(u64::from(*low) | u64::from(*high) << 32)).to_bits();
        (*low, *high) = (bits as u32, (bits >> 32) as u32);
    }
}

/// All ones in each lane of a mask.
#[inline]
fn spread(mask: u64) -> Lanes {
    const BITS: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
    let mut words = [0; LANES];
    for (words, byte) in words.as_chunks_mut::<8>().0.iter_mut().zip(mask.to_le_bytes()) {
        *words = BITS.map(|bit| if u32::from(byte) & bit == 0 { 0 } else { u32::MAX });
    }
    words
}

/// The mask of the lanes whose flag is 1.
#[inline]
pub fn mask_of(flags: &[u8; LANES]) -> u64 {
    // The product moves the low bit of each byte into the highest byte.
    let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, bytes| mask << 8 | gather(bytes))
}

/// Copies the given lanes.
#[inline]
pub fn merge(target: &mut Lanes, words: &Lanes, lanes: u64) {
    if lanes == u64::MAX {
        *target = *words;
    } else {
        for ((old, new), mask) in target.iter_mut().zip(words).zip(&spread(lanes)) {
            *old = new & mask | *old & !mask;
        }
    }
}
