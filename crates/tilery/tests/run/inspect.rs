//! `tilery inspect`

use super::Workspace;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;
use tilery_abi::isa::{BLOCK_MARKER, Field, INSTRUCTIONS, Instruction, Kind, Op};
use tilery_abi::module::{Dependency, Export, Function, Import, Module, Rodata};

const WITH_STATE: &[u8] = include_bytes!("../../../../tests/modules/state-1.vmfb");
const WITH_PARAMETERS: &[u8] = include_bytes!("../../../../tests/modules/parameters-0.1.0.vmfb");

fn holding(file: &[u8]) -> Workspace {
    let workspace = Workspace(TempDir::new().unwrap());
    fs::write(workspace.path("model.vmfb"), file).unwrap();
    workspace
}

fn written(module: &Module) -> Workspace {
    let mut file = Vec::new();
    module.write(&mut file).unwrap();
    holding(&file)
}

fn facts(workspace: &Workspace) -> Value {
    serde_json::from_str(&workspace.succeed("inspect model.vmfb --json")).unwrap()
}

#[test]
fn a_compiled_model_is_described() {
    let workspace = Workspace::of(
        "util.global private mutable @calls = 0 : i32
        util.global private mutable @last = dense<0.0> : tensor<4xf32>
        func.func @main(%x: tensor<4xf32>, %step: i32) -> tensor<4xf32> {
          %weights = arith.constant dense<[1.0, 2.0, 3.0, 5.0]> : tensor<4xf32>
          %bias = flow.tensor.constant #flow.parameter.named<\"net\"::\"bias\"> : tensor<4xf32>
          %last = util.global.load @last : tensor<4xf32>
          %scaled = arith.mulf %last, %weights : tensor<4xf32>
          %sum = arith.addf %scaled, %bias : tensor<4xf32>
          %calls = util.global.load @calls : i32
          %more = arith.addi %calls, %step : i32
          util.global.store %more, @calls : i32
          util.global.store %x, @last : tensor<4xf32>
          return %sum : tensor<4xf32>
        }",
    );
    workspace.succeed("compile model.mlir -o model.vmfb --target=x86-64-v3");
    let summary = workspace.succeed("inspect model.vmfb");
    for part in [
        concat!("Compiler      Tilery ", env!("CARGO_PKG_VERSION"), "\nFlags         --target=x86-64-v3\n"),
        "Target        x86_64\nCPU features  avx avx2 ",
        "Kernels       embedded-elf-x86_64 (",
        "Functions\n  main(input0: 4xf32, input1: i32) -> (output0: 4xf32)\n\n",
        "Kernel names\n  main_dispatch_0",
        "Parameters\n  bias: 4xf32, read, scope net\n\n",
        "State\n  calls: i32\n  last: 4xf32\n\n",
        "  hal, version 7 or later\n",
        "  hal.fence.await(i32, i64, (ref)...) -> (i32)\n",
    ] {
        assert!(summary.contains(part), "{part}\n{summary}");
    }

    let facts = facts(&workspace);
    let input = json!({"name": "input0", "tensor": true, "element": "f32", "shape": [4]});
    assert_eq!(facts["functions"][0]["inputs"][0], input);
    let size = |part: &str| facts["sizes"][part].as_u64().unwrap();
    assert_eq!(size("file"), fs::metadata(workspace.path("model.vmfb")).unwrap().len());
    assert_eq!(size("file"), ["weights", "kernels", "bytecode", "other"].map(size).iter().sum::<u64>());
    assert!((16..=256).contains(&size("weights")) && size("kernels") > 1000, "{}", facts["sizes"]);

    let listing = workspace.succeed("inspect model.vmfb --disassemble=main");
    assert!(listing.contains(" @main(ref, i32) -> (ref): ") && listing.contains(" = vm.add.i32 %i"), "{listing}");
    assert_eq!(listing.matches("function ").count(), 1);
    assert!(workspace.succeed("inspect --disassemble model.vmfb").contains(&listing));
    let number = listing.split(' ').nth(1).unwrap();
    assert_eq!(workspace.succeed(&format!("inspect model.vmfb --disassemble={number}")), listing);

    workspace.refuse("inspect model.vmfb --disassemble=99", 1, "no function '99'");
    workspace.refuse("inspect model.vmfb --disassemble --json", 2, "cannot be used with");
    workspace.refuse("inspect model.mlir", 1, "model.mlir: this is not a .vmfb module; `tilery compile` makes one");
    workspace.refuse("inspect absent.vmfb", 1, "cannot read absent.vmfb");
}

