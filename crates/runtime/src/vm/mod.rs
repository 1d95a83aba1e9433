//! The bytecode machine: verification into a decoded form, and the interpreter of that form.

mod bytes;
mod convention;
mod cycles;
pub mod debugging;
mod decode;
mod interpreter;
mod leaks;
mod linkage;
mod list;
mod program;
mod reference;
mod registers;
mod startup;
mod steps;

pub use cycles::Cycles;
pub use interpreter::Machine;
pub use linkage::{Entry, Linkage};
pub use list::List;
pub use program::{Program, Provided};
pub use reference::{Item, Ref};
pub use registers::Arguments;
#[cfg(all(test, feature = "microkernels"))]
pub use registers::Registers;
pub use startup::{SharedGlobals, stores_globals};
