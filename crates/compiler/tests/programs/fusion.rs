//! The fusion that models depend on for their speed.

use crate::check::compile_to;
use crate::products::THREE_BY_THREE;
use crate::program::{Program, Tensor, fixed};
use tilery_compiler::{Phase, Target};
use tilery_ir::Type;

const VECTOR: &str = "DoubleTilingExpert";
const CONTRACTION: &str = "Mmt4dTilingExpert";
const ATTENTION: &str = "LinalgExtTileAndVectorize";

/// Checks the pipeline of each kernel, for several spellings, half of them with an open number of rows.
fn expect_kernels(expected: &[&str], build: impl Fn(&mut Program) -> Tensor) {
    for seed in 0..8 {
        let mut p = Program::new(seed);
        (p.open_percent, p.disguise_percent) = (seed as usize % 2 * 100, 0);
        let result = build(&mut p);
        p.results.push(result);
        let text = compile_to(&p.text(), Phase::ExecutableConfigurations, &Target::named("x86-64-v3").unwrap());
        let found: Vec<&str> =
            text.split("#iree_cpu.pipeline<").skip(1).filter_map(|rest| rest.split('>').next()).collect();
        assert_eq!(found, expected, "for\n{}", p.text());
        assert_eq!(text.matches("stream.cmd.dispatch ").count(), expected.len(), "for the seed {seed}");
    }
}

fn tokens(p: &mut Program) -> Tensor {
    let dims = [fixed(2), p.maybe_open(24), fixed(64)];
    p.argument(&dims, &Type::F32, 1.0)
}

#[test]
fn a_norm_is_one_dispatch() {
    for centred in [true, false] {
        expect_kernels(&[VECTOR], |p| {
            let x = tokens(p);
            p.norm(&x, &[2], centred)
        });
    }
}

#[test]
fn a_softmax_is_one_dispatch() {
    expect_kernels(&[VECTOR], |p| {
        let x = tokens(p);
        p.softmax(&x, 2)
    });
}

#[test]
fn attention_is_one_dispatch() {
    for queries in [1, 40] {
        expect_kernels(&[ATTENTION], |p| {
            let sizes = [fixed(1), fixed(2), fixed(3), p.maybe_open(queries), p.maybe_open(50), fixed(16)];
            p.attention(sizes, fixed(16), false)
        });
    }
}

#[test]
fn a_decoder_writes_its_rows_into_the_cache_and_attends_to_it_there() {
    let source = include_str!("../../../../tests/execute/cached-attention.mlir");
    let step = |phase| {
        let text = compile_to(source, phase, &Target::named("x86-64-v3").unwrap());
        let body = text.split("func.func @step(").nth(1).unwrap().split("func.func").next().unwrap().to_string();
        (text, body)
    };
    let (text, body) = step(Phase::ExecutableConfigurations);
    // One submission moves a full cache. The other doubles the rows and attends, with no mask or copy in memory.
    let counts = ["cmd.execute", "cmd.dispatch ", "cmd.copy"].map(|name| body.matches(name).count());
    assert_eq!(counts, [2, 3, 0], "{body}");
    assert!(text.contains("[3, 16, 0, 6]]"), "the heads that share keys go together:\n{text}");

    let (_, body) = step(Phase::Hal);
    assert!(body.contains("hal.buffer.store"), "the length reaches the kernels through memory:\n{body}");
}

#[test]
fn a_product_carries_its_bias_gelu_and_residual() {
    expect_kernels(&[CONTRACTION], |p| {
        let x = tokens(p);
        let product = p.project(&x, 2, fixed(64), 100);
        let biased = p.add_bias(&product, 2);
        let scaled = p.with_number("mulf", &biased, 0.5f64.sqrt());
        let error = p.unary(&scaled, "%r0 = math.erf %a0 : f32");
        let (gate, half) = (p.with_number("addf", &error, 1.0), p.with_number("mulf", &biased, 0.5));
        let gelu = p.binary("mulf", &half, gate.whole());
        p.binary("addf", &gelu, x.whole())
    });
}

/// The vector kernels are the pads, of which the first also moves the channels.
#[test]
fn convolutions_have_no_transposes_between_them() {
    expect_kernels(&[VECTOR, CONTRACTION, VECTOR, CONTRACTION, CONTRACTION], |p| {
        let dims = [p.maybe_open(2), fixed(3), fixed(12), fixed(12)];
        let mut x = p.argument(&dims, &Type::F32, 1.0);
        for (features, padding) in [(4, [1, 1]), (5, [1, 1]), (6, [0, 0])] {
            let window = crate::products::Window { padding, ..THREE_BY_THREE };
            x = p.convolve(&x, 1, window, [1, features], (&Type::F32, &Type::F32, 100)).unwrap();
            x = p.add_bias(&x, 1);
            x = p.with_number("maximumf", &x, 0.0);
        }
        x
    });
}

/// Otherwise a change to the estimate could leave the Winograd kernels untested.
#[test]
fn most_programs_of_the_winograd_family_use_it() {
    let uses_it = |&seed: &u64| {
        let mut p = Program::new(seed);
        crate::families::winograd(&mut p);
        let cpu =
            Some(crate::target(seed)).filter(|target| !target.is_gpu()).unwrap_or_else(tilery_compiler::Target::host);
        compile_to(&p.text(), Phase::GlobalOptimization, &cpu).contains("winograd.input_transform")
    };
    assert!((0..6).filter(uses_it).count() >= 3);
}

/// Within the branch of a pad, a row's statistics would be computed again for each vector of the row.
#[test]
fn a_softmax_stays_out_of_a_pad() {
    expect_kernels(&[VECTOR; 3], |p| {
        let x = tokens(p);
        let (weights, amounts) = (p.softmax(&x, 2), [0, 1, 0].map(fixed));
        p.pad(&weights, &amounts, &amounts, 0.0)
    });
}
