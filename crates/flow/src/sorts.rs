//! A merge sort needs as much memory again as it sorts, and a kernel has none whose size is open.

use tilery_dialects::{iree_codegen, linalg, linalg_ext, tensor};
use tilery_ir::{Attr, Builder, Op, Value};
use tilery_passes::Pass;

pub static GIVE_SORTS_SPARES: Pass = Pass::new(
    "tilery-give-sorts-spares",
    "Gives each sort a spare output to work in for each tensor that it sorts",
    |ir, root, _| {
        for op in ir.find_all(root, &linalg_ext::SORT) {
            if ir.attr(op, "has_spares").is_none() {
                add_spares(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

fn add_spares(b: &mut Builder, sort: Op) {
    let sorted = linalg::outputs(b, sort).to_vec();
    let spares: Vec<Value> = sorted.iter().map(|&tensor| tensor::empty_like(b, tensor)).collect();
    let (outputs, axis) = ([&sorted[..], &spares].concat(), linalg_ext::axis(b, sort) as i64);
    let (types, body) = (b.types(&outputs), b.ir.take_region(b.ir.regions(sort)[0]));
    let new = b.op(&linalg_ext::SORT).operands(&[]).operands(&outputs).results(types).region(body);
    let new = new.attr("dimension", axis).attr("has_spares", Attr::Unit).build();
    iree_codegen::copy_steering(b, sort, new);
    let results = b.results(new)[..sorted.len()].to_vec();
    b.replace_op(sort, &results);
}
