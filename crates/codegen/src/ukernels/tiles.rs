//! Gives each workgroup one tile of a kernel's op, and of the elementwise ops between that and the store.

use crate::{kernel, steps};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen;
use tilery_dialects::iree_tensor_ext::{self as ext, DISPATCH_TENSOR_LOAD as LOAD, DISPATCH_TENSOR_STORE as STORE};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{self, Shapes, Size, Symbol};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, DYNAMIC, HashSet, Ir, Mapping, Op, Value};
use tilery_passes::remove_dead_ops;

/// A kernel that is one generic, then any elementwise ones, and their stores.
pub(super) struct Nest {
    function: Op,
    chain: Vec<Op>,
    stores: Vec<Op>,
    /// Those of the first op's loops.
    pub sizes: Vec<Size>,
}

/// A tile along one loop or axis.
#[derive(Clone)]
struct Span {
    offset: Size,
    size: Size,
    /// It has one step, and the tile has no axis for it.
    is_dropped: bool,
}

/// Whether it is a generic, or the call that stands for one and has kept its maps.
pub fn has_loops(ir: &Ir, op: Op) -> bool {
    let is_whole = || {
        let generic = Generic::of(ir, op);
        let fits = |(value, map): (Value, &AffineMap)| {
            (map.dims, map.symbols, map.results.len()) == (generic.loops(), 0, ir.ty(value).rank())
        };
        generic.maps.len() == ir.operands(op).len()
            && generic.maps.len() == generic.inputs.len() + ir.results(op).len()
            && generic.outputs.len() == ir.results(op).len()
            && generic.operands().all(fits)
            && generic.has_loop_sizes()
    };
    ir.is(op, &linalg::GENERIC)
        || (ir.is(op, &iree_codegen::UKERNEL_GENERIC) && !ir.results(op).is_empty() && is_whole())
}

/// Whether a part of the loop touches just that part of the operands' axes, and computes what it would in the whole.
fn is_separable(ir: &Ir, op: Op, generic: &Generic, dim: usize) -> bool {
    let is_plain = |expr: &AffineExpr| !expr.uses_dim(dim) || expr.as_dim() == Some(dim);
    let reads_position = |&index: &Op| ir.int_attr(index, "dim") == Some(dim as i64);
    generic.iterators[dim] == IteratorKind::Parallel
        && generic.maps.iter().all(|map| map.results.iter().all(is_plain))
        && generic.output_maps().iter().all(|map| map.results.iter().filter(|expr| expr.uses_dim(dim)).count() == 1)
        && !ir.find_all(op, &linalg::INDEX_OP).iter().any(reads_position)
        && !ir.array_attr(op, "tilery.whole_loops").contains(&(dim as i64))
}

/// The elementwise op that is the only reader of `op`, if any tile of one is a tile of the other.
fn follower(ir: &Ir, op: Op) -> Option<Op> {
    let [result] = *ir.results(op) else { return None };
    let [used] = ir.uses(result) else { return None };
    let next = Some(used.op).filter(|&next| ir.is(next, &linalg::GENERIC) && ir.block_of(next) == ir.block_of(op))?;
    let generic = Generic::of(ir, next);
    let follows = generic.operands().any(|(value, map)| value == result && map.is_permutation())
        && Generic::of(ir, op).is_regular()
        && (0..generic.loops()).all(|dim| is_separable(ir, next, &generic, dim))
        && iree_codegen::requested_ukernel(ir, next).is_none();
    follows.then_some(next)
}

impl Nest {
    /// `None` if the kernel does anything else, or shares out its own work.
    pub fn of(ir: &Ir, function: Op, op: Op) -> Option<Self> {
        let (export, ops) = (kernel::export_of(ir, function)?, ir.ops(ir.body(function)));
        let is_own_work = |&op: &Op| {
            matches!(ir.def(op).dialect(), "scf" | "memref")
                || [&hal::WORKGROUP_ID, &hal::WORKGROUP_COUNT, &iree_codegen::WORKGROUP_COUNT_HINT]
                    .contains(&ir.def(op))
                || ir.operands(op).iter().any(|&operand| ir.ty(operand).is_memref())
        };
        let is_open = !ir.find_all(export, &ext::WORKGROUP_COUNT_FROM_SLICE).is_empty();
        if !is_open || !has_loops(ir, op) || ir.parent(op) != Some(function) || ops.iter().any(is_own_work) {
            return None;
        }
        let chain: Vec<Op> = std::iter::successors(Some(op), |&op| follower(ir, op)).collect();
        let stores: Vec<Op> = ops.iter().copied().filter(|&op| ir.is(op, &STORE)).collect();
        let stands_alone = |&store: &Op| {
            ir.producer(ir.get(store, "value")) == chain.last().copied()
                && ops.iter().all(|&other| other == store || !steps::share_memory(ir, store, other))
        };
        let is_only_stored = ir
            .results(chain[chain.len() - 1])
            .iter()
            .all(|&result| ir.users(result).iter().all(|user| stores.contains(user)));
        let sizes = Generic::of(ir, op).loop_sizes(ir, &mut Shapes::default());
        let is_counted = |symbol| matches!(symbol, Symbol::Value(value) if steps::follows_from_workload(ir, value, &mut HashSet::default()));
        let is_nest = !stores.is_empty() && stores.iter().all(stands_alone) && is_only_stored;
        (is_nest && sizes.iter().flat_map(Size::symbols).all(is_counted)).then_some(Self {
            function,
            chain,
            stores,
            sizes,
        })
    }

