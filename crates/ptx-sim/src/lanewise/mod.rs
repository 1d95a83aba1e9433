//! Instructions that compute in each lane alone.
//!
//! A frequent instruction is a typed function, which the host runs on several lanes at once. The others are functions
//! of bits.

mod compare;
mod convert;
mod float;
mod integer;
mod moves;

use crate::decode::{Decoder, Modifiers};
use crate::format::Format;
use crate::program::Step;
use crate::registers::{LANES, Register, Row, lanes_of, write_row};
use crate::syntax::{Parsed, Type};

pub(crate) fn decode(decoder: &mut Decoder, name: &str, modifiers: &mut Modifiers) -> Parsed {
    let ty = match name {
        "cvt" => return convert::decode(decoder, modifiers),
        _ => modifiers.ty()?,
    };
    match (name, Format::of(ty)) {
        ("setp" | "set", _) => compare::decode(decoder, name, ty, modifiers),
        ("mov" | "selp" | "cvta", _) => moves::decode(decoder, name, ty, modifiers),
        (_, Some(format)) => float::decode(decoder, name, ty, format, modifiers),
        (_, None) => integer::decode(decoder, name, ty, modifiers),
    }
}

/// What a lane's register holds. `()` is an operand that is not there.
trait Value: Copy + 'static {
    const BITS: u32;
    fn of(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! values {
    ($($ty:ty, $count:literal, $of:expr, $bits:expr;)*) => {$(
        impl Value for $ty {
            const BITS: u32 = $count;

            #[inline(always)]
            fn of(bits: u64) -> Self {
                $of(bits)
            }

            #[inline(always)]
            fn bits(self) -> u64 {
                $bits(self)
            }
        }
    )*};
}

values! {
    (), 0, |_| (), |()| 0;
    bool, 1, |bits| bits & 1 == 1, u64::from;
    u16, 16, |bits| bits as u16, u64::from;
    i16, 16, |bits| bits as i16, |value| value as u64;
    u32, 32, |bits| bits as u32, u64::from;
    i32, 32, |bits| bits as i32, |value| value as u64;
    u64, 64, |bits| bits, |value| value;
    i64, 64, |bits| bits as i64, |value| value as u64;
    f32, 32, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
}

/// Reads a lane of a register.
#[inline(always)]
fn reader<T: Value>(rows: &[Row], register: Register) -> impl Fn(usize) -> T {
    let (low, high) = (&rows[register.row], &rows[register.row + usize::from(T::BITS == 64)]);
    move |lane| T::of(u64::from(high[lane]) << 32 | u64::from(low[lane]))
}

/// The function also sees the values of inactive lanes, so it must not panic on any.
fn typed<A: Value, B: Value, C: Value, D: Value>(
    target: Register,
    [a, b, c]: [Register; 3],
    function: impl Fn(A, B, C) -> D + Send + Sync + 'static,
) -> Step {
    Box::new(move |rows, lanes| {
        let (mut low, mut high) = ([0; LANES], [0; LANES]);
        {
            let (a, b, c) = (reader(rows, a), reader(rows, b), reader(rows, c));
            for lane in 0..LANES {
                let bits = function(a(lane), b(lane), c(lane)).bits();
                (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
            }
        }
        write_row(&mut rows[target.row], &low, lanes);
        if D::BITS == 64 {
            write_row(&mut rows[target.row + 1], &high, lanes);
        }
    })
}

/// Of up to four operands.
type OfBits = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

fn of_bits(target: Register, sources: &[Register], function: OfBits) -> Step {
    let sources = sources.to_vec();
    Box::new(move |rows, lanes| {
        for lane in lanes_of(lanes) {
            let mut values = [0; 4];
            values.iter_mut().zip(&sources).for_each(|(value, source)| *value = source.read(rows, lane));
            target.write(rows, lane, function(values));
        }
    })
}

impl Decoder<'_> {
    fn typed_operands(&mut self, result: u32, operands: [u32; 3]) -> Parsed<(Register, [Register; 3])> {
        let (target, mut sources) = (self.target(result)?, [Register::default(); 3]);
        for (source, bits) in sources.iter_mut().zip(operands).filter(|(_, bits)| *bits > 0) {
            *source = self.source(bits)?;
        }
        Ok((target, sources))
    }

    fn ternary<A: Value, B: Value, C: Value, D: Value>(
        &mut self,
        function: impl Fn(A, B, C) -> D + Send + Sync + 'static,
    ) -> Parsed {
        let (target, sources) = self.typed_operands(D::BITS, [A::BITS, B::BITS, C::BITS])?;
        self.emit(typed(target, sources, function));
        Ok(())
    }

    fn binary<A: Value, B: Value, D: Value>(&mut self, function: impl Fn(A, B) -> D + Send + Sync + 'static) -> Parsed {
        self.ternary(move |a, b, ()| function(a, b))
    }

    fn unary<A: Value, D: Value>(&mut self, function: impl Fn(A) -> D + Send + Sync + 'static) -> Parsed {
        self.ternary(move |a, (), ()| function(a))
    }

    /// Takes a result and operands of these sizes.
    fn bitwise(&mut self, result: u32, operands: &[u32], function: OfBits) -> Parsed {
        let target = self.target(result)?;
        let sources = operands.iter().map(|bits| self.source(*bits)).collect::<Parsed<Vec<_>>>()?;
        self.emit(of_bits(target, &sources, function));
        Ok(())
    }

    /// Takes a result and operands of one type, and applies the function to each element.
    fn elementwise(&mut self, ty: Type, operands: usize, function: OfBits) -> Parsed {
        let function = if ty.is_pair { on_both_halves(function) } else { function };
        self.bitwise(ty.register_bits(), &vec![ty.register_bits(); operands], function)
    }
}

pub(crate) fn on_both_halves(function: OfBits) -> OfBits {
    Box::new(move |values| {
        function(values.map(|value| value & 0xffff)) & 0xffff | function(values.map(|value| value >> 16)) << 16
    })
}
