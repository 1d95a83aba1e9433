//! The integers and booleans of MLIR's `smt` dialect, in which tuning constraints are stated.

use tilery_ir::definition::{
    ANY, AttrKind, Directive, Port, TypeRule, Verdict, attr, many, one, optional_attr, same_as,
};
use tilery_ir::{Attr, Attrs, Builder, Dialect, Ir, Op, OpDef, ParametricDef, Signedness, Traits, Type, Value, ensure};

pub static INT_TYPE: ParametricDef = ParametricDef::new("smt.int", "An integer without bounds, for a solver");
pub static BOOL_TYPE: ParametricDef = ParametricDef::new("smt.bool", "A truth value, for a solver");

pub fn int() -> Type {
    INT_TYPE.ty(Attrs::default())
}

pub fn boolean() -> Type {
    BOOL_TYPE.ty(Attrs::default())
}

pub(crate) const INT: TypeRule = TypeRule::Exactly(int);
pub(crate) const BOOL: TypeRule = TypeRule::Exactly(boolean);
const SORT: TypeRule = TypeRule::Such("!smt.int or !smt.bool", |ty| *ty == int() || *ty == boolean());
const AN_INT: &[Port] = &[one("result", INT)];
const A_BOOL: &[Port] = &[one("result", BOOL)];
const INTS: &[Port] = &[many("inputs", INT)];
const BOOLS: &[Port] = &[many("inputs", BOOL)];
const TWO_INTS: &[Port] = &[one("lhs", INT), one("rhs", INT)];

/// MLIR writes a constant with its sign, and keeps its bits as an unsigned integer.
const BITS: Type = Type::Int(64, Signedness::Unsigned);
const SIGNED: AttrKind = AttrKind::Custom(
    |parser| Ok(Attr::int(parser.integer()?, BITS)),
    |printer, value| printer.raw(value.as_int().unwrap_or_default()),
);

/// The predicates of `smt.int.cmp`, which stores a position among them.
pub const PREDICATES: &[&str] = &["lt", "le", "gt", "ge"];

const fn variadic(
    name: &'static str,
    summary: &'static str,
    inputs: &'static [Port],
    result: &'static [Port],
) -> OpDef {
    OpDef::new(name, summary).pure().operands(inputs).results(result).format("$inputs attr-dict").verify(has_two)
}

const fn binary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).pure().operands(TWO_INTS).results(AN_INT).format("$lhs `,` $rhs attr-dict")
}

const fn equality(name: &'static str, summary: &'static str) -> OpDef {
    const INPUTS: &[Port] = &[many("inputs", SORT)];
    variadic(name, summary, INPUTS, A_BOOL)
        .format("$inputs attr-dict `:` custom<OneType>($inputs)")
        .directives(&[ONE_TYPE])
}

/// One type for all the values of a port.
const ONE_TYPE: Directive = Directive {
    name: "OneType",
    parse: |parser, state, names| {
        let types = vec![parser.ty()?; state.operands(names[0]).len()];
        state.add_types(names[0], types);
        Ok(())
    },
    print: |printer, op, _| {
        let ir = printer.ir;
        printer.space();
        printer.ty(ir.ty(ir.operand(op, 0)));
    },
};

fn has_two(ir: &Ir, op: Op) -> Verdict {
    let types = ir.types(ir.operands(op));
    ensure!(types.len() >= 2 && types.iter().all(|ty| *ty == types[0]), "needs at least two operands, of one type");
    Ok(())
}

