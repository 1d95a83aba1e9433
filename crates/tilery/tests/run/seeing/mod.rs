//! The graph, the page and the trace. They are read by the real Graphviz and a real browser.

use crate::Workspace;
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const HOSTILE: &str = r#"</script><img src=x onerror=attacked=1><!--<marquee> "]; \N &amp; é \"#;
const BENCH: &str = "--input=10x64xf32=0 --input=64x64xf32=1 --seconds=0";

fn workspace() -> Workspace {
    Workspace::of(&include_str!("model.mlir").replace("HOSTILE", &HOSTILE.replace('\\', "\\\\").replace('"', "\\22")))
}

fn read(workspace: &Workspace, name: &str) -> String {
    fs::read_to_string(workspace.path(name)).unwrap()
}

fn data(page: &str) -> Value {
    serde_json::from_str(between(page, "type=\"application/json\">", "</script>")).unwrap()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start)
        .and_then(|(_, rest)| rest.split_once(end))
        .unwrap_or_else(|| panic!("no {start} in {text}"))
        .0
}

fn dispatches(data: &Value) -> Vec<&Value> {
    data["nodes"].as_array().unwrap().iter().filter(|node| node["kind"] == "dispatch").collect()
}

/// The graph as Graphviz has laid it out.
fn drawn(workspace: &Workspace, name: &str) -> Value {
    let output = Command::new("dot").arg("-Tjson").arg(workspace.path(name)).output().expect("Graphviz is installed");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !errors.contains("Warning"), "{errors}");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn lines_of(graph: &Value) -> Vec<&str> {
    let steps = graph["objects"].as_array().unwrap().iter().filter_map(|object| object["_ldraw_"].as_array());
    steps.flatten().filter_map(|step| step["text"].as_str()).collect()
}

