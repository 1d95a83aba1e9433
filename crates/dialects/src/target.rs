//! The processor that code is compiled for, and its form as an attribute.

use crate::hal::executable::{TARGET, VARIANT};
use crate::iree_gpu::{CUDA_FORMAT, Gpu, VULKAN, VULKAN_FORMAT};
use tilery_ir::{Attr, Attrs, Error, Ir, Op, Result};

/// The module attribute that holds the target. Absent means the host.
pub const TARGET_ATTR: &str = "tilery.target";

/// What each x86-64 level adds to the one before, from v2 on.
const X86_LEVELS: [&[&str]; 3] = [
    &["popcnt", "sse3", "sse4.1", "sse4.2", "ssse3"],
    &["avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"],
    &["avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// The virtual machine.
    Vmvx,
    X86_64,
    AArch64,
    RiscV64,
    AmdGpu,
    /// Any device with a Vulkan driver.
    Spirv,
    /// NVIDIA's GPUs.
    Nvptx,
}

impl Architecture {
    /// The CPUs.
    pub const ALL: &[Self] = &[Self::X86_64, Self::AArch64, Self::RiscV64];

    /// As in a target triple.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vmvx => crate::vmvx::NAME,
            Self::X86_64 => "x86_64",
            Self::AArch64 => "aarch64",
            Self::RiscV64 => "riscv64",
            Self::AmdGpu => "amdgcn",
            Self::Spirv => "spirv",
            Self::Nvptx => "nvptx64",
        }
    }

    /// The format name of an executable.
    pub fn format(self) -> &'static str {
        match self {
            Self::Vmvx => tilery_abi::vmvx::FORMAT,
            Self::X86_64 => "embedded-elf-x86_64",
            Self::AArch64 => "embedded-elf-arm_64",
            Self::RiscV64 => "embedded-elf-riscv_64",
            Self::AmdGpu => "rocm-hsaco-fb",
            Self::Spirv => VULKAN_FORMAT,
            Self::Nvptx => CUDA_FORMAT,
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::Vmvx => crate::vmvx::NAME,
            Self::X86_64 => "x86_64-unknown-none-elf",
            Self::AArch64 => "aarch64-unknown-none-elf",
            Self::RiscV64 => "riscv64-unknown-none-elf",
            Self::AmdGpu => "amdgcn-amd-amdhsa",
            Self::Spirv => "spirv-unknown-vulkan",
            Self::Nvptx => "nvptx64-nvidia-cuda",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub architecture: Architecture,
    /// LLVM's names without a `+`, sorted.
    pub features: Vec<String>,
    /// On a GPU, what one thread loads at once.
    pub vector_bytes: usize,
    pub vector_registers: usize,
    pub gpu: Option<Gpu>,
}

impl Target {
    /// What [`Target::named`] knows.
    pub const NAMES: &[&str] = &["host", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "aarch64", "riscv64"];

    /// Derives the vector registers from the features.
    pub fn new(architecture: Architecture, features: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut features: Vec<String> = features.into_iter().map(|feature| feature.to_string()).collect();
        features.sort();
        features.dedup();
        let has = |name: &str| features.iter().any(|feature| feature == name);
        let (vector_bytes, vector_registers) = match architecture {
            Architecture::Vmvx => (4, 32),
            Architecture::AArch64 | Architecture::AmdGpu | Architecture::Spirv | Architecture::Nvptx => (16, 32),
            Architecture::RiscV64 if has("v") && (has("zvl512b") || has("zvl1024b")) => (64, 32),
            Architecture::RiscV64 if has("v") => (if has("zvl256b") { 32 } else { 16 }, 32),
            // Pairs of scalar registers.
            Architecture::RiscV64 => (8, 16),
            Architecture::X86_64 if has("avx512f") => (64, 32),
            Architecture::X86_64 if has("avx") || has("avx2") => (32, 16),
            Architecture::X86_64 => (16, 16),
        };
        Self { architecture, features, vector_bytes, vector_registers, gpu: None }
    }

    pub fn host() -> Self {
        let architecture = Architecture::ALL.iter().find(|known| known.name() == tilery_abi::cpu::HOST_ARCHITECTURE);
        Self::new(architecture.copied().unwrap_or(Architecture::X86_64), tilery_abi::cpu::host_features())
    }

    /// One of [`Target::NAMES`], and after it any number of `+FEATURE` and `+noFEATURE`. Or a GPU.
    pub fn named(name: &str) -> Result<Self> {
        if name == VULKAN || Gpu::is_amd_name(name) || Gpu::is_nvidia_name(name) {
            return Gpu::parse(name).map(Self::from);
        }
        if let Some((base, changes)) = name.split_once('+') {
            let target = changes.split('+').try_fold(Self::named(base)?, Self::changed)?;
            target.check_features(changes.split('+').filter_map(|change| change.strip_prefix("no")))?;
            return Ok(target);
        }
        let x86 = |levels: usize| Self::new(Architecture::X86_64, X86_LEVELS[..levels].concat());
        Ok(match name {
            crate::vmvx::NAME => Self::vmvx(true),
            "host" => Self::host(),
            "x86-64" => x86(0),
            "x86-64-v2" => x86(1),
            "x86-64-v3" => x86(2),
            "x86-64-v4" => x86(3),
            "aarch64" => Self::new(Architecture::AArch64, ["neon"]),
            "riscv64" => Self::new(Architecture::RiscV64, ["v"]),
            _ => {
                let known = Self::NAMES.join(", ");
                return Err(Error::new(format!("unknown CPU '{name}'"))
                    .help(format!("choose one of: {known}, vmvx, vulkan, or a GPU such as gfx942 or sm_80")));
            }
        })
    }

