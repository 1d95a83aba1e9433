//! Several targets in one module. Each executable has a variant for each, and the module picks one when it starts.

use crate::hal::executable::{self, EXECUTABLE, VARIANT};
use crate::target::Target;
use std::cmp::Reverse;
use tilery_ir::{Attr, Error, Ir, Op, Result};

/// On a module with several targets: all of them, in the order in which they are tried.
pub const VARIANTS_ATTR: &str = "tilery.variants";
/// On each linked executable of such a module: its target.
pub const NEEDS_ATTR: &str = "tilery.needs";
/// On each of those but the last: the executable with the same exports that is tried next.
pub const FALLBACK_ATTR: &str = "tilery.fallback";

/// The targets of a list such as `x86-64-v3,aarch64+dotprod`.
pub fn parse(list: &str) -> Result<Vec<Target>> {
    list.split(',').map(|name| Target::named(name.trim())).collect()
}

/// Each target once, and before all that it includes. A maker's GPUs come first, then Vulkan, then CPUs. VMVX runs
/// anywhere, so it is last.
pub fn best_first(mut targets: Vec<Target>) -> Vec<Target> {
    targets.sort_by_cached_key(|target| {
        let power = (target.vector_bytes, target.features.len());
        let gpu = target.gpu.as_ref().map(|gpu| (Reverse((gpu.compute_capability(), gpu.target_id())), gpu.name()));
        let kind = (target.is_vmvx(), !target.is_gpu(), target.is_vulkan(), !target.is_cuda());
        (kind, target.architecture as u8, Reverse(power), target.features.clone(), gpu)
    });
    targets.dedup();
    targets
}

/// Refuses targets that cannot be the variants of one module.
pub fn check_together(targets: &[Target]) -> Result<()> {
    let gpus: Vec<_> = targets.iter().filter_map(|target| target.gpu.as_ref()).collect();
    match gpus.windows(2).find(|pair| pair[0].target_id() == pair[1].target_id()) {
        Some([one, other]) => {
            let message = format!("{} and {} are both {}", one.name(), other.name(), one.target_id());
            Err(Error::new(message).help("a module tells GPUs apart by their target ids, so leave one out"))
        }
        _ => Ok(()),
    }
}

/// The target that the phases before `executable-sources` see. It is a GPU if any is, since a CPU can run a GPU's
/// dispatches and host code, but not the other way round.
pub fn layout_target(targets: &[Target]) -> Option<&Target> {
    targets.iter().find(|target| target.is_gpu()).or_else(|| with_widest_tile(targets.iter()))
}

/// The first such, since a narrower tile can read a part of a panel, but a wider one cannot read two.
fn with_widest_tile<'t>(targets: impl Iterator<Item = &'t Target>) -> Option<&'t Target> {
    targets.min_by_key(|target| (target.is_vmvx(), Reverse(target.register_tile(4).1)))
}

/// The target that weights are packed for. Beside GPUs it is a CPU, which needs its panels, while they read any order.
pub fn packing_target(ir: &Ir, op: Op) -> Target {
    let (own, all) = (Target::of(ir, op), targets(ir, op));
    let cpus = all.iter().filter(|target| own.is_gpu() && !target.is_gpu() && !target.is_vmvx());
    with_widest_tile(cpus).cloned().unwrap_or(own)
}

/// Whether Vulkan's limits hold for the dispatches of the module at or around `op`.
pub fn include_vulkan(ir: &Ir, op: Op) -> bool {
    targets(ir, op).iter().any(Target::is_vulkan)
}

/// The one or more targets of the module at or around `op`.
pub fn targets(ir: &Ir, op: Op) -> Vec<Target> {
    let listed = std::iter::once(op).chain(ir.ancestors(op)).find_map(|op| ir.attr(op, VARIANTS_ATTR)?.as_array());
    let known: Vec<Target> = listed.unwrap_or_default().iter().filter_map(Target::from_attr).collect();
    if known.is_empty() { vec![Target::of(ir, op)] } else { known }
}

/// What the variant of each of `targets` is called.
pub fn symbol_names(targets: &[Target]) -> Vec<String> {
    let name = |(position, target): (usize, &Target)| {
        let stem = target.architecture.format().replace('-', "_");
        match targets[..position].iter().filter(|earlier| earlier.architecture == target.architecture).count() {
            0 => stem,
            earlier => format!("{stem}_{earlier}"),
        }
    };
    targets.iter().enumerate().map(name).collect()
}

pub fn of_executable(ir: &Ir, executable: Op) -> Vec<Op> {
    ir.iter_ops(ir.body(executable)).filter(|&op| ir.is(op, &VARIANT)).collect()
}

/// An export that is not linked yet, and those of its name in the executable's other variants.
pub fn in_each_variant(ir: &Ir, export: Op) -> Vec<Op> {
    let holder = ir.parent(export).filter(|&op| ir.is(op, &VARIANT)).and_then(|variant| ir.parent(variant));
    let Some(holder) = holder else { return vec![export] };
    let exports = of_executable(ir, holder).into_iter().flat_map(|variant| executable::exports(ir, variant));
    exports.filter(|&other| ir.symbol_name(other) == ir.symbol_name(export)).collect()
}

/// A linked executable, and each fallback after it.
pub fn with_fallbacks(ir: &Ir, executable: Op) -> Vec<Op> {
    let next = |op: Op| match ir.attr(op, FALLBACK_ATTR).and_then(Attr::as_symbol_path)? {
        [name] => ir.find_symbol(ir.parent(op)?, name).filter(|&next| ir.is(next, &EXECUTABLE)),
        _ => None,
    };
    let mut chain = vec![executable];
    while let Some(next) = next(chain[chain.len() - 1]).filter(|next| !chain.contains(next)) {
        chain.push(next);
    }
    chain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_comes_before_those_that_it_includes() {
        let given = parse("vmvx,aarch64,x86-64-v2,aarch64+dotprod,x86-64-v4,x86-64-v2,x86-64-v4+avx512vnni").unwrap();
        let names: Vec<String> = best_first(given).iter().map(Target::name).collect();
        assert_eq!(names, ["x86-64-v4+avx512vnni", "x86-64-v4", "x86-64-v2", "aarch64+dotprod", "aarch64", "vmvx"]);
    }

    #[test]
    fn gpus_come_before_cpus_and_lead_the_early_phases() {
        let targets = best_first(parse("vmvx,aarch64,vulkan,sm_80,gfx942,sm_100").unwrap());
        let names: Vec<String> = targets.iter().map(Target::name).collect();
        assert_eq!(names, ["sm_100", "sm_80", "gfx942", "vulkan", "aarch64", "vmvx"]);
        assert!(layout_target(&targets).unwrap().is_gpu());
    }

    #[test]
    fn the_widest_tile_decides_the_layout() {
        let targets = best_first(parse("x86-64-v2,aarch64").unwrap());
        assert_eq!(layout_target(&targets).unwrap().name(), "aarch64");
    }
}
