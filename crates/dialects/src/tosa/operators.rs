//! The table of TOSA's operators. They share one syntax and one check.

use super::attrs::{ACC_TYPE, AXIS, LOCAL_BOUND, NAN_MODE, PERMS, RESIZE_MODE, ROUNDING_MODE, VALUES};
use super::attrs::{flag, list, number};
use super::syntax::OPERATOR;
use super::verify::{is_tensor, verify_operator};
use std::sync::LazyLock;
use tilery_ir::definition::{AttrKind, AttrSpec, Port, TypeRule, attr, many, one, optional_attr};
use tilery_ir::{OpDef, Traits, Type};

pub(super) const TENSOR: TypeRule = TypeRule::Such("a tensor", is_tensor);
pub(super) const BOOLS: TypeRule = TypeRule::Such("a tensor of i1", |ty| is_tensor(ty) && *ty.element() == Type::I1);
const FLOATS: TypeRule = TypeRule::Such("a tensor of floats", |ty| is_tensor(ty) && ty.element().is_float());
const INTS: TypeRule = TypeRule::Such("a tensor of integers", |ty| is_tensor(ty) && !ty.element().is_float());
const INT_LIKE: TypeRule =
    TypeRule::Such("an integer, or a tensor of them", |ty| ty.is_int() || (is_tensor(ty) && ty.element().is_int()));
const SHAPE: TypeRule = TypeRule::Such("a !tosa.shape", |ty| super::shape_rank(ty).is_some());
const VECTOR: TypeRule = TypeRule::Such("a tensor with 1 axis", has_rank::<1>);
const RANK_3: TypeRule = TypeRule::Such("a tensor with 3 axes", has_rank::<3>);
const RANK_4: TypeRule = TypeRule::Such("a tensor with 4 axes", has_rank::<4>);
const RANK_5: TypeRule = TypeRule::Such("a tensor with 5 axes", has_rank::<5>);
const MATRICES: TypeRule =
    TypeRule::Such("a tensor with at least 2 axes", |ty| has_rank::<2>(ty) || (ty.is_tensor() && ty.rank() > 2));
const INDICES: TypeRule =
    TypeRule::Such("a tensor of integers with 2 axes", |ty| has_rank::<2>(ty) && ty.element().is_int());
const PLANES: TypeRule =
    TypeRule::Such("a tensor of floats with 3 axes", |ty| has_rank::<3>(ty) && ty.element().is_float());

fn has_rank<const RANK: usize>(ty: &Type) -> bool {
    is_tensor(ty) && (ty.rank() == RANK || !ty.is_tensor())
}

/// Names with summaries, and the operands, attributes and results that they all have.
type Family = (&'static [(&'static str, &'static str)], &'static [Port], &'static [AttrSpec], &'static [Port]);

const fn two(rule: TypeRule) -> [Port; 2] {
    [one("input1", rule), one("input2", rule)]
}

const fn convolution(rule: TypeRule) -> [Port; 5] {
    [one("input", rule), one("weight", rule), one("bias", VECTOR), one("input_zp", TENSOR), one("weight_zp", TENSOR)]
}

const INPUT: &[Port] = &[one("input", TENSOR)];
const OUTPUT: &[Port] = &[one("output", TENSOR)];
const OUTPUT_SHAPE: &[Port] = &[one("output", SHAPE)];
const SPECTRUM: &[Port] = &[one("output_real", PLANES), one("output_imag", PLANES)];
const CONVOLUTION: &[AttrSpec] = &[list("pad"), list("stride"), list("dilation"), ACC_TYPE, LOCAL_BOUND];