    pub fn may_split(&self, ir: &Ir, dim: usize) -> bool {
        let op = self.chain[0];
        let is_outer = ir.int_attr(op, iree_codegen::OUTER_LOOPS_ATTR).is_none_or(|count| (dim as i64) < count);
        is_outer && is_separable(ir, op, &Generic::of(ir, op), dim)
    }

    /// `tile` has a size for each loop, where 0 is all of it. The loops `dropped`, whose size is 1, leave the op.
    pub fn distribute(self, ir: &mut Ir, tile: &[i64], dropped: &[usize]) {
        let counted = kernel::Kernel::of(ir, self.function).filter(|_| ir.is(self.chain[0], &linalg::GENERIC));
        if let Some((export, whole)) = kernel::export_of(ir, self.function).zip(counted) {
            crate::flops::annotate(ir, export, &whole);
        }
        let b = &mut Builder::before(ir, self.stores[self.stores.len() - 1]);
        b.loc = b.location(self.chain[0]).clone();
        let mut spans = self.place_in_grid(b, tile, dropped);
        let (mut tiled, mut previous) = (Mapping::default(), None);
        for &op in &self.chain {
            let generic = Generic::of(b, op);
            if let Some((result, axes)) = previous {
                let (_, map) = generic.operands().find(|&(value, _)| value == result).expect("it follows that op");
                let axes: Vec<Span> = axes;
                spans = (0..generic.loops()).filter_map(|dim| Some(axes[map.position_of(dim)?].clone())).collect();
            }
            tile_generic(b, op, &spans, &mut tiled);
            previous = Some((b.results(op)[0], axes_of(b, generic.outputs[0], &generic.output_maps()[0], &spans)));
        }
        let last = Generic::of(b, self.chain[self.chain.len() - 1]);
        for &store in &self.stores {
            let value = b.get(store, "value");
            let axes = axes_of(b, last.outputs[b.position(value)], &last.output_maps()[b.position(value)], &spans);
            let (slice, target, dims) =
                (within(b, store, value, &axes), b.get(store, "target"), b.port(store, "target_dims").to_vec());
            let operands = slice.materialize(b);
            operands.add_to(b.op(&STORE).operand(tiled.get(value)).operand(target).operands(&dims)).build();
        }
        self.stores.iter().for_each(|&store| ir.erase(store));
        remove_dead_ops(ir, self.function);
    }

    /// Numbers the tiles along x, those of the last loop side by side.
    fn place_in_grid(&self, b: &mut Builder, tile: &[i64], dropped: &[usize]) -> Vec<Span> {
        let (mut spans, mut rest) = (Vec::new(), hal::workgroup_id(b, 0));
        let mut total = b.index(1);
        let is_split = |dim: usize| {
            tile[dim] > 0 && self.sizes[dim].as_constant().is_none_or(|size| size > tile[dim] || size == 0)
        };
        for (dim, size) in self.sizes.iter().enumerate().rev() {
            let mut span = Span { offset: 0.into(), size: size.clone(), is_dropped: dropped.contains(&dim) };
            if is_split(dim) {
                let (length, step) = (size.materialize(b), b.index(tile[dim]));
                let count = b.binary(&arith::CEILDIVUI, length, step);
                let mut number = rest;
                if (0..dim).any(is_split) {
                    (number, rest) = (b.binary(&arith::REMUI, rest, count), b.binary(&arith::DIVUI, rest, count));
                }
                total = b.binary(&arith::MULI, total, count);
                span.offset = Size::symbol(number) * tile[dim];
                span.size = tile[dim].into();
                if tile[dim] > 1 && size.as_constant().is_none_or(|size| size % tile[dim] != 0) {
                    let remaining = (size - &span.offset).materialize(b);
                    span.size = Size::symbol(b.binary(&arith::MINSI, remaining, step));
                }
            }
            spans.insert(0, span);
        }
        b.op(&iree_codegen::WORKGROUP_COUNT_HINT)
            .operand(total)
            .attr("static_sizes", Attr::i64_array([DYNAMIC]))
            .build();
        spans
    }
}

