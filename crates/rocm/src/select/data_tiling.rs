//! Rewrites a product as an `inner_tiled` between the packing of its operands and the unpacking of its result.

use crate::product::{self, AXES};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow;
use tilery_dialects::iree_codegen::{self, INNER_TILED};
use tilery_dialects::iree_gpu::{MMA_SEMANTICS, TiledMma};
use tilery_dialects::linalg::{self, IteratorKind};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_global_opt::views::{inverse, reordered, transpose};
use tilery_ir::{AffineMap, Attr, Attrs, Builder, Ir, Op, Result, Type, Value};

/// A product without batch loops, whose loops count as three.
pub(super) struct Matmul {
    pub types: [Type; 3],
    /// Whether it has just M, N and K, and its operands their [`AXES`].
    pub is_transposed: bool,
    /// The loop of each axis of each operand.
    axes: Vec<Vec<usize>>,
    /// The loops that make up M, N and K.
    groups: [Vec<usize>; 3],
    loop_sizes: Vec<Size>,
}

impl Matmul {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (generic, types) = product::plain(ir, op)?;
        let axes: Vec<Vec<usize>> = generic.maps.iter().map(AffineMap::as_projection).collect::<Option<_>>()?;
        let shared = |one: usize, other: usize, third: usize| -> Vec<usize> {
            axes[one].iter().copied().filter(|dim| axes[other].contains(dim) && !axes[third].contains(dim)).collect()
        };
        let groups = [shared(2, 0, 1), shared(2, 1, 0), shared(0, 1, 2)];
        let covers =
            |operand: usize| axes[operand].len() == AXES[operand].iter().map(|&it| groups[it].len()).sum::<usize>();
        let is_whole = (0..3).all(covers) && groups.iter().map(Vec::len).sum::<usize>() == generic.loops();
        let loop_sizes = generic.loop_sizes(ir, &mut Shapes::default());
        is_whole.then(|| Self { types, is_transposed: axes == AXES, axes, groups, loop_sizes })
    }

    fn size(&self, group: usize) -> Size {
        Size::product(self.groups[group].iter().map(|&dim| &self.loop_sizes[dim]))
    }

    /// M, N and K, of which any may be dynamic.
    pub fn sizes(&self) -> [i64; 3] {
        [0, 1, 2].map(|group| self.size(group).static_or_dynamic())
    }

    pub fn tile(&self, b: &mut Builder, op: Op, layout: Attr) -> Result<()> {
        let kind = TiledMma::of(&layout).expect("it was selected as one");
        let tiling = kind.data_tiling.as_ref().expect("it is data-tiled");
        let sides = [0, 1, 2].map(|group| {
            let (size, tile) =
                (self.size(group), kind.mma.sizes[group] * tiling.intrinsics[group] * tiling.subgroups[group]);
            let [length, step] = [size.materialize(b), b.index(tile)];
            let count = b.binary(&arith::CEILDIVUI, length, step);
            Side { count: Shapes::default().size(b, count), size, tile }
        });
        let packings =
            [0, 1, 2].map(|operand| Packing::new(AXES[operand].map(|it| &sides[it]), &kind.swizzle(operand)));
        let orders = [0, 1, 2].map(|operand| {
            let loops = AXES[operand].into_iter().flat_map(|group| &self.groups[group]);
            loops.filter_map(|dim| self.axes[operand].iter().position(|own| own == dim)).collect::<Vec<usize>>()
        });
        let [lhs, rhs, first] =
            [0, 1, 2].map(|number| packings[number].pack(b, b.operand(op, number), &orders[number]));

        let (ty, maps) = (b.ty(first).clone(), AXES.map(|axes| AffineMap::projection(3, axes)));
        let semantics = MMA_SEMANTICS.attr(Attrs::default().with("distributed", false).with("opaque", false));
        let iterators = [IteratorKind::Parallel, IteratorKind::Parallel, IteratorKind::Reduction];
        let tiled = b.op(&INNER_TILED).operands(&[lhs, rhs]).operand(first).attr("indexing_maps", Attr::array(maps));
        let tiled =
            tiled.attr("iterator_types", Attr::array(iterators)).attr("kind", layout).attr("semantics", semantics);
        let tiled = tiled.results([ty]).build();

        let sizes = symbolic::dims(b, b.result(op));
        let matrix = packings[2].unpack(b, b.result(tiled));
        let grouped = flow::reshape(b, matrix, &reordered(&sizes, &orders[2]));
        let (result, ty) = (transpose(b, grouped, &inverse(&orders[2])), b.ty(b.result(op)).clone());
        let result = flow::reshape_to(b, result, ty, &sizes);
        b.replace_op(op, &[result]);
        iree_codegen::generalize_inner_tiled(b, tiled)
    }
}

/// M, N or K in whole tiles.
struct Side {
    size: Size,
    tile: i64,
    count: Size,
}

/// How a matrix becomes tiles.
struct Packing {
    sizes: [Size; 2],
    padded: [Size; 2],
    /// The padded matrix with each of its two axes split, and the order in which those parts are stored.
    split: Vec<Size>,
    order: Vec<usize>,
}

impl Packing {
    fn new(sides: [&Side; 2], swizzle: &[(i64, usize, usize)]) -> Self {
        let outer = [0, 1].map(|axis| (sides[axis].count.clone(), axis, None));
        let inner = swizzle.iter().map(|&(size, axis, rank)| (size.into(), axis, Some(rank)));
        let stored: Vec<(Size, usize, Option<usize>)> = outer.into_iter().chain(inner).collect();
        let mut unmoved: Vec<usize> = (0..stored.len()).collect();
        unmoved.sort_by_key(|&place| (stored[place].1, stored[place].2));
        Self {
            sizes: sides.map(|side| side.size.clone()),
            padded: sides.map(|side| side.count.clone() * side.tile),
            split: unmoved.iter().map(|&place| stored[place].0.clone()).collect(),
            order: inverse(&unmoved),
        }
    }

    /// `order` brings the operand's axes into that of the matrix.
    fn pack(&self, b: &mut Builder, operand: Value, order: &[usize]) -> Value {
        if linalg::is_zero(b, operand) {
            let element = b.ty(operand).element().clone();
            let zero = b.number(0.0, &element);
            return linalg::filled(b, zero, &reordered(&self.split, &self.order));
        }
        let (grouped, element) = (transpose(b, operand, order), b.ty(operand).element().clone());
        let (matrix, zero) = (flow::reshape(b, grouped, &self.sizes), b.number(0.0, &element));
        let extra = [0, 1].map(|axis| &self.padded[axis] - &self.sizes[axis]);
        let padded = tensor::pad(b, matrix, &[0.into(), 0.into()], &extra, zero);
        let split = flow::reshape(b, padded, &self.split);
        transpose(b, split, &self.order)
    }

    fn unpack(&self, b: &mut Builder, tiles: Value) -> Value {
        let split = transpose(b, tiles, &inverse(&self.order));
        let padded = flow::reshape(b, split, &self.padded);
        tensor::extract_slice(b, padded, &Slice::whole(&self.sizes))
    }
}
