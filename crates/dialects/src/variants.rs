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

/// Each target once, and before all that it includes. VMVX runs anywhere, so it is last.
pub fn best_first(mut targets: Vec<Target>) -> Vec<Target> {
    targets.sort_by_cached_key(|target| {
        let power = (target.vector_bytes, target.features.len());
        let gpu = target.gpu.as_ref().map(|gpu| (Reverse((gpu.compute_capability(), gpu.target_id())), gpu.name()));
        (target.is_vmvx(), target.architecture as u8, Reverse(power), target.features.clone(), gpu)
    });
    targets.dedup();
    targets
}

/// Refuses targets that cannot be the variants of one module.
pub fn check_together(targets: &[Target]) -> Result<()> {
    if let Some((gpu, cpu)) = targets.iter().find(|it| it.is_gpu()).zip(targets.iter().find(|it| !it.is_gpu())) {
        let error = Error::new(format!("one module cannot be for both {} and {}", gpu.name(), cpu.name()));
        return Err(error.help("a GPU needs other weights and dispatches than a CPU, so compile a module for each"));
    }
    let differ = |pair: &&[Target]| pair[0].is_gpu() && pair[0].architecture != pair[1].architecture;
    if let Some([one, other]) = targets.windows(2).find(differ) {
        let error = Error::new(format!("one module cannot be for both {} and {}", other.name(), one.name()));
        return Err(error.help("they need different drivers, so compile a module for each"));
    }
    let gpus: Vec<_> = targets.iter().filter_map(|target| target.gpu.as_ref()).collect();
    match gpus.windows(2).find(|pair| pair[0].target_id() == pair[1].target_id()) {
        Some([one, other]) => {
            let message = format!("{} and {} are both {}", one.name(), other.name(), one.target_id());
            Err(Error::new(message).help("a module tells GPUs apart by their target ids, so leave one out"))
        }
        _ => Ok(()),
    }
}

/// The target that weights are laid out for: the first with the widest tile, since a narrower tile can read a part of
/// a panel, but a wider one cannot read two.
pub fn layout_target(targets: &[Target]) -> Option<&Target> {
    targets.iter().min_by_key(|target| (target.is_vmvx(), Reverse(target.register_tile(4).1)))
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
    fn the_widest_tile_decides_the_layout() {
        let targets = best_first(parse("x86-64-v2,aarch64").unwrap());
        assert_eq!(layout_target(&targets).unwrap().name(), "aarch64");
    }
}
