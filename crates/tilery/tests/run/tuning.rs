//! Tuning specs and `tilery tune`. No test depends on which sizes turn out to be faster.

use crate::Workspace;
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

const MODEL: &str = include_str!("../../../../tests/tuning/model.txt");
const POOR: &str = include_str!("../../../../tests/tuning/poor.txt");
const VERSION_1: &str = include_str!("../../../../tests/tuning/version-1.txt");
const PARTS: &str = include_str!("../../../../tests/tuning/parts.txt");
const VERSION_2: &str = include_str!("../../../../tests/tuning/version-2.txt");
const CONFIGURE: &str = "compile model.mlir --compile-to=executable-configurations";

fn workspace(spec: &str) -> Workspace {
    let workspace = Workspace(tempfile::tempdir().unwrap());
    fs::write(workspace.path("model.mlir"), MODEL).unwrap();
    fs::write(workspace.path("spec.mlir"), spec).unwrap();
    workspace
}

/// Standard output and standard error.
#[track_caller]
fn printed(workspace: &Workspace, line: &str) -> (String, String) {
    let output = workspace.tilery(line);
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{line}\n{errors}");
    (out, errors)
}

#[test]
fn a_spec_sets_tile_sizes_and_leaves_results_alone() {
    let workspace = workspace(POOR);
    let (text, warnings) = printed(&workspace, &format!("{CONFIGURE} --iree-codegen-tuning-spec-path=spec.mlir"));
    assert!(text.contains("[[48, 32, 0], [0, 0, 0], [1, 1, 1]]") && text.contains("[0, 0, 0, 2], [0, 8, 0, 1]]"));
    assert_eq!(warnings, "");
    workspace.succeed("run model.mlir --input=96x128xf32=0.01 --output=@plain.npy");
    workspace.succeed("run model.mlir --input=96x128xf32=0.01 --expected_output=@plain.npy --tuning-spec=spec.mlir");
}

#[test]
fn a_spec_holds_when_compilation_resumes() {
    let workspace = workspace(POOR);
    workspace.succeed("compile model.mlir --tuning-spec=spec.mlir --compile-to=flow -o flow.mlir");
    let direct = workspace.succeed(&format!("{CONFIGURE} --tuning-spec=spec.mlir"));
    assert_eq!(workspace.succeed("compile flow.mlir --compile-to=executable-configurations"), direct);
    fs::write(workspace.path("late.mlir"), direct).unwrap();
    workspace.refuse("compile late.mlir --tuning-spec=spec.mlir", 1, "--tuning-spec cannot change a program");
}

#[test]
fn a_spec_of_the_first_format_still_applies() {
    let workspace = workspace(VERSION_1);
    let (text, warnings) = printed(&workspace, &format!("{CONFIGURE} --target=x86-64-v3 --tuning-spec=spec.mlir"));
    assert_eq!(warnings, "");
    let stated: Vec<&str> =
        VERSION_1.split("tile_sizes = ").skip(1).map(|rest| rest.split('>').next().unwrap()).collect();
    assert!(stated.len() >= 3 && stated.iter().all(|sizes| text.contains(sizes)), "{text}");
}

#[test]
fn entries_that_do_not_fit_are_left_out_with_a_warning() {
    let workspace = workspace(VERSION_1);
    let (text, warnings) = printed(&workspace, &format!("{CONFIGURE} --target=x86-64-v2 --tuning-spec=spec.mlir"));
    assert!(warnings.contains("3 of the 3 entries of spec.mlir matched nothing: @match_"), "{warnings}");
    assert_eq!(text, workspace.succeed(&format!("{CONFIGURE} --target=x86-64-v2")));

    fs::write(workspace.path("spec.mlir"), VERSION_1.replace("tile_sizes = [[", "tile_sizes = [[-1, ")).unwrap();
    let (text, warnings) = printed(&workspace, &format!("{CONFIGURE} --target=x86-64-v3 --tuning-spec=spec.mlir"));
    assert_eq!(warnings.matches("spec.mlir is not applied to @").count(), 3, "{warnings}");
    assert_eq!(text, workspace.succeed(&format!("{CONFIGURE} --target=x86-64-v3")));
}

#[test]
fn wrong_specs_and_flags_are_explained() {
    let workspace = workspace(&POOR.replace("[1, 1, 1]]", "[1, 1, -1]]"));
    fs::write(workspace.path("newer.mlir"), VERSION_1.replace("version = 1", "version = 99")).unwrap();
    fs::write(
        workspace.path("dynamic.mlir"),
        "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }",
    )
    .unwrap();
    for (line, status, message) in [
        ("compile model.mlir --tuning-spec=spec.mlir", 1, "cannot work"),
        ("compile model.mlir --tuning-spec=absent.mlir", 1, "cannot read the tuning spec absent.mlir"),
        ("compile model.mlir --tuning-spec=dynamic.mlir", 1, "dynamic.mlir is no tuning spec"),
        ("compile model.mlir --tuning-spec=newer.mlir", 1, "has version 99"),
        ("compile model.mlir --tuning-spec=spec.mlir -o spec.mlir", 2, "would replace the input"),
        ("tune model.mlir -o model.mlir", 2, "would replace the input"),
        ("tune model.mlir --emit=c", 2, "not for tuning"),
        ("tune dynamic.mlir", 1, "cannot make up the input"),
    ] {
        workspace.refuse(line, status, message);
    }
    assert!(!workspace.path("dynamic.spec.mlir").exists());
}

