//! Holds the evaluator, whose fast paths split and reorder loops, to plain loops written here.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilery_global_opt::constants::evaluate_function;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Dense, Result, Type};

/// Calls the first function of `text`.
fn call(text: &str, arguments: &[Dense]) -> Result<Vec<Dense>> {
    let module = parse_module(tilery_dialects::registry(), text, "test.mlir", ParseOptions::default()).unwrap();
    tilery_ir::verify(&module.ir, module.root).unwrap();
    evaluate_function(&module.ir, module.ir.ops(module.ir.body(module.root))[0], arguments)
}

/// Runs `body`, which makes `%result` of `%a0`, `%a1`, .., and requires `expected`.
#[track_caller]
fn check(body: &str, arguments: &[Dense], expected: &Dense) {
    let parameters = join(arguments.iter().enumerate().map(|(n, argument)| format!("%a{n}: {}", argument.ty())));
    let ty = expected.ty();
    let text = format!("func.func @f({parameters}) -> {ty} {{\n{body}\nreturn %result : {ty}\n}}");
    assert!(call(&text, arguments).unwrap() == [expected.clone()], "wrong result of\n{text}");
}

/// A generic over `arguments` as `%x0`, `%x1`, .., which starts from zeros as `%out`. `maps` ends with the result's.
#[track_caller]
fn check_generic(loops: &str, maps: &[&str], body: &str, arguments: &[Dense], expected: &Dense) {
    let (ty, element) = (expected.ty(), expected.ty().element());
    let is_parallel = |name: &str| maps[maps.len() - 1].split([' ', ',']).any(|word| word == name);
    let kinds = join(loops.split(", ").map(|name| if is_parallel(name) { "\"parallel\"" } else { "\"reduction\"" }));
    let maps = join(maps.iter().map(|map| format!("affine_map<({loops}) -> ({map})>")));
    let (names, types) = (join((0..arguments.len()).map(|n| format!("%a{n}"))), join(arguments.iter().map(Dense::ty)));
    let elements = join(arguments.iter().enumerate().map(|(n, dense)| format!("%x{n}: {}", dense.ty().element())));
    let zero = if element.is_float() { "0.0" } else { "0" };
    let text = format!(
        "%zeros = arith.constant dense<{zero}> : {ty}
         %result = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
             ins({names} : {types}) outs(%zeros : {ty}) {{
         ^bb0({elements}, %out: {element}):
           {body} : {element}
         }} -> {ty}"
    );
    check(&text, arguments, expected);
}

