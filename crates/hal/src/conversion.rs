//! Converts host code on streams into host code on a device.

use crate::commands::{convert_execute, wait_for};
use crate::objects::Objects;
use crate::{parameters, staging};
use tilery_abi::hal::element;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::words;
use tilery_dialects::hal::{self, host};
use tilery_dialects::{cf, composite, function, stream, util};
use tilery_ir::{Attr, Builder, DYNAMIC, InsertPoint, Ir, Op, Result, Traits, Type, Value};
use tilery_passes::{Options, Pass, remove_dead_ops};

pub static CONVERSION: Pass = Pass::new("iree-hal-conversion", "Converts stream commands to the hal dialect", convert);

fn convert(ir: &mut Ir, module: Op, _: &Options) -> Result<()> {
    let members = ir.ops(ir.body(module));
    members.iter().for_each(|&member| resources_to_buffers(ir, member));
    let functions = members.into_iter().filter(|&op| ir.has(op, Traits::FUNCTION));
    let mut ops: Vec<Op> = functions.flat_map(|function| ir.descendants(function)).collect();
    ops.retain(|&op| {
        ir.def(op).dialect() == "stream" && ir.parent(op).is_none_or(|op| !ir.is(op, &stream::CMD_EXECUTE))
    });
    if let Some(&op) = ops.iter().find(|&&op| ir.parent(op).is_some_and(|parent| !ir.has(parent, Traits::FUNCTION))) {
        return Err(ir
            .error(op, format!("'{}' must lie directly in a function", ir.name(op)))
            .help("lower scf to cf first"));
    }
    let mut objects = Objects::new(ir, module);
    crate::channels::convert_all(ir, module, &mut objects, &mut ops);
    let (executes, others): (Vec<Op>, Vec<Op>) = ops.into_iter().partition(|&op| ir.is(op, &stream::CMD_EXECUTE));
    others.iter().rev().for_each(|&op| check_rank_early(ir, op));
    // Commands go first, while it shows where resources come from; from the end, so that splits move each op once.
    executes.into_iter().rev().try_for_each(|execute| convert_execute(ir, &mut objects, execute))?;
    for op in others.into_iter().rev() {
        objects.select_device(ir, op);
        if let (true, &[word, buffer, offset]) = (ir.is(op, &stream::RESOURCE_STORE), ir.operands(op)) {
            staging::store_word(&mut Builder::before(ir, op), &mut objects, word, [buffer, offset]);
            ir.erase(op);
            continue;
        }
        if ir.is(op, &stream::TENSOR_TRACE) {
            trace(&mut Builder::before(ir, op), &mut objects, op)?;
            ir.erase(op);
            continue;
        }
        if ir.name(op).starts_with("stream.parameter.") {
            let values = parameters::convert(&mut Builder::before(ir, op), &mut objects, op);
            ir.replace_op(op, &values);
            continue;
        }
        let value = convert_op(&mut Builder::before(ir, op), &mut objects, op)?;
        ir.replace_op(op, &[value]);
    }
    objects.finish(ir);
    remove_dead_ops(ir, module);
    Ok(())
}

fn resources_to_buffers(ir: &mut Ir, member: Op) {
    let converted = |ty: &Type| if stream::is_resource(ty) { host::buffer() } else { ty.clone() };
    if ir.is(member, &util::GLOBAL) {
        ir.set_attr(member, "type", converted(util::global_type(ir, member)));
    } else if ir.has(member, Traits::FUNCTION) {
        let signature = function::signature(ir, member);
        let [inputs, results] =
            [&signature.inputs, &signature.results].map(|types| types.iter().map(converted).collect());
        function::set_signature(ir, member, inputs, results);
        let ops = std::iter::once(member).chain(ir.descendants(member));
        let defined = ops.flat_map(|op| ir.child_blocks(op).flat_map(|block| ir.args(block)).chain(ir.results(op)));
        let resources: Vec<Value> = defined.copied().filter(|&value| stream::is_resource(ir.ty(value))).collect();
        resources.into_iter().for_each(|value| ir.set_type(value, host::buffer()));
    }
}

