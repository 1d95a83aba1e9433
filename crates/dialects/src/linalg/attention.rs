//! Recognises attention by its structure: a contraction, any elementwise steps, a softmax and another contraction.

use super::structure::uniform_value;
use super::{Contraction, GENERIC, Generic, IteratorKind, combiners, is_zero, yielded};
use crate::access::reshape_groups;
use crate::arith::{self, FloatPredicate};
use crate::{flow, symbolic};
use tilery_ir::{AffineExpr, AffineMap, Ir, Op, Type, Value};

/// How many ops may lie between the scores and the softmax.
const LONGEST_PATH: usize = 8;
/// A head's rows are held in local memory.
const WIDEST_HEAD: i64 = 1024;

pub struct Attention {
    /// The contraction of the weights and the values, and which of its inputs those are.
    pub output: Contraction,
    pub values: usize,
    /// Its loops over queries, over keys and along a value.
    pub query_loop: usize,
    pub key_loop: usize,
    pub value_loop: usize,
    /// What the softmax reads, and where, given the loops of `output`.
    pub logits: Value,
    pub logits_map: AffineMap,
    /// From `logits` back to the scores: each op, and its operand that leads on.
    pub path: Vec<(Op, usize)>,
    /// The contraction of queries and keys, and which of its inputs the queries are.
    pub scores: Op,
    pub queries: usize,
    /// Whether a row whose softmax is NaN, as when all of it is masked, gives zeros.
    pub zeroes_nan: bool,
    /// Every op from the scores to the weights. No other op uses their results.
    pub interior: Vec<Op>,
}

/// A tensor, and where it is read in terms of the last contraction's loops.
#[derive(Clone, PartialEq)]
struct Read {
    tensor: Value,
    map: AffineMap,
}

/// The scalar computation of some elementwise ops, however they are divided into generics.
#[derive(Clone)]
struct Scalar {
    value: Value,
    /// The generic whose body holds it, and that generic's loops.
    within: Op,
    loops: AffineMap,
}

struct Matcher<'a> {
    ir: &'a Ir,
    key_loop: usize,
    visited: Vec<Op>,
}

impl Attention {
    /// `op` is the last contraction.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let output = plain_contraction(ir, op)?;
        (0..2).find_map(|values| Self::with_values(ir, op, &output, values))
    }

    fn with_values(ir: &Ir, op: Op, output: &Contraction, values: usize) -> Option<Self> {
        let (generic, key_loop) = (&output.generic, output.k[0]);
        let weights = Read::new(ir, generic.inputs[1 - values], generic.maps[1 - values].clone());
        let mut matcher = Matcher { ir, key_loop, visited: Vec::new() };
        let (logits, zeroes_nan) = matcher.softmax(&weights)?;

        let (of_weights, of_values) = (&generic.maps[1 - values], &generic.maps[values]);
        let (loops, shape) = (output.result_loops(), ir.ty(ir.result(op)).shape());
        let alone = |used: &AffineMap, unused: &AffineMap| -> Vec<usize> {
            (0..loops.len()).filter(|&axis| used.uses_dim(loops[axis]) && !unused.uses_dim(loops[axis])).collect()
        };
        let value_axis =
            *alone(of_values, of_weights).last().filter(|&&axis| (1..=WIDEST_HEAD).contains(&shape[axis]))?;
        let query_loop = alone(of_weights, of_values)
            .into_iter()
            .map(|axis| loops[axis])
            .max_by_key(|&dim| of_weights.position_of(dim))?;
        let axes = [logits.map.position_of(query_loop), logits.map.position_of(key_loop)];
        let is_single = |dim: usize| {
            logits.map.results.iter().filter(|expr| expr.uses_dim(dim)).all(|expr| expr.as_dim() == Some(dim))
        };
        let is_unit_query = shape[loops.iter().position(|&dim| dim == query_loop)?] == 1;
        (axes[1].is_some() && (axes[0].is_some() || is_unit_query) && is_single(query_loop) && is_single(key_loop))
            .then_some(())?;
        (logits.map.results.iter().filter(|expr| expr.uses_dim(query_loop) || expr.uses_dim(key_loop)).count() <= 2)
            .then_some(())?;
        let mut path = Vec::new();
        let (scores, queries) = find_scores(ir, logits.tensor, axes, &mut path)?;

        let mut interior = matcher.visited;
        interior.extend(path.iter().map(|&(step, _)| step).chain([scores]));
        let mut users = interior.iter().flat_map(|&inner| ir.results(inner)).flat_map(|&result| ir.uses(result));
        let is_private = users.all(|used| used.op == op || interior.contains(&used.op))
            && interior.iter().all(|&inner| ir.block_of(inner) == ir.block_of(op))
            && ir.producer(generic.inputs[values]).is_none_or(|producer| !interior.contains(&producer));
        let output = Contraction { generic: generic.clone(), k: output.k.clone() };
        let (value_loop, logits_map, logits) = (loops[value_axis], logits.map, logits.tensor);
        is_private.then_some(Self {
            output,
            values,
            query_loop,
            key_loop,
            value_loop,
            logits,
            logits_map,
            path,
            scores,
            queries,
            zeroes_nan,
            interior,
        })
    }
}

