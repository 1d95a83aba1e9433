use crate::Workspace;

/// A field of a protocol buffer that holds fewer than 128 bytes.
fn field(number: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [vec![number << 3 | 2, content.len() as u8], content].concat()
}

/// An ONNX model that gives four uniform numbers.
fn noise(seed: f32) -> Vec<u8> {
    let shape = field(5, &[&field(1, &[b"shape"]), &[0x40, 4, 0xa0, 1, 7]]);
    let seed = field(5, &[&field(1, &[b"seed"]), &[0x15], &seed.to_le_bytes(), &[0xa0, 1, 1]]);
    let node = field(1, &[&field(2, &[b"y"]), &field(4, &[b"RandomUniform"]), &shape, &seed]);
    [vec![0x08, 10], field(7, &[&node, &field(12, &[&field(1, &[b"y"])])]), field(8, &[&[0x10, 18]])].concat()
}

#[test]
fn random_numbers_depend_on_the_seed_and_the_call_alone() {
    let workspace = Workspace(tempfile::TempDir::new().unwrap());
    for (name, seed) in [("one.onnx", 1.0), ("two.onnx", 2.0)] {
        std::fs::write(workspace.path(name), noise(seed)).unwrap();
    }
    workspace.succeed("compile one.onnx -o one.vmfb");
    let first = workspace.succeed("run one.vmfb");
    assert_eq!(first, workspace.succeed("run one.vmfb"));
    assert_ne!(first, workspace.succeed("run one.vmfb --repeat=2"));
    assert_ne!(first, workspace.succeed("run two.onnx"));
}
