//! Buffers that loops, branches and selects hand on.

use super::reinterpret;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::memref::strided::metadata_types;
use tilery_dialects::memref::view::{View, root_of};
use tilery_dialects::memref::{self, views};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{control, iree_codegen};
use tilery_ir::{Builder, HashSet, InsertPoint, Ir, Op, Result, Traits, Type, Value};

/// Where only one buffer ever arrives, uses that.
pub(super) fn drop_unchanged(ir: &mut Ir, function: Op) {
    let merges = control::merges(ir, &control::steps(ir, function));
    let mut merged: Vec<Value> = merges.keys().copied().filter(|&value| ir.ty(value).is_memref()).collect();
    merged.sort();
    for value in merged {
        let (mut sources, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![value]);
        while let Some(value) = pending.pop() {
            match merges.get(&value) {
                _ if !seen.insert(value) => {}
                Some(passed) => pending.extend(passed.iter().map(|used| ir.operand(used.op, used.operand as usize))),
                None => sources.push(value),
            }
        }
        let holder = ir.producer(value).or_else(|| ir.block_owner(ir.defining_block(value)?));
        let is_visible = |source: Value| {
            let mut around = holder.into_iter().flat_map(|holder| std::iter::once(holder).chain(ir.ancestors(holder)));
            let is_outside = holder.is_some_and(|holder| !ir.is_defined_inside(source, holder));
            is_outside && around.any(|op| ir.block_of(op) == ir.defining_block(source))
        };
        if let [source] = sources[..]
            && is_visible(source)
        {
            ir.replace_uses(value, source);
        }
    }
    for op in control::steps(ir, function).into_iter().rev() {
        if ir.is(op, &tilery_dialects::scf::FOR) {
            drop_idle_buffers(ir, op);
        }
    }
}

/// Takes the buffers that nothing uses out of what a loop carries.
fn drop_idle_buffers(ir: &mut Ir, op: Op) {
    let (body, results) = (ir.body(op), ir.results(op).to_vec());
    let is_idle = |position: usize| {
        let (result, arg) = (results[position], ir.args(body)[1 + position]);
        ir.ty(result).is_memref() && ir.uses(result).is_empty() && ir.uses(arg).is_empty()
    };
    let (idle, kept): (Vec<usize>, Vec<usize>) = (0..results.len()).partition(|&position| is_idle(position));
    if idle.is_empty() {
        return;
    }
    let (end, of_kept) = (ir.terminator(body), |values: &[Value]| kept.iter().map(|&n| values[n]).collect::<Vec<_>>());
    ir.set_operands(end, &of_kept(ir.operands(end)));
    ir.set_operands(op, &[&ir.operands(op)[..3], &of_kept(&ir.operands(op)[3..])].concat());
    idle.into_iter().rev().for_each(|position| ir.remove_arg(body, 1 + position));
    let new = with_results(ir, op, ir.types(&of_kept(&results)));
    of_kept(&results).into_iter().zip(ir.results(new).to_vec()).for_each(|(old, new)| ir.replace_uses(old, new));
    ir.erase(op);
}

/// A copy of `op` before it, which takes its regions.
fn with_results(ir: &mut Ir, op: Op, types: Vec<Type>) -> Op {
    let (def, operands, attrs) = (ir.def(op), ir.operands(op).to_vec(), ir.attrs(op).clone());
    let regions: Vec<_> = ir.regions(op).to_vec().into_iter().map(|region| ir.take_region(region)).collect();
    let mut b = Builder::before(ir, op);
    let new = b.op(def).operands(&operands).attrs(attrs).results(types);
    regions.into_iter().fold(new, |new, region| new.region(region)).build()
}

/// Hands on the memory, the offset, the sizes and the strides of each buffer in its place.
pub(super) fn take_apart(ir: &mut Ir, function: Op) -> Result<()> {
    let has_buffers = |ir: &Ir, values: &[Value]| values.iter().any(|&value| ir.ty(value).is_memref());
    let steps = control::steps(ir, function);
    let hands_on =
        |&op: &Op| has_buffers(ir, ir.operands(op)) && (control::is_transfer(ir, op) || ir.is(op, &arith::SELECT));
    if !steps.iter().any(hands_on) {
        return Ok(());
    }
    drop_unchanged(ir, function);
    refuse_carried_allocations(ir, function)?;
    for op in control::steps(ir, function) {
        if ir.is(op, &arith::SELECT) && has_buffers(ir, ir.results(op)) {
            select_parts(&mut Builder::before(ir, op), op);
        } else if control::is_transfer(ir, op) && ir.successors(op).is_empty() {
            pass_parts(&mut Builder::before(ir, op), op);
            if control::is_structured(ir, op) {
                receive_parts(ir, op);
            }
        }
    }
    Ok(())
}

