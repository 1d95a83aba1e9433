//! Takes microkernels, and the ops that ask for them, from a source program to its executables.
//!
//! Those that are functions wait in an executable without exports, where no stage takes them for host code. Each op
//! that asks for one is an opaque call in a dispatch of its own from the start, so that no rewrite changes its operands.

use crate::{external, host, workgroups};
use std::path::PathBuf;
use tilery_dialects::hal::{executable as hal, external::OBJECT};
use tilery_dialects::iree_codegen::{self as codegen, UKERNEL_ATTR, UKERNEL_OBJECTS_ATTR, UkernelLevel};
use tilery_dialects::{flow, func, function, linalg, symbolic, tensor};
use tilery_ir::{
    Attr, Builder, HashMap, InsertPoint, Ir, Mapping, Module, Op, Result, SymbolTable, Traits, Type, builtin,
};
use tilery_passes::Pass;

pub static ISOLATE_UKERNEL_OPS: Pass = Pass::new(
    "tilery-isolate-ukernel-ops",
    "Makes each op that a microkernel computes a ukernel.generic, in a dispatch of its own",
    |ir, root, _| {
        for op in ir.find_all(root, &linalg::GENERIC) {
            if !ir.is_live(op) {
                continue;
            } else if codegen::requested_ukernel(ir, op).is_some() || codegen::marked_tiles(ir, op).is_some() {
                make_opaque(&mut Builder::before(ir, op), op);
            } else {
                ir.remove_attr(op, codegen::TILES_ATTR);
            }
        }
        let mut ops = host::ops(ir, root);
        ops.retain(|&op| ir.is(op, &codegen::UKERNEL_GENERIC));
        ops.into_iter().try_for_each(|op| isolate(ir, op))
    },
);

pub static PLACE_UKERNELS: Pass = Pass::new(
    "tilery-place-ukernels",
    "Copies each microkernel that is a function into the executables that ask for it",
    |ir, root, _| {
        place(ir, root);
        Ok(())
    },
);

/// Marks the executable in which microkernels wait.
const WAITING: &str = "tilery.ukernels";

/// `microkernels` are the functions that will be parts of kernels.
fn needs_objects(ir: &Ir, op: Op, microkernels: &[Op]) -> bool {
    let is_kernel_code = |outer: Op| ir.is(outer, &hal::VARIANT) || microkernels.contains(&outer);
    ir.is(op, &codegen::UKERNEL_GENERIC)
        || matches!(codegen::requested_ukernel(ir, op), Some((_, UkernelLevel::Bitcode)))
        || (ir.is(op, &func::CALL) && ir.ancestors(op).any(is_kernel_code))
}

/// Gives each call of a compiled microkernel all the objects that it sees, with their bytes.
pub fn embed_ukernel_objects(ir: &mut Ir, root: Op, folders: &[PathBuf]) -> Result<()> {
    let ops = ir.descendants(root);
    let requested: Vec<Op> = ops.iter().filter_map(|&op| requested_function(ir, op).ok().flatten()).collect();
    let requested: Vec<Op> = requested.into_iter().flat_map(|function| with_callees(ir, function)).collect();
    let users: Vec<Op> = ops.iter().copied().filter(|&op| needs_objects(ir, op, &requested)).collect();
    let (mut lists, mut read) = (Vec::new(), HashMap::<Attr, Attr>::default());
    for &user in &users {
        for holder in std::iter::once(user).chain(ir.ancestors(user)) {
            let is_objects = |list: &[Attr]| list.iter().all(|object| object.as_instance(&OBJECT).is_some());
            if ir.attr(holder, UKERNEL_OBJECTS_ATTR).is_some_and(|list| !list.as_array().is_some_and(is_objects)) {
                let error = ir.error(holder, format!("{UKERNEL_OBJECTS_ATTR} must be an array of objects"));
                return Err(error.help("write it as [#hal.executable.object<{path = \"kernel.o\"}>]"));
            }
        }
        let mut list = codegen::ukernel_objects(ir, user);
        for object in &mut list {
            if !read.contains_key(object) {
                read.insert(object.clone(), external::with_data(ir, user, object, folders)?);
            }
            *object = read[object].clone();
        }
        lists.push(list);
    }
    for (user, list) in users.into_iter().zip(lists).filter(|(_, list)| !list.is_empty()) {
        ir.set_attr(user, UKERNEL_OBJECTS_ATTR, Attr::array(list));
        for holder in ir.ancestors(user).collect::<Vec<_>>() {
            let name = if ir.is(holder, &hal::VARIANT) { "objects" } else { UKERNEL_OBJECTS_ATTR };
            ir.remove_attr(holder, name);
        }
    }
    Ok(())
}

