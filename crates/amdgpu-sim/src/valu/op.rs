//! What a row of the tables is: the types of an op, and its work on one lane made into a loop over all.

use crate::wave::{LANES, Lanes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    U8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    /// A kernel sees and gives it as an f32, which is wide enough that rounding twice does no harm.
    F16,
    F32,
    F64,
    /// These three are floats whose bits a kernel sees as they are, but for the sign modifiers.
    RawF16,
    RawF32,
    RawF64,
    Bf16,
    /// Two 16-bit values, of which a kernel sees the bits.
    PairI16,
    PairF16,
    PairBf16,
    /// A bit for each lane, in a pair of scalar registers.
    Mask,
}

/// The Rust type that a kernel has for each `Type`.
pub mod carrier {
    pub type U8 = u8;
    pub type U16 = u16;
    pub type I16 = i16;
    pub type U32 = u32;
    pub type I32 = i32;
    pub type U64 = u64;
    pub type I64 = i64;
    pub type F16 = f32;
    pub type F32 = f32;
    pub type F64 = f64;
    pub type RawF16 = u16;
    pub type RawF32 = u32;
    pub type RawF64 = u64;
    pub type Bf16 = u16;
    pub type PairI16 = u32;
    pub type PairF16 = u32;
    pub type PairBf16 = u32;
    pub type Mask = bool;
}

impl Type {
    pub fn bits(self) -> u8 {
        match self {
            Type::U8 => 8,
            Type::U16 | Type::I16 | Type::F16 | Type::RawF16 | Type::Bf16 => 16,
            Type::U64 | Type::I64 | Type::F64 | Type::RawF64 | Type::Mask => 64,
            _ => 32,
        }
    }

    pub fn registers(self) -> u16 {
        u16::from(self.bits()).div_ceil(32)
    }

    /// The bits of the highest word that the modifiers `abs` and `neg` work on.
    pub fn signs(self) -> u32 {
        match self {
            Type::F16 | Type::RawF16 | Type::Bf16 => 0x8000,
            Type::F32 | Type::RawF32 | Type::F64 | Type::RawF64 => 0x8000_0000,
            Type::PairF16 | Type::PairBf16 => 0x8000_8000,
            _ => 0,
        }
    }
}

/// How an op's operands differ from what its types and its encoding say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// The third source is the destination.
    Accumulates,
    /// The third source is the literal.
    Literal,
    /// A narrow result leaves the rest of its register alone, where others clear it.
    Merges,
    /// The fields of the float modifiers hold a truth table. A narrow result merges.
    TruthTable,
    /// The mask goes to EXEC too.
    SetsExec,
    /// It runs twice, for the low and for the high half of each operand.
    Packed,
    /// Each source is an f32 or either half of a register. A narrow result merges into the given half.
    Mixed {
        high: bool,
    },
}

/// What a row may ask for besides its sources.
#[derive(Clone, Copy)]
pub struct Context {
    pub lane: usize,
    /// Whether an integer result saturates.
    pub clamp: bool,
    /// Whether a signalling NaN wins a minimum or maximum.
    pub ieee: bool,
    /// A truth table or a format, for kernels that several ops share.
    pub variant: u8,
}

pub const MOST_SOURCES: usize = 4;

