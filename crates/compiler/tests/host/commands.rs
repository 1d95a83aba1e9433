//! Commands that are recorded once must still follow each call's sizes, scalars and buffers.

use crate::load;
use tilery_compiler::{Options, Source, compile_to_bytes};
use tilery_runtime::{Context, Tensor, Value};

fn context() -> Context {
    let source =
        Source::in_memory("commands.mlir", include_bytes!("../../../../tests/execute/vm/commands.mlir").into());
    load(compile_to_bytes(&source, &Options::default(), &mut ()).unwrap())
}

fn inputs(elements: &[f32], bias: f32) -> [Value; 2] {
    [Tensor::from_slice(&[elements.len() / 3, 3], elements).unwrap().into(), Value::F32(bias)]
}

#[test]
fn every_call_has_its_own_result() {
    let mut context = context();
    // The first call matches the zeros that the keys start as.
    let calls = [(0, 0.0), (2, 1.0), (2, 1.0), (2, 5.0), (40, 5.0), (0, 5.0), (2, 1.0)];
    let mut outcomes = Vec::new();
    for (number, (rows, bias)) in calls.into_iter().enumerate() {
        let elements: Vec<f32> = (0..3 * rows).map(|index| (index + number) as f32).collect();
        let sums = elements.chunks(3).map(|row| bias + row.iter().sum::<f32>());
        let wanted: Vec<f32> = sums.flat_map(|sum| [sum, 2.0 * sum, 3.0 * sum]).collect();
        outcomes.push((context.call("main", &inputs(&elements, bias)).unwrap(), wanted));
    }
    for (results, wanted) in outcomes {
        assert_eq!(results[0].as_tensor().unwrap().as_slice::<f32>().unwrap(), wanted);
    }
}

#[test]
fn a_profile_names_each_dispatch_and_counts_its_work_at_this_size() {
    let mut context = context();
    let mut flops_at = |rows: usize| {
        let (_, timings) = context.profile("main", &inputs(&vec![1.0; 3 * rows], 0.0)).unwrap();
        let flops = |name| timings.iter().find(|timing| timing.source.starts_with(name)).unwrap().flops.unwrap();
        [flops("sum"), flops("spread")]
    };
    assert_eq!([flops_at(2), flops_at(10)], [[6.0, 6.0], [30.0, 30.0]]);
}
