//! Says on which device each piece of work runs, and copies what it needs from another.

use crate::host;
use tilery_dialects::placement::{AFFINITY_ATTR, BARRIER_ATTR, DEVICE_ATTR, Devices, Placement};
use tilery_dialects::stream;
use tilery_ir::{Attr, Block, Builder, HashMap, Ir, Op, Result, Type, Value};
use tilery_passes::{Options, Pass};

pub static PLACE_WORK: Pass = Pass::new(
    "tilery-stream-place-work",
    "Gives all work a device, turns transfers between devices into copies, and marks the work before barriers",
    place,
);

fn place(ir: &mut Ir, module: Op, _: &Options) -> Result<()> {
    let devices = Devices::of(ir, module)?;
    if devices.count() == 0 {
        return Ok(());
    }
    let (placement, ops) = (Placement::new(ir, module, &devices), host::ops(ir, module));
    if devices.count() > 1 {
        for &op in &ops {
            if stream::is_async_work(ir, op) {
                ir.set_attr(op, DEVICE_ATTR, placement.of_op(op) as i64);
            }
        }
        copy_operands(ir, &placement);
    }

    // Nothing is replaced before all is built, since the analysis knows only the old values.
    let mut moves = Vec::new();
    for &op in ops.iter().filter(|&&op| is_move(ir, op)).collect::<Vec<_>>() {
        let (source, size, device) = (ir.get(op, "source"), ir.get(op, "size"), placement.of_op(op));
        let is_there = placement.of_value(source) == device;
        moves.push((op, (!is_there).then(|| copy(&mut Builder::before(ir, op), source, size, device))));
    }
    let mut finished = Vec::new();
    for (op, copy) in moves {
        let value = copy.unwrap_or(ir.get(op, "source"));
        finished.extend(ir.producer(value).filter(|_| ir.is(op, &stream::ASYNC_BARRIER)));
        ir.replace_op(op, &[value]);
    }
    finished.retain(|&op| ir.is_live(op) && stream::is_async_work(ir, op));
    finished.into_iter().for_each(|op| ir.set_attr(op, BARRIER_ATTR, Attr::Unit));
    for op in [host::members(ir, module), host::ops(ir, module)].concat() {
        ir.remove_attr(op, AFFINITY_ATTR);
    }
    Ok(())
}

fn is_move(ir: &Ir, op: Op) -> bool {
    ir.is(op, &stream::ASYNC_BARRIER) || ir.is(op, &stream::ASYNC_TRANSFER)
}

fn copy(b: &mut Builder, source: Value, size: Value, device: usize) -> Value {
    b.op(&stream::ASYNC_CLONE).operands(&[source, size]).attr(DEVICE_ATTR, device as i64).value(stream::resource())
}

fn copy_operands(ir: &mut Ir, placement: &Placement) {
    let mut copies: HashMap<(Value, usize, Option<Block>), Value> = HashMap::default();
    for (used, device) in placement.needs() {
        let source = ir.operand(used.op, used.operand as usize);
        // Every CPU device reads the module's constants where they lie.
        if placement.of_value(source) == device || ir.produced_by(source, &stream::RESOURCE_CONSTANT).is_some() {
            continue;
        }
        let copied = *copies.entry((source, device, ir.block_of(used.op))).or_insert_with(|| {
            let mut b = Builder::before(ir, used.op);
            let of_move = b.producer(source).filter(|&op| is_move(&b, op)).map(|op| b.get(op, "size"));
            let size = host::result_size(&b, source).or(of_move);
            let size = size.unwrap_or_else(|| b.op(&stream::RESOURCE_SIZE).operand(source).value(Type::Index));
            copy(&mut b, source, size, device)
        });
        ir.set_operand(used.op, used.operand as usize, copied);
    }
}

/// The device of placed work. A copy that was added later belongs with its user, or else with its source.
pub(crate) fn device_of_work(ir: &Ir, work: Op) -> usize {
    let stated = |op: Op| ir.int_attr(op, DEVICE_ATTR);
    let users = ir.results(work).iter().flat_map(|&result| ir.uses(result)).map(|used| used.op);
    let sources = ir.operands(work).iter().filter_map(|&operand| ir.producer(operand));
    std::iter::once(work).chain(users).chain(sources).find_map(stated).map_or(0, |device| device as usize)
}
