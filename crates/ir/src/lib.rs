//! The IR: arenas of ops, immutable types and attributes, MLIR text and the verifier.
//!
//! Internal to Tilery. This crate knows no dialect but `builtin`; an op is a row of static data
//! ([`OpDef`]) that the parser, printer and verifier interpret.

mod affine;
mod arena;
mod attribute;
mod builder;
pub mod builtin;
mod clone;
pub mod definition;
mod dense;
mod diagnostic;
mod dominance;
mod float;
mod format;
mod graph;
mod location;
mod mutate;
pub mod parse;
mod ports;
pub mod print;
mod registry;
mod symbols;
mod types;
mod verify;

pub use affine::{AffineAtom, AffineExpr, AffineMap, AffineOperator};
pub use arena::{Block, Ir, Op, Region, Use, Value, ValueOrigin};
pub use attribute::{Attr, Attrs, Parametric};
pub use builder::{Builder, InsertPoint, NewOp};
pub use clone::{Mapping, Module};
pub use definition::{OpDef, ParametricDef, Traits};
pub use dense::{Blob, Dense};
pub use diagnostic::{Diagnostic, Error, Result};
pub use dominance::{Dominators, reverse_postorder};
pub use float::{FloatKind, NonFinite};
pub use graph::Graph;
pub use location::{Location, LocationKind};
pub use registry::{Dialect, Registry};
pub use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};
pub use symbols::SymbolTable;
pub use types::{DYNAMIC, FunctionType, Shaped, Signedness, Type, check_rank};
pub use verify::verify;
