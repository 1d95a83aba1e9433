//! Multiplies quantised operands as bytes where that is exact. Without VNNI, x86 adds pairs of byte products in 16
//! bits, and saturates; weights of a reduced range, which quantisers offer for that reason, never get that far. All
//! others stay 16-bit factors. AArch64's dot product and a GPU's matrix instructions take any weights, and signed bytes
//! on both sides.

use crate::constants::{ConstantExprs, evaluate_constant, require_range};
use crate::ranges::{self, Range, lies_within};
use crate::views;
use crate::widen::converted;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{
    self, Contraction, Generic, IteratorKind, SMALL_WEIGHTS_ATTR, SMALL_WEIGHTS_LIMIT, Tiling,
};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::target::Target;
use tilery_dialects::{flow, tensor, variants};
use tilery_ir::{AffineMap, Attr, Builder, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static MULTIPLY_BYTES: Pass = Pass::new(
    "tilery-multiply-bytes",
    "Multiplies bytes by small signed weights directly, and applies the zero point to the sums",
    |ir, root, _| {
        let constants = ConstantExprs::new(ir, root);
        let target = multiplier(ir, root);
        if target.byte_product().is_some() || target.multiplies_signed_bytes() {
            for op in ir.find_all(root, &linalg::GENERIC) {
                if ir.is_live(op) {
                    convert(ir, &constants, op);
                }
            }
        }
        Ok(())
    },
);

/// The target whose instructions decide the form of the bytes. Matrix instructions gain more from theirs than a CPU does.
fn multiplier(ir: &Ir, op: Op) -> Target {
    let has_matrices = |target: &Target| target.gpu.as_ref().is_some_and(|gpu| !gpu.mmas().is_empty());
    variants::targets(ir, op).into_iter().find(has_matrices).unwrap_or_else(|| variants::packing_target(ir, op))
}

/// A generic that widens bytes to i16, and subtracts one zero point from all of them if it has one.
struct Widening {
    op: Op,
    generic: Generic,
    bytes: usize,
    /// The value from which the bytes that the instructions take count: the least for unsigned ones, else the middle.
    origin: i64,
    /// Absent unless it is a constant.
    zero_point: Option<ZeroPoint>,
    /// A `tensor.pad` with zeros that follows.
    padding: Option<Op>,
}

#[derive(Clone, Copy)]
enum ZeroPoint {
    Known(i64),
    /// The input at this position, which is the same in every call.
    Input(usize),
}

impl Widening {
    fn of(ir: &Ir, constants: &ConstantExprs, value: Value) -> Option<Self> {
        if let Some(pad) = ir.produced_by(value, &tensor::PAD) {
            let inner = Self::of(ir, constants, ir.get(pad, "source")).filter(|inner| inner.padding.is_none())?;
            let suits = inner.zero_point.is_some() && linalg::is_zero(ir, tensor::padding_value(ir, pad));
            return suits.then_some(Self { padding: Some(pad), ..inner });
        }
        let op = ir.produced_by(value, &linalg::GENERIC).filter(|&op| ir.results(op).len() == 1)?;
        let generic = Some(Generic::of(ir, op)).filter(|generic| generic.is_elementwise() && !is_steered(ir, op))?;
        let varies = |input: usize| generic.maps[input].results.iter().any(|expr| expr.as_constant().is_none());
        let [bytes] = (0..generic.inputs.len()).filter(|&input| varies(input)).collect::<Vec<_>>()[..] else {
            return None;
        };
        let (args, result) = (ir.args(ir.body(op)), linalg::yielded(ir, op)[0]);
        let difference = ir.produced_by(result, &arith::SUBI);
        let widened = difference.map_or(result, |difference| ir.operand(difference, 0));
        let (cast, lowest) =
            if ir.produced_by(widened, &arith::EXTSI).is_some() { (&arith::EXTSI, -128) } else { (&arith::EXTUI, 0) };
        let byte_of = |wide: Value| {
            ir.produced_by(wide, cast).map(|cast| ir.operand(cast, 0)).filter(|&byte| *ir.ty(byte) == Type::I8)
        };
        let zero_point = match difference.map(|difference| ir.operand(difference, 1)) {
            Some(zero) if byte_of(zero).is_some() => {
                let input = args[..generic.inputs.len()].iter().position(|&arg| Some(arg) == byte_of(zero));
                input.filter(|&input| constants.is_constant(generic.inputs[input])).map(ZeroPoint::Input)
            }
            Some(zero) => {
                Some(ZeroPoint::Known(ir.constant_int(zero).filter(|zero| (lowest..lowest + 256).contains(zero))?))
            }
            None => Some(ZeroPoint::Known(0)),
        };
        let is_plain = byte_of(widened) == Some(args[bytes])
            && [args[bytes], widened].iter().all(|&value| ir.uses(value).len() == 1)
            && ir.uses(args[generic.inputs.len()]).is_empty()
            && ir.find_all(op, &linalg::INDEX_OP).is_empty()
            && generic.maps[bytes] == generic.output_maps()[0]
            && ir.ty(generic.inputs[bytes]).shape() == ir.ty(value).shape();
        let origin = if multiplier(ir, op).multiplies_signed_bytes() { lowest + 128 } else { lowest };
        is_plain.then_some(Self { op, generic, bytes, origin, zero_point, padding: None })
    }

    /// The bytes as they count from the origin, and padded with their zero point.
    fn shifted_bytes(&self, b: &mut Builder) -> Value {
        let mut bytes = self.generic.inputs[self.bytes];
        if self.origin != 0 {
            let sizes = symbolic::dims(b, bytes);
            bytes =
                linalg::elementwise(b, &[(bytes, AffineMap::identity(sizes.len()))], &sizes, Type::I8, |b, args| {
                    let sign = byte(b, self.origin);
                    b.binary(&arith::XORI, args[0], sign)
                });
        }
        let Some((pad, zero_point)) = self.padding.zip(self.zero_point) else { return bytes };
        let [low, high] = ["low", "high"].map(|port| Shapes::default().mixed_port(b, pad, port));
        let value = match zero_point {
            ZeroPoint::Known(zero_point) => byte(b, zero_point - self.origin),
            ZeroPoint::Input(input) => {
                let indices = self.generic.maps[input].results.iter().filter_map(|index| index.as_constant());
                let indices: Vec<Value> = indices.map(|index| b.index(index)).collect();
                let (given, sign) = (tensor::extract(b, self.generic.inputs[input], &indices), byte(b, self.origin));
                b.binary(&arith::XORI, given, sign)
            }
        };
        let (padded, like) = (tensor::pad(b, bytes, &low, &high, value), b.result(pad));
        let (ty, sizes) = (b.ty(like).with_element(Type::I8), symbolic::dims(b, like));
        if *b.ty(padded) == ty { padded } else { flow::reshape_to(b, padded, ty, &sizes) }
    }
}

fn byte(b: &mut Builder, value: i64) -> Value {
    b.int((value as i8).into(), &Type::I8)
}

/// The 16-bit weights of `op` as bytes, if the target multiplies those exactly, and whether they are marked as small.
fn weights_as_bytes(b: &mut Builder, op: Op, weights: Value) -> Option<(Value, bool)> {
    let (small, target) = (-SMALL_WEIGHTS_LIMIT..=SMALL_WEIGHTS_LIMIT, multiplier(b, op));
    let never_saturates = target.byte_dot_product().is_some() || target.multiplies_signed_bytes();
    let allowed = if never_saturates { i8::MIN.into()..=i8::MAX.into() } else { small.clone() };
    let Some(wide) = evaluate_constant(b, weights) else {
        (b.ty(weights).has_static_shape() && lies_within(&ranges::likely(b, weights, true), &allowed)).then_some(())?;
        if !lies_within(&ranges::certain(b, weights, true), &allowed) {
            require_range(b, weights, &allowed, "weights less their zero points");
        }
        return Some((converted(b, &arith::TRUNCI, weights, Type::I8), !never_saturates));
    };
    let values = wide.data().as_chunks::<2>().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
    let are_within = |range: &Range| values.clone().all(|value| range.contains(&value.into()));
    (!wide.is_splat() && are_within(&allowed)).then_some(())?;
    let narrow = tilery_ir::Blob::new(values.clone().map(|value| value as u8).collect::<Vec<u8>>());
    Some((b.constant(tilery_ir::Dense::new(wide.ty().with_element(Type::I8), narrow).ok()?), are_within(&small)))
}

fn convert(ir: &mut Ir, constants: &ConstantExprs, op: Op) -> Option<()> {
    let contraction = Contraction::of(ir, op).filter(|_| !is_steered(ir, op))?;
    let (Tiling { lhs, rhs, .. }, Contraction { mut generic, k }) = (contraction.tiling()?, contraction);
    let is_signed = |&arg: &Value| {
        ir.users(arg).iter().all(|&user| ir.is(user, &arith::EXTSI) && *ir.ty(ir.result(user)) == Type::I32)
    };
    let is_quantised = generic.inputs.iter().all(|&input| *ir.ty(input).element() == Type::I16)
        && *ir.ty(ir.result(op)).element() == Type::I32
        && ir.args(ir.body(op))[..2].iter().all(is_signed)
        && constants.is_constant(generic.inputs[rhs])
        && !constants.is_constant(generic.inputs[lhs]);
    let widening = Widening::of(ir, constants, generic.inputs[lhs]).filter(|_| is_quantised)?;
    let (loops, weights_loops) = (generic.loop_sizes(ir, &mut Shapes::default()), generic.maps[rhs].as_projection()?);
    (loops[*k.last()?].as_constant()? % 4 == 0 && k.iter().all(|dim| weights_loops.contains(dim))).then_some(())?;
    let mut b = Builder::before(ir, op);
    let (weights, are_small) = weights_as_bytes(&mut b, op, generic.inputs[rhs])?;
    (generic.inputs[lhs], generic.inputs[rhs]) = (widening.shifted_bytes(&mut b), weights);
    let extension = if multiplier(&b, op).multiplies_signed_bytes() { &arith::EXTSI } else { &arith::EXTUI };
    let product = generic.build(&mut b, |b, args| {
        let factors = [b.cast(extension, args[lhs], &Type::I32), b.cast(&arith::EXTSI, args[rhs], &Type::I32)];
        let product = b.apply(&arith::MULI, &factors);
        vec![b.binary(&arith::ADDI, args[2], product)]
    });
    if are_small {
        b.set_attr(product, SMALL_WEIGHTS_ATTR, Attr::Unit);
    }

    // The sum of (a - z) * w is that of a * w, plus -z times that of w. The widening of the origin is -z.
    let kept: Vec<usize> = (0..weights_loops.len()).filter(|&axis| !k.contains(&weights_loops[axis])).collect();
    let (zero, sizes) = (b.int(0, &Type::I32), symbolic::dims(&b, weights));
    let totals = linalg::filled(&mut b, zero, &views::reordered(&sizes, &kept));
    let kinds: Vec<IteratorKind> = views::reordered(&generic.iterators, &weights_loops);
    let totals = Generic::new(kinds)
        .input(weights, AffineMap::identity(sizes.len()))
        .output(totals, AffineMap::projection(sizes.len(), kept.clone()));
    let totals = totals.value(&mut b, |b, args| {
        let weight = b.cast(&arith::EXTSI, args[0], &Type::I32);
        b.binary(&arith::ADDI, args[1], weight)
    });
    let (sums, axes) = (b.result(product), generic.maps[2].as_projection()?);
    let (rank, axis_of) =
        (axes.len(), |dim: usize| axes.iter().position(|&known| known == dim).expect("it is parallel"));
    let (ty, sizes) = (b.ty(sums).clone(), symbolic::dims(&b, sums));
    let mut corrected =
        Generic::with_loops(rank, 0).output(views::empty(&mut b, ty, &sizes), AffineMap::identity(rank));
    for (input, (value, map)) in widening.generic.operands().take(widening.generic.inputs.len()).enumerate() {
        corrected = match input == widening.bytes {
            true => corrected.input(sums, AffineMap::identity(rank)),
            false => corrected.input(value, AffineMap::new(rank, map.results.clone())),
        };
    }
    let corrected =
        corrected.input(totals, AffineMap::projection(rank, kept.iter().map(|&axis| axis_of(weights_loops[axis]))));
    let result = corrected.value(&mut b, |b, args| {
        let mut inputs: Vec<Option<Value>> = args[..args.len() - 2].iter().copied().map(Some).collect();
        inputs[widening.bytes] = Some(byte(b, widening.origin));
        let offset = linalg::inline_body(b, widening.op, &inputs, &AffineMap::new(rank, []))[0];
        let offset = b.cast(&arith::EXTSI, offset, &Type::I32);
        let correction = b.binary(&arith::MULI, offset, args[args.len() - 2]);
        b.binary(&arith::ADDI, args[widening.bytes], correction)
    });
    ir.replace_op(op, &[result]);
    Some(())
}
