//! Spells out the ops of `iree_linalg_ext` that later phases do not know.

mod attention;
mod indexed;
mod selection;

use super::checked;
use tilery_dialects::iree_codegen::Bequest;
use tilery_dialects::linalg;
use tilery_dialects::linalg_ext::{self, imported};
use tilery_ir::{Builder, Mapping, Op, Value};
use tilery_passes::Pass;

pub static DECOMPOSE_LINALG_EXT_OPS: Pass = Pass::new(
    "tilery-decompose-linalg-ext-ops",
    "Spells out iree_linalg_ext's attentions, gather, fft, arg_compare, topk and sort of inputs",
    |ir, root, _| {
        for op in ir.descendants(root).into_iter().rev() {
            let decompose = match ir.def(op) {
                def if *def == imported::ATTENTION || *def == imported::ONLINE_ATTENTION => attention::attention,
                def if *def == imported::GATHER => indexed::gather,
                def if *def == imported::FFT => indexed::butterflies,
                def if *def == imported::ARG_COMPARE => selection::arg_compare,
                def if *def == imported::TOP_K => selection::top_k,
                def if *def == linalg_ext::SORT && !linalg::inputs(ir, op).is_empty() => selection::sort,
                _ => continue,
            };
            let bequest = Bequest::of(ir, op);
            let b = &mut Builder::before(ir, op);
            let results = decompose(b, op);
            checked::replace_all(b, op, &results);
            Bequest::settle(bequest, ir)?;
        }
        Ok(())
    },
);

/// Copies the op's region to the builder's place, and gives the one value that it yields.
fn apply_region(b: &mut Builder, op: Op, args: &[Value]) -> Value {
    let (copy, point) = (b.ir.clone_region(b.ir.regions(op)[0], &mut Mapping::default()), b.point);
    let block = b.blocks(copy)[0];
    let yielded = b.inline_block(block, point, args)[0];
    let end = b.terminator(block);
    b.erase(end);
    yielded
}
