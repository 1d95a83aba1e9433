//! The files of a model in a C programmer's own build.

use crate::Folder;

const CHOICE: &str = r#"
    func.func @main(%flag: i1, %x: tensor<2xf32>) -> (tensor<2xf32>, i1) {
      cf.assert %flag, "not set"
      %y = arith.addf %x, %x : tensor<2xf32>
      return %y, %flag : tensor<2xf32>, i1
    }"#;

const CALLER: &str = r#"
    #include <assert.h>
    #include "m.h"
    static unsigned char memory[M_MEMORY_BYTES];
    int main(void) {
      m_model *model;
      float x[] = {1, 3}, y[2];
      bool flag = false;
      assert(m_init(&model, memory, sizeof memory, NULL).code == TILERY_OK);
      assert(m_main(model, 0, x, y, &flag).code == TILERY_FAILED_PRECONDITION);
      assert(m_main(model, 256, x, y, &flag).code == TILERY_OK && flag && y[1] == 6);
      return 0;
    }"#;

#[test]
fn the_source_compiles_by_itself_and_links_only_with_its_own_kernels() {
    let folder = Folder::new();
    folder.write("choice.mlir", CHOICE);
    folder.write("main.c", CALLER);
    folder.succeeds("compile choice.mlir --emit=c -o m.c");
    folder.shell("cc -c m.c main.c && cc main.o m.o m.kernels.o -lm && ./a.out");

    folder.write("choice.mlir", CHOICE.replace("addf", "mulf"));
    folder.succeeds("compile choice.mlir --emit=c -o m.c");
    let complaint = folder.shell("! cc main.o m.o m.kernels.o -lm 2>&1");
    assert!(complaint.contains("m__weights"), "{complaint}");
}

#[test]
fn stripped_output_does_not_name_its_source() {
    let folder = Folder::new();
    folder.write("secret.mlir", CHOICE);
    folder.write(
        "secret-scalars.mlir",
        "func.func @f(%a: i32) -> i32 { %c = arith.constant 7 : i32 \n %q = arith.divsi %c, %a : i32 \n return %q : i32 }",
    );
    for source in ["secret.mlir", "secret-scalars.mlir"] {
        let names_it = |flags| {
            folder.succeeds(&format!("compile {source} --emit=c -o m.c {flags}"));
            String::from_utf8(folder.read("m.c")).unwrap().contains(source)
        };
        assert!(names_it("") && !names_it("--strip-debug-info"), "{source}");
    }
}

#[test]
fn a_shared_library_exports_only_what_the_header_declares() {
    let folder = Folder::new();
    folder.write("choice.mlir", CHOICE);
    folder.succeeds("compile choice.mlir --emit=c -o m.c");
    let symbols = folder.shell("cc -shared -fPIC m.c m.kernels.o -lm -o m.so && nm -D --defined-only m.so");
    let names: Vec<&str> = symbols.lines().filter_map(|line| Some(line.split_once(" T ")?.1)).collect();
    assert_eq!(
        names.iter().filter(|name| !name.starts_with('_')).collect::<Vec<_>>(),
        [&"m_deinit", &"m_init", &"m_main"]
    );
}
