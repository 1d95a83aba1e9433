//! Internal to Tilery, with no stable API: the registry of passes, and the phases that make a module of a model.

mod byte_count;
mod c_model;
pub mod cache;
mod compile;
mod options;
mod outside;
mod parameters;
mod phase;
mod registry;
mod settings;
mod shapes;
mod source;
mod switches;
mod threads;
pub mod tuning;

pub use byte_count::parse_bytes;
pub use c_model::{CModel, has_tensors};
pub use compile::{Progress, compile, compile_and_move_weights, compile_to_bytes, write_bytecode, write_text};
pub use options::Options;
pub use parameters::{Export, Exported, Import, Moved, Storage};
pub use phase::Phase;
pub use registry::{dialects, passes};
pub use source::Source;
pub use switches::{PassChoice, optional_passes};
pub use threads::on_compiler_threads;
pub use tilery_c as c;
pub use tilery_codegen::constraints::to_smtlib;
pub use tilery_dialects::iree_gpu::{Container, Gpu, GpuOptions};
pub use tilery_dialects::target::{Architecture, Target};
pub use tilery_dialects::variants::parse as parse_targets;
pub use tilery_input::map_file;
pub use tilery_input::onnx::{looks_like_onnx, read_tensor as read_onnx_tensor, write_tensor as write_onnx_tensor};
pub use tilery_llvm::{Tool, describe as toolchain, set_bundle as set_toolchain_bundle};
pub use tilery_vm::{TO_BYTECODE_MODULE, option_for_flag as vm_option_for_flag, parse_options as parse_vm_options};
