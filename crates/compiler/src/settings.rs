//! What a program records about its own compilation, as attributes of its module: the target, the reflection
//! that ends up in the `.vmfb`, and the phase at which it was printed.

use crate::{Options, Phase, Target};
use tilery_abi::variants::{GPUS_KEY, VARIANTS_KEY, Variant};
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::target::TARGET_ATTR;
use tilery_dialects::variants::{self, VARIANTS_ATTR};
use tilery_ir::{Attr, Error, Module, Result};

const PHASE_ATTR: &str = "tilery.phase";
const VM_OPTIONS_ATTR: &str = "tilery.vm_options";
const REFLECTION_ATTR: &str = "iree.reflection";
const FLAGS_KEY: &str = "tilery.flags";
const ARCHITECTURE_KEY: &str = "tilery.cpu.architecture";
const FEATURES_KEY: &str = "tilery.cpu.features";

pub fn record_phase(module: &mut Module, phase: Phase) {
    module.ir.set_attr(module.root, PHASE_ATTR, phase.name());
}

/// Removes the record, so that passes see the same module as if it had never been printed.
pub fn take_phase(module: &mut Module) -> Result<Option<Phase>> {
    let attr = module.ir.remove_attr(module.root, PHASE_ATTR);
    attr.map(|attr| attr.as_str().map_or_else(|| attr.to_string().parse(), str::parse)).transpose()
}

pub fn record_vm_options(module: &mut Module, options: &Options) {
    if !options.vm.is_empty() {
        module.ir.set_attr(module.root, VM_OPTIONS_ATTR, options.vm.join(" "));
    }
}

/// Removes the recorded options of the phase `vm`, and gives them followed by those that are asked for now.
pub fn take_vm_options(module: &mut Module, options: &Options, recorded: Option<Phase>) -> Result<Vec<String>> {
    let attr = module.ir.remove_attr(module.root, VM_OPTIONS_ATTR);
    let mut all: Vec<String> =
        attr.as_ref().and_then(Attr::as_str).unwrap_or_default().split_whitespace().map(String::from).collect();
    if let Some(late) = options.vm.iter().find(|option| recorded == Some(Phase::Vm) && !all.contains(option)) {
        let error = Error::new(format!("{late} cannot change a program that has been through the phase 'vm'"));
        return Err(error.help("give it when you compile the original model"));
    }
    all.extend(options.vm.iter().cloned());
    Ok(all)
}

/// Adds the options of the phase `vm` to the recorded flags. They may be given up to that phase, so it is done there.
pub fn record_vm_flags(module: &mut Module, options: &Options) {
    for (position, option) in options.vm.iter().enumerate() {
        if !options.vm[position + 1..].contains(option) {
            add_flag(module, &tilery_vm::flag_for_option(option));
        }
    }
}

/// Does nothing if the module records no flags.
pub fn add_flag(module: &mut Module, flag: &str) {
    let Some(flags) = recorded_flags(module).map(|flags| format!("{flags} {flag}")) else { return };
    let reflection = module.ir.attr(module.root, REFLECTION_ATTR).and_then(Attr::as_dict).cloned().unwrap_or_default();
    module.ir.set_attr(module.root, REFLECTION_ATTR, reflection.with(FLAGS_KEY, flags));
}

/// Empty if the module states none.
fn stated_targets(Module { ir, root }: &Module) -> Result<Vec<Target>> {
    let known = |name: &str, attr: &Attr| {
        let target = Target::from_attr(attr).ok_or_else(|| {
            let error = ir.error(*root, format!("the attribute {name} is not a target that Tilery knows"));
            error.help("remove it, and choose a target with --target")
        })?;
        target.gpu.iter().try_for_each(|gpu| Gpu::parse(&gpu.target_id()).map(drop))?;
        target.check_features([]).map(|()| target)
    };
    let one = ir.attr(*root, TARGET_ATTR).map(|attr| known(TARGET_ATTR, attr)).transpose()?;
    let Some(listed) = ir.attr(*root, VARIANTS_ATTR) else { return Ok(Vec::from_iter(one)) };
    let listed = listed.as_array().unwrap_or(std::slice::from_ref(listed));
    listed.iter().map(|attr| known(VARIANTS_ATTR, attr)).collect::<Result<_>>().map(variants::best_first)
}

fn recorded_flags(module: &Module) -> Option<&str> {
    module.ir.attr(module.root, REFLECTION_ATTR)?.as_dict()?.str(FLAGS_KEY)
}

