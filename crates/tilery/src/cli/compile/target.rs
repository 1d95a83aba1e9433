//! Works out the target from `--target` and from IREE's flags for it.

use super::{Arguments, gpu, unavailable};
use crate::cli::{Failure, Result};
use tilery_compiler::{Architecture, Gpu, Target};

pub const VULKAN: &str = "vulkan";

/// LLVM's names of processors, by the highest of our targets that they can run. A `*` ends a prefix.
const PROCESSORS: &[(&str, &str)] = &[
    ("x86-64-v2", "nehalem westmere sandybridge ivybridge silvermont goldmont tremont"),
    ("x86-64-v3", "haswell broadwell skylake alderlake raptorlake meteorlake arrowlake znver1 znver2 znver3"),
    ("x86-64-v4", "skylake-avx512 cascadelake cooperlake icelake-* tigerlake rocketlake znver4 znver5"),
    ("x86-64-v4", "sapphirerapids emeraldrapids graniterapids"),
    ("aarch64", "arm64 cortex-a53 cortex-a57 cortex-a72 cortex-a73"),
    ("aarch64+dotprod", "cortex-a5* cortex-a7* cortex-x* neoverse-* apple-m*"),
    ("aarch64", "apple-*"),
    ("riscv64", "sifive-x280 sifive-p670 spacemit-x60"),
    ("riscv64+nov", "generic-rv64 sifive-u54 sifive-u74"),
];

pub struct Request {
    /// One target, or several with commas between them.
    pub name: Option<String>,
    pub triple: Option<String>,
    /// `host`, or a list such as `+avx2,-fma`.
    pub features: Option<String>,
    pub gpu: gpu::Request,
}

impl Request {
    pub fn new(arguments: &Arguments) -> Self {
        let name = (!arguments.target.is_empty()).then(|| arguments.target.join(","));
        Self { name, triple: None, features: None, gpu: gpu::Request::new(&arguments.gpu) }
    }

    /// Empty if nothing was asked for.
    pub fn resolve(&self) -> Result<Vec<Target>> {
        self.gpu.apply(self.resolve_names()?)
    }

    fn resolve_names(&self) -> Result<Vec<Target>> {
        let Some(list) = self.name.as_deref().filter(|list| list.contains(',')) else {
            return self.resolve_one(self.name.as_deref()).map(Vec::from_iter);
        };
        let names = list.split(',').map(str::trim);
        if self.describes_cpu() && names.clone().filter(|name| !is_gpu_name(name)).count() != 1 {
            let failure = Failure::usage("IREE's flags for a triple and features cannot go with several targets");
            return Err(failure.help("give each target its own features, as in --target=aarch64+dotprod,aarch64"));
        }
        let resolve = |name: &str| if is_gpu_name(name) { named(name).map(Some) } else { self.resolve_one(Some(name)) };
        names.filter_map(|name| resolve(name).transpose()).collect()
    }

    pub fn describes_cpu(&self) -> bool {
        self.triple.is_some() || self.features.is_some()
    }

    fn resolve_one(&self, name: Option<&str>) -> Result<Option<Target>> {
        let architecture = self.triple.as_deref().map(architecture_of).transpose()?;
        let host = Target::host();
        let base = match (name, self.features.as_deref()) {
            (None, None) if architecture.is_none() => return Ok(None),
            (_, Some("host")) => host,
            (None | Some("generic"), _) => baseline(architecture.unwrap_or(host.architecture))?,
            (Some(name), _) => named(name)?,
        };
        if base.is_gpu() {
            let refusal =
                || Failure::usage(format!("a CPU's triple or features cannot go with the GPU {}", base.name()));
            return if self.describes_cpu() { Err(refusal()) } else { Ok(Some(base)) };
        }
        if let Some(asked) = architecture.filter(|&asked| asked != base.architecture) {
            let (asked, found) = (asked.name(), base.architecture.name());
            return Err(Failure::usage(format!(
                "the target triple is for {asked}, but the CPU's architecture is {found}"
            )));
        }
        with_features(base, self.features.as_deref().filter(|&list| list != "host").unwrap_or_default()).map(Some)
    }
}

fn is_among(patterns: &str, name: &str) -> bool {
    let matches = |pattern: &str| pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix));
    patterns.split(' ').any(matches)
}

pub fn is_gpu_name(name: &str) -> bool {
    name == VULKAN || Gpu::is_amd_name(name) || Gpu::is_nvidia_name(name)
}

pub fn named(name: &str) -> Result<Target> {
    let (base, changes) = name.split_at(name.find('+').unwrap_or(name.len()));
    let level = PROCESSORS.iter().find(|(_, processors)| is_among(processors, base)).map_or(base, |(level, _)| *level);
    Target::named(&format!("{level}{changes}")).map_err(Failure::Usage)
}

fn baseline(architecture: Architecture) -> Result<Target> {
    named(match architecture {
        Architecture::Vmvx => "vmvx",
        Architecture::X86_64 => "x86-64",
        Architecture::AArch64 => "aarch64",
        Architecture::RiscV64 => "riscv64+nov",
        Architecture::AmdGpu => "gfx942",
        Architecture::Spirv => "vulkan",
        Architecture::Nvptx => "sm_80",
    })
}

fn architecture_of(triple: &str) -> Result<Architecture> {
    match triple.split('-').next() {
        Some("x86_64" | "amd64") => Ok(Architecture::X86_64),
        Some("aarch64" | "arm64") => Ok(Architecture::AArch64),
        Some("riscv64") => Ok(Architecture::RiscV64),
        _ => {
            Err(unavailable(&format!("the target triple '{triple}'")).help("x86_64, aarch64 and riscv64 are available"))
        }
    }
}

fn with_features(base: Target, list: &str) -> Result<Target> {
    let mut features = base.features;
    for entry in list.split_terminator(',').map(str::trim) {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
        match entry.split_at_checked(1).filter(|(_, name)| is_name(name)) {
            Some(("+", name)) => features.push(name.into()),
            Some(("-", name)) => features.retain(|feature| feature != name),
            _ => {
                let failure = Failure::usage(format!("'{entry}' is not a CPU feature"));
                return Err(failure.help("write a list such as +avx2,+fma, or host"));
            }
        }
    }
    let target = Target::new(base.architecture, features);
    target
        .check_features(list.split(',').filter_map(|entry| entry.trim().strip_prefix('-')))
        .map_err(Failure::Usage)?;
    Ok(target)
}
