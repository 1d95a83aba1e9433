//! CHLO: the ops that front ends write beside StableHLO's, for special functions and implicit broadcasting.

mod ragged;

pub use ragged::{Ragged, RaggedAxis};

use crate::tensor::imported::may_be_equal;
use crate::{complex, stablehlo};
use std::sync::LazyLock;
use tilery_ir::definition::{AttrKind, AttrSpec, Port, TENSOR, TypeRule, Verdict, attr, many, one, optional_attr};
use tilery_ir::{Attr, DYNAMIC, Dialect, Ir, Op, OpDef, ParametricDef, Type, Value, ensure};

static ENUMERATION: ParametricDef = ParametricDef::new("chlo", "A case of one of CHLO's enumerations")
    .params(&[attr("kind", AttrKind::Keyword), attr("case", AttrKind::Keyword)])
    .format("`<` $kind $case `>`");

const UNARY: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "bessel_i1e",
    "conj",
    "cosh",
    "digamma",
    "erf",
    "erf_inv",
    "erfc",
    "is_inf",
    "is_neg_inf",
    "is_pos_inf",
    "lgamma",
    "sinh",
    "square",
    "tan",
];
const BINARY: &[&str] = &["mulhi", "next_after", "polygamma", "zeta"];

/// The ops of StableHLO and CHLO that have a `chlo.broadcast_` form of two operands.
const BROADCASTING: &[&str] = &[
    "add",
    "and",
    "atan2",
    "compare",
    "complex",
    "divide",
    "maximum",
    "minimum",
    "multiply",
    "next_after",
    "or",
    "polygamma",
    "power",
    "remainder",
    "shift_left",
    "shift_right_arithmetic",
    "shift_right_logical",
    "subtract",
    "xor",
    "zeta",
];

const OPERAND: &[Port] = &[one("operand", TENSOR)];
const PAIR: &[Port] = &[one("lhs", TENSOR), one("rhs", TENSOR)];
const RESULT: &[Port] = &[one("result", TENSOR)];

crate::define_ops! { OPS:
    CONSTANT = OpDef::new("chlo.constant", "A tensor of known elements")
        .pure()
        .attrs(&[attr("value", AttrKind::Such("dense elements", |value| value.as_dense().is_some()))])
        .results(&[one("result", TypeRule::OfAttr("value"))])
        .format("attr-dict $value");
    CONSTANT_LIKE = OpDef::new("chlo.constant_like", "One number, in the shape of another tensor")
        .pure()
        .operands(OPERAND)
        .attrs(&[attr("value", AttrKind::Such("a number", |value| value.bits().is_some()))])
        .results(RESULT)
        .verify(|ir, op| {
            let element = ir.attr(op, "value").and_then(Attr::ty).expect("a number has a type");
            gives(ir, ir.result(op), &ir.ty(ir.operand(op, 0)).with_element(element))
        });
    BROADCAST_SELECT = OpDef::new("chlo.broadcast_select", "stablehlo.select, on operands stretched to one shape")
        .pure()
        .operands(&[many("operands", TENSOR)])
        .results(RESULT)
        .format("$operands attr-dict `:` functional-type($operands, $result)")
        .verify(verify_broadcasting);
    RAGGED_DOT = OpDef::new("chlo.ragged_dot", "A sum of products, one of whose axes is cut into groups")
        .pure()
        .operands(&[one("lhs", TENSOR), one("rhs", TENSOR), one("group_sizes", TENSOR)])
        .attrs(&[attr("ragged_dot_dimension_numbers", AttrKind::Stripped(&ragged::NUMBERS))])
        .results(RESULT)
        .verify(ragged::verify);
    TOP_K = OpDef::new("chlo.top_k", "The largest elements along the last axis, and where they are")
        .pure()
        .operands(OPERAND)
        .attrs(&[attr("k", AttrKind::I64)])
        .results(&[one("values", TENSOR), one("indices", TENSOR)])
        .format("`(` $operand `,` `k` `=` $k `)` attr-dict `:` type($operand) `->` ` ` \
                 `(` type($values) `,` type($indices) `)`")
        .verify(verify_top_k);
}

static ELEMENTWISE_OPS: LazyLock<Vec<OpDef>> = LazyLock::new(|| {
    const DIMENSIONS: &[AttrSpec] = &[optional_attr("broadcast_dimensions", AttrKind::Any)];
    let define = |name: String, summary| OpDef::new(name.leak(), summary).pure().results(RESULT);
    let function = |name| define(format!("chlo.{name}"), "A function of each element").verify(verify_elementwise);
    let unary =
        |name| function(name).operands(OPERAND).format("$operand attr-dict `:` type($operand) `->` type($result)");
    let binary = |name| {
        function(name).operands(PAIR).format("$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)")
    };
    let broadcasting = |name| {
        define(format!("chlo.broadcast_{name}"), "A function of each element of operands stretched to one shape")
            .operands(PAIR)
            .attrs(DIMENSIONS)
            .format("$lhs `,` $rhs attr-dict `:` ` ` `(` type($lhs) `,` type($rhs) `)` `->` type($result)")
            .verify(verify_broadcasting)
    };
    UNARY.iter().map(unary).chain(BINARY.iter().map(binary)).chain(BROADCASTING.iter().map(broadcasting)).collect()
});

