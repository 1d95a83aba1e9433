//! The GPUs that `--target` knows, by the names of chips, of their families and of products, and AMD's table of them.

use super::{GPU_TARGET, Gpu, Mma, NVIDIA_CHIPS, TARGET_CHIP, TARGET_INFO, TARGET_WGP, VULKAN, nvidia};
use tilery_ir::{Attr, Attrs, Error, Result};

pub struct Chip {
    pub arch: &'static str,
    pub(super) family: &'static str,
    /// Each with the number of its units that run workgroups.
    pub(super) products: &'static [(&'static str, i64)],
    /// The modes that a target id may fix, in the order in which it lists them.
    pub(super) modes: &'static [&'static str],
    pub(super) waves_per_eu: i64,
    /// The vector registers that one lane can address, accumulators included.
    pub(super) registers: i64,
    pub(super) subgroup_sizes: &'static [i64],
    pub(super) workgroup_memory_bytes: i64,
    pub(super) banks: i64,
    /// The best of each type first.
    pub(super) mmas: &'static str,
}

const CDNA_MODES: &[&str] = &["sramecc", "xnack"];

/// How the names of AMD's chips, families and products begin.
const AMD_PREFIXES: [&str; 8] = ["gfx", "cdna", "rdna", "mi", "rx", "w", "r", "v"];

pub const CHIPS: &[Chip] = &[
    Chip {
        arch: "gfx90a",
        family: "cdna2",
        products: &[("mi210", 104), ("mi250", 208), ("mi250x", 220)],
        modes: CDNA_MODES,
        waves_per_eu: 8,
        registers: 512,
        subgroup_sizes: &[64],
        workgroup_memory_bytes: 64 << 10,
        banks: 32,
        mmas: "MFMA_F64_16x16x4_F64 MFMA_F32_16x16x4_F32 MFMA_F32_16x16x16_F16 MFMA_F32_32x32x8_F16 \
               MFMA_F32_16x16x16_BF16 MFMA_F32_32x32x8_BF16 MFMA_I32_16x16x16_I8 MFMA_I32_32x32x8_I8",
    },
    Chip {
        arch: "gfx942",
        family: "cdna3",
        products: &[("mi300a", 228), ("mi300x", 304), ("mi308x", 80), ("mi325x", 304)],
        modes: CDNA_MODES,
        waves_per_eu: 8,
        registers: 512,
        subgroup_sizes: &[64],
        workgroup_memory_bytes: 64 << 10,
        banks: 32,
        mmas: "MFMA_F64_16x16x4_F64 MFMA_F32_16x16x4_F32 MFMA_F32_16x16x16_F16 MFMA_F32_32x32x8_F16 \
               MFMA_F32_16x16x16_BF16 MFMA_F32_32x32x8_BF16 MFMA_I32_16x16x32_I8 MFMA_I32_32x32x16_I8",
    },
    Chip {
        arch: "gfx950",
        family: "cdna4",
        products: &[("mi350x", 256), ("mi355x", 256)],
        modes: CDNA_MODES,
        waves_per_eu: 8,
        registers: 512,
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
        family: "rdna3",
        products: &[("rx7900xt", 42), ("rx7900xtx", 48), ("w7800", 35), ("w7900", 48)],
        modes: &[],
        waves_per_eu: 16,
        registers: 256,
        subgroup_sizes: &[32, 64],
        workgroup_memory_bytes: 64 << 10,
        banks: 64,
        mmas: "WMMAR3_F32_16x16x16_F16 WMMAR3_F32_16x16x16_BF16 WMMAR3_I32_16x16x16_I8",
    },
];

/// Whether a digit follows one of the prefixes.
pub(super) fn begins_with_any(name: &str, prefixes: &[&str]) -> bool {
    let goes_on_with_digit = |rest: &str| rest.starts_with(|next: char| next.is_ascii_digit());
    prefixes.iter().any(|prefix| name.strip_prefix(prefix).is_some_and(goes_on_with_digit))
}

impl Chip {
    fn product(&self, name: &str) -> Option<(&'static str, i64)> {
        self.products.iter().copied().find(|product| product.0 == name)
    }

