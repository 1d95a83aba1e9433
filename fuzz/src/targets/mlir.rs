//! MLIR text is refused, or prints as text that reads back the same, and is refused or lowered to valid IR.

use crate::files::test_files;
use crate::{Target, mangle};
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Module, Result, verify};
use tilery_passes::PassManager;

pub const MLIR: Target = Target { name: "mlir", check: parses, seeds: all_pieces, mangle: mangle::words };
pub const LOWERING: Target = Target { name: "lowering", check: lowers, seeds: input_pieces, mangle: mangle::words };

/// Test files in the dialects that the input phase takes.
const INPUT_PROGRAMS: &[&str] = &[
    "execute/stablehlo_ops.mlir",
    "execute/stablehlo_symbolic.mlir",
    "execute/affine-and-parallel.mlir",
    "execute/composite-scalars.mlir",
    "execute/tosa",
    "syntax/arith.mlir",
    "syntax/func_cf.mlir",
    "syntax/linalg.mlir",
    "syntax/scf.mlir",
    "syntax/stablehlo.mlir",
    "syntax/stablehlo_ops.mlir",
    "syntax/tensor.mlir",
    "syntax/util.mlir",
    "passes/input",
];

fn read(text: &str) -> Result<Module> {
    let module = parse_module(tilery_dialects::registry(), text, "test", ParseOptions::default())?;
    verify(&module.ir, module.root).map(|()| module)
}

fn print(module: &Module, generic: bool) -> String {
    op_to_string(&module.ir, module.root, PrintOptions { generic, ..PrintOptions::default() })
}

fn round_trip(input: &[u8]) -> Option<Module> {
    let module = read(str::from_utf8(input).ok()?).ok()?;
    let printed = print(&module, false);
    let again = read(&printed).unwrap_or_else(|error| panic!("{error}: its print is refused\n{printed}"));
    let again = print(&again, false);
    assert!(again == printed, "its print reads back as another program\n{printed}\n{again}");
    Some(module)
}

fn parses(input: &[u8]) -> bool {
    round_trip(input).is_some()
}

fn lowers(input: &[u8]) -> bool {
    let Some(mut module) = round_trip(input) else { return false };
    let mut manager = PassManager { verify_each: true, observer: &mut () };
    let outcome = manager.run(&[(&tilery_input::PIPELINE).into()], &mut module.ir, module.root);
    outcome.inspect_err(|error| assert!(!error.internal, "{error}")).is_ok()
}

/// Short inputs run fastest, so each function is a seed of its own, with the aliases and globals before it.
fn pieces(place: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for file in test_files(place, "mlir") {
        for part in String::from_utf8_lossy(&file).split("\n// -----") {
            let (mut shared, mut piece) = (String::new(), String::new());
            for line in part.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("//")) {
                let is_shared = piece.is_empty() && (line.starts_with(['#', '!']) || line.starts_with("util.global"));
                (if is_shared { &mut shared } else { &mut piece }).extend([line, "\n"]);
                if line == "}" {
                    pieces.push(shared.clone() + &std::mem::take(&mut piece));
                }
            }
            pieces.extend((!piece.is_empty()).then(|| shared + &piece));
        }
    }
    pieces
}

/// The generic form lets an edit give any op any operands, attributes and regions.
fn generic_form(text: &str) -> Option<String> {
    read(text).ok().map(|module| print(&module, true))
}

fn all_pieces() -> Vec<Vec<u8>> {
    let generic = pieces("syntax").into_iter().filter_map(|piece| generic_form(&piece));
    pieces("").into_iter().chain(generic).map(String::into_bytes).collect()
}

fn input_pieces() -> Vec<Vec<u8>> {
    let pieces = INPUT_PROGRAMS.iter().flat_map(|place| pieces(place));
    pieces.filter_map(|piece| Some([generic_form(&piece)?, piece])).flatten().map(String::into_bytes).collect()
}
