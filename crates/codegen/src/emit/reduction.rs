//! An element of a `linalg.generic`, with the loops of its reduction if it has one.

use super::body::Point;
use super::{Emitter, Request};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_dialects::{iree_codegen, iree_gpu};
use tilery_ir::{Op, Type, Value};

/// A window, or else a row of one, is unrolled if it has at most this many elements.
const MOST_UNROLLED: i64 = 9;

/// The loops of a reduction on vectors: the counts of those outside, and of those whose steps are the lanes.
pub(super) struct Walk {
    pub outer: Vec<Size>,
    pub joined: Vec<Size>,
    pub width: i64,
}

/// From a position in each loop of a [`Walk`] and the carried values to the next ones.
pub(super) type Step<'f> = &'f dyn Fn(&mut Emitter, &[Size], &[Value]) -> Vec<Value>;

impl Emitter<'_> {
    pub(super) fn generic_element(&mut self, op: Op, result: usize, indices: &[Size]) -> Value {
        let generic = Generic::of(&self.b, op);
        let Some(axes) = generic.output_maps()[result].as_projection().filter(|_| generic.is_regular()) else {
            let element = self.b.ty(generic.outputs[result]).element().clone();
            return self.fail(
                op,
                "writes its result in no regular order, so it needs a dispatch of its own".into(),
                &element,
            );
        };
        let (sizes, mut loops) = (self.loop_sizes(&generic), vec![Size::default(); generic.loops()]);
        axes.into_iter().zip(indices).for_each(|(dim, index)| loops[dim] = index.clone());
        let values = match generic.iterators.contains(&IteratorKind::Reduction) {
            true => self.reduce(op, &generic, &loops, &sizes),
            false => self.generic_body(op, &generic, &Point { loops: &loops, sizes: &sizes }, None),
        };
        for (number, map) in generic.output_maps().iter().enumerate() {
            let request = Request::Element(self.b.results(op)[number], self.apply_map(map, &loops));
            self.remember(request, values[number]);
        }
        values[result]
    }

    /// The reduction loops that go on vectors as one, and the lanes of those.
    fn loops_on_vectors(&self, op: Op, dims: &[usize]) -> Option<(Vec<usize>, i64)> {
        if iree_gpu::config_of(&self.b, op).is_some() {
            return self.loops_of_team(op, dims);
        }
        let configured = iree_codegen::tile_sizes(&self.b, op).and_then(|levels| levels.get(1).cloned());
        let chosen = self.b.attr(op, iree_codegen::VECTOR_TILE_SIZES_ATTR).and_then(|sizes| sizes.to_ints());
        let widths = configured.map(|configured| chosen.unwrap_or(configured))?;
        let dim = dims.iter().copied().find(|&dim| widths.get(dim).is_some_and(|&width| width > 1))?;
        linalg::combiners(&self.b, op).map(|_| (vec![dim], widths[dim]))
    }

    /// Carries vectors through the loops of a reduction.
    pub(super) fn walk(&mut self, walk: &Walk, starts: &[Value], step: Step) -> Vec<Value> {
        self.for_nest(&walk.outer, starts, &mut |e, outer, carried| {
            e.for_vectors(&Size::product(&walk.joined), walk.width, carried, &mut |e, place, carried| {
                let inner = e.delinearize(&place, &walk.joined);
                step(e, &[outer, &inner].concat(), carried)
            })
        })
    }

    fn combine_lanes(&mut self, walk: &Walk, combiners: &[(Op, Value)], inits: &[Value], step: Step) -> Vec<Value> {
        let neutral = |(&(combiner, _), &init): (&(Op, Value), &Value)| {
            let ty = Type::vector([walk.width], self.b.ty(init).clone());
            let neutral = linalg::neutral_element(self.b.name(combiner), ty.element());
            self.b.constant(neutral.splat_to(&ty))
        };
        let partial: Vec<Value> = combiners.iter().zip(inits).map(neutral).collect();
        let partial = self.walk(walk, &partial, step);
        let finish = |(number, &(combiner, _)): (usize, &(Op, Value))| {
            let (kind, def) = (kind_of(self.b.name(combiner)), self.b.def(combiner));
            let total = vector::reduction(&mut self.b, kind, partial[number]);
            self.b.binary(def, inits[number], total)
        };
        combiners.iter().enumerate().map(finish).collect()
    }

    fn reduce(&mut self, op: Op, generic: &Generic, parallel: &[Size], sizes: &[Size]) -> Vec<Value> {
        let outputs = generic.outputs.iter().zip(generic.output_maps());
        let inits: Vec<Value> = outputs.map(|(&output, map)| self.mapped_element(output, map, parallel)).collect();
        let mut dims = generic.loops_of(IteratorKind::Reduction);
        let step = |e: &mut Emitter, dims: &[usize], positions: &[Size], carried: &[Value]| {
            let mut loops = parallel.to_vec();
            dims.iter().zip(positions).for_each(|(&dim, position)| loops[dim] = position.clone());
            e.generic_body(op, generic, &Point { loops: &loops, sizes }, Some(carried))
        };
        let counts = |dims: &[usize]| dims.iter().map(|&dim| sizes[dim].clone()).collect::<Vec<_>>();
        let varies = parallel.iter().any(|index| self.varies(index))
            || inits.iter().any(|&init| self.lane_count(init).is_some());
        if let Some((joined, width)) = self.loops_on_vectors(op, &dims).filter(|_| !varies) {
            dims.retain(|dim| !joined.contains(dim));
            let walk = Walk { outer: counts(&dims), joined: counts(&joined), width };
            dims.extend(joined);
            if let Some(combiners) = linalg::combiners(&self.b, op) {
                return self.combine_lanes(&walk, &combiners, &inits, &|e, at, carried| step(e, &dims, at, carried));
            }
            return self.select_among_lanes(op, &walk, &inits, &|e, at, carried| step(e, &dims, at, carried));
        }
        let inits: Vec<Value> = match self.lanes().filter(|_| varies) {
            Some(lanes) => inits.iter().map(|&init| self.spread(init, lanes.count)).collect(),
            None => inits,
        };
        let counts = counts(&dims);
        match Size::product(&counts).as_constant().filter(|&total| total <= MOST_UNROLLED) {
            Some(total) => (0..total).fold(inits, |carried, place| {
                let positions = self.delinearize(&place.into(), &counts);
                step(self, &dims, &positions, &carried)
            }),
            None => {
                let (inner, outer) = counts.split_last().expect("there is a reduction loop");
                let copies = inner.as_constant().filter(|count| (1..=MOST_UNROLLED).contains(count)).unwrap_or(1);
                self.for_nest(outer, &inits, &mut |e, positions, carried| {
                    e.for_each_unrolled(inner, copies, carried, &mut |e, last, carried| {
                        step(e, &dims, &[positions, &[last]].concat(), carried)
                    })
                })
            }
        }
    }
}

fn kind_of(combiner: &str) -> CombiningKind {
    match combiner.trim_start_matches("arith.") {
        "addf" | "addi" => CombiningKind::Add,
        "mulf" | "muli" => CombiningKind::Mul,
        "maximumf" => CombiningKind::MaximumF,
        "minimumf" => CombiningKind::MinimumF,
        "maxnumf" => CombiningKind::MaxNumF,
        "minnumf" => CombiningKind::MinNumF,
        "maxsi" => CombiningKind::MaxSI,
        "minsi" => CombiningKind::MinSI,
        "maxui" => CombiningKind::MaxUI,
        "minui" => CombiningKind::MinUI,
        "andi" => CombiningKind::And,
        "ori" => CombiningKind::Or,
        "xori" => CombiningKind::Xor,
        other => unreachable!("{other} cannot be reordered"),
    }
}
