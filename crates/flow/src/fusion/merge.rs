//! Builds one generic from an elementwise producer and a consumer.

use super::reads;
use crate::regions::groups::{MOST_SCALARS, scalars_of};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_ir::{AffineMap, Builder, HashSet, Ir, Location, Op, Value};

/// A merged op must fit into one dispatch, and leave room there for others.
const MOST_OPERANDS: usize = 20;
const MOST_STEPS: usize = 256;

pub(super) struct Merge {
    producer: Op,
    consumer: Op,
    /// From the consumer's loops to the producer's.
    pub loops: AffineMap,
    pub merged: Generic,
    /// Which input of the merged op each argument of the producer's body is, unless it is unused.
    producer_args: Vec<Option<usize>>,
    consumer_args: Vec<Source>,
    /// The producer's results that the merged op gives too, after the consumer's.
    exposed: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Source {
    Argument(usize),
    /// A result of the producer.
    Computed(usize),
}

impl Merge {
    /// The consumer must read the producer at one point of its loops only. With `exposes`, the merged op also gives
    /// the results that others read, and is possible only if all its results are then written in step.
    pub fn plan(ir: &Ir, producer: Op, consumer: Op, exposes: bool) -> Option<Self> {
        let (first, second) = (Generic::of(ir, producer), Generic::of(ir, consumer));
        (first.is_elementwise() && second.is_regular() && ir.block_of(producer) == ir.block_of(consumer))
            .then_some(())?;
        let number_of = |value: Value| ir.results(producer).iter().position(|&result| result == value);
        let mut others = second.outputs.iter().copied().chain(ir.captures(consumer));
        others.all(|value| number_of(value).is_none()).then_some(())?;
        let point =
            |(value, map): (Value, &AffineMap)| Some(first.output_maps()[number_of(value)?].inverse()?.compose(map));
        let points: Vec<AffineMap> = second.operands().filter_map(point).collect();
        let loops = points.first().filter(|&loops| points.iter().all(|other| other == loops))?.clone();

        let (mut inputs, sizes) = (Vec::new(), second.loop_sizes(ir, &mut Shapes::default()));
        let mut place_of = |input: (Value, AffineMap)| {
            inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
                inputs.push(input);
                inputs.len() - 1
            })
        };
        let mut producer_args = Vec::new();
        for ((value, map), &arg) in first.operands().zip(ir.args(ir.body(producer))) {
            let (read, is_used) = (map.compose(&loops), !ir.uses(arg).is_empty());
            // An index that turns into a plain loop claims that the loop covers the whole axis.
            let fits = |axis: usize| {
                let was_plain = map.results[axis].as_dim().is_some_and(|dim| loops.results[dim].as_dim().is_some());
                was_plain || read.results[axis].as_dim().is_none_or(|dim| symbolic::dims(ir, value)[axis] == sizes[dim])
            };
            (!is_used || (0..read.results.len()).all(fits)).then_some(())?;
            producer_args.push(is_used.then(|| place_of((value, read))));
        }
        let source = |(value, map): (Value, &AffineMap)| {
            number_of(value).map_or_else(|| Source::Argument(place_of((value, map.clone()))), Source::Computed)
        };
        let mut consumer_args: Vec<Source> = second.operands().take(second.inputs.len()).map(source).collect();
        consumer_args.extend((0..second.outputs.len()).map(|output| Source::Argument(inputs.len() + output)));