/// The function that the op's descriptor names, unless it asks for compiled code.
fn requested_function(ir: &Ir, op: Op) -> Result<Option<Op>> {
    match codegen::requested_ukernel(ir, op) {
        None | Some((_, UkernelLevel::Bitcode)) => Ok(None),
        Some((name, _)) => codegen::find_ukernel(ir, op, name).map(Some),
    }
}

/// The function, and all that it calls.
fn with_callees(ir: &Ir, function: Op) -> Vec<Op> {
    let (mut found, mut next) = (vec![function], 0);
    while let Some(&caller) = found.get(next) {
        for call in ir.descendants(caller).into_iter().filter(|&op| ir.has(op, Traits::CALL)) {
            let callee = ir.parent(caller).and_then(|table| ir.find_symbol(table, function::callee(ir, call)));
            found.extend(callee.filter(|callee| !found.contains(callee)));
        }
        next += 1;
    }
    found
}

/// Refuses a descriptor that the input phase would lose.
fn check_request(ir: &Ir, op: Op) -> Result<()> {
    let refuse = |what: String, help: &str| Err(ir.error(op, what).help(help));
    if codegen::requested_ukernel(ir, op).is_none() {
        let help = "write it as #iree_codegen.ukernel_descriptor<\"name\", tensor>, or with memref or bitcode";
        return refuse(format!("{UKERNEL_ATTR} must be a descriptor"), help);
    }
    let has_loops =
        ir.is(op, &linalg::GENERIC) || ir.is(op, &codegen::INNER_TILED) || linalg::as_generic(ir, op).is_some();
    if !has_loops && !ir.is(op, &codegen::UKERNEL_GENERIC) {
        let help = "write it as a linalg.generic, or call the microkernel with iree_codegen.ukernel.generic";
        return refuse(format!("a microkernel cannot stand for '{}'", ir.name(op)), help);
    }
    if ir.captures(op).into_iter().any(|value| !ir.ty(value).is_scalar()) {
        return refuse("a microkernel is not given the tensors that its op's body reads".into(), "make each an input");
    }
    if let Some((function, (name, level))) = requested_function(ir, op)?.zip(codegen::requested_ukernel(ir, op)) {
        let is_foreign = if level == UkernelLevel::Tensor { Type::is_memref } else { Type::is_tensor };
        if let Some(ty) = function::signature(ir, function).inputs.iter().find(|ty| is_foreign(ty)) {
            return refuse(format!("the microkernel @{name} takes {ty}"), "give the descriptor that level");
        }
    }
    let is_plain = |ty: &Type| match ty.element() {
        Type::Int(bits, _) => [1, 8, 16, 32, 64].contains(bits),
        element => [Type::Index, Type::F16, Type::BF16, Type::F32, Type::F64].contains(element),
    };
    match ir.types(ir.operands(op)).into_iter().find(|ty| ty.is_memref() || (ty.is_tensor() && !is_plain(ty))) {
        Some(ty) => refuse(
            format!("an op on {ty} cannot ask for a microkernel"),
            "give it tensors of i1, i8, i16, i32, i64, f16, bf16, f32 or f64, whatever the microkernel's level",
        ),
        None => Ok(()),
    }
}

/// Has the microkernels on tensors wait in the program, whose input phase lowers them as it does any kernel. Returns
/// those on memrefs, which that phase must not see, for [`restore_ukernels`].
pub fn gather_ukernels(ir: &mut Ir, root: Op) -> Result<Option<Module>> {
    let mut requests = Vec::new();
    for op in ir.descendants(root).into_iter().filter(|&op| ir.attr(op, UKERNEL_ATTR).is_some()) {
        check_request(ir, op)?;
        let level = codegen::requested_ukernel(ir, op).map(|(_, level)| level);
        requests.extend(requested_function(ir, op)?.zip(level).map(|(function, level)| (op, function, level)));
    }
    let Some(&(first, ..)) = requests.first() else { return Ok(None) };
    let functions: Vec<Op> = requests.iter().flat_map(|&(_, function, _)| with_callees(ir, function)).collect();
    if let Some(&(op, ..)) = requests.iter().find(|&&(op, ..)| ir.ancestors(op).any(|outer| functions.contains(&outer)))
    {
        return Err(ir.error(op, "an op in a microkernel can ask only for a compiled one").help("call the function"));
    }
    let mut contents = functions.iter().flat_map(|&function| ir.descendants(function));
    if let Some(op) = contents.find(|&op| !ir.has(op, Traits::CALL) && !ir.symbol_references(op).is_empty()) {
        let error = ir.error(op, format!("'{}' cannot be compiled in a microkernel", ir.name(op)));
        return Err(error.help("a microkernel reaches only its operands; make the value one"));
    }
    let waiting = make_waiting_room(ir, root, first);
    let (mut symbols, mut copies, mut on_memrefs) = (SymbolTable::default(), HashMap::default(), Vec::new());
    let mut originals = Vec::new();
    for (op, function, level) in requests {
        let name = copies.entry((function, level as u8)).or_insert_with(|| {
            let family = with_callees(ir, function);
            let made = copy_functions(ir, &family, waiting, &mut symbols);
            originals.extend(family);
            on_memrefs.extend(made.iter().filter(|_| level == UkernelLevel::Memref));
            // No reference keeps it alive.
            ir.remove_attr(made[0], "sym_visibility");
            ir.symbol_name(made[0]).unwrap_or_default().to_string()
        });
        ir.set_attr(op, UKERNEL_ATTR, codegen::ukernel_descriptor(name, level));
    }
    erase_unused(ir, &originals);
    let mut aside = Module::new(ir.location(root).clone());
    for function in on_memrefs {
        aside.builder().import_op(ir, function, &mut Mapping::default());
        ir.erase(function);
    }
    Ok(Some(aside))
}

