//! `inner_tiled`: a nest of loops whose body updates whole tiles, as its kind describes.

use super::{CPU_MMA_LAYOUT, CPU_MMA_SEMANTICS, CpuMma};
use crate::iree_gpu::{Mma, TiledMma, mma_semantics};
use crate::linalg::{self, Generic, IteratorKind};
use crate::{flow, symbolic};
use tilery_ir::definition::{AttrKind, TypeRule, Verdict, attr, many, optional_attr, same_as};
use tilery_ir::{
    AffineExpr, AffineMap, Attr, Attrs, Builder, Dialect, InsertPoint, Ir, Op, OpDef, Type, Value, ensure,
};

/// On a generic that was an `inner_tiled`: how many of its loops, the first ones, lie outside the tiles.
pub const OUTER_LOOPS_ATTR: &str = "tilery.outer_loops";
/// On such a generic, and on the call that stands for it: its kind, semantics and permutations, if the kind names an
/// instruction. Each variant decides whether it has that.
pub const TILES_ATTR: &str = "tilery.inner_tiles";

/// One operand's tile.
#[derive(Clone)]
pub struct InnerTile {
    pub element: Type,
    /// Each axis's size, and its position in terms of the kind's loops.
    pub axes: Vec<(i64, AffineExpr)>,
}

/// An attribute that says what an `inner_tiled` does to one tile of each operand.
pub trait InnerTileDesc {
    /// How many inputs and outputs it has.
    fn operand_counts(&self) -> (usize, usize);
    fn verify_maps(&self, maps: &[AffineMap]) -> Verdict;
    /// The loops within a tile, each with its size.
    fn loops(&self) -> Vec<(i64, IteratorKind)>;
    fn tiles(&self) -> Vec<InnerTile>;
    /// The outputs' new elements at one point of those loops, from an element of each operand.
    fn update(&self, b: &mut Builder, elements: &[Value]) -> Vec<Value>;
    /// The loops along one instruction's register of an operand.
    fn register_loops(&self, operand: usize) -> Vec<usize>;
    /// The instruction with which one thread updates its tiles.
    fn instruction(&self) -> Option<&dyn TileInstruction>;
    /// The instruction with which a GPU's subgroup does.
    fn subgroup_instruction(&self) -> Option<&Mma> {
        None
    }
    /// The part of the work that each lane of that subgroup has.
    fn distributed(&self) -> Option<Box<dyn InnerTileDesc>> {
        None
    }
}

/// The machine instruction that a kind names.
pub trait TileInstruction {
    /// Whether the target that `op` is compiled for has it.
    fn is_available(&self, ir: &Ir, op: Op) -> bool;
    /// The outputs' new registers, from those of all operands.
    fn issue(&self, b: &mut Builder, registers: &[Value]) -> Vec<Value>;
}

/// What an attribute says of how far an `inner_tiled` has been lowered.
#[derive(Clone, Copy, Default)]
pub struct InnerTiledSemantics {
    /// Whether a tile may have any shape with the right number of elements.
    pub is_opaque: bool,
    /// Whether the op holds only one lane's part of each tile.
    pub is_distributed: bool,
}

pub fn inner_tile_desc(attr: &Attr) -> Option<Box<dyn InnerTileDesc>> {
    match attr.as_instance(&CPU_MMA_LAYOUT) {
        Some(params) => Some(Box::new(CpuMma::of(params)?)),
        None => Some(Box::new(TiledMma::of(attr)?)),
    }
}

pub fn inner_tiled_semantics(attr: &Attr) -> Option<InnerTiledSemantics> {
    attr.as_instance(&CPU_MMA_SEMANTICS).map(|_| InnerTiledSemantics::default()).or_else(|| mma_semantics(attr))
}

/// The kind as the op holds its tiles, from the op's attributes or its [`TILES_ATTR`].
pub fn held_kind(attrs: &Attrs) -> Result<Box<dyn InnerTileDesc>, String> {
    let kind = attrs.get("kind").and_then(inner_tile_desc).ok_or("needs a kind")?;
    match attrs.get("semantics").and_then(inner_tiled_semantics).ok_or("needs semantics")?.is_distributed {
        true => kind.distributed().ok_or_else(|| "has a kind that no lanes share, so it cannot be distributed".into()),
        false => Ok(kind),
    }
}

pub(crate) fn verify_product_maps(maps: &[AffineMap]) -> Verdict {
    let is_shared = |dim| maps.iter().filter(|map| map.uses_dim(dim)).count() > 1;
    ensure!((0..maps[0].dims).all(is_shared), "needs each loop to index two operands, as a product's do");
    Ok(())
}

const TILED: TypeRule = TypeRule::Such("a ranked tensor or a vector", |ty| ty.is_tensor() || ty.is_vector());

const PERMUTATIONS: AttrKind = AttrKind::Such("an array of array<i64>", |lists| {
    lists.as_array().is_some_and(|lists| lists.iter().all(|list| list.as_dense_array().is_some()))
});

