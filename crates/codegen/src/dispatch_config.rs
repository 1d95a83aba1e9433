//! Keeps a kernel's count of workgroups, and what each workgroup needs, beside its function while it is lowered.

use crate::kernel::{self, Kernel};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::{executable as hal, host};
use tilery_dialects::iree_codegen::{self, DISPATCH_CONFIG};
use tilery_dialects::iree_tensor_ext::WORKGROUP_COUNT_FROM_SLICE;
use tilery_ir::{Attr, Block, Builder, InsertPoint, Ir, Mapping, Op, OpDef, Result};
use tilery_passes::Pass;

pub static CREATE_DISPATCH_CONFIG: Pass = Pass::new(
    "iree-codegen-create-dispatch-config",
    "Puts each export's count of workgroups, and their size, into a dispatch_config beside its function",
    |ir, root, _| {
        kernel::exported_functions(ir, root).into_iter().try_for_each(|(export, function)| create(ir, export, function))
    },
);

pub static PROPAGATE_DISPATCH_CONFIG: Pass = Pass::new(
    "iree-codegen-propagate-dispatch-config",
    "Moves each dispatch_config to the export of its function",
    |ir, root, _| ir.find_all(root, &DISPATCH_CONFIG).into_iter().try_for_each(|config| propagate(ir, config)),
);

const LOCAL_MEMORY: &str = "workgroup_local_memory";

fn function_name(ir: &Ir, config: Op) -> &str {
    ir.attr(config, "function_ref").and_then(Attr::as_symbol).unwrap_or_default()
}

fn create(ir: &mut Ir, export: Op, function: Op) -> Result<()> {
    let config = match iree_codegen::dispatch_config_of(ir, function) {
        Some(config) => check_count(ir, config, export, function).map(|()| config)?,
        None => build(ir, export, function),
    };
    let info = iree_codegen::translation(ir, function);
    let stated = ["workgroup_size", "subgroup_size"].map(|name| (name, info.and_then(|info| info.get(name)).cloned()));
    let on_export = [
        ir.attr(export, "workgroup_size").and_then(Attr::to_ints).map(Attr::i64_array),
        ir.int_attr(export, "subgroup_size").map(Attr::from),
    ];
    let padded = |size: &Attr| size.to_ints().map(in_three_axes).unwrap_or_else(|| Vec::from_iter(size.as_int()));
    for ((name, stated), on_export) in stated.into_iter().zip(on_export) {
        let given = [ir.attr(config, name).cloned(), stated, on_export].into_iter().flatten();
        let given: Vec<Attr> = given.filter(|size| size.as_dense_array() != Some(&[])).collect();
        if given.iter().any(|size| padded(size) != padded(&given[0])) {
            let error = ir.error(function, format!("this kernel and its export state different values of {name}"));
            return Err(error.help("keep one of them"));
        }
        given.into_iter().take(1).for_each(|size| ir.set_attr(config, name, size));
    }
    Ok(())
}

/// A configured kernel has cut its work into as many workgroups as it will ask for.
fn check_count(ir: &Ir, config: Op, export: Op, function: Op) -> Result<()> {
    let is_open = |op: Op| !ir.find_all(op, &WORKGROUP_COUNT_FROM_SLICE).is_empty();
    let is_configured = ir.attr(function, "translation_info").is_some() || !crate::steps::of(ir, function).is_empty();
    if is_open(export) && !is_open(config) && is_configured && Kernel::of(ir, function).is_some() {
        let error = ir.error(config, "this count comes too late: the kernel is configured to count its own workgroups");
        return Err(error.help("state it in the phase executable-sources"));
    }
    Ok(())
}

fn build(ir: &mut Ir, export: Op, function: Op) -> Op {
    let (name, count) = (Attr::symbol(ir.symbol_name(function).unwrap_or_default()), ir.regions(export)[0]);
    let mut b = Builder::before(ir, export);
    b.point = InsertPoint::after(&b, function);
    let body = match b.blocks(count) {
        [_] => b.clone_region(count, &mut Mapping::default()),
        _ => b.region(&[], |b, _| {
            let one = b.index(1);
            b.op(&hal::RETURN).operands(&[one; 3]).build();
        }),
    };
    let config = b.op(&DISPATCH_CONFIG).attr("function_ref", name).region(body).build();
    end_with(ir, config, &iree_codegen::YIELD);
    ir.attr(export, LOCAL_MEMORY).cloned().into_iter().for_each(|bytes| ir.set_attr(config, LOCAL_MEMORY, bytes));
    if ir.blocks(count).len() != 1 {
        ir.set_attr(config, PLACEHOLDER, Attr::Unit);
    }
    config
}

