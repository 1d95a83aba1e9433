//! Expands the math ops that have no instruction, since a kernel can call no library.
//!
//! The expansions are straight-line code, but for `arith.remf`, `math.ipowi` and angles beyond 2²¹, which loop.
//! NaN, infinities and signed zeros give what C's library gives. f16 and bf16 are computed in f32.
//! [`error_bound`] says how accurate each is.

mod coefficients;
mod error_function;
mod exponential;
mod format;
mod formula;
mod logarithm;
mod pair;
mod power;
mod trigonometric;

use Formula::{Binary, Unary};
use formula::{Site, Term};
use tilery_dialects::arith;
use tilery_dialects::hal::executable::EXECUTABLE;
use tilery_dialects::target::Target;
use tilery_ir::{Ir, Op, Type, builtin};
use tilery_passes::Pass;

pub static MATH_TRANSFORM: Pass =
    Pass::new("iree-codegen-math-transform", "Expands math ops that have no instruction", |ir, root, _| {
        expand_math(ir, root);
        Ok(())
    });

/// The same step within the pipeline. Host code is left to the virtual machine, which has these functions but no `scf`.
pub(crate) static IN_KERNELS: Pass = Pass::new(MATH_TRANSFORM.name, MATH_TRANSFORM.summary, |ir, root, _| {
    let kernels = if ir.is(root, &builtin::MODULE) { ir.find_all(root, &EXECUTABLE) } else { vec![root] };
    kernels.into_iter().for_each(|kernels| expand_math(ir, kernels));
    Ok(())
});

#[derive(Clone, Copy)]
enum Formula {
    Unary(fn(Term) -> Term),
    Binary(for<'a> fn(Term<'a>, Term<'a>) -> Term<'a>),
}

/// Each op's formula, and its error bounds for f32 and f64.
const FUNCTIONS: &[(&str, Formula, u64, u64)] = &[
    ("math.exp", Unary(exponential::exp), 3, 2),
    ("math.exp2", Unary(exponential::exp2), 2, 2),
    ("math.expm1", Unary(exponential::expm1), 3, 3),
    ("math.sinh", Unary(exponential::sinh), 3, 3),
    ("math.cosh", Unary(exponential::cosh), 2, 3),
    ("math.tanh", Unary(exponential::tanh), 7, 4),
    ("math.erf", Unary(error_function::erf), 7, 3),
    ("math.erfc", Unary(error_function::erfc), 1, 5),
    ("math.log", Unary(logarithm::log), 2, 2),
    ("math.log2", Unary(logarithm::log2), 3, 3),
    ("math.log10", Unary(logarithm::log10), 1, 2),
    ("math.log1p", Unary(logarithm::log1p), 2, 3),
    ("math.asinh", Unary(logarithm::asinh), 3, 3),
    ("math.acosh", Unary(logarithm::acosh), 4, 4),
    ("math.atanh", Unary(logarithm::atanh), 3, 4),
    ("math.powf", Binary(power::powf), 3, 3),
    ("math.fpowi", Binary(power::fpowi), 3, 3),
    ("math.ipowi", Binary(power::ipowi), 0, 0),
    ("math.rsqrt", Unary(power::rsqrt), 1, 0),
    ("math.cbrt", Unary(power::cbrt), 1, 1),
    ("arith.remf", Binary(power::remf), 0, 0),
    ("math.sin", Unary(trigonometric::sin), 2, 3),
    ("math.cos", Unary(trigonometric::cos), 2, 3),
    ("math.tan", Unary(trigonometric::tan), 4, 5),
    ("math.asin", Unary(trigonometric::asin), 4, 4),
    ("math.acos", Unary(trigonometric::acos), 4, 4),
    ("math.atan", Unary(trigonometric::atan), 3, 3),
    ("math.atan2", Binary(trigonometric::atan2), 3, 3),
];

/// By how many units in the last place an expanded op may differ from `tilery_abi::scalar`, with or without FMA.
/// An f32 `exp` that would be denormal may also be zero. The bounds are measured, not proved.
pub fn error_bound(name: &str, element: &Type) -> Option<u64> {
    let &(.., single, double) = FUNCTIONS.iter().find(|function| function.0 == name)?;
    Some(match *element {
        Type::F32 => single,
        Type::F64 => double,
        _ => single.min(1),
    })
}

/// Expands the ops within `root` that work on scalars or on vectors of one dimension.
pub fn expand_math(ir: &mut Ir, root: Op) {
    for op in ir.descendants(root) {
        let Some(&(_, formula, ..)) = FUNCTIONS.iter().find(|function| function.0 == ir.name(op)) else { continue };
        let ty = ir.ty(ir.result(op));
        if (ty.is_scalar() || (ty.is_vector() && ty.rank() == 1)) && arith::scalar_type(ty.element()).is_some() {
            expand(ir, op, formula);
        }
    }
}

fn expand(ir: &mut Ir, op: Op, formula: Formula) {
    let target = Target::of(ir, op);
    // The virtual machine has these functions, each in one instruction or a few.
    if target.is_vmvx() {
        return;
    }
    // A Vulkan device may round the product of its multiply-add.
    let fuses = (target.has_fma() && !target.is_vulkan()) || target.has("avx512f");
    let (operands, element) = (ir.operands(op).to_vec(), ir.ty(ir.result(op)).element().clone());
    let site = Site::before(ir, op, fuses);
    let operand = |index: usize| match site.term(operands[index]) {
        half if matches!(half.element(), Type::F16 | Type::BF16) => half.cast(&arith::EXTF, &Type::F32),
        term => term,
    };
    let result = match formula {
        Unary(compute) => compute(operand(0)),
        Binary(compute) => compute(operand(0), operand(1)),
    };
    let result = result.cast(&arith::TRUNCF, &element).value;
    ir.replace_op(op, &[result]);
}
