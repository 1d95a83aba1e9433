//! Removes what says where and when work runs, if it can run in only one place and at once.

use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::{self, devices, host};
use tilery_dialects::{function, util};
use tilery_ir::{Builder, Ir, Op, Traits, Type};
use tilery_passes::{Pass, remove_dead_ops};

pub static DROP_SOLE_DEVICE: Pass =
    Pass::new("tilery-drop-sole-device", "Removes the affinities of a program that has one device", |ir, root, _| {
        let globals = ir.find_all(root, &util::GLOBAL).into_iter();
        if globals.filter(|&global| *util::global_type(ir, global) == host::device()).count() > 1 {
            return Ok(());
        }
        for op in std::iter::once(root).chain(ir.descendants(root)) {
            for name in ["affinity", "stream.affinity", "stream.affinity.default"] {
                if ir.attr(op, name).is_some_and(devices::is_affinity) {
                    ir.remove_attr(op, name);
                }
            }
        }
        Ok(())
    });

pub static HIDE_FENCED_FUNCTIONS: Pass = Pass::new(
    "tilery-hide-fenced-functions",
    "Makes an entry point that takes fences private, since another waits for it",
    |ir, root, _| {
        let calls: Vec<Op> = ir.descendants(root).into_iter().filter(|&op| ir.has(op, Traits::CALL)).collect();
        for member in ir.ops(ir.body(root)).into_iter().filter(|&op| takes_fences(ir, op)).collect::<Vec<_>>() {
            let name = ir.symbol_name(member).unwrap_or_default();
            if !function::has_body(ir, member) || !calls.iter().any(|&call| function::callee(ir, call) == name) {
                let error = ir.error(member, format!("@{name} takes fences, but calls in Tilery are synchronous"));
                return Err(error.help("give IREE --iree-execution-model=async-internal, which is its default"));
            }
            ir.set_attr(member, "sym_visibility", "private");
        }
        Ok(())
    },
);

pub static DROP_FENCES: Pass = Pass::new(
    "tilery-drop-fences",
    "Removes the fences between a program's own functions, which finish their work before they return",
    |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.is(op, &hal::TENSOR_IMPORT) {
                ir.set_port(op, "wait_fence", &[]);
            } else if ir.is(op, &hal::TENSOR_BARRIER) {
                let sources = ir.port(op, "sources").to_vec();
                ir.replace_op(op, &sources);
            } else if ir.is(op, &host::FENCE_AWAIT) {
                let success = Builder::before(ir, op).int(0, &Type::I32);
                ir.replace_op(op, &[success]);
            }
        }
        remove_dead_ops(ir, root);
        Ok(())
    },
);

fn takes_fences(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::FUNCTION) && function::signature(ir, op).inputs.contains(&host::fence())
}