#[test]
fn a_module_that_cannot_run_here_is_described_too() {
    let mut module = Module::read(WITH_PARAMETERS).unwrap();
    module.attributes.clear();
    module.dependencies[0].minimum_version = 99;
    let library = module.rodata.iter_mut().find(|segment| segment.parts[0].starts_with(b"\x7fELF")).unwrap();
    library.parts = vec![b"no machine code"];
    let facts = facts(&written(&module));
    assert_eq!(facts["executables"], json!([{"format": "embedded-elf-x86_64", "bytes": 15}]));
    assert_eq!(facts["dependencies"][0]["minimum_version"], 99);
    assert_eq!(facts["bytecode_version"], "17.0");
    assert!(["compiler", "parameters", "state"].iter().all(|key| facts[key].is_null()), "{facts}");
}

/// A function that starts with the instruction, and the line that stands for that.
fn sample(row: &Instruction) -> (Function<'static>, String) {
    let mut code: Vec<u8> = [BLOCK_MARKER].into_iter().chain(row.prefix).chain([row.opcode]).collect();
    let (mut results, mut operands) = (String::new(), Vec::new());
    for &field in row.fields {
        let (unpadded, list, text): (&[u8], &[u16], _) = match field {
            Field::Read(Kind::Ref) | Field::Write(Kind::Ref) => (&[1, 0x80], &[], "%r1"),
            Field::Read(_) | Field::Write(_) => (&[2, 0], &[], "%i2"),
            Field::Take => (&[3, 0xC0], &[], "%R3"),
            Field::Immediate(Kind::I32) => (&(-7i32).to_le_bytes(), &[], "-7"),
            Field::Immediate(Kind::F32) => (&0.1f32.to_le_bytes(), &[], "0.1"),
            Field::Immediate(Kind::F64) => (&1e300f64.to_le_bytes(), &[], "1e300"),
            Field::Immediate(_) => (&(-1i64 << 40).to_le_bytes(), &[], "-1099511627776"),
            Field::Global(Kind::Ref) => (&[5, 0, 0, 0], &[], "refs[5]"),
            Field::Global(_) => (&[8, 0, 0, 0], &[], "bytes[8]"),
            Field::Type => (&[0; 4], &[], "!vm.buffer"),
            Field::Rodata => (&[0; 4], &[], "rodata[0] \"abc\""),
            Field::Callee => (&[0, 0, 0, 0x80], &[], "@other.f"),
            Field::Text => (b"\x03\0a\"\n", &[], r#""a\"\n""#),
            Field::ReadList(_) => (&[], &[2, 4, 0xC001], "(%i4, %R1)"),
            Field::WriteList => (&[], &[2, 6, 0x8002], "%i6, %r2"),
            Field::Segments => (&[], &[2, 0xFFFF, 3], "tuples[3]"),
            Field::Branch => (&[0; 4], &[1, 4, 6], "^bb0(%i4 -> %i6)"),
            Field::Cases => (&[1, 0, 9, 0, 0, 0], &[0], "[<no block at 9>]"),
            Field::Resume => (&[0; 4], &[], "^bb0"),
        };
        code.extend(unpadded);
        if !list.is_empty() {
            code.resize(code.len().next_multiple_of(2), 0);
            code.extend(list.iter().flat_map(|entry| entry.to_le_bytes()));
        }
        match field {
            Field::Write(_) | Field::WriteList => results = format!("{text} = "),
            _ => operands.push(text),
        }
    }
    let operands = operands.join(", ").replace("@other.f,", "@other.f").replace("tuples[3],", "tuples[3]");
    let mut lines = format!("     1  {results}vm.{} {operands}", row.mnemonic).trim_end().to_string();
    if !row.op.ends_block() {
        lines += &format!("\n{:6}  vm.return ()", code.len());
        code.extend([Op::Return.instruction().opcode, 0, 0, 0]);
    }
    (Function { bytecode: code.into(), block_count: 1, ..Function::default() }, lines)
}

#[test]
fn every_instruction_is_disassembled_even_if_the_verifier_refuses_it() {
    let (mut functions, mut lines): (Vec<_>, Vec<_>) = INSTRUCTIONS.iter().map(sample).unzip();
    functions.push(Function { bytecode: vec![BLOCK_MARKER, 0xFF].into(), block_count: 1, ..Function::default() });
    lines.push("     1  <not an instruction>".into());
    let module = Module {
        functions,
        types: vec!["!vm.buffer".into()],
        imports: vec![Import { name: "other.f".into(), ..Import::default() }],
        rodata: vec![Rodata { parts: vec![b"abc"] }],
        ..Module::default()
    };
    let output = written(&module).tilery("inspect model.vmfb --disassemble");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the module is damaged: in function 0"));
    let listing = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> = listing.split("\n\n").map(|function| function.split_once("^bb0:\n").unwrap().1).collect();
    assert_eq!(printed.len(), lines.len());
    printed.iter().zip(lines).for_each(|(printed, expected)| assert_eq!(printed.trim_end(), expected));
}

#[test]
fn names_stay_text() {
    const NAME: &str = "a\x1b[2J\u{9b}2J\r\nb";
    let mut module = Module::read(WITH_STATE).unwrap();
    module.name = NAME.into();
    module.exports.insert(0, Export { name: NAME.into(), function: 0 });
    module.dependencies.push(Dependency { name: NAME.into(), ..Dependency::default() });
    module.imports[0].name = NAME.into();
    module.types.fill(NAME.into());
    let functions = module.functions.iter_mut().flat_map(|function| &mut function.attributes);
    functions.chain(&mut module.attributes).for_each(|(_, value)| *value += NAME);
    let workspace = written(&module);
    for flag in ["", "--json", "--disassemble", "--disassemble=absent"] {
        let output = workspace.tilery(&format!("inspect model.vmfb {flag}"));
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("2J") && !text.contains("\nb"), "{text:?}");
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
    }
    assert_eq!(facts(&workspace)["name"], NAME);
}

#[test]
fn a_damaged_module_is_described_or_refused() {
    holding(&WITH_STATE[..WITH_STATE.len() - 1]).refuse("inspect model.vmfb", 1, "model.vmfb: the module is truncated");
    let (mut random, mut refused) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), 0);
    for round in 0..150 {
        let mut file = [WITH_STATE, WITH_PARAMETERS][round % 2].to_vec();
        let description = u32::from_le_bytes(file[..4].try_into().unwrap());
        for _ in 0..=round / 100 {
            file[(random.next_u32() % description) as usize] = random.next_u32() as u8;
        }
        let output =
            holding(&file).tilery(&format!("inspect model.vmfb {}", ["", "--json", "--disassemble"][round % 3]));
        let errors = String::from_utf8_lossy(&output.stderr);
        let is_refused = output.status.code() == Some(1) && errors.starts_with("error: model.vmfb: ");
        assert!(is_refused || output.status.success(), "round {round}: {errors}");
        refused += usize::from(is_refused);
    }
    assert!((20..150).contains(&refused), "{refused}");
}
