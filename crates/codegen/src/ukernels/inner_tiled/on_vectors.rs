//! Writes out an `inner_tiled` on vectors, and flattens the vectors of several axes around it.

use super::grid::{Grid, MOST_INSTRUCTIONS, pick, points};
use tilery_dialects::iree_codegen::{self, INNER_TILED};
use tilery_dialects::linalg::Generic;
use tilery_dialects::vector::{self, SHAPE_CAST};
use tilery_ir::{Attr, Builder, Ir, Op, Result, Type, Value};

pub(super) fn lower_all(ir: &mut Ir, root: Op) -> Result<()> {
    for op in ir.find_all(root, &INNER_TILED) {
        if !ir.operands(op).iter().all(|&operand| ir.ty(operand).is_vector()) {
            return Err(ir.error(op, "has both tensors and vectors").help("give it only one or the other"));
        }
        lower(&mut Builder::before(ir, op), op)?;
    }
    let casts = ir.find_all(root, &SHAPE_CAST);
    if !casts.is_empty() {
        ir.descendants(root).into_iter().chain([root]).for_each(|op| flatten(ir, op));
    }
    for cast in casts {
        let source = ir.operand(cast, 0);
        ir.replace_op(cast, &[source]);
    }
    Ok(())
}

fn flat(ty: &Type) -> Type {
    match ty.as_function() {
        Some(function) => {
            let each = |types: &[Type]| types.iter().map(flat).collect::<Vec<_>>();
            Type::function(each(&function.inputs), each(&function.results))
        }
        None if ty.is_vector() => ty.with_shape([ty.shape().iter().fold(1_i64, |all, &size| all.saturating_mul(size))]),
        None => ty.clone(),
    }
}

fn flatten(ir: &mut Ir, op: Op) {
    let values = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
    let types: Vec<(Value, Type)> = values.map(|&value| (value, flat(ir.ty(value)))).collect();
    types.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
    for name in ["value", "function_type"] {
        let flattened: Option<Attr> = match ir.attr(op, name) {
            Some(Attr::Type(ty)) => Some(flat(ty).into()),
            Some(Attr::Dense(dense)) if dense.ty().is_vector() => {
                dense.reinterpreted(flat(dense.ty())).ok().map(Into::into)
            }
            _ => None,
        };
        flattened.into_iter().for_each(|value| ir.set_attr(op, name, value));
    }
}

fn shaped(b: &mut Builder, vector: Value, ty: Type) -> Value {
    if *b.ty(vector) == ty { vector } else { b.op(&SHAPE_CAST).operand(vector).value(ty) }
}

fn lower(b: &mut Builder, op: Op) -> Result<()> {
    let kind = iree_codegen::held_kind(b.attrs(op)).expect("the op is verified");
    let (tiles, outer) = (iree_codegen::permuted_tiles(b.attrs(op)).expect("the op is verified"), Generic::of(b, op));
    let (types, mut sizes) = (b.types(b.operands(op)), vec![1; outer.loops()]);
    let axes: Vec<Vec<usize>> = outer.maps.iter().map(|map| map.as_projection().expect("it is verified")).collect();
    for (axes, ty) in axes.iter().zip(&types) {
        axes.iter().zip(ty.shape()).for_each(|(&dim, &size)| sizes[dim] = size);
    }
    let is_small = |grid: &Grid| {
        sizes.iter().fold(grid.instruction_count(), |count, &size| count.saturating_mul(size)) <= MOST_INSTRUCTIONS
    };
    let grid = Grid::new(b, op, &*kind, tiles).filter(is_small).ok_or_else(|| {
        let error = b.error(op, format!("on vectors it can be at most {MOST_INSTRUCTIONS} instructions"));
        error.help("loop over smaller vectors, or give it tensors")
    })?;
    if let Some(mma) = kind.instruction().and(kind.subgroup_instruction()).filter(|_| !grid.is_native()) {
        let error = b.error(op, format!("is distributed, but its target lacks {}", mma.name));
        return Err(
            error.help("name one of the target's instructions, or give it whole tiles, with distributed = false")
        );
    }
    let mut vectors: Vec<Value> =
        outer.operands().zip(&types).map(|((value, _), ty)| shaped(b, value, flat(ty))).collect();
    let in_vector = |operand: usize, point: &[i64], places: &[i64]| -> Vec<i64> {
        let number = axes[operand].iter().fold(0, |number, &dim| number * sizes[dim] + point[dim]);
        let length: i64 = grid.tiles[operand].axes.iter().map(|(size, _)| size).product();
        places.iter().map(|place| number * length + place).collect()
    };
    let is_kept = |dim: &usize| outer.output_maps().iter().any(|map| map.uses_dim(*dim));
    let (kept, summed): (Vec<usize>, Vec<usize>) = (0..sizes.len()).partition(is_kept);
    let given = vectors.clone();
    for tile in points(&vec![0; sizes.len()], &kept, &sizes) {
        let first =
            |(operand, places): &(usize, Vec<i64>)| pick(b, given[*operand], &in_vector(*operand, &tile, places));
        let mut sums: Vec<Value> = grid.sums.iter().map(first).collect();
        for step in points(&tile, &summed, &sizes) {
            grid.update(b, &mut sums, |b, operand, places| pick(b, given[operand], &in_vector(operand, &step, places)));
        }
        for (sum, (operand, places)) in sums.into_iter().zip(&grid.sums) {
            let length = b.ty(given[*operand]).shape()[0];
            let mut lanes: Vec<i64> = (0..length).collect();
            (length..).zip(in_vector(*operand, &tile, places)).for_each(|(new, place)| lanes[place as usize] = new);
            let is_whole = lanes.iter().copied().eq(length..2 * length);
            vectors[*operand] = if is_whole { sum } else { vector::shuffle(b, vectors[*operand], sum, &lanes) };
        }
    }
    let outputs = vectors.into_iter().zip(types).skip(outer.inputs.len());
    let results: Vec<Value> = outputs.map(|(vector, ty)| shaped(b, vector, ty)).collect();
    b.replace_op(op, &results);
    Ok(())
}
