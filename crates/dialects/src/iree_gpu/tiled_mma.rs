//! The kinds of `inner_tiled` for GPUs: one matrix instruction, or a grid of them on tiles in the order of the lanes.

use super::{MMA_LAYOUT, Mma, Spread};
use crate::arith::{self, ArithBuilder};
use crate::iree_codegen::{InnerTile, InnerTileDesc, InnerTiledSemantics, TileInstruction, verify_product_maps};
use crate::linalg::IteratorKind::{self, Parallel, Reduction};
use crate::target::Target;
use crate::{amdgpu, iree_codegen, nvgpu, vector};
use tilery_ir::definition::{AttrKind, Verdict, attr, optional_attr};
use tilery_ir::{AffineExpr, AffineMap, Attr, Attrs, Builder, Ir, Op, ParametricDef, Type, Value, ensure};

const INTRINSICS: [&str; 3] = ["intrinsics_m", "intrinsics_n", "intrinsics_k"];
const SUBGROUPS: [&str; 3] = ["subgroups_m", "subgroups_n", "subgroups_k"];
const INTERLEAVING: [&str; 3] =
    ["operands_interleaving_intrinsics_m", "operands_interleaving_intrinsics_n", "operands_interleaving_intrinsics_k"];
const MOST_ALONG_AN_AXIS: i64 = 1024;

/// Which of M, N and K each axis of each operand's [`Mma::layouts`] is.
const AXES: [[usize; 2]; 3] = [[0, 2], [1, 2], [0, 1]];

pub static DATA_TILED_MMA_LAYOUT: ParametricDef =
    ParametricDef::new("iree_gpu.data_tiled_mma_layout", "A grid of one matrix instruction, in the order of its lanes")
        .params(&[
            attr("intrinsic", AttrKind::Keyword),
            optional_attr(INTRINSICS[0], AttrKind::I64),
            optional_attr(SUBGROUPS[0], AttrKind::I64),
            optional_attr(INTRINSICS[1], AttrKind::I64),
            optional_attr(SUBGROUPS[1], AttrKind::I64),
            optional_attr(INTRINSICS[2], AttrKind::I64),
            optional_attr(SUBGROUPS[2], AttrKind::I64),
            optional_attr(INTERLEAVING[0], AttrKind::I64Array),
            optional_attr(INTERLEAVING[1], AttrKind::I64Array),
            optional_attr(INTERLEAVING[2], AttrKind::I64Array),
        ])
        .format(
            "`<` struct($intrinsic, $intrinsics_m, $subgroups_m, $intrinsics_n, $subgroups_n, $intrinsics_k, \
             $subgroups_k, $operands_interleaving_intrinsics_m, $operands_interleaving_intrinsics_n, \
             $operands_interleaving_intrinsics_k) `>`",
        )
        .verify(|params| {
            let is_count = |name: &&str| (1..=MOST_ALONG_AN_AXIS).contains(&params.int(name).unwrap_or(1));
            ensure!(INTRINSICS.iter().chain(&SUBGROUPS).all(is_count), "needs counts from 1 to {MOST_ALONG_AN_AXIS}");
            Ok(())
        });

pub static MMA_SEMANTICS: ParametricDef =
    ParametricDef::new("iree_gpu.mma_semantics", "Whether tiles are one lane's parts, and may have any shape")
        .params(&[attr("distributed", AttrKind::Bool), attr("opaque", AttrKind::Bool)])
        .format("`<` struct($distributed, $opaque) `>`");

pub(super) static ATTRS: &[&ParametricDef] = &[&DATA_TILED_MMA_LAYOUT, &MMA_SEMANTICS];

pub(crate) fn mma_semantics(attr: &Attr) -> Option<InnerTiledSemantics> {
    let params = attr.as_instance(&MMA_SEMANTICS)?;
    let flag = |name| Some(params.get(name)?.as_int()? != 0);
    Some(InnerTiledSemantics { is_distributed: flag("distributed")?, is_opaque: flag("opaque")? })
}

