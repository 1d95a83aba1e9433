//! Lowers StableHLO to linalg. It runs while integers still have their signs, which choose the scalar ops.

mod body;
mod control;
mod convolution;
mod custom_calls;
mod gather;
mod host;
mod movement;
mod normalization;
mod precision;
mod products;
mod ranks;
pub(super) mod scalar;
mod tuples;
mod windows;

pub use ranks::EXPAND_MANUAL_SHARDING;
pub use tuples::FLATTEN_TUPLES;

use super::checked;
use body::Body;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::Bequest;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{func, linalg_ext, sdy, stablehlo, tensor, util};
use tilery_ir::{AffineMap, Builder, Error, HashSet, Ir, Op, Type, Value, ensure};
use tilery_passes::{Pass, SYMBOL_DCE};
use windows::Window;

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
        let bodies = called_bodies(ir, root);
        for op in ir.descendants(root) {
            // A body is lowered with its op; the regions of a loop or a branch have moved out by now.
            let in_a_body = || ir.ancestors(op).any(|outer| is_ours(ir, outer) || bodies.contains(&outer));
            if !ir.is_live(op) || !is_ours(ir, op) || in_a_body() {
                continue;
            }
            let bequest = Bequest::of(ir, op);
            let mut b = Builder::before(ir, op);
            match lower(&mut b, op) {
                Ok(results) => {
                    checked::replace_all(&mut b, op, &results);
                    errors.extend(Bequest::settle(bequest, ir).err());
                }
                Err(why) => {
                    let message = format!("'{}' cannot be compiled: {why}", ir.name(op));
                    errors.extend(seen.insert(message.clone()).then(|| ir.error(op, message)));
                }
            }
        }
        Error::all(errors)?;
        bodies.iter().for_each(|&function| ir.set_attr(function, "sym_visibility", "private"));
        if bodies.is_empty() { Ok(()) } else { SYMBOL_DCE.apply(ir, root) }
    });

/// The functions that custom calls take as their bodies.
pub(super) fn called_bodies(ir: &Ir, root: Op) -> Vec<Op> {
    let calls = ir.find_all(root, &stablehlo::CUSTOM_CALL);
    calls.into_iter().filter_map(|call| custom_calls::called_function(ir, call)).collect()
}

fn is_ours(ir: &Ir, op: Op) -> bool {
    matches!(ir.def(op).dialect(), "stablehlo" | "sdy") && ir.def(op).registered
}

/// Whether JAX exported the program with symbolic sizes. No broadcast stretches those, and no loop changes them.
fn has_symbolic_sizes(ir: &Ir, op: Op) -> bool {
    ir.ancestors(op).any(|outer| ir.int_attr(outer, "jax.uses_shape_polymorphism") == Some(1))
}

/// The tensors that replace the op's results.
fn lower(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let types = b.operands(op).iter().chain(b.results(op)).map(|&value| b.ty(value));
    for ty in types {
        let element = ty.element();
        ensure!(element.is_scalar() && element.bits() <= Some(64), "its elements are {element}");
        ensure!(ty.is_tensor(), "{ty} is not a ranked tensor");
    }
    let operands = b.operands(op).to_vec();
    if [&sdy::MESH, &sdy::RESHARD, &sdy::SHARDING_CONSTRAINT].contains(&b.def(op)) {
        return Ok(operands);
    }
    Ok(match &b.name(op)["stablehlo.".len()..] {
        "all_gather"
        | "all_reduce"
        | "all_to_all"
        | "collective_broadcast"
        | "collective_permute"
        | "reduce_scatter" => ranks::lower(b, op)?,
        "batch_norm_grad" | "batch_norm_inference" | "batch_norm_training" => normalization::batch_norm(b, op),
        "case" | "if" => control::branches(b, op),
        "custom_call" => custom_calls::lower(b, op)?,
        "optimization_barrier" => {
            let types = b.types(&operands);
            let barrier = b.op(&util::OPTIMIZATION_BARRIER).operands(&operands).results(types).build();
            b.results(barrier).to_vec()
        }
        "reduce" => windows::reduce(b, op)?,
        "reduce_window" => {
            let (window, body) = (Window::of(b, op)?, Body::of(b, op, 0)?);
            windows::reduce_window(b, op, &window, &body)
        }
        "return" => return Err("it is not in the body of a StableHLO op".into()),
        "scatter" => gather::scatter(b, op)?,
        "sort" => {
            let (axis, body) = (stablehlo::bodies::sort_axis(b, op)?, Body::of(b, op, 0)?);
            linalg_ext::sort(b, &operands, axis, |b, lhs, rhs| body.compare(b, lhs, rhs))
        }
        "while" => control::while_loop(b, op),
        name => vec![lower_to_one(b, op, name)?],
    })
}