pub struct Inputs<'a> {
    /// The low and the high word of each.
    pub sources: [[&'a Lanes; 2]; MOST_SOURCES],
    pub context: Context,
}

pub struct Outputs {
    pub words: [Lanes; 2],
    pub flags: [u8; LANES],
}

pub type Kernel = fn(&Inputs, &mut Outputs);

pub struct Op {
    pub name: String,
    pub sources: Vec<Type>,
    /// A value, a mask, or both in this order.
    pub results: Vec<Type>,
    pub kernel: Kernel,
    pub form: Form,
    pub variant: u8,
}

impl Op {
    pub fn new(name: &str, sources: &[Type], results: &[Type], kernel: Kernel) -> Op {
        let (sources, results) = (sources.to_vec(), results.to_vec());
        Op { name: name.to_string(), sources, results, kernel, form: Form::Plain, variant: 0 }
    }

    pub fn named(self, name: &str) -> Op {
        Op { name: name.to_string(), ..self }
    }

    pub fn with(self, form: Form) -> Op {
        Op { form, ..self }
    }

    pub fn variant(self, variant: u8) -> Op {
        Op { variant, ..self }
    }

    pub fn retyped(mut self, from: Type, to: Type) -> Op {
        self.sources.iter_mut().chain(&mut self.results).filter(|ty| **ty == from).for_each(|ty| *ty = to);
        self
    }

    /// The same op on f16 in place of f32.
    pub fn halved(self) -> Op {
        Op { name: self.name.replace("f32", "f16"), ..self }.retyped(Type::F32, Type::F16)
    }

    /// The type of the result that goes to vector registers.
    pub fn value(&self) -> Option<Type> {
        self.results.first().copied().filter(|ty| *ty != Type::Mask)
    }

    pub fn gives_mask(&self) -> bool {
        self.results.contains(&Type::Mask)
    }
}

pub trait Input {
    fn get(words: [&Lanes; 2], lane: usize) -> Self;
}

pub trait Output {
    fn put(self, outputs: &mut Outputs, lane: usize);
}

macro_rules! carriers {
    ($($ty:ty: $bits:ty, $from:expr, $into:expr;)*) => {$(
        impl Input for $ty {
            #[inline(always)]
            fn get([low, high]: [&Lanes; 2], lane: usize) -> $ty {
                $from((u64::from(low[lane]) | u64::from(high[lane]) << 32) as $bits)
            }
        }

        impl Output for $ty {
            #[inline(always)]
            fn put(self, outputs: &mut Outputs, lane: usize) {
                let bits = u64::from($into(self));
                outputs.words[0][lane] = bits as u32;
                if <$bits>::BITS == 64 {
                    outputs.words[1][lane] = (bits >> 32) as u32;
                }
            }
        }
    )*};
}

carriers! {
    u8: u8, std::convert::identity, std::convert::identity;
    u16: u16, std::convert::identity, std::convert::identity;
    u32: u32, std::convert::identity, std::convert::identity;
    u64: u64, std::convert::identity, std::convert::identity;
    i16: u16, u16::cast_signed, i16::cast_unsigned;
    i32: u32, u32::cast_signed, i32::cast_unsigned;
    i64: u64, u64::cast_signed, i64::cast_unsigned;
    f32: u32, f32::from_bits, f32::to_bits;
    f64: u64, f64::from_bits, f64::to_bits;
}

impl Input for bool {
    #[inline(always)]
    fn get([low, _]: [&Lanes; 2], lane: usize) -> bool {
        low[lane] != 0
    }
}

impl Output for bool {
    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        outputs.flags[lane] = u8::from(self);
    }
}

impl<T: Output> Output for (T, bool) {
    #[inline(always)]
    fn put(self, outputs: &mut Outputs, lane: usize) {
        self.0.put(outputs, lane);
        self.1.put(outputs, lane);
    }
}

/// A row: `name(source: Type, ...; fields of Context) -> Type => the result for one lane`.
macro_rules! op {
    ($name:ident($($source:ident: $ty:ident),* $(; $($field:ident),*)?) -> $($result:ident),+ => $body:expr) => {{
        use $crate::valu::op::{Context, Input, Inputs, Op, Output, Outputs, Type, carrier};
        #[allow(unused_parens)]
        fn kernel(inputs: &Inputs, outputs: &mut Outputs) {
            let Inputs { sources: [$($source,)* ..], context } = *inputs;
            for lane in 0..$crate::wave::LANES {
                $(let $source = <carrier::$ty as Input>::get($source, lane);)*
                let Context { $($($field,)*)? .. } = Context { lane, ..context };
                let result: ($(carrier::$result),+) = $body;
                result.put(outputs, lane);
            }
        }
        Op::new(stringify!($name), &[$(Type::$ty),*], &[$(Type::$result),+], kernel)
    }};
}

pub(super) use op;