crate::define_ops! { OPS:
    SOLVER = OpDef::new("smt.solver", "One problem for a solver")
        // It is isolated but for its names, which in MLIR may hide none from outside.
        .with(Traits::SELF_CONTAINED.and(Traits::SINGLE_BLOCK))
        .operands(&[many("inputs", ANY)])
        .results(&[many("results", ANY)])
        .regions(&["body"])
        .implicit_terminator(&YIELD)
        .format("`(` $inputs `)` attr-dict `:` functional-type($inputs, $results) $body")
        .verify(|ir, op| {
            let body = ir.child_blocks(op).next().ok_or("needs a body")?;
            ensure!(ir.types(ir.args(body)) == ir.types(ir.operands(op)), "needs an argument for each input");
            ensure!(ir.captures(op).is_empty(), "may use no value from outside but through its inputs");
            let yielded = ir.last_op(body).filter(|&end| ir.is(end, &YIELD)).map(|end| ir.types(ir.operands(end)));
            ensure!(yielded == Some(ir.types(ir.results(op))), "must yield its results");
            Ok(())
        });
    YIELD = OpDef::new("smt.yield", "Ends a problem")
        .terminator()
        .parents(&["smt.solver"])
        .operands(&[many("values", ANY)])
        .format("($values^ `:` type($values))? attr-dict");
    DECLARE_FUN = OpDef::new("smt.declare_fun", "A constant that the solver chooses")
        .attrs(&[optional_attr("namePrefix", AttrKind::Str)])
        .results(&[one("result", SORT)])
        .format("($namePrefix^)? attr-dict `:` type($result)");
    ASSERT = OpDef::new("smt.assert", "What a solution must satisfy")
        .operands(&[one("input", BOOL)])
        .format("$input attr-dict");
    CONSTANT = OpDef::new("smt.constant", "True or false")
        .pure()
        .attrs(&[attr("value", AttrKind::Bool)])
        .results(A_BOOL)
        .format("$value attr-dict");
    INT_CONSTANT = OpDef::new("smt.int.constant", "An integer")
        .pure()
        .attrs(&[attr("value", SIGNED)])
        .results(AN_INT)
        .format("$value attr-dict")
        .verify(|ir, op| ir.int_attr(op, "value").map(drop).ok_or("needs an integer as its value".into()));
    INT_ADD = variadic("smt.int.add", "A sum", INTS, AN_INT);
    INT_MUL = variadic("smt.int.mul", "A product", INTS, AN_INT);
    INT_SUB = binary("smt.int.sub", "A difference");
    INT_DIV = binary("smt.int.div", "The quotient that leaves no negative remainder");
    INT_MOD = binary("smt.int.mod", "The remainder that is not negative");
    INT_ABS = OpDef::new("smt.int.abs", "A magnitude")
        .pure()
        .operands(&[one("input", INT)])
        .results(AN_INT)
        .format("$input attr-dict");
    INT_CMP = binary("smt.int.cmp", "Compares two integers")
        .attrs(&[attr("pred", AttrKind::Enum(PREDICATES))])
        .results(A_BOOL)
        .format("$pred $lhs `,` $rhs attr-dict");
    EQ = equality("smt.eq", "Whether all are equal");
    DISTINCT = equality("smt.distinct", "Whether no two are equal");
    AND = variadic("smt.and", "Whether all hold", BOOLS, A_BOOL);
    OR = variadic("smt.or", "Whether any holds", BOOLS, A_BOOL);
    XOR = variadic("smt.xor", "Whether an odd number hold", BOOLS, A_BOOL);
    NOT = OpDef::new("smt.not", "The opposite")
        .pure()
        .operands(&[one("input", BOOL)])
        .results(A_BOOL)
        .format("$input attr-dict");
    IMPLIES = binary("smt.implies", "Whether the second holds if the first does")
        .operands(&[one("lhs", BOOL), one("rhs", BOOL)])
        .results(A_BOOL);
    ITE = OpDef::new("smt.ite", "One of two values, by a condition")
        .pure()
        .operands(&[one("cond", BOOL), one("thenValue", same_as("result")), one("elseValue", same_as("result"))])
        .results(&[one("result", SORT)])
        .format("$cond `,` $thenValue `,` $elseValue attr-dict `:` type($result)");
}

pub fn constant(b: &mut Builder, value: i64) -> Value {
    b.op(&INT_CONSTANT).attr("value", Attr::int(value, BITS)).value(int())
}

pub fn at_most(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let predicate = PREDICATES.iter().position(|&name| name == "le").expect("it is a predicate");
    b.op(&INT_CMP).attr("pred", predicate as i64).operands(&[lhs, rhs]).value(boolean())
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), types: vec![&INT_TYPE, &BOOL_TYPE], ..Dialect::default() }
}