/// Each allocation is one place, whichever trip makes it.
fn refuse_carried_allocations(ir: &Ir, function: Op) -> Result<()> {
    let merges = control::merges(ir, &control::steps(ir, function));
    for op in ir.descendants(function).into_iter().filter(|&op| ir.has(op, Traits::LOOP)) {
        let args = ir.child_blocks(op).flat_map(|block| ir.args(block));
        let (mut pending, mut seen): (Vec<Value>, _) = (args.copied().collect(), HashSet::default());
        while let Some(value) = pending.pop() {
            if !ir.ty(value).is_memref() || !seen.insert(value) || !ir.is_defined_inside(value, op) {
                continue;
            }
            let root = root_of(ir, value);
            let passed = merges.get(&root).into_iter().flatten();
            pending.extend(passed.map(|used| ir.operand(used.op, used.operand as usize)));
            match ir.producer(root).filter(|&producer| ir.is_within(producer, op)) {
                Some(select) if ir.is(select, &arith::SELECT) => pending.extend(&ir.operands(select)[1..]),
                Some(new) if ir.is(new, &memref::ALLOC) || ir.is(new, &memref::ALLOCA) => {
                    let error = ir.error(new, "a loop in a kernel cannot hand new memory to its next trip");
                    return Err(error.help("make the memory before the loop, and copy into it"));
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn parts_of(b: &mut Builder, buffer: Value) -> Vec<Value> {
    let parts = iree_codegen::extract_strided_metadata(b, buffer);
    [&[parts.base, parts.offset], &parts.sizes[..], &parts.strides].concat()
}

fn put_together(b: &mut Builder, parts: &[Value], ty: &Type) -> Value {
    let layout = memref::layout::Layout::of(ty);
    let typed = layout.map(|layout| [&[layout.offset], ty.shape(), &layout.strides].concat()).unwrap_or_default();
    let known = |(place, &part): (usize, &Value)| match typed.get(place) {
        Some(&stated) if stated != tilery_ir::DYNAMIC => stated.into(),
        _ => Size::symbol(part),
    };
    let mut sizes: Vec<Size> = parts[1..].iter().enumerate().map(known).collect();
    let (strides, offset) = (sizes.split_off(1 + ty.rank()), sizes.remove(0));
    let buffer = reinterpret(b, &View { root: parts[0], offset, sizes, strides }, ty.element());
    if b.ty(buffer) == ty { buffer } else { b.op(&views::CAST).operand(buffer).value(ty.clone()) }
}

fn select_parts(b: &mut Builder, op: Op) {
    let (condition, ty) = (b.operand(op, 0), b.ty(b.result(op)).clone());
    let [chosen, other] = [1, 2].map(|side| parts_of(b, b.operand(op, side)));
    let parts: Vec<Value> =
        chosen.into_iter().zip(other).map(|(chosen, other)| b.select(condition, chosen, other)).collect();
    let buffer = put_together(b, &parts, &ty);
    b.replace_op(op, &[buffer]);
}

/// The memory takes the buffer's place, and the indices follow all else.
fn pass_parts(b: &mut Builder, op: Op) {
    let mut operands = b.operands(op).to_vec();
    for position in (0..operands.len()).filter(|&n| b.ty(operands[n]).is_memref()).collect::<Vec<_>>() {
        let parts = parts_of(b, operands[position]);
        operands[position] = parts[0];
        operands.extend(&parts[1..]);
    }
    b.set_operands(op, &operands);
}

fn receive_parts(ir: &mut Ir, op: Op) {
    let location = ir.location(op).clone();
    let receive = |ir: &mut Ir, point, old: Value, ty: &Type, parts: &[Value]| {
        let uses = ir.uses(old).to_vec();
        let buffer = put_together(&mut Builder::new(ir, point, location.clone()), parts, ty);
        uses.into_iter().for_each(|used| ir.set_operand(used.op, used.operand as usize, buffer));
    };
    for block in ir.child_blocks(op).collect::<Vec<_>>() {
        for arg in ir.args(block).iter().copied().filter(|&arg| ir.ty(arg).is_memref()).collect::<Vec<_>>() {
            let (ty, types) = (ir.ty(arg).clone(), metadata_types(ir.ty(arg)));
            ir.set_type(arg, types[0].clone());
            let indices = types[1..].iter().map(|ty| ir.add_arg(block, ty.clone()));
            let parts: Vec<Value> = std::iter::once(arg).chain(indices).collect();
            receive(ir, InsertPoint::start(ir, block), arg, &ty, &parts);
        }
    }
    let (results, mut types, mut spans) = (ir.results(op).to_vec(), ir.types(ir.results(op)), Vec::new());
    for position in (0..results.len()).filter(|&position| ir.ty(results[position]).is_memref()) {
        let parts = metadata_types(&types[position]);
        spans.push((position, types.len()..types.len() + parts.len() - 1));
        types[position] = parts[0].clone();
        types.extend_from_slice(&parts[1..]);
    }
    if spans.is_empty() {
        return;
    }
    let new = with_results(ir, op, types);
    let given = ir.results(new).to_vec();
    for (position, span) in spans {
        let ty = ir.ty(results[position]).clone();
        receive(ir, InsertPoint::Before(op), results[position], &ty, &[&[given[position]], &given[span]].concat());
    }
    ir.replace_op(op, &given[..results.len()]);
}
