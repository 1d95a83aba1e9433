//! What the ports of vector ops cannot say.

use super::CombiningKind;
use tilery_ir::definition::Verdict;
use tilery_ir::{Attr, DYNAMIC, Ir, Op, Type, ensure};

fn port_type<'a>(ir: &'a Ir, op: Op, port: &str) -> &'a Type {
    ir.ty(ir.get(op, port))
}

fn lanes(ir: &Ir, op: Op, port: &str) -> i64 {
    port_type(ir, op, port).shape()[0]
}

fn same_element(ir: &Ir, op: Op, port: &str, other: &str) -> Verdict {
    let same = port_type(ir, op, port).element() == port_type(ir, op, other).element();
    ensure!(same, "needs '{port}' and '{other}' to have the same element type");
    Ok(())
}

pub(super) fn access(ir: &Ir, op: Op, data: &str) -> Verdict {
    crate::memref::verify_indices(ir, op, "base")?;
    if ir.is(op, &super::GATHER) || ir.is(op, &super::SCATTER) {
        ensure!(lanes(ir, op, "index_vec") == lanes(ir, op, data), "needs one offset for each lane");
    }
    same_element(ir, op, "base", data)
}

pub(super) fn position(ir: &Ir, op: Op, vector: &str) -> Verdict {
    let valid = match (ir.array_attr(op, "static_position"), ir.port(op, "dynamic_position")) {
        ([DYNAMIC], [_]) => true,
        ([lane], []) => (0..lanes(ir, op, vector)).contains(lane),
        _ => false,
    };
    ensure!(valid, "needs one position, within the vector");
    Ok(())
}

pub(super) fn shuffle(ir: &Ir, op: Op) -> Verdict {
    let (mask, total) = (ir.array_attr(op, "mask"), lanes(ir, op, "v1").saturating_add(lanes(ir, op, "v2")));
    ensure!(mask.iter().all(|lane| (-1..total).contains(lane)), "needs lanes below {total}, or -1 for any");
    ensure!(mask.len() as i64 == lanes(ir, op, "result"), "needs one entry in its mask for each lane of the result");
    same_element(ir, op, "v1", "v2")?;
    same_element(ir, op, "v1", "result")
}

pub(super) fn interleave(ir: &Ir, op: Op) -> Verdict {
    let doubled = lanes(ir, op, "lhs").checked_mul(2) == Some(lanes(ir, op, "result"));
    ensure!(doubled, "needs a result of twice the lanes");
    same_element(ir, op, "lhs", "result")
}

pub(super) fn bitcast(ir: &Ir, op: Op) -> Verdict {
    let bits = |port| i64::from(port_type(ir, op, port).element().bits()?).checked_mul(lanes(ir, op, port));
    ensure!(bits("source").is_some() && bits("source") == bits("result"), "must keep the number of bits");
    Ok(())
}

pub(super) fn shape_cast(ir: &Ir, op: Op) -> Verdict {
    let count = |port| port_type(ir, op, port).element_count();
    ensure!(count("source") == count("result"), "must keep the number of lanes");
    same_element(ir, op, "source", "result")
}

pub(super) fn reduction(ir: &Ir, op: Op) -> Verdict {
    use CombiningKind::*;
    let element = port_type(ir, op, "dest");
    let fits = match CombiningKind::of(ir, op) {
        Add | Mul => element.is_scalar(),
        MinNumF | MaxNumF | MinimumF | MaximumF => element.is_float(),
        MinUI | MinSI | MaxUI | MaxSI | And | Or | Xor => element.is_int_or_index(),
    };
    ensure!(fits, "has a kind that does not apply to {element}");
    Ok(())
}

pub(super) fn slice(ir: &Ir, op: Op) -> Verdict {
    let list = |name| ir.attr(op, name).and_then(Attr::to_ints).unwrap_or_default();
    let size = lanes(ir, op, "result");
    ensure!(list("sizes") == [size] && list("strides") == [1], "needs the size of its result and a stride of 1");
    let within = matches!(list("offsets")[..], [offset] if (0..=lanes(ir, op, "source") - size).contains(&offset));
    ensure!(within, "needs one offset that keeps the slice within the vector");
    same_element(ir, op, "source", "result")
}
