//! The custom calls that JAX writes for what StableHLO cannot say. Nothing has verified their types.

use super::body::Body;
use super::host::{size_of, sizes_in};
use super::movement::Padding;
use super::windows::{self, Window};
use super::{Lowered, converted, scalar};
use crate::mlir::assertions::Assertions;
use crate::mlir::checked;
use tilery_dialects::arith::{self, IntPredicate};
use tilery_dialects::stablehlo::movement::holds_integers;
use tilery_dialects::symbolic::{self, Size, Symbol};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{cf, flow, linalg_ext};
use tilery_ir::{Attr, Builder, HashSet, Ir, Op, Traits, Type, Value, ensure};

type Lowering = fn(&mut Builder, Op) -> Lowered<Vec<Value>>;

const TARGETS: &[(&str, Lowering)] = &[
    ("ApproxTopK", approximate_top_k),
    ("LayoutConstraint", annotation),
    ("Sharding", annotation),
    ("annotate_device_placement", annotation),
    ("shape_assertion", shape_assertion),
    ("stablehlo.dynamic_approx_top_k", approximate_top_k),
    ("stablehlo.dynamic_reduce_window", reduce_window),
    ("stablehlo.dynamic_top_k", top_k),
    ("xla.sdy.FuncResultSharding", annotation),
];

const OTHER_TYPES: &str = "its types are not those that JAX gives it";

pub(super) fn lower(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let target = b.str_attr(op, "call_target_name").unwrap_or_default();
    let Some((_, lowering)) = TARGETS.iter().find(|(name, _)| *name == target) else {
        let advice = if target.ends_with("callback") { "; remove jax.debug.print and other callbacks" } else { "" };
        return Err(format!("@{target} is code outside the program{advice}"));
    };
    ensure!(b.operands(op).iter().chain(b.results(op)).all(|&value| b.ty(value).is_tensor()), "{OTHER_TYPES}");
    let results = lowering(b, op)?;
    let kinds =
        |values: &[Value]| values.iter().map(|&value| (b.ty(value).rank(), b.ty(value).element())).collect::<Vec<_>>();
    ensure!(kinds(&results) == kinds(b.results(op)), "{OTHER_TYPES}");
    Ok(results)
}

/// The function that a custom call takes as its body.
pub(super) fn called_function(ir: &Ir, op: Op) -> Option<Op> {
    let name = ir.attr(op, "called_computations")?.as_array()?.first()?.as_symbol()?;
    ir.find_symbol(ir.enclosing_symbol_table(op)?, name).filter(|&function| ir.has(function, Traits::FUNCTION))
}

fn called_body(b: &mut Builder, op: Op) -> Lowered<Body> {
    let function = called_function(b, op).ok_or("it names no function in 'called_computations'")?;
    Body::of(b, function, 0)
}

/// The first operands, one for each result and all of one shape, and the others.
fn inputs(b: &Builder, op: Op) -> Lowered<(Vec<Value>, Vec<Value>)> {
    let (inputs, others) = b.operands(op).split_at_checked(b.results(op).len()).ok_or(OTHER_TYPES)?;
    let shape = b.ty(*inputs.first().ok_or(OTHER_TYPES)?).shape();
    ensure!(inputs.iter().all(|&input| b.ty(input).shape() == shape), "{OTHER_TYPES}");
    Ok((inputs.to_vec(), others.to_vec()))
}

fn elements(b: &Builder, tensors: &[Value]) -> Vec<Type> {
    tensors.iter().map(|&tensor| b.ty(tensor).element().clone()).collect()
}

fn integers(b: &mut Builder, list: Value, shape: &[i64]) -> Lowered<Vec<Size>> {
    holds_integers(b.ty(list), shape).map(|()| sizes_in(b, list))
}

fn annotation(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    ensure!(b.types(b.operands(op)) == b.types(b.results(op)), "{OTHER_TYPES}");
    Ok(b.operands(op).to_vec())
}

fn shape_assertion(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let &condition = b.operands(op).first().filter(|&&first| *b.ty(first).element() == Type::I1).ok_or(OTHER_TYPES)?;
    // Only a single condition can be about shapes.
    if b.ty(condition).rank() == 0 {
        // An assertion's message is fixed, so it cannot show the values.
        let template = b.str_attr(op, "error_message").unwrap_or("the shapes do not fit").to_string();
        let message =
            (0..b.operands(op).len()).fold(template, |message, at| message.replace(&format!("{{{at}}}"), "?"));
        let holds = tensor::extract(b, condition, &[]);
        cf::assert(b, holds, message);
        learn_equality(b, op, holds);
    }
    Ok(Vec::new())
}

