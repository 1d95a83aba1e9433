//! Turns a finished `vm.module` into the emitc of a header and a source file.

mod build;
mod calls;
mod frame;
mod header;
mod instructions;
mod plan;

use crate::{INCLUDE, SYMBOL, identifier};
use build::{Emit, c_type, ref_type, size_type, status_type};
use plan::Plan;
use tilery_dialects::function::{self, signature};
use tilery_dialects::{cf, composite, emitc, vm};
use tilery_ir::{Attr, Builder, Dense, HashSet, InsertPoint, Ir, Op, Result, Signedness, Type, Value};

/// Constant bytes beyond this would take a C compiler many minutes and gigabytes.
const MAX_SPELLED_BYTES: usize = 64 << 20;

pub fn module(ir: &mut Ir, module: Op, name: Option<&str>) -> Result<()> {
    let name = name.map_or_else(|| identifier(ir.symbol_name(module).unwrap_or_default()), String::from);
    crate::check_name(&name)?;
    let plan = Plan::new(ir, module, &name)?;
    let mut b = Builder::before(ir, module);
    let [header, source] = ["h", "c"].map(|extension| {
        let body = b.region(&[], |_, _| {});
        let file = b.op(&emitc::FILE).attr("id", format!("{name}.{extension}")).region(body).build();
        InsertPoint::End(b.body(file))
    });
    header::build(&mut b.at(header), &plan);
    build_source(&mut b.at(source), &plan, &name)?;
    ir.erase(module);
    Ok(())
}

fn build_source(b: &mut Builder, plan: &Plan, name: &str) -> Result<()> {
    b.verbatim("/* Written by Tilery. */");
    let supplied = plan.used.iter().filter_map(|&op| b.str_attr(op, INCLUDE).map(String::from));
    let (headers, mut seen): (Vec<String>, _) =
        ([format!("{name}.h")].into_iter().chain(supplied).collect(), HashSet::default());
    for header in headers.iter().filter(|&header| seen.insert(header)) {
        b.op(&emitc::INCLUDE).attr("include", header.as_str()).build();
    }
    b.verbatim("");
    let used = |def| plan.used.iter().copied().filter(|&op| b.is(op, def)).collect::<Vec<Op>>();
    let (rodatas, functions) = (used(&vm::RODATA), used(&vm::FUNC));
    rodatas.into_iter().try_for_each(|rodata| build_rodata(b, plan, rodata))?;
    for function in &functions {
        b.op(&emitc::DECLARE_FUNC).attr("sym_name", Attr::symbol(&plan.names[function])).build();
    }
    for function in functions {
        let inputs = [vec![plan.state_type(), size_type()], parameter_types(b, function)].concat();
        let converted = function::build(b, &emitc::FUNC, &plan.names[&function], &inputs, &[status_type()]);
        b.set_attr(converted, "specifiers", Attr::array(["static"]));
        frame::convert_body(b.ir, plan, function, converted)?;
    }
    build_lifecycle(b, plan);
    for export in &plan.exports {
        let function = plan.target(b, *export, "function_ref");
        let inputs = parameter_types(b, function);
        build_public(b, plan, &plan.names[export], inputs, |b, state, rest| {
            enter(b, plan, Some(function), state, rest)
        });
    }
    Ok(())
}

/// The arguments, and then pointers to the results.
fn parameter_types(ir: &Ir, function: Op) -> Vec<Type> {
    let declared = signature(ir, function);
    declared.inputs.iter().map(c_type).chain(declared.results.iter().map(|ty| emitc::pointer(c_type(ty)))).collect()
}

