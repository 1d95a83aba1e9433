//! The ops on buffers and lists.

use super::types::{A_BUFFER, A_LIST, is_ref, item_type, object_type};
use tilery_ir::definition::{Port, Verdict};
use tilery_ir::{Ir, Op, OpDef, ensure};

fn joined(ports: &[Port], element: impl Fn(&str) -> String) -> String {
    ports.iter().map(|port| element(port.name)).collect::<Vec<_>>().join(" `,` ")
}

/// The op `vm.buffer.VERB`, whose ports come from its instruction.
pub(super) fn define_buffer_op(name: &'static str, verb: &str, operands: &mut [Port], results: &mut [Port]) -> OpDef {
    let listed = joined(operands, |port| format!("${port}"));
    let typed = |types: &str| format!("{listed} attr-dict `:` {types}");
    let gives = "type($first) `->` type($result)";
    let (summary, format) = match verb {
        "alloc" => ("New bytes, all zero", typed("type($result)")),
        "clone" => ("A copy of a range of bytes", typed(gives)),
        "length" => ("How many bytes a buffer has", typed(gives)),
        "hash" => ("The SipHash-2-4 of a range of bytes", typed(gives)),
        "copy" => ("Copies bytes", typed("type($first) `->` type($third)")),
        "compare" => ("Gives 1 if two ranges of bytes are equal, else 0", typed("type($first) `,` type($third)")),
        "fill" => ("Sets a range of elements to one value", typed("type($fourth) `->` type($first)")),
        "load" => ("Reads an element", format!("$first `[` $second `]` attr-dict `:` {gives}")),
        _ => (
            "Writes an element",
            "$third `,` $first `[` $second `]` attr-dict `:` type($third) `->` type($first)".into(),
        ),
    };
    match verb {
        "alloc" => results[0].rule = A_BUFFER,
        "clone" => [operands[0].rule, results[0].rule] = [A_BUFFER; 2],
        "copy" | "compare" => [operands[0].rule, operands[2].rule] = [A_BUFFER; 2],
        _ => operands[0].rule = A_BUFFER,
    }
    OpDef::new(name, summary).format(format.leak())
}

/// The op `vm.list.VERB`, whose ports come from its instruction.
pub(super) fn define_list_op(name: &'static str, verb: &str, operands: &mut [Port], results: &mut [Port]) -> OpDef {
    let (listed, types) =
        (joined(operands, |port| format!("${port}")), joined(operands, |port| format!("type(${port})")));
    let gives = if results.is_empty() { "" } else { "`->` type($result)" };
    let op =
        |summary| OpDef::new(name, summary).format(format!("{listed} attr-dict `:` `(` {types} `)` {gives}").leak());
    if verb == "alloc" { &mut results[0] } else { &mut operands[0] }.rule = A_LIST;
    match verb {
        "alloc" => op("A new, empty list with room for some items"),
        "reserve" => op("Makes room in a list"),
        "size" => op("How many items a list has"),
        "resize" => op("Cuts a list short, or fills it up with zeros or nulls"),
        "get" => op("An item of a list").verify(verify_item),
        _ => op("Replaces an item of a list").verify(verify_item),
    }
}

fn verify_item(ir: &Ir, op: Op) -> Verdict {
    let Some(held) = item_type(ir.ty(ir.operand(op, 0))) else { return Ok(()) };
    let used = ir.ty(ir.results(op).first().copied().unwrap_or_else(|| ir.operand(op, 2)));
    // Numbers are converted on their way in and out.
    let same_object = object_type(held).zip(object_type(used)).is_none_or(|(held, used)| held == used);
    ensure!(if is_ref(used) { is_ref(held) && same_object } else { !is_ref(held) }, "uses a list of {held} for {used}");
    Ok(())
}
