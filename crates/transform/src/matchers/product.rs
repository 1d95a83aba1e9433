//! Matches matrix products and convolutions by what they compute.
//!
//! In a kernel all are `linalg.generic`s, whose weights may be packed into panels and narrowed. A spec speaks of them as
//! the source did, so packed weights match in any order of their axes, and in the type that they are widened to.

use crate::interpreter::{Handle, Interpreter, Outcome};
use tilery_dialects::arith;
use tilery_dialects::linalg::{self, Attention, Contraction, Generic, IteratorKind};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_ir::{AffineAtom, AffineMap, Attr, Ir, Op, Type, Value};

/// A sum of products of two tensors.
pub(super) struct Product {
    generic: Generic,
    /// The input that is in panels.
    packed: Option<usize>,
}

/// A convolution's loop over the image and its loop over the filter, each with its step along one axis of the input.
type Window = [(usize, i64); 2];

impl Product {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        if let Some(found) = Contraction::of(ir, op) {
            let packed = found.tiling().filter(|tiling| found.panel_width(tiling).is_some()).map(|tiling| tiling.rhs);
            return Some(Self { generic: found.generic, packed });
        }
        let generic = linalg::as_generic(ir, op).filter(|_| !ir.name(op).contains("pooling"))?;
        let sums = generic.iterators.contains(&IteratorKind::Reduction);
        (sums && generic.inputs.len() == 2 && generic.has_loop_sizes()).then_some(Self { generic, packed: None })
    }

    /// Whether both have the same loops, and read and write along them alike.
    pub fn has_loops_of(&self, other: &Self) -> bool {
        self.generic.iterators == other.generic.iterators && self.has_maps(&other.generic.maps)
    }

    fn has_maps(&self, maps: &[AffineMap]) -> bool {
        let fits = |(side, (own, other)): (usize, (&AffineMap, &AffineMap))| {
            let has_same_loops = || (0..self.generic.loops()).all(|dim| own.uses_dim(dim) == other.uses_dim(dim));
            own == other || (self.packed == Some(side) && has_same_loops())
        };
        maps.len() == 3 && self.generic.maps.iter().zip(maps).enumerate().all(fits)
    }

    /// The loops of one kind that index the left input or not, and the right one or not.
    fn loops(&self, kind: IteratorKind, sides: [bool; 2]) -> Vec<usize> {
        let fits = |&dim: &usize| [0, 1].map(|side| self.generic.maps[side].uses_dim(dim)) == sides;
        self.generic.loops_of(kind).into_iter().filter(fits).collect()
    }

    fn windows(&self) -> Vec<Window> {
        let window = |terms: &[(AffineAtom, i64)]| {
            let &[(AffineAtom::Dim(first), first_step), (AffineAtom::Dim(second), second_step)] = terms else {
                return None;
            };
            let mut both = [(first, first_step), (second, second_step)];
            both.sort_by_key(|&(dim, _)| self.generic.iterators[dim] == IteratorKind::Reduction);
            (both.map(|(dim, _)| self.generic.iterators[dim]) == [IteratorKind::Parallel, IteratorKind::Reduction])
                .then_some(both)
        };
        self.generic.maps[0].results.iter().filter_map(|expr| window(expr.terms())).collect()
    }

    /// The types that the elements of an operand may have had in the source.
    fn element_types(&self, ir: &Ir, op: Op, side: usize) -> Vec<Type> {
        let stored = ir.ty(ir.operand(op, side)).element().clone();
        let users = if self.packed == Some(side) { ir.users(ir.args(ir.body(op))[side]) } else { Vec::new() };
        let widened = users.into_iter().filter(|&user| ir.is(user, &arith::EXTF));
        widened.map(|cast| ir.ty(ir.result(cast)).clone()).chain([stored]).collect()
    }
}

pub(super) fn loop_sizes(ir: &Ir, generic: &Generic) -> Vec<i64> {
    generic.loop_sizes(ir, &mut Shapes::default()).iter().map(Size::static_or_dynamic).collect()
}

