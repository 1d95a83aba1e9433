//! Finds the GPU that an op is compiled for.

use crate::pdl;
use tilery_dialects::hal::executable::{TARGET, VARIANT};
use tilery_dialects::iree_gpu::{Gpu, TARGET_INFO};
use tilery_dialects::target::{TARGET_ATTR, Target};
use tilery_ir::{Attr, Ir, Op};
use tilery_passes::Pass;

pub static COMPLETE_TARGETS: Pass = Pass::new(
    "tilery-rocm-complete-targets",
    "Gives each variant whose rocm target describes no chip that of the module's target",
    |ir, root, _| {
        for variant in ir.find_all(root, &VARIANT) {
            let Some(target) = ir.attr(variant, "target").filter(|target| lacks_chip(target)) else { continue };
            let gpu = Target::of(ir, variant).gpu.and_then(|gpu| completed(target, gpu)).ok_or_else(|| {
                let error = ir.error(variant, "this variant's rocm target does not say which chip it is for");
                error.help(format!("compile for an AMD GPU, as with --target=gfx942, or give it an {TARGET_INFO}"))
            })?;
            ir.set_attr(variant, "target", gpu.to_attr());
        }
        Ok(())
    },
);

/// It has every built-in microkernel.
const USUAL_CHIP: &str = "gfx942";

fn lacks_chip(target: &Attr) -> bool {
    let backend = target.as_instance(&TARGET).and_then(|target| target.get("backend")?.as_str());
    backend == Some("rocm") && Target::from_attr(target).is_none()
}

/// What the target states comes before the GPU's own entries.
fn completed(target: &Attr, mut gpu: Gpu) -> Option<Gpu> {
    let stated = target.as_instance(&TARGET)?.get("configuration").and_then(Attr::as_dict);
    gpu.configuration.extend(stated.cloned().unwrap_or_default());
    amd_gpu(&gpu.to_attr())
}

fn amd_gpu(target: &Attr) -> Option<Gpu> {
    Target::from_attr(target)?.gpu.filter(Gpu::is_amd)
}

/// The GPU of the nearest op at or around `op` that states a target. Outside a compilation that may name no chip.
pub(crate) fn gpu_of(ir: &Ir, op: Op) -> Option<Gpu> {
    let stated = |holder: Op| {
        let names = if ir.is(holder, &VARIANT) { &["target"][..] } else { &["hal.executable.target", TARGET_ATTR] };
        names.iter().find_map(|name| ir.attr(holder, name))
    };
    let target = std::iter::once(op).chain(ir.ancestors(op)).find_map(stated)?;
    if lacks_chip(target) { completed(target, Gpu::named(USUAL_CHIP)?) } else { amd_gpu(target) }
}

/// The variants for GPUs. Outside a compilation, a module without variants has functions for them instead.
pub(crate) fn holders(ir: &Ir, root: Op) -> Vec<(Op, Gpu)> {
    let mut found = ir.find_all(root, &VARIANT);
    if found.is_empty() && ir.attr(root, TARGET_ATTR).is_none() {
        found = pdl::functions(ir, root);
    }
    found.into_iter().filter_map(|holder| Some((holder, gpu_of(ir, holder)?))).collect()
}
