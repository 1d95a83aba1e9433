//! The `vm` dialect: a module as the virtual machine sees it, one step before bytecode.

mod calls;
mod declarations;
mod instructions;
mod pseudo;
mod syntax;
mod types;

pub use calls::{BR, BR_TABLE, CALL, CALL_VARIADIC, COND_BR, COND_FAIL, FAIL, FIXED, RETURN};
pub use calls::{is_variadic_parameter, segments, tuple_parts};
pub use declarations::{
    EXPORT, FUNC, IMPORT, INIT_FUNCTION, INITIALIZER, MODULE, ORDINAL_COUNTS, RODATA, RODATA_INLINE,
};
pub use declarations::{global_def, is_global};
pub use instructions::{compute, constant, instruction};
pub use syntax::segment_attrs;
pub use types::{buffer, is_ref, is_value, list_of, object_type, ref_to, suffix};

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    Dialect {
        ops: declarations::OPS.iter().chain(calls::OPS).copied().chain(instructions::all()).collect(),
        attrs: vec![&ORDINAL_COUNTS],
        types: vec![&types::REF, &types::BUFFER, &types::LIST],
    }
}
