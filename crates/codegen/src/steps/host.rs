//! Runs the steps that tiling has left in a function on plain tensors.

use super::{SHARED, is_step};
use tilery_dialects::iree_codegen::{self, UKERNEL_ATTR, UkernelLevel};
use tilery_dialects::{bufferization, flow, func, function, linalg, symbolic, tensor};
use tilery_ir::{Builder, InsertPoint, Ir, Mapping, Op, Result, SymbolTable, Traits, Value};
use tilery_passes::Pass;

pub static OUTLINE_HOST_STEPS: Pass = Pass::new(
    "tilery-outline-host-steps",
    "Makes each step of a function on plain tensors a microkernel on memrefs, which runs its loops as they are",
    |ir, root, _| {
        let is_on_host = |op: Op| !flow::is_in_kernel(ir, op) && is_in_function(ir, root, op);
        let steps: Vec<Op> = ir.descendants(root).into_iter().filter(|&op| is_step(ir, op) && is_on_host(op)).collect();
        steps.into_iter().try_for_each(|step| if ir.is_live(step) { outline(ir, root, step) } else { Ok(()) })
    },
);

fn is_in_function(ir: &Ir, module: Op, op: Op) -> bool {
    ir.ancestor_in(op, ir.body(module)).is_some_and(|outer| ir.has(outer, Traits::FUNCTION))
}

/// Leaves outside the step the sizes of its function's tensors, and takes back the fills that `cse` has shared.
fn part_with_tensors(ir: &mut Ir, step: Op) {
    for dim in ir.find_all(step, &tensor::DIM) {
        let source = ir.operand(dim, 0);
        if let Some(axis) = ir.constant_int(ir.operand(dim, 1)).filter(|_| !ir.is_defined_inside(source, step)) {
            let b = &mut Builder::before(ir, step);
            let size = symbolic::dims(b, source)[axis as usize].materialize(b);
            b.replace_op(dim, &[size]);
        }
    }
    let shared_fill = |ir: &Ir| {
        let mut producers = ir.captures(step).into_iter().filter_map(|value| ir.producer(value));
        producers.find(|&op| ir.is(op, &linalg::FILL) || ir.is(op, &tensor::EMPTY))
    };
    while let Some(fill) = shared_fill(ir) {
        let (start, b) = (InsertPoint::start(ir, ir.body(step)), &mut Builder::before(ir, step));
        let copy = b.at(start).clone_op(fill, &mut Mapping::default());
        let (old, new) = (b.result(fill), b.result(copy));
        b.replace_uses_if(old, new, |ir, used| ir.is_within(used.op, step));
    }
}

fn outline(ir: &mut Ir, module: Op, step: Op) -> Result<()> {
    part_with_tensors(ir, step);
    let (constants, passed): (Vec<Value>, Vec<Value>) =
        ir.captures(step).into_iter().partition(|&value| ir.constant_of(value).is_some());
    let (buffers, scalars): (Vec<Value>, Vec<Value>) = passed.into_iter().partition(|&value| ir.ty(value).is_memref());
    if !ir.results(step).is_empty() || scalars.iter().any(|&value| !ir.ty(value).is_scalar()) {
        let error = ir.error(step, "is a step, so it can exchange only buffers and scalars with its function");
        return Err(error.help("read tensors with iree_codegen.load_from_buffer, and write them with store_to_buffer"));
    }
    let (parameters, mut symbols) = ([&buffers[..], &scalars].concat(), SymbolTable::new(ir, module));
    let (types, b) = (ir.types(&parameters), &mut Builder::before(ir, step));
    let end = InsertPoint::End(b.body(module));
    let callee = function::build(&mut b.at(end), &func::FUNC, "step", &types, &[]);
    b.set_attr(callee, "sym_visibility", "private");
    let name = symbols.insert(b, callee, "step");

    let (body, mut copies) = (b.body(callee), Mapping::default());
    copies.insert_all(&parameters, b.args(body));
    let inside = &mut b.at(InsertPoint::End(body));
    for op in constants.into_iter().filter_map(|value| inside.producer(value)).collect::<Vec<_>>() {
        inside.clone_op(op, &mut copies);
    }
    let copy = inside.clone_op(step, &mut copies);
    // A microkernel is called once, by one workgroup.
    inside.remove_attr(copy, SHARED);
    inside.op(&func::RETURN).build();

    let tensors: Vec<Value> = buffers.iter().map(|&buffer| bufferization::to_tensor(b, buffer)).collect();
    let call = iree_codegen::ukernel_generic(b, &name, [&[], &tensors, &scalars], None);
    b.set_attr(call, UKERNEL_ATTR, iree_codegen::ukernel_descriptor(&name, UkernelLevel::Memref));
    for (result, buffer) in b.results(call).to_vec().into_iter().zip(buffers) {
        bufferization::materialize_in_buffer(b, result, buffer);
    }
    b.erase(step);
    Ok(())
}
