//! The GPUs that `--target` knows.

use super::{GPU_TARGET, Gpu, Mma, TARGET_INFO, TARGET_WGP};
use tilery_ir::{Attr, Attrs};

pub struct Chip {
    pub arch: &'static str,
    subgroup_sizes: &'static [i64],
    workgroup_memory_bytes: i64,
    banks: i64,
    /// The best of each type first.
    mmas: &'static str,
}

pub const CHIPS: &[Chip] = &[
    Chip {
        arch: "gfx90a",
        subgroup_sizes: &[64],
        workgroup_memory_bytes: 64 << 10,
        banks: 32,
        mmas: "MFMA_F64_16x16x4_F64 MFMA_F32_16x16x4_F32 MFMA_F32_16x16x16_F16 MFMA_F32_32x32x8_F16 \
               MFMA_F32_16x16x16_BF16 MFMA_F32_32x32x8_BF16 MFMA_I32_16x16x16_I8 MFMA_I32_32x32x8_I8",
    },
    Chip {
        arch: "gfx942",
        subgroup_sizes: &[64],
        workgroup_memory_bytes: 64 << 10,
        banks: 32,
        mmas: "MFMA_F64_16x16x4_F64 MFMA_F32_16x16x4_F32 MFMA_F32_16x16x16_F16 MFMA_F32_32x32x8_F16 \
               MFMA_F32_16x16x16_BF16 MFMA_F32_32x32x8_BF16 MFMA_I32_16x16x32_I8 MFMA_I32_32x32x16_I8",
    },
    Chip {
        arch: "gfx950",
        subgroup_sizes: &[64],
        workgroup_memory_bytes: 160 << 10,
        banks: 64,
        mmas: "MFMA_F64_16x16x4_F64 MFMA_F32_16x16x4_F32 MFMA_F32_16x16x32_F16 MFMA_F32_32x32x16_F16 \
               MFMA_F32_16x16x16_F16 MFMA_F32_32x32x8_F16 MFMA_F32_16x16x32_BF16 MFMA_F32_32x32x16_BF16 \
               MFMA_F32_16x16x16_BF16 MFMA_F32_32x32x8_BF16 MFMA_I32_16x16x64_I8 MFMA_I32_32x32x32_I8 \
               MFMA_I32_16x16x32_I8 MFMA_I32_32x32x16_I8",
    },
    Chip {
        arch: "gfx1100",
        subgroup_sizes: &[32, 64],
        workgroup_memory_bytes: 64 << 10,
        banks: 64,
        mmas: "WMMAR3_F32_16x16x16_F16 WMMAR3_F32_16x16x16_BF16 WMMAR3_I32_16x16x16_I8",
    },
];

impl Gpu {
    pub fn named(name: &str) -> Option<Self> {
        let chip = CHIPS.iter().find(|chip| chip.arch == name)?;
        let mmas = chip.mmas.split_whitespace().filter_map(Mma::named).map(|mma| mma.to_attr());
        let limits = Attrs::default()
            .with("compute", "fp64|fp32|fp16|int64|int32|int16|int8")
            .with("storage", "b64|b32|b16|b8")
            .with("subgroup", "shuffle|arithmetic")
            .with("mma", Attr::array(mmas))
            .with("subgroup_size_choices", Attr::i64_array(chip.subgroup_sizes.iter().copied()))
            .with("max_workgroup_sizes", Attr::i64_array([1024; 3]))
            .with("max_thread_count_per_workgroup", 1024)
            .with("max_workgroup_memory_bytes", chip.workgroup_memory_bytes)
            .with("max_workgroup_counts", Attr::i64_array([i32::MAX.into(); 3]))
            .with("workgroup_memory_bank_count", chip.banks);
        let info = Attrs::default().with("arch", chip.arch).with("features", "").with("wgp", TARGET_WGP.attr(limits));
        let configuration = Attrs::default().with(TARGET_INFO, GPU_TARGET.attr(info)).with("ukernels", "none");
        Some(Self { format: "rocm-hsaco-fb".into(), configuration })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Target;

    #[test]
    fn every_chip_survives_its_attribute() {
        for chip in CHIPS {
            let target = Target::named(chip.arch).unwrap();
            let parsed = tilery_ir::parse::parse_attribute(crate::registry(), &target.to_attr().to_string()).unwrap();
            assert_eq!(Target::from_attr(&parsed).as_ref(), Some(&target));
            assert_eq!(target.name(), chip.arch);
            assert_eq!(target.gpu.unwrap().mmas().len(), chip.mmas.split_whitespace().count());
        }
    }
}
