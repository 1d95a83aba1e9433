//! A program with a few wrong words is refused, or lowered to valid IR. It never causes a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Module, Result, verify};
use tilery_passes::PassManager;

macro_rules! programs {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../tests/", $name, ".mlir"))),*] };
}

const PROGRAMS: &[&str] = &programs![
    "execute/stablehlo_ops",
    "execute/stablehlo_symbolic",
    "execute/affine-and-parallel",
    "execute/composite-scalars",
    "execute/tosa/floats",
    "execute/tosa/integers",
    "execute/tosa/moves",
    "syntax/arith",
    "syntax/func_cf",
    "syntax/linalg",
    "syntax/scf",
    "syntax/stablehlo",
    "syntax/stablehlo_ops",
    "syntax/tensor",
    "syntax/util",
    "passes/input/check_operand_sizes",
    "passes/input/decompose_linalg_ops",
    "passes/input/generalize_named_ops",
    "passes/input/lower_tensor_ops",
    "passes/input/pipeline",
    "passes/input/stablehlo_to_linalg"
];

const NUMBERS: &[&str] = &["0", "1", "2", "3", "-1", "4294967296", "9223372036854775807"];

fn read(text: &str) -> Result<Module> {
    let module = parse_module(tilery_dialects::registry(), text, "test", ParseOptions::default())?;
    verify(&module.ir, module.root).map(|()| module)
}

fn print(module: &Module, generic: bool) -> String {
    op_to_string(&module.ir, module.root, PrintOptions { generic, ..PrintOptions::default() })
}

/// Words and single marks, which together spell the text.
fn tokens(text: &str) -> Vec<&str> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@^#!_.".contains(byte);
    let chunks = text.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b));
    chunks.map(|chunk| str::from_utf8(chunk).expect("the programs are ASCII")).collect()
}

/// Most edits swap a word for one that starts alike, so that the text often still parses.
fn mangled() -> impl Strategy<Value = String> {
    let edits = vec((any::<[Index; 2]>(), 0..8u8), 1..3);
    (select(PROGRAMS), any::<bool>(), edits).prop_map(|(program, generic, edits)| {
        let text = print(&read(program).expect("the program is valid"), generic);
        let mut words = tokens(&text);
        for ([place, choice], kind) in edits {
            let is_word = |&at: &usize| words[at].len() > 1 || words[at].starts_with(char::is_alphanumeric);
            let at = *place.get(&(0..words.len()).filter(|at| kind == 0 || is_word(at)).collect::<Vec<_>>());
            let alike: Vec<&str> = words.iter().copied().filter(|word| word.get(..1) == words[at].get(..1)).collect();
            words[at] = match kind {
                0 => "",
                1 => choice.get::<&str>(&words),
                _ if words[at].parse::<u64>().is_ok() => choice.get::<&str>(NUMBERS),
                _ => choice.get::<&str>(&alike),
            };
        }
        words.concat()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn is_refused_or_lowered(text in mangled()) {
        let Ok(mut module) = read(&text) else { return Ok(()) };
        let printed = print(&module, false);
        prop_assert_eq!(read(&printed).map(|again| print(&again, false)).map_err(|error| error.to_string()), Ok(printed));
        let mut manager = PassManager { verify_each: true, observer: &mut () };
        if let Err(error) = manager.run(&[(&tilery_input::PIPELINE).into()], &mut module.ir, module.root) {
            prop_assert!(!error.internal, "{error}");
        }
    }
}
