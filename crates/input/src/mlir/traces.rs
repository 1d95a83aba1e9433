//! Traces that the source asks for. They are settled first, while ops have their attributes and tensors their types.

use super::assertions::is_in_kernel;
use super::unfoldable::without_sign;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow;
use tilery_dialects::symbolic::{self, Shapes};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Signedness, Traits, Type, Value};
use tilery_passes::Pass;

const MARK: &str = "iree.tensor.trace";

pub static INJECT_TENSOR_TRACING: Pass = Pass::new(
    "iree-flow-inject-tensor-tracing",
    "Traces the tensors that each op with the attribute iree.tensor.trace takes and gives",
    |ir, root, _| {
        let mut shapes = Shapes::default();
        for op in ir.descendants(root) {
            let Some(mark) = ir.remove_attr(op, MARK) else { continue };
            if !runs_on_host(ir, op) {
                let error = ir.error(op, format!("{MARK} is on an op that does not run on the host"));
                return Err(error.help("move it to the op around this one, or to a call"));
            }
            let callee = ir.attr(op, "callee").and_then(Attr::as_symbol);
            let key = mark.as_str().or(callee).unwrap_or(ir.name(op)).to_string();
            trace_around(ir, &mut shapes, &key, op);
        }
        Ok(())
    },
);

pub static KEEP_TRACED_TYPES: Pass = Pass::new(
    "tilery-keep-traced-types",
    "Widens the narrow values of each trace, and records its signs and complex types",
    |ir, root, _| {
        for op in ir.find_all(root, &flow::TENSOR_TRACE) {
            let is_kernel = |outer: Op| [&flow::DISPATCH_WORKGROUPS, &flow::EXECUTABLE].contains(&ir.def(outer));
            if is_in_kernel(ir, op) || ir.ancestors(op).any(is_kernel) {
                let error = ir.error(op, "a kernel cannot trace: flow.tensor.trace runs only on the host");
                return Err(error.help("trace the operands or results of the dispatch or op around it"));
            }
            if ir.attr(op, flow::SHOWN_AS_ATTR).is_none() {
                let (mut b, mut types) = (Builder::before(ir, op), Vec::new());
                for (position, tensor) in b.port(op, "values").to_vec().into_iter().enumerate() {
                    let (held, shown) = showable(&mut b, tensor);
                    b.set_operand(op, position, held);
                    types.push(shown);
                }
                ir.set_attr(op, flow::SHOWN_AS_ATTR, Attr::array(types));
            }
        }
        Ok(())
    },
);

/// Traces the ranked tensors among `values`, if there are any.
fn trace(b: &mut Builder, shapes: &mut Shapes, key: &str, values: &[Value]) {
    let tensors: Vec<Value> = values.iter().copied().filter(|&value| b.ty(value).is_tensor()).collect();
    let mut dims = Vec::new();
    for &tensor in &tensors {
        let (ty, sizes) = (b.ty(tensor).clone(), shapes.dims(b, tensor));
        dims.extend(symbolic::dynamic_dims(b, &ty, &sizes));
    }
    if !tensors.is_empty() {
        b.op(&flow::TENSOR_TRACE).attr("key", key).operands(&tensors).operands(&dims).build();
    }
}

/// Traces the tensors that `op` takes and those that it gives.
fn trace_around(ir: &mut Ir, shapes: &mut Shapes, key: &str, op: Op) {
    let (inputs, results) = ([ir.operands(op), &ir.captures(op)].concat(), ir.results(op).to_vec());
    trace(&mut Builder::before(ir, op), shapes, &format!("{key} inputs"), &inputs);
    if let Some(next) = ir.next(op) {
        let location = ir.location(op).clone();
        let mut after = Builder::new(ir, InsertPoint::Before(next), location);
        trace(&mut after, shapes, &format!("{key} outputs"), &results);
    }
}

fn runs_on_host(ir: &Ir, op: Op) -> bool {
    let is_control = |&outer: &Op| {
        ["scf", "affine"].contains(&ir.def(outer).dialect())
            || ["stablehlo.while", "stablehlo.if", "stablehlo.case", "tosa.cond_if", "tosa.while_loop"]
                .contains(&ir.name(outer))
    };
    ir.ancestors(op).find(|outer| !is_control(outer)).is_some_and(|outer| ir.has(outer, Traits::FUNCTION))
        && !ir.ancestors(op).any(|outer| ir.is(outer, &flow::EXECUTABLE))
}

/// The same numbers in a tensor that later passes leave as it is, and the element type to show it as.
fn showable(b: &mut Builder, tensor: Value) -> (Value, Type) {
    let element = b.ty(tensor).element().clone();
    let is_whole = element.bits().is_some_and(|bits| [1, 8, 16, 32, 64].contains(&bits));
    let (def, wide) = match element {
        Type::Complex(_) => return (super::complex::interleave(b, tensor), element),
        Type::Int(_, Signedness::Unsigned) if !is_whole => (&arith::EXTUI, Type::I64),
        Type::Int(..) if !is_whole => (&arith::EXTSI, Type::I64),
        _ if element.is_float() && (!is_whole || element.bits() == Some(8)) => (&arith::EXTF, Type::F32),
        _ => return (without_sign(b, tensor), element),
    };
    let signless = without_sign(b, tensor);
    (b.cast(def, signless, &wide), wide)
}
