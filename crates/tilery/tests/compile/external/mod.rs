//! Kernels from object files.

use crate::Folder;
use crate::phases::check_resumption;

const PROGRAM: &str = include_str!("kernels.mlir");
const CC: &str = "cc -c -O1 -fPIC -ffreestanding -fno-stack-protector";

pub fn with_kernels() -> Folder {
    let folder = Folder::new();
    folder.write("kernels.mlir", PROGRAM);
    folder.write("kernels.c", include_str!("kernels.c"));
    folder.write("tilery_kernel.h", include_str!("../../../../../examples/kernel/tilery_kernel.h"));
    folder.shell(&format!("{CC} -DSTEP=1 kernels.c -o ones.o; {CC} -DSTEP=10 kernels.c -o tens.o"));
    folder
}

#[test]
fn the_example_runs_as_its_readme_says() {
    let (folder, readme) = (Folder::new(), include_str!("../../../../../examples/kernel/README.md"));
    let block = |start| readme.split_once(start).unwrap().1.split_once("```").unwrap().0;
    folder.shell(&format!("mkdir examples; cp -rL '{}/../../examples/kernel' examples", env!("CARGO_MANIFEST_DIR")));
    assert_eq!(folder.shell(block("```sh\n")), block("```text\n"));
}

#[test]
fn kernels_of_one_name_update_copies_and_can_fail() {
    let folder = with_kernels();
    check_resumption(&folder, "kernels.mlir");
    folder.succeeds("compile kernels.mlir --compile-to=input -o input.mlir");
    folder.shell("rm ones.o tens.o");
    folder.succeeds("compile input.mlir");
    let call = "run input.vmfb --function=run '--input=3xf32=1 2 3'";
    assert_eq!(folder.succeeds(&format!("{call} --input=2")), "output0: 3xf32=3 4 5\noutput1: 3xf32=23 24 25\n");
    folder.ends_with(1, &format!("{call} --input=-2"), &["failed"]);
}

#[test]
fn the_tuner_names_kernels_that_are_in_objects() {
    let table = with_kernels().succeeds("tune kernels.mlir --function=run --input=3xf32=1 --input=2 --budget=0");
    assert!(table.contains(": its code is in an object file."), "{table}");
}

#[test]
fn kernels_go_into_c_output_without_their_names() {
    let folder = with_kernels();
    folder.ends_with(1, "compile kernels.mlir --emit=c -o m.c", &["no device for a count to ask"]);
    folder.write(
        "fixed.mlir",
        PROGRAM
            .replace("hal.return %threads", "hal.return %c1")
            .replace("?xf32>{%n}", "3xf32>")
            .replace("?x", "3x")
            .replace("{%n}", ""),
    );
    folder.succeeds("compile fixed.mlir --emit=c -o m.c");
    folder.write("main.c", include_str!("main.c"));
    assert_eq!(folder.shell("cc -std=c99 main.c m.c m.kernels.o -lm -o m; ./m"), "5 25\n");
}

#[test]
fn faults_in_objects_are_named() {
    let folder = with_kernels();
    folder.write("needy.c", "int helper(void); int add(void) { return helper(); }");
    folder.write("other.c", "int subtract(void) { return 0; }");
    folder.write("local.c", "__thread int count; int add(void) { return count++; }");
    folder.write("text.o", "no object");
    folder.write("empty.o", "");
    folder.shell(&format!("{CC} needy.c other.c local.c"));
    let mut foreign = folder.read("ones.o");
    foreign[18] = 21;
    folder.write("foreign.o", foreign);
    for (old, new, message) in [
        ("tens.o", "absent.o", "cannot find the object file absent.o"),
        ("tens.o", "empty.o", "empty.o is empty"),
        ("tens.o", "text.o", "text.o is not a 64-bit ELF object file"),
        ("tens.o", "foreign.o", "foreign.o is for another architecture"),
        ("tens.o", "needy.o", "needy.o needs symbols that it does not define: helper"),
        ("tens.o", "other.o", "other.o defines no function 'add'"),
        ("tens.o", "local.o", "local.o has thread-local variables"),
        ("[#tens]", "[#ones, #tens]", "ones.o with tens.o cannot be linked: duplicate symbol"),
        ("embedded-elf", "system-elf", "this kernel has no objects for embedded-elf"),
        ("constants = 3", "constants = 2", "has 2 constants and 1 bindings, but this dispatch gives 3 and 1"),
        ("storage_buffer>", "storage_buffer, ReadOnly>", "binding 0 of add is ReadOnly"),
    ] {
        folder.write("faulty.mlir", PROGRAM.replace(old, new));
        folder.ends_with(1, "compile faulty.mlir", &[message]);
    }
}