    fn aliases(&self) -> impl Iterator<Item = &'static str> {
        [self.family].into_iter().chain(self.products.iter().map(|product| product.0)).filter(|name| !name.is_empty())
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.arch == name || self.aliases().any(|alias| alias == name)
    }

    fn limits(&self, is_nvidia: bool) -> Attr {
        let (deepest, highest) = if is_nvidia { (64, u16::MAX.into()) } else { (1024, i32::MAX.into()) };
        let mmas = self.mmas.split_whitespace().filter_map(Mma::named).map(|mma| mma.to_attr());
        let limits = Attrs::default()
            .with("compute", "fp64|fp32|fp16|int64|int32|int16|int8")
            .with("storage", "b64|b32|b16|b8")
            .with("subgroup", "shuffle|arithmetic")
            .with("mma", Attr::array(mmas))
            .with("subgroup_size_choices", Attr::i64_array(self.subgroup_sizes.iter().copied()))
            .with("max_workgroup_sizes", Attr::i64_array([1024, 1024, deepest]))
            .with("max_thread_count_per_workgroup", 1024)
            .with("max_workgroup_memory_bytes", self.workgroup_memory_bytes)
            .with("max_workgroup_counts", Attr::i64_array([i32::MAX.into(), highest, highest]))
            .with("max_load_instruction_bits", 128)
            .with("simds_per_wgp", 4)
            .with("vgpr_space_bits", 32 * self.registers)
            .with("workgroup_memory_bank_count", self.banks);
        TARGET_WGP.attr(limits)
    }

    /// From the parts of a target id, such as `xnack-`, to a list such as `-xnack`.
    fn features<'a>(&self, suffixes: impl Iterator<Item = &'a str>) -> Result<String> {
        let mut signs = vec![None; self.modes.len()];
        for suffix in suffixes {
            let split = ['+', '-'].into_iter().find_map(|sign| Some((suffix.strip_suffix(sign)?, sign)));
            let found = split.and_then(|(mode, sign)| Some((self.modes.iter().position(|&it| it == mode)?, sign)));
            let Some((position, sign)) = found else {
                let help = match self.modes {
                    [] => "it has none, so leave that out".into(),
                    _ => format!("write any of sramecc and xnack with a sign, as in {}:sramecc+:xnack-", self.arch),
                };
                return Err(Error::new(format!("'{suffix}' is not a feature of {}", self.arch)).help(help));
            };
            if signs[position].replace(sign).is_some() {
                return Err(Error::new(format!("the feature {} is given twice", self.modes[position])));
            }
        }
        let features = self.modes.iter().zip(signs).filter_map(|(mode, sign)| Some(format!("{}{mode}", sign?)));
        Ok(features.collect::<Vec<_>>().join(","))
    }

    fn described(&self) -> String {
        let aliases = self.aliases().collect::<Vec<_>>().join(", ");
        if aliases.is_empty() { self.arch.into() } else { format!("{} ({aliases})", self.arch) }
    }
}

impl Gpu {
    /// Whether it looks like the name of any AMD GPU, even one that [`Gpu::parse`] refuses.
    pub fn is_amd_name(name: &str) -> bool {
        begins_with_any(&name.to_ascii_lowercase(), &AMD_PREFIXES) && !Self::is_nvidia_name(name)
    }

    /// A chip, a family or a product, and after it any features, as in `mi300x:sramecc+:xnack-`. Or `vulkan`.
    pub fn parse(name: &str) -> Result<Self> {
        if name == VULKAN {
            return Ok(Self::vulkan());
        }
        let lowercase = name.to_ascii_lowercase();
        let mut parts = lowercase.split(':');
        let base = parts.next().unwrap_or_default();
        let is_nvidia = Self::is_nvidia_name(base);
        let (chips, advice) = match is_nvidia {
            true => (NVIDIA_CHIPS, "a newer GPU also runs the code of an older one"),
            false => (CHIPS, "features follow a colon, as in gfx942:xnack-"),
        };
        let Some(chip) = chips.iter().find(|chip| chip.is_named(base)).or_else(|| nvidia::stand_in(base)) else {
            let known = chips.iter().map(Chip::described).collect::<Vec<_>>().join(", ");
            let unknown = Error::new(format!("Tilery does not compile for the GPU '{base}'"));
            return Err(nvidia::too_old(base).unwrap_or(unknown.help(format!("choose one of {known}; {advice}"))));
        };
        let info = Attrs::default().with("arch", chip.arch).with("features", chip.features(parts)?);
        let mut info = info.with("wgp", chip.limits(is_nvidia));
        if let Some((sku, units)) = chip.product(base) {
            info.set("chip", TARGET_CHIP.attr(Attrs::default().with("wgp_count", units).with("sku", sku)));
        }
        let info = GPU_TARGET.attr(info);
        Ok(if is_nvidia { Self::cuda(info) } else { Self::plain(Attrs::default().with(TARGET_INFO, info)) })
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::parse(name).ok()
    }

    /// `None` if a program states an architecture that we do not compile for.
    pub fn chip(&self) -> Option<&'static Chip> {
        CHIPS.iter().chain(NVIDIA_CHIPS).find(|chip| chip.arch == self.arch())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::Target;

    #[test]
    fn every_chip_survives_its_attribute() {
        for chip in CHIPS.iter().chain(NVIDIA_CHIPS) {
            let target = Target::named(chip.arch).unwrap();
            let parsed = tilery_ir::parse::parse_attribute(crate::registry(), &target.to_attr().to_string()).unwrap();
            assert_eq!(Target::from_attr(&parsed).as_ref(), Some(&target));
            assert_eq!(target.name(), chip.arch);
            assert_eq!(target.gpu.unwrap().mmas().len(), chip.mmas.split_whitespace().count());
        }
    }

    #[test]
    fn every_alias_names_its_chip() {
        for chip in CHIPS.iter().chain(NVIDIA_CHIPS) {
            assert!(chip.family.is_empty() || Target::named(chip.family).unwrap().name() == chip.arch);
            for &(product, units) in chip.products {
                let target = Target::named(product).unwrap();
                assert_eq!(target.name(), product);
                let gpu = target.gpu.unwrap();
                assert_eq!((gpu.arch(), gpu.workgroup_processors()), (chip.arch, Some(units)));
            }
        }
    }

    #[test]
    fn target_ids_have_one_order() {
        let gpu = Gpu::parse("MI300X:xnack-:sramecc+").unwrap();
        assert_eq!((gpu.features(), &*gpu.target_id()), ("+sramecc,-xnack", "gfx942:sramecc+:xnack-"));
        for wrong in ["gfx942:", "gfx942:xnack", "gfx942:xnack+:xnack-", "gfx1100:xnack+", "gfx908", "gfx942+xnack"] {
            assert!(Target::named(wrong).is_err(), "{wrong}");
        }
    }
}
