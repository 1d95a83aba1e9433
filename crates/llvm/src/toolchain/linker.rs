//! Runs LLVM's linker.

use super::Tool;
use std::process::{Command, Output};
use std::{fs, io};
use tilery_files::temporary::Temporary;
use tilery_ir::{Error, Result};

/// A library without imports, with the SysV hash table that loaders count symbols by.
const FLAGS: &[&str] =
    &["-shared", "--no-undefined", "--hash-style=sysv", "--build-id=none", "--strip-all", "-znorelro", "--threads=1"];

/// A GPU's loader looks kernels up by their symbols.
const CODE_OBJECT_FLAGS: &[&str] = &["-shared", "--no-undefined", "--build-id=none", "--threads=1"];

const MERGE_FLAGS: &[&str] = &["--relocatable", "--threads=1"];

fn run(linker: &Tool, configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output> {
    configure(Command::new(&linker.path).args(["-flavor", "gnu"])).output().map_err(|error| {
        Error::new(format!("cannot run the linker {}: {error}", linker.path.display()))
            .help("set TILERY_LLD to a working `ld.lld`")
    })
}

pub fn with_version(linker: Tool) -> Result<Tool> {
    let banner = String::from_utf8_lossy(&run(&linker, |command| command.arg("--version"))?.stdout).into_owned();
    let Some(version) = banner.split_whitespace().skip_while(|&word| word != "LLD").nth(1) else {
        return Err(Error::new(format!("{} is not LLVM's linker", linker.path.display()))
            .help("set TILERY_LLD to a working `ld.lld`"));
    };
    Ok(Tool { version: version.to_string(), ..linker })
}

/// Links objects into a shared library.
pub fn link(linker: &Tool, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    link_with(FLAGS, linker, objects)
}

/// Makes one relocatable object of several.
pub fn merge(linker: &Tool, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    link_with(MERGE_FLAGS, linker, objects)
}

/// As [`link`], for the user's objects: the inner error is what the linker says against them.
pub fn try_link(linker: &Tool, objects: &[Vec<u8>]) -> Result<Result<Vec<u8>, String>> {
    try_with(FLAGS, linker, objects)
}

/// Links a GPU's objects, in the way of [`try_link`].
pub fn link_code_object(linker: &Tool, objects: &[Vec<u8>]) -> Result<Result<Vec<u8>, String>> {
    try_with(CODE_OBJECT_FLAGS, linker, objects)
}

/// As [`merge`], in the way of [`try_link`].
pub fn try_merge(linker: &Tool, objects: &[Vec<u8>]) -> Result<Result<Vec<u8>, String>> {
    try_with(MERGE_FLAGS, linker, objects)
}

fn try_with(flags: &[&str], linker: &Tool, objects: &[Vec<u8>]) -> Result<Result<Vec<u8>, String>> {
    let (library, outcome) = run_on(flags, linker, objects)?;
    let complaint = String::from_utf8_lossy(&outcome.stderr);
    match (library, complaint.lines().find_map(|line| line.split_once("error: "))) {
        (Some(library), _) => Ok(Ok(library)),
        (None, Some((_, reason))) => Ok(Err(reason.into())),
        (None, None) => Err(no_library(linker, &outcome)),
    }
}

/// What the linker made, if it succeeded, and how it ended.
fn run_on(flags: &[&str], linker: &Tool, objects: &[Vec<u8>]) -> Result<(Option<Vec<u8>>, Output)> {
    let no_room = |error: io::Error| {
        Error::new(format!("cannot write the linker's input: {error}")).help("set TMPDIR to a folder with free space")
    };
    let folder = Temporary::folder().map_err(no_room)?;
    let mut list = String::new();
    for (number, object) in objects.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.o")), object).map_err(no_room)?;
        list += &format!("{number}.o\n");
    }
    fs::write(folder.path().join("objects"), list).map_err(no_room)?;

    let outcome =
        run(linker, |command| command.args(flags).args(["-o", "library", "@objects"]).current_dir(folder.path()))?;
    Ok((fs::read(folder.path().join("library")).ok().filter(|_| outcome.status.success()), outcome))
}

fn link_with(flags: &[&str], linker: &Tool, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    let (library, outcome) = run_on(flags, linker, objects)?;
    let complaint = String::from_utf8_lossy(&outcome.stderr);
    if let Some((_, rest)) = complaint.split_once("undefined symbol: ") {
        let symbol = rest.lines().next().unwrap_or_default();
        let message = format!("a kernel would call `{symbol}`, but an executable can import nothing");
        return Err(Error::new(message).into_internal());
    }
    library.ok_or_else(|| no_library(linker, &outcome))
}

fn no_library(linker: &Tool, outcome: &Output) -> Error {
    let (path, status, complaint) = (linker.path.display(), outcome.status, String::from_utf8_lossy(&outcome.stderr));
    Error::new(format!("the linker {path} made no library ({status})\n{complaint}").trim_end())
        .help("set TILERY_LLD to a working `ld.lld`")
}
