//! What host code asks of a device: buffers, command buffers, executables and fences.
//!
//! Each op stands for the `hal` import of the same name, with the arguments that never vary left out.

use super::buffer_view;
use super::executable::BINARY;
use crate::util;
use tilery_ir::definition::{AttrKind, I1, I32, I64, INDEX, Port, TypeRule, Verdict, attr, many, one};
use tilery_ir::definition::{Directive, optional, optional_attr};
use tilery_ir::{Attr, Attrs, Ir, Op, OpDef, ParametricDef, Traits, Type, ensure};

macro_rules! object_types {
    ($($def:ident $function:ident $name:literal $summary:literal)*) => {
        $(static $def: ParametricDef = ParametricDef::new($name, $summary);

        pub fn $function() -> Type {
            $def.ty(Attrs::default())
        })*

        pub(super) static TYPES: &[&ParametricDef] = &[$(&$def),*];
    };
}

object_types! {
    ALLOCATOR allocator "hal.allocator" "Makes a device's buffers"
    BUFFER buffer "hal.buffer" "Bytes that a device can reach"
    COMMAND_BUFFER command_buffer "hal.command_buffer" "Recorded commands"
    DEVICE device "hal.device" "Something that runs commands"
    EXECUTABLE executable "hal.executable" "Kernels that are loaded on a device"
    FENCE fence "hal.fence" "Signals that work is finished"
    FILE file "hal.file" "Bytes that a device can read into a buffer"
}

/// On an allocation, asks for memory that the host can read and write, whatever the device.
pub const STAGING_ATTR: &str = "staging";

const fn object(name: &'static str, ty: fn() -> Type) -> Port {
    one(name, TypeRule::Exactly(ty))
}

const ON_ALLOCATOR: Port = object("allocator", allocator);
const ON_BUFFER: Port = object("buffer", buffer);
const ON_COMMANDS: Port = object("commands", command_buffer);
const ON_DATA: Port = object("data", util::buffer);
const ON_DEVICE: Port = object("device", device);
const ON_VIEW: Port = object("view", buffer_view);
pub(super) const BINDING: TypeRule =
    TypeRule::Such("a buffer, or the i32 of a slot in the binding table", |ty| *ty == Type::I32 || *ty == buffer());

/// IREE gives the device's number as an operand.
const FIRST_DEVICE: Directive = Directive {
    name: "FirstDevice",
    parse: |_, state, _| {
        state.attrs.set("index", Attr::i32(0));
        Ok(())
    },
    print: |_, _, _| {},
};

/// `%device`, or IREE's `device(%device : !hal.device) flags("None")`.
const FENCE_DEVICE: Directive = Directive {
    name: "FenceDevice",
    parse: |parser, state, names| {
        let is_long = parser.eat("device");
        let around = |tokens: &'static [&'static str]| if is_long { tokens } else { &[] };
        around(&["("]).iter().try_for_each(|token| parser.expect(token))?;
        state.add_operands(names[0], [parser.operand()?]);
        around(&[":", "!hal.device", ")", "flags", "(", "\"None\"", ")"]).iter().try_for_each(|it| parser.expect(it))
    },
    print: |printer, op, _| {
        printer.space();
        printer.value(printer.ir.operand(op, 0));
    },
};

/// A list, which IREE puts in brackets.
const FENCES: Directive = Directive {
    name: "Fences",
    parse: |parser, state, names| {
        let has_brackets = parser.eat("[");
        state.add_operands(names[0], parser.operand_list()?);
        if has_brackets { parser.expect("]") } else { Ok(()) }
    },
    print: |printer, op, names| printer.values(printer.ir.port(op, names[0])),
};

const fn on_commands(name: &'static str, summary: &'static str) -> OpDef {
    const COMMANDS: &[Port] = &[ON_COMMANDS];
    OpDef::new(name, summary).operands(COMMANDS).format("$commands attr-dict")
}

