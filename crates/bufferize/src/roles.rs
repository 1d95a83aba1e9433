//! What each op does to the buffers of its tensors.

use crate::program::Program;
use tilery_dialects::linalg::{self, destination};
use tilery_dialects::memref::layout::Layout;
use tilery_dialects::{control, function, ml_program};
use tilery_ir::{DYNAMIC, Error, HashSet, Ir, Op, Result, Traits, Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Uses its tensors' shapes alone.
    Shape,
    /// Reads its tensors. A result gets a new buffer.
    Fresh,
    /// Its result is in a buffer that nothing may write.
    Constant,
    /// Its result is in the buffer of one of its [`viewed`] operands.
    View,
    /// Each result is in the buffer of one of its [`destinations`].
    Update,
    Load(Op),
    Store(Op),
    Call(Op),
    Return,
    Transfer,
    /// A `to_tensor` whose result may stay in the buffer.
    Adopt,
    /// A `to_buffer`.
    Release,
    /// Stays on tensors, if it has any.
    Border,
}

pub(crate) fn role(ir: &Ir, program: &Program, op: Op) -> Role {
    known_role(ir, program, op).unwrap_or(Role::Border)
}

fn known_role(ir: &Ir, program: &Program, op: Op) -> Option<Role> {
    if let Some(global) = program.buffer_accessed(ir, op) {
        return Some(match ir.is(op, &ml_program::GLOBAL_STORE) {
            true => Role::Store(global),
            false if program.is_stored(global) => Role::Load(global),
            false => Role::Constant,
        });
    }
    let has_no_rank = |&value: &Value| matches!(ir.ty(value), Type::UnrankedTensor(_));
    Some(match ir.name(op) {
        _ if ir.has(op, Traits::RETURN) => Role::Return,
        _ if control::is_transfer(ir, op) => Role::Transfer,
        _ if ir.has(op, Traits::CALL) => Role::Call(program.callee(ir, op)?),
        _ if !program.settings.covers(ir.def(op).dialect()) => Role::Border,
        _ if ir.operands(op).iter().chain(ir.results(op)).any(has_no_rank) => return None,
        _ if ir.def(op).dialect() == "ml_program" || ir.name(op).starts_with("util.global.") => Role::Border,
        _ if tensor_operands(ir, op).is_empty() && tensor_results(ir, op).is_empty() => Role::Border,
        "tensor.dim" | "tensor.rank" | "bufferization.dealloc_tensor" => Role::Shape,
        "arith.constant" if ir.constant_of(ir.result(op))?.as_dense().is_some() => Role::Constant,
        "tensor.pad" if cuts(ir, op) => return None,
        "tensor.empty"
        | "tensor.extract"
        | "tensor.from_elements"
        | "tensor.splat"
        | "tensor.generate"
        | "tensor.pad"
        | "tensor.concat"
        | "vector.transfer_read"
        | "bufferization.alloc_tensor" => Role::Fresh,
        "vector.transfer_write" => Role::Update,
        "iree_codegen.ukernel.generic" if ir.port(op, "outputs").iter().all(|&it| ir.ty(it).is_tensor()) => {
            Role::Update
        }
        "iree_codegen.ukernel.generic" if tensor_results(ir, op).is_empty() => Role::Fresh,
        "iree_codegen.load_from_buffer" => Role::Adopt,
        "tensor.extract_slice" | "tensor.cast" | "tensor.collapse_shape" | "tensor.expand_shape" | "tensor.reshape" => {
            Role::View
        }
        "arith.select" if *ir.ty(ir.operand(op, 0)) == Type::I1 => Role::View,
        "bufferization.materialize_in_destination" if ir.results(op).is_empty() => Role::Fresh,
        "tensor.insert" | "tensor.insert_slice" | "bufferization.materialize_in_destination" => Role::Update,
        "bufferization.to_tensor" if stays_in_its_buffer(ir, op) => Role::Adopt,
        "bufferization.to_tensor" => Role::Fresh,
        "bufferization.to_buffer" => Role::Release,
        _ if destination::has_destinations(ir, op) => Role::Update,
        _ => return None,
    })
}

fn cuts(ir: &Ir, pad: Op) -> bool {
    let amounts = ["static_low", "static_high"].into_iter().flat_map(|name| ir.array_attr(pad, name));
    amounts.into_iter().any(|&amount| amount < 0 && amount != DYNAMIC)
}

