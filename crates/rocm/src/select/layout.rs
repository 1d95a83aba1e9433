//! Chooses a product's data layout from the `#rocm.ukernel_info` of the built-in microkernels.

use super::data_tiling::Matmul;
use crate::bitcode::multi_mma_counts;
use crate::builtins::TENSOR_UKERNELS;
use crate::catalog::MULTI_MMA_INTRINSIC;
use crate::patterns::has_tensor_provider;
use tilery_dialects::iree_gpu::{DATA_TILED_MMA_LAYOUT, Gpu, TiledMma};
use tilery_dialects::rocm::{SIZE_CONSTRAINT, UKERNEL_INFO, UKERNEL_INFO_ATTR};
use tilery_ir::{Attr, Attrs, DYNAMIC, Module, Parametric, Type};

/// What one microkernel says of itself.
#[derive(Clone, Copy)]
struct Info<'a>(&'a Parametric);

impl<'a> Info<'a> {
    fn listed(self, key: &str) -> Option<&'a [Attr]> {
        self.0.get("match")?.as_dict()?.get(key)?.as_array()
    }

    /// Its data layout, if the GPU is one of its architectures and has its instruction.
    fn layout_on(self, gpu: &Gpu) -> Option<&'a Attr> {
        let runs = |kind: TiledMma| kind.data_tiling.is_some() && gpu.mmas().contains(&kind.mma);
        let has_arch = self.listed("archs").is_none_or(|archs| archs.contains(&gpu.arch().into()));
        self.0.get("mma").filter(|mma| has_arch && TiledMma::of(mma).is_some_and(runs))
    }

    fn takes(self, types: &[Type; 3], sizes: [i64; 3]) -> bool {
        let constraints = self.listed("iteration_sizes_constraints").unwrap_or_default();
        self.listed("types").is_some_and(|listed| listed.iter().map(Attr::as_type).eq(types.iter().map(Some)))
            && constraints.iter().all(|constraint| admits(constraint, sizes))
    }
}

/// A dynamic size counts as large and as divisible: padding makes any size right, so only speed is at stake.
fn admits(constraint: &Attr, sizes: [i64; 3]) -> bool {
    let entry = |name| constraint.as_instance(&SIZE_CONSTRAINT)?.get(name)?.as_int();
    match entry("index").and_then(|index| sizes.get(index as usize).copied()) {
        None => false,
        Some(DYNAMIC) => entry("size_max").is_none(),
        Some(size) => {
            (entry("size_min").unwrap_or(0)..=entry("size_max").unwrap_or(i64::MAX)).contains(&size)
                && size % entry("size_div").unwrap_or(1) == 0
        }
    }
}

/// The layout of the highest benefit, and of equals the first.
fn best<'a>(infos: impl Iterator<Item = Info<'a>>, gpu: &Gpu, types: &[Type; 3], sizes: [i64; 3]) -> Option<&'a Attr> {
    let fitting = infos.filter(|info| info.takes(types, sizes) && info.layout_on(gpu).is_some());
    fitting
        .min_by_key(|info| std::cmp::Reverse(info.0.get("benefit").and_then(Attr::as_int).unwrap_or(0)))?
        .layout_on(gpu)
}

/// Each function that the target's provider has, by name.
fn provided(gpu: &Gpu) -> impl Iterator<Item = (&'static str, Info<'static>)> {
    TENSOR_UKERNELS.members().filter(|_| has_tensor_provider(gpu)).flat_map(|builtin| {
        let Module { ir, root } = builtin.module();
        let with_info =
            |op| Some((ir.symbol_name(op)?, Info(ir.attr(op, UKERNEL_INFO_ATTR)?.as_instance(&UKERNEL_INFO)?)));
        ir.iter_ops(ir.body(*root)).filter_map(with_info)
    })
}

pub(super) fn function_for(gpu: &Gpu, layout: &Attr) -> Option<&'static str> {
    provided(gpu).find(|(_, info)| info.layout_on(gpu) == Some(layout)).map(|(name, _)| name)
}

