//! `--device`: which devices a context gets, and what a model is compiled for to run on them.

use crate::cli::{Failure, Result, compile, report};
use serde_json::json;
use std::num::NonZero;
use tilery_runtime::{DeviceKind, Error, Module, Options};
use tilery_runtime_gpu::{self as gpu, Choice};

#[derive(Clone, PartialEq)]
pub enum Device {
    LocalTask,
    LocalSync,
    /// As the drivers name it.
    Gpu(String),
}

pub fn parse(text: &str) -> Result<Device, String> {
    match text.split_once("://").map_or(text, |(driver, _)| driver) {
        driver if gpu::DEVICES.contains(&driver) => Ok(Device::Gpu(text.into())),
        _ if matches!(text, "local-task" | "local-task://" | "local") => Ok(Device::LocalTask),
        _ if matches!(text, "local-sync" | "local-sync://") => Ok(Device::LocalSync),
        _ => Err(format!("the devices are local-task, local-sync, {}", gpu::DEVICES.join(", "))),
    }
}

fn gpus(devices: &[Device]) -> impl Iterator<Item = &str> {
    devices.iter().filter_map(|device| if let Device::Gpu(name) = device { Some(name.as_str()) } else { None })
}

fn machine_code_is_off() -> Failure {
    Failure::new("a GPU runs only machine code, and that is turned off")
        .help("leave out --no-native-code, or compile the model with --target=vmvx and run it on the CPU")
}

/// Finds what is wrong with the flags before a model is compiled.
pub fn check(devices: &[Device], threads: Option<NonZero<usize>>, native_code: bool) -> Result<()> {
    let is_only_sync = !devices.is_empty() && devices.iter().all(|device| *device == Device::LocalSync);
    if is_only_sync && threads.is_some_and(|threads| threads.get() > 1) {
        return Err(Failure::usage("local-sync has one thread").help("leave out --device or --threads"));
    }
    if !native_code && gpus(devices).next().is_some() { Err(machine_code_is_off()) } else { Ok(()) }
}

/// The target of the first GPU among the devices. One that is no target, such as a CPU's own graphics, is passed over.
pub fn gpu_target(devices: &[Device]) -> Result<Option<String>> {
    let all = gpus(devices).next().map(gpu::list).transpose()?.unwrap_or_default();
    let known = all.iter().find(|gpu| compile::target::named(gpu.architecture()).is_ok());
    Ok(known.or(all.first()).map(|gpu| gpu.architecture().into()))
}

/// Gives the options their devices: those that were named, or else the best that the modules were compiled for.
/// Returns the choice, if there was one to make.
pub fn choose(devices: &[Device], module: &Module, options: &mut Options) -> Result<Option<Choice>> {
    if devices.is_empty() && options.modules.iter().chain([module]).any(gpu::has_choice) {
        return Ok(Some(gpu::choose(module, options)?));
    }
    assign(devices, module, options).map(|()| None)
}

/// What was chosen, and then why nothing better was.
pub fn describe(choice: &Choice) -> Vec<String> {
    std::iter::once(format!("chose {choice}")).chain(choice.passed_over().iter().cloned()).collect()
}

/// The same for programs.
pub fn to_json(choice: &Choice) -> serde_json::Value {
    let gpu = choice.gpu().map(|gpu| gpu.name());
    json!({"variant": choice.variant(), "gpu": gpu, "passed_over": choice.passed_over()})
}

/// Says on standard error where the module runs, and why.
pub fn explain(devices: &[Device], choice: Option<&Choice>, options: &Options) {
    let place = options.gpus.first().map_or("the CPU".into(), ToString::to_string);
    let reason = if devices.is_empty() { "which it was compiled for" } else { "as --device asks" };
    let lines = choice.map_or(vec![format!("the module runs on {place}, {reason}")], describe);
    lines.iter().for_each(|line| report::note(line));
}

fn assign(devices: &[Device], module: &Module, options: &mut Options) -> Result<()> {
    let modules = || options.modules.iter().chain([module]);
    let for_gpu = modules().filter_map(|module| Some((module, gpu::device_of(module)?))).next_back();
    let mut devices = devices.to_vec();
    if let (true, Some((module, device))) = (devices.is_empty(), for_gpu) {
        // One that also has kernels for the CPU may do without its GPU, and says so itself if it cannot.
        let is_optional = gpu::has_cpu_kernels(module);
        if !is_optional && !options.native_code {
            return Err(machine_code_is_off());
        }
        let note = |why: &Error| report::note(&format!("the module gets no GPU: {}", why.for_command_line().0));
        if !is_optional || (options.native_code && gpu::open_for(device, module).inspect_err(note).is_ok()) {
            devices.push(Device::Gpu(device.into()));
        }
        devices.extend(modules().any(gpu::has_cpu_kernels).then_some(Device::LocalTask));
    }
    let opened = gpus(&devices).map(|device| gpu::open_for(device, for_gpu.map_or(module, |(module, _)| module)));
    options.gpus = opened.collect::<Result<_, _>>()?;
    let kind = |device: &Device| match device {
        Device::LocalTask => DeviceKind::LocalTask,
        Device::LocalSync => DeviceKind::LocalSync,
        Device::Gpu(_) => DeviceKind::Gpu,
    };
    options.devices = devices.iter().map(kind).collect();
    gpu::simulator::set_threads(options.threads.map_or(0, NonZero::get));
    Ok(())
}
