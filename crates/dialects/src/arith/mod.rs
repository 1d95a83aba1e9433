//! The `arith` dialect: scalar arithmetic, applied to each element of a vector or tensor.

mod build;
mod composite;
mod fold;
mod verify;

pub use build::ArithBuilder;
pub use composite::rounding_mode;
pub use fold::{scalar_op, scalar_type, uniform_constant};

use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Directive, Port, TypeRule, attr, one, optional_attr, same_as};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Dialect, Ir, Op, OpDef, ParametricDef, Result, Traits, Type};

pub const INT_LIKE: TypeRule =
    TypeRule::Such("an integer or index, or made of them", |ty| ty.element().is_int_or_index());
pub const FLOAT_LIKE: TypeRule = TypeRule::Such("a float, or made of floats", |ty| ty.element().is_float());
pub const BOOL_LIKE: TypeRule = TypeRule::Such("i1, or made of i1", |ty| *ty.element() == Type::I1);

pub static FASTMATH: ParametricDef = ParametricDef::new("arith.fastmath", "What a float op may assume")
    .params(&[attr(
        "flags",
        AttrKind::Flags(&["none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"]),
    )])
    .format("`<` $flags `>`");

pub static OVERFLOW: ParametricDef = ParametricDef::new("arith.overflow", "Which overflows an integer op rules out")
    .params(&[attr("flags", AttrKind::Flags(&["none", "nsw", "nuw"]))])
    .format("`<` $flags `>`");

pub static FASTMATH_ATTR: [AttrSpec; 1] = [optional_attr("fastmath", AttrKind::Stripped(&FASTMATH))];
static OVERFLOW_ATTR: [AttrSpec; 1] = [optional_attr("overflowFlags", AttrKind::Stripped(&OVERFLOW))];

macro_rules! predicates {
    ($name:ident: $($case:ident = $word:literal),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($case),* }

        impl $name {
            pub const WORDS: &[&str] = &[$($word),*];

            /// The predicate of a verified comparison.
            pub fn of(ir: &Ir, op: Op) -> Self {
                [$(Self::$case),*][ir.int_attr(op, "predicate").expect("a comparison has a predicate") as usize]
            }

            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }
    };
}

predicates!(IntPredicate: Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge", Ult = "ult",
    Ule = "ule", Ugt = "ugt", Uge = "uge");
predicates!(FloatPredicate: False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
    One = "one", Ord = "ord", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une",
    Uno = "uno", True = "true");

const TWO_LIKE_RESULT: &[Port] = &[one("lhs", same_as("result")), one("rhs", same_as("result"))];
const INT_RESULT: &[Port] = &[one("result", INT_LIKE)];
const FLOAT_RESULT: &[Port] = &[one("result", FLOAT_LIKE)];
const COMPARISON_RESULT: &[Port] = &[one("result", TypeRule::From("lhs", |ty| ty.with_element(Type::I1)))];

const fn elementwise(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).pure().fold(fold::fold)
}

pub(crate) const fn int_binary(name: &'static str, summary: &'static str) -> OpDef {
    elementwise(name, summary)
        .operands(TWO_LIKE_RESULT)
        .results(INT_RESULT)
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
}

const fn wrapping_binary(name: &'static str, summary: &'static str) -> OpDef {
    let format = "$lhs `,` $rhs (`overflow` $overflowFlags^)? attr-dict `:` type($result)";
    int_binary(name, summary).attrs(&OVERFLOW_ATTR).format(format)
}

const fn division(name: &'static str, summary: &'static str) -> OpDef {
    int_binary(name, summary).with(Traits::MAY_TRAP)
}

pub(crate) const fn float_binary(name: &'static str, summary: &'static str) -> OpDef {
    let format = "$lhs `,` $rhs (`fastmath` $fastmath^)? attr-dict `:` type($result)";
    elementwise(name, summary).operands(TWO_LIKE_RESULT).results(FLOAT_RESULT).attrs(&FASTMATH_ATTR).format(format)
}

pub(crate) const fn float_unary(name: &'static str, summary: &'static str) -> OpDef {
    const OPERAND: &[Port] = &[one("operand", same_as("result"))];
    float_binary(name, summary)
        .operands(OPERAND)
        .format("$operand (`fastmath` $fastmath^)? attr-dict `:` type($result)")
}

