//! Lowers StableHLO to linalg. It runs while integers still have their signs, which choose the scalar ops.

mod gather;
mod products;
mod scalar;

use super::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{cf, func, stablehlo, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, Error, HashMap, HashSet, Op, Type, Value};
use tilery_passes::Pass;

/// `Err` says what cannot be compiled, without naming the op.
type Lowered<T = Value> = Result<T, String>;

pub static COMPOSITES_TO_CALLS: Pass =
    Pass::new("stablehlo-legalize-composite-to-call", "Calls the decomposition of each composite", |ir, root, _| {
        for op in ir.find_all(root, &stablehlo::COMPOSITE) {
            let callee = ir.attr(op, "decomposition").cloned().expect("a composite has a decomposition");
            let (args, types) = (ir.operands(op).to_vec(), ir.types(ir.results(op)));
            let call =
                Builder::before(ir, op).op(&func::CALL).attr("callee", callee).operands(&args).results(types).build();
            let results = ir.results(call).to_vec();
            ir.replace_op(op, &results);
        }
        Ok(())
    });

pub static LEGALIZE_TO_LINALG: Pass =
    Pass::new("stablehlo-legalize-to-linalg", "Turns StableHLO into linalg and tensor ops", |ir, root, _| {
        let (mut seen, mut errors) = (HashSet::default(), Vec::new());
        for op in ir.descendants(root) {
            let in_a_body = || ir.ancestors(op).any(|outer| ir.is(outer, &stablehlo::REDUCE));
            if !ir.is_live(op) || ir.def(op).dialect() != "stablehlo" || !ir.def(op).registered || in_a_body() {
                continue;
            }
            if let Err(why) = lower(&mut Builder::before(ir, op), op) {
                let message = format!("'{}' cannot be compiled: {why}", ir.name(op));
                errors.extend(seen.insert(message.clone()).then(|| ir.error(op, message)));
            }
        }
        Error::all(errors)
    });

fn lower(b: &mut Builder, op: Op) -> Lowered<()> {
    let types = b.operands(op).iter().chain(b.results(op)).map(|&value| b.ty(value).element());
    if let Some(element) = types.into_iter().find(|element| !element.is_scalar() || element.bits() > Some(64)) {
        return Err(format!("its elements are {element}"));
    }
    let lowered = match &b.name(op)["stablehlo.".len()..] {
        "constant" => {
            let value = b.attr(op, "value").cloned().expect("a constant has a value");
            b.constant(value)
        }
        "iota" => iota(b, op)?,
        "broadcast_in_dim" => broadcast(b, op),
        "transpose" => transpose(b, op),
        "reshape" => {
            let (source, sizes) = (b.operand(op, 0), symbolic::dims(b, b.result(op)));
            checked::reshape(b, source, &sizes)
        }
        "get_dimension_size" => {
            let axis = b.int_attr(op, "dimension").unwrap_or(0) as usize;
            let size = symbolic::dims(b, b.operand(op, 0))[axis].materialize(b);
            let size = b.cast(&arith::INDEX_CAST, size, &Type::I32);
            tensor::from_elements(b, &[size], Type::tensor([], Type::I32))
        }
        "dot_general" => products::dot(b, op)?,
        "convolution" => products::convolution(b, op)?,
        "gather" => gather::gather(b, op)?,
        "reduce" => return reduce(b, op),
        "custom_call" => return custom_call(b, op),
        _ => elementwise(b, op)?,
    };
    checked::replace(b, op, lowered);
    Ok(())
}

/// As [`linalg::elementwise`], for a body that may be refused.
fn try_elementwise(
    b: &mut Builder,
    inputs: &[(Value, AffineMap)],
    sizes: &[Size],
    element: Type,
    body: impl FnOnce(&mut Builder, &[Value]) -> Lowered,
) -> Lowered {
    let output = tensor::empty(b, sizes, element);
    let generic = Generic::with_loops(sizes.len(), 0).output(output, AffineMap::identity(sizes.len()));
    let generic = inputs.iter().fold(generic, |generic, (value, map)| generic.input(*value, map.clone()));
    Ok(try_build(b, &generic, |b, args| Ok(vec![body(b, &args[..inputs.len()])?]))?[0])
}

