//! `examples/embed`, built as Cargo would, but from the libraries that this test was built with.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use tilery::runtime::Module;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/embed");

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Compiles a file of the example with one crate as its dependency.
fn program(source: &str, dependency: &str, folder: &Path) -> PathBuf {
    let libraries = std::env::current_exe().unwrap().parent().unwrap().to_path_buf();
    let is_wanted = |name: &str| name.starts_with(&format!("lib{dependency}-")) && name.ends_with(".rlib");
    let found = libraries.read_dir().unwrap().flatten().filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let newest = found.max_by_key(|entry| entry.metadata().unwrap().modified().unwrap()).unwrap().path();
    let (mut rustc, program) =
        (Command::new(Path::new(env!("CARGO")).with_file_name("rustc")), folder.join(dependency));
    rustc.args([source, "--edition=2024", "-Dwarnings", "-Cstrip=debuginfo", "-o"]).arg(&program);
    rustc
        .arg(format!("--extern={dependency}={}", newest.display()))
        .arg(format!("-Ldependency={}", libraries.display()));
    output(rustc.env("OUT_DIR", folder).current_dir(EXAMPLE));
    program
}

/// ONNX: `Identity` of a weight of one float that lies in the file at `location`, beside an input with a `batch`.
fn model_with_data(location: &str) -> Vec<u8> {
    let field =
        |number: u8, parts: &[&[u8]]| [&[number << 3 | 2, parts.concat().len() as u8], &parts.concat()[..]].concat();
    let entry = field(13, &[&field(1, &[b"location"]), &field(2, &[location.as_bytes()])]);
    let weight = field(5, &[&[1 << 3, 1, 2 << 3, 1, 14 << 3, 1], &field(8, &[b"w"]), &entry]);
    let node = field(1, &[&field(1, &[b"w"]), &field(2, &[b"y"]), &field(4, &[b"Identity"])]);
    let shape = field(2, &[&field(1, &[&field(2, &[b"batch"])])]);
    let input = field(11, &[&field(1, &[b"x"]), &field(2, &[&field(1, &[&[1 << 3, 1], &shape])])]);
    let graph = field(7, &[&node, &weight, &input, &field(12, &[&field(1, &[b"y"])])]);
    [vec![1 << 3, 8], graph, field(8, &[&[2 << 3, 17]])].concat()
}

#[test]
fn a_build_script_compiles_for_cargos_target_and_names_what_it_read() {
    let folder = TempDir::new().unwrap();
    let (folder, here) = (folder.path(), "this-very-machine");
    let script = program("build.rs", "tilery", folder);
    let build = |package: &Path, target: &str| {
        let mut command = Command::new(&script);
        command.current_dir(package).env("OUT_DIR", folder).env("HOST", here).env("TARGET", target);
        command
    };
    let watch_model = "cargo::rerun-if-changed=../digits/model.onnx\n";
    assert_eq!(output(&mut build(EXAMPLE.as_ref(), here)), watch_model);
    assert_eq!(output(&mut Command::new(program("src/main.rs", "tilery_runtime", folder))), "It is a 7.\n");

    let model = folder.join("digits");
    let set_model = |location: &str| {
        fs::create_dir_all(&model).unwrap();
        fs::write(model.join("model.onnx"), model_with_data(location)).unwrap();
        fs::write(model.join(location), 1.0f32.to_le_bytes()).unwrap();
    };
    set_model("w.bin");
    for (target, flag) in [
        ("x86_64-unknown-linux-musl", "--target=x86-64-v3,x86-64 "),
        ("aarch64-unknown-linux-gnu", "--target=aarch64+dotprod,aarch64 "),
        ("riscv64gc-unknown-linux-gnu", "--target=riscv64,riscv64+nov "),
        ("powerpc64le-unknown-linux-gnu", "--target=vmvx "),
    ] {
        assert_eq!(
            output(&mut build(&model, target)),
            format!("{watch_model}cargo::rerun-if-changed=../digits/w.bin\n")
        );
        let module = Module::open(folder.join("digits.vmfb")).unwrap();
        let flags = module.attribute("tilery.flags").unwrap();
        assert!(flags.starts_with(flag), "{flags}");
    }

    set_model("w\ncargo::warning=x");
    let refused = build(&model, here).output().unwrap();
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("Cargo cannot watch"));
    assert_eq!(refused.stdout, watch_model.as_bytes());
}
