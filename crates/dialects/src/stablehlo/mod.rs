//! StableHLO, as JAX prints it.

pub mod bodies;
pub mod collective;
pub mod control;
pub mod movement;
pub mod normalization;
pub mod numerical;
mod roles;
mod syntax;
mod verify;

pub use bodies::REDUCE;
pub use roles::{Convolution, Dot, Gather};
pub use verify::axes;

use crate::function;
use control::{ANY_OPERANDS, ANY_RESULTS};
use std::sync::LazyLock;
use syntax::{DIRECTIVES, LAYOUTS};
use tilery_ir::definition::{AttrKind, AttrSpec, Port, TENSOR, TypeRule, attr, many, one, optional_attr};
use tilery_ir::{Attr, Attrs, Dialect, OpDef, ParametricDef, Traits, ensure};

/// `#stablehlo<precision DEFAULT>`, and every other enumeration.
static ENUMERATION: ParametricDef = ParametricDef::new("stablehlo", "A case of one of StableHLO's enumerations")
    .params(&[attr("kind", AttrKind::Keyword), attr("case", AttrKind::Keyword)])
    .format("`<` $kind $case `>`");

const fn list(name: &'static str) -> AttrSpec {
    optional_attr(name, AttrKind::I64Array)
}

static DOT_NUMBERS: ParametricDef = ParametricDef::new("stablehlo.dot", "The roles of a product's axes")
    .params(&[
        list("lhs_batching_dimensions"),
        list("rhs_batching_dimensions"),
        list("lhs_contracting_dimensions"),
        list("rhs_contracting_dimensions"),
    ])
    .format(
        "`<` struct($lhs_batching_dimensions, $rhs_batching_dimensions, $lhs_contracting_dimensions,
         $rhs_contracting_dimensions) `>`",
    );

static CONV_NUMBERS: ParametricDef = ParametricDef::new("stablehlo.conv", "The roles of a convolution's axes")
    .params(&[attr("layouts", LAYOUTS)])
    .format("`<` $layouts `>`");

static DOT_ALGORITHM: ParametricDef =
    ParametricDef::verbatim("stablehlo.dot_algorithm", "The least precision that a product may be computed in");
static ACCURACY: ParametricDef = ParametricDef::verbatim("stablehlo.result_accuracy", "A wish for a function's error");
static ALIAS: ParametricDef =
    ParametricDef::verbatim("stablehlo.output_operand_alias", "A result that may use an operand's storage");

static GATHER_NUMBERS: ParametricDef = ParametricDef::new("stablehlo.gather", "The roles of a gather's axes")
    .params(&[
        list("offset_dims"),
        list("collapsed_slice_dims"),
        list("operand_batching_dims"),
        list("start_indices_batching_dims"),
        list("start_index_map"),
        optional_attr("index_vector_dim", AttrKind::I64),
    ])
    .format(
        "`<` struct($offset_dims, $collapsed_slice_dims, $operand_batching_dims, $start_indices_batching_dims,
         $start_index_map, $index_vector_dim) `>`",
    );

/// The elementwise ops that have no attributes, by their number of operands.
const ELEMENTWISE: [&[&str]; 3] = [
    &[
        "abs",
        "bitcast_convert",
        "cbrt",
        "ceil",
        "convert",
        "cosine",
        "count_leading_zeros",
        "exponential",
        "exponential_minus_one",
        "floor",
        "is_finite",
        "log",
        "log_plus_one",
        "logistic",
        "negate",
        "not",
        "popcnt",
        "round_nearest_afz",
        "round_nearest_even",
        "rsqrt",
        "sign",
        "sine",
        "sqrt",
        "tan",
        "tanh",
    ],
    &[
        "add",
        "and",
        "atan2",
        "divide",
        "maximum",
        "minimum",
        "multiply",
        "or",
        "power",
        "remainder",
        "shift_left",
        "shift_right_arithmetic",
        "shift_right_logical",
        "subtract",
        "xor",
    ],
    &["clamp", "select"],
];

const OPERAND: &[Port] = &[one("operand", TENSOR)];
const OPERANDS: &[Port] = &[many("operands", TENSOR)];
const RESULT: &[Port] = &[one("result", TENSOR)];
const RESULTS: &[Port] = &[many("results", TENSOR)];
const PRECISION: AttrSpec = optional_attr("precision_config", AttrKind::Array);
const CONVOLUTION_ATTRS: &[AttrSpec] = &[
    attr("dimension_numbers", AttrKind::Stripped(&CONV_NUMBERS)),
    list("window_strides"),
    optional_attr("padding", AttrKind::Any),
    list("lhs_dilation"),
    list("rhs_dilation"),
    optional_attr("window_reversal", AttrKind::Any),
    attr("feature_group_count", AttrKind::I64),
    attr("batch_group_count", AttrKind::I64),
    PRECISION,
];

