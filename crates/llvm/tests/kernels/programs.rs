//! Every case as a function on tensors, through the whole compiler and the runtime.

use crate::cases::{Case, cases, width};
use crate::harness::{packed, runs_here, target, unpacked};
use tilery_compiler::{Options, Source, compile_to_bytes};
use tilery_runtime::{Context, Module, Tensor};

fn function(number: usize, case: &Case) -> String {
    let (count, result) = (case.operands.len() - usize::from(case.constant.is_some()), case.result);
    let list = |item: fn(usize, &str) -> String| {
        case.operands[..count].iter().enumerate().map(|(n, ty)| item(n, ty)).collect::<Vec<_>>().join(", ")
    };
    let constant = case.constant.map(|bits| format!("%x{count} = arith.constant {bits:#X} : {}", case.operands[count]));
    format!(
        "func.func @f{number}({}) -> tensor<?x{result}> {{
           %c0 = arith.constant 0 : index
           %size = tensor.dim %t0, %c0 : tensor<?x{}>
           %empty = tensor.empty(%size) : tensor<?x{result}>
           %all = linalg.generic {{indexing_maps = [{}, affine_map<(i) -> (i)>], iterator_types = [\"parallel\"]}}
               ins({} : {}) outs(%empty : tensor<?x{result}>) {{
           ^bb0({}, %old: {result}):
             {}
             {}
             linalg.yield %y : {result}
           }} -> tensor<?x{result}>
           return %all : tensor<?x{result}>
         }}\n",
        list(|n, ty| format!("%t{n}: tensor<?x{ty}>")),
        case.operands[0],
        list(|_, _| "affine_map<(i) -> (i)>".into()),
        list(|n, _| format!("%t{n}")),
        list(|_, ty| format!("tensor<?x{ty}>")),
        list(|n, ty| format!("%x{n}: {ty}")),
        constant.unwrap_or_default(),
        case.text(str::to_string),
    )
}

fn check_all(name: &str) {
    check(name, &cases());
}

fn check(name: &str, cases: &[Case]) {
    let target = target(name);
    let text: String = cases.iter().enumerate().map(|(number, case)| function(number, case)).collect();
    let options = Options { target: Some(target.clone()), ..Options::default() };
    let bytes = compile_to_bytes(&Source::in_memory("cases.mlir", text.into()), &options, &mut ());
    let module = Module::from_bytes(bytes.unwrap_or_else(|error| panic!("{error}"))).unwrap();
    assert_eq!(module.functions().len(), cases.len());
    let mut options = tilery_runtime::Options::default();
    if target.is_vulkan() {
        options.gpus.push(tilery_runtime_gpu::open("vulkan").unwrap());
    } else if !runs_here(&target) {
        return;
    }
    let mut context = Context::new(&module, &options).unwrap();
    let check = |(number, case): (usize, &Case)| {
        // An odd length leaves part of a vector at the end.
        let (mut columns, name) = (case.samples(2), format!("f{number}"));
        columns.iter_mut().for_each(|column| column.truncate(column.len() - 1));
        let types = module.function(&name).unwrap().inputs().iter().map(|input| input.element_type().unwrap());
        let inputs = types.zip(&columns).map(|(ty, xs)| Tensor::from_bytes(ty, &[xs.len()], &packed(xs, ty.size())));
        let results = context.call(&name, &inputs.map(|tensor| tensor.unwrap().into()).collect::<Vec<_>>()).unwrap();
        case.complaint(&columns, &unpacked(results[0].as_tensor().unwrap().bytes(), width(case.result)), &target, true)
    };
    let complaints: Vec<String> = cases.iter().enumerate().filter_map(check).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn host() {
    check_all("host");
}

#[test]
fn x86_64_v2() {
    check_all("x86-64-v2");
}

#[test]
fn x86_64_v4() {
    check_all("x86-64-v4");
}

#[test]
fn aarch64() {
    check_all("aarch64");
}

#[test]
fn riscv64() {
    check_all("riscv64");
}

/// A driver takes long over each shader, so only some cases run, unless `TILERY_SAMPLES` asks for more.
#[test]
fn vulkan() {
    let stride = if std::env::var_os("TILERY_SAMPLES").is_some() { 1 } else { 19 };
    let rounds_doubles = |case: &Case| match case.result {
        "f64" => ["math.round", "math.roundeven", "math.trunc", "math.cos"].contains(&case.name),
        _ => case.name == "math.sin" && case.result == "f32",
    };
    let chosen = cases().into_iter().enumerate().filter(|(number, case)| number % stride == 0 || rounds_doubles(case));
    check("vulkan", &Vec::from_iter(chosen.map(|(_, case)| case)));
}