crate::define_ops! { OPS:
    INNER_TILED = OpDef::new("iree_codegen.inner_tiled", "Loops over its operands' outer axes, with a tile of each at a time")
        .pure()
        .operands(&[many("inputs", TILED), many("outputs", TILED)])
        .results(&[many("results", same_as("outputs"))])
        .attrs(&[
            attr("indexing_maps", linalg::MAPS),
            attr("iterator_types", linalg::ITERATORS),
            attr("kind", AttrKind::Such("a kind of tile", |kind| inner_tile_desc(kind).is_some())),
            attr("semantics", AttrKind::Such("tile semantics", |given| inner_tiled_semantics(given).is_some())),
            optional_attr("permutations", PERMUTATIONS),
        ])
        .format("`ins` `(` $inputs `)` `outs` `(` $outputs `)` attr-dict `:` type($inputs) `into` type($outputs)")
        .verify(verify);
}

fn kind_of(ir: &Ir, op: Op) -> Box<dyn InnerTileDesc> {
    ir.attr(op, "kind").and_then(inner_tile_desc).expect("the verifier checks the attribute")
}

fn semantics_of(ir: &Ir, op: Op) -> InnerTiledSemantics {
    ir.attr(op, "semantics").and_then(inner_tiled_semantics).expect("the verifier checks the attribute")
}

/// The tile of each operand, with its axes in the operand's order, from the op's attributes or its [`TILES_ATTR`].
pub fn permuted_tiles(attrs: &Attrs) -> Result<Vec<InnerTile>, String> {
    let mut tiles = held_kind(attrs)?.tiles();
    let Some(permutations) = attrs.get("permutations").and_then(Attr::as_array) else { return Ok(tiles) };
    ensure!(permutations.len() == tiles.len(), "needs a permutation for each of its {} operands", tiles.len());
    for (number, (tile, order)) in tiles.iter_mut().zip(permutations).enumerate() {
        let (order, rank) = (order.as_dense_array().unwrap_or_default(), tile.axes.len());
        let reorders = order.len() == rank && (0..rank as i64).all(|axis| order.contains(&axis));
        ensure!(reorders, "needs permutation #{number} to reorder the {rank} axes of its tile");
        tile.axes = order.iter().map(|&axis| tile.axes[axis as usize].clone()).collect();
    }
    Ok(tiles)
}

fn long_axes(shape: &[i64]) -> Vec<i64> {
    shape.iter().copied().filter(|&size| size != 1).collect()
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let (kind, outer) = (kind_of(ir, op), Generic::of(ir, op));
    let (inputs, outputs) = kind.operand_counts();
    let has_operands = (outer.inputs.len(), outer.outputs.len(), ir.results(op).len()) == (inputs, outputs, outputs);
    ensure!(has_operands, "needs {inputs} inputs and {outputs} outputs for its kind, and a result for each output");
    ensure!(outer.maps.len() == inputs + outputs, "needs an indexing map for each operand");
    let mut bounds = vec![None; outer.loops()];
    for (number, (value, map)) in outer.operands().enumerate() {
        let shape = ir.ty(value).shape();
        let loops = map.as_projection().filter(|_| map.dims == outer.loops() && map.symbols == 0);
        let loops = loops.filter(|loops| (0..loops.len()).all(|axis| !loops[..axis].contains(&loops[axis])));
        let loops = loops.ok_or_else(|| format!("needs map #{number} to choose among its {} loops", outer.loops()))?;
        ensure!(loops.len() < shape.len(), "needs map #{number} to leave some axes of its operand to the tile");
        for (dim, &size) in loops.into_iter().zip(shape) {
            ensure!(*bounds[dim].get_or_insert(size) == size, "has operands that differ in the size of loop {dim}");
        }
    }
    ensure!(!bounds.contains(&None), "has a loop that indexes no operand");
    kind.verify_maps(&outer.maps)?;
    for (number, ((value, map), tile)) in outer.operands().zip(permuted_tiles(ir.attrs(op))?).enumerate() {
        let found = Type::tensor(&ir.ty(value).shape()[map.results.len()..], ir.ty(value).element().clone());
        let wanted = Type::tensor(tile.axes.iter().map(|&(size, _)| size).collect::<Vec<_>>(), tile.element);
        let fits = match semantics_of(ir, op).is_opaque {
            true => found.has_static_shape() && found.element_count() == wanted.element_count(),
            false => long_axes(found.shape()) == long_axes(wanted.shape()),
        };
        let fits = fits && found.element() == wanted.element();
        ensure!(fits, "needs the tile of operand #{number} to be {wanted}, but for unit axes, and it is {found}");
    }
    Ok(())
}

