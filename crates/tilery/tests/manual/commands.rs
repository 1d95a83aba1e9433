//! Runs the shell commands of a page, from top to bottom, in a scratch folder of its own.

use crate::page::{Action, Page};
use crate::{Outcome, entries, root};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs, io};

const TILERY: &str = env!("CARGO_BIN_EXE_tilery");

/// As root too, with more ranks than cores, shared memory and loopback only, and an end to any hang.
const MPI_SETTINGS: [(&str, &str); 9] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("OMPI_MCA_hwloc_base_binding_policy", "none"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_btl_vader_single_copy_mechanism", "none"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("MPIEXEC_TIMEOUT", "120"),
];

pub fn run(page: &Page) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    if page.actions.iter().any(|(_, action)| matches!(action, Action::Run(_))) {
        furnish(folder)?;
    }
    let mut printed = String::new();
    for (line, action) in &page.actions {
        let outcome = match action {
            Action::Run(script) => shell(folder, script).map(|output| printed = output),
            Action::NotRun(script) => check_script_flags(script),
            Action::Save { name, text } => save(&folder.join(name), text).map_err(Into::into),
            Action::Expect(lines) => expect(&printed, lines),
            Action::Quote { path, text } => {
                fs::read_to_string(root().join(path)).map_err(Into::into).and_then(|source| expect(&source, text))
            }
        };
        at_line(page, *line, outcome)?;
    }
    Ok(())
}

/// Runs nothing, but has the program read each of its command lines on the page.
pub fn check_flags(page: &Page) -> Outcome {
    page.actions.iter().try_for_each(|(line, action)| match action {
        Action::Run(script) | Action::NotRun(script) => at_line(page, *line, check_script_flags(script)),
        Action::Save { .. } | Action::Expect(_) | Action::Quote { .. } => Ok(()),
    })
}

fn at_line(page: &Page, line: usize, outcome: Outcome) -> Outcome {
    outcome.map_err(|fault| format!("{}: {}", page.place(line), fault.message().unwrap_or_default()).into())
}

/// Gives the folder what every page may use.
fn furnish(folder: &Path) -> Outcome {
    static MODULE: OnceLock<Outcome<Vec<u8>>> = OnceLock::new();
    copy_folder(&root().join("examples"), &folder.join("examples"))?;
    std::os::unix::fs::symlink(root().join("tests"), folder.join("tests"))?;
    fs::copy(folder.join("examples/digits/model.onnx"), folder.join("model.onnx"))?;
    fs::copy(folder.join("examples/digits/seven.npy"), folder.join("x.npy"))?;
    let module = MODULE.get_or_init(|| {
        shell(folder, "tilery compile model.onnx -o model.vmfb")?;
        Ok(fs::read(folder.join("model.vmfb"))?)
    });
    Ok(fs::write(folder.join("model.vmfb"), module.clone()?)?)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    entries(from).iter().try_for_each(|path| match path.file_name() {
        // An example that was built in place has a large one.
        Some(name) if name == "target" => Ok(()),
        Some(name) if path.is_dir() => copy_folder(path, &to.join(name)),
        name => fs::copy(path, to.join(name.unwrap_or_default())).map(drop),
    })
}

fn save(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}

/// What the script writes to both outputs, if all of its commands succeed.
fn shell(folder: &Path, script: &str) -> Outcome<String> {
    let programs = Path::new(TILERY).parent().expect("the program is in a folder").to_path_buf();
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(std::iter::once(programs).chain(env::split_paths(&inherited)))?;
    let home = folder.join("home");
    fs::create_dir_all(&home)?;
    let mut command = Command::new("bash");
    command.args(["-e", "-o", "pipefail", "-c", &format!("exec 2>&1\n{script}")]).current_dir(folder);
    command.env("PATH", path).env("HOME", &home).env("XDG_CACHE_HOME", home.join(".cache"));
    // A page empties the cache, which must not be that of whoever runs the tests.
    command.env_remove("TILERY_CACHE_DIR").env_remove("TILERY_CACHE_SIZE");
    // The toolchain, whose LLVM compiles, stays in the real home.
    for (name, default) in [("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")] {
        command
            .envs(env::var_os(name).or_else(|| Some(env::home_dir()?.join(default).into())).map(|value| (name, value)));
    }
    command.envs(MPI_SETTINGS).env("TMPDIR", &home);
    let output = command.stdin(Stdio::null()).output()?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() { Ok(printed) } else { Err(format!("{}\n{script}\n{printed}", output.status).into()) }
}

/// Each line must be a part of the text, in order.
fn expect(text: &str, lines: &str) -> Outcome {
    let mut rest = text;
    for line in lines.lines().map(str::trim) {
        rest = rest.split_once(line).ok_or_else(|| format!("'{line}' is missing from:\n{text}"))?.1;
    }
    Ok(())
}

fn check_script_flags(script: &str) -> Outcome {
    for line in script.replace("\\\n", " ").lines() {
        // What does not split is a part of a longer string, or of a here-document.
        let words = shlex::split(line).unwrap_or_default();
        let commands = words.split(|word| ["|", "&&", "||", ";", ">", ">>", "<"].contains(&word.as_str()));
        for arguments in commands.filter_map(arguments_of_tilery) {
            // The program reads its arguments in order, so it only comes to the last if it knows all others.
            let output = Command::new(TILERY).args(arguments).arg("--help").stdin(Stdio::null()).output()?;
            if !output.status.success() {
                return Err(format!("{line}\n{}", String::from_utf8_lossy(&output.stderr)).into());
            }
        }
    }
    Ok(())
}

fn arguments_of_tilery(command: &[String]) -> Option<&[String]> {
    let after = |word: &str| Some(&command[command.iter().position(|known| known == word)? + 1..]);
    let has = |word: &str| after(word).is_some();
    match command.iter().find(|word| !word.contains('='))?.as_str() {
        "cargo" if has("run") && !has("-p") && !has("fuzz") && !has("--example") => after("--"),
        "mpirun" => after("tilery"),
        program if program.rsplit('/').next() == Some("tilery") => after(program),
        _ => None,
    }
}
