//! Internal to Tilery, with no stable API: ONNX and MLIR input, lowered to linalg.

mod formula;
mod mapping;
mod mlir;
pub mod onnx;
mod parameters;
mod random;
mod reopen;
mod state;
pub mod support;
mod types;

pub use mapping::map_file;
pub use mlir::{CHECK_TIED_SHAPES, PASSES, PIPELINE};
pub use reopen::{REOPEN_PIPELINE, is_from_iree, is_written_by_hand};
pub use state::{ADD_STATE_ACCESSORS, KEEP_STATE, STATE_ATTR};
pub use types::PACK_SUB_BYTE_VIEWS;
