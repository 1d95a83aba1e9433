//! Commands on ranges of resources.

use super::{BYTES, EXECUTABLE_EXPORT, PATTERN};
use crate::iree_tensor_ext::Access;
use tilery_ir::definition::{AttrKind, Directive, INDEX, TypeRule, Verdict, attr, many, one};
use tilery_ir::{Attr, Ir, Op, OpDef, Traits, Type, Value, ensure};

crate::define_ops! { COMMAND_OPS:
    CMD_EXECUTE = OpDef::new("stream.cmd.execute", "Runs commands one after the other, and waits for them")
        .with(Traits::NO_TERMINATOR.and(Traits::SINGLE_BLOCK))
        .regions(&["body"])
        .format("attr-dict-with-keyword $body")
        .verify(verify_execute);
    CMD_FILL = OpDef::new("stream.cmd.fill", "Repeats four bytes over a range whose length is a multiple of four")
        .parents(&["stream.cmd.execute"])
        .operands(&[one("pattern", PATTERN), one("target", BYTES), one("target_offset", INDEX), one("length", INDEX)])
        .format("$pattern `,` $target `[` $target_offset `for` $length `]` attr-dict `:` type($pattern)");
    CMD_COPY = OpDef::new("stream.cmd.copy", "Copies bytes between ranges that do not overlap")
        .parents(&["stream.cmd.execute"])
        .operands(&[
            one("source", BYTES),
            one("source_offset", INDEX),
            one("target", BYTES),
            one("target_offset", INDEX),
            one("length", INDEX),
        ])
        .format("$source `[` $source_offset `]` `,` $target `[` $target_offset `]` `,` $length attr-dict");
    /// Read its ranges with [`bound_ranges`].
    CMD_DISPATCH = OpDef::new("stream.cmd.dispatch", "Runs an export of an executable on ranges of resources")
        .parents(&["stream.cmd.execute"])
        .operands(&[
            many("workload", INDEX),
            many("uniform_operands", TypeRule::Such("a scalar", Type::is_scalar)),
            many("resources", BYTES),
            many("resource_offsets", INDEX),
            many("resource_lengths", INDEX),
        ])
        .attrs(&[attr("entry_point", AttrKind::Symbol), attr("resource_accesses", AttrKind::I64Array)])
        .format("$entry_point (`[` $workload^ `]`)? (`(` $uniform_operands^ `:` type($uniform_operands) `)`)? \
                 custom<Ranges>($resource_accesses, $resources, $resource_offsets, $resource_lengths) attr-dict")
        .directives(&[RANGES])
        .verify(verify_dispatch)
        .verify_symbol("entry_point", verify_export);
}

/// What one binding of a `stream.cmd.dispatch` is bound to.
#[derive(Clone, Copy, Debug)]
pub struct BoundRange {
    pub access: Access,
    pub resource: Value,
    pub offset: Value,
    pub length: Value,
}

pub fn bound_ranges(ir: &Ir, dispatch: Op) -> Vec<BoundRange> {
    let [resources, offsets, lengths] =
        ["resources", "resource_offsets", "resource_lengths"].map(|port| ir.port(dispatch, port));
    let range = |(index, &access): (usize, &i64)| {
        Some(BoundRange {
            access: *Access::ALL.get(access as usize)?,
            resource: *resources.get(index)?,
            offset: *offsets.get(index)?,
            length: *lengths.get(index)?,
        })
    };
    ir.array_attr(dispatch, "resource_accesses").iter().enumerate().filter_map(range).collect()
}

/// In the order of [`Access::ALL`].
const ACCESS_WORDS: &[&str] = &["ro", "rw", "wo"];

/// `{ ro %resource[%offset for %length], .. }`.
const RANGES: Directive = Directive {
    name: "Ranges",
    parse: |parser, state, names| {
        let accesses = parser.delimited("{", "}", |parser| {
            let access = parser.one_of(ACCESS_WORDS)?;
            for (port, next) in names[1..].iter().zip(["[", "for", "]"]) {
                state.add_operands(port, [parser.operand()?]);
                parser.expect(next)?;
            }
            Ok(access as i64)
        })?;
        state.attrs.set(names[0], Attr::i64_array(accesses));
        Ok(())
    },
    print: |printer, op, _| {
        printer.delimited(" {", "", bound_ranges(printer.ir, op), |printer, range| {
            printer.newline();
            printer.raw(format_args!("  {} ", ACCESS_WORDS[range.access as usize]));
            for (value, next) in [(range.resource, "["), (range.offset, " for "), (range.length, "]")] {
                printer.value(value);
                printer.raw(next);
            }
        });
        printer.newline();
        printer.raw("}");
    },
};

fn verify_execute(ir: &Ir, op: Op) -> Verdict {
    let body = ir.child_blocks(op).next().ok_or("needs a body")?;
    let is_command = |inner| [&CMD_FILL, &CMD_COPY, &CMD_DISPATCH, &super::CMD_COLLECTIVE].contains(&ir.def(inner));
    ensure!(ir.args(body).is_empty() && ir.iter_ops(body).all(is_command), "can hold only commands");
    Ok(())
}

fn verify_dispatch(ir: &Ir, op: Op) -> Verdict {
    let ranges = bound_ranges(ir, op).len();
    let ports = ["resources", "resource_offsets", "resource_lengths"];
    ensure!(
        ports.iter().all(|port| ir.port(op, port).len() == ranges),
        "needs an access, offset and length per resource"
    );
    Ok(())
}

pub(super) fn verify_export(ir: &Ir, dispatch: Op, export: Op) -> Verdict {
    let is_export = ir.is(export, &EXECUTABLE_EXPORT) || ir.is(export, &crate::hal::executable::EXPORT);
    ensure!(is_export, "must name the export of an executable");
    let (wanted, found) =
        (ir.child_blocks(export).next().map(|block| ir.args(block).len()), ir.port(dispatch, "workload").len());
    ensure!(wanted.is_none_or(|wanted| wanted == found), "has a workload of {found}, which its export does not take");
    Ok(())
}
