//! Stores the constants that no contraction packs in the order in which kernels read them.

use crate::constants::ConstantExprs;
use crate::views::{self, reordered, transpose};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::{access, encoding};
use tilery_ir::{AffineMap, Builder, Op};
use tilery_passes::Pass;

pub static ALIGN_CONSTANTS: Pass =
    Pass::new("tilery-align-constants", "Transposes constants to follow the data that they meet", |ir, root, _| {
        let constants = ConstantExprs::new(ir, root);
        for op in ir.find_all(root, &linalg::GENERIC) {
            let is_computed = ir.results(op).first().is_some_and(|&result| !constants.is_constant(result));
            if is_computed && ir.attr(op, encoding::HINT_ATTR).is_none() {
                align_with_data(&mut Builder::before(ir, op), &constants, op);
            }
        }
        Ok(())
    });

/// Transposes constant inputs so that they are contiguous along the loop that vectors will follow, as a depthwise
/// filter must be: the result's rows, or for a reduction the rows of its data.
fn align_with_data(b: &mut Builder, constants: &ConstantExprs, op: Op) {
    let mut generic = Generic::of(b, op);
    let leader = match generic.is_elementwise() {
        true => generic.operands().last(),
        false => generic.operands().take(generic.inputs.len()).find(|&(input, _)| !constants.is_constant(input)),
    };
    let along_rows = |(value, map): (_, &AffineMap)| map.results[access::vector_axis(b.ty(value).shape())?].as_dim();
    let Some(vector_loop) = leader.and_then(along_rows) else { return };
    for input in 0..generic.inputs.len() {
        let (value, map) = (generic.inputs[input], generic.maps[input].clone());
        let Some(axis) = map.position_of(vector_loop).filter(|_| constants.is_constant(value)) else { continue };
        if b.ty(value).shape()[axis + 1..].iter().any(|&size| size != 1) {
            let order: Vec<usize> = (0..map.results.len()).filter(|&other| other != axis).chain([axis]).collect();
            generic.inputs[input] = transpose(b, value, &order);
            generic.maps[input] = AffineMap::new(generic.loops(), reordered(&map.results, &order));
            views::update(b, op, &generic);
        }
    }
}