/// Builds `sum + lhs * rhs` as an `inner_tiled` on one lane's registers.
pub fn multiply_in_lanes(b: &mut Builder, mma: &Mma, factors: [Value; 2], sum: Value) -> Value {
    let semantics = MMA_SEMANTICS.attr(Attrs::default().with("distributed", true).with("opaque", false));
    let (no_loops, ty) = (Attr::from(AffineMap::identity(0)), b.ty(sum).clone());
    let op = b.op(&iree_codegen::INNER_TILED).operands(&factors).operands(&[sum]);
    op.attr("indexing_maps", Attr::array(vec![no_loops; 3]))
        .attr("iterator_types", Attr::array(Vec::<Attr>::new()))
        .attr("kind", mma.to_attr())
        .attr("semantics", semantics)
        .value(ty)
}

/// The grid of a [`DATA_TILED_MMA_LAYOUT`]. Each array is for M, N and K.
#[derive(Clone, Debug)]
pub struct DataTiling {
    pub intrinsics: [i64; 3],
    pub subgroups: [i64; 3],
    /// The operands in which a lane's parts for neighbouring instructions lie together.
    pub interleaving: [Vec<i64>; 3],
}

#[derive(Clone, Debug)]
pub struct TiledMma {
    pub mma: Mma,
    /// `None` for a single instruction on plain matrices.
    pub data_tiling: Option<DataTiling>,
    /// Whether the lanes hold the sum as they would hold its transpose.
    is_column_major: bool,
}

/// One axis of a data-tiled operand.
#[derive(Clone, Copy)]
enum Axis {
    /// These two are along M, N or K.
    Subgroups(usize),
    Intrinsics(usize),
    /// These three are parts of the [`Spread`] of the operand's first or second axis.
    Outer(usize),
    Lanes(usize),
    Run(usize),
}

impl TiledMma {
    pub fn of(attr: &Attr) -> Option<Self> {
        let params = attr.as_instance(&MMA_LAYOUT).or(attr.as_instance(&DATA_TILED_MMA_LAYOUT))?;
        let mma = Mma::spelled(params.get("intrinsic")?.as_str()?)?;
        let count = |name| params.get(name).and_then(Attr::as_int).unwrap_or(1);
        let data_tiling = params.is(&DATA_TILED_MMA_LAYOUT).then(|| DataTiling {
            intrinsics: INTRINSICS.map(count),
            subgroups: SUBGROUPS.map(count),
            interleaving: INTERLEAVING.map(|name| params.get(name).and_then(Attr::to_ints).unwrap_or_default()),
        });
        let is_column_major = params.get("col_major").and_then(Attr::as_int).unwrap_or(0) != 0;
        // Swapping the factors transposes the sum only of a square instruction.
        (!is_column_major || mma.sizes[0] == mma.sizes[1]).then_some(Self { mma, data_tiling, is_column_major })
    }

    fn element(&self, operand: usize) -> Type {
        if operand < 2 { &self.mma.factor } else { &self.mma.sum }.clone()
    }

    /// An operand's axes with their sizes, from the outermost, and without those of one element.
    fn axes(&self, operand: usize) -> Vec<(i64, Axis)> {
        let (layout, along) = (self.mma.layouts()[operand], AXES[operand]);
        let (mut grid, mut interleaved) = (Vec::new(), Vec::new());
        if let Some(tiling) = &self.data_tiling {
            grid.extend(along.map(|dim| (tiling.subgroups[dim], Axis::Subgroups(dim))));
            for dim in along {
                let is_interleaved = tiling.interleaving[dim].contains(&(operand as i64));
                let list = if is_interleaved { &mut interleaved } else { &mut grid };
                list.push((tiling.intrinsics[dim], Axis::Intrinsics(dim)));
            }
        }
        let slowest_first = if layout[0].lane_stride > layout[1].lane_stride { [0, 1] } else { [1, 0] };
        grid.extend([1, 0].map(|axis| (layout[axis].outer, Axis::Outer(axis))));
        grid.extend(slowest_first.map(|axis| (layout[axis].lanes, Axis::Lanes(axis))));
        grid.extend(interleaved);
        grid.extend([0, 1].map(|axis| (layout[axis].run, Axis::Run(axis))));
        grid.retain(|&(size, _)| size > 1);
        grid
    }

