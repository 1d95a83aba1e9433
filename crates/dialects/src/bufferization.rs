//! The `bufferization` dialect: the borders between tensors and buffers.

use crate::memref::layout::tensor_type;
use crate::memref::verify_same_shape;
use tilery_ir::definition::{AttrKind, INDEX, MEMREF, TENSOR, TENSOR_OR_MEMREF, Verdict};
use tilery_ir::definition::{many, one, optional, optional_attr, same_as};
use tilery_ir::{Attr, Builder, Dialect, Ir, Op, OpDef, Traits, Type, Value, ensure};

crate::define_ops! { OPS:
    TO_TENSOR = OpDef::new("bufferization.to_tensor", "What a buffer holds now, as a tensor")
        .with(Traits::ERASABLE)
        .operands(&[one("buffer", MEMREF)])
        .attrs(&[optional_attr("restrict", AttrKind::Unit), optional_attr("writable", AttrKind::Unit)])
        .results(&[one("result", TENSOR)])
        .format("$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)")
        .verify(verify_border);
    TO_BUFFER = OpDef::new("bufferization.to_buffer", "A buffer that holds a tensor")
        .with(Traits::ERASABLE)
        .operands(&[one("tensor", TENSOR)])
        .attrs(&[optional_attr("read_only", AttrKind::Unit)])
        .results(&[one("buffer", MEMREF)])
        .format("$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)")
        .verify(verify_border);
    ALLOC_TENSOR = OpDef::new("bufferization.alloc_tensor", "A tensor in a buffer of its own, undefined or a copy")
        .with(Traits::ERASABLE)
        .operands(&[many("dynamic_sizes", INDEX), optional("copy", same_as("result")), optional("size_hint", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `=` $size_hint^)? attr-dict `:` type($result)")
        .verify(|ir, op| {
            let wanted = if ir.port(op, "copy").is_empty() { ir.ty(ir.result(op)).dynamic_dim_count() } else { 0 };
            let found = ir.port(op, "dynamic_sizes").len();
            ensure!(wanted == found, "needs {wanted} dynamic sizes, but has {found}");
            Ok(())
        });
    DEALLOC_TENSOR = OpDef::new("bufferization.dealloc_tensor", "Frees the buffer of a tensor")
        .operands(&[one("tensor", TENSOR)])
        .format("$tensor attr-dict `:` type($tensor)");
    MATERIALIZE_IN_DESTINATION =
        OpDef::new("bufferization.materialize_in_destination", "Writes a tensor into a buffer, or into another tensor's")
            .operands(&[one("source", TENSOR), one("dest", TENSOR_OR_MEMREF)])
            .attrs(&[optional_attr("restrict", AttrKind::Unit), optional_attr("writable", AttrKind::Unit)])
            .results(&[optional("result", same_as("dest"))])
            .format("$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict \
                     `:` `(` type($source) `,` type($dest) `)` custom<Result>(type($result))")
            .directives(&[tilery_ir::definition::Directive {
                name: "Result",
                parse: |parser, state, names| {
                    parser.expect("->")?;
                    state.add_types(names[0], parser.result_types()?);
                    Ok(())
                },
                print: |printer, op, _| {
                    printer.raw(" -> ");
                    printer.result_types(&printer.ir.types(printer.ir.results(op)));
                },
            }])
            .verify(verify_materialize);
    CLONE = OpDef::new("bufferization.clone", "A copy of a buffer")
        .with(Traits::ERASABLE)
        .operands(&[one("input", MEMREF)])
        .results(&[one("output", MEMREF)])
        .format("$input attr-dict `:` type($input) `to` type($output)")
        .verify(|ir, op| verify_same_shape(ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op))));
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}

pub fn to_tensor(b: &mut Builder, buffer: Value) -> Value {
    let ty = tensor_type(b.ty(buffer));
    b.op(&TO_TENSOR).operand(buffer).value(ty)
}

pub fn to_buffer(b: &mut Builder, tensor: Value, ty: Type) -> Value {
    b.op(&TO_BUFFER).operand(tensor).value(ty)
}

pub fn materialize_in_buffer(b: &mut Builder, tensor: Value, buffer: Value) -> Op {
    b.op(&MATERIALIZE_IN_DESTINATION).operands(&[tensor, buffer]).attr("writable", Attr::Unit).build()
}

fn verify_border(ir: &Ir, op: Op) -> Verdict {
    let (from, to) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    ensure!(from.shape() == to.shape() && from.element() == to.element(), "cannot turn {from} into {to}");
    Ok(())
}

fn verify_materialize(ir: &Ir, op: Op) -> Verdict {
    let (dest, has) = (ir.ty(ir.operand(op, 1)), |name| ir.attr(op, name).is_some());
    verify_same_shape(ir.ty(ir.operand(op, 0)), dest)?;
    ensure!(ir.results(op).is_empty() == dest.is_memref(), "needs a result exactly if its destination is a tensor");
    ensure!(has("writable") == dest.is_memref(), "needs 'writable' exactly if its destination is a memref");
    ensure!(!has("restrict") || dest.is_memref(), "can be 'restrict' only if its destination is a memref");
    Ok(())
}
