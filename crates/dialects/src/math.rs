//! The `math` dialect. Build its ops with [`crate::arith::ArithBuilder::apply`].

use crate::arith::{FASTMATH_ATTR, FLOAT_LIKE, INT_LIKE, float_binary, float_unary, int_binary};
use tilery_ir::definition::{Port, TypeRule, one, same_as};
use tilery_ir::{Dialect, OpDef, Type, ensure};

const fn int_unary(name: &'static str, summary: &'static str) -> OpDef {
    const OPERAND: &[Port] = &[one("operand", same_as("result"))];
    int_binary(name, summary).operands(OPERAND).format("$operand attr-dict `:` type($result)")
}

const fn classification(name: &'static str, summary: &'static str) -> OpDef {
    const OPERAND: &[Port] = &[one("operand", FLOAT_LIKE)];
    const RESULT: &[Port] = &[one("result", TypeRule::From("operand", |ty| ty.with_element(Type::I1)))];
    float_unary(name, summary)
        .operands(OPERAND)
        .results(RESULT)
        .format("$operand (`fastmath` $fastmath^)? attr-dict `:` type($operand)")
}

crate::define_ops! { OPS:
    ABSF = float_unary("math.absf", "Float magnitude");
    ABSI = int_unary("math.absi", "Integer magnitude");
    CEIL = float_unary("math.ceil", "Rounds up");
    FLOOR = float_unary("math.floor", "Rounds down");
    ROUND = float_unary("math.round", "Rounds to the nearest, with ties away from zero");
    ROUNDEVEN = float_unary("math.roundeven", "Rounds to the nearest, with ties to even");
    TRUNC = float_unary("math.trunc", "Rounds towards zero");
    COPYSIGN = float_binary("math.copysign", "The first value's magnitude with the second's sign");
    SQRT = float_unary("math.sqrt", "Square root");
    RSQRT = float_unary("math.rsqrt", "One over the square root");
    CBRT = float_unary("math.cbrt", "Cube root");
    FMA = float_binary("math.fma", "a * b + c, rounded once")
        .operands(&[one("a", same_as("result")), one("b", same_as("result")), one("c", same_as("result"))])
        .format("$a `,` $b `,` $c (`fastmath` $fastmath^)? attr-dict `:` type($result)");
    EXP = float_unary("math.exp", "e to the power x");
    EXP2 = float_unary("math.exp2", "2 to the power x");
    EXPM1 = float_unary("math.expm1", "exp(x) - 1, accurate near zero");
    LOG = float_unary("math.log", "Natural logarithm");
    LOG2 = float_unary("math.log2", "Logarithm to base 2");
    LOG10 = float_unary("math.log10", "Logarithm to base 10");
    LOG1P = float_unary("math.log1p", "log(1 + x), accurate near zero");
    POWF = float_binary("math.powf", "A float to a float power");
    FPOWI = float_binary("math.fpowi", "A float to a signed integer power")
        .operands(&[one("lhs", FLOAT_LIKE), one("rhs", INT_LIKE)])
        .results(&[one("result", same_as("lhs"))])
        .attrs(&FASTMATH_ATTR)
        .format("$lhs `,` $rhs (`fastmath` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)")
        .verify(|ir, op| {
            let (base, power) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1)));
            ensure!(power.with_element(base.element().clone()) == *base, "needs {base} and {power} to have one shape");
            Ok(())
        });
    IPOWI = int_binary("math.ipowi", "A signed integer to a signed integer power");
    SIN = float_unary("math.sin", "Sine");
    COS = float_unary("math.cos", "Cosine");
    TAN = float_unary("math.tan", "Tangent");
    ASIN = float_unary("math.asin", "Inverse sine");
    ACOS = float_unary("math.acos", "Inverse cosine");
    ATAN = float_unary("math.atan", "Inverse tangent");
    ATAN2 = float_binary("math.atan2", "The angle of the point (rhs, lhs)");
    SINH = float_unary("math.sinh", "Hyperbolic sine");
    COSH = float_unary("math.cosh", "Hyperbolic cosine");
    TANH = float_unary("math.tanh", "Hyperbolic tangent");
    ASINH = float_unary("math.asinh", "Inverse hyperbolic sine");
    ACOSH = float_unary("math.acosh", "Inverse hyperbolic cosine");
    ATANH = float_unary("math.atanh", "Inverse hyperbolic tangent");
    ERF = float_unary("math.erf", "The error function");
    ERFC = float_unary("math.erfc", "1 - erf(x), accurate for large x");
    ISNAN = classification("math.isnan", "Whether a float is NaN");
    ISINF = classification("math.isinf", "Whether a float is infinite");
    ISFINITE = classification("math.isfinite", "Whether a float is neither NaN nor infinite");
    ISNORMAL = classification("math.isnormal", "Whether a float is finite, and neither zero nor denormal");
    CLAMPF = float_binary("math.clampf", "Keeps a float within bounds")
        .operands(&[one("value", same_as("result")), one("min", same_as("result")), one("max", same_as("result"))])
        .format("$value `to` ` ` `[` $min `,` $max `]` (`fastmath` $fastmath^)? attr-dict `:` type($result)");
    SINCOS = OpDef::new("math.sincos", "Sine and cosine")
        .pure()
        .operands(&[one("operand", FLOAT_LIKE)])
        .attrs(&FASTMATH_ATTR)
        .results(&[one("sin", same_as("operand")), one("cos", same_as("operand"))])
        .format("$operand (`fastmath` $fastmath^)? attr-dict `:` type($operand)");
    CTLZ = int_unary("math.ctlz", "Counts leading zero bits");
    CTTZ = int_unary("math.cttz", "Counts trailing zero bits");
    CTPOP = int_unary("math.ctpop", "Counts one bits");
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
