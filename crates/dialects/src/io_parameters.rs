//! What host code asks of parameter files. Each op stands for the import of the same name, with one key.

use crate::hal::host;
use crate::parameter::{KEY, LENGTH, OFFSET, REFERENCE, SCOPE};
use tilery_ir::definition::{Port, TypeRule, one};
use tilery_ir::{Dialect, OpDef};

const DEVICE: Port = one("device", TypeRule::Exactly(host::device));
const SIGNAL: Port = one("signal", TypeRule::Exactly(host::fence));
const WITH_BUFFER: &[Port] =
    &[DEVICE, SIGNAL, SCOPE, KEY, OFFSET, LENGTH, one("buffer", TypeRule::Exactly(host::buffer))];

crate::define_ops! { OPS:
    LOAD = OpDef::new("io_parameters.load", "Starts to make a read-only buffer of bytes of a parameter")
        .operands(&[DEVICE, SIGNAL, SCOPE, KEY, OFFSET, LENGTH])
        .results(&[one("result", TypeRule::Exactly(host::buffer))])
        .format("$device `signal` `(` $signal `)` custom<Reference>($scope, $key) `` `[` $offset `for` $length `]` \
                 attr-dict `:` type($result)")
        .directives(&[REFERENCE]);
    GATHER = OpDef::new("io_parameters.gather", "Starts to copy bytes of a parameter to the start of a buffer")
        .operands(WITH_BUFFER)
        .format("$device `signal` `(` $signal `)` custom<Reference>($scope, $key) `` `[` $offset `for` $length `]` \
                 `->` $buffer attr-dict")
        .directives(&[REFERENCE]);
    SCATTER = OpDef::new("io_parameters.scatter", "Starts to copy the first bytes of a buffer into a parameter")
        .operands(WITH_BUFFER)
        .format("$device `signal` `(` $signal `)` $buffer `->` custom<Reference>($scope, $key) `` \
                 `[` $offset `for` $length `]` attr-dict")
        .directives(&[REFERENCE]);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
