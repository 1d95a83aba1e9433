//! An ONNX model with state gives what it gives without, when it is fed its own outputs.

use super::{compile, context, data, floats, listed, refuse, shown};
use std::sync::LazyLock;
use tilery::CompileOptions;
use tilery_runtime::{Context, ElementType, Module, Tensor, Value};

fn decoder(options: CompileOptions) -> Module {
    compile(&data("cases/onnx/decoder-step/model.onnx"), &options)
}

static STATELESS: LazyLock<Module> = LazyLock::new(|| decoder(CompileOptions::default()));
static DECODER: LazyLock<Module> = LazyLock::new(|| decoder(CompileOptions::default().state("past_*", "present_*")));

/// Carries the state by hand: it is the last inputs, and the outputs after the first.
#[derive(Clone)]
struct Reference {
    module: Module,
    state: Vec<Value>,
}

impl Reference {
    fn new(module: &Module, shapes: &[&[usize]]) -> Self {
        let state = shapes.iter().map(|shape| Tensor::zeros(ElementType::F32, shape).unwrap().into()).collect();
        Self { module: module.clone(), state }
    }

    fn decoder(batch: usize) -> Self {
        Self::new(&STATELESS, &[&[batch, 2, 0, 8][..]; 4])
    }

    #[track_caller]
    fn agrees(&mut self, stateful: &mut Context, inputs: &[Value]) {
        let mut wanted = context(&self.module).call("main", &[inputs, &self.state].concat()).unwrap();
        self.state = wanted.split_off(1);
        let found = stateful.call("main", inputs).unwrap();
        assert_eq!(found.len(), 1);
        let [found, wanted] = [&found[0], &wanted[0]].map(|value| value.as_tensor().unwrap());
        assert_eq!(found.shape(), wanted.shape());
        for (found, wanted) in found.as_slice::<f32>().unwrap().iter().zip(wanted.as_slice::<f32>().unwrap()) {
            assert!((found - wanted).abs() < 1e-3, "{found} is not {wanted}");
        }
    }
}

fn varied(shape: &[usize], seed: usize) -> Value {
    let elements = (0..shape.iter().product()).map(|n: usize| ((n * 7 + seed * 5) % 13) as f32 / 6.0 - 1.0);
    floats(shape, &elements.collect::<Vec<_>>())
}

/// The ids and the mask.
fn tokens(batch: usize, past: usize, new: usize) -> [Value; 2] {
    let ids: Vec<i64> = (0..batch * new).map(|n| ((n * 3 + past + new) % 11) as i64).collect();
    [Tensor::from_slice(&[batch, new], &ids).unwrap().into(), varied(&[batch, past + new], past)]
}

fn converse(stateful: &mut Context, reference: &mut Reference, batch: usize, mut past: usize, turns: &[usize]) {
    for &new in turns {
        reference.agrees(stateful, &tokens(batch, past, new));
        past += new;
        assert_eq!(shown(stateful, "length", &[]), format!("I64({past})"));
    }
}

#[test]
fn a_cache_grows_and_takes_a_new_batch_after_a_reset() {
    let signatures: Vec<String> = DECODER.functions().iter().map(ToString::to_string).collect();
    assert!(signatures[0].starts_with("main(ids: [b]x[n]xi64, mask: [b]x[t]xf32) -> (logits: "), "{signatures:?}");
    assert_eq!(signatures[1..], ["reset() -> ()", "length() -> (length: i64)", "truncate(length: i64) -> ()"]);
    assert!(DECODER.attribute("tilery.flags").unwrap().ends_with(" --state=past_*=present_*"));
    let stateful = &mut context(&DECODER);
    for batch in [2, 3, 1] {
        assert_eq!(shown(stateful, "length", &[]), "I64(0)");
        converse(stateful, &mut Reference::decoder(batch), batch, 0, &[5, 1, 1, 70, 1, 200, 1]);
        stateful.call("reset", &[]).unwrap();
    }
}

#[test]
fn fixed_dimensions_go_with_state() {
    let module = decoder(CompileOptions::default().state("past_*", "present_*").dim("b", 2).shape("ids", &[-1, 1]));
    converse(&mut context(&module), &mut Reference::decoder(2), 2, 0, &[1, 1, 1]);
}

