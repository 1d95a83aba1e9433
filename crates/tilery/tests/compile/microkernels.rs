//! The user's microkernels, and the built-in ones.

use crate::Folder;
use crate::phases::check_resumption;

const PROGRAM: &str = include_str!("../../../../examples/microkernel/distances.mlir");
const CC: &str = "cc -c -O1 -fPIC -ffreestanding -fno-stack-protector";
const CALL: &str = "'--input=3x3xf32=0 0 1 4 4 4 9 0 0' '--input=2x3xf32=0 0 0 5 5 5'";

fn with_example() -> Folder {
    let folder = Folder::new();
    folder.write("distances.mlir", PROGRAM);
    folder.write("add_distances.c", include_str!("../../../../examples/microkernel/add_distances.c"));
    folder.shell(&format!("{CC} add_distances.c"));
    folder
}

#[test]
fn the_example_runs_as_its_readme_says() {
    let (folder, readme) = (Folder::new(), include_str!("../../../../examples/microkernel/README.md"));
    let block = |start| readme.split_once(start).unwrap().1.split_once("```").unwrap().0;
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/microkernel");
    folder.shell(&format!("mkdir examples; cp -r '{example}' examples"));
    assert_eq!(folder.shell(block("```sh\n")), block("```text\n"));
}

#[test]
fn printed_phases_hold_the_microkernels() {
    let folder = with_example();
    check_resumption(&folder, "distances.mlir");
    folder.succeeds("compile distances.mlir --compile-to=executable-targets -o lowered.mlir");
    folder.shell(
        "rm add_distances.o; tilery opt --iree-convert-to-llvm --mlir-print-debuginfo lowered.mlir > converted.mlir",
    );
    folder.succeeds("compile converted.mlir");
    assert!(folder.read("converted.vmfb") == folder.read("direct.vmfb"));
    assert_eq!(folder.succeeds(&format!("run converted.vmfb {CALL}")), "output0: 3xf32=1 3 9\n");
}

#[test]
fn microkernels_go_into_c_output_without_their_names() {
    let folder = with_example();
    folder.succeeds("compile distances.mlir --shape=arg0=3x3 --shape=arg1=2x3 --emit=c -o m.c");
    folder.write(
        "main.c",
        r#"#include "m.h"
        #include <stdio.h>
        static unsigned char memory[M_MEMORY_BYTES];
        void add_distances(void) {}
        int main(void) {
          m_model *model;
          float points[9] = {0, 0, 1, 4, 4, 4, 9, 0, 0}, centres[6] = {0, 0, 0, 5, 5, 5}, *nearest;
          int64_t count;
          if (m_init(&model, memory, sizeof memory, NULL).code != TILERY_OK) return 1;
          if (m_nearest(model, points, centres, &nearest, &count).code != TILERY_OK || count != 3) return 1;
          printf("%g %g %g\n", nearest[0], nearest[1], nearest[2]);
          return 0;
        }"#,
    );
    assert_eq!(folder.shell("cc -std=c99 main.c m.c m.kernels.o -lm -o m; ./m"), "1 3 9\n");
}

#[test]
fn faults_are_named() {
    let folder = with_example();
    folder.write("needy.c", "int helper(void); int add_distances(void) { return helper(); }");
    folder.write("other.ll", "define void @other() {\n  ret void\n}");
    folder.write("text.ll", "no function");
    folder.write("foreign.ll", "target triple = \"wasm32-unknown-unknown\"");
    folder.shell(&format!("{CC} needy.c"));
    for (old, new, message) in [
        ("add_distances.o", "absent.o", "cannot find the object file absent.o"),
        ("add_distances.o", "needy.o", "needy.o needs symbols that it does not define: helper"),
        ("add_distances.o", "other.ll", "other.ll defines no microkernel 'add_distances'"),
        ("add_distances.o", "text.ll", "text.ll is neither an ELF object nor valid LLVM IR"),
        ("add_distances.o", "foreign.ll", "foreign.ll is for wasm32-unknown-unknown"),
        ("hal.executable.objects", "other", "nothing defines the microkernel 'add_distances'"),
        ("\"add_distances\"", "\"add(\"", "'add(' cannot be a microkernel's name"),
        ("\"least_of_rows\"", "\"least\"", "there is no function @least"),
        ("\"least_of_rows\", memref", "\"least_of_rows\", tensor", "the microkernel @least_of_rows takes memref"),
        ("strided<[1], offset: ?>", "strided<[2]>", "the microkernel @least_of_rows has the type"),
        ("[32, 32, 0]", "[32, 32, 2]", "workgroups cannot share loop 2"),
        ("linalg.fill ins(%far", "linalg.fill {iree_codegen.ukernel = 1} ins(%far", "must be a descriptor"),
    ] {
        folder.write("faulty.mlir", PROGRAM.replace(old, new));
        folder.ends_with(1, "compile faulty.mlir", &[message]);
    }
}

#[test]
fn built_in_microkernels_are_used_only_when_asked_for() {
    let folder = Folder::new();
    folder.write("products.mlir", include_str!("../../../../tests/execute/ukernels/built_in.mlir"));
    let names = ["matmul_f32_f32", "matmul_i8_i32", "mmt4d_2x4x2_f32_f32", "mmt4d_2x3x1_f32_f16_f32"];
    let flag = "--iree-llvmcpu-enable-ukernels";
    for (flags, used) in [(String::new(), 0..0), (format!("{flag}=mmt4d"), 2..4), (format!("{flag}=all"), 0..4)] {
        let text =
            folder.succeeds(&format!("compile products.mlir {flags} --compile-to=executable-configurations -o -"));
        for (number, name) in names.iter().enumerate() {
            assert_eq!(text.contains(&format!("\"tilery_{name}\"")), used.contains(&number), "{name} with [{flags}]");
        }
    }
    folder.ends_with(1, &format!("compile products.mlir {flag}=fft"), &["there is no built-in microkernel 'fft'"]);
}
