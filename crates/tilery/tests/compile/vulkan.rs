//! What the target `vulkan` keeps to, so that its modules run on any device.

use crate::Folder;
use crate::gpu_targets::with_case;

#[test]
fn reductions_count_on_no_subgroup_size() {
    for case in ["softmax", "layernorm", "argmax-ties"] {
        let folder = with_case(&format!("kernels/{case}"));
        let kernels = folder.shell("tilery compile model.* --target=vulkan --compile-to=executable-targets");
        assert!(!kernels.contains("gpu.subgroup_") && !kernels.contains("gpu.shuffle"), "{kernels}");
        let flag = |name: &String| match name.split_once('_')?.0 {
            "input" => Some(format!(" --input=@{name}")),
            "output" => Some(format!(" --expected_output=@{name}")),
            _ => None,
        };
        let flags: String = folder.names().iter().filter_map(flag).collect();
        assert!(flags.contains("--expected_output"));
        folder.shell(&format!("LP_NATIVE_VECTOR_WIDTH=128 tilery run model.* --device=vulkan{flags}"));
    }
}

#[test]
fn ranges_start_at_multiples_of_256_bytes() {
    let text = Folder::new().succeeds("compile digits.onnx --target=vulkan --compile-to=stream");
    let dispatches = text.lines().filter(|line| line.contains(" for %"));
    let offsets: Vec<&str> = dispatches.filter_map(|line| line.split_once("[%c")?.1.split([' ', '_']).next()).collect();
    assert!(offsets.iter().any(|&offset| offset != "0"), "{text}");
    assert!(offsets.iter().all(|offset| offset.parse::<usize>().unwrap() % 256 == 0), "{offsets:?}");
}
