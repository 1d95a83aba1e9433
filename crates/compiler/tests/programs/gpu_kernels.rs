//! Kernels without matrix instructions on a simulated GPU: long rows, and drawn pipelines, threads and tiles.

use crate::families;
use crate::program::{Program, list};
use crate::random::Random;
use crate::{as_selected, check, for_programs};
use std::sync::atomic::{AtomicU32, Ordering};
use tilery_compiler::{Phase, Target};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::{func, iree_codegen, iree_gpu};
use tilery_ir::parse::parse_attribute;
use tilery_ir::{Attr, Attrs, Ir, Module, Op, Type};

fn gpu(given: &Target) -> Target {
    if given.is_gpu() { given.clone() } else { Target::named("gfx942").unwrap() }
}

/// Rows that take a subgroup or a workgroup one round or several, with a tail or without.
fn long_rows(p: &mut Program) {
    p.open_percent = p.random.pick(&[0, 0, 50]);
    let length = p.random.pick(&[33, 64, 100, 256, 333, 1024, 1031, 2500]);
    let sizes = [p.random.pick(&[1, 2, 5, 17]).min(6000 / length), length];
    let (dims, element) = (sizes.map(|size| p.maybe_open(size)), p.random.pick(&[Type::F32, Type::F32, Type::I32]));
    let x = p.argument(&dims, &element, 1.0);
    for step in
        [Program::any_reduction, Program::any_argmax, Program::any_norm, Program::any_softmax, Program::any_transpose]
    {
        let result = step(p, &x);
        p.results.extend(result);
    }
}

fn any(p: &mut Program) {
    use families::{Family, chain, control, degenerate, layouts, odd_types, structured};
    p.random.pick(&[long_rows as Family, long_rows, chain, chain, control, degenerate, layouts, odd_types, structured])(
        p,
    );
}

fn parsed(text: &str) -> Attr {
    parse_attribute(tilery_compiler::dialects(), text).unwrap()
}

/// Mostly sizes that can work, some of them left for selection. `drives` is for the op that has the workgroup's tile.
fn draw_config(random: &mut Random, ir: &Ir, op: Op, loops: usize, drives: bool) -> Attr {
    let reduced =
        if ir.is(op, &linalg::GENERIC) { Generic::of(ir, op).loops_of(IteratorKind::Reduction) } else { vec![] };
    let mut entries = Vec::new();
    for (name, chance, parallel, reduction) in [
        ("workgroup", 70, &[0, 1, 1, 2, 3, 8, 16, 100][..], &[0][..]),
        ("subgroup", 25, &[0, 1, 1, 2, 5], &[0]),
        ("thread", 70, &[0, 0, 1, 1, 1, 2, 3, 4], &[0, 1, 1, 2, 3, 4]),
    ] {
        let is_stated = random.percent(chance);
        let size = |dim| {
            random.pick(if reduced.contains(&dim) {
                reduction
            } else if drives {
                parallel
            } else {
                &[0]
            })
        };
        entries.extend(is_stated.then(|| format!("{name} = [{}]", list((0..loops).map(size)))));
    }
    parsed(&format!("#iree_gpu.lowering_config<{{{}}}>", list(entries)))
}

/// Says whether the function had a configuration of ours to replace.
fn draw_kernel(random: &mut Random, ir: &mut Ir, function: Op) -> bool {
    let configured = |op: Op| Some((op, iree_gpu::config_of(ir, op)?.clone()));
    let configs: Vec<_> = ir.descendants(function).into_iter().filter_map(configured).collect();
    let is_plain = |(op, entries): &(Op, Attrs)| ir.parent(*op) == Some(function) && entries.get("reduction").is_none();
    if configs.is_empty() || !configs.iter().all(is_plain) || random.percent(30) {
        return false;
    }
    for (op, entries) in configs {
        let loops = iree_codegen::tile_sizes(ir, op).unwrap().iter().map(Vec::len).max().unwrap();
        let config = draw_config(random, ir, op, loops, entries.get("workgroup").is_some());
        ir.set_attr(op, "lowering_config", config);
    }
    let pipeline = random.pick(&["TileAndFuse", "TileAndFuse", "Distribute", "VectorDistribute", "VectorDistribute"]);
    let size = random.pick(&["64", "64", "128", "256", "64, 3", "32, 2, 2", "1", "7", "100"]);
    let info =
        format!("#iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<{pipeline}> workgroup_size = [{size}]>");
    ir.set_attr(function, "translation_info", parsed(&info));
    true
}

#[test]
fn long_rows_as_selection_has_them() {
    for_programs("gpu-rows", 8, long_rows, |program, given| as_selected(program, &gpu(given)));
}

#[test]
fn any_configuration_gives_the_same_results_or_is_refused() {
    static OBEYED: AtomicU32 = AtomicU32::new(0);
    for_programs("gpu-drawn", 16, any, |program, given| {
        let target = gpu(given);
        let mut module = check::parsed_at(program, Phase::ExecutableConfigurations, &target);
        for place in 0..module.ir.find_all(module.root, &func::FUNC).len() {
            let mut trial = Module::extract(&module.ir, module.root);
            let function = trial.ir.find_all(trial.root, &func::FUNC)[place];
            if !draw_kernel(&mut program.random, &mut trial.ir, function) {
                continue;
            }
            match tilery_codegen::CONFIGURE_PIPELINE.apply(&mut trial.ir, trial.root) {
                Ok(()) => {
                    module = trial;
                    OBEYED.fetch_add(1, Ordering::Relaxed);
                }
                Err(error) => assert!(!error.internal, "{error}"),
            }
        }
        check::expect_same(program, check::resume(&module, &target).unwrap_or_else(|error| panic!("{error}")));
    });
    assert!(OBEYED.load(Ordering::Relaxed) as usize >= crate::seeds(16).count() / 2, "too few were obeyed");
}
