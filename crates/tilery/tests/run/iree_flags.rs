//! The flags of IREE's runners.

use crate::Workspace;
use serde_json::Value;
use std::fs;

const IDENTITY: &str = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }";

#[test]
fn they_are_obeyed() {
    let workspace = Workspace::of(IDENTITY);
    fs::write(workspace.path("flags"), "# a comment\r\n--module=model.vmfb\r\n\r\n--input=\"2xf32=1 2\"\r\n").unwrap();
    assert_eq!(workspace.succeed("run --flagfile=flags --device=local-task://"), "output0: 2xf32=1 2\n");

    let bench = |flags: &str| -> Value {
        let line = format!("bench --flagfile=flags --benchmark_format=json --benchmark_min_time=7x {flags}");
        serde_json::from_str(&workspace.succeed(&line)).unwrap()
    };
    let report = bench("--task_topology_group_count=3 --task_topology_max_group_count=1 --dispatch_statistics");
    assert!(report["runs"] == 7 && report["threads"] == 3 && report["dispatches"].is_array(), "{report}");
    assert_eq!(bench("--task_topology_max_group_count=1")["threads"], 1);

    let near = "run --flagfile=flags '--expected_output=2xf32=1 2.001'";
    for (flags, agrees) in [
        ("", true),
        ("--expected_f32_threshold=0.0001", false),
        ("--expected_f32_threshold=0.01", true),
        ("--expected_f16_threshold=0", true),
        ("--expected_rtol=0", false),
        ("--equality_mode=exact", false),
    ] {
        assert_eq!(workspace.tilery(&format!("{near} {flags}")).status.code(), Some((!agrees).into()), "{flags}");
    }

    fs::write(workspace.path("loop"), "--flagfile=loop").unwrap();
    workspace.refuse("run --flagfile=loop", 2, "includes itself");
    workspace.refuse("run --flagfile=absent", 1, "cannot read absent");
    workspace.refuse("run model.vmfb --task_topology_group_count=many", 2, "a whole number");
}

#[test]
fn those_without_effect_are_warned_of() {
    let workspace = Workspace::of(IDENTITY);
    let idle =
        ["--device_allocator=caching", "--hip_use_streams=true", "--print_statistics", "--benchmark_min_time=1s"];
    let output = workspace.tilery(&format!("run model.vmfb --input=2xf32=1 {}", idle.join(" ")));
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.stdout, b"output0: 2xf32=1 1\n", "{warnings}");
    for name in idle.map(|flag| flag.split('=').next().unwrap()) {
        assert!(warnings.contains(&format!("warning: {name} has no effect")), "{warnings}");
    }
}