/// After an assertion that an argument's size equals another size, the argument has that other size.
fn learn_equality(b: &mut Builder, assertion: Op, holds: Value) -> Option<()> {
    let compare = b.produced_by(holds, &arith::CMPI).filter(|&op| IntPredicate::of(b, op) == IntPredicate::Eq)?;
    let sides = [0, 1].map(|side| b.operand(compare, side));
    let [size, other] = sides.map(|side| size_of(b, side));
    let Symbol::Dim(mut tensor, axis) = size.as_symbol().filter(|_| size != other)? else { return None };
    // The program compared narrower integers, which may have wrapped around.
    Assertions::default().equal(b, &size, &other, "a size is too large");
    let later: HashSet<Op> = std::iter::successors(Some(assertion), |&op| b.next(op)).collect();
    let block = b.block_of(assertion)?;
    let is_earlier_tie =
        |b: &Builder, op| b.is(op, &flow::TENSOR_TIE_SHAPE) && b.block_of(op) == Some(block) && !later.contains(&op);
    while let Some(tie) = b.users(tensor).into_iter().find(|&user| is_earlier_tie(b, user)) {
        tensor = b.result(tie);
    }
    let mut sizes = symbolic::dims(b, tensor);
    sizes[axis] = other;
    let tied = flow::tie_shape(b, tensor, &sizes);
    b.replace_uses_if(tensor, tied, |ir, used| {
        ir.ancestor_in(used.op, block).is_some_and(|user| later.contains(&user))
    });
    Some(())
}

fn reduce_window(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let ((inputs, others), body) = (inputs(b, op)?, called_body(b, op)?);
    let [ref starts @ .., sizes, strides, steps, dilations, padding] = others[..] else {
        return Err(OTHER_TYPES.into());
    };
    let (elements, rank) = (elements(b, &inputs), b.ty(inputs[0]).rank() as i64);
    let singles: Vec<Type> = elements.iter().map(|element| Type::tensor([], element.clone())).collect();
    let fits =
        b.types(starts) == singles && body.args == [&elements[..], &elements].concat() && body.results == elements;
    ensure!(fits, "{OTHER_TYPES}");
    let [strides, dilations] = [strides, dilations].map(|list| {
        let positive = |step: &Size| step.as_constant().filter(|step| (1..1 << 32).contains(step));
        let known = integers(b, list, &[rank])?.iter().map(positive).collect::<Option<Vec<i64>>>();
        known.ok_or_else(|| "its window's strides and dilations must be positive constants".to_string())
    });
    let (sizes, steps) = (integers(b, sizes, &[rank])?, integers(b, steps, &[rank])?);
    let padding = Padding::of_pairs(&integers(b, padding, &[rank, 2])?, steps);
    let window = Window { sizes: checked::sizes(b, &sizes), strides: strides?, dilations: dilations?, padding };
    Ok(windows::reduce_window(b, op, &window, &body))
}

/// The tensor's sizes with `k` along the axis, which must be as long.
fn first_sizes(b: &mut Builder, tensor: Value, axis: usize, k: Size) -> Lowered<Vec<Size>> {
    let mut sizes = symbolic::dims(b, tensor);
    let spare = sizes.get(axis).ok_or(OTHER_TYPES)? - &k;
    ensure!([&k, &spare].iter().all(|size| size.as_constant().is_none_or(|size| size >= 0)), "its k is out of range");
    [&k, &spare].iter().for_each(|size| Assertions::default().not_negative(b, size, "k is out of range"));
    sizes[axis] = k;
    Ok(sizes)
}

fn top_k(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let &[values, k] = b.operands(op) else { return Err(OTHER_TYPES.into()) };
    let (axis, k) = (b.ty(values).rank().saturating_sub(1), integers(b, k, &[])?.remove(0));
    let sizes = first_sizes(b, values, axis, k)?;
    let [values, positions] =
        linalg_ext::top_k(b, values, axis, &sizes[axis], |b, lhs, rhs| scalar::compare(b, "GT", true, lhs, rhs));
    Ok(vec![values, converted(b, positions, &Type::I32)])
}

/// The exact answer is the best approximation.
fn approximate_top_k(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let ((inputs, others), body) = (inputs(b, op)?, called_body(b, op)?);
    let pairs: Vec<Type> = elements(b, &inputs).into_iter().flat_map(|ty| [ty.clone(), ty]).collect();
    ensure!(body.args == pairs && body.results == [Type::I1], "{OTHER_TYPES}");
    let config =
        ["mhlo.backend_config", "backend_config"].iter().find_map(|name| b.attr(op, name).and_then(Attr::as_dict));
    let config = config.cloned().unwrap_or_default();
    let axis = config.int("reduction_dim").ok_or("it has no 'reduction_dim'")? as usize;
    // Unless it is told to aggregate, it gives more than k.
    let stated = b.ty(b.result(op)).shape().get(axis).copied().filter(|&size| size >= 0);
    let k = match stated.or(config.int("top_k")) {
        Some(k) => k.into(),
        None => integers(b, *others.get(inputs.len()).ok_or(OTHER_TYPES)?, &[])?.remove(0),
    };
    let first = Slice::whole(&first_sizes(b, inputs[0], axis, k)?);
    let sorted = linalg_ext::sort(b, &inputs, axis, |b, lhs, rhs| body.compare(b, lhs, rhs));
    Ok(sorted.into_iter().map(|sorted| tensor::extract_slice(b, sorted, &first)).collect())
}