/// Marks a config whose body stands in for a count that it cannot hold: one with branches, or none.
const PLACEHOLDER: &str = "tilery.count_is_in_export";

fn end_with(ir: &mut Ir, holder: Op, terminator: &'static OpDef) {
    let end = ir.terminator(ir.body(holder));
    let counts = ir.operands(end).to_vec();
    Builder::before(ir, end).op(terminator).operands(&counts).build();
    ir.erase(end);
}

fn in_three_axes(mut sizes: Vec<i64>) -> Vec<i64> {
    sizes.resize(3, 1);
    sizes
}

fn propagate(ir: &mut Ir, config: Op) -> Result<()> {
    let (name, variant) = (function_name(ir, config), ir.ancestors(config).find(|&op| ir.is(op, &hal::VARIANT)));
    let Some(variant) = variant else { return Ok(()) };
    if let Some(second) =
        ir.find_all(variant, &DISPATCH_CONFIG).into_iter().find(|&op| op != config && function_name(ir, op) == name)
    {
        return Err(ir.error(second, format!("@{name} has a dispatch_config already")).help("keep one of them"));
    }
    let Some(export) = hal::exports(ir, variant).into_iter().find(|&op| ir.symbol_name(op) == Some(name)) else {
        return Err(ir.error(config, format!("@{name} is not exported")).help("name an export of this executable"));
    };
    if let Some(sizes) = ir.attr(config, "workgroup_size").and_then(Attr::to_ints) {
        if sizes.iter().any(|&size| size < 1) {
            return Err(ir.error(config, "its workgroup_size must be positive"));
        }
        ir.set_attr(export, "workgroup_size", Attr::array(in_three_axes(sizes).into_iter().map(Attr::index)));
    }
    if let Some(size) = ir.int_attr(config, "subgroup_size") {
        if size < 0 {
            return Err(ir.error(config, "its subgroup_size cannot be negative"));
        }
        ir.set_attr(export, "subgroup_size", Attr::index(size));
    }
    if let Some(bytes) = ir.int_attr(config, LOCAL_MEMORY) {
        if !(0..=hal::MOST_LOCAL_MEMORY).contains(&bytes) {
            return Err(ir.error(config, format!("its {LOCAL_MEMORY} must be from 0 to {}", hal::MOST_LOCAL_MEMORY)));
        }
        let bytes = bytes.max(ir.int_attr(export, LOCAL_MEMORY).unwrap_or(0));
        ir.set_attr(export, LOCAL_MEMORY, Attr::index(bytes));
    }
    if ir.attr(config, PLACEHOLDER).is_none() {
        move_count(ir, config, export)?;
    }
    ir.erase(config);
    Ok(())
}

fn move_count(ir: &mut Ir, config: Op, export: Op) -> Result<()> {
    let (body, count) = (ir.body(config), ir.regions(export)[0]);
    let old = ir.blocks(count).to_vec();
    let device_of =
        |ir: &Ir, block: Block| ir.args(block).first().copied().filter(|&arg| *ir.ty(arg) == host::device());
    if let Some(device) = device_of(ir, body).filter(|_| old.first().is_none_or(|&old| device_of(ir, old).is_none())) {
        if !ir.uses(device).is_empty() {
            let error = ir.error(config, "its count reads a device, which its export is not given");
            return Err(error.help("compute the count from the workload alone"));
        }
        ir.remove_arg(body, 0);
    }
    let workload = |block: Block| &ir.args(block)[usize::from(device_of(ir, block).is_some())..];
    if let Some(&other) = workload(body).iter().find(|&&arg| !ir.ty(arg).is_index()) {
        return Err(ir.error(config, format!("a workload has only indices, but this takes {}", ir.ty(other))));
    }
    let given = workload(body).len();
    let wanted = old.first().map_or(given, |&block| workload(block).len());
    if given != wanted {
        let error = ir.error(config, format!("its export has a workload of {wanted} indices, but this takes {given}"));
        return Err(error.help("give its block one argument of type index for each"));
    }
    end_with(ir, config, &hal::RETURN);
    ir.take_region(count);
    ir.move_block(body, count, None);
    Ok(())
}
