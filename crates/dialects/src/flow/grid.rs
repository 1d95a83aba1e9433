//! The regions that count a dispatch's workgroups, for dispatches that come without one.

use super::{RETURN, WORKGROUP_COUNT, WORKGROUP_ID};
use crate::arith::ArithBuilder;
use crate::iree_tensor_ext as ext;
use tilery_ir::{Attr, Block, Builder, InsertPoint, Ir, Op, Region, Result, Type, Value};

/// Whether the kernel in `op` asks where in the grid it runs, and so shares out its own work.
pub fn is_read_by(ir: &Ir, op: Op) -> bool {
    ir.descendants(op).into_iter().any(|inner| ir.is(inner, &WORKGROUP_ID) || ir.is(inner, &WORKGROUP_COUNT))
}

const KEPT: &str = "tilery.kept";

/// Says, on the op that ends a count region, that codegen may not choose another grid.
pub fn keep_count(ir: &mut Ir, end: Op) {
    ir.set_attr(end, KEPT, Attr::Unit);
}

pub fn is_count_kept(ir: &Ir, export: Op) -> bool {
    ir.child_blocks(export).any(|count| ir.attr(ir.terminator(count), KEPT).is_some())
}

fn start_count<'b>(b: &'b mut Builder, region: Region, workload: usize) -> (Builder<'b>, Vec<Value>) {
    b.blocks(region).to_vec().into_iter().for_each(|old| b.erase_block(old));
    let block = b.append_block(region, &vec![Type::Index; workload]);
    let args = b.args(block).to_vec();
    (b.at(InsertPoint::End(block)), args)
}

/// Makes the last region of `op` take a workload of this length as the counts along x, y and z.
pub fn count_as_given(ir: &mut Ir, op: Op, workload: usize) -> Result<()> {
    if workload > 3 {
        let error = ir.error(op, format!("a workload of {workload} values is no grid of three axes"));
        return Err(error.help("add a region that computes the counts of workgroups from it"));
    }
    let (region, mut b) = (ir.regions(op)[ir.regions(op).len() - 1], Builder::before(ir, op));
    let (mut b, mut counts) = start_count(&mut b, region, workload);
    counts.resize_with(3, || b.index(1));
    b.op(&RETURN).operands(&counts).build();
    Ok(())
}

/// Makes the last region of `op` leave the count to codegen. The workload must be the `index` arguments of `kernel`.
pub fn count_in_codegen(ir: &mut Ir, op: Op, kernel: Block) {
    let owner = ir.block_owner(kernel).expect("a kernel is in an op");
    for stale in ir.find_all(owner, &ext::WORKLOAD_ORDINAL) {
        ir.replace_op(stale, &[ir.operand(stale, 0)]);
    }
    let args: Vec<Value> = ir.args(kernel).iter().copied().filter(|&arg| ir.ty(arg).is_index()).collect();
    let (region, mut b) = (ir.regions(op)[ir.regions(op).len() - 1], Builder::before(ir, op));
    b.point = InsertPoint::start(&b, kernel);
    for (ordinal, &arg) in args.iter().enumerate() {
        let marked =
            b.op(&ext::WORKLOAD_ORDINAL).operand(arg).attr("ordinal", Attr::index(ordinal as i64)).value(Type::Index);
        b.replace_uses_if(arg, marked, |ir, used| ir.producer(marked) != Some(used.op));
    }
    let (mut b, workload) = start_count(&mut b, region, args.len());
    let op = b.op(&ext::WORKGROUP_COUNT_FROM_SLICE).operands(&workload).results(vec![Type::Index; 3]).build();
    let counts = b.results(op).to_vec();
    b.op(&RETURN).operands(&counts).build();
}

/// Gives a dispatch the workload that [`count_in_codegen`] expects.
pub fn pass_indices_as_workload(ir: &mut Ir, dispatch: Op) {
    let mut workload = ir.port(dispatch, "arguments").to_vec();
    workload.retain(|&argument| ir.ty(argument).is_index());
    ir.set_port(dispatch, "workload", &workload);
}
