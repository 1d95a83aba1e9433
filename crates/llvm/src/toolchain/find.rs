//! Looks for LLVM and its linker: where the environment says, in a bundle, beside the program, in Rust's toolchain,
//! in the system.

use super::Tool;
use super::api::{Api, OLDEST_VERSION};
use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use tilery_ir::{Error, Result};

const RUST: &str = "the Rust toolchain";

static BUNDLE: OnceLock<PathBuf> = OnceLock::new();

/// Names the folder, with `lib` and `bin`, in which a package brings its own tools. Only the first call counts.
pub fn set_bundle(folder: PathBuf) {
    _ = BUNDLE.set(folder);
}

/// Loads LLVM on the first call.
pub fn llvm() -> Result<&'static (Api, Tool)> {
    static LOADED: OnceLock<Result<(Api, Tool)>> = OnceLock::new();
    LOADED.get_or_init(load_llvm).as_ref().map_err(Error::clone)
}

fn load_llvm() -> Result<(Api, Tool)> {
    let advice = format!(
        "install LLVM {OLDEST_VERSION} or newer (`apt install libllvm19 lld-19`, or Rust through rustup on Linux), \
         and set TILERY_LLVM to its library or folder if it is in an unusual place"
    );
    let mut refusals = String::new();
    let mut load = |path: PathBuf, origin| match Api::load(&path) {
        Ok((api, version)) => Some((api, Tool { path, version, origin })),
        Err(why) => {
            // The system's loader may have named the file already.
            let file = format!("{}: ", path.display());
            refusals += &format!("\n  {file}{}", why.trim_start_matches(&file));
            None
        }
    };
    if let Some(given) = variable("TILERY_LLVM") {
        let files = if given.is_dir() {
            [given.clone(), given.join("lib")].iter().flat_map(|folder| libraries_in(folder)).collect()
        } else {
            vec![given.clone()]
        };
        return files.into_iter().find_map(|file| load(file, "TILERY_LLVM")).ok_or_else(|| {
            Error::new(format!("TILERY_LLVM is {}, where there is no usable LLVM{refusals}", given.display()))
                .help(format!("unset it, or name a libLLVM of version {OLDEST_VERSION} or newer, or its folder"))
        });
    }
    let found = folders(|sysroot| vec![sysroot.join("lib")], system_library_folders)
        .find_map(|(folder, origin)| libraries_in(&folder).into_iter().find_map(|file| load(file, origin)));
    found.ok_or_else(|| {
        Error::new(format!("compiling to machine code needs LLVM, and none was found{refusals}")).help(advice)
    })
}

pub fn linker() -> Result<Tool> {
    let tool = |path, origin| Tool { path, version: String::new(), origin };
    if let Some(given) = variable("TILERY_LLD") {
        let file = if given.is_file() { Some(given.clone()) } else { linker_in(&given) };
        return file.or_else(|| linker_in(&given.join("bin"))).map(|path| tool(path, "TILERY_LLD")).ok_or_else(|| {
            Error::new(format!("TILERY_LLD is {}, where there is no linker", given.display()))
                .help("unset it, or name an `ld.lld` program or its folder")
        });
    }
    let in_sysroot =
        |sysroot: &Path| entries(&sysroot.join("lib/rustlib")).iter().map(|host| host.join("bin")).collect();
    let found = folders(in_sysroot, system_program_folders)
        .find_map(|(folder, origin)| Some(tool(linker_in(&folder)?, origin)));
    found.ok_or_else(|| {
        Error::new("compiling to machine code needs LLVM's linker, and none was found").help(
            "install it (`apt install lld-19`, or Rust through rustup), and set TILERY_LLD to `ld.lld` or its folder \
             if it is in an unusual place",
        )
    })
}

/// A path from the environment, made absolute so that it is never searched for.
fn variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(name)?).ok()
}

/// The folders to search, best first. Each source is consulted only when those before it have failed.
fn folders(
    in_sysroot: fn(&Path) -> Vec<PathBuf>,
    in_system: fn() -> Vec<PathBuf>,
) -> impl Iterator<Item = (PathBuf, &'static str)> {
    let beside = env::current_exe().ok().and_then(|program| Some((program.parent()?.into(), "beside the program")));
    let sysroots = [rustup_sysroots, asked_sysroot].into_iter().flat_map(|source| source());
    let rust = sysroots.flat_map(move |sysroot| in_sysroot(&sysroot)).map(|folder| (folder, RUST));
    let bundled =
        BUNDLE.get().into_iter().flat_map(|bundle| ["lib", "bin"].map(|part| (bundle.join(part), "the package")));
    bundled
        .chain(beside)
        .chain(rust)
        .chain(std::iter::once_with(in_system).flatten().map(|folder| (folder, "the system")))
}

