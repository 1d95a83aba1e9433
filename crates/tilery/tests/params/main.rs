//! `tilery params`, as its users see it.

mod convert;
mod modules;
mod values;

use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

/// A folder that starts with copies of the sample files.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        for sample in Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/parameters").read_dir().unwrap() {
            let sample = sample.unwrap();
            fs::copy(sample.path(), workspace.0.path().join(sample.file_name())).unwrap();
        }
        workspace
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Every file with its content.
    fn snapshot(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).ok())).collect();
        files.sort();
        files
    }

    fn tilery(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilery"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0).output().unwrap()
    }

    /// Returns standard output, and then standard error.
    #[track_caller]
    fn succeed(&self, line: &str) -> String {
        let output = self.tilery(line);
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{line}\n{printed}");
        printed
    }

    /// The command must also leave every file as it was.
    #[track_caller]
    fn refuse(&self, line: &str, status: i32, message: &str) {
        let before = self.snapshot();
        let output = self.tilery(line);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && errors.contains(message),
            "{line}\n{}\n{errors}",
            output.status
        );
        assert!(before == self.snapshot(), "{line}");
    }

    fn listing(&self, input: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("params list --json {input}"))).unwrap()
    }

    /// As in `a:2xf32 b:i64`, with a `~` after a splat.
    fn types(&self, input: &str) -> String {
        let describe = |parameter: &Value| {
            let [name, ty] = ["name", "type"].map(|key| parameter[key].as_str().unwrap_or_default());
            format!("{name}:{ty}{}", if parameter["splat"].is_null() { "" } else { "~" })
        };
        self.listing(input)["parameters"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    /// `choice` is an input, a name and any flags of `extract`.
    fn bytes(&self, choice: &str) -> Vec<u8> {
        self.succeed(&format!("params extract {choice} -o extracted.bin"));
        self.read("extracted.bin")
    }

    fn floats(&self, choice: &str) -> Vec<f32> {
        self.bytes(&format!("{choice} --type=f32")).as_chunks().0.iter().map(|&x| f32::from_le_bytes(x)).collect()
    }
}

#[test]
fn a_listing_is_in_natural_order_and_safe_for_a_terminal() {
    let workspace = Workspace::new();
    let flags = format!("--splat l.2=1000x2xbf16=1 --metadata=long={} -o a.irpa", "x".repeat(100));
    workspace.succeed(&format!("params create l.10=2x3xf32 '\x1b[2J=i64' {flags}"));
    let expected = format!(
        "a.irpa: IRPA
  long = \"{}...
\\u{{1b}}[2J  i64             8 B
l.2        1000x2xbf16  4.0 kB  splat of bytes 803f
l.10       2x3xf32        24 B
3 parameters, 2007 values, 4.0 kB\n",
        "x".repeat(79)
    );
    assert_eq!(workspace.succeed("params list a.irpa"), expected);
    assert_eq!(workspace.types("a.irpa --select='l.*'"), "l.2:1000x2xbf16~ l.10:2x3xf32");
}

#[test]
fn json_has_everything() {
    let workspace = Workspace::new();
    let listing = workspace.listing("blocks.gguf --select=Q8_0");
    let parameter = &listing["parameters"][0];
    assert_eq!(listing["files"], json!([{"path": "blocks.gguf", "format": "GGUF", "bytes": 3328}]));
    assert_eq!(listing["total"], json!({"parameters": 1, "values": 64, "bytes": 68}));
    assert_eq!([&listing["metadata"]["rows"], &parameter["shape"]], [&json!([[1, 2], [3]]), &json!([2, 32])]);
    let offset = parameter["offset"].as_u64().unwrap() as usize;
    assert_eq!(workspace.read("blocks.gguf")[offset..][..68], workspace.bytes("blocks.gguf Q8_0"));
    assert_eq!(workspace.listing("iree.irpa --select=untyped")["parameters"][0]["note"], "a note");
}

#[test]
fn a_bad_input_is_named() {
    let workspace = Workspace::new();
    fs::write(workspace.path("model.bin"), b"PK\x03\x04\0\0\0\0\0\0\0\0").unwrap();
    fs::write(workspace.path("cut.gguf"), &workspace.read("blocks.gguf")[..3000]).unwrap();
    workspace.refuse("params list model.bin", 1, "model.bin: it is a ZIP archive; unpack it first");
    workspace.refuse("params convert cut.gguf -o iree.irpa", 1, "cut.gguf: the file is truncated");
    workspace.refuse("params extract absent.irpa -o arrays", 1, "cannot read absent.irpa");
}