fn join(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

fn tensor(element: &Type, shape: &[i64], bits: impl Fn(&[i64]) -> u64) -> Dense {
    let point = |offset: i64| -> Vec<i64> {
        (0..shape.len()).map(|axis| offset / shape[axis + 1..].iter().product::<i64>() % shape[axis]).collect()
    };
    let elements = (0..shape.iter().product()).map(|offset| bits(&point(offset)));
    Dense::from_bits(Type::tensor(shape.to_vec(), element.clone()), elements)
}

fn floats(shape: &[i64], value: impl Fn(&[i64]) -> f32) -> Dense {
    tensor(&Type::F32, shape, |point| value(point).to_bits().into())
}

/// Unrelated bits for each point.
fn noise(point: &[i64]) -> u64 {
    point.iter().fold(1u64, |state, &index| (state ^ index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23))
}

/// Exact in bf16, and so are short sums of products in f32.
fn small(point: &[i64]) -> f32 {
    (noise(point) % 17) as f32 - 8.0
}

fn check_transpose(element: &Type, shape: &[i64], order: &[usize]) {
    let moved: Vec<i64> = order.iter().map(|&axis| shape[axis]).collect();
    let original = |point: &[i64]| {
        noise(&Vec::from_iter((0..order.len()).map(|axis| point[order.iter().position(|&n| n == axis).unwrap()])))
    };
    let (loops, permuted) =
        (join((0..order.len()).map(|n| format!("d{n}"))), join(order.iter().map(|n| format!("d{n}"))));
    let (source, expected) = (tensor(element, shape, noise), tensor(element, &moved, original));
    check_generic(&loops, &[&loops, &permuted], "linalg.yield %x0", &[source], &expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn transposes(
        shape in prop::collection::vec(1..14i64, 4),
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        element in prop::sample::select(vec![Type::I8, Type::I16, Type::I32, Type::I64]),
    ) {
        check_transpose(&element, &shape, &order);
    }

    #[test]
    fn reads_through_divisions(columns in 1..70i64, depth in 1..9i64, width in 1..17i64) {
        let packed = tensor(&Type::I32, &[(columns + width - 1) / width, depth, width], noise);
        let expected = tensor(&Type::I32, &[depth, columns], |p| noise(&[p[1] / width, p[0], p[1] % width]));
        let map = format!("n floordiv {width}, k, n mod {width}");
        check_generic("k, n", &[&map, "k, n"], "linalg.yield %x0", &[packed], &expected);
    }

    #[test]
    fn packs_scales_and_truncates(panels in 1..6i64, depth in 1..40i64) {
        let arguments = [floats(&[depth, panels * 16], small), floats(&[panels * 16], small)];
        let upper_half = |value: f32| u64::from(value.to_bits() >> 16);
        let weight = |p: &[i64]| small(&[p[1], p[0] * 16 + p[2]]);
        let truncated = tensor(&Type::BF16, &[panels, depth, 16], |p| upper_half(weight(p)));
        let body = "%y = arith.truncf %x0 : f32 to bf16\n linalg.yield %y";
        check_generic("p, k, n", &["k, p * 16 + n", "p, k, n"], body, &arguments[..1], &truncated);
        let scaled = floats(&[panels, depth, 16], |p| weight(p) * small(&[p[0] * 16 + p[2]]));
        let body = "%y = arith.mulf %x0, %x1 : f32\n linalg.yield %y";
        check_generic("p, k, n", &["k, p * 16 + n", "p * 16 + n", "p, k, n"], body, &arguments, &scaled);
    }

    #[test]
    fn sums_products_over_taps(outputs in 1..20i64, inputs in 1..20i64, tile in 1..7i64) {
        let (filter, basis) = (floats(&[outputs, inputs, 3, 3], small), floats(&[tile, 3], small));
        let expected = floats(&[tile, tile, inputs, outputs], |p| {
            let term = |r, s| small(&[p[0], r]) * small(&[p[3], p[2], r, s]) * small(&[p[1], s]);
            (0..9).fold(0.0, |sum, tap| sum + term(tap / 3, tap % 3))
        });
        let body = "%p = arith.mulf %x0, %x1 : f32\n %q = arith.mulf %p, %x2 : f32
                    %sum = arith.addf %out, %q : f32\n linalg.yield %sum";
        let maps = ["u, r", "o, i, r, s", "v, s", "u, v, i, o"];
        check_generic("u, v, i, o, r, s", &maps, body, &[basis.clone(), filter, basis], &expected);
    }

    #[test]
    fn reduces_in_the_order_of_the_loops(rows in 1..700i64, columns in 1..6i64) {
        let expected = tensor(&Type::I64, &[rows], |p| {
            (0..columns).fold(0, |out: u64, column| noise(&[column, p[0]]).wrapping_sub(out) ^ column as u64)
        });
        let body = "%d = arith.subi %x0, %out : i64\n %c = linalg.index 0 : index
                    %i = arith.index_cast %c : index to i64\n %y = arith.xori %d, %i : i64\n linalg.yield %y";
        check_generic("c, r", &["c, r", "r"], body, &[tensor(&Type::I64, &[columns, rows], noise)], &expected);
    }

    #[test]
    fn pads_joins_and_slices(rows in 1..9i64, columns in 1..9i64, low in 0..3i64, high in 0..3i64, step in 1..4i64) {
        let source = tensor(&Type::I16, &[rows, columns], noise);
        let (wide, all) = (low + columns + high, low + 2 * columns + high);
        let kept = (all - 2) / step + 1;
        let expected = tensor(&Type::I16, &[rows, kept], |p| match 1 + p[1] * step {
            column if column >= wide => noise(&[p[0], column - wide]),
            column if (low..low + columns).contains(&column) => noise(&[p[0], column - low]),
            _ => 7,
        });
        let [narrow, padded, joined, result] = [columns, wide, all, kept].map(|size| format!("tensor<{rows}x{size}xi16>"));
        let body = format!(
            "%seven = arith.constant 7 : i16
             %padded = tensor.pad %a0 low[0, {low}] high[0, {high}] {{
             ^bb0(%i: index, %j: index):
               tensor.yield %seven : i16
             }} : {narrow} to {padded}
             %joined = tensor.concat dim(1) %padded, %a0 : ({padded}, {narrow}) -> {joined}
             %result = tensor.extract_slice %joined[0, 1] [{rows}, {kept}] [1, {step}] : {joined} to {result}"
        );
        check(&body, &[source], &expected);
    }
}

#[test]
fn large_transposes_are_split_among_threads() {
    check_transpose(&Type::I64, &[431, 3, 217], &[2, 1, 0]);
}

const TRIANGLE: &str = r#"
func.func @triangle(%count: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %valid = arith.cmpi sge, %count, %zero : i32
  cf.assert %valid, "the count is negative"
  %sum = scf.for %i = %zero to %count step %one iter_args(%before = %count) -> i32 : i32 {
    %after = func.call @add(%before, %i) : (i32, i32) -> i32
    scf.yield %after : i32
  }
  return %sum : i32
}
func.func private @add(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}"#;

#[test]
fn runs_loops_calls_and_assertions() {
    let scalar = |value: i32| tensor(&Type::I32, &[], |_| value as u64);
    assert!(call(TRIANGLE, &[scalar(10)]).unwrap() == [scalar(55)]);
    let message = |arguments: &[Dense]| call(TRIANGLE, arguments).err().unwrap().to_string();
    assert!(message(&[scalar(-1)]).contains("the count is negative"));
    assert!(message(&[]).contains("the function takes"));
}