/// `restrict writable` hands the buffer over. With `restrict` alone, nothing in the function may write memrefs.
fn stays_in_its_buffer(ir: &Ir, op: Op) -> bool {
    let buffer = ir.ty(ir.operand(op, 0));
    let is_plain = Layout::of(buffer).is_some_and(|layout| layout.given_to(buffer) == *buffer)
        || buffer.shaped().is_some_and(|shaped| shaped.extras.is_empty());
    let may_write = |op: Op| !ir.is_erasable(op) && ir.operands(op).iter().any(|&operand| ir.ty(operand).is_memref());
    let is_quiet = || {
        let function = ir.ancestors(op).find(|&outer| ir.has(outer, Traits::FUNCTION));
        function.is_some_and(|function| {
            !ir.descendants(function).into_iter().any(|op| may_write(op) || ir.has(op, Traits::CALL))
        })
    };
    is_plain && ir.attr(op, "restrict").is_some() && (ir.attr(op, "writable").is_some() || is_quiet())
}

/// The numbers of the operands that are tensors.
pub(crate) fn tensor_operands(ir: &Ir, op: Op) -> Vec<usize> {
    (0..ir.operands(op).len()).filter(|&operand| ir.ty(ir.operand(op, operand)).is_tensor()).collect()
}

pub(crate) fn tensor_results(ir: &Ir, op: Op) -> Vec<Value> {
    ir.results(op).iter().copied().filter(|&result| ir.ty(result).is_tensor()).collect()
}

/// The outer tensors that the body of a step uses, unless that body is made of steps.
pub(crate) fn captured_tensors(ir: &Ir, op: Op) -> Vec<Value> {
    let captures =
        if control::is_structured(ir, op) || ir.regions(op).is_empty() { Vec::new() } else { ir.captures(op) };
    captures.into_iter().filter(|&value| ir.ty(value).is_tensor()).collect()
}

/// Of a [`Role::View`].
pub(crate) fn viewed(ir: &Ir, op: Op) -> std::ops::Range<usize> {
    if ir.name(op) == "arith.select" { 1..3 } else { 0..1 }
}

/// Of a [`Role::Update`], in the order of its results.
pub(crate) fn destinations(ir: &Ir, op: Op) -> std::ops::Range<usize> {
    match ir.def(op).dialect() {
        "linalg" => linalg::inputs(ir, op).len()..ir.operands(op).len(),
        "iree_codegen" => ir.operand_range(op, "outputs"),
        _ => 1..2,
    }
}

/// Reports each kind of op and type that cannot be bufferized, before anything is.
pub(crate) fn verify(ir: &Ir, program: &Program) -> Result<()> {
    let (mut seen, mut errors) = (HashSet::default(), Vec::new());
    for &function in &program.callees_first {
        for op in std::iter::once(function).chain(ir.descendants(function)) {
            if let Some((what, help)) = fault(ir, program, op).filter(|(what, _)| seen.insert(what.clone())) {
                errors.push(ir.error(op, what).help(help));
            }
        }
    }
    Error::all(errors)
}

fn fault(ir: &Ir, program: &Program, op: Op) -> Option<(String, &'static str)> {
    let values = ir.results(op).iter().chain(ir.child_blocks(op).flat_map(|block| ir.args(block)));
    let is_encoded = |ty: &&Type| ty.is_tensor() && ty.shaped().is_some_and(|shaped| !shaped.extras.is_empty());
    if let Some(ty) = values.map(|&value| ir.ty(value)).find(is_encoded) {
        return Some((format!("the type {ty} cannot be bufferized"), "remove the encoding; buffers are dense"));
    }
    if ir.has(op, Traits::FUNCTION) {
        return None;
    }
    let (name, step) = (ir.name(op), control::step_of(ir, op));
    let has_tensors = ir.operands(op).iter().chain(ir.results(op)).any(|&value| ir.ty(value).is_tensor());
    if let Some(callee) = program.callee(ir, op).filter(|_| step != op) {
        let effects = program.effects_of(callee);
        let matters = (has_tensors && program.settings.converts_signatures)
            || !effects.reads.is_empty()
            || !effects.writes.is_empty();
        let what = format!("the call of @{} cannot be bufferized inside '{}'", function::callee(ir, op), ir.name(step));
        return matters.then_some((what, "run --inline first"));
    }
    let is_known = match step == op {
        true => known_role(ir, program, op).is_some(),
        false => !has_tensors || role(ir, program, step) == Role::Border || is_inspection(ir, op),
    };
    let help = match ir.def(op).dialect() {
        "scf" => "run --scf-forall-to-for first, or pass allow-unknown-ops to leave it on tensors",
        _ => "lower it to linalg, tensor and scf first, or pass allow-unknown-ops to leave it on tensors",
    };
    (!is_known && !program.settings.allows_unknown_ops).then(|| (format!("'{name}' cannot be bufferized"), help))
}

/// The ops on tensors that the body of a linalg op, a pad or a generated tensor may hold.
pub(crate) fn is_inspection(ir: &Ir, op: Op) -> bool {
    matches!(ir.name(op), "tensor.extract" | "tensor.dim" | "tensor.rank")
}
