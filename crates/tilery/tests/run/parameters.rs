//! `--parameters` and `--save-parameters`.

use crate::Workspace;
use std::fs;

const READS: &str = r#"
util.global private @w = #flow.parameter.named<"net"::"w"> : tensor<2xf32>
util.global private @b = #flow.parameter.named<"b"> : tensor<2xf32>
func.func @main() -> tensor<2xf32> {
  %w = util.global.load @w : tensor<2xf32>
  %b = util.global.load @b : tensor<2xf32>
  %sum = arith.addf %w, %b : tensor<2xf32>
  return %sum : tensor<2xf32>
}"#;

const DOUBLES: &str = r#"
func.func @main() -> tensor<2xf32> {
  %key = util.buffer.constant : !util.buffer = "w"
  %offset = arith.constant 4 : i64
  %old = flow.parameter.load %key[%offset] : tensor<2xf32>
  %new = arith.addf %old, %old : tensor<2xf32>
  %written = flow.parameter.write %new -> %key[%offset] : tensor<2xf32>
  return %written : tensor<2xf32>
}"#;

#[test]
fn files_of_each_format_serve_run_bench_and_check() {
    let workspace = Workspace::of(READS);
    workspace.succeed("params create 'b=2xf32=10 20' -o b.irpa");
    for (name, ty) in
        [("w.safetensors", "bf16"), ("w.gguf", "f16"), ("w.irpa", "f64"), ("w.safetensors.index.json", "f32")]
    {
        workspace.succeed(&format!("params create 'w=2x{ty}=1.5 2' unused=3xi8 -o {name}"));
        let flags = format!("model.vmfb --parameters=net={name} --parameters b.irpa");
        assert_eq!(workspace.succeed(&format!("run {flags}")), "output0: 2xf32=11.5 22\n");
        assert!(workspace.succeed(&format!("check {flags}")).ends_with("1 function passed\n"));
        workspace.succeed(&format!("bench {flags} --seconds=0 '--expected_output=2xf32=11.5 22'"));
    }
}