fn lower_to_one(b: &mut Builder, op: Op, name: &str) -> Lowered {
    if let Some(computed) = host::compute(b, op)? {
        return Ok(computed);
    }
    Ok(match name {
        "bitcast_convert" if b.ty(b.operand(op, 0)).rank() != b.ty(b.result(op)).rank() => {
            movement::regroup_bits(b, op)
        }
        "broadcast" => movement::broadcast(b, op),
        "broadcast_in_dim" | "dynamic_broadcast_in_dim" => movement::broadcast_in_dim(b, op),
        "concatenate" => movement::concatenate(b, op),
        "constant" => {
            let value = b.attr(op, "value").cloned().expect("a constant has a value");
            b.constant(value)
        }
        "convolution" | "dynamic_conv" => convolution::convolution(b, op)?,
        "dot" | "dot_general" => products::dot(b, op)?,
        "dynamic_slice" => movement::dynamic_slice(b, op),
        "dynamic_update_slice" => movement::dynamic_update_slice(b, op),
        "gather" | "dynamic_gather" => gather::gather(b, op)?,
        "get_dimension_size" => {
            let axis = b.int_attr(op, "dimension").unwrap_or(0) as usize;
            let size = symbolic::dims(b, b.operand(op, 0))[axis].materialize(b);
            let size = b.cast(&arith::INDEX_CAST, size, &Type::I32);
            tensor::from_elements(b, &[size], Type::tensor([], Type::I32))
        }
        "iota" | "dynamic_iota" => movement::iota(b, op),
        "map" => {
            let body = Body::of(b, op, 0)?;
            each_element(b, op, |b, args| Ok(body.apply(b, args)[0]))?
        }
        "pad" | "dynamic_pad" => movement::pad(b, op),
        "partition_id" | "replica_id" => ranks::device_id(b, op)?,
        "reshape" | "dynamic_reshape" => {
            let (source, sizes) = (b.operand(op, 0), movement::result_sizes(b, op));
            checked::reshape(b, source, &sizes)
        }
        "reverse" => movement::reverse(b, op)?,
        "select_and_scatter" => windows::select_and_scatter(b, op)?,
        "slice" | "real_dynamic_slice" => movement::slice(b, op),
        "torch_index_select" => gather::index_select(b, op)?,
        "transpose" => movement::transpose(b, op),
        _ if stablehlo::elementwise_arity(b.def(op)).is_some() => {
            each_element(b, op, |b, args| scalar::compute(b, op, args))?
        }
        _ => return Err("it is left over from an earlier pass".into()),
    })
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

fn each_element(b: &mut Builder, op: Op, body: impl FnOnce(&mut Builder, &[Value]) -> Lowered) -> Lowered {
    let (operands, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
    let input = |&value: &Value| (value, AffineMap::projection(ty.rank(), 0..b.ty(value).rank()));
    let (inputs, sizes) = (operands.iter().map(input).collect::<Vec<_>>(), common_sizes(b, &operands));
    try_elementwise(b, &inputs, &sizes, ty.element().clone(), body)
}

fn view(b: &mut Builder, source: Value, map: AffineMap, sizes: &[Size]) -> Value {
    let element = b.ty(source).element().clone();
    linalg::elementwise(b, &[(source, map)], sizes, element, |_, args| args[0])
}

fn converted(b: &mut Builder, source: Value, element: &Type) -> Value {
    if b.ty(source).element() == element {
        return source;
    }
    let sizes = symbolic::dims(b, source);
    let inputs = [(source, AffineMap::identity(sizes.len()))];
    linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, args| scalar::convert(b, args[0], element))
}
