//! The ops of `arith` that input conversion spells out with others.

use super::{FASTMATH_ATTR, FROM_FLOAT, INT_LIKE, TO_FLOAT, float_binary, float_unary, verify};
use tilery_ir::definition::{AttrKind, AttrSpec, Directive, Port, TypeRule, one, optional_attr, same_as};
use tilery_ir::{Attr, Ir, Op, OpDef, Type, ensure};

const ROUNDING_MODES: [&str; 5] = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"];

static ROUNDING_ATTRS: [AttrSpec; 2] = [
    optional_attr(
        "roundingmode",
        AttrKind::Such("a rounding mode", |mode| mode.as_int().is_some_and(|case| (0..5).contains(&case))),
    ),
    FASTMATH_ATTR[0],
];

const ROUNDING: Directive = Directive {
    name: "Rounding",
    parse: |parser, state, _| {
        if let Some(case) = ROUNDING_MODES.iter().position(|word| parser.eat(word)) {
            state.attrs.set("roundingmode", Attr::i32(case as i32));
        }
        Ok(())
    },
    print: |printer, op, _| rounding_mode(printer.ir, op).into_iter().for_each(|word| printer.literal(word)),
};

pub fn rounding_mode(ir: &Ir, op: Op) -> Option<&'static str> {
    ROUNDING_MODES.get(usize::try_from(ir.int_attr(op, "roundingmode")?).ok()?).copied()
}

/// A conversion of floats that may say how it rounds.
pub(super) const fn rounding(def: OpDef) -> OpDef {
    def.attrs(&ROUNDING_ATTRS)
        .directives(&[ROUNDING])
        .format("$in custom<Rounding>($roundingmode) (`fastmath` $fastmath^)? attr-dict `:` type($in) `to` type($out)")
}

const fn extended(name: &'static str, summary: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[one("lhs", same_as("low")), one("rhs", same_as("low"))];
    const HALVES: &[Port] = &[one("low", INT_LIKE), one("high", same_as("low"))];
    OpDef::new(name, summary).pure().operands(OPERANDS).results(HALVES).format("$lhs `,` $rhs attr-dict `:` type($low)")
}

const fn carrying(name: &'static str, summary: &'static str) -> OpDef {
    const RESULTS: &[Port] =
        &[one("low", INT_LIKE), one("carry", TypeRule::From("low", |ty| ty.with_element(Type::I1)))];
    extended(name, summary).results(RESULTS).format("$lhs `,` $rhs attr-dict `:` type($low) `,` type($carry)")
}

crate::define_ops! { COMPOSITE_OPS:
    ADDUI_EXTENDED = carrying("arith.addui_extended", "An unsigned sum, and whether it wrapped");
    SUBUI_EXTENDED = carrying("arith.subui_extended", "An unsigned difference, and whether it wrapped");
    MULSI_EXTENDED = extended("arith.mulsi_extended", "Both halves of a signed product");
    MULUI_EXTENDED = extended("arith.mului_extended", "Both halves of an unsigned product");
    MAXIMUMNUMF = float_binary("arith.maximumnumf", "Float maximum that ignores a NaN, and has -0 below 0");
    MINIMUMNUMF = float_binary("arith.minimumnumf", "Float minimum that ignores a NaN, and has -0 below 0");
    FLUSH_DENORMALS = float_unary("arith.flush_denormals", "Makes a denormal number a zero of its sign");
    CONVERTF = rounding(OpDef::new("arith.convertf", "Converts between floats of one width"))
        .pure()
        .operands(FROM_FLOAT)
        .results(TO_FLOAT)
        .verify(|ir, op| {
            let (from, to) = (ir.ty(ir.operand(op, 0)).element(), ir.ty(ir.result(op)).element());
            ensure!(from != to && from.bits() == to.bits(), "needs {from} and {to} to be two floats of one width");
            verify::cast(ir, op)
        });
}
