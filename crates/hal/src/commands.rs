//! Runs a `stream.cmd.execute` from a command buffer that is kept for as long as it fits.

use crate::objects::Objects;
use crate::recording::{Recording, record};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::host;
use tilery_dialects::hal::words;
use tilery_dialects::{cf, util};
use tilery_ir::{Builder, InsertPoint, Ir, Op, Result, Type, Value};

pub(crate) fn convert_execute(ir: &mut Ir, objects: &mut Objects, execute: Op) -> Result<()> {
    objects.select_device(ir, execute);
    if ir.first_op(ir.body(execute)).is_some() {
        let runs_once = ir.parent(execute).is_some_and(|function| ir.is(function, &util::INITIALIZER));
        let mut b = Builder::before(ir, execute);
        let recording = if runs_once { record(&mut b, objects, execute) } else { kept(&mut b, objects, execute) }?;
        let device = objects.device(&mut b);
        wait_for(&mut b, device, |b, signal| {
            b.op(&host::QUEUE_EXECUTE_INDIRECT)
                .operands(&[device, signal, recording.commands])
                .operands(&recording.slots)
                .build();
        });
    }
    ir.erase(execute);
    Ok(())
}

/// Gives `submit` a fence to signal, and waits for it.
pub(crate) fn wait_for(b: &mut Builder, device: Value, submit: impl FnOnce(&mut Builder, Value)) {
    let fence = b.op(&host::FENCE_CREATE).operand(device).value(host::fence());
    submit(b, fence);
    let (status, success) = (b.op(&host::FENCE_AWAIT).operand(fence).value(Type::I32), b.int(0, &Type::I32));
    let finished = b.cmpi(IntPredicate::Eq, status, success);
    cf::assert(b, finished, "the device did not finish its work");
}

/// Records only if there is no recording yet, or one of its roots has changed.
fn kept(b: &mut Builder, objects: &mut Objects, execute: Op) -> Result<Recording> {
    let checking = b.block_of(execute).expect("the op is in a block");
    let running = b.split_block_before(execute);
    let (region, recording_block) = (b.region_of(checking).expect("the block is in a region"), b.new_block(&[]));
    b.move_block(recording_block, region, Some(checking));

    b.point = InsertPoint::End(recording_block);
    let recording = record(b, objects, execute)?;

    let stem =
        format!("__{}_commands", b.parent(execute).and_then(|function| b.symbol_name(function)).unwrap_or_default());
    let commands = objects.variable(b, &stem, host::command_buffer());
    let recorded = objects.variable(b, &format!("{stem}_recorded"), Type::I1);
    let mut check = b.at(InsertPoint::End(checking));
    let mut fits = recorded.load(&mut check);
    let mut updates = vec![(commands.clone(), recording.commands)];
    for &root in &recording.roots {
        // A channel that no constant global holds may be a new one each time.
        if !check.ty(root).is_scalar() {
            fits = check.int(0, &Type::I1);
            continue;
        }
        // By their bits, a NaN equals itself and -0 differs from 0.
        let key = if check.ty(root).is_float() { words::bits_of(&mut check, root) } else { root };
        let ty = check.ty(key).clone();
        let global = objects.variable(&mut check, &format!("{stem}_key"), ty);
        let last = global.load(&mut check);
        let same = check.cmpi(IntPredicate::Eq, key, last);
        fits = check.binary(&arith::ANDI, fits, same);
        updates.push((global, key));
    }
    cf::cond_br(&mut check, fits, (running, &[]), (recording_block, &[]));

    // Nothing is stored until nothing more can fail, so the globals always describe one recording.
    updates.push((recorded, b.int(1, &Type::I1)));
    updates.into_iter().for_each(|(global, value)| global.store(b, value));
    cf::br(b, running, &[]);

    b.point = InsertPoint::Before(execute);
    Ok(Recording { commands: commands.load(b), ..recording })
}
