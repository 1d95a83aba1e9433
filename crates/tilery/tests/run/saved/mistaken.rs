use super::SWAP;
use crate::Workspace;

fn zip_with(member: &str) -> Vec<u8> {
    [&b"PK\x03\x04"[..], &[0; 22], &[member.len() as u8, 0, 0, 0], member.as_bytes(), &[7; 40]].concat()
}

/// `y = Identity(w)`, where `w` is one float in the data file `file`.
fn model_with_external_data() -> Vec<u8> {
    let field = |key: u8, parts: &[&[u8]]| [&[key, parts.concat().len() as u8][..], &parts.concat()].concat();
    let weight = field(0x2a, &[b"\x10\x01\x42\x01w\x70\x01", &field(0x6a, &[b"\x0a\x08location\x12\x04file"])]);
    let (node, output) = (field(0x0a, &[b"\x0a\x01w\x12\x01y\x22\x08Identity"]), field(0x62, &[b"\x0a\x01y"]));
    [b"\x08\x08\x42\x02\x10\x12", &field(0x3a, &[&node, &weight, &output])[..]].concat()
}

#[test]
fn each_kind_of_file_is_named_in_each_place() {
    let workspace = Workspace::with_saved_tensors();
    workspace.save("external.onnx", model_with_external_data());
    workspace.save("file", 1.5f32.to_le_bytes());
    assert_eq!(workspace.succeed("run external.onnx --target=vmvx"), "y: f32=1.5\n");
    let kinds: [(Vec<u8>, &str, &str); 8] = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 4\n".into(), "Git LFS", "git lfs pull"),
        (b"\xef\xbb\xbf\r\n<!DocType html><title>Sign in</title>".into(), "a web page", "download it again"),
        (Vec::new(), "is empty", "make it again"),
        (zip_with("model/model.onnx"), "a ZIP archive", "unpack it"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03 more bytes".into(), "gzip", "unpack it"),
        ([&b"model.onnx"[..], &[0; 247], b"ustar"].concat(), "a tar archive", "unpack it"),
        (zip_with("archive/data.pkl"), "a PyTorch checkpoint", "torch.onnx.export"),
        (b"ML\xefR\x0dStableHLO_v1.9\0".into(), "MLIR bytecode", "save it as text"),
    ];
    for (bytes, what, advice) in kinds {
        workspace.save("file", &bytes);
        workspace.save("file.vmfb", &bytes);
        let mut lines = vec![
            "compile file -o out.vmfb".into(),
            "run file".into(),
            "run file.vmfb".into(),
            "inspect file.vmfb".into(),
            "compile external.onnx".into(),
            "run model.vmfb --parameters=file".into(),
            "params create w=@file -o w.irpa".into(),
            format!("{SWAP} --input=@file --input=@right.pb"),
            format!("{SWAP} --input=999x2xf32=@file --input=@right.pb"),
        ];
        if !bytes.is_empty() {
            lines.extend(["opt file".into(), "compile model.mlir --tuning-spec=file".into()]);
        }
        for line in lines {
            let output = workspace.tilery(&line);
            let errors = String::from_utf8_lossy(&output.stderr);
            let is_named = errors.contains("file") && errors.contains(what) && errors.contains(advice);
            assert!(output.status.code() == Some(1) && is_named, "{line}, with {what}\n{errors}");
        }
    }
    workspace.refuse("compile left.pb", 1, "an ONNX tensor, not a model");
    workspace.save("model.pb", include_bytes!("../../../../../examples/digits/model.onnx"));
    workspace.refuse(&format!("{SWAP} --input=@model.pb --input=@right.pb"), 1, "an ONNX model, not a tensor");
}

#[test]
fn a_model_in_memory_has_no_folder_but_one_in_a_pipe_has_the_current_one() {
    let refusal = tilery::compile_bytes(model_with_external_data(), &Default::default()).unwrap_err();
    assert!(refusal.to_string().contains("a model in memory has no folder"), "{refusal}");
    let workspace = Workspace::with_saved_tensors();
    workspace.save("external.onnx", model_with_external_data());
    workspace.save("file", 1.5f32.to_le_bytes());
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tilery"));
    command.args(["run", "-", "--target=vmvx"]).current_dir(&workspace.0);
    let output = command.stdin(std::fs::File::open(workspace.path("external.onnx")).unwrap()).output().unwrap();
    assert_eq!(output.stdout, b"y: f32=1.5\n");
}

#[test]
fn raw_bytes_of_the_right_length_may_be_anything() {
    let workspace = Workspace::with_saved_tensors();
    workspace.save("text", "<html>");
    let printed = workspace.succeed("run model.vmfb --function=cube --input=1x1x3xi16=@text");
    assert_eq!(printed, "output0: 1x1x3xi16=[[26684 28020 15980]]\n");
}

#[cfg(unix)]
#[test]
fn links_into_a_store_of_blobs_are_followed_and_others_are_not() {
    use std::fs;
    let workspace = Workspace::with_saved_tensors();
    let link = |target: &str, name: &str| {
        _ = fs::remove_file(workspace.path(name));
        std::os::unix::fs::symlink(target, workspace.path(name)).unwrap();
    };
    ["blobs", "snapshots/0/onnx"].iter().for_each(|folder| fs::create_dir_all(workspace.path(folder)).unwrap());
    workspace.save("blobs/a", model_with_external_data());
    workspace.save("blobs/b", 1.5f32.to_le_bytes());
    workspace.save("private", 2f32.to_le_bytes());
    link("../../../blobs/a", "snapshots/0/onnx/model.onnx");
    link("../../../blobs/b", "snapshots/0/onnx/file");
    let line = "run snapshots/0/onnx/model.onnx --target=vmvx";
    assert_eq!(workspace.succeed(line), "y: f32=1.5\n");
    link("../private", "blobs/c");
    for target in ["../../../private", "../../../blobs/c"] {
        link(target, "snapshots/0/onnx/file");
        workspace.refuse(line, 1, "lies outside the model's folder");
    }
}
