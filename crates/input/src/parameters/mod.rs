//! Brings parameters into the form that later phases know: globals, loads and writes of whole bytes.

mod manifest;
mod outline;

pub use manifest::LIST_PARAMETERS;
pub use outline::{OUTLINE_FIXED_LOADS, OUTLINE_PARAMETERS};
