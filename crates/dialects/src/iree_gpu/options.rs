//! What a user can choose about the code for an AMD GPU. Each choice is an entry of the target's configuration, so it
//! is printed with the program and read where it matters.

use super::Gpu;
use std::path::Path;
use tilery_ir::{Attr, Error, Result};

const HSACO_FORMAT: &str = "rocm-hsaco-fb";
const SPIRV_FORMAT: &str = "rocm-spirv-fb";

const ABI: &str = "abi";
const UKERNELS: &str = "ukernels";
const WAVES_PER_EU: &str = "waves_per_eu";
// IREE has only flags for the rest.
const CONTAINER: &str = "container_type";
const LINK_BITCODE: &str = "link_bitcode";
const BITCODE_DIR: &str = "bitcode_dir";
const SPECIALIZE: &str = "specialize_dispatches";
const TENSOR_UKERNELS: &str = "tensor_ukernels";
const DEFAULT_TUNING: &str = "default_tuning_specs";

const UKERNEL_NAMES: [&str; 2] = ["argmax", "multi_mma"];

/// What the code object of an executable is wrapped in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Hip,
    Amdgpu,
    /// Nothing.
    Hsaco,
}

impl Container {
    pub const ALL: [Self; 3] = [Self::Hip, Self::Amdgpu, Self::Hsaco];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hip => "hip",
            Self::Amdgpu => "amdgpu",
            Self::Hsaco => "hsaco",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|container| container.name() == name)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuOptions {
    /// `None` for HIP's.
    pub container: Option<Container>,
    /// Leave the machine code to the driver.
    pub spirv: bool,
    pub waves_per_eu: Option<i64>,
    pub link_bitcode: Vec<String>,
    pub bitcode_dir: Option<String>,
    /// `none`, `default`, `all`, or names with commas between them.
    pub ukernels: Option<String>,
    pub tensor_ukernels: bool,
    pub specialize: bool,
    pub default_tuning: bool,
}

impl GpuOptions {
    fn check(&self, gpu: &Gpu) -> Result<()> {
        if !gpu.is_amd() && *self != Self::default() {
            let error = Error::new(format!("the flags for an AMD GPU cannot go with the target {}", gpu.name()));
            return Err(error.help("leave them out, or name the chip, as in --target=gfx942"));
        }
        let (most, arch) = (gpu.most_waves_per_eu(), gpu.arch());
        if let Some(waves) = self.waves_per_eu.filter(|waves| !(1..=most).contains(waves)) {
            return Err(Error::new(format!("an execution unit of {arch} holds 1 to {most} waves, not {waves}")));
        }
        if self.spirv && self.container.is_some_and(|container| container != Container::Hip) {
            return Err(Error::new("only HIP's container can hold SPIR-V").help("leave out one of the two flags"));
        }
        let list = self.ukernels.as_deref().filter(|list| !["none", "default", "all"].contains(list));
        match list.into_iter().flat_map(|list| list.split(',')).find(|name| !UKERNEL_NAMES.contains(name)) {
            Some(name) => Err(Error::new(format!("there is no GPU microkernel named '{name}'"))
                .help(format!("write none, all, or some of: {}", UKERNEL_NAMES.join(", ")))),
            None => Ok(()),
        }
    }
}

impl Gpu {
    /// `configuration` describes the chip.
    pub(super) fn plain(configuration: tilery_ir::Attrs) -> Self {
        Self { format: HSACO_FORMAT.into(), configuration: configuration.with(ABI, "hip").with(UKERNELS, "none") }
    }