fn try_build(
    b: &mut Builder,
    generic: &Generic,
    body: impl FnOnce(&mut Builder, &[Value]) -> Lowered<Vec<Value>>,
) -> Lowered<Vec<Value>> {
    let mut refusal = None;
    let op = generic.build(b, |b, args| body(b, args).map_err(|why| refusal = Some(why)).unwrap_or_default());
    refusal.map_or_else(|| Ok(b.results(op).to_vec()), Err)
}

/// The sizes of tensors that have one shape, each static if any of them knows it.
fn common_sizes(b: &Builder, tensors: &[Value]) -> Vec<Size> {
    let rank = tensors.iter().map(|&tensor| b.ty(tensor).rank()).max().unwrap_or(0);
    let all: Vec<Vec<Size>> = tensors.iter().map(|&tensor| symbolic::dims(b, tensor)).collect();
    let best =
        |axis| all.iter().filter_map(|sizes| sizes.get(axis)).min_by_key(|size: &&Size| size.as_constant().is_none());
    (0..rank).filter_map(best).cloned().collect()
}

fn elementwise(b: &mut Builder, op: Op) -> Lowered {
    let (operands, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
    // Arithmetic on sizes stays on the host.
    let is_on_host = |&value: &Value| {
        let known = b.produced_by(value, &tensor::FROM_ELEMENTS).is_some() || b.constant_of(value).is_some();
        known && b.ty(value).element().is_int()
    };
    if ty.rank() == 0 && operands.iter().all(is_on_host) {
        let scalars: Vec<Value> = operands.iter().map(|&operand| tensor::extract(b, operand, &[])).collect();
        let value = scalar::compute(b, op, &scalars)?;
        return Ok(tensor::from_elements(b, &[value], ty));
    }
    let input = |&value: &Value| (value, AffineMap::projection(ty.rank(), 0..b.ty(value).rank()));
    let (inputs, sizes) = (operands.iter().map(input).collect::<Vec<_>>(), common_sizes(b, &operands));
    try_elementwise(b, &inputs, &sizes, ty.element().clone(), |b, args| scalar::compute(b, op, args))
}

fn iota(b: &mut Builder, op: Op) -> Lowered {
    let (sizes, element) = (symbolic::dims(b, b.result(op)), b.ty(b.result(op)).element().clone());
    let axis = b.int_attr(op, "iota_dimension").unwrap_or(0) as usize;
    try_elementwise(b, &[], &sizes, element.clone(), |b, _| {
        let position = linalg::index(b, axis);
        let position = b.cast(&arith::INDEX_CAST, position, &Type::I64);
        Ok(scalar::convert(b, position, &element))
    })
}

fn view(b: &mut Builder, source: Value, map: AffineMap, sizes: &[Size]) -> Value {
    let element = b.ty(source).element().clone();
    linalg::elementwise(b, &[(source, map)], sizes, element, |_, args| args[0])
}

fn broadcast(b: &mut Builder, op: Op) -> Value {
    let (source, sizes) = (b.operand(op, 0), symbolic::dims(b, b.result(op)));
    let read = |(&size, &axis): (&i64, &i64)| match size == 1 && !sizes[axis as usize].is(1) {
        true => AffineExpr::constant(0),
        false => AffineExpr::dim(axis as usize),
    };
    let axes = b.ty(source).shape().iter().zip(b.array_attr(op, "broadcast_dimensions"));
    let map = AffineMap::new(sizes.len(), axes.map(read));
    view(b, source, map, &sizes)
}

fn transpose(b: &mut Builder, op: Op) -> Value {
    let source = b.operand(op, 0);
    let (order, old) = (b.array_attr(op, "permutation").iter().map(|&axis| axis as usize), symbolic::dims(b, source));
    let sizes: Vec<Size> = order.clone().map(|axis| old[axis].clone()).collect();
    let map = AffineMap::projection(sizes.len(), order).inverse().expect("the order is a permutation");
    view(b, source, map, &sizes)
}

fn reduce(b: &mut Builder, op: Op) -> Lowered<()> {
    let (operands, count) = (b.operands(op).to_vec(), b.results(op).len());
    let sizes = common_sizes(b, &operands[..count]);
    let (reduced, kept) = stablehlo::axes(b.array_attr(op, "dimensions"), sizes.len())?;
    let kept_sizes: Vec<Size> = kept.iter().map(|&axis| sizes[axis].clone()).collect();
    let mut generic = Generic::with_loops(sizes.len(), 0);
    reduced.iter().for_each(|&axis| generic.iterators[axis] = IteratorKind::Reduction);
    for (&input, &start) in operands.iter().zip(&operands[count..]) {
        let start = tensor::extract(b, start, &[]);
        let output = linalg::filled(b, start, &kept_sizes);
        generic = generic.input(input, AffineMap::identity(sizes.len()));
        generic = generic.output(output, AffineMap::projection(sizes.len(), kept.iter().copied()));
    }
    let results = try_build(b, &generic, |b, args| scalar_body(b, op, &[&args[count..], &args[..count]].concat()))?;
    checked::replace_all(b, op, &results);
    Ok(())
}

/// Computes on scalars what the body of `op` computes on tensors of no axes.
fn scalar_body(b: &mut Builder, op: Op, args: &[Value]) -> Lowered<Vec<Value>> {
    let body = b.body(op);
    let mut scalars: HashMap<Value, Value> = b.args(body).iter().copied().zip(args.iter().copied()).collect();
    for inner in b.ops(body) {
        let values = [b.operands(inner), b.results(inner)].concat();
        let is_known = b.is(inner, &stablehlo::CONSTANT) || stablehlo::elementwise_arity(b.def(inner)).is_some();
        let is_scalar = |&value: &Value| b.ty(value).rank() == 0 && b.ty(value).element().is_scalar();
        if !(is_known || b.is(inner, &stablehlo::RETURN)) || !values.iter().all(is_scalar) {
            return Err(format!("its body has a '{}' that is not arithmetic on single numbers", b.name(inner)));
        }
        let operands = b.operands(inner).to_vec().into_iter();
        let operands: Vec<Value> = operands
            .map(|value| scalars.get(&value).copied().unwrap_or_else(|| tensor::extract(b, value, &[])))
            .collect();
        let value = match b.attr(inner, "value").and_then(|value| value.as_dense()).map(|dense| dense.element(0)) {
            _ if !is_known => return Ok(operands),
            Some(number) if operands.is_empty() => b.constant(number),
            _ => scalar::compute(b, inner, &operands)?,
        };
        scalars.insert(b.result(inner), value);
    }
    unreachable!("the body ends in a return")
}

fn custom_call(b: &mut Builder, op: Op) -> Lowered<()> {
    let target = b.str_attr(op, "call_target_name").unwrap_or_default();
    let condition = b.operands(op).first().copied().filter(|&first| *b.ty(first) == Type::tensor([], Type::I1));
    let Some(condition) = condition.filter(|_| target == "shape_assertion" && b.results(op).is_empty()) else {
        return Err(format!("@{target} is code outside the program"));
    };
    // An assertion's message is fixed, so it cannot show the values.
    let template = b.str_attr(op, "error_message").unwrap_or("the shapes do not fit").to_string();
    let message = (0..b.operands(op).len()).fold(template, |message, at| message.replace(&format!("{{{at}}}"), "?"));
    let holds = tensor::extract(b, condition, &[]);
    cf::assert(b, holds, message);
    b.erase(op);
    Ok(())
}
