//! Recognises what a `linalg.generic` does: a view, a contraction, or a reduction that may be reordered.

use super::{GENERIC, Generic, IteratorKind};
use crate::arith;
use crate::target::Target;
use tilery_ir::{AffineAtom, AffineMap, Attr, Ir, Op, OpDef, Type, Value};

/// The values that a generic's body yields.
pub fn yielded(ir: &Ir, op: Op) -> &[Value] {
    ir.operands(ir.terminator(ir.body(op)))
}

/// The scalar constant that a fill or a constant has everywhere.
pub(super) fn uniform_value(ir: &Ir, tensor: Value) -> Option<Attr> {
    let constant = ir.constant_of(ir.produced_by(tensor, &super::FILL).map_or(tensor, |fill| ir.operand(fill, 0)))?;
    constant.as_dense().map_or(Some(constant.clone()), |dense| dense.splat_value())
}

/// Whether a scalar, or every element of a tensor, is known to be zero.
pub fn is_zero(ir: &Ir, value: Value) -> bool {
    uniform_value(ir, value).is_some_and(|constant| constant.as_float() == Some(0.0) || constant.as_int() == Some(0))
}

/// A generic that only moves its one input: a transpose, a broadcast or a strided read.
pub struct View {
    pub source: Value,
    /// From the result's axes to the source's.
    pub map: AffineMap,
}

impl View {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let moves = ir.is(op, &GENERIC) && ir.operands(op).len() == 2 && *yielded(ir, op) == ir.args(ir.body(op))[..1];
        let generic = moves.then(|| Generic::of(ir, op)).filter(Generic::is_elementwise)?;
        let source = generic.inputs.first().copied().filter(|&source| ir.ty(source).is_tensor())?;
        Some(Self { source, map: generic.maps[0].compose(&generic.maps[1].inverse()?) })
    }
}

/// For each result, the associative and commutative op that folds a new value into it, and that value.
pub fn combiners(ir: &Ir, op: Op) -> Option<Vec<(Op, Value)>> {
    const REORDERABLE: [&str; 15] = [
        "addf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf", "addi", "muli", "andi", "ori", "xori", "maxsi",
        "minsi", "maxui", "minui",
    ];
    let accumulators = &ir.args(ir.body(op))[super::inputs(ir, op).len()..];
    let combiner = |(&accumulator, &result): (&Value, &Value)| {
        let combine = ir.producer(result).filter(|_| ir.uses(accumulator).len() == 1 && ir.uses(result).len() == 1)?;
        ir.name(combine).strip_prefix("arith.").filter(|name| REORDERABLE.contains(name))?;
        let side = ir.operands(combine).iter().position(|&operand| operand == accumulator)?;
        Some((combine, ir.operand(combine, 1 - side)))
    };
    accumulators.iter().zip(yielded(ir, op)).map(combiner).collect()
}

/// The value that changes nothing when one of those [`combiners`] combines it with another.
pub fn neutral_element(combiner: &str, element: &Type) -> Attr {
    let largest = i64::MAX >> (64 - element.bits().unwrap_or(64).clamp(1, 64));
    let int = |value: i64| Attr::int(value, element.clone());
    match combiner.trim_start_matches("arith.") {
        "addf" => Attr::number(-0.0, element),
        "mulf" | "muli" => Attr::number(1.0, element),
        "maximumf" => Attr::number(f64::NEG_INFINITY, element),
        "minimumf" => Attr::number(f64::INFINITY, element),
        "maxnumf" | "minnumf" => Attr::number(f64::NAN, element),
        "andi" | "minui" => int(-1),
        "maxsi" => int(-largest - 1),
        "minsi" => int(largest),
        _ => int(0),
    }
}

/// `value` before any conversions of its type.
fn before_casts(ir: &Ir, mut value: Value) -> Value {
    let casts = [&arith::EXTF, &arith::EXTSI, &arith::EXTUI, &arith::SITOFP, &arith::UITOFP];
    while let Some(cast) = casts.iter().find_map(|def| ir.produced_by(value, def)) {
        value = ir.operand(cast, 0);
    }
    value
}

/// On a contraction of unsigned by signed bytes, the promise that no signed one is beyond this limit, so that two
/// products always fit 16 bits.
pub const SMALL_WEIGHTS_ATTR: &str = "tilery.small_weights";
pub const SMALL_WEIGHTS_LIMIT: i64 = 64;

/// A longer period in a map is not a panel, since no register tile is that wide.
pub const WIDEST_PANEL: i64 = 256;

/// A sum of products of two inputs, in a type that machines have: any matrix product or convolution.
pub struct Contraction {
    pub generic: Generic,
    /// The reduction loops, in the order in which the left-hand side has them in memory.
    pub k: Vec<usize>,
}

/// A contraction's parallel loops, by the inputs that they index, each list in the result's order.
pub struct Tiling {
    /// The input whose elements are broadcast, and the one that is read as vectors.
    pub lhs: usize,
    pub rhs: usize,
    /// Every loop that indexes the right-hand side, but for `n`.
    pub batch: Vec<usize>,
    pub m: Vec<usize>,
    /// The result's innermost loop, which indexes only the right-hand side.
    pub n: usize,
}

