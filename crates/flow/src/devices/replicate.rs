//! Gives each device its own copy of the immutable globals that it reads.

use crate::host;
use tilery_dialects::placement::{AFFINITY_ATTR, Devices, Placement, promise};
use tilery_dialects::{flow, hal, util};
use tilery_ir::{Attr, Attrs, Builder, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, Use, Value};
use tilery_passes::{Options, Pass};

pub static REPLICATE_GLOBALS: Pass = Pass::new(
    "iree-flow-replicate-globals-per-affinity",
    "Copies an immutable global, when the module loads, to each other device that reads it",
    replicate,
)
.options(&["use-transfers"])
.optional(true);

fn replicate(ir: &mut Ir, module: Op, options: &Options) -> Result<()> {
    let (uses_transfers, devices) = (options.get("use-transfers", false)?, Devices::of(ir, module)?);
    if devices.count() < 2 {
        return Ok(());
    }
    let (placement, mut symbols) = (Placement::new(ir, module, &devices), SymbolTable::new(ir, module));
    let mut needs: Vec<(Use, usize)> = placement.needs().collect();
    if !uses_transfers {
        let transfers = ir.find_all(module, &flow::TENSOR_TRANSFER).into_iter();
        needs.extend(transfers.map(|op| (Use { op, operand: 0 }, placement.of_op(op))));
    }
    let mut replicas: HashMap<(Op, usize), String> = HashMap::default();
    for (used, device) in needs {
        let tensor = ir.operand(used.op, used.operand as usize);
        let Some(global) = fixed_global(ir, &symbols, tensor).filter(|&global| placement.of_op(global) != device)
        else {
            continue;
        };
        let Some(name) = devices.name(device) else { continue };
        let target = match symbols.get(name) {
            Some(_) => hal::devices::AFFINITY.attr(Attrs::default().with("device", Attr::symbol(name))),
            None => promise(name),
        };
        let placed = if uses_transfers {
            transfer(&mut Builder::before(ir, used.op), tensor, target)
        } else {
            let replica = replicas.entry((global, device));
            let replica = replica.or_insert_with(|| add_replica(ir, module, &mut symbols, global, name, target));
            let ty = ir.ty(tensor).clone();
            util::load_global(&mut Builder::before(ir, used.op), replica, ty)
        };
        if ir.is(used.op, &flow::TENSOR_TRANSFER) {
            ir.replace_uses(ir.result(used.op), placed);
        }
        ir.set_operand(used.op, used.operand as usize, placed);
    }
    tilery_passes::remove_dead_ops(ir, module);
    Ok(())
}

/// The global that the tensor is loaded from, if it has fixed sizes and can no longer change.
fn fixed_global(ir: &Ir, symbols: &SymbolTable, tensor: Value) -> Option<Op> {
    let load = ir.produced_by(tensor, &util::GLOBAL_LOAD).filter(|_| ir.ty(tensor).has_static_shape())?;
    let runs_at_load = ir.ancestors(load).any(|outer| ir.is(outer, &util::INITIALIZER));
    symbols.get(util::global_name(ir, load)).filter(|&global| !runs_at_load && !util::is_mutable(ir, global))
}

fn transfer(b: &mut Builder, tensor: Value, target: Attr) -> Value {
    let ty = b.ty(tensor).clone();
    b.op(&flow::TENSOR_TRANSFER).operand(tensor).attr("target", target).value(ty)
}

/// Returns its name. It is made as soon as the original has its value.
fn add_replica(ir: &mut Ir, module: Op, symbols: &mut SymbolTable, global: Op, device: &str, target: Attr) -> String {
    let (name, ty) = (ir.symbol_name(global).unwrap_or_default().to_string(), util::global_type(ir, global).clone());
    let stores = |op| {
        host::ops(ir, op).into_iter().any(|op| ir.is(op, &util::GLOBAL_STORE) && util::global_name(ir, op) == name)
    };
    let is_needed = |&op: &Op| op == global || (ir.is(op, &util::INITIALIZER) && stores(op));
    let last = ir.ops(ir.body(module)).into_iter().rfind(is_needed).unwrap_or(global);
    let (point, location) = (InsertPoint::after(ir, last), ir.location(global).clone());
    let mut b = Builder::new(ir, point, location);
    let replica = util::global(&mut b, "", ty.clone(), None);
    b.set_attr(replica, AFFINITY_ATTR, target.clone());
    let replica = symbols.insert(&mut b, replica, &format!("{name}_{device}"));
    util::initializer(&mut b, |b| {
        let original = util::load_global(b, &name, ty);
        let copy = transfer(b, original, target);
        util::store_global(b, &replica, copy);
    });
    replica
}
