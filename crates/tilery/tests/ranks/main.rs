//! Programs on several ranks of a real MPI, on this machine.

mod exchanges;
mod failures;
mod stablehlo;
mod transformer;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Output};
use tempfile::TempDir;

const TILERY: &str = env!("CARGO_BIN_EXE_tilery");
const ANY_COUNT: &str = include_str!("../../../../tests/execute/collectives.mlir");
/// More ranks than cores, shared memory and loopback only, and an end to any hang.
const MPIRUN_FLAGS: &str = "--oversubscribe --bind-to none --timeout 120 --mca pml ob1 --mca btl self,vader \
                            --mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo";

/// A folder with a program compiled as `model.vmfb`.
struct Job(TempDir);

impl Job {
    fn of(program: &str) -> Self {
        let job = Self(TempDir::new().unwrap());
        job.write("model.mlir", program.as_bytes());
        succeeded(job.alone("compile model.mlir -o model.vmfb").output().unwrap());
        job
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn alone(&self, line: &str) -> Command {
        let mut command = Command::new(TILERY);
        command.args(shlex::split(line).unwrap()).current_dir(&self.0);
        command
    }

    /// In `line`, RUN stands for `tilery run` of the module.
    fn mpirun(&self, line: &str) -> Output {
        let is_root = self.0.path().metadata().unwrap().uid() == 0;
        let line = line.replace("RUN", &format!("{} run model.vmfb", shlex::try_quote(TILERY).unwrap()));
        let mut command = Command::new("mpirun");
        command.args(is_root.then_some("--allow-run-as-root")).args(MPIRUN_FLAGS.split_whitespace());
        command.args(shlex::split(&line).unwrap()).current_dir(&self.0).env("TMPDIR", self.0.path());
        command.output().expect("these tests need Open MPI, which scripts/test.sh installs")
    }

    #[track_caller]
    fn succeed(&self, ranks: usize, flags: &str) {
        succeeded(self.mpirun(&format!("-n {ranks} RUN {flags}")));
    }
}

#[track_caller]
fn succeeded(output: Output) {
    assert!(output.status.success(), "{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn failed(output: Output, messages: &[&str]) {
    let errors = String::from_utf8_lossy(&output.stderr);
    let has_hung = [&errors, &String::from_utf8_lossy(&output.stdout)].iter().any(|text| text.contains("time limit"));
    assert!(!output.status.success() && !has_hung, "{}\n{errors}", output.status);
    assert!(messages.iter().all(|message| errors.contains(message)), "{messages:?} are not all in:\n{errors}");
}
