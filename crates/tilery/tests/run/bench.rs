use crate::Workspace;
use serde_json::Value;

const ADD: &str = "bench model.vmfb --function=add --input=3 --seconds=0";

#[test]
fn json_is_one_object() {
    let report: Value =
        serde_json::from_str(&Workspace::new().succeed(&format!("{ADD} --repeat=7 --threads=3 --json"))).unwrap();
    assert_eq!([&report["runs"], &report["threads"]], [7, 3]);
    let [min, median, max] = ["min_ms", "median_ms", "max_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(min <= median && median <= max);
}

#[test]
fn the_first_results_are_checked() {
    let workspace = Workspace::new();
    let printed = workspace.succeed(&format!("{ADD} --expected_output=3 --device=local-sync --profile"));
    assert!(
        printed.starts_with("add: median ")
            && printed.ends_with("(1 run, 1 thread)\n\nThe function makes no dispatch.\n")
    );
    workspace.refuse(&format!("{ADD} --expected_output=4"), 1, "3, but 4 was expected");
}
