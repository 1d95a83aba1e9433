//! Which operands are encoded, and how.

use super::panels::panels_of;
use super::region_around;
use crate::constants::ConstantExprs;
use crate::views::attention_ops;
use tilery_dialects::encoding::{self, HINT_ATTR};
use tilery_dialects::linalg::{self, Contraction, PackedWeights};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::variants;
use tilery_ir::{Attr, Builder, Ir, Op, Result};
use tilery_passes::{Options, Pass};

pub static ANNOTATE_HINTS: Pass = Pass::new(
    "iree-dispatch-creation-annotate-data-tiling-hints",
    "Marks the contractions whose right-hand side is worth packing into panels",
    annotate,
)
.options(&[RUN_TIME_OPERANDS])
.optional(true);

pub static SET_ENCODING: Pass = Pass::new(
    "iree-dispatch-creation-set-encoding",
    "Gives the right-hand side of each marked contraction the encoding of its panels",
    |ir, root, _| {
        let mut hinted = ir.find_all(root, &linalg::GENERIC);
        hinted.retain(|&op| ir.attr(op, HINT_ATTR).is_some());
        let target = variants::packing_target(ir, root);
        for op in hinted {
            let Some((rhs, layout)) = panels_of(ir, &target, op) else {
                ir.remove_attr(op, HINT_ATTR);
                continue;
            };
            let operand = ir.operand(op, rhs);
            if *ir.ty(operand) == encoding::without(ir.ty(operand)) {
                let encoded = encoding::set(&mut Builder::before(ir, op), operand, layout.attr());
                ir.set_operand(op, rhs, encoded);
            }
        }
        Ok(())
    },
);

/// Also marks the contractions in dispatch regions whose right-hand side changes from call to call.
const RUN_TIME_OPERANDS: &str = "run-time-operands";

/// Fewer rows would read the panels too few times to repay their packing in each call.
const FEWEST_ROWS: i64 = 3;

fn annotate(ir: &mut Ir, root: Op, options: &Options) -> Result<()> {
    let (target, takes_run_time_operands) =
        (variants::packing_target(ir, root), options.get(RUN_TIME_OPERANDS, false)?);
    let generics = ir.find_all(root, &linalg::GENERIC).into_iter();
    let candidates: Vec<(Op, usize)> = generics.filter_map(|op| Some((op, panels_of(ir, &target, op)?.0))).collect();
    // The microkernels choose their tiles at run time.
    if candidates.is_empty() || target.has_vmvx_microkernels() {
        return Ok(());
    }
    let constants = ConstantExprs::new(ir, root);
    // Attention reads keys and values in its own way.
    let in_attention = if takes_run_time_operands { attention_ops(ir, root) } else { Default::default() };
    for (op, rhs) in candidates {
        let operand = ir.operand(op, rhs);
        let repays = match constants.is_constant(operand) {
            true => ir.ty(operand).has_static_shape(),
            false => {
                takes_run_time_operands
                    && region_around(ir, op).is_some()
                    && !in_attention.contains(&op)
                    && ir.producer(operand).is_none_or(|producer| PackedWeights::of(ir, producer).is_none())
                    && rows_of(ir, op).is_none_or(|rows| rows >= FEWEST_ROWS)
            }
        };
        if repays && !constants.is_constant(ir.result(op)) {
            ir.set_attr(op, HINT_ATTR, Attr::Unit);
        }
    }
    Ok(())
}

fn rows_of(ir: &Ir, op: Op) -> Option<i64> {
    let contraction = Contraction::of(ir, op)?;
    let sizes = contraction.generic.loop_sizes(ir, &mut Shapes::default());
    Size::product(contraction.tiling()?.m.iter().map(|&dim| &sizes[dim])).as_constant()
}
