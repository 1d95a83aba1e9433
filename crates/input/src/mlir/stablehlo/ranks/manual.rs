//! Spells out a `shard_map`. Around it every rank holds whole tensors: it takes its own tile of each operand, and
//! gathers each result.

use super::super::Lowered;
use super::collectives::divided;
use super::grid::{Grid, Numbering, look_up};
use super::tiling::{Tiling, each_shardy};
use crate::mlir::checked;
use tilery_dialects::stablehlo::collective::ALL_GATHER;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{sdy, stablehlo};
use tilery_ir::{Attr, Builder, DYNAMIC, Dense, Ir, Op, Type, Value, ensure};
use tilery_passes::Pass;

pub static EXPAND_MANUAL_SHARDING: Pass = Pass::new(
    "tilery-expand-manual-sharding",
    "Turns the borders of a shard_map into slices by rank, and collectives",
    |ir, root, _| {
        let mut has_expanded = false;
        for op in ir.descendants(root) {
            let b = &mut Builder::before(ir, op);
            let target = b.str_attr(op, "call_target_name").filter(|_| b.is(op, &stablehlo::CUSTOM_CALL));
            let results = match target {
                Some("SPMDFullToShardShape") => custom_call(b, op, true),
                Some("SPMDShardToFullShape") => custom_call(b, op, false),
                _ if b.is(op, &sdy::MANUAL_COMPUTATION) => computation(b, op),
                _ => continue,
            };
            let results = results.map_err(|why| b.error(op, format!("'{}' cannot be compiled: {why}", b.name(op))))?;
            ir.replace_op(op, &results);
            has_expanded = true;
        }
        if has_expanded {
            ir.descendants(root).into_iter().for_each(|op| remove_annotation(ir, op));
        }
        Ok(())
    },
);

/// With automatic axes, JAX also puts these into the bodies of reductions.
fn remove_annotation(ir: &mut Ir, op: Op) {
    let is_annotation = ir.is(op, &sdy::SHARDING_CONSTRAINT) || ir.str_attr(op, "call_target_name") == Some("Sharding");
    if let (true, &[source, ..], &[result]) = (is_annotation, ir.operands(op), ir.results(op))
        && ir.ty(source) == ir.ty(result)
    {
        ir.replace_op(op, &[source]);
    }
}

fn custom_call(b: &mut Builder, op: Op, enters: bool) -> Lowered<Vec<Value>> {
    // A second operand only states dynamic sizes.
    let (&[source, ..], &[result]) = (b.operands(op), b.results(op)) else {
        return Err("it needs an operand and one result".into());
    };
    let ty = b.ty(result).clone();
    // The sharding is that of the whole tensor.
    let holder = if enters { b.produced_by(source, &stablehlo::CUSTOM_CALL) } else { Some(op) };
    let text = holder.and_then(|holder| b.str_attr(holder, "mhlo.sharding")).unwrap_or("{replicated}");
    let tiling = Tiling::of_xla(text, ty.rank()).ok_or_else(|| format!("{text} is no sharding of {ty}"))?;
    Ok(vec![cross(b, op, source, &tiling, ty, enters)?])
}

fn computation(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let (body, operands) = (b.body(op), b.operands(op).to_vec());
    let [inputs, outputs] =
        [("in_shardings", operands.len()), ("out_shardings", b.results(op).len())].map(|(name, count)| {
            tilings(b, op, name)
                .filter(|all| all.len() == count)
                .ok_or(format!("its '{name}' do not fit its values and its mesh"))
        });
    let entering = operands.into_iter().zip(inputs?).zip(b.types(b.args(body)));
    let args =
        entering.map(|((whole, tiling), ty)| cross(b, op, whole, &tiling, ty, true)).collect::<Lowered<Vec<_>>>()?;
    let (outputs, point) = (outputs?, b.point);
    let tiles = b.inline_block(body, point, &args);
    let leaving = tiles.into_iter().zip(outputs).zip(b.types(b.results(op)));
    leaving.map(|((tile, tiling), ty)| cross(b, op, tile, &tiling, ty, false)).collect()
}