    /// Only features that a runtime can detect are taken, so that a slip of the pen is no illegal instruction.
    fn changed(mut self, change: &str) -> Result<Self> {
        let (known, removed) = (tilery_abi::cpu::features_of(self.architecture.name()), change.strip_prefix("no"));
        let feature = removed.unwrap_or(change);
        if !known.contains(&feature) {
            let error = Error::new(format!("'{feature}' is not a feature of {}", self.architecture.name()));
            return Err(if known.is_empty() {
                error
            } else {
                error.help(format!("choose from: {}", known.join(", ")))
            });
        }
        self.features.retain(|other| other != feature);
        self.features.extend(removed.is_none().then(|| feature.to_string()));
        Ok(Self::new(self.architecture, self.features))
    }

    /// The shortest spelling with one of [`Target::NAMES`] other than `host`, such as `aarch64+dotprod`.
    pub fn name(&self) -> String {
        if let Some(gpu) = &self.gpu {
            return gpu.name();
        }
        let spelled = |name: &&str| {
            let base = Self::named(name).ok().filter(|base| base.architecture == self.architecture)?;
            let added = self.features.iter().filter(|one| !base.has(one)).map(|one| format!("+{one}"));
            let removed = base.features.iter().filter(|one| !self.has(one)).map(|one| format!("+no{one}"));
            Some(std::iter::once(name.to_string()).chain(added).chain(removed).collect::<Vec<_>>())
        };
        Self::NAMES[1..]
            .iter()
            .chain([&crate::vmvx::NAME])
            .filter_map(spelled)
            .min_by_key(Vec::len)
            .unwrap_or_default()
            .concat()
    }

    /// Whether code for `other` runs on this CPU.
    pub fn includes(&self, other: &Self) -> bool {
        self.architecture == other.architecture
            && self.gpu.iter().zip(&other.gpu).all(|(own, other)| own.includes(other))
            && other.features.iter().all(|feature| self.has(feature))
    }

    /// Whether objects that are listed under this executable target run here.
    pub fn runs_objects_of(&self, listed: &Attr) -> bool {
        match Self::from_attr(listed) {
            Some(given) => self.includes(&given),
            None => self.gpu.as_ref().zip(listed.as_instance(&TARGET)).is_some_and(|(gpu, brief)| gpu.fits(brief)),
        }
    }

    pub fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    pub fn is_vulkan(&self) -> bool {
        self.architecture == Architecture::Spirv
    }

    pub fn is_cuda(&self) -> bool {
        self.architecture == Architecture::Nvptx
    }