pub fn restore_ukernels(ir: &mut Ir, root: Op, aside: &Module) {
    let Some(waiting) = waiting_room(ir, root) else { return };
    let mut b = Builder::before(ir, waiting);
    b.point = InsertPoint::End(b.body(waiting));
    for function in aside.ir.iter_ops(aside.ir.body(aside.root)) {
        b.import_op(&aside.ir, function, &mut Mapping::default());
    }
}

fn make_waiting_room(ir: &mut Ir, root: Op, like: Op) -> Op {
    let (mut symbols, mut b) = (SymbolTable::new(ir, root), Builder::before(ir, like));
    b.point = InsertPoint::start(&b, b.body(root));
    let contents = b.region(&[], |b, _| {
        let functions = b.region(&[], |_, _| {});
        b.op(&builtin::MODULE).region(functions).build();
        b.op(&flow::EXECUTABLE_END).build();
    });
    let holder =
        b.op(&flow::EXECUTABLE).attr("sym_visibility", "public").attr(WAITING, Attr::Unit).region(contents).build();
    symbols.insert(ir, holder, "__ukernels");
    flow::inner_module(ir, holder).expect("it was just built")
}

fn waiting_room(ir: &Ir, root: Op) -> Option<Op> {
    flow::inner_module(ir, ir.iter_ops(ir.body(root)).find(|&op| ir.attr(op, WAITING).is_some())?)
}

/// Copies functions that call only one another into `module`, under names that are free there.
fn copy_functions(ir: &mut Ir, functions: &[Op], module: Op, symbols: &mut SymbolTable) -> Vec<Op> {
    let (mut names, mut copies) = (HashMap::default(), Vec::new());
    for &function in functions {
        let old = ir.symbol_name(function).unwrap_or_default().to_string();
        let copy = Builder::before(ir, function).clone_op(function, &mut Mapping::default());
        ir.move_op(copy, InsertPoint::End(ir.body(module)));
        if !function::has_body(ir, copy) && ir.attr(copy, codegen::UKERNEL_SYMBOL_ATTR).is_none() {
            ir.set_attr(copy, codegen::UKERNEL_SYMBOL_ATTR, old.as_str());
        }
        ir.set_attr(copy, "sym_visibility", "private");
        names.insert(old.clone(), symbols.insert(ir, copy, &old));
        copies.push(copy);
    }
    for call in copies.iter().flat_map(|&copy| ir.descendants(copy)).collect::<Vec<_>>() {
        if let Some(name) = ir.has(call, Traits::CALL).then(|| names.get(function::callee(ir, call))).flatten() {
            ir.set_attr(call, "callee", Attr::symbol(name));
        }
    }
    copies
}

/// Erases those of the functions that are no entry points, and that nothing refers to.
fn erase_unused(ir: &mut Ir, functions: &[Op]) {
    let is_unused = |ir: &Ir, function: Op| {
        let Some(table) = ir.parent(function).filter(|_| ir.is_live(function)) else { return false };
        let scope = ir.parent(table).filter(|&outer| ir.is(outer, &flow::EXECUTABLE));
        let names_it = |op: Op| {
            ir.symbol_references(op).iter().any(|path| path.first().map(|it| &**it) == ir.symbol_name(function))
        };
        (scope.is_some() || ir.is_private(function))
            && !ir.descendants(scope.unwrap_or(table)).into_iter().any(names_it)
    };
    while let Some(&function) = functions.iter().find(|&&function| ir.is_live(function) && is_unused(ir, function)) {
        ir.erase(function);
    }
}