impl Contraction {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let generic = (ir.is(op, &GENERIC) && ir.operands(op).len() == 3).then(|| Generic::of(ir, op))?;
        let k = generic.loops_of(IteratorKind::Reduction);
        let [(sum, product)] = combiners(ir, op)?[..] else { return None };
        let product = ir.producer(product)?;
        let factors: Vec<Value> = ir.operands(product).iter().map(|&factor| before_casts(ir, factor)).collect();
        let is_contraction =
            matches!((ir.name(sum), ir.name(product)), ("arith.addf", "arith.mulf") | ("arith.addi", "arith.muli"))
                && ir.args(ir.body(op))[..2].iter().all(|arg| factors.contains(arg))
                && generic.inputs.iter().all(|&input| ir.ty(input).is_tensor())
                && ir.ty(ir.result(product)).bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two())
                && generic.is_regular()
                && !k.is_empty();
        let mut found = is_contraction.then_some(Self { generic, k })?;
        if let Some(Tiling { lhs, .. }) = found.tiling() {
            let axes = &found.generic.maps[lhs].results;
            found.k.sort_by_key(|&dim| axes.iter().rposition(|expr| expr.uses_dim(dim)));
        }
        Some(found)
    }

    /// The casts between input number `side` of `op` and the product, in order.
    pub fn conversions(ir: &Ir, op: Op, side: usize) -> Vec<Op> {
        let product = combiners(ir, op).and_then(|sums| ir.producer(sums[0].1)).expect("it is a contraction");
        let chain = |&factor: &Value| {
            let mut casts: Vec<Op> =
                std::iter::successors(ir.producer(factor), |&cast| ir.producer(ir.operand(cast, 0))).collect();
            casts.reverse();
            (casts.first().map_or(factor, |&cast| ir.operand(cast, 0)) == ir.args(ir.body(op))[side]).then_some(casts)
        };
        ir.operands(product).iter().find_map(chain).expect("each input is a factor")
    }

    /// The parallel loops in the order of the result's axes.
    pub fn result_loops(&self) -> Vec<usize> {
        self.generic.maps[2].as_projection().expect("a contraction is regular")
    }

    /// `None` if the result's innermost loop indexes both inputs, as in a depthwise convolution, or neither.
    pub fn tiling(&self) -> Option<Tiling> {
        let mut loops = self.result_loops();
        let (n, maps) = (loops.pop()?, &self.generic.maps);
        let rhs = (0..2).find(|&side| maps[side].uses_dim(n) && !maps[1 - side].uses_dim(n))?;
        let (batch, m) = loops.into_iter().partition(|&dim| maps[rhs].uses_dim(dim));
        Some(Tiling { lhs: 1 - rhs, rhs, batch, m, n })
    }

    /// If both factors are i8 or both i16, and are multiplied as i32: how many of them fill a 32-bit lane, and whether
    /// the left and the right are signed.
    pub fn narrow_factors(&self, ir: &Ir, op: Op) -> Option<(i64, [bool; 2])> {
        let Tiling { lhs, rhs, .. } = self.tiling()?;
        let [left, right] = [lhs, rhs].map(|side| ir.args(ir.body(op))[side]);
        let is_widened = |arg, cast: &OpDef| {
            let is_direct = |&user: &Op| ir.is(user, cast) && *ir.ty(ir.result(user)) == Type::I32;
            let feeds_product = |user: &Op| ir.users(ir.result(*user)).iter().all(|&next| ir.is(next, &arith::MULI));
            ir.users(arg).iter().all(|user| is_direct(user) && feeds_product(user))
        };
        let is_signed =
            |arg| is_widened(arg, &arith::EXTSI).then_some(true).or(is_widened(arg, &arith::EXTUI).then_some(false));
        let steps = match (ir.ty(left), ir.ty(right)) {
            (&Type::I8, &Type::I8) => 4,
            (&Type::I16, &Type::I16) => 2,
            _ => return None,
        };
        Some((steps, [is_signed(left)?, is_signed(right)?]))
    }

    /// How many steps of the reduction the target can multiply and add in each 32-bit lane, if more than one.
    pub fn steps_per_lane(&self, ir: &Ir, op: Op, target: &Target) -> Option<i64> {
        match self.narrow_factors(ir, op)? {
            (4, [false, false] | [_, true]) if target.has_arm_dot_product() => Some(4),
            (4, [false, true]) => {
                let unsaturated = ir.attr(op, SMALL_WEIGHTS_ATTR).and(target.byte_product());
                target.byte_dot_product().or(unsaturated).map(|_| 4)
            }
            (2, [true, true]) => target.pair_product().map(|_| 2),
            _ => None,
        }
    }

    /// The width of the panels that the right-hand side is packed into, if it is: its map then has `n mod width`.
    pub fn panel_width(&self, tiling: &Tiling) -> Option<i64> {
        self.generic.maps[tiling.rhs].results.iter().find_map(|expr| match expr.terms() {
            [(AffineAtom::Binary(tilery_ir::AffineOperator::Mod, sides), 1)] if sides[0].as_dim() == Some(tiling.n) => {
                sides[1].as_constant().filter(|width| expr.constant_term() == 0 && (1..=WIDEST_PANEL).contains(width))
            }
            _ => None,
        })
    }
}
