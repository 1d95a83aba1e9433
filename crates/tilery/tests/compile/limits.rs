//! Both sides of each limit on MLIR that `docs/limits.md` states, through the library on a thread with a small stack.

use crate::Folder;
use tilery::CompileOptions;
use tilery::runtime::{Context, Module, Options, Value};

/// What `main` gives for 1, or the error of any step.
fn outcome(program: &str) -> Result<i32, String> {
    let folder = Folder::new();
    folder.write("program.mlir", program);
    let path = folder.0.path().join("program.mlir");
    let work = move || {
        let bytes = tilery::compile(path, &CompileOptions::default().target("vmvx")).map_err(|why| why.to_string())?;
        let module = Module::from_bytes(bytes).map_err(|why| why.to_string())?;
        let results =
            Context::new(&module, &Options::default()).and_then(|mut context| context.call("main", &[Value::I32(1)]));
        match results.map_err(|why| why.to_string())?[..] {
            [Value::I32(number)] => Ok(number),
            _ => Err("it gives no i32".into()),
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn assert_refused(program: &str, message: &str) {
    let error = outcome(program).expect_err("the program is refused");
    assert!(error.contains(message), "{error}");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// `body` defines `%y`.
fn main_with(body: &str) -> String {
    format!("func.func @main(%x: i32) -> i32 {{\n{body}\nreturn %y : i32\n}}\n")
}

fn with_attribute(attribute: &str) -> String {
    format!("func.func @main(%x: i32) -> i32 attributes {{note = {attribute}}} {{ return %x : i32 }}")
}

/// Aliases up to `a{count}`, each `link` with the one before in place of `$`.
fn aliases(sigil: char, first: &str, link: &str, count: usize) -> String {
    let next = |n: usize| format!("{sigil}a{} = {}", n + 1, link.replace('$', &format!("{sigil}a{n}")));
    format!("{sigil}a0 = {first}\n{}", lines(count, next))
}

#[test]
fn text_nests_100_deep() {
    let around = |open: &str, inner: &str, close: &str, depth| open.repeat(depth) + inner + &close.repeat(depth);
    let programs = |depth| {
        let regions = around("scf.execute_region {\n", "", "scf.yield\n}\n", depth);
        [
            with_attribute(&around("[", "1", "]", depth)),
            with_attribute(&around("tuple<", "i32", ">", depth)),
            with_attribute(&format!("affine_map<(d0) -> ({})>", around("(", "d0", ")", depth))),
            with_attribute(&format!("affine_map<(d0) -> (d0{})>", " floordiv 2".repeat(depth))),
            with_attribute(&format!("loc({})", around("\"name\"(", "unknown", ")", depth))),
            main_with(&format!("{regions}%y = arith.muli %x, %x : i32")),
        ]
    };
    programs(95).iter().for_each(|program| assert_eq!(outcome(program), Ok(1)));
    for depth in [101, 20_000] {
        programs(depth).iter().for_each(|program| assert_refused(program, "nested more than 100 levels deep"));
    }
}

#[test]
fn aliases_are_measured_as_if_they_were_written_out() {
    for (sigil, first, deeper, twice) in [('#', "1", "[$]", "[$, $]"), ('!', "i32", "tuple<$>", "tuple<$, $>")] {
        let program = |link, count| aliases(sigil, first, link, count) + &with_attribute(&format!("{sigil}a{count}"));
        assert_eq!(outcome(&program(deeper, 1000)), Ok(1));
        assert_refused(&program(deeper, 1001), "with its aliases written out, this is nested more than 1000 levels");
        assert_eq!(outcome(&program(twice, 12)), Ok(1));
        assert_refused(&program(twice, 60), "with its aliases written out, this takes more than");
    }
}

#[test]
fn a_location_of_any_size_still_names_its_place() {
    for (link, count) in [("loc(callsite($ at $))", 60), ("loc(callsite($ at \"caller\"))", 5000)] {
        let start = aliases('#', "loc(\"model.py\":7:3)", link, count);
        let program = |line: &str| start.clone() + &main_with(&format!("{line} loc(#a{count})"));
        assert_eq!(outcome(&program("%y = arith.addi %x, %x : i32")), Ok(2));
        assert_refused(&program("%y = arith.addf %x, %x : i32"), "model.py:7:3");
    }
}

#[test]
fn shapes_are_limited_in_rank_and_bytes() {
    let program = |sizes: &str| {
        let ty = format!("tensor<{sizes}xf32>");
        let sum = format!("func.func @sum(%t: {ty}) -> {ty} {{\n%s = arith.addf %t, %t : {ty}\nreturn %s : {ty}\n}}\n");
        sum + &with_attribute("1")
    };
    let ones = |rank| vec!["1"; rank].join("x");
    assert_eq!(outcome(&program(&ones(128))), Ok(1));
    assert_refused(&program(&ones(129)), "a shape cannot have 129 dimensions, only 128");
    assert_eq!(outcome(&program("4194304x4194304")), Ok(1));
    assert_refused(&program("4194304x4194305"), "too large for memory");
    assert_refused(&program("4294967296x4294967296"), "too many elements");
}

#[test]
fn a_complex_splat_is_written_out_only_if_it_is_small() {
    let (folder, compile) = (Folder::new(), "compile splat.mlir --compile-to=input -o -");
    let write = |value: &str, size: u64| {
        let ty = format!("tensor<{size}xcomplex<f32>>");
        let main = format!("func.func @main() -> {ty} {{\n%g = util.global.load @g : {ty}\nreturn %g : {ty}\n}}");
        folder.write("splat.mlir", format!("util.global private mutable @g = dense<{value}> : {ty}\n{main}"));
    };
    write("(2.0, 2.0)", 1 << 40);
    assert!(folder.succeeds(compile).contains("dense<2.0> : tensor<1099511627776x2xf32>"));
    write("(1.0, 2.0)", 2);
    assert!(folder.succeeds(compile).contains("dense<[[1.0, 2.0], [1.0, 2.0]]>"));
    write("(1.0, 2.0)", (1 << 27) + 1);
    folder.ends_with(1, compile, &["takes more than 1 GiB"]);
}

#[test]
fn long_lists_and_chains_compile() {
    let entries = lines(20_000, |n| format!("a{n},"));
    assert_eq!(outcome(&with_attribute(&format!("{{{entries} last}}"))), Ok(1));
    let parts = lines(20_000, |n| format!("\"a{}\",", n / 2));
    assert_eq!(outcome(&main_with(&format!("%y = arith.addi %x, %x : i32 loc(fused[{parts} unknown])"))), Ok(2));
    let sums = lines(1000, |n| format!("%v{} = arith.addi %v{n}, %x : i32", n + 1));
    let body = format!("%v0 = arith.muli %x, %x : i32\n{sums}%y = arith.muli %v1000, %x : i32");
    assert_eq!(outcome(&main_with(&body)), Ok(1001));
}

/// `@f0` adds 1, and each later function calls the one before, `calls` times.
fn call_chain(length: usize, calls: usize) -> String {
    let function = |n: usize| {
        let body = match n {
            0 => format!("%one = arith.constant 1 : i32\n%v{calls} = arith.addi %v0, %one : i32\n"),
            _ => lines(calls, |k| format!("%v{} = func.call @f{}(%v{k}) : (i32) -> i32", k + 1, n - 1)),
        };
        format!("func.func private @f{n}(%v0: i32) -> i32 {{\n{body}return %v{calls} : i32\n}}")
    };
    lines(length, function) + &main_with(&format!("%y = func.call @f{}(%x) : (i32) -> i32", length - 1))
}

#[test]
fn calls_beyond_the_limits_of_inlining_stay_calls() {
    let folder = Folder::new();
    let keeps_calls = |program: &str| {
        folder.write("calls.mlir", program);
        folder.succeeds("opt calls.mlir --inline --symbol-dce").contains("call @")
    };
    assert!(!keeps_calls(&call_chain(100, 1)));
    assert!(keeps_calls(&call_chain(101, 1)));
    assert_eq!(outcome(&call_chain(1000, 1)), Ok(2));
    assert!(!keeps_calls(&call_chain(3, 10)));
    // The copies of 1,100 ops each use the allowance up, so that none is left for the call in `main`.
    let unused = lines(1000, |n| format!("%v{n} = func.call @f1(%x) : (i32) -> i32"));
    let unused = format!("func.func private @unused(%x: i32) {{\n{unused}return\n}}\n");
    assert!(keeps_calls(&(unused + &call_chain(2, 550))));
}

#[test]
fn endless_recursion_fails_without_using_the_callers_stack() {
    assert_refused(&main_with("%y = func.call @main(%x) : (i32) -> i32"), "its calls nest too deeply");
}

#[test]
fn an_initializer_that_is_too_large_or_too_long_is_left_to_load_time() {
    let folder = Folder::new();
    let stays = |body: &str, size: u64| {
        let program = format!(
            "util.global private @g : tensor<f32>
            util.initializer {{
              %pair = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
              %zero = stablehlo.constant dense<0.0> : tensor<f32>
              {body}
              %sum = stablehlo.reduce(%all init: %zero) applies stablehlo.add across dimensions = [0, 1]
                : (tensor<Nx2xf32>, tensor<f32>) -> tensor<f32>
              util.global.store %sum, @g : tensor<f32>
              util.return
            }}
            func.func @main() -> tensor<f32> {{
              %g = util.global.load @g : tensor<f32>
              return %g : tensor<f32>
            }}"
        );
        folder.write("sum.mlir", program.replace('N', &size.to_string()).replace('M', &(size - 1).to_string()));
        folder.succeeds("compile sum.mlir --compile-to=global-optimization -o -").contains("util.initializer")
    };
    for (body, large) in [
        ("%all = stablehlo.constant dense<1.0> : tensor<Nx2xf32>", 1 << 30),
        ("%all = stablehlo.iota dim = 0 : tensor<Nx2xf32>", 1 << 26),
        ("%all = stablehlo.broadcast_in_dim %pair, dims = [1] : (tensor<2xf32>) -> tensor<Nx2xf32>", 1 << 30),
        (
            "%row = stablehlo.reshape %pair : (tensor<2xf32>) -> tensor<1x2xf32>
            %all = stablehlo.pad %row, %zero, low = [M, 0], high = [0, 0], interior = [0, 0]
              : (tensor<1x2xf32>, tensor<f32>) -> tensor<Nx2xf32>",
            1 << 26,
        ),
    ] {
        assert!(!stays(body, 100), "{body}");
        assert!(stays(body, large) && stays(body, 1 << 40), "{body}");
    }
}
