//! The `iree_codegen` dialect: the decisions that selection passes record and lowering passes obey.

mod config;

pub use config::*;

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    let mut whole = Dialect::default();
    let mut add = |part: Dialect| {
        whole.ops.extend(part.ops);
        whole.attrs.extend(part.attrs);
        whole.types.extend(part.types);
    };
    add(config::part());
    whole
}
