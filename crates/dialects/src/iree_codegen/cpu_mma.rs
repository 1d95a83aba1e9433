//! The kinds of `inner_tiled` for CPUs: grids of one matrix instruction, under IREE's names and in its layouts.

use super::x86_mma::X86Instruction;
use super::{InnerTile, InnerTileDesc, TileInstruction, verify_product_maps};
use crate::arith::{self, ArithBuilder};
use crate::linalg::IteratorKind::{self, Parallel, Reduction};
use tilery_ir::definition::{AttrKind, Verdict, attr, optional_attr};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, DYNAMIC, Parametric, ParametricDef, Signedness, Type, Value};

/// A name spells the instruction's `MxNxK`, and then the types of its sum and its factors.
const INTRINSICS: &[&str] = &[
    "MMA_X86_AVX2_FMA_1x8x1_F32_F32",
    "MMA_X86_AVX2_FMA_8x1x1_F32_F32",
    "MMA_X86_AVX512_1x8x1_F64_F64",
    "MMA_X86_AVX512_8x1x1_F64_F64",
    "MMA_X86_AVX512_1x16x1_F32_F32",
    "MMA_X86_AVX512_16x1x1_F32_F32",
    "MMA_X86_AVX512_1x16x1_F32_F16_CASTF32",
    "MMA_X86_AVX512_16x1x1_F32_F16_CASTF32",
    "MMA_X86_AVX512FP16_1x32x1_F16_F16",
    "MMA_X86_AVX512FP16_32x1x1_F16_F16",
    "MMA_X86_AVX512BF16_1x16x2_F32_BF16",
    "MMA_X86_AVX512BF16_16x1x2_F32_BF16",
    "MMA_X86_AVX512_1x16x2_I32_I16",
    "MMA_X86_AVX512_16x1x2_I32_I16",
    "MMA_X86_AVX512VNNI_1x16x2_I32_I16",
    "MMA_X86_AVX512VNNI_16x1x2_I32_I16",
    "MMA_X86_AVX512_1x16x2_I32_I8_CASTI16",
    "MMA_X86_AVX512_16x1x2_I32_I8_CASTI16",
    "MMA_X86_AVX512VNNI_1x16x2_I32_I8_CASTI16",
    "MMA_X86_AVX512VNNI_16x1x2_I32_I8_CASTI16",
    "MMA_X86_AVX512VNNI_1x16x4_I32_UI8_I8",
    "MMA_X86_AVX512VNNI_16x1x4_I32_I8_UI8",
    "MMA_X86_AVX512VNNI_16x16x2_I32_I8_CASTI16",
    "MMA_ARM_SVE_FMLA_1x4VLx1_F32_F32",
    "MMA_ARM_SVE_FMLA_4VLx1x1_F32_F32",
    "MMA_GENERIC_SCALAR_1x1x1_REG8",
    "MMA_GENERIC_SCALAR_1x1x1_REG16",
];

const COUNTS: [&str; 3] = ["intrinsics_m", "intrinsics_n", "intrinsics_k"];
const TYPES: [&str; 3] = ["lhs_type", "rhs_type", "acc_type"];

pub static CPU_MMA_LAYOUT: ParametricDef =
    ParametricDef::new("iree_cpu.data_tiled_mma_layout", "A grid of one CPU instruction that multiplies matrices")
        .params(&[
            attr("intrinsic", AttrKind::OneOf(INTRINSICS)),
            optional_attr(COUNTS[0], AttrKind::I64),
            optional_attr(COUNTS[1], AttrKind::I64),
            optional_attr(COUNTS[2], AttrKind::I64),
            optional_attr(TYPES[0], AttrKind::Type),
            optional_attr(TYPES[1], AttrKind::Type),
            optional_attr(TYPES[2], AttrKind::Type),
        ])
        .format(
            "`<` struct($intrinsic, $intrinsics_m, $intrinsics_n, $intrinsics_k, $lhs_type, $rhs_type, $acc_type) `>`",
        )
        .verify(|params| CpuMma::new(|name| params.get(name)).map(drop));

pub static CPU_MMA_SEMANTICS: ParametricDef =
    ParametricDef::new("iree_cpu.mma_semantics", "Tiles that are whole, and have exactly their kind's shape")
        .format("`<` `>`");

/// Each array is for M, N and K, or for the left factor, the right one and the sum.
pub struct CpuMma {
    counts: [i64; 3],
    sizes: [i64; 3],
    elements: [Type; 3],
    instruction: Option<X86Instruction>,
}

fn named_type(word: &str) -> Option<Type> {
    Some(match word {
        "F64" => Type::F64,
        "F32" => Type::F32,
        "F16" => Type::F16,
        "BF16" => Type::BF16,
        "I32" => Type::I32,
        "I16" => Type::I16,
        "I8" => Type::I8,
        "UI8" => Type::Int(8, Signedness::Unsigned),
        _ => return None,
    })
}

fn signless(ty: &Type) -> Type {
    if let Type::Int(bits, _) = ty { Type::int(*bits) } else { ty.clone() }
}

impl CpuMma {
    pub fn of(instance: &Parametric) -> Option<Self> {
        Self::new(|name| instance.get(name)).ok()
    }

