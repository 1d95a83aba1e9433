//! Internal to Tilery, with no stable API: reads and writes safetensors, GGUF and IRPA files.
//!
//! [`index`] finds the entries in the bytes of one file, and [`open`] in all the files that a path stands for.
//! Neither reads the data, and the caller does the mapping. [`write()`] streams a file out. [`Fit`] holds an entry
//! against what a module needs.

mod cursor;
mod entry;
mod error;
mod format;
mod gguf;
mod irpa;
mod item;
mod json;
mod metadata;
mod need;
mod open;
mod safetensors;
pub mod shards;
mod types;

pub use entry::{Content, Entry, Index, Splat};
pub use error::{Error, Result};
pub use format::{Format, index, write};
pub use gguf::value::GgufValue;
pub use item::{ALIGNMENT, Data, Item};
pub use metadata::Metadatum;
pub use need::{Fit, Need};
pub use open::{File, open};
pub use types::{BlockFormat, Element, TensorType};
