//! Turns a `ukernel.generic` on memrefs into a call. Each memref is passed as its memory, an offset and strides.

use crate::{kernel, memory};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen::{self, UKERNEL_GENERIC, UKERNEL_OBJECTS_ATTR, UKERNEL_SYMBOL_ATTR};
use tilery_dialects::memref::{layout, strided::REINTERPRET_CAST};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{func, function};
use tilery_ir::{Attr, Attrs, Builder, DYNAMIC, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::Pass;

pub(crate) static LOWER_UKERNEL_OPS_TO_CALLS: Pass = Pass::new(
    "iree-codegen-lower-ukernel-ops-to-calls",
    "Turns each ukernel.generic on memrefs into a func.call",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            ir.find_all(function, &UKERNEL_GENERIC).into_iter().try_for_each(|op| lower(ir, op))
        })
    },
);

fn lower(ir: &mut Ir, op: Op) -> Result<()> {
    let (operands, results) = (ir.operands(op).to_vec(), ir.types(ir.results(op)));
    if let Some(ty) = results.iter().find(|ty| !ty.is_scalar() && !ty.is_tensor()) {
        return Err(ir.error(op, format!("a microkernel cannot return {ty}")).help("have it write to an output"));
    }
    let axes = iree_codegen::strided_axes(ir, op)?;
    let (b, mut args) = (&mut Builder::before(ir, op), Vec::new());
    for (&operand, axes) in operands.iter().zip(axes) {
        match b.ty(operand).clone() {
            ty if ty.is_scalar() => args.push(operand),
            ty if ty == iree_codegen::null_pointer_type() => args.extend([operand, b.index(0)]),
            ty if ty.is_memref() && layout::Layout::of(&ty).is_some() => {
                let (memory, offset, strides) = taken_apart(b, operand);
                args.extend([memory, offset.materialize(b)]);
                args.extend(axes.into_iter().map(|axis| strides[axis].materialize(b)));
            }
            ty => {
                let help = match ty.is_tensor() {
                    true => "bufferize the kernel first",
                    false => "pass scalars, null pointers, and tensors or memrefs with strides",
                };
                return Err(b.error(op, format!("a microkernel cannot be passed {ty}")).help(help));
            }
        }
    }
    let name = b.str_attr(op, "u_kernel_fn_name").unwrap_or_default().to_string();
    let ty = Type::function(b.types(&args), results.clone());
    declare(b, op, &name, ty)?;
    let objects = b.attr(op, UKERNEL_OBJECTS_ATTR).cloned();
    let call = b.op(&func::CALL).attr("callee", Attr::symbol(&name)).operands(&args).results(results).build();
    objects.into_iter().for_each(|objects| ir.set_attr(call, UKERNEL_OBJECTS_ATTR, objects));
    let values = ir.results(call).to_vec();
    ir.replace_op(op, &values);
    Ok(())
}

/// The flat memory that a buffer lies in, and its offset and strides there.
fn taken_apart(b: &mut Builder, buffer: Value) -> (Value, Size, Vec<Size>) {
    let flat = layout::with_memory_space(
        Type::memref([DYNAMIC], b.ty(buffer).element().clone()),
        layout::memory_space(b.ty(buffer)),
    );
    let parts = iree_codegen::extract_strided_metadata(b, buffer);
    let strides: Vec<Size> = parts.strides.into_iter().map(Size::symbol).collect();
    let last = parts.sizes.into_iter().zip(&strides).map(|(size, stride)| (Size::symbol(size) - 1) * stride);
    let end = last.fold(Size::symbol(parts.offset) + 1, |end, distance| end + distance).materialize(b);
    let all = b.op(&REINTERPRET_CAST).operand(parts.base).operands(&[]).operand(end).operands(&[]);
    let all = all.attr("static_offsets", Attr::i64_array([0])).attr("static_sizes", Attr::i64_array([DYNAMIC]));
    (all.attr("static_strides", Attr::i64_array([1])).value(flat), Size::symbol(parts.offset), strides)
}

fn declare(b: &mut Builder, op: Op, name: &str, ty: Type) -> Result<()> {
    let module =
        b.enclosing_symbol_table(op).ok_or_else(|| b.error(op, "has no module to declare its microkernel in"))?;
    let attrs: Attrs = b.attr(op, "fn_def_attrs").and_then(Attr::as_dict).cloned().unwrap_or_default();
    if attrs.get("hal.import.fields").and_then(Attr::as_array).is_some_and(|fields| !fields.is_empty()) {
        let error = b.error(op, "a microkernel is passed only its operands, and no hal.import.fields");
        return Err(error.help("remove that attribute, and the function's parameters for them"));
    }
    if let Some(known) = b.find_symbol(module, name) {
        if b.has(known, Traits::FUNCTION) && serves(b, known, &ty) {
            return Ok(());
        }
        let error =
            b.error(op, format!("the microkernel '{name}' is called as {ty}, but its module has another @{name}"));
        return Err(error.help("give each signature a name of its own"));
    }
    let start = InsertPoint::start(b, b.body(module));
    let mut b = b.at(start);
    // Linking may rename the declaration.
    let declaration = b.op(&func::FUNC).attr(UKERNEL_SYMBOL_ATTR, name).attrs(attrs).attr("sym_name", name);
    declaration.attr("sym_visibility", "private").attr("function_type", ty).build();
    Ok(())
}

/// Whether a call of this type may go to `known`, whose parameters an earlier kernel may have lowered already.
fn serves(ir: &Ir, known: Op, call: &Type) -> bool {
    let (has, Some(needed)) = (function::signature(ir, known), call.as_function()) else { return false };
    let is_lowered = has.results == needed.results
        && has.inputs.iter().cloned().eq(needed.inputs.iter().map(memory::lowered_parameter));
    has == needed || (is_lowered && !function::has_body(ir, known))
}