    fn new<'a>(param: impl Fn(&str) -> Option<&'a Attr>) -> Result<Self, String> {
        let name = param("intrinsic").and_then(Attr::as_str).unwrap_or_default();
        let mut words = name.split('_').skip_while(|word| !word.contains('x'));
        // A scalable vector's length is that of the tensors' dynamic axis.
        let mut sizes = words.next().unwrap_or_default().split('x').map(|size| size.parse().unwrap_or(DYNAMIC));
        let sizes = [(); 3].map(|()| sizes.next().unwrap_or(1));
        let elements = match &words.map_while(named_type).collect::<Vec<_>>()[..] {
            [sum, both] => [both, both, sum].map(Type::clone),
            [sum, lhs, rhs] => [lhs, rhs, sum].map(Type::clone),
            _ => match TYPES.map(|name| param(name).and_then(Attr::as_type).cloned()) {
                [Some(lhs), Some(rhs), Some(sum)] => [lhs, rhs, sum],
                _ => return Err(format!("needs {} with {name}", TYPES.join(", "))),
            },
        };
        let sum = &elements[2];
        for factor in &elements[..2] {
            let is_narrower = factor.bits() < sum.bits() || signless(factor) == signless(sum);
            let widens = if sum.is_float() { factor.is_int() || factor.is_float() && is_narrower } else { is_narrower };
            tilery_ir::ensure!(
                widens && (sum.is_float() || sum.is_int() && factor.is_int()),
                "cannot sum {factor} in {sum}"
            );
        }
        let counts = COUNTS.map(|name| param(name).and_then(Attr::as_int).unwrap_or(1));
        tilery_ir::ensure!(counts.iter().all(|&count| count > 0), "needs positive counts of intrinsics");
        Ok(Self { counts, sizes, instruction: X86Instruction::named(name, &elements), elements })
    }

    /// The square instruction keeps its sums in blocks of 4 by 4.
    fn is_blocked(&self) -> bool {
        self.sizes[..2] == [16, 16]
    }
}

impl InnerTileDesc for CpuMma {
    fn operand_counts(&self) -> (usize, usize) {
        (2, 1)
    }

    fn verify_maps(&self, maps: &[AffineMap]) -> Verdict {
        verify_product_maps(maps)
    }

    /// M, N and K across instructions and then within one; last, the rows and columns within a block.
    fn loops(&self) -> Vec<(i64, IteratorKind)> {
        let ([m, n, k], block) = (self.sizes, if self.is_blocked() { 4 } else { 1 });
        let sizes = [self.counts, [m / block, n / block, k]].concat().into_iter().chain([block; 2]);
        sizes.zip([Parallel, Parallel, Reduction].into_iter().cycle()).collect()
    }

    fn tiles(&self) -> Vec<InnerTile> {
        let across = |dim: usize| (self.counts[dim] > 1).then(|| (self.counts[dim], AffineExpr::dim(dim)));
        let within = |dim: usize| match self.is_blocked() && dim < 2 {
            true => (16, AffineExpr::dim(3 + dim) * 4 + AffineExpr::dim(6 + dim)),
            false => (self.sizes[dim], AffineExpr::dim(3 + dim)),
        };
        let tile = |([outer, inner], element): ([usize; 2], &Type)| {
            let mut axes: Vec<_> = across(outer).into_iter().chain(across(inner)).collect();
            match (outer, inner) {
                (0, 1) if self.is_blocked() => axes.extend([6, 4, 3, 7].map(|dim| (4, AffineExpr::dim(dim)))),
                (0, 1) if self.sizes[1] == DYNAMIC => axes.extend([within(1), within(0)]),
                _ => axes.extend([within(outer), within(inner)]),
            }
            InnerTile { element: signless(element), axes }
        };
        [[0, 2], [1, 2], [0, 1]].into_iter().zip(&self.elements).map(tile).collect()
    }

    fn update(&self, b: &mut Builder, elements: &[Value]) -> Vec<Value> {
        let sum = signless(&self.elements[2]);
        let [lhs, rhs] = [0, 1].map(|side| {
            let cast = match (&self.elements[side], sum.is_float()) {
                (Type::Float(_), _) => &arith::EXTF,
                (Type::Int(_, Signedness::Unsigned), true) => &arith::UITOFP,
                (Type::Int(_, Signedness::Unsigned), false) => &arith::EXTUI,
                (_, true) => &arith::SITOFP,
                (_, false) => &arith::EXTSI,
            };
            b.cast(cast, elements[side], &sum)
        });
        let (multiply, add) = if sum.is_float() { (&arith::MULF, &arith::ADDF) } else { (&arith::MULI, &arith::ADDI) };
        let product = b.binary(multiply, lhs, rhs);
        vec![b.binary(add, elements[2], product)]
    }

    /// An output has an element for each lane, and an input one for each step of each.
    fn register_loops(&self, operand: usize) -> Vec<usize> {
        [3, if self.is_blocked() { 7 } else { 4 }].into_iter().chain((operand < 2).then_some(5)).collect()
    }

    fn instruction(&self) -> Option<&dyn TileInstruction> {
        self.instruction.as_ref().map(|instruction| instruction as _)
    }
}