/// Records the target and the flags, at the start of a compilation.
pub fn record(module: &mut Module, options: &Options) -> Result<()> {
    let mut targets = options.targets();
    let keeps_attribute = targets.is_empty() && module.ir.attr(module.root, VARIANTS_ATTR).is_none();
    if targets.is_empty() {
        targets = stated_targets(module)?;
    }
    variants::check_together(&targets)?;
    let (Module { ir, root }, target) = (module, variants::layout_target(&targets).cloned());
    if !keeps_attribute || target.is_none() {
        ir.set_attr(*root, TARGET_ATTR, target.unwrap_or_else(Target::host).to_attr());
    }
    let target = Target::of(ir, *root);
    let mut reflection = ir.attr(*root, REFLECTION_ATTR).and_then(Attr::as_dict).cloned().unwrap_or_default();
    [ARCHITECTURE_KEY, FEATURES_KEY, VARIANTS_KEY, GPUS_KEY].into_iter().for_each(|key| _ = reflection.remove(key));
    if targets.len() > 1 {
        ir.set_attr(*root, VARIANTS_ATTR, Attr::array(targets.iter().map(Target::to_attr)));
    } else {
        ir.remove_attr(*root, VARIANTS_ATTR);
    }
    let names: Vec<String> = targets.iter().map(Target::name).collect();
    let by_names = vec![format!("--target={}", names.join(","))];
    let (gpus, cpus): (Vec<&Target>, Vec<&Target>) = targets.iter().partition(|target| target.is_gpu());
    let (flags, reflection) = if let Some(first) = &target.gpu {
        let gpus = gpus.iter().flat_map(|target| &target.gpu);
        let ids: Vec<String> = gpus.clone().map(Gpu::target_id).collect();
        let reflection = reflection.with(GPUS_KEY, ids.join(","));
        let flags = [by_names, gpus.clone().find(|gpu| gpu.is_amd()).unwrap_or(first).option_flags()].concat();
        (flags, if cpus.is_empty() { reflection } else { reflection.with(VARIANTS_KEY, listed(&cpus)) })
    } else if targets.len() > 1 {
        (by_names, reflection.with(VARIANTS_KEY, listed(&cpus)))
    } else {
        let reflection = reflection.with(ARCHITECTURE_KEY, target.architecture.name());
        (target_flags(&target), reflection.with(FEATURES_KEY, target.features.join(",")))
    };
    let flags = [flags, options.shape_flags()].concat().join(" ");
    let reflection = reflection.with("tilery.version", env!("CARGO_PKG_VERSION")).with(FLAGS_KEY, flags);
    ir.set_attr(*root, REFLECTION_ATTR, reflection);
    Ok(())
}

fn listed(targets: &[&Target]) -> String {
    let names: Vec<String> = targets.iter().map(|target| target.name()).collect();
    let described = targets.iter().zip(&names).map(|(target, name)| Variant {
        name,
        architecture: target.architecture.name(),
        features: target.features.iter().map(String::as_str).collect(),
    });
    tilery_abi::variants::encode(&described.collect::<Vec<_>>())
}

/// Keeps what a partly compiled program records. Options may repeat that, but it is too late to change it.
pub fn resume(module: &mut Module, options: &Options, phase: Phase) -> Result<()> {
    let flags = format!("{} ", recorded_flags(module).unwrap_or_default());
    if let Some(flag) = options.shape_flags().iter().find(|flag| !flags.contains(&format!("{flag} "))) {
        return Err(too_late(flag, phase));
    }
    let (stated, asked) = (stated_targets(module)?, options.targets());
    if !stated.is_empty() && !asked.is_empty() && stated != asked && !options.keeps_settled_targets {
        return Err(too_late("another target", phase));
    }
    // Host code alone runs on any CPU, and by now the kernels are machine code that says what it needs.
    let is_settled = phase == Phase::Vm || (!stated.is_empty() && recorded_flags(module).is_some());
    if is_settled {
        Ok(())
    } else {
        record(module, &options.clone().for_targets(if stated.is_empty() { asked } else { stated }))
    }
}

/// Refuses what only machine code can give if the target is VMVX, and C if it is a GPU.
pub fn check_output(module: &Module, options: &Options) -> Result<()> {
    let target = Target::of(&module.ir, module.root);
    if options.for_c && target.is_gpu() {
        let error = Error::new(format!("C output calls its kernels on the CPU, so it cannot be for {}", target.name()));
        return Err(error.help("name a CPU with --target, or leave out --emit=c"));
    }
    let wanted = match options {
        _ if !target.is_vmvx() => return Ok(()),
        Options { for_c: true, .. } => ("C output needs", "name a CPU with --target, or leave out --emit=c"),
        Options { dump_kernels: Some(_), .. } => {
            ("--dump-kernels writes", "leave it out: `tilery inspect MODULE --disassemble=KERNEL` shows a kernel")
        }
        _ => return Ok(()),
    };
    Err(Error::new(format!("{} machine code, and VMVX has none", wanted.0)).help(wanted.1))
}

pub fn too_late(what: &str, phase: Phase) -> Error {
    let message = format!("{what} cannot change a program that has been through the phase '{phase}'");
    Error::new(message).help("give it when you compile the original model")
}

fn target_flags(target: &Target) -> Vec<String> {
    match Target::NAMES.iter().rfind(|name| Target::named(name).is_ok_and(|named| named == *target)) {
        Some(name) => vec![format!("--target={name}")],
        None if target.is_vmvx() => vec![format!("--target={}", target.name())],
        None => vec![
            format!("--iree-llvmcpu-target-triple={}", target.architecture.triple()),
            format!("--iree-llvmcpu-target-cpu-features={}", target.feature_string()),
        ],
    }
}