fn tilings(ir: &Ir, op: Op, name: &str) -> Option<Vec<Tiling>> {
    let manual: Vec<&str> = ir.attr(op, "manual_axes")?.as_array()?.iter().filter_map(Attr::as_str).collect();
    let tiling = |(mesh, sharding): (Option<String>, String)| {
        let mesh = match mesh {
            Some(name) => Some(sdy::text(ir, ir.find_symbol(ir.enclosing_symbol_table(op)?, &name)?, "mesh")?),
            None => None,
        };
        Tiling::of_shardy(&sharding, mesh, &manual)
    };
    each_shardy(sdy::text(ir, op, name)?)?.into_iter().map(tiling).collect()
}

/// `source` on the other side of the border, where it has the type `ty`.
fn cross(b: &mut Builder, op: Op, source: Value, tiling: &Tiling, ty: Type, enters: bool) -> Lowered {
    let given = b.ty(source).clone();
    let (whole, tile) = if enters { (&given, &ty) } else { (&ty, &given) };
    let fits = |((&whole, &tile), &count): ((&i64, &i64), &i64)| {
        [whole, tile].contains(&DYNAMIC) || tile.checked_mul(count) == Some(whole)
    };
    let has_axes = [whole.rank(), tile.rank()] == [tiling.counts.len(); 2] && whole.element() == tile.element();
    ensure!(
        has_axes && whole.shape().iter().zip(tile.shape()).zip(&tiling.counts).all(fits),
        "its sharding does not cut {whole} into {tile}"
    );
    let devices = tiling.devices.len() as i64;
    let (grid, mut value) = (Grid::of(b, op, devices)?, source);
    for (axis, &count) in tiling.counts.iter().enumerate().filter(|&(_, &count)| count > 1) {
        ensure!(devices == grid.partitions, "it is for {devices} devices, but the module has {}", grid.partitions);
        let groups = grid.as_ranks(Numbering::Partitions, &tiling.groups(axis));
        value = if enters { own_tile(b, grid, value, axis, &groups) } else { gathered(b, value, axis, count, &groups) };
    }
    Ok(if *b.ty(value) == ty { value } else { checked::cast(b, value, ty) })
}

fn own_tile(b: &mut Builder, grid: Grid, whole: Value, axis: usize, groups: &[Vec<i64>]) -> Value {
    let (rank, count, mut slice) = (grid.rank(b), groups[0].len() as i64, Slice::whole(&symbolic::dims(b, whole)));
    let tile = look_up(b, rank, groups.iter().flat_map(|group| group.iter().copied().zip(0..)), 0);
    let size = divided(b, &slice.sizes[axis], count);
    let complaint = format!("{count} devices cannot share axis {axis} equally");
    checked::same_shape(b, &slice.sizes[axis..=axis], &[size.clone() * count], &complaint);
    (slice.offsets[axis], slice.sizes[axis]) = (&size * &Size::symbol(tile), size);
    tensor::extract_slice(b, whole, &slice)
}

fn gathered(b: &mut Builder, tile: Value, axis: usize, count: i64, groups: &[Vec<i64>]) -> Value {
    let mut shape = b.ty(tile).shape().to_vec();
    if shape[axis] != DYNAMIC {
        shape[axis] = shape[axis].saturating_mul(count);
    }
    let (ty, ranks) = (b.ty(tile).with_shape(shape), groups.iter().flatten().map(|&rank| rank as u64));
    let groups = Dense::from_bits(Type::tensor([groups.len() as i64, count], Type::I64), ranks);
    let gather = b.op(&ALL_GATHER).operand(tile).attr("all_gather_dim", axis as i64).attr("replica_groups", groups);
    gather.attr("use_global_device_ids", Attr::Unit).value(ty)
}
