//! Lists, all at once, what later phases cannot take.

use tilery_dialects::hal::external::SOURCE;
use tilery_dialects::{flow, function, hal, imports, linalg_ext, util, vm};
use tilery_ir::{Error, HashSet, Ir, Op, Result, Signedness, SymbolTable, Traits, Type};
use tilery_passes::Pass;

pub static VERIFY_INPUT_LEGALITY: Pass =
    Pass::new("iree-verify-input-legality", "Reports every op and type that cannot be compiled", |ir, root, _| {
        verify(ir, root)
    });

const CORE_OPS: &[&str] = &[
    "linalg.fill",
    "linalg.generic",
    "linalg.index",
    "linalg.yield",
    "tensor.concat",
    "tensor.dim",
    "tensor.empty",
    "tensor.extract",
    "tensor.extract_slice",
    "tensor.from_elements",
    "tensor.insert_slice",
    "tensor.pad",
    "tensor.yield",
];

const COMPLEX_ADVICE: &str = "use parts that are floats, and run --iree-input-transformation-pipeline to split them";
const RUN_THE_PIPELINE: &str = "run --iree-input-transformation-pipeline, which converts it";

/// What is wrong, and how to mend it.
type Fault = (String, &'static str);

fn verify(ir: &Ir, root: Op) -> Result<()> {
    let symbols = SymbolTable::new(ir, root);
    let (mut seen, mut errors) = (HashSet::default(), Vec::new());
    for op in ir.descendants(root) {
        let args = ir.child_blocks(op).flat_map(|block| ir.args(block));
        let held = ir.is(op, &util::GLOBAL).then(|| util::global_type(ir, op));
        let types = ir.results(op).iter().chain(args).map(|&value| ir.ty(value)).chain(held);
        let faults: Vec<Fault> = types.filter_map(type_fault).collect();
        // An op that is left over because of its types needs no second report.
        let typed_well = faults.is_empty() && ir.operands(op).iter().all(|&value| type_fault(ir.ty(value)).is_none());
        for (what, advice) in faults.into_iter().chain(op_fault(ir, op, &symbols).filter(|_| typed_well)) {
            if seen.insert(what.clone()) {
                errors.push(ir.error(op, what).help(advice));
            }
        }
    }
    Error::all(errors)
}

fn type_fault(ty: &Type) -> Option<Fault> {
    let (shown, advice) = match (ty, ty.element()) {
        (Type::UnrankedTensor(_), _) => {
            (ty, "give the tensor a rank; its sizes may stay dynamic, as in tensor<?x?xf32>")
        }
        (Type::MemRef(_) | Type::Vector(_), _) => (ty, RUN_THE_PIPELINE),
        (Type::Tensor(shaped), _) if !shaped.extras.is_empty() => (ty, "remove the encoding; tensors are dense"),
        (Type::Tensor(_), _) if !has_addressable_size(ty) => (ty, "its elements would not fit in any memory"),
        (_, element @ Type::Complex(_)) => (element, COMPLEX_ADVICE),
        (_, element @ Type::Int(0 | 65.., _)) => (element, "use an integer of 1 to 64 bits"),
        (_, element @ Type::Int(_, Signedness::Signed | Signedness::Unsigned)) => (element, RUN_THE_PIPELINE),
        (Type::Dialect(_), _) => return None,
        (_, element) if element.is_scalar() => return None,
        _ => (ty, "use integers, floats and ranked tensors of them"),
    };
    Some((format!("the type {shown} cannot be compiled"), advice))
}

fn has_addressable_size(ty: &Type) -> bool {
    let width = ty.element().storage_bytes().unwrap_or(1) as i64;
    ty.shape().iter().filter(|&&size| size > 0).try_fold(width, |bytes, &size| bytes.checked_mul(size)).is_some()
}

fn op_fault(ir: &Ir, op: Op, symbols: &SymbolTable) -> Option<Fault> {
    let name = ir.name(op);
    let left_over = || Some((format!("'{name}' cannot be compiled as it is"), RUN_THE_PIPELINE));
    if ir.ancestors(op).any(|outer| ir.def(outer).dialect() == "linalg" || linalg_ext::is_structured(ir, outer))
        && !fits_in_a_kernel(ir, op)
    {
        let advice = "a body may use arith, math, scf.if, scf.for and scf.while on scalars, and tensor.extract";
        return Some((format!("'{name}' cannot be compiled inside a linalg op"), advice));
    }
    if let Some(fault) = placement_fault(ir, op) {
        return Some(fault);
    }
    let runs_at_start = || {
        ir.has(op, Traits::FUNCTION)
            && function::signature(ir, op).results.is_empty()
            && function::signature(ir, op).inputs.is_empty()
    };
    if symbols.get(vm::INIT_FUNCTION) == Some(op) && !runs_at_start() {
        return Some((format!("the name @{} is kept for starting the module", vm::INIT_FUNCTION), "rename it"));
    }
    if ir.has(op, Traits::CALL) {
        let callee = symbols.get(function::callee(ir, op))?;
        if ir.has(callee, Traits::FUNCTION) && !function::has_body(ir, callee) && !imports::is_import(ir, callee) {
            let what = format!("@{} is called, but has no body", function::callee(ir, op));
            return Some((what, "define it here, or name the module that it comes from, as in @module.function"));
        }
    }
    // Ignoring these would change the result.
    if let Some(attr) = ["roundingmode", "unsignedCmp"].into_iter().find(|attr| ir.attr(op, attr).is_some()) {
        return Some((format!("'{name}' cannot be compiled with '{attr}'"), "spell it out with other ops"));
    }
    match ir.def(op).dialect() {
        "arith" | "math" if ir.operands(op).first().is_some_and(|&first| ir.ty(first).is_tensor()) => left_over(),
        "tensor" if name == "tensor.parallel_insert_slice" && flow::is_in_kernel(ir, op) => None,
        "linalg" | "tensor" if !CORE_OPS.contains(&name) => left_over(),
        "util" if ir.is(op, &util::FUNC) || ir.is(op, &util::CALL) => left_over(),
        "arith" | "math" | "linalg" | "tensor" | "util" | "func" | "scf" | "cf" | "flow" => None,
        _ if linalg_ext::is_structured(ir, op) || ir.is(op, &linalg_ext::YIELD) => None,
        "iree_codegen" if name == "iree_codegen.fusion_barrier" && flow::is_in_kernel(ir, op) => None,
        _ if tilery_dialects::iree_tensor_ext::is_compute_barrier(ir, op) => None,
        "hal" if ir.operands(op).iter().any(|&operand| *ir.ty(operand) == hal::host::fence()) => {
            Some((format!("'{name}' cannot be compiled with a fence"), "leave fences out; calls are synchronous"))
        }
        "hal" if ir.is(op, &hal::BUFFER_VIEW_DIM) => None,
        "hal" if name.starts_with("hal.tensor.") => None,
        "hal" if ir.is(op, &SOURCE) || ir.ancestors(op).any(|outer| ir.is(outer, &SOURCE)) => None,
        "iree_codegen" if ["iree_codegen.ukernel.generic", "iree_codegen.null_pointer"].contains(&name) => None,
        "iree_tensor_ext" if name.starts_with("iree_tensor_ext.dispatch.") => None,
        "iree_codegen" if flow::is_in_kernel(ir, op) => None,
        "builtin" if ir.parent(op).is_some_and(|parent| ir.is(parent, &flow::EXECUTABLE)) => None,
        "builtin" if name == "builtin.module" => {
            Some(("a module inside a module cannot be compiled".into(), "move its functions to the outer module"))
        }
        _ => Some((
            format!("'{name}' cannot be compiled as input"),
            "lower it to func, arith, math, tensor, linalg, scf and cf first",
        )),
    }
}

/// Some ops run only on the host, and some only in a dispatch.
fn placement_fault(ir: &Ir, op: Op) -> Option<Fault> {
    let name = ir.name(op);
    let needs_host = [&flow::DISPATCH, &flow::DISPATCH_WORKGROUPS, &util::GLOBAL_LOAD, &util::GLOBAL_STORE];
    if (needs_host.contains(&ir.def(op)) || ir.has(op, Traits::CALL)) && flow::is_in_kernel(ir, op) {
        let advice = "do it before or after the dispatch, and pass the values as arguments and results";
        return Some((format!("'{name}' cannot be compiled inside a dispatch"), advice));
    }
    (name.starts_with("flow.dispatch.workgroup.") && !flow::is_in_kernel(ir, op)).then(|| {
        let advice = "use it in the body of a flow.dispatch.workgroups, or in a function of a flow.executable";
        (format!("'{name}' has no value outside a grid of workgroups"), advice)
    })
}

fn fits_in_a_kernel(ir: &Ir, op: Op) -> bool {
    match ir.name(op) {
        "arith.constant" | "tensor.extract" | "tensor.dim" | "linalg.index" | "linalg.yield" => true,
        "iree_linalg_ext.yield" => true,
        "scf.execute_region" => false,
        _ => {
            matches!(ir.def(op).dialect(), "arith" | "math" | "scf")
                && ir.results(op).iter().all(|&result| ir.ty(result).is_scalar())
        }
    }
}
