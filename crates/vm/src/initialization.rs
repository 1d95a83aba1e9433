//! Gathers all initialization into the one function that the runtime calls when it makes a context.

use tilery_dialects::function::{has_body, signature};
use tilery_dialects::{globals, vm};
use tilery_ir::{Attr, Block, Builder, InsertPoint, Ir, Op, Type};
use tilery_passes::Pass;

pub static GLOBAL_INITIALIZATION: Pass = Pass::new(
    "iree-vm-global-initialization",
    "Turns initial values and initializers into the exported function __init",
    |ir, root, _| {
        for module in crate::modules(ir, root) {
            globals::check_initialization_order(ir, module)?;
            initialize(ir, module);
        }
        Ok(())
    },
);

fn initialize(ir: &mut Ir, module: Op) {
    let members = ir.ops(ir.body(module));
    let mut values = Vec::new();
    for &global in &members {
        // Globals start as zeros.
        let value = ir.remove_attr(global, "initial_value").filter(|value| value.bits() != Some(0));
        values.extend(value.map(|value| (global, value)));
    }
    let initializers: Vec<Op> = members.iter().copied().filter(|&op| ir.is(op, &vm::INITIALIZER)).collect();
    if values.is_empty() && initializers.is_empty() {
        return;
    }

    let region = ir.new_region();
    let mut open = ir.append_block(region, &[]);
    let location = ir.location(module).clone();
    let mut b = Builder::new(ir, InsertPoint::End(open), location);
    for (global, value) in values {
        let value = vm::constant(&mut b, value);
        let store = vm::instruction(&format!("global.store.{}", vm::suffix(b.ty(value))));
        let name = Attr::symbol(b.symbol_name(global).unwrap_or_default());
        b.op(store).operand(value).attr("global", name).build();
    }
    // A function of that name that the module already has runs last.
    let written = b.find_symbol(module, vm::INIT_FUNCTION).filter(|&op| b.is(op, &vm::FUNC));
    let written = written.filter(|&op| signature(&b, op).inputs.is_empty() && signature(&b, op).results.is_empty());
    for part in initializers.into_iter().chain(written) {
        if has_body(&b, part) {
            open = append_body(&mut b, part, open);
        }
        b.erase(part);
    }
    b.at(InsertPoint::End(open)).op(&vm::RETURN).build();

    b.point = InsertPoint::End(b.body(module));
    let function = b.op(&vm::FUNC).attr("sym_name", vm::INIT_FUNCTION).attr("sym_visibility", "private");
    function.attr("function_type", Type::function(Vec::new(), Vec::new())).region(region).build();
    if !members.iter().any(|&op| b.str_attr(op, "export_name") == Some(vm::INIT_FUNCTION)) {
        let export = b.op(&vm::EXPORT).attr("function_ref", Attr::symbol(vm::INIT_FUNCTION));
        export.attr("export_name", vm::INIT_FUNCTION).build();
    }
}

/// Continues the block `open` with the body of `part`, and returns the block that is then left open.
fn append_body(b: &mut Builder, part: Op, open: Block) -> Block {
    let region = b.region_of(open).expect("the block is in a region");
    let source = b.regions(part)[0];
    let source = b.take_region(source);
    let mut blocks = b.blocks(source).to_vec();
    b.ops(blocks[0]).into_iter().for_each(|op| b.move_op(op, InsertPoint::End(open)));
    blocks[1..].iter().for_each(|&block| b.move_block(block, region, None));
    blocks[0] = open;
    blocks.retain(|&block| b.is(b.terminator(block), &vm::RETURN));
    for &block in &blocks {
        let end = b.terminator(block);
        b.erase(end);
    }
    if let [only] = blocks[..] {
        return only;
    }
    let next = b.append_block(region, &[]);
    for block in blocks {
        b.at(InsertPoint::End(block)).op(&vm::BR).successor(next).build();
    }
    next
}