/// Whether a generic computes what the op of this name would.
pub(crate) fn does_the_work_of(ir: &Ir, op: Op, name: &str) -> bool {
    if !ir.is(op, &linalg::GENERIC) {
        return false;
    } else if Attention::of(ir, op).is_some() {
        return matches!(name, "iree_linalg_ext.attention" | "iree_linalg_ext.online_attention");
    }
    let Some(product) = Product::of(ir, op) else { return false };
    let has = |sides| !product.loops(IteratorKind::Parallel, sides).is_empty();
    let name = name.strip_prefix("linalg.").unwrap_or_default();
    match (product.windows().len(), has([true, true])) {
        (0, false) => name == "matmul" && has([false, true]),
        (0, true) => name == "batch_matmul" && has([false, true]),
        (axes, false) => name.starts_with(&format!("conv_{axes}d")),
        (axes, true) => name.starts_with(&format!("depthwise_conv_{axes}d")),
    }
}

/// None, unless the value is weights in panels. Their columns may have been the last axis or the first.
pub(super) fn types_before_packing(ir: &Ir, value: Value) -> Vec<Type> {
    let of_user = |op: Op| {
        let product = Product::of(ir, op)?;
        let side = product.packed.filter(|&side| ir.operand(op, side) == value)?;
        let (sizes, mut shape) = (loop_sizes(ir, &product.generic), Vec::new());
        let columns = product.loops(IteratorKind::Parallel, [side == 0, side == 1]);
        let batch = product.loops(IteratorKind::Parallel, [true, true]);
        let depth = product.generic.loops_of(IteratorKind::Reduction);
        for order in [[&batch, &depth, &columns], [&batch, &columns, &depth]] {
            shape.push(order.into_iter().flatten().map(|&dim| sizes[dim]).collect::<Vec<i64>>());
        }
        let with_element = |element: Type| shape.iter().map(move |shape| Type::tensor(shape.clone(), element.clone()));
        Some(product.element_types(ir, op, side).into_iter().flat_map(with_element).collect())
    };
    ir.users(value).into_iter().find_map(of_user).unwrap_or_default()
}

/// The product behind the handle, if it has the types and maps that the script's `op` states, and its loops' sizes.
fn stated_product(run: &Interpreter, op: Op, target: Op) -> Option<(Product, Vec<i64>)> {
    let (script, ir) = (run.script, &*run.payload);
    let product = Product::of(ir, target)?;
    for (side, name) in ["lhs_type", "rhs_type", "output_type"].into_iter().enumerate() {
        product.element_types(ir, target, side).contains(script.attr(op, name)?.as_type()?).then_some(())?;
    }
    let maps = script.attr(op, "indexing_maps").and_then(Attr::as_array);
    let maps: Option<Vec<AffineMap>> = maps.map(|maps| maps.iter().filter_map(Attr::as_map).cloned().collect());
    let sizes = loop_sizes(ir, &product.generic);
    maps.is_none_or(|maps| product.has_maps(&maps)).then_some((product, sizes))
}

pub(super) fn sizes_of(sizes: &[i64], loops: impl IntoIterator<Item = usize>) -> Handle {
    Handle::of_params(loops.into_iter().map(|dim| sizes[dim]))
}

pub(crate) fn contraction(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let found =
        stated_product(run, op, run.only(op, &handles[0].ops)?).filter(|(product, _)| product.windows().is_empty());
    let (product, sizes) = found.ok_or_else(|| run.mismatch(op, "does not match"))?;
    let parallel =
        [[true, true], [true, false], [false, true]].map(|sides| product.loops(IteratorKind::Parallel, sides));
    let classes = parallel.into_iter().chain([product.generic.loops_of(IteratorKind::Reduction)]);
    Ok(classes.map(|loops| sizes_of(&sizes, loops)).collect())
}

pub(crate) fn convolution(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let found =
        stated_product(run, op, run.only(op, &handles[0].ops)?).filter(|(product, _)| !product.windows().is_empty());
    let (product, sizes) = found.ok_or_else(|| run.mismatch(op, "does not match"))?;
    let windows = product.windows();
    let outside_windows = |kind, sides| {
        let is_outside = |dim: &usize| windows.iter().flatten().all(|(other, _)| other != dim);
        sizes_of(&sizes, product.loops(kind, sides).into_iter().filter(is_outside))
    };
    let [image, filter] = [0, 1].map(|part| sizes_of(&sizes, windows.iter().map(|window| window[part].0)));
    let [strides, dilations] = [0, 1].map(|part| Handle::of_params(windows.iter().map(|window| window[part].1)));
    let [batch, outputs, depth] =
        [[true, false], [false, true], [true, true]].map(|sides| outside_windows(IteratorKind::Parallel, sides));
    let inputs = outside_windows(IteratorKind::Reduction, [true, true]);
    Ok(vec![batch, image, outputs, filter, inputs, depth, strides, dilations])
}