pub(crate) fn dialect() -> Dialect {
    let ops = OPS.iter().copied().chain(ELEMENTWISE_OPS.iter()).collect();
    Dialect { ops, attrs: vec![&ENUMERATION, &ragged::NUMBERS], ..Dialect::default() }
}

/// The op of this name without its dialect, if it is a function of each element of operands of one shape.
pub fn function(name: &str, arity: usize) -> Option<&'static OpDef> {
    let listed = [&[][..], UNARY, BINARY].get(arity)?.contains(&name);
    ELEMENTWISE_OPS.iter().find(|def| listed && def.name.strip_prefix("chlo.") == Some(name))
}

/// The case in an attribute such as `#chlo<comparison_direction LT>`.
pub fn case_of(attr: &Attr) -> Option<&str> {
    attr.as_instance(&ENUMERATION)?.get("case")?.as_str()
}

/// For each operand of a broadcasting op, the result's axis that each of its axes becomes.
pub fn broadcast_axes(ir: &Ir, op: Op) -> Result<Vec<Vec<usize>>, String> {
    let ranks = ir.operands(op).iter().map(|&operand| ir.ty(operand).rank());
    let most = ranks.clone().max().unwrap_or(0);
    let axes = |rank: usize| match ir.attr(op, "broadcast_dimensions").filter(|_| rank < most) {
        Some(given) => {
            let listed = Some(given).filter(|given| given.as_dense().is_none_or(|dense| dense.len() == rank));
            let listed = listed.and_then(Attr::to_ints).filter(|listed| listed.len() == rank);
            Ok(stablehlo::axes(&listed.ok_or(format!("needs {rank} axes in 'broadcast_dimensions'"))?, most)?.0)
        }
        None => Ok((most - rank..most).collect()),
    };
    ranks.map(axes).collect()
}

fn gives(ir: &Ir, result: Value, wanted: &Type) -> Verdict {
    ensure!(may_be_equal(wanted, ir.ty(result)), "gives {wanted}, not {}", ir.ty(result));
    Ok(())
}

fn verify_elementwise(ir: &Ir, op: Op) -> Verdict {
    let types = ir.types(ir.operands(op));
    ensure!(types.iter().all(|ty| may_be_equal(ty, &types[0])), "needs operands of one type");
    let is_test = ir.name(op).starts_with("chlo.is_");
    gives(ir, ir.result(op), &if is_test { types[0].with_element(Type::I1) } else { types[0].clone() })
}

fn verify_broadcasting(ir: &Ir, op: Op) -> Verdict {
    let types = ir.types(ir.operands(op));
    let (conditions, values) = types.split_at(usize::from(ir.is(op, &BROADCAST_SELECT)).min(types.len()));
    let fits = values.len() == 2 && conditions.iter().all(|ty| *ty.element() == Type::I1);
    ensure!(fits, "needs a condition of i1 and two values");
    ensure!(values[0].element() == values[1].element(), "needs values of one element type");
    let mut shape = vec![1; types.iter().map(Type::rank).max().unwrap_or(0)];
    for (ty, axes) in types.iter().zip(broadcast_axes(ir, op)?) {
        for (&size, axis) in ty.shape().iter().zip(axes) {
            shape[axis] = match (shape[axis], size) {
                (1, other) | (other, 1) => other,
                (DYNAMIC, other) | (other, DYNAMIC) => other,
                (known, _) if known == size => size,
                (known, _) => return Err(format!("cannot stretch {known} and {size} elements to one size")),
            };
        }
    }
    let element = match ir.name(op) {
        "chlo.broadcast_compare" => {
            let direction = ir.attr(op, "comparison_direction").and_then(case_of).unwrap_or_default();
            ensure!(["EQ", "NE", "GE", "GT", "LE", "LT"].contains(&direction), "needs a 'comparison_direction'");
            Type::I1
        }
        "chlo.broadcast_complex" => {
            ensure!(values[0].element().is_float(), "needs parts that are floats");
            complex::of_parts(values[0].element())
        }
        _ => values[0].element().clone(),
    };
    gives(ir, ir.result(op), &Type::tensor(shape, element))
}

fn verify_top_k(ir: &Ir, op: Op) -> Verdict {
    let (operand, k) = (ir.ty(ir.operand(op, 0)), ir.int_attr(op, "k").unwrap_or(0));
    let (&length, outer) = operand.shape().split_last().ok_or("needs an operand with an axis")?;
    ensure!(k >= 0 && (length == DYNAMIC || k <= length), "cannot take {k} elements from each row of {operand}");
    let values = operand.with_shape([outer, &[k]].concat());
    gives(ir, ir.results(op)[0], &values)?;
    gives(ir, ir.results(op)[1], &values.with_element(Type::I32))
}
