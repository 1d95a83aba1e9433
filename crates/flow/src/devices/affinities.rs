//! Turns all that a program says about devices into barriers and transfers, since attributes do not outlive rewrites.

use crate::host;
use tilery_abi::hal::DEVICE_COUNT_KEY;
use tilery_dialects::placement::{AFFINITY_ATTR, Devices};
use tilery_dialects::{flow, function, hal, linalg, symbolic, util};
use tilery_ir::{Attr, Attrs, Builder, InsertPoint, Ir, Op, OpDef, Result, Use, Value};
use tilery_passes::{Options, Pass};

pub static RESOLVE_AFFINITIES: Pass = Pass::new(
    "tilery-flow-resolve-affinities",
    "Numbers the devices, and turns the affinities of ops and functions into barriers and transfers",
    resolve,
);

const ABI_AFFINITY: &str = "iree.abi.affinity";

fn resolve(ir: &mut Ir, module: Op, _: &Options) -> Result<()> {
    let devices = Devices::of(ir, module)?;
    if devices.count() == 0 {
        return Ok(());
    }
    let is_spread = devices.count() > 1;
    for op in ir.descendants(module) {
        let stated = ir.remove_attr(op, AFFINITY_ATTR).filter(|_| is_spread);
        stated.into_iter().for_each(|stated| ir.set_attr(op, AFFINITY_ATTR, devices.promised(&stated)));
        if let Some(target) = ir.attr(op, "target").filter(|_| is_placing(ir, op)).map(|attr| devices.promised(attr)) {
            ir.set_attr(op, "target", target);
        }
    }
    for function in host::functions(ir, module) {
        let has_own_placement = host::ops(ir, function).into_iter().any(|op| is_placing(ir, op));
        let whole = ir.remove_attr(function, AFFINITY_ATTR);
        place_boundary(ir, &devices, function, whole.as_ref());
        for op in host::ops(ir, function) {
            let is_unplaced = !has_own_placement && computes_tensors(ir, op) && ir.attr(op, AFFINITY_ATTR).is_none();
            whole.iter().filter(|_| is_unplaced).for_each(|whole| ir.set_attr(op, AFFINITY_ATTR, whole.clone()));
        }
        // A dispatch keeps its attributes.
        let mut placed = host::ops(ir, function);
        placed.retain(|&op| ir.attr(op, AFFINITY_ATTR).is_some() && !ir.is(op, &flow::DISPATCH));
        for &op in &placed {
            if computes_tensors(ir, op) {
                fence_in(ir, op);
            }
        }
        placed.into_iter().for_each(|op| _ = ir.remove_attr(op, AFFINITY_ATTR));
    }
    replace_globals(ir, module, &devices);
    devices.record(ir, module);
    if is_spread {
        let reflection = ir.attr(module, "iree.reflection").and_then(Attr::as_dict).cloned().unwrap_or_default();
        ir.set_attr(module, "iree.reflection", reflection.with(DEVICE_COUNT_KEY, devices.count().to_string()));
    }
    Ok(())
}

fn is_placing(ir: &Ir, op: Op) -> bool {
    ir.is(op, &flow::TENSOR_BARRIER) || ir.is(op, &flow::TENSOR_TRANSFER)
}

/// Constants and blank tensors go wherever they are needed, and rewrites must still see them.
fn is_free(ir: &Ir, op: Op) -> bool {
    let has_no_source = ir.regions(op).is_empty() && ir.operands(op).iter().all(|&value| !ir.ty(value).is_tensor());
    (has_no_source && ir.is_erasable(op)) || ir.is(op, &linalg::FILL)
}

fn computes_tensors(ir: &Ir, op: Op) -> bool {
    ir.results(op).iter().any(|&result| ir.ty(result).is_tensor()) && !is_free(ir, op) && !is_placing(ir, op)
}

/// Gives `uses` of a tensor the result of a new barrier or transfer instead.
fn reroute(b: &mut Builder, def: &'static OpDef, tensor: Value, target: &Attr, uses: &[Use]) {
    if b.ty(tensor).is_tensor() && !uses.is_empty() {
        let (ty, sizes) = (b.ty(tensor).clone(), symbolic::dims(b, tensor));
        let dims = symbolic::dynamic_dims(b, &ty, &sizes);
        let placed = b.op(def).operand(tensor).operands(&dims).attr("target", target.clone()).value(ty);
        uses.iter().for_each(|used| b.set_operand(used.op, used.operand as usize, placed));
    }
}

fn reroute_all(ir: &mut Ir, def: &'static OpDef, tensor: Value, target: &Attr, near: Op) {
    let (point, location, uses) =
        (InsertPoint::after_value(ir, tensor), ir.location(near).clone(), ir.uses(tensor).to_vec());
    reroute(&mut Builder::new(ir, point, location), def, tensor, target, &uses);
}

