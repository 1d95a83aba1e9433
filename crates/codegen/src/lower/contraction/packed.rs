//! Unpacks quantised weights a word at a time: into local memory for many rows, and in registers for few.
//!
//! A code becomes a float without a conversion. It is left where it is in the word, and given the exponent at which
//! its lowest bit counts one. Subtracting that power of two together with the zero point is exact.

use super::plan::Plan;
use super::prefetch::Prefetch;
use super::tile::{SUMS_IN_FLIGHT, Tile};
use super::{Block, Depth};
use crate::emit::{Buffer, Emitter, gcd};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{Contraction, PackedWeights, Tiling};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Type, Value};

/// The most steps that are summed before they are scaled. Blocks of the reduction are best multiples of it.
pub(crate) const LONGEST_RUN: i64 = 128;
/// So many codes are taken from a word between two shifts of it.
const CODES_PER_SHIFT: usize = 2;

/// Packed weights whose reduction falls into runs of whole words, each with one scale and zero point for a column.
pub(super) struct Runs {
    weights: PackedWeights,
    steps: i64,
}

/// One run of one panel.
struct Run<'r> {
    plan: &'r Plan,
    weights: &'r PackedWeights,
    block: &'r Block,
    first_column: Size,
    /// For each vector of columns.
    scales: Vec<Value>,
    offsets: Vec<[Value; CODES_PER_SHIFT]>,
    /// Zero points that are not whole are subtracted by themselves.
    fractions: Vec<Value>,
}

impl Runs {
    /// `depth` is the block of the reduction, or zero.
    pub fn of(ir: &Ir, contraction: &Contraction, tiling: &Tiling, depth: i64) -> Option<Self> {
        let (rhs, map) = (contraction.generic.inputs[tiling.rhs], &contraction.generic.maps[tiling.rhs]);
        let weights = PackedWeights::of(ir, ir.producer(rhs)?)?;
        let ([step], total @ 1..) = (&contraction.k[..], ir.ty(rhs).shape()[1]) else { return None };
        let steps = [weights.block, total, depth].into_iter().fold(LONGEST_RUN, gcd);
        let is_along_steps = (0..3).all(|axis| map.results[axis].uses_dim(*step) == (axis == 1));
        (is_along_steps && map.position_of(*step).is_some() && steps % weights.steps_per_word() == 0)
            .then_some(Self { weights, steps })
    }

    /// Loops over the block's runs in one panel. `body` also gets the run's first step within the block.
    fn for_each(
        &self,
        e: &mut Emitter,
        (plan, block, depth): (&Plan, &Block, &Depth),
        panel: &Size,
        inits: &[Value],
        mut body: impl FnMut(&mut Emitter, &Run, Size, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (span, first_column) = (&depth.spans[0], panel.clone() * plan.tile_columns + &block.columns.start);
        let count = e.div(&span.length, &self.steps.into());
        e.for_each(&count, inits, &mut |e, number, carried| {
            let (within, first_column) = (number * self.steps, first_column.clone());
            let (scales, offsets, fractions) = Default::default();
            let mut run = Run { plan, weights: &self.weights, block, first_column, scales, offsets, fractions };
            run.load_parameters(e, &(&span.start + &within));
            body(e, &run, within, carried)
        })
    }

    fn words(&self) -> Size {
        (self.steps / self.weights.steps_per_word()).into()
    }

    /// Fills the local memory for the block's panels.
    pub fn unpack(&self, e: &mut Emitter, plan: &Plan, block: &Block, depth: &Depth, local: &Buffer) {
        let panels = e.ceil_div(&block.columns.length, plan.tile_columns);
        e.for_each(&panels, &[], &mut |e, panel, _| {
            self.for_each(e, (plan, block, depth), &panel, &[], |e, run, start, _| {
                e.for_each(&self.words(), &[], &mut |e, word, _| {
                    let within = word * self.weights.steps_per_word() + &start;
                    let words = run.words(e, &(&depth.spans[0].start + &within));
                    for code in 0..self.weights.steps_per_word() {
                        for (vector, centred) in run.centred(e, &words, code).into_iter().enumerate() {
                            let weights = e.b.binary(&arith::MULF, centred, run.scales[vector]);
                            let place = [panel.clone(), within.clone() + code, (vector as i64 * plan.lanes).into()];
                            e.store_run(weights, local, &local.address(&place));
                        }
                    }
                    Vec::new()
                })
            })
        });
    }

    /// Adds the block's products to the tile's sums. Each run is summed unscaled, and scaled once.
    pub fn multiply(&self, e: &mut Emitter, tile: &Tile, sums: &[Value]) -> Vec<Value> {
        let sets = if 2 * sums.len() as i64 <= SUMS_IN_FLIGHT { 2 } else { 1 };
        let zeros = vec![e.zero(&Type::vector([tile.plan.lanes], Type::F32)); sets * sums.len()];
        self.for_each(e, (tile.plan, tile.block, tile.depth), &tile.panel, sums, |e, run, start, sums| {
            let partial = e.for_each(&self.words(), &zeros, &mut |e, word, carried| {
                let within = word * self.weights.steps_per_word() + &start;
                let words = run.words(e, &(&tile.depth.spans[0].start + &within));
                (0..self.weights.steps_per_word()).fold(carried.to_vec(), |carried, code| {
                    let (columns, (front, waiting)) = (run.centred(e, &words, code), carried.split_at(sums.len()));
                    [waiting, &tile.add_multiples(e, &[within.clone() + code], &columns, front)].concat()
                })
            });
            let total = |(place, (&sum, &scale)): (usize, (&Value, &Value))| {
                let parts = partial.iter().skip(place).step_by(sums.len()).copied();
                let unscaled = parts.reduce(|sum, part| e.b.binary(&arith::ADDF, sum, part)).expect("there is a set");
                e.multiply_add(unscaled, scale, sum)
            };
            sums.iter().zip(run.scales.iter().cycle()).enumerate().map(total).collect()
        })
    }
}

impl Run<'_> {
    /// The indices in the words, the zero points or the scales, which `part` counts.
    fn indices(&self, e: &mut Emitter, part: usize, step: &Size, column: Size) -> Vec<Size> {
        let (plan, column) = (self.plan, column + &self.first_column);
        let loops = plan.loops(e, &self.block.batch, &0.into(), &column, std::slice::from_ref(step));
        let unpacked = e.apply_map(&plan.contraction.generic.maps[plan.tiling.rhs], &loops);
        e.apply_map(&self.weights.maps()[part], &unpacked)
    }

