//! Any configuration that satisfies a kernel's constraints gives the right result, and z3 reads them as we do.

use crate::families::{self, Family};
use crate::program::Program;
use crate::{check, for_programs};
use std::io::Write;
use std::process::Command;
use tilery_codegen::constraints::{self, Assignment, Draws, Space};
use tilery_compiler::{Phase, Target};
use tilery_dialects::iree_codegen;
use tilery_ir::{Attrs, Ir, Module, Op};

/// The pipelines that can lower kernels for which selection prefers another.
const GENERAL_PIPELINES: [&str; 2] = ["DoubleTilingExpert", "Mmt4dTilingExpert"];

fn name_another_pipeline(ir: &mut Ir, kernel: Op, name: &str) {
    let Some(selected) = ir.attr(kernel, "translation_info").cloned() else { return };
    ir.set_attr(kernel, "translation_info", iree_codegen::translation_info(name, Attrs::default()));
    match Space::of(ir, kernel) {
        Ok(Some(_)) => ir.descendants(kernel).into_iter().for_each(|op| _ = ir.remove_attr(op, "lowering_config")),
        _ => ir.set_attr(kernel, "translation_info", selected),
    }
}

fn with_drawn_configurations(program: &mut Program, target: &Target) {
    let is_narrowed = target.has("avx512f") && program.random.percent(50);
    let target = &if is_narrowed { Target::named("x86-64-v3").unwrap() } else { target.clone() };
    let (mut module, mut draws) =
        (check::parsed_at(program, Phase::ExecutableConfigurations, target), Draws(program.random.bits()));
    let ir = &mut module.ir;
    for kernel in constraints::kernels(ir, module.root) {
        constraints::verify(ir, kernel).unwrap_or_else(|error| panic!("the default is refused: {error}"));
        if program.random.percent(15) {
            name_another_pipeline(ir, kernel, program.random.pick(&GENERAL_PIPELINES));
        }
        let Some(space) = Space::of(ir, kernel).unwrap() else { continue };
        let advised = space.draw(&mut draws).expect("some assignment is worth timing");
        let assignment = match program.random.below(8) {
            0 => advised,
            1 => program.random.shuffled(space.neighbours(&advised)).pop().unwrap_or(advised),
            _ => space.draw_any(&mut draws).expect("some assignment works"),
        };
        space.apply(ir, &assignment);
        assert_eq!(space.current(ir).unwrap(), assignment);
        println!("{:?}: {:?}", iree_codegen::cpu_pipeline(ir, kernel).map(|it| it.0), space.configs(&assignment));
    }
    let compiled = check::resume(&module, target);
    check::expect_same(program, compiled.unwrap_or_else(|error| panic!("{error}")));
}

#[test]
fn satisfying_configurations_of_vector_loops() {
    fn any(p: &mut Program) {
        use families::{chain, control, degenerate, layouts, odd_types};
        p.random.pick(&[chain as Family, chain, control, degenerate, layouts, odd_types])(p);
    }
    for_programs("drawn-loops", 10, any, with_drawn_configurations);
}

#[test]
fn satisfying_configurations_of_contractions() {
    fn any(p: &mut Program) {
        use families::{convolutions, product, projections, quantised};
        p.random.pick(&[product as Family, product, product, quantised, quantised, convolutions, projections])(p);
    }
    for_programs("drawn-products", 12, any, with_drawn_configurations);
}

#[test]
fn satisfying_configurations_of_attention() {
    for_programs("drawn-attention", 4, families::attention, with_drawn_configurations);
}

#[test]
fn satisfying_configurations_of_winograd() {
    for_programs("drawn-winograd", 2, families::winograd, with_drawn_configurations);
}

#[test]
fn satisfying_configurations_of_sequential_ops() {
    for_programs("drawn-structured", 5, families::structured, with_drawn_configurations);
}

