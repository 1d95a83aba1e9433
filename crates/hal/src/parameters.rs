//! Converts loads and writes of parameters into calls that the host waits for.

use crate::commands::wait_for;
use crate::conversion::allocate;
use crate::objects::Objects;
use tilery_dialects::hal::host;
use tilery_dialects::{io_parameters, stream};
use tilery_ir::{Builder, Op, Value};

/// The values that replace the op's results.
pub(crate) fn convert(b: &mut Builder, objects: &mut Objects, op: Op) -> Vec<Value> {
    let ports = ["scope", "key", "offset", "length"].map(|port| b.port(op, port).to_vec());
    let (def, buffer) = match b.def(op) {
        def if def == &stream::PARAMETER_WRITE => (&io_parameters::SCATTER, Some(b.get(op, "source"))),
        def if def == &stream::PARAMETER_READ => (&io_parameters::GATHER, Some(allocate(b, objects, ports[3][0]))),
        _ => (&io_parameters::LOAD, None),
    };
    let (device, mut results) = (objects.device(b), Vec::from_iter(buffer));
    wait_for(b, device, |b, signal| {
        let call = ports.iter().fold(b.op(def).operand(device).operand(signal), |call, port| call.operands(port));
        match buffer {
            Some(buffer) => _ = call.operand(buffer).build(),
            None => results.push(call.value(host::buffer())),
        }
    });
    results.truncate(b.results(op).len());
    results
}