/// Replaces an `inner_tiled` on tensors by the `linalg.generic` over its own loops and those of its kind.
pub fn generalize_inner_tiled(ir: &mut Ir, op: Op) -> tilery_ir::Result<()> {
    if semantics_of(ir, op).is_distributed {
        let error = ir.error(op, "is distributed, so it needs vectors in a GPU kernel that is written on buffers");
        return Err(error.help("give it whole tiles, with distributed = false"));
    }
    let tiles = permuted_tiles(ir.attrs(op)).expect("the op is verified");
    shape_opaque_tiles(&mut Builder::before(ir, op), op, &tiles);
    let (kind, mut generic) = (kind_of(ir, op), Generic::of(ir, op));
    let outer_loops = generic.loops();
    // The maps decide what is summed, whatever the iterator types say.
    let is_kept = |dim| generic.output_maps().iter().any(|map| map.uses_dim(dim));
    let iterator = |dim| if is_kept(dim) { IteratorKind::Parallel } else { IteratorKind::Reduction };
    generic.iterators = (0..outer_loops).map(iterator).collect();
    let mut open_loop = |kind| {
        generic.iterators.push(kind);
        AffineExpr::dim(generic.iterators.len() - 1)
    };
    let position = |(size, kind)| if size == 1 { AffineExpr::constant(0) } else { open_loop(kind) };
    let inner: Vec<AffineExpr> = kind.loops().into_iter().map(position).collect();
    let mut all_axes = Vec::new();
    for (number, ((&value, map), tile)) in ir.operands(op).iter().zip(&generic.maps).zip(tiles).enumerate() {
        let (mut axes, mut long) = (map.results.clone(), tile.axes.into_iter().filter(|&(size, _)| size != 1));
        for &size in &ir.ty(value).shape()[axes.len()..] {
            axes.push(match size {
                1 if number < generic.inputs.len() => AffineExpr::constant(0),
                1 => open_loop(IteratorKind::Parallel),
                _ => long.next().expect("the op is verified").1.substitute(&inner),
            });
        }
        all_axes.push(axes);
    }
    generic.maps = all_axes.into_iter().map(|axes| AffineMap::new(generic.iterators.len(), axes)).collect();
    let b = &mut Builder::before(ir, op);
    let new = generic.build(b, |b, elements| kind.update(b, elements));
    let is_own = |name: &str| name == "operandSegmentSizes" || INNER_TILED.attrs.iter().any(|spec| spec.name == name);
    for (name, value) in ir.attrs(op).clone().iter().filter(|(name, _)| !is_own(name)) {
        ir.set_attr(new, name.to_string(), value.clone());
    }
    let has_microkernel = super::requested_ukernel(ir, op).is_some();
    let has_instruction = kind.instruction().is_some() || kind.subgroup_instruction().is_some();
    if has_microkernel || has_instruction {
        ir.set_attr(new, OUTER_LOOPS_ATTR, outer_loops as i64);
    }
    if !has_microkernel && has_instruction {
        let mut kept = Attrs::default();
        for name in ["kind", "semantics", "permutations"] {
            ir.attr(op, name).into_iter().for_each(|value| kept.set(name, value.clone()));
        }
        ir.set_attr(new, TILES_ATTR, kept);
    }
    let results = ir.results(new).to_vec();
    ir.replace_op(op, &results);
    Ok(())
}

/// Reshapes each operand whose tile has another shape than its kind's, and such a result back.
fn shape_opaque_tiles(b: &mut Builder, op: Op, tiles: &[InnerTile]) {
    let outer = Generic::of(b, op);
    for (number, ((value, map), tile)) in outer.operands().zip(tiles).enumerate() {
        let (rank, wanted) = (map.results.len(), Vec::from_iter(tile.axes.iter().map(|&(size, _)| size)));
        if long_axes(&b.ty(value).shape()[rank..]) == long_axes(&wanted) {
            continue;
        }
        let given = symbolic::dims(b, value);
        let sizes = Vec::from_iter(given[..rank].iter().cloned().chain(wanted.into_iter().map(Into::into)));
        let shaped = flow::reshape(b, value, &sizes);
        b.set_operand(op, number, shaped);
        let Some(result) = number.checked_sub(outer.inputs.len()).map(|output| b.results(op)[output]) else { continue };
        let (users, stated, ty) = (b.users(result), b.ty(result).clone(), b.ty(shaped).clone());
        b.set_type(result, ty);
        let after = InsertPoint::after(b, op);
        let back = flow::reshape_to(&mut b.at(after), result, stated, &given);
        b.replace_uses_if(result, back, |_, used| users.contains(&used.op));
    }
}

/// The kind and the tiles that a [`TILES_ATTR`] states, if the op's operands still end in those tiles.
pub fn marked_tiles(ir: &Ir, op: Op) -> Option<(Box<dyn InnerTileDesc>, Vec<InnerTile>)> {
    let attrs = ir.attr(op, TILES_ATTR)?.as_dict()?;
    let (kind, tiles) = (inner_tile_desc(attrs.get("kind")?)?, permuted_tiles(attrs).ok()?);
    let ends_in = |(&operand, tile): (&Value, &InnerTile)| {
        let (ty, sizes) = (ir.ty(operand), Vec::from_iter(tile.axes.iter().map(|&(size, _)| size)));
        ty.is_tensor() && *ty.element() == tile.element && long_axes(ty.shape()).ends_with(&long_axes(&sizes))
    };
    let fits = ir.operands(op).len() == tiles.len() && ir.operands(op).iter().zip(&tiles).all(ends_in);
    fits.then_some((kind, tiles))
}

pub(super) fn part() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&CPU_MMA_LAYOUT, &CPU_MMA_SEMANTICS], ..Dialect::default() }
}
