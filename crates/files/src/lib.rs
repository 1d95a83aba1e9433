//! Internal to Tilery, with no stable API: tells kinds of file apart, decodes text, and writes files whole.

mod kind;
mod replace;
pub mod temporary;
pub mod text;

pub use kind::Kind;
pub use replace::{Commit, prepare, resolve, write};
