//! Internal to Tilery, with no stable API: the page that shows a model's dispatches, and traces of calls.
//!
//! A [`Collector`] watches one compilation and leaves a [`Report`], which takes times and becomes a page. It only
//! reads the IR, so the module is the one that an unwatched compilation gives.

mod collect;
mod dataflow;
mod kernels;
mod memory;
mod page;
mod report;
mod sizes;
mod times;
mod trace;

pub use collect::{Collector, GraphCollector, kernels_as_dot};
pub use report::Report;
pub use times::Times;
pub use trace::Trace;
