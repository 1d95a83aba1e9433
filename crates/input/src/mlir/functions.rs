//! Leaves one kind of function, and as few calls as recursion allows.

use tilery_dialects::{cf, func, function, scf, util};
use tilery_ir::{Builder, Ir, Op, OpDef};
use tilery_passes::{ControlFlowOps, Pass, fold_op, inline_calls};

pub static INLINE: Pass = Pass::new("inline", "Replaces calls by their callees, but for recursion", |ir, root, _| {
    // Inlining may show what an indirect call calls. A function that passes itself on would never end that.
    const MOST_ROUNDS: usize = 8;
    for _ in 0..MOST_ROUNDS {
        inline_calls(ir, root, &ControlFlowOps { branch: &cf::BR, nest: &scf::EXECUTE_REGION, leave: &scf::YIELD });
        let calls = ir.find_all(root, &func::CALL_INDIRECT).into_iter();
        if calls.filter(|&call| fold_op(&mut Builder::before(ir, call), call)).count() == 0 {
            break;
        }
    }
    Ok(())
});

pub static IMPORT_UTIL_FUNCTIONS: Pass =
    Pass::new("tilery-import-util-functions", "Turns util.func and util.call into func's ops", |ir, root, _| {
        // Backwards, a return is met while its function is still a util.func.
        for op in ir.descendants(root).into_iter().rev() {
            if ir.is(op, &util::FUNC) {
                ir.remove_attr(op, function::TIED_OPERANDS);
                rebuild_as(ir, op, &func::FUNC);
            } else if ir.is(op, &util::CALL) {
                rebuild_as(ir, op, &func::CALL);
            } else if ir.is(op, &util::RETURN) && ir.parent(op).is_some_and(|parent| ir.is(parent, &util::FUNC)) {
                rebuild_as(ir, op, &func::RETURN);
            }
        }
        Ok(())
    });

pub(super) fn rebuild_as(ir: &mut Ir, op: Op, def: &'static OpDef) {
    let (operands, types, attrs) = (ir.operands(op).to_vec(), ir.types(ir.results(op)), ir.attrs(op).clone());
    let body = ir.regions(op).first().copied().map(|region| ir.take_region(region));
    let mut b = Builder::before(ir, op);
    let new = b.op(def).operands(&operands).results(types).attrs(attrs);
    let new = body.into_iter().fold(new, |new, body| new.region(body)).build();
    // Ties are a hint about storage, which is planned later.
    ir.remove_attr(new, "tied_operands");
    let results = ir.results(new).to_vec();
    ir.replace_op(op, &results);
}
