//! With native code off and under limits, an altered module gives an error or results: no panic, signal or hang.

use crate::Workspace;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};
use std::cell::Cell;
use std::fs;
use tilery_abi::module as format;
use tilery_runtime::{Context, ElementType, Module, Options, Parameter, Tensor, Value};

const PROGRAMS: [&str; 7] = [
    include_str!("../../../../tests/execute/vm/buffer_ops.mlir"),
    include_str!("../../../../tests/execute/vm/commands.mlir"),
    include_str!("../../../../tests/execute/vm/control_flow.mlir"),
    include_str!("../../../../tests/execute/vm/control_ops.mlir"),
    include_str!("../../../../tests/execute/vm/global_ops.mlir"),
    include_str!("../../../../tests/execute/vm/list_ops.mlir"),
    include_str!("../../../../bench/interpreter.mlir"),
];

/// Where, in which way, and with what.
type Change = (Index, Index, u8, u8);

fn alter(file: &mut [u8], (function, place, way, byte): Change) {
    let Ok(module) = format::Module::read(file) else { return };
    let code = (!module.functions.is_empty()).then(|| &function.get(&module.functions).bytecode);
    let at = match code.filter(|code| !code.is_empty() && way % 4 > 0) {
        Some(code) => code.as_ptr().addr() - file.as_ptr().addr() + place.index(code.len()),
        None => place.index(file.len()),
    };
    // Small and nearby bytes are likely to be valid registers, counts and opcodes.
    file[at] = match way / 4 % 4 {
        0 => byte,
        1 => byte % 8,
        2 => file[at] ^ 1 << (byte % 8),
        _ => file[at].wrapping_add(byte % 5).wrapping_sub(2),
    };
}

fn input(parameter: &Parameter, number: i64) -> Value {
    match parameter.element_type() {
        element_type if parameter.is_tensor() => {
            let shape: Vec<usize> =
                parameter.shape().unwrap_or(&[None]).iter().map(|size| size.unwrap_or(4).min(64)).collect();
            Tensor::zeros(element_type.unwrap_or(ElementType::F32), &shape).map_or(Value::Null, Value::from)
        }
        Some(ElementType::I64) => Value::I64(number),
        Some(ElementType::F32) => Value::F32(number as f32),
        Some(ElementType::F64) => Value::F64(number as f64),
        _ => Value::I32(number as i32),
    }
}

#[test]
fn an_altered_module_gives_an_error_or_results() {
    let files = PROGRAMS.map(|program| fs::read(Workspace::of(program).path("model.vmfb")).unwrap());
    let mut options = Options::default();
    (options.native_code, options.threads) = (false, 1.try_into().ok());
    (options.limits.stack, options.limits.memory, options.limits.instructions) = (1 << 16, Some(1 << 20), Some(3000));
    let cases = std::env::var("PROPTEST_CASES").map_or(1500, |cases| cases.parse().unwrap());
    let config = ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() };
    let numbers = prop::sample::select(&[0, 1, 3, 9, -1, 1 << 20, i32::MAX as i64, i64::MAX, i64::MIN][..]);
    let started = Cell::new(0);
    let check = |(program, changes, number): (Index, Vec<Change>, i64)| {
        let mut file = program.get(&files).clone();
        changes.into_iter().for_each(|change| alter(&mut file, change));
        let Ok(module) = Module::from_bytes(file) else { return Ok(()) };
        let Ok(mut context) = Context::new(&module, &options) else { return Ok(()) };
        started.set(started.get() + 1);
        for function in module.functions() {
            let inputs: Vec<Value> = function.inputs().iter().map(|parameter| input(parameter, number)).collect();
            match context.call(function.name(), &inputs) {
                Ok(results) => prop_assert!(results.len() <= function.outputs().len()),
                Err(error) => prop_assert!(error.backtrace().len() <= 16 && !error.to_string().is_empty()),
            }
        }
        Ok(())
    };
    let strategy = (any::<Index>(), prop::collection::vec(any::<Change>(), 1..4), numbers);
    TestRunner::new(config).run(&strategy, check).unwrap();
    assert!(started.get() > cases / 10, "only {} of the altered modules ran", started.get());
}
