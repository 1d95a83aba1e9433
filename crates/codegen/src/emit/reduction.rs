//! An element of a `linalg.generic`, with the loops of its reduction if it has one.

use super::body::Point;
use super::{Emitter, Request};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen;
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Attr, Op, Type, Value};

/// A window of at most this many elements is unrolled.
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
        let widths =
            iree_codegen::tile_sizes(&self.b, op).and_then(|levels| levels.get(1).cloned()).unwrap_or_default();
        let vector_loop =
            dims.iter().position(|&dim| widths.get(dim).is_some_and(|&width| width > 1)).filter(|_| !varies);
        if let Some((position, combiners)) = vector_loop.zip(linalg::combiners(&self.b, op)) {
            let inner = dims.remove(position);
            let (outer, width) = (counts(&dims), widths[inner]);
            dims.push(inner);
            let kinds: Vec<CombiningKind> =
                combiners.iter().map(|&(combiner, _)| kind_of(self.b.name(combiner))).collect();
            let neutral = |(&kind, &init): (&CombiningKind, &Value)| {
                let ty = Type::vector([width], self.b.ty(init).clone());
                self.b.constant(identity(kind, ty.element()).splat_to(&ty))
            };
            let partial: Vec<Value> = kinds.iter().zip(&inits).map(neutral).collect();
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
            None => self.for_nest(&counts, &inits, &mut |e, positions, carried| step(e, &dims, positions, carried)),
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

/// The value that changes nothing when it is combined with another.
fn identity(kind: CombiningKind, element: &Type) -> Attr {
    let largest = i64::MAX >> (64 - element.bits().unwrap_or(64).clamp(1, 64));
    let int = |value: i64| Attr::int(value, element.clone());
    match kind {
        CombiningKind::Add if element.is_float() => Attr::number(-0.0, element),
        CombiningKind::Mul => Attr::number(1.0, element),
        CombiningKind::MaximumF => Attr::number(f64::NEG_INFINITY, element),
        CombiningKind::MinimumF => Attr::number(f64::INFINITY, element),
        CombiningKind::MaxNumF | CombiningKind::MinNumF => Attr::number(f64::NAN, element),
        CombiningKind::Add | CombiningKind::Or | CombiningKind::Xor | CombiningKind::MaxUI => int(0),
        CombiningKind::And | CombiningKind::MinUI => int(-1),
        CombiningKind::MaxSI => int(-largest - 1),
        CombiningKind::MinSI => int(largest),
    }
}