#[test]
fn tuning_checks_and_times_the_default_and_writes_a_spec_that_applies() {
    let workspace = workspace(POOR);
    let report: Value =
        serde_json::from_str(&workspace.succeed("tune model.mlir --tuning-spec=spec.mlir --budget=0 --json")).unwrap();
    let rows = report["dispatches"].as_array().unwrap();
    let product = rows.iter().find(|row| row["old"]["knobs"]["tile_rows"] == 1).unwrap();
    assert_eq!(product["trials"][0]["knobs"], product["default"]["knobs"]);
    assert!(product["old_ms"].as_f64() > Some(0.0) && product["trials"][0]["ratio"].is_f64(), "{product}");
    assert_eq!(printed(&workspace, &format!("{CONFIGURE} --tuning-spec=model.spec.mlir")).1, "");
}

#[test]
fn a_candidate_with_other_results_is_rejected() {
    // With no tolerance, a sum in another order differs.
    let workspace = workspace(POOR);
    let line = "tune model.mlir --function=attend --tuning-spec=spec.mlir --budget=0 --rtol=0 --atol=0";
    let (_, progress) = printed(&workspace, line);
    assert!(progress.contains("rejected the default sizes: the result 'output0' differs"), "{progress}");
    // Sizes that keep the order of the sums may have won, so it is the results that must be the same.
    let values = |count: usize| (0..count).map(|n| (n % 17).to_string() + "e-1").collect::<Vec<_>>().join(",");
    let inputs = [("2x48x16", 1536), ("2x16x64", 2048), ("2x64x32", 4096)]
        .map(|(shape, count)| format!("--input={shape}xf32={}", values(count)))
        .join(" ");
    let result = |spec: &str| {
        workspace.succeed(&format!("run model.mlir --function=attend {inputs} {spec} --output=@result.npy"));
        fs::read(workspace.path("result.npy")).unwrap()
    };
    let at_start = result("--tuning-spec=spec.mlir");
    assert!(at_start == result("--tuning-spec=model.spec.mlir") && at_start != result(""));
}

#[test]
fn an_interrupt_leaves_a_whole_spec() {
    let workspace = workspace("");
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilery"));
    command
        .args(["tune", "model.mlir", "--budget=600"])
        .current_dir(&workspace.0)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut tuner = command.spawn().unwrap();
    let (mut progress, mut line) = (BufReader::new(tuner.stderr.take().unwrap()), String::new());
    progress.read_line(&mut line).unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {0}; kill -TERM {0}", tuner.id())])
            .status()
            .unwrap()
            .success()
    );
    progress.read_to_string(&mut line).unwrap();
    let output = tuner.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("Interrupted"), "{line}");
    assert_eq!(printed(&workspace, &format!("{CONFIGURE} --tuning-spec=model.spec.mlir")).1, "");
}

#[test]
fn steps_variants_and_stated_pipelines_are_tuned() {
    let workspace = workspace(VERSION_2);
    fs::write(workspace.path("model.mlir"), PARTS).unwrap();
    for (call, tuned, kept) in [
        ("steps", "_step1", "[[5, 88]"),
        ("stated", "32x72_f32", "[[5, 88]"),
        ("variants --input=32x88xf32=1", "_range1", "[[3, 88]"),
    ] {
        let line =
            format!("tune model.mlir --target=x86-64 --tuning-spec=spec.mlir --budget=0 --json --function={call}");
        let (report, progress) = printed(&workspace, &line);
        assert!(!progress.contains("rejected") && !progress.contains("warning"), "{progress}");
        let report: Value = serde_json::from_str(&report).unwrap();
        let rows = report["dispatches"].as_array().unwrap();
        assert_eq!((rows.len(), &report["left_out"]), (6, &Value::Array(Vec::new())), "{report}");
        let tried: Vec<&Value> = rows.iter().filter(|row| row["trials"][0]["ratio"].is_f64()).collect();
        assert!(matches!(tried[..], [row] if row["name"].as_str().unwrap().ends_with(tuned)), "{report}");
        assert_eq!(report["changed_kernels"], u64::from(report["kept"] != "start"));
        // A variant that the call does not reach keeps its sizes.
        let (text, warnings) =
            printed(&workspace, &format!("{CONFIGURE} --target=x86-64 --tuning-spec=model.spec.mlir"));
        assert!(warnings.is_empty() && text.contains(kept), "{warnings}{text}");
        assert!(text.contains("pass_pipeline<\"canonicalize\">") && text.contains("denormal_fp_math<none>"), "{text}");
    }
}

