//! Small tensors of integers, such as shapes and loop counters, are computed as scalars on the host. There they
//! cost no dispatch, and sizes made of them stay polynomials.

use super::{Lowered, scalar};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::{stablehlo, tensor};
use tilery_ir::{Builder, HashMap, Ir, Op, Type, Value};

/// Enough for the padding on both sides of eight axes.
const MOST_ELEMENTS: i64 = 16;
/// Arithmetic that lies further back stays a symbol.
const DEEPEST_SIZE: usize = 64;

fn is_small(ty: &Type) -> bool {
    ty.element_count().is_some_and(|count| (1..=MOST_ELEMENTS).contains(&count))
}

fn is_on_host(ir: &Ir, value: Value) -> bool {
    let is_known = ir.produced_by(value, &tensor::FROM_ELEMENTS).is_some() || ir.constant_of(value).is_some();
    is_known && is_small(ir.ty(value)) && ir.ty(value).element().is_int_or_index()
}

/// The elements of a tensor of static shape, in order. Those that a kernel computes are loaded.
fn elements(b: &mut Builder, source: Value) -> Vec<Value> {
    let ty = b.ty(source).clone();
    let element = |flat: i64| {
        let shape = ty.shape();
        let along = |axis: usize| b.index(flat / shape[axis + 1..].iter().product::<i64>() % shape[axis]);
        let position: Vec<Value> = (0..shape.len()).map(along).collect();
        tensor::extract(b, source, &position)
    };
    (0..ty.element_count().unwrap_or(0)).map(element).collect()
}

/// The op's result as scalars, if it is simple and all its operands are on the host.
pub(super) fn compute(b: &mut Builder, op: Op) -> Lowered<Option<Value>> {
    let (&[result], operands) = (b.results(op), b.operands(op).to_vec()) else { return Ok(None) };
    let ty = b.ty(result).clone();
    let is_elementwise = stablehlo::elementwise_arity(b.def(op)).is_some();
    let is_possible = is_small(&ty) && (ty.element().is_int_or_index() || ty.element().bits() >= Some(16));
    // JAX often converts a constant to the type that it needs; that folds.
    let converts_constant = b.name(op) == "stablehlo.convert" && ty.rank() == 0 && b.constant_of(operands[0]).is_some();
    let is_known = |&operand: &Value| converts_constant || is_on_host(b, operand);
    if !is_possible || operands.is_empty() || !operands.iter().all(is_known) {
        return Ok(None);
    }
    let (count, source) = (ty.element_count().unwrap_or(0) as usize, b.ty(operands[0]).clone());
    let scalars = match &b.name(op)["stablehlo.".len()..] {
        "bitcast_convert" if source.rank() != ty.rank() => return Ok(None),
        _ if is_elementwise => {
            let lists: Vec<Vec<Value>> = operands.iter().map(|&operand| elements(b, operand)).collect();
            let args = |at: usize| lists.iter().map(|list| list[at % list.len()]).collect::<Vec<_>>();
            (0..count).map(|at| scalar::compute(b, op, &args(at))).collect::<Lowered<_>>()?
        }
        "reshape" => elements(b, operands[0]),
        "broadcast_in_dim" if source.element_count() == Some(1) => elements(b, operands[0]).repeat(count),
        "concatenate" if b.int_attr(op, "dimension") == Some(0) => {
            operands.iter().flat_map(|&operand| elements(b, operand)).collect()
        }
        "slice" if ty.rank() == 1 => {
            let [start, step] = ["start_indices", "strides"].map(|name| b.array_attr(op, name)[0] as usize);
            elements(b, operands[0]).into_iter().skip(start).step_by(step).take(count).collect()
        }
        _ => return Ok(None),
    };
    Ok(Some(tensor::from_elements(b, &scalars, ty)))
}

/// The integers in a tensor of static shape, as sizes.
pub(super) fn sizes_in(b: &mut Builder, source: Value) -> Vec<Size> {
    elements(b, source).into_iter().map(|element| size_of(b, element)).collect()
}

/// An integer as a size. Its sums and products are taken not to overflow, as no real size does.
pub(super) fn size_of(b: &mut Builder, integer: Value) -> Size {
    let index = as_index(b, integer, &mut HashMap::default(), DEEPEST_SIZE);
    Shapes::default().size(b, index)
}

fn as_index(b: &mut Builder, integer: Value, known: &mut HashMap<Value, Value>, depth: usize) -> Value {
    if let Some(&index) = known.get(&integer) {
        return index;
    }
    let holds_sizes = |ty: &Type| ty.bits() >= Some(32) && !scalar::is_unsigned(ty);
    let is_exact = |op: &Op| {
        let types = b.operands(*op).iter().chain([&integer]).map(|&value| b.ty(value));
        let is_known = matches!(
            b.name(*op),
            "arith.addi" | "arith.subi" | "arith.muli" | "arith.extsi" | "arith.trunci" | "arith.index_cast"
        );
        is_known && depth > 0 && !b.ty(integer).is_index() && types.into_iter().all(holds_sizes)
    };
    let index = match b.producer(integer).filter(is_exact) {
        Some(op) => {
            let (def, operands) = (b.def(op), b.operands(op).to_vec());
            let operands: Vec<Value> = operands.into_iter().map(|value| as_index(b, value, known, depth - 1)).collect();
            if operands.len() == 1 { operands[0] } else { b.apply(def, &operands) }
        }
        None => scalar::to_index(b, integer),
    };
    known.insert(integer, index);
    index
}

/// The size, or 0 if it is negative.
pub(super) fn at_least_zero(b: &mut Builder, size: Size) -> Size {
    if size.terms().iter().all(|(_, factor)| *factor > 0) && size.symbols().all(|symbol| is_natural(b, symbol)) {
        return size;
    }
    let (value, zero) = (size.materialize(b), b.index(0));
    let value = b.binary(&arith::MAXSI, value, zero);
    Shapes::default().size(b, value)
}

fn is_natural(ir: &Ir, symbol: Symbol) -> bool {
    let Symbol::Value(value) = symbol else { return true };
    ir.produced_by(value, &arith::MAXSI).is_some_and(|op| ir.constant_int(ir.operand(op, 1)) == Some(0))
}

/// Rounds down.
pub(super) fn divide(b: &mut Builder, size: &Size, divisor: &Size) -> Size {
    let (size, divisor) = (size.materialize(b), divisor.materialize(b));
    let quotient = b.binary(&arith::FLOORDIVSI, size, divisor);
    Shapes::default().size(b, quotient)
}
