//! Internal to Tilery, with no stable API: the registry of passes, and the phases that make a module of a model.

mod registry;
mod threads;

pub use registry::passes;
pub use threads::on_compiler_threads;
pub use tilery_dialects::registry as dialects;
