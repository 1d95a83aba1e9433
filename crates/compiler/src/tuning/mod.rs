//! Tuning specs, and what the tuner needs of the compiler.

mod family;
pub(crate) mod spec;
mod subject;
mod survey;

pub use family::{Choice, Family};
pub use subject::{Build, Subject};
pub use survey::LeftOut;
pub use tilery_codegen::constraints::{Assignment, Draws};
