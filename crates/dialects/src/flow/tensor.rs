//! What the host does with tensors between dispatches.

use super::syntax::verify_dims;
use super::tensor_folds as fold;
use tilery_ir::definition::{AttrKind, Directive, INDEX, TENSOR, Verdict, attr, element_of, many, one, same_as};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Ir, Op, OpDef, Signedness, Traits, Type, ensure};

crate::define_ops! { TENSOR_OPS:
    TENSOR_DYNAMIC_CONSTANT = OpDef::new("flow.tensor.dynamic_constant", "A constant whose sizes are hidden")
        .attrs(&[attr("value", AttrKind::Such("dense elements or a named parameter", super::parameter::is_tensor))])
        .results(&[one("result", TENSOR)])
        .format("attr-dict $value `->` type($result)")
        .verify(verify_dynamic_constant)
        .fold(fold::dynamic_constant);
    TENSOR_EMPTY = OpDef::new("flow.tensor.empty", "A tensor whose elements are undefined")
        .pure()
        .operands(&[many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("`:` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"))
        .fold(fold::empty);
    TENSOR_ALLOCA = OpDef::new("flow.tensor.alloca", "As flow.tensor.empty, but never merged with another")
        .with(Traits::ERASABLE)
        .operands(&[many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("`:` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"));
    TENSOR_SPLAT = OpDef::new("flow.tensor.splat", "A tensor with one value everywhere")
        .pure()
        .operands(&[one("value", element_of("result")), many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("$value `:` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(verify_splat)
        .fold(fold::splat);
    TENSOR_LOAD = OpDef::new("flow.tensor.load", "Reads one element on the host")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("source", TENSOR), many("source_dims", INDEX), many("indices", INDEX)])
        .results(&[one("result", element_of("source"))])
        .format("$source (`[` $indices^ `]`)? `:` type($source) (`{` $source_dims^ `}`)? attr-dict-with-keyword")
        .verify(verify_load)
        .fold(fold::load);
    TENSOR_STORE = OpDef::new("flow.tensor.store", "A tensor with one element replaced")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[one("value", element_of("target")), one("target", TENSOR), many("target_dims", INDEX), many("indices", INDEX)])
        .results(&[one("result", same_as("target"))])
        .format("$value `,` $target (`[` $indices^ `]`)? `:` type($target) (`{` $target_dims^ `}`)? attr-dict-with-keyword")
        .verify(verify_store)
        .fold(fold::store);
    TENSOR_SLICE = OpDef::new("flow.tensor.slice", "A copy of a window of a tensor")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[
            one("source", TENSOR),
            many("source_dims", INDEX),
            many("start_indices", INDEX),
            many("lengths", INDEX),
            many("result_dims", INDEX),
        ])
        .results(&[one("result", TENSOR)])
        .format("$source `[` $start_indices `for` $lengths `]` `:` type($source) (`{` $source_dims^ `}`)? \
                 `->` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(verify_slice)
        .fold(fold::slice);
    TENSOR_UPDATE = OpDef::new("flow.tensor.update", "A tensor with a window replaced by another tensor")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[
            one("target", same_as("result")),
            many("target_dims", INDEX),
            many("start_indices", INDEX),
            one("update", TENSOR),
            many("update_dims", INDEX),
        ])
        .results(&[one("result", TENSOR)])
        .format("$update `,` $target `[` $start_indices `]` `:` type($update) (`{` $update_dims^ `}`)? \
                 `->` custom<TiedResult>($target, type($result), $target_dims) attr-dict-with-keyword")
        .directives(&[TIED_RESULT])
        .verify(verify_update)
        .fold(fold::update);
    TENSOR_CLONE = OpDef::new("flow.tensor.clone", "A copy of a tensor")
        .pure()
        .operands(&[one("operand", same_as("result")), many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("$operand `:` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"))
        .fold(fold::clone);
}

/// `%operand as type{%sizes}`, given the operand, the result and the sizes. The operand may be left out.
const TIED_RESULT: Directive = Directive {
    name: "TiedResult",
    parse: |parser, state, names| {
        if parser.at("%") {
            let (start, tied) = (parser.offset(), parser.operand()?);
            if !parser.same_operand(state.operands(names[0])[0], tied) {
                return Err(parser.error_at(start, format!("the result can only be tied to the {}", names[0])));
            }
            parser.expect("as")?;
        }
        state.add_types(names[1], [parser.ty()?]);
        if parser.at("{") {
            state.add_operands(names[2], parser.delimited("{", "}", Parser::operand)?);
        }
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        printer.space();
        printer.value(ir.get(op, names[0]));
        printer.raw(format_args!(" as {}", ir.ty(ir.get(op, names[1]))));
        if let dims @ [_, ..] = ir.port(op, names[2]) {
            printer.delimited("{", "}", dims.iter().copied(), Printer::value);
        }
    },
};

fn verify_dynamic_constant(ir: &Ir, op: Op) -> Verdict {
    let (given, ty) = (ir.attr(op, "value").and_then(Attr::ty).expect("it has a type"), ir.ty(ir.result(op)));
    ensure!(crate::tensor::imported::may_be_equal(&given, ty), "cannot give a {given} as a {ty}");
    Ok(())
}

/// Checks that the port `list` has an entry for each axis of the tensor in the port `tensor`.
fn verify_rank(ir: &Ir, op: Op, tensor: &str, list: &str) -> Verdict {
    let (rank, found) = (ir.ty(ir.get(op, tensor)).rank(), ir.port(op, list).len());
    ensure!(rank == found, "needs {rank} {}, but has {found}", list.replace('_', " "));
    Ok(())
}

/// Whether flow's ops take scalars of this type.
pub fn is_primitive(ty: &Type) -> bool {
    let has_sign = matches!(ty, Type::Int(_, Signedness::Signed | Signedness::Unsigned));
    (ty.is_scalar() && !has_sign) || matches!(ty, Type::Complex(_))
}

fn verify_splat(ir: &Ir, op: Op) -> Verdict {
    let ty = ir.ty(ir.get(op, "value"));
    ensure!(is_primitive(ty), "takes an index, a signless integer, a float or a complex number, not {ty}");
    verify_dims(ir, op, "result", "result_dims")
}

fn verify_load(ir: &Ir, op: Op) -> Verdict {
    verify_rank(ir, op, "source", "indices")?;
    verify_dims(ir, op, "source", "source_dims")
}

fn verify_store(ir: &Ir, op: Op) -> Verdict {
    let ty = ir.ty(ir.get(op, "value"));
    let is_storable = is_primitive(ty) || (ty.is_vector() && ty.rank() > 0);
    ensure!(is_storable, "takes an index, a signless integer, a float, a complex number or a vector, not {ty}");
    verify_rank(ir, op, "target", "indices")?;
    verify_dims(ir, op, "target", "target_dims")
}

fn verify_part(ir: &Ir, op: Op, part: &str, whole: &str) -> Verdict {
    let [small, large] = [part, whole].map(|port| ir.ty(ir.get(op, port)));
    let is_alike = small.rank() == large.rank() && small.element() == large.element();
    ensure!(is_alike, "needs {small} to have the rank and the elements of {large}");
    verify_rank(ir, op, whole, "start_indices")?;
    [part, whole].into_iter().try_for_each(|port| verify_dims(ir, op, port, &format!("{port}_dims")))
}

fn verify_slice(ir: &Ir, op: Op) -> Verdict {
    verify_part(ir, op, "result", "source")?;
    verify_rank(ir, op, "source", "lengths")
}

fn verify_update(ir: &Ir, op: Op) -> Verdict {
    verify_part(ir, op, "update", "target")
}
