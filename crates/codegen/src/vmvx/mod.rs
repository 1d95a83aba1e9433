//! Hands work to the microkernels of VMVX's runtime. Products are in `lower::contraction::microkernel`.

mod loops;
mod queries;

pub use loops::LOOPS_TO_MICROKERNELS;
pub use queries::RESOLVE_TILE_SIZE_QUERIES;

use crate::kernel;
use crate::memory::EXPAND_STRIDED_METADATA;
use crate::ukernels::LOWER_UKERNEL_OPS_TO_CALLS;
use tilery_abi::vmvx::{Microkernel, flags};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen::{self, Recipe, UKERNEL_SYMBOL_ATTR};
use tilery_dialects::memref::layout::{Layout, memory_space, with_memory_space};
use tilery_dialects::memref::strided::REINTERPRET_CAST;
use tilery_dialects::target::Target;
use tilery_ir::{Attr, Attrs, Builder, DYNAMIC, Ir, Op, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

/// Loops are recognised on flat memory, so their calls come too late for the stages that would have lowered them.
pub static CALL_MICROKERNELS_FOR_LOOPS: Pass = Pass::new(
    "tilery-vmvx-call-microkernels-for-loops",
    "Hands a lowered VMVX kernel's loops to microkernels, and lowers those to calls on flat memory",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            if Target::of(ir, function).has_vmvx_microkernels() {
                let passes = [&LOOPS_TO_MICROKERNELS, &LOWER_UKERNEL_OPS_TO_CALLS, &EXPAND_STRIDED_METADATA];
                passes.into_iter().try_for_each(|pass| pass.apply(ir, function))?;
                remove_dead_ops(ir, function);
            }
            Ok(())
        })
    },
);

/// Whether the function or step names the pipeline in which the microkernels do its product.
pub(crate) fn is_asked_for(ir: &Ir, function: Op) -> bool {
    iree_codegen::recipe(ir, function) == Some(Recipe::Vmvx)
}

/// A matrix in flat memory.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub memory: Value,
    pub offset: Value,
    pub sizes: [Value; 2],
    pub strides: [Value; 2],
}

#[derive(Clone, Copy)]
pub(crate) enum Input {
    Matrix(View),
    Number(Value),
}

impl View {
    fn memref(self, b: &mut Builder) -> Value {
        let memory = b.ty(self.memory);
        let dense = with_memory_space(Type::memref([DYNAMIC; 2], memory.element().clone()), memory_space(memory));
        let ty = Layout { strides: vec![DYNAMIC; 2], offset: DYNAMIC }.given_to(&dense);
        let cast = b.op(&REINTERPRET_CAST).operand(self.memory).operand(self.offset).operands(&self.sizes);
        let cast = cast.operands(&self.strides).attr("static_offsets", Attr::i64_array([DYNAMIC]));
        cast.attr("static_sizes", Attr::i64_array([DYNAMIC; 2]))
            .attr("static_strides", Attr::i64_array([DYNAMIC; 2]))
            .value(ty)
    }
}

pub(crate) fn call(b: &mut Builder, microkernel: Microkernel, inputs: &[Input], output: View, others: &[Value]) {
    let memory = output.memory;
    let operand = |input: &Input| match *input {
        Input::Matrix(view) => view.memref(b),
        Input::Number(number) => number,
    };
    let (inputs, output): (Vec<Value>, _) = (inputs.iter().map(operand).collect(), output.memref(b));
    let matrices: Vec<Type> = b.types(&[&inputs[..], &[output]].concat()).into_iter().filter(Type::is_memref).collect();
    let axes = if matches!(microkernel, Microkernel::Fill | Microkernel::Product) { vec![0] } else { vec![0, 1] };
    // The machine's buffers have no type, but a declaration's memrefs do, so each type needs a declaration of its own.
    let is_typed = matches!(microkernel, Microkernel::Unary(_) | Microkernel::Binary(_));
    // Flattening a kernel drops the memory spaces of the declarations that it calls, so no other kernel may share those.
    let kernel = b.producer(memory).and_then(|op| b.ancestors(op).find_map(|outer| b.symbol_name(outer)));
    let local = format!("_in_{}", kernel.unwrap_or_default());
    let kind = |ty: &Type| format!(".{}{}", ty.element(), memory_space(ty).map_or("", |_| &local));
    let name: String =
        std::iter::once(microkernel.name().into()).chain(matrices.iter().filter(|_| !is_typed).map(kind)).collect();
    let op = iree_codegen::ukernel_generic(b, &name, [&inputs, &[output], others], Some(&vec![axes; matrices.len()]));
    if !is_typed {
        b.set_attr(op, "fn_def_attrs", Attrs::default().with(UKERNEL_SYMBOL_ATTR, microkernel.name()));
    }
}

/// How the microkernels' flags name a type.
pub(crate) fn type_flag(element: &Type) -> Option<u32> {
    match *element {
        Type::F32 => Some(flags::F32),
        Type::I8 => Some(flags::I8),
        Type::I32 => Some(flags::I32),
        _ => None,
    }
}

pub(crate) fn flag_operand(b: &mut Builder, bits: u32) -> Value {
    b.int(bits.into(), &Type::I32)
}
