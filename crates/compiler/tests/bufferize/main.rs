//! Random programs with globals give the same results, call after call, with and without `one-shot-bufferize`.
//!
//! `TILERY_SEEDS=0..500` runs more of them.

mod aliases;
mod generator;
mod known;
#[allow(dead_code)]
#[path = "../programs/random.rs"]
mod random;

use random::Random;
use std::num::NonZero;
use std::ops::Range;
use tilery_compiler::{Options, Source, compile_to_bytes};
use tilery_dialects::memref;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Module, verify};
use tilery_passes::{PassManager, Step};
use tilery_runtime::{Context, Tensor, Value};

const SETTINGS: [&str; 5] = [
    "bufferize-function-boundaries",
    "",
    "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
    "unknown-type-conversion=identity-layout-map",
    "bufferize-function-boundaries copy-before-write",
];

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("TILERY_SEEDS") else { return 0..20 };
    let (start, end) = text.split_once("..").expect("TILERY_SEEDS is a range such as 0..100");
    start.parse().unwrap()..end.parse().unwrap()
}

fn bufferized(text: &str, settings: &str) -> Module {
    let parsed = parse_module(tilery_compiler::dialects(), text, "program.mlir", ParseOptions::default());
    let mut module = parsed.unwrap_or_else(|error| panic!("{error}\n{text}"));
    let pass = &tilery_bufferize::ONE_SHOT_BUFFERIZE;
    let step = Step::Pass(pass, tilery_passes::Options::parse(pass, settings).unwrap());
    let outcome = PassManager { verify_each: false, observer: &mut () }.run(&[step], &mut module.ir, module.root);
    outcome.and_then(|()| verify(&module.ir, module.root)).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

fn printed(module: &Module) -> String {
    op_to_string(&module.ir, module.root, PrintOptions::default())
}

fn load(text: &str) -> tilery_ir::Result<Context> {
    let bytes = compile_to_bytes(&Source::in_memory("program.mlir", text.into()), &Options::default(), &mut ())?;
    let mut options = tilery_runtime::Options::default();
    options.threads = NonZero::new(1);
    Ok(Context::new(&tilery_runtime::Module::from_bytes(bytes).unwrap(), &options).unwrap())
}

fn elements(results: &[Value]) -> Vec<Vec<i32>> {
    results.iter().map(|result| result.as_tensor().unwrap().as_slice().unwrap().to_vec()).collect()
}

/// What several calls in one context return, each followed by the globals.
fn behaviour(text: &str) -> tilery_ir::Result<Vec<Vec<i32>>> {
    let mut context = load(text)?;
    let (mut random, mut results) = (Random(1), Vec::new());
    for numbers in [[3, 1], [0, 2], [2, 3], [1, 0], [3, 3]] {
        let tensors = [&[4, 4][..], &[4, 4], &[4]].map(|shape| {
            let elements: Vec<i32> = (0..shape.iter().product()).map(|_| random.between(-99, 99) as i32).collect();
            Value::from(Tensor::from_slice(shape, &elements).unwrap())
        });
        results.extend(context.call("main", &[&tensors[..], &numbers.map(Value::I64)].concat()).unwrap());
        results.extend(context.call("state", &[]).unwrap());
    }
    Ok(elements(&results))
}

#[test]
fn bufferized_programs_give_the_same_results() {
    let fails = |&seed: &u64| {
        let (text, settings) = (generator::program(seed), SETTINGS[seed as usize % SETTINGS.len()]);
        let on_buffers = printed(&bufferized(&text, settings));
        let fault = match (behaviour(&text), behaviour(&on_buffers)) {
            (Ok(expected), Ok(found)) if expected == found => return false,
            (Err(error), _) | (_, Err(error)) => error.to_string(),
            _ => "the results differ".into(),
        };
        eprintln!("seed {seed}, with '{settings}': {fault}\n{text}\n{on_buffers}");
        true
    };
    assert_eq!(seeds().filter(fails).collect::<Vec<_>>(), Vec::<u64>::new(), "these seeds fail");
}

/// Without the copies that conflicts called for, the comparison above must fail.
#[test]
fn a_missed_conflict_is_noticed() {
    let is_noticed = |&seed: &u64| {
        let text = generator::program(seed);
        let mut module = bufferized(&text, SETTINGS[2]);
        let ir = &mut module.ir;
        for copy in ir.find_all(module.root, &memref::COPY) {
            let (source, target) = (ir.operand(copy, 0), ir.operand(copy, 1));
            let is_saved = ir.produced_by(target, &memref::ALLOC).is_some_and(|alloc| ir.next(alloc) == Some(copy));
            if is_saved && ir.ty(source) == ir.ty(target) {
                ir.erase(copy);
                ir.replace_uses(target, source);
            }
        }
        behaviour(&printed(&module)).is_ok_and(|found| found != behaviour(&text).unwrap())
    };
    assert_eq!((0..12).filter(is_noticed).take(3).count(), 3);
}
