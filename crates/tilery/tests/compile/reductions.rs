//! Long reductions to one number are shared among threads.

use crate::Folder;

#[test]
fn each_reduction_of_the_benchmark_has_many_workgroups() {
    let folder = Folder::new();
    folder.write("reduction.mlir", include_str!("../../../../bench/reduction.mlir"));
    folder.succeeds("compile reduction.mlir -o reduction.vmfb");
    for (function, shapes, result) in [
        ("sum", &["16777216"][..], "f32=16777216"),
        ("sum_of_prime_size", &["16777213"], "f32=16777213"),
        ("sum_of_dynamic_size", &["1000003"], "f32=1000003"),
        ("sum_of_three_axes", &["256x256x256"], "f32=16777216"),
        ("maximum", &["16777216"], "f32=1"),
        ("argmax", &["16777216"], "i32=0"),
        ("mean", &["16777216"], "f32=1"),
        ("dot_product", &["1000003", "1000003"], "f32=1000003"),
    ] {
        let count: usize = shapes[0].split('x').map(|size| size.parse::<usize>().unwrap()).product();
        folder.write("ones.bin", 1f32.to_le_bytes().repeat(count));
        let inputs: Vec<String> = shapes.iter().map(|shape| format!("--input={shape}xf32=@ones.bin")).collect();
        let call = format!("reduction.vmfb --function={function} {}", inputs.join(" "));
        folder.succeeds(&format!("run {call} --expected_output={result} --rtol=0 --atol=0"));
        let report = folder.succeeds(&format!("bench {call} --seconds=0 --profile --json"));
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let counts = report["dispatches"].as_array().unwrap().iter().map(|dispatch| &dispatch["workgroups"][0]);
        let is_shared: Vec<bool> = counts.map(|count| count.as_u64().unwrap() >= 100).collect();
        // A second large dispatch would mean that the terms went through memory.
        assert_eq!(is_shared.iter().filter(|&&is_shared| is_shared).count(), 1, "{report}");
    }
}
