//! Outside a module, elements of two and four bits share bytes, as in IREE. Inside, each has its own.

use super::{bits, width};
use tilery_abi::hal::element::is_packed;
use tilery_dialects::hal;
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{Attr, Builder, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static PACK_SUB_BYTE_VIEWS: Pass = Pass::new(
    "tilery-pack-sub-byte-views",
    "Unpacks inputs whose elements share bytes, and packs such results",
    |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.is(op, &hal::TENSOR_IMPORT) && needs_packing(ir, op, "target_encoding", "target") {
                unpack_import(&mut Builder::before(ir, op), op);
            } else if ir.is(op, &hal::TENSOR_EXPORT) && needs_packing(ir, op, "source_encoding", "source") {
                pack_export(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

fn outer_type<'a>(ir: &'a Ir, op: Op, encoding: &str) -> &'a Type {
    ir.attr(op, encoding).and_then(Attr::as_type).expect("the attribute is a type")
}

fn needs_packing(ir: &Ir, op: Op, encoding: &str, tensor: &str) -> bool {
    let outside = outer_type(ir, op, encoding);
    outside.element().bits().is_some_and(is_packed) && !hal::holds_packed(outside, ir.ty(ir.get(op, tensor)))
}

fn unpack_import(b: &mut Builder, op: Op) {
    let (view, outer_dims, inside) = (b.operand(op, 0), b.port(op, "result_dims").to_vec(), b.result(op));
    let (outside, sizes) = (outer_type(b, op, "target_encoding").clone(), symbolic::dims(b, inside));
    let length = [bits::packed_bytes(b, &Size::product(&sizes), width(&outside))];
    let ty = symbolic::tensor_type(&length, Type::I8);
    let dims = symbolic::dynamic_dims(b, &ty, &length);
    let import = b.op(&hal::TENSOR_IMPORT).operand(view).operands(&dims).operands(&outer_dims);
    let bytes = import.attr("target_encoding", outside.clone()).value(ty);
    keep_name(b, op, bytes);
    let ints = bits::unpack(b, bytes, &outside.with_element(Type::int(width(&outside))), &sizes);
    let element = b.ty(inside).element().clone();
    let tensor = bits::reinterpret(b, ints, &element);
    crate::mlir::checked::replace(b, op, tensor);
}

fn pack_export(b: &mut Builder, op: Op) {
    let (tensor, outer_dims) = (b.operand(op, 0), b.port(op, "source_dims").to_vec());
    let outside = outer_type(b, op, "source_encoding").clone();
    let ints = bits::reinterpret(b, tensor, &Type::int(width(&outside)));
    let bytes = bits::pack(b, ints);
    let (ty, length) = (b.ty(bytes).clone(), symbolic::dims(b, bytes));
    let dims = symbolic::dynamic_dims(b, &ty, &length);
    let export = b.op(&hal::TENSOR_EXPORT).operand(bytes).operands(&dims).operands(&outer_dims);
    let view = export.attr("source_encoding", outside).value(hal::buffer_view());
    keep_name(b, op, view);
    b.replace_op(op, &[view]);
}

fn keep_name(ir: &mut Ir, old: Op, new: Value) {
    if let Some((op, name)) = ir.producer(new).zip(ir.attr(old, "name").cloned()) {
        ir.set_attr(op, "name", name);
    }
}