const fn computing(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary).pure().operands(OPERANDS).results(RESULT).directives(DIRECTIVES).verify(verify::computing)
}

macro_rules! of_one_operand {
    ($middle:literal) => {
        concat!("$operand ", $middle, " attr-dict `:` functional-type($operand, $result)")
    };
}

crate::define_ops! { OPS:
    CONSTANT = OpDef::new("stablehlo.constant", "A tensor of known elements")
        .pure()
        .attrs(&[attr("value", AttrKind::Such("dense elements", |value| value.as_dense().is_some()))])
        .results(&[one("result", TypeRule::OfAttr("value"))])
        .format("attr-dict $value");
    IOTA = computing("stablehlo.iota", "Each element's position along an axis")
        .operands(&[])
        .attrs(&[attr("iota_dimension", AttrKind::I64)])
        .format("`dim` `=` $iota_dimension attr-dict `:` type($result)");
    COMPARE = computing("stablehlo.compare", "Compares elements")
        .attrs(&[attr("comparison_direction", syntax::DIRECTION), optional_attr("compare_type", syntax::ORDER)])
        .format("$comparison_direction `,` custom<Pair>() (`,` $compare_type^)? attr-dict `:` \
                 functional-type($operands, $result)");
    BROADCAST_IN_DIM = computing("stablehlo.broadcast_in_dim", "Adds axes, and stretches those of size 1")
        .operands(OPERAND)
        .attrs(&[attr("broadcast_dimensions", AttrKind::I64Array)])
        .format(of_one_operand!("`,` `dims` `=` $broadcast_dimensions"));
    TRANSPOSE = computing("stablehlo.transpose", "Reorders axes")
        .operands(OPERAND)
        .attrs(&[attr("permutation", AttrKind::I64Array)])
        .format(of_one_operand!("`,` `dims` `=` $permutation"));
    RESHAPE = computing("stablehlo.reshape", "The same elements in another shape")
        .operands(OPERAND)
        .format(of_one_operand!(""));
    GET_DIMENSION_SIZE = computing("stablehlo.get_dimension_size", "A tensor's size along an axis")
        .operands(OPERAND)
        .attrs(&[attr("dimension", AttrKind::I64)])
        .format(of_one_operand!("`,` `dim` `=` $dimension"));
    REDUCE_PRECISION = computing("stablehlo.reduce_precision", "Rounds floats to a narrower format, keeping their type")
        .attrs(&[attr("exponent_bits", AttrKind::I32), attr("mantissa_bits", AttrKind::I32)])
        .format("$operands `,` `format` `=` custom<Format>($exponent_bits, $mantissa_bits) attr-dict `:` custom<Types>()");
    DOT = computing("stablehlo.dot", "A product of vectors or matrices")
        .attrs(&[PRECISION])
        .format("custom<Pair>() custom<Dot>($precision_config) attr-dict `:` functional-type($operands, $result)");
    DOT_GENERAL = computing("stablehlo.dot_general", "A sum of products over any axes")
        .attrs(&[
            attr("dot_dimension_numbers", AttrKind::Stripped(&DOT_NUMBERS)),
            PRECISION,
            optional_attr("algorithm", AttrKind::Stripped(&DOT_ALGORITHM)),
        ])
        .format("custom<Pair>() custom<Dot>($dot_dimension_numbers, $precision_config, $algorithm) attr-dict `:` \
                 functional-type($operands, $result)");
    CONVOLUTION = computing("stablehlo.convolution", "A convolution in any layout")
        .attrs(CONVOLUTION_ATTRS)
        .format("`(` $operands `)` custom<Convolution>($dimension_numbers, $window_strides, $padding, $lhs_dilation, \
                 $rhs_dilation, $window_reversal) attr-dict `:` functional-type($operands, $result)");
    DYNAMIC_CONV = computing("stablehlo.dynamic_conv", "A convolution with computed padding").attrs(CONVOLUTION_ATTRS);
    GATHER = computing("stablehlo.gather", "Slices at the places that another tensor holds").attrs(&[
        attr("dimension_numbers", AttrKind::Stripped(&GATHER_NUMBERS)),
        attr("slice_sizes", AttrKind::I64Array),
        optional_attr("indices_are_sorted", AttrKind::Bool),
    ]);
    DYNAMIC_GATHER = computing("stablehlo.dynamic_gather", "A gather of slices of a computed size").attrs(&[
        attr("dimension_numbers", AttrKind::Stripped(&GATHER_NUMBERS)),
        optional_attr("indices_are_sorted", AttrKind::Bool),
    ]);
    COMPOSITE = OpDef::new("stablehlo.composite", "A named op, and the function that spells it out")
        .operands(ANY_OPERANDS)
        .results(ANY_RESULTS)
        .attrs(&[
            attr("name", AttrKind::Str),
            attr("decomposition", AttrKind::Symbol),
            optional_attr("composite_attributes", AttrKind::Dict),
            optional_attr("version", AttrKind::I32),
        ])
        .format("$name $operands attr-dict `:` functional-type($operands, $results)")
        .verify_symbol("decomposition", |ir, op, callee| {
            ensure!(ir.has(callee, Traits::FUNCTION), "needs a function as its decomposition");
            let signature = function::signature(ir, callee);
            let fits = signature.inputs == ir.types(ir.operands(op)) && signature.results == ir.types(ir.results(op));
            ensure!(fits, "does not have the type of its decomposition");
            Ok(())
        });
    CUSTOM_CALL = OpDef::new("stablehlo.custom_call", "Something that StableHLO leaves to the compiler")
        .operands(ANY_OPERANDS)
        .results(ANY_RESULTS)
        .attrs(&[attr("call_target_name", AttrKind::SymbolName)])
        .format("$call_target_name `(` $operands `)` attr-dict `:` functional-type($operands, $results)");
    RETURN = OpDef::new("stablehlo.return", "Gives a body's values")
        .terminator()
        .operands(ANY_OPERANDS)
        .format("$operands attr-dict (`:` type($operands)^)?");
}

