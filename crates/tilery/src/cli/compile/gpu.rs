//! The flags that shape the code for a GPU, in our spellings and IREE's.

use super::iree_flags::is_on;
use crate::cli::iree::compiler::AmdFlag;
use crate::cli::{Failure, Result, report};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tilery_compiler::{Container, Gpu, GpuOptions, Target};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "For an AMD GPU")]
pub struct Arguments {
    /// What holds the kernels: the container of IREE's hip or amdgpu driver, or none [default: hip]
    #[arg(long, value_name = "KIND", value_parser = container_parser())]
    gpu_container: Option<Container>,
    /// Store SPIR-V, which the HIP library compiles when it loads the module
    #[arg(long)]
    gpu_spirv: bool,
    /// Use so few registers that each execution unit holds at least this many waves
    #[arg(long, value_name = "N")]
    waves_per_eu: Option<i64>,
    /// Use these microkernels: all, none, or some of argmax and multi_mma [default: none]
    #[arg(long, value_name = "LIST")]
    gpu_ukernels: Option<String>,
    /// Use the built-in tensor microkernels for the products that they fit
    #[arg(long)]
    gpu_tensor_ukernels: bool,
    /// Give products of dynamic shapes versions for ranges of sizes
    #[arg(long)]
    gpu_specialize: bool,
    /// Apply the chip's built-in tuning spec
    #[arg(long)]
    gpu_default_tuning: bool,
    /// Link this LLVM bitcode into the kernels
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    link_bitcode: Vec<String>,
    /// The folder of ROCm's device libraries
    #[arg(long, value_name = "FOLDER")]
    bitcode_dir: Option<String>,
}

fn container_parser() -> impl TypedValueParser<Value = Container> {
    PossibleValuesParser::new(Container::ALL.map(Container::name))
        .map(|name| Container::named(&name).expect("it is listed"))
}

#[derive(Default)]
pub struct Request {
    pub options: GpuOptions,
    /// IREE's way to name the GPU.
    pub name: Option<String>,
    /// IREE's features as they follow a name, such as `:xnack-`.
    pub suffixes: String,
    has_own_flags: bool,
    iree_flags: Vec<String>,
}

impl Request {
    pub fn new(arguments: &Arguments) -> Self {
        let options = GpuOptions {
            container: arguments.gpu_container,
            spirv: arguments.gpu_spirv,
            waves_per_eu: arguments.waves_per_eu,
            link_bitcode: arguments.link_bitcode.clone(),
            bitcode_dir: arguments.bitcode_dir.clone(),
            ukernels: arguments.gpu_ukernels.clone(),
            tensor_ukernels: arguments.gpu_tensor_ukernels,
            specialize: arguments.gpu_specialize,
            default_tuning: arguments.gpu_default_tuning,
        };
        Self { has_own_flags: options != GpuOptions::default(), options, ..Self::default() }
    }

    pub fn take(&mut self, flag: AmdFlag, name: &str, value: &str, takes_value: bool) -> Result<()> {
        let needs = |what: &str| Failure::usage(format!("--{name} takes {what}"));
        let switch = || is_on(name, value);
        let options = &mut self.options;
        match flag {
            AmdFlag::Features => {
                let suffix = |feature: &str| match feature.trim().split_at_checked(1) {
                    Some((sign @ ("+" | "-"), mode)) => Ok(format!(":{mode}{sign}")),
                    _ => Err(needs("a list such as +sramecc,-xnack")),
                };
                self.suffixes = value.split_terminator(',').map(suffix).collect::<Result<_>>()?;
            }
            _ if takes_value && value.is_empty() => return Err(needs("a value")),
            AmdFlag::Target => self.name = Some(value.into()),
            AmdFlag::Container if value == "auto" => {}
            AmdFlag::Container => {
                options.container = Some(Container::named(value).ok_or_else(|| needs("auto, hip, amdgpu or hsaco"))?);
            }
            AmdFlag::Spirv => options.spirv = switch()?,
            AmdFlag::WavesPerEu => {
                options.waves_per_eu = Some(value.parse().map_err(|_| needs("a number"))?).filter(|&waves| waves != 0);
            }
            AmdFlag::Ukernels => options.ukernels = Some(value.into()),
            AmdFlag::TensorUkernels => options.tensor_ukernels = switch()?,
            AmdFlag::Specialize => options.specialize = switch()?,
            AmdFlag::DefaultTuning => options.default_tuning = switch()?,
            AmdFlag::LinkBitcode => options.link_bitcode.extend(value.split(',').map(String::from)),
            AmdFlag::BitcodeDir => options.bitcode_dir = Some(value.into()),
        }
        self.iree_flags.push(name.into());
        Ok(())
    }

    /// Gives the options to the AMD GPUs among the targets. Without one, any other GPU refuses them.
    pub fn apply(&self, targets: Vec<Target>) -> Result<Vec<Target>> {
        if !targets.iter().any(Target::is_gpu) {
            if self.has_own_flags {
                let failure = Failure::usage("the flags for a GPU need one as the target");
                return Err(failure.help("add one, such as --target=gfx942"));
            }
            for name in &self.iree_flags {
                report::warning(&format!("--{name} has no effect: no GPU is chosen as the target"));
            }
        }
        let has_amd = targets.iter().flat_map(|target| &target.gpu).any(Gpu::is_amd);
        let with_options = |target: Target| match target.gpu.clone().filter(|gpu| gpu.is_amd() || !has_amd) {
            Some(gpu) => gpu.with_options(&self.options).map(Target::from).map_err(Failure::Usage),
            None => Ok(target),
        };
        targets.into_iter().map(with_options).collect()
    }
}
