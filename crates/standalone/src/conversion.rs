//! Converts host code on streams into plain host code that calls kernels itself.
//!
//! A resource, an input and a result each become the address of a `tilery_block`. An export takes the blocks of its
//! tensor results after its own arguments, and returns only its scalars.

use crate::commands::Converter;
use crate::interface::{self, Export};
use crate::plan::{Host, Plan};
use crate::sources::{Holder, Sources};
use crate::support::Support;
use crate::{Model, counting};
use tilery_dialects::{func, function, hal, stream, util};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Result, SymbolTable, Type};
use tilery_passes::{remove_dead_ops, remove_dead_symbols, remove_unreachable_blocks};

/// Leaves the executables as they are. The exports are renamed `run0`, `run1` and so on, beside a new one, `start`.
pub fn convert(ir: &mut Ir, module: Op) -> Result<Model> {
    Host::new(ir, module).functions.into_iter().for_each(|function| _ = remove_unreachable_blocks(ir, function));
    let exports = interface::take_exports(ir, module)?;
    remove_dead_symbols(ir, module);
    remove_dead_ops(ir, module);
    exports.iter().for_each(|export| export_at_returns(ir, export));

    let mut host = Host::new(ir, module);
    let sources = Sources::new(ir, &host.symbols, &host.ops);
    host.ops.iter().try_for_each(|&op| check(ir, &sources, op))?;
    let plan = Plan::new(ir, &host, &sources, &exports);
    let mut support = Support::new(ir, module, &mut host.symbols);
    counting::count_references(ir, &host, &plan.counted, &mut support);
    retype(ir, &host);

    let mut converter = Converter::new(&host.symbols, &plan, &mut support);
    exports.iter().for_each(|export| converter.take_results(ir, export));
    converter.convert_all(ir, &host.ops)?;
    let Converter { kernels, weights, views, .. } = converter;

    let mut entries = vec![gather_initializers(ir, module, &mut host.symbols, &support)];
    entries.extend(exports.iter().map(|export| export.function));
    name_entries(ir, module, &entries);
    support.declare(ir, module);
    let globals = ir.find_all(module, &util::GLOBAL).len();
    let uses_heap = support.uses("allocate") || support.uses("allocate_result");
    Ok(Model {
        exports,
        kernels,
        weights,
        views,
        globals,
        uses_heap,
        scratch_bytes: plan.scratch_bytes,
        slots: plan.slots,
    })
}

/// A caller's array is then written by no copy while the function still computes in it.
fn export_at_returns(ir: &mut Ir, export: &Export) {
    for end in function::returns(ir, export.function) {
        for index in (0..export.outputs.len()).filter(|&index| export.outputs[index].ty.is_tensor()) {
            let original = ir.producer(ir.operand(end, index)).expect("the interface was read from this op");
            let copy = Builder::before(ir, end).clone_op(original, &mut Default::default());
            ir.move_op(copy, InsertPoint::Before(end));
            ir.set_operand(end, index, ir.result(copy));
            ir.erase_if_dead(original);
        }
    }
}

fn check(ir: &Ir, sources: &Sources, op: Op) -> Result<()> {
    let name = ir.name(op);
    if name.starts_with("stream.parameter.") {
        let error = ir.error(op, "a C program cannot read or write external parameters");
        return Err(error.help("put the weights that the model only reads into it, with --import-parameters=FILE"));
    }
    let users = ir.results(op).iter().flat_map(|&result| ir.uses(result)).map(|used| used.op);
    if users.chain([op]).any(|op| ir.is(op, &stream::TENSOR_TRACE)) {
        return Err(ir
            .error(op, "a C program cannot trace tensors")
            .help("trace a .vmfb module, which has the same kernels"));
    }
    if ir.operands(op).iter().chain(ir.results(op)).any(|&value| *ir.ty(value) == stream::channel()) {
        let error = ir.error(op, "a C program has no channels to other ranks");
        return Err(error.help("leave out --emit=c, and run the module under mpirun"));
    }
    let is_constant_part = || {
        let is_constant = |maker| ir.is(maker, &stream::RESOURCE_CONSTANT);
        ir.operands(op)[1..].iter().all(|&value| ir.constant_int(value).is_some())
            && sources.of(Holder::Value(ir.operand(op, 0))).all(is_constant)
    };
    let is_object = |&value: &_| matches!(ir.ty(value), Type::Dialect(object) if object.name().starts_with("hal."));
    let fits = match name {
        "stream.resource.subview" => is_constant_part(),
        "stream.tensor.import" | "stream.tensor.dim" => ir.producer(ir.operand(op, 0)).is_none(),
        "stream.tensor.export" => ir.users(ir.result(op)).iter().all(|&user| ir.is(user, &func::RETURN)),
        "func.return" => true,
        "stream.resource.store" => false,
        _ => !ir.operands(op).iter().chain(ir.results(op)).any(is_object),
    };
    let error = || ir.error(op, format!("this '{name}' needs a runtime")).help("remove it, or leave out --emit=c");
    fits.then_some(()).ok_or_else(error)
}

