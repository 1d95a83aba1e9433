//! The ops that take a buffer apart into memory, offset, sizes and strides, and put one together from those.

use super::layout::{Layout, memory_space, with_memory_space};
use crate::tensor::{DYNAMIC_INDEX_LIST, SLICE_ATTRS, verify_index_list};
use tilery_ir::definition::{ANY, AttrKind, INDEX, MEMREF, Port, TypeRule, Verdict, attr, many, one, same_as};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, Type, ensure};

pub(crate) const STRIDED: TypeRule =
    TypeRule::Such("a memref with strides", |ty| ty.is_memref() && Layout::of(ty).is_some());

pub(crate) const fn define_metadata(name: &'static str) -> OpDef {
    const SOURCE: &[Port] = &[one("source", STRIDED)];
    const RESULTS: &[Port] = &[many("results", ANY)];
    OpDef::new(name, "A buffer's memory, offset, sizes and strides")
        .pure()
        .operands(SOURCE)
        .results(RESULTS)
        .format("$source `:` type($source) `->` type($results) attr-dict")
        .verify(verify_metadata)
}

crate::define_ops! { STRIDED_OPS:
    EXTRACT_STRIDED_METADATA = define_metadata("memref.extract_strided_metadata");
    REINTERPRET_CAST = OpDef::new("memref.reinterpret_cast", "A buffer's memory with another offset, sizes and strides")
        .pure()
        .operands(&[one("source", MEMREF), many("offsets", INDEX), many("sizes", INDEX), many("strides", INDEX)])
        .attrs(SLICE_ATTRS)
        .results(&[one("result", STRIDED)])
        .format("$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(verify_reinterpret);
    ASSUME_ALIGNMENT = OpDef::new("memref.assume_alignment", "The same buffer, promised to start at a multiple of some bytes")
        .pure()
        .operands(&[one("memref", MEMREF)])
        .attrs(&[attr("alignment", AttrKind::I32)])
        .results(&[one("result", same_as("memref"))])
        .format("$memref `,` $alignment attr-dict `:` type($memref)")
        .verify(super::verify_alignment);
}

/// The types of the memory, the offset, the sizes and the strides of a buffer.
pub fn metadata_types(buffer: &Type) -> Vec<Type> {
    let base = with_memory_space(Type::memref([], buffer.element().clone()), memory_space(buffer));
    std::iter::once(base).chain(vec![Type::Index; 1 + 2 * buffer.rank()]).collect()
}

fn verify_metadata(ir: &Ir, op: Op) -> Verdict {
    let wanted = metadata_types(ir.ty(ir.operand(op, 0)));
    ensure!(ir.types(ir.results(op)) == wanted, "must give {} and {} indices", wanted[0], wanted.len() - 1);
    Ok(())
}

fn verify_reinterpret(ir: &Ir, op: Op) -> Verdict {
    let (from, to) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    ensure!(from.element() == to.element(), "changes the element type");
    ensure!(memory_space(from) == memory_space(to), "changes the memory space");
    let layout = Layout::of(to).expect("the port's rule holds");
    for (name, typed) in [("offsets", &[layout.offset][..]), ("sizes", to.shape()), ("strides", &layout.strides)] {
        verify_index_list(ir, op, name, typed.len())?;
        let stated = ir.array_attr(op, &format!("static_{name}"));
        let agree = typed.iter().zip(stated).all(|(&typed, &stated)| typed == stated || typed == DYNAMIC);
        ensure!(agree, "states other {name} than {to} has");
    }
    Ok(())
}
