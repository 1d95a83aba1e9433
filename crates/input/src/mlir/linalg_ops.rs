//! Leaves `linalg.generic` and `linalg.fill` as the only linalg ops.

use super::assertions::Assertions;
use super::{checked, winograd};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::{self, Bequest};
use tilery_dialects::linalg::aggregate::{PACK, SOFTMAX, UNPACK, outer_axes};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{encoding, flow, math};
use tilery_ir::{AffineMap, Builder, Op, Value};
use tilery_passes::Pass;

pub static GENERALIZE_NAMED_OPS: Pass =
    Pass::new("linalg-generalize-named-ops", "Turns named linalg ops into linalg.generic", |ir, root, _| {
        for op in ir.find_all(root, &iree_codegen::INNER_TILED) {
            if ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor()) {
                iree_codegen::generalize_inner_tiled(ir, op)?;
            }
        }
        for op in ir.descendants(root) {
            let has_scalars = || ir.operands(op).iter().any(|&operand| ir.ty(operand).is_scalar());
            let plain = (ir.is(op, &linalg::GENERIC) && has_scalars()).then(|| Generic::of(ir, op));
            if let Some(generic) = plain.or_else(|| linalg::as_generic(ir, op)) {
                generalize(&mut Builder::before(ir, op), op, generic);
            }
        }
        Ok(())
    });

pub static DECOMPOSE_AGGREGATE_OPS: Pass = Pass::new(
    "tilery-decompose-linalg-ops",
    "Spells out linalg's softmax, pack, unpack and Winograd transforms as generics and tensor ops",
    |ir, root, _| {
        for op in ir.descendants(root) {
            let decompose = match ir.def(op) {
                def if *def == SOFTMAX => softmax,
                def if *def == PACK => pack,
                def if *def == UNPACK => unpack,
                _ if linalg::winograd::is_transform(ir, op) => winograd::transform,
                _ => continue,
            };
            let bequest = Bequest::of(ir, op);
            let b = &mut Builder::before(ir, op);
            let result = decompose(b, op);
            let (sizes, wanted) = (symbolic::dims(b, result), symbolic::dims(b, b.operand(op, 1)));
            checked::same_shape(b, &sizes, &wanted, "the output does not have the result's size");
            checked::replace(b, op, result);
            Bequest::settle(bequest, ir)?;
        }
        Ok(())
    },
);

pub(super) fn generalize(b: &mut Builder, op: Op, mut generic: Generic) {
    let location = b.loc.clone();
    for inner in b.descendants(op) {
        if b.location(inner).kind().is_none() {
            b.set_location(inner, location.clone());
        }
    }
    // The body uses scalar inputs directly, so that every operand is a tensor.
    let (region, block) = (b.regions(op)[0], b.body(op));
    for index in (0..generic.inputs.len()).rev() {
        // A microkernel is passed them.
        if b.ty(generic.inputs[index]).is_scalar() && b.attr(op, iree_codegen::UKERNEL_ATTR).is_none() {
            let arg = b.args(block)[index];
            b.replace_uses(arg, generic.inputs.remove(index));
            b.remove_arg(block, index);
            generic.maps.remove(index);
        }
    }
    let body = b.take_region(region);
    let new = generic.build_with(b, body);
    for hint in [encoding::HINT_ATTR, linalg::SPLIT_ATTR] {
        b.attr(op, hint).cloned().into_iter().for_each(|value| b.set_attr(new, hint, value));
    }
    iree_codegen::copy_steering(b, op, new);
    let objects = b.attr(op, iree_codegen::UKERNEL_OBJECTS_ATTR).cloned();
    objects.into_iter().for_each(|objects| b.set_attr(new, iree_codegen::UKERNEL_OBJECTS_ATTR, objects));
    let results = b.results(new).to_vec();
    b.replace_op(op, &results);
}

