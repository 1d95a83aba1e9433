//! What an embedder can put around a module: Rust functions, other modules, suspended calls and hooks.

mod borrowing;
mod build_script;
mod devices;
mod flow_calls;
mod hooks;
mod modules;
mod natives;
mod yielding;

use crate::Workspace;
use std::fs;
use tilery::runtime::{Context, Module, Options, Result, Value};

fn compiled(program: &str) -> Module {
    Module::from_bytes(fs::read(Workspace::of(program).path("model.vmfb")).unwrap()).unwrap()
}

fn text(values: Vec<Value>) -> String {
    Value::List(values).to_string()
}

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T>, message: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn the_types_keep_their_auto_traits() {
    fn is_shareable<T: Send + Sync + Unpin>() {}
    fn is_plain<T: Clone + std::fmt::Debug + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_shareable::<Context>();
    is_plain::<Options>();
    is_plain::<Value>();
    is_plain::<Module>();
}
