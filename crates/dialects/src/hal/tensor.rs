//! Where tensors enter and leave a program.

use super::devices::ANY_AFFINITY;
use super::host::fence;
use crate::flow::syntax::verify_dims;
use tilery_abi::hal::element::{from_name, is_packed};
use tilery_ir::definition::{AttrKind, Directive, INDEX, TENSOR, TypeRule, Verdict, attr, many, one, optional_attr};
use tilery_ir::definition::{AttrSpec, optional, same_as};
use tilery_ir::{Attr, Attrs, Ir, Op, OpDef, ParametricDef, Traits, Type, ensure};

pub static BUFFER_VIEW: ParametricDef =
    ParametricDef::new("hal.buffer_view", "A buffer with a shape and an element type");

pub fn buffer_view() -> Type {
    BUFFER_VIEW.ty(Attrs::default())
}

const VIEW: TypeRule = TypeRule::Exactly(buffer_view);
const FENCE: TypeRule = TypeRule::Exactly(fence);
const NAME: AttrSpec = optional_attr("name", AttrKind::Str);
const AFFINITY: AttrSpec = optional_attr("affinity", ANY_AFFINITY);

/// `outside as inside`, or one type for both.
const TYPE_ALIAS: Directive = Directive {
    name: "TypeAlias",
    parse: |parser, state, names| {
        let outside = parser.ty()?;
        state.attrs.set(names[0], outside.clone());
        state.add_types(names[1], [if parser.eat("as") { parser.ty()? } else { outside }]);
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        let inside = ir.ty(ir.get(op, names[1]));
        printer.space();
        if let Some(outside) = ir.attr(op, names[0]).and_then(Attr::as_type).filter(|&outside| outside != inside) {
            printer.raw(format_args!("{outside} as "));
        }
        printer.ty(inside);
    },
};

crate::define_ops! { TENSOR_OPS:
    /// Checks the view's type and shape, so it stays even when its result is unused.
    TENSOR_IMPORT = OpDef::new("hal.tensor.import", "The tensor in a buffer view")
        .operands(&[one("source", VIEW), many("result_dims", INDEX), many("view_dims", INDEX), optional("wait_fence", FENCE)])
        .results(&[one("target", TENSOR)])
        .attrs(&[attr("target_encoding", AttrKind::Type), NAME, AFFINITY, optional_attr("consume", AttrKind::Unit)])
        .format("(`on` `(` $affinity^ `)`)? (`wait` `(` $wait_fence^ `)` `=` `` `>` ` `)? (`consume` $consume^)? \
                 $source ($name^)? `:` type($source) `->` custom<TypeAlias>($target_encoding, type($target)) \
                 (`{` $result_dims^ `}`)? (`view` `{` $view_dims^ `}`)? attr-dict")
        .directives(&[TYPE_ALIAS])
        .verify(|ir, op| verify_encoding(ir, op, "target", "target_encoding", "result_dims"));
    TENSOR_EXPORT = OpDef::new("hal.tensor.export", "A buffer view of a tensor")
        .pure()
        .operands(&[one("source", TENSOR), many("source_dims", INDEX), many("view_dims", INDEX)])
        .results(&[one("target", VIEW)])
        .attrs(&[attr("source_encoding", AttrKind::Type), NAME, AFFINITY])
        .format("(`on` `(` $affinity^ `)`)? \
                 $source ($name^)? `:` custom<TypeAlias>($source_encoding, type($source)) (`{` $source_dims^ `}`)? \
                 (`view` `{` $view_dims^ `}`)? `->` type($target) attr-dict")
        .directives(&[TYPE_ALIAS])
        .verify(|ir, op| verify_encoding(ir, op, "source", "source_encoding", "source_dims"));
    TENSOR_BARRIER = OpDef::new("hal.tensor.barrier", "Signals a fence when tensors are ready")
        .operands(&[many("sources", TENSOR), one("signal_fence", FENCE)])
        .results(&[many("results", same_as("sources"))])
        .format("`join` `` `(` $sources `:` type($sources) `)` `=` `` `>` ` ` $signal_fence `:` type($signal_fence) \
                 attr-dict-with-keyword")
        .verify(|ir, op| {
            ensure!(ir.types(ir.port(op, "sources")) == ir.types(ir.results(op)), "needs a result like each source");
            Ok(())
        });
    BUFFER_VIEW_DIM = OpDef::new("hal.buffer_view.dim", "One size of a buffer view")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("buffer_view", VIEW)])
        .results(&[one("result", INDEX)])
        .attrs(&[attr("index", AttrKind::Index)])
        .format("`<` $buffer_view `:` type($buffer_view) `>` `[` $index `]` `:` type($result) attr-dict-with-keyword");
}

/// Whether `inside` is the row of bytes that the elements of `outside` share. The op's `view_dims` are then the
/// dynamic sizes of `outside`.
pub fn holds_packed(outside: &Type, inside: &Type) -> bool {
    let Some(bits) = outside.element().bits().filter(|&bits| is_packed(bits)) else { return false };
    let bytes = outside.element_count().map(|count| (count as u64).div_ceil((8 / bits).into()) as i64);
    let fits = bytes.zip(inside.element_count()).is_none_or(|(needed, found)| needed == found);
    outside.is_tensor() && inside.rank() == 1 && *inside.element() == Type::I8 && fits
}

/// The tensor type itself if a view can show its bytes as they are, and else that of the integers that store its elements.
pub fn viewable(ty: &Type) -> Type {
    let element = ty.element();
    if from_name(&element.to_string()).is_some() && !element.bits().is_some_and(is_packed) {
        return ty.clone();
    }
    ty.with_element(Type::int(8 * element.storage_bytes().unwrap_or(1) as u32))
}

fn verify_encoding(ir: &Ir, op: Op, tensor: &str, encoding: &str, dims: &str) -> Verdict {
    let inside = ir.ty(ir.get(op, tensor));
    let outside = ir.attr(op, encoding).and_then(Attr::as_type).expect("the attribute is a type");
    let same_bytes = outside.element().storage_bytes() == inside.element().storage_bytes();
    let is_packed = holds_packed(outside, inside);
    let holds_parts = outside.is_tensor() && crate::complex::interleaved(outside).as_ref() == Some(inside);
    ensure!(
        is_packed || holds_parts || (outside.is_tensor() && outside.shape() == inside.shape() && same_bytes),
        "cannot read {outside} as {inside}"
    );
    let needed = if is_packed { outside.dynamic_dim_count() } else { 0 };
    ensure!(ir.port(op, "view_dims").len() == needed, "needs {needed} sizes for its view");
    verify_dims(ir, op, tensor, dims)
}
