//! The `memref` dialect: the memory of a kernel, and the buffers of a bufferized program.

pub mod global;
pub mod layout;
pub mod strided;
pub mod view;
pub mod views;

use crate::arith::ArithBuilder;
use crate::symbolic::Size;
use tilery_ir::definition::{AttrKind, AttrSpec, Directive, INDEX, MEMREF, Port, Verdict};
use tilery_ir::definition::{attr, element_of, many, one, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Builder, DYNAMIC, Dialect, Ir, Op, OpDef, Result, Traits, Type, Value, ensure};

const fn allocation(name: &'static str, summary: &'static str) -> OpDef {
    const SIZES: &[Port] = &[many("dynamicSizes", INDEX), many("symbolOperands", INDEX)];
    const RESULT: &[Port] = &[one("memref", MEMREF)];
    const ALIGNMENT: &[AttrSpec] = &[optional_attr("alignment", AttrKind::I64)];
    OpDef::new(name, summary)
        .with(Traits::ERASABLE)
        .operands(SIZES)
        .results(RESULT)
        .attrs(ALIGNMENT)
        .format("`(` $dynamicSizes `)` (`[` $symbolOperands^ `]`)? attr-dict `:` type($memref)")
        .verify(verify_allocation)
}

crate::define_ops! { OPS:
    ALLOCA = allocation("memref.alloca", "Memory on the stack");
    ALLOC = allocation("memref.alloc", "Memory off the stack; in a kernel, the workgroup's local memory");
    DEALLOC = OpDef::new("memref.dealloc", "Frees a buffer")
        .operands(&[one("memref", MEMREF)])
        .format("$memref attr-dict `:` type($memref)");
    COPY = OpDef::new("memref.copy", "Copies a buffer's elements into another of the same shape")
        .operands(&[one("source", MEMREF), one("target", MEMREF)])
        .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
        .verify(|ir, op| verify_same_shape(ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1))));
    DIM = OpDef::new("memref.dim", "A buffer's size along an axis")
        .pure()
        .operands(&[one("source", MEMREF), one("index", INDEX)])
        .results(&[one("result", INDEX)])
        .format("attr-dict $source `,` $index `:` type($source)");
    RANK = OpDef::new("memref.rank", "A buffer's number of axes")
        .pure()
        .operands(&[one("memref", MEMREF)])
        .results(&[one("result", INDEX)])
        .format("$memref attr-dict `:` type($memref)");
    LOAD = OpDef::new("memref.load", "Reads one element")
        .with(Traits::ERASABLE)
        .operands(&[one("memref", MEMREF), many("indices", INDEX)])
        .results(&[one("result", element_of("memref"))])
        .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(|ir, op| verify_indices(ir, op, "memref"));
    STORE = OpDef::new("memref.store", "Writes one element")
        .operands(&[one("value", element_of("memref")), one("memref", MEMREF), many("indices", INDEX)])
        .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(|ir, op| verify_indices(ir, op, "memref"));
    PREFETCH = OpDef::new("memref.prefetch", "Asks for an element to be cached; any index is allowed")
        .operands(&[one("memref", MEMREF), many("indices", INDEX)])
        .attrs(&[attr("isWrite", AttrKind::Bool), attr("localityHint", AttrKind::I32), attr("isDataCache", AttrKind::Bool)])
        .directives(&[Directive { name: "Either", parse: parse_either, print: print_either }])
        .format(
            "$memref `[` $indices `]` `,` custom<Either>($isWrite) `,` `locality` `<` $localityHint `>` `,` \
             custom<Either>($isDataCache) attr-dict `:` type($memref)",
        )
        .verify(verify_prefetch);
}

fn verify_allocation(ir: &Ir, op: Op) -> Verdict {
    let wanted = ir.ty(ir.result(op)).dynamic_dim_count();
    ensure!(ir.port(op, "dynamicSizes").len() == wanted, "needs {wanted} sizes, one for each dynamic dimension");
    verify_alignment(ir, op)
}

/// Checks that two shaped types have one element, and sizes that may be equal.
pub(crate) fn verify_same_shape(a: &Type, b: &Type) -> Verdict {
    let sizes_fit = a.shape().iter().zip(b.shape()).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC);
    ensure!(
        a.element() == b.element() && a.rank() == b.rank() && sizes_fit,
        "needs {a} and {b} to have one shape and element"
    );
    Ok(())
}

fn verify_alignment(ir: &Ir, op: Op) -> Verdict {
    let alignment = ir.int_attr(op, "alignment").unwrap_or(1);
    ensure!(alignment > 0 && alignment.count_ones() == 1, "needs an alignment that is a power of two");
    Ok(())
}

pub(crate) fn verify_indices(ir: &Ir, op: Op, memref: &str) -> Verdict {
    let (wanted, found) = (ir.ty(ir.get(op, memref)).rank(), ir.port(op, "indices").len());
    ensure!(found == wanted, "needs {wanted} indices, but has {found}");
    Ok(())
}

fn verify_prefetch(ir: &Ir, op: Op) -> Verdict {
    ensure!(matches!(ir.int_attr(op, "localityHint"), Some(0..=3)), "needs a locality between 0 and 3");
    verify_indices(ir, op, "memref")
}

/// The words for false and true.
fn words(attr: &str) -> [&'static str; 2] {
    if attr == "isWrite" { ["read", "write"] } else { ["instr", "data"] }
}

fn parse_either(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    state.attrs.set(names[0], parser.one_of(&words(names[0]))? == 1);
    Ok(())
}

fn print_either(printer: &mut Printer, op: Op, names: &[&'static str]) {
    printer.literal(words(names[0])[usize::from(printer.ir.int_attr(op, names[0]) == Some(1))]);
}

pub fn alloca(builder: &mut Builder, len: i64, element: Type) -> Value {
    builder.op(&ALLOCA).value(Type::memref([len], element))
}

pub fn alloc(builder: &mut Builder, len: i64, element: Type) -> Value {
    builder.op(&ALLOC).value(Type::memref([len], element))
}

pub fn load(builder: &mut Builder, memref: Value, index: Value) -> Value {
    let element = builder.ty(memref).element().clone();
    builder.op(&LOAD).operands(&[memref, index]).value(element)
}

pub fn store(builder: &mut Builder, value: Value, memref: Value, index: Value) -> Op {
    builder.op(&STORE).operands(&[value, memref, index]).build()
}

/// Prefetches data for reading. `locality` runs from 0 (used once) to 3 (into the nearest cache).
pub fn prefetch(builder: &mut Builder, memref: Value, index: Value, locality: i32) -> Op {
    let prefetch = builder.op(&PREFETCH).operands(&[memref, index]).attr("localityHint", Attr::i32(locality));
    prefetch.attr("isWrite", false).attr("isDataCache", true).build()
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [OPS, global::GLOBAL_OPS, strided::STRIDED_OPS, views::VIEW_OPS].concat(), ..Dialect::default() }
}

/// A buffer's sizes, as values of its own where the type leaves them open.
pub fn sizes_of(b: &mut Builder, buffer: Value) -> Vec<Size> {
    let shape = b.ty(buffer).shape().to_vec();
    let size = |(axis, size): (usize, i64)| match size {
        DYNAMIC => {
            let axis = b.index(axis as i64);
            Size::symbol(b.op(&DIM).operands(&[buffer, axis]).value(Type::Index))
        }
        _ => size.into(),
    };
    shape.into_iter().enumerate().map(size).collect()
}
