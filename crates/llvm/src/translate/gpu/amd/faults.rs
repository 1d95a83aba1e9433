//! Ways around faults of LLVM's back end, each of which would give a wrong number.

use super::Amd;
use crate::translate::Translator;
use crate::translate::emitter::{Ty, Val};
use crate::translate::gpu::Vendor;
use tilery_ir::{Attr, Op};

impl Amd<'_> {
    /// LLVM 22 turns `x | -1` into `x` if it finds that word of ones only as it splits a wider constant.
    pub(super) fn or_with_ones(&self, translator: &mut Translator, op: Op) -> Option<Val> {
        let (ir, ty) = (translator.ir, translator.result_type(op));
        let (side, constant) = (0..2).find_map(|side| Some((side, ir.constant_of(ir.operand(op, side))?)))?;
        let lane_bits = |lane| match constant {
            Attr::Dense(dense) => dense.bits(lane),
            scalar => scalar.bits().unwrap_or(0),
        };
        let bytes = (0..ty.lane_count())
            .flat_map(|lane| lane_bits(lane).to_le_bytes().into_iter().take(ty.bits() as usize / 8));
        let bytes: Vec<u8> = bytes.collect();
        let (words, rest) = bytes.as_chunks::<4>();
        if !ty.bits().is_multiple_of(8) || !rest.is_empty() || words.len() < 2 || !words.contains(&[0xFF; 4]) {
            return None;
        }
        let (other, mut mask) = (translator.operand(op, 1 - side), translator.operand(op, side));
        let out = &mut translator.out;
        let ones = self.opaque(out, &Ty::I32.int(-1));
        mask = out.cast_to("bitcast", &mask, Ty::I32.times(words.len()));
        for (place, _) in (0..).zip(words).filter(|(_, word)| **word == [0xFF; 4]) {
            mask = out.insert(&mask, &ones, &Ty::I32.int(place));
        }
        let mask = out.cast_to("bitcast", &mask, ty);
        Some(out.binary("or", &other, &mask))
    }

    /// LLVM 19 divides in fewer bits if it sees copies of the operands' signs, even when the division is unsigned.
    pub(super) fn unsigned_division(&self, translator: &mut Translator, op: Op) -> Option<Val> {
        let (ir, dividend) = (translator.ir, translator.operand(op, 0));
        let ([a, b], bits) = ([0, 1].map(|side| translator.facts(ir.operand(op, side))), dividend.ty.bits());
        let is_wide_index = ir.ty(ir.result(op)).element().is_index() && !a.fits(40);
        let is_shift = b.constant().is_some_and(|by| by.count_ones() == 1);
        if !matches!(bits, 32 | 64) || (a.is_natural() && b.is_natural()) || is_wide_index || is_shift {
            return None;
        }
        let (out, per_lane) = (&mut translator.out, bits as usize / 32);
        let mut words = out.cast_to("bitcast", &dividend, Ty::I32.times(per_lane * dividend.ty.lane_count()));
        for top in (1..=dividend.ty.lane_count()).map(|lanes| Ty::I32.int((lanes * per_lane - 1) as i64)) {
            let word = out.extract(&words, &top);
            let hidden = self.opaque(out, &word);
            words = out.insert(&words, &hidden, &top);
        }
        let hidden = out.cast_to("bitcast", &words, dividend.ty);
        translator.bind(&[ir.operand(op, 0)], &[hidden]);
        let result = translator.integer_op(op);
        translator.bind(&[ir.operand(op, 0)], &[dividend]);
        result
    }
}