/// Rustup's toolchains, with the active one first. Reading its folder is much quicker than starting `rustc`.
fn rustup_sysroots() -> Vec<PathBuf> {
    let Some(home) = variable("RUSTUP_HOME").or_else(|| Some(env::home_dir()?.join(".rustup"))) else { return vec![] };
    let active = env::var("RUSTUP_TOOLCHAIN").ok().or_else(|| {
        let settings = std::fs::read_to_string(home.join("settings.toml")).ok()?;
        Some(settings.lines().find(|line| line.starts_with("default_toolchain"))?.split('"').nth(1)?.to_string())
    });
    let mut sysroots = entries(&home.join("toolchains"));
    sysroots.sort_by_key(|sysroot| !active.as_ref().is_some_and(|name| file_name(sysroot).starts_with(name)));
    sysroots
}

/// For a Rust that rustup did not install.
fn asked_sysroot() -> Vec<PathBuf> {
    let answer = Command::new("rustc").args(["--print", "sysroot"]).env("RUSTUP_AUTO_INSTALL", "0").output();
    let text = answer.ok().filter(|answer| answer.status.success()).and_then(|ok| String::from_utf8(ok.stdout).ok());
    text.map(|text| PathBuf::from(text.trim())).into_iter().collect()
}

/// Such as `/usr/lib/llvm-19`, newest first.
fn llvm_prefixes() -> impl Iterator<Item = PathBuf> {
    let parents = ["/usr/lib", "/usr/lib64", "/opt/homebrew/opt", "/usr/local/opt"];
    parents.into_iter().flat_map(|parent| newest_first(Path::new(parent), |name| name.starts_with("llvm")))
}

fn system_library_folders() -> Vec<PathBuf> {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let common = [&multiarch, "/usr/lib64", "/usr/lib", "/usr/local/lib"].map(PathBuf::from);
    common.into_iter().chain(llvm_prefixes().map(|prefix| prefix.join("lib"))).collect()
}

fn system_program_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let searched = env::split_paths(&path).filter(|folder| folder.is_absolute());
    searched.chain(llvm_prefixes().map(|prefix| prefix.join("bin"))).collect()
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = newest_first(folder, |name| {
        let rest = name.strip_prefix("libLLVM").unwrap_or_default();
        let shared = rest.starts_with(['.', '-']) && (rest.contains(".so") || rest.ends_with(".dylib"));
        (shared || name == "LLVM-C.dll") && version_in(name).is_none_or(|version| version >= OLDEST_VERSION)
    });
    // Some of the names are linker scripts of a few bytes.
    files.retain(|file| file.metadata().is_ok_and(|metadata| metadata.len() > 4096));
    files
}

fn linker_in(folder: &Path) -> Option<PathBuf> {
    let is_linker = |name: &str| {
        let name = name.strip_suffix(".exe").unwrap_or(name);
        ["rust-lld", "ld.lld", "lld"].contains(&name) || name.starts_with("ld.lld-")
    };
    newest_first(folder, is_linker).into_iter().find(|file| file.is_file())
}

fn newest_first(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut found = entries(folder);
    found.retain(|path| wanted(file_name(path)));
    found.sort_by_key(|path| Reverse(version_in(file_name(path))));
    found
}

/// The first number in a name, unless it is the 1 of `.so.1`.
fn version_in(name: &str) -> Option<u32> {
    name.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok()).filter(|&version| version > 1)
}

/// Sorted; none if the folder cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_real_library_comes_first() {
        let folder = tempfile::tempdir().unwrap();
        let libraries = ["libLLVM.so.22.1-rust", "libLLVM-19.so", "libLLVM.so.1"];
        for name in libraries.iter().chain(&["libLLVM-15.so.1", "libLLVMCore.a", "libLLVMSPIRVLib.so.20"]) {
            std::fs::write(folder.path().join(name), [0; 5000]).unwrap();
        }
        std::fs::write(folder.path().join("libLLVM-22-rust.so"), "INPUT(libLLVM.so.22.1-rust)").unwrap();
        assert_eq!(libraries_in(folder.path()), libraries.map(|name| folder.path().join(name)));
    }
}
