//! The updates of `ml_program_updates.mlir` copy nothing, and those that are refused change nothing.

use super::elements;
use crate::load;
use tilery_compiler::{Options, Phase, Source, compile, compile_to_bytes, on_compiler_threads};
use tilery_ir::Traits;
use tilery_runtime::{Context, Tensor, Value};

const TABLE_BYTES: i64 = 4096 * 2 * 4;

fn source() -> Source {
    Source::in_memory("updates.mlir", include_bytes!("../../../../../tests/execute/ml_program_updates.mlir").into())
}

fn rows(count: usize, width: usize) -> Value {
    Tensor::from_slice(&[count, width], &vec![5; count * width]).unwrap().into()
}

fn state(context: &mut Context) -> Vec<Vec<i32>> {
    elements(&context.call("state", &[]).unwrap())
}

#[test]
fn no_update_copies_the_table_or_makes_another() {
    let options = Options { to: Some(Phase::Stream), ..Options::default() };
    let module = on_compiler_threads(|| compile(&source(), &options, &mut ())).unwrap().unwrap();
    let ir = &module.ir;
    let makes_a_table = |op| {
        let size = || ir.constant_int(*ir.operands(op).last().unwrap());
        match ir.name(op) {
            "stream.cmd.copy" => size().is_none_or(|size| size >= TABLE_BYTES),
            "stream.resource.alloc" => size().is_some_and(|size| size >= TABLE_BYTES),
            _ => false,
        }
    };
    let functions = ir.iter_ops(ir.body(module.root)).filter(|&op| ir.has(op, Traits::FUNCTION));
    let copying = functions.filter(|&function| ir.descendants(function).into_iter().any(makes_a_table));
    let names = copying.filter_map(|function| ir.symbol_name(function)).filter(|name| !name.starts_with("__"));
    assert_eq!(names.collect::<Vec<_>>(), ["state", "refused_by_data"]);
}

#[test]
fn a_refused_call_changes_nothing_and_contexts_are_apart() {
    let bytes = compile_to_bytes(&source(), &Options::default(), &mut ()).unwrap();
    let (mut context, mut other) = (load(bytes.clone()), load(bytes));
    let initial = state(&mut other);
    context.call("in_a_loop", &[rows(3, 2), Value::I32(1)]).unwrap();
    let before = state(&mut context);
    assert_ne!(before, initial);

    let floats = Tensor::from_slice(&[1, 2], &[1.0f32, 2.0]).unwrap().into();
    let flat = Tensor::from_slice(&[2], &[1, 2]).unwrap().into();
    let position = |at: i32| Tensor::from_slice(&[], &[at]).unwrap().into();
    let refused = [
        ("in_a_loop", vec![floats, Value::I32(0)], "f32"),
        ("in_a_loop", vec![flat, Value::I32(0)], "must be ?x2xi32"),
        ("in_a_loop", vec![rows(1, 3), Value::I32(0)], "1x3"),
        // The first two rows fit.
        ("in_a_loop", vec![rows(3, 2), Value::I32(4094)], "slice"),
        ("checked_afterwards", vec![rows(2, 2), rows(3, 2), position(0)], "size"),
        ("checked_afterwards", vec![rows(2, 2), rows(2, 2), position(4095)], "slice"),
        ("carried_with_checks", vec![Value::I32(4094)], "axis 0"),
        ("divides_afterwards", vec![Value::I32(0)], "zero"),
        ("refused_by_data", vec![Value::I32(-100)], "negative"),
    ];
    for (function, inputs, complaint) in refused {
        let error = context.call(function, &inputs).expect_err(function).to_string();
        assert!(error.contains(complaint), "{function}: {error}");
        assert!(state(&mut context) == before, "{function} changed the state, though it failed with: {error}");
    }
    assert!(state(&mut other) == initial);
}
