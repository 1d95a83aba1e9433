//! Links a kernel with the compiled microkernels that it calls. Each kernel gets a copy of its own, under its own names.

use crate::external::{self, Externals};
use crate::serialize::Kernel;
use crate::toolchain::{self, Compiler};
use crate::translate::{CALLS, objects_called_from};
use object::{Object as _, ObjectSymbol};
use tilery_dialects::hal::{executable, external::object};
use tilery_dialects::target::Target;
use tilery_dialects::{iree_codegen, llvm};
use tilery_ir::{Attr, Blob, Dense, Ir, Op, Result, Type};

/// `code` is the kernel's object, which is returned as it is if it calls nothing.
pub fn link(ir: &Ir, compiler: &Compiler, kernel: &Kernel, code: Vec<u8>) -> Result<Vec<u8>> {
    let (export, prefix) = (kernel.export, format!("{}{CALLS}", kernel.entry.symbol));
    let called = called_by(&code, &prefix);
    if called.is_empty() {
        return Ok(code);
    }
    let (linker, target) = (toolchain::linker()?, Target::of(ir, export));
    let externals = Externals::new(&linker, &target, &prefix);
    let list = Attr::array(compiled_objects(ir, compiler, &externals, export)?);
    let (merged, names) = (externals.merge(ir, export, &list)?, external::describe(&list));
    let defined = external::functions_of(&merged, "");
    if let Some(missing) = called.iter().find(|name| !defined.contains(name)) {
        return Err(ir.error(export, format!("{names} defines no microkernel '{missing}'")).help(match &defined[..] {
            [] => "a microkernel cannot be static".into(),
            _ => format!("it defines {}", defined.join(", ")),
        }));
    }
    let renamed = external::with_prefix(&merged, &prefix);
    toolchain::merge(&linker, &[code, renamed.ok_or_else(|| ir.error(export, format!("{names} is damaged")))?])
}

fn called_by(code: &[u8], prefix: &str) -> Vec<String> {
    let Ok(file) = object::read::elf::ElfFile64::<object::LittleEndian>::parse(code) else { return Vec::new() };
    let undefined = file.symbols().filter(ObjectSymbol::is_undefined);
    undefined.filter_map(|symbol| symbol.name().ok()?.strip_prefix(prefix)).map(String::from).collect()
}

pub fn listed_objects(ir: &Ir, export: Op) -> Vec<Attr> {
    let module = ir.parent(export).and_then(|variant| executable::inner_module(ir, variant));
    match module.zip(ir.symbol_name(export)).and_then(|(module, name)| ir.find_symbol(module, name)) {
        Some(converted) if ir.is(converted, &llvm::LLVM_IR) => iree_codegen::ukernel_objects(ir, converted),
        function => function.map_or(Vec::new(), |function| objects_called_from(ir, function)),
    }
}

/// The kernel's objects as ELF files. A list may serve several architectures, so those for another are left out.
fn compiled_objects(ir: &Ir, compiler: &Compiler, externals: &Externals, export: Op) -> Result<Vec<Attr>> {
    let (mut usable, mut refusal) = (Vec::new(), None);
    for listed in listed_objects(ir, export) {
        let (name, data) = (external::name_of_object(&listed), external::bytes_of_object(ir, export, &listed)?);
        let code = match data.starts_with(&object::elf::ELFMAG) {
            true => Ok(data),
            false => compiler.compile_foreign(&data).map_err(|why| {
                let error = ir.error(export, format!("{name} is neither an ELF object nor valid LLVM IR: {why}"));
                error.help("bitcode must be no newer than the LLVM that `tilery doctor` shows")
            })?,
        };
        let foreign = match code {
            Ok(code) => match externals.other_architecture(&code) {
                Some(other) => other.to_string(),
                None => {
                    let bytes = Dense::new(Type::vector([code.len() as i64], Type::I8), Blob::new(code));
                    usable.push(object(name, bytes.expect("the type has one element per byte").into()));
                    continue;
                }
            },
            Err(triple) => triple,
        };
        refusal.get_or_insert(format!("{name} is for {foreign}"));
    }
    match refusal.filter(|_| usable.is_empty()) {
        Some(why) => {
            let architecture = Target::of(ir, export).architecture;
            let error = ir.error(export, format!("{why}, but the kernel is for {}", architecture.name()));
            Err(error.help(format!("list one that is compiled for {}", architecture.triple())))
        }
        None => Ok(usable),
    }
}
