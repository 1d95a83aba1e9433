//! Builds a generic again with its loops split, joined, dropped or reordered, and reshapes around it to match.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::{flow, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, InsertPoint, Ir, Mapping, Op, Type, Value};

/// Loops of a generic, outermost first, and the sizes of the loops that take the same steps in their place.
pub(super) struct Run {
    pub loops: Vec<usize>,
    pub sizes: Vec<Size>,
}

impl Run {
    pub fn kept(dim: usize, sizes: &[Size]) -> Self {
        Self { loops: vec![dim], sizes: vec![sizes[dim].clone()] }
    }

    pub fn dropped(dim: usize) -> Self {
        Self { loops: vec![dim], sizes: Vec::new() }
    }

    fn is_kept(&self) -> bool {
        self.loops.len() == 1 && self.sizes.len() == 1
    }
}

/// One axis of an operand of the new op.
struct Axis {
    index: AffineExpr,
    size: Size,
    stated: i64,
}

pub(super) struct Regrouping {
    generic: Generic,
    sizes: Vec<Size>,
    /// In the order of the new loops. Each old loop is in one.
    runs: Vec<Run>,
    /// Whether axes of one element that are read at a constant go too.
    drops_unit_axes: bool,
}

impl Regrouping {
    /// The caller keeps the steps of reductions in their order.
    pub fn new(ir: &Ir, op: Op, runs: impl FnOnce(&Generic, &[Size]) -> Option<Vec<Run>>) -> Option<Self> {
        let generic = Generic::of(ir, op);
        let sizes = generic.loop_sizes(ir, &mut Shapes::default());
        let runs = runs(&generic, &sizes)?;
        let is_of_one_kind =
            |run: &Run| run.loops.iter().all(|&dim| generic.iterators[dim] == generic.iterators[run.loops[0]]);
        let is_possible = runs.iter().all(is_of_one_kind) && !sizes.iter().any(|size| size.is(0));
        is_possible.then_some(Self { generic, sizes, runs, drops_unit_axes: false })
    }

    pub fn without_unit_axes(self) -> Self {
        Self { drops_unit_axes: true, ..self }
    }

    /// Replaces `op` by what this builds at the builder's place, unless an operand cannot follow.
    pub fn apply(&self, b: &mut Builder, op: Op) -> Option<()> {
        let operands: Vec<Vec<Axis>> =
            self.generic.operands().map(|(value, map)| self.axes(b, value, map)).collect::<Option<_>>()?;
        let kinds = self.runs.iter().flat_map(|run| vec![self.generic.iterators[run.loops[0]]; run.sizes.len()]);
        let mut new = Generic { iterators: kinds.collect(), ..self.generic.clone() };
        let map = |axes: &Vec<Axis>| AffineMap::new(new.loops(), axes.iter().map(|axis| axis.index.clone()));
        new.maps = operands.iter().map(map).collect();
        new.has_loop_sizes().then_some(())?;
        for (value, axes) in new.inputs.iter_mut().chain(&mut new.outputs).zip(operands) {
            if b.ty(*value).is_tensor() {
                let (shape, sizes): (Vec<i64>, Vec<Size>) =
                    axes.into_iter().map(|axis| (axis.stated, axis.size)).unzip();
                let ty = b.ty(*value).with_shape(shape);
                *value = reshape(b, *value, ty, &sizes);
            }
        }
        let body = b.regions(op)[0];
        let body = b.clone_region(body, &mut Mapping::default());
        let built = new.build_with(b, body);
        for index in b.find_all(built, &linalg::INDEX_OP) {
            let position = self.position(b, built, index);
            b.replace_op(index, &[position]);
        }
        let restore = |number: usize| {
            let (old, result) = (self.generic.outputs[number], b.results(built)[number]);
            let (ty, sizes) = (b.ty(old).clone(), symbolic::dims(b, old));
            reshape(b, result, ty, &sizes)
        };
        let results: Vec<Value> = (0..new.outputs.len()).map(restore).collect();
        replace(b, op, &results);
        Some(())
    }

    /// The run that holds an old loop, and the first of its new loops.
    fn run_of(&self, dim: usize) -> (&Run, usize) {
        let place = self.runs.iter().position(|run| run.loops.contains(&dim)).expect("each loop is in a run");
        (&self.runs[place], self.runs[..place].iter().map(|run| run.sizes.len()).sum())
    }

    /// An old loop as an affine function of the new ones, if it is a linear one.
    fn linear(&self, dim: usize) -> Option<AffineExpr> {
        let (run, first) = self.run_of(dim);
        (run.loops.len() == 1).then_some(())?;
        (0..run.sizes.len()).try_fold(AffineExpr::default(), |sum, place| {
            Some(sum + AffineExpr::dim(first + place) * Size::product(&run.sizes[place + 1..]).as_constant()?)
        })
    }