    fn vectors(&self, e: &mut Emitter, part: usize, step: &Size) -> Vec<Value> {
        let (tensor, lanes) = ([self.weights.words, self.weights.zeros, self.weights.scales][part], self.plan.lanes);
        let vector = |number: i64| {
            e.with_lanes(lanes as usize, None, |e, lane| {
                let indices = self.indices(e, part, step, lane + number * lanes);
                let values = e.element(tensor, &indices);
                e.spread(values, lanes as usize)
            })
        };
        (0..self.plan.tile_columns / lanes).map(vector).collect()
    }

    /// The power of two in whose mantissa the code at this place, counted from the low end, has its own value.
    fn power(&self, place: usize) -> f32 {
        2f32.powi(23 - place as i32 * self.weights.bits as i32)
    }

    fn load_parameters(&mut self, e: &mut Emitter, step: &Size) {
        let floats = Type::vector([self.plan.lanes], Type::F32);
        for (zero, scale) in self.vectors(e, 1, step).into_iter().zip(self.vectors(e, 2, step)) {
            let mut offsets = std::array::from_fn(|place| e.b.number(self.power(place).into(), &floats));
            if *e.b.ty(zero) == floats {
                self.fractions.push(zero);
            } else {
                let zero = PackedWeights::zero_as_float(&mut e.b, zero);
                offsets = offsets.map(|power| e.b.binary(&arith::ADDF, power, zero));
            }
            self.offsets.push(offsets);
            self.scales.push(e.b.cast(&arith::EXTF, scale, &Type::F32));
        }
    }

    fn words(&self, e: &mut Emitter, step: &Size) -> Vec<Value> {
        let indices = self.indices(e, 0, step, 0.into());
        if let Some((buffer, address)) = e.locate(self.weights.words, &indices) {
            Prefetch::streaming(buffer, address, self.plan.tile_columns, 4).fetch(e, &0.into());
        }
        self.vectors(e, 0, step)
    }

    /// The codes with this number in each of the words, less their zero points.
    fn centred(&self, e: &mut Emitter, words: &[Value], code: i64) -> Vec<Value> {
        let (bits, place) = (self.weights.bits, code as usize % CODES_PER_SHIFT);
        let (skipped, mask) = ((code - place as i64) * bits, ((1 << bits) - 1) << (place as i64 * bits));
        let [shift, mask, exponent] = [skipped, mask, self.power(place).to_bits().into()]
            .map(|number| e.b.int(number, &Type::vector([self.plan.lanes], Type::I32)));
        let centred = |(vector, &word): (usize, &Value)| {
            let shifted = e.b.binary(&arith::SHRUI, word, shift);
            let mantissa = e.b.binary(&arith::ANDI, shifted, mask);
            let raised = e.b.binary(&arith::ORI, mantissa, exponent);
            let raised = e.b.cast(&arith::BITCAST, raised, &Type::F32);
            let subtrahends = [self.offsets[vector][place]].into_iter().chain(self.fractions.get(vector).copied());
            subtrahends.fold(raised, |value, subtrahend| e.b.binary(&arith::SUBF, value, subtrahend))
        };
        words.iter().enumerate().map(centred).collect()
    }
}