        let is_shared = |&number: &usize| ir.users(ir.results(producer)[number]).iter().any(|&user| user != consumer);
        let exposed: Vec<usize> = (0..first.outputs.len()).filter(|number| exposes && is_shared(number)).collect();
        let mut merged = Generic::new(second.iterators.clone());
        merged = inputs.into_iter().fold(merged, |merged, (value, map)| merged.input(value, map));
        merged = second
            .operands()
            .skip(second.inputs.len())
            .fold(merged, |merged, (value, map)| merged.output(value, map.clone()));
        for &number in &exposed {
            merged = merged.output(first.outputs[number], first.output_maps()[number].compose(&loops));
        }
        let is_in_step =
            merged.is_elementwise() && merged.output_maps().iter().all(|map| *map == merged.output_maps()[0]);
        let plan = Self { producer, consumer, loops, merged, producer_args, consumer_args, exposed };
        (plan.merged.has_loop_sizes() && (is_in_step || !exposes) && plan.fits_a_dispatch(ir)).then_some(plan)
    }

    fn fits_a_dispatch(&self, ir: &Ir) -> bool {
        let (ops, mut shapes) = ([self.producer, self.consumer], Shapes::default());
        let captured = ops.iter().flat_map(|&op| ir.captures(op)).filter(|&value| ir.ty(value).is_tensor());
        let scalars: HashSet<_> = ops.iter().flat_map(|&op| scalars_of(ir, &mut shapes, op)).collect();
        self.merged.maps.len() + captured.collect::<HashSet<Value>>().len() <= MOST_OPERANDS
            && ops.iter().map(|&op| ir.descendants(op).len()).sum::<usize>() <= MOST_STEPS
            && scalars.len() <= MOST_SCALARS
    }

    /// Whether the merged op would compute an element of the producer more than once.
    pub fn repeats_work(&self, ir: &Ir) -> bool {
        let sizes = self.merged.loop_sizes(ir, &mut Shapes::default());
        let overlaps = self.loops.results.iter().any(|index| !index.is_linear() || index.terms().len() > 1);
        overlaps || (0..sizes.len()).any(|dim| !sizes[dim].is(1) && !self.loops.uses_dim(dim))
    }

    /// Builds the op in the consumer's place. Readers of exposed results must come after that.
    pub fn apply(&self, ir: &mut Ir) -> Op {
        let (producer, consumer) = (self.producer, self.consumer);
        let mut b = Builder::before(ir, consumer);
        b.loc = Location::fused([consumer, producer].into_iter().map(|op| b.location(op)));
        let new = self.merged.build(&mut b, |b, args| {
            let given: Vec<Option<Value>> =
                self.producer_args.iter().map(|place| place.map(|place| args[place])).collect();
            let computed = linalg::inline_body(b, producer, &given, &self.loops);
            let value = |source: &Source| match *source {
                Source::Argument(place) => Some(args[place]),
                Source::Computed(number) => Some(computed[number]),
            };
            let given: Vec<Option<Value>> = self.consumer_args.iter().map(value).collect();
            let own = linalg::inline_body(b, consumer, &given, &AffineMap::identity(self.merged.loops()));
            own.into_iter().chain(self.exposed.iter().map(|&number| computed[number])).collect()
        });
        let olds: Vec<Value> = ir
            .results(consumer)
            .iter()
            .copied()
            .chain(self.exposed.iter().map(|&number| ir.results(producer)[number]))
            .collect();
        let news = ir.results(new).to_vec();
        let count = ir.results(consumer).len();
        ir.replace_op(consumer, &news[..count]);
        olds.into_iter().zip(news).skip(count).for_each(|(old, new)| ir.replace_uses(old, new));
        ir.erase_if_dead(producer);
        new
    }
}

/// The ops whose results `op` reads, each once.
pub(super) fn producers(ir: &Ir, op: Op) -> Vec<Op> {
    let mut seen = HashSet::default();
    reads(ir, op).into_iter().filter_map(|value| ir.producer(value)).filter(|&producer| seen.insert(producer)).collect()
}

/// The ops that read any result of `op`, each once.
pub(super) fn consumers(ir: &Ir, op: Op) -> Vec<Op> {
    let mut seen = HashSet::default();
    ir.results(op).iter().flat_map(|&result| ir.users(result)).filter(|&user| seen.insert(user)).collect()
}

/// Has each `tensor.dim` of a generic's result measure the output, so that it does not count as a reader.
pub(super) fn measure_outputs(ir: &mut Ir, ops: &[Op]) {
    for &op in ops {
        let measured = ir.is(op, &tilery_dialects::tensor::DIM).then(|| ir.operand(op, 0));
        let output = |&result: &Value| {
            ir.produced_by(result, &linalg::GENERIC).map(|generic| linalg::outputs(ir, generic)[ir.position(result)])
        };
        if let Some(first) = std::iter::successors(measured, output).skip(1).last() {
            ir.set_operand(op, 0, first);
        }
    }
}
