//! Holds each crate to the crates that it may know.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a stage of the compiler may use. Stages meet only through IR, so none uses another.
const STAGE: &str = "abi dialects ir passes";
const STAGES: &str = "bufferize codegen flow global-opt hal input llvm spirv standalone stream vm";

/// Crates from elsewhere that the runtime, which is embedded in other programs, must do without.
const COMPILER_ONLY: &[&str] = &["annotate-snippets", "clap", "indicatif", "libloading", "rayon", "zip"];

fn may_use(user: &str, used: &str) -> bool {
    let among = |list: &str, name: &str| list.split(' ').any(|known| known == name);
    match user {
        "abi" | "files" | "ir" | "sim-core" => false,
        _ if used == "files" => true,
        "npy" => among("abi runtime", used),
        "amdgpu-sim" | "ptx-sim" => used == "sim-core",
        "parameters" => used == "abi",
        "runtime" => among("abi parameters", used),
        "runtime-gpu" => among("abi cuda-sim hip-sim runtime stand-in", used),
        "stand-in" => used == "sim-core",
        "cuda-sim" => among("ptx-sim stand-in", used),
        "cuda-sim-library" => used == "cuda-sim",
        "hip-sim" => among("amdgpu-sim stand-in", used),
        "hip-sim-library" => used == "hip-sim",
        "passes" => used == "ir",
        "dialects" => among("abi ir", used),
        "c" => among(STAGE, used) || used == "vm",
        "codegen" => among(STAGE, used) || used == "bufferize",
        "llvm" => among(STAGE, used) || used == "spirv",
        "standalone" => among(STAGE, used) || used == "c",
        "rocm" => among(STAGE, used) || among("codegen global-opt", used),
        "transform" => among(STAGE, used) || among("codegen flow", used),
        "compiler" => among(STAGE, used) || among(STAGES, used) || among("c parameters rocm runtime transform", used),
        "see" => among(STAGE, used) || among("compiler flow hal runtime", used),
        "fuzz" => among(STAGE, used) || among("input npy parameters runtime", used),
        "tilery" => true,
        "generate" => used == "runtime",
        "python" => used.is_empty() || among("compiler files input ir runtime", used),
        _ if among(STAGES, user) => among(STAGE, used),
        _ => panic!("say here what the new crate '{user}' may use"),
    }
}

fn packages() -> Vec<Value> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    metadata["packages"].as_array().unwrap().clone()
}

/// Each crate of the workspace with one that it needs outside its tests.
fn dependencies() -> Vec<(String, String)> {
    let name = |entry: &Value| entry["name"].as_str().unwrap().to_string();
    let mut pairs = Vec::new();
    for package in &packages() {
        let needed = package["dependencies"].as_array().unwrap().iter().filter(|entry| entry["kind"] != "dev");
        pairs.extend(needed.map(|used| (name(package), name(used))));
    }
    pairs
}

#[test]
fn crates_use_only_what_they_may() {
    let pairs = dependencies();
    assert!(pairs.contains(&("tilery-runtime".into(), "tilery-abi".into())));
    for (user, used) in &pairs {
        let user = user.trim_start_matches("tilery-");
        let is_allowed = match used.strip_prefix("tilery") {
            Some(ours) => may_use(user, ours.trim_start_matches('-')),
            None => {
                !matches!(user, "abi" | "files" | "parameters" | "runtime") || !COMPILER_ONLY.contains(&used.as_str())
            }
        };
        assert!(is_allowed, "{user} must not depend on {used}");
    }
}

/// What the compiler reads or writes without telling `tilery_passes::outside` would make the cache give stale modules.
#[test]
fn the_compiler_tells_the_cache_of_files_and_variables() {
    const READS: &[&str] = &["fs::read", "File::open", "map_file(", "read_dir(", "text::read", "env::var"];
    const WRITES: &[&str] =
        &["fs::write", "File::create", "stdout()", "stderr()", "println!", "files::write", "files::prepare"];
    // The cache's key covers the tools, it keeps nothing whose weights are exported, and callers of the rest tell it.
    const EXEMPT: &[&str] =
        &["llvm/src/toolchain", "compiler/src/cache", "src/source.rs", "parameters/export.rs", "input/src/mapping.rs"];
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let names = [STAGE, STAGES, "c compiler rocm transform"].into_iter().flat_map(|list| list.split(' '));
    let (mut paths, mut telling): (Vec<PathBuf>, _) = (names.map(|name| crates.join(name).join("src")).collect(), 0);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension() == Some("rs".as_ref())
            && !EXEMPT.iter().any(|it| path.to_string_lossy().contains(it))
        {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap();
            for (signs, call) in [(READS, "outside::depends_on("), (WRITES, "outside::has_output(")] {
                let needs_it = signs.iter().any(|sign| code.contains(sign));
                assert!(!needs_it || code.contains(call), "{} must call {call})", path.display());
                telling += usize::from(needs_it);
            }
        }
    }
    assert!(telling > 5);
}

#[test]
fn crates_are_ready_to_be_packaged() {
    for package in packages().iter().filter(|package| package["publish"].is_null()) {
        let [name, description, manifest] =
            ["name", "description", "manifest_path"].map(|key| package[key].as_str().unwrap());
        let is_public = matches!(name, "tilery" | "tilery-runtime" | "tilery-runtime-gpu");
        assert_eq!(description.starts_with("Internal to Tilery, with no stable API: "), !is_public, "{name}");
        assert!(Path::new(manifest).with_file_name("LICENSE").is_file(), "link LICENSE into {name}");
        for used in package["dependencies"].as_array().unwrap().iter().filter(|used| used["kind"] != "dev") {
            assert!(used["req"] != "*", "{name} needs a version of {}", used["name"]);
        }
    }
}
