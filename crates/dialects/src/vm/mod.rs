//! The `vm` dialect: a module as the virtual machine sees it, one step before bytecode.

mod calls;
mod containers;
mod debugging;
mod declarations;
mod folding;
mod globals;
mod instructions;
mod pseudo;
mod syntax;
mod types;

pub use calls::{BR, BR_TABLE, CALL, CALL_VARIADIC, COND_BR, COND_FAIL, FAIL, FIXED, RETURN};
pub use calls::{BREAK, CALL_VARIADIC_YIELDABLE, CALL_YIELDABLE, COND_BREAK, IMPORT_RESOLVED, YIELD};
pub use calls::{call_results, encoded_segments, fit, is_variadic_parameter, segments, tuple_parts};
pub use debugging::{OPTIMIZATION_BARRIER, PRINT, TRACE};
pub use declarations::{
    EXPORT, FUNC, IMPORT, INIT_FUNCTION, INITIALIZER, MODULE, ORDINAL_COUNTS, RODATA, RODATA_INLINE,
    RODATA_TABLE_INLINE,
};
pub use declarations::{global_def, is_global};
pub use globals::GLOBAL_ADDRESS;
pub use instructions::{compute, constant, instruction};
pub use syntax::segment_attrs;
pub use types::{buffer, is_ref, is_value, item_type, list_of, object_type, pointee, ref_to, suffix};

use tilery_ir::Dialect;

pub(crate) fn dialect() -> Dialect {
    Dialect {
        ops: [declarations::OPS, calls::OPS, globals::OPS, debugging::OPS]
            .concat()
            .into_iter()
            .chain(instructions::all())
            .collect(),
        attrs: vec![&ORDINAL_COUNTS],
        types: vec![&types::REF, &types::BUFFER, &types::LIST],
    }
}
