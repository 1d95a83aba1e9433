//! Programs that name, load and write parameters.

use crate::Folder;
use crate::phases::check_resumption;

const FILES: &str = "--parameters=plain.irpa --parameters=other=other.safetensors";

fn folder_with(program: &str) -> Folder {
    let folder = Folder::new();
    folder.write("program.mlir", program);
    folder.succeeds(
        "params create -o plain.irpa 'floats=2x2xf32=1 2 3 4' 'counts=3xi32=1 2 3' 'unsigned=2xui8=200 1' \
         scalar=f32=2.5 'complex=2xcomplex<f32>=3 4 5 12' 'small=2xf8E4M3FN=1.5 -2' 'nibbles=3xi4=1 -2 7' \
         'flags=3xi1=1 0 1' '{9}.bias=2xi32=1 2' '{10}.bias=2xi32=10 20' 0=i32=5 4294967295=i32=6",
    );
    folder.succeeds("params create -o other.safetensors 'floats=2xf32=7 8'");
    folder
}

/// `call` is a module and flags of `run`.
fn expect(folder: &Folder, call: &str, results: &[&str]) {
    let results: Vec<String> = results.iter().map(|result| format!("'--expected_output={result}'")).collect();
    folder.succeeds(&format!("run {call} {}", results.join(" ")));
}

#[test]
fn named_parameters_of_every_type_are_loaded_or_embedded() {
    let folder = folder_with(include_str!("types.mlir"));
    folder.succeeds("compile program.mlir");
    folder.succeeds(&format!("compile program.mlir {FILES} -o embedded.vmfb"));
    for module in [format!("program.vmfb {FILES}"), "embedded.vmfb".into()] {
        let expect = |call: &str, results: &[&str]| expect(&folder, &format!("{module} --function={call}"), results);
        expect("plain", &["2x2xf32=1 2 3 4", "2xi32=2 3", "2xf32=7 8", "2xui8=200 1", "f32=2.5"]);
        expect("constants", &["2x2xf32=3 7 13 21", "2x2xf32=1 2 3 4"]);
        expect("double --repeat=3", &["3xi32=8 16 24", "3xi32=1 2 3"]);
        expect("retyped", &["2xf32=5 13", "2xf32=1.5 -2", "3xi32=1 -2 7", "3xi32=2 12 14", "3xi32=1 0 1"]);
    }
    folder.ends_with(1, "run program.vmfb --function=plain --parameters=plain.irpa", &["floats", "other="]);
}

#[test]
fn loads_take_offsets_sizes_and_keys_at_run_time() {
    let folder = folder_with(include_str!("loads.mlir"));
    folder.succeeds("compile program.mlir");
    let run = format!("program.vmfb {FILES} --function");
    let expect = |call: &str, results: &[&str]| expect(&folder, &format!("{run}={call}"), results);
    expect("part --input=4 --input=1", &["1xf32=8"]);
    expect("first_row", &["2xf32=1 2"]);
    expect("sum_layers --input=9 --input=11", &["2xi32=11 22"]);
    expect("numbered --input=0", &["i32=5"]);
    expect("numbered --input=-1", &["i32=6"]);
    expect("retyped --input=2", &["2xi32=1 -2", "2xf32=5 13"]);
    folder.ends_with(1, &format!("run {run}=part --input=4 --input=2"), &["floats", "8 bytes at offset 4"]);
    folder.ends_with(1, &format!("run {run}=part --input=-4 --input=1"), &["floats", "offset -4"]);
    folder.ends_with(1, &format!("run {run}=part --input=0 --input=-1"), &["negative or too large"]);
    folder.ends_with(1, &format!("run {run}=sum_layers --input=9 --input=12"), &["{11}.bias"]);
}

#[test]
fn a_write_reaches_later_loads_and_no_earlier_one() {
    let folder = folder_with(include_str!("writes.mlir"));
    folder.succeeds("compile program.mlir");
    let (run, written) = (format!("program.vmfb {FILES} '--input=2xi32=5 6'"), "3xi32=1 10 12");
    expect(&folder, &run, &["3xi32=1 2 3", "3xi32=1 2 3", written, "2xi32=10 12"]);
    expect(&folder, &format!("{run} --repeat=2"), &["3xi32=1 2 3", written, written, "2xi32=10 12"]);
    expect(&folder, &format!("program.vmfb {FILES} --function=retyped"), &["3xi32=5 -6 7", "2xf32=17 13"]);
}

#[test]
fn programs_with_parameters_resume_from_each_phase() {
    let folder = Folder::new();
    folder.write(
        "both.mlir",
        [include_str!("loads.mlir"), &include_str!("writes.mlir").replace("@retyped", "@more")].concat(),
    );
    check_resumption(&folder, "both.mlir");
}
