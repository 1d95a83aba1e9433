//! `--emit=c` for programs without tensors, built with the system's compilers.

use crate::Folder;
use std::process::Command;

const STRICT: &str = "-Wall -Wextra -pedantic -Werror";
const SANITIZED: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";

/// Returns what the shell's `line` prints.
#[track_caller]
fn shell(folder: &Folder, line: &str) -> String {
    let output = Command::new("sh").args(["-c", line]).current_dir(&folder.0).output().unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn with_library() -> Folder {
    let folder = Folder::new();
    folder.write("library.mlir", include_str!("library.mlir"));
    folder.succeeds("compile library.mlir --emit=c");
    folder
}

#[test]
fn a_program_supplies_imports_hears_events_and_leaks_nothing() {
    let folder = with_library();
    folder.write("host.mlir", include_str!("host.mlir"));
    folder.write("main.c", include_str!("host_main.c"));
    folder.succeeds("compile host.mlir --output-format=vm-c -o host.c");
    for flags in [SANITIZED, "-O2"] {
        let log = shell(&folder, &format!("cc -std=c99 {STRICT} {flags} main.c host.c library.c -lm && ./a.out"));
        assert_eq!(log, "0seen:7:0.5 1said:7 2 2 3 0seen:0:0.5 1said:0 2 3 \n");
    }
}

#[test]
fn a_module_without_buffers_of_its_own_needs_no_heap_and_links_with_cpp() {
    let folder = with_library();
    let main = "#include \"library.h\"
        int main() { library_state s; int32_t y; library_state_init(&s, 0); library_twice(&s, 4, &y); return y - 8; }";
    folder.write("main.cpp", main);
    let symbols =
        shell(&folder, &format!("cc -c library.c && c++ {STRICT} main.cpp library.o && ./a.out && nm library.o"));
    assert!(symbols.contains("T library_twice") && !symbols.contains("alloc") && !symbols.contains("excluded"));
}

#[test]
fn names_and_messages_stay_text() {
    let folder = Folder::new();
    folder.write("texts.mlir", include_str!("texts.mlir"));
    for (file, name) in [("static", "static"), ("9 é-x", "m9_x"), ("size", "size")] {
        folder.succeeds(&format!("compile texts.mlir --emit=c -o '{file}.c'"));
        let header = String::from_utf8(folder.read(&format!("{file}.h"))).unwrap();
        assert!(header.contains(&format!("\"a_b\". */\ntilery_status {name}_a_b(")), "{header}");
        let main = format!(
            "#include <assert.h>\n#include <stdio.h>\n#include \"{file}.h\"
            int main(void) {{ {name}_state s; {name}_state_init(&s, NULL); tilery_status r = {name}_a_b_3(&s, 0);
            return printf(\"%d|%s|%s\", (int)r.code, r.message, r.location) < 0; }}"
        );
        folder.write("main.c", main);
        let printed = shell(&folder, &format!("cc -std=c11 {STRICT} main.c '{file}.c' -lm && ./a.out"));
        assert_eq!(printed, "2|%s ??/ */ \" \\ é\n1|a \"??/.mlir:1:2");
    }
}

#[test]
fn every_way_to_c_gives_the_same_text() {
    let folder = with_library();
    let whole = folder.succeeds("compile library.mlir --emit=c -o -");
    folder.write("whole.c", &whole);
    shell(&folder, &format!("rm library.h tilery_vm.h && cc -std=c99 {STRICT} -c whole.c"));
    folder.succeeds("compile library.mlir --emit=c --compile-to=vm -o vm.mlir");
    folder.succeeds("opt library.mlir --iree-vm-drop-excluded-exports --iree-convert-vm-to-emitc -o emitc.mlir");
    for line in [
        "compile vm.mlir --emit=c -o -",
        "opt library.mlir --iree-vm-ir-to-c-module",
        "opt emitc.mlir --iree-vm-ir-to-c-module",
    ] {
        assert_eq!(folder.succeeds(line), whole, "{line}");
    }
}

#[test]
fn a_refusal_leaves_every_file_as_it_was() {
    let folder = with_library();
    let import =
        "vm.module @m { vm.import private @f() vm.export @g vm.func @g() { vm.call @f() : () -> () vm.return } }";
    folder.write("import.mlir", import);
    folder.write("mine.h", "int mine;");
    folder.write("import.c", "int mine;");
    let before = (folder.names(), folder.read("library.c"), folder.read("library.h"));
    folder.ends_with(1, "compile import.mlir --emit=c -o library.c", &["@f is declared, but not defined"]);
    folder.ends_with(1, "compile library.mlir --emit=c -o mine.c", &["mine.h", "Tilery did not write"]);
    folder.ends_with(1, "compile import.mlir --emit=c", &["import.c", "Tilery did not write"]);
    folder.ends_with(2, "compile library.mlir --emit=c -o library.h", &["-o NAME.c"]);
    folder.ends_with(2, "compile library.mlir --emit=c -o tilery_vm.c", &["support header"]);
    folder.ends_with(2, "compile library.mlir --emit=c -o 'a\"b.c'", &["C cannot include"]);
    assert_eq!((folder.names(), folder.read("library.c"), folder.read("library.h")), before);
}