/// What a tile of the loops touches of an operand.
fn axes_of(ir: &Ir, operand: Value, map: &AffineMap, loops: &[Span]) -> Vec<Span> {
    let span = |(expr, size): (&AffineExpr, Size)| match expr.as_dim() {
        Some(dim) => loops[dim].clone(),
        None => Span { offset: 0.into(), size, is_dropped: false },
    };
    map.results.iter().zip(symbolic::dims(ir, operand)).map(span).collect()
}

fn tile_generic(b: &mut Builder, op: Op, loops: &[Span], tiled: &mut Mapping) {
    let whole = Generic::of(b, op);
    let kept: Vec<usize> = (0..loops.len()).filter(|&dim| !loops[dim].is_dropped).collect();
    let renumbered = |dim| kept.iter().position(|&other| other == dim).map_or(AffineExpr::constant(0), AffineExpr::dim);
    let renumbered: Vec<AffineExpr> = (0..loops.len()).map(renumbered).collect();
    let mut part = Generic::new(kept.iter().map(|&dim| whole.iterators[dim]).collect::<Vec<_>>());
    for (number, (value, map)) in whole.operands().enumerate() {
        let axes = axes_of(b, value, map, loops);
        let exprs = map.results.iter().zip(&axes).filter(|(_, axis)| !axis.is_dropped);
        let map = AffineMap::new(kept.len(), exprs.map(|(expr, _)| expr.substitute(&renumbered)));
        let tile =
            if tiled.contains(value) || !b.ty(value).is_tensor() { tiled.get(value) } else { tile_of(b, value, &axes) };
        part = if number < whole.inputs.len() { part.input(tile, map) } else { part.output(tile, map) };
    }
    let new = match b.regions(op).first().copied() {
        Some(body) => {
            let body = b.clone_region(body, &mut Mapping::default());
            part.build_with(b, body)
        }
        None => iree_codegen::ukernel_generic(b, "", [&part.inputs, &part.outputs, &[]], None),
    };
    let is_restated =
        |name: &str| name == "lowering_config" || (kept.len() < loops.len() && b.attr(new, name).is_some());
    let mut attrs = b.attrs(op).clone();
    b.attrs(op).iter().filter(|(name, _)| is_restated(name)).for_each(|(name, _)| _ = attrs.remove(name));
    attrs.iter().for_each(|(name, value)| b.set_attr(new, name.to_string(), value.clone()));
    tiled.insert_all(b.results(op), b.results(new));
}

fn tile_of(b: &mut Builder, whole: Value, axes: &[Span]) -> Value {
    let sizes: Vec<Size> = axes.iter().filter(|axis| !axis.is_dropped).map(|axis| axis.size.clone()).collect();
    let element = b.ty(whole).element().clone();
    let ty = symbolic::tensor_type(&sizes, element.clone());
    if let Some(load) = b.produced_by(whole, &LOAD) {
        let (source, dims) = (b.get(load, "source"), b.port(load, "source_dims").to_vec());
        let operands = within(b, load, whole, axes).materialize(b);
        operands.add_to(b.op(&LOAD).operand(source).operands(&dims)).value(ty)
    } else if let Some(fill) = b.produced_by(whole, &linalg::FILL) {
        let value = b.operand(fill, 0);
        linalg::filled(b, value, &sizes)
    } else if b.produced_by(whole, &tensor::EMPTY).is_some() {
        tensor::empty(b, &sizes, element)
    } else {
        let (offsets, sizes) = axes.iter().map(|axis| (axis.offset.clone(), axis.size.clone())).unzip();
        let operands = Slice { offsets, sizes, strides: vec![1.into(); axes.len()] }.materialize(b);
        operands.add_to(b.op(&tensor::EXTRACT_SLICE).operand(whole)).value(ty)
    }
}

/// The slice of a binding that holds a tile of the tensor that `access` loads or stores.
fn within(ir: &Ir, access: Op, tensor: Value, axes: &[Span]) -> Slice {
    let mut slice = Slice::of(ir, &mut Shapes::default(), access);
    let kept = tensor::kept_axes(ir.array_attr(access, "static_sizes"), ir.ty(tensor).shape()).expect("it is verified");
    for (axis, span) in kept.into_iter().zip(axes) {
        slice.offsets[axis] = &slice.offsets[axis] + &(&span.offset * &slice.strides[axis]);
        slice.sizes[axis] = span.size.clone();
    }
    slice
}