fn build_rodata(b: &mut Builder, plan: &Plan, rodata: Op) -> Result<()> {
    let value = b.attr(rodata, "value").expect("constant bytes have a value").clone();
    let (length, array) = (composite::byte_size(&value).unwrap_or_default(), plan.arrays[&rodata].as_str());
    let byte = Type::Int(8, Signedness::Unsigned);
    let ty = emitc::array(length.max(1), byte.clone());
    let storage = if b.attr(rodata, SYMBOL).is_some() {
        b.op(&emitc::GLOBAL).attr("extern_specifier", Attr::Unit)
    } else if length > MAX_SPELLED_BYTES {
        let error = b.error(rodata, format!("{length} constant bytes are too many to spell in C"));
        return Err(error.help(format!("link them from an object file, and name their symbol in '{SYMBOL}'")));
    } else {
        let runs = composite::runs(&value);
        let bytes = runs.iter().flat_map(|(piece, count)| std::iter::repeat_n(&piece[..], *count)).flatten();
        let bytes = bytes.map(|&byte| u64::from(byte)).chain((length == 0).then_some(0));
        let elements = Dense::from_bits(Type::tensor([length.max(1) as i64], byte), bytes);
        if let Some(alignment) = b.int_attr(rodata, "alignment").filter(|&alignment| alignment > 1) {
            if !(alignment as u64).is_power_of_two() || alignment > 4096 {
                return Err(b.error(rodata, "constant bytes can be aligned to a power of two of at most 4096"));
            }
            b.verbatim(&format!("TILERY_ALIGNED({alignment})"));
        }
        b.op(&emitc::GLOBAL).attr("static_specifier", Attr::Unit).attr("initial_value", elements)
    };
    storage.attr("const_specifier", Attr::Unit).attr("sym_name", array).attr("type", ty).build();
    let buffer = b.op(&emitc::GLOBAL).attr("static_specifier", Attr::Unit).attr("type", emitc::opaque("tilery_buffer"));
    let initial = emitc::opaque_attr(&format!("TILERY_BUFFER_OVER({array}, {length}, 0)"));
    buffer.attr("sym_name", plan.names[&rodata].as_str()).attr("initial_value", initial).build();
    Ok(())
}

/// A function that takes the state and `rest`, and returns the status that `body` makes of them.
fn build_public(
    b: &mut Builder,
    plan: &Plan,
    name: &str,
    rest: Vec<Type>,
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Value,
) {
    let function = function::build(b, &emitc::FUNC, name, &[vec![plan.state_type()], rest].concat(), &[status_type()]);
    let (entry, args) = (b.body(function), b.args(b.body(function)).to_vec());
    let mut b = b.at(InsertPoint::End(entry));
    let status = body(&mut b, args[0], &args[1..]);
    b.op(&emitc::RETURN).operand(status).build();
}

/// Calls a function of the module, if there is one, with all the stack that the state allows.
fn enter(b: &mut Builder, plan: &Plan, function: Option<Op>, state: Value, rest: &[Value]) -> Value {
    let Some(function) = function else { return b.call("tilery_ok", &[], status_type()) };
    let stack = b.call("TILERY_STACK_BYTES", &[state], size_type());
    let arguments = [&[state, stack], rest].concat();
    function::build_call(b, &emitc::CALL, &plan.names[&function], &arguments, &[status_type()])[0]
}

fn build_lifecycle(b: &mut Builder, plan: &Plan) {
    let release_globals = |b: &mut Builder, state: Value| {
        let arguments = [b.call("TILERY_REFS", &[state], emitc::pointer(ref_type())), b.int(plan.global_refs)];
        b.run("tilery_drop_slots", &arguments);
    };
    let setup = emitc::pointer(emitc::opaque(&format!("const {}", plan.setup)));
    build_public(b, plan, &plan.init, vec![setup], |b, state, setup| {
        b.run("TILERY_RESET", &[state, setup[0]]);
        let status = enter(b, plan, plan.initializer, state, &[]);
        let region = b.region_of(b.point.block(b)).expect("the block is in a function");
        let [failing, done] = [(); 2].map(|()| b.append_block(region, &[]));
        let failed = b.call("tilery_is_failure", &[status], Type::I1);
        cf::cond_br(b, failed, (failing, &[]), (done, &[]));
        b.point = InsertPoint::End(failing);
        release_globals(b, state);
        cf::br(b, done, &[]);
        b.point = InsertPoint::End(done);
        status
    });
    build_public(b, plan, &plan.deinit, Vec::new(), |b, state, _| {
        let status = enter(b, plan, plan.deinitializer, state, &[]);
        release_globals(b, state);
        status
    });
}
