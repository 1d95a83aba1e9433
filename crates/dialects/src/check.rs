//! IREE's `check` dialect: what a test program expects of its own values.

use tilery_ir::definition::{
    AttrKind, AttrSpec, Directive, Port, TENSOR, TypeRule, Verdict, attr, one, optional, optional_attr, same_as,
};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Dialect, Ir, Op, OpDef, Result, Type, ensure};

const INTEGER: TypeRule = TypeRule::Such("an integer", Type::is_int);
const INTEGERS: TypeRule = TypeRule::Such("a tensor of integers", |ty| ty.is_tensor() && ty.element().is_int());
const FLOATS: TypeRule = TypeRule::Such("a tensor of floats", |ty| ty.is_tensor() && !ty.element().is_int_or_index());

/// The device that holds the values. There is only one, so it changes nothing.
const DEVICE: Port = optional("device", TypeRule::Exactly(crate::hal::host::device));

const VALUE: AttrSpec = attr("value", AttrKind::Such("dense elements", |value| value.as_dense().is_some()));
const TOLERANCE: AttrKind = AttrKind::Such("a float of zero or more", |limit| limit.as_float() >= Some(0.0));
const ABSOLUTE: AttrSpec = optional_attr("atol", TOLERANCE);
const RELATIVE: AttrSpec = optional_attr("rtol", TOLERANCE);
const TOLERANCES: &[Directive] = &[Directive { name: "Tolerances", parse: parse_tolerances, print: print_tolerances }];

crate::define_ops! { OPS:
    EXPECT_TRUE = OpDef::new("check.expect_true", "Fails if an integer is zero")
        .operands(&[one("operand", INTEGER)])
        .format("`(` $operand `)` attr-dict `:` type($operand)");
    EXPECT_FALSE = OpDef::new("check.expect_false", "Fails unless an integer is zero")
        .operands(&[one("operand", INTEGER)])
        .format("`(` $operand `)` attr-dict `:` type($operand)");
    EXPECT_ALL_TRUE = OpDef::new("check.expect_all_true", "Fails if any element is zero")
        .operands(&[DEVICE, one("operand", INTEGERS)])
        .format("(`<` $device^ `>`)? `(` $operand `)` attr-dict `:` type($operand)");
    EXPECT_EQ = OpDef::new("check.expect_eq", "Fails unless two tensors are equal")
        .operands(&[DEVICE, one("lhs", TENSOR), one("rhs", same_as("lhs"))])
        .format("(`<` $device^ `>`)? `(` $lhs `,` $rhs `)` attr-dict `:` type($lhs)");
    EXPECT_EQ_CONST = OpDef::new("check.expect_eq_const", "Fails unless a tensor equals a constant")
        .operands(&[DEVICE, one("lhs", TENSOR)])
        .attrs(&[VALUE])
        .format("(`<` $device^ `>`)? `(` $lhs `,` $value `)` attr-dict `:` type($lhs)")
        .verify(verify_constant);
    EXPECT_ALMOST_EQ = OpDef::new("check.expect_almost_eq", "Fails unless two tensors are close")
        .operands(&[DEVICE, one("lhs", FLOATS), one("rhs", same_as("lhs"))])
        .attrs(&[ABSOLUTE, RELATIVE])
        .format("(`<` $device^ `>`)? `(` $lhs `,` $rhs custom<Tolerances>($atol, $rtol) `)` attr-dict `:` type($lhs)")
        .directives(TOLERANCES);
    EXPECT_ALMOST_EQ_CONST = OpDef::new("check.expect_almost_eq_const", "Fails unless a tensor is close to a constant")
        .operands(&[DEVICE, one("lhs", FLOATS)])
        .attrs(&[VALUE, ABSOLUTE, RELATIVE])
        .format("(`<` $device^ `>`)? `(` $lhs `,` $value custom<Tolerances>($atol, $rtol) `)` attr-dict `:` type($lhs)")
        .directives(TOLERANCES)
        .verify(verify_constant);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

/// The absolute and the relative tolerance of an op that compares loosely.
pub fn tolerances(ir: &Ir, op: Op) -> (f64, f64) {
    let given = |name| ir.attr(op, name).and_then(Attr::as_float);
    (given("atol").unwrap_or(f64::from(1e-4_f32)), given("rtol").unwrap_or(0.0))
}

fn verify_constant(ir: &Ir, op: Op) -> Verdict {
    let (found, wanted) = (ir.ty(ir.get(op, "lhs")), ir.attr(op, "value").and_then(Attr::ty).expect("it is dense"));
    ensure!(*found == wanted, "compares a {found} with a {wanted}");
    Ok(())
}

fn parse_tolerances(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    while parser.eat(",") {
        let name = names[parser.one_of(names)?];
        state.attrs.set(name, parser.scalar(&Type::F32)?);
    }
    Ok(())
}

fn print_tolerances(printer: &mut Printer, op: Op, names: &[&'static str]) {
    for name in names {
        if let Some(limit) = printer.ir.attr(op, name) {
            printer.raw(format_args!(", {name} "));
            printer.scalar(limit);
        }
    }
}
