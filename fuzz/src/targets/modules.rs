//! A module, and the executables in it, are refused in words or load.

use crate::files::test_files;
use crate::{Target, mangle};
use std::hint::black_box;
use tilery_abi::module::{self as format, DebugReader, looks_like_module};
use tilery_runtime::Module;
use tilery_runtime::inspection::{load_kernels, load_library};

pub const MODULE: Target = Target { name: "module", check: loads, seeds: modules, mangle: mangle::bytes };
pub const ELF: Target =
    Target { name: "elf", check: |input| load_library(input).is_ok(), seeds: libraries, mangle: mangle::bytes };

fn loads(input: &[u8]) -> bool {
    let module = match Module::from_bytes(input.to_vec()) {
        Ok(module) => module,
        Err(error) => {
            assert!(error.to_string().contains("module"), "{error}");
            return false;
        }
    };
    black_box(module.functions().iter().map(ToString::to_string).collect::<String>());
    read_debug_database(input);
    // The module itself may be one of kernels.
    for kernels in module.constants().chain([input]).filter(|bytes| looks_like_module(bytes)) {
        black_box(load_kernels(kernels).is_ok());
    }
    true
}

/// The runtime reads it only for a backtrace.
fn read_debug_database(file: &[u8]) {
    let Some(reader) = DebugReader::new(file) else { return };
    for (index, function) in format::Module::read(file).expect("it was loaded").functions.iter().enumerate() {
        let middle = function.bytecode.len() as u32 / 2;
        black_box((reader.function_name(index), reader.location(index, 0), reader.location(index, middle)));
    }
}

/// Those constants of the released modules that are `wanted`.
fn constants(wanted: fn(&[u8]) -> bool) -> Vec<Vec<u8>> {
    let modules = test_files("modules", "vmfb").into_iter().map(|file| Module::from_bytes(file).expect("it is valid"));
    let of = |module: Module| module.constants().filter(|bytes| wanted(bytes)).map(<[u8]>::to_vec).collect::<Vec<_>>();
    modules.flat_map(of).collect()
}

fn modules() -> Vec<Vec<u8>> {
    [test_files("modules", "vmfb"), constants(looks_like_module)].concat()
}

fn libraries() -> Vec<Vec<u8>> {
    constants(|bytes| bytes.starts_with(b"\x7fELF"))
}
