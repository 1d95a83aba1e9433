//! The x86 instructions behind the kinds of `inner_tiled`.

use super::TileInstruction;
use crate::arith::{self, ArithBuilder};
use crate::target::{Architecture, Target};
use crate::{llvm, math, vector};
use tilery_ir::{Builder, Ir, Op, Signedness, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum X86Instruction {
    /// `vfmadd` of f32 or f64, with these features.
    Fma(&'static [&'static str]),
    HalfFma,
    /// `vdpbf16ps`.
    FloatPairs,
    /// `vpmaddwd`, and an addition.
    PairProducts,
    /// `vpdpwssd`.
    Pairs,
    /// `vpdpbusd`, with the side whose bytes are unsigned.
    Bytes(usize),
}

impl X86Instruction {
    pub fn named(name: &str, elements: &[Type; 3]) -> Option<Self> {
        let unsigned = elements.iter().position(|ty| matches!(ty, Type::Int(_, Signedness::Unsigned)));
        Some(match name.strip_prefix("MMA_X86_")?.split('_').next()? {
            "AVX2" => Self::Fma(&["avx2", "fma"]),
            "AVX512" if elements[2].is_float() => Self::Fma(&["avx512f"]),
            "AVX512" => Self::PairProducts,
            "AVX512FP16" => Self::HalfFma,
            "AVX512BF16" => Self::FloatPairs,
            "AVX512VNNI" => unsigned.map_or(Self::Pairs, Self::Bytes),
            _ => return None,
        })
    }

    fn features(self) -> &'static [&'static str] {
        match self {
            Self::Fma(features) => features,
            Self::HalfFma => &["avx512f", "avx512fp16"],
            Self::FloatPairs => &["avx512f", "avx512bf16"],
            Self::PairProducts => &["avx512f", "avx512bw"],
            Self::Pairs | Self::Bytes(_) => &["avx512f", "avx512vnni"],
        }
    }
}

impl TileInstruction for X86Instruction {
    fn is_available(&self, ir: &Ir, op: Op) -> bool {
        let target = Target::of(ir, op);
        target.architecture == Architecture::X86_64 && self.features().iter().all(|feature| target.has(feature))
    }

    fn issue(&self, b: &mut Builder, registers: &[Value]) -> Vec<Value> {
        let (factors, sum, ty) = ([registers[0], registers[1]], registers[2], b.ty(registers[2]).clone());
        let halves = |b: &mut Builder| factors.map(|factor| b.cast(&arith::EXTSI, factor, &Type::I16));
        // LLVM 19 wants the factors as words, and later versions still accept that.
        let on_words = |b: &mut Builder, name: &str, factors: [Value; 2]| {
            let [first, second] = factors.map(|factor| vector::bitcast(b, factor, Type::I32));
            llvm::call_intrinsic(b, name, &[sum, first, second], ty.clone())
        };
        vec![match *self {
            Self::Fma(_) => {
                let [lhs, rhs] = factors.map(|factor| b.cast(&arith::EXTF, factor, ty.element()));
                b.apply(&math::FMA, &[lhs, rhs, sum])
            }
            Self::HalfFma => llvm::call_intrinsic(b, "llvm.fma.v32f16", registers, ty.clone()),
            Self::FloatPairs => {
                llvm::call_intrinsic(b, "llvm.x86.avx512bf16.dpbf16ps.512", &[sum, factors[0], factors[1]], ty.clone())
            }
            Self::PairProducts => {
                let halves = halves(b);
                let products = llvm::call_intrinsic(b, "llvm.x86.avx512.pmaddw.d.512", &halves, ty.clone());
                b.binary(&arith::ADDI, sum, products)
            }
            Self::Pairs => {
                let halves = halves(b);
                on_words(b, "llvm.x86.avx512.vpdpwssd.512", halves)
            }
            Self::Bytes(side) => on_words(b, "llvm.x86.avx512.vpdpbusd.512", [factors[side], factors[1 - side]]),
        }]
    }
}
