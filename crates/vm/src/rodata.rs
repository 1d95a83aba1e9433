//! Gives constant bytes one home each in the module.

use tilery_dialects::vm;
use tilery_ir::{Attr, Builder, HashMap, Ir, Op, SymbolTable};
use tilery_passes::Pass;

pub static HOIST_INLINED_RODATA: Pass =
    Pass::new("iree-vm-hoist-inlined-rodata", "Moves inline constant bytes into the module", |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| hoist(ir, module));
        Ok(())
    });

pub static DEDUPLICATE_RODATA: Pass =
    Pass::new("iree-vm-deduplicate-rodata", "Merges equal constant bytes", |ir, root, _| {
        crate::modules(ir, root).into_iter().for_each(|module| deduplicate(ir, module));
        Ok(())
    });

fn hoist(ir: &mut Ir, module: Op) {
    let mut symbols = SymbolTable::new(ir, module);
    for inline in ir.find_all(module, &vm::RODATA_INLINE) {
        let function = ir.ancestor_in(inline, ir.body(module)).expect("the op is within the module");
        let mut attrs = ir.attrs(inline).clone();
        let stem = attrs.remove("name");
        let mut b = Builder::before(ir, inline);
        let mut outside = b.at(tilery_ir::InsertPoint::Before(function));
        let rodata = outside.op(&vm::RODATA).attrs(attrs).attr("sym_visibility", "private").build();
        let name = symbols.insert(&mut b, rodata, stem.as_ref().and_then(Attr::as_str).unwrap_or("_const"));
        let ty = b.ty(b.result(inline)).clone();
        let reference = b.op(vm::instruction("const.ref.rodata")).attr("rodata", Attr::symbol(&name)).value(ty);
        ir.replace_op(inline, &[reference]);
    }
}

fn deduplicate(ir: &mut Ir, module: Op) {
    let mut first_with: HashMap<[Option<Attr>; 3], Op> = HashMap::default();
    let mut renamed: HashMap<Attr, Attr> = HashMap::default();
    for rodata in ir.find_all(module, &vm::RODATA) {
        // In C, bytes that are linked by a symbol need not be those of the value.
        let key = ["value", "mime_type", "emitc.symbol"].map(|name| ir.attr(rodata, name).cloned());
        let kept = *first_with.entry(key).or_insert(rodata);
        if kept == rodata {
            continue;
        }
        if let Some(alignment) = ir.int_attr(kept, "alignment").max(ir.int_attr(rodata, "alignment")) {
            ir.set_attr(kept, "alignment", alignment);
        }
        let reference = |op| Attr::symbol(ir.symbol_name(op).unwrap_or_default());
        renamed.insert(reference(rodata), reference(kept));
        ir.erase(rodata);
    }
    for load in ir.find_all(module, vm::instruction("const.ref.rodata")) {
        if let Some(kept) = ir.attr(load, "rodata").and_then(|name| renamed.get(name)) {
            ir.set_attr(load, "rodata", kept.clone());
        }
    }
}