/// A contraction in f32 from zero, along one loop. Its factors may have 16 bits, and are widened as they are read.
fn plain_contraction(ir: &Ir, op: Op) -> Option<Contraction> {
    let is_among =
        |values: &[Value], types: &[Type]| values.iter().all(|&value| types.contains(ir.ty(value).element()));
    let is_f32 =
        is_among(ir.results(op), &[Type::F32]) && is_among(ir.operands(op), &[Type::F32, Type::F16, Type::BF16]);
    Contraction::of(ir, op).filter(|found| is_f32 && found.k.len() == 1 && is_zero(ir, found.generic.outputs[0]))
}

/// Follows `tensor`, whose axes of queries and keys are `axes`, back to the contraction that it is made from.
fn find_scores(ir: &Ir, tensor: Value, axes: [Option<usize>; 2], path: &mut Vec<(Op, usize)>) -> Option<(Op, usize)> {
    let op = ir.producer(tensor).filter(|_| path.len() <= LONGEST_PATH)?;
    if let Some(scores) = plain_contraction(ir, op) {
        let ([query, key], maps) =
            (axes.map(|axis| axis.map(|axis| scores.result_loops()[axis])), &scores.generic.maps);
        let is_queries = |&side: &usize| {
            !maps[side].uses_dim(key.unwrap_or(0)) && query.is_none_or(|query| !maps[1 - side].uses_dim(query))
        };
        let depth = scores.generic.loop_sizes(ir, &mut Default::default())[scores.k[0]].as_constant()?;
        return (0..2).find(is_queries).filter(|_| (1..=WIDEST_HEAD).contains(&depth)).map(|side| (op, side));
    }
    let mut follow = |operand: usize, moved: &dyn Fn(usize) -> Option<usize>| {
        let axes = [axes[0].map_or(Some(None), |axis| moved(axis).map(Some))?, Some(moved(axes[1]?)?)];
        path.push((op, operand));
        find_scores(ir, ir.operand(op, operand), axes, path).or_else(|| path.pop().and(None))
    };
    if ir.is(op, &flow::TENSOR_RESHAPE) {
        let groups = reshape_groups(&symbolic::dims(ir, tensor), &symbolic::dims(ir, ir.operand(op, 0)));
        let (to, from) = (ir.ty(tensor).shape(), ir.ty(ir.operand(op, 0)).shape());
        return follow(0, &|axis| {
            let (new, old) = groups.iter().find(|(new, _)| new.contains(&axis))?;
            let mut sources = old.clone().filter(|&other| from[other] != 1);
            let is_whole = new.clone().all(|other| other == axis || to[other] == 1);
            sources.next().filter(|_| is_whole && sources.next().is_none())
        });
    }
    let generic = (ir.is(op, &GENERIC) && ir.results(op).len() == 1)
        .then(|| Generic::of(ir, op))
        .filter(Generic::is_elementwise)?;
    let (loops, shape) = (generic.output_maps()[0].as_projection()?, ir.ty(tensor).shape());
    let is_straight = ir.iter_ops(ir.body(op)).all(|inner| ir.regions(inner).is_empty());
    (0..generic.inputs.len()).filter(|_| is_straight).find_map(|input| {
        let map = &generic.maps[input];
        let is_plain = map.results.iter().all(|expr| expr.as_dim().is_some() || expr.as_constant() == Some(0));
        let reads_once = |(&dim, &size): (&usize, &i64)| {
            size == 1 || map.results.iter().filter(|expr| expr.uses_dim(dim)).count() == 1
        };
        let is_private = ir.uses(generic.inputs[input]).len() == 1;
        (is_plain && is_private && loops.iter().zip(shape).all(reads_once)).then_some(())?;
        follow(input, &|axis| map.position_of(loops[axis]))
    })
}

