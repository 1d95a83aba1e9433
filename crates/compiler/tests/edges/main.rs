//! Every executable op of the vm dialect on edge values. The folder, the interpreter and compiled C must agree, with
//! each other and with a model of the op that is written here.

mod buffers;
mod bytecode;
mod c;
mod control;
mod lists;
mod probe;
mod scalars;
mod state;
mod values;

use probe::{Outcome, Probe};

/// What every module declares. They run through the probes that use them.
const DECLARATIONS: &str = include_str!("declarations.mlir");
/// The ops that do nothing when a function runs.
const NOT_EXECUTABLE: &str = "module module_terminator func import export initializer rodata \
                              global.i32 global.i64 global.f32 global.f64 global.ref";

fn check(probes: &[Probe]) {
    let functions: String = probes.iter().enumerate().map(|(number, probe)| probe.function(number)).collect();
    let text = format!("vm.module @edges {{\n{DECLARATIONS}{functions}}}\n");
    let interpreted = bytecode::interpret(&text, probes);
    let others = [("folded", bytecode::fold(&text, probes)), ("in C", c::run(&text, probes))];

    let mut faults = Vec::new();
    for (number, probe) in probes.iter().enumerate() {
        let mut found = Vec::new();
        let modelled: Vec<Option<Outcome>> = probe.cases.iter().map(|case| (probe.model)(case)).collect();
        assert!(modelled.iter().any(Option::is_some), "vm.{} has no expected value", probe.op);
        let columns = others.iter().map(|(name, outcomes)| (*name, &outcomes[number])).chain([("expected", &modelled)]);
        for (name, outcomes) in columns {
            assert_eq!(outcomes.len(), probe.cases.len(), "vm.{} {name}", probe.op);
            for ((case, &own), other) in probe.cases.iter().zip(&interpreted[number]).zip(outcomes) {
                if let Some(other) = other.filter(|&other| !probe.agree(own, other, name == "folded")) {
                    found.push(format!("vm.{} of {case:x?}: interpreted {own:x?}, {name} {other:x?}", probe.op));
                }
            }
        }
        faults.extend(found.into_iter().take(4));
    }
    assert!(faults.is_empty(), "None is a failed call.\n{}", faults.join("\n"));
}

#[test]
fn every_op_has_edge_values() {
    let families = [scalars::probes, buffers::probes, lists::probes, state::probes, control::probes];
    let probes: Vec<Probe> = families.iter().flat_map(|family| family()).collect();
    let ops: Vec<&str> = tilery_compiler::dialects().ops.keys().filter_map(|name| name.strip_prefix("vm.")).collect();
    assert_eq!(ops.len(), 313);
    let is_probed = |op: &str| {
        let runs =
            |probe: &Probe| probe.function(0).split_whitespace().any(|word| word.strip_prefix("vm.") == Some(op));
        probes.iter().any(|probe| probe.op == op && runs(probe))
    };
    let executable = ops.into_iter().filter(|op| !NOT_EXECUTABLE.split_whitespace().any(|other| other == *op));
    assert_eq!(executable.filter(|op| !is_probed(op)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn integers_and_f32() {
    check(&Vec::from_iter(scalars::probes().into_iter().filter(|probe| !probe.op.contains("f64"))));
}

#[test]
fn doubles() {
    check(&Vec::from_iter(scalars::probes().into_iter().filter(|probe| probe.op.contains("f64"))));
}

#[test]
fn buffers_and_lists() {
    check(&Vec::from_iter(buffers::probes().into_iter().chain(lists::probes())));
}

#[test]
fn state_and_control() {
    check(&Vec::from_iter(state::probes().into_iter().chain(control::probes())));
}
