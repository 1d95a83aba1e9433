//! Numbers the members of a module as bytecode refers to them.

use tilery_dialects::{util, vm};
use tilery_ir::{Attr, Attrs, Ir, Op};
use tilery_passes::Pass;

pub static ORDINAL_ALLOCATION: Pass =
    Pass::new("iree-vm-ordinal-allocation", "Numbers functions, globals and constant bytes", |ir, root, _| {
        for module in crate::modules(ir, root) {
            let Ordinals { members, counts } = Ordinals::new(ir, module);
            members.into_iter().for_each(|(op, ordinal)| ir.set_attr(op, "ordinal", Attr::i32(ordinal as i32)));
            ir.set_attr(module, "ordinal_counts", vm::ORDINAL_COUNTS.attr(counts));
        }
        Ok(())
    });

struct Ordinals {
    /// For a global that is a number, its byte offset.
    members: Vec<(Op, usize)>,
    counts: Attrs,
}

impl Ordinals {
    fn new(ir: &Ir, module: Op) -> Self {
        let ops = ir.ops(ir.body(module));
        let mut ordinals = Self { members: Vec::new(), counts: Attrs::default().with("rwdatas", Attr::i32(0)) };
        let kinds = [
            ("import_funcs", &vm::IMPORT),
            ("export_funcs", &vm::EXPORT),
            ("internal_funcs", &vm::FUNC),
            ("global_refs", vm::global_def(&vm::buffer())),
            ("rodatas", &vm::RODATA),
        ];
        for (count, def) in kinds {
            let before = ordinals.members.len();
            ordinals.members.extend(ops.iter().copied().filter(|&op| ir.is(op, def)).zip(0..));
            ordinals.counts.set(count, Attr::i32((ordinals.members.len() - before) as i32));
        }
        let mut bytes = 0usize;
        for size in [4, 8] {
            for &op in ops.iter().filter(|&&op| vm::is_global(ir, op)) {
                if util::global_type(ir, op).storage_bytes() == Some(size) {
                    ordinals.members.push((op, bytes.next_multiple_of(size)));
                    bytes = bytes.next_multiple_of(size) + size;
                }
            }
        }
        ordinals.counts.set("global_bytes", Attr::i32(bytes as i32));
        ordinals
    }
}

/// Whether the module's ordinals are those that the pass gives it.
pub(crate) fn are_allocated(ir: &Ir, module: Op) -> bool {
    let Ordinals { members, counts } = Ordinals::new(ir, module);
    ir.attr(module, "ordinal_counts") == Some(&vm::ORDINAL_COUNTS.attr(counts))
        && members.into_iter().all(|(op, ordinal)| ir.int_attr(op, "ordinal") == Some(ordinal as i64))
}
