//! Compiles host code to bytecode, runs it, and compares the results with those of a reference.

mod branches;
mod commands;
mod globals;
mod growth;
mod moves;
#[path = "../programs/random.rs"]
#[allow(dead_code)]
mod random;
mod scalars;

use std::num::NonZero;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::verify;
use tilery_passes::{PassManager, Step};
use tilery_runtime::{Context, Module, Options, Value};

/// A module whose functions take and return `i64`s.
struct Program(Context);

impl Program {
    /// Only the vm stage runs, so that no earlier one can fold what is being tested.
    /// `options` are the conversion's.
    fn compile(text: &str, options: &str) -> Vec<u8> {
        let mut module = parse_module(tilery_compiler::dialects(), text, "test.mlir", ParseOptions::default()).unwrap();
        let steps = [Step::named(tilery_vm::PIPELINE.name, options, tilery_vm::PASSES).unwrap()];
        PassManager { verify_each: false, observer: &mut () }.run(&steps, &mut module.ir, module.root).unwrap();
        verify(&module.ir, module.root).unwrap();
        let mut bytes = Vec::new();
        tilery_vm::write_bytecode(&module.ir, module.root, &mut bytes).unwrap();
        bytes
    }

    fn call(&mut self, function: &str, arguments: &[u64]) -> u64 {
        let inputs: Vec<Value> = arguments.iter().map(|&bits| Value::I64(bits as i64)).collect();
        match self.0.call(function, &inputs).unwrap()[..] {
            [Value::I64(result)] => result as u64,
            ref other => panic!("{function} returned {other:?}"),
        }
    }
}

fn load(bytes: Vec<u8>) -> Context {
    let mut options = Options::default();
    options.threads = NonZero::new(1);
    Context::new(&Module::from_bytes(bytes).unwrap(), &options).unwrap()
}
