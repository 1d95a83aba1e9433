//! The hand-written parts of linalg's syntax.

use super::generic::fill_body;
use super::{ITERATOR_TYPE, IteratorKind, inputs, outputs};
use tilery_ir::definition::Directive;
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::{Attr, Attrs, Builder, InsertPoint, Location, Result, Type};

const GROUPS: [(&str, &str); 2] = [("ins", "inputs"), ("outs", "outputs")];
const LEADING_ATTRS: [&str; 4] = ["doc", "indexing_maps", "iterator_types", "library_call"];

/// `custom<InsOuts>()`: `ins(%a : type) outs(%b : type)`, for the ports `inputs` and `outputs`.
pub const INS_OUTS: Directive = Directive {
    name: "InsOuts",
    parse: |parser, state, _| GROUPS.into_iter().try_for_each(|(word, port)| parse_group(parser, state, word, port)),
    print: |printer, op, _| {
        for (keyword, values) in [("ins", inputs(printer.ir, op)), ("outs", outputs(printer.ir, op))] {
            if !values.is_empty() {
                printer.literal(keyword);
                printer.raw("(");
                printer.values(values);
                printer.raw(" : ");
                printer.value_types(values);
                printer.raw(")");
            }
        }
    },
};

/// `keyword(%a, %b : type, type)`, if that comes next.
pub(super) fn parse_group(parser: &mut Parser, state: &mut OpState, keyword: &str, port: &str) -> Result<()> {
    if !parser.eat(keyword) {
        return Ok(());
    }
    parser.expect("(")?;
    state.add_operands(port, parser.operand_list()?);
    if parser.eat(":") {
        state.add_types(port, parser.type_list()?);
    }
    parser.expect(")")
}

/// `custom<ResultTypes>(type($results))`: `-> types`, if there are any.
pub const RESULT_TYPES: Directive = Directive {
    name: "ResultTypes",
    parse: |parser, state, args| {
        state.add_types(args[0], if parser.eat("->") { parser.result_types()? } else { Vec::new() });
        Ok(())
    },
    print: |printer, op, args| {
        let types = printer.ir.types(printer.ir.port(op, args[0]));
        if !types.is_empty() {
            printer.raw(" -> ");
            printer.result_types(&types);
        }
    },
};

/// All of a `linalg.generic` before its body. Iterator types are written as strings here.
pub(super) const GENERIC_HEAD: Directive = Directive {
    name: "GenericHead",
    parse: |parser, state, _| {
        let leading = parser.attribute()?;
        state.attrs.extend(leading.as_dict().ok_or_else(|| parser.error("expected a dictionary before this"))?.clone());
        if let Some(kinds) = state.attrs.get("iterator_types").and_then(Attr::as_array) {
            let typed = kinds.iter().map(|kind| match kind.as_str() {
                Some("parallel") => IteratorKind::Parallel.into(),
                Some("reduction") => IteratorKind::Reduction.into(),
                _ => kind.clone(),
            });
            state.attrs.set("iterator_types", Attr::array(typed));
        }
        (INS_OUTS.parse)(parser, state, &[])?;
        if parser.eat("attrs") {
            parser.expect("=")?;
            state.attrs.extend(parser.attr_dict()?);
        }
        Ok(())
    },
    print: |printer, op, _| {
        let given = LEADING_ATTRS.into_iter().filter_map(|name| Some((name, printer.ir.attr(op, name)?.clone())));
        let mut leading = given.fold(Attrs::default(), |attrs, (name, attr)| attrs.with(name, attr));
        let kinds = leading.get("iterator_types").and_then(Attr::as_array).unwrap_or_default();
        let words = kinds.iter().filter_map(|kind| kind.as_instance(&ITERATOR_TYPE)?.get("value").cloned());
        leading.set("iterator_types", Attr::array(words));
        printer.space();
        printer.dict(leading.iter());
        (INS_OUTS.print)(printer, op, &[]);
        printer.attr_dict(op, &LEADING_ATTRS, "attrs = ");
    },
};

/// The body of a `linalg.fill`, which its custom form leaves out.
pub(super) const FILL_BODY: Directive = Directive {
    name: "FillBody",
    parse: |parser, state, _| {
        let types: Vec<Type> =
            GROUPS.iter().flat_map(|(_, port)| state.types(port)).map(|ty| ty.element().clone()).collect();
        if types.len() != 2 {
            return Err(parser.error("'linalg.fill' needs one input and one output before this"));
        }
        let nowhere = InsertPoint::End(parser.ir.new_block(&[]));
        state.add_region("region", fill_body(&mut Builder::new(&mut parser.ir, nowhere, Location::UNKNOWN), &types));
        Ok(())
    },
    print: |_, _, _| {},
};
