//! Leaves only the core tensor ops, in their plainest forms.

use super::assertions::is_in_kernel;
use super::{checked, indexed};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::imported::{self, reassociation};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{cf, linalg};
use tilery_ir::{AffineMap, Builder, InsertPoint, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static LOWER_TENSOR_OPS: Pass = Pass::new(
    "tilery-lower-tensor-ops",
    "Turns casts, reshapes, splats, inserts and generated tensors into flow.tensor.reshape, slices and linalg ops",
    |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.is_live(op) && ir.def(op).dialect() == "tensor" {
                lower(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

fn lower(b: &mut Builder, op: Op) {
    if b.is(op, &imported::CAST) {
        skip_unranked_cast(b, op);
    }
    // The check of legality reports these.
    if b.operands(op).iter().chain(b.results(op)).any(|&value| matches!(b.ty(value), Type::UnrankedTensor(_))) {
        return;
    }
    let lowered = match b.name(op) {
        "tensor.cast" => b.operand(op, 0),
        "tensor.bitcast" => bitcast(b, op),
        "tensor.collapse_shape" => collapse(b, op),
        "tensor.expand_shape" => expand(b, op),
        "tensor.reshape" => reshape(b, op),
        "tensor.splat" => {
            let (value, sizes) = (b.operand(op, 0), result_sizes(b, op, "dynamicSizes"));
            linalg::filled(b, value, &sizes)
        }
        "tensor.generate" => {
            let sizes = result_sizes(b, op, "dynamicExtents");
            generate(b, op, &sizes)
        }
        "tensor.gather" => indexed::gather(b, op),
        "tensor.scatter" => indexed::scatter(b, op),
        "tensor.insert" => insert(b, op),
        "tensor.pad" if depends_on_position(b, op) => pad_by_position(b, op),
        "tensor.pad" => return hoist_padding_value(b, op),
        "tensor.rank" => {
            let rank = b.ty(b.operand(op, 0)).rank();
            let rank = b.index(rank as i64);
            return b.replace_op(op, &[rank]);
        }
        "tensor.dim" => return choose_dim(b, op),
        _ => return,
    };
    checked::replace(b, op, lowered);
}

/// A tensor that loses its rank only to get it back never needs to be without.
fn skip_unranked_cast(b: &mut Builder, op: Op) {
    let source = b.operand(op, 0);
    if let Some(inner) = b.produced_by(source, &imported::CAST).filter(|_| !b.ty(source).is_tensor()) {
        let original = b.operand(inner, 0);
        if imported::may_be_equal(b.ty(original), b.ty(b.result(op))) {
            b.set_operand(op, 0, original);
        }
    }
}

fn result_sizes(b: &mut Builder, op: Op, port: &str) -> Vec<Size> {
    let sizes = Shapes::default().mixed(b, b.ty(b.result(op)).shape(), b.port(op, port));
    checked::sizes(b, &sizes)
}

fn bitcast(b: &mut Builder, op: Op) -> Value {
    let (source, element) = (b.operand(op, 0), b.ty(b.result(op)).element().clone());
    if *b.ty(source).element() == element {
        return source;
    }
    let sizes = symbolic::dims(b, source);
    let inputs = [(source, AffineMap::identity(sizes.len()))];
    linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, args| b.cast(&arith::BITCAST, args[0], &element))
}

fn collapsed_sizes(ir: &Ir, op: Op, expanded: &[Size]) -> Vec<Size> {
    reassociation(ir, op).iter().map(|group| Size::product(group.iter().map(|&axis| &expanded[axis]))).collect()
}

fn collapse(b: &mut Builder, op: Op) -> Value {
    let source = b.operand(op, 0);
    let sizes = collapsed_sizes(b, op, &symbolic::dims(b, source));
    checked::reshape(b, source, &sizes)
}

fn expand(b: &mut Builder, op: Op) -> Value {
    let (source, sizes) = (b.operand(op, 0), Shapes::default().mixed_port(b, op, "output_shape"));
    let (found, wanted) = (symbolic::dims(b, source), collapsed_sizes(b, op, &sizes));
    // With one group, the reshape's own check says as much.
    if found.len() > 1 {
        checked::same_shape(b, &found, &wanted, "the output_shape does not multiply to the source's size");
    }
    checked::reshape(b, source, &sizes)
}

fn reshape(b: &mut Builder, op: Op) -> Value {
    let (source, shape, rank) = (b.operand(op, 0), b.operand(op, 1), b.ty(b.result(op)).rank());
    let size = |axis: usize| {
        let axis = b.index(axis as i64);
        let size = tensor::extract(b, shape, &[axis]);
        let size = b.cast(&arith::INDEX_CAST, size, &Type::Index);
        Shapes::default().size(b, size)
    };
    let sizes: Vec<Size> = (0..rank).map(size).collect();
    checked::reshape(b, source, &sizes)
}

/// The tensor whose elements the body of `op` computes from their positions.
fn generate(b: &mut Builder, op: Op, sizes: &[Size]) -> Value {
    let (body, element) = (b.body(op), b.ty(b.result(op)).element().clone());
    linalg::elementwise(b, &[], sizes, element, |b, _| {
        let (position, last) =
            ((0..sizes.len()).map(|axis| linalg::index(b, axis)).collect::<Vec<_>>(), b.terminator(body));
        let point = b.point;
        let yielded = b.inline_block(body, point, &position);
        b.erase(last);
        yielded[0]
    })
}

fn insert(b: &mut Builder, op: Op) -> Value {
    let (value, dest, mut shapes) = (b.get(op, "scalar"), b.get(op, "dest"), Shapes::default());
    let offsets: Vec<Size> = b.port(op, "indices").iter().map(|&index| shapes.size(b, index)).collect();
    let slice = Slice { offsets, ..Slice::whole(&vec![1.into(); b.ty(dest).rank()]) };
    let one = linalg::filled(b, value, &slice.sizes);
    checked::insert_slice(b, one, dest, &slice)
}

fn depends_on_position(ir: &Ir, pad: Op) -> bool {
    ir.args(ir.body(pad)).iter().any(|&arg| !ir.uses(arg).is_empty())
}

fn hoist_padding_value(b: &mut Builder, pad: Op) {
    let ops = b.ops(b.body(pad));
    ops[..ops.len() - 1].iter().for_each(|&inner| b.move_op(inner, InsertPoint::Before(pad)));
}

fn pad_by_position(b: &mut Builder, op: Op) -> Value {
    let (source, mut shapes) = (b.get(op, "source"), Shapes::default());
    let (low, high) = (shapes.mixed_port(b, op, "low"), shapes.mixed_port(b, op, "high"));
    let slice = Slice { offsets: low, ..Slice::whole(&shapes.dims(b, source)) };
    let sizes: Vec<Size> =
        (0..high.len()).map(|axis| &slice.offsets[axis] + &slice.sizes[axis] + &high[axis]).collect();
    let sizes = checked::sizes(b, &sizes);
    let border = generate(b, op, &sizes);
    checked::insert_slice(b, source, border, &slice)
}

/// Later phases know sizes only along axes that are constants.
fn choose_dim(b: &mut Builder, op: Op) {
    let (source, chosen) = (b.operand(op, 0), b.operand(op, 1));
    let rank = b.ty(source).rank() as i64;
    if b.constant_int(chosen).is_some_and(|axis| (0..rank).contains(&axis)) {
        return;
    }
    if !is_in_kernel(b, op) {
        let rank = b.index(rank);
        let exists = b.cmpi(IntPredicate::Ult, chosen, rank);
        cf::assert(b, exists, "tensor.dim names an axis that the tensor does not have");
    }
    let mut size = b.index(0);
    for axis in 0..rank {
        let (number, along) = (b.index(axis), tensor::dim(b, source, axis as usize));
        let is_chosen = b.cmpi(IntPredicate::Eq, chosen, number);
        size = b.select(is_chosen, along, size);
    }
    b.replace_op(op, &[size]);
}