pub(super) fn for_matmul(gpu: &Gpu, matmul: &Matmul) -> Option<Attr> {
    let sizes = matmul.sizes();
    let is_whole = |&size: &i64| if size == DYNAMIC { gpu.specializes() } else { size % 64 == 0 };
    let on_tensors = best(provided(gpu).map(|(_, info)| info), gpu, &matmul.types, sizes);
    match on_tensors {
        // A pattern gives it a microkernel that needs no packing.
        Some(_) if matmul.is_transposed && sizes.iter().all(is_whole) => None,
        Some(layout) => Some(layout.clone()),
        None => for_multi_mma(gpu, &matmul.types, sizes),
    }
}

/// Tiles as large as the product fills. One with fewer rows or columns than an instruction would be mostly padding.
fn for_multi_mma(gpu: &Gpu, types: &[Type; 3], sizes: [i64; 3]) -> Option<Attr> {
    let [m, n, k] = sizes.map(|size| if size == DYNAMIC { 256 } else { size });
    let mut params = Attrs::default().with("intrinsic", MULTI_MMA_INTRINSIC);
    for (size, intrinsics, subgroups) in [(m, "intrinsics_m", "subgroups_m"), (n, "intrinsics_n", "subgroups_n")] {
        params.set(intrinsics, [4_i64, 2].into_iter().find(|count| size >= 16 * count * count).unwrap_or(1));
        params.set(subgroups, if size >= 32 { 2_i64 } else { 1 });
    }
    let params = params.with("intrinsics_k", 2_i64).with("operands_interleaving_intrinsics_k", Attr::i64_array([0, 1]));
    let fits = gpu.has_ukernel("multi_mma") && *types == [Type::I8, Type::I8, Type::I32] && m.min(n).min(k) >= 16;
    Some(DATA_TILED_MMA_LAYOUT.attr(params)).filter(|layout| fits && multi_mma_counts(gpu, layout).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `intrinsics_m` of the layout chosen among microkernels that have 1, 2, .. and these entries.
    fn chosen(entries: &[(&str, i64, &str)], arch: &str, sizes: [i64; 3]) -> Option<i64> {
        let parse = |((more, benefit, intrinsic), number): (&(&str, i64, &str), i64)| {
            let text = format!(
                "#rocm.ukernel_info<match = {{types = [f16, f16, f32] {more}}}, benefit = {benefit}, \
                 mma = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_F32_{intrinsic}_F16, intrinsics_m = {number}>>"
            );
            tilery_ir::parse::parse_attribute(tilery_dialects::registry(), &text).unwrap()
        };
        let attrs: Vec<Attr> = entries.iter().zip(1..).map(parse).collect();
        let infos = || attrs.iter().map(|attr| Info(attr.as_instance(&UKERNEL_INFO).unwrap()));
        let gpu = tilery_dialects::target::Target::named(arch).unwrap().gpu.unwrap();
        assert!(best(infos(), &gpu, &[Type::BF16, Type::BF16, Type::F32], sizes).is_none());
        let layout = best(infos(), &gpu, &[Type::F16, Type::F16, Type::F32], sizes)?;
        Some(TiledMma::of(layout)?.data_tiling?.intrinsics[0])
    }

    #[test]
    fn the_highest_benefit_wins_among_those_that_the_target_can_run() {
        let entries = [
            ("", -1, "16x16x16"),
            ("", -1, "16x16x16"),
            (", archs = [\"gfx90a\"]", 3, "16x16x16"),
            ("", 2, "16x16x32"),
        ];
        let found = ["gfx942", "gfx90a", "gfx950", "gfx1100"].map(|arch| chosen(&entries, arch, [64; 3]));
        assert_eq!(found, [Some(1), Some(3), Some(4), None]);
    }

    #[test]
    fn each_size_constraint_holds() {
        let admitted = |constraint: &str, size: i64| {
            let more =
                format!(", iteration_sizes_constraints = [#rocm.ukernel_iteration_size_constraint<{constraint}>]");
            chosen(&[(&more, 0, "16x16x16")], "gfx942", [1, size, 1]).is_some()
        };
        let sizes = [63, 64, 65, 128, DYNAMIC];
        assert_eq!(sizes.map(|size| admitted("index = 1, size_min = 64", size)), [false, true, true, true, true]);
        assert_eq!(sizes.map(|size| admitted("index = 1, size_max = 64", size)), [true, true, false, false, false]);
        assert_eq!(sizes.map(|size| admitted("index = 1, size_div = 64", size)), [false, true, false, true, true]);
        assert!(!admitted("index = 3", 64) && !admitted("size_min = 1", 64));
    }
}
