//! Ways around faults of LLVM's back end, each of which would give a wrong number.

use crate::translate::Translator;
use crate::translate::emitter::{Emitter, Ty, Val};
use tilery_ir::Op;

/// LLVM 22 drops a test that a shift is too long, since PTX then gives zero. But PTX sees only 32 bits of the amount.
pub(super) fn wide_shift(translator: &mut Translator, op: Op, instruction: &str) -> Option<Val> {
    let ([value, amount], facts) =
        ([0, 1].map(|side| translator.operand(op, side)), translator.facts(translator.ir.operand(op, 1)));
    if value.ty.bits() <= 32 || (facts.is_natural() && facts.fits(32)) {
        return None;
    }
    let out = &mut translator.out;
    let amount = out.intrinsic("umin", &[&amount, &amount.ty.int(64)]);
    let (wide, amount) = (out.resize("zext", &value, 64), out.resize("zext", &amount, 32));
    let shift = |out: &mut Emitter, value: &Val, amount: &Val| {
        let callee = format!("asm \"{instruction} $0, $1, $2;\", \"=l,l,r\"");
        out.instruction(Ty::I64, format_args!("call i64 {callee}({value}, {amount}) nounwind willreturn memory(none)"))
    };
    let shifted = match wide.ty.lanes {
        None => shift(out, &wide, &amount),
        Some(lanes) => (0..lanes).map(|lane| Ty::I32.int(lane as i64)).fold(wide.clone(), |vector, lane| {
            let (value, amount) = (out.extract(&wide, &lane), out.extract(&amount, &lane));
            let shifted = shift(out, &value, &amount);
            out.insert(&vector, &shifted, &lane)
        }),
    };
    Some(out.cast_to("trunc", &shifted, value.ty))
}
