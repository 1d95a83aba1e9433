//! Products and convolutions on simulated GPUs, as selection configures them and under drawn configurations.

use crate::program::{Dim, Program, fixed, list, picked};
use crate::random::Random;
use crate::{as_selected, check, families, for_programs};
use std::sync::atomic::{AtomicU32, Ordering};
use tilery_compiler::{Phase, Target};
use tilery_dialects::iree_gpu::Mma;
use tilery_dialects::linalg::{self, Contraction};
use tilery_ir::parse::parse_attribute;
use tilery_ir::{Ir, Op, Type};

/// Those that the oldest LLVM knows, unless `TILERY_TARGET` names another.
fn chip(program: &mut Program, given: &Target) -> Target {
    if given.is_gpu() { given.clone() } else { Target::named(program.random.pick(&["gfx942", "gfx90a"])).unwrap() }
}

fn nvidia_chip(program: &mut Program, given: &Target) -> Target {
    if given.is_cuda() { given.clone() } else { Target::named(program.random.pick(&["sm_80", "sm_90"])).unwrap() }
}

fn any_product(program: &mut Program) {
    match program.random.below(4) {
        0 => families::convolutions(program),
        1 => families::product(program),
        _ => narrow_product(program),
    }
}

/// Of several tiles, in the types that matrix instructions have, with each operand in either order.
fn narrow_product(p: &mut Program) {
    product_of(p, |p| [70, 70, 140].map(|most| p.dim(most)));
}

/// Only sizes that keep rows aligned allow asynchronous copies.
fn mostly_aligned_product(p: &mut Program) {
    if p.random.percent(30) {
        return any_product(p);
    }
    product_of(p, |p| {
        [[16, 24, 48, 66], [16, 40, 48, 68], [16, 72, 160, 208]].map(|sizes| fixed(p.random.pick(&sizes)))
    });
}

fn product_of(p: &mut Program, sizes: fn(&mut Program) -> [Dim; 3]) {
    let (factor, sum) = p.random.pick(&[(Type::F16, Type::F32), (Type::BF16, Type::F32), (Type::I8, Type::I32)]);
    let sizes = sizes(p);
    let inputs = [[0, 2], [2, 1]].map(|loops| {
        let loops = p.random.shuffled(loops);
        p.operand(&picked(&sizes, &loops), &factor, 1.0).at(loops)
    });
    let output = p.operand(&sizes[..2], &sum, 1.0);
    let sums = p.contract(sizes.len(), inputs, output.whole());
    p.results.push(sums);
    p.tolerance = 1e-5;
}

/// Mostly one that works, with some entries left for selection.
fn draw(random: &mut Random, ir: &Ir, op: Op, target: &Target) -> Option<String> {
    let contraction = Contraction::of(ir, op)?;
    let (tiling, generic) = (contraction.tiling()?, &contraction.generic);
    let (m, n, k) = (*tiling.m.last()?, tiling.n, *contraction.k.last()?);
    let level = |sizes: &[(usize, i64)]| {
        let size = |dim| sizes.iter().find(|(sized, _)| *sized == dim).map_or(0, |(_, size)| *size);
        format!("[{}]", list((0..generic.loops()).map(size)))
    };
    let mut mmas: Vec<Mma> = target.gpu.as_ref()?.mmas();
    let [factor, sum] = [0, 2].map(|operand| ir.ty(ir.operand(op, operand)).element());
    mmas.retain(|mma| {
        (mma.factor == *factor || (mma.factor == *sum && factor.is_float())) && mma.sum.bits() >= sum.bits()
    });
    let mma = (!mmas.is_empty() && random.percent(80)).then(|| random.pick(&mmas));
    let (unit, teams) = mma.as_ref().map_or((1, [1, 3, 8, 16]), |mma| (mma.sizes[0], [1, 1, 2, 3]));
    let counts = [m, n].map(|dim| (dim, random.pick(&[1, 2, 3, 4])));
    let tile = counts.map(|(dim, count)| (dim, count * unit * random.pick(&teams) + i64::from(random.percent(2))));
    let promoted = random.pick(&[&[0, 1][..], &[0, 1], &[1, 0], &[0], &[1], &[]]);
    let promotion = |_| match random.pick(&["", "xor_shuffle<16, 4>", "xor_shuffle<32, 8, 64>", "rotate_rows<12, 2>"]) {
        "" => "#iree_gpu.derived_thread_config".into(),
        swizzle => format!(
            "#iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config, swizzle = #iree_codegen.{swizzle}>"
        ),
    };
    let promotions = list(promoted.iter().map(promotion));
    let read =
        |input| level(&[(random.pick(&[k, if input == tiling.lhs { m } else { n }]), random.pick(&[1, 1, 2, 4]))]);
    let reads = list([0, 1].map(read));
    let mut optional = vec![
        format!("workgroup = {}", level(&tile)),
        format!("reduction = {}", level(&[(k, random.pick(&[1, 2, 3, 4, 4, 8]))])),
        format!("{} = {}", if mma.is_some() { "subgroup" } else { "thread" }, level(&counts)),
        format!("read_vectors = [{reads}]"),
        format!("promotion_types = [{promotions}]"),
    ];
    if target.is_cuda() {
        optional.push(format!("stages = {}", random.pick(&[1, 2, 3, 4, 5])));
    }
    optional.retain(|_| random.percent(70));
    let kind = mma.map(|mma| format!("mma_kind = {}", mma.to_attr()));
    let entries = optional.into_iter().chain(kind).chain([format!("promote_operands = {promoted:?}")]);
    Some(format!("#iree_gpu.lowering_config<{{{}}}>", list(entries)))
}

#[test]
fn as_selection_has_them() {
    for_programs("gpu-products", 16, any_product, |program, given| {
        let target = chip(program, given);
        as_selected(program, &target);
    });
}

#[test]
fn as_selection_has_them_for_nvidia() {
    for_programs("cuda-products", 6, mostly_aligned_product, |program, given| {
        let target = nvidia_chip(program, given);
        as_selected(program, &target);
    });
}

#[test]
fn any_configuration_gives_the_same_results_or_is_refused() {
    check_configurations("gpu-configs", 24, any_product, chip);
}

#[test]
fn any_configuration_for_nvidia_gives_the_same_results_or_is_refused() {
    check_configurations("cuda-configs", 6, mostly_aligned_product, nvidia_chip);
}

fn check_configurations(name: &str, count: u64, family: fn(&mut Program), chip: fn(&mut Program, &Target) -> Target) {
    let obeyed = AtomicU32::new(0);
    for_programs(name, count, family, |program, given| {
        let (target, mut configs) = (chip(program, given), 0);
        let mut module = check::parsed_at(program, Phase::ExecutableSources, &target);
        for op in module.ir.find_all(module.root, &linalg::GENERIC) {
            let Some(config) = draw(&mut program.random, &module.ir, op, &target) else { continue };
            println!("  {config}");
            module.ir.set_attr(op, "lowering_config", parse_attribute(tilery_compiler::dialects(), &config).unwrap());
            configs += 1;
        }
        match check::resume(&module, &target) {
            Ok(module) => {
                check::expect_same(program, module);
                obeyed.fetch_add(configs, Ordering::Relaxed);
            }
            Err(error) => assert!(!error.internal && error.to_string().contains("lowering_config"), "{error}"),
        }
    });
    assert!(u64::from(obeyed.load(Ordering::Relaxed)) >= crate::seeds(count).count() as u64 / 3, "too few were obeyed");
}