    /// The axes of a data-tiled operand's tile, from the outermost: the size of each, whether it is a part of the
    /// matrix's rows (0) or columns (1), and a rank that orders those parts from the coarsest. The right factor is N by K.
    pub fn swizzle(&self, operand: usize) -> Vec<(i64, usize, usize)> {
        let side = |dim: usize| usize::from(AXES[operand][1] == dim);
        let place = |(size, axis): (i64, Axis)| match axis {
            Axis::Subgroups(dim) => (size, side(dim), 0),
            Axis::Intrinsics(dim) => (size, side(dim), 1),
            Axis::Outer(axis) => (size, axis, 2),
            Axis::Lanes(axis) => (size, axis, 3),
            Axis::Run(axis) => (size, axis, 4),
        };
        self.axes(operand).into_iter().map(place).collect()
    }

    /// How a data-tiled kind splits M, N and K into loops: as the operands that cannot merge any do.
    fn splits(&self) -> [Spread; 3] {
        let [[_, k], _, [m, n]] = self.mma.layouts();
        [m, n, k]
    }

    fn data_tile(&self, operand: usize) -> Vec<(i64, AffineExpr)> {
        let (layout, splits) = (self.mma.layouts()[operand], self.splits());
        let part = |axis: usize, number: usize| {
            let (dim, own) = (AXES[operand][axis], layout[axis]);
            let [outer, lane, run] = [2, 3, 4].map(|level| AffineExpr::dim(LOOPS_PER_AXIS * dim + level));
            if own == splits[dim] {
                return [outer, lane, run][number].clone();
            }
            let position = (outer * splits[dim].lanes + lane) * splits[dim].run + run;
            let (size, stride) = [(own.outer, own.lanes * own.run), (own.lanes, own.run), (own.run, 1)][number];
            if size == own.size() { position } else { position.floor_div(stride).modulo(size) }
        };
        let position = |axis: Axis| match axis {
            Axis::Subgroups(dim) => AffineExpr::dim(LOOPS_PER_AXIS * dim),
            Axis::Intrinsics(dim) => AffineExpr::dim(LOOPS_PER_AXIS * dim + 1),
            Axis::Outer(axis) => part(axis, 0),
            Axis::Lanes(axis) => part(axis, 1),
            Axis::Run(axis) => part(axis, 2),
        };
        self.axes(operand).into_iter().map(|(size, axis)| (size, position(axis))).collect()
    }
}

/// Subgroups, instructions, and the three parts of a [`Spread`].
const LOOPS_PER_AXIS: usize = 5;
const KINDS: [IteratorKind; 3] = [Parallel, Parallel, Reduction];

impl InnerTileDesc for TiledMma {
    fn operand_counts(&self) -> (usize, usize) {
        (2, 1)
    }

    fn verify_maps(&self, maps: &[AffineMap]) -> Verdict {
        verify_product_maps(maps)
    }

    fn loops(&self) -> Vec<(i64, IteratorKind)> {
        let Some(tiling) = &self.data_tiling else { return self.mma.sizes.into_iter().zip(KINDS).collect() };
        let of_axis = |(dim, split): (usize, Spread)| {
            [tiling.subgroups[dim], tiling.intrinsics[dim], split.outer, split.lanes, split.run]
                .map(|size| (size, KINDS[dim]))
        };
        self.splits().into_iter().enumerate().flat_map(of_axis).collect()
    }

    fn tiles(&self) -> Vec<InnerTile> {
        let plain = |dims: [usize; 2]| dims.map(|dim| (self.mma.sizes[dim], AffineExpr::dim(dim))).to_vec();
        let axes = |operand: usize| match self.data_tiling {
            Some(_) => self.data_tile(operand),
            None => plain([[0, 2], [2, 1], [0, 1]][operand]),
        };
        (0..3).map(|operand| InnerTile { element: self.element(operand), axes: axes(operand) }).collect()
    }

