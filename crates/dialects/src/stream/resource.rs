//! Making, reading, importing and exporting resources on the host.

use super::{ALIGNMENT, BYTES};
use tilery_ir::definition::{ANY, AttrKind, Directive, I32, INDEX, TypeRule, Verdict, attr, many, one, optional_attr};
use tilery_ir::parse::Parser;
use tilery_ir::{Attr, Blob, Dense, Ir, Op, OpDef, Traits, Type, ensure};

crate::define_ops! { RESOURCE_OPS:
    RESOURCE_ALLOC = OpDef::new("stream.resource.alloc", "New bytes with undefined contents")
        .with(Traits::ERASABLE)
        .operands(&[one("size", INDEX)])
        .results(&[one("result", BYTES)])
        .format("attr-dict `:` type($result) `{` $size `}`");
    RESOURCE_CONSTANT = OpDef::new("stream.resource.constant", "Read-only bytes: constants, each at a multiple of 64")
        .pure()
        .attrs(&[attr("values", AttrKind::Such("an array of dense constants", is_constant_list))])
        .results(&[one("result", BYTES)])
        .format("$values attr-dict `:` type($result)");
    RESOURCE_SUBVIEW = OpDef::new("stream.resource.subview", "A range of a resource's bytes")
        .pure()
        .operands(&[one("source", BYTES), one("offset", INDEX), one("length", INDEX)])
        .results(&[one("result", BYTES)])
        .format("$source `[` $offset `for` $length `]` attr-dict `:` type($result)");
    RESOURCE_SIZE = OpDef::new("stream.resource.size", "How many bytes a resource has")
        .pure()
        .operands(&[one("source", BYTES)])
        .results(&[one("result", INDEX)])
        .format("$source attr-dict `:` type($source)");
    RESOURCE_LOAD = OpDef::new("stream.resource.load", "Reads a scalar at a byte offset")
        .with(Traits::ERASABLE.and(Traits::MAY_TRAP))
        .operands(&[one("source", BYTES), one("offset", INDEX)])
        .results(&[one("result", TypeRule::Such("a scalar", Type::is_scalar))])
        .format("$source `[` $offset `]` attr-dict `:` type($result)");
    RESOURCE_STORE = OpDef::new("stream.resource.store", "Writes a word at a byte offset")
        .operands(&[one("value", I32), one("target", BYTES), one("offset", INDEX)])
        .format("$value `,` $target `[` $offset `]` attr-dict");
    /// Returns the slab's size and then each slice's offset. `lifetimes` holds each slice's first and last step.
    RESOURCE_PACK = OpDef::new("stream.resource.pack", "Lays out slices so that those alive together do not overlap")
        .pure()
        .operands(&[many("sizes", INDEX)])
        .results(&[one("total", INDEX), many("offsets", INDEX)])
        .attrs(&[attr("lifetimes", AttrKind::I64Array)])
        .format("custom<Slices>($lifetimes, $sizes) attr-dict")
        .directives(&[SLICES])
        .verify(verify_pack);
    TENSOR_DIM = OpDef::new("stream.tensor.dim", "One size of a tensor that comes from outside")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("source", ANY)])
        .results(&[one("result", INDEX)])
        .attrs(&[attr("index", AttrKind::Index)])
        .format("$source `[` $index `]` attr-dict `:` type($source)");
    TENSOR_IMPORT = OpDef::new("stream.tensor.import", "Checks a tensor from outside, and returns its bytes")
        .operands(&[one("source", ANY), many("dims", INDEX)])
        .results(&[one("result", BYTES)])
        .attrs(&[attr("encoding", AttrKind::Type), optional_attr("name", AttrKind::Str)])
        .format("$source ($name^)? attr-dict `:` type($source) `->` $encoding (`{` $dims^ `}`)?")
        .verify(verify_encoding);
    TENSOR_EXPORT = OpDef::new("stream.tensor.export", "Hands the first bytes of a resource to the outside as a tensor")
        .with(Traits::ERASABLE)
        .operands(&[one("source", BYTES), many("dims", INDEX), one("size", INDEX)])
        .results(&[one("result", ANY)])
        .attrs(&[attr("encoding", AttrKind::Type), optional_attr("name", AttrKind::Str)])
        .format("$source ($name^)? attr-dict `:` $encoding (`{` $dims^ `}`)? `in` type($source) `{` $size `}` \
                 `->` type($result)")
        .verify(verify_encoding);
    TENSOR_TRACE = OpDef::new("stream.tensor.trace", "Writes exported tensors to standard error, under a key")
        .attrs(&[attr("key", AttrKind::Str)])
        .operands(&[many("views", TypeRule::Exactly(crate::hal::buffer_view))])
        .format("$key `(` $views `)` attr-dict");
}

