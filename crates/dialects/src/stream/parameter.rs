//! Moving bytes between resources and parameters. Each op has finished when the next one starts.

use super::BYTES;
use crate::parameter::{KEY, LENGTH, OFFSET, REFERENCE, SCOPE};
use tilery_ir::definition::{Port, one};
use tilery_ir::{OpDef, Traits};

const fn reading(name: &'static str, summary: &'static str) -> OpDef {
    const RESULT: &[Port] = &[one("result", BYTES)];
    OpDef::new(name, summary)
        .with(Traits::ERASABLE.and(Traits::MAY_TRAP))
        .operands(&[SCOPE, KEY, OFFSET, LENGTH])
        .results(RESULT)
        .format("custom<Reference>($scope, $key) `` `[` $offset `for` $length `]` attr-dict `:` type($result)")
        .directives(&[REFERENCE])
}

crate::define_ops! { PARAMETER_OPS:
    PARAMETER_LOAD = reading("stream.parameter.load", "Read-only bytes of a parameter, where they lie if possible");
    PARAMETER_READ = reading("stream.parameter.read", "A copy of bytes of a parameter");
    PARAMETER_WRITE = OpDef::new("stream.parameter.write", "Copies a resource's first bytes into a parameter")
        .operands(&[one("source", BYTES), SCOPE, KEY, OFFSET, LENGTH])
        .format("$source `->` custom<Reference>($scope, $key) `` `[` $offset `for` $length `]` attr-dict")
        .directives(&[REFERENCE]);
}
