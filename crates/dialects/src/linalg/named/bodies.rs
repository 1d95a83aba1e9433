//! The scalar bodies that named ops imply.

use crate::arith::{self, ArithBuilder};
use crate::math;
use tilery_ir::{Attr, Attrs, Builder, OpDef, Signedness, Type, Value, ensure};

#[derive(Clone, Copy)]
pub(super) enum Body {
    /// The input, converted to the result's type.
    Copy,
    /// One of [`FUNCTIONS`] of the inputs.
    Apply(&'static str),
    /// The same, named by the op's `kind`.
    ApplyKind,
    /// Folds the first input into the result by one of [`FUNCTIONS`].
    Fold(&'static str),
    /// Adds the product of two inputs to the result. Two more inputs are their zero points.
    Products,
    /// Adds the product of two inputs to the result. Each is followed by its scale.
    ScaledProducts,
    /// A number between the first two inputs, made of the third and the position.
    Random,
}

/// A name, a number of arguments, and the ops for floats and for integers.
type Function = (&'static str, usize, Option<&'static OpDef>, Option<&'static OpDef>);

const fn on_floats(name: &'static str, def: &'static OpDef) -> Function {
    (name, 1, Some(def), None)
}

static FUNCTIONS: &[Function] = &[
    on_floats("abs", &math::ABSF),
    on_floats("acos", &math::ACOS),
    on_floats("acosh", &math::ACOSH),
    on_floats("asin", &math::ASIN),
    on_floats("asinh", &math::ASINH),
    on_floats("atan", &math::ATAN),
    on_floats("atanh", &math::ATANH),
    on_floats("ceil", &math::CEIL),
    on_floats("cos", &math::COS),
    on_floats("erf", &math::ERF),
    on_floats("exp", &math::EXP),
    on_floats("floor", &math::FLOOR),
    on_floats("log", &math::LOG),
    on_floats("log10", &math::LOG10),
    on_floats("log1p", &math::LOG1P),
    on_floats("log2", &math::LOG2),
    on_floats("negf", &arith::NEGF),
    on_floats("reciprocal", &arith::DIVF),
    on_floats("round", &math::ROUND),
    on_floats("rsqrt", &math::RSQRT),
    on_floats("sin", &math::SIN),
    on_floats("sqrt", &math::SQRT),
    on_floats("square", &arith::MULF),
    on_floats("tan", &math::TAN),
    on_floats("tanh", &math::TANH),
    ("add", 2, Some(&arith::ADDF), Some(&arith::ADDI)),
    ("div", 2, Some(&arith::DIVF), Some(&arith::DIVSI)),
    ("div_unsigned", 2, None, Some(&arith::DIVUI)),
    ("max_signed", 2, Some(&arith::MAXIMUMF), Some(&arith::MAXSI)),
    ("max_unsigned", 2, None, Some(&arith::MAXUI)),
    ("min_signed", 2, Some(&arith::MINIMUMF), Some(&arith::MINSI)),
    ("min_unsigned", 2, None, Some(&arith::MINUI)),
    ("mul", 2, Some(&arith::MULF), Some(&arith::MULI)),
    ("powf", 2, Some(&math::POWF), None),
    ("sub", 2, Some(&arith::SUBF), Some(&arith::SUBI)),
    ("select", 3, Some(&arith::SELECT), Some(&arith::SELECT)),
];

fn find(name: &str) -> Result<&'static Function, String> {
    FUNCTIONS.iter().find(|function| function.0 == name).ok_or_else(|| format!("has no function named '{name}'"))
}

/// The word in an attribute such as `#linalg.type_fn<cast_unsigned>`.
fn word<'a>(attrs: &'a Attrs, name: &str) -> Option<&'a str> {
    match attrs.get(name)? {
        Attr::Dialect(instance) => instance.get("value")?.as_str(),
        _ => None,
    }
}

impl Body {
    /// The element of the result. `Err` says what is wrong with the op.
    pub fn build(self, b: &mut Builder, attrs: &Attrs, inputs: &[Value], output: Value) -> Result<Value, String> {
        let unsigned = word(attrs, "cast") == Some("cast_unsigned");
        let element = b.ty(output).clone();
        match (self, inputs) {
            (Self::Copy, &[input]) => convert(b, input, &element, unsigned),
            (Self::Apply(name), _) => apply(b, name, inputs),
            (Self::ApplyKind, _) => apply(b, word(attrs, "kind").unwrap_or_default(), inputs),
            (Self::Fold(name), &[input, _]) => {
                let input = convert(b, input, &element, name.ends_with("_unsigned"))?;
                apply(b, name, &[output, input])
            }
            (Self::Products, [_, _] | [_, _, _, _]) => {
                let mut factors = Vec::new();
                for side in 0..2 {
                    let mut factor = convert(b, inputs[side], &element, unsigned)?;
                    if let Some(&zero) = inputs.get(side + 2) {
                        let zero = convert(b, zero, &element, unsigned)?;
                        factor = apply(b, "sub", &[factor, zero])?;
                    }
                    factors.push(factor);
                }
                let product = apply(b, "mul", &factors)?;
                apply(b, "add", &[output, product])
            }
            (Self::ScaledProducts, [_, _, _, _]) => {
                let wide = inputs.iter().map(|&input| convert(b, input, &element, false));
                let wide: Vec<Value> = wide.collect::<Result<_, _>>()?;
                let factors = [apply(b, "mul", &wide[..2])?, apply(b, "mul", &wide[2..])?];
                let product = apply(b, "mul", &factors)?;
                apply(b, "add", &[output, product])
            }
            (Self::Random, &[low, high, seed]) => {
                ensure!(b.types(inputs) == [Type::F64, Type::F64, Type::I32], "needs two f64 bounds and an i32 seed");
                let number = random(b, low, high, seed);
                convert(b, number, &element, false)
            }
            _ => Err(format!("cannot have {} inputs", inputs.len())),
        }
    }
}

