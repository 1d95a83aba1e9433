//! Ways around faults of LLVM's back end, each of which would give a wrong number.

use super::Amd;
use crate::translate::Translator;
use crate::translate::emitter::{Ty, Val};
use tilery_ir::Op;

impl Amd<'_> {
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