    fn update(&self, b: &mut Builder, elements: &[Value]) -> Vec<Value> {
        let [widen, multiply, add] = match self.mma.sum.is_float() {
            true => [&arith::EXTF, &arith::MULF, &arith::ADDF],
            false => [&arith::EXTSI, &arith::MULI, &arith::ADDI],
        };
        let [lhs, rhs] = [0, 1].map(|side| b.cast(widen, elements[side], &self.mma.sum));
        let product = b.binary(multiply, lhs, rhs);
        vec![b.binary(add, elements[2], product)]
    }

    /// One thread has whole tiles here, so it takes a row of sums at a time, in plain arithmetic.
    fn register_loops(&self, _: usize) -> Vec<usize> {
        vec![if self.data_tiling.is_some() { LOOPS_PER_AXIS + 3 } else { 1 }]
    }

    fn instruction(&self) -> Option<&dyn TileInstruction> {
        None
    }

    fn subgroup_instruction(&self) -> Option<&Mma> {
        Some(&self.mma)
    }

    fn distributed(&self) -> Option<Box<dyn InnerTileDesc>> {
        Some(Box::new(InLanes(self.clone())))
    }
}

/// One lane's part of a [`TiledMma`]. Its loops are the instructions along M, N and K, and then for each operand the
/// four along its register.
struct InLanes(TiledMma);

impl InnerTileDesc for InLanes {
    fn operand_counts(&self) -> (usize, usize) {
        self.0.operand_counts()
    }

    fn verify_maps(&self, maps: &[AffineMap]) -> Verdict {
        self.0.verify_maps(maps)
    }

    fn loops(&self) -> Vec<(i64, IteratorKind)> {
        let grid = self.0.data_tiling.as_ref().map_or([1; 3], |tiling| tiling.intrinsics);
        let registers = self.0.mma.layouts().map(|[first, second]| [second.outer, first.outer, first.run, second.run]);
        grid.into_iter().zip(KINDS).chain(registers.into_iter().flatten().map(|size| (size, Parallel))).collect()
    }

    fn tiles(&self) -> Vec<InnerTile> {
        let tile = |operand: usize| {
            let register = self.register_loops(operand);
            let held = |(size, axis): (i64, Axis)| match axis {
                Axis::Intrinsics(dim) => Some((size, AffineExpr::dim(dim))),
                Axis::Outer(axis) => Some((size, AffineExpr::dim(register[1 - axis]))),
                Axis::Run(axis) => Some((size, AffineExpr::dim(register[2 + axis]))),
                Axis::Subgroups(_) | Axis::Lanes(_) => None,
            };
            let mut axes: Vec<(i64, AffineExpr)> = self.0.axes(operand).into_iter().filter_map(held).collect();
            if self.0.data_tiling.is_none() || axes.is_empty() {
                let join = |(count, place): (i64, AffineExpr), (size, along)| (count * size, place * size + along);
                axes = vec![axes.into_iter().fold((1, AffineExpr::constant(0)), join)];
            }
            InnerTile { element: self.0.element(operand), axes }
        };
        (0..3).map(tile).collect()
    }

    fn update(&self, _: &mut Builder, _: &[Value]) -> Vec<Value> {
        unreachable!("a lane's sums depend on other lanes, so only the instruction computes them")
    }

    fn register_loops(&self, operand: usize) -> Vec<usize> {
        (3 + 4 * operand..).take(4).collect()
    }

    fn instruction(&self) -> Option<&dyn TileInstruction> {
        Some(self)
    }

    fn subgroup_instruction(&self) -> Option<&Mma> {
        Some(&self.0.mma)
    }
}

impl TileInstruction for InLanes {
    fn is_available(&self, ir: &Ir, op: Op) -> bool {
        Target::of(ir, op).gpu.is_some_and(|gpu| gpu.mmas().contains(&self.0.mma))
    }

    fn issue(&self, b: &mut Builder, registers: &[Value]) -> Vec<Value> {
        let sides = if self.0.is_column_major { [1, 0] } else { [0, 1] };
        let [lhs, rhs] = sides.map(|side| match b.ty(registers[side]).shape() {
            [1] => vector::extract(b, registers[side], 0),
            _ => registers[side],
        });
        let issue = if self.0.mma.is_nvidia() { nvgpu::mma } else { amdgpu::mma };
        vec![issue(b, &self.0.mma, lhs, rhs, registers[2])]
    }
}
