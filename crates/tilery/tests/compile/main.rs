//! `tilery compile` and `tilery doctor`, as a user meets them.

mod c_models;
mod c_output;
mod configs;
mod cuda_products;
mod decoders;
mod encodings;
mod errors;
mod export;
mod external;
mod folding;
mod gpu_products;
mod gpu_targets;
mod inner_tiled;
mod limits;
mod microkernels;
mod options;
mod parameters;
mod phases;
mod reductions;
mod selection;
mod targets;
mod tied;
mod vm_target;
mod vmvx;
mod vulkan;

use std::fs;
use std::process::{Command, Output};
use tempfile::TempDir;

/// A folder to work in, which starts with `layer.mlir` and the digits example.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("layer.mlir", include_str!("layer.mlir"));
        folder.write("digits.onnx", include_bytes!("../../../../examples/digits/model.onnx"));
        folder.write("seven.npy", include_bytes!("../../../../examples/digits/seven.npy"));
        folder.write("expected.npy", include_bytes!("../../../../examples/digits/expected.npy"));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// What `--dump-kernels` wrote into the folder `name`.
    fn assembly(&self, name: &str) -> String {
        let files = self.0.path().join(name).read_dir().unwrap().map(|entry| entry.unwrap().path());
        let mut assemblies: Vec<_> = files.filter(|path| path.extension().unwrap() == "s").collect();
        assemblies.sort();
        assemblies.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    /// As in a shell, `line` may start with variables such as `TILERY_LLVM=here`.
    fn run(&self, line: &str) -> Output {
        let words = shlex::split(line).unwrap();
        let variables: Vec<(&str, &str)> = words.iter().map_while(|word| word.split_once('=')).collect();
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilery"));
        command.args(&words[variables.len()..]).envs(variables).current_dir(&self.0).output().unwrap()
    }

    /// Returns standard output.
    #[track_caller]
    fn succeeds(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Requires this exit status, and each of `parts` on standard error.
    #[track_caller]
    fn ends_with(&self, status: i32, line: &str, parts: &[&str]) {
        let output = self.run(line);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{line}\n{errors}");
        parts.iter().for_each(|part| assert!(errors.contains(part), "{line}\nshould say: {part}\nbut said: {errors}"));
    }
}