/// What `probe.js` saw of the page in headless Chromium.
fn browse(workspace: &Workspace, page: &str) -> Value {
    use std::os::unix::fs::MetadataExt;
    let path = workspace.path("probed.html");
    fs::write(&path, format!("{page}<script>{}</script>", include_str!("probe.js"))).unwrap();
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--window-size=1400,900"]);
    // Chromium has no sandbox for root.
    browser.args((path.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", workspace.path("profile").display()));
    let output =
        browser.args(["--enable-logging=stderr", "--dump-dom"]).arg(&path).output().expect("Chromium is installed");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !errors.contains("Uncaught"), "{errors}");
    let document = String::from_utf8_lossy(&output.stdout);
    let bytes = between(&document, "<output>", "</output>").split(',').map(|byte| byte.parse().unwrap());
    serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap()
}

#[test]
fn the_page_works_in_a_browser() {
    let workspace = workspace();
    workspace.succeed(&format!("bench model.mlir {BENCH} --report=page.html"));
    let page = read(&workspace, "page.html");
    let (seen, data) = (browse(&workspace, &page), data(&page));
    let shows = |key: &str, parts: &[&str]| {
        parts.iter().for_each(|part| assert!(seen[key].as_str().unwrap().contains(part), "no {part} in {}", seen[key]));
    };
    assert_eq!([&seen["boxes"], &seen["overlap"]], [&json!(8), &json!(false)]);
    shows("clicked", &["#0 elementwise", HOSTILE, "10×64 f32", "Feeds a contraction", "#1 matmul", "median"]);
    shows("next", &["#1 matmul", "twin", "GFLOP/s", "Pipeline", "Workgroups", "Σ64"]);
    assert_eq!([&seen["foreign"], &seen["scripts"]], [0, 3]);
    assert!((seen["zoom"].as_f64().unwrap() - 1.25).abs() < 0.05);
    assert_eq!(seen["found"], json!([1, 2]));
    assert_ne!(seen["papers"][0], seen["papers"][1]);
    // Four temporaries of ten rows take turns in two places.
    assert_eq!(seen["slices"], 4);
    shows("memory", &["5.12 kB arena", "5.12 kB in use at most", "10.2 kB without reuse", "2.56 kB in results"]);
    shows("resized", &["512 kB arena"]);
    shows("boundaries", &["Feeds a contraction after 3 dispatches", "End of a contraction", "Result of the function"]);

    // Two dispatches have one kernel and one source, and each gets its own time.
    let dispatches = dispatches(&data);
    assert!(dispatches.iter().all(|node| node["time"]["count"] == 1.0));
    let time = |number: &Value| dispatches[number.as_u64().unwrap() as usize]["time"]["ms"].as_f64().unwrap();
    let times: Vec<f64> = seen["byTime"].as_array().unwrap().iter().map(time).collect();
    assert!(times.len() == 5 && times.is_sorted_by(|slower, faster| slower >= faster));
}

#[test]
fn a_collective_has_its_time_on_its_node_and_its_tensors_in_the_plan() {
    let workspace = Workspace::of(include_str!("collectives.mlir"));
    workspace.succeed("bench model.mlir --input=10x4xf32=1 --seconds=0 --report=page.html");
    let page = read(&workspace, "page.html");
    let (seen, data) = (browse(&workspace, &page), data(&page));
    assert_eq!(seen["fields"], json!(["input0[0]", "ranks"]));
    let boxes = seen["transfers"].as_array().unwrap();
    assert_eq!(Vec::from_iter(boxes.iter().map(|lines| &lines[0])), ["#1 all_reduce", "#2 all_gather"]);
    assert!(boxes.iter().all(|lines| lines[3].as_str().unwrap().ends_with('s')), "{boxes:?}");
    let transfers = data["nodes"].as_array().unwrap().iter().filter(|node| node["kind"] == "transfer");
    let timed = Value::from_iter(transfers.map(|node| json!([node["sources"][0], node["time"]["count"]])));
    assert_eq!(timed, json!([["total", 1.0], ["together", 1.0]]));
    let arena = data["plans"][0]["blocks"].as_array().unwrap().iter().find(|block| block["arena"] == true).unwrap();
    let steps = Value::from_iter(arena["slices"].as_array().unwrap().iter().map(|slice| slice["steps"].clone()));
    assert_eq!(steps, json!([[0, 1], [1, 2], [2, 3]]));
}

#[test]
fn each_boundary_has_the_rule_that_made_it() {
    let (program, workspace) = (include_str!("reasons.mlir"), Workspace(tempfile::tempdir().unwrap()));
    fs::write(workspace.path("model.mlir"), program).unwrap();
    let data = data(&workspace.succeed("inspect model.mlir --graph=html"));
    for rule in program.split("loc(\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        let nodes = dispatches(&data).into_iter().filter(|node| node["sources"][0] == rule);
        let found: Vec<_> = nodes.map(|node| node["boundary"]["rule"].clone()).collect();
        assert_eq!(found, vec![rule; program.matches(&format!("loc(\"{rule}\")")).count()]);
    }
    workspace.succeed("inspect model.mlir --graph -o graph.dot");
    let graph = drawn(&workspace, "graph.dot");
    assert_eq!(graph["edges"].as_array().unwrap().iter().filter(|edge| edge["style"] == "dashed").count(), 4);
}

#[test]
fn watching_leaves_the_module_as_it_is() {
    let workspace = workspace();
    let source = tilery_compiler::Source::open(&workspace.path("model.mlir")).unwrap();
    let options = tilery_compiler::Options::default();
    let watched = tilery_compiler::on_compiler_threads(|| {
        let (mut bytes, mut quiet) = (Vec::new(), ());
        let module = tilery_compiler::compile(&source, &options, &mut tilery_see::Collector::new("", &mut quiet));
        tilery_compiler::write_bytecode(&module.unwrap(), &mut bytes).unwrap();
        bytes
    });
    assert!(watched.unwrap() == tilery_compiler::compile_to_bytes(&source, &options, &mut ()).unwrap());
}

#[test]
fn graphviz_shows_names_as_they_are() {
    let workspace = workspace();
    workspace.succeed("compile model.mlir -o again.vmfb --iree-flow-dump-dispatch-graph");
    assert!(fs::read(workspace.path("again.vmfb")).unwrap() == fs::read(workspace.path("model.vmfb")).unwrap());
    let graph = drawn(&workspace, "dispatch.dot");
    assert_eq!(lines_of(&graph).iter().filter(|&&line| line == HOSTILE).count(), 2, "{:?}", lines_of(&graph));
    assert_eq!(graph["edges"].as_array().unwrap().len(), 9);
    assert_eq!(workspace.succeed("inspect model.mlir --graph"), read(&workspace, "dispatch.dot"));

    let flags = "--iree-flow-dump-dispatch-graph --iree-flow-dump-dispatch-graph-output-file";
    workspace.succeed(&format!("compile model.mlir --compile-to=flow -o flow.mlir {flags} other.dot"));
    assert_eq!(read(&workspace, "other.dot"), read(&workspace, "dispatch.dot"));
    workspace.succeed("opt flow.mlir --iree-flow-dump-dispatch-graph-pass='output-file=bodies.dot emit-dispatch-body'");
    assert!(lines_of(&drawn(&workspace, "bodies.dot")).iter().any(|line| line.contains("math.exp")));
    workspace.refuse(&format!("compile model.mlir {flags}=model.mlir"), 2, "would replace the input");
    workspace.refuse(&format!("compile model.mlir -o x {flags}=x"), 2, "would both go to x");
}

#[test]
fn a_module_or_a_late_phase_shows_what_it_can() {
    let workspace = workspace();
    workspace.succeed("inspect model.vmfb --graph -o kernels.dot");
    assert_eq!(lines_of(&drawn(&workspace, "kernels.dot")).len(), 3);
    workspace.succeed(&format!("bench model.vmfb {BENCH} --report=page.html"));
    let timed = data(&read(&workspace, "page.html"));
    assert!(timed["notes"][0].as_str().unwrap().contains("compiled module"));
    let counts: Vec<&Value> = dispatches(&timed).iter().map(|node| &node["time"]["count"]).collect();
    assert_eq!(counts, [1.0, 2.0, 1.0, 1.0]);

    workspace.succeed("compile model.mlir --compile-to=stream -o stream.mlir");
    let late = data(&workspace.succeed("inspect stream.mlir --graph=html"));
    assert!(late["notes"][0].as_str().unwrap().contains("no reasons for boundaries, no dataflow"));
    assert_eq!((dispatches(&late).len(), late["plans"].as_array().unwrap().len()), (5, 1));
    workspace.refuse("inspect stream.mlir --graph", 1, "has been through 'stream'");
    workspace.refuse("inspect model.vmfb --graph --dim=batch=1", 2, "give the model instead");
}

#[test]
fn a_trace_has_each_dispatch_within_its_call() {
    let workspace = workspace();
    workspace.succeed(&format!("bench model.vmfb {BENCH} --trace=trace.json"));
    let trace: Value = serde_json::from_str(&read(&workspace, "trace.json")).unwrap();
    let events: Vec<&Value> = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X").collect();
    let kinds: Vec<&str> = events.iter().map(|event| event["cat"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["call", "dispatch", "dispatch", "dispatch", "dispatch", "dispatch"]);
    assert_eq!([&events[0]["name"], &events[1]["args"]["source"]], ["main", HOSTILE]);
    let span = |event: &&Value| {
        let [start, length] = ["ts", "dur"].map(|key| (event[key].as_f64().unwrap() * 1e3).round() as i64);
        [start, start + length]
    };
    let [start, end] = span(&events[0]);
    let times: Vec<i64> = [start].into_iter().chain(events[1..].iter().flat_map(span)).chain([end]).collect();
    assert!(times.is_sorted() && start < times[1], "{times:?}");
}

#[test]
fn no_other_file_is_lost() {
    let workspace = workspace();
    fs::write(workspace.path("page.html"), "earlier").unwrap();
    for (flags, status, message) in [
        ("--report=model.vmfb", 2, "would replace the input"),
        ("--trace=y.npy --output=@y.npy", 2, "would replace"),
        ("--report=page.html --trace=./page.html", 2, "cannot share a file"),
        ("--report=page.html --trace=absent/trace.json", 1, "its folder does not exist"),
        ("--report=page.html --trace=/dev/full", 1, "cannot write /dev/full"),
        ("--trace=-", 2, "standard output has the times"),
    ] {
        workspace.refuse(&format!("bench model.vmfb {BENCH} {flags}"), status, message);
    }
    workspace.refuse("inspect model.mlir --graph -o model.mlir", 2, "would replace the input");
    fs::write(workspace.path("wrong.mlir"), "func.func").unwrap();
    workspace.refuse("inspect wrong.mlir --graph -o page.html", 1, "wrong.mlir");
    assert_eq!(read(&workspace, "page.html"), "earlier");
}