    pub fn with_options(mut self, options: &GpuOptions) -> Result<Self> {
        options.check(&self)?;
        match options.container {
            _ if options.spirv => self.format = SPIRV_FORMAT.into(),
            Some(Container::Amdgpu) => {
                self.format = self.target_id();
                self.configuration.set(ABI, Container::Amdgpu.name());
            }
            Some(Container::Hsaco) => self.configuration.set(CONTAINER, Container::Hsaco.name()),
            Some(Container::Hip) | None => {}
        }
        let files = &options.link_bitcode;
        let entries = [
            (WAVES_PER_EU, options.waves_per_eu.map(Attr::from)),
            (LINK_BITCODE, (!files.is_empty()).then(|| Attr::array(files.iter().map(String::as_str)))),
            (BITCODE_DIR, options.bitcode_dir.as_deref().map(Attr::from)),
            (UKERNELS, options.ukernels.as_deref().filter(|&list| list != "default").map(Attr::from)),
            (TENSOR_UKERNELS, options.tensor_ukernels.then_some(Attr::Unit)),
            (SPECIALIZE, options.specialize.then_some(Attr::Unit)),
            (DEFAULT_TUNING, options.default_tuning.then_some(Attr::Unit)),
        ];
        for (key, value) in entries {
            value.into_iter().for_each(|value| self.configuration.set(key, value));
        }
        crate::rocm::name_builtins(&mut self);
        Ok(self)
    }

    /// The choices as the command line spells them, with no file's folders.
    pub fn option_flags(&self) -> Vec<String> {
        let last_part = |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let flags = [
            (self.container() != Container::Hip).then(|| format!("--gpu-container={}", self.container().name())),
            self.is_spirv().then(|| "--gpu-spirv".into()),
            self.waves_per_eu().map(|waves| format!("--waves-per-eu={waves}")),
            (self.ukernels() != "none").then(|| format!("--gpu-ukernels={}", self.ukernels())),
            self.has_tensor_ukernels().then(|| "--gpu-tensor-ukernels".into()),
            self.specializes().then(|| "--gpu-specialize".into()),
            self.applies_default_tuning_spec().then(|| "--gpu-default-tuning".into()),
            self.bitcode_dir().map(|folder| format!("--bitcode-dir={}", last_part(folder))),
        ];
        let linked = self.link_bitcode().into_iter().map(|file| format!("--link-bitcode={}", last_part(file)));
        flags.into_iter().flatten().chain(linked).collect()
    }

    pub fn container(&self) -> Container {
        let stated = |key| self.configuration.str(key).and_then(Container::named);
        stated(CONTAINER).or_else(|| stated(ABI)).unwrap_or(Container::Hip)
    }

    /// What a device is told that the executable is.
    pub fn binary_format(&self) -> String {
        if self.container() == Container::Amdgpu { self.target_id() } else { self.format.clone() }
    }

    pub fn is_spirv(&self) -> bool {
        self.format == SPIRV_FORMAT
    }

    /// The fewest waves that each execution unit should have room for.
    pub fn waves_per_eu(&self) -> Option<i64> {
        self.configuration.int(WAVES_PER_EU).filter(|&waves| waves > 0)
    }

    pub fn most_waves_per_eu(&self) -> i64 {
        self.chip().map_or(i64::MAX, |chip| chip.waves_per_eu)
    }

    /// The paths of a user's files.
    pub fn link_bitcode(&self) -> Vec<&str> {
        let files = self.configuration.get(LINK_BITCODE).and_then(Attr::as_array).unwrap_or_default();
        files.iter().filter_map(Attr::as_str).collect()
    }

    /// The folder of device libraries.
    pub fn bitcode_dir(&self) -> Option<&str> {
        self.configuration.str(BITCODE_DIR)
    }

    /// `none`, `all`, or names with commas between them.
    pub fn ukernels(&self) -> &str {
        self.configuration.str(UKERNELS).unwrap_or("none")
    }

    pub fn has_ukernel(&self, name: &str) -> bool {
        self.ukernels().split(',').any(|listed| listed == "all" || listed == name)
    }

    pub fn has_tensor_ukernels(&self) -> bool {
        self.configuration.get(TENSOR_UKERNELS).is_some()
    }

    /// Whether dispatches of dynamic shapes get versions for ranges of sizes.
    pub fn specializes(&self) -> bool {
        self.configuration.get(SPECIALIZE).is_some()
    }

    pub fn applies_default_tuning_spec(&self) -> bool {
        self.configuration.get(DEFAULT_TUNING).is_some()
    }
}
