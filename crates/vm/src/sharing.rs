//! Makes a function of each initializer whose results contexts share. Tilery's runtime finds it by its reflection and
//! runs it once for all of them; to any other runtime it is an ordinary call.

use tilery_abi::hal::USAGE_IMMUTABLE;
use tilery_abi::parameters::SHARED_KEY;
use tilery_dialects::hal::host;
use tilery_dialects::{function, vm};
use tilery_ir::{Attr, Attrs, Builder, HashSet, Ir, Op, SymbolTable, Type};
use tilery_passes::Pass;

pub static OUTLINE_SHARED_INITIALIZERS: Pass = Pass::new(
    "tilery-vm-outline-shared-initializers",
    "Moves each shared initializer into a function that the runtime can skip, and allocates its results as immutable",
    |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| outline_all(ir, module));
        Ok(())
    },
);

/// The place of the usage among the arguments of `hal.allocator.allocate`.
const USAGE: usize = 3;

fn outline_all(ir: &mut Ir, module: Op) {
    let members = ir.ops(ir.body(module));
    let functions = members.iter().filter(|&&op| ir.is(op, &vm::FUNC));
    let loads = functions.flat_map(|&function| ir.find_all(function, vm::instruction("global.load.ref")));
    let weights: HashSet<Attr> = loads.filter_map(|load| ir.attr(load, "global").cloned()).collect();
    let (mut symbols, mut count) = (SymbolTable::new(ir, module), 0);
    for initializer in members {
        if !ir.is(initializer, &vm::INITIALIZER) || ir.remove_attr(initializer, SHARED_KEY).is_none() {
            continue;
        }
        for store in ir.descendants(initializer) {
            let Some(global) = ir.attr(store, "global").filter(|_| ir.name(store).starts_with("vm.global.store."))
            else {
                continue;
            };
            let (is_weight, global) = (weights.contains(global), symbols.resolve(ir, global));
            // No function may store to any other kind.
            global.into_iter().for_each(|global| ir.set_attr(global, "is_mutable", Attr::Unit));
            if is_weight {
                allocate_as_immutable(ir, store);
            }
        }
        let mut b = Builder::before(ir, initializer);
        let (ty, body) = (Type::function(Vec::new(), Vec::new()), b.regions(initializer)[0]);
        let body = b.take_region(body);
        let function = b.op(&vm::FUNC).attr("sym_visibility", "private").attr("function_type", ty.clone());
        let function = function.attr("iree.reflection", Attrs::default().with(SHARED_KEY, "1")).region(body).build();
        let name = symbols.insert(&mut b, function, &format!("__shared_{count}"));
        count += 1;
        let call = b.region(&[], |b, _| {
            b.op(&vm::CALL).attr("callee", Attr::symbol(&name)).build();
            b.op(&vm::RETURN).build();
        });
        b.op(&vm::INITIALIZER).attr("function_type", ty).region(call).build();
        b.erase(initializer);
    }
}

/// Tells the allocator that the stored buffer is a weight, which it can then keep apart from temporaries.
fn allocate_as_immutable(ir: &mut Ir, store: Op) {
    let call = ir.produced_by(ir.operand(store, 0), &vm::CALL);
    let Some(call) = call.filter(|&call| function::callee(ir, call) == host::ALLOCATOR_ALLOCATE.name) else { return };
    if let Some(usage) = ir.operands(call).get(USAGE).and_then(|&usage| ir.constant_int(usage)) {
        let usage = vm::constant(&mut Builder::before(ir, call), Attr::i32(usage as i32 | USAGE_IMMUTABLE as i32));
        ir.set_operand(call, USAGE, usage);
    }
}
