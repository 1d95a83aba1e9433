//! `--target=vmvx`.

use crate::Folder;
use tilery::runtime::{Context, Module, Options, Tensor};

const DIGITS: &str = "--input=@seven.npy --expected_output=@expected.npy";

/// `tests/modules/vmvx-0.1.0.vmfb` is this program. Add newer modules beside it, and never replace it.
const SAMPLE: &str = "
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x20xf32>) -> tensor<?x20xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>
  %one = arith.constant 1.0 : f32
  %ones = tensor.splat %one[%rows] : tensor<?x20xf32>
  %sums = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x20xf32>) outs(%ones : tensor<?x20xf32>) -> tensor<?x20xf32>
  %negated = arith.negf %sums : tensor<?x20xf32>
  return %negated : tensor<?x20xf32>
}";

const SQUARES: &str = "
func.func @main(%a: tensor<20000xf32>) -> tensor<20000xf32> {
  %squares = arith.mulf %a, %a : tensor<20000xf32>
  return %squares : tensor<20000xf32>
}";

fn expect_sample_results(module: &Module) {
    let mut options = Options::default();
    options.native_code = false;
    let mut context = Context::new(module, &options).unwrap();
    for (rows, depth) in [(1, 1), (7, 130), (100, 3), (2, 0), (0, 5)] {
        let numbers = |count: usize, period| Vec::from_iter((0..count).map(|place| (place % period) as f32 - 3.0));
        let (a, b) = (numbers(rows * depth, 7), numbers(depth * 20, 11));
        let inputs = [([rows, depth], &a), ([depth, 20], &b)]
            .map(|(shape, all)| Tensor::from_slice(&shape, all).unwrap().into());
        let sum =
            |place: usize| (0..depth).map(|step| a[place / 20 * depth + step] * b[step * 20 + place % 20]).sum::<f32>();
        let expected = Vec::from_iter((0..rows * 20).map(|place| -(1.0 + sum(place))));
        let results = context.call("main", &inputs).unwrap();
        assert_eq!(results[0].as_tensor().unwrap().as_slice::<f32>().unwrap(), expected, "{rows}x{depth}");
    }
}

#[test]
fn the_library_compiles_products_of_any_size() {
    let folder = Folder::new();
    folder.write("sample.mlir", SAMPLE);
    for target in ["vmvx", "vmvx+nomicrokernels"] {
        let options = tilery::CompileOptions::default().target(target);
        let bytes = tilery::compile(folder.0.path().join("sample.mlir"), &options).unwrap();
        expect_sample_results(&Module::from_bytes(bytes).unwrap());
    }
}

#[test]
fn a_module_of_release_0_1_0_runs() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/modules/vmvx-0.1.0.vmfb");
    expect_sample_results(&Module::open(path).unwrap());
}

#[test]
fn it_needs_no_llvm_and_holds_no_machine_code() {
    let folder = Folder::new();
    folder.succeeds("TILERY_LLVM=nowhere TILERY_LLD=nowhere compile digits.onnx --target=vmvx");
    folder.succeeds(&format!("run digits.vmfb --no-native-code {DIGITS}"));
    assert!(!folder.read("digits.vmfb").windows(4).any(|bytes| bytes == b"\x7fELF"));
    let facts = folder.succeeds("inspect digits.vmfb");
    assert!(["--target=vmvx", "vmvx-bytecode-fb", "vmvx.mmt4d"].iter().all(|part| facts.contains(part)), "{facts}");
    assert!(folder.succeeds("doctor").contains("--target=vmvx"));
}

#[test]
fn it_stands_in_for_machine_code_that_is_turned_off() {
    let folder = Folder::new();
    folder.succeeds("compile digits.onnx --iree-hal-target-backends=llvm-cpu,vmvx --dump-kernels=kernels");
    folder.succeeds(&format!("run digits.vmfb {DIGITS}"));
    folder.succeeds(&format!("run digits.vmfb --no-native-code {DIGITS}"));
}

#[test]
fn iree_s_flags_and_resumed_phases_give_the_same_module() {
    let folder = Folder::new();
    folder.write("sample.mlir", SAMPLE);
    let compiled = |arguments: &str| {
        folder.succeeds(&format!("compile {arguments} -o out.vmfb"));
        folder.read("out.vmfb")
    };
    let (with, without) = (compiled("sample.mlir --target=vmvx"), compiled("sample.mlir --target=vmvx+nomicrokernels"));
    assert!(!folder.succeeds("inspect out.vmfb").contains("Microkernels"));
    assert!(
        with == compiled("sample.mlir --iree-hal-target-device=local --iree-hal-local-target-device-backends=vmvx")
    );
    assert!(without == compiled("sample.mlir --iree-hal-target-backends=vmvx --iree-vmvx-enable-microkernels=false"));
    let configured = folder.succeeds("compile sample.mlir --target=vmvx --compile-to=executable-configurations");
    assert!(configured.contains("#iree_codegen.vmvx_pipeline"), "{configured}");
    for phase in ["executable-configurations", "executable-targets", "hal"] {
        folder.succeeds(&format!("compile sample.mlir --target=vmvx --compile-to={phase} -o part.mlir"));
        assert!(with == compiled("part.mlir"), "{phase}");
    }
}

#[test]
fn what_needs_machine_code_is_refused() {
    let folder = Folder::new();
    folder.ends_with(1, "compile layer.mlir --target=vmvx --emit=c", &["C output needs machine code", "--target"]);
    folder.ends_with(1, "compile layer.mlir --target=vmvx --dump-kernels=dump", &["VMVX has none", "--disassemble"]);
}

#[test]
fn a_kernel_cannot_leave_its_bindings() {
    let folder = Folder::new();
    folder.write("squares.mlir", SQUARES);
    for (target, culprit) in [("vmvx", "vmvx.mul.2d.f32"), ("vmvx+nomicrokernels", "4 bytes at offset")] {
        let lowered =
            folder.succeeds(&format!("compile squares.mlir --target={target} --compile-to=executable-targets"));
        // The host binds only half of each tensor.
        folder.write("wrong.mlir", lowered.replace("constant 80000 ", "constant 40000 "));
        folder.succeeds("compile wrong.mlir");
        folder.ends_with(1, "run wrong.vmfb --input=20000xf32=3", &[culprit, "outside a buffer of 40000 bytes"]);
    }
}

#[test]
fn a_kernel_s_instructions_count() {
    let folder = Folder::new();
    folder.write("squares.mlir", SQUARES);
    folder.succeeds("compile squares.mlir --target=vmvx+nomicrokernels");
    let run = "run squares.vmfb --input=20000xf32=3 --expected_output=20000xf32=9 --threads=3";
    folder.succeeds(&format!("{run} --max-instructions=1000000"));
    folder.ends_with(1, &format!("{run} --max-instructions=100000"), &["limit of 100000 instructions"]);
}
