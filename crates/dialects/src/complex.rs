//! The `complex` dialect: arithmetic on single complex numbers. Input conversion splits it into real arithmetic.

use crate::arith::FASTMATH_ATTR;
use tilery_ir::definition::{AttrKind, I1, Port, TypeRule, attr, one, same_as};
use tilery_ir::{Attr, Dialect, OpDef, Type, ensure};

/// The type of each part, if `ty` is a complex number or is made of them. A shape is kept.
pub fn part_type(ty: &Type) -> Option<Type> {
    if let Type::Complex(part) = ty.element() { Some(ty.with_element((**part).clone())) } else { None }
}

/// `ty` with complex numbers in the place of its floats.
pub fn of_parts(ty: &Type) -> Type {
    ty.with_element(Type::Complex(ty.element().clone().into()))
}

/// The tensor of floats that has the bytes of complex `ty`: its last axis holds the two parts.
pub fn interleaved(ty: &Type) -> Option<Type> {
    Some(Type::tensor([ty.shape(), &[2]].concat(), part_type(ty)?.element().clone()))
}

const COMPLEX: TypeRule =
    TypeRule::Such("a complex number of floats", |ty| matches!(ty, Type::Complex(part) if part.is_float()));
const PART: TypeRule = TypeRule::From("complex", |ty| part_type(ty).unwrap_or(Type::None));
const OPERAND: &[Port] = &[one("complex", COMPLEX)];
const OPERANDS: &[Port] = &[one("lhs", COMPLEX), one("rhs", same_as("lhs"))];

const fn unary(name: &'static str, summary: &'static str) -> OpDef {
    const RESULT: &[Port] = &[one("result", same_as("complex"))];
    let format = "$complex (`fastmath` $fastmath^)? attr-dict `:` type($complex)";
    OpDef::new(name, summary).pure().operands(OPERAND).results(RESULT).attrs(&FASTMATH_ATTR).format(format)
}

const fn measure(name: &'static str, summary: &'static str) -> OpDef {
    const RESULT: &[Port] = &[one("result", PART)];
    unary(name, summary).results(RESULT)
}

const fn binary(name: &'static str, summary: &'static str) -> OpDef {
    const RESULT: &[Port] = &[one("result", same_as("lhs"))];
    let format = "$lhs `,` $rhs (`fastmath` $fastmath^)? attr-dict `:` type($lhs)";
    unary(name, summary).operands(OPERANDS).results(RESULT).format(format)
}

const fn comparison(name: &'static str, summary: &'static str) -> OpDef {
    const RESULT: &[Port] = &[one("result", I1)];
    binary(name, summary).results(RESULT)
}

crate::define_ops! { OPS:
    CONSTANT = OpDef::new("complex.constant", "A known complex number")
        .pure()
        .attrs(&[attr("value", AttrKind::Array)])
        .results(&[one("complex", COMPLEX)])
        .format("$value attr-dict `:` type($complex)")
        .verify(|ir, op| {
            let parts = ir.attr(op, "value").and_then(Attr::as_array).unwrap_or_default();
            let ty = part_type(ir.ty(ir.result(op)));
            ensure!(parts.len() == 2 && parts.iter().all(|part| part.ty() == ty), "needs two floats of its parts' type");
            Ok(())
        });
    CREATE = OpDef::new("complex.create", "A complex number from its parts")
        .pure()
        .operands(&[one("real", PART), one("imaginary", PART)])
        .results(&[one("complex", COMPLEX)])
        .format("$real `,` $imaginary attr-dict `:` type($complex)");
    RE = measure("complex.re", "The real part");
    IM = measure("complex.im", "The imaginary part");
    ABS = measure("complex.abs", "The magnitude");
    ANGLE = measure("complex.angle", "The angle from the positive real axis");
    ADD = binary("complex.add", "Sum");
    SUB = binary("complex.sub", "Difference");
    MUL = binary("complex.mul", "Product");
    DIV = binary("complex.div", "Quotient");
    POW = binary("complex.pow", "A complex number to a complex power");
    ATAN2 = binary("complex.atan2", "The inverse tangent of lhs / rhs, continued from real numbers");
    EQ = comparison("complex.eq", "Whether both parts are equal");
    NEQ = comparison("complex.neq", "Whether either part differs");
    NEG = unary("complex.neg", "Negation");
    CONJ = unary("complex.conj", "Negates the imaginary part");
    SIGN = unary("complex.sign", "The number over its magnitude, or zero");
    SQRT = unary("complex.sqrt", "The square root whose real part is not negative");
    RSQRT = unary("complex.rsqrt", "One over the square root");
    EXP = unary("complex.exp", "e to the power z");
    EXPM1 = unary("complex.expm1", "exp(z) - 1, accurate near zero");
    LOG = unary("complex.log", "Natural logarithm");
    LOG1P = unary("complex.log1p", "log(1 + z), accurate near zero");
    SIN = unary("complex.sin", "Sine");
    COS = unary("complex.cos", "Cosine");
    TAN = unary("complex.tan", "Tangent");
    TANH = unary("complex.tanh", "Hyperbolic tangent");
}

/// The op for one of `add`, `sub`, `mul` and `div`.
pub(crate) fn arithmetic(name: &str) -> Option<&'static OpDef> {
    [&ADD, &SUB, &MUL, &DIV].into_iter().find(|def| def.name.strip_prefix("complex.") == Some(name))
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
