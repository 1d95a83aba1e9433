//! Turns the flow ops that move or fill elements into dispatches, behind checks of their indices.

use super::sizes::{Sizes, static_bytes};
use super::small_kernels::{Kernels, Operand};
use crate::host;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow::{self, Window};
use tilery_dialects::parameter::Named;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{bits, linalg, util};
use tilery_ir::{Builder, InsertPoint, Ir, Op, Result, Type, Value};

/// Each `flow.tensor.bitcast` that is left only gives the same bytes another type.
pub(super) fn convert_all(ir: &mut Ir, module: Op) -> Result<()> {
    let mut kernels = Kernels::new(ir, module);
    for op in host::blocks(ir, module).into_iter().flat_map(|block| ir.ops(block)).collect::<Vec<_>>() {
        let b = &mut Builder::before(ir, op);
        let converted = match b.name(op) {
            "flow.tensor.load" => {
                flow::check_window(b, op);
                continue;
            }
            "tensor.empty" | "flow.tensor.alloca" => {
                let (dims, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
                b.op(&flow::TENSOR_EMPTY).operands(&dims).value(ty)
            }
            "flow.tensor.constant" | "flow.tensor.dynamic_constant" => constant(b, &mut kernels, op)?,
            "flow.tensor.splat" => splat(b, &mut kernels, op)?,
            "flow.tensor.slice" => slice(b, &mut kernels, op)?,
            "flow.tensor.store" | "flow.tensor.update" => update(b, &mut kernels, op)?,
            "flow.tensor.bitcast" => bitcast(b, &mut kernels, op)?,
            _ => continue,
        };
        // The result keeps its type, from which its users' sizes are worked out.
        let converted = retyped(b, converted, op);
        ir.replace_op(op, &[converted]);
    }
    Ok(())
}

fn retyped(b: &mut Builder, tensor: Value, op: Op) -> Value {
    let (result, ty) = (b.result(op), b.ty(b.result(op)).clone());
    if *b.ty(tensor) == ty {
        return tensor;
    }
    let is_constant = b.is(op, &flow::TENSOR_DYNAMIC_CONSTANT);
    let sizes = symbolic::dims(b, if is_constant { tensor } else { result });
    renamed(b, tensor, ty, &sizes)
}

pub(super) fn renamed(b: &mut Builder, tensor: Value, ty: Type, sizes: &[Size]) -> Value {
    let (own, own_sizes) = (b.ty(tensor).clone(), symbolic::dims(b, tensor));
    let dims = symbolic::dynamic_dims(b, &ty, sizes);
    // Asking a tensor for its sizes is no longer possible, and the conversion ignores those of a source.
    let known = own_sizes.iter().map(|size| size.as_constant().unwrap_or(0).into()).collect::<Vec<Size>>();
    let source_dims = symbolic::dynamic_dims(b, &own, &known);
    b.op(&flow::TENSOR_BITCAST).operand(tensor).operands(&source_dims).operands(&dims).value(ty)
}

fn constant(b: &mut Builder, kernels: &mut Kernels, op: Op) -> Result<Value> {
    let value = b.attr(op, "value").expect("it is required").clone();
    let ty = value.ty().expect("it has a type");
    if Named::of(&value).is_some() && flow::serialized_bits(ty.element()) < Some(8) {
        let error = b.error(op, format!("a parameter cannot be read as a {ty} in this phase"));
        return Err(error.help("compile from the start, or read its bytes and use flow.tensor.bitcast"));
    }
    let point = InsertPoint::Before(b.ancestors(op).next().expect("the op is in a function"));
    let global = util::global(&mut b.at(point), "", ty.clone(), Some(value));
    let name = kernels.symbols.insert(b, global, "__constant");
    Ok(util::load_global(b, &name, ty))
}

/// The scalar that `op` writes, in a type that a kernel takes.
fn written_scalar(b: &mut Builder, op: Op) -> Result<Value> {
    let value = b.get(op, "value");
    match b.ty(value).clone() {
        Type::Float(kind) if kind.is_small() => Ok(b.cast(&arith::BITCAST, value, &Type::int(kind.bits()))),
        ty if ty.is_scalar() => Ok(value),
        ty => Err(b.error(op, format!("the host has no {ty} in this phase")).help("compile from the start")),
    }
}

fn splat(b: &mut Builder, kernels: &mut Kernels, op: Op) -> Result<Value> {
    let (value, sizes) = (written_scalar(b, op)?, flow::stated_sizes(b, op, "result", "result_dims"));
    // Checks each size, since their product may wrap around.
    Sizes::default().of_results(b, op)?;
    if sizes.iter().any(|size| size.as_constant().is_some_and(|size| size <= 0)) {
        return Ok(flow::empty_result(b, op, "result_dims"));
    }
    let result = Operand::new(None, b.ty(value).clone(), Window::around(vec![Size::product(&sizes)]));
    kernels.dispatch(b, op, Some(value), None, result, linalg::filled)
}

/// The window over integers as wide as the elements, with as few axes as it can have. So few kernels serve all ops.
fn simplified(ir: &Ir, op: Op, window: Window, element: &Type) -> Result<(Type, Window)> {
    const WIDEST: i64 = 8;
    let bytes = static_bytes(ir, op, element)?;
    let mut merged = Window::around(vec![(bytes / bytes.min(WIDEST)).into()]);
    for ((size, start), length) in window.whole.into_iter().zip(window.starts).zip(window.lengths).rev() {
        let row = merged.whole[0].clone();
        if merged.lengths[0] == row && merged.starts[0].is(0) {
            (merged.whole[0], merged.starts[0], merged.lengths[0]) = (size * &row, start * &row, length * &row);
        } else {
            merged.whole.insert(0, size);
            merged.starts.insert(0, start);
            merged.lengths.insert(0, length);
        }
    }
    Ok((Type::int(8 * bytes.min(WIDEST) as u32), merged))
}

fn slice(b: &mut Builder, kernels: &mut Kernels, op: Op) -> Result<Value> {
    flow::check_window(b, op);
    let (window, source) = (Window::of(b, op), b.get(op, "source"));
    if window.is_void() {
        return Ok(flow::empty_result(b, op, "result_dims"));
    }
    Sizes::default().of_results(b, op)?;
    let (element, window) = simplified(b, op, window, b.ty(source).element())?;
    let result = Operand::new(None, element.clone(), Window::around(window.lengths.clone()));
    kernels.dispatch(b, op, None, Some(Operand::new(Some(source), element, window)), result, |_, part, _| part)
}

fn update(b: &mut Builder, kernels: &mut Kernels, op: Op) -> Result<Value> {
    flow::check_window(b, op);
    let (window, target) = (Window::of(b, op), b.get(op, "target"));
    if window.is_void() {
        return Ok(target);
    }
    let (element, window) = simplified(b, op, window, b.ty(target).element())?;
    if b.is(op, &flow::TENSOR_UPDATE) {
        let update = Operand::new(Some(b.get(op, "update")), element.clone(), Window::around(window.lengths.clone()));
        return kernels.dispatch(
            b,
            op,
            None,
            Some(update),
            Operand::new(Some(target), element, window),
            |_, all, _| all,
        );
    }
    let value = written_scalar(b, op)?;
    let position =
        window.starts.iter().zip(&window.whole).fold(Size::constant(0), |at, (start, size)| at * size + start);
    let window = Window { whole: vec![Size::product(&window.whole)], starts: vec![position], lengths: vec![1.into()] };
    let target = Operand::new(Some(target), b.ty(value).clone(), window);
    kernels.dispatch(b, op, Some(value), None, target, linalg::filled)
}

fn bitcast(b: &mut Builder, kernels: &mut Kernels, op: Op) -> Result<Value> {
    Sizes::default().of_results(b, op)?;
    let (source, elements) =
        (b.operand(op, 0), ["source", "result"].map(|port| b.ty(b.get(op, port)).element().clone()));
    static_bytes(b, op, &elements[0])?;
    let counts =
        ["source", "result"].map(|port| Size::product(&flow::stated_sizes(b, op, port, &format!("{port}_dims"))));
    let widths = bits::cast_widths([&elements[0], &elements[1]], &counts);
    let [given, wanted] = [0, 1].map(|side| counts[side].clone() * i64::from(widths[side]));
    flow::require_equal(b, &given, &wanted, bits::OTHER_BIT_COUNT);
    if given.is(0) || wanted.is(0) || (&given - &wanted).as_constant().is_some_and(|difference| difference != 0) {
        return Ok(flow::empty_result(b, op, "result_dims"));
    } else if elements.iter().all(flow::fills_its_bytes) {
        return Ok(source);
    } else if widths.iter().any(|&width| width > 64) {
        return Err(b.error(op, "these elements cannot be cut up in this phase").help("compile from the start"));
    }
    // Inside a module, each narrow element has a byte of its own.
    let ([from, to], [count, new_count]) = (elements.map(|element| Type::int(bits::width(&element))), counts);
    let source = Operand::new(Some(source), from, Window::around(vec![count]));
    let result = Operand::new(None, to.clone(), Window::around(vec![new_count]));
    kernels.dispatch(b, op, None, Some(source), result, |b, all, sizes| bits::cast(b, all, &to, sizes, widths))
}