const ELEMENTWISE: &[Family] = &[
    (&[("tosa.abs", "Magnitude"), ("tosa.identity", "The input itself")], INPUT, &[], OUTPUT),
    (&[("tosa.bitwise_not", "Bitwise not"), ("tosa.clz", "Counts leading zeros")], &[one("input", INTS)], &[], OUTPUT),
    (&[("tosa.logical_not", "Logical not")], &[one("input", BOOLS)], &[], OUTPUT),
    (
        &[
            ("tosa.ceil", "Rounds up"),
            ("tosa.cos", "Cosine"),
            ("tosa.erf", "The error function"),
            ("tosa.exp", "e to the power x"),
            ("tosa.floor", "Rounds down"),
            ("tosa.log", "Natural logarithm"),
            ("tosa.reciprocal", "One over x"),
            ("tosa.rsqrt", "One over the square root"),
            ("tosa.sigmoid", "The logistic function"),
            ("tosa.sin", "Sine"),
            ("tosa.tanh", "Hyperbolic tangent"),
        ],
        &[one("input", FLOATS)],
        &[],
        OUTPUT,
    ),
    (
        &[
            ("tosa.add", "Addition"),
            ("tosa.equal", "Whether the inputs are equal"),
            ("tosa.greater", "Whether the first input is greater"),
            ("tosa.greater_equal", "Whether the first input is greater or equal"),
            ("tosa.sub", "Subtraction"),
        ],
        &two(TENSOR),
        &[],
        OUTPUT,
    ),
    (
        &[
            ("tosa.bitwise_and", "Bitwise and"),
            ("tosa.bitwise_or", "Bitwise or"),
            ("tosa.bitwise_xor", "Bitwise exclusive or"),
            ("tosa.intdiv", "Integer division, rounding towards zero"),
            ("tosa.logical_left_shift", "Shift to the left"),
            ("tosa.logical_right_shift", "Shift to the right, filling with zeros"),
        ],
        &two(INTS),
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.logical_and", "Logical and"), ("tosa.logical_or", "Logical or"), ("tosa.logical_xor", "Exclusive or")],
        &two(BOOLS),
        &[],
        OUTPUT,
    ),
    (&[("tosa.pow", "A float to a float power")], &two(FLOATS), &[], OUTPUT),
    (&[("tosa.maximum", "Maximum"), ("tosa.minimum", "Minimum")], &two(TENSOR), &[NAN_MODE], OUTPUT),
    (&[("tosa.arithmetic_right_shift", "Signed shift to the right")], &two(INTS), &[flag("round")], OUTPUT),
    (&[("tosa.clamp", "Keeps values within bounds")], INPUT, &[number("min_val"), number("max_val"), NAN_MODE], OUTPUT),
    (&[("tosa.cast", "Converts to another type")], INPUT, &[optional_attr("input_unsigned", AttrKind::Bool)], OUTPUT),
    (
        &[("tosa.mul", "Multiplication, and for integers a rounding shift")],
        &[one("input1", TENSOR), one("input2", TENSOR), one("shift", INTS)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.negate", "Negation about a zero point")],
        &[one("input", TENSOR), one("input_zp", TENSOR), one("output_zp", TENSOR)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.select", "Chooses between two values")],
        &[one("condition", BOOLS), one("input1", TENSOR), one("input2", TENSOR)],
        &[],
        OUTPUT,
    ),
    (&[("tosa.table", "Looks each value up in a table")], &[one("input", INTS), one("table", INTS)], &[], OUTPUT),
    (
        &[("tosa.rescale", "Brings quantised integers to another scale and zero point")],
        &[
            one("input", INTS),
            one("multiplier", INTS),
            one("shift", INTS),
            one("input_zp", INTS),
            one("output_zp", INTS),
        ],
        &[flag("scale32"), ROUNDING_MODE, flag("per_channel"), flag("input_unsigned"), flag("output_unsigned")],
        &[one("output", INTS)],
    ),
    (
        &[("tosa.apply_scale", "Multiplies an integer, and shifts it with rounding")],
        &[one("value", INT_LIKE), one("multiplier", INT_LIKE), one("shift", INT_LIKE)],
        &[ROUNDING_MODE],
        &[one("output", INT_LIKE)],
    ),
];

const REDUCTIONS: &[Family] = &[
    (
        &[
            ("tosa.reduce_all", "Whether all along an axis hold"),
            ("tosa.reduce_any", "Whether any along an axis holds"),
        ],
        &[one("input", BOOLS)],
        &[AXIS],
        OUTPUT,
    ),
    (
        &[("tosa.reduce_product", "Product along an axis"), ("tosa.reduce_sum", "Sum along an axis")],
        INPUT,
        &[AXIS],
        OUTPUT,
    ),
    (
        &[
            ("tosa.argmax", "The first position of the maximum along an axis"),
            ("tosa.argmin", "The first position of the minimum along an axis"),
            ("tosa.reduce_max", "Maximum along an axis"),
            ("tosa.reduce_min", "Minimum along an axis"),
        ],
        INPUT,
        &[AXIS, NAN_MODE],
        OUTPUT,
    ),
    (
        &[("tosa.matmul", "A batch of matrix products"), ("tosa.matmul_t", "The same, with the second transposed")],
        &[one("a", MATRICES), one("b", MATRICES), one("a_zp", TENSOR), one("b_zp", TENSOR)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.conv2d", "A convolution of images"), ("tosa.depthwise_conv2d", "A convolution of each channel alone")],
        &convolution(RANK_4),
        CONVOLUTION,
        OUTPUT,
    ),
    (&[("tosa.conv3d", "A convolution of volumes")], &convolution(RANK_5), CONVOLUTION, OUTPUT),
    (
        &[("tosa.transpose_conv2d", "A transposed convolution of images")],
        &convolution(RANK_4),
        &[list("out_pad"), list("stride"), ACC_TYPE, LOCAL_BOUND],
        OUTPUT,
    ),
    (
        &[("tosa.avg_pool2d", "The mean of each window, without its padding")],
        &[one("input", RANK_4), one("input_zp", TENSOR), one("output_zp", TENSOR)],
        &[list("kernel"), list("stride"), list("pad"), ACC_TYPE],
        OUTPUT,
    ),
    (
        &[("tosa.max_pool2d", "The maximum of each window")],
        &[one("input", RANK_4)],
        &[list("kernel"), list("stride"), list("pad"), NAN_MODE],
        OUTPUT,
    ),
    (
        &[("tosa.fft2d", "The Fourier transform of complex planes")],
        &[one("input1", PLANES), one("input2", PLANES)],
        &[flag("inverse"), LOCAL_BOUND],
        SPECTRUM,
    ),
    (
        &[("tosa.rfft2d", "Half of the Fourier transform of real planes")],
        &[one("input", PLANES)],
        &[LOCAL_BOUND],
        SPECTRUM,
    ),
];

const MOVES: &[Family] = &[
    (&[("tosa.const", "A constant tensor")], &[], &[VALUES], OUTPUT),
    (&[("tosa.concat", "Tensors joined along an axis")], &[many("input", TENSOR)], &[AXIS], OUTPUT),
    (&[("tosa.reverse", "Reverses an axis")], INPUT, &[AXIS], OUTPUT),
    (&[("tosa.transpose", "Reorders axes")], INPUT, &[PERMS], OUTPUT),
    (
        &[("tosa.reshape", "The same elements in another shape")],
        &[one("input", TENSOR), one("shape", SHAPE)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.tile", "Repeats a tensor along each axis")],
        &[one("input", TENSOR), one("multiples", SHAPE)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.pad", "A tensor with a border")],
        &[one("input", TENSOR), one("padding", SHAPE), one("pad_const", TENSOR)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.slice", "A window of a tensor")],
        &[one("input", TENSOR), one("start", SHAPE), one("size", SHAPE)],
        &[],
        OUTPUT,
    ),
    (&[("tosa.gather", "Picks rows of each batch")], &[one("input", RANK_3), one("indices", INDICES)], &[], OUTPUT),
    (
        &[("tosa.scatter", "Replaces rows of each batch")],
        &[one("input1", RANK_3), one("indices", INDICES), one("input2", RANK_3)],
        &[],
        OUTPUT,
    ),
    (
        &[("tosa.resize", "Scales images")],
        &[one("input", RANK_4), one("scale", SHAPE), one("offset", SHAPE), one("border", SHAPE)],
        &[RESIZE_MODE],
        OUTPUT,
    ),
];

const SHAPES: &[Family] = &[
    (&[("tosa.const_shape", "A constant shape")], &[], &[VALUES], OUTPUT_SHAPE),
    (&[("tosa.dim", "A tensor's size along an axis")], INPUT, &[AXIS], OUTPUT_SHAPE),
    (&[("tosa.concat_shape", "Shapes joined")], &[many("input", SHAPE)], &[], OUTPUT_SHAPE),
    (
        &[("tosa.slice_shape", "A part of a shape")],
        &[one("input", SHAPE), one("start", INTS), one("size", INTS)],
        &[],
        OUTPUT_SHAPE,
    ),
    (
        &[
            ("tosa.add_shape", "Adds sizes"),
            ("tosa.div_ceil_shape", "Divides sizes, rounding up"),
            ("tosa.div_floor_shape", "Divides sizes, rounding down"),
            ("tosa.max_shape", "The larger of two sizes"),
            ("tosa.min_shape", "The smaller of two sizes"),
            ("tosa.mod_shape", "The remainder of sizes"),
            ("tosa.mul_shape", "Multiplies sizes"),
            ("tosa.sub_shape", "Subtracts sizes"),
        ],
        &two(SHAPE),
        &[],
        OUTPUT_SHAPE,
    ),
];

/// These must stay even if their results are unused.
const WITH_EFFECTS: &[Family] = &[
    (&[("tosa.assert_equal_shape", "Stops unless two shapes agree")], &two(SHAPE), &[flag("allow_broadcast")], &[]),
    (
        &[("tosa.custom", "An operator that the program does not define")],
        &[many("input_list", TENSOR)],
        &[
            attr("operator_name", AttrKind::Str),
            attr("domain_name", AttrKind::Str),
            attr("implementation_attrs", AttrKind::Str),
        ],
        &[many("output_list", TENSOR)],
    ),
];

static OPERATORS: LazyLock<Vec<OpDef>> = LazyLock::new(|| {
    let define = |&(names, operands, attrs, results): &Family| {
        names.iter().map(move |&(name, summary)| {
            let def = OpDef::new(name, summary).operands(operands).attrs(attrs).results(results);
            def.format("custom<Operator>()").directives(&[OPERATOR]).verify(verify_operator)
        })
    };
    let pure = [ELEMENTWISE, REDUCTIONS, MOVES, SHAPES].into_iter().flatten().flat_map(define);
    pure.map(|def| def.pure().with(Traits::MAY_TRAP)).chain(WITH_EFFECTS.iter().flat_map(define)).collect()
});

pub(super) fn definitions() -> impl Iterator<Item = &'static OpDef> {
    OPERATORS.iter()
}

/// Whether `def` is an op of TOSA other than its control flow and variables.
pub fn is_operator(def: &OpDef) -> bool {
    def.dialect() == "tosa" && definitions().any(|known| known == def)
}