#[test]
fn weights_that_are_given_are_never_passed_over_in_silence() {
    let workspace = Workspace::of(&READS.replace(r#"#flow.parameter.named<"net"::"w">"#, "dense<1.0>"));
    workspace.succeed("params create 'w=2xf32=5 6' 'b=2xf32=10 20' -o new.irpa");
    workspace.succeed("params create b=2xf32 -o zeros.irpa");
    assert_eq!(workspace.succeed("run model.mlir --parameters=new.irpa"), "output0: 2xf32=11 21\n");

    workspace.succeed("compile model.mlir --import-parameters=zeros.irpa");
    let output = workspace.tilery("run model.vmfb --parameters=new.irpa");
    assert!(String::from_utf8_lossy(&output.stderr).contains("--parameters has no effect"));

    let held = READS.replace(r#"#flow.parameter.named<"net"::"w">"#, "dense<1.0>");
    fs::write(workspace.path("held.mlir"), held.replace(r#"#flow.parameter.named<"b">"#, "dense<2.0>")).unwrap();
    assert_eq!(workspace.succeed("run held.mlir --parameters=new.irpa"), "output0: 2xf32=15 26\n");
    workspace.succeed("params create other=2xf32 -o other.irpa");
    let output = workspace.tilery("run held.mlir --parameters=other.irpa");
    assert!(String::from_utf8_lossy(&output.stderr).contains("nothing is imported from other.irpa"));
}

#[test]
fn a_vector_of_bytes_is_imported_as_it_is_loaded() {
    let workspace = Workspace::of(READS);
    workspace.succeed("params create 'w=8xui8=0 0 128 63 0 0 0 64' b=2xf32=10 -o bytes.safetensors");
    let flags = "--parameters=bytes.safetensors --parameters=net=bytes.safetensors";
    workspace.succeed(&format!("compile model.mlir {flags} -o whole.vmfb"));
    for module in [&format!("model.vmfb {flags}"), "whole.vmfb"] {
        assert_eq!(workspace.succeed(&format!("run {module}")), "output0: 2xf32=11 12\n");
    }
}

#[test]
fn no_output_replaces_one_of_several_shards() {
    let workspace = Workspace::of(READS);
    workspace.succeed("params create w=2xf32 b=2xf32 --shard-size=8 -o m.safetensors.index.json");
    workspace.succeed("params create w=2xf32 -o w.irpa");
    let (set, shard) = ("--parameters=m.safetensors.index.json", "m-00001-of-00002.safetensors");
    let run = format!("run model.vmfb {set} --parameters=net=w.irpa");
    workspace.refuse(&format!("{run} --save-parameters={shard}"), 2, "one of several files");
    workspace.refuse(&format!("{run} --save-parameters=net={shard}"), 2, "another scope");
    workspace.refuse(&format!("compile model.mlir {set} --export-parameters={shard}"), 2, "would replace the input");
}

#[test]
fn an_export_spares_the_file_that_has_the_parameters() {
    for (program, key) in [(READS, "b"), (DOUBLES, "w")] {
        let workspace = Workspace::of(program);
        workspace.succeed(&format!("params create {key}=2xf32=7 -o w.gguf"));
        let before = fs::read(workspace.path("w.gguf")).unwrap();
        workspace.refuse("compile model.mlir --export-parameters=w.gguf", 1, &format!("would lose '{key}'"));
        assert_eq!(fs::read(workspace.path("w.gguf")).unwrap(), before);
    }
}

#[test]
fn the_name_of_a_file_may_hold_an_equals_sign() {
    let workspace = Workspace::of(READS);
    fs::create_dir(workspace.path("lr=1")).unwrap();
    workspace.succeed("params create b=2xf32=1 -o lr=1/b.irpa");
    workspace.succeed("params create w=2xf32=2 -o step=2.irpa");
    for unscoped in ["lr=1/b.irpa", "=lr=1/b.irpa", "./lr=1/b.irpa", "lr=1"] {
        let line = format!("run model.vmfb --parameters=net=step=2.irpa --parameters={unscoped}");
        assert_eq!(workspace.succeed(&line), "output0: 2xf32=3 3\n");
    }
    workspace.refuse("run model.vmfb --parameters=./lr=2/b.irpa", 1, "cannot read ./lr=2/b.irpa");
}

#[test]
fn an_error_names_the_flag_that_mends_it() {
    let workspace = Workspace::of(READS);
    workspace.succeed("params create w=2xf32 b=2xf32 -o both.irpa");
    workspace.succeed("params create w=3xf32 -o long.irpa");
    workspace.succeed("params create w=2xf64=0.1 -o fine.irpa");
    for (flags, status, message) in [
        ("", 1, "of the module's parameters, 2 are missing"),
        ("", 1, "supply them with --parameters=FILE and --parameters=net=FILE"),
        ("--parameters=both.irpa", 1, "supply it with --parameters=net=both.irpa"),
        ("--parameters=net=both.irpa", 1, "supply it with --parameters=both.irpa"),
        ("--parameters=net=long.irpa", 1, "'net'::'w' must be 2xf32, but in long.irpa it is 3xf32"),
        ("--parameters=net=fine.irpa", 1, "is 2xf64 in fine.irpa, and f32 cannot hold its value 0.1"),
        ("--parameters=both.irpa --parameters=long.irpa", 1, "'w' is both in both.irpa and in long.irpa"),
        ("--parameters=net=absent.irpa", 1, "cannot read absent.irpa"),
        ("--parameters=model.vmfb", 1, "model.vmfb: it is a compiled module; `tilery run` calls it"),
        ("--parameters=both.irpa --output=@both.irpa", 2, "would replace the input"),
        ("--parameters=net=both.irpa --save-parameters=both.irpa", 2, "another scope"),
        ("--save-parameters=new.bin", 2, "end it in .safetensors"),
    ] {
        workspace.refuse(&format!("run model.vmfb {flags}"), status, message);
    }
}

#[test]
fn writes_reach_a_file_only_where_that_is_asked() {
    let workspace = Workspace::of(DOUBLES);
    workspace.succeed("params create 'w=3xf32=1 2 3' other=2xi8=7 --metadata=author=nobody -o w.safetensors");
    let (run, before) =
        ("run model.vmfb --parameters=w.safetensors", fs::read(workspace.path("w.safetensors")).unwrap());
    let output = workspace.tilery(&format!("{run} --repeat=2"));
    assert_eq!(output.stdout, b"output0: 2xf32=8 12\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("--save-parameters=FILE saves them"));
    workspace.refuse(&format!("{run} --no-native-code"), 1, "the module writes parameters");
    workspace.refuse(&format!("{run} --save-parameters=net=new.irpa"), 2, "no parameter has the scope 'net'");

    assert!(
        !workspace.tilery(&format!("{run} --save-parameters=w.safetensors --expected_output=2xf32")).status.success()
    );
    assert!(workspace.tilery(&format!("{run} --save-parameters=new.gguf")).stderr.is_empty());
    assert_eq!(workspace.succeed("run model.vmfb --parameters=new.gguf"), "output0: 2xf32=8 12\n");
    assert_eq!(fs::read(workspace.path("w.safetensors")).unwrap(), before);

    workspace.succeed(&format!("{run} --save-parameters=w.safetensors"));
    workspace.succeed("params create other=2xi8=7 'w=3xf32=1 4 6' --metadata=author=nobody -o expected.safetensors");
    let [saved, expected] = ["w", "expected"].map(|name| fs::read(workspace.path(&format!("{name}.safetensors"))));
    assert_eq!(saved.unwrap(), expected.unwrap());
}