fn retype(ir: &mut Ir, host: &Host) {
    let is_block = |ty: &Type| stream::is_resource(ty) || *ty == hal::buffer_view();
    let converted = |ty: &Type| if is_block(ty) { Type::I64 } else { ty.clone() };
    for value in host.values(ir).filter(|&value| is_block(ir.ty(value))).collect::<Vec<_>>() {
        ir.set_type(value, Type::I64);
    }
    for &global in &host.globals {
        ir.set_attr(global, "type", converted(util::global_type(ir, global)));
    }
    for &function in &host.functions {
        let signature = function::signature(ir, function);
        let [inputs, results] =
            [&signature.inputs, &signature.results].map(|types| types.iter().map(converted).collect());
        function::set_signature(ir, function, inputs, results);
    }
}

/// Initializers need the model's memory, so a new function is given its addresses and then calls them.
fn gather_initializers(ir: &mut Ir, module: Op, symbols: &mut SymbolTable, support: &Support) -> Op {
    for global in ir.find_all(module, &util::GLOBAL) {
        ir.set_attr(global, "is_mutable", Attr::Unit);
    }
    ir.find_all(module, &util::GLOBAL_LOAD).into_iter().for_each(|load| _ = ir.remove_attr(load, "is_immutable"));
    let mut names = Vec::new();
    for initializer in ir.find_all(module, &util::INITIALIZER) {
        for end in ir.find_all(initializer, &util::RETURN) {
            func::ret(&mut Builder::before(ir, end), &[]);
            ir.erase(end);
        }
        let (body, mut b) = (ir.take_region(ir.regions(initializer)[0]), Builder::before(ir, initializer));
        let function = b.op(&func::FUNC).attr("sym_name", "").attr("function_type", Type::function(vec![], vec![]));
        let function = function.attr("sym_visibility", "private").region(body).build();
        names.push(symbols.insert(ir, function, "__initialize"));
        ir.erase(initializer);
    }
    let mut b = Builder::new(ir, InsertPoint::End(ir.body(module)), ir.location(module).clone());
    func::build_with(&mut b, "", &[const { Type::I64 }; 3], |b, addresses| {
        support.globals.iter().zip(addresses).for_each(|(name, &address)| _ = util::store_global(b, name, address));
        names.iter().for_each(|name| _ = func::call(b, name, &[], &[]));
        Vec::new()
    })
}

/// Gives functions with bodies names of our own, so that no name of the model's matters in C.
fn name_entries(ir: &mut Ir, module: Op, entries: &[Op]) {
    let host = Host::new(ir, module);
    let name = |(number, &function): (usize, &Op)| match entries.iter().position(|&entry| entry == function) {
        Some(0) => (function, "start".to_string()),
        Some(position) => (function, format!("run{}", position - 1)),
        None => (function, format!("function{number}")),
    };
    let defined = host.functions.iter().filter(|&&function| function::has_body(ir, function));
    let mut names: tilery_ir::HashMap<Op, String> = defined.enumerate().map(name).collect();
    names.extend(host.globals.iter().enumerate().map(|(number, &global)| (global, format!("global{number}"))));
    for (&op, attr) in host.ops.iter().flat_map(|op| [(op, "callee"), (op, "global")]) {
        let target = ir.attr(op, attr).and_then(|reference| host.symbols.resolve(ir, reference));
        if let Some(name) = target.and_then(|target| names.get(&target)) {
            ir.set_attr(op, attr, Attr::symbol(name));
        }
    }
    for (op, name) in names {
        ir.set_attr(op, "sym_name", name);
        ir.remove_attr(op, "iree.reflection");
    }
}