    /// What a device is told that an executable for it is.
    pub fn binary_format(&self) -> String {
        self.gpu.as_ref().map_or_else(|| self.architecture.format().into(), Gpu::binary_format)
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|known| known == feature)
    }

    /// The rows and columns of the largest tile of accumulators that leaves registers for one row of the
    /// right-hand side, one broadcast element and one product: 6x16 floats with AVX2 or NEON, 6x64 with AVX-512.
    pub fn register_tile(&self, element_bytes: usize) -> (i64, i64) {
        let vectors = (self.vector_registers / 8).max(1);
        let rows = (self.vector_registers.saturating_sub(vectors + 2) / vectors).max(1);
        (rows as i64, (vectors * self.vector_bytes / element_bytes).max(1) as i64)
    }

    /// The instruction that multiplies pairs of i16 and adds each pair's products into an i32 lane.
    pub fn pair_product(&self) -> Option<&'static str> {
        match (self.architecture, self.vector_bytes) {
            (Architecture::X86_64, 64) if self.has("avx512bw") => Some("llvm.x86.avx512.pmaddw.d.512"),
            (Architecture::X86_64, 32) if self.has("avx2") => Some("llvm.x86.avx2.pmadd.wd"),
            (Architecture::X86_64, 16) => Some("llvm.x86.sse2.pmadd.wd"),
            _ => None,
        }
    }

    /// The instruction that multiplies unsigned by signed bytes and adds each pair's products, saturating, in 16 bits.
    pub fn byte_product(&self) -> Option<&'static str> {
        match (self.architecture, self.vector_bytes) {
            (Architecture::X86_64, 64) if self.has("avx512bw") => Some("llvm.x86.avx512.pmaddubs.w.512"),
            (Architecture::X86_64, 32) if self.has("avx2") => Some("llvm.x86.avx2.pmadd.ub.sw"),
            (Architecture::X86_64, 16) if self.has("ssse3") => Some("llvm.x86.ssse3.pmadd.ub.sw.128"),
            _ => None,
        }
    }

    /// The instruction that adds to each i32 lane, exactly, the products of four unsigned and four signed bytes.
    pub fn byte_dot_product(&self) -> Option<&'static str> {
        match (self.architecture, self.vector_bytes) {
            (Architecture::X86_64, 64) if self.has("avx512vnni") => Some("llvm.x86.avx512.vpdpbusd.512"),
            (Architecture::X86_64, 32) if self.has("avxvnni") => Some("llvm.x86.avx512.vpdpbusd.256"),
            _ => None,
        }
    }

    /// Whether one instruction adds up many products of signed bytes, exactly.
    pub fn multiplies_signed_bytes(&self) -> bool {
        self.has_arm_dot_product() || self.is_gpu()
    }

    /// Whether `sdot` and `udot` add to each i32 lane the products of four bytes, all signed or all unsigned.
    pub fn has_arm_dot_product(&self) -> bool {
        self.architecture == Architecture::AArch64 && self.has("dotprod") && self.vector_bytes == 16
    }

    pub fn has_fma(&self) -> bool {
        matches!(self.architecture, Architecture::AArch64 | Architecture::RiscV64) || self.is_gpu() || self.has("fma")
    }

    /// Such as `+avx2,+fma`.
    pub fn feature_string(&self) -> String {
        self.features.iter().map(|feature| format!("+{feature}")).collect::<Vec<_>>().join(",")
    }

    pub fn to_attr(&self) -> Attr {
        if let Some(gpu) = &self.gpu {
            return gpu.to_attr();
        }
        if self.is_vmvx() {
            return crate::vmvx::to_attr(self);
        }
        let configuration = Attrs::default()
            .with("cpu_features", self.feature_string())
            .with("target_triple", self.architecture.triple())
            .with("native_vector_size", self.vector_bytes as i64)
            .with("vector_registers", self.vector_registers as i64);
        let params = Attrs::default().with("backend", "llvm-cpu").with("format", self.architecture.format());
        TARGET.attr(params.with("configuration", configuration))
    }

    /// `None` unless the attribute is an executable target that we know.
    pub fn from_attr(attr: &Attr) -> Option<Self> {
        let instance = attr.as_instance(&TARGET)?;
        if let Some(gpu) = Gpu::from_attr(instance) {
            return Some(gpu.into());
        }
        if let Some(vmvx) = crate::vmvx::from_attr(instance) {
            return Some(vmvx);
        }
        let format = instance.get("format")?.as_str()?;
        let architecture = Architecture::ALL.iter().copied().find(|a| a.format() == format)?;
        let setting = |name: &str| instance.get("configuration")?.as_dict()?.get(name);
        let features = setting("cpu_features").and_then(Attr::as_str).unwrap_or_default();
        let derived = Self::new(architecture, features.split(',').filter_map(|feature| feature.strip_prefix('+')));
        let size = |name: &str| {
            let value = usize::try_from(setting(name)?.as_int()?).ok()?;
            (value.is_power_of_two() && (8..=256).contains(&value)).then_some(value)
        };
        Some(Self {
            vector_bytes: size("native_vector_size").unwrap_or(derived.vector_bytes),
            vector_registers: size("vector_registers").unwrap_or(derived.vector_registers),
            ..derived
        })
    }

    /// The target of the nearest variant or module at or around `op`, or else the host.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let stated = |op: Op| ir.attr(op, if ir.is(op, &VARIANT) { "target" } else { TARGET_ATTR });
        std::iter::once(op)
            .chain(ir.ancestors(op))
            .filter_map(stated)
            .find_map(Self::from_attr)
            .unwrap_or_else(Self::host)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_target_survives_its_attribute() {
        for name in Target::NAMES.iter().chain([&VULKAN]) {
            let target = Target::named(name).unwrap();
            let parsed = tilery_ir::parse::parse_attribute(crate::registry(), &target.to_attr().to_string()).unwrap();
            assert_eq!(Target::from_attr(&parsed), Some(target));
        }
    }

    #[test]
    fn names_add_and_remove_features() {
        for name in ["aarch64+dotprod", "riscv64+nov", "x86-64-v4+avx512vnni", "x86-64-v3+nofma", "x86-64"] {
            assert_eq!(Target::named(name).unwrap().name(), name);
        }
        assert_eq!(Target::named(&Target::host().name()).ok(), Some(Target::host()));
        assert!(Target::named("aarch64+avx2").is_err() && Target::named("aarch64+").is_err());
    }

    #[test]
    fn registers_follow_the_features() {
        let registers = |name| Target::named(name).map(|cpu| (cpu.vector_bytes, cpu.vector_registers)).ok();
        assert_eq!(registers("x86-64-v2"), Some((16, 16)));
        assert_eq!(registers("x86-64-v3"), Some((32, 16)));
        assert_eq!(registers("x86-64-v4"), Some((64, 32)));
        assert_eq!(registers("pentium"), None);
    }
}
