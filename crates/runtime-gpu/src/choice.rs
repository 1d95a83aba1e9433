//! Picks the best device on this machine that a module has a variant for.

use crate::{device_of, has_cpu_kernels, list, open_for};
use std::fmt;
use tilery_abi::hal::gpu_device;
use tilery_abi::variants::{self, GPUS_KEY, VARIANTS_KEY, Variant};
use tilery_runtime::driver::{error, with_help};
use tilery_runtime::{Gpu, Module, Options, Result};

/// The best first, each with what it needs. The simulators are not among them.
const DRIVERS: [(&str, &str); 3] = [("cuda", "an NVIDIA GPU"), ("hip", "an AMD GPU"), ("vulkan", "a Vulkan device")];
const CODE_IS_OFF: &str = "is machine code, and that is turned off";

/// What [`choose`] took. It displays as one line, such as `the variant gfx942 on AMD Instinct MI300X (gfx942)`.
#[derive(Clone, Debug)]
pub struct Choice {
    gpu: Option<Gpu>,
    variant: Option<String>,
    passed_over: Vec<String>,
}

impl Choice {
    /// `None` for the CPU.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// The target whose kernels run, if the module lists its targets.
    pub fn variant(&self) -> Option<&str> {
        self.variant.as_deref()
    }

    /// For each variant that could have been better, a sentence that says why it was not taken.
    pub fn passed_over(&self) -> &[String] {
        &self.passed_over
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = self.variant().map_or("the module".into(), |name| format!("the variant {name}"));
        write!(f, "{what} on {}", self.gpu().map_or("the CPU".into(), Gpu::to_string))
    }
}

/// Sets [`Options::gpus`] to the best device that is present and fits the module, and those of [`Options::modules`].
///
/// CUDA comes first, then HIP, Vulkan on a GPU, machine code on the CPU, a Vulkan driver for CPUs, and VMVX. `hip-sim`
/// and `cuda-sim` are never taken. If nothing fits, the error says what each variant needs.
pub fn choose(module: &Module, options: &mut Options) -> Result<Choice> {
    let modules: Vec<&Module> = options.modules.iter().chain([module]).collect();
    let choice = Search { modules, native_code: options.native_code, passed_over: Vec::new() }.best()?;
    options.gpus = Vec::from_iter(choice.gpu.clone());
    Ok(choice)
}

/// Whether the module has variants for more than one kind of device.
pub fn has_choice(module: &Module) -> bool {
    let drivers = DRIVERS.iter().filter(|(driver, _)| !target_ids(module, driver).is_empty()).count();
    drivers + usize::from(module.attribute(VARIANTS_KEY).is_some()) > 1
}

fn target_ids<'m>(module: &'m Module, driver: &str) -> Vec<&'m str> {
    let listed = module.attribute(GPUS_KEY).into_iter().flat_map(|list| list.split(','));
    listed.filter(|id| gpu_device(id) == Some(driver)).collect()
}

pub(crate) fn is_for(module: &Module, driver: &str) -> bool {
    !target_ids(module, driver).is_empty() || device_of(module) == Some(driver)
}

fn cpu_variants(module: &Module) -> Vec<Variant<'_>> {
    variants::decode(module.attribute(VARIANTS_KEY).unwrap_or_default())
}

struct Search<'m> {
    /// The one that is called is last.
    modules: Vec<&'m Module>,
    native_code: bool,
    passed_over: Vec<String>,
}

impl<'m> Search<'m> {
    fn best(mut self) -> Result<Choice> {
        let mut software = None;
        for (driver, need) in DRIVERS {
            match self.on_gpu(driver, need) {
                Some((gpu, variant)) if gpu.driver().is_software() => software = Some((gpu, variant)),
                Some((gpu, variant)) => return Ok(self.take(Some(gpu), Some(variant))),
                None => {}
            }
        }
        let on_cpu: Option<Vec<Option<Variant>>> =
            self.modules.clone().into_iter().map(|one| self.on_cpu(one)).collect();
        let is_native = on_cpu.as_ref().is_some_and(|taken| !taken.iter().flatten().any(Variant::is_portable));
        match (software, on_cpu) {
            (Some((gpu, variant)), _) if !is_native => Ok(self.take(Some(gpu), Some(variant))),
            (software, Some(taken)) => {
                let slower = |(gpu, variant): (Gpu, String)| {
                    format!("{variant} has only {}, a driver for CPUs, which comes after machine code", gpu.name())
                };
                self.passed_over.extend(software.map(slower));
                Ok(self.take(None, taken.iter().flatten().next_back().map(|variant| variant.name.into())))
            }
            (_, None) => {
                let message = format!("no variant of the module fits this machine:\n{}", self.passed_over.join("\n"));
                let help = "compile it for a target that runs here as well, such as host, or vmvx without machine code";
                Err(with_help(error(message), help, help))
            }
        }
    }

    fn take(self, gpu: Option<Gpu>, variant: Option<String>) -> Choice {
        Choice { gpu, variant, passed_over: self.passed_over }
    }

    /// The driver's first GPU that fits, and the name of the variant for it.
    fn on_gpu(&mut self, driver: &str, need: &str) -> Option<(Gpu, String)> {
        let own: Vec<&Module> = self.modules.iter().copied().filter(|module| is_for(module, driver)).collect();
        let ids = Some(target_ids(own.last()?, driver)).filter(|ids| !ids.is_empty()).unwrap_or(vec![driver]);
        let lacks_driver =
            |module: &&&Module| !is_for(module, driver) && (has_cpu_kernels(module) || device_of(module).is_some());
        let why = if !self.native_code {
            CODE_IS_OFF.into()
        } else if let Some(other) = self.modules.iter().find(lacks_driver) {
            format!("needs every module to have such a variant, and {} has none", other.name())
        } else {
            match first_that_fits(driver, &own) {
                Ok(gpu) => {
                    let runs = |id: &&&str| gpu.driver().query("hal.device.architecture", id) == Some(1);
                    let variant = ids.iter().find(runs).unwrap_or(&ids[0]).to_string();
                    return Some((gpu, variant));
                }
                Err(why) => format!("needs {need} that fits: {}", why.for_command_line().0),
            }
        };
        self.passed_over.push(format!("{} {why}", ids.join(" or ")));
        None
    }

    /// `None` if the CPU cannot run the module, and else its variant, if it lists any.
    fn on_cpu(&mut self, module: &'m Module) -> Option<Option<Variant<'m>>> {
        let listed = cpu_variants(module);
        if listed.is_empty() {
            return (device_of(module).is_none() || has_cpu_kernels(module)).then_some(None);
        }
        for variant in listed {
            let is_off = !self.native_code && !variant.is_portable();
            match is_off.then(|| format!("{} {CODE_IS_OFF}", variant.name)).or_else(|| variant.misfit()) {
                Some(why) => self.passed_over.push(why),
                None => return Some(Some(variant)),
            }
        }
        None
    }
}

/// The error is that of the driver's best GPU.
fn first_that_fits(driver: &str, modules: &[&Module]) -> Result<Gpu> {
    let tried = (0..list(driver)?.len()).map(|place| {
        let open = |module: &&Module| {
            let gpu = open_for(&format!("{driver}://{place}"), module)?;
            module.constants().try_for_each(|bytes| gpu.driver().admit(bytes)).map(|()| gpu)
        };
        modules.iter().map(open).reduce(Result::and).expect("some module is for the driver")
    });
    let first = |so_far: Result<Gpu>, next: Result<Gpu>| so_far.or_else(|why| next.map_err(|_| why));
    tried.reduce(first).expect("a list of GPUs is never empty")
}
