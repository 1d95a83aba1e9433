//! Puts constants just before their uses, so that a call builds only those on its path and few are held at once.

use tilery_ir::{Attrs, Builder, HashMap, InsertPoint, Ir, Mapping, Op, Type, Value};
use tilery_passes::Pass;

/// A constant that was not used for this many ops is built again instead of being kept in a register.
const LONGEST_GAP: usize = 256;

pub static PLACE_CONSTANTS: Pass =
    Pass::new("tilery-vm-place-constants", "Builds each constant near its uses", |ir, root, _| {
        crate::functions(ir, root).into_iter().for_each(|function| place_constants(ir, function));
        Ok(())
    });

pub(crate) fn is_constant(ir: &Ir, op: Op) -> bool {
    ir.name(op).starts_with("vm.const.")
}

/// For a kernel, whose time goes into loops: builds each number once, at the start.
pub(crate) fn hoist_constants(ir: &mut Ir, function: Op) {
    let mut built: HashMap<(&str, Attrs), Value> = HashMap::default();
    for op in ir.descendants(function) {
        if is_constant(ir, op) && ir.is_pure(op) {
            match *built.entry((ir.name(op), ir.attrs(op).clone())).or_insert(ir.result(op)) {
                first if first != ir.result(op) => ir.replace_op(op, &[first]),
                _ if ir.first_op(ir.body(function)) == Some(op) => {}
                _ => ir.move_op(op, InsertPoint::start(ir, ir.body(function))),
            }
        }
    }
}

fn place_constants(ir: &mut Ir, function: Op) {
    let originals: Vec<Op> = ir.descendants(function).into_iter().filter(|&op| is_constant(ir, op)).collect();
    for block in ir.child_blocks(function).collect::<Vec<_>>() {
        let mut recent: HashMap<(&str, Attrs, Type), (Value, usize)> = HashMap::default();
        for (now, user) in ir.ops(block).into_iter().enumerate() {
            for (index, value) in ir.operands(user).to_vec().into_iter().enumerate() {
                let Some(original) = ir.producer(value).filter(|&op| is_constant(ir, op)) else { continue };
                let key = (ir.name(original), ir.attrs(original).clone(), ir.ty(value).clone());
                // A discard empties its register, so it must not share one.
                let discards = ir.name(user) == "vm.discard.refs";
                let copy = match recent.get(&key) {
                    Some(&(copy, used)) if now - used <= LONGEST_GAP && !discards => copy,
                    _ => {
                        let copy = Builder::before(ir, user).clone_op(original, &mut Mapping::default());
                        ir.result(copy)
                    }
                };
                if !discards {
                    recent.insert(key, (copy, now));
                }
                ir.set_operand(user, index, copy);
            }
        }
    }
    originals.into_iter().for_each(|op| ir.erase(op));
}
