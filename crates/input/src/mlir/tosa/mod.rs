//! Lowers TOSA to linalg, in the vocabulary of the ONNX importer, whose broadcasting and windows it shares. It runs
//! while integers still have their signs.

mod control;
mod elementwise;
mod fourier;
mod moves;
mod operator;
mod products;
mod quantized;
mod reduction;
mod resize;
mod shapes;

pub use control::{STRIP_QUANTIZED_TYPES, TO_SCF, VARIABLES_TO_GLOBALS};

use super::checked;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use operator::{Operator, ShapeValues};
use tilery_dialects::iree_codegen::Bequest;
use tilery_dialects::tensor::imported::{CAST, may_be_equal};
use tilery_dialects::tosa;
use tilery_ir::{Builder, Error, HashSet, Ir, Op, Result, Type, Value, builtin};
use tilery_passes::Pass;

pub static TO_LINALG: Pass =
    Pass::new("tosa-to-linalg", "Turns TOSA's operators into linalg and tensor ops", |ir, root, _| {
        let (mut shapes, mut seen, mut errors) = (ShapeValues::default(), HashSet::default(), Vec::new());
        let is_operator = |&op: &Op| tosa::is_operator(ir.def(op));
        let operators: Vec<Op> = ir.descendants(root).into_iter().filter(is_operator).collect();
        for &op in &operators {
            let bequest = Bequest::of(ir, op);
            if let Err(why) = lower(ir, op, &mut shapes) {
                let message = format!("'{}' cannot be compiled: {why}", ir.name(op));
                errors.extend(seen.insert(message.clone()).then(|| ir.error(op, message)));
            } else {
                errors.extend(Bequest::settle(bequest, ir).err());
            }
        }
        // What is left computes shapes.
        for op in operators.into_iter().rev() {
            if ir.is_live(op) {
                ir.erase_if_dead(op);
            }
        }
        Error::all(errors)
    });

fn lower(ir: &mut Ir, op: Op, shapes: &mut ShapeValues) -> Result<()> {
    recover_ranks(ir, op);
    tosa::verify_operator(ir, op).map_err(|why| Error::new(format!("it {why}")))?;
    let e = &mut Emitter::new(Builder::before(ir, op));
    if e.b.results(op).first().is_some_and(|&result| e.b.ty(result).is_scalar()) {
        return quantized::apply_scale_to_scalars(&mut e.b, op);
    }
    let o = &Operator::read(e, op, shapes)?;
    if o.results.len() == 1 && tosa::shape_rank(&o.results[0]).is_some() {
        let sizes = shapes::compute(e, o)?;
        shapes.insert(e.b.result(op), sizes);
        return Ok(());
    }
    let tensors = compute(e, o)?;
    let values: Vec<Value> =
        tensors.iter().zip(&o.results).map(|(tensor, ty)| as_result(&mut e.b, tensor, ty)).collect::<Result<_>>()?;
    e.b.replace_op(op, &values);
    Ok(())
}

fn compute(e: &mut Emitter, o: &Operator) -> Result<Vec<Tensor>> {
    let lowering = match o.name {
        "assert_equal_shape" => return shapes::assert_equal(e, o).map(|()| Vec::new()),
        "custom" => bail!("{} is code outside the program", o.attrs.str("operator_name").unwrap_or_default()),
        "fft2d" | "rfft2d" => return fourier::transform(e, o),
        "apply_scale" => quantized::apply_scale,
        "argmax" | "argmin" => reduction::position_of_extreme,
        "avg_pool2d" => reduction::average_pool,
        "concat" => moves::concat,
        "const" => moves::constant,
        "conv2d" | "conv3d" | "depthwise_conv2d" => products::convolution,
        "gather" => moves::gather,
        "identity" => |_: &mut Emitter, o: &Operator| Ok(o.tensors[0].clone()),
        "matmul" | "matmul_t" => products::matmul,
        "max_pool2d" => reduction::max_pool,
        "pad" => moves::pad,
        "rescale" => quantized::rescale,
        "reshape" => moves::reshape,
        "resize" => resize::resize,
        "reverse" => moves::reverse,
        "scatter" => moves::scatter,
        "slice" => moves::slice,
        "table" => quantized::table,
        "tile" => moves::tile,
        "transpose" => moves::transpose,
        "transpose_conv2d" => products::transposed_convolution,
        name if name.starts_with("reduce_") => reduction::reduce,
        _ => elementwise::lower,
    };
    Ok(vec![lowering(e, o)?])
}

/// Converters leave results without a rank, which is known once they are lowered.
fn recover_ranks(ir: &mut Ir, op: Op) {
    for (index, operand) in ir.operands(op).to_vec().into_iter().enumerate() {
        let cast = ir.produced_by(operand, &CAST).filter(|_| !ir.ty(operand).is_tensor());
        if let Some(ranked) = cast.map(|cast| ir.operand(cast, 0)) {
            ir.set_operand(op, index, ranked);
        }
    }
}

/// The tensor in the type that the program states, which may have a sign and know more or less of the shape.
fn as_result(b: &mut Builder, tensor: &Tensor, stated: &Type) -> Result<Value> {
    let found = b.ty(tensor.value).clone();
    let signless = stated.with_element(operator::element_of(stated)?.ty());
    ensure!(may_be_equal(&found, &signless), "its result is {found}, not {stated}");
    let mut value = if stated.is_tensor() { checked::cast(b, tensor.value, signless) } else { tensor.value };
    let signed = b.ty(value).with_element(stated.element().clone());
    if signed != *b.ty(value) {
        value = b.op(&builtin::UNREALIZED_CONVERSION_CAST).operand(value).value(signed);
    }
    Ok(control::cast(b, value, stated))
}
