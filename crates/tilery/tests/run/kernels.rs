use crate::Workspace;
use serde_json::Value;
use std::fs;

const INPUTS: &str = "--input=500x64xf32=2 --input=64x96xf32=3";

fn workspace() -> Workspace {
    Workspace::of(include_str!("product.mlir"))
}

#[test]
fn any_number_of_threads_gives_the_result() {
    let workspace = workspace();
    for threads in [1, 2, 37] {
        workspace.succeed(&format!(
            "run model.vmfb {INPUTS} --threads={threads} --repeat=9 --expected_output=500x96xf32=384"
        ));
    }
}

#[test]
fn the_profile_has_each_dispatchs_source_and_operations() {
    let (workspace, line) = (workspace(), format!("bench model.vmfb {INPUTS} --seconds=0 --profile"));
    let report: Value = serde_json::from_str(&workspace.succeed(&format!("{line} --json"))).unwrap();
    let dispatches = report["dispatches"].as_array().unwrap();
    let flops = |dispatch: &Value| dispatch["flops"].as_f64().unwrap_or_default();
    let product = dispatches.iter().max_by(|left, right| flops(left).total_cmp(&flops(right))).unwrap();
    assert!(product["source"].as_str().unwrap().starts_with("projection"), "{report}");
    assert!((1.0..1.1).contains(&(flops(product) / (2.0 * 500.0 * 64.0 * 96.0))), "{report}");
    let table = workspace.succeed(&line);
    assert!(table.contains("share  GFLOP/s") && table.contains("  projection"), "{table}");
}

#[test]
fn machine_code_that_is_forbidden_or_has_a_damaged_header_is_refused() {
    let (workspace, line) = (workspace(), format!("run model.vmfb {INPUTS}"));
    workspace.refuse(&format!("{line} --no-native-code"), 1, "it holds machine code");
    let whole = fs::read(workspace.path("model.vmfb")).unwrap();
    let elf = whole.windows(4).position(|magic| magic == b"\x7fELF").unwrap();
    // The class, the type, the machine, and the offsets of the segments' and the sections' tables.
    for field in [4, 16, 18, 35, 43] {
        let mut damaged = whole.clone();
        damaged[elf + field] ^= 0x41;
        fs::write(workspace.path("model.vmfb"), damaged).unwrap();
        workspace.refuse(&line, 1, "its machine code cannot be loaded");
    }
}
