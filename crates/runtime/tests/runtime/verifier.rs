use crate::assemble::{assemble, bytes, shown, start};
use crate::device::{RECORD, REPLAY, vector};
use crate::interpreter::{BUFFERS, FACTORIAL, LISTS, SUM_TO_N};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tilery_abi::hal::IMPORTS;
use tilery_runtime::Value::{I32, I64};
use tilery_runtime::{Context, Module, Options};

/// These have no loops, so a damaged one that still loads can be called.
const STRAIGHT: [(&str, &str, &str); 4] = [
    ("__init", "0v_v", RECORD),
    ("replay", "0rI_ri", REPLAY),
    ("buffers", "0v_IiiiI", BUFFERS),
    ("lists", "0i_iIii", LISTS),
];

fn varied() -> Vec<u8> {
    bytes(&assemble(&[&[("factorial", "0i_i", FACTORIAL), ("sum", "0i_I", SUM_TO_N)], &STRAIGHT[..]].concat()))
}

#[test]
fn each_kind_of_damage_is_named() {
    for (text, message) in [
        ("const.i32.zero i32  return ()", "0x0020 is not a register of this function for i32"),
        ("const.i64.zero i1  return ()", "0x0001 is not a register of this function for i64"),
        ("const.i32.zero r0  return ()", "0x8000 is not a register"),
        ("const.ref.zero r16  return ()", "0x8010 is not a register"),
        ("cmp.nz.ref m0 i0  return ()", "an operand of cmp.nz.ref cannot be moved"),
        ("global.load.i64 12 i0  return ()", "the global at byte 12 does not exist"),
        ("global.load.ref 2 ? r0  return ()", "ref global 2 does not exist"),
        ("call 1 () ()  return ()", "function 1 does not exist"),
        ("import.resolved 0 i0  return ()", "import.resolved names no import"),
        ("call hal.devices.get (r0) (r0)  return ()", "0x8000 is not a register"),
        ("call hal.devices.get (i0) ()  return ()", "0 values stand where 1 are needed"),
        ("call.variadic hal.fence.join (_ 2) (i0 r0) (r0)  return ()", "too few arguments"),
        ("call.variadic hal.fence.join (1) (i0 r0) (r0)  return ()", "the wrong number of segments"),
        ("call hal.fence.join (i0) (r0)  return ()", "a plain call names a variadic import"),
        ("return (i0)", "1 values stand where 0 are needed"),
        ("br 5 ()", "no block starts at byte 1"),
        ("br 0 (i0 r0)", "0x8000 is not a register"),
        ("const.i32.zero i0", "the code ends inside a block"),
        ("const.i32.zero i0  ^ return ()", "0x79 is not an instruction"),
        ("return ()  return ()", "code follows the last block"),
    ] {
        let error = Module::from_bytes(bytes(&assemble(&[("main", "0v_v", text)]))).unwrap_err().to_string();
        assert!(
            error.starts_with("the module is damaged: in function 0") && error.contains(message),
            "{text}: {error}"
        );
    }
}

#[test]
fn a_module_that_is_cut_anywhere_is_called_truncated() {
    let whole = varied();
    for length in 0..whole.len() {
        let error = Module::from_bytes(whole[..length].to_vec()).unwrap_err().to_string();
        assert!(error.starts_with("the module is truncated"), "at {length}: {error}");
    }
}

#[test]
fn an_import_with_another_signature_is_refused() {
    let mut module = assemble(&[("main", "0v_v", "call other () ()  return ()")]);
    module.imports[0].name = "hal.fence.create".into();
    assert!(start(&module).unwrap_err().to_string().contains("another version of hal.fence.create"));
}

