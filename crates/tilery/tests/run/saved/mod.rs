//! Files as people save them.

mod mistaken;
mod tensors;
mod text;

use crate::Workspace;
use std::fs;
use tempfile::TempDir;

const SWAP: &str = "run model.vmfb --function=swap";
const SWAPPED: &str = "first: 2xi8=5 -6\nsecond: 2x2xf32=[1 2][3 4]\n";
const PROGRAM: &str = include_str!("../functions.mlir");

impl Workspace {
    pub(crate) fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// With the inputs of `swap` as NumPy and ONNX saved them. In the archives `left` is big-endian and column-major.
    fn with_saved_tensors() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        workspace.save("model.mlir", PROGRAM);
        workspace.succeed("compile model.mlir --target=vmvx");
        // numpy.savez_compressed(labels=…, right=…, left=…) and numpy.savez(left, right)
        workspace.save("named.npz", include_bytes!("named.npz"));
        workspace.save("ordered.npz", include_bytes!("ordered.npz"));
        // With `raw_data`, and with `int32_data`.
        workspace.save("left.pb", include_bytes!("left.pb"));
        workspace.save("right.pb", include_bytes!("right.pb"));
        workspace
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_may_hold_any_bytes() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    let workspace = Workspace::with_saved_tensors();
    workspace.save("wrong.mlir", "oops");
    workspace.save("weighted.onnx", include_bytes!("../../../../../examples/digits/model.onnx"));
    let script = r#"set -e
        mkdir "$1"; cp *.* "$1"
        "$0" compile "$1/model.mlir" --target=vmvx -o "$1/$1.vmfb"
        swap() { "$0" run "$folder/$folder.vmfb" --function=swap "$@"; }; folder=$1
        swap "--input=right=@$1/named.npz:right" --input "@$1/left.pb" "--output=@$1/{rank}.npy" "--output=@$1/$1.bin"
        swap "--input=2x2xf32=@$1/$1.bin" "--input=@$1/0.npy"
        "$0" params create "right=@$1/0.npy" -o "$1/$1.irpa"
        "$0" compile "$1/weighted.onnx" --target=vmvx "--export-parameters=own=$1/w.irpa" -o "$1/w.vmfb"
        "$0" run "$1/w.vmfb" "--parameters=own=$1/w.irpa" --input=1x8x8xf32 --output=
        ! "$0" compile "$1/wrong.mlir"
    "#;
    for name in ["mes modèles=1@b 模型".as_bytes(), b"caf\xe9 a=@b"] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_tilery")]).arg(OsStr::from_bytes(name));
        let output = shell.current_dir(&workspace.0).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && errors.contains("1 | oops"), "{errors}");
        assert_eq!(output.stdout, SWAPPED.as_bytes());
    }
}