#[test]
fn a_spec_of_the_second_format_still_applies() {
    let workspace = workspace(VERSION_2);
    fs::write(workspace.path("model.mlir"), PARTS).unwrap();
    let line = format!("{CONFIGURE} --target=x86-64 --tuning-spec=spec.mlir");
    let (text, warnings) = printed(&workspace, &line);
    assert_eq!(warnings, "");
    let stated: Vec<&str> =
        VERSION_2.split("tile_sizes = ").skip(1).map(|rest| rest.split('>').next().unwrap()).collect();
    assert!(stated.len() == 6 && stated.iter().all(|sizes| text.matches(sizes).count() == 1), "{text}");
    assert!(text.contains("pass_pipeline<\"canonicalize\">") && text.contains("denormal_fp_math<none>"), "{text}");

    workspace.succeed("compile model.mlir --target=x86-64 --tuning-spec=spec.mlir");
    for call in [
        "steps --input=48x40xf32=3 --input=24x56xf32=3 --expected_output=48x40xf32=9 --expected_output=24x56xf32=6",
        "stated --input=32x72xf32=3 --expected_output=32x72xf32=6",
        "variants --input=3x88xf32=3 --expected_output=3x88xf32=9",
        "variants --input=32x88xf32=3 --expected_output=32x88xf32=9",
        "variants --input=7x88xf32=3 --expected_output=7x88xf32=9",
    ] {
        workspace.succeed(&format!("run model.vmfb --function={call}"));
    }

    fs::write(workspace.path("spec.mlir"), VERSION_2.replace("tile_sizes = [[", "tile_sizes = [[-1, ")).unwrap();
    let (text, warnings) = printed(&workspace, &line);
    assert_eq!(warnings.matches("spec.mlir is not applied to @").count(), 5, "{warnings}");
    assert_eq!(text, workspace.succeed(&format!("{CONFIGURE} --target=x86-64")));
}

#[test]
fn a_kernel_with_no_knobs_is_named() {
    let workspace = workspace("");
    fs::write(workspace.path("model.mlir"), include_str!("../../../../tests/execute/codegen/no_pipeline.mlir"))
        .unwrap();
    let table = workspace.succeed("tune model.mlir --compile-from=stream --input=3xf32=1 --budget=0");
    assert!(table.contains("Left out main: it states no_pipeline."), "{table}");
}

#[test]
fn a_program_whose_sizes_are_settled_is_refused() {
    let workspace = workspace("");
    workspace.succeed(&format!("{CONFIGURE} -o late.mlir"));
    workspace.refuse("tune late.mlir", 1, "tune the model that it was compiled from");
}

#[test]
fn late_sizes_are_held_to_the_programs_own_constraints() {
    let workspace = workspace(VERSION_2);
    fs::write(workspace.path("model.mlir"), PARTS).unwrap();
    let sources = workspace.succeed("compile model.mlir --target=x86-64 --compile-to=executable-sources");
    let constrain = |test: &str| {
        let constraints = format!(
            r#"iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_cpu.pipeline<DoubleTilingExpert>,
                 knobs = {{workgroup = [#iree_codegen.smt.int_knob<"rows">, #iree_codegen.smt.int_knob<"columns">]}} dims() {{
                 %rows = iree_codegen.smt.knob "rows" : !smt.int
                 %three = smt.int.constant 3
                 %five = smt.int.constant 5
                 %seven = smt.int.constant 7
                 %unlisted = smt.distinct %rows, %three, %five, %seven : !smt.int
                 %holds = {test}
                 iree_codegen.smt.assert %holds, "{{}} rows are forbidden", %rows : !smt.bool, !smt.int
               }}"#
        );
        let ranges = "iree_codegen.specialization_ranges";
        let line = sources.lines().find(|line| line.contains(ranges)).unwrap();
        let marked = line.replace(ranges, &format!("root_op = #iree_codegen.root_op<set = 0>, {ranges}"));
        fs::write(workspace.path("model.mlir"), sources.replace(line, &format!("{constraints}\n{marked}"))).unwrap();
    };
    let line = format!("{CONFIGURE} --tuning-spec=spec.mlir");

    // One variant's tuned sizes break them.
    constrain("smt.distinct %rows, %five : !smt.int");
    let (text, warnings) = printed(&workspace, &line);
    assert!(warnings.contains("_range1: ") && warnings.contains("5 rows are forbidden"), "{warnings}");
    assert!(text.contains("[[3, 88]") && !text.contains("[[5, 88]") && text.contains("[[7, 88]"), "{text}");

    // Only the tuned sizes satisfy them.
    constrain("smt.not %unlisted");
    workspace.refuse(CONFIGURE, 1, "rows are forbidden");
    assert_eq!(printed(&workspace, &line).1, "");
    workspace.succeed("tune model.mlir --tuning-spec=spec.mlir --budget=0 --function=variants --input=32x88xf32=1");
    assert_eq!(printed(&workspace, &format!("{CONFIGURE} --tuning-spec=model.spec.mlir")).1, "");
}