fn softmax(b: &mut Builder, op: Op) -> Value {
    let (input, axis) = (b.operand(op, 0), b.int_attr(op, "dimension").unwrap_or(0) as usize);
    let (sizes, element) = (symbolic::dims(b, input), b.ty(input).element().clone());
    let others = || (0..sizes.len()).filter(|&other| other != axis);
    let (whole, row) = (AffineMap::identity(sizes.len()), AffineMap::projection(sizes.len(), others()));
    let reduce = |b: &mut Builder, source, start, combine| {
        let start = b.number(start, &element);
        let output = linalg::filled(b, start, &others().map(|other| sizes[other].clone()).collect::<Vec<_>>());
        let mut generic = Generic::with_loops(sizes.len(), 0).input(source, whole.clone()).output(output, row.clone());
        generic.iterators[axis] = IteratorKind::Reduction;
        generic.value(b, |b, args| b.binary(combine, args[1], args[0]))
    };
    let largest = reduce(b, input, f64::NEG_INFINITY, &arith::MAXNUMF);
    let inputs = [(input, whole.clone()), (largest, row.clone())];
    let powers = linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, args| {
        let shifted = b.apply(&arith::SUBF, args);
        b.unary(&math::EXP, shifted)
    });
    let sum = reduce(b, powers, 0.0, &arith::ADDF);
    linalg::elementwise(b, &[(powers, whole), (sum, row)], &sizes, element, |b, args| b.apply(&arith::DIVF, args))
}

/// How a pack's plain tensor lies in its tiled one.
struct Tiles {
    /// The tiled tensor's axes, in the order in which they spell the plain one.
    order: Vec<usize>,
    /// The plain tensor's sizes, rounded up to whole tiles.
    rounded: Vec<Size>,
}

impl Tiles {
    fn of(b: &mut Builder, op: Op, plain: Value, tiled: Value) -> Self {
        let (rank, sizes) = (b.ty(plain).rank(), symbolic::dims(b, tiled));
        let tiles = Shapes::default().mixed_port(b, op, "inner_tiles");
        checked::same_shape(b, &sizes[rank..], &tiles, "the innermost axes do not have the tiles' sizes");
        let (outer, inner) = (outer_axes(b, op, rank), b.array_attr(op, "inner_dims_pos"));
        let plain_axes: Vec<usize> = outer.into_iter().chain(inner.iter().map(|&axis| axis as usize)).collect();
        let mut order: Vec<usize> = (0..sizes.len()).collect();
        order.sort_by_key(|&axis| plain_axes[axis]);
        let parts =
            |axis| sizes.iter().zip(&plain_axes).filter(move |(_, along)| **along == axis).map(|(size, _)| size);
        Self { order, rounded: (0..rank).map(|axis| Size::product(parts(axis))).collect() }
    }

    fn split_sizes(&self, tiled: &[Size]) -> Vec<Size> {
        self.order.iter().map(|&axis| tiled[axis].clone()).collect()
    }

    fn map(&self) -> AffineMap {
        AffineMap::projection(self.order.len(), self.order.iter().copied())
    }
}

fn transpose(b: &mut Builder, source: Value, map: AffineMap, sizes: &[Size]) -> Value {
    let element = b.ty(source).element().clone();
    linalg::elementwise(b, &[(source, map)], sizes, element, |_, args| args[0])
}

fn pack(b: &mut Builder, op: Op) -> Value {
    let (mut source, dest) = (b.get(op, "source"), b.get(op, "dest"));
    let (tiles, sizes, tiled) = (Tiles::of(b, op, source, dest), symbolic::dims(b, source), symbolic::dims(b, dest));
    if let Some(&value) = b.port(op, "padding_value").first() {
        let high: Vec<Size> = tiles.rounded.iter().zip(&sizes).map(|(rounded, size)| rounded - size).collect();
        for amount in &high {
            Assertions::default().not_negative(b, amount, "the tiles do not hold the source");
        }
        source = tensor::pad(b, source, &vec![0.into(); high.len()], &high, value);
    } else {
        checked::same_shape(b, &sizes, &tiles.rounded, "the source does not fill the tiles, and has no padding");
    }
    let split = checked::reshape(b, source, &tiles.split_sizes(&tiled));
    transpose(b, split, tiles.map(), &tiled)
}

fn unpack(b: &mut Builder, op: Op) -> Value {
    let (source, dest) = (b.get(op, "source"), b.get(op, "dest"));
    let (tiles, sizes) = (Tiles::of(b, op, dest, source), symbolic::dims(b, dest));
    let split_sizes = tiles.split_sizes(&symbolic::dims(b, source));
    let split = transpose(b, source, tiles.map().inverse().expect("the order is a permutation"), &split_sizes);
    let whole = flow::reshape(b, split, &tiles.rounded);
    checked::extract_slice(b, whole, &Slice::whole(&sizes))
}
