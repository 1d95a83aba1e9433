//! Turns `io_parameters` ops into calls of the imports of the same names.

use super::emit::Emitter;
use super::hal::Imports;
use tilery_abi::hal::{ANY_QUEUE, MEMORY_DEVICE_LOCAL, USAGE_DEFAULT, USAGE_IMMUTABLE};
use tilery_abi::parameters::Function;
use tilery_dialects::hal::host;
use tilery_dialects::vm;
use tilery_ir::{Attr, Mapping, Op, Type, Value};

/// Builds the call for `op`. `None` unless it stands for one of these imports.
pub(super) fn call(e: &mut Emitter, imports: &mut Imports, op: Op, values: &Mapping) -> Option<Vec<Value>> {
    let function = Function::from_name(e.name(op))?;
    let port = |e: &Emitter, name: &str| values.get(e.get(op, name));
    let null = |e: &mut Emitter, ty: Type| e.op(vm::instruction("const.ref.zero")).value(ty);
    let (queue, no_wait) = (e.int(ANY_QUEUE, Type::I64), null(e, vm::ref_to(host::fence())));
    let scope = if e.port(op, "scope").is_empty() { null(e, vm::buffer()) } else { port(e, "scope") };
    let mut operands = vec![port(e, "device"), queue, no_wait, port(e, "signal")];
    operands.extend(match function {
        Function::Load => {
            let flags = [MEMORY_DEVICE_LOCAL, USAGE_DEFAULT | USAGE_IMMUTABLE];
            [[scope, queue], flags.map(|flags| e.int(flags.into(), Type::I32))].concat()
        }
        Function::Gather => vec![scope, port(e, "buffer")],
        Function::Scatter => vec![port(e, "buffer"), scope],
    });
    let key = port(e, "key");
    let key_length = e.emit("buffer.length", &[key]);
    let key_range = [e.int(0, Type::I32), e.resize(key_length, &Type::I32, "")];
    let span = [port(e, "offset"), e.int(0, Type::I64), port(e, "length")];
    operands.extend([e.table(&key_range, 4), key, e.table(&span, 8)]);

    let buffer = vm::ref_to(host::buffer());
    let results = Vec::from_iter((function == Function::Load).then(|| vm::list_of(buffer.clone())));
    imports.require(function.name(), Type::function(e.types(&operands), results.clone()));
    let call =
        e.op(&vm::CALL).attr("callee", Attr::symbol(function.name())).operands(&operands).results(results).build();
    let Some(&list) = e.results(call).first() else { return Some(Vec::new()) };
    let first = e.int(0, Type::I32);
    Some(vec![e.op(vm::instruction("list.get.ref")).operands(&[list, first]).value(buffer)])
}
