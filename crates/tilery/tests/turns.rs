//! CPUs and GPUs need different options of LLVM, which belong to the process. So this test has a process of its own.

use tilery::{CompileOptions, compile};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/kernels/matmul-batched-dynamic/model.mlir");

fn module_for(target: &str) -> Vec<u8> {
    compile(MODEL, &CompileOptions::default().target(target)).unwrap()
}

#[test]
fn a_module_is_the_same_whatever_else_the_process_compiles() {
    let targets = ["x86-64-v3", "gfx942"];
    let first = targets.map(module_for);
    std::thread::scope(|scope| {
        let again = targets.map(|target| scope.spawn(move || module_for(target)));
        for ((target, first), again) in targets.iter().zip(&first).zip(again) {
            assert!(again.join().unwrap() == *first, "the module for {target} has changed");
        }
    });
}