/// `slices([0, 2] = %size, ..)`.
const SLICES: Directive = Directive {
    name: "Slices",
    parse: |parser, state, names| {
        parser.expect("slices")?;
        let slices = parser.delimited("(", ")", |parser| {
            let lifetime = parser.delimited("[", "]", Parser::integer)?;
            parser.expect("=")?;
            Ok((lifetime, parser.operand()?))
        })?;
        state.add_operands(names[1], slices.iter().map(|slice| slice.1));
        state.attrs.set(names[0], Attr::i64_array(slices.into_iter().flat_map(|slice| slice.0)));
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        let slices = ir.array_attr(op, names[0]).chunks(2).zip(ir.operands(op));
        printer.delimited(" slices(", ")", slices, |printer, (lifetime, &size)| {
            printer.raw(format_args!("{lifetime:?} = "));
            printer.value(size);
        });
    },
};

fn is_constant_list(values: &Attr) -> bool {
    values.as_array().is_some_and(|values| values.iter().all(|value| value.as_dense().is_some()))
}

/// The bytes that a constant takes in the pool, with the padding that follows it.
pub fn pooled_size(constant: &Dense) -> usize {
    (constant.len() * constant.element_bytes()).next_multiple_of(ALIGNMENT as usize)
}

/// The size of a `stream.resource.constant`, which is never 0, and its parts by offset. Zeros lie between them.
pub fn constant_parts(ir: &Ir, op: Op) -> (usize, Vec<(usize, Blob)>) {
    let values = ir.attr(op, "values").and_then(Attr::as_array).unwrap_or_default();
    let (mut size, mut parts) = (0, Vec::new());
    for constant in values.iter().filter_map(Attr::as_dense) {
        let data = constant.data();
        parts.push((size, if constant.is_splat() { Blob::new(data.repeat(constant.len())) } else { data.clone() }));
        size += pooled_size(constant);
    }
    (size.max(ALIGNMENT as usize), parts)
}

/// The tensor type that the outside sees in a `stream.tensor.import` or `stream.tensor.export`.
pub fn encoding(ir: &Ir, op: Op) -> &Type {
    ir.attr(op, "encoding").and_then(Attr::as_type).expect("the op has an encoding")
}

fn verify_encoding(ir: &Ir, op: Op) -> Verdict {
    let ty = encoding(ir, op);
    ensure!(ty.is_tensor(), "needs a ranked tensor type, but has {ty}");
    ensure!(ty.dynamic_dim_count() == ir.port(op, "dims").len(), "needs each dynamic size of {ty}");
    Ok(())
}

fn verify_pack(ir: &Ir, op: Op) -> Verdict {
    let (slices, lifetimes) = (ir.operands(op).len(), ir.array_attr(op, "lifetimes"));
    ensure!(
        lifetimes.len() == 2 * slices && ir.results(op).len() == slices + 1,
        "needs a lifetime and an offset per slice"
    );
    ensure!(lifetimes.chunks(2).all(|steps| steps[0] <= steps[1]), "has a lifetime that ends before it starts");
    Ok(())
}
