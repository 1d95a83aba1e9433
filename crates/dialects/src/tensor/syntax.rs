//! Lists that mix constants and values, such as `[0, %offset]`.

use tilery_ir::definition::Directive;
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, DYNAMIC, Op, Result};

/// `custom<DynamicIndexList>($values, $static_values)`.
pub const DYNAMIC_INDEX_LIST: Directive = Directive {
    name: "DynamicIndexList",
    parse: |parser, state, args| parse_list(parser, state, args, ["[", "]"]),
    print: |printer, op, args| print_list(printer, op, args, ["[", "]"]),
};

/// The same in parentheses.
pub const DYNAMIC_INDEX_TUPLE: Directive = Directive {
    name: "DynamicIndexTuple",
    parse: |parser, state, args| parse_list(parser, state, args, ["(", ")"]),
    print: |printer, op, args| print_list(printer, op, args, ["(", ")"]),
};

fn parse_list(parser: &mut Parser, state: &mut OpState, args: &[&'static str], [open, close]: [&str; 2]) -> Result<()> {
    let entries = parser.delimited(open, close, |parser| {
        if !parser.at("%") {
            return parser.integer();
        }
        state.add_operands(args[0], [parser.operand()?]);
        Ok(DYNAMIC)
    })?;
    state.attrs.set(args[1], Attr::i64_array(entries));
    Ok(())
}

fn print_list(printer: &mut Printer, op: Op, args: &[&'static str], [open, close]: [&str; 2]) {
    let ir = printer.ir;
    let mut values = ir.port(op, args[0]).iter();
    printer.literal(open);
    printer.delimited("", close, ir.array_attr(op, args[1]), |printer, &entry| match entry {
        DYNAMIC => printer.value(*values.next().expect("a value for each dynamic entry")),
        _ => printer.raw(entry),
    });
}
