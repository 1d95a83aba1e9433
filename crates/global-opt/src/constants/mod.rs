//! Work that depends only on constants is moved into initializers, which then run at compile time.

mod analysis;
mod evaluate;
mod hoist;
mod initializers;
mod require;

pub use analysis::ConstantExprs;
pub(crate) use evaluate::evaluate_constant;
pub use evaluate::evaluate_function;
pub use hoist::HOIST;
pub(crate) use hoist::reached_from_initializers;
pub use initializers::EVALUATE;
pub(crate) use require::require_range;