#[test]
fn a_refused_call_leaves_the_cache_as_it_was() {
    let (stateful, reference) = (&mut context(&DECODER), &mut Reference::decoder(2));
    // Not even the batch of a first call that fails is kept.
    assert!(stateful.call("main", &tokens(3, 4, 2)).is_err());
    converse(stateful, reference, 2, 0, &[3]);
    let other_batch = "'b' of the state must equal dimension 0 of input 'ids'; reset the state to change it \
                       (b is 3 in 'ids') (in the state, b is 2, m is 3)";
    refuse(stateful, "main", &tokens(3, 3, 1), other_batch);
    refuse(stateful, "main", &tokens(2, 1, 1), "are m + n and t (n is 1 in 'ids', t is 2 in 'mask') (in the state, b");
    let unknown_token = [Tensor::from_slice(&[2, 1], &[0i64, 11]).unwrap().into(), varied(&[2, 4], 0)];
    refuse(stateful, "main", &unknown_token, "an index is out of range");
    for length in [-1, 4] {
        refuse(stateful, "truncate", &[Value::I64(length)], "the length must be from 0 to the state's 'm'");
    }
    converse(stateful, reference, 2, 3, &[1]);
}

#[test]
fn truncating_and_restoring_go_back_to_an_earlier_turn() {
    let (stateful, mut early) = (&mut context(&DECODER), Reference::decoder(2));
    converse(stateful, &mut early, 2, 0, &[4]);
    let (snapshot, mut late) = (stateful.snapshot().unwrap(), early.clone());
    converse(stateful, &mut late, 2, 4, &[1, 2]);
    let late_snapshot = stateful.snapshot().unwrap();
    let contents = [&snapshot, &late_snapshot].map(listed);
    // This writes other tokens where the later snapshot's were.
    stateful.call("truncate", &[Value::I64(4)]).unwrap();
    converse(stateful, &mut early.clone(), 2, 4, &[3, 1]);
    for target in [stateful, &mut context(&DECODER)] {
        for turns in [[2, 1], [1, 40]] {
            target.restore(&snapshot).unwrap();
            converse(target, &mut early.clone(), 2, 4, &turns);
        }
        target.restore(&late_snapshot).unwrap();
        converse(target, &mut late.clone(), 2, 7, &[1]);
        target.restore(&late_snapshot).unwrap();
        target.call("truncate", &[Value::I64(0)]).unwrap();
        converse(target, &mut Reference::decoder(2), 2, 0, &[6]);
        target.call("truncate", &[Value::I64(0)]).unwrap();
        converse(target, &mut Reference::decoder(1), 1, 0, &[2]);
    }
    assert_eq!([&snapshot, &late_snapshot].map(listed), contents);
}

#[test]
fn state_of_fixed_sizes_starts_as_zeros() {
    let model = data("cases/onnx/streaming-step/model.onnx");
    let stateless = compile(&model, &CompileOptions::default());
    let stateful = compile(&model, &CompileOptions::default().state("*", "new_*"));
    assert_eq!(stateful.functions().iter().map(|function| function.name()).collect::<Vec<_>>(), ["main", "reset"]);
    let stateful = &mut context(&stateful);
    refuse(stateful, "main", &[varied(&[5, 3, 0], 0)], "does not fit");
    for batch in [2, 1] {
        let mut reference = Reference::new(&stateless, &[&[batch, 3, 2], &[1, batch, 4], &[1, batch, 4]]);
        for frames in [1, 4, 2] {
            reference.agrees(stateful, &[varied(&[batch, 3, frames], frames)]);
            refuse(stateful, "main", &[varied(&[3, 3, 1], 0)], "reset the state to change it");
        }
        stateful.call("reset", &[]).unwrap();
    }
}

#[test]
fn the_random_generator_is_saved_too() {
    let module = super::compile_text(
        r#"func.func @main() -> tensor<4xf32> {
          %low = stablehlo.constant dense<0.0> : tensor<f32>
          %high = stablehlo.constant dense<1.0> : tensor<f32>
          %shape = stablehlo.constant dense<4> : tensor<1xi64>
          %drawn = stablehlo.rng %low, %high, %shape, distribution = UNIFORM
              : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
          return %drawn : tensor<4xf32>
        }"#,
        &CompileOptions::default(),
    );
    let (first, second) = (&mut context(&module), &mut context(&module));
    let start = shown(first, "main", &[]);
    second.restore(&first.snapshot().unwrap()).unwrap();
    let next = shown(first, "main", &[]);
    assert_ne!(next, start);
    assert_eq!(shown(second, "main", &[]), next);
}
