//! The NVIDIA GPUs that `--target` knows, by the names of chips, of their families and of products.

use super::chips::{Chip, begins_with_any};
use super::{Gpu, TARGET_INFO};
use tilery_ir::{Attr, Attrs, Error};

/// The name of the back end and of the device.
pub const CUDA: &str = "cuda";
pub const CUDA_FORMAT: &str = "cuda-nvptx-fb";

/// The workgroup memory that every chip has. Newer chips run an older one's PTX, but some have less memory than it.
pub const CUDA_PORTABLE_WORKGROUP_BYTES: i64 = 99 << 10;

/// The first compute capability with asynchronous copies, and tensor cores for bf16.
const OLDEST: u32 = 80;
const OLDER_NAMES: [&str; 8] = ["kepler", "maxwell", "pascal", "volta", "turing", "p100", "v100", "t4"];
/// How the names of NVIDIA's chips and products begin.
const PREFIXES: [&str; 8] = ["sm_", "a", "b", "gb", "gh", "h", "l", "rtx"];

const fn chip(arch: &'static str, family: &'static str, kib: i64, products: &'static [(&'static str, i64)]) -> Chip {
    Chip {
        arch,
        family,
        products,
        modes: &[],
        waves_per_eu: 12,
        registers: 255,
        subgroup_sizes: &[32],
        workgroup_memory_bytes: kib << 10,
        banks: 32,
        mmas: "NV_MMA_SYNC_F32_16x8x16_F16 NV_MMA_SYNC_F32_16x8x16_BF16 NV_MMA_SYNC_I32_16x8x32_I8",
    }
}

/// A family names its oldest chip, and only that lists it.
pub const NVIDIA_CHIPS: &[Chip] = &[
    chip("sm_80", "ampere", 163, &[("a30", 56), ("a100", 108)]),
    chip(
        "sm_86",
        "",
        99,
        &[
            ("a10", 72),
            ("a40", 84),
            ("rtx3060", 28),
            ("rtx3070", 46),
            ("rtx3070ti", 48),
            ("rtx3080", 68),
            ("rtx3080ti", 80),
            ("rtx3090", 82),
            ("rtx3090ti", 84),
        ],
    ),
    chip("sm_87", "", 163, &[]),
    chip(
        "sm_89",
        "ada",
        99,
        &[("l4", 58), ("l40", 142), ("l40s", 142), ("rtx4060", 24), ("rtx4070", 46), ("rtx4080", 76), ("rtx4090", 128)],
    ),
    chip("sm_90", "hopper", 227, &[("h100", 132), ("h200", 132), ("gh200", 132)]),
    chip("sm_100", "blackwell", 227, &[("b200", 148)]),
    chip("sm_103", "", 227, &[]),
    chip("sm_120", "", 99, &[("rtx5070", 48), ("rtx5080", 84), ("rtx5090", 170)]),
    chip("sm_121", "", 99, &[("gb10", 48)]),
];

fn capability_of(arch: &str) -> Option<u32> {
    arch.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
}

/// The chip for an architecture that the table lacks, such as `sm_90a` or `sm_110`: one whose code is sure to run on it.
pub(super) fn stand_in(arch: &str) -> Option<&'static Chip> {
    let wanted = capability_of(arch);
    NVIDIA_CHIPS.iter().rfind(|chip| {
        let own = capability_of(chip.arch);
        own == wanted || (own < wanted && chip.workgroup_memory_bytes <= CUDA_PORTABLE_WORKGROUP_BYTES)
    })
}

/// Why there is no chip of this name, if that is its age.
pub(super) fn too_old(name: &str) -> Option<Error> {
    let is_old = OLDER_NAMES.contains(&name) || capability_of(name).is_some_and(|it| it < OLDEST);
    is_old.then(|| {
        Error::new(format!("the GPU '{name}' is too old: Tilery's CUDA kernels need sm_{OLDEST} (Ampere) or later"))
            .help("--target=vulkan runs on older NVIDIA GPUs")
    })
}

impl Gpu {
    /// Whether it looks like the name of any NVIDIA GPU, even one that [`Gpu::parse`] refuses.
    pub fn is_nvidia_name(name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        let base = name.split(':').next().unwrap_or_default();
        begins_with_any(base, &PREFIXES) || too_old(base).is_some() || NVIDIA_CHIPS.iter().any(|it| it.is_named(base))
    }

    pub(super) fn cuda(info: Attr) -> Self {
        Self { format: CUDA_FORMAT.into(), configuration: Attrs::default().with(TARGET_INFO, info) }
    }

    pub fn is_cuda(&self) -> bool {
        self.format == CUDA_FORMAT
    }

    /// Such as 86 for `sm_86`.
    pub fn compute_capability(&self) -> Option<u32> {
        capability_of(self.arch())
    }
}
