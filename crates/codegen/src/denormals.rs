//! A kernel's treatment of denormal numbers, where the processor has no mode for it.

use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::iree_codegen::{self, DENORMALS_F32, DenormalMode};
use tilery_dialects::target::{Architecture, Target};
use tilery_ir::{Attr, Builder, HashSet, InsertPoint, Ir, Op, Result, Type, Value};
use tilery_passes::Pass;

pub static FLUSH_DENORMALS: Pass = Pass::new(
    "tilery-flush-denormals",
    "Flushes the f32 operands and results of a lowered kernel, if its denormal mode is one that the processor lacks",
    |ir, root, _| kernel::for_each_function(ir, root, flush_in_function),
);

const SIGN: i64 = 1 << 31;
const LEAST_NORMAL: i64 = 1 << 23;

/// Moves the mode from the settings of the `translation_info`, which lowering removes, to the function.
pub(crate) fn settle_mode(ir: &mut Ir, function: Op) -> Result<()> {
    let settings = iree_codegen::translation(ir, function).and_then(|info| info.get("configuration")?.as_dict());
    let modes = [settings.and_then(|all| all.get(DENORMALS_F32)), ir.attr(function, DENORMALS_F32)];
    let Some(mode) = modes[0].or(modes[1]).cloned() else { return Ok(()) };
    if modes.into_iter().flatten().any(|other| *other != mode) {
        return Err(ir.error(function, "this kernel states two denormal modes").help("keep one of them"));
    } else if DenormalMode::of(&mode).is_none() {
        return Err(ir.error(function, format!("its {DENORMALS_F32} must be an #iree_codegen.denormal_fp_math")));
    }
    ir.set_attr(function, DENORMALS_F32, mode);
    Ok(())
}

fn flush_in_function(ir: &mut Ir, function: Op) -> Result<()> {
    let Some(mode) = ir.attr(function, DENORMALS_F32).and_then(DenormalMode::of) else { return Ok(()) };
    let keeps_sign = match (mode, Target::of(ir, function).architecture) {
        (DenormalMode::Keep | DenormalMode::PositiveZero, Architecture::Vmvx) => {
            let error = ir.error(function, "a VMVX kernel cannot change the processor's mode, which flushes denormals");
            return Err(error.help("use \"preserve-sign\", or compile for a processor"));
        }
        (DenormalMode::Keep, _)
        | (
            DenormalMode::PreserveSign,
            Architecture::X86_64 | Architecture::AArch64 | Architecture::AmdGpu | Architecture::Nvptx,
        ) => {
            return Ok(());
        }
        (mode, _) => mode == DenormalMode::PreserveSign,
    };
    let mut flushed = HashSet::default();
    for op in ir.descendants(function).into_iter().filter(|&op| computes(ir, op)).collect::<Vec<_>>() {
        let b = &mut Builder::before(ir, op);
        for (position, operand) in b.operands(op).to_vec().into_iter().enumerate() {
            if is_f32(b, operand) && !flushed.contains(&operand) {
                let (_, value) = flush(b, operand, keeps_sign);
                b.set_operand(op, position, value);
            }
        }
        b.point = InsertPoint::after(b, op);
        for result in b.results(op).to_vec() {
            if is_f32(b, result) {
                let (reader, value) = flush(b, result, keeps_sign);
                b.replace_uses_if(result, value, |_, used| used.op != reader);
                flushed.insert(value);
            }
        }
    }
    Ok(())
}

fn is_f32(ir: &Ir, value: Value) -> bool {
    *ir.ty(value).element() == Type::F32 && !ir.ty(value).is_memref()
}

/// Whether the op takes floats as numbers. Those that move them, or change only their sign, flush nothing.
fn computes(ir: &Ir, op: Op) -> bool {
    const ON_BITS: [&str; 6] =
        ["arith.bitcast", "arith.constant", "arith.negf", "arith.select", "math.absf", "math.copysign"];
    let name = ir.name(op);
    (["arith", "math"].contains(&ir.def(op).dialect()) && !ON_BITS.contains(&name))
        || ["vector.fma", "vector.reduction"].contains(&name)
}

/// The one op that reads `value`, and the flushed number.
fn flush(b: &mut Builder, value: Value, keeps_sign: bool) -> (Op, Value) {
    let (float, int) = (b.ty(value).clone(), b.ty(value).with_element(Type::I32));
    let reader = b.op(&arith::BITCAST).operand(value).results([int.clone()]).build();
    let [zero, one, sign, rest, denormals] =
        [0, 1, SIGN, SIGN - 1, LEAST_NORMAL - 1].map(|bits| b.constant(Attr::int(bits, Type::I32).splat_to(&int)));
    let bits = b.result(reader);
    // Less one, a zero wraps around, and so keeps its sign.
    let magnitude = b.binary(&arith::ANDI, bits, rest);
    let lowered = b.binary(&arith::SUBI, magnitude, one);
    let is_denormal = b.cmpi(IntPredicate::Ult, lowered, denormals);
    let zero = if keeps_sign { b.binary(&arith::ANDI, bits, sign) } else { zero };
    let bits = b.select(is_denormal, zero, bits);
    (reader, b.op(&arith::BITCAST).operand(bits).value(float))
}
