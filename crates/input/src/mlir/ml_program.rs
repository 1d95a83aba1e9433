//! Turns `ml_program`'s globals into those of `util`.

use super::unfoldable::constant_of_any_sign;
use tilery_dialects::symbolic;
use tilery_dialects::{flow, ml_program, util};
use tilery_ir::{Attr, Builder, Op};
use tilery_passes::Pass;

pub static IMPORT_ML_PROGRAM: Pass =
    Pass::new("iree-import-ml-program", "Turns ml_program's globals, loads and stores into util's", |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.def(op).dialect() == "ml_program" {
                import(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    });

fn import(b: &mut Builder, op: Op) {
    if b.is(op, &ml_program::GLOBAL) {
        import_global(b, op);
        return b.erase(op);
    }
    let name = util::global_name(b, op).to_string();
    if b.is(op, &ml_program::GLOBAL_STORE) {
        util::store_global(b, &name, b.operand(op, 0));
        b.erase(op);
    } else {
        let loaded = util::load_global(b, &name, b.ty(b.result(op)).clone());
        b.replace_op(op, &[loaded]);
    }
}

fn import_global(b: &mut Builder, op: Op) {
    let (name, ty) = (b.symbol_name(op).expect("a global has a name").to_string(), util::global_type(b, op).clone());
    let (value, mutable) = (b.attr(op, "value").cloned(), util::is_mutable(b, op));
    let fitting = value.clone().filter(|value| value.ty().is_none_or(|given| given == ty));
    let global = util::global(b, &name, ty.clone(), fitting.clone());
    if mutable {
        b.set_attr(global, "is_mutable", Attr::Unit);
    }
    // A global of a dynamic shape starts with the sizes of its value.
    if let Some(value) = value.filter(|_| fitting.is_none()) {
        util::initializer(b, |b| {
            let constant = constant_of_any_sign(b, value);
            let sizes = symbolic::dims(b, constant);
            let start = flow::reshape_to(b, constant, ty, &sizes);
            util::store_global(b, &name, start);
        });
    }
}