impl Read {
    /// An axis of one element is always read at 0.
    fn new(ir: &Ir, tensor: Value, mut map: AffineMap) -> Self {
        map.results
            .iter_mut()
            .zip(ir.ty(tensor).shape())
            .filter(|(_, size)| **size == 1)
            .for_each(|(expr, _)| *expr = AffineExpr::constant(0));
        Self { tensor, map }
    }
}

impl Matcher<'_> {
    /// The logits, if `weights` is their softmax over the keys, and whether NaN becomes zero.
    fn softmax(&mut self, weights: &Read) -> Option<(Read, bool)> {
        let mut quotient = self.definition(weights)?;
        let mut zeroes_nan = false;
        if let Some([condition, zero, other]) = self.operands(&quotient, "arith.select") {
            is_zero(self.ir, zero.value).then_some(())?;
            let kept = self.read(&other)?;
            let tested = self.nan_test(&condition)?;
            tested.iter().all(|tested| self.read(tested).as_ref() == Some(&kept)).then_some(())?;
            (quotient, zeroes_nan) = (other, true);
        }
        let [power, total] = self.operands(&quotient, "arith.divf")?;
        let powers = self.read(&power)?;
        let is_zero = |init: Option<f64>| init == Some(0.0);
        (self.reduced(&total, &["arith.addf"], is_zero)? == powers).then_some(())?;
        let [difference] = self.operands(&power, "math.exp")?;
        let [logit, greatest] = self.operands(&difference, "arith.subf")?;
        let logits = self.read(&logit)?;
        let is_lowest = |init: Option<f64>| init.is_some_and(|init| init.is_nan() || init <= f64::from(f32::MIN));
        (self.reduced(&greatest, &["arith.maxnumf", "arith.maximumf"], is_lowest)? == logits)
            .then_some((logits, zeroes_nan))
    }

    fn nan_test(&mut self, condition: &Scalar) -> Option<Vec<Scalar>> {
        if let Some([tested]) = self.operands(condition, "math.isnan") {
            return Some(vec![tested]);
        }
        let compare = self.resolved(condition)?;
        let predicate = FloatPredicate::of(self.ir, self.ir.produced_by(compare.value, &arith::CMPF)?);
        let sides = self.operands::<2>(&compare, "arith.cmpf")?;
        matches!(predicate, FloatPredicate::Uno | FloatPredicate::Une).then(|| sides.to_vec())
    }

    /// What the elementwise op that gives a tensor yields.
    fn definition(&mut self, read: &Read) -> Option<Scalar> {
        let op = self.ir.produced_by(read.tensor, &GENERIC).filter(|&op| self.ir.results(op).len() == 1)?;
        let generic = Some(Generic::of(self.ir, op)).filter(Generic::is_elementwise)?;
        self.visited.push(op);
        let loops = generic.output_maps()[0].inverse()?.compose(&read.map);
        Some(Scalar { value: yielded(self.ir, op)[0], within: op, loops })
    }

    /// The element that a scalar is, if it is an argument of its body.
    fn read(&self, scalar: &Scalar) -> Option<Read> {
        let generic = Generic::of(self.ir, scalar.within);
        let input = self.ir.args(self.ir.body(scalar.within))[..generic.inputs.len()]
            .iter()
            .position(|&arg| arg == self.unrounded(scalar.value))?;
        Some(Read::new(self.ir, generic.inputs[input], generic.maps[input].compose(&scalar.loops)))
    }

    /// Attention computes its softmax in f32 throughout, so conversions to and from 16 bits are passed over.
    fn unrounded(&self, value: Value) -> Value {
        let cast = [&arith::EXTF, &arith::TRUNCF].into_iter().find_map(|def| self.ir.produced_by(value, def));
        let is_narrow = |value: Value| self.ir.ty(value).bits().is_some_and(|bits| (16..=32).contains(&bits));
        let source = cast.map(|cast| self.ir.operand(cast, 0)).filter(|&source| is_narrow(source) && is_narrow(value));
        source.map_or(value, |source| self.unrounded(source))
    }

    /// The same scalar, in the body that computes it.
    fn resolved(&mut self, scalar: &Scalar) -> Option<Scalar> {
        match self.read(scalar) {
            Some(read) => self.definition(&read).and_then(|earlier| self.resolved(&earlier)),
            None => Some(Scalar { value: self.unrounded(scalar.value), ..scalar.clone() }),
        }
    }

    fn operands<const N: usize>(&mut self, scalar: &Scalar, name: &str) -> Option<[Scalar; N]> {
        let before = self.visited.len();
        let found = self.resolved(scalar).and_then(|scalar| {
            let op = self.ir.producer(scalar.value).filter(|&op| self.ir.name(op) == name)?;
            let operands: [Value; N] = self.ir.operands(op).try_into().ok()?;
            Some(operands.map(|value| Scalar { value, ..scalar.clone() }))
        });
        if found.is_none() {
            self.visited.truncate(before);
        }
        found
    }

    /// What a scalar is the reduction of, over all the keys.
    fn reduced(&mut self, scalar: &Scalar, names: &[&str], starts_well: fn(Option<f64>) -> bool) -> Option<Read> {
        let (ir, mut total) = (self.ir, self.read(scalar)?);
        // JAX takes the greater of the maximum and minus infinity.
        if let Some([first, second]) = self.operands(scalar, "arith.maximumf") {
            let is_lowest = |side: &Scalar| {
                ir.constant_of(side.value).and_then(|value| value.as_float()) == Some(f64::NEG_INFINITY)
            };
            total = self.read(if is_lowest(&first) { &second } else { is_lowest(&second).then_some(&first)? })?;
        }
        let op = ir.produced_by(total.tensor, &GENERIC).filter(|_| !total.map.uses_dim(self.key_loop))?;
        let generic = Some(Generic::of(ir, op)).filter(Generic::is_regular)?;
        let (sums, reductions) = (combiners(ir, op)?, generic.loops_of(IteratorKind::Reduction));
        let ([(combiner, value)], [reduction]) = (&sums[..], &reductions[..]) else { return None };
        let init = uniform_value(ir, generic.outputs[0]).and_then(|init| init.as_float());
        (names.contains(&ir.name(*combiner)) && starts_well(init)).then_some(())?;
        let of_loop = |dim: usize| match generic.output_maps()[0].position_of(dim) {
            Some(axis) if dim != *reduction => total.map.results[axis].clone(),
            _ => AffineExpr::dim(self.key_loop),
        };
        let loops = AffineMap::new(total.map.dims, (0..generic.loops()).map(of_loop));
        self.visited.push(op);
        self.read(&Scalar { value: *value, within: op, loops })
    }
}
