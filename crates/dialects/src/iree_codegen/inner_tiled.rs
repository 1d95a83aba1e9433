//! `inner_tiled`: a nest of loops whose body updates whole tiles, as its kind describes.

use super::{CPU_MMA_LAYOUT, CPU_MMA_SEMANTICS, CpuMma, CpuMmaSemantics};
use crate::linalg::{self, Generic, IteratorKind};
use tilery_ir::definition::{AttrKind, TypeRule, Verdict, attr, many, optional_attr, same_as};
use tilery_ir::{AffineExpr, AffineMap, Attr, Attrs, Builder, Dialect, Ir, Op, OpDef, Type, Value, ensure};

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
    /// The loops that one instruction runs: those along the lanes of its results, and those that each lane sums over.
    fn instruction_loops(&self) -> [Vec<usize>; 2];
    fn instruction(&self) -> Option<&dyn TileInstruction>;
}

/// The machine instruction that a kind names.
pub trait TileInstruction {
    /// Whether the target that `op` is compiled for has it.
    fn is_available(&self, ir: &Ir, op: Op) -> bool;
    /// The outputs' new registers. An output's has an element for each lane, and an input's one for each step of each.
    fn issue(&self, b: &mut Builder, registers: &[Value]) -> Vec<Value>;
}

/// An attribute that says how far an `inner_tiled` has been lowered.
pub trait InnerTiledSemantics {
    /// Whether a tile may have any shape with the right number of elements.
    fn is_opaque(&self) -> bool;
    /// The part of each of the kind's tiles that the op holds.
    fn tiles(&self, kind: &dyn InnerTileDesc) -> Vec<InnerTile>;
}

pub fn inner_tile_desc(attr: &Attr) -> Option<Box<dyn InnerTileDesc>> {
    Some(Box::new(CpuMma::of(attr.as_instance(&CPU_MMA_LAYOUT)?)?))
}

pub fn inner_tiled_semantics(attr: &Attr) -> Option<&'static dyn InnerTiledSemantics> {
    attr.as_instance(&CPU_MMA_SEMANTICS).map(|_| &CpuMmaSemantics as _)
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

fn semantics_of(ir: &Ir, op: Op) -> &'static dyn InnerTiledSemantics {
    ir.attr(op, "semantics").and_then(inner_tiled_semantics).expect("the verifier checks the attribute")
}

/// The tile of each operand, with its axes in the operand's order, from the op's attributes or its [`TILES_ATTR`].
pub fn permuted_tiles(attrs: &Attrs) -> Result<Vec<InnerTile>, String> {
    let kind = attrs.get("kind").and_then(inner_tile_desc).ok_or("needs a kind")?;
    let mut tiles = attrs.get("semantics").and_then(inner_tiled_semantics).ok_or("needs semantics")?.tiles(&*kind);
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
    let long_axes = |shape: &[i64]| shape.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
    for (number, ((value, map), tile)) in outer.operands().zip(permuted_tiles(ir.attrs(op))?).enumerate() {
        let found = Type::tensor(&ir.ty(value).shape()[map.results.len()..], ir.ty(value).element().clone());
        let wanted = Type::tensor(tile.axes.iter().map(|&(size, _)| size).collect::<Vec<_>>(), tile.element);
        let fits = match semantics_of(ir, op).is_opaque() {
            true => found.has_static_shape() && found.element_count() == wanted.element_count(),
            false => long_axes(found.shape()) == long_axes(wanted.shape()),
        };
        let fits = fits && found.element() == wanted.element();
        ensure!(fits, "needs the tile of operand #{number} to be {wanted}, but for unit axes, and it is {found}");
    }
    Ok(())
}

/// Replaces an `inner_tiled` on tensors by the `linalg.generic` over its own loops and those of its kind.
pub fn generalize_inner_tiled(ir: &mut Ir, op: Op) -> Op {
    let (kind, mut generic) = (kind_of(ir, op), Generic::of(ir, op));
    let (tiles, outer_loops) = (permuted_tiles(ir.attrs(op)).expect("the op is verified"), generic.loops());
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
    if has_microkernel || kind.instruction().is_some() {
        ir.set_attr(new, OUTER_LOOPS_ATTR, outer_loops as i64);
    }
    if !has_microkernel && kind.instruction().is_some() {
        let mut kept = Attrs::default();
        for name in ["kind", "semantics", "permutations"] {
            ir.attr(op, name).into_iter().for_each(|value| kept.set(name, value.clone()));
        }
        ir.set_attr(new, TILES_ATTR, kept);
    }
    let results = ir.results(new).to_vec();
    ir.replace_op(op, &results);
    new
}

/// The kind and the tiles that a [`TILES_ATTR`] states, if the op's operands still end in those tiles.
pub fn marked_tiles(ir: &Ir, op: Op) -> Option<(Box<dyn InnerTileDesc>, Vec<InnerTile>)> {
    let attrs = ir.attr(op, TILES_ATTR)?.as_dict()?;
    let (kind, tiles) = (inner_tile_desc(attrs.get("kind")?)?, permuted_tiles(attrs).ok()?);
    let ends_in = |(&operand, tile): (&Value, &InnerTile)| {
        let long = |sizes: Vec<i64>| sizes.into_iter().filter(|&size| size != 1).collect::<Vec<_>>();
        let (ty, sizes) = (ir.ty(operand), tile.axes.iter().map(|&(size, _)| size).collect());
        ty.is_tensor() && *ty.element() == tile.element && long(ty.shape().to_vec()).ends_with(&long(sizes))
    };
    let fits = ir.operands(op).len() == tiles.len() && ir.operands(op).iter().zip(&tiles).all(ends_in);
    fits.then_some((kind, tiles))
}

pub(super) fn part() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&CPU_MMA_LAYOUT, &CPU_MMA_SEMANTICS], ..Dialect::default() }
}
