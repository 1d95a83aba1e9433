//! Random graphs of blocks that pass values of every width around, to try registers and the copies between them.

use crate::moves::check_moves;
use crate::{Program, load};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use tilery_abi::module::Module;

const BUFFER: &str = "!vm.buffer";
const TYPES: [&str; 3] = ["i32", "i64", BUFFER];
/// How many values of each type the entry defines. A buffer stands for its number.
const SEEDS: u64 = 3;
const STEPS: u64 = 24;

/// A block's arguments by type, and two ways out, each a block and a choice for every argument.
type Block = (Vec<usize>, [(Index, Vec<Index>); 2]);

fn block() -> impl Strategy<Value = Block> {
    let edge = || (any::<Index>(), vec(any::<Index>(), 8));
    (vec(0..TYPES.len(), 0..8), [edge(), edge()])
}

/// Which of a block's arguments, or else which of the entry's values, is passed as an argument of type `ty`.
fn source(arguments: &[usize], ty: usize, choice: &Index) -> Result<usize, u64> {
    let own = arguments.iter().enumerate().filter(|&(_, &other)| other == ty).map(|(position, _)| Ok(position));
    *choice.get(&own.chain([Err(choice.index(SEEDS as usize) as u64)]).collect::<Vec<_>>())
}

fn seed(ty: usize, number: u64) -> u64 {
    if TYPES[ty] == "i64" { (number + 1) << 32 | number } else { number }
}

fn text(blocks: &[Block]) -> String {
    let mut text: String = (0..SEEDS).map(|number| format!("vm.rodata @data{number} \"{number}\"\n")).collect();
    text += &format!("vm.func @second(%x: {BUFFER}, %y: {BUFFER}) -> {BUFFER} attributes {{noinline}} {{\n");
    text += &format!("vm.return %y : {BUFFER}\n}}\n");
    text += "vm.export @f\nvm.func @f(%start: i64) -> i64 {\n%one = vm.const.i32 1\n%factor = vm.const.i64 31\n";
    for number in 0..SEEDS {
        // Each goes through an op, since a constant would be built again at every use.
        text += &format!("%a{number} = vm.const.i32 {number}\n%seed0_{number} = vm.abs.i32 %a{number} : i32\n");
        text +=
            &format!("%b{number} = vm.const.i64 {}\n%seed1_{number} = vm.abs.i64 %b{number} : i64\n", seed(1, number));
        text += &format!("%c{number} = vm.const.ref.rodata @data{number} : {BUFFER}\n");
        text += &format!("%seed2_{number} = vm.assign.ref %c{number} : {BUFFER} -> {BUFFER}\n");
    }
    let jump = |target: usize, fixed: String, value: &dyn Fn(usize, usize) -> String| {
        let arguments = &blocks[target].0;
        let values: String = arguments.iter().enumerate().map(|(n, &ty)| format!(", {}", value(n, ty))).collect();
        let types: String = arguments.iter().map(|&ty| format!(", {}", TYPES[ty])).collect();
        format!("^block{target}({fixed}{values} : i32, i64{types})")
    };
    let first = jump(0, "%steps, %start".into(), &|_, ty| format!("%seed{ty}_0"));
    text += &format!("%steps = vm.const.i32 {STEPS}\nvm.br {first}\n");
    for (b, (arguments, edges)) in blocks.iter().enumerate() {
        let declared: String =
            arguments.iter().enumerate().map(|(n, &ty)| format!(", %x{b}_{n}: {}", TYPES[ty])).collect();
        text += &format!("^block{b}(%left{b}: i32, %sum{b}_0: i64{declared}):\n");
        for (n, &ty) in arguments.iter().enumerate() {
            let (x, wide) = (format!("%x{b}_{n}"), format!("%wide{b}_{n}"));
            text += &match TYPES[ty] {
                "i32" => format!("{wide} = vm.ext.i32.i64.u {x} : i32 -> i64\n"),
                "i64" => format!("{wide} = vm.abs.i64 {x} : i64\n"),
                _ => format!(
                    "{x}_1 = vm.cmp.eq.ref {x}, %c1 : {BUFFER}\n{x}_0 = vm.cmp.ne.ref {x}, %c0 : {BUFFER}\n\
                     {x}_2 = vm.add.i32 {x}_0, {x}_0 : i32\n{x}_3 = vm.sub.i32 {x}_2, {x}_1 : i32\n\
                     {x}_6 = vm.call @second({x}, {x}) : ({BUFFER}, {BUFFER}) -> {BUFFER}\n\
                     {x}_7 = vm.select.ref {x}_1, {x}_6, {x} : {BUFFER}\n\
                     {x}_4 = vm.cmp.nz.ref {x}_7 : {BUFFER}\n{x}_5 = vm.mul.i32 {x}_3, {x}_4 : i32\n\
                     {wide} = vm.ext.i32.i64.u {x}_5 : i32 -> i64\n"
                ),
            };
            text += &format!("%sum{b}_{} = vm.fma.i64 %sum{b}_{n}, %factor, {wide} : i64\n", n + 1);
        }
        let sum = format!("%sum{b}_{}", arguments.len());
        let [odd, even] = edges.each_ref().map(|(target, choices)| {
            let value = |position: usize, ty| match source(arguments, ty, &choices[position]) {
                Ok(own) => format!("%x{b}_{own}"),
                Err(number) => format!("%seed{ty}_{number}"),
            };
            jump(target.index(blocks.len()), format!("%fewer{b}, {sum}"), &value)
        });
        text += &format!("vm.cond_br %left{b}, ^choose{b}, ^end({sum} : i64)\n^choose{b}:\n");
        text +=
            &format!("%fewer{b} = vm.sub.i32 %left{b}, %one : i32\n%low{b} = vm.trunc.i64.i32 {sum} : i64 -> i32\n");
        text += &format!("%odd{b} = vm.and.i32 %low{b}, %one : i32\nvm.cond_br %odd{b}, {odd}, {even}\n");
    }
    format!("vm.module @test {{\n{text}^end(%result: i64):\nvm.return %result : i64\n}}\n}}")
}

fn evaluate(blocks: &[Block], mut sum: u64) -> u64 {
    let mut current = &blocks[0];
    let mut values: Vec<u64> = current.0.iter().map(|&ty| seed(ty, 0)).collect();
    for _ in 0..=STEPS {
        sum = values.iter().fold(sum, |sum, &value| sum.wrapping_mul(31).wrapping_add(value));
        let (target, choices) = &current.1[usize::from(sum.is_multiple_of(2))];
        let next = target.get(blocks);
        let passed = |(&ty, choice)| source(&current.0, ty, choice).map_or_else(|n| seed(ty, n), |own| values[own]);
        (values, current) = (next.0.iter().zip(choices).map(passed).collect(), next);
    }
    sum
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn values_survive_any_path_and_references_move_at_their_last_use(blocks in vec(block(), 1..6)) {
        let bytes = Program::compile(&text(&blocks), "");
        Module::read(&bytes).unwrap().functions.iter().for_each(check_moves);
        let mut program = Program(load(bytes));
        for start in 0..4 {
            prop_assert_eq!(program.call("f", &[start]), evaluate(&blocks, start));
        }
    }
}
