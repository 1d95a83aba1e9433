//! A program is right whichever optional passes of dispatch creation run.

use crate::families::{self, Family};
use crate::program::Program;
use crate::{check, for_programs};
use tilery_compiler::{PassChoice, Target, optional_passes};

/// Options that let a pass do more.
const OPTIONS: [(&str, &str); 2] = [
    ("iree-dispatch-creation-bubble-up-expand-shapes", "enable-reshape-movement-across-reductions"),
    ("iree-dispatch-creation-fuse-horizontal-contractions", "variable-weights"),
];

fn with_random_switches(program: &mut Program, target: &Target) {
    let on_percent = program.random.pick(&[30, 60, 90]);
    let choose = |name: &str| match OPTIONS.iter().find(|(pass, _)| *pass == name) {
        _ if !program.random.percent(on_percent) => PassChoice::disable(name),
        Some((_, option)) if program.random.percent(70) => PassChoice::enable(&format!("{name}={option}")),
        _ => PassChoice::enable(name),
    };
    let names = optional_passes().into_iter().map(|(_, pass)| pass.name);
    let passes: Vec<PassChoice> =
        names.filter(|name| name.starts_with("iree-dispatch-creation-")).map(choose).map(Result::unwrap).collect();
    println!("{}", passes.iter().map(PassChoice::to_string).collect::<Vec<_>>().join(" "));
    let module = check::compile_switched(&program.text(), target, passes).unwrap_or_else(|error| panic!("{error}"));
    check::expect_same(program, module);
}

/// Elementwise ops and reshapes, each of which reads any earlier tensors. Many are results.
fn shared(p: &mut Program) {
    let dims: Vec<_> = (0..p.random.between(1, 4)).map(|_| p.random.pick(&[1, 2, 4, 6, 12])).collect();
    let dims: Vec<_> = dims.into_iter().map(|size| p.maybe_open(size)).collect();
    let mut seen = vec![p.operand(&dims, &tilery_ir::Type::F32, 1.0)];
    for _ in 0..12 {
        let x = p.random.pick(&seen[seen.len().saturating_sub(3)..]);
        let next = match p.random.below(12) {
            0..=3 => p.any_unary(&x),
            4..=6 => p.any_binary(&x, &seen),
            7 | 8 => p.any_reshape(&x),
            9 => p.any_reduction(&x),
            10 => p.any_gather(&x),
            _ => p.any_view(&x),
        };
        seen.extend(next.filter(|next| next.rank() <= 6));
        if p.random.percent(35) {
            p.results.push(seen[seen.len() - 1].clone());
        }
    }
    p.results.extend(seen.pop());
}

fn any(p: &mut Program) {
    use families::{any, chain, control, degenerate, layouts, odd_types, projections, structured};
    p.random.pick(&[any as Family, any, chain, control, degenerate, layouts, odd_types, projections, structured])(p);
}

#[test]
fn tensors_with_many_readers() {
    for_programs("shared", 15, shared, with_random_switches);
}

#[test]
fn programs_of_every_family() {
    for_programs("switched", 20, any, with_random_switches);
}