    fn axes(&self, ir: &Ir, operand: Value, map: &AffineMap) -> Option<Vec<Axis>> {
        let (shape, own) = (ir.ty(operand).shape(), symbolic::dims(ir, operand));
        let (mut axes, mut axis) = (Vec::new(), 0);
        while let Some(expr) = map.results.get(axis) {
            let same = |index: AffineExpr| Axis { index, size: own[axis].clone(), stated: shape[axis] };
            let Some((run, first)) = expr.as_dim().map(|dim| self.run_of(dim)) else {
                let index = self.substituted(expr)?;
                // An index that turns into a plain loop claims that the loop covers the whole axis.
                let covered = index.as_dim().and_then(|dim| self.runs.iter().flat_map(|run| &run.sizes).nth(dim));
                covered.is_none_or(|size| *size == own[axis]).then_some(())?;
                let is_dropped = self.drops_unit_axes && shape[axis] == 1 && index.as_constant() == Some(0);
                axes.extend((!is_dropped).then(|| same(index)));
                axis += 1;
                continue;
            };
            let read = map.results.get(axis..axis + run.loops.len())?.iter().map(AffineExpr::as_dim);
            read.eq(run.loops.iter().copied().map(Some)).then_some(())?;
            axes.extend(run.sizes.iter().zip(first..).map(|(size, dim)| match run.is_kept() {
                true => same(AffineExpr::dim(dim)),
                false => Axis { index: AffineExpr::dim(dim), size: size.clone(), stated: size.static_or_dynamic() },
            }));
            axis += run.loops.len();
        }
        Some(axes)
    }

    fn substituted(&self, expr: &AffineExpr) -> Option<AffineExpr> {
        let of_loop = |dim: usize| if expr.uses_dim(dim) { self.linear(dim) } else { Some(AffineExpr::default()) };
        Some(expr.substitute(&(0..self.sizes.len()).map(of_loop).collect::<Option<Vec<_>>>()?))
    }

    /// What `index`, a `linalg.index` of an old loop within `built`, is in the new loops.
    fn position(&self, b: &mut Builder, built: Op, index: Op) -> Value {
        let dim = b.int_attr(index, "dim").expect("linalg.index has a dim") as usize;
        let (run, first) = self.run_of(dim);
        let outside = |b: &mut Builder, size: &Size| size.materialize(&mut b.at(InsertPoint::Before(built)));
        let b = &mut b.at(InsertPoint::Before(index));
        let mut step = None;
        for (size, dim) in run.sizes.iter().zip(first..) {
            let inner = linalg::index(b, dim);
            step = Some(step.map_or(inner, |outer| {
                let size = outside(b, size);
                let start = b.binary(&arith::MULI, outer, size);
                b.binary(&arith::ADDI, start, inner)
            }));
        }
        let mut position = step.unwrap_or_else(|| b.index(0));
        let inner: Vec<Size> =
            run.loops.iter().rev().take_while(|&&other| other != dim).map(|&other| self.sizes[other].clone()).collect();
        if !inner.is_empty() {
            let stride = outside(b, &Size::product(&inner));
            position = b.binary(&arith::DIVUI, position, stride);
        }
        if run.loops[0] != dim {
            let size = outside(b, &self.sizes[dim]);
            position = b.binary(&arith::REMUI, position, size);
        }
        position
    }
}

/// The tensor that `op` reshapes, if that is what it does.
pub(super) fn reshaped_by(ir: &Ir, op: Op) -> Option<Value> {
    let defs = [&flow::TENSOR_RESHAPE, &tensor::imported::EXPAND_SHAPE, &tensor::imported::COLLAPSE_SHAPE];
    defs.contains(&ir.def(op)).then(|| ir.operand(op, 0))
}

/// What `value` is before any reshapes.
pub(super) fn unshaped(ir: &Ir, value: Value) -> Value {
    std::iter::successors(Some(value), |&later| reshaped_by(ir, ir.producer(later)?)).last().unwrap_or(value)
}

/// `value` in another shape. A fill stays a fill, which shows what a reduction starts from.
pub(super) fn reshape(b: &mut Builder, value: Value, ty: Type, sizes: &[Size]) -> Value {
    if *b.ty(value) == ty && symbolic::dims(b, value) == sizes {
        return value;
    }
    let source = unshaped(b, value);
    let Some(fill) = b.produced_by(source, &linalg::FILL).filter(|&fill| b.ty(b.operand(fill, 0)) == ty.element())
    else {
        let counts = b.ty(source).element_count().zip(ty.element_count());
        return flow::reshape_to(b, if counts.is_none_or(|(from, to)| from == to) { source } else { value }, ty, sizes);
    };
    let (scalar, dims) = (b.operand(fill, 0), symbolic::dynamic_dims(b, &ty, sizes));
    let output = b.op(&tensor::EMPTY).operands(&dims).value(ty);
    linalg::fill(b, scalar, output)
}

/// Replaces `op`, joins the reshapes that then follow each other, and erases what is left over.
pub(super) fn replace(ir: &mut Ir, op: Op, values: &[Value]) {
    let users = ir.results(op).iter().flat_map(|&result| ir.users(result));
    let reshapes: Vec<Op> = users.filter(|&user| reshaped_by(ir, user).is_some()).collect();
    for (old, &new) in ir.results(op).to_vec().into_iter().zip(values) {
        ir.replace_uses(old, new);
    }
    ir.erase_if_dead(op);
    for user in reshapes {
        let (source, result) = (ir.operand(user, 0), ir.result(user));
        let (ty, sizes) = (ir.ty(result).clone(), symbolic::dims(ir, result));
        if !sizes
            .iter()
            .flat_map(Size::symbols)
            .any(|symbol| matches!(symbol, symbolic::Symbol::Dim(of, _) if of == result))
        {
            let joined = reshape(&mut Builder::before(ir, user), source, ty, &sizes);
            ir.replace_uses(result, joined);
            ir.erase_if_dead(user);
        }
    }
}