fn convert_op(b: &mut Builder, objects: &mut Objects, op: Op) -> Result<Value> {
    let operands = b.operands(op).to_vec();
    Ok(match b.name(op) {
        "stream.resource.alloc" => allocate(b, objects, operands[0]),
        "stream.resource.constant" => constant_pool(b, objects, op),
        "stream.resource.subview" => b.op(&host::BUFFER_SUBSPAN).operands(&operands).value(host::buffer()),
        "stream.resource.size" => b.op(&host::BUFFER_LENGTH).operands(&operands).value(Type::Index),
        "stream.resource.load" => load(b, objects, op)?,
        "stream.tensor.dim" => {
            let (view, index) = (buffer_view(b, op, operands[0])?, b.int_attr(op, "index").unwrap_or_default());
            b.op(&hal::BUFFER_VIEW_DIM).operand(view).attr("index", Attr::index(index)).value(Type::Index)
        }
        "stream.tensor.import" => import(b, op)?,
        "stream.tensor.export" => export(b, op, operands[0])?,
        name => {
            return Err(b.error(op, format!("'{name}' is not a command yet")).help("run the stream pipeline first"));
        }
    })
}

/// A view of `buffer` as the export describes it.
fn export(b: &mut Builder, op: Op, buffer: Value) -> Result<Value> {
    buffer_view(b, op, b.result(op))?;
    let ((element_type, shape), size) = (description(b, op)?, b.get(op, "size"));
    let create = b.op(&host::BUFFER_VIEW_CREATE).operands(&[buffer, size]).operands(&shape);
    Ok(create.attr("element_type", element_type).value(hal::buffer_view()))
}

/// IREE's runtime maps what it prints, so on a GPU it is given copies.
fn trace(b: &mut Builder, objects: &mut Objects, op: Op) -> Result<()> {
    let (mut views, attrs) = (b.operands(op).to_vec(), b.attrs(op).clone());
    for view in &mut views {
        if let Some(shown) = b.produced_by(*view, &stream::TENSOR_EXPORT).filter(|_| objects.target.is_gpu()) {
            let (buffer, size) = (b.operand(shown, 0), b.get(shown, "size"));
            let copy = staging::mappable_copy(b, objects, buffer, size);
            *view = export(b, shown, copy)?;
        }
    }
    b.op(&host::BUFFER_VIEW_TRACE).operands(&views).attrs(attrs).build();
    Ok(())
}

pub(crate) fn allocate(b: &mut Builder, objects: &mut Objects, size: Value) -> Value {
    let allocator = objects.allocator(b);
    b.op(&host::ALLOCATOR_ALLOCATE).operands(&[allocator, size]).value(host::buffer())
}

/// Uses the module's own bytes where the device can, and otherwise a copy of them.
fn constant_pool(b: &mut Builder, objects: &mut Objects, op: Op) -> Value {
    let (mut parts, mut size) = (Vec::new(), 0);
    for value in b.attr(op, "values").and_then(Attr::as_array).unwrap_or_default() {
        parts.push((size, value.clone()));
        size += value.as_dense().map_or(0, stream::pooled_size);
    }
    let size = size.max(stream::ALIGNMENT as usize);
    let data = b.op(&util::BUFFER_CONSTANT).attr("value", composite::place(parts, size)).value(util::buffer());

    let (allocator, length) = (objects.allocator(b), b.index(size as i64));
    let import = b.op(&host::ALLOCATOR_IMPORT).operands(&[allocator, data, length]);
    let import = import.results([Type::I1, host::buffer()]).build();
    let (did_import, imported) = (b.get(import, "did_import"), b.get(import, "result"));
    let importing = b.block_of(op).expect("the op is in a block");
    let (done, copying) = (b.split_block_before(op), b.new_block(&[]));
    let region = b.region_of(importing).expect("the block is in a region");
    b.move_block(copying, region, Some(importing));
    cf::cond_br(&mut b.at(InsertPoint::End(importing)), did_import, (done, &[imported]), (copying, &[]));

    b.point = InsertPoint::End(copying);
    let (device, copy) = (objects.device(b), allocate(b, objects, length));
    let file = b.op(&host::FILE_FROM_MEMORY).operands(&[device, data, length]).value(host::file());
    wait_for(b, device, |b, signal| {
        _ = b.op(&host::QUEUE_READ).operands(&[device, signal, file, copy, length]).build()
    });
    cf::br(b, done, &[copy]);
    b.add_arg(done, host::buffer())
}