/// One step of C's classic congruential generator for each axis. The op's definition fixes every constant.
fn random(b: &mut Builder, low: Value, high: Value, seed: Value) -> Value {
    let [multiplier, increment] = [1_103_515_245, 12_345].map(|number| b.int(number, &Type::I32));
    let state = (0..2).fold(seed, |state, axis| {
        let position = crate::linalg::index(b, axis);
        let position = b.cast(&arith::INDEX_CAST, position, &Type::I32);
        let mixed = b.binary(&arith::ADDI, position, state);
        let product = b.binary(&arith::MULI, mixed, multiplier);
        b.binary(&arith::ADDI, product, increment)
    });
    let [offset, unit] = [f64::from(i32::MAX), 2.328_306_4e-10].map(|number| b.number(number, &Type::F64));
    let (state, range) = (b.cast(&arith::SITOFP, state, &Type::F64), b.binary(&arith::SUBF, high, low));
    let (steps, step) = (b.binary(&arith::ADDF, offset, state), b.binary(&arith::MULF, range, unit));
    let distance = b.binary(&arith::MULF, steps, step);
    b.binary(&arith::ADDF, distance, low)
}

fn is_signless_number(ty: &Type) -> bool {
    matches!(ty, Type::Float(_) | Type::Index | Type::Int(_, Signedness::Signless))
}

fn apply(b: &mut Builder, name: &str, args: &[Value]) -> Result<Value, String> {
    let &(_, arity, on_floats, on_ints) = find(name)?;
    ensure!(args.len() == arity, "needs {arity} inputs, but has {}", args.len());
    let ty = b.ty(args[arity - 1]).clone();
    let (conditions, values) = args.split_at(usize::from(name == "select"));
    ensure!(conditions.iter().all(|&value| *b.ty(value) == Type::I1), "needs its condition to be made of i1");
    ensure!(values.iter().all(|&value| *b.ty(value) == ty), "needs inputs of one element type");
    let def = match name {
        // Booleans form a semiring.
        "add" if ty == Type::I1 => Some(&arith::ORI),
        "mul" if ty == Type::I1 => Some(&arith::ANDI),
        _ if ty.is_float() => on_floats,
        _ if matches!(ty, Type::Complex(_)) => crate::complex::arithmetic(name),
        _ => on_ints.filter(|_| is_signless_number(&ty)),
    };
    let def = def.ok_or_else(|| format!("cannot compute '{name}' on {ty}"))?;
    let operands = match name {
        "reciprocal" => vec![b.number(1.0, &ty), args[0]],
        "square" => vec![args[0]; 2],
        _ => args.to_vec(),
    };
    Ok(b.op(def).operands(&operands).value(ty))
}

fn convert(b: &mut Builder, value: Value, to: &Type, unsigned: bool) -> Result<Value, String> {
    let from = b.ty(value).clone();
    if from == *to {
        return Ok(value);
    }
    ensure!(is_signless_number(&from) && is_signless_number(to), "cannot convert {from} to {to}");
    let by_sign = |signed, other| if unsigned { other } else { signed };
    let detour = match (from.is_float(), to.is_float()) {
        (true, true) => (from.bits() == to.bits()).then_some(Type::F32),
        (false, false) => None,
        _ => (from.is_index() || to.is_index()).then_some(Type::I64),
    };
    if let Some(between) = detour.filter(|between| *between != from && between != to) {
        let value = convert(b, value, &between, unsigned)?;
        return convert(b, value, to, unsigned);
    }
    let def = match (from.is_float(), to.is_float()) {
        (true, true) if from.bits() < to.bits() => &arith::EXTF,
        (true, true) => &arith::TRUNCF,
        (true, false) => by_sign(&arith::FPTOSI, &arith::FPTOUI),
        (false, true) => by_sign(&arith::SITOFP, &arith::UITOFP),
        _ if from.is_index() || to.is_index() => by_sign(&arith::INDEX_CAST, &arith::INDEX_CASTUI),
        _ if from.bits() < to.bits() => by_sign(&arith::EXTSI, &arith::EXTUI),
        _ => &arith::TRUNCI,
    };
    Ok(b.op(def).operand(value).value(to.clone()))
}
