//! Quantised weights that stay packed in memory, and that the contraction which reads them unpacks on its way.

use super::{GENERIC, Generic, elementwise, index};
use crate::arith::{self, ArithBuilder};
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, Builder, Ir, Op, Type, Value};

/// On a generic, the promise that [`PackedWeights::unpack`] built it for codes of so many bits.
const PACKED_BITS_ATTR: &str = "tilery.packed_bits";

/// The weights `(code - zero) * scale`, with the axes `[panel, step, column]`.
#[derive(Clone)]
pub struct PackedWeights {
    /// Each i32 holds the unsigned codes of successive steps, the first in its lowest bits.
    pub words: Value,
    /// One of each for every `block` steps. The zero points are unsigned bytes or f32, and the scales any floats.
    pub zeros: Value,
    pub scales: Value,
    pub bits: i64,
    pub block: i64,
}

impl PackedWeights {
    pub const BITS: [i64; 3] = [2, 4, 8];

    pub fn steps_per_word(&self) -> i64 {
        32 / self.bits
    }

    /// Where the words, the zero points and the scales are read.
    pub fn maps(&self) -> [AffineMap; 3] {
        let [panel, step, column] = [0, 1, 2].map(AffineExpr::dim);
        [self.steps_per_word(), self.block, self.block]
            .map(|steps| AffineMap::new(3, [panel.clone(), step.clone().floor_div(steps), column.clone()]))
    }

    /// A zero point, or a vector of them, as f32.
    pub fn zero_as_float(b: &mut Builder, zero: Value) -> Value {
        b.cast(&arith::UITOFP, zero, &Type::F32)
    }

    /// The weights as f32, with `depth` steps.
    pub fn unpack(&self, b: &mut Builder, depth: i64) -> Value {
        let shape = b.ty(self.words).shape();
        let sizes = [shape[0], depth, shape[2]].map(Into::into);
        let inputs: Vec<_> = [self.words, self.zeros, self.scales].into_iter().zip(self.maps()).collect();
        let weights = elementwise(b, &inputs, &sizes, Type::F32, |b, args| {
            let [bits, last_bit, mask] = [self.bits, 31, (1 << self.bits) - 1].map(|number| b.int(number, &Type::I32));
            let step = index(b, 1);
            let step = b.cast(&arith::INDEX_CAST, step, &Type::I32);
            let start = b.binary(&arith::MULI, step, bits);
            let shift = b.binary(&arith::ANDI, start, last_bit);
            let shifted = b.binary(&arith::SHRUI, args[0], shift);
            let code = b.binary(&arith::ANDI, shifted, mask);
            let (code, zero) = (b.cast(&arith::SITOFP, code, &Type::F32), Self::zero_as_float(b, args[1]));
            let (difference, scale) = (b.binary(&arith::SUBF, code, zero), b.cast(&arith::EXTF, args[2], &Type::F32));
            b.binary(&arith::MULF, difference, scale)
        });
        let op = b.producer(weights).expect("it was just built");
        b.set_attr(op, PACKED_BITS_ATTR, self.bits);
        weights
    }

    /// What `op` unpacks, if that is what it does.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let bits = ir.int_attr(op, PACKED_BITS_ATTR).filter(|bits| ir.is(op, &GENERIC) && Self::BITS.contains(bits))?;
        let generic = Generic::of(ir, op);
        let ([words, zeros, scales], [output]) = (&generic.inputs[..], &generic.outputs[..]) else { return None };
        let [(AffineAtom::Binary(_, sides), 1)] = generic.maps[2].results.get(1)?.terms() else { return None };
        let block = sides[1].as_constant().filter(|&block| block > 0)?;
        let found = Self { words: *words, zeros: *zeros, scales: *scales, bits, block };
        let element = |tensor: &Value| ir.ty(*tensor).element();
        let is_as_built = generic.maps[..3] == found.maps()
            && generic.maps[3] == AffineMap::identity(3)
            && (*element(words) == Type::I32 && *element(output) == Type::F32)
            && [Type::I8, Type::F32].contains(element(zeros))
            && [Type::F16, Type::BF16, Type::F32].contains(element(scales));
        is_as_built.then_some(found)
    }
}
