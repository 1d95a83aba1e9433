//! Globals keep their values, change in place, and do not change in a call that fails.

mod in_place;
mod model;
mod programs;

use crate::load;
use crate::random::Random;
use model::{LENGTH, Program, State};
use tilery_compiler::{Options, Phase, Source, compile_to_bytes};
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_runtime::{Context, Tensor, Value};

/// All that these programs need of the input phase, which also inlines and runs `mlprogram-pipeline-globals`.
const PLAIN_INPUT: &[&str] = &[
    "iree-import-ml-program",
    "tilery-lower-tensor-ops",
    "convert-elementwise-to-linalg",
    "tilery-check-operand-sizes",
    "canonicalize",
    "iree-abi-wrap-entry-points",
];

fn compile_after(passes: &[&str], text: &str, from: Option<Phase>) -> Context {
    let mut module = parse_module(tilery_compiler::dialects(), text, "test.mlir", ParseOptions::default()).unwrap();
    for name in passes {
        let pass = tilery_compiler::passes().into_iter().find(|pass| pass.name == *name).expect(name);
        pass.apply(&mut module.ir, module.root).unwrap();
    }
    let text = op_to_string(&module.ir, module.root, PrintOptions::default());
    let options = Options { from, verify_each: true, ..Options::default() };
    let bytes = compile_to_bytes(&Source::in_memory("test.mlir", text.clone().into_bytes()), &options, &mut ());
    load(bytes.unwrap_or_else(|error| panic!("{error}\n{text}")))
}

fn elements(values: &[Value]) -> Vec<Vec<i32>> {
    let of = |value: &Value| match value {
        Value::I32(scalar) => vec![*scalar],
        _ => value.as_tensor().unwrap().as_slice::<i32>().unwrap().to_vec(),
    };
    values.iter().map(of).collect()
}

fn compare_with_model(program: &Program, mut context: Context, seed: u64) {
    let (mut random, mut state, mut handed_over) = (Random(seed), State::new(), Vec::new());
    let about = format!("seed {seed}:\n{}", program.text());
    for call in 0..12 {
        let tensor: Vec<i32> = (0..LENGTH).map(|_| random.between(-9, 9) as i32).collect();
        let position = random.below(LENGTH);
        let inputs = [Tensor::from_slice(&[LENGTH], &tensor).unwrap().into(), Value::I32(position as i32)];
        let (results, wanted) = (context.call("main", &inputs).ok(), program.call(&mut state, &tensor, position));
        assert_eq!(results.as_deref().map(elements), wanted, "call {call} of {about}");
        handed_over.extend(results.zip(wanted));
        handed_over.push((inputs[..1].to_vec(), vec![tensor]));
        assert_eq!(elements(&context.call("state", &[]).unwrap()), state.values(), "after call {call} of {about}");
    }
    handed_over.iter().for_each(|(values, wanted)| assert_eq!(elements(values), *wanted, "a value changed: {about}"));
}

/// `TILERY_SEEDS=0..500` runs more.
#[test]
fn random_programs_agree_with_a_model_with_and_without_pipelining() {
    let seeds = std::env::var("TILERY_SEEDS").unwrap_or("0..4".into());
    let (first, end) = seeds.split_once("..").expect("a range of seeds");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let program = programs::generate(&mut Random(seed));
        compare_with_model(&program, compile_after(&["mlprogram-pipeline-globals"], &program.text(), None), seed);
        compare_with_model(&program, compile_after(PLAIN_INPUT, &program.text(), Some(Phase::Input)), seed);
    }
}