const fn cast(name: &'static str, summary: &'static str, from: &'static [Port], to: &'static [Port]) -> OpDef {
    elementwise(name, summary)
        .operands(from)
        .results(to)
        .format("$in attr-dict `:` type($in) `to` type($out)")
        .verify(verify::cast)
}

/// `exact` and `nneg` are promises about the operands. They are kept, and change no value.
const fn exact(def: OpDef) -> OpDef {
    const EXACT: &[AttrSpec] = &[optional_attr("isExact", AttrKind::Unit)];
    def.attrs(EXACT).format("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)")
}

const fn non_negative(def: OpDef) -> OpDef {
    const NON_NEGATIVE: &[AttrSpec] = &[optional_attr("nonNeg", AttrKind::Unit)];
    def.attrs(NON_NEGATIVE).format("$in (`nneg` $nonNeg^)? attr-dict `:` type($in) `to` type($out)")
}

const fn float_cast(name: &'static str, summary: &'static str) -> OpDef {
    let format = "$in (`fastmath` $fastmath^)? attr-dict `:` type($in) `to` type($out)";
    cast(name, summary, FROM_FLOAT, TO_FLOAT).attrs(&FASTMATH_ATTR).format(format)
}

const fn scaling_cast(name: &'static str, summary: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[one("in", FLOAT_LIKE), one("scale", FLOAT_LIKE)];
    let format = "$in `,` $scale (`fastmath` $fastmath^)? attr-dict `:` type($in) `,` type($scale) `to` type($out)";
    let def = OpDef::new(name, summary).pure().operands(OPERANDS).results(TO_FLOAT);
    def.attrs(&FASTMATH_ATTR).format(format).verify(verify::scaling_cast)
}

const FROM_INT: &[Port] = &[one("in", INT_LIKE)];
const FROM_FLOAT: &[Port] = &[one("in", FLOAT_LIKE)];
const TO_INT: &[Port] = &[one("out", INT_LIKE)];
const TO_FLOAT: &[Port] = &[one("out", FLOAT_LIKE)];