fn z3(script: &str) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(script.as_bytes()).unwrap();
    let output = Command::new("z3").args(["-smt2", "-T:120"]).arg(file.path()).output().expect("z3 is installed");
    let answer = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "z3 answers\n{answer}\nto\n{script}");
    answer
}

/// Some that work, and the same with one size that may not.
fn probes(space: &Space, draws: &mut Draws) -> Vec<Assignment> {
    let probe = |number: usize| {
        let mut assignment = space.draw_any(draws).unwrap();
        if !number.is_multiple_of(4) && !assignment.is_empty() {
            let knob = draws.below(assignment.len());
            assignment[knob] = [-1, 0, 7, 200, 1000, 3000, 1 << 20, 1 << 40][draws.below(8)];
        }
        assignment
    };
    (0..8).map(probe).collect()
}

/// The space, the evaluator of its IR and z3 agree on each probe, and the space allows z3's own solution.
fn with_z3(program: &mut Program, target: &Target) {
    let (mut module, mut draws) =
        (check::parsed_at(program, Phase::ExecutableConfigurations, target), Draws(program.random.bits()));
    constraints::INSERT_SMT_CONSTRAINTS.apply(&mut module.ir, module.root).unwrap();
    tilery_ir::verify(&module.ir, module.root).unwrap();
    let functions = constraints::kernels(&module.ir, module.root).into_iter();
    for function in functions.filter(|&op| module.ir.symbol_name(op).is_some()).take(3) {
        let Some(space) = Space::of(&module.ir, function).unwrap() else { continue };
        let mut converted = Module::extract(&module.ir, function);
        constraints::CONVERT_CONSTRAINTS_TO_SMT.apply(&mut converted.ir, converted.root).unwrap();
        let exported = constraints::to_smtlib(&converted.ir, converted.root).unwrap();
        let names: Vec<&str> = space.knobs().iter().map(|knob| knob.name.as_str()).collect();
        if names.is_empty() {
            continue;
        }
        // The ops' knobs have different names, so their problems can be joined but for the names of terms.
        let problems = exported.split("(check-sat)\n(reset)\n").enumerate();
        let mut script: String = problems.map(|(number, it)| it.replace("term.", &format!("term.{number}."))).collect();
        let mut expected = String::new();
        for probe in probes(&space, &mut draws) {
            let is_allowed = space.allows(&probe);
            let mut copy = Module::extract(&module.ir, module.ir.ancestors(function).nth(1).unwrap());
            let kernel = constraints::kernels(&copy.ir, copy.root)[0];
            Space::of(&copy.ir, kernel).unwrap().unwrap().apply(&mut copy.ir, &probe);
            assert_eq!(constraints::VERIFY_SMT_CONSTRAINTS.apply(&mut copy.ir, copy.root).is_ok(), is_allowed);
            let fixed = names.iter().zip(&probe).map(|(name, size)| format!("(assert (= (+ {name} 1) {}))", size + 1));
            script += &format!("(push){}(check-sat)(pop)\n", fixed.collect::<String>());
            expected += if is_allowed { "sat\n" } else { "unsat\n" };
        }
        let answer = z3(&format!("{script}(check-sat)(get-value ({}))", names.join(" ")));
        let model = answer.strip_prefix(&(expected.clone() + "sat\n"));
        let words =
            model.unwrap_or_else(|| panic!("z3 answers\n{answer}not\n{expected}to\n{script}")).split([' ', ')']);
        let solution: Assignment = words.filter_map(|word| word.parse().ok()).collect();
        assert!(solution.len() == names.len() && space.allows(&solution), "{answer}");
    }
}

#[test]
fn z3_agrees_with_the_export() {
    for (name, family) in [
        ("z3-chain", families::chain as Family),
        ("z3-product", families::product),
        ("z3-quantised", families::quantised),
        ("z3-attention", families::attention),
        ("z3-winograd", families::winograd),
        ("z3-structured", families::structured),
    ] {
        for_programs(name, 1, family, with_z3);
    }
}
