//! Builds a library from kernels' text, and calls them through the system's loader.
#![allow(unsafe_code)]

use std::ptr::{null, null_mut};
use tilery_abi::kernel::{self, Dispatch, LIBRARY_VERSION, LOCAL_MEMORY_PAGE, QUERY_SYMBOL, Query, Workgroup};
use tilery_dialects::hal::executable::BINARY;
use tilery_dialects::target::Target;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{Module, Result};

pub fn target(name: &str) -> Target {
    Target::named(name).unwrap()
}

pub fn runs_here(target: &Target) -> bool {
    let host = Target::host();
    host.architecture == target.architecture && target.features.iter().all(|feature| host.has(feature))
}

/// An executable for each body. Its kernel has four bindings, and finds its one constant in `%n`.
pub fn lowered(target: &Target, bodies: &[String]) -> Module {
    lowered_with(target, bodies, "", "")
}

/// As [`lowered`], with `attributes` on each export and `declarations` before each kernel.
pub fn lowered_with(target: &Target, bodies: &[String], attributes: &str, declarations: &str) -> Module {
    let executable = |(number, body): (usize, &String)| {
        format!(
            "hal.executable private @e{number} {{ hal.executable.variant @cpu target({}) {{
               hal.executable.export @f{number} constants(1) bindings(4) attributes {{{attributes}}}
               builtin.module {{ {declarations} func.func @f{number}() {{
                 %c0 = arith.constant 0 : index
                 %c1 = arith.constant 1 : index
                 %word = hal.interface.constant.load ordinal(0) : i32
                 %n = arith.index_cast %word : i32 to index
                 {body}
                 return
             }} }} }} }}\n",
            target.to_attr()
        )
    };
    let text: String = bodies.iter().enumerate().map(executable).collect();
    let mut module = parse_module(tilery_dialects::registry(), &text, "kernels", ParseOptions::default()).unwrap();
    tilery_ir::verify(&module.ir, module.root).unwrap();
    tilery_codegen::math::expand_math(&mut module.ir, module.root);
    tilery_ir::verify(&module.ir, module.root).unwrap();
    module
}

pub fn elf(target: &Target, bodies: &[String]) -> Result<Vec<u8>> {
    binary(lowered(target, bodies))
}

pub fn binary(Module { mut ir, root }: Module) -> Result<Vec<u8>> {
    tilery_llvm::PIPELINE.apply(&mut ir, root)?;
    tilery_ir::verify(&ir, root)?;
    let [binary] = ir.find_all(root, &BINARY)[..] else { panic!("there should be one library") };
    Ok(ir.attr(binary, "data").unwrap().as_dense().unwrap().data().to_vec())
}

/// `extension` is `ll` or `s`.
pub fn dumped(target: &Target, body: &str, extension: &str) -> String {
    let (module, folder) = (lowered(target, &[body.to_string()]), tempfile::tempdir().unwrap());
    tilery_llvm::dump_kernels(&module.ir, module.root, folder.path()).unwrap();
    std::fs::read_to_string(folder.path().join("k0_f0").with_extension(extension)).unwrap()
}

pub struct Loaded {
    library: libloading::Library,
    _file: tempfile::NamedTempFile,
}

#[derive(Clone, Copy)]
#[repr(align(4096))]
struct Page(#[allow(dead_code)] [u8; LOCAL_MEMORY_PAGE]);

impl Loaded {
    /// Compiles for any target, but returns `None` if this CPU cannot run the code.
    pub fn new(target: &Target, bodies: &[String]) -> Option<Self> {
        let file = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::write(&file, elf(target, bodies).unwrap()).unwrap();
        // SAFETY: our libraries have no initializers.
        let load = || unsafe { libloading::Library::new(file.path()) }.unwrap();
        runs_here(target).then(load).map(|library| Self { library, _file: file })
    }

    pub fn tables(&self) -> &kernel::Library {
        // SAFETY: the symbol has this type, and answers with tables that live as long as the library.
        unsafe {
            self.library.get::<Query>(QUERY_SYMBOL.as_bytes()).unwrap()(LIBRARY_VERSION, null()).as_ref().unwrap()
        }
    }

    /// Runs workgroup (1, 2, 3) of (4, 5, 6), and returns its status. The kernel must keep within the bindings.
    pub fn call(&self, ordinal: usize, constant: i32, bindings: &mut [Vec<u8>]) -> i32 {
        assert!(ordinal < self.tables().export_count as usize);
        // SAFETY: the tables have an entry for each export.
        let (kernel, attributes) =
            unsafe { (*self.tables().kernels.add(ordinal), *self.tables().attributes.add(ordinal)) };
        let mut local = vec![Page([0; LOCAL_MEMORY_PAGE]); attributes.local_memory_pages.into()];
        let mut pointers: Vec<*mut u8> = bindings.iter_mut().map(Vec::as_mut_ptr).collect();
        pointers.resize(4, null_mut());
        // SAFETY: zero is a value of every field.
        let (mut dispatch, mut workgroup): (Dispatch, Workgroup) = unsafe { std::mem::zeroed() };
        (dispatch.constants, dispatch.bindings) = ((&raw const constant).cast(), pointers.as_ptr());
        (dispatch.workgroup_count_x, dispatch.workgroup_count_y, dispatch.workgroup_count_z) = (4, 5, 6);
        (workgroup.id_x, workgroup.id_y, workgroup.id_z) = (1, 2, 3);
        workgroup.local_memory = local.as_mut_ptr().cast();
        // SAFETY: all that the kernel reads is set, and outlives the call.
        unsafe { kernel.unwrap()(null(), &dispatch, &workgroup) }
    }
}

/// The low `width` bytes of each value.
pub fn packed(values: &[u64], width: usize) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(width)).collect()
}

pub fn unpacked(bytes: &[u8], width: usize) -> Vec<u64> {
    bytes.chunks(width).map(|chunk| chunk.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))).collect()
}
