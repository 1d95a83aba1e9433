//! Lists that mix constants and values, such as `[0, %offset]`.

use tilery_ir::definition::Directive;
use tilery_ir::{Attr, DYNAMIC};

/// `custom<DynamicIndexList>($values, $static_values)`.
pub const DYNAMIC_INDEX_LIST: Directive = Directive {
    name: "DynamicIndexList",
    parse: |parser, state, args| {
        let entries = parser.delimited("[", "]", |parser| {
            if !parser.at("%") {
                return parser.integer();
            }
            state.add_operands(args[0], [parser.operand()?]);
            Ok(DYNAMIC)
        })?;
        state.attrs.set(args[1], Attr::i64_array(entries));
        Ok(())
    },
    print: |printer, op, args| {
        let ir = printer.ir;
        let mut values = ir.port(op, args[0]).iter();
        printer.literal("[");
        printer.delimited("", "]", ir.array_attr(op, args[1]), |printer, &entry| match entry {
            DYNAMIC => printer.value(*values.next().expect("a value for each dynamic entry")),
            _ => printer.raw(entry),
        });
    },
};