fn load(b: &mut Builder, objects: &mut Objects, op: Op) -> Result<Value> {
    let (buffer, start, ty) = (b.get(op, "source"), b.get(op, "offset"), b.ty(b.result(op)).clone());
    let count = words::count(&ty).ok_or_else(|| b.error(op, format!("the host cannot read {ty} from a tensor")))?;
    let bytes = ty.storage_bytes().unwrap_or_default();
    let ([buffer, start], length) =
        (staging::readable(b, objects, [buffer, start], bytes), Attr::i32(bytes.min(4) as i32));
    let word = |word: usize| {
        let step = b.index(4 * word as i64);
        let offset = b.binary(&arith::ADDI, start, step);
        b.op(&host::BUFFER_LOAD).operands(&[buffer, offset]).attr("length", length.clone()).value(Type::I32)
    };
    let words: Vec<Value> = (0..count).map(word).collect();
    Ok(words::join(b, &words, &ty))
}

fn buffer_view(ir: &Ir, op: Op, value: Value) -> Result<Value> {
    let ty = ir.ty(value);
    if *ty != hal::buffer_view() {
        return Err(ir.error(op, format!("a tensor enters and leaves as a !hal.buffer_view, not as {ty}")));
    }
    Ok(value)
}

/// The element type's code and every size, of an import or an export.
fn description(b: &mut Builder, op: Op) -> Result<(Attr, Vec<Value>)> {
    let ty = stream::encoding(b, op).clone();
    let code = element::from_name(&ty.element().to_string());
    let code =
        code.ok_or_else(|| b.error(op, format!("a tensor of {} cannot be an input or an output", ty.element())))?;
    let mut dynamic = b.port(op, "dims").to_vec().into_iter();
    let size = |&size: &i64| if size == DYNAMIC { dynamic.next() } else { Some(b.index(size)) };
    Ok((Attr::i32(code as i32), ty.shape().iter().filter_map(size).collect()))
}

fn input_name(ir: &Ir, import: Op) -> String {
    ir.str_attr(import, "name").unwrap_or("tensor").to_string()
}

/// An input's sizes are read before they can be checked, and a missing one would fail without naming the input.
fn check_rank_early(ir: &mut Ir, op: Op) {
    if !ir.is(op, &stream::TENSOR_IMPORT) {
        return;
    }
    let (view, ty, name) = (ir.get(op, "source"), stream::encoding(ir, op).clone(), input_name(ir, op));
    if !ty.has_static_shape() && ir.defining_block(view) == ir.block_of(op) {
        let (point, location) = (InsertPoint::after_value(ir, view), ir.location(op).clone());
        let mut b = Builder::new(ir, point, location);
        let rank = b.op(&host::BUFFER_VIEW_RANK).operand(view).value(Type::I32);
        let wanted = b.int(ty.rank() as i64, &Type::I32);
        let fits = b.cmpi(IntPredicate::Eq, rank, wanted);
        cf::assert(&mut b, fits, format!("{name} has the wrong rank: it must be a {ty}"));
    }
}

fn import(b: &mut Builder, op: Op) -> Result<Value> {
    let (view, name) = (buffer_view(b, op, b.get(op, "source"))?, input_name(b, op));
    let (element_type, shape) = description(b, op)?;
    let assert = b.op(&host::BUFFER_VIEW_ASSERT).operand(view).operands(&shape);
    assert.attr("message", name).attr("element_type", element_type).build();
    Ok(b.op(&host::BUFFER_VIEW_BUFFER).operand(view).value(host::buffer()))
}