static ELEMENTWISE_OPS: LazyLock<Vec<OpDef>> = LazyLock::new(|| {
    let define = |name: &str| {
        computing(format!("stablehlo.{name}").leak(), "A function of each element")
            .format("$operands attr-dict `:` custom<Types>()")
    };
    ELEMENTWISE.concat().into_iter().map(define).collect()
});

pub(crate) fn dialect() -> Dialect {
    let ops =
        [OPS, bodies::OPS, collective::OPS, control::OPS, movement::OPS, normalization::OPS, numerical::OPS].concat();
    let roles = [&DOT_NUMBERS, &CONV_NUMBERS, &GATHER_NUMBERS, &bodies::SCATTER_NUMBERS];
    let hints = [&DOT_ALGORITHM, &ACCURACY, &ALIAS, &collective::CHANNEL];
    Dialect {
        ops: ops.into_iter().chain(ELEMENTWISE_OPS.iter()).collect(),
        attrs: [&ENUMERATION].into_iter().chain(roles).chain(hints).collect(),
        types: vec![&control::TOKEN],
    }
}

/// The number of operands of an op that works on each element alone; `None` for any other op.
pub fn elementwise_arity(def: &OpDef) -> Option<usize> {
    let name = def.name.strip_prefix("stablehlo.")?;
    match name {
        "reduce_precision" => Some(1),
        "compare" => Some(2),
        _ => ELEMENTWISE.iter().position(|names| names.contains(&name)).map(|at| at + 1),
    }
}

/// The `dot_dimension_numbers` for these axes of each side.
pub fn dot_numbers(batch: &[Vec<usize>; 2], contracted: &[Vec<usize>; 2]) -> Attr {
    let lists = batch.iter().chain(contracted).map(|axes| Attr::i64_array(axes.iter().map(|&axis| axis as i64)));
    let named = DOT_NUMBERS.params.iter().zip(lists);
    DOT_NUMBERS.attr(named.fold(Attrs::default(), |numbers, (param, list)| numbers.with(param.name, list)))
}

/// An attribute such as `#stablehlo<comparison_direction LT>`.
pub fn case(kind: &str, case: &str) -> Attr {
    ENUMERATION.attr(Attrs::default().with("kind", kind).with("case", case))
}

/// The case in an attribute such as `#stablehlo<comparison_direction LT>`.
pub fn case_of(attr: &Attr) -> Option<&str> {
    attr.as_instance(&ENUMERATION)?.get("case")?.as_str()
}
