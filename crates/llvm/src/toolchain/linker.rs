//! Runs LLVM's linker.

use super::Tool;
use std::process::{Command, Output};
use std::{fs, io};
use tilery_ir::{Error, Result};

/// A library without imports, with the SysV hash table that loaders count symbols by.
const FLAGS: &[&str] =
    &["-shared", "--no-undefined", "--hash-style=sysv", "--build-id=none", "--strip-all", "-znorelro", "--threads=1"];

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
    link_with(&["--relocatable", "--threads=1"], linker, objects)
}

fn link_with(flags: &[&str], linker: &Tool, objects: &[Vec<u8>]) -> Result<Vec<u8>> {
    let no_room = |error: io::Error| {
        Error::new(format!("cannot write the linker's input: {error}")).help("set TMPDIR to a folder with free space")
    };
    let folder = tempfile::Builder::new().prefix("tilery-").tempdir().map_err(no_room)?;
    let mut list = String::new();
    for (number, object) in objects.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.o")), object).map_err(no_room)?;
        list += &format!("{number}.o\n");
    }
    fs::write(folder.path().join("objects"), list).map_err(no_room)?;

    let outcome = run(linker, |command| command.args(flags).args(["-o", "library", "@objects"]).current_dir(&folder))?;
    let complaint = String::from_utf8_lossy(&outcome.stderr);
    if let Some((_, rest)) = complaint.split_once("undefined symbol: ") {
        let symbol = rest.lines().next().unwrap_or_default();
        let message = format!("a kernel would call `{symbol}`, but an executable can import nothing");
        return Err(Error::new(message).into_internal());
    }
    let library = fs::read(folder.path().join("library")).ok().filter(|_| outcome.status.success());
    library.ok_or_else(|| {
        let (path, status) = (linker.path.display(), outcome.status);
        Error::new(format!("the linker {path} made no library ({status})\n{complaint}").trim_end())
            .help("set TILERY_LLD to a working `ld.lld`")
    })
}
