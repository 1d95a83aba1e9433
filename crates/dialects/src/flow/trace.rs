//! Showing tensors while a program runs.

use super::{dims_of, size_count, verify_dims};
use tilery_ir::OpDef;
use tilery_ir::definition::{AttrKind, Directive, INDEX, TENSOR, attr, many};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;

crate::define_ops! { TRACE_OPS:
    TENSOR_TRACE = OpDef::new("flow.tensor.trace", "Writes tensors to standard error, under a key")
        .attrs(&[attr("key", AttrKind::Str)])
        .operands(&[many("values", TENSOR), many("value_dims", INDEX)])
        .format("$key `=` custom<SizedValues>($values, type($values), $value_dims) attr-dict-with-keyword")
        .directives(&[SIZED_VALUES])
        .verify(|ir, op| verify_dims(ir, op, "values", "value_dims"));
}

/// On a trace: the element type that the source gave each value, since later phases know neither signs nor complex numbers.
pub const SHOWN_AS_ATTR: &str = "tilery.shown_as";

/// `[%a : tensor<?xf32>{%size}, ..]`.
const SIZED_VALUES: Directive = Directive {
    name: "SizedValues",
    parse: |parser, state, _| {
        let values = parser.delimited("[", "]", |parser| {
            let value = parser.operand()?;
            parser.expect(":")?;
            let ty = parser.ty()?;
            let dims = if size_count(&ty) > 0 { parser.delimited("{", "}", Parser::operand)? } else { Vec::new() };
            Ok((value, ty, dims))
        })?;
        state.add_operands("values", values.iter().map(|value| value.0));
        state.add_types("values", values.iter().map(|value| value.1.clone()));
        state.add_operands("value_dims", values.into_iter().flat_map(|value| value.2));
        Ok(())
    },
    print: |printer, op, _| {
        let (ir, values) = (printer.ir, printer.ir.port(op, "values"));
        let sized = values.iter().zip(dims_of(ir, values, ir.port(op, "value_dims")));
        printer.delimited(" [", "]", sized, |printer, (&value, dims)| {
            printer.value(value);
            printer.raw(" : ");
            printer.ty(ir.ty(value));
            if !dims.is_empty() {
                printer.delimited("{", "}", dims.iter().copied(), Printer::value);
            }
        });
    },
};
