//! The matrix instructions of GPUs, under IREE's names.

use tilery_ir::definition::{AttrKind, attr, optional_attr};
use tilery_ir::{Attr, Attrs, FloatKind, ParametricDef, Type};

pub static MMA_LAYOUT: ParametricDef =
    ParametricDef::new("iree_gpu.mma_layout", "One instruction with which a subgroup multiplies matrices")
        .params(&[attr("intrinsic", AttrKind::Keyword), optional_attr("col_major", AttrKind::Bool)])
        .format("`<` $intrinsic (`,` `col_major` `=` $col_major^)? `>`");

pub(super) static ATTRS: &[&ParametricDef] = &[&MMA_LAYOUT];

/// An instruction that we can issue. Its name spells its family, the sum's type, `MxNxK` and the factors' type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mma {
    pub name: &'static str,
    /// M, N and K.
    pub sizes: [i64; 3],
    pub factor: Type,
    pub sum: Type,
}

const INTRINSICS: &[&str] = &[
    "MFMA_F64_16x16x4_F64",
    "MFMA_F32_16x16x4_F32",
    "MFMA_F32_16x16x16_F16",
    "MFMA_F32_32x32x8_F16",
    "MFMA_F32_16x16x32_F16",
    "MFMA_F32_32x32x16_F16",
    "MFMA_F32_16x16x16_BF16",
    "MFMA_F32_32x32x8_BF16",
    "MFMA_F32_16x16x32_BF16",
    "MFMA_F32_32x32x16_BF16",
    "MFMA_I32_16x16x16_I8",
    "MFMA_I32_32x32x8_I8",
    "MFMA_I32_16x16x32_I8",
    "MFMA_I32_32x32x16_I8",
    "MFMA_I32_16x16x64_I8",
    "MFMA_I32_32x32x32_I8",
    "WMMAR3_F32_16x16x16_F16",
    "WMMAR3_F32_16x16x16_BF16",
    "WMMAR3_I32_16x16x16_I8",
    "NV_MMA_SYNC_F32_16x8x16_F16",
    "NV_MMA_SYNC_F32_16x8x16_BF16",
    "NV_MMA_SYNC_I32_16x8x32_I8",
];

/// An `inner_tiled` of these kinds is computed without them.
const ONLY_DESCRIBED: &[&str] = &[
    "MFMA_F32_16x16x32_F8E4M3FNUZ",
    "MFMA_F32_32x32x16_F8E4M3FNUZ",
    "MFMA_F32_16x16x32_F8E5M2FNUZ",
    "MFMA_F32_32x32x16_F8E5M2FNUZ",
    "MFMA_F32_16x16x32_F8E4M3FN",
    "MFMA_F32_32x32x16_F8E4M3FN",
    "MFMA_F32_16x16x32_F8E5M2",
    "MFMA_F32_32x32x16_F8E5M2",
];

/// How one axis of an operand lies over a subgroup. Lane `l` is at place `p = l / lane_stride % lanes`, and holds the
/// positions `(o * lanes + p) * run + r`, for each `o` below `outer` and `r` below `run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    pub outer: i64,
    pub lanes: i64,
    pub lane_stride: i64,
    pub run: i64,
}

impl Spread {
    pub fn size(&self) -> i64 {
        self.outer * self.lanes * self.run
    }

    /// How many positions each lane holds.
    pub fn held(&self) -> i64 {
        self.outer * self.run
    }

    /// Position number `number` among those that a lane at place 0 holds.
    pub fn position(&self, number: i64) -> i64 {
        number / self.run * self.lanes * self.run + number % self.run
    }
}

impl Mma {
    pub fn named(name: &str) -> Option<Self> {
        Self::spelled(name).filter(|_| INTRINSICS.contains(&name))
    }

    /// Also an instruction that we cannot issue, if its name tells its layouts.
    pub(super) fn spelled(name: &str) -> Option<Self> {
        let name = *INTRINSICS.iter().chain(ONLY_DESCRIBED).find(|&&known| known == name)?;
        let [.., sum, sizes, factor] = name.split('_').collect::<Vec<_>>()[..] else { return None };
        let sizes = sizes.split('x').map(|size| size.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let ty = |word: &str| {
            let mut types = [Type::I32, Type::I8].into_iter().chain(FloatKind::ALL.map(Type::Float));
            types.find(|ty| ty.to_string().eq_ignore_ascii_case(word))
        };
        Some(Self { name, sizes, factor: ty(factor)?, sum: ty(sum)? })
    }

    pub fn is_nvidia(&self) -> bool {
        self.name.starts_with("NV_")
    }

    /// The lanes that issue it together.
    pub fn subgroup_size(&self) -> i64 {
        if self.name.starts_with("MFMA") { 64 } else { 32 }
    }

    /// Where the lanes hold the left factor along M and K, the right one along N and K, and the sum along M and N.
    /// A register is ordered by the second axis's `outer`, the first's `outer`, the first's `run` and the second's `run`.
    pub fn layouts(&self) -> [[Spread; 2]; 3] {
        if self.is_nvidia() {
            // Four neighbouring lanes share a row, of which each has 32 bits of a factor or two sums.
            let lines = |outer: i64| Spread { outer, lanes: 8, lane_stride: 4, run: 1 };
            let along = |outer: i64, run: i64| Spread { outer, lanes: 4, lane_stride: 1, run };
            let deep = along(2, self.sizes[2] / 8);
            return [[lines(2), deep], [lines(1), deep], [lines(2), along(1, 2)]];
        }
        let ([side, _, depth], is_mfma) = (self.sizes, self.name.starts_with("MFMA"));
        let (across, groups) = (Spread { outer: 1, lanes: side, lane_stride: 1, run: 1 }, self.subgroup_size() / side);
        // On RDNA3 both halves of a wave hold all of each factor.
        let sharers = if is_mfma { groups } else { 1 };
        let factor = [across, Spread { outer: 1, lanes: sharers, lane_stride: side, run: depth / sharers }];
        let run = if is_mfma && self.sum != Type::F64 { 4 } else { 1 };
        [factor, factor, [Spread { outer: side / (groups * run), lanes: groups, lane_stride: side, run }, across]]
    }

    /// `None` unless the attribute is an [`MMA_LAYOUT`] of an instruction that we can issue.
    pub fn of(attr: &Attr) -> Option<Self> {
        Self::named(attr.as_instance(&MMA_LAYOUT)?.get("intrinsic")?.as_str()?)
    }

    pub fn to_attr(&self) -> Attr {
        MMA_LAYOUT.attr(Attrs::default().with("intrinsic", self.name))
    }
}
