//! The matrix instructions of GPUs, under IREE's names.

use tilery_ir::definition::{AttrKind, attr, optional_attr};
use tilery_ir::{Attr, Attrs, ParametricDef, Type};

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
];

impl Mma {
    pub fn named(name: &str) -> Option<Self> {
        let name = *INTRINSICS.iter().find(|&&known| known == name)?;
        let [_, sum, sizes, factor] = name.split('_').collect::<Vec<_>>()[..] else { return None };
        let sizes = sizes.split('x').map(|size| size.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let ty = |word: &str| {
            let types = [Type::F64, Type::F32, Type::F16, Type::BF16, Type::I32, Type::I8];
            types.into_iter().find(|ty| ty.to_string().eq_ignore_ascii_case(word))
        };
        Some(Self { name, sizes, factor: ty(factor)?, sum: ty(sum)? })
    }

    /// `None` unless the attribute is an [`MMA_LAYOUT`] of an instruction that we can issue.
    pub fn of(attr: &Attr) -> Option<Self> {
        Self::named(attr.as_instance(&MMA_LAYOUT)?.get("intrinsic")?.as_str()?)
    }

    pub fn to_attr(&self) -> Attr {
        MMA_LAYOUT.attr(Attrs::default().with("intrinsic", self.name))
    }
}
