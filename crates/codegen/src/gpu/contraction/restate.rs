//! Reads the ways in which IREE configures a product, and writes them as [`super::config::Config`] reads them.

use super::config::{MMA_KIND, REDUCTION, SUBGROUP, THREAD, WORKGROUP, by_axis, level};
use super::product::{COLUMNS, DEPTH, Product, ROWS};
use crate::gpu::config::basis;
use tilery_dialects::iree_gpu::Mma;
use tilery_ir::{Attr, Attrs, ensure};

/// They ask for what every product does: edges are filled with zeros, and sums start from zero.
const IMPLIED: [&str; 3] = ["padding", "padding_conv", "convert_acc_gemm"];
const SUBGROUP_BASIS: &str = "subgroup_basis";

/// With `counts_elements`, as in IREE's `VectorDistribute`, `reduction` is not in instructions.
pub fn restate(product: &Product, stated: &Attrs, counts_elements: bool) -> Result<Attrs, String> {
    let mut entries = stated.clone();
    IMPLIED.into_iter().for_each(|key| _ = entries.remove(key));
    for key in [WORKGROUP, REDUCTION, SUBGROUP, THREAD] {
        let sizes = stated.get(key).and_then(Attr::to_ints).and_then(|sizes| for_each_loop(product, &sizes));
        sizes.into_iter().for_each(|sizes| entries.set(key, Attr::array(sizes)));
    }
    let Some(mma) = entries.get(MMA_KIND).and_then(Mma::of) else { return Ok(entries) };
    let sizes =
        |key: &str, axes: &[usize]| entries.get(key).map_or(Ok([None; 3]), |it| by_axis(product, key, it, axes));
    let (tile, depth) = (sizes(WORKGROUP, &[ROWS, COLUMNS])?, sizes(REDUCTION, &[DEPTH])?[DEPTH]);
    if let Some(depth) = depth.filter(|_| counts_elements) {
        let unit = mma.sizes[DEPTH];
        ensure!(depth % unit == 0, "takes {depth} steps at once, which are no whole instructions of {unit}");
        entries.set(REDUCTION, Attr::array(level(product, &[(DEPTH, Some(depth / unit))])));
    }
    if let Some(entry) = entries.remove(SUBGROUP_BASIS) {
        ensure!(entries.get(SUBGROUP).is_none(), "may have either '{SUBGROUP}' or '{SUBGROUP_BASIS}'");
        let subgroups =
            by_axis(product, SUBGROUP_BASIS, &Attr::array(basis(SUBGROUP_BASIS, &entry)?), &[ROWS, COLUMNS])?;
        let count = |side: usize| {
            let (tile, part) = (tile[side].unwrap_or(0), subgroups[side].unwrap_or(1) * mma.sizes[side]);
            ensure!(tile > 0 && tile % part == 0, "needs a multiple of {part} in '{WORKGROUP}' for '{SUBGROUP_BASIS}'");
            Ok::<_, String>((side, Some(tile / part)))
        };
        entries.set(SUBGROUP, Attr::array(level(product, &[count(ROWS)?, count(COLUMNS)?])));
    }
    Ok(entries)
}

/// IREE sizes a convolution as a product: by its parallel loops, and one for all of its sums.
fn for_each_loop(product: &Product, sizes: &[i64]) -> Option<Vec<i64>> {
    let (summed, (&steps, parallel)) = (&product.axes[DEPTH], sizes.split_last()?);
    (summed.len() > 1 && parallel.len() + summed.len() == product.sizes.len()).then_some(())?;
    let mut all = level(product, &[(DEPTH, Some(steps))]);
    (0..all.len()).filter(|dim| !summed.contains(dim)).zip(parallel).for_each(|(dim, &size)| all[dim] = size);
    Some(all)
}
