//! Compiles a program, runs it, and compares its results with the evaluator's.

use crate::program::Program;
use std::num::NonZero;
use tilery_compiler::{
    Options, PassChoice, Phase, Source, Target, compile, compile_to_bytes, on_compiler_threads, write_text,
};
use tilery_global_opt::constants::evaluate_function;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Dense, Result, Type};
use tilery_runtime::{Context, Module, Tensor, Value};

fn source(text: &str) -> Source {
    Source::in_memory("program.mlir", text.into())
}

pub fn compile_to(text: &str, phase: Phase, target: &Target) -> String {
    let options = Options { target: Some(target.clone()), to: Some(phase), ..Options::default() };
    let module = on_compiler_threads(|| compile(&source(text), &options, &mut ())).unwrap();
    let mut printed = Vec::new();
    write_text(&module.unwrap_or_else(|error| panic!("{error}")), &mut printed).unwrap();
    String::from_utf8(printed).unwrap()
}

/// The program after a phase, to be edited and given to [`resume`].
pub fn parsed_at(program: &Program, phase: Phase, target: &Target) -> tilery_ir::Module {
    let text = compile_to(&program.text(), phase, target);
    parse_module(tilery_compiler::dialects(), &text, "edited.mlir", ParseOptions::default()).unwrap()
}

pub fn resume(module: &tilery_ir::Module, target: &Target) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    write_text(module, &mut text).unwrap();
    compile_module(std::str::from_utf8(&text).unwrap(), target)
}

pub fn compile_module(text: &str, target: &Target) -> Result<Vec<u8>> {
    compile_switched(text, target, Vec::new())
}

pub fn compile_switched(text: &str, target: &Target, passes: Vec<PassChoice>) -> Result<Vec<u8>> {
    compile_to_bytes(&source(text), &Options { target: Some(target.clone()), passes, ..Options::default() }, &mut ())
}

fn evaluate(program: &Program) -> Result<Vec<Dense>> {
    let mut module =
        parse_module(tilery_compiler::dialects(), &program.text(), "program.mlir", ParseOptions::default())?;
    tilery_input::PIPELINE.apply(&mut module.ir, module.root)?;
    // Small floats have become integers with the same bits.
    let main = module.ir.find_symbol(module.root, "main").unwrap();
    let retyped =
        |dense: &Dense, element: &Type| dense.reinterpreted(dense.ty().with_element(element.clone())).unwrap();
    let parameters = program.arguments.iter().zip(module.ir.args(module.ir.body(main)));
    let arguments: Vec<Dense> = parameters.map(|(dense, &arg)| retyped(dense, module.ir.ty(arg).element())).collect();
    let results = evaluate_function(&module.ir, main, &arguments)?;
    Ok(results.iter().zip(&program.results).map(|(dense, result)| retyped(dense, &result.element)).collect())
}

fn to_tensor(dense: &Dense) -> Tensor {
    let shape: Vec<usize> = dense.ty().shape().iter().map(|&size| size as usize).collect();
    let bytes: Vec<u8> = (0..dense.len()).flat_map(|place| dense.element_data(place)).copied().collect();
    Tensor::from_bytes(dense.ty().element().to_string().parse().unwrap(), &shape, &bytes).unwrap()
}

/// Panics unless `module` computes what `program` does.
pub fn expect_same(program: &Program, module: Vec<u8>) {
    let expected = evaluate(program).unwrap_or_else(|error| panic!("the evaluator fails: {error}"));
    let mut options = tilery_runtime::Options::default();
    options.threads = NonZero::new(2);
    let module = Module::from_bytes(module).unwrap();
    if let Some(device) = tilery_runtime_gpu::device_of(&module) {
        let device = match device {
            "vulkan" => device,
            "cuda" => "cuda-sim",
            _ => "hip-sim",
        };
        options.gpus = vec![tilery_runtime_gpu::open_for(device, &module).unwrap()];
    }
    let mut context = Context::new(&module, &options).unwrap();
    let inputs: Vec<Value> = program.arguments.iter().map(|dense| to_tensor(dense).into()).collect();
    // The second call finds used memory, and shows whether the first changed its arguments.
    for _ in 0..2 {
        let results = context.call("main", &inputs).unwrap();
        assert_eq!(results.len(), expected.len());
        for (number, (found, expected)) in results.iter().zip(&expected).enumerate() {
            compare(number, found.as_tensor().unwrap(), expected, program.tolerance);
        }
    }
}

fn compare(number: usize, found: &Tensor, expected: &Dense, tolerance: f64) {
    let (same, element) = (to_tensor(expected), expected.ty().element());
    assert_eq!(found.shape(), same.shape(), "the shape of result {number}");
    if found.bytes() == same.bytes() {
        return;
    }
    let Type::Float(format) = element else { panic!("result {number} is\n{found:#}\nnot\n{same:#}") };
    let [found, expected]: [Vec<f64>; 2] = [found, &same].map(|tensor| {
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        tensor.bytes().chunks(expected.element_bytes()).map(|bytes| format.decode(bits(bytes))).collect()
    });
    let scale = expected.iter().filter(|value| value.is_finite()).fold(1.0, |scale, value| value.abs().max(scale));
    for (place, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        let agrees = found == expected || (found - expected).abs() <= tolerance * scale;
        assert!(
            agrees || (found.is_nan() && expected.is_nan()),
            "result {number} has {found} at {place}, not {expected}"
        );
    }
}