/// The call keeps the generic's attributes, by whose maps it is tiled later.
fn make_opaque(b: &mut Builder, op: Op) {
    let name = codegen::requested_ukernel(b, op).map_or("inner_tiled", |(name, _)| name);
    let (name, generic, mut attrs) = (name.to_string(), linalg::Generic::of(b, op), b.attrs(op).clone());
    let read: Vec<i64> = b.find_all(op, &linalg::INDEX_OP).into_iter().filter_map(|op| b.int_attr(op, "dim")).collect();
    if !read.is_empty() {
        attrs.set("tilery.whole_loops", Attr::i64_array(read));
    }
    attrs.remove("operandSegmentSizes");
    let call = codegen::ukernel_generic(b, &name, [&generic.inputs, &generic.outputs, &[]], None);
    attrs.iter().for_each(|(name, value)| b.set_attr(call, name.to_string(), value.clone()));
    let results = b.results(call).to_vec();
    b.replace_op(op, &results);
}

fn isolate(ir: &mut Ir, op: Op) -> Result<()> {
    if ir.results(op).iter().any(|&result| !ir.ty(result).is_tensor()) {
        let error = ir.error(op, "a microkernel outside a dispatch can return only tensors");
        return Err(error.help("have it write the scalar to a tensor, or call it in a flow.dispatch.workgroups"));
    }
    let b = &mut Builder::before(ir, op);
    let (mut dims, types) = (Vec::new(), b.types(b.results(op)));
    for output in b.port(op, "outputs").to_vec() {
        let (ty, sizes) = (b.ty(output).clone(), symbolic::dims(b, output));
        dims.extend(symbolic::dynamic_dims(b, &ty, &sizes));
    }
    let body = b.region(&[], |b, _| {
        let mut copies = Mapping::default();
        b.operands(op).to_vec().into_iter().for_each(|operand| copy_if_cheap(b, operand, op, &mut copies));
        let copy = b.clone_op(op, &mut copies);
        let results = b.results(copy).to_vec();
        b.op(&flow::RETURN).operands(&results).build();
    });
    let region = b.op(&flow::DISPATCH_REGION).operands(&dims).results(types).region(body).build();
    let (results, operands) = (ir.results(region).to_vec(), ir.operands(op).to_vec());
    ir.replace_op(op, &results);
    for producer in operands.into_iter().filter_map(|operand| ir.producer(operand)).collect::<Vec<_>>() {
        if ir.is_live(producer) {
            ir.erase_if_dead(producer);
        }
    }
    workgroups::region_to_workgroups(ir, region).map(drop)
}

/// A null pointer cannot be passed, and an output that is filled needs no dispatch for that.
fn copy_if_cheap(b: &mut Builder, operand: tilery_ir::Value, user: Op, copies: &mut Mapping) {
    let Some(producer) = b.producer(operand).filter(|_| !copies.contains(operand)) else { return };
    let fills_output = b.is(producer, &linalg::FILL)
        && b.port(user, "outputs").contains(&operand)
        && b.produced_by(b.operand(producer, 1), &tensor::EMPTY).is_some();
    if fills_output || b.is(producer, &codegen::NULL_POINTER) {
        b.clone_op(producer, copies);
    }
}

fn place(ir: &mut Ir, root: Op) {
    let Some(waiting) = waiting_room(ir, root) else { return };
    let modules = ir.find_all(root, &flow::EXECUTABLE).into_iter().filter_map(|op| flow::inner_module(ir, op));
    for module in modules.filter(|&module| module != waiting).collect::<Vec<_>>() {
        let (mut symbols, mut names) = (SymbolTable::new(ir, module), HashMap::default());
        for op in ir.descendants(module) {
            let request = codegen::requested_ukernel(ir, op).filter(|&(_, level)| level != UkernelLevel::Bitcode);
            let found = request.and_then(|(name, level)| Some((ir.find_symbol(waiting, name)?, level)));
            let Some((function, level)) = found else { continue };
            let name = names.entry(function).or_insert_with(|| {
                let family = with_callees(ir, function);
                let copy = copy_functions(ir, &family, module, &mut symbols)[0];
                ir.symbol_name(copy).unwrap_or_default().to_string()
            });
            ir.set_attr(op, UKERNEL_ATTR, codegen::ukernel_descriptor(name, level));
        }
    }
    ir.erase(ir.parent(waiting).expect("the module is in its executable"));
}