#[test]
fn a_view_of_any_element_type_can_be_returned_and_shown() {
    let text = "const.i64 64 i4  call hal.allocator.allocate (r1 i6 i6 i6 i4) (r0)
                call.variadic hal.buffer_view.create (_ _ _ _ _ 1) (r0 i6 i4 i0 i6 i2) (r0)  return (m0)";
    let mut context = one_thread(bytes(&assemble(&[("main", "0iI_r", text)]))).unwrap();
    for kind in [0, 0x10, 0x11, 0x12, 0x13, 0x21, 0x22, 0x23, 0x24, 0x28, 0xFF] {
        for (bits, count) in (0..=255).flat_map(|bits| [(bits, 2), (bits, i64::MAX)]) {
            let text = shown(context.call("main", &[I32(kind << 24 | bits), I64(count)]));
            assert!(text.starts_with("main failed: ") || text.starts_with("2x") && text.len() < 200, "{text}");
        }
    }
}

/// Leaves objects of many types in refs 0 to 6.
const OBJECTS: &str = "
    const.ref.rodata 'abcdefgh' r1  call hal.buffer_view.buffer (r0) (r2)  call hal.devices.get (i4) (r3)
    call hal.fence.create (r3 i4) (r4)  call hal.command_buffer.create (r3 i4 i4 i4 i4) (r5)
    call hal.ex.file.from_memory (r3 i4 i4 r1 i4 i4 i4) (r6)";

/// A valid call of an import, in which each repeated parameter has one tuple.
fn call_of(import: &tilery_abi::hal::Import, choices: &[u8]) -> String {
    let (arguments, results) = import.signature[1..].split_once('_').unwrap();
    let mut choices = choices.iter().cycle();
    let mut registers = |letters: &str| -> String {
        let register = |(letter, choice): (char, &u8)| match letter {
            'r' => format!("r{} ", choice % 8),
            _ => format!("i{} ", choice % 3 * 2),
        };
        letters.chars().filter(|letter| !"CDv".contains(*letter)).zip(&mut choices).map(register).collect()
    };
    let segment = |part: &str| match part.split_once('D') {
        Some((_, fixed)) => format!("1 {}", "_ ".repeat(fixed.len())),
        None => "_ ".repeat(part.trim_matches('v').len()),
    };
    let segments: String = arguments.split('C').map(segment).collect();
    format!("call.variadic hal.{} ({segments}) ({}) ({})", import.name, registers(arguments), registers(results))
}

fn one_thread(file: Vec<u8>) -> Option<Context> {
    let mut options = Options::default();
    options.threads = 1.try_into().ok();
    Context::new(&Module::from_bytes(file).ok()?, &options).ok()
}

fn edge() -> impl Strategy<Value = i64> {
    prop::sample::select(&[0, 1, 2, 4, 9, -1, -2, i64::MAX, i64::MIN][..])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_code_that_passes_the_verifier_does_not_panic(function: Index, place: Index, byte: u8) {
        let mut module = assemble(&STRAIGHT);
        // Small bytes are valid registers, counts and opcodes, and make neither loops nor huge sizes likely.
        *place.get_mut(function.get_mut(&mut module.functions).bytecode.to_mut()) = byte % 16;
        if let Some(mut context) = one_thread(bytes(&module)) {
            for (name, inputs) in [("replay", vec![vector(&[1, 2, 3]), I64(8)]), ("lists", vec![I32(1)])] {
                let wanted = if name == "replay" { 2 } else { 4 };
                prop_assert!(context.call(name, &inputs).map_or(true, |results| results.len() == wanted));
            }
        }
    }

    #[test]
    fn imports_take_any_arguments_of_the_right_kinds(import: Index, choices: [u8; 16], first in edge(), second in edge()) {
        let import = import.get(IMPORTS);
        let text = format!("{OBJECTS}  {}  return ()", call_of(import, &choices));
        let mut context = one_thread(bytes(&assemble(&[("main", "0rII_v", text.leak())]))).unwrap();
        if let Err(error) = context.call("main", &[vector(&[0; 8]), I64(first), I64(second)]) {
            prop_assert!(error.to_string().starts_with("main failed: "));
        }
    }
}