crate::define_ops! { OPS:
    CONSTANT = OpDef::new("arith.constant", "A number, or a tensor or vector of them")
        .pure()
        .with(Traits::CONSTANT)
        .attrs(&[attr("value", AttrKind::Such("a number or dense elements", crate::util::is_constant))])
        .results(&[one("result", TypeRule::OfAttr("value"))])
        .format("attr-dict $value");
    ADDI = wrapping_binary("arith.addi", "Integer addition");
    SUBI = wrapping_binary("arith.subi", "Integer subtraction");
    MULI = wrapping_binary("arith.muli", "Integer multiplication");
    SHLI = wrapping_binary("arith.shli", "Shift to the left");
    SHRSI = exact(int_binary("arith.shrsi", "Shift to the right, repeating the sign"));
    SHRUI = exact(int_binary("arith.shrui", "Shift to the right, filling with zeros"));
    DIVSI = exact(division("arith.divsi", "Signed division, rounding towards zero"));
    DIVUI = exact(division("arith.divui", "Unsigned division"));
    CEILDIVSI = division("arith.ceildivsi", "Signed division, rounding up");
    CEILDIVUI = division("arith.ceildivui", "Unsigned division, rounding up");
    FLOORDIVSI = division("arith.floordivsi", "Signed division, rounding down");
    REMSI = division("arith.remsi", "Signed remainder, with the sign of the dividend");
    REMUI = division("arith.remui", "Unsigned remainder");
    ANDI = int_binary("arith.andi", "Bitwise and");
    ORI = int_binary("arith.ori", "Bitwise or");
    XORI = int_binary("arith.xori", "Bitwise exclusive or");
    MAXSI = int_binary("arith.maxsi", "Signed maximum");
    MAXUI = int_binary("arith.maxui", "Unsigned maximum");
    MINSI = int_binary("arith.minsi", "Signed minimum");
    MINUI = int_binary("arith.minui", "Unsigned minimum");
    ADDF = float_binary("arith.addf", "Float addition");
    SUBF = float_binary("arith.subf", "Float subtraction");
    MULF = float_binary("arith.mulf", "Float multiplication");
    DIVF = float_binary("arith.divf", "Float division");
    REMF = float_binary("arith.remf", "Float remainder, with the sign of the dividend");
    MAXIMUMF = float_binary("arith.maximumf", "Float maximum; NaN if either is NaN");
    MINIMUMF = float_binary("arith.minimumf", "Float minimum; NaN if either is NaN");
    MAXNUMF = float_binary("arith.maxnumf", "Float maximum that ignores a NaN");
    MINNUMF = float_binary("arith.minnumf", "Float minimum that ignores a NaN");
    NEGF = float_unary("arith.negf", "Float negation");
    EXTSI = cast("arith.extsi", "Widens an integer, repeating the sign", FROM_INT, TO_INT);
    EXTUI = non_negative(cast("arith.extui", "Widens an integer with zeros", FROM_INT, TO_INT));
    TRUNCI = cast("arith.trunci", "Keeps an integer's low bits", FROM_INT, TO_INT)
        .attrs(&OVERFLOW_ATTR)
        .format("$in (`overflow` $overflowFlags^)? attr-dict `:` type($in) `to` type($out)");
    INDEX_CAST = cast("arith.index_cast", "Converts between index and a signed integer", FROM_INT, TO_INT);
    INDEX_CASTUI =
        non_negative(cast("arith.index_castui", "Converts between index and an unsigned integer", FROM_INT, TO_INT));
    EXTF = float_cast("arith.extf", "Widens a float");
    TRUNCF = composite::rounding(float_cast("arith.truncf", "Rounds a float to a narrower one"));
    SCALING_EXTF = scaling_cast("arith.scaling_extf", "Widens a float and multiplies it by a power of two");
    SCALING_TRUNCF = scaling_cast("arith.scaling_truncf", "Divides a float by a power of two and rounds it");
    SITOFP = cast("arith.sitofp", "Converts a signed integer to a float", FROM_INT, TO_FLOAT);
    UITOFP = non_negative(cast("arith.uitofp", "Converts an unsigned integer to a float", FROM_INT, TO_FLOAT));
    FPTOSI = cast("arith.fptosi", "Converts a float to a signed integer, towards zero", FROM_FLOAT, TO_INT);
    FPTOUI = cast("arith.fptoui", "Converts a float to an unsigned integer, towards zero", FROM_FLOAT, TO_INT);
    BITCAST = cast("arith.bitcast", "Reads the same bits as another type", &[one("in", ANY)], &[one("out", ANY)]);
    CMPI = elementwise("arith.cmpi", "Compares integers")
        .attrs(&[attr("predicate", AttrKind::Enum(IntPredicate::WORDS))])
        .operands(&[one("lhs", INT_LIKE), one("rhs", same_as("lhs"))])
        .results(COMPARISON_RESULT)
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)");
    CMPF = elementwise("arith.cmpf", "Compares floats")
        .attrs(&[attr("predicate", AttrKind::Enum(FloatPredicate::WORDS)), FASTMATH_ATTR[0]])
        .operands(&[one("lhs", FLOAT_LIKE), one("rhs", same_as("lhs"))])
        .results(COMPARISON_RESULT)
        .format("$predicate `,` $lhs `,` $rhs (`fastmath` $fastmath^)? attr-dict `:` type($lhs)");
    SELECT = elementwise("arith.select", "Chooses between two values")
        .operands(&[one("condition", BOOL_LIKE), one("true_value", same_as("result")), one("false_value", same_as("result"))])
        .results(&[one("result", ANY)])
        .format("$condition `,` $true_value `,` $false_value attr-dict `:` custom<Types>()")
        .directives(&[Directive { name: "Types", parse: parse_select_types, print: print_select_types }])
        .verify(verify::select);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [OPS, composite::COMPOSITE_OPS].concat(), attrs: vec![&FASTMATH, &OVERFLOW], ..Dialect::default() }
}

/// The result's type, after the condition's unless that is `i1`.
fn parse_select_types(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let first = parser.ty()?;
    let (condition, result) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
    state.add_types("condition", [condition]);
    state.add_types("result", [result]);
    Ok(())
}

fn print_select_types(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let values = [printer.ir.operand(op, 0), printer.ir.result(op)];
    printer.space();
    printer.value_types(&values[usize::from(*printer.ir.ty(values[0]) == Type::I1)..]);
}
