//! The library as a whole: its tables, its symbols, and what is refused.
#![allow(unsafe_code)]

use crate::harness::{Loaded, elf, lowered, target};
use object::{Object, ObjectSymbol};
use std::ffi::CStr;
use tilery_abi::kernel::QUERY_SYMBOL;
use tilery_dialects::hal::executable::EXPORT;
use tilery_dialects::target::Target;
use tilery_ir::Module;

/// Loops that LLVM's usual passes would turn into `memset` and `memcpy`, and wide vectors.
fn fills_and_copies() -> Vec<String> {
    let start = "%b0 = hal.interface.binding.subspan binding(0) : memref<?xi8>{%n}
                 %b1 = hal.interface.binding.subspan binding(1) : memref<?xi8>{%n}";
    let bodies = [
        "%x = arith.constant 0 : i8\nscf.for %i = %c0 to %n step %c1 { memref.store %x, %b1[%i] : memref<?xi8> }",
        "scf.for %i = %c0 to %n step %c1 {
           %x = memref.load %b0[%i] : memref<?xi8>
           memref.store %x, %b1[%i] : memref<?xi8>
         }",
        "%stack = memref.alloca() : memref<30000xi8>
         %zeros = arith.constant dense<0> : vector<1024xi8>
         vector.store %zeros, %stack[%c0] : memref<30000xi8>, vector<1024xi8>
         %x = vector.load %stack[%n] : memref<30000xi8>, vector<1024xi8>
         vector.store %x, %b1[%c0] : memref<?xi8>, vector<1024xi8>",
    ];
    bodies.map(|body| format!("{start}\n{body}")).into()
}

#[test]
fn a_library_has_one_export_and_no_import() {
    for name in Target::NAMES {
        let bytes = elf(&target(name), &fills_and_copies()).unwrap();
        let file = object::File::parse(&bytes[..]).unwrap();
        let symbols: Vec<_> = file.dynamic_symbols().map(|s| (s.name().unwrap(), s.is_definition())).collect();
        assert_eq!(symbols, [(QUERY_SYMBOL, true)], "{name}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_threads() {
    let [alone, together] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| elf(&target("x86-64-v3"), &vec![fills_and_copies(); 3].concat()).unwrap())
    });
    assert!(alone == together);
}

#[test]
fn the_tables_describe_each_kernel() {
    let local = "%a = memref.alloc() : memref<1000xf32>\n%b = memref.alloca() : memref<10000xf32>";
    let library = Loaded::new(&target("host"), &[String::new(), local.into()]).unwrap();
    let tables = library.tables();
    assert_eq!((tables.export_count, tables.import_count), (2, 0));
    // SAFETY: the tables have two entries, and the names are C strings.
    let (name, attributes) = unsafe { (CStr::from_ptr(*tables.names.add(1)), *tables.attributes.add(1)) };
    assert_eq!(name, c"f1");
    assert_eq!((attributes.constant_count, attributes.binding_count, attributes.local_memory_pages), (1, 4, 11));
}

#[test]
fn any_name_stays_text() {
    let name = "a\" \\00 é\n}";
    let Module { mut ir, root } = lowered(&target("host"), &[String::new()]);
    for op in [ir.find_all(root, &EXPORT), ir.find_all(root, &tilery_dialects::func::FUNC)].concat() {
        ir.set_attr(op, "sym_name", name);
    }
    tilery_llvm::PIPELINE.apply(&mut ir, root).unwrap();
    let binary = ir.find_all(root, &tilery_dialects::hal::executable::BINARY)[0];
    let bytes = ir.attr(binary, "data").unwrap().as_dense().unwrap().data();
    assert!(bytes.windows(name.len()).any(|window| window == name.as_bytes()));
}

#[test]
fn what_cannot_be_compiled_is_named() {
    for (body, complaint) in [
        ("%x = arith.constant dense<0> : vector<2x2xi32>", "cannot hold the vector<2x2xi32>"),
        ("%x = memref.alloca(%n) : memref<?xf32>", "must have a static size"),
        ("%x = memref.alloc() : memref<1000000000xf32>", "bytes of local memory"),
        ("%x = hal.interface.constant.load ordinal(1) : i32", "ordinal(1) is beyond the export's constants(1)"),
        (
            "%b = hal.interface.binding.subspan binding(0) : memref<1xindex>
             %x = llvm.call_intrinsic \"llvm.fabs.f32\"(%n) : (index) -> index
             memref.store %x, %b[%c0] : memref<1xindex>",
            "LLVM cannot compile @f0",
        ),
    ] {
        let error = elf(&target("host"), &[body.into()]).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
