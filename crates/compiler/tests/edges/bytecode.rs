//! Runs probes on the interpreter: as they are, and after folding them with constants for their arguments.

use crate::control::weigh;
use crate::probe::{Case, Outcome, Probe};
use std::num::NonZero;
use tilery_dialects::vm;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Module, Op, SymbolTable};
use tilery_runtime::{Context, NativeCall, NativeModule, Options, Value};

/// Of a probe that cannot fold away, about this many cases are compiled with constants.
const SAMPLES: usize = 8;

pub fn parse(text: &str) -> Module {
    let module = parse_module(tilery_compiler::dialects(), text, "edges.mlir", ParseOptions::default()).unwrap();
    tilery_ir::verify(&module.ir, module.root).unwrap();
    module
}

fn host() -> NativeModule {
    let weighs = |(): &mut (), call: &NativeCall| {
        let pair = |pair: &Value| match pair {
            Value::List(pair) => match pair[..] {
                [Value::I32(factor), Value::I64(value)] => (factor, value as u64),
                _ => unreachable!(),
            },
            _ => unreachable!(),
        };
        let sum = weigh(call.i64(0)? as u64, &Vec::from_iter(call.list(1)?.iter().map(pair)));
        Ok(vec![Value::I64(sum.ok_or("it starts from 0")? as i64)])
    };
    NativeModule::builder("host", 0, || ())
        .function("weigh", "(i64, (i32, i64)...) -> i64", weighs)
        .function("await", "(i64, (i32, i64)...) -> i64", weighs)
        .function("halve", "(f64) -> f64", |(), call| Ok(vec![Value::F64(call.f64(0)? / 2.0)]))
        .build()
        .unwrap()
}

fn load(mut module: Module) -> Context {
    let (mut bytes, mut options) = (Vec::new(), Options::default());
    tilery_vm::PIPELINE.apply(&mut module.ir, module.root).unwrap();
    tilery_ir::verify(&module.ir, module.root).unwrap();
    tilery_vm::write_bytecode(&module.ir, module.root, &mut bytes).unwrap();
    options.threads = NonZero::new(1);
    options.native_modules.push(host());
    Context::new(&tilery_runtime::Module::from_bytes(bytes).unwrap(), &options).unwrap()
}

fn call(context: &mut Context, function: &str, case: &Case) -> Outcome {
    match context.call(function, &case.map(|bits| Value::I64(bits as i64))).ok()?[..] {
        [Value::I64(result)] => Some(result as u64),
        ref other => panic!("{function} returned {other:?}"),
    }
}

pub fn interpret(text: &str, probes: &[Probe]) -> Vec<Vec<Outcome>> {
    let mut context = load(parse(text));
    let run = |(number, probe): (usize, &Probe)| {
        probe.cases.iter().map(|case| call(&mut context, &format!("p{number}"), case)).collect()
    };
    probes.iter().enumerate().map(run).collect()
}

/// What does not fold to a constant is run. `None` for a case that is left out.
pub fn fold(text: &str, probes: &[Probe]) -> Vec<Vec<Option<Outcome>>> {
    let mut module = parse(text);
    let ir = &mut module.ir;
    let symbols = SymbolTable::new(ir, ir.find_all(module.root, &vm::MODULE)[0]);
    let mut outcomes: Vec<Vec<_>> = probes.iter().map(|probe| vec![None; probe.cases.len()]).collect();
    let mut unfolded = Vec::new();
    for (number, probe) in probes.iter().enumerate() {
        let original = symbols.get(&format!("p{number}")).unwrap();
        let decides = ["check", "cond_", "br_table"].iter().any(|start| probe.op.starts_with(start));
        // An odd step reaches every value of the last operand.
        let step = if probe.folds || decides { 1 } else { (probe.cases.len() / SAMPLES) | 1 };
        for (position, case) in probe.cases.iter().enumerate().step_by(step) {
            let function = specialize(ir, original, case);
            if let Some(bits) = constant_result(ir, function) {
                outcomes[number][position] = Some(Some(bits));
                ir.erase(function);
                continue;
            }
            assert!(!probe.folds || (probe.model)(case) == Some(None), "vm.{} of {case:x?} does not fold", probe.op);
            let name = format!("p{number}_{position}");
            ir.set_attr(function, "sym_name", name.as_str());
            let mut b = Builder::before(ir, function);
            b.op(&vm::EXPORT).attr("function_ref", Attr::symbol(&name)).attr("export_name", name.as_str()).build();
            unfolded.push((name, number, position));
        }
    }
    let mut context = load(module);
    for (name, number, position) in unfolded {
        outcomes[number][position] = Some(call(&mut context, &name, &Case::default()));
    }
    outcomes
}

fn specialize(ir: &mut Ir, original: Op, case: &Case) -> Op {
    let mut b = Builder::before(ir, original);
    let function = b.clone_op(original, &mut Mapping::default());
    let entry = b.body(function);
    b.point = InsertPoint::start(&b, entry);
    for (argument, &bits) in b.args(entry).to_vec().into_iter().zip(case) {
        if !b.uses(argument).is_empty() {
            let constant = vm::constant(&mut b, (bits as i64).into());
            b.replace_uses(argument, constant);
        }
    }
    tilery_passes::canonicalize(ir, function);
    function
}

fn constant_result(ir: &Ir, function: Op) -> Option<u64> {
    let [constant, end] = ir.descendants(function)[..] else { return None };
    let is_constant = ir.name(constant).starts_with("vm.const.i64") && ir.is(end, &vm::RETURN);
    is_constant.then(|| ir.attr(constant, "value").and_then(Attr::bits).unwrap_or(0))
}
