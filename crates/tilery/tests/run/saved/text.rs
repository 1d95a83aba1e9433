use super::PROGRAM;
use crate::Workspace;

/// As Notepad, PowerShell and others save it.
fn saved_forms(text: &str) -> [Vec<u8>; 5] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
    let returns = text.replace('\n', "\r");
    [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), returns.into()]
}

#[test]
fn a_program_and_a_tuning_spec_mean_the_same_in_every_form() {
    let workspace = Workspace::with_saved_tensors();
    let printed = workspace.succeed("opt model.mlir");
    let spec = "// Nothing yet.\nmodule attributes {transform.with_named_sequence} {\n\ttransform.named_sequence \
        @__kernel_config(%x: !transform.any_op {transform.readonly}) -> !transform.any_op \
        attributes {iree_codegen.tuning_spec_entrypoint} {\n\t\ttransform.yield %x : !transform.any_op\n\t}\n}\n";
    let program = format!("// Größe\n{}", PROGRAM.replace("  ", "\t"));
    for (program, spec) in saved_forms(&program).into_iter().zip(saved_forms(spec)) {
        workspace.save("saved.mlir", program);
        workspace.save("spec.mlir", spec);
        assert_eq!(workspace.succeed("opt saved.mlir"), printed);
        let line = "run saved.mlir --target=vmvx --tuning-spec=spec.mlir --function=add --input=3";
        assert_eq!(workspace.succeed(line), "output0: i32=3\n");
    }
}

#[test]
fn carets_point_at_the_fault_in_every_form() {
    let workspace = Workspace::with_saved_tensors();
    for (text, shown) in [
        ("module { oops }\n", "wrong.mlir:1:10\n  |\n1 | module { oops }\n  |          ^\n"),
        ("// é\nmodule @\"é\" {\toops }\n", "2 | module @\"é\" {    oops }\n  |                  ^\n"),
    ] {
        for form in saved_forms(text) {
            workspace.save("wrong.mlir", form);
            workspace.refuse("compile wrong.mlir", 1, shown);
        }
    }
    workspace.save("latin.mlir", b"module {}\n// caf\xe9\n");
    for command in ["compile", "opt"] {
        workspace.refuse(&format!("{command} latin.mlir"), 1, "its line 2 is not UTF-8; save it as UTF-8");
    }
}

#[test]
fn an_index_of_shards_is_read_in_every_form() {
    let workspace = Workspace::with_saved_tensors();
    workspace.succeed("params create w=2xf32=1 -o w.safetensors");
    for form in saved_forms("{\n\t\"weight_map\": {\"w\": \"w.safetensors\"}\n}\n") {
        workspace.save("model.safetensors.index.json", form);
        assert!(workspace.succeed("params list model.safetensors.index.json").contains("2xf32"));
    }
}
