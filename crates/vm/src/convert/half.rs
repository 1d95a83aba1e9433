//! The 16-bit floats, of which the VM knows nothing.

use super::emit::Emitter;
use tilery_ir::{Type, Value};

const MAGNITUDE: i64 = 0x7FFF_FFFF;
const INFINITY: i64 = 0x7F80_0000;
/// The difference between the exponent biases of f32 and f16, in the place of an f32's exponent.
const REBIAS: i64 = (127 - 15) << 23;
/// The mantissa bits that f32 has beyond f16.
const DROPPED: i64 = 13;

impl Emitter<'_> {
    /// The `f32` that the low 16 bits stand for.
    pub(super) fn decode_half(&mut self, bits: Value, ty: &Type) -> Value {
        let raised = self.with_int("shl.i32", bits, 16);
        if *ty == Type::BF16 {
            return self.reinterpret(raised);
        }
        let magnitude = self.with_int("and.i32", bits, 0x7FFF);
        let widened = self.with_int("shl.i32", magnitude, DROPPED);
        let normal = self.with_int("add.i32", widened, REBIAS);
        let special = self.with_int("or.i32", widened, INFINITY);
        let steps = self.emit("cast.si32.f32", &[magnitude]);
        let subnormal = self.with_float("mul.f32", steps, 2f64.powi(-24));
        let subnormal = self.reinterpret(subnormal);
        let finite = self.below(magnitude, 0x0400, subnormal, normal);
        let unsigned = self.below(magnitude, 0x7C00, finite, special);
        let sign = self.with_int("and.i32", raised, !MAGNITUDE);
        let bits = self.emit("or.i32", &[unsigned, sign]);
        self.reinterpret(bits)
    }

    /// The 16 bits nearest to an `f32` or `f64`, ties to even.
    pub(super) fn encode_half(&mut self, value: Value, ty: &Type) -> Value {
        let bits = if *self.ty(value) == Type::F64 { self.round_to_odd(value) } else { self.reinterpret(value) };
        let magnitude = self.with_int("and.i32", bits, MAGNITUDE);
        let (number, nan) = if *ty == Type::BF16 {
            (self.shift_to_nearest(magnitude, 16), 0x7FC0)
        } else {
            let rebiased = self.with_int("sub.i32", magnitude, REBIAS);
            let normal = self.shift_to_nearest(rebiased, DROPPED);
            let normal = self.with_int("min.i32.u", normal, 0x7C00);
            // Beside a half, an f32 has the same steps as a subnormal f16.
            let small = self.reinterpret(magnitude);
            let lifted = self.with_float("add.f32", small, 0.5);
            let lifted = self.reinterpret(lifted);
            let subnormal = self.with_int("sub.i32", lifted, 0.5f32.to_bits().into());
            (self.below(magnitude, REBIAS + (1 << 23), subnormal, normal), 0x7E00)
        };
        let nan = self.int(nan, Type::I32);
        let unsigned = self.below(magnitude, INFINITY + 1, number, nan);
        let sign = self.with_int("shr.i32.u", bits, 16);
        let sign = self.with_int("and.i32", sign, 0x8000);
        self.emit("or.i32", &[unsigned, sign])
    }

    fn below(&mut self, value: Value, bound: i64, if_below: Value, otherwise: Value) -> Value {
        let is_below = self.with_int("cmp.lt.i32.u", value, bound);
        self.select(is_below, if_below, otherwise)
    }

    fn shift_to_nearest(&mut self, bits: Value, dropped: i64) -> Value {
        let kept = self.with_int("shr.i32.u", bits, dropped);
        let odd = self.with_int("and.i32", kept, 1);
        let biased = self.with_int("add.i32", bits, (1 << (dropped - 1)) - 1);
        let biased = self.emit("add.i32", &[biased, odd]);
        self.with_int("shr.i32.u", biased, dropped)
    }

    /// The bits of an `f32` whose last one tells whether anything was lost, so that rounding it again is exact.
    fn round_to_odd(&mut self, value: Value) -> Value {
        let nearest = self.emit("trunc.f64.f32", &[value]);
        let back = self.emit("ext.f32.f64", &[nearest]);
        let sizes = [self.emit("abs.f64", &[value]), self.emit("abs.f64", &[back])];
        let (grew, inexact) = (self.emit("cmp.lt.f64.o", &sizes), self.emit("cmp.ne.f64.o", &sizes));
        let bits = self.reinterpret(nearest);
        let truncated = self.emit("sub.i32", &[bits, grew]);
        self.emit("or.i32", &[truncated, inexact])
    }
}
