//! An element of a `linalg.generic`, with the loops of its reduction if it has one.

use super::body::Point;
use super::{Emitter, Request};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen;
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Op, Type, Value};

/// A window, or else a row of one, is unrolled if it has at most this many elements.
const MOST_UNROLLED: i64 = 9;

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

    fn reduce(&mut self, op: Op, generic: &Generic, parallel: &[Size], sizes: &[Size]) -> Vec<Value> {
        let outputs = generic.outputs.iter().zip(generic.output_maps());
        let inits: Vec<Value> = outputs.map(|(&output, map)| self.mapped_element(output, map, parallel)).collect();
        let mut dims = generic.loops_of(IteratorKind::Reduction);
        let step = |e: &mut Self, dims: &[usize], positions: &[Size], carried: &[Value]| {
            let mut loops = parallel.to_vec();
            dims.iter().zip(positions).for_each(|(&dim, position)| loops[dim] = position.clone());
            e.generic_body(op, generic, &Point { loops: &loops, sizes }, Some(carried))
        };
        let counts = |dims: &[usize]| dims.iter().map(|&dim| sizes[dim].clone()).collect::<Vec<_>>();
        let varies = parallel.iter().any(|index| self.varies(index))
            || inits.iter().any(|&init| self.lane_count(init).is_some());
        let configured = iree_codegen::tile_sizes(&self.b, op).and_then(|levels| levels.get(1).cloned());
        let chosen = self.b.attr(op, iree_codegen::VECTOR_TILE_SIZES_ATTR).and_then(|sizes| sizes.to_ints());
        let widths = configured.map(|configured| chosen.unwrap_or(configured)).unwrap_or_default();
        let vector_loop =
            dims.iter().position(|&dim| widths.get(dim).is_some_and(|&width| width > 1)).filter(|_| !varies);
        if let Some((position, combiners)) = vector_loop.zip(linalg::combiners(&self.b, op)) {
            let inner = dims.remove(position);
            let (outer, width) = (counts(&dims), widths[inner]);
            dims.push(inner);
            let kinds: Vec<CombiningKind> =
                combiners.iter().map(|&(combiner, _)| kind_of(self.b.name(combiner))).collect();
            let neutral = |(&(combiner, _), &init): (&(Op, Value), &Value)| {
                let ty = Type::vector([width], self.b.ty(init).clone());
                let neutral = linalg::neutral_element(self.b.name(combiner), ty.element());
                self.b.constant(neutral.splat_to(&ty))
            };
            let partial: Vec<Value> = combiners.iter().zip(&inits).map(neutral).collect();
            let partial = self.for_nest(&outer, &partial, &mut |e, positions, carried| {
                e.for_vectors(&sizes[inner], width, carried, &mut |e, position, carried| {
                    step(e, &dims, &[positions, &[position]].concat(), carried)
                })
            });
            let finish = |number: usize| {
                let (total, def) =
                    (vector::reduction(&mut self.b, kinds[number], partial[number]), self.b.def(combiners[number].0));
                self.b.binary(def, inits[number], total)
            };
            return (0..inits.len()).map(finish).collect();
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
