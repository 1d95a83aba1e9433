//! The targets that IREE's flags for devices and back ends stand for.

use super::target::{Request, VULKAN, is_gpu_name};
use crate::cli::iree::compiler::VMVX_MICROKERNELS;
use crate::cli::{Failure, Result, report};
use tilery_compiler::{Container, Gpu};

/// Every newer GPU runs its code too.
const OLDEST_CUDA_CHIP: &str = "sm_80";

#[derive(Default)]
pub struct Backends {
    has_cpu: bool,
    has_vmvx: bool,
    has_local_device: bool,
    has_gpu: bool,
    has_amdgpu_device: bool,
    has_vulkan: bool,
    has_cuda: bool,
    /// IREE's way to name the NVIDIA GPU.
    pub cuda_target: Option<String>,
    pub microkernels: Option<bool>,
}

impl Backends {
    /// Whether it is one that Tilery has.
    pub fn add(&mut self, name: &str) -> bool {
        match name.strip_suffix("[0]").unwrap_or(name) {
            "llvm-cpu" | "cpu" => self.has_cpu = true,
            "vmvx" => self.has_vmvx = true,
            "local" => self.has_local_device = true,
            "hip" | "rocm" => self.has_gpu = true,
            "amdgpu" => (self.has_gpu, self.has_amdgpu_device) = (true, true),
            "vulkan" | "vulkan-spirv" => self.has_vulkan = true,
            "cuda" => self.has_cuda = true,
            _ => return false,
        }
        true
    }

    /// Each device and back end that is asked for joins the targets that are named.
    pub fn apply(self, request: &mut Request) -> Result<()> {
        self.choose_amd(request)?;
        self.choose_cuda(request)?;
        if self.has_vulkan && !listed(request).contains(&VULKAN) {
            join(request, VULKAN);
        }
        self.choose_cpu_beside_gpus(request);
        self.choose_vmvx(request);
        Ok(())
    }

    /// Alone, the CPU needs no name.
    fn choose_cpu_beside_gpus(&self, request: &mut Request) {
        let is_wanted = self.has_cpu || (self.has_local_device && !self.has_vmvx);
        if is_wanted && request.name.is_some() && listed(request).into_iter().all(is_gpu_name) {
            let name = if request.describes_cpu() { "generic" } else { "host" };
            join(request, name);
        }
    }

    /// The NVIDIA GPU joins the targets that are named, unless only other devices are asked for.
    fn choose_cuda(&self, request: &mut Request) -> Result<()> {
        let has_others = self.has_cpu || self.has_vmvx || self.has_local_device || self.has_gpu || self.has_vulkan;
        let mut names: Vec<&str> = request.name.iter().flat_map(|list| list.split(',')).map(str::trim).collect();
        match self.cuda_target.as_deref() {
            Some(_) if has_others && !self.has_cuda => {
                report::warning("--iree-cuda-target has no effect: the device cuda is not asked for");
            }
            Some(name) if !Gpu::is_nvidia_name(name) => {
                let failure = Failure::usage(format!("'{name}' is not an NVIDIA GPU"));
                return Err(failure.help("write a name such as sm_80 or h100"));
            }
            Some(name) => names.push(name),
            None if self.has_cuda && !names.iter().any(|name| Gpu::is_nvidia_name(name)) => {
                names.push(OLDEST_CUDA_CHIP)
            }
            None => {}
        }
        request.name = (!names.is_empty()).then(|| names.join(","));
        Ok(())
    }

    /// As in IREE, the name of a chip counts for nothing if only other devices are asked for.
    fn choose_amd(&self, request: &mut Request) -> Result<()> {
        let has_others = self.has_cpu || self.has_vmvx || self.has_local_device || self.has_vulkan || self.has_cuda;
        if let Some(name) = request.gpu.name.clone().filter(|_| self.has_gpu || !has_others) {
            let competes = |other: &&str| *other != name && (Gpu::is_amd_name(other) || !self.has_gpu);
            if let Some(other) = listed(request).into_iter().find(competes) {
                return Err(Failure::usage(format!("two targets are given: '{other}' and '{name}'")));
            } else if !Gpu::is_amd_name(&name) {
                Gpu::parse(&name).map_err(Failure::Usage)?;
            }
            if !listed(request).contains(&&*name) {
                join(request, &name);
            }
        }
        let Request { name: names, gpu, .. } = request;
        let listed: Vec<&str> = names.iter().flat_map(|list| list.split(',')).map(str::trim).collect();
        let names_gpu = listed.iter().any(|name| Gpu::is_amd_name(name));
        if self.has_gpu && !names_gpu {
            let failure = Failure::usage("a GPU is asked for, but not which");
            return Err(failure.help("name it, as in --target=gfx942 or --iree-rocm-target=mi300x"));
        } else if names_gpu {
            let with_features =
                |name: &&str| format!("{name}{}", if Gpu::is_amd_name(name) { &*gpu.suffixes } else { "" });
            *names = Some(listed.iter().map(with_features).collect::<Vec<_>>().join(","));
        }
        gpu.options.container = gpu.options.container.or(self.has_amdgpu_device.then_some(Container::Amdgpu));
        Ok(())
    }

    /// VMVX joins any CPU that is asked for, as its last variant.
    fn choose_vmvx(&self, request: &mut Request) {
        let mut names = listed(request);
        let has_native = names.iter().any(|name| !name.starts_with("vmvx") && !is_gpu_name(name));
        if self.has_vmvx && !self.has_cpu && has_native {
            report::warning("the back end is vmvx, but a CPU is named too, so the module holds machine code as well");
        } else if self.has_cpu && !has_native && !names.is_empty() {
            report::warning("the back end llvm-cpu has no effect: the target is VMVX");
        }
        if self.has_vmvx && !names.iter().any(|name| name.starts_with("vmvx")) {
            names.extend((self.has_cpu && names.is_empty()).then_some("host"));
            names.push("vmvx");
        }
        match (self.microkernels, names.iter_mut().find(|name| name.starts_with("vmvx"))) {
            (Some(are_on), Some(name)) => *name = if are_on { "vmvx" } else { "vmvx+nomicrokernels" },
            (Some(_), None) => report::warning(&format!("--{VMVX_MICROKERNELS} has no effect: the target is not VMVX")),
            (None, _) => {}
        }
        request.name = (!names.is_empty()).then(|| names.join(","));
    }
}

fn listed(request: &Request) -> Vec<&str> {
    request.name.iter().flat_map(|list| list.split(',')).map(str::trim).collect()
}

fn join(request: &mut Request, name: &str) {
    request.name = Some(request.name.take().map_or(name.into(), |names| format!("{names},{name}")));
}