crate::define_ops! { OPS:
    DEVICES_GET = OpDef::new("hal.devices.get", "One of the devices that the host offers")
        .pure()
        .attrs(&[attr("index", AttrKind::I32)])
        .operands(&[optional("ordinal", INDEX)])
        .results(&[object("result", device)])
        .format("($ordinal^ custom<FirstDevice>()) : (`[` $index `]`)? attr-dict `:` type($result)")
        .directives(&[FIRST_DEVICE])
        .verify(|ir, op| {
            let is_index = |&ordinal| ir.constant_int(ordinal) == ir.int_attr(op, "index");
            ensure!(ir.operands(op).iter().all(is_index), "needs the constant 0, or a number in brackets");
            Ok(())
        });
    DEVICE_ALLOCATOR = OpDef::new("hal.device.allocator", "A device's allocator")
        .pure()
        .operands(&[ON_DEVICE])
        .results(&[object("result", allocator)])
        .format("$device attr-dict `:` type($result)");
    DEVICE_QUERY = OpDef::new("hal.device.query.i64", "Whether a device knows a key, and its value or else 0")
        .pure()
        .attrs(&[attr("category", AttrKind::Str), attr("key", AttrKind::Str)])
        .operands(&[ON_DEVICE])
        .results(&[one("known", I1), one("value", I64)])
        .format("$device $category `,` $key attr-dict");
    QUEUE_READ = OpDef::new("hal.device.queue.read", "Starts to copy the first bytes of a file into a buffer")
        .operands(&[ON_DEVICE, object("signal", fence), object("file", file), ON_BUFFER, one("length", INDEX)])
        .format("$device `signal` `(` $signal `)` $file `to` $buffer `for` $length attr-dict");
    QUEUE_COPY = OpDef::new("hal.device.queue.copy", "Starts to copy bytes from one buffer to another")
        .operands(&[
            ON_DEVICE,
            object("signal", fence),
            object("source", buffer),
            one("source_offset", INDEX),
            object("target", buffer),
            one("target_offset", INDEX),
            one("length", INDEX),
        ])
        .format("$device `signal` `(` $signal `)` $source `[` $source_offset `]` `to` $target `[` $target_offset `]` \
                 `for` $length attr-dict");
    QUEUE_EXECUTE_INDIRECT = OpDef::new("hal.device.queue.execute.indirect", "Starts commands, with a buffer for each slot")
        .operands(&[ON_DEVICE, object("signal", fence), ON_COMMANDS, many("bindings", TypeRule::Exactly(buffer))])
        .format("$device `signal` `(` $signal `)` $commands `bindings` `(` $bindings `)` attr-dict");

    ALLOCATOR_ALLOCATE = OpDef::new("hal.allocator.allocate", "A new buffer with undefined contents")
        .with(Traits::ERASABLE)
        .attrs(&[optional_attr(STAGING_ATTR, AttrKind::Unit)])
        .operands(&[ON_ALLOCATOR, one("size", INDEX)])
        .results(&[object("result", buffer)])
        .format("$allocator attr-dict `:` type($result) `{` $size `}`");
    ALLOCATOR_IMPORT = OpDef::new("hal.allocator.import", "A buffer over constant bytes, if the device can use them in place")
        .with(Traits::ERASABLE)
        .operands(&[ON_ALLOCATOR, ON_DATA, one("length", INDEX)])
        .results(&[one("did_import", I1), object("result", buffer)])
        .format("$allocator `,` $data attr-dict `:` type($result) `{` $length `}`");
    FILE_FROM_MEMORY = OpDef::new("hal.ex.file.from_memory", "A file over constant bytes")
        .with(Traits::ERASABLE)
        .operands(&[ON_DEVICE, ON_DATA, one("length", INDEX)])
        .results(&[object("result", file)])
        .format("$device `,` $data attr-dict `:` type($result) `{` $length `}`");

    BUFFER_SUBSPAN = OpDef::new("hal.buffer.subspan", "A range of a buffer's bytes")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[ON_BUFFER, one("offset", INDEX), one("length", INDEX)])
        .results(&[object("result", buffer)])
        .format("$buffer `[` $offset `for` $length `]` attr-dict `:` type($result)");
    BUFFER_LENGTH = OpDef::new("hal.buffer.length", "How many bytes a buffer has")
        .pure()
        .operands(&[ON_BUFFER])
        .results(&[one("result", INDEX)])
        .format("$buffer attr-dict `:` type($result)");
    BUFFER_LOAD = OpDef::new("hal.buffer.load", "Reads up to four bytes, and extends them with zeros")
        .with(Traits::ERASABLE.and(Traits::MAY_TRAP))
        .attrs(&[attr("length", AttrKind::I32)])
        .operands(&[ON_BUFFER, one("offset", INDEX)])
        .results(&[one("result", I32)])
        .format("$buffer `[` $offset `for` $length `]` attr-dict `:` type($result)");
    BUFFER_STORE = OpDef::new("hal.buffer.store", "Writes four bytes")
        .operands(&[one("value", I32), ON_BUFFER, one("offset", INDEX)])
        .format("$value `,` $buffer `[` $offset `]` attr-dict");

    BUFFER_VIEW_CREATE = OpDef::new("hal.buffer_view.create", "Gives a buffer's first bytes a shape and an element type")
        .with(Traits::ERASABLE)
        .attrs(&[attr("element_type", AttrKind::I32)])
        .operands(&[ON_BUFFER, one("length", INDEX), many("shape", INDEX)])
        .results(&[object("result", buffer_view)])
        .format("$buffer `for` $length `shape` `(` $shape `)` `type` `(` $element_type `)` attr-dict `:` type($result)");
    BUFFER_VIEW_ASSERT = OpDef::new("hal.buffer_view.assert", "Fails unless a view has this shape and element type")
        .attrs(&[attr("message", AttrKind::Str), attr("element_type", AttrKind::I32)])
        .operands(&[ON_VIEW, many("shape", INDEX)])
        .format("$view $message `shape` `(` $shape `)` `type` `(` $element_type `)` attr-dict");
    BUFFER_VIEW_TRACE = OpDef::new("hal.buffer_view.trace", "Writes views to standard error, under a key")
        .attrs(&[attr("key", AttrKind::Str)])
        .operands(&[many("views", TypeRule::Exactly(super::buffer_view))])
        .format("$key `(` $views `)` attr-dict");
    BUFFER_VIEW_BUFFER = OpDef::new("hal.buffer_view.buffer", "The bytes of a view")
        .pure()
        .operands(&[ON_VIEW])
        .results(&[object("result", buffer)])
        .format("$view attr-dict `:` type($result)");
    BUFFER_VIEW_RANK = OpDef::new("hal.buffer_view.rank", "How many dimensions a view has")
        .pure()
        .operands(&[ON_VIEW])
        .results(&[one("result", I32)])
        .format("$view attr-dict `:` type($result)");

    EXECUTABLE_CREATE = OpDef::new("hal.executable.create", "Loads a binary on a device")
        .with(Traits::ERASABLE)
        .attrs(&[attr("target", AttrKind::Symbol)])
        .operands(&[ON_DEVICE])
        .results(&[object("result", executable)])
        .format("$device `target` `(` $target `)` attr-dict `:` type($result)")
        .verify_symbol("target", |ir, _, target| {
            ensure!(ir.is(target, &BINARY), "must name a hal.executable.binary");
            Ok(())
        });
    EXECUTABLE_LOOKUP_FUNCTION = OpDef::new("hal.executable.lookup.function", "The id of a kernel")
        .pure()
        .attrs(&[attr("name", AttrKind::Str)])
        .operands(&[object("executable", executable)])
        .results(&[one("result", I64)])
        .format("$executable $name attr-dict `:` type($result)");

    COMMAND_BUFFER_CREATE = OpDef::new("hal.command_buffer.create", "Starts to record commands that can run many times")
        .attrs(&[attr("binding_capacity", AttrKind::I32)])
        .operands(&[ON_DEVICE])
        .results(&[object("result", command_buffer)])
        .format("$device `slots` `(` $binding_capacity `)` attr-dict `:` type($result)");
    FINALIZE = on_commands("hal.command_buffer.finalize", "Ends the recording");
    EXECUTION_BARRIER = on_commands("hal.command_buffer.execution_barrier", "Makes later commands wait for earlier ones");
    BEGIN_DEBUG_GROUP = on_commands("hal.command_buffer.begin_debug_group", "Labels the commands that follow")
        .operands(&[ON_COMMANDS, object("label", util::buffer)])
        .format("$commands `,` $label attr-dict");
    END_DEBUG_GROUP = on_commands("hal.command_buffer.end_debug_group", "Ends the latest label");
    FILL_BUFFER = OpDef::new("hal.command_buffer.fill_buffer", "Records a fill with the pattern's low four bytes")
        .operands(&[
            ON_COMMANDS,
            one("target", BINDING),
            one("target_offset", INDEX),
            one("length", INDEX),
            one("pattern", TypeRule::Exactly(|| Type::I64)),
        ])
        .format("$commands `,` $target `[` $target_offset `]` `for` $length `with` $pattern attr-dict `:` type($target)");
    COPY_BUFFER = OpDef::new("hal.command_buffer.copy_buffer", "Records a copy")
        .operands(&[
            ON_COMMANDS,
            one("source", BINDING),
            one("source_offset", INDEX),
            one("target", BINDING),
            one("target_offset", INDEX),
            one("length", INDEX),
        ])
        .format("$commands `,` $source `[` $source_offset `]` `to` $target `[` $target_offset `]` `for` $length \
                 attr-dict `:` type($source) `,` type($target)");
    DISPATCH = OpDef::new("hal.command_buffer.dispatch", "Records a run of a kernel")
        .operands(&[
            ON_COMMANDS,
            object("executable", executable),
            one("function", I64),
            one("x", INDEX),
            one("y", INDEX),
            one("z", INDEX),
            many("constants", I32),
            many("bindings", BINDING),
            many("offsets", INDEX),
            many("lengths", INDEX),
        ])
        .format("$commands `target` `(` $executable `,` $function `)` `workgroups` `(` $x `,` $y `,` $z `)` \
                 (`constants` `(` $constants^ `)`)? (`bindings` `(` $bindings^ `:` type($bindings) `)` \
                 `offsets` `(` $offsets `)` `lengths` `(` $lengths `)`)? attr-dict")
        .verify(verify_dispatch);

    FENCE_CREATE = OpDef::new("hal.fence.create", "A fence that is not yet signalled")
        .with(Traits::ERASABLE)
        .operands(&[ON_DEVICE])
        .results(&[object("result", fence)])
        .format("custom<FenceDevice>($device) attr-dict `:` type($result)")
        .directives(&[FENCE_DEVICE]);
    FENCE_AWAIT = OpDef::new("hal.fence.await", "Waits for fences, and gives 0 if their work succeeded")
        .operands(&[many("fences", TypeRule::Exactly(fence)), optional("timeout", I32)])
        .attrs(&[optional_attr("flags", AttrKind::Str)])
        .results(&[one("status", I32)])
        .format("`until` `(` custom<Fences>($fences) `)` (`timeout_millis` `(` $timeout^ `)`)? \
                 (`flags` `(` $flags^ `)`)? attr-dict `:` type($status)")
        .directives(&[FENCES])
        .verify(|ir, op| {
            let never = |&timeout| ir.constant_int(timeout) == Some(-1);
            ensure!(ir.port(op, "timeout").iter().all(never), "cannot time out, so its timeout must be the constant -1");
            Ok(())
        });
}

fn verify_dispatch(ir: &Ir, op: Op) -> Verdict {
    let [bindings, offsets, lengths] = ["bindings", "offsets", "lengths"].map(|port| ir.port(op, port).len());
    ensure!(bindings == offsets && bindings == lengths, "needs an offset and a length for each binding");
    Ok(())
}