fn transfer_operand(ir: &mut Ir, op: Op, operand: usize, target: &Attr) {
    let (tensor, used) = (ir.operand(op, operand), Use { op, operand: operand as u32 });
    reroute(&mut Builder::before(ir, op), &flow::TENSOR_TRANSFER, tensor, target, &[used]);
}

/// Removes the affinities of a function's arguments or results, and returns them.
fn take_abi_affinities(ir: &mut Ir, function: Op, list: &'static str) -> Vec<Option<Attr>> {
    let listed = ir.attr(function, list).and_then(Attr::as_array).unwrap_or_default();
    let mut all: Vec<Attrs> = listed.iter().filter_map(Attr::as_dict).cloned().collect();
    let taken: Vec<Option<Attr>> = all.iter_mut().map(|attrs| attrs.remove(ABI_AFFINITY)).collect();
    if taken.iter().any(Option::is_some) {
        ir.set_attr(function, list, Attr::array(all));
    }
    taken
}

/// The caller of an export puts its inputs where they are wanted, so those need no copy.
fn place_boundary(ir: &mut Ir, devices: &Devices, function: Op, whole: Option<&Attr>) {
    let target = |stated: Option<&Attr>| stated.filter(|_| devices.count() > 1).map(|stated| devices.promised(stated));
    let [of_arguments, of_results] = ["arg_attrs", "res_attrs"].map(|list| take_abi_affinities(ir, function, list));
    let arrival = if ir.is_private(function) { &flow::TENSOR_TRANSFER } else { &flow::TENSOR_BARRIER };
    for (index, arg) in ir.args(ir.body(function)).to_vec().into_iter().enumerate() {
        let target = target(of_arguments.get(index).and_then(Option::as_ref).or(whole));
        target.into_iter().for_each(|target| reroute_all(ir, arrival, arg, &target, function));
    }
    for end in function::returns(ir, function) {
        for (index, stated) in of_results.iter().enumerate() {
            target(stated.as_ref()).into_iter().for_each(|target| transfer_operand(ir, end, index, &target));
        }
    }
    for op in host::ops(ir, function) {
        let is_import = ir.is(op, &hal::TENSOR_IMPORT);
        if is_import || ir.is(op, &hal::TENSOR_EXPORT) {
            match target(ir.remove_attr(op, "affinity").as_ref().or(whole.filter(|_| is_import))) {
                Some(target) if is_import => reroute_all(ir, &flow::TENSOR_BARRIER, ir.result(op), &target, op),
                Some(target) => transfer_operand(ir, op, 0, &target),
                None => {}
            }
        }
    }
}

/// Parts an op from its neighbours, except from those with the same affinity, with which it may still fuse.
fn fence_in(ir: &mut Ir, op: Op) {
    let target = ir.attr(op, AFFINITY_ATTR).expect("the op is placed").clone();
    let is_alike = |ir: &Ir, other: Op| ir.attr(other, AFFINITY_ATTR) == Some(&target) && computes_tensors(ir, other);
    let mut sources = [ir.operands(op).to_vec(), ir.captures(op)].concat();
    sources.retain(|&value| ir.producer(value).is_none_or(|other| !is_free(ir, other) && !is_alike(ir, other)));
    for source in sources {
        let mut uses = ir.uses(source).to_vec();
        uses.retain(|used| used.op == op || ir.is_within(used.op, op));
        reroute(&mut Builder::before(ir, op), &flow::TENSOR_TRANSFER, source, &target, &uses);
    }
    for result in ir.results(op).to_vec() {
        let mut uses = ir.uses(result).to_vec();
        uses.retain(|used| !is_alike(ir, used.op));
        let (point, location) = (InsertPoint::after(ir, op), ir.location(op).clone());
        reroute(&mut Builder::new(ir, point, location), &flow::TENSOR_BARRIER, result, &target, &uses);
    }
}

fn replace_globals(ir: &mut Ir, module: Op, devices: &Devices) {
    let globals = Devices::globals(ir, module);
    for load in ir.find_all(module, &util::GLOBAL_LOAD) {
        let name = util::global_name(ir, load);
        let is_replaced = globals.iter().any(|&global| ir.symbol_name(global) == Some(name));
        if let Some(number) = devices.named(name).filter(|_| is_replaced) {
            let mut b = Builder::before(ir, load);
            let device =
                b.op(&hal::host::DEVICES_GET).attr("index", Attr::i32(number as i32)).value(hal::host::device());
            ir.replace_op(load, &[device]);
        }
    }
    globals.into_iter().for_each(|global| ir.erase(global));
}
